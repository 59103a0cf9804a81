/* The page of a comparison. Its charts lay the scenarios over each other. Where there are more
 * than colours can tell apart, each chart has the baseline and a few others, on the same axes. */
#include "io/document.h"
#include "jobs/report/comparison.h"
#include "jobs/report/page_parts.h"

/* Lines that lie over each other are easier to follow with fewer steps than one has by itself. */
enum { MOST_STEPS = 160, OTHERS_IN_PANEL = 4 };

/* The axis of waits has these evenly spaced, and is logarithmic between them. */
static const double wait_marks[] = {1, 10, 60, 600, 3600, 21600, 86400, 604800, 2592000};
static const char *const wait_names[] = {"1 s", "10 s", "1 min", "10 min", "1 h",
                                         "6 h", "1 d",  "7 d",   "30 d"};

enum { PER_MARK = 10, WAIT_POINTS = (COUNT_OF(wait_marks) - 1) * PER_MARK + 1 };

enum curve { CURVE_UTILISATION, CURVE_QUEUE, CURVE_COUNT };

/* What cannot be drawn is UNKNOWN. */
struct sketch {
    double started[WAIT_POINTS]; /* the share of the jobs that waited no longer */
    double from, step;
    size_t steps;
    double curves[CURVE_COUNT][MOST_STEPS];
};

static size_t wait_point(double wait)
{
    size_t mark = 0;

    while (mark < COUNT_OF(wait_marks) && wait > wait_marks[mark])
        mark++;
    if (!mark)
        return 0;
    if (mark == COUNT_OF(wait_marks))
        return WAIT_POINTS;
    const double low = wait_marks[mark - 1];
    const double share = log(wait / low) / log(wait_marks[mark] / low);

    return (mark - 1) * PER_MARK + (size_t)ceil(share * PER_MARK);
}

static void sketch_waits(struct sketch *sketch, const struct score *score)
{
    double counts[WAIT_POINTS + 1] = {0}, jobs = 0, started = 0;

    VECTOR_EACH (const struct job_span, span, score->spans) {
        if (!span->scored || !is_known(span_wait(span)))
            continue;
        counts[wait_point(span_wait(span))]++;
        jobs++;
    }
    for (size_t i = 0; i < WAIT_POINTS; i++) {
        started += counts[i];
        sketch->started[i] = ratio_of(started, jobs);
    }
}

/* Steps are a day times a power of two, and lie on one grid. If each window were cut by itself,
 * two equal schedules would seem to differ only because one ends later. */
static void choose_steps(struct sketch *sketch, const struct score *score)
{
    const double least = (score->to - score->from) / MOST_STEPS / SECONDS_PER_DAY;

    sketch->step = SECONDS_PER_DAY * exp2(ceil(log2(least)));
    sketch->from = ceil(score->from / sketch->step) * sketch->step;
    sketch->steps = (size_t)fmin(fmax((score->to - sketch->from) / sketch->step, 1), MOST_STEPS);
}

struct sketch *comparison_sketch(const struct score *score)
{
    struct sketch *sketch = memory_array(1, sizeof *sketch);
    SCOPED struct load *load = memory_array(1, sizeof *load);
    const struct load_level *busy = &load->of[LOAD_BUSY], *queue = &load->of[LOAD_WAITING_JOBS];

    sketch_waits(sketch, score);
    if (!has_window(score))
        return sketch;
    choose_steps(sketch, score);
    load_measure(load, score, sketch->from, sketch->from + sketch->step * (double)sketch->steps,
                 sketch->steps);
    for (size_t i = 0; i < sketch->steps; i++) {
        sketch->curves[CURVE_UTILISATION][i] =
            busy->jobs ? ratio_of(busy->mean[i], score->machine) : UNKNOWN;
        sketch->curves[CURVE_QUEUE][i] = queue->jobs ? queue->mean[i] : UNKNOWN;
    }
    return sketch;
}

/* The scenarios of one chart, the baseline first. Each one's place is its colour. */
struct panel {
    const struct scenario *at[SERIES_COLOURS];
    size_t len;
};

struct comparison_page {
    struct buffer *out;
    const struct scoreboard *board;
    VECTOR(struct panel) panels;
};

static void lay_out_panels(struct comparison_page *page)
{
    const struct scoreboard *board = page->board;
    const struct panel fresh = {{board->baseline}, 1};
    const bool all_fit = board->scenarios.len <= SERIES_COLOURS;

    PUSH(page->panels, fresh);
    VECTOR_EACH (const struct scenario, scenario, board->scenarios) {
        if (scenario == board->baseline)
            continue;
        if (!all_fit && LAST(page->panels).len > OTHERS_IN_PANEL)
            PUSH(page->panels, fresh);
        struct panel *panel = &LAST(page->panels);

        panel->at[panel->len++] = scenario;
    }
}

