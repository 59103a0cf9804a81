/* The inside of the plan by kinds: its nodes (kind_plan_nodes.c), the search for a time
 * (kind_plan_search.c, kind_plan_any_room.c) and the reservations (kind_plan.c).
 *
 * Each kind counts its idle nodes over time. A node that jobs have only parts of also has a line of
 * its own, and is left out of the count whenever anything is on that line. It has a name only while
 * a job runs on it. Since no count is ever negative, there is always an idle node to name. */
#ifndef RSETS_JOBS_MACHINE_KIND_PLAN_STATE_H
#define RSETS_JOBS_MACHINE_KIND_PLAN_STATE_H

#include "jobs/machine/cluster_timeline.h"
#include "jobs/machine/kind_plan.h"
#include "jobs/machine/timeline.h"

#define UNNAMED SIZE_MAX

struct shared_node {
    struct node_line line;
    struct kind_plan_kind *kind;
    size_t name;
    size_t index;       /* among its kind's */
    size_t users;       /* running jobs and reservations */
    uint64_t worth;     /* to the search at hand */
    uint64_t departure; /* the number of its last; being opened counts as one */
    size_t mark;        /* its bit in a claim's hopes, which others may have too */
};

struct kind_plan_kind {
    struct kind_plan *kind_plan;
    struct amounts size;
    struct amounts most_in_use; /* that a node has free while a job is on it */
    size_t first;               /* node that is not left out, which stands for them all */
    int64_t count;
    uint64_t *vacant; /* a bit for each of its nodes on which no job runs */
    struct timeline idle;
    VECTOR(struct shared_node *) shared; /* the first in_use have users; the rest are spare */
    size_t in_use;
    int64_t pending; /* a change of idle that is being summed up */
};

/* The same amounts of so many idle nodes, which nobody else gets, or of one shared node. */
struct claim_part {
    struct kind_plan_kind *kind;
    struct shared_node *shared;
    int64_t count;
    struct amounts amounts;
};

enum { MARKS = 256 };

/* After so many departures, only these shared nodes may have had room for a claim before its start.
 */
struct hopes {
    uint64_t departures;
    uint64_t nodes[MARKS / WORD_BITS];
};

struct claim {
    double start, end;
    VECTOR(struct claim_part) parts; /* none unless the job has a reservation */
    struct hopes hopes;
    bool listed;
};

/* A kind that the search at hand may use. */
struct kind_offer {
    struct kind_plan_kind *kind;
    uint64_t worth; /* of one idle node */
    int64_t idle;   /* throughout the interval at hand */
    int64_t own;    /* at most so many more would be idle without the claim that is to move */
    bool barred;    /* by the calendar, in the interval at hand */
    bool capped;    /* no later interval has more idle */
    bool shares;    /* a node may be of use although it is not idle */
};

struct node_offer {
    struct shared_node *node;
    uint64_t free_cpus;
    size_t order;
};

/* From then on, a shared node may be worth up to so much more. */
struct node_gain {
    double time;
    uint64_t most;
};

struct kind_plan {
    double now;
    size_t words;
    VECTOR(struct kind_plan_kind) kinds;
    size_t *kind_of;                /* by node */
    struct shared_node **shared_as; /* by node; NULL unless it is the name of one */
    size_t count;
    uint64_t *left_out; /* a bit for each node */
    uint64_t free_cpus;
    uint64_t departures; /* of users from shared nodes */
    size_t marks;        /* given out so far */
    const struct calendar *calendar;
    uint64_t *open; /* bits: the nodes that the calendar leaves to the search at hand */

    VECTOR(struct claim) claims; /* by job */
    VECTOR(size_t) reserved;     /* and some that have started since */
    struct claim trial;

    VECTOR(struct kind_offer) kind_offers;
    VECTOR(struct node_offer) node_offers;
    VECTOR(struct node_gain) gains;
};

/* From kind_plan_nodes.c. */

void kind_plan_advance(struct kind_plan *kind_plan, double now);

/* One with nothing on it from start to end, and one more user. */
struct shared_node *shared_node_open(struct kind_plan_kind *kind, double start, double end);

/* It has one user less. */
void shared_node_leave(struct shared_node *node);

/* Takes the amounts from start to end, or with give puts them back. */
void shared_node_change(struct shared_node *node, double start, double end, struct amounts amounts,
                        bool give);

/* Goes through the intervals in which nothing is on a node, as far as they lie within limits. */
struct idle_walk {
    const struct shared_node *node;
    double from, until;
    size_t step; /* the interval ends with the one before this, if there is one */
    double start, end;
};

bool shared_node_next_idle(struct idle_walk *walk);

/* Whether its kind can spare a node whenever this one is idle from start to end. */
bool shared_node_can_stay(const struct shared_node *node, double start, double end);

/* Whether a job could start on these nodes, which have room for it now, and delay no other. */
bool kind_plan_can_add(struct kind_plan *kind_plan, const struct booking *booking);

/* A node for the part, which a job is about to start on. */
size_t kind_plan_name_node(struct kind_plan *kind_plan, const struct claim_part *part);

/* From kind_plan_search.c. */

struct kind_plan_search {
    struct kind_plan *kind_plan;
    const struct demand *demand;
    size_t reservation;
    double duration;
    double opening;    /* the first later start for which fewer kinds may be barred */
    double cutoff;     /* the start of the claim that is to move, if that is still booked */
    double start, end; /* the interval at hand */
    struct worth_tally tally;
};

struct kind_plan_search search_begin(struct kind_plan *kind_plan, struct kind_plan_request request,
                                     double duration);

/* Whether the nodes are worth enough in the interval. That is needed for a start, but may not do,
 * since shared nodes may all count on the same idle ones. Only with thorough are all the offers
 * known afterwards, if they are enough. */
bool search_appraise(struct kind_plan_search *search, double start, double end, bool thorough);

/* The first time from then on, and before latest, at which they are. Else latest. */
double search_earliest(struct kind_plan_search *search, double from, double latest, bool thorough);

/* The first time after the interval's start at which anything changes. */
double search_next_change(const struct kind_plan_search *search);

/* From kind_plan_any_room.c. */

/* No start is possible before the one returned, which is at most the claim's own. The claim must be
 * taken out. */
double search_any_room(const struct kind_plan_search *search, struct claim *claim);

#endif
