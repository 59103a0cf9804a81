/* Parsing and describing option tables; private to this layer. */
#ifndef RSETS_CLI_OPTIONS_H
#define RSETS_CLI_OPTIONS_H

#include "cli/cli.h"

struct option_list {
    struct option_spec *at;
    size_t len, cap;
};

/* Long names are never abbreviated, so that a new option cannot break a script. */
bool options_parse(struct cli *cli, const struct option_list *options, int argc, char **argv,
                   struct error *err);

/* Whether the format holds a kind of record that the command writes. */
bool cli_can_write(const struct cli *cli, const struct format *format);

void put_usage(struct buffer *out, const struct command *command);
void put_help(struct buffer *out, const struct command *command, const struct option_list *options);

#endif
