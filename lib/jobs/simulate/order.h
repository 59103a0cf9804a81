/* The order in which jobs wait. */
#ifndef RSETS_JOBS_SIMULATE_ORDER_H
#define RSETS_JOBS_SIMULATE_ORDER_H

#include "jobs/job.h"

/* The lowest is the head: by number, which is never NaN, then by the bytes of text. Equals keep
 * their submit order. */
struct queue_rank {
    double number;
    struct text text;
    bool text_descends; /* the same in all ranks of an ordering that have a text */
};

static inline int rank_compare(const struct queue_rank *a, const struct queue_rank *b)
{
    if (a->number != b->number || (!a->text.len && !b->text.len))
        return ORDER(a->number, b->number);
    if (a->text_descends || b->text_descends)
        return text_compare(b->text, a->text);
    return text_compare(a->text, b->text);
}

/* A job that waits. Its record has no start or end, but has the run time that it will take. */
struct ranked_job {
    size_t slot;
    const struct job *record;
    double arrival, estimate;
    double cores; /* the fewest that the machine can give it */
};

enum reranking {
    RANK_ONCE,        /* on arrival, and when a job's estimate changes */
    RANK_EACH_PERIOD, /* and at each multiple of period, when the policy then has a turn too */
    RANK_EACH_PASS,   /* and before each turn of the policy */
};

struct sim_machine;

/* The first member of each kind of ordering. Only rank is required. now never goes back. */
struct ordering {
    enum reranking reranking;
    double period;

    /* *rank comes in zeroed. Its text need last only until the next call. A failure ends the
     * replay. */
    bool (*rank)(struct ordering *ordering, const struct ranked_job *job, double now,
                 struct queue_rank *rank, struct error *err);

    /* Each job that the machine admits arrives, before it is ranked, then starts, and then ends. */
    void (*arrived)(struct ordering *ordering, const struct ranked_job *job,
                    struct sim_machine *machine, double now);
    void (*started)(struct ordering *ordering, size_t slot, const struct job *record, double now);
    void (*ended)(struct ordering *ordering, size_t slot, double now);

    void (*destroy)(struct ordering *ordering);
};

#endif
