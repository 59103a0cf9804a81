/* Numbers with a physical unit, such as 2GHz, 300W or 25GB/s. */
#ifndef RSETS_BASE_QUANTITY_H
#define RSETS_BASE_QUANTITY_H

#include "base/text.h"

struct quantity_value {
    long double number; /* in the base unit */
    const char *base;   /* such as "Hz"; equal units are equal pointers */
};

/* False unless the unit is Hz, W, J, V, s, B/s, b/s or F/s, with or without a prefix. */
bool quantity_from(long double number, struct text unit, struct quantity_value *quantity);
bool quantity_parse(struct text text, struct quantity_value *quantity);

/* 0 also where they differ only by the rounding of a decimal prefix. */
int quantity_order(long double a, long double b);

#endif
