#include "base/datetime.h"
#include "base/hint.h"
#include "jobs/score/parts.h"

/* A longer window comes from a faulty time, and would give a row for every day of it. */
enum { MOST_DAYS = 40000 };

static const double FIRST_DATE = -3e10, LAST_DATE = 2.5e11; /* years of four digits */

static void add_group(struct score *score, const char *value)
{
    double *of = store_array(score->scorer->store, score->metric_count, sizeof *of);

    for (size_t i = 0; i < score->metric_count; i++)
        of[i] = UNKNOWN;
    PUSH(score->scorer->groups, (struct score_group){{.value = value, .of = of}, UNKNOWN, UNKNOWN});
}

void groups_begin(struct score *score)
{
    add_group(score, NULL);
    if (score->scoring.by != BY_NOTHING)
        add_group(score, NULL);
}

static uint32_t group_named(struct score *score, struct text value)
{
    struct scorer *scorer = score->scorer;

    if (!value.len)
        return NAMELESS_GROUP;
    size_t number = map_index(&scorer->numbers, value, scorer->groups.len);

    if (number == scorer->groups.len)
        add_group(score, atom(scorer->store, value));
    return (uint32_t)number;
}

static uint32_t day_group(struct score *score, double time)
{
    SCOPED struct buffer date = {0};

    if (!(time > FIRST_DATE && time < LAST_DATE) || !put_date(&date, time, ZONE_LOCAL, "%F"))
        return NAMELESS_GROUP;
    return group_named(score, buffer_text(&date));
}

/* 0, 1, 2, 3-4, 5-8, 9-16 and so on. */
static uint32_t size_group(struct score *score, double size)
{
    SCOPED struct buffer name = {0};
    uint64_t most = size > 0;

    if (!is_known(size))
        return NAMELESS_GROUP;
    while ((double)most < size && most < (uint64_t)JOB_NUMBER_LIMIT)
        most *= 2;
    if (most > 2) {
        put_u64(&name, most / 2 + 1);
        put_char(&name, '-');
    }
    put_u64(&name, most);
    return group_named(score, buffer_text(&name));
}

uint32_t group_of(struct score *score, const struct job *job, const struct job_span *span)
{
    switch (score->scoring.by) {
    case BY_USER:
        return group_named(score, job->user);
    case BY_GROUP:
        return group_named(score, job->group);
    case BY_ACCOUNT:
    case BY_NAMESPACE:
        return group_named(score, job->account);
    case BY_PARTITION:
        return group_named(score, job->partition);
    case BY_QOS:
        return group_named(score, job->qos);
    case BY_CLUSTER:
        return group_named(score, job->cluster);
    case BY_GPU_TYPE:
        return group_named(score, job->gpu_type);
    case BY_STATE:
        return group_named(score, text_of(job_state_names[job->state]));
    case BY_SIZE:
        return size_group(score, span->size);
    case BY_DAY:
        return day_group(score, span_arrival(span));
    default:
        return WHOLE_GROUP;
    }
}

static bool frame_days(struct score *score, struct error *err)
{
    struct scorer *scorer = score->scorer;
    struct period day;

    for (double from = score->from; from < score->to;) {
        uint32_t number = day_group(score, from);
        struct score_group *group = &scorer->groups.at[number];

        if (number == NAMELESS_GROUP ||
            score->to - score->from > (double)MOST_DAYS * SECONDS_PER_DAY ||
            !period_parse(text_of(group->figures.value), &day, err) || day.to <= from)
            return FAIL(err, "%s: the times from %.0f to %.0f cannot be cut into days%s",
                        score->trace.name, score->from, score->to, hint(HINT_NARROW_PERIOD));
        group->from = from;
        group->to = from = LESSER(day.to, score->to);
        PUSH(scorer->days, number);
    }
    return true;
}

bool groups_frame(struct score *score, struct error *err)
{
    struct scorer *scorer = score->scorer;
    bool by_day = score->scoring.by == BY_DAY;

    for (size_t i = 0; i < (by_day ? 1 : scorer->groups.len); i++) {
        scorer->groups.at[i].from = score->from;
        scorer->groups.at[i].to = score->to;
    }
    return !by_day || frame_days(score, err);
}

static bool is_worth_showing(const struct score *score, const struct score_group *group)
{
    for (size_t state = 0; state < JOB_STATE_COUNT; state++)
        if (group->figures.states[state])
            return true;
    if (score->scoring.by == BY_DAY)
        return is_known(group->from);
    return group->figures.of[METRIC_PEAK_BUSY] > 0;
}

int groups_order(const void *left, const void *right)
{
    const char *a = ((const struct figures *)left)->value;
    const char *b = ((const struct figures *)right)->value;

    return a && b ? natural_compare(a, b) : !a - !b;
}

void groups_publish(struct score *score)
{
    const struct scorer *scorer = score->scorer;

    score->whole = scorer->groups.at[WHOLE_GROUP].figures;
    score->groups = memory_array(scorer->groups.len, sizeof *score->groups);
    for (size_t i = NAMELESS_GROUP; i < scorer->groups.len; i++)
        if (is_worth_showing(score, &scorer->groups.at[i]))
            score->groups[score->group_count++] = scorer->groups.at[i].figures;
    sort_items(score->groups, score->group_count, sizeof *score->groups, groups_order);
}
