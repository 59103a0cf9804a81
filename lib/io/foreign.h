/* Kinds of file that people give by mistake. */
#ifndef RSETS_IO_FOREIGN_H
#define RSETS_IO_FOREIGN_H

#include "base/error.h"
#include "base/text.h"

/* Fails if a file that starts so is an archive, a spreadsheet or the like, and says what to do. */
bool check_not_foreign(struct text head, struct error *err);

#endif
