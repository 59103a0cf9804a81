#include "simulate/changes.h"

#include "cli/records.h"
#include "formats/slurm/site_read.h"
#include "jobs/machine/purchase.h"
#include "sets/graph/fabric_tree.h"

#include <unistd.h>

enum { MOST_ADDED_NODES = 100000 };

static bool parse_hosts(struct store *store, const char *list, struct hostlist *hosts,
                        struct error *err)
{
    if (!hostlist_parse(store, text_of(list), hosts, err))
        return false;
    hostlist_sort(hosts);
    return hosts->len || FAIL(err, "it names no host");
}

static bool omit_rules(void *site, const struct format *format, const struct document *document,
                       struct error *err)
{
    return format != &format_slurm_conf || site_omit_added_rules(site, document, err);
}

/* The cluster's hosts come first, since a site may well keep a file for each under its name. */
static const struct rset *find_models(struct cli *cli, struct site *site,
                                      const struct rset *cluster, const char *name,
                                      struct error *err)
{
    SCOPED struct hostlist hosts = {0};
    const struct rset *models = NULL;

    if (parse_hosts(cli->store, name, &hosts, err))
        models = cluster_select(cli->store, cluster, &hosts, err);
    if (models)
        return models;
    if (access(name, F_OK) == 0)
        return cli_load_set_seeing(cli, name, omit_rules, site, err);
    error_append(err, ", and there is no such file");
    return NULL;
}

/* argument is [N*]HOSTS or [N*]FILE. *room is how many more nodes may be added. */
static const struct rset *add_nodes(struct cli *cli, struct site *site, const struct rset *cluster,
                                    const char *argument, uint64_t *room, struct error *err)
{
    const char *star = strchr(argument, '*');
    const char *name = star ? star + 1 : argument;
    uint64_t count = 1;

    if (!*name || (star && (!text_to_u64(text_between(argument, star), &count) || !count))) {
        error_set(err, ERROR_UNKNOWN, "give a number from 1 up and a host or a file, as in 20*g1");
        return NULL;
    }
    const struct rset *models = find_models(cli, site, cluster, name, err);

    if (!models)
        return NULL;
    const uint64_t nodes = rset_node_count(models);

    if (!nodes) {
        error_set(err, ERROR_UNKNOWN, "it has no node");
        return NULL;
    }
    if (count > *room / nodes) {
        error_set(err, ERROR_UNKNOWN, "at most %d nodes can be added", MOST_ADDED_NODES);
        return NULL;
    }
    *room -= count * nodes;
    return cluster_add(site, cluster, models, count, err);
}

/* A copy has no cables. So where only those tell a node's switch, the tree is derived first. */
static const struct rset *with_switch_tree(struct store *store, const struct rset *cluster)
{
    struct fabric_tree tree;
    struct error ignored = {0};

    if (rset_has_switch_tree(cluster) || !rset_has_cabled_hosts(cluster))
        return cluster;
    return fabric_tree_derive(store, cluster, &tree, &ignored) ? tree.set : cluster;
}

const struct rset *cluster_at_present(struct store *store, const struct rset *cluster,
                                      struct error *err)
{
    SCOPED struct hostlist future = {0};

    cluster_add_future_hosts(store, cluster, &future);
    hostlist_sort(&future);
    if (!future.len)
        return cluster;
    cluster = cluster_remove(store, cluster, &future, err);
    if (!cluster)
        error_set(err, ERROR_UNKNOWN, "all nodes of the cluster have the state FUTURE");
    return cluster;
}

const struct rset *cluster_changed(struct cli *cli, const struct rset *cluster,
                                   const struct settings *settings, struct site *site,
                                   struct error *err)
{
    const struct strings *add = &settings->add, *remove = &settings->remove;
    const struct rset *before = cluster_at_present(cli->store, cluster, err);
    SCOPED struct hostlist removed = {0};
    uint64_t room = MOST_ADDED_NODES;

    if (!before)
        return NULL;
    /* A node that does not exist yet serves only as a model. */
    cluster_add_future_hosts(cli->store, cluster, &removed);
    if (add->len)
        cluster = with_switch_tree(cli->store, cluster);
    for (size_t i = 0; i < add->len; i++) {
        cluster = add_nodes(cli, site, cluster, add->at[i], &room, err);
        if (!cluster) {
            error_prefix(err, "--add %s: ", add->at[i]);
            return NULL;
        }
    }
    site_settle_reservations(site, before, cluster, settings->cpus_are);
    for (size_t i = 0; i < remove->len; i++) {
        SCOPED struct hostlist hosts = {0};

        if (!parse_hosts(cli->store, remove->at[i], &hosts, err)) {
            error_prefix(err, "--remove %s: ", remove->at[i]);
            return NULL;
        }
        PUSH_ALL(removed, hosts.at, hosts.len);
    }
    if (!removed.len)
        return cluster;
    hostlist_sort(&removed);
    cluster = cluster_remove(cli->store, cluster, &removed, err);
    if (!cluster)
        error_prefix(err, "--remove: ");
    else
        cluster_warn_of_emptied(cli->store, before, cluster, err);
    return cluster;
}
