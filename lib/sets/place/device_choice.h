/* Which devices are fit to be chosen for a job. */
#ifndef RSETS_SETS_PLACE_DEVICE_CHOICE_H
#define RSETS_SETS_PLACE_DEVICE_CHOICE_H

#include "sets/place/request.h"

/* Indexes of resources in a shape. */
NAMED_VECTOR(indexes, uint32_t);

bool indexes_have(const struct indexes *list, uint32_t index);

static inline bool type_is_accelerator(const char *type)
{
    return string_is(type, "gpu") || string_is(type, "accelerator");
}

/* False for a device that is marked unusable, and for a NIC whose ports are all down. shape is the
 * profile's, or that of a view. */
bool device_works(const struct profile *profile, const struct shape *shape, uint32_t index);

/* Appends the machine's NICs that work, in the order of their ids. */
void nics_add_working(const struct profile *profile, const struct shape *shape,
                      struct indexes *nics);

/* Keeps those that are meant for jobs' traffic, which is some if there are any. ralloc(1) has
 * the rules. */
void nics_keep_fast(struct store *store, const struct profile *profile, const struct shape *shape,
                    struct indexes *nics);

/* Appends the devices that the vertex is not given: those that do not work, and slow NICs unless
 * it names them or asks for more than the machine has fast ones. */
void devices_add_unfit(struct store *store, const struct profile *profile,
                       const struct shape *shape, const struct vertex *v, struct indexes *unfit);

#endif
