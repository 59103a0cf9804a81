/* What all commands share: options, help, reading, writing and the exit status. This layer and
 * cmd/ are the only code that prints or exits. */
#ifndef RSETS_CLI_CLI_H
#define RSETS_CLI_CLI_H

#include "cli/option_table.h"
#include "cli/process.h"
#include "formats/infiniband/name_map.h"
#include "formats/slurm/conf_site.h"
#include "formats/writer.h"
#include "io/output.h"
#include "io/table_options.h"
#include "jobs/processors.h"
#include "jobs/runs/once.h"

enum status { STATUS_YES, STATUS_NO, STATUS_UNKNOWN };

/* Each brings the common options that go with it. */
enum command_traits {
    READS_SETS = 1,
    WRITES_SETS = 2,
    WRITES_TEXT = 4,
    DASH_OPERANDS = 8, /* the first operand may start with '-' */
    READS_JOBS = 16,
    WRITES_JOBS = 32,
    WRITES_SAMPLES = 64,
};

struct cli;

struct command {
    const char *name;
    const char *usage; /* a line for each form, without the name */
    const char *summary;
    const char *examples;
    unsigned traits;
    const struct option_spec *options;
    const char *needs;   /* as in an option: one of these must be given */
    const char *reports; /* the words that --to takes beside formats, with spaces between */

    /* False with ERROR_NO is exit 1, and with any other kind exit 2. The message is printed unless
     * it is empty, and an -o file keeps its old content. */
    bool (*run)(struct cli *cli, void *settings, struct error *err);
};

/* What the command has stepped over in its input. Any of it makes the exit status 2. */
struct damage {
    size_t places, unnamed;
    struct strings labels; /* of the launcher's tasks whose output it was in */
    struct arena names;
};

struct cli {
    const struct command *command;
    struct inheritance inherited;
    struct store *store;
    struct option_list options; /* the command's, then the common ones */
    struct strings operands;
    size_t operands_before_dashes; /* those that came before any "--" */

    const char *output_path;
    bool append, compress, allow_empty, exit_if_empty, verbose;
    uint64_t size_limit;
    const struct format *from, *to;
    bool to_given;
    const char *report; /* what --to named instead, among the command's reports */
    const char *fields, *encoding;
    struct table_options table;
    struct writing writing;

    bool keep_flux_keys; /* the command writes the very set that it read */
    enum status status;  /* a command may raise it and still have its output kept */
    struct cut *cut;     /* if a command sets it, takes the signs of a cut-off text */
    struct damage damage;
    const char *unopened; /* the input that could not be opened */
    struct slurm_site slurm;
    struct name_map names;

    struct output *output;
    struct record_writer writer;
    bool joins_files; /* a command sets it, so that no job is written again from a later file */
    struct joined_files joined;
    bool saw_content; /* for -e */
    bool warned_of_loss, warned_of_scheduling;
};

/* The whole of main. */
int cli_main(const struct command *command, void *settings, int argc, char **argv);

/* Prints "NAME: MESSAGE" on standard error, as one line of plain text. */
void cli_say(const char *message);

/* A usage error, with a pointer to --help. False. */
PRINTF_LIKE(3) bool cli_misuse(const struct cli *cli, struct error *err, const char *format, ...);

/* For when no file is named. Prints the usage and fails if standard input is a terminal. */
bool cli_expect_stdin(const struct cli *cli, struct error *err);

typedef bool set_fn(struct cli *cli, void *context, const struct rset *set, struct error *err);

/* Calls each for every set in the files, or without any in standard input. All that is made in the
 * store during a call may be freed after it, unless keep. Any damage is an error, so this is for
 * input that is decided on: a part of the jobs would leave too much free. */
bool cli_each_set(struct cli *cli, const char *const *paths, size_t count, bool keep, set_fn *each,
                  void *context, struct error *err);

/* The same for a filter, which goes on past damage in a history and notes it in cli->damage. */
bool cli_each_sound_set(struct cli *cli, const char *const *paths, size_t count, bool keep,
                        set_fn *each, void *context, struct error *err);

/* That, for the operands from the first-th on. */
bool cli_each_input(struct cli *cli, size_t first, set_fn *each, void *context, struct error *err);

typedef bool document_fn(struct cli *cli, void *context, const struct document *document,
                         struct error *err);

/* The layer below that, for other kinds of stream: each document of one file. Errors of each get
 * the document's place if it calls document_blame. *any says whether there was one. */
bool cli_each_document(struct cli *cli, const char *path, enum input_kind kind, document_fn *each,
                       void *context, bool *any, struct error *err);

NAMED_VECTOR(set_list, const struct rset *);

/* All the sets of a file that an option or a later operand names. --from does not apply to it. */
bool cli_load_sets(struct cli *cli, const char *path, struct set_list *sets, struct error *err);

/* Their union. */
const struct rset *cli_load_set(struct cli *cli, const char *path, struct error *err);

/* Standard output, or the -o file; opened on first use. */
struct output *cli_output(struct cli *cli, struct error *err);

/* Write a set in the --to format. set may be the NULL of a failed operation. */
bool cli_write(struct cli *cli, const struct rset *set, struct error *err);
bool cli_write_to(struct cli *cli, struct output *output, const struct rset *set,
                  struct error *err);

/* Writes what the format of jobs or samples held back, if ok, and says whether all is still well.
 * cli_main calls it at the end; a record after it starts the format afresh. */
bool cli_end_records(struct cli *cli, bool ok, struct error *err);

#endif
