#include "sets/model/shared.h"

#include "base/limits.h"

enum visit { UNSEEN, OPEN, DONE };

struct climb {
    struct shared_list *list;
    enum visit *visits;
    bool *contains;
};

struct shared shared_make(struct store *store, const char *type, const char *name)
{
    SCOPED struct buffer key = {0};

    put_format(&key, "%s:%s", type, name);
    return (struct shared){.key = atom(store, buffer_text(&key)),
                           .type = atom_of(store, type),
                           .name = atom_of(store, name),
                           .id = NO_ID};
}

bool shared_parse(struct store *store, struct text key, struct shared *shared, struct error *err)
{
    struct end end;

    if (!end_parse(store, key, &end, err))
        return false;
    if (end.host)
        return INVALID(err, "\"%.*s\" is a node, not a resource above the nodes", SHOWN(key));
    *shared = shared_make(store, end.type, end.name);
    return true;
}

bool shared_is_pool(const struct shared *shared)
{
    uint64_t size;

    return attrs_get(shared->attrs, "unit") &&
           attr_unsigned(attrs_get(shared->attrs, "size"), &size) && size;
}

const struct idset *shared_whole(struct store *store, const struct shared *shared)
{
    uint64_t size = 1;

    if (shared_is_pool(shared))
        attr_unsigned(attrs_get(shared->attrs, "size"), &size);
    return idset_run(store, 0, size);
}

uint64_t shared_amount(const struct shared *shared)
{
    return shared_is_pool(shared) ? idset_count(shared->held) : !attrs_get(shared->attrs, "unit");
}

int shared_by_key(const void *a, const void *b)
{
    return natural_compare(((const struct shared *)a)->key, ((const struct shared *)b)->key);
}

const struct shared *shared_find(const struct shared *sorted, size_t count, const char *key)
{
    size_t low = 0, high = count;

    while (low < high) {
        size_t middle = (low + high) / 2;
        int order = natural_compare(sorted[middle].key, key);

        if (!order)
            return &sorted[middle];
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

const struct attrs *within_merge(struct store *store, const struct attrs *first,
                                 const struct attrs *second)
{
    if (!first || !second || first == second)
        return first ? first : second;
    SCOPED struct attr_list list = {0};

    attr_add_all(&list, first);
    for (size_t i = 0; i < second->count; i++) {
        const char *key = second->at[i].key;
        bool taken = false;

        for (size_t j = 0; j < first->count; j++)
            taken = taken || strncmp(first->at[j].key, key, strcspn(key, ":") + 1) == 0;
        if (!taken)
            PUSH(list, second->at[i]);
    }
    return attrs_take(store, &list);
}

static void note_missing(const struct shared_list *list, const struct attrs *within,
                         struct attr_list *missing)
{
    for (size_t i = 0; i < attrs_count(within); i++)
        if (!shared_find(list->at, list->len, within->at[i].key))
            PUSH(*missing, within->at[i]);
}

/* Neighbours mostly lie in the same containers, which need be looked up only once. */
static const struct attrs *new_within(const struct runs *runs, size_t index)
{
    const struct attrs *within = runs->at[index].node.profile->within;

    if (index && within == runs->at[index - 1].node.profile->within)
        return NULL;
    return within;
}

static bool add_missing(struct store *store, struct shared_list *list, const struct runs *runs,
                        struct error *err)
{
    SCOPED struct attr_list names = {0};

    for (size_t i = 0; i < runs->len; i++)
        note_missing(list, new_within(runs, i), &names);
    for (size_t i = 0; i < list->len; i++)
        note_missing(list, list->at[i].within, &names);
    const struct attrs *missing = attrs_take(store, &names);

    for (size_t i = 0; i < attrs_count(missing); i++) {
        struct shared shared;

        if (!shared_parse(store, atom_text(missing->at[i].key), &shared, err))
            return false;
        PUSH(*list, shared);
    }
    SORT(*list, shared_by_key);
    return true;
}

static bool climb_from(struct climb *climb, const struct attrs *within, unsigned depth,
                       struct error *err);

static bool visit(struct climb *climb, size_t index, unsigned depth, struct error *err)
{
    const struct shared *shared = &climb->list->at[index];

    if (climb->visits[index] == DONE)
        return true;
    if (climb->visits[index] == OPEN)
        return INVALID(err, "%s is within itself", shared->key);
    if (depth > LIMIT_TREE_DEPTH)
        return INVALID(err, "%s lies deeper than the limit of %d", shared->key, LIMIT_TREE_DEPTH);
    climb->visits[index] = OPEN;
    if (!climb_from(climb, shared->within, depth + 1, err))
        return false;
    climb->visits[index] = DONE;
    return true;
}

static bool climb_from(struct climb *climb, const struct attrs *within, unsigned depth,
                       struct error *err)
{
    for (size_t i = 0; i < attrs_count(within); i++) {
        const struct shared *above =
            shared_find(climb->list->at, climb->list->len, within->at[i].key);
        size_t index = (size_t)(above - climb->list->at);

        climb->contains[index] = true;
        if (!visit(climb, index, depth, err))
            return false;
    }
    return true;
}

bool shared_settle(struct store *store, struct shared_list *list, const struct runs *runs,
                   struct error *err)
{
    SORT(*list, shared_by_key);
    for (size_t i = 1; i < list->len; i++)
        if (list->at[i - 1].key == list->at[i].key)
            return INVALID(err, "%s is listed twice", list->at[i].key);
    if (!add_missing(store, list, runs, err))
        return false;
    if (!list->len)
        return true;
    SCOPED enum visit *visits = memory_array(list->len, sizeof *visits);
    SCOPED bool *contains = memory_array(list->len, sizeof *contains);
    struct climb climb = {list, visits, contains};
    size_t kept = 0;

    for (size_t i = 0; i < runs->len; i++)
        if (!climb_from(&climb, new_within(runs, i), 1, err))
            return false;
    for (size_t i = 0; i < list->len; i++)
        if (list->at[i].held && !visit(&climb, i, 1, err))
            return false;
    for (size_t i = 0; i < list->len; i++) {
        if (contains[i] && !shared_is_pool(&list->at[i]))
            list->at[i].held = NULL;
        if (visits[i] == DONE)
            list->at[kept++] = list->at[i];
    }
    list->len = kept;
    return true;
}
