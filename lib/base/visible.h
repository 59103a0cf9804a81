/* Which characters may be written as they are. */
#ifndef RSETS_BASE_VISIBLE_H
#define RSETS_BASE_VISIBLE_H

#include "base/text.h"

/* Whether the text, which is not empty, starts with a control character, on which a terminal may
 * act, or with U+FFFE or U+FFFF, which XML cannot hold. */
static inline bool starts_with_control(struct text text)
{
    const unsigned char *at = (const unsigned char *)text.at;

    return at[0] < 0x20 || at[0] == 0x7f ||
           (at[0] == 0xc2 && text.len > 1 && at[1] >= 0x80 && at[1] < 0xa0) ||
           (at[0] == 0xef && text.len > 2 && at[1] == 0xbf && (at[2] | 1) == 0xbf);
}

#endif
