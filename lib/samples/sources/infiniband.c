/* The ports of RDMA adapters. Each read is a query to the adapter, so no file is read twice. */
#include "samples/source.h"

enum role { DATA, PLAIN, FAULT };

static const struct port_counter {
    const char *metric;
    enum role role;
    uint64_t limit;   /* that it sticks at; any counter may also stick at 32 or 64 bits */
    const char *file; /* in counters/ */
    const char *own;  /* in hw_counters/, for adapters such as EFA that have no counters/ */
} counters[] = {
    {"ib_received", DATA, UINT32_MAX, "port_rcv_data", "rx_bytes"},
    {"ib_sent", DATA, UINT32_MAX, "port_xmit_data", "tx_bytes"},
    {"ib_packets_received", PLAIN, UINT32_MAX, "port_rcv_packets", "rx_pkts"},
    {"ib_packets_sent", PLAIN, UINT32_MAX, "port_xmit_packets", "tx_pkts"},
    {"ib_send_waits", PLAIN, UINT32_MAX, "port_xmit_wait"},
    {"ib_symbol_errors", FAULT, UINT16_MAX, "symbol_error"},
    {"ib_receive_errors", FAULT, UINT16_MAX, "port_rcv_errors"},
    {"ib_remote_errors", FAULT, UINT16_MAX, "port_rcv_remote_physical_errors"},
    {"ib_relay_errors", FAULT, UINT16_MAX, "port_rcv_switch_relay_errors"},
    {"ib_send_discards", FAULT, UINT16_MAX, "port_xmit_discards"},
    {"ib_vl15_drops", FAULT, UINT16_MAX, "VL15_dropped"},
    {"ib_link_downs", FAULT, UINT8_MAX, "link_downed"},
    {"ib_link_recoveries", FAULT, UINT8_MAX, "link_error_recovery"},
    {"ib_receive_constraint_errors", FAULT, UINT8_MAX, "port_rcv_constraint_errors"},
    {"ib_send_constraint_errors", FAULT, UINT8_MAX, "port_xmit_constraint_errors"},
    {"ib_integrity_errors", FAULT, 15, "local_link_integrity_errors"},
    {"ib_overrun_errors", FAULT, 15, "excessive_buffer_overrun_errors"},
    {"ib_receive_drops", FAULT, UINT64_MAX, NULL, "rx_drops"},
};

enum { WORD_BYTES = 4, FLIT_BYTES = 8, PORT_ACTIVE = 4 };

struct port {
    const char *resource;
    struct probe_file *state, *rate, *files[COUNT_OF(counters)];
    unsigned data_unit; /* in bytes */
    long double errors, active;
};

struct ports {
    struct port *at;
    size_t len, cap;
};

static struct probe_file *open_standard(struct probe *probe, const char *folder,
                                        const struct port_counter *counter)
{
    if (!counter->file)
        return NULL;
    struct probe_file *plain =
        probe_open(probe, probe_format(probe, "%s/counters/%s", folder, counter->file));

    if (counter->role == FAULT)
        return plain;
    struct probe_file *wide =
        probe_open(probe, probe_format(probe, "%s/counters_ext/%s_64", folder, counter->file));
    uint64_t count;

    /* Old drivers keep the 64-bit counters apart, and list them even if they do not work. */
    if (!probe_count(probe, wide, &count))
        return plain;
    return !count && probe_count(probe, plain, &count) && count ? plain : wide;
}

static struct port open_port(struct probe *probe, const char *device, const char *number)
{
    const char *folder = probe_format(probe, "sys/class/infiniband/%s/ports/%s", device, number);
    const char *own = probe_format(probe, "%s/hw_counters", folder);
    struct port port = {.resource = probe_format(probe, "nic@%s/%s", device, number),
                        .state = probe_open(probe, probe_format(probe, "%s/state", folder)),
                        .rate = probe_open(probe, probe_format(probe, "%s/rate", folder))};
    bool standard = false;

    for (size_t i = 0; i < COUNT_OF(counters); i++) {
        port.files[i] = open_standard(probe, folder, &counters[i]);
        standard = standard || port.files[i];
    }
    for (size_t i = 0; !standard && i < COUNT_OF(counters); i++)
        if (counters[i].own)
            port.files[i] = probe_open(probe, probe_format(probe, "%s/%s", own, counters[i].own));

