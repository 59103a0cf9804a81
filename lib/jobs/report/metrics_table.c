#include "io/document.h"
#include "jobs/report/metrics_parts.h"

/* A file's name, without its folders unless they tell it from another. */
static const char *title_of(const struct score *scores, size_t count, const struct score *score)
{
    const char *title = basename(score->trace.name);

    for (const struct score *other = scores; other < scores + count; other++)
        if (other != score && string_is(title, basename(other->trace.name)))
            return score->trace.name;
    return title;
}

static void add_value(struct sink *sink, double value, enum metric_unit unit)
{
    struct buffer *out = sink_text(sink);

    if (!is_known(value))
        put_string(out, "unknown");
    else if (unit == UNIT_SHARE)
        put_format(out, "%.1f%%", 100 * value);
    else if (unit == UNIT_SECONDS)
        put_format(out, "%.1f", value);
    else if (unit == UNIT_FACTOR || unit == UNIT_PER_HOUR)
        put_format(out, "%.3f", value);
    else
        put_format(out, "%.0f", value);
}

/* only is the value of a single file, which is also said in a larger unit; or UNKNOWN. */
static void put_unit(struct buffer *out, const struct score *score, size_t metric, double only)
{
    const char *resource = score_resource_names[score->scoring.resource];
    const enum metric_unit unit = score->metrics[metric].unit;

    if (unit == UNIT_SECONDS) {
        put_char(out, 's');
        if (only >= 2 * SECONDS_PER_MINUTE) {
            const struct time_unit *larger = time_unit_of(only / 2);

            put_format(out, " (%.1f %s)", only / larger->seconds, larger->plural);
        }
    } else if (unit == UNIT_CORE_SECONDS || unit == UNIT_RESOURCE_SECONDS) {
        const char *plural = unit == UNIT_CORE_SECONDS ? "cores" : resource;
        int singular = (int)strlen(plural) - 1;

        put_format(out, "%.*s-seconds", singular, plural);
        if (only >= SECONDS_PER_HOUR)
            put_format(out, " (%.1f %.*s-hours)", only / SECONDS_PER_HOUR, singular, plural);
    } else if (unit == UNIT_PER_HOUR) {
        put_string(out, "jobs an hour");
    } else if (metric == METRIC_PEAK_BUSY) {
        put_string(out, resource);
    }
}

static void add_metric_row(struct sink *sink, const struct score *scores, size_t count,
                           size_t metric)
{
    const struct metric_kind *kind = &scores->metrics[metric];

    SINK_ADD(sink, cell_string(kind->label));
    for (size_t i = 0; i < count; i++)
        add_value(sink, scores[i].whole.of[metric], kind->unit);
    if (kind->unit != UNIT_SHARE && kind->unit != UNIT_FACTOR && metric != METRIC_JOBS &&
        metric != METRIC_WASTED)
        put_unit(sink_text(sink), scores, metric, count == 1 ? scores->whole.of[metric] : UNKNOWN);
    sink_row(sink);
}

static void add_count_row(struct sink *sink, const struct score *scores, size_t count,
                          const char *topic, const char *name, score_counter *counter, size_t which)
{
    if (!any_counted(scores, count, counter, which))
        return;
    struct buffer *label = sink_text(sink);

    put_string(label, topic);
    for (; *name; name++)
        put_char(label, (char)(*name == '_' ? ' ' : *name));
    for (size_t i = 0; i < count; i++)
        SINK_ADD(sink, cell_count(counter(&scores[i], which)));
    sink_row(sink);
}

static void put_figures(struct buffer *out, const struct score *scores, size_t count)
{
    struct sink sink = {FORM_TABLE, out};

    SINK_COLUMN(&sink, .heading = "FIGURE");
    for (size_t i = 0; i < count; i++) {
        const char *title = count > 1 ? title_of(scores, count, &scores[i]) : "VALUE";

        SINK_COLUMN(&sink, .heading = title, .type = AS_PLAIN);
    }
    SINK_COLUMN(&sink, .heading = "UNIT");

    SINK_ADD(&sink, cell_string("machine"));
    for (size_t i = 0; i < count; i++)
        add_value(&sink, scores[i].machine, UNIT_COUNT);
    SINK_ROW(&sink, cell_string(score_resource_names[scores->scoring.resource]));
    for (size_t i = 0; i < scores->metric_count; i++)
        if (i != METRIC_AREA || scores->scoring.resource != SCORE_CORES)
            add_metric_row(&sink, scores, count, i);
    for (size_t i = 0; i < JOB_STATE_COUNT; i++)
        add_count_row(&sink, scores, count, "state: ", job_state_names[i], count_in_state, i);
    for (size_t i = 0; i < LEFT_OUT_REASONS; i++)
        add_count_row(&sink, scores, count, "left out: ", left_out_name(i), count_left_out, i);
    sink_end(&sink);
}

