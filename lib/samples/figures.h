/* The whole numbers in the kernel's tables, and the metrics that are made of them. */
#ifndef RSETS_SAMPLES_FIGURES_H
#define RSETS_SAMPLES_FIGURES_H

#include "samples/sample.h"

enum { MOST_FIGURES = 16 };

/* Sets of figures are masks. */
#define FIGURE(index) (1U << (index))

struct figures {
    uint64_t at[MOST_FIGURES];
    unsigned present, known; /* a malformed figure is present, but not known */
};

/* Reads the first words of a row, up to MOST_FIGURES. */
void figures_parse(struct figures *figures, struct text row, size_t count);

/* Reads a file of "KEY NUMBER" rows, each after so many other words. Figure i is that of keys[i].
 */
void figures_by_key(struct figures *figures, struct text file, size_t skipped,
                    const char *const *keys, size_t count);

static inline void figures_set(struct figures *figures, size_t index, uint64_t number)
{
    figures->at[index] = number;
    figures->present |= FIGURE(index);
    figures->known |= FIGURE(index);
}

/* Sets one figure to another table's, known or not. */
void figures_copy(struct figures *to, size_t index, const struct figures *from, size_t from_index);

/* Has those of these figures that are absent count as 0. */
void figures_assume_zero(struct figures *figures, unsigned which);

/* Figure by figure. A sum that has an unknown part, or that overflows, is unknown. */
void figures_add(struct figures *sum, const struct figures *part);

/* A metric that is the sum of some figures. */
struct figure_metric {
    struct sample_metric metric;
    unsigned figures;
    unsigned times, over; /* lead to the metric's unit; 0 means 1 */
};

/* Puts rows into one sample. Its series are added with the first row. */
struct figure_writer {
    struct sample *sample;
    const struct figure_metric *metrics;
    size_t count;
    size_t first, added; /* start as 0 */
};

#define FIGURE_WRITER(to, table)                                                                   \
    ((struct figure_writer){.sample = (to), .metrics = (table), .count = COUNT_OF(table)})

void figures_put(struct figure_writer *writer, const char *resource, const struct figures *figures);

#endif