    /* Omni-Path's driver puts its count of flits where InfiniBand's words belong. */
    const bool counts_flits = *probe_list(probe, own, "TxFlitVL*");

    port.data_unit = !standard ? 1 : counts_flits ? FLIT_BYTES : WORD_BYTES;
    return port;
}

static bool open_ports(void *state, struct probe *probe)
{
    struct ports *ports = state;

    for (const char *const *device = probe_list(probe, "sys/class/infiniband", "*"); *device;
         device++) {
        const char *folder = probe_format(probe, "sys/class/infiniband/%s/ports", *device);

        for (const char *const *number = probe_list(probe, folder, "[0-9]*"); *number; number++)
            PUSH(*ports, open_port(probe, *device, *number));
    }
    return ports->len;
}

static long double read_counter(struct probe *probe, struct port *port, size_t index)
{
    const struct port_counter *counter = &counters[index];
    uint64_t count;

    if (!probe_count(probe, port->files[index], &count))
        return UNKNOWN;
    if (counter->role == FAULT)
        port->errors = (isnan(port->errors) ? 0 : port->errors) + (long double)count;
    if (count == counter->limit || count == UINT32_MAX || count == UINT64_MAX)
        return UNKNOWN;
    return (long double)count * (counter->role == DATA ? port->data_unit : 1);
}

/* The file reads "4: ACTIVE". */
static long double read_active(struct probe *probe, const struct port *port)
{
    struct text content = probe_read(probe, port->state), number;
    uint64_t state;

    if (!text_split(&content, ':', &number) || !text_to_u64(text_trim(number), &state))
        return UNKNOWN;
    return state == PORT_ACTIVE;
}

/* The file reads "2.5 Gb/sec (1X SDR)", and has a default in it while the link is down. */
static long double read_speed(struct probe *probe, const struct port *port)
{
    if (!isnan(port->active) && port->active < 1)
        return UNKNOWN;
    struct text content = probe_read(probe, port->rate), number, unit;
    long double gigabits;

    if (!content.at || !text_word(&content, &number) || !text_word(&content, &unit) ||
        !text_is(unit, "Gb/sec") || !text_to_real(number, &gigabits) || gigabits <= 0 ||
        gigabits > UINT32_MAX)
        return UNKNOWN;
    return gigabits * 1e9L / 8;
}

static void read_links(struct ports *ports, struct probe *probe, struct sample *sample)
{
    const size_t errors = sample_series(sample, &(struct sample_metric){"link_errors", ""});
    const size_t active = sample_series(sample, &(struct sample_metric){"ib_active", ""});
    const size_t speed = sample_series(sample, &(struct sample_metric){"ib_link_speed", "B/s"});

    for (size_t i = 0; i < ports->len; i++) {
        struct port *port = &ports->at[i];

        port->active = read_active(probe, port);
        sample_put(sample, errors, port->resource, port->errors);
        sample_put(sample, active, port->resource, port->active);
        sample_put(sample, speed, port->resource, read_speed(probe, port));
    }
}

static void read_ports(void *state, struct probe *probe, struct sample *sample)
{
    struct ports *ports = state;

    for (size_t i = 0; i < ports->len; i++)
        ports->at[i].errors = UNKNOWN;
    for (size_t c = 0; c < COUNT_OF(counters); c++) {
        const struct sample_metric metric = {counters[c].metric,
                                             counters[c].role == DATA ? "B" : "", SERIES_COUNTER};
        size_t series = SIZE_MAX;

        for (size_t i = 0; i < ports->len; i++) {
            struct port *port = &ports->at[i];

            if (!port->files[c])
                continue;
            if (series == SIZE_MAX)
                series = sample_series(sample, &metric);
            sample_put(sample, series, port->resource, read_counter(probe, port, c));
        }
    }
    read_links(ports, probe, sample);
}

const struct counter_source infiniband_source = {
    .name = "infiniband",
    .summary = "traffic, errors and state of InfiniBand, Omni-Path, RoCE and EFA ports",
    .state_size = sizeof(struct ports),
    .open = open_ports,
    .read = read_ports,
    .close = memory_release,
};