/* The legend says if a scenario has nothing to draw. */
static void draw_line(struct chart *chart, const struct panel *panel, size_t place,
                      const struct chart_point *points, size_t count)
{
    SCOPED struct buffer key = {0};
    const char *label = panel->at[place]->label;
    const bool is_drawn = count && is_known(points->y);

    if (is_drawn)
        chart_line(chart, points, count, (enum colour)place, label);
    put_format(&key, "%s%s", label, is_drawn ? "" : " (unknown)");
    chart_key(chart, (enum colour)place, buffer_string(&key));
}

static const size_t charted[] = {METRIC_WAIT_MEAN, METRIC_WAIT_P95, METRIC_BSLD,
                                 METRIC_AF,        METRIC_AWF,      METRIC_P2SF};
static const char *const charted_names[] = {"mean\nwait", "p95\nwait", "BSLD", "AF", "AWF", "P2SF"};

struct change {
    double share, interval; /* the interval is 0 if there is none */
};

static struct change change_in(const struct scenario *scenario, size_t chart_place)
{
    const struct compared *compared = &scenario->compared[charted[chart_place]];

    return (struct change){share_of_baseline(compared, compared->difference),
                           known_or(compared->change_interval, 0)};
}

/* A bar up to the change, or with an interval a tick at it and a stroke through it. */
static void draw_change(struct chart *chart, const struct panel *panel, size_t place, size_t figure)
{
    const struct change change = change_in(panel->at[place], figure);
    const double width = 0.7 / (double)GREATER(panel->len - 1, 2);
    const double x = (double)figure + 0.5 + width * ((double)place - (double)panel->len / 2);
    const double half = 0.4 * width, thickness = (chart->y.high - chart->y.low) / 120;
    const struct chart_box bar = {x - half, x + half, fmin(change.share, 0), fmax(change.share, 0)};
    const struct chart_box cross[] = {
        {x - half, x + half, change.share - thickness, change.share + thickness},
        {x - 0.014, x + 0.014, change.share - change.interval, change.share + change.interval}};
    SCOPED struct buffer name = {0};

    if (!is_known(change.share))
        return;
    put_format(&name, "%s: %+.2f%%", panel->at[place]->label, 100 * change.share);
    if (change.interval > 0) {
        put_format(&name, " ±%.2f", 100 * change.interval);
        chart_boxes(chart, cross, COUNT_OF(cross), (enum colour)place, buffer_string(&name));
    } else {
        chart_boxes(chart, &bar, 1, (enum colour)place, buffer_string(&name));
    }
}

/* Each panel has its own axis, since one change of 2,000% would flatten all others. */
static void draw_changes(struct buffer *out, const struct panel *panel)
{
    double low = 0, high = 0;

    for (size_t place = 1; place < panel->len; place++) {
        for (size_t figure = 0; figure < COUNT_OF(charted); figure++) {
            const struct change change = change_in(panel->at[place], figure);

            low = fmin(low, change.share - change.interval);
            high = fmax(high, change.share + change.interval);
        }
    }
    const size_t figures = COUNT_OF(charted);
    struct chart chart = {out,
                          NULL,
                          "How the figures differ from the baseline's",
                          {QUANTITY_COUNT, 0, (double)figures, NULL, charted_names},
                          axis_around(QUANTITY_SHARE, low, high, "change from the baseline"),
                          .tall = true};

    chart_begin(&chart);
    for (size_t place = 1; place < panel->len; place++) {
        for (size_t figure = 0; figure < figures; figure++)
            draw_change(&chart, panel, place, figure);
        chart_key(&chart, (enum colour)place, panel->at[place]->label);
    }
    chart_rule(&chart, 0, "");
    chart_end(&chart);
}

static void draw_waits(struct buffer *out, const struct panel *panel)
{
    const size_t marks = COUNT_OF(wait_marks);
    struct chart_point points[WAIT_POINTS];
    struct chart chart = {out,
                          NULL,
                          "The share of the jobs that waited no longer than each time",
                          {QUANTITY_COUNT, 0, (double)marks, "wait", wait_names},
                          axis_around(QUANTITY_SHARE, 0, 1, "jobs that waited no longer"),
                          .tall = true};

    chart_begin(&chart);
    for (size_t place = 0; place < panel->len; place++) {
        const struct scenario *scenario = panel->at[place];

        for (size_t i = 0; i < WAIT_POINTS; i++) {
            double sum = 0;

            for (size_t repeat = 0; repeat < scenario->replays.len; repeat++)
                sum += scenario->replays.at[repeat]->sketch->started[i];
            points[i] = (struct chart_point){0.5 + (double)i / PER_MARK,
                                             sum / (double)scenario->replays.len};
        }
        draw_line(&chart, panel, place, points, WAIT_POINTS);
    }
    chart_end(&chart);
}

