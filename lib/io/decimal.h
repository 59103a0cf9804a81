/* Numbers as any locale writes them: 1234.5, 1234,5, 1,234.5, 1.234,5, 1 234,5 or 1'234.5. */
#ifndef RSETS_IO_DECIMAL_H
#define RSETS_IO_DECIMAL_H

#include "base/text.h"

enum number_look {
    NO_NUMBER,
    NEEDS_NO_SIGN, /* 1234, 1 234 */
    NEEDS_POINT,   /* 1.5, 1,234,567 */
    NEEDS_COMMA,   /* 1,5, 1.234.567 */
    AMBIGUOUS,     /* 1.234 and 1,234, whose value depends on the decimal sign */
};

enum number_look number_look(struct text text);

/* Replaces the content of plain by the number as C writes it. False if text is no number with
 * that decimal sign, which is '.' or ','. */
bool number_respell(struct text text, char decimal, struct buffer *plain);

/* Takes the letters that end "1,5 GiB" from text, and returns them. */
struct text number_take_unit(struct text *text);

#endif
