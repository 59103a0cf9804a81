/* Open addressing with linear probing. The entries lie end to end in one buffer, so a key costs no
 * allocation of its own, and a look-up touches one slot and one entry. */
#include "base/map.h"

#include "base/hash.h"

#include <stdlib.h>

enum { FEWEST_SLOTS = 32, WORD = 8 };

struct map_entry {
    size_t number;
    uint32_t size;
    char key[];
};

struct map_slot {
    uint32_t hash;
    uint32_t place; /* of the entry, in words and from 1; 0 in an empty slot */
};

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

uint64_t hash_bytes(const void *bytes, size_t size)
{
    const unsigned char *at = bytes;
    uint64_t hash = size, word = 0;

    for (; size >= 8; size -= 8, at += 8) {
        memcpy(&word, at, 8);
        hash = mix(hash, word);
    }
    for (word = 0; size; size--)
        word = word << 8 | *at++;
    return mix(mix(hash, word), 0);
}

static struct map_entry *entry_at(const struct map *map, uint32_t place)
{
    return (void *)(map->entries.at + (size_t)(place - 1) * WORD);
}

/* The key's slot, or the empty one where it belongs. */
static struct map_slot *slot_of(const struct map *map, struct text key, uint32_t hash)
{
    for (size_t at = hash & map->mask;; at = (at + 1) & map->mask) {
        struct map_slot *slot = &map->slots[at];

        if (!slot->place)
            return slot;
        if (slot->hash != hash)
            continue;
        const struct map_entry *entry = entry_at(map, slot->place);

        if (text_equal((struct text){entry->key, entry->size}, key))
            return slot;
    }
}

static void grow(struct map *map)
{
    SCOPED struct map_slot *old = map->slots;
    const size_t old_count = old ? map->mask + 1 : 0;
    const size_t count = GREATER(old_count * 2, FEWEST_SLOTS);

    map->slots = hash_table_room(count * sizeof *map->slots);
    map->mask = count - 1;
    for (size_t i = 0; i < old_count; i++) {
        if (!old[i].place)
            continue;
        size_t at = old[i].hash & map->mask;

        while (map->slots[at].place)
            at = (at + 1) & map->mask;
        map->slots[at] = old[i];
    }
}

/* Returns the entry's place. */
static uint32_t append_entry(struct map *map, struct text key, size_t number)
{
    const size_t size = (offsetof(struct map_entry, key) + key.len + WORD - 1) / WORD * WORD;
    const size_t place = map->entries.len / WORD + 1;

    if (key.len >= UINT32_MAX || place >= UINT32_MAX)
        memory_exhausted();
    RESERVE(map->entries, size);
    map->entries.len += size;
    struct map_entry *entry = entry_at(map, (uint32_t)place);

    entry->number = number;
    entry->size = (uint32_t)key.len;
    if (key.len)
        memcpy(entry->key, key.at, key.len);
    return (uint32_t)place;
}

size_t map_index(struct map *map, struct text key, size_t fresh)
{
    const uint32_t hash = hash_key(key.at, key.len);

    if (map->len * 2 >= map->mask)
        grow(map);
    struct map_slot *slot = slot_of(map, key, hash);

    if (slot->place)
        return entry_at(map, slot->place)->number;
    *slot = (struct map_slot){hash, append_entry(map, key, fresh)};
    map->len++;
    return fresh;
}

size_t map_find(const struct map *map, struct text key)
{
    if (!map->len)
        return MAP_ABSENT;
    const struct map_slot *slot = slot_of(map, key, hash_key(key.at, key.len));

    return slot->place ? entry_at(map, slot->place)->number : MAP_ABSENT;
}

bool map_add(struct map *map, struct text key)
{
    const size_t fresh = map->len;

    map_index(map, key, fresh);
    return map->len > fresh;
}

void map_free(struct map *map)
{
    free(map->slots);
    free(map->entries.at);
    *map = (struct map){0};
}
