/* A site's files, as a bundle in which a line that starts with "==> " parts them. */
#include "formats/slurm/site_read.h"
#include "fuzz.h"
#include "jobs/workload/submission.h"

static void check_site(struct site *site)
{
    struct submission submission = {.site = site};

    for (size_t i = 0; i < site->associations.len; i++) {
        const struct site_association *association = &site->associations.at[i];
        struct job job = job_blank;

        EXPECT(i ? association->parent < i : association->parent == SITE_NONE,
               "an association precedes its parent");
        EXPECT(isfinite(association->shares), "an association has %g shares", association->shares);
        job.account = text_of(association->account);
        job.user = text_of(association->user ? association->user : "");
        job.cores = job.nodes = job.runtime = 1;
        submission_take(&submission, &job, false);
        EXPECT(!(job.limit <= 0) && isfinite(job.cores),
               "a job is given no time, or endless cores");
    }
    submission_free(&submission);
    VECTOR_EACH (const struct site_reservation, reservation, site->reservations)
        EXPECT(reservation->from < reservation->to, "a reservation ends before it starts");
    VECTOR_EACH (const struct site_outage, outage, site->outages)
        EXPECT(outage->from <= outage->to, "an outage ends before it starts");
}

static bool read_site(const struct trial *trial, struct text bundle, struct site *site)
{
    SCOPED VECTOR(struct document) documents = {0};
    struct document document = {.name = "site", .line = 1, .column = 1, .text = bundle};
    struct text rest = bundle, line;

    while (text_line(&rest, &line)) {
        if (!text_starts(line, "==> "))
            continue;
        document.text = text_between(document.text.at, line.at);
        if (text_is(line, "==> jobs <=="))
            break;
        PUSH(documents, document);
        document.text = rest;
    }
    PUSH(documents, document);
    return site_read(site, documents.at, documents.len, trial->err);
}

bool try_site(const struct trial *trial)
{
    struct site *site = site_create(trial->store);
    const bool ok = read_site(trial, trial->text, site);

    if (ok)
        check_site(site);
    site_destroy(site);
    return ok;
}

/* The bundle starts with a slurm.conf, and ends with the file jobs. */
bool try_replay(const struct trial *trial)
{
    struct site *site = site_create(trial->store);
    struct records cluster = {0}, trace = {0};

    scratch_write("cluster", scratch_unpack(trial->text));
    bool ok =
        records_load(trial->store, "cluster", &format_slurm_conf, false, &cluster, trial->err);

    ok = ok && cluster.sets.len && is_small(cluster.sets.at[0]);
    ok = ok && read_site(trial, trial->text, site);
    ok = ok && records_load(trial->store, "jobs", NULL, false, &trace, trial->err);
    ok = ok && replay_jobs(trial, cluster.sets.at[0], site, &trace);
    records_free(&cluster);
    records_free(&trace);
    site_destroy(site);
    return ok;
}
