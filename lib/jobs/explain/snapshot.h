/* A cluster at one moment, from its scheduler's listings in any order. */
#ifndef RSETS_JOBS_EXPLAIN_SNAPSHOT_H
#define RSETS_JOBS_EXPLAIN_SNAPSHOT_H

#include "base/map.h"
#include "sets/algebra/algebra.h"

/* An attribute of a node that is kept for one user, or MCS label, while any job runs on it. */
#define NODE_OWNER "owner"

/* Another, with the bytes that jobs can have of it, which outlasts their subtraction. */
#define NODE_MEMORY "memory_for_jobs"

NAMED_VECTOR(listed_sets, const struct rset *);

/* A set has no place for the licences of a running job. */
struct license_use {
    const char *job, *licenses; /* atoms */
    double end;                 /* set by snapshot_finish */
};

/* Starts zeroed but for the store. */
struct snapshot {
    struct store *store;
    double now; /* if the caller does not set it, the latest time that the listings show */
    double latest;
    uint64_t release;         /* Slurm's, such as 22 for 22.05; 0 if no listing tells */
    bool lists_all_jobs;      /* so a busy node without one has just lost it */
    bool topology_is_unknown; /* partitions have their own, which are not read */

    /* After snapshot_finish. A node that only a listed reservation or its owner closes is open. */
    const struct rset *nodes;
    const struct rset *licenses; /* NULL if they are not listed */
    struct listed_sets jobs, partitions, reservations;
    VECTOR(struct license_use) license_uses;

    struct gather gather;
    bool has_cables;             /* an input has switches with links */
    const struct rset *topology; /* the input without those that has most of a tree of switches */
    struct map seen_jobs;
};

/* The set must last as long as the snapshot. */
void snapshot_add(struct snapshot *snapshot, const struct rset *set);
bool snapshot_finish(struct snapshot *snapshot, struct error *err);
void snapshot_free(struct snapshot *snapshot);

/* An attribute of a set's heading, as an atom. NULL if it has none, or the set is NULL. */
const char *heading_text(const struct snapshot *snapshot, const struct rset *set, const char *key);

/* The same as a number; 0 if it has none. */
uint64_t heading_number(const struct rset *set, const char *key);

/* The set whose attribute key is the name, or NULL. */
const struct rset *snapshot_find(const struct snapshot *snapshot, const struct listed_sets *sets,
                                 const char *key, const char *name);

bool reservation_has_flag(const struct rset *reservation, const char *flag);

/* When it starts and ends. One that is active has started, whatever the clock says. */
double reservation_start(const struct snapshot *snapshot, const struct rset *reservation);

/* When a job's limit or a reservation is over, but not before now. INFINITY if that is not known.
 */
double snapshot_end_of(const struct snapshot *snapshot, const struct rset *set);

/* The nodes of the set that are among the sorted hosts, or else those that are not. */
const struct rset *rset_of_hosts(struct store *store, const struct rset *set,
                                 const struct hostlist *hosts, bool among, struct error *err);

/* Whether any node of the set is among the sorted hosts. */
bool rset_meets_hosts(const struct rset *set, const struct hostlist *hosts);

#endif
