/* What a simulated scheduler asks of a machine: resources now, and in a plan of the future.
 *
 * The plan holds each running job until the time it is expected to end, and each reservation from
 * its start to its end. An interval includes its start but not its end, and is finite and not
 * empty. now never goes back, every running job is expected to end after it, and no reservation
 * begins before it. A job is named by its slot in the list that the machine was made with. The
 * list grows and moves, and a slot is used again once its job has ended or been refused. */
#ifndef RSETS_JOBS_MACHINE_MACHINE_H
#define RSETS_JOBS_MACHINE_MACHINE_H

#include "jobs/processors.h"
#include "jobs/workload/gpus_asked.h"
#include "jobs/workload/site.h"
#include "jobs/workload/workload.h"

struct sim_machine;

/* When a job could start if no other job were in its way, and it took no time. */
enum start_prospect { PROSPECT_NOW, PROSPECT_LATER, PROSPECT_NEVER };

struct machine_ops {
    /* Whether the job fits the empty machine. Asked once a job, before anything else about it.
     * *cores comes in as the job's demand, and leaves as the fewest that it can be given. */
    bool (*admit)(struct sim_machine *machine, size_t job, double *cores);

    /* Puts in err why a job was not admitted. NULL where that can only be its cores. */
    void (*explain)(struct sim_machine *machine, size_t job, struct error *err);

    /* No job of so many cores that starts now can run past the time returned, which is now if none
     * can start. It only spares calls of start, so it may be too late (INFINITY), never too early.
     * It does not grow with cores, nor when a job starts or a reservation is added. */
    double (*room)(struct sim_machine *machine, double now, double cores);

    /* Starts the job if it can run from now to until without delaying any reservation. A job
     * whose own reservation begins now always starts, and that reservation, which may
     * reach past until, is used up. */
    bool (*start)(struct sim_machine *machine, size_t job, double now, double until);

    /* A running job is now expected to end later. Called only while there is no reservation. */
    void (*extend)(struct sim_machine *machine, size_t job, double until);

    /* Frees what a running job holds, perhaps sooner than expected. Reservations stay. */
    void (*end)(struct sim_machine *machine, size_t job, double now);

    /* Reserves the earliest interval, from now on, that delays no other reservation, and returns
     * its start. The interval ends at planned_end(start, duration). A job that has a reservation
     * already, which is then of the same duration, is moved to an earlier time or left alone. */
    double (*reserve)(struct sim_machine *machine, size_t job, double now, double duration);

    void (*cancel_reservations)(struct sim_machine *machine);

    /* Sets cores, nodes, gpus, memory, hosts and set to what a job was given, straight after its
     * start. They come in as the job's record has them, but with no hosts and no set. Texts last
     * until the next call. */
    void (*describe)(struct sim_machine *machine, size_t job, struct job *record);

    void (*destroy)(struct sim_machine *machine);

    /* The next two are NULL on a pool. The first tells, before any job is admitted, that many will
     * have reservations at once. The second is as room, but minds all that a waiting job needs. */
    void (*expect_many_reservations)(struct sim_machine *machine);
    bool (*may_start)(struct sim_machine *machine, size_t job, double now, double until);

    /* The next three are NULL on a machine without partitions. The first keeps start from the nodes
     * of a job's partition, or of its reservation, until open_all. There is then no plan. */
    void (*close_partition)(struct sim_machine *machine, size_t job);
    void (*open_all)(struct sim_machine *machine);

    /* Sets cores, nodes, gpus and memory to those of an admitted job's partition. */
    void (*measure_partition)(struct sim_machine *machine, size_t job, struct job *size);

    /* The next three are only for a machine that changes. The first is called before all else at
     * each moment, and tells whether it has changed; the plan must then be made anew. Only a job
     * whose prospect is now may be started or reserved, and its reservation may be at INFINITY. */
    bool (*advance)(struct sim_machine *machine, double now);
    double (*next_change)(struct sim_machine *machine);
    enum start_prospect (*prospect)(struct sim_machine *machine, size_t job, double now);

    /* Only where there are several queues. The machine itself serves queue 0, and owns the others'
     * machines. Each has a plan of its own, and is asked only about the jobs of its queue. */
    size_t (*queue_of)(struct sim_machine *machine, const struct job *job);
    struct sim_machine *(*for_queue)(struct sim_machine *machine, size_t queue);
};

/* The first member of each kind of machine. */
struct sim_machine {
    const struct machine_ops *ops;
    double cores, nodes, gpus; /* its size, as far as it is known */

    size_t queues; /* jobs of different queues can never want the same resource */

    bool changes; /* nodes go down or are reserved at times */

    bool names_nodes; /* in each of many reservations; the first then costs a look at every node */

    /* The simulator sets it. If a job's earliest start is later, reserve gives INFINITY and no
     * reservation. */
    double horizon;
};

/* Even a job that takes no time needs its resources for an instant. */
static inline double planned_end(double start, double duration)
{
    double end = start + duration;

    return end > start ? end : nextafter(start, INFINITY);
}

/* Processors that are all alike, of which a job may take any, and likewise GPUs. If gpus is
 * UNKNOWN, no job waits for them. */
struct sim_machine *pool_machine_create(double cores, double gpus, const struct job_list *jobs);

/* The nodes of a set, with their cores, GPUs, memory, partitions and features. The set, the jobs
 * and the site, which may be NULL, must outlive it. Each job must ask for a partition and features
 * that one of the workload does; the simulator changes a job's record only from the call of
 * describe on. */
struct sim_machine *cluster_machine_create(struct store *store, const struct rset *cluster,
                                           enum cpus_are cpus_are, const struct site *site,
                                           const struct workload *workload,
                                           const struct job_list *jobs, struct error *err);

#endif
