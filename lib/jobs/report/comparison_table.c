/* Scenarios side by side, for people. A few have a column each. More, or groups, have a row each,
 * in several tables that are each narrow enough for a terminal. */
#include "jobs/report/comparison.h"
#include "jobs/report/metrics_parts.h"

enum { DIGITS = 4, MOST_DECIMALS = 9 };

/* A page of more rows than this has only the groups with which they begin. */
enum { MOST_PAGE_ROWS = 2000 };

NAMED_VECTOR(figure_list, size_t);

struct table {
    struct buffer *out;
    enum report_form form;
    const struct scoreboard *board;
    size_t first_row, rows; /* see compared_in */
};

static const struct compared *
compared_at(const struct table *table, const struct scenario *scenario, size_t row, size_t figure)
{
    return &compared_in(table->board, scenario, row)[figure];
}

/* With or_zero, whether any scenario knows the figure; without, whether any has some of it. */
static bool any_has(const struct table *table, size_t figure, bool or_zero)
{
    VECTOR_EACH (const struct scenario, scenario, table->board->scenarios) {
        for (size_t row = table->first_row; row < table->first_row + table->rows; row++) {
            const double mean = compared_at(table, scenario, row, figure)->mean;

            if (mean > 0 || (or_zero && is_known(mean)))
                return true;
        }
    }
    return false;
}

static struct figure_list choose_figures(const struct table *table)
{
    const struct scoreboard *board = table->board;
    const size_t rejected = added_figure(board, ADDED_REJECTED);
    const size_t underpredicted = added_figure(board, ADDED_UNDERPREDICTED);
    const size_t main_figures[] = {METRIC_JOBS,
                                   rejected,
                                   METRIC_UTILISATION,
                                   added_figure(board, ADDED_GPU_UTILISATION),
                                   METRIC_WAIT_MEAN,
                                   METRIC_WAIT_P50,
                                   METRIC_WAIT_P95,
                                   METRIC_WAIT_MAX,
                                   METRIC_BSLD,
                                   METRIC_AF,
                                   METRIC_AWF,
                                   METRIC_P2SF,
                                   METRIC_LOSS_OF_CAPACITY,
                                   METRIC_MAKESPAN,
                                   underpredicted};
    struct figure_list figures = {0};

    ARRAY_EACH (const size_t, figure, main_figures, COUNT_OF(main_figures)) {
        if (table->first_row && *figure == METRIC_MAKESPAN)
            continue;
        if (any_has(table, *figure, *figure != underpredicted))
            PUSH(figures, *figure);
    }
    for (size_t alpha = METRIC_COUNT; alpha < rejected; alpha++)
        PUSH(figures, alpha);
    return figures;
}

static double scale_of(enum metric_unit unit)
{
    return unit == UNIT_SHARE ? 100 : 1;
}

/* The scenarios' values of a figure have one number of decimals, which the least of them needs. */
static int decimals_of(const struct table *table, size_t row, size_t figure)
{
    const enum metric_unit unit = table->board->figures[figure].unit;
    double least = INFINITY;

    if (unit == UNIT_COUNT && !table->board->has_repeats)
        return 0;
    VECTOR_EACH (const struct scenario, scenario, table->board->scenarios)
        least = fmin(least, if_positive(compared_at(table, scenario, row, figure)->mean));
    return (int)fmin(fmax(DIGITS - 1 - floor(log10(least * scale_of(unit))), 0), MOST_DECIMALS);
}

static void put_value(struct buffer *out, const struct compared *compared, enum metric_unit unit,
                      int decimals)
{
    if (!is_known(compared->mean)) {
        put_string(out, "unknown");
        return;
    }
    put_format(out, "%.*f", decimals, compared->mean * scale_of(unit));
    if (unit == UNIT_SHARE)
        put_char(out, '%');
    if (compared->interval > 0)
        put_format(out, " ±%.*f", decimals, compared->interval * scale_of(unit));
}

