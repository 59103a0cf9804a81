/* What the writers of Slurm's configuration share: a machine and its names, as Slurm sees them. */
#include "formats/slurm/conf.h"

#include "base/hint.h"
#include "formats/slurm/conf_sockets.h"
#include "sets/algebra/gpu_join.h"
#include "sets/model/gpu_type.h"

#include <inttypes.h>

#define UNPROVED(reason)                                                                           \
    "Slurm's CPU numbers cannot be proved: " reason                                                \
    "; leave such hosts out with rfilter, and take their lines from slurmd -C"

/* Slurm counts through the tree, so the ids must ascend with it and have no gaps. */
static bool check_order(const struct shape *shape, const char *name, struct error *err)
{
    const struct shape_type *type = shape_type(shape, name);

    for (uint32_t i = 0; type && i < type->count; i++)
        if (shape->resources[type->by_id[i]].id != i || (i && type->by_id[i] < type->by_id[i - 1]))
            return FAIL(err, UNPROVED("its %ss are not numbered in order from 0"), name);
    return true;
}

static bool count_sockets(const struct profile *profile, struct conf_layout *layout,
                          struct error *err)
{
    const struct shape *shape = profile->shape;
    const char *type = conf_socket_type(profile);
    const struct shape_type *cores = shape_type(shape, "core");
    SCOPED VECTOR(uint32_t) sizes = {0};
    uint32_t last = NO_ID;

    /* A scheduler's record has the sockets that it counts. */
    if (shape->notes.detail == DETAIL_RECORD && !shape_type(shape, type))
        type = "socket";
    if (!string_is(type, "socket") && !shape_type(shape, type))
        return FAIL(err, "Slurm is to count each %s as a socket, and none is described", type);
    for (uint32_t i = 0; i < cores->count; i++) {
        uint32_t socket = shape_ancestor(shape, cores->by_id[i], type);

        if (!i || socket != last)
            PUSH(sizes, 0);
        LAST(sizes)++;
        last = socket;
    }
    for (size_t i = 0; i < sizes.len; i++) {
        if (sizes.at[i] != sizes.at[0])
            return FAIL(err, UNPROVED("one %s has %" PRIu32 " cores and another %" PRIu32), type,
                        sizes.at[0], sizes.at[i]);
        layout->cores_per_socket = sizes.at[i];
    }
    layout->sockets = (uint32_t)sizes.len;
    return true;
}

/* slurmd leaves a CPU out of its table if the OS index is not below the number of CPUs. */
static bool check_os_indexes(struct store *store, const struct profile *profile, struct error *err)
{
    const struct shape_type *pus = shape_type(profile->shape, "pu");

    for (uint32_t i = 0; pus && i < pus->count; i++) {
        uint32_t os = resource_os(store, profile, profile->shape, pus->by_id[i]);

        if (os != NO_ID && os >= pus->count)
            return FAIL(err,
                        UNPROVED("it has %" PRIu32 " CPUs, but one with OS index %" PRIu32
                                 ", so some are offline or hidden"),
                        pus->count, os);
    }
    return true;
}

/* Whether Slurm counts Intel's efficiency cores beside others depends on version and settings. */
static bool check_core_kinds(const struct profile *profile, struct error *err)
{
    const struct shape_type *cores = shape_type(profile->shape, "core");
    uint32_t efficient = 0;

    for (uint32_t i = 0; i < cores->count; i++)
        efficient += string_is(resource_attr(profile, profile->shape, cores->by_id[i], "core_type"),
                               "\"IntelAtom\"");
    return !efficient || efficient == cores->count ||
           FAIL(err, UNPROVED("only some versions count its efficiency cores"));
}

bool conf_layout_of(struct store *store, struct node node, struct conf_layout *layout,
                    struct error *err)
{
    const struct shape *shape = node.profile->shape;

    if (!shape || shape->notes.detail == DETAIL_PART || !shape_total(shape, "core"))
        return FAIL(err, "Slurm needs the whole machine, which this set does not describe; "
                         "intersect with an inventory first");
    layout->threads = shape_total(shape, "pu") ? shape->threads : 1;
    if (!layout->threads)
        return FAIL(err, UNPROVED("its cores differ in their number of threads"));
    if (!check_order(shape, "core", err))
        return false;
    if (!check_order(shape, "pu", err))
        return false;
    if (!count_sockets(node.profile, layout, err))
        return false;
    if (!check_os_indexes(store, node.profile, err))
        return false;
    return check_core_kinds(node.profile, err);
}

/* Whether two models on the node have one short type, so that users could not ask for either. */
static bool types_collide(struct store *store, const struct profile *profile,
                          const struct conf_gpus *gpus)
{
    SCOPED_MAP struct map firsts = {0};
    bool collide = false;

    for (size_t i = 0; i < gpus->len && !collide; i++) {
        const size_t first = map_index(&firsts, BYTES_OF(gpus->at[i].type), i);

        collide = gpu_type(store, profile, gpus->at[first].index, true) !=
                  gpu_type(store, profile, gpus->at[i].index, true);
    }
    return collide;
}

