#include "base/store.h"

#include "base/hash.h"
#include "base/store_batch.h"

#include <stdlib.h>

enum { TRIM_SLACK = 1 << 20 };

struct entry {
    uint32_t size;
    uint32_t dependent; /* the number of the first entry that was anchored here; may be stale */
    char bytes[];
};

_Static_assert(sizeof(struct entry) == 2 * sizeof(uint32_t), "interned_size depends on it");

/* A memo's entry is preceded by this. */
struct memo {
    const void *topic;
    const void *value;
};

/* A slot is 0, or the bits of an entry's hash that lie outside number_mask, with the entry's number
 * (from 1) inside it, so that a probe rarely follows a pointer. A large table is not in the cache.
 * So a small Bloom filter tells most new values without it, and they are placed some entries later,
 * when their slots have been fetched. */
struct store {
    struct arena arena;
    VECTOR(struct entry *) entries;
    VECTOR(uint32_t) hashes; /* of each entry; 0 for one that is found through its anchor */
    uint32_t *slots;
    uint64_t *filter;
    uint32_t mask;
    uint32_t number_mask; /* wider, since anchored entries have numbers but no slots */
    size_t filled;        /* the entries that have a hash */
    size_t placed;        /* the entries after so many are not in the slots yet */
};

/* The highest bits of a hash lie outside every mask. */
#define HASH_OF_VALUE UINT32_C(0x40000000)
#define HASH_OF_MEMO UINT32_C(0x80000000)
#define NUMBERS_PER_SLOT 2
#define MOST_SLOTS (HASH_OF_VALUE / NUMBERS_PER_SLOT)

enum { SLOTS_PER_WORD = 32, MOST_WAITING = 16 };

static uint64_t *filter_word(const struct store *store, uint32_t hash)
{
    return &store->filter[(hash & store->mask) / SLOTS_PER_WORD];
}

static uint64_t filter_bits(uint32_t hash)
{
    const uint64_t mixed = hash * UINT64_C(0x9e3779b97f4a7c15);

    return UINT64_C(1) << (mixed >> 58) | UINT64_C(1) << (mixed >> 52 & 63) |
           UINT64_C(1) << (mixed >> 46 & 63);
}

static inline void place_next(struct store *store)
{
    const uint32_t hash = store->hashes.at[store->placed++];
    uint32_t at = hash & store->mask;

    if (!hash)
        return;
    while (store->slots[at])
        at = (at + 1) & store->mask;
    store->slots[at] = (hash & ~store->number_mask) | (uint32_t)store->placed;
}

/* Enters the hash of the entry that has this number. */
static inline void enter(struct store *store, uint32_t hash, size_t number)
{
    if (hash) {
        *filter_word(store, hash) |= filter_bits(hash);
        __builtin_prefetch(&store->slots[hash & store->mask], 1);
        store->filled++;
    }
    if (number - store->placed > MOST_WAITING)
        place_next(store);
}

/* Puts the entries in a new table, in which there is room for so many. */
static void rehash(struct store *store, size_t expected)
{
    size_t size = 512;

    if (expected > MOST_SLOTS / 2)
        memory_exhausted();
    while (size < expected * 2)
        size *= 2;
    free(store->slots);
    free(store->filter);
    store->slots = hash_table_room(size * sizeof *store->slots);
    store->filter = hash_table_room(size / SLOTS_PER_WORD * sizeof *store->filter);
    store->mask = (uint32_t)(size - 1);
    store->number_mask = (uint32_t)(size * NUMBERS_PER_SLOT - 1);
    store->filled = store->placed = 0;
    for (size_t i = 0; i < store->hashes.len; i++)
        enter(store, store->hashes.at[i], i + 1);
}

struct store *store_create(void)
{
    struct store *store = memory_array(1, sizeof *store);

    rehash(store, 0);
    return store;
}

void store_destroy(struct store *store)
{
    if (!store)
        return;
    arena_free(&store->arena);
    free(store->entries.at);
    free(store->slots);
    free(store->hashes.at);
    free(store->filter);
    free(store);
}

static const struct memo *memo_of(const struct entry *entry)
{
    return (const struct memo *)(const void *)entry - 1;
}

static inline uint32_t entry_hash(const void *topic, const void *bytes, size_t size)
{
    return hash_key(bytes, size) >> 2 | (topic ? HASH_OF_MEMO : HASH_OF_VALUE);
}

/* Most values are a word or two, for which a call of memcmp costs more than the comparison. */
static inline bool has_bytes(const struct entry *entry, const unsigned char *bytes, size_t size)
{
    const unsigned char *ours = (const unsigned char *)entry->bytes;

    if (entry->size != size)
        return false;
    if (size > 16)
        return memcmp(ours, bytes, size) == 0;
    if (size >= 8)
        return load_8(ours) == load_8(bytes) && load_8(ours + size - 8) == load_8(bytes + size - 8);
    if (size >= 4)
        return load_4(ours) == load_4(bytes) && load_4(ours + size - 4) == load_4(bytes + size - 4);
    return !size || (ours[0] == bytes[0] && ours[size / 2] == bytes[size / 2] &&
                     ours[size - 1] == bytes[size - 1]);
}

static inline bool is_entry(const struct entry *entry, const void *topic, const void *bytes,
                            size_t size)
{
    return has_bytes(entry, bytes, size) && (!topic || memo_of(entry)->topic == topic);
}

