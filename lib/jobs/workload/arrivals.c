/* Resampling is after Zakay and Feitelson, "Workload resampling for performance evaluation of
 * parallel job schedulers" (2014), in a simple form: each week of each user is replaced by one of
 * that user's weeks, idle ones included. A draw is a hash of the seed, the repeat, the user and the
 * week, so one pass over the jobs can send each to all the weeks that drew its own. */
#include "jobs/workload/arrivals.h"

#include "base/datetime.h"

#include <stdlib.h>

enum { WEEK = 7 * SECONDS_PER_DAY, FEWEST_WEEKS = 2, MOST_WEEKS = 2000 };

/* No job comes in the very first and last second of a dump of whole weeks. */
enum { WEEK_SHORTFALL = SECONDS_PER_DAY / 2 };

struct survey {
    double first_end;
    bool whole_seconds;
};

static bool survey_job(void *context, const struct job *job, struct error *err)
{
    struct survey *survey = context;

    (void)err;
    survey->first_end = fmin(survey->first_end, known_or(job->end, job->submit));
    survey->whole_seconds = survey->whole_seconds && job->submit == floor(job->submit);
    return true;
}

bool calendar_of(const struct workload *workload, struct calendar *calendar, struct error *err)
{
    const double first = workload_survey(workload)->first_submit;
    const double last = workload_survey(workload)->last_submit;
    struct survey survey = {.first_end = last, .whole_seconds = true};

    if (!workload_each(workload, survey_job, &survey, err))
        return false;
    /* A dump has a few jobs from long before its period, which were not over when that began.
     * Their weeks are all but empty, and to draw those would thin the load out. */
    const double days_before = floor(fmax(survey.first_end - first, 0) / SECONDS_PER_DAY);
    const double origin = first + days_before * SECONDS_PER_DAY;

    *calendar = (struct calendar){.first_submit = first,
                                  .last_submit = last,
                                  .origin = origin,
                                  .whole_weeks = (size_t)((last - origin + WEEK_SHORTFALL) / WEEK),
                                  .whole_seconds = survey.whole_seconds};
    return true;
}

bool calendar_check_weeks(const struct calendar *calendar, struct error *err)
{
    if (calendar->whole_weeks < FEWEST_WEEKS)
        return FAIL(err, "the jobs come within %.1f days, and it takes two weeks to draw from",
                    (calendar->last_submit - calendar->origin) / SECONDS_PER_DAY);
    return calendar->whole_weeks <= MOST_WEEKS ||
           FAIL(err, "the jobs come over more than %d weeks", MOST_WEEKS);
}

static double scaled(const struct calendar *calendar, double load, double time)
{
    if (load == 1)
        return time;
    const double gap = (time - calendar->first_submit) / load;

    return calendar->first_submit + (calendar->whole_seconds ? round(gap) : gap);
}

void site_scale_times(struct site *site, const struct calendar *calendar, double load)
{
    VECTOR_EACH (struct site_outage, outage, site->outages) {
        outage->from = scaled(calendar, load, outage->from);
        outage->to = scaled(calendar, load, outage->to);
    }
    VECTOR_EACH (struct site_reservation, reservation, site->reservations) {
        reservation->from = scaled(calendar, load, reservation->from);
        reservation->to = scaled(calendar, load, reservation->to);
    }
}

struct variation {
    const struct calendar *calendar;
    struct arrivals arrivals;
    struct workload *result;
    struct buffer id;

    /* For each user met in this week, the weeks that drew it: a stretch of targets, up to a
     * MAP_ABSENT. */
    size_t week;
    struct map users;
    VECTOR(size_t) targets;
};

static bool add_moved(struct variation *variation, struct job job, double submit, struct error *err)
{
    const double load = variation->arrivals.load;
    const double delay = job.eligible - job.submit;

    job.submit = scaled(variation->calendar, load, submit);
    /* A job of a reservation becomes eligible when that begins, so it moves with it. */
    if (job.reservation.len)
        job.eligible = scaled(variation->calendar, load, job.eligible);
    else
        job.eligible = job.submit + delay;
    job.start = job.end = UNKNOWN;
    return workload_add(variation->result, &job, err);
}

/* One step of SplitMix64. hash_bytes would not do: it may differ between machines and releases. */
static uint64_t mix(uint64_t state, uint64_t value)
{
    uint64_t bits = (state ^ value) + UINT64_C(0x9e3779b97f4a7c15);

    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

/* A last, partial week can stand only for itself, but any week can stand for it. */
static void draw_targets(struct variation *variation, struct text user)
{
    const size_t whole = variation->calendar->whole_weeks;
    uint64_t state = mix(mix(0, variation->arrivals.seed), variation->arrivals.repeat);

    for (size_t i = 0; i < user.len; i++)
        state = mix(state, (unsigned char)user.at[i]);
    state = mix(state, user.len);
    for (size_t target = 0; target <= whole; target++) {
        const size_t choices = target < whole ? whole : whole + 1;

        if (mix(state, target) % choices == variation->week)
            PUSH(variation->targets, target);
    }
    PUSH(variation->targets, MAP_ABSENT);
}

static const size_t *targets_of(struct variation *variation, size_t week, struct text user)
{
    if (week != variation->week) {
        map_free(&variation->users);
        variation->targets.len = 0;
        variation->week = week;
    }
    const size_t first = map_index(&variation->users, user, variation->targets.len);

    if (first == variation->targets.len)
        draw_targets(variation, user);
    return &variation->targets.at[first];
}

static bool add_copy(struct variation *variation, struct job job, size_t target, struct error *err)
{
    const struct calendar *calendar = variation->calendar;
    const double submit = job.submit + ((double)target - (double)variation->week) * WEEK;

    if (target == calendar->whole_weeks && submit > calendar->last_submit)
        return true;
    if (job.id.len) {
        variation->id.len = 0;
        put_text(&variation->id, job.id);
        put_char(&variation->id, '@');
        put_u64(&variation->id, target + 1);
        job.id = buffer_text(&variation->id);
    }
    job.raw_id = (struct text){0};
    return add_moved(variation, job, submit, err);
}

static bool vary_job(void *context, const struct job *job, struct error *err)
{
    struct variation *variation = context;
    const double since = job->submit - variation->calendar->origin;

    /* A reservation keeps its dates, so its jobs must. */
    if (!variation->arrivals.repeat || since < 0 || job->reservation.len)
        return add_moved(variation, *job, job->submit, err);
    const size_t week = (size_t)(since / WEEK);
    const struct text user = job->user.len ? job->user : text_of("");

    for (const size_t *target = targets_of(variation, week, user); *target != MAP_ABSENT; target++)
        if (!add_copy(variation, *job, *target, err))
            return false;
    return true;
}

struct workload *workload_vary(const struct workload *workload, const struct calendar *calendar,
                               struct arrivals arrivals, struct error *err)
{
    struct variation variation = {
        .calendar = calendar, .arrivals = arrivals, .result = workload_create()};
    const bool ok = workload_each(workload, vary_job, &variation, err) &&
                    workload_finish(variation.result, err);

    map_free(&variation.users);
    free(variation.targets.at);
    free(variation.id.at);
    if (ok)
        return variation.result;
    workload_destroy(variation.result);
    return NULL;
}
