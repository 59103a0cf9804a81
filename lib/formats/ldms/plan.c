/* Turns the columns of LDMS's own samplers into our metrics. */
#include "base/units.h"
#include "formats/ldms/ldms.h"

enum { SECTOR = 512, WORD = 4, MILLISECONDS = 1000, TICKS = 100 };

/* columns are added up. One after '-' is taken off, one after '?' may be absent, and one after '!'
 * only shows which sampler this is. Of the rules for one metric, the first that fits holds. */
struct rule {
    struct sample_metric metric;
    const char *columns;
    unsigned times, per;
};

#define CPU(name, columns)                                                                         \
    {                                                                                              \
        {name, "s", SERIES_COUNTER}, columns " !user !idle !iowait", 1, TICKS                      \
    }
#define MEMORY(name, columns)                                                                      \
    {                                                                                              \
        {name, "B", SERIES_GAUGE}, columns, BYTES_PER_KIB, 1                                       \
    }
#define BYTES(name, columns, times)                                                                \
    {                                                                                              \
        {name, "B", SERIES_COUNTER}, columns, times, 1                                             \
    }
#define COUNT(name, columns)                                                                       \
    {                                                                                              \
        {name, "", SERIES_COUNTER}, columns, 1, 1                                                  \
    }
#define LEVEL(name, columns)                                                                       \
    {                                                                                              \
        {name, "", SERIES_GAUGE}, columns, 1, 1                                                    \
    }

static const struct rule rules[] = {
    CPU("cpu_user", "user ?nice"),
    CPU("cpu_system", "sys ?irq ?softirq"),
    CPU("cpu_idle", "idle"),
    CPU("cpu_iowait", "iowait"),
    CPU("cpu_steal", "steal"),
    LEVEL("load", "load1min"),
    LEVEL("load5", "load5min"),
    LEVEL("load15", "load15min"),
    MEMORY("memory_total", "MemTotal"),
    MEMORY("memory_used", "MemTotal -MemAvailable"),
    MEMORY("memory_used", "MemTotal ?Shmem -MemFree -Cached -?Buffers -?SReclaimable"),
    MEMORY("memory_free", "MemFree"),
    MEMORY("memory_available", "MemAvailable"),
    MEMORY("memory_cached", "Cached ?Buffers ?SReclaimable"),
    MEMORY("swap_used", "SwapTotal -SwapFree"),
    BYTES("net_received", "rx_bytes", 1),
    BYTES("net_sent", "tx_bytes", 1),
    COUNT("net_packets_received", "rx_packets"),
    COUNT("net_packets_sent", "tx_packets"),
    COUNT("net_errors", "rx_errs tx_errs"),
    COUNT("net_drops", "rx_drop tx_drop"),
    BYTES("disk_read", "sect_read", SECTOR),
    BYTES("disk_written", "sect_written", SECTOR),
    COUNT("disk_reads", "reads_comp"),
    COUNT("disk_writes", "writes_comp"),
    {{"disk_busy", "s", SERIES_COUNTER}, "time_ios", 1, MILLISECONDS},
    BYTES("ib_received", "ib.port_rcv_data", WORD),
    BYTES("ib_sent", "ib.port_xmit_data", WORD),
    COUNT("ib_packets_received", "ib.port_rcv_packets"),
    COUNT("ib_packets_sent", "ib.port_xmit_packets"),
    COUNT("ib_send_waits", "ib.port_xmit_wait"),
    COUNT("ib_symbol_errors", "ib.symbol_error"),
    COUNT("ib_receive_errors", "ib.port_rcv_errors"),
    COUNT("ib_remote_errors", "ib.port_rcv_remote_physical_errors"),
    COUNT("ib_relay_errors", "ib.port_rcv_switch_relay_errors"),
    COUNT("ib_send_discards", "ib.port_xmit_discards"),
    COUNT("ib_vl15_drops", "ib.VL15_dropped"),
    COUNT("ib_link_downs", "ib.link_downed"),
    COUNT("ib_link_recoveries", "ib.link_error_recovery"),
    COUNT("ib_receive_constraint_errors", "ib.port_rcv_constraint_errors"),
    COUNT("ib_send_constraint_errors", "ib.port_xmit_constraint_errors"),
    COUNT("ib_integrity_errors", "ib.local_link_integrity_errors"),
    COUNT("ib_overrun_errors", "ib.excessive_buffer_overrun_errors"),
    LEVEL("link_errors", "ib.symbol_error ?ib.port_rcv_errors ?ib.port_rcv_remote_physical_errors "
                         "?ib.port_rcv_switch_relay_errors "
                         "?ib.link_downed ?ib.link_error_recovery ?ib.port_rcv_constraint_errors "
                         "?ib.port_xmit_constraint_errors ?ib.local_link_integrity_errors "
                         "?ib.excessive_buffer_overrun_errors"),
};

struct planner {
    struct store *store;
    struct map stems, metrics, outputs; /* each numbers what it is named for */
    struct ldms_plan *plan;
    const char *node;
};

struct key {
    const char *name, *resource;
};