const char *heading_of(struct sink *sink, const char *key)
{
    SCOPED struct buffer heading = {0};

    for (; *key; key++) {
        if (is_letter(*key))
            put_char(&heading, (char)(*key & ~0x20));
        else
            put_char(&heading, (char)(*key == '_' ? '-' : *key));
    }
    return sink_say(sink, "%s", buffer_string(&heading));
}

/* The groups' table has room only for the main figures, and none for those that no group has. */
static bool is_group_column(const struct score *scores, size_t count, size_t metric)
{
    static const bool main_figures[METRIC_COUNT] = {[METRIC_JOBS] = true,
                                                    [METRIC_UTILISATION] = true,
                                                    [METRIC_LOSS_OF_CAPACITY] = true,
                                                    [METRIC_WAIT_MEAN] = true,
                                                    [METRIC_WAIT_P50] = true,
                                                    [METRIC_WAIT_P95] = true,
                                                    [METRIC_EFFICIENCY] = true,
                                                    [METRIC_LIMIT_ACCURACY] = true,
                                                    [METRIC_BSLD] = true,
                                                    [METRIC_AWF] = true,
                                                    [METRIC_P2SF] = true,
                                                    [METRIC_WASTED] = true};
    size_t area = scores->scoring.resource == SCORE_CORES ? METRIC_CPU_SECONDS : METRIC_AREA;

    if (metric < METRIC_COUNT && !main_figures[metric] && metric != area)
        return false;
    for (const struct score *score = scores; score < scores + count; score++)
        for (size_t i = 0; i < score->group_count; i++)
            if (is_known(score->groups[i].of[metric]))
                return true;
    return false;
}

static void put_groups(struct buffer *out, const struct score *scores, size_t count)
{
    struct sink sink = {FORM_TABLE, out};
    SCOPED VECTOR(size_t) shown = {0};

    for (size_t metric = 0; metric < scores->metric_count; metric++)
        if (is_group_column(scores, count, metric))
            PUSH(shown, metric);
    if (!shown.len)
        return;
    SINK_COLUMN(&sink, .heading = "FILE");
    SINK_COLUMN(&sink, .heading = heading_of(&sink, score_key_names[scores->scoring.by]),
                .none = "(none)");
    for (size_t i = 0; i < shown.len; i++)
        SINK_COLUMN(&sink, .heading = heading_of(&sink, scores->metrics[shown.at[i]].key),
                    .type = AS_PLAIN);
    for (const struct score *score = scores; score < scores + count; score++) {
        const char *title = count > 1 ? title_of(scores, count, score) : NULL;

        ARRAY_EACH (const struct figures, group, score->groups, score->group_count) {
            SINK_ADD(&sink, cell_string(title), cell_group(group));
            for (size_t i = 0; i < shown.len; i++)
                add_value(&sink, group->of[shown.at[i]], score->metrics[shown.at[i]].unit);
            sink_row(&sink);
        }
    }
    put_char(out, '\n');
    sink_end(&sink);
}

static void put_notes(struct buffer *out, const struct score *scores, size_t count,
                      void (*put_lines_of)(struct buffer *, const struct score *))
{
    size_t start = out->len;
    struct text line;

    for (const struct score *score = scores; score < scores + count; score++) {
        SCOPED struct buffer notes = {0};

        put_lines_of(&notes, score);
        for (struct text rest = buffer_text(&notes); text_line(&rest, &line);) {
            if (out->len == start)
                put_char(out, '\n');
            if (count > 1) {
                put_visible(out, text_of(title_of(scores, count, score)));
                put_string(out, ": ");
            }
            put_text(out, line);
            put_char(out, '\n');
        }
    }
}

void put_job_table(struct buffer *out, const struct score *scores, size_t count)
{
    put_figures(out, scores, count);
    put_notes(out, scores, count, put_window_note);
    put_groups(out, scores, count);
    put_notes(out, scores, count, put_score_notes);
}
