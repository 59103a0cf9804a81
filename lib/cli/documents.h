/* The documents of one file, and the way past damage in a history. */
#ifndef RSETS_CLI_DOCUMENTS_H
#define RSETS_CLI_DOCUMENTS_H

#include "cli/cli.h"

/* As cli_each_document, but damage in a stream of records is named, counted in cli->damage, and
 * stepped over. A failure of each is such damage if it sets *unreadable, and else ends the reading.
 */
bool cli_each_sound_document(struct cli *cli, const char *path, enum input_kind kind,
                             document_fn *each, void *context, const bool *unreadable, bool *any,
                             struct error *err);

/* At the end of the command: makes it fail if there was damage. Gives the new ok. */
bool cli_end_damage(struct cli *cli, bool ok, struct error *err);

#endif
