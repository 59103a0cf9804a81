/* A trap of --until, which includes the day that it is given. */
#ifndef RSETS_CLI_FIRST_OF_MONTH_H
#define RSETS_CLI_FIRST_OF_MONTH_H

#include "base/text.h"

/* sacct and sreport stop before such a day, and whoever names it mostly means that. */
static inline bool is_first_of_month(struct text date)
{
    return date.len == strlen("2026-12-01") && date.at[4] == '-' && text_ends(date, "-01");
}

#endif
