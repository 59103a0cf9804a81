/* The load averages, from /proc/loadavg. */
#include "samples/source.h"

static const struct sample_metric metrics[] = {
    {.name = "load", .unit = ""},
    {.name = "load5", .unit = ""},
    {.name = "load15", .unit = ""},
};

struct load {
    struct probe_file *file;
    const char *node;
};

static bool open_load(void *state, struct probe *probe)
{
    struct load *load = state;

    *load = (struct load){probe_open(probe, "proc/loadavg"), probe_format(probe, "node")};
    return load->file;
}

static void read_load(void *state, struct probe *probe, struct sample *sample)
{
    const struct load *load = state;
    struct text rest = probe_read(probe, load->file), word;

    for (size_t i = 0; i < COUNT_OF(metrics); i++) {
        double value;
        const bool known = text_word(&rest, &word) && text_to_double(word, &value) && value >= 0 &&
                           value < JOB_NUMBER_LIMIT;

        sample_put(sample, sample_add_series(sample, &metrics[i]), load->node,
                   known ? value : UNKNOWN);
    }
}

const struct counter_source load_source = {
    .name = "load",
    .summary = "the load averages",
    .state_size = sizeof(struct load),
    .open = open_load,
    .read = read_load,
};
