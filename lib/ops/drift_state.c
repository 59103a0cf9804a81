/* What passes: a scheduler's view of a node, its samples, what is held of it, and its mounts. */
#include "ops/drift.h"

static void compare_attr(struct store *store, const char *key, const char *before,
                         const char *after, struct findings *findings)
{
    if (before != after)
        finding_add(store, findings, FINDING_STATE, "node", "%s: now %s, was %s", key,
                    after ? after : "unset", before ? before : "unset");
}

static void compare_attrs(struct store *store, const struct attrs *before,
                          const struct attrs *after, struct findings *findings)
{
    const struct attrs *all = attrs_merge(store, before, after);

    for (size_t i = 0; i < attrs_count(all); i++)
        if (!string_is(all->at[i].key, SAMPLED_KEYS))
            compare_attr(store, all->at[i].key, attrs_get(before, all->at[i].key),
                         attrs_get(after, all->at[i].key), findings);
}

static const char *held_summary(struct store *store, struct node node)
{
    SCOPED struct buffer summary = {0};

    if (node_is_bare(node) || (node.profile->shape && node.holds == node.profile->shape->all))
        put_string(&summary, "everything");
    else
        put_holds_summary(store, &summary, node);
    return atom(store, buffer_text(&summary));
}

/* As a set of names. */
static const struct attrs *mount_points(struct store *store, const struct shape *shape)
{
    const struct shape_type *mounts = shape_type(shape, "filesystem");
    const struct attrs *points = NULL;

    for (uint32_t i = 0; mounts && i < mounts->count; i++) {
        const char *name = attrs_get(shape->resources[mounts->by_id[i]].attrs, "name");

        points = name ? names_with(store, points, attr_text(store, name)) : points;
    }
    return points;
}

static void report_mounts(struct store *store, const struct attrs *points,
                          const struct attrs *except, const char *what, struct findings *findings)
{
    for (size_t i = 0; i < attrs_count(points); i++)
        if (!attrs_get(except, points->at[i].key))
            finding_add(store, findings, FINDING_STATE, "filesystem", "%s: %s", what,
                        points->at[i].key);
}

void drift_state(struct store *store, struct node before, struct node after,
                 struct findings *findings)
{
    const char *held = held_summary(store, before), *holds = held_summary(store, after);

    compare_attrs(store, before.profile->attrs, after.profile->attrs, findings);
    if (!before.profile->shape || !after.profile->shape)
        return;
    if (held != holds)
        finding_add(store, findings, FINDING_STATE, "node", "held: now %s; was %s", holds, held);
    const struct attrs *were = mount_points(store, before.profile->shape);
    const struct attrs *are = mount_points(store, after.profile->shape);

    report_mounts(store, were, are, "unmounted", findings);
    report_mounts(store, are, were, "mounted", findings);
}
