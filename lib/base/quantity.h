/* The one parser of units, and of numbers that have one: 1.5G, 512 MB, 2.5GHz, 25 Gb/s. */
#ifndef RSETS_BASE_QUANTITY_H
#define RSETS_BASE_QUANTITY_H

#include "base/text.h"

/* What a unit measures. */
enum unit_base {
    UNIT_LABEL, /* any other words, such as "cycles" or "IPC" */
    UNIT_NONE,
    UNIT_PERCENT,
    UNIT_BUSY, /* seconds a second */
    UNIT_EVENTS,
    UNIT_TIME,
    UNIT_VOLTS,
    UNIT_BYTES,
    UNIT_BANDWIDTH, /* bytes a second */
    UNIT_FLOPS,
    UNIT_FLOP_RATE,
    UNIT_HERTZ,
    UNIT_WATTS,
    UNIT_JOULES,
    UNIT_CELSIUS,
};

/* Formats differ in what a prefix means where it has no "i". */
enum unit_convention {
    UNITS_USUAL,   /* G, Gb and gb are 2^30 bytes; GB, GHz and Gb/s are decimal */
    UNITS_DECIMAL, /* the same, but G alone is the number 10^9 */
    UNITS_PBS,     /* every size is binary, and may be in words of 8 bytes: GB, 2mw */
};

struct unit {
    enum unit_base base;
    double scale;         /* how many of the base unit make one: 1e9 for GB; 1 for a label */
    struct text spelling; /* borrowed */
};

struct unit unit_parse(struct text spelling, enum unit_convention convention);

/* For a pool's or a metric's unit, which may be NULL. */
struct unit unit_named(const char *name);

/* What a value in from is multiplied by to be in to. 0 if they measure different things. */
long double unit_factor(struct unit from, struct unit to);

/* Whether an amount that a user gave in one unit can be set against a pool in another. A plain
 * number suits any pool, and one such as 4k also a pool of things that are counted. */
bool unit_suits(struct unit given, struct unit pool);

/* Whether two names, either of which may be NULL, are spellings of one unit. */
bool unit_is_same(const char *a, const char *b);

/* Splits "50 GB/s" into a number and its unit, which may be empty or unknown. */
bool quantity_split(struct text text, long double *number, struct text *unit);

/* The same, with the unit parsed. False if that is unknown. */
bool quantity_parse(struct text text, enum unit_convention convention, long double *number,
                    struct unit *unit);

/* 0 also where they differ only by the rounding of a decimal prefix. */
int quantity_order(long double a, long double b);

#endif
