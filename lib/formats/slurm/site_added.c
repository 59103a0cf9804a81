/* A slurm.conf that describes nodes to be added gives no rules. */
#include "formats/slurm/site_parts.h"

static void put_settings(struct buffer *out, const struct statement *line)
{
    ARRAY_EACH (const struct field, field, line->fields, line->count) {
        if (conf_key_among(field->key, "PartitionName Nodes"))
            continue;
        put_separator(out, ", ");
        put_text(out, field->key);
    }
}

bool site_omit_added_rules(struct site *site, const struct document *document, struct error *err)
{
    SCOPED struct statements list = {0};
    SCOPED struct open_files open = {0};

    if (!conf_load(site->store, document, &list, &open, err))
        return document_blame(document, err);
    for (size_t i = 0; i < list.len; i++) {
        SCOPED struct buffer keys = {0};

        if (list.at[i]->kind != STATEMENT_PARTITION)
            continue;
        put_settings(&keys, list.at[i]);
        if (list.at[i]->defaults)
            put_settings(&keys, list.at[i]->defaults);
        if (keys.len)
            site_omit(site,
                      "%s of partition %.*s in %s, since only the cluster's slurm.conf gives rules",
                      buffer_string(&keys), SHOWN(statement_name(list.at[i])), document->name);
    }
    return true;
}
