/* The jobs that wait, in order of priority. Finding one that fits takes a time that follows the
 * number of different widths, not the length of the queue. */
#ifndef RSETS_JOBS_SIMULATE_QUEUE_H
#define RSETS_JOBS_SIMULATE_QUEUE_H

#include "jobs/machine/machine.h"
#include "jobs/simulate/order.h"

#define NO_JOB SIZE_MAX

NAMED_VECTOR(job_slots, size_t);

struct waiting {
    double cores, estimate;
    struct queue_rank rank;      /* the lowest is the head; equals go by sequence */
    struct queue_rank fill_rank; /* the same for queue_next_fit */
    size_t sequence;
};

struct queue;

struct queue *queue_create(void);
void queue_destroy(struct queue *queue);

void queue_add(struct queue *queue, size_t job, struct waiting waiting);
void queue_remove(struct queue *queue, size_t job);

/* Gives a job new ranks where it stands. The queue must be in order again before its next use. */
void queue_update(struct queue *queue, size_t job, struct waiting waiting);

/* Adds all the jobs to list, in order. */
void queue_list(const struct queue *queue, struct job_slots *list);

/* Whether a ranks before b. */
bool queue_precedes(const struct queue *queue, size_t a, size_t b);
bool queue_precedes_in(const struct queue *queue, size_t a, const struct queue *other, size_t b);

/* The job that ranks next, or NO_JOB. after may have left the queue; NO_JOB gives the head. */
size_t queue_next(const struct queue *queue, size_t after);

/* The same by fill_rank, among the jobs for which the machine has room now. */
size_t queue_next_fit(const struct queue *queue, size_t after, struct sim_machine *machine,
                      double now);

#endif
