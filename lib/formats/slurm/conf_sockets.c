#include "formats/slurm/conf_sockets.h"

#define L3_SETTING "l3cache_as_socket"
#define NUMA_SETTING "numa_node_as_socket"

const char *conf_socket_setting(struct text parameters)
{
    SCOPED struct buffer copy = {0};

    put_text(&copy, parameters);
    if (strcasestr(buffer_string(&copy), L3_SETTING))
        return L3_SETTING;
    if (strcasestr(buffer_string(&copy), NUMA_SETTING))
        return NUMA_SETTING;
    return NULL;
}

const char *conf_socket_type(const struct profile *profile)
{
    static const char *const keys[] = {"parameters", "slurmd_parameters"};
    const char *type = "socket";

    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *value = node_attr(profile, keys[i]);
        const char *setting = value ? conf_socket_setting(text_of(value)) : NULL;

        if (string_is(setting, L3_SETTING))
            return "l3";
        if (setting)
            type = "numa";
    }
    return type;
}

static const struct shape *retype(struct store *store, const struct shape *shape, const char *type,
                                  struct error *err)
{
    static const char topic;
    const void *key[] = {shape, type};
    const struct shape *retyped = store_recall(store, &topic, key, sizeof key);

    if (retyped)
        return retyped;
    struct shape_draft draft = draft_from(shape);

    for (size_t i = 0; i < draft.resources.len; i++)
        if (string_is(draft.resources.at[i].type, "socket"))
            draft.resources.at[i].type = type;
    retyped = shape_build(store, &draft, err);
    if (retyped)
        store_remember(store, &topic, key, sizeof key, retyped);
    return retyped;
}

bool conf_retype_sockets(struct store *store, struct node *node, struct error *err)
{
    struct profile profile = *node->profile;
    const char *type = conf_socket_type(node->profile);

    if (string_is(type, "socket"))
        return true;
    profile.shape = retype(store, profile.shape, atom_of(store, type), err);
    if (!profile.shape)
        return false;
    node->profile = profile_make(store, profile);
    return true;
}
