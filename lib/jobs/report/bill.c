/* A group's cost is rounded once. Subtotals are sums of those cents, so the rows add up. */
#include "jobs/report/bill.h"

#include "base/units.h"
#include "render/page.h"
#include "render/sink.h"

#include <stdlib.h>

struct sum {
    struct usage_tally tally;
    uint64_t cents;
    bool cost_is_unknown;
};

struct gpu_column {
    const char *type;
    size_t number;
};

struct bill {
    const struct usage *usage;
    const struct bill_options *options;
    struct sink sink;
    VECTOR(struct gpu_column) gpu_columns;
    struct sum sums[USAGE_KEY_COUNT + 1]; /* by how many keys their jobs share */
};

/* With two decimals, and commas between the thousands. */
static void show_fixed(struct buffer *out, double value, const char *unit)
{
    SCOPED struct buffer digits = {0};

    (void)unit;
    put_format(&digits, "%.2f", value);
    const size_t whole = digits.len - strlen(".00");

    for (size_t i = 0; i < digits.len; i++) {
        if (i && i < whole && (whole - i) % 3 == 0)
            put_char(out, ',');
        put_char(out, digits.at[i]);
    }
}

static const struct column hour_columns[BILLED_COUNT] = {
    {"cpu_hours", "CPU-HOURS", AS_NUMBER, "cpu_seconds", "Seconds of CPUs that jobs held.",
     .show = show_fixed},
    {"gpu_hours", "GPU-HOURS", AS_NUMBER, "gpu_seconds", "Seconds of GPUs that jobs held.",
     .show = show_fixed},
    {"memory_gib_hours", "GiB-HOURS", AS_NUMBER, "memory_byte_seconds",
     "Seconds of bytes of memory that jobs held.", .show = show_fixed},
    {"node_hours", "NODE-HOURS", AS_NUMBER, "node_seconds",
     "Seconds of nodes, whole or shared, that jobs held.", .show = show_fixed},
    {"billing_hours", "BILLING-HOURS", AS_NUMBER, "billing_seconds",
     "Seconds of the scheduler's billing units.", .show = show_fixed},
};

static int by_type(const void *left, const void *right)
{
    const struct gpu_column *a = left, *b = right;

    return natural_compare(a->type, b->type);
}

static void add_gpu_columns(struct bill *bill)
{
    for (size_t i = 0; i < bill->usage->gpu_types.len; i++)
        PUSH(bill->gpu_columns, (struct gpu_column){bill->usage->gpu_types.at[i], i});
    SORT(bill->gpu_columns, by_type);
    VECTOR_EACH (const struct gpu_column, column, bill->gpu_columns)
        SINK_COLUMN(&bill->sink, column->type, column->type, AS_NUMBER, "gpu_type_seconds",
                    "Seconds of GPUs of one type that jobs held.", .label = "type",
                    .object = "gpu_hours_by_type", .show = show_fixed,
                    .csv = sink_say(&bill->sink, "gpu_hours:%s", column->type));
}

/* People are spared a column in which nothing is known. */
static bool is_shown(const struct bill *bill, enum billed resource)
{
    if (!form_is_table(bill->options->form) || resource == BILLED_CPU)
        return true;
    VECTOR_EACH (const struct usage_line, line, bill->usage->lines)
        if (!line->tally.is_unknown[resource] || !wide_is_zero(line->tally.used[resource]))
            return true;
    return false;
}

