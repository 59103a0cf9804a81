#include "formats/format.h"

const struct format format_mt4g = {
    .name = "mt4g",
    .summary = "a GPU's inside, as mt4g 1.x measures it",
    .input = INPUT_JSON,
};

const struct format format_iqm = {
    .name = "iqm",
    .summary = "the calibration of an IQM quantum computer",
    .input = INPUT_JSON,
};

const struct format format_mt4g_csv = {
    .name = "mt4g-csv",
    .summary = "a GPU's inside, as mt4g 0.1 measures it",
    .input = INPUT_TEXT,
};

const struct format format_caps_numa_benchmark = {
    .name = "caps-numa-benchmark",
    .summary = "latency and bandwidth between NUMA domains",
    .input = INPUT_TEXT,
};

const struct format format_cccbench = {
    .name = "cccbench",
    .summary = "latency between cores",
    .input = INPUT_TEXT,
};