/* A share changes by points, a count by jobs, and the rest by percent, unless it was 0. */
static void put_change(struct buffer *out, const struct compared *compared, enum metric_unit unit,
                       int decimals)
{
    const char *suffix = "";
    double scale = 1, interval = compared->difference_interval;

    if (compared->difference == 0 && !(compared->difference_interval > 0)) {
        put_char(out, '0');
        return;
    }
    if (unit == UNIT_SHARE) {
        scale = 100;
        interval *= 100;
        suffix = " pt";
    } else if (unit != UNIT_COUNT && compared->baseline > 0) {
        scale = 100 / compared->baseline;
        interval = 100 * compared->change_interval;
        suffix = "%";
        decimals = 2;
    } else if (unit == UNIT_SECONDS) {
        suffix = " s";
    }
    if (fabs(compared->difference) <= compared->difference_interval)
        put_char(out, '~');
    put_format(out, "%+.*f%s", decimals, compared->difference * scale, suffix);
    if (compared->difference_interval > 0)
        put_format(out, " ±%.*f", decimals, interval);
}

static void add_figure(struct sink *sink, const struct table *table,
                       const struct scenario *scenario, size_t row, size_t figure, int decimals)
{
    const struct compared *compared = compared_at(table, scenario, row, figure);
    const enum metric_unit unit = table->board->figures[figure].unit;

    put_value(sink_text(sink), compared, unit, decimals);
    if (is_known(compared->difference))
        put_change(sink_text(sink), compared, unit, decimals);
    else
        SINK_ADD(sink, ABSENT_CELL);
}

/* What a scenario is, beside its figures. */
enum fact { FACT_MACHINE, FACT_GPUS, FACT_REPEATS, FACT_COUNT };

static double fact_of(const struct table *table, const struct scenario *scenario, enum fact fact)
{
    if (fact == FACT_MACHINE)
        return scenario->score.machine;
    if (fact == FACT_REPEATS)
        return table->board->has_repeats ? (double)scenario->replays.len : UNKNOWN;
    if (scenario->score.scoring.resource == SCORE_GPUS)
        return UNKNOWN;
    return scenario->replays.at[0]->gpus;
}

static const char *fact_name(const struct table *table, enum fact fact)
{
    if (fact == FACT_MACHINE)
        return score_resource_names[table->board->baseline->score.scoring.resource];
    return fact == FACT_GPUS ? "GPUs" : "repeats";
}

static bool any_has_fact(const struct table *table, enum fact fact)
{
    VECTOR_EACH (const struct scenario, scenario, table->board->scenarios)
        if (fact_of(table, scenario, fact) > 0)
            return true;
    return false;
}

static void declare_pair(struct sink *sink, const char *heading)
{
    SINK_COLUMN(sink, .heading = heading, .type = AS_PLAIN);
    SINK_COLUMN(sink, .heading = "CHANGE", .type = AS_PLAIN);
}

static void put_columns(const struct table *table, const struct figure_list *figures)
{
    const struct scoreboard *board = table->board;
    struct sink sink = {table->form, table->out};

    SINK_COLUMN(&sink, .heading = "FIGURE");
    VECTOR_EACH (const struct scenario, scenario, board->scenarios)
        declare_pair(&sink, scenario->label);
    for (enum fact fact = FACT_MACHINE; fact < FACT_COUNT; fact++) {
        if (!any_has_fact(table, fact))
            continue;
        SINK_ADD(&sink, cell_string(fact_name(table, fact)));
        VECTOR_EACH (const struct scenario, scenario, board->scenarios)
            SINK_ADD(&sink, cell_number(fact_of(table, scenario, fact)), ABSENT_CELL);
        sink_row(&sink);
    }
    VECTOR_EACH (const size_t, figure, *figures) {
        const int decimals = decimals_of(table, 0, *figure);

        SINK_ADD(&sink, cell_string(board->figures[*figure].label));
        VECTOR_EACH (const struct scenario, scenario, board->scenarios)
            add_figure(&sink, table, scenario, 0, *figure, decimals);
        sink_row(&sink);
    }
    sink_end(&sink);
}

