/* What a user can do about an error. The library knows the cause, but only its caller knows the
 * means: the commands name their options (cli/hints.c), and the public interface says nothing. */
#ifndef RSETS_BASE_HINT_H
#define RSETS_BASE_HINT_H

#include "base/error.h"

enum hint {
    HINT_NONE, /* stays first */
    HINT_ABOUT_BY,
    HINT_ABOUT_BY_KEY,
    HINT_ABOUT_FIELDS,
    HINT_ABOUT_MAP,
    HINT_ADD,
    HINT_ADD_UNSEEN,
    HINT_ALL_ROWS,
    HINT_ATTACH,
    HINT_ATTRIBUTES,
    HINT_BY_JOB,
    HINT_CGROUP,
    HINT_CHECK_ENCODING,
    HINT_CHOOSE_METRIC,
    HINT_CLUSTER_NAME,
    HINT_COMPARE,
    HINT_CUT_BY_TRIM,
    HINT_DATE_ORDER,
    HINT_DECIMAL,
    HINT_DROP_RANKS,
    HINT_ENCODING,
    HINT_ENCODING_EXAMPLE,
    HINT_ENCODING_WIDE,
    HINT_FIELDS,
    HINT_FORMATS,
    HINT_FORMAT_NAMES,
    HINT_FOR_PARTS,
    HINT_FROM,
    HINT_FROM_HOSTLIST,
    HINT_FROM_HOSTS_OR_MAP,
    HINT_FROM_OR_MAP,
    HINT_GIVEN_DECIMAL,
    HINT_HEALTH,
    HINT_JOB_THREADS,
    HINT_JOIN_RANKS,
    HINT_JSON_ALL,
    HINT_JSON_UNROUNDED,
    HINT_MACHINE_SIZE,
    HINT_MAP,
    HINT_MAP_ALL_DAYS,
    HINT_MAP_DAYS,
    HINT_MAP_HOST,
    HINT_MAP_JOB_ID,
    HINT_MAP_LACKED,
    HINT_MAP_NO_STATE,
    HINT_MAP_NUMBER,
    HINT_MAP_OTHERS,
    HINT_MAP_SOCKETS,
    HINT_MAP_STATUS,
    HINT_MAP_TASK,
    HINT_MAP_TIMES,
    HINT_MAP_UNIT,
    HINT_MAP_UNREAD,
    HINT_MAX_SIZE,
    HINT_MISMATCH,
    HINT_NARROW_PERIOD,
    HINT_NO_REQUESTED,
    HINT_NO_RESOURCE,
    HINT_NO_TRIM,
    HINT_NO_WAIT_FROM,
    HINT_ONE_TOPOLOGY,
    HINT_OR_JQ,
    HINT_OR_MAP,
    HINT_OR_SKIP,
    HINT_OTHER_ENCODING,
    HINT_OTHER_PERIOD,
    HINT_OUTSIDE_PERIOD,
    HINT_PARTIAL_CORES,
    HINT_PARTS,
    HINT_RAISE_SIZE,
    HINT_RERANK,
    HINT_RERANK_ALL,
    HINT_RESOURCE_NODES,
    HINT_RESOURCE_OTHER,
    HINT_SAMPLE_SET,
    HINT_SCHEDULER,
    HINT_SET_START,
    HINT_SKIP,
    HINT_SOURCE_NAMES,
    HINT_SPLIT_BY,
    HINT_SPLIT_METRICS,
    HINT_SPLIT_NODES,
    HINT_TEMPLATE,
    HINT_TOLERANCE,
    HINT_TO_FORMAT,
    HINT_UNITE,
    HINT_WHERE_SOCKET,
    HINT_YEAR_LAST,
};

/* Words that go on from a message, with the punctuation that joins them; "" for none. Whatever
 * links the library defines it. */
const char *hint(enum hint which);

/* Appends the hint to the message, with the formatted subject in place of its {}. False. */
PRINTF_LIKE(3) bool error_hint(struct error *err, enum hint which, const char *format, ...);

/* The same for a hint that has no subject. False. */
bool error_add_hint(struct error *err, enum hint which);

/* Takes back what those two appended, for a caller where the advice does not apply. False. */
bool error_drop_hint(struct error *err);

/* False, as FAIL_AS is. */
#define FAIL_MISMATCH(err, which, ...)                                                             \
    (error_set(err, ERROR_MISMATCH, __VA_ARGS__), error_add_hint(err, which), error_false())

#endif
