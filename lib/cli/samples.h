/* Reading and writing samples, for the commands that take them. */
#ifndef RSETS_CLI_SAMPLES_H
#define RSETS_CLI_SAMPLES_H

#include "cli/cli.h"

/* Turns the documents of one file into samples, and keeps the state of their reader. */
struct sample_feed {
    struct sample_reading reading;
    const struct sample_format *format;
    void *state;
};

struct sample_feed sample_feed_open(const struct cli *cli, const char *path, sample_fn *take,
                                    void *context);
void sample_feed_close(struct sample_feed *feed);

/* Its errors name their place. */
bool sample_feed_document(struct sample_feed *feed, const struct format *format,
                          const struct document *document, struct error *err);

/* Calls each for every sample of a file that an option names. --from does not apply to it. */
bool cli_each_sample(struct cli *cli, const char *path, sample_fn *each, void *context,
                     struct error *err);

/* Writes a sample in the --to format. */
bool cli_write_sample(struct cli *cli, const struct sample *sample, struct error *err);

/* The same, but it stays in the output's buffer, however large that is. */
bool cli_buffer_sample(struct cli *cli, const struct sample *sample, struct error *err);

/* Writes what the format held back, if ok, and says whether all is still well. cli_main calls it at
 * the end; a sample after it starts the format afresh. */
bool cli_end_samples(struct cli *cli, bool ok, struct error *err);

#endif