static void put_facts(const struct table *table)
{
    struct sink sink = {table->form, table->out};

    SINK_COLUMN(&sink, .heading = "SCENARIO");
    for (enum fact fact = FACT_MACHINE; fact < FACT_COUNT; fact++)
        if (any_has_fact(table, fact))
            SINK_COLUMN(&sink, .heading = heading_of(&sink, fact_name(table, fact)),
                        .type = AS_PLAIN);
    VECTOR_EACH (const struct scenario, scenario, table->board->scenarios) {
        SINK_ADD(&sink, cell_string(scenario->label));
        for (enum fact fact = FACT_MACHINE; fact < FACT_COUNT; fact++)
            if (any_has_fact(table, fact))
                SINK_ADD(&sink, cell_number(fact_of(table, scenario, fact)));
        sink_row(&sink);
    }
    sink_end(&sink);
}

static void put_rows(const struct table *table, const size_t *figures, size_t count)
{
    const struct scoreboard *board = table->board;
    const struct score *layout = &board->baseline->score;
    struct sink sink = {table->form, table->out};
    SCOPED int *decimals = memory_array(count, sizeof *decimals);

    SINK_COLUMN(&sink, .heading = heading_of(&sink, score_key_names[layout->scoring.by]),
                .none = "(none)");
    SINK_COLUMN(&sink, .heading = "SCENARIO");
    for (size_t i = 0; i < count; i++)
        declare_pair(&sink, heading_of(&sink, board->figures[figures[i]].key));
    for (size_t row = table->first_row; row < table->first_row + table->rows; row++) {
        const struct cell group = row ? cell_group(&layout->groups[row - 1]) : ABSENT_CELL;

        for (size_t i = 0; i < count; i++)
            decimals[i] = decimals_of(table, row, figures[i]);
        VECTOR_EACH (const struct scenario, scenario, board->scenarios) {
            SINK_ADD(&sink, group, cell_string(scenario->label));
            for (size_t i = 0; i < count; i++)
                add_figure(&sink, table, scenario, row, figures[i], decimals[i]);
            sink_row(&sink);
        }
    }
    sink_end(&sink);
}

static void put_blocks(const struct table *table, const struct figure_list *figures)
{
    const size_t each = table->board->has_repeats ? 2 : 4;

    for (size_t i = 0; i < figures->len; i += each) {
        put_char(table->out, '\n');
        put_rows(table, figures->at + i, LESSER(each, figures->len - i));
    }
}

void put_compared_whole(struct buffer *out, enum report_form form, const struct scoreboard *board)
{
    const struct table table = {out, form, board, 0, 1};
    const size_t most_columns = board->has_repeats ? 2 : 3;
    SCOPED struct figure_list figures = choose_figures(&table);

    if (board->scenarios.len <= most_columns) {
        put_columns(&table, &figures);
        return;
    }
    put_facts(&table);
    put_blocks(&table, &figures);
}

void put_compared_groups(struct buffer *out, enum report_form form, const struct scoreboard *board)
{
    struct table table = {out, form, board, 1, board->baseline->score.group_count};
    const size_t most = GREATER(MOST_PAGE_ROWS / board->scenarios.len, 1);

    if (form == FORM_HTML && table.rows > most) {
        put_format(out, "<p>These are the first %zu of %zu groups.</p>\n", most, table.rows);
        table.rows = most;
    }
    SCOPED struct figure_list figures = choose_figures(&table);

    if (table.rows)
        put_blocks(&table, &figures);
}

void put_comparison(struct buffer *out, enum report_form form, const struct scoreboard *board)
{
    if (form == FORM_HTML) {
        put_comparison_page(out, board);
    } else if (form == FORM_TABLE) {
        put_compared_whole(out, form, board);
        put_compared_groups(out, form, board);
        put_char(out, '\n');
        put_comparison_key(out, board);
        put_comparison_doubts(out, board->scenarios.at, board->scenarios.len);
        put_comparison_gaps(out, board);
    } else {
        put_comparison_rows(out, form, board);
    }
}
