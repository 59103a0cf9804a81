/* SWF has numbers in place of names. A text that is a number stays that number. Names get those
 * after the largest, in the order in which they first came, so they are known only at the end. */
#ifndef RSETS_FORMATS_SWF_NUMBERING_H
#define RSETS_FORMATS_SWF_NUMBERING_H

#include "base/map.h"
#include "io/spool_batch.h"

enum { UNNUMBERED = -1 };

/* UNNUMBERED unless the text is the one spelling of a number: 007 and 7 are two users. */
int64_t plain_number(struct text text);

/* The numbers of one field. Starts zeroed. */
struct labelling {
    bool keeps_names; /* for a legend; set it before the first call */
    struct arena texts;
    VECTOR(struct text) names;

    int64_t largest;
    struct map early; /* the first names, with their places */

    /* Every job may have a name of its own, so each mention of a further one is put aside. */
    struct spool_batch late;
    size_t late_count;
    size_t *late_places; /* for each mention, after labelling_end */
};

/* Gives an id, which stands for the text until labelling_end. */
bool label_id(struct labelling *labelling, struct text text, int64_t *id, struct error *err);
bool labelling_end(struct labelling *labelling, struct error *err);
int64_t label_number(const struct labelling *labelling, int64_t id);
void labelling_free(struct labelling *labelling);

/* The numbers that jobs have taken, 64 to a word. Starts zeroed. */
struct job_numbers {
    struct map places;
    VECTOR(uint64_t) words;
    int64_t largest;
};

/* The number, or UNNUMBERED if an earlier job has it, as when one was requeued. */
int64_t job_number_take(struct job_numbers *numbers, int64_t number);
void job_numbers_free(struct job_numbers *numbers);

#endif
