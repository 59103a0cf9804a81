/* Units as cluster files and samples spell them. */
#ifndef RSETS_SAMPLES_THRESHOLDS_UNIT_H
#define RSETS_SAMPLES_THRESHOLDS_UNIT_H

#include "base/text.h"

enum unit_base {
    UNIT_LABEL, /* any other words, such as "load 1m" or "IPC" */
    UNIT_NONE,
    UNIT_PERCENT,
    UNIT_BUSY, /* seconds a second */
    UNIT_EVENTS,
    UNIT_BYTES, /* a file can always name this one and those after it */
    UNIT_BANDWIDTH,
    UNIT_FLOPS,
    UNIT_FLOP_RATE,
    UNIT_HERTZ,
    UNIT_WATTS,
    UNIT_JOULES,
    UNIT_CELSIUS,
    UNIT_BASES
};

struct rule_unit {
    enum unit_base base;
    double prefix;     /* 1e9 for GB */
    struct text label; /* borrowed: the whole spelling */
};

struct rule_unit rule_unit_parse(struct text spelling);

/* What a value in from is multiplied by to be in to. 0 if they measure different things. */
double rule_unit_factor(struct rule_unit from, struct rule_unit to);

#endif
