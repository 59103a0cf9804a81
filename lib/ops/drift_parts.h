/* How the parts that two machines both have can differ: in identity, version and speed. */
#ifndef RSETS_OPS_DRIFT_PARTS_H
#define RSETS_OPS_DRIFT_PARTS_H

#include "ops/compare.h"

/* An attribute that like parts have in common. A speed is a quantity; any other is text. */
struct trait {
    const char *key;
    bool is_speed;
};

/* Ends with a zeroed row. */
extern const struct trait part_traits[];

/* Whether the resource is the node itself or a device. */
bool is_part(const struct resource *resource);

/* NULL if the part does not have it. */
const char *part_value(const struct profile *profile, uint32_t index, const char *key);

/* A part whose value of a trait is not the expected one. */
struct deviation {
    const struct trait *trait;
    const char *type, *part, *expected, *found;
};

struct deviations {
    struct deviation *at;
    size_t len, cap;
};

/* Adds one for the part at index, unless its value is unknown or near enough to expected. */
void deviation_check(struct store *store, const struct comparison *comparison,
                     const struct profile *profile, uint32_t index, const struct trait *trait,
                     const char *expected, struct deviations *deviations);

/* One finding for all the parts that deviate alike. Leaves the list empty. */
void deviations_report(struct store *store, struct deviations *deviations,
                       struct findings *findings);

/* Both take profiles with shapes. What only one side tells of is no finding, since root and users,
 * and machines with and without GPU libraries, see different things. */
void drift_parts(struct store *store, const struct comparison *comparison,
                 const struct profile *before, const struct profile *after,
                 struct findings *findings);
void drift_links(struct store *store, const struct comparison *comparison,
                 const struct profile *before, const struct profile *after,
                 struct findings *findings);

#endif
