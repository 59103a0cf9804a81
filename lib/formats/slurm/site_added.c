/* Nodes that are added join partitions by the cluster's slurm.conf. Their own gives no rules. */
#include "formats/slurm/site_parts.h"

#include "formats/slurm/conf_members.h"

#define FEATURE_FUNCTION "feature{"

/* Adds the arguments of feature{} in a list of nodes. One with brackets stands for several. */
static void put_features(struct store *store, struct text nodes, struct buffer *features)
{
    struct error ignored;

    for (struct text item; nodes.len && field_next_item(&nodes, "[]", &item);) {
        SCOPED struct hostlist names = {0};

        if (!text_starts(item, FEATURE_FUNCTION) || !text_ends(item, "}"))
            continue;
        item = text_from(item, strlen(FEATURE_FUNCTION));
        item.len--;
        if (!text_contains(item, "[")) {
            put_separator(features, ",");
            put_text(features, item);
            continue;
        }
        if (!hostlist_parse(store, item, &names, &ignored) || hostlist_count(&names) > UINT16_MAX)
            continue;
        VECTOR_EACH (const struct span, span, names) {
            for (uint64_t i = 0; i < span->count; i++) {
                put_separator(features, ",");
                put_host(features, span->family, span->first + i);
            }
        }
    }
}

void site_take_membership(struct site *site, const struct statements *list,
                          const struct statement *line, struct site_partition *partition)
{
    const struct text nodes = statement_get(line, "Nodes");
    SCOPED struct buffer features = {0};

    partition->has_all_nodes = text_is_nocase(nodes, "ALL");
    put_features(site->store, nodes, &features);
    for (size_t i = 0; i < list->len; i++) {
        const struct statement *set = list->at[i];

        if (set->kind != STATEMENT_NODE_SET || !conf_list_has(nodes, statement_name(set)))
            continue;
        partition->has_all_nodes |= text_is_nocase(statement_get(set, "Nodes"), "ALL");
        put_features(site->store, statement_get(set, "Nodes"), &features);
        put_separator(&features, ",");
        put_text(&features, statement_get(set, "Feature"));
    }
    if (features.len)
        partition->features = atom_text(atom(site->store, buffer_text(&features)));
}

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