static void draw_curves(struct chart chart, const struct panel *panel, enum curve curve)
{
    struct chart_point points[MOST_STEPS];

    chart_begin(&chart);
    for (size_t place = 0; place < panel->len; place++) {
        const struct sketch *sketch = panel->at[place]->replays.at[0]->sketch;

        for (size_t i = 0; i < sketch->steps; i++)
            points[i] = (struct chart_point){sketch->from + sketch->step * ((double)i + 0.5),
                                             sketch->curves[curve][i]};
        draw_line(&chart, panel, place, points, sketch->steps);
    }
    chart_end(&chart);
}

static void put_over_time(const struct comparison_page *page, enum curve curve, struct axis y)
{
    struct axis time = {QUANTITY_SECONDS, INFINITY, -INFINITY, "elapsed time"};
    double most = UNKNOWN;

    VECTOR_EACH (const struct scenario, scenario, page->board->scenarios) {
        const struct scored_replay *replay = scenario->replays.at[0];

        time.low = fmin(time.low, replay->score.from);
        time.high = fmax(time.high, replay->score.to);
        for (size_t i = 0; i < replay->sketch->steps; i++)
            most = fmax(most, replay->sketch->curves[curve][i]);
    }
    if (!is_known(most)) {
        chart_unknown(page->out, NULL, "Not drawn: no scenario's records say enough.");
        return;
    }
    if (is_date(time.low) && is_date(time.high))
        time = (struct axis){QUANTITY_DATE, time.low, time.high, "time (UTC)"};
    y = axis_around(y.quantity, 0, fmax(most, y.high), y.title);
    page_group(page->out, PAGE_CHARTS);
    VECTOR_EACH (const struct panel, panel, page->panels)
        draw_curves((struct chart){page->out, NULL, y.title, time, y}, panel, curve);
    page_group_end(page->out);
}

static void put_panels(const struct comparison_page *page,
                       void (*draw)(struct buffer *, const struct panel *))
{
    page_group(page->out, PAGE_CHARTS);
    VECTOR_EACH (const struct panel, panel, page->panels)
        draw(page->out, panel);
    page_group_end(page->out);
}

static void put_charts(const struct comparison_page *page)
{
    struct buffer *out = page->out;
    const bool has_repeats = page->board->has_repeats;
    const char *over_time = "Each point is the mean over a step of time.";

    if (has_repeats)
        over_time = "The first repeat. Each point is the mean over a step of time.";
    if (page->board->scenarios.len > 1) {
        page_section(out, "changes", "Changes",
                     has_repeats ? "Lower is better. A stroke is a 95% interval; one that crosses "
                                   "the dashed line cannot be told from zero."
                                 : "Lower is better.");
        put_panels(page, draw_changes);
        page_section_end(out);
    }
    page_section(out, "waits", "Waits", "The higher a line, the sooner jobs started.");
    put_panels(page, draw_waits);
    page_section_end(out);
    page_section(out, "queue", "Queue", over_time);
    put_over_time(page, CURVE_QUEUE, (struct axis){QUANTITY_NUMBER, .title = "waiting jobs"});
    page_section_end(out);
    page_section(out, "utilisation", "Utilisation", over_time);
    put_over_time(page, CURVE_UTILISATION,
                  (struct axis){QUANTITY_SHARE, 0, 1, "busy share of its own machine"});
    page_section_end(out);
}

static void put_notes(struct buffer *out, struct buffer *notes,
                      void (*put)(struct buffer *, const char *))
{
    SCOPED_ARENA struct arena lines = {0};
    struct text line;

    for (struct text rest = buffer_text(notes); text_line(&rest, &line);)
        put(out, arena_copy(&lines, line.at, line.len));
    notes->len = 0;
}

void put_comparison_page(struct buffer *out, const struct scoreboard *board)
{
    struct comparison_page page = {out, board};
    SCOPED struct buffer notes = {0};

    lay_out_panels(&page);
    page_begin(out, "Job report: scenarios compared");
    put_comparison_key(&notes, board);
    put_comparison_gaps(&notes, board);
    put_notes(out, &notes, page_paragraph);
    put_comparison_doubts(&notes, board->scenarios.at, board->scenarios.len);
    put_notes(out, &notes, page_warning);
    put_charts(&page);
    page_section(out, "figures", "Figures", NULL);
    put_compared_whole(out, FORM_HTML, board);
    page_section_end(out);
    if (board->baseline->score.group_count) {
        page_section(out, "groups", "Groups", NULL);
        put_compared_groups(out, FORM_HTML, board);
        page_section_end(out);
    }
    page_end(out);
    memory_release(&page.panels);
}
