/* The forms that programs read have a row for each file or scenario, and one for each of its
 * groups. */
#include "jobs/report/metrics.h"

#include "io/json.h"
#include "jobs/report/comparison.h"
#include "jobs/report/metrics_parts.h"

/* What a row and its groups are about. The last two are NULL for a file. */
struct subject {
    const struct score *score;
    const struct scoreboard *board;
    const struct scenario *scenario;
};

const char *left_out_name(size_t reason)
{
    if (reason < EXCLUSION_COUNT)
        return exclusion_names[reason];
    return omission_names[reason - EXCLUSION_COUNT];
}

uint64_t count_left_out(const struct score *score, size_t reason)
{
    if (reason < EXCLUSION_COUNT)
        return score->excluded[reason];
    return score->trace.omitted[reason - EXCLUSION_COUNT];
}

uint64_t count_in_state(const struct score *score, size_t state)
{
    return score->whole.states[state];
}

bool any_counted(const struct score *scores, size_t count, score_counter *counter, size_t which)
{
    for (size_t i = 0; i < count; i++)
        if (counter(&scores[i], which))
            return true;
    return false;
}

static const char *gauge_name(struct sink *sink, const struct metric_kind *kind)
{
    static const char *const suffixes[] = {[UNIT_COUNT] = "",
                                           [UNIT_SECONDS] = "_seconds",
                                           [UNIT_CORE_SECONDS] = "_seconds",
                                           [UNIT_RESOURCE_SECONDS] = "_seconds",
                                           [UNIT_PER_HOUR] = "_per_second",
                                           [UNIT_SHARE] = "_ratio",
                                           [UNIT_FACTOR] = "_ratio"};

    if (text_ends(text_of(kind->key), suffixes[kind->unit]))
        return kind->key;
    return sink_say(sink, "%s%s", kind->key, suffixes[kind->unit]);
}

/* Each metric has a second column for Prometheus, whose rates are by the second. */
static void declare_figures(struct sink *sink, const struct subject *subject, bool has_state_label)
{
    const struct score *score = subject->score;

    ARRAY_EACH (const struct metric_kind, kind, score->metrics, score->metric_count) {
        const bool is_late = kind == &score->metrics[METRIC_WASTED];

        SINK_COLUMN(sink, kind->key, .csv = is_late ? NOT_IN_CSV : NULL);
        SINK_COLUMN(sink, .metric = gauge_name(sink, kind), .help = kind->label);
    }
    for (size_t i = 0; i < JOB_STATE_COUNT; i++) {
        struct column column = {job_state_names[i], .object = "states",
                                .csv = sink_say(sink, "state_%s", job_state_names[i])};

        if (i == JOB_RESIZING)
            column.csv = NOT_IN_CSV;
        if (!has_state_label) {
            column.metric = "state_jobs";
            column.label = "state";
            column.help = "jobs in each state";
        }
        sink_columns(sink, &column, 1);
    }
    for (size_t i = 0; i < GAP_COUNT; i++)
        SINK_COLUMN(sink, gap_names[i], .object = "jobs_without", .metric = "jobs_without",
                    .label = "field", .help = "scored jobs that lack a field");
    for (size_t i = 0; i < LEFT_OUT_REASONS; i++)
        SINK_COLUMN(sink, left_out_name(i), .object = "left_out", .metric = "left_out",
                    .label = "reason", .help = "records that are not scored");
    /* In CSV these come last, so that the columns of release 0.1.0 keep their places. */
    SINK_COLUMN(sink, .csv = "wasted");
    SINK_COLUMN(sink, .csv = "state_resizing");
    if (subject->board)
        declare_compared(sink, subject->board);
}

/* A scenario's count is a total over its repeats. */
static struct cell count_cell(const struct subject *subject, uint64_t count)
{
    if (!subject->scenario)
        return cell_count(count);
    return cell_number((double)count / (double)subject->scenario->replays.len);
}

/* Row 0 is the whole, and the groups follow. */
static void add_figures(struct sink *sink, const struct subject *subject, size_t row)
{
    const struct score *score = subject->score;
    const struct figures *figures = row ? &score->groups[row - 1] : &score->whole;

    for (size_t i = 0; i < score->metric_count; i++) {
        const double scale = score->metrics[i].unit == UNIT_PER_HOUR ? SECONDS_PER_HOUR : 1;

        SINK_ADD(sink, cell_number(figures->of[i]), cell_number(figures->of[i] / scale));
    }
    for (size_t i = 0; i < JOB_STATE_COUNT; i++)
        SINK_ADD(sink, count_cell(subject, figures->states[i]));
    for (size_t i = 0; i < GAP_COUNT; i++)
        SINK_ADD(sink, count_cell(subject, figures->gaps[i]));
    for (size_t i = 0; i < LEFT_OUT_REASONS; i++)
        SINK_ADD(sink, row ? ABSENT_CELL : count_cell(subject, count_left_out(score, i)));
    SINK_ADD(sink, cell_number(figures->of[METRIC_WASTED]),
             count_cell(subject, figures->states[JOB_RESIZING]));
    if (subject->board)
        add_compared(sink, subject->board, subject->scenario, row);
}