static inline struct entry *find(const struct store *store, const void *topic, uint32_t hash,
                                 const void *bytes, size_t size)
{
    const uint32_t mask = store->mask;

    if (filter_bits(hash) & ~*filter_word(store, hash))
        return NULL;
    for (uint32_t at = hash & mask; store->slots[at]; at = (at + 1) & mask) {
        if ((store->slots[at] ^ hash) & ~store->number_mask)
            continue;
        struct entry *entry = store->entries.at[(store->slots[at] & store->number_mask) - 1];

        if (is_entry(entry, topic, bytes, size))
            return entry;
    }
    for (size_t i = store->placed; i < store->entries.len; i++)
        if (store->hashes.at[i] == hash && is_entry(store->entries.at[i], topic, bytes, size))
            return store->entries.at[i];
    return NULL;
}

static struct entry *add(struct store *store, const struct memo *memo, uint32_t hash,
                         const void *bytes, size_t size)
{
    size_t head = memo ? sizeof *memo : 0;

    if (size >= UINT32_MAX)
        memory_exhausted();
    char *room = arena_take(&store->arena, head + sizeof(struct entry) + size + 1);
    struct entry *entry = (void *)(room + head);

    if (memo)
        memcpy(room, memo, head);
    entry->dependent = 0;
    entry->size = (uint32_t)size;
    if (size)
        memcpy(entry->bytes, bytes, size);
    entry->bytes[size] = '\0';
    PUSH(store->entries, entry);
    PUSH(store->hashes, hash);
    if (store->entries.len > store->number_mask || store->filled * 3 > (size_t)store->mask * 2)
        rehash(store, GREATER(store->filled * 2, store->entries.len / NUMBERS_PER_SLOT));
    else
        enter(store, hash, store->entries.len);
    return entry;
}

void store_expect(struct store *store, size_t count)
{
    if ((store->filled + count) * 3 > (size_t)store->mask * 2)
        rehash(store, store->entries.len + count);
    RESERVE(store->entries, count);
    RESERVE(store->hashes, count);
}

static inline const char *intern(struct store *store, uint32_t hash, const void *bytes, size_t size)
{
    const struct entry *entry = find(store, NULL, hash, bytes, size);

    return (entry ? entry : add(store, NULL, hash, bytes, size))->bytes;
}

const void *store_intern(struct store *store, const void *bytes, size_t size)
{
    return intern(store, entry_hash(NULL, bytes, size), bytes, size);
}

void store_intern_all(struct store *store, const struct text *items, size_t count,
                      const char **interned)
{
    uint32_t hashes[32];

    for (size_t done = 0; done < count; done += COUNT_OF(hashes)) {
        const size_t round = LESSER(count - done, COUNT_OF(hashes));
        const struct text *item = items + done;

        for (size_t i = 0; i < round; i++) {
            hashes[i] = entry_hash(NULL, item[i].at, item[i].len);
            __builtin_prefetch(filter_word(store, hashes[i]));
            __builtin_prefetch(&store->slots[hashes[i] & store->mask]);
        }
        for (size_t i = 0; i < round; i++)
            interned[done + i] = intern(store, hashes[i], item[i].at, item[i].len);
    }
}

const void *store_intern_at(struct store *store, const void *anchor, const void *bytes, size_t size)
{
    union {
        const struct entry *given;
        struct entry *ours;
    } host = {(const struct entry *)anchor - 1};
    uint32_t number = host.ours->dependent;

    /* After a trim the number may name some other entry. Then the value goes to the table, and a
     * trim that frees that entry frees the value too, which came later. */
    if (!number || number > store->entries.len) {
        const struct entry *entry = add(store, NULL, 0, bytes, size);

        host.ours->dependent = (uint32_t)store->entries.len;
        return entry->bytes;
    }
    const struct entry *first = store->entries.at[number - 1];

    if (has_bytes(first, bytes, size))
        return first->bytes;
    return store_intern(store, bytes, size);
}

const void *store_recall(struct store *store, const void *topic, const void *key, size_t size)
{
    const struct entry *entry = find(store, topic, entry_hash(topic, key, size), key, size);

    return entry ? memo_of(entry)->value : NULL;
}

void store_remember(struct store *store, const void *topic, const void *key, size_t size,
                    const void *value)
{
    add(store, &(struct memo){.topic = topic, .value = value}, entry_hash(topic, key, size), key,
        size);
}

void *store_array(struct store *store, size_t count, size_t size)
{
    if (count > SIZE_MAX / 2 / size)
        memory_exhausted();
    /* The arena aligns for 64 bits, and an item of this size may hold a number of 128. */
    const size_t alignment = _Alignof(max_align_t);
    const size_t slack = size % alignment ? 0 : alignment / 2;
    char *room = arena_take(&store->arena, count * size + slack);

    if (slack)
        room += (uintptr_t)room % alignment;
    return memset(room, 0, count * size);
}

void *store_copy(struct store *store, const void *items, size_t count, size_t size)
{
    return arena_copy(&store->arena, items, count * size);
}

void *store_take(struct store *store, void *items, size_t count, size_t size)
{
    if (items && count * size >= TRIM_SLACK) {
        arena_adopt(&store->arena, items, count * size);
        return items;
    }
    void *copy = store_copy(store, items, count, size);

    free(items);
    return copy;
}

struct store_mark store_mark(const struct store *store)
{
    return (struct store_mark){store->arena, store->entries.len};
}

void store_trim(struct store *store, struct store_mark mark)
{
    /* Rebuilding the table costs as much as what stays, so wait for as much garbage. */
    if (store->arena.total - mark.arena.total < GREATER(TRIM_SLACK, mark.entries * 16))
        return;
    store->entries.len = store->hashes.len = mark.entries;
    rehash(store, mark.entries);
    arena_rewind(&store->arena, mark.arena);
}