static void add_columns(struct bill *bill)
{
    static const char *const headings[USAGE_KEY_COUNT] = {
        "CLUSTER", "PARTITION", "QOS",   "ACCOUNT", "GROUP",    "USER",
        "JOB",     "NAME",      "STATE", "GPU",     "NAMESPACE"};
    const struct rates *rates = bill->options->rates;
    struct sink *sink = &bill->sink;

    for (size_t i = 0; i < bill->usage->group_keys; i++) {
        const enum usage_key key = bill->usage->keys[i];
        /* Prometheus gives the label job a meaning of its own. */
        const char *label = key == USAGE_JOB ? "job_id" : usage_key_names[key];

        SINK_COLUMN(sink, usage_key_names[key], headings[key], .label = label, .none = "(none)");
    }
    if (bill->options->totals)
        SINK_COLUMN(sink, "level");
    SINK_COLUMN(sink, "jobs", "JOBS", AS_NUMBER, "jobs", "Runs of jobs in the period.");
    SINK_COLUMN(sink, "running_jobs", NULL, AS_NUMBER, "running_jobs",
                "Those of the runs that had not ended.");
    for (enum billed resource = 0; resource < BILLED_COUNT; resource++) {
        struct column column = hour_columns[resource];

        if (!is_shown(bill, resource))
            column.heading = NULL;
        sink_columns(sink, &column, 1);
        if (resource == BILLED_GPU)
            add_gpu_columns(bill);
    }
    if (!rates)
        return;
    const char *heading = rates->currency ? sink_say(sink, "COST %s", rates->currency) : "COST";

    SINK_COLUMN(sink, "cost", heading, AS_NUMBER, "cost", "What the hours cost at the given rates.",
                .show = show_fixed);
}

static struct cell key_cell(const struct bill *bill, const struct usage_line *line, size_t key,
                            size_t shared)
{
    if (key < shared)
        return line->values[key][0] ? cell_string(line->values[key]) : NONE_CELL;
    if (!form_is_table(bill->options->form))
        return ABSENT_CELL;
    if (key > shared)
        return cell_string(" ");
    return cell_string(shared ? "(subtotal)" : "(total)");
}

static const char *level_name(const struct bill *bill, size_t shared)
{
    if (!shared)
        return "total";
    return shared == bill->usage->group_keys ? "group" : "subtotal";
}

static void add_cost(struct bill *bill, const struct sum *sum)
{
    if (sum->cost_is_unknown)
        SINK_ADD(&bill->sink, cell_number(UNKNOWN));
    else
        SINK_ADD(&bill->sink, cell_number((double)sum->cents / 100));
}

/* Prometheus wants seconds and bytes. */
static long double unit_of(enum report_form form, enum billed resource)
{
    const long double hour = (long double)UNIT_HOUR;

    if (form != FORM_PROMETHEUS)
        return hour;
    if (resource == BILLED_MEMORY)
        return hour / SECONDS_PER_HOUR / BYTES_PER_GIB;
    return hour / SECONDS_PER_HOUR;
}

/* The sum of the jobs that share so many keys with the line. */
static void add_row(struct bill *bill, const struct usage_line *line, size_t shared)
{
    const struct sum *sum = &bill->sums[shared];
    struct sink *sink = &bill->sink;

    for (size_t key = 0; key < bill->usage->group_keys; key++)
        SINK_ADD(sink, key_cell(bill, line, key, shared));
    if (bill->options->totals)
        SINK_ADD(sink, cell_string(level_name(bill, shared)));
    SINK_ADD(sink, cell_count(sum->tally.jobs), cell_count(sum->tally.running_jobs));
    for (enum billed resource = 0; resource < BILLED_COUNT; resource++) {
        const long double unit = unit_of(sink->form, resource);

        SINK_ADD(sink, cell_number(tally_use(&sum->tally, resource, unit)));
        if (resource != BILLED_GPU)
            continue;
        VECTOR_EACH (const struct gpu_column, column, bill->gpu_columns)
            SINK_ADD(sink, cell_number(tally_type_use(&sum->tally, column->number, unit)));
    }
    if (bill->options->rates)
        add_cost(bill, sum);
    sink_row(sink);
}

/* Writes the sums that end with this line, those of more than so many keys, and passes them up. */
static void close_sums(struct bill *bill, const struct usage_line *line, size_t shared)
{
    const size_t keys = bill->usage->group_keys;

    for (size_t level = keys; level > shared; level--) {
        struct sum *sum = &bill->sums[level], *above = sum - 1;

        if (level == keys || bill->options->totals)
            add_row(bill, line, level);
        tally_join(&above->tally, &sum->tally);
        above->cents += sum->cents;
        above->cost_is_unknown = above->cost_is_unknown || sum->cost_is_unknown;
        tally_free(&sum->tally);
        *sum = (struct sum){0};
    }
}

static size_t keys_shared_with_next(const struct usage *usage, const struct usage_line *line)
{
    size_t shared = 0;

    if (line == &LAST(usage->lines))
        return 0;
    while (shared < usage->group_keys && line->values[shared] == line[1].values[shared])
        shared++;
    return shared;
}

