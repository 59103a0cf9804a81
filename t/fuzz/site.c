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

bool try_site(const struct trial *trial)
{
    SCOPED VECTOR(struct document) documents = {0};
    struct document document = {.name = "site", .line = 1, .column = 1, .text = trial->text};
    struct text rest = trial->text, line;

    while (text_line(&rest, &line)) {
        if (!text_starts(line, "==> "))
            continue;
        document.text = text_between(document.text.at, line.at);
        PUSH(documents, document);
        document.text = rest;
    }
    PUSH(documents, document);
    struct site *site = site_create(trial->store);
    const bool ok = site_read(site, documents.at, documents.len, trial->err);

    if (ok)
        check_site(site);
    site_destroy(site);
    return ok;
}
