#include "jobs/workload/site_job.h"

size_t site_partition_of(const struct site *site, const struct job *job)
{
    if (!job->partition.len)
        return site->default_partition;
    return site_find_partition(site, job->partition);
}

static size_t account_of(const struct site *site, const struct job *job)
{
    const struct text none = {0};

    return site_find_association(site, job->account, none, none);
}

size_t site_rules_of(const struct site *site, const struct job *job)
{
    if (!job->user.len || !site->associations.len)
        return SITE_NONE;
    const size_t own = site_association_of(site, job);

    return own != SITE_NONE ? own : account_of(site, job);
}

size_t site_group_of(const struct site *site, const struct job *job)
{
    if (!site->associations.len)
        return SITE_NONE;
    size_t found = site_association_of(site, job);

    if (found == SITE_NONE)
        found = account_of(site, job);
    return found != SITE_NONE ? found : 0;
}

void site_omit_gres(struct site *site, struct text gres)
{
    struct text name = {0};

    text_split(&gres, ':', &name);
    /* sacct's gpumem and gpuutil are measurements. */
    if (!name.len || names_have(text_of("gpu,shard,mps,gpumem,gpuutil"), name))
        return;
    site_omit(site, "the GRES %.*s", SHOWN(name));
}

size_t site_qos_of(const struct site *site, const struct job *job)
{
    if (job->qos.len)
        return site_find_qos(site, job->qos);
    size_t association = site_rules_of(site, job);

    if (association != SITE_NONE && site->associations.at[association].default_qos != SITE_NONE)
        return site->associations.at[association].default_qos;
    return site_find_qos(site, text_of("normal"));
}

struct job_qos site_both_qos(const struct site *site, size_t partition, const struct job *job)
{
    const size_t own = site_qos_of(site, job);
    const size_t shared = partition == SITE_NONE ? SITE_NONE : site->partitions.at[partition].qos;
    const bool own_is_first = own != SITE_NONE && site->qos.at[own].flags & QOS_OVER_PART_QOS;
    struct job_qos both = {0};

    if (own_is_first)
        both.at[both.len++] = &site->qos.at[own];
    if (shared != SITE_NONE && shared != own)
        both.at[both.len++] = &site->qos.at[shared];
    if (own != SITE_NONE && !own_is_first)
        both.at[both.len++] = &site->qos.at[own];
    return both;
}

/* Under MAX_TRES, only the dearest of a node's resources is paid for. */
static bool competes(const struct site *site, size_t tres)
{
    unsigned flags = site->priority.flags;

    if (!strncmp(site->tres.at[tres], "gres/", strlen("gres/")))
        return (flags & PRIORITY_MAX_TRES) && !(flags & PRIORITY_MAX_TRES_GRES);
    return tres < TRES_BUILT_IN && (flags & (PRIORITY_MAX_TRES | PRIORITY_MAX_TRES_GRES));
}

double site_billing(const struct site *site, const struct job *job)
{
    size_t partition = site_partition_of(site, job);
    double dearest = 0, sum = 0;

    if (partition == SITE_NONE || !site->partitions.at[partition].billing_weights.len)
        return job->cores;
    VECTOR_EACH (const struct tres_amount, weight, site->partitions.at[partition].billing_weights) {
        double cost = weight->amount * site_job_tres(site, job, weight->tres);

        if (competes(site, weight->tres))
            dearest = fmax(dearest, cost);
        else if (weight->tres != TRES_BILLING)
            sum += cost;
    }
    return dearest + sum;
}

double site_charged_tres(const struct site *site, const struct job *job, size_t tres)
{
    if (tres == TRES_BILLING)
        return floor(site_billing(site, job));
    return site_job_tres(site, job, tres);
}
