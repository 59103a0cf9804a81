/* POSIX extended regular expressions, within limits that regcomp lacks. */
#ifndef RSETS_BASE_REGEXP_H
#define RSETS_BASE_REGEXP_H

#include "base/error.h"

#include <regex.h>

/* For a test of whether it matches, and not where. After a failure there is nothing to free. */
bool regexp_compile(regex_t *regex, const char *pattern, struct error *err);

#endif