/* Groups have gauges of their own, so that a sum counts nothing twice. */
static void put_groups(const struct sink *files, const struct subject *subject)
{
    static const struct column columns[] = {{.csv = "file", .label = "file"},
                                            {.csv = "by"},
                                            {"value", .csv = "group"},
                                            {.csv = "resource", .label = "resource"},
                                            {.csv = "machine"}};
    const struct score *score = subject->score;
    const char *by = score_key_names[score->scoring.by];
    struct sink sink = {files->form, files->out, .list = "groups", .continued = true,
                        .page = files->page};

    sink.prefix = sink_say(&sink, "%sby_%s_", files->prefix, by);
    SINK_COLUMNS(&sink, columns);
    SINK_COLUMN(&sink, .label = by);
    declare_figures(&sink, subject, score->scoring.by == BY_STATE);
    if (sink.form == FORM_JSON)
        put_member(sink.out, "by", by);
    ARRAY_EACH (const struct figures, group, score->groups, score->group_count) {
        const struct cell label = group->value ? cell_group(group) : cell_string("");

        SINK_ADD(&sink, cell_string(score->trace.name), cell_string(by), cell_group(group),
                 cell_string(score_resource_names[score->scoring.resource]),
                 cell_number(score->machine), label);
        add_figures(&sink, subject, (size_t)(group - score->groups) + 1);
        sink_row(&sink);
    }
    sink_end(&sink);
}

static const struct column file_columns[] = {
    {"file", .label = "file"},
    {.csv = "by"},
    {.csv = "group"},
    {"resource", .label = "resource"},
    {"size_from", .csv = NOT_IN_CSV},
    {"machine", .metric = "machine", .help = "size of the machine"},
    {"window_start", .csv = NOT_IN_CSV},
    {"window_end", .csv = NOT_IN_CSV},
    {"bound", .csv = NOT_IN_CSV},
    {"wait_from", .csv = NOT_IN_CSV}};

static void put_subject(struct sink *sink, const struct subject *subject)
{
    const struct score *score = subject->score;
    const struct scoring *scoring = &score->scoring;
    const char *size_from = scoring->requested ? "requested" : "allocated";
    const char *wait_from = scoring->from_eligible ? "eligible" : "submit";

    SINK_ADD(sink, cell_string(score->trace.name), ABSENT_CELL, ABSENT_CELL,
             cell_string(score_resource_names[scoring->resource]), cell_string(size_from),
             cell_number(score->machine), cell_number(score->from), cell_number(score->to),
             cell_number(scoring->bound), cell_string(wait_from));
    add_figures(sink, subject, 0);
    sink_row_open(sink);
    if (sink->form == FORM_JSON) {
        SCOPED struct buffer notes = {0};

        put_window_note(&notes, score);
        if (subject->scenario) {
            put_score_notes(&notes, &subject->scenario->replays.at[0]->score);
            put_comparison_doubts(&notes, subject->scenario, 1);
        } else {
            put_score_notes(&notes, score);
        }
        put_lines_member(sink->out, "notes", buffer_text(&notes));
    }
    if (scoring->by != BY_NOTHING)
        put_groups(sink, subject);
    sink_row_close(sink);
}

static void put_rows(struct buffer *out, enum report_form form, const struct subject *subjects,
                     size_t count)
{
    struct prometheus page = {0};
    struct sink sink = {form, out, .prefix = "rsets_schedule_", .page = &page};

    SINK_COLUMNS(&sink, file_columns);
    declare_figures(&sink, subjects, false);
    for (size_t i = 0; i < count; i++)
        put_subject(&sink, &subjects[i]);
    sink_end(&sink);
    put_prometheus(out, &page);
    prometheus_free(&page);
}

void put_comparison_rows(struct buffer *out, enum report_form form, const struct scoreboard *board)
{
    SCOPED VECTOR(struct subject) subjects = {0};

    VECTOR_EACH (const struct scenario, scenario, board->scenarios)
        PUSH(subjects, (struct subject){&scenario->score, board, scenario});
    put_rows(out, form, subjects.at, subjects.len);
}

static void put_file_rows(struct buffer *out, enum report_form form, const struct score *scores,
                          size_t count)
{
    SCOPED struct subject *subjects = memory_array(count, sizeof *subjects);

    for (size_t i = 0; i < count; i++)
        subjects[i].score = &scores[i];
    put_rows(out, form, subjects, count);
}

void put_scores(struct buffer *out, enum report_form form, const struct score *scores, size_t count)
{
    if (form == FORM_TABLE)
        put_job_table(out, scores, count);
    else if (form == FORM_HTML)
        put_job_page(out, scores, count);
    else
        put_file_rows(out, form, scores, count);
}
