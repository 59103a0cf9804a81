/* The whole numbers in the kernel's tables, and the metrics that are made of them. */
#ifndef RSETS_SAMPLES_FIELDS_H
#define RSETS_SAMPLES_FIELDS_H

#include "samples/sample.h"

enum { MOST_FIELDS = 16 };

/* Sets of fields are masks. */
#define FIELD(index) (1U << (index))

struct fields {
    uint64_t at[MOST_FIELDS];
    unsigned present, known; /* a malformed field is present, but not known */
};

/* Reads the first words of a row, up to MOST_FIELDS. */
void fields_parse(struct fields *fields, struct text row, size_t count);

/* Reads a file of "KEY NUMBER" rows, each after so many other words. Field i is that of keys[i]. */
void fields_by_key(struct fields *fields, struct text file, size_t skipped, const char *const *keys,
                   size_t count);

static inline void fields_set(struct fields *fields, size_t index, uint64_t number)
{
    fields->at[index] = number;
    fields->present |= FIELD(index);
    fields->known |= FIELD(index);
}

/* Sets one field to another table's, known or not. */
void fields_copy(struct fields *to, size_t index, const struct fields *from, size_t from_index);

/* Has those of these fields that are absent count as 0. */
void fields_assume_zero(struct fields *fields, unsigned which);

/* Field by field. A sum that has an unknown part, or that overflows, is unknown. */
void fields_add(struct fields *sum, const struct fields *part);

/* A metric that is the sum of some fields. */
struct field_metric {
    struct sample_metric metric;
    unsigned fields;
    unsigned times, over; /* lead to the metric's unit; 0 means 1 */
};

/* Puts rows into one sample. Its series are added with the first row. */
struct field_writer {
    struct sample *sample;
    const struct field_metric *metrics;
    size_t count;
    size_t first, added; /* start as 0 */
};

#define FIELD_WRITER(to, table)                                                                    \
    ((struct field_writer){.sample = (to), .metrics = (table), .count = COUNT_OF(table)})

void fields_put(struct field_writer *writer, const char *resource, const struct fields *fields);

#endif
