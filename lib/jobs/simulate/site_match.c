#include "jobs/simulate/site_match.h"

#include <inttypes.h>

struct match {
    struct hostlist known; /* sorted */
    double from, to;       /* the trace's period */

    /* Of the kind at hand. */
    struct hostlist unknown;
    size_t count, in_period;
};

static bool extend_period(void *context, const struct job *job, struct error *err)
{
    struct match *match = context;

    (void)err;
    match->to = fmax(match->to, fmax(job->end, job->submit + job->runtime));
    return true;
}

/* Nodes that were gone before the trace began are of no interest. */
static void add_stretch(struct match *match, const struct hostlist *hosts, double from, double to)
{
    match->count++;
    if (to < match->from || from > match->to)
        return;
    match->in_period++;
    VECTOR_EACH (const struct span, span, *hosts) {
        for (uint64_t done = 0; done < span->count;) {
            struct span part = {span->family, span->first + done, span->count - done};

            if (!hostlist_probe(&match->known, &part))
                hostlist_add(&match->unknown, part);
            done += part.count;
        }
    }
}

/* Also makes the match ready for the next kind. */
static void tell(struct match *match, struct site *site, const char *kind, struct error *err)
{
    SCOPED struct buffer names = {0};

    if (match->count && !match->in_period)
        error_warn(err, "none of the site's %s lies in the period of the trace", kind);
    if (match->unknown.len) {
        hostlist_sort(&match->unknown);
        const uint64_t others = hostlist_count(&match->unknown) - 1;

        put_host(&names, match->unknown.at[0].family, match->unknown.at[0].first);
        if (others)
            put_format(&names, " and %" PRIu64 " more", others);
        site_omit(site, "%s on hosts that the cluster lacks (%s)", kind, buffer_string(&names));
    }
    memory_release(&match->unknown);
    match->unknown = (struct hostlist){0};
    match->count = match->in_period = 0;
}

bool site_match(struct site *site, const struct rset *before, const struct rset *after,
                const struct workload *workload, struct error *err)
{
    const struct workload_survey *survey = workload_survey(workload);
    struct match match = {.from = survey->first_submit, .to = survey->last_submit};
    SCOPED struct hostlist changed = {0};

    if (!survey->jobs || (!site->outages.len && !site->reservations.len))
        return true;
    if (!workload_each(workload, extend_period, &match, err))
        return false;
    rset_sorted_hosts(before, &match.known);
    rset_sorted_hosts(after, &changed);
    VECTOR_EACH (const struct span, span, changed)
        hostlist_add(&match.known, *span);
    hostlist_sort(&match.known);

    VECTOR_EACH (const struct site_outage, outage, site->outages)
        add_stretch(&match, &outage->hosts, outage->from, outage->to);
    tell(&match, site, "events", err);
    VECTOR_EACH (const struct site_reservation, reservation, site->reservations)
        add_stretch(&match, &reservation->hosts, reservation->from, reservation->to);
    tell(&match, site, "reservations", err);
    memory_release(&match.known);
    return true;
}
