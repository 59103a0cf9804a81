/* A site's rules, from what Slurm keeps and prints: slurm.conf, scontrol show config and
 * reservation, sacctmgr show event, assoc, qos and reservation, and sshare. */
#ifndef RSETS_FORMATS_SLURM_SITE_READ_H
#define RSETS_FORMATS_SLURM_SITE_READ_H

#include "io/document.h"
#include "jobs/workload/site.h"

/* Fills a new site. The documents may be in any order, and each is told by its content. Errors name
 * their place. */
bool site_read(struct site *site, const struct document *documents, size_t count,
               struct error *err);

/* Lists as not honoured the partitions' settings in a slurm.conf that describes added nodes. */
bool site_omit_added_rules(struct site *site, const struct document *document, struct error *err);

#endif