static bool add_rows(struct bill *bill, struct error *err)
{
    const struct usage *usage = bill->usage;
    const struct rates *rates = bill->options->rates;
    struct sum *group = &bill->sums[usage->group_keys];
    struct usage_cost cost = {0};

    VECTOR_EACH (const struct usage_line, line, usage->lines) {
        const size_t shared = keys_shared_with_next(usage, line);

        tally_join(&group->tally, &line->tally);
        if (rates && !rates_charge(rates, usage, line, &cost, err))
            return false;
        group->cents = cost_in_cents(&cost);
        group->cost_is_unknown = cost.is_unknown;
        if (shared == usage->group_keys)
            continue;
        close_sums(bill, line, shared);
        cost = (struct usage_cost){0};
    }
    if (bill->options->totals || !usage->group_keys)
        add_row(bill, NULL, 0);
    return !rates || rates_check(rates, usage, err);
}

static void warn_of_gaps(const struct bill *bill, struct error *err)
{
    const struct rates *rates = bill->options->rates;
    const struct sum *total = &bill->sums[0];

    if (!rates)
        return;
    if (!total->cost_is_unknown)
        return;
    for (size_t i = 0; i < BILLED_COUNT; i++) {
        if (rates->prices[i] && total->tally.is_unknown[i]) {
            error_warn(
                err,
                "some costs are unknown, since some jobs' records do not give their hours of %s",
                billed_names[i]);
            return;
        }
    }
    for (enum usage_key key = 0; key < USAGE_RATE_KEYS; key++) {
        VECTOR_EACH (const struct usage_line, line, bill->usage->lines) {
            if (rates->depends_on[key] && !usage_value(bill->usage, line, key)[0]) {
                error_warn(err, "some costs are unknown, since some jobs name no %s",
                           usage_key_names[key]);
                return;
            }
        }
    }
}

static void put_note(struct buffer *out, enum report_form form, const char *note)
{
    if (form == FORM_HTML)
        page_paragraph(out, note);
    else
        put_format(out, "%s\n", note);
}

static void put_notes(struct buffer *out, const struct bill *bill)
{
    const struct {
        const char *text;
        uint64_t count;
    } notes[] = {
        {"Jobs that had not ended, and count up to their dump", bill->usage->still_growing},
        {"Jobs that cross an end of the period and were suspended, at a time that is not known",
         bill->usage->split_suspensions},
    };
    SCOPED struct buffer note = {0};

    for (size_t i = 0; i < COUNT_OF(notes); i++) {
        if (!notes[i].count)
            continue;
        note.len = 0;
        put_format(&note, "%s: ", notes[i].text);
        put_u64(&note, notes[i].count);
        put_note(out, bill->options->form, buffer_string(&note));
    }
}

static void put_framed(struct buffer *out, const struct bill *bill, struct text rows)
{
    const enum report_form form = bill->options->form;

    if (form == FORM_HTML) {
        page_begin(out, "Usage");
        page_section(out, "usage", bill->options->period, NULL);
    } else if (form == FORM_TABLE) {
        put_format(out, "%s\n", bill->options->period);
    }
    put_text(out, rows);
    if (form_is_table(form))
        put_notes(out, bill);
    if (form == FORM_HTML) {
        page_section_end(out);
        page_end(out);
    }
}

bool put_bill(struct buffer *out, const struct usage *usage, const struct bill_options *options,
              struct error *err)
{
    SCOPED struct buffer rows = {0};
    struct bill bill = {usage, options,
                        .sink = {options->form, &rows, .top = options->top, .even_empty = true,
                                 .prefix = "rsets_usage_"}};

    add_columns(&bill);
    const bool sorts = !options->sort || sink_sort(&bill.sink, options->sort, err);
    const bool ok = sorts && add_rows(&bill, err);

    if (ok) {
        sink_end(&bill.sink);
        warn_of_gaps(&bill, err);
        put_framed(out, &bill, buffer_text(&rows));
    } else {
        sink_discard(&bill.sink);
    }
    for (size_t i = 0; i < COUNT_OF(bill.sums); i++)
        tally_free(&bill.sums[i].tally);
    memory_release(&bill.gpu_columns);
    return ok;
}
