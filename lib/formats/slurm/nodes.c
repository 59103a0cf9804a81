#include "formats/slurm/nodes.h"

#include "base/limits.h"
#include "formats/slurm/fields.h"
#include "formats/slurm/record.h"

enum { MEBIBYTE_BITS = 20 };

/* Generic resources other than GPUs have no ids, so they are kept as a list of names. */
static const char *other_gres(struct store *store, const struct gres_list *gres)
{
    SCOPED struct buffer names = {0};

    for (size_t i = 0; i < gres->len; i++)
        if (!gres_is_gpu(&gres->at[i])) {
            put_text(&names, gres->at[i].name);
            if (gres->at[i].type.len)
                put_char(&names, ':');
            put_text(&names, gres->at[i].type);
            put_char(&names, ',');
        }
    return record_list(store, buffer_text(&names));
}

/* Whether the GPUs in use have ids that their type gets when the list is numbered in order. */
static bool fits_order(struct store *store, const struct gres_list *gres, const struct gres *used)
{
    const struct idset *stray = used->indexes;
    uint64_t first = 0;

    for (size_t i = 0; i < gres->len; i++) {
        const struct gres *item = &gres->at[i];

        if (!gres_is_gpu(item))
            continue;
        if (!item->type.len || text_equal(item->type, used->type))
            stray = idset_combine(store, SET_SUBTRACT, stray, idset_run(store, first, item->count));
        first += item->count;
    }
    return !stray;
}

/* Types can alternate among the ids, which the list does not show. Where the GPUs in use prove
 * that, no GPU is given a model or a socket, since any of them might be wrong. */
static bool read_gres(struct store *store, const struct node_report *report, struct gres_list *gres,
                      struct error *err)
{
    SCOPED struct gres_list used = {0};
    bool in_order = true;

    if (!gres_parse(store, report->gres, gres, err) ||
        !gres_parse(store, report->gres_used, &used, err))
        return false;
    for (size_t i = 0; i < used.len; i++)
        if (gres_is_gpu(&used.at[i]) && used.at[i].type.len)
            in_order = in_order && fits_order(store, gres, &used.at[i]);
    for (size_t i = 0; i < gres->len && !in_order; i++)
        if (gres_is_gpu(&gres->at[i]))
            gres->at[i] = (struct gres){.name = gres->at[i].name, .count = gres->at[i].count};
    return true;
}

static const struct attrs *attrs_of(struct store *store, const struct node_report *report,
                                    const struct gres_list *gres)
{
    SCOPED struct attr_list attrs = {0};

    record_add_state(store, report->state, &attrs);
    attr_add(store, &attrs, "features", record_list(store, report->features));
    attr_add(store, &attrs, "partition", record_list(store, report->partitions));
    attr_add(store, &attrs, "gres", other_gres(store, gres));
    if (!field_is_unset(report->reason))
        attr_add(store, &attrs, "reason", as_string(store, report->reason));
    return attrs_take(store, &attrs);
}

/* Slurm counts sockets over all boards. Where the CPUs prove a count for each board, it is that. */
static uint64_t total_sockets(const struct node_report *report)
{
    uint64_t on_a_board = report->sockets * report->cores * report->threads;

    if (report->boards > 1 && report->cpus == on_a_board * report->boards)
        return report->sockets * report->boards;
    return report->sockets;
}

/* Older JSON tells how many CPUs are usable but not which, and no id is made up for them. */
static void count_usable_cpus(struct store *store, const struct record *record, uint64_t usable,
                              struct node *node)
{
    uint64_t threads = shape_total(node->profile->shape, "pu");
    SCOPED struct hold_list list = {0};

    for (size_t i = 0; i < holds_count(node->holds); i++)
        if (!type_is_cpu(node->holds->at[i].type))
            hold_add(&list, node->holds->at[i]);
    hold_add_count(&list, atom_of(store, "pu"), usable * (threads / record->cpus));
    node->holds = holds_settle(store, node->profile, holds_take(store, &list), NULL);
}

static bool check_figures(const struct node_report *report, struct error *err)
{
    if (!report->sockets || !report->cores || !report->threads || !report->cpus)
        return FAIL(err, "its sockets, cores, threads and CPUs are not all known");
    if (GREATER(report->memory, report->reserved_memory) > LIMIT_SIZE >> MEBIBYTE_BITS)
        return INVALID(err, "its memory is out of range");
    return true;
}

bool node_report_build(struct store *store, const struct node_report *report, struct node *node,
                       struct error *err)
{
    SCOPED struct gres_list gres = {0};
    SCOPED struct ranges reserved = {0};
    struct record record = {
        .sockets = total_sockets(report),
        .cores = report->cores,
        .threads = report->threads,
        .cpus = report->cpus,
        .memory = report->memory << MEBIBYTE_BITS,
        .reserved_memory = report->reserved_memory << MEBIBYTE_BITS,
        .reserved_cores = report->reserved_cores,
        .gres = &gres,
    };

    if (!check_figures(report, err) || !read_gres(store, report, &gres, err))
        return false;
    if (!field_is_unset(report->reserved_cpus) &&
        !ranges_parse(report->reserved_cpus, LIMIT_ID, &reserved, err))
        return FAIL_IN(err, "reserved CPUs: ");
    record.reserved_cpus = idset_take(store, &reserved);
    record.attrs = attrs_of(store, report, &gres);
    if (!record_build(store, &record, node, err))
        return false;
    if (report->usable_cpus && report->usable_cpus < report->cpus && !record.reserved_cpus &&
        !record.reserved_cores)
        count_usable_cpus(store, &record, report->usable_cpus, node);
    return true;
}

bool node_report_add(struct store *store, struct text name, struct node node, size_t offset,
                     struct runs *runs, struct error *err)
{
    struct span host;

    if (!host_parse(store, name, &host, err))
        return error_place(err, offset);
    runs_add(runs, (struct run){.family = host.family,
                                .first = host.first,
                                .node = node,
                                .count = 1,
                                .rank = NO_RANK,
                                .order = (uint32_t)offset});
    return true;
}
