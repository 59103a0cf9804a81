/* The stretch of time over which the load on the machine is measured. */
#include "base/datetime.h"
#include "jobs/score/parts.h"

void window_note_job(struct score *score, const struct job *job)
{
    struct score_coverage *seen = &score->scorer->coverage;
    const bool runs = job->state == JOB_RUNNING;
    const double arrival = is_known(job->submit) ? job->submit : job->start;

    if (runs && is_known(job->start + job->runtime)) {
        seen->has_running = true;
        seen->latest = GREATER(seen->latest, job->start + job->runtime);
    }
    if (arrival > seen->last_arrival)
        seen->last_arrival = arrival;
    if (runs || job->state == JOB_SUSPENDED || job->state == JOB_PENDING)
        return;
    if (job->end < seen->first_end)
        seen->first_end = job->end;
    if (job->end > seen->latest)
        seen->latest = job->end;
}

/* A whole trace, such as SWF's or a replay's, tells its machine or its own zero, or has no dates.
 */
static bool is_dump(const struct score *score)
{
    const struct score_coverage *seen = &score->scorer->coverage;

    return !is_known(score->trace.cores) && !is_known(score->trace.epoch) &&
           seen->last_arrival >= YEAR_1980;
}

/* Jobs that were submitted at once, as a campaign is, were not cut out of a longer history: they
 * all arrive in the first tenth of their time, and most of them end later. */
static bool is_one_batch(const struct score *score)
{
    const struct score_coverage *seen = &score->scorer->coverage;
    double first = INFINITY;
    size_t end_later = 0;

    for (size_t i = 0; i < score->spans.len; i++) {
        first = fmin(first, span_arrival(&score->spans.at[i]));
        end_later += score->spans.at[i].end > seen->last_arrival;
    }
    return end_later > score->spans.len / 2 &&
           seen->last_arrival - first < (seen->latest - first) / 10;
}

static bool any_job_runs(const struct score *score, double from, double to)
{
    for (size_t i = 0; i < score->spans.len; i++)
        if (score->spans.at[i].start < to && !(score->spans.at[i].end <= from))
            return true;
    return false;
}

/* A dump lists the jobs that waited or ran in some period, and does not say which. None of them
 * ended before the period or arrived after it, so it reaches from the first end to the last
 * arrival at least. Where all the jobs overlap, those two are the other way round. */
static void narrow_to_dump(struct score *score)
{
    const struct score_coverage *seen = &score->scorer->coverage;
    const double latest = GREATER(seen->latest, seen->last_arrival);
    const double first_end = LESSER(seen->first_end, latest);
    double from = score->scoring.since, to = score->scoring.until;

    if (is_one_batch(score)) {
        from = score->from;
        to = score->to;
    }
    if (!is_known(from))
        from = LESSER(first_end, seen->last_arrival);
    if (!is_known(to) && seen->last_arrival > from)
        to = seen->last_arrival;
    else if (!is_known(to))
        to = first_end;
    /* A job that still runs tells when the dump was taken. */
    if (seen->has_running && to > latest)
        to = latest;
    /* The gap between a few scattered jobs says nothing of them. */
    if (!(to > from) || !any_job_runs(score, from, to))
        return;
    score->is_narrowed = from > score->from || to < score->to;
    score->from = from;
    score->to = to;
}

void window_find(struct score *score)
{
    double first = INFINITY, last = -INFINITY;

    VECTOR_EACH (const struct job_span, span, score->spans) {
        if (span->scored && span->start <= span->end)
            first = LESSER(first, span_arrival(span));
        if (span->end > last)
            last = span->end;
    }
    score->from = is_known(score->scoring.since) ? score->scoring.since : first;
    score->to = is_known(score->scoring.until) ? score->scoring.until : last;
    if (is_dump(score) && !score->scoring.trim)
        narrow_to_dump(score);
}
