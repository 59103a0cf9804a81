#include "sets/model/holds.h"

#include "base/limits.h"

enum { FEW_HOLDS = 8 };

void hold_add(struct hold_list *list, struct hold hold)
{
    if (hold.ids || hold.count || !share_is_none(hold.share))
        PUSH(*list, hold);
}

/* The fields are set in the list. A hold that is made on the stack and then copied stalls the
 * processor, which cannot forward narrow stores to a wide load. */
static struct hold *append(struct hold_list *list, const char *type, enum hold_kind kind)
{
    RESERVE(*list, 1);
    struct hold *hold = memset(&list->at[list->len++], 0, sizeof *hold);

    hold->type = type;
    hold->kind = kind;
    return hold;
}

void hold_add_ids(struct hold_list *list, const char *type, const struct idset *ids)
{
    if (ids)
        append(list, type, HOLD_IDS)->ids = ids;
}

void hold_add_part(struct hold_list *list, const char *type, uint32_t pool,
                   const struct idset *units)
{
    if (!units)
        return;
    struct hold *hold = append(list, type, HOLD_PART);

    hold->pool = pool;
    hold->ids = units;
}

void hold_add_count(struct hold_list *list, const char *type, uint64_t count)
{
    if (count)
        append(list, type, HOLD_COUNT)->count = count;
}

void hold_add_share(struct hold_list *list, const char *type, uint32_t gpu, struct share share)
{
    hold_add(list, (struct hold){.type = type, .kind = HOLD_SHARE, .pool = gpu, .share = share});
}

void hold_add_all(struct hold_list *list, const struct holds *holds)
{
    for (size_t i = 0; i < holds_count(holds); i++)
        PUSH(*list, holds->at[i]);
}

static int compare_holds(const void *left, const void *right)
{
    const struct hold *a = left, *b = right;

    if (a->type[0] != b->type[0])
        return ORDER((unsigned char)a->type[0], (unsigned char)b->type[0]);
    if (a->type != b->type)
        return strcmp(a->type, b->type);
    return a->kind != b->kind ? ORDER(a->kind, b->kind) : ORDER(a->pool, b->pool);
}

static const struct holds *intern(struct store *store, const struct hold *entries, size_t count)
{
    char few[sizeof(struct holds) + FEW_HOLDS * sizeof *entries];
    size_t size = sizeof(struct holds) + count * sizeof *entries;
    SCOPED char *many = size > sizeof few ? memory_array(1, size) : NULL;
    char *bytes = many ? many : few;

    if (!count)
        return NULL;
    memcpy(bytes, &count, sizeof count);
    memcpy(bytes + sizeof(struct holds), entries, count * sizeof *entries);
    return entries->ids ? store_intern_at(store, entries->ids, bytes, size)
                        : store_intern(store, bytes, size);
}

static bool has_entries(const struct holds *holds, const struct hold *entries, size_t count)
{
    return holds && holds->count == count && !memcmp(holds->at, entries, count * sizeof *entries);
}

/* A node has few entries, for which qsort takes longer to start than this to finish. */
static void sort_holds(struct hold_list *list)
{
    if (list->len > 2 * FEW_HOLDS) {
        SORT(*list, compare_holds);
        return;
    }
    for (size_t i = 1; i < list->len; i++) {
        for (struct hold *at = &list->at[i]; at > list->at && compare_holds(at - 1, at) > 0; at--) {
            const struct hold later = at[-1];

            at[-1] = *at;
            *at = later;
        }
    }
}

/* Makes one of count entries that differ only in how much they hold. */
static struct hold unite(struct store *store, const struct hold *entries, size_t count)
{
    SCOPED struct ranges ids = {0};
    struct hold hold = entries[0];

    ranges_add_set(&ids, hold.ids);
    for (size_t i = 1; i < count; i++) {
        ranges_add_set(&ids, entries[i].ids);
        hold.count = LESSER(hold.count + entries[i].count, LIMIT_SIZE);
        if (hold.kind == HOLD_SHARE)
            hold.share = share_add(hold.share, entries[i].share);
    }
    hold.ids = idset_take(store, &ids);
    return hold;
}

