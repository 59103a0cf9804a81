/* When nodes are out or reserved; private to the cluster machine. A reservation is known in
 * advance. An outage is known only while it lasts, and not how long it will. */
#ifndef RSETS_JOBS_MACHINE_CLUSTER_CALENDAR_H
#define RSETS_JOBS_MACHINE_CLUSTER_CALENDAR_H

#include "jobs/machine/cluster_stock.h"
#include "jobs/workload/site.h"

/* One stretch of a reservation. */
struct calendar_stretch {
    const struct site_reservation *rule;
    size_t name;     /* the same for all its stretches */
    uint64_t *nodes; /* a bit for each */
    uint64_t cpus;   /* on each node; 0 if it has them whole */
};

NAMED_VECTOR(stretches, const struct calendar_stretch *);

struct calendar;

/* NULL if the site has neither outages nor reservations. Both arguments must outlive it. */
struct calendar *calendar_create(struct stock *stock, const struct site *site);
void calendar_destroy(struct calendar *calendar);

/* SITE_NONE if there is no such reservation. */
size_t calendar_find(const struct calendar *calendar, struct text name);

/* Whether the reservation has the flag FLEX. name may be SITE_NONE. */
bool calendar_is_flexible(const struct calendar *calendar, size_t name);

/* Keeps the nodes that the reservation has at any time from start to end. */
void calendar_keep_own(const struct calendar *calendar, size_t name, double start, double end,
                       uint64_t *nodes);

/* Returns how many changes there have been up to now. */
size_t calendar_advance(struct calendar *calendar, double now);
double calendar_next_change(const struct calendar *calendar);

/* A bit for each node that is out now. */
const uint64_t *calendar_out(const struct calendar *calendar);

/* Each takes from nodes those on which a job of that reservation, or of SITE_NONE, cannot start.
 * The first is for now, but lets others' reservations pass, since those can be planned around. The
 * second is for the rest of time. */
void calendar_keep_present(const struct calendar *calendar, size_t name, uint64_t *nodes);
void calendar_keep_future(const struct calendar *calendar, size_t name, uint64_t *nodes);

/* The same for a job from start to end. Returns the first later start for which there may be more
 * nodes. Replaces partial by the stretches with only some CPUs that the job must mind. */
double calendar_keep_open(const struct calendar *calendar, size_t name, double start, double end,
                          uint64_t *nodes, struct stretches *partial);

/* Adds to key what is the same for nodes that are in the same stretches. */
void calendar_put_key(const struct calendar *calendar, size_t node, struct buffer *key);

/* Adds the nodes of which some reservation has only a part, and says whether there are any. */
bool calendar_add_divided(const struct calendar *calendar, uint64_t *nodes);

#endif
