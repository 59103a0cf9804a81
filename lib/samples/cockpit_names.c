#include "samples/cockpit_names.h"

#define GAUGE SERIES_GAUGE
#define RATE SERIES_RATE

/* A name that cluster files use comes first, and the collector's own is its synonym.
 * Left out on purpose: nfs4_read and its like count calls, whatever unit a site gives them, and
 * nv_mem_util is the time that memory was busy, not how full it is. */
static const struct cockpit_name names[] = {
    {"cpu_load", "load", NULL, GAUGE, "", "node", true, 1, false},
    {"load_one", "load", NULL, GAUGE, "", "node", true, 1, true},
    {"load_five", "load5", NULL, GAUGE, "", "node", true, 1, false},
    {"load_fifteen", "load15", NULL, GAUGE, "", "node", true, 1, false},
    {"cpu_user", "cpu_user", NULL, RATE, "%", "hwthread", true, 1, false},
    {"cpu_system", "cpu_system", NULL, RATE, "%", "hwthread", true, 1, false},
    {"cpu_idle", "cpu_idle", NULL, RATE, "%", "hwthread", true, 1, false},
    {"cpu_iowait", "cpu_iowait", NULL, RATE, "%", "hwthread", true, 1, false},
    {"cpu_steal", "cpu_steal", NULL, RATE, "%", "hwthread", true, 1, false},
    {"clock", "cpu_frequency", NULL, GAUGE, "Hz", "hwthread", true, 1e6, false},
    {"cpufreq", "cpu_frequency", NULL, GAUGE, "Hz", "hwthread", true, 1e6, true},
    {"mem_used", "memory_used", NULL, GAUGE, "B", "node", false, 1e9, false},
    {"mem_total", "memory_total", NULL, GAUGE, "B", "node", false, 1e9, false},
    {"mem_free", "memory_free", NULL, GAUGE, "B", "node", false, 1e9, false},
    {"mem_available", "memory_available", NULL, GAUGE, "B", "node", false, 1e9, false},
    {"mem_cached", "memory_cached", NULL, GAUGE, "B", "node", false, 1e9, false},
    {"cpu_power", "cpu_energy", NULL, RATE, "W", "socket", false, 1, false},
    {"mem_power", "dram_energy", NULL, RATE, "W", "socket", false, 1, false},
    {"ib_recv", "ib_received", NULL, RATE, "B/s", "node", false, 1, false},
    {"ib_recv_bw", "ib_received", NULL, RATE, "B/s", "node", false, 1, true},
    {"ib_xmit", "ib_sent", NULL, RATE, "B/s", "node", false, 1, false},
    {"ib_xmit_bw", "ib_sent", NULL, RATE, "B/s", "node", false, 1, true},
    {"ib_bw", "ib_received", "ib_sent", RATE, "B/s", "node", false, 1e9, false},
    {"ib_total_bw", "ib_received", "ib_sent", RATE, "B/s", "node", false, 1, true},
    {"ib_recv_pkts", "ib_packets_received", NULL, RATE, "1/s", "node", false, 1, false},
    {"ib_recv_pkts_bw", "ib_packets_received", NULL, RATE, "1/s", "node", false, 1, true},
    {"ib_xmit_pkts", "ib_packets_sent", NULL, RATE, "1/s", "node", false, 1, false},
    {"ib_xmit_pkts_bw", "ib_packets_sent", NULL, RATE, "1/s", "node", false, 1, true},
    {"net_bytes_in", "net_received", NULL, RATE, "B/s", "node", false, 1, false},
    {"net_bytes_in_bw", "net_received", NULL, RATE, "B/s", "node", false, 1, true},
    {"net_bytes_out", "net_sent", NULL, RATE, "B/s", "node", false, 1, false},
    {"net_bytes_out_bw", "net_sent", NULL, RATE, "B/s", "node", false, 1, true},
    {"net_bw", "net_received", "net_sent", RATE, "B/s", "node", false, 1e6, false},
    {"net_pkts_in", "net_packets_received", NULL, RATE, "1/s", "node", false, 1, false},
    {"net_pkts_in_bw", "net_packets_received", NULL, RATE, "1/s", "node", false, 1, true},
    {"net_pkts_out", "net_packets_sent", NULL, RATE, "1/s", "node", false, 1, false},
    {"net_pkts_out_bw", "net_packets_sent", NULL, RATE, "1/s", "node", false, 1, true},
    {"lustre_read_bw", "lustre_read", NULL, RATE, "B/s", "node", false, 1, false},
    {"lustre_write_bw", "lustre_written", NULL, RATE, "B/s", "node", false, 1, false},
    {"lustre_bw", "lustre_read", "lustre_written", RATE, "B/s", "node", false, 1e9, false},
    {"acc_utilization", "gpu_utilisation", NULL, GAUGE, "%", "accelerator", true, 1, false},
    {"nv_util", "gpu_utilisation", NULL, GAUGE, "%", "accelerator", true, 1, true},
    {"acc_mem_used", "gpu_memory_used", NULL, GAUGE, "B", "accelerator", false, 1e9, false},
    {"nv_fb_mem_used", "gpu_memory_used", NULL, GAUGE, "B", "accelerator", false, 1e6, true},
    {"acc_power", "gpu_power", NULL, GAUGE, "W", "accelerator", false, 1, false},
    {"nv_power_usage", "gpu_power", NULL, GAUGE, "W", "accelerator", false, 1, true},
    {"nv_temp", "gpu_temperature", NULL, GAUGE, "degC", "accelerator", true, 1, false},
    {"nv_sm_clock", "gpu_frequency", NULL, GAUGE, "Hz", "accelerator", true, 1e6, false},
};

