/* The features that a job asks of its nodes, as sbatch --constraint spells them. */
#ifndef RSETS_JOBS_WORKLOAD_CONSTRAINTS_H
#define RSETS_JOBS_WORKLOAD_CONSTRAINTS_H

#include "sets/model/rset.h"

enum constraint_verdict { CONSTRAINT_MET, CONSTRAINT_UNMET, CONSTRAINT_UNREADABLE };

/* Judges one node, whose features have commas between them. As in Slurm, & and | go from left to
 * right and a comma is &. Square brackets count as parentheses. A count, as in a*2, is unreadable,
 * since it speaks of no single node. */
enum constraint_verdict constraints_judge(struct text constraints, struct text features);

/* An attribute of the node, or else of what it lies in, with commas between its items. An atom. */
struct text node_list_of(struct store *store, const struct rset *set, struct node node,
                         const char *key);

/* Whether any item of the one list is in the other. Both have commas between their items. */
bool lists_meet(struct text one, struct text other);

#endif