static size_t find_column(const struct planner *planner, struct text stem, const char *resource)
{
    const struct key key = {atom(planner->store, stem), resource};
    const size_t column = map_find(&planner->stems, BYTES_OF(key));

    return column == MAP_ABSENT ? NO_COLUMN : column;
}

static bool add_terms(struct planner *planner, const struct rule *rule, const char *resource)
{
    struct text rest = text_of(rule->columns), word;

    while (text_word(&rest, &word)) {
        const struct text marks = {word.at, strspn(word.at, "-?!")};
        const size_t column = find_column(planner, text_from(word, marks.len), resource);

        if (column == NO_COLUMN && !text_contains(marks, "?"))
            return false;
        if (column != NO_COLUMN && !text_contains(marks, "!"))
            PUSH(planner->plan->terms, (struct ldms_term){column, text_contains(marks, "-")});
    }
    return true;
}

/* An output of the terms that are added next. */
static struct ldms_output start_output(struct planner *planner, const struct ldms_column *column)
{
    const bool in_array = text_starts(atom_text(column->metric.name), "per_core_");
    size_t enabled = NO_COLUMN;

    if (in_array)
        enabled = find_column(planner, text_of("cpu_enabled"), column->resource);
    return (struct ldms_output){
        .resource = column->resource,
        .first_term = planner->plan->terms.len,
        .times = 1,
        .per = 1,
        .per_column = NO_COLUMN,
        .enabled_column = enabled,
        .of_thread = column->stem && text_among(atom_text(column->stem),
                                                "user sys idle iowait steal guest guest_nice")};
}

/* False if the plan measures that already, or has another metric of the name. */
static bool add_output(struct planner *planner, const struct sample_metric *metric,
                       struct ldms_output output)
{
    struct ldms_plan *plan = planner->plan;
    const struct key key = {atom_of(planner->store, metric->name),
                            output.resource ? output.resource : planner->node};

    output.term_count = plan->terms.len - output.first_term;
    output.metric = map_index(&planner->metrics, atom_text(key.name), plan->metrics.len);
    if (output.metric == plan->metrics.len)
        PUSH(plan->metrics, *metric);
    const struct sample_metric *known = &plan->metrics.at[output.metric];

    if (known->kind != metric->kind || !string_is(known->unit, metric->unit) ||
        !map_add(&planner->outputs, BYTES_OF(key)))
        return false;
    PUSH(plan->outputs, output);
    return true;
}

static void apply_rule(struct planner *planner, const struct rule *rule, bool whole_load)
{
    struct ldms_plan *plan = planner->plan;
    const char *first =
        atom(planner->store, (struct text){rule->columns, strcspn(rule->columns, " ")});

    for (size_t i = 0; i < plan->columns.len; i++) {
        if (plan->columns.at[i].stem != first)
            continue;
        struct ldms_output output = start_output(planner, &plan->columns.at[i]);

        output.times = rule->times;
        output.per = whole_load && text_starts(text_of(rule->columns), "load") ? 100 : rule->per;
        if (rule->per == TICKS)
            output.per_column = find_column(planner, text_of("sc_clk_tck"), NULL);
        if (!add_terms(planner, rule, output.resource) ||
            !add_output(planner, &rule->metric, output))
            plan->terms.len = output.first_term;
    }
}

static bool pass_the_rest(struct planner *planner, struct error *err)
{
    struct ldms_plan *plan = planner->plan;

    for (size_t i = 0; i < plan->terms.len; i++)
        plan->columns.at[plan->terms.at[i].column].ruled = true;
    for (size_t i = 0; i < plan->columns.len; i++) {
        const struct ldms_column *column = &plan->columns.at[i];

        if (column->ruled)
            continue;
        const struct ldms_output output = start_output(planner, column);

        PUSH(plan->terms, (struct ldms_term){i, false});
        if (!add_output(planner, &column->metric, output))
            return INVALID(err, "two columns of the header give \"%.80s\"; rename one",
                           column->metric.name);
    }
    return true;
}

bool ldms_plan_make(struct store *store, struct ldms_plan *plan, bool whole_load, struct error *err)
{
    struct planner planner = {.store = store, .plan = plan, .node = atom_of(store, "node")};
    bool ok = true;

    plan->metrics.len = plan->terms.len = plan->outputs.len = 0;
    for (size_t i = 0; ok && i < plan->columns.len; i++) {
        const struct ldms_column *column = &plan->columns.at[i];
        const struct key key = {column->stem, column->resource};
        const size_t first = key.name ? map_index(&planner.stems, BYTES_OF(key), i) : i;

        if (first != i && plan->columns.at[first].metric.name == column->metric.name)
            ok = INVALID(err, "the header has \"%.80s\" twice; rename one", column->metric.name);
    }
    for (size_t i = 0; ok && i < COUNT_OF(rules); i++)
        apply_rule(&planner, &rules[i], whole_load);
    ok = ok && pass_the_rest(&planner, err);
    map_free(&planner.stems);
    map_free(&planner.metrics);
    map_free(&planner.outputs);
    return ok;
}

void ldms_plan_free(struct ldms_plan *plan)
{
    memory_release(&plan->columns);
    memory_release(&plan->metrics);
    memory_release(&plan->terms);
    memory_release(&plan->outputs);
}
