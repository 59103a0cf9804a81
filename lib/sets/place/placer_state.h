/* What the placer has taken of a node and what is free; private to the placer. */
#ifndef RSETS_SETS_PLACE_PLACER_STATE_H
#define RSETS_SETS_PLACE_PLACER_STATE_H

#include "sets/graph/nearness.h"
#include "sets/model/view.h"
#include "sets/place/gpu_choice.h"
#include "sets/place/placer.h"

/* A leaf that was taken; of a pool, these units. */
struct taken_leaf {
    uint32_t index;
    const struct idset *units;
    struct share share, before; /* of a GPU that lent: what was taken, and what it had until then */
};

struct domain {
    uint32_t leaves, index;
};

/* A device that a vertex is not given. */
struct refusal {
    const struct vertex *vertex;
    uint32_t index;
};

struct placer {
    struct store *store;
    struct view view;
    const struct resource *resources;
    const struct nearness *near;
    bool *free;                 /* for each leaf that is no pool */
    const struct idset **units; /* the free ones of each pool */
    struct share *shares;       /* what is left of each divided GPU; NULL if none is or will be */
    VECTOR(struct domain) domains; /* smallest first */
    VECTOR(struct refusal) refusals;
    struct lead *leads; /* one for each vertex */
    uint32_t *nic_of;   /* for each GPU, the NIC that rbind gives it; NULL until it is needed */
    uint32_t *gpu_of;   /* see restricted_core_gpus */
    VECTOR(struct taken_leaf) log;
    struct ranges slots; /* in the log, from first up to but not including last */
    size_t near_from;    /* what the log has from here on belongs together */
    uint64_t counted_memory;
    size_t slots_made; /* since it was opened, nested ones too */
    bool in_slot, least, overfull;
};

/* Vertices that are placed together. */
struct siblings {
    const struct vertex *at;
    size_t count;
};

bool placer_wants(const struct placer *p, const struct vertex *v, uint32_t index);

/* A container can be had whole while all its cores and GPUs are free. */
bool placer_is_whole(const struct placer *p, uint32_t index);

/* Whether the vertex could have the resource, or the share of it that it asks for. */
bool placer_can_have(const struct placer *p, const struct vertex *v, uint32_t index);

void placer_take_leaf(struct placer *p, uint32_t index, const struct idset *units);
void placer_take_whole(struct placer *p, uint32_t index);

/* From placer_search.c. */

void placer_open_searches(struct placer *p, const struct vertex *vertices, size_t count);
void placer_close_searches(struct placer *p);

/* What a unit of a pool counts for in the vertex. */
uint64_t placer_scale(const struct placer *p, const struct vertex *v);

/* How much the vertex could have in the domain. Each unit of a pool counts scale times. It stops
 * counting at enough or more. */
uint64_t placer_available(const struct placer *p, const struct vertex *v, uint32_t domain,
                          uint64_t scale, uint64_t enough);

/* The domain has nothing for the vertex before this index. */
uint32_t placer_first(const struct placer *p, const struct vertex *v, uint32_t domain);

/* So many of the smallest domains have too little for the vertex, or for one of the siblings. */
size_t placer_first_domain(const struct placer *p, const struct vertex *v);
size_t placer_first_common_domain(const struct placer *p, struct siblings siblings);

/* From placer_shares.c. */

struct share placer_share_left(const struct placer *p, uint32_t index);

/* What the vertex would get of a GPU that it wants; none if too little is left. */
struct share placer_share_for(const struct placer *p, const struct vertex *v, uint32_t index);
void placer_take_share(struct placer *p, uint32_t index, struct share share);

/* Fails if the node holds GPUs, and tells the memory of none. */
bool check_gpu_memory_known(struct store *store, const struct view *view, struct error *err);

/* From placer_near.c. Each is called with an amount that is available in the domain. */

/* Appends the best GPUs for v, which is one of the siblings, without taking them. */
struct gpu_merit placer_choose_gpus(const struct placer *p, const struct vertex *v,
                                    struct siblings siblings, uint32_t domain, uint64_t amount,
                                    struct indexes *chosen);

/* Whether the slot in hand has a device in the domain. */
bool placer_has_device(const struct placer *p, uint32_t domain);

/* Takes what is nearest to those devices. */
void placer_take_near_devices(struct placer *p, const struct vertex *v, uint32_t domain,
                              uint64_t amount);

/* Takes the memory that is nearest to the slot's devices and CPUs. */
void placer_take_memory(struct placer *p, const struct vertex *v, uint32_t domain, uint64_t amount);

#endif
