/* Joins a table that is keyed by host, as a spreadsheet saves it, to any number of sets. */
#ifndef RSETS_SETS_EDIT_ANNOTATE_TABLE_H
#define RSETS_SETS_EDIT_ANNOTATE_TABLE_H

#include "io/document.h"
#include "sets/query/targets.h"

/* Starts zeroed. A row is a run whose node has the row's attributes, and whose order is its offset.
 */
struct attr_table {
    const struct document *document;
    struct runs rows;      /* by host; those that share any hosts have the same ones */
    struct runs respelled; /* single hosts in other spellings, by host; the rank indexes spelled */
    struct hostlist spelled; /* those hosts as the table spells them */
    struct hostlist met;     /* the table's hosts that some set had */
    bool joined;             /* some row has given a value to a selected node */
};

/* The document, and what this puts in the store, must outlast the table. Errors name their place.
 */
bool attr_table_read(struct store *store, const struct document *document, struct attr_table *table,
                     struct error *err);
void attr_table_free(struct attr_table *table);

/* The set, with the table's columns as attributes of the selected nodes. */
const struct rset *annotate_table(const struct targets *targets, struct attr_table *table,
                                  struct error *err);

/* Names the hosts that none of the sets had. False if there are none. */
bool attr_table_warn_of_strangers(struct attr_table *table, struct error *err);

#endif
