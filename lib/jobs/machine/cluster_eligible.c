#include "jobs/machine/cluster_eligible.h"

#include "jobs/workload/constraints.h"

#include <stdlib.h>

/* What nodes have, or a job asks for. Lists have commas between their items. */
struct traits {
    struct text partitions, features;
};

/* The ways in which a job's request is not honoured in full. */
enum relaxation {
    RELAX_PARTITION,
    RELAX_OWN_NODES,
    RELAX_FEATURES,
    RELAX_EXPRESSION,
    RELAX_SAME_FEATURE,
    RELAXATIONS
};

/* The nodes for one partition and one constraint. */
struct selection {
    struct traits asked; /* without what is not honoured */
    uint64_t *nodes;     /* NULL for all */
    size_t count;
    size_t leader; /* a selection in the same queue, or itself */
    size_t queue;
    bool relaxed[RELAXATIONS];
};

struct relaxed_jobs {
    size_t count;
    struct job first;
};

struct eligibility {
    struct store *store;
    struct map kind_numbers, selection_numbers;
    VECTOR(struct traits) kinds;
    VECTOR(size_t) kind_of; /* by node */
    VECTOR(struct selection) selections;
    struct relaxed_jobs relaxed[RELAXATIONS];
    size_t queues;
    bool names_partitions, names_features, has_common_nodes;
};

static size_t kind_of_run(struct eligibility *e, const struct rset *set, const struct run *run)
{
    const struct traits traits = {node_list_of(e->store, set, run->node, "partition"),
                                  node_list_of(e->store, set, run->node, "features")};
    const size_t kind = map_index(&e->kind_numbers, BYTES_OF(traits), e->kinds.len);

    if (kind == e->kinds.len)
        PUSH(e->kinds, traits);
    e->names_partitions |= traits.partitions.len > 0;
    e->has_common_nodes |= !traits.partitions.len;
    e->names_features |= traits.features.len > 0;
    return kind;
}

static void sort_into_kinds(struct eligibility *e, const struct stock *stock)
{
    size_t count, kind = 0;

    stock_sizes(stock, &count);
    for (size_t node = 0; node < count; node++) {
        if (!node || stock_run(stock, node) != stock_run(stock, node - 1))
            kind = kind_of_run(e, stock_set(stock), stock_run(stock, node));
        PUSH(e->kind_of, kind);
    }
}

static bool has_partition(const struct eligibility *e, struct text partitions)
{
    for (size_t i = 0; i < e->kinds.len; i++)
        if (lists_meet(partitions, e->kinds.at[i].partitions))
            return true;
    return false;
}

/* SWF numbers its partitions, so such a number says nothing of a cluster that names them. */
static bool can_judge_partition(const struct eligibility *e, struct text partition)
{
    double number;

    return e->names_partitions &&
           (!text_to_double(partition, &number) || has_partition(e, partition));
}

/* A set that names partitions comes from a scheduler, which would have named any features too. */
static void drop_what_cannot_be_judged(const struct eligibility *e, struct selection *selection)
{
    struct traits *asked = &selection->asked;
    bool *relaxed = selection->relaxed;

    if (asked->partitions.len && !can_judge_partition(e, asked->partitions)) {
        /* SWF gives most jobs a number, which is not worth a word. */
        relaxed[RELAX_PARTITION] = !text_to_u64(asked->partitions, &(uint64_t){0});
        asked->partitions.len = 0;
    }
    /* PBS runs the jobs of a queue without nodes of its own on the nodes that are in no queue. */
    if (asked->partitions.len && e->has_common_nodes && !has_partition(e, asked->partitions)) {
        relaxed[RELAX_OWN_NODES] = true;
        asked->partitions.len = 0;
    }
    if (!asked->features.len)
        return;
    if (!e->names_partitions && !e->names_features)
        relaxed[RELAX_FEATURES] = true;
    else if (constraints_judge(asked->features, text_of("")) == CONSTRAINT_UNREADABLE)
        relaxed[RELAX_EXPRESSION] = true;
    else
        relaxed[RELAX_SAME_FEATURE] = text_contains(asked->features, "[");
    if (relaxed[RELAX_FEATURES] || relaxed[RELAX_EXPRESSION])
        asked->features.len = 0;
}