ORDER_BY_2(by_type_and_place, struct conf_gpu, type_place, place)

/* Without a device cgroup Slurm hands its index to the runtime, so the two should count alike. */
static void sort_as_runtime(struct store *store, const struct profile *profile,
                            struct conf_gpus *gpus)
{
    struct gpu_names names = gpu_names_of(store, profile);
    SCOPED struct gpu_map runtime = {0};
    const bool is_known = names.with_device_file && gpu_map_from_runtime(&names, &runtime);

    for (size_t i = 0; is_known && i < gpus->len; i++) {
        const uint32_t id = profile->shape->resources[gpus->at[i].index].id;
        const uint32_t place =
            shape_type_place(profile->shape, shape_type(profile->shape, "gpu"), id);

        gpus->at[i].place = names.gpus.at[place].runtime_index;
    }
    SORT(*gpus, by_type_and_place);
    gpu_names_free(&names);
}

/* Slurm counts all GPUs of one type before any of the next. */
static void group_by_type(struct conf_gpus *gpus)
{
    SCOPED_MAP struct map types = {0};

    for (size_t i = 0; i < gpus->len; i++)
        gpus->at[i].type_place = map_index(&types, BYTES_OF(gpus->at[i].type), i);
    SORT(*gpus, by_type_and_place);
}

bool conf_gpus_of(struct store *store, struct node node, struct conf_gpus *gpus, struct error *err)
{
    const struct idset *ids;
    bool all_typed = true;

    if (!node_ids(store, node, "gpu", &ids, err))
        return false;
    IDSET_EACH (walk, ids) {
        uint32_t index = shape_find(node.profile->shape, "gpu", walk.id);

        PUSH(*gpus, (struct conf_gpu){.index = index,
                                      .type = gpu_type(store, node.profile, index, false),
                                      .place = walk.id});
        all_typed = all_typed && LAST(*gpus).type;
    }
    if (gpus->len > 1 && types_collide(store, node.profile, gpus))
        for (size_t i = 0; i < gpus->len; i++)
            gpus->at[i].type = gpu_type(store, node.profile, gpus->at[i].index, true);
    /* Slurm refuses a node on which only some GPUs have a type. */
    for (size_t i = 0; !all_typed && i < gpus->len; i++)
        gpus->at[i].type = NULL;
    if (gpus->len > 1) {
        sort_as_runtime(store, node.profile, gpus);
        group_by_type(gpus);
    }
    return true;
}

bool conf_check_word(const char *what, struct text word, struct error *err)
{
    bool plain = word.len > 0;

    for (size_t i = 0; i < word.len; i++)
        plain =
            plain && word.at[i] > ' ' && word.at[i] <= '~' && !is_one_of(word.at[i], "#\"\\,[]");
    return plain || FAIL(err, "Slurm would misread the %s \"%.*s\"", what, SHOWN(word));
}

bool conf_check_hosts(const struct rset *set, struct error *err)
{
    SCOPED struct hostlist hosts = {0};
    SCOPED struct buffer name = {0};

    if (!rset_hosts(set, &hosts, err) || !hostlist_check(&hosts, DIALECT_SLURM, err))
        return false;
    for (size_t i = 0; i < set->run_count; i++) {
        name.len = 0;
        put_run_name(&name, &set->runs[i]);
        if (set->runs[i].multirank)
            return FAIL(err, "%s has several ranks%s", buffer_string(&name), hint(HINT_JOIN_RANKS));
        if (text_is_nocase(buffer_text(&name), "default") ||
            text_is_nocase(buffer_text(&name), "all"))
            return FAIL(err, "Slurm reserves the name \"%s\"", buffer_string(&name));
        if (text_contains(buffer_text(&name), "{"))
            return FAIL(err, "Slurm would take the host name \"%s\" for a function",
                        buffer_string(&name));
        if (!conf_check_word("host name", buffer_text(&name), err))
            return false;
    }
    return true;
}

struct run_texts {
    const struct run *runs;
    const char **texts;
};

static void text_key(void *context, const struct run *run, struct buffer *key)
{
    const struct run_texts *of = context;

    put_string(key, of->texts[run - of->runs]);
}

void put_conf_nodes(struct buffer *out, const struct rset *set, const char **texts)
{
    struct run_texts context = {set->runs, texts};
    SCOPED struct hostlist hosts = {0};
    SCOPED struct ranges ranks = {0};
    struct groups groups = {0};
    struct text line;

    runs_group(set->runs, set->run_count, text_key, &context, &groups);
    for (size_t i = 0; i < groups.first.len; i++) {
        group_members(set->runs, &groups, groups.first.at[i], &hosts, &ranks);
        for (struct text rest = atom_text(texts[groups.first.at[i]]); text_line(&rest, &line);) {
            put_string(out, "NodeName=");
            put_sorted_hosts(out, &hosts, DIALECT_SLURM);
            put_char(out, ' ');
            put_text(out, line);
            put_char(out, '\n');
        }
    }
    groups_free(&groups);
}
