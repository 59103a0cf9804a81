/* Sizes and counts as people write them. */
#ifndef RSETS_BASE_UNITS_H
#define RSETS_BASE_UNITS_H

#include "base/error.h"
#include "base/quantity.h"

/* The bytes in one unit: K, Ki and KiB are 1024, kB is 1000, and so on up to E. 0 if unknown. */
uint64_t unit_bytes(struct text spelling);

/* A plain number or a size, such as "-3" or "1.5G". */
bool amount_parse(struct text text, enum unit_convention convention, long double *amount);

/* The same, as a whole number of at most LIMIT_SIZE. Fractions of a byte are dropped. */
bool size_parse(struct text text, uint64_t *size, struct error *err);

/* Bytes for the eye: "512B", "32K", "125.5G". */
void put_size(struct buffer *out, uint64_t bytes);

/* An amount for the eye: a size if unit is "B", else the number and any unit. */
void put_amount(struct buffer *out, uint64_t amount, const char *unit);

/* Adds count * each to total. False, with the reason in err, if 64 bits are too few. */
bool total_add(uint64_t *total, uint64_t count, uint64_t each, struct error *err);

#endif