static bool serves(struct traits node, const struct selection *selection)
{
    const struct traits asked = selection->asked;

    if (selection->relaxed[RELAX_OWN_NODES] && node.partitions.len)
        return false;
    if (asked.partitions.len && !lists_meet(asked.partitions, node.partitions))
        return false;
    return !asked.features.len ||
           constraints_judge(asked.features, node.features) == CONSTRAINT_MET;
}

static struct selection select_nodes(const struct eligibility *e, struct traits asked)
{
    struct selection selection = {.asked = asked, .leader = e->selections.len};
    SCOPED bool *kind_serves = memory_array(e->kinds.len, sizeof *kind_serves);

    drop_what_cannot_be_judged(e, &selection);
    for (size_t i = 0; i < e->kinds.len; i++)
        kind_serves[i] = serves(e->kinds.at[i], &selection);
    selection.nodes = memory_array(e->kind_of.len / WORD_BITS + 1, sizeof *selection.nodes);
    for (size_t node = 0; node < e->kind_of.len; node++) {
        if (!kind_serves[e->kind_of.at[node]])
            continue;
        bit_set(selection.nodes, node);
        selection.count++;
    }
    if (selection.count == e->kind_of.len) {
        free(selection.nodes);
        selection.nodes = NULL;
    }
    return selection;
}

static struct text interned(struct eligibility *e, struct text text)
{
    return text.len ? atom_text(atom(e->store, text)) : (struct text){0};
}

/* The result moves when a job asks for something new. */
static const struct selection *selection_for(struct eligibility *e, const struct job *job)
{
    const struct traits asked = {interned(e, job->partition), interned(e, job->constraints)};
    const size_t index = map_index(&e->selection_numbers, BYTES_OF(asked), e->selections.len);

    if (index == e->selections.len)
        PUSH(e->selections, select_nodes(e, asked));
    return &e->selections.at[index];
}

static bool survey_job(void *context, const struct job *job, struct error *err)
{
    struct eligibility *e = context;
    const struct selection *selection = selection_for(e, job);

    (void)err;
    for (enum relaxation which = 0; which < RELAXATIONS; which++) {
        if (!selection->relaxed[which] || (which == RELAX_SAME_FEATURE && job->nodes == 1))
            continue;
        if (!e->relaxed[which].count++)
            e->relaxed[which].first = job_keep(e->store, job);
    }
    return true;
}

static size_t leader_of(struct eligibility *e, size_t selection)
{
    struct selection *all = e->selections.at;

    while (all[selection].leader != selection) {
        all[selection].leader = all[all[selection].leader].leader;
        selection = all[selection].leader;
    }
    return selection;
}

static void join_queues(struct eligibility *e, size_t node)
{
    size_t first = SIZE_MAX;

    for (size_t i = 0; i < e->selections.len; i++) {
        if (!demand_allows(&(struct demand){.eligible = e->selections.at[i].nodes}, node))
            continue;
        const size_t leader = leader_of(e, i);

        if (first == SIZE_MAX)
            first = leader;
        e->selections.at[leader].leader = first;
    }
}

/* The jobs that no node suits are rejected, in the first queue. */
static void form_queues(struct eligibility *e)
{
    SCOPED size_t *numbers = memory_array(e->selections.len + 1, sizeof *numbers);

    for (size_t node = 0; node < e->kind_of.len; node++)
        if (!node || e->kind_of.at[node] != e->kind_of.at[node - 1])
            join_queues(e, node);
    for (size_t i = 0; i < e->selections.len; i++)
        if (leader_of(e, i) == i && e->selections.at[i].count)
            numbers[i] = e->queues++;
    e->queues = GREATER(e->queues, 1);
    for (size_t i = 0; i < e->selections.len; i++)
        e->selections.at[i].queue = numbers[leader_of(e, i)];
}

