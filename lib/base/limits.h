/* What input may ask of us. rsets-limits(7) states the same figures. */
#ifndef RSETS_BASE_LIMITS_H
#define RSETS_BASE_LIMITS_H

#include <stdint.h>

#define LIMIT_HOSTS (UINT64_C(1) << 24)     /* nodes in one set, or names in one list */
#define LIMIT_ID UINT64_C(2147483647)       /* an id or a rank, as in Flux */
#define LIMIT_SIZE ((uint64_t)INT64_MAX)    /* the units of one pool */
#define LIMIT_RESOURCES (UINT32_C(1) << 20) /* resources in one node */
#define LIMIT_SLOTS 65536      /* slots made in one node; stops a memory=8 that lacks its unit */
#define LIMIT_LOCAL_RANKS 8192 /* ranks that are laid out on one node */
#define LIMIT_EDGES (UINT32_C(1) << 22) /* edges in one shape or set */
#define LIMIT_TREE_DEPTH 100            /* resources within resources */
#define LIMIT_NESTING 512               /* JSON, YAML, XML and queries */
#define LIMIT_VALUE_DEPTH                                                                          \
    256 /* an attribute's value; the rest is for what a format puts around it */
#define LIMIT_REGEXP_COPIES 10000 /* characters that repeats add to a regular expression */
#define LIMIT_HOST_NAME 255
#define LIMIT_DOCUMENT (UINT64_C(1) << 30) /* bytes of one set, unless --max-size raises it */

#endif
