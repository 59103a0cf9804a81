/* Takes resources from one node, each slot from the smallest domain that fits it. ralloc(1)
 * has the rules. */
#ifndef RSETS_SETS_PLACE_PLACER_H
#define RSETS_SETS_PLACE_PLACER_H

#include "sets/place/request.h"

struct placer;

/* Fails where the node's ids are not known: a bare host, or counts. A count of memory is left
 * alone if the vertices, which are all that it will be asked for, take none. */
struct placer *placer_open(struct store *store, struct node node, const struct vertex *vertices,
                           size_t count, struct error *err);

/* From here on, a core that is restricted to GPU jobs is given only with a GPU that brings it. */
void placer_restrict(struct placer *placer);
void placer_close(struct placer *placer);

/* Takes all that the vertices ask for, or nothing. Each slot vertex among them adds slots,
 * numbered from *next_slot on; slots may be NULL. *holds is what was taken, and is NULL if it did
 * not fit. Cores are taken whole. The vertices are those that it was opened for. */
void placer_take(struct placer *placer, const struct vertex *vertices, size_t count,
                 const struct holds **holds, struct slot_list *slots, uint64_t *next_slot);

/* The slots made so far. Above LIMIT_SLOTS the placer has given up, and what it took is void. */
size_t placer_slots(const struct placer *placer);

/* Says so. False. */
bool too_many_slots(struct error *err);

/* What has not been taken. */
const struct holds *placer_left(struct placer *placer);

#endif