static void warn_of_relaxation(const struct eligibility *e, enum relaxation which, size_t jobs,
                               struct error *err)
{
    static const char *const causes[RELAXATIONS] = {
        [RELAX_PARTITION] = "run in any partition, since the set does not tell theirs",
        [RELAX_OWN_NODES] = "run on the nodes that are in no partition, since none is in theirs",
        [RELAX_FEATURES] = "run on nodes of any features, since the set names none",
        [RELAX_EXPRESSION] = "run on nodes of any features, since only &, | and brackets are read",
        [RELAX_SAME_FEATURE] = "may get nodes that differ in the features in square brackets",
    };
    const struct job *first = &e->relaxed[which].first;
    const size_t count = e->relaxed[which].count;

    if (!count)
        return;
    const bool of_partition = which == RELAX_PARTITION || which == RELAX_OWN_NODES;
    const struct text asked = of_partition ? first->partition : first->constraints;

    error_warn(err, "%zu of %zu jobs %s; the first is job %.*s, which asks for \"%.*s\"", count,
               jobs, causes[which], SHOWN(first->id), SHOWN(asked));
}

struct eligibility *eligibility_create(const struct stock *stock, const struct workload *workload,
                                       struct error *err)
{
    struct eligibility *e = memory_array(1, sizeof *e);

    e->store = store_create();
    RESERVE(e->selections, 1);
    sort_into_kinds(e, stock);
    if (!workload_each(workload, survey_job, e, err)) {
        eligibility_destroy(e);
        return NULL;
    }
    form_queues(e);
    for (enum relaxation which = 0; which < RELAXATIONS; which++)
        warn_of_relaxation(e, which, workload_survey(workload)->jobs, err);
    return e;
}

void eligibility_destroy(struct eligibility *e)
{
    for (size_t i = 0; i < e->selections.len; i++)
        free(e->selections.at[i].nodes);
    free(e->selections.at);
    free(e->kinds.at);
    free(e->kind_of.at);
    map_free(&e->selection_numbers);
    map_free(&e->kind_numbers);
    store_destroy(e->store);
    free(e);
}

const uint64_t *eligible_nodes(struct eligibility *e, const struct job *job)
{
    return selection_for(e, job)->nodes;
}

void eligibility_put_key(const struct eligibility *e, size_t node, struct buffer *key)
{
    VECTOR_EACH (const struct selection, selection, e->selections)
        if (selection->nodes)
            put_char(key, bit_is_set(selection->nodes, node) ? '1' : '0');
    put_text(key, e->kinds.at[e->kind_of.at[node]].partitions);
}

size_t eligibility_queues(const struct eligibility *e)
{
    return e->queues;
}

size_t eligibility_queue_of(struct eligibility *e, const struct job *job)
{
    return selection_for(e, job)->queue;
}

bool eligibility_matters(const struct eligibility *e)
{
    for (size_t i = 0; i < e->selections.len; i++)
        if (e->selections.at[i].nodes)
            return true;
    return false;
}

void eligibility_explain(struct eligibility *e, const struct job *job, struct error *err)
{
    const struct selection *selection = selection_for(e, job);
    const struct traits asked = selection->asked;
    SCOPED struct buffer which = {0};

    if (asked.partitions.len && !has_partition(e, asked.partitions)) {
        error_set(err, ERROR_NO, "no node is in its partition, %.*s", SHOWN(asked.partitions));
        return;
    }
    if (asked.partitions.len)
        put_format(&which, " in partition %.*s", SHOWN(asked.partitions));
    if (selection->relaxed[RELAX_OWN_NODES])
        put_string(&which, " in no partition");
    if (asked.features.len)
        put_format(&which, " with the features %.*s", SHOWN(asked.features));
    if (selection->count)
        error_set(err, ERROR_NO, "the nodes%s (%zu) have too few cores, GPUs or bytes for it",
                  buffer_string(&which), selection->count);
    else
        error_set(err, ERROR_NO, "the cluster has no node%s", buffer_string(&which));
}