const struct cockpit_name *cockpit_name_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (string_is(name, names[i].name))
            return &names[i];
    return NULL;
}

const struct cockpit_name *cockpit_name_of(const struct sample_metric *metric)
{
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (!names[i].plus && names[i].kind == metric->kind &&
            string_is(metric->name, names[i].metric))
            return &names[i];
    return NULL;
}

static const struct series *find_part(const struct sample *rated, const char *metric,
                                      enum series_kind kind)
{
    const struct series *series = sample_find(rated, metric);

    return series && series->metric.kind == kind && series->values.len ? series : NULL;
}

/* Traffic on the loopback device never leaves the node. */
static long double node_total(const struct series *series)
{
    const struct text type = resource_name_parse(series->values.at[0].resource).type;
    long double total = 0;

    for (size_t i = 0; i < series->values.len; i++)
        if (string_is(series->values.at[i].resource, "node"))
            return series->values.at[i].value;
    for (size_t i = 0; i < series->values.len; i++) {
        const struct measurement *part = &series->values.at[i];

        if (!text_equal(resource_name_parse(part->resource).type, type) ||
            string_is(part->resource, "nic@lo"))
            continue;
        if (isnan(part->value))
            return UNKNOWN;
        total += part->value;
    }
    return total;
}

static void add_value(struct sample *to, const struct cockpit_name *name, const char *resource,
                      long double value)
{
    const struct sample_metric metric = {
        .name = name->name, .unit = name->unit, .kind = name->kind, .averaged = name->averaged};

    sample_put(to, sample_series(to, &metric), resource,
               !isnan(value) && string_is(name->unit, "%") ? value * 100 : value);
}

static void add_parts(struct sample *to, const struct cockpit_name *name,
                      const struct series *series)
{
    /* Seconds a second are a share only of one thread: a socket's are a sum. */
    const bool threads_only = name->kind == RATE && string_is(name->unit, "%");

    for (size_t i = 0; i < series->values.len; i++) {
        const struct measurement *part = &series->values.at[i];

        if (!threads_only || text_is(resource_name_parse(part->resource).type, "pu"))
            add_value(to, name, part->resource, part->value);
    }
}

void sample_to_cockpit(struct sample *to, const struct sample *rated)
{
    sample_copy_heading(to, rated);
    for (const struct cockpit_name *name = names; name < names + COUNT_OF(names); name++) {
        const struct series *series = find_part(rated, name->metric, name->kind);
        const struct series *plus = name->plus ? find_part(rated, name->plus, name->kind) : NULL;

        if (!series || (name->plus && !plus))
            continue;
        if (string_is(name->scope, "node"))
            add_value(to, name, atom_of(to->store, "node"),
                      node_total(series) + (plus ? node_total(plus) : 0));
        else
            add_parts(to, name, series);
    }
}