const struct holds *holds_take(struct store *store, struct hold_list *list)
{
    size_t count = list->len, kept = 0;

    sort_holds(list);
    for (size_t i = 0, next; i < count; i = next, kept++) {
        for (next = i + 1; next < count && !compare_holds(&list->at[i], &list->at[next]);)
            next++;
        if (next - i > 1)
            list->at[kept] = unite(store, &list->at[i], next - i);
        else if (kept < i)
            list->at[kept] = list->at[i];
    }
    list->len = 0;
    return intern(store, list->at, kept);
}

const struct holds *holds_whole_host(struct store *store)
{
    return intern(store,
                  &(struct hold){.type = atom_of(store, "node"), .ids = idset_run(store, 0, 1)}, 1);
}

static const struct hold *find(const struct holds *holds, const char *type, enum hold_kind kind,
                               uint32_t pool)
{
    LIST_EACH (struct hold, hold, holds)
        if (hold->kind == kind && hold->pool == pool && hold->type[0] == type[0] &&
            (hold->type == type || string_is(hold->type, type)))
            return hold;
    return NULL;
}

const struct idset *holds_ids(const struct holds *holds, const char *type, enum hold_kind kind)
{
    const struct hold *hold = find(holds, type, kind, 0);

    return hold ? hold->ids : NULL;
}

const struct idset *holds_part(const struct holds *holds, const char *type, uint32_t pool)
{
    const struct hold *hold = find(holds, type, HOLD_PART, pool);

    return hold ? hold->ids : NULL;
}

uint64_t holds_counted(const struct holds *holds, const char *type)
{
    const struct hold *hold = find(holds, type, HOLD_COUNT, 0);

    return hold ? hold->count : 0;
}

bool holds_any(const struct holds *holds, enum hold_kind kind)
{
    for (size_t i = 0; i < holds_count(holds); i++)
        if (holds->at[i].kind == kind)
            return true;
    return false;
}

bool holds_type(const struct holds *holds, const char *type)
{
    for (size_t i = 0; i < holds_count(holds); i++)
        if (string_is(holds->at[i].type, type))
            return true;
    return false;
}

bool holds_only_ids(const struct holds *holds)
{
    for (size_t i = 0; i < holds_count(holds); i++)
        if (holds->at[i].kind != HOLD_IDS)
            return false;
    return true;
}

const struct holds *holds_combine(struct store *store, enum set_op op, const struct holds *a,
                                  const struct holds *b)
{
    static const struct hold none;
    size_t i = 0, j = 0, count = 0, a_count = holds_count(a), b_count = holds_count(b);
    struct hold few[2 * FEW_HOLDS];
    SCOPED struct hold *many =
        a_count + b_count > COUNT_OF(few) ? memory_array(a_count + b_count, sizeof *many) : NULL;
    struct hold *entries = many ? many : few;

    while (i < a_count || j < b_count) {
        int order = i < a_count ? -1 : 1;

        if (i < a_count && j < b_count)
            order = compare_holds(&a->at[i], &b->at[j]);
        const struct hold *x = order <= 0 ? &a->at[i++] : &none;
        const struct hold *y = order >= 0 ? &b->at[j++] : &none;
        const struct idset *ids = idset_combine(store, op, x->ids, y->ids);
        struct hold *both = &entries[count];

        *both = order <= 0 ? *x : *y;
        both->ids = ids;
        both->count = LESSER(x->count + y->count, LIMIT_SIZE);
        if (both->kind == HOLD_SHARE)
            both->share = op == SET_UNION ? share_add(x->share, y->share) : x->share;
        count += ids || both->count || !share_is_none(both->share);
    }
    return has_entries(a, entries, count) ? a : intern(store, entries, count);
}
