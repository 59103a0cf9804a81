/* What the simulator's clock (simulate.c), its queues (schedule.c) and its policies (policies.c)
 * share. A job is named by its slot, which another job gets once it has ended or been rejected. */
#ifndef RSETS_JOBS_SIMULATE_STATE_H
#define RSETS_JOBS_SIMULATE_STATE_H

#include "jobs/simulate/event_heap.h"
#include "jobs/simulate/queue.h"
#include "jobs/simulate/rejects.h"
#include "jobs/simulate/running_limits.h"
#include "jobs/simulate/simulate.h"

struct attempt {
    size_t sequence; /* its place in submit order, which settles ties */
    size_t queue;
    struct recorded recorded;
    struct buffer packed; /* holds the record's texts */

    double cores; /* the fewest that the machine can give it */
    double arrival, estimate;
    struct buffer rank_text;
    unsigned corrections;
    bool reserved;
};

/* What all queues have in common. */
struct replay {
    struct job_list *slots;
    VECTOR(struct attempt) attempts; /* by slot */
    struct sim_machine *machine;
    struct simulation *queues;   /* as many as the machine has */
    struct event_heap submitted; /* when each job that is not yet in a queue arrives */
    size_t read, done;
    struct backlog *backlog;
    struct rejects rejects;

    struct ordering *ordering;     /* without a function to rank, for a fixed queue_order */
    struct running_limits *limits; /* NULL if there are none */
    struct event_heap released;    /* by the limits, in this moment */
    struct slurm_policy *slurm;    /* NULL under any other policy */
    double slurm_time;             /* when that next wants a turn */
    double last_event;             /* when a job last arrived or ended */

    /* The first failure stops the clock when the present moment is over. */
    struct error *err;
    bool failed;
};

/* One queue. */
struct simulation {
    struct replay *replay;
    const struct simulation_rules *rules;
    struct job *jobs;         /* the replay's slots, which move only while jobs are submitted */
    struct attempt *attempts; /* likewise */
    VECTOR(size_t) free_slots;
    struct sim_machine *machine;
    struct predictor *predictor;
    struct queue *queue;
    double now;

    struct event_heap running; /* when each job ends, or outlives its estimate */
    VECTOR(size_t) parked;     /* wait outside the queue for the machine to change */
    VECTOR(size_t) arrived;    /* since the last pass */
    bool ended;                /* since the last pass, any job; or as good a reason for a pass */
    bool freed_early;          /* and before it was expected to */

    bool held_any;       /* since the plan was last cleared of held jobs */
    double ranked_until; /* the end of the period in which all ranks were last taken */
    double rank_time;    /* when a change of ranks may next let a job start */

    /* JustBF: the jobs up to this one in the queue have reservations. NO_JOB if none has. It may
     * have ended, but its slot is not used again. */
    size_t planned;
    struct event_heap promised; /* conservative and JustBF: when each reservation begins */
};

static inline double job_arrival(const struct job *job)
{
    return job->eligible > job->submit ? job->eligible : job->submit;
}

/* When the queue next has something to do, unless a job arrives. */
double simulation_next_time(const struct simulation *sim);

/* The steps of one moment. Each is done for all queues before the next. */
void simulation_advance(struct simulation *sim, double now);
void simulation_arrive(struct simulation *sim, size_t job);
void simulation_schedule(struct simulation *sim);

/* Puts a job in the queue that has arrived or been released, unless a limit holds it. */
void simulation_offer(struct simulation *sim, size_t job);

/* False if the plan has no room for a waiting job now. */
bool simulation_has_room(const struct simulation *sim, size_t job);

/* Starts a waiting job, if the machine lets it. Also true if a limit takes it from the queue. */
bool simulation_start(struct simulation *sim, size_t job);

/* ranking.c */
struct ranked_job ranking_view(const struct simulation *sim, size_t job);

/* A rank's text lasts until the job is given another text. */
struct waiting ranking_take(struct simulation *sim, size_t job);

/* Takes ranks anew, if the ordering wants that by now. Returns whether the order changed. */
bool ranking_refresh(struct simulation *sim);
double ranking_next_time(const struct replay *replay, double now);

/* holding.c */
void holding_admit(struct simulation *sim, size_t job);

/* Whether a limit holds a job that is in no queue. It is then offered again when there is room. */
bool holding_holds(struct simulation *sim, size_t job);

/* The same for a job in the queue, which then leaves it. */
bool holding_takes(struct simulation *sim, size_t job);

/* Follows the turns of all queues, so that no held job is left at a head or with a reservation. */
void holding_settle(struct replay *replay);

/* From parking.c. The last follows each change of the machine, once jobs have ended. */
enum start_prospect parking_prospect(const struct simulation *sim, size_t job);
double parking_next_time(const struct simulation *sim);
void parking_follow_change(struct simulation *sim);

/* Tells the queue's machine what the policy will ask of it. */
void policy_prepare(struct simulation *sim);

/* Starts the jobs that the policy chooses now. */
void policy_pass(struct simulation *sim);

/* Takes back all reservations, since what they were built on has changed. */
void policy_drop_plan(struct simulation *sim);

/* Follows policy_drop_plan, and forgets the promises to jobs that have left the queue. */
void parking_forget_promises(struct simulation *sim);

/* Follows policy_drop_plan where a job has outlived its estimate. */
void policy_mend_plan(struct simulation *sim);

#endif
