/* Reads a site's rules, and says what a replay makes of them. */
#ifndef RSETS_SIMULATE_SITE_H
#define RSETS_SIMULATE_SITE_H

#include "cli/cli.h"
#include "jobs/workload/submission.h"

/* Reads the cluster's set, and fills a new site from that file, if it is a slurm.conf, and from the
 * others. Each is read once, so any may be a pipe. NULL on failure. */
const struct rset *load_site(struct cli *cli, const char *cluster, const struct strings *paths,
                             struct site *site, struct error *err);

/* Warns of the jobs that the site's limits rejected or changed, out of so many, and in one line of
 * all that is not honoured. */
void tell_of_site(const struct submission *submission, size_t jobs, struct error *err);

#endif
