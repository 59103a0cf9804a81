#include "jobs/simulate/purchase_use.h"

#include "jobs/machine/cluster_layout.h"
#include "jobs/workload/constraints.h"
#include "jobs/workload/gpus_asked.h"

#include <stdlib.h>

/* How near a job came to using a kind of node. Where that has GPUs, only jobs with GPUs count. */
enum reach {
    REACH_NONE,
    REACH_OTHER_PARTITION,
    REACH_OTHER_FEATURES,
    REACH_OTHER_GPUS,
    REACH_REJECTED,
    REACH_NO_WAIT,
    REACH_WAITED,
    REACH_USED
};

struct added_kind {
    struct node node;
    struct hostlist hosts;
    struct text partitions, features;
    const struct node_layout *layout;
    bool has_gpus, ran_a_job;
    enum reach reach; /* of the job that came nearest */
};

struct purchase_use {
    struct store *store;
    VECTOR(struct added_kind) kinds;
    struct hostlist hosts; /* of one job */
};

static struct added_kind *kind_for(struct purchase_use *use, const struct machine_spec *machine,
                                   struct node node)
{
    struct store *store = use->store;

    VECTOR_EACH (struct added_kind, kind, use->kinds)
        if (node_equal(kind->node, node))
            return kind;
    const struct added_kind kind = {
        .node = node,
        .partitions = node_list_of(store, machine->cluster, node, "partition"),
        .features = node_list_of(store, machine->cluster, node, "features"),
        .layout = layout_of(store, node, counted_type(node, machine->cpus_are)),
        .has_gpus = node_amount_or_zero(store, node, "gpu") > 0};

    PUSH(use->kinds, kind);
    return &LAST(use->kinds);
}

struct purchase_use *purchase_use_create(const struct machine_spec *machine,
                                         const struct rset *before)
{
    struct purchase_use *use = memory_array(1, sizeof *use);
    SCOPED struct hostlist old = {0};

    use->store = machine->store;
    if (machine->cluster == before)
        return use;
    rset_sorted_hosts(before, &old);
    ARRAY_EACH (const struct run, run, machine->cluster->runs, machine->cluster->run_count) {
        for (uint64_t done = 0; run->family && done < run->count;) {
            struct span part = {run->family, run->first + done, run->count - done};

            if (!hostlist_probe(&old, &part))
                hostlist_add(&kind_for(use, machine, run->node)->hosts, part);
            done += part.count;
        }
    }
    VECTOR_EACH (struct added_kind, kind, use->kinds)
        hostlist_sort(&kind->hosts);
    return use;
}

void purchase_use_destroy(struct purchase_use *use)
{
    VECTOR_EACH (struct added_kind, kind, use->kinds)
        free(kind->hosts.at);
    free(use->kinds.at);
    free(use->hosts.at);
    free(use);
}

static bool ran_on(const struct purchase_use *use, const struct added_kind *kind)
{
    VECTOR_EACH (const struct span, span, use->hosts) {
        struct span part = *span;

        /* A probe that finds nothing stops short only at a host of the list. */
        if (hostlist_probe(&kind->hosts, &part) || part.count < span->count)
            return true;
    }
    return false;
}

static bool has_gpu_type(const struct node_layout *layout, struct text types)
{
    ARRAY_EACH (const struct layout_gpu, gpu, layout->gpus, layout->gpu_count)
        if (!gpu->type || names_have(types, atom_text(gpu->type)))
            return true;
    return !layout->gpu_count;
}

static enum reach reach_of(const struct added_kind *kind, const struct job *job)
{
    const struct text types = gpu_types_asked(job);

    if (job->partition.len && kind->partitions.len && !lists_meet(job->partition, kind->partitions))
        return REACH_OTHER_PARTITION;
    if (job->constraints.len &&
        constraints_judge(job->constraints, kind->features) == CONSTRAINT_UNMET)
        return REACH_OTHER_FEATURES;
    if (gpus_demanded(job) > 0 && !kind->has_gpus)
        return REACH_OTHER_GPUS;
    if (types.len && !has_gpu_type(kind->layout, types))
        return REACH_OTHER_GPUS;
    if (job->state == JOB_REJECTED)
        return REACH_REJECTED;
    return job->start <= fmax(job->submit, job->eligible) ? REACH_NO_WAIT : REACH_WAITED;
}

void purchase_use_add(struct purchase_use *use, const struct job *job)
{
    struct error ignored;

    use->hosts.len = 0;
    /* Each added node has this sign in its name. */
    if (use->kinds.len && job->hosts.len && text_contains(job->hosts, "+"))
        hostlist_parse(use->store, job->hosts, &use->hosts, &ignored);
    VECTOR_EACH (struct added_kind, kind, use->kinds) {
        if (kind->reach == REACH_USED)
            continue;
        const bool ran = ran_on(use, kind);

        kind->ran_a_job = kind->ran_a_job || ran;
        if (kind->has_gpus && !(gpus_demanded(job) > 0))
            continue;
        const enum reach reach = ran ? REACH_USED : reach_of(kind, job);

        kind->reach = GREATER(kind->reach, reach);
    }
}

static void put_cause(struct buffer *out, const struct added_kind *kind)
{
    const char *jobs = kind->has_gpus ? "the jobs with GPUs" : "the jobs";

    if (kind->reach == REACH_NONE)
        put_string(out, "no job has a GPU; sacct shows them only if AccountingStorageTRES has "
                        "gres/gpu");
    else if (kind->reach == REACH_OTHER_PARTITION)
        put_format(out, "%s ask for other partitions than %.*s", jobs, SHOWN(kind->partitions));
    else if (kind->reach == REACH_OTHER_FEATURES)
        put_format(out, "%s that could go there ask for features that they lack", jobs);
    else if (kind->reach == REACH_OTHER_GPUS && kind->has_gpus)
        put_string(out, "the jobs that could go there ask for, or ran on, other types of GPU");
    else if (kind->reach == REACH_OTHER_GPUS)
        put_string(out, "the jobs that could go there need GPUs");
    else if (kind->reach == REACH_REJECTED)
        put_string(out, "the jobs that suit them were rejected");
    else if (kind->reach == REACH_NO_WAIT)
        put_string(out, "no job that suits them had to wait");
    else
        put_string(out, "the jobs that suit them may be held by a limit of a QOS or an account, or "
                        "need larger nodes or one switch");
}

void purchase_use_warn(const struct purchase_use *use, struct error *err)
{
    VECTOR_EACH (const struct added_kind, kind, use->kinds) {
        SCOPED struct buffer hosts = {0};
        SCOPED struct buffer cause = {0};

        if (kind->reach == REACH_USED)
            continue;
        put_hostlist(&hosts, &kind->hosts, DIALECT_FLUX);
        put_cause(&cause, kind);
        error_warn(err, "%s nodes %.*s stayed unused: %s",
                   kind->ran_a_job ? "the GPUs of the added" : "the added",
                   SHOWN(buffer_text(&hosts)), buffer_string(&cause));
    }
}
