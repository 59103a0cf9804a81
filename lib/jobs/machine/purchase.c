#include "jobs/machine/purchase.h"

#include "jobs/workload/constraints.h"
#include "sets/algebra/algebra.h"
#include "sets/model/attr_items.h"
#include "sets/model/health_keys.h"
#include "sets/query/closed.h"

/* What tells of one machine or of its present state, and not of its kind. */
#define OWN_KEYS                                                                                   \
    "serial uuid card_uuid guid address available state status reason usable exclusive_user "      \
    "mcs_label " MEMORY_FULL " " EXCLUSIVE_TAKEN

/* Appends the hosts of span that a sorted list lacks. */
static void add_missing(const struct hostlist *sorted, struct span span, struct hostlist *missing)
{
    while (span.count) {
        struct span part = span;

        if (!hostlist_probe(sorted, &part))
            hostlist_add(missing, part);
        span.first += part.count;
        span.count -= part.count;
    }
}

static bool check_hosts(const struct rset *cluster, const struct hostlist *hosts, struct error *err)
{
    SCOPED struct hostlist known = {0};
    SCOPED struct hostlist missing = {0};
    SCOPED struct buffer names = {0};

    rset_sorted_hosts(cluster, &known);
    VECTOR_EACH (const struct span, span, *hosts)
        add_missing(&known, *span, &missing);
    put_hostlist(&names, &missing, DIALECT_FLUX);
    return !missing.len || FAIL(err, "the cluster has no host %.*s", SHOWN(buffer_text(&names)));
}

/* The nodes that are among the hosts, or those that are not. */
static const struct rset *keep_nodes(struct store *store, const struct rset *cluster,
                                     const struct hostlist *hosts, bool among, struct error *err)
{
    if (!check_hosts(cluster, hosts, err))
        return NULL;
    struct rset_draft draft = rset_draft_around(cluster);

    ARRAY_EACH (const struct run, run, cluster->runs, cluster->run_count) {
        for (uint64_t done = 0; done < run->count;) {
            struct span part = {run->family, run->first + done, run->count - done};
            const bool is_listed = run->family && hostlist_probe(hosts, &part);

            if (is_listed == among)
                runs_add(&draft.runs, run_slice(*run, done, part.count));
            done += part.count;
        }
    }
    return rset_assemble(store, &draft, err);
}

const struct rset *cluster_select(struct store *store, const struct rset *cluster,
                                  const struct hostlist *hosts, struct error *err)
{
    return keep_nodes(store, cluster, hosts, true, err);
}

void cluster_add_future_hosts(struct store *store, const struct rset *cluster,
                              struct hostlist *hosts)
{
    ARRAY_EACH (const struct run, run, cluster->runs, cluster->run_count)
        if (run->family &&
            lists_meet(text_of("future"), node_list_of(store, cluster, run->node, "state")))
            hostlist_add(hosts, run_span(run));
}

const struct rset *cluster_remove(struct store *store, const struct rset *cluster,
                                  const struct hostlist *hosts, struct error *err)
{
    const struct rset *rest = keep_nodes(store, cluster, hosts, false, err);

    if (!rest || rest->run_count)
        return rest;
    error_set(err, ERROR_UNKNOWN, "no node is left");
    return NULL;
}

void cluster_warn_of_emptied(struct store *store, const struct rset *before,
                             const struct rset *after, struct error *err)
{
    SCOPED_MAP struct map seen = {0};
    struct text rest, name;

    ARRAY_EACH (const struct run, run, after->runs, after->run_count)
        for (rest = node_list_of(store, after, run->node, "partition");
             text_split(&rest, ',', &name);)
            map_add(&seen, name);
    ARRAY_EACH (const struct run, run, before->runs, before->run_count)
        for (rest = node_list_of(store, before, run->node, "partition");
             text_split(&rest, ',', &name);)
            if (name.len && map_add(&seen, name))
                error_warn(err, "the removed nodes are all that partition %.*s has", SHOWN(name));
}

static const struct attrs *attrs_of_kind(struct store *store, const struct attrs *attrs)
{
    SCOPED struct attr_list kept = {0};

    LIST_EACH (struct attr, attr, attrs)
        if (!text_among(text_of(attr->key), OWN_KEYS) && !health_key_find(attr->key))
            PUSH(kept, *attr);
    return attrs_take(store, &kept);
}

static struct node node_of_kind(struct store *store, struct node model)
{
    struct profile profile = *model.profile;
    SCOPED struct fact_list own = {0};

    LIST_EACH (struct fact, fact, profile.own)
        fact_add(&own, fact->type, fact->ids, attrs_of_kind(store, fact->attrs));
    profile.own = facts_take(store, &own);
    profile.attrs = attrs_of_kind(store, profile.attrs);
    return (struct node){profile_make(store, profile), model.holds};
}

static struct node join_partitions(const struct site *site, const struct rset *models,
                                   struct node node)
{
    struct store *store = site->store;
    const struct text features = node_list_of(store, models, node, "features");
    struct profile profile = *node.profile;
    SCOPED struct attr_items own = {0};
    SCOPED struct buffer list = {0};
    const struct attrs *names = NULL;

    VECTOR_EACH (const struct site_partition, partition, site->partitions)
        if (partition->has_all_nodes || lists_meet(features, partition->features))
            names = names_with(store, names, partition->name);
    if (!names)
        return node;
    attr_items_of(store, node_attr(node.profile, "partition"), &own);
    for (size_t i = 0; i < own.len; i++)
        names = names_with(store, names, attr_text(store, own.at[i]));
    put_names(&list, names);
    profile.attrs = attrs_with(store, profile.attrs, atom_of(store, "partition"),
                               atom(store, buffer_text(&list)));
    return (struct node){profile_make(store, profile), node.holds};
}

/* Jobs go by partition, so a node in none of the cluster's would stand idle. */
static bool check_partition(struct store *store, const struct rset *cluster,
                            const struct run *model, struct error *err)
{
    const struct text own = node_list_of(store, cluster, model->node, "partition");

    ARRAY_EACH (const struct run, run, cluster->runs, cluster->run_count) {
        const struct text theirs = node_list_of(store, cluster, run->node, "partition");

        if (text_equal(own, theirs) || lists_meet(own, theirs))
            return true;
    }
    if (!own.len)
        return FAIL_ON(model, err, ERROR_UNKNOWN, "it is in no partition, so no job would use it");
    error_warn(err, "no node of the cluster is in the added nodes' partition, %.*s", SHOWN(own));
    return true;
}

/* Numbers go on from those of earlier copies, and pass over any name that is taken. */
static bool name_copies(struct store *store, const struct hostlist *taken, const struct run *model,
                        uint64_t count, struct hostlist *names, struct error *err)
{
    SCOPED struct buffer name = {0};
    struct span host;

    for (uint64_t number = 1; count; number++) {
        name.len = 0;
        put_host(&name, model->family, model->first);
        put_char(&name, '+');
        put_u64(&name, number);
        if (!host_parse(store, buffer_text(&name), &host, err))
            return false;
        if (hostlist_probe(taken, &host))
            continue;
        hostlist_add(names, host);
        count--;
    }
    return true;
}

static bool has_all(const struct hostlist *sorted, const struct hostlist *wanted)
{
    SCOPED struct hostlist missing = {0};

    VECTOR_EACH (const struct span, span, *wanted)
        add_missing(sorted, *span, &missing);
    return !missing.len;
}

/* Hosts that the cluster lacks are taken to be like the others. They may be old and smaller, so
 * maintenance need only cover those that it has. */
static bool has_whole_nodes(struct store *store, const struct rset *cluster,
                            const struct site_reservation *reservation, enum cpus_are cpus_are)
{
    const struct hostlist *sorted = &reservation->hosts;
    double cpus = 0, nodes = 0;

    ARRAY_EACH (const struct run, run, cluster->runs, cluster->run_count) {
        for (uint64_t done = 0; run->family && done < run->count;) {
            struct span part = {run->family, run->first + done, run->count - done};

            if (hostlist_probe(sorted, &part)) {
                const char *type = counted_type(run->node, cpus_are);

                cpus += (double)part.count * (double)node_amount_or_zero(store, run->node, type);
                nodes += (double)part.count;
            }
            done += part.count;
        }
    }
    if (reservation->is_maintenance)
        return reservation->cpus >= cpus;
    return reservation->cpus * nodes >= cpus * (double)hostlist_count(sorted);
}

void site_settle_reservations(struct site *site, const struct rset *before,
                              const struct rset *after, enum cpus_are cpus_are)
{
    SCOPED struct hostlist hosts = {0};

    rset_sorted_hosts(before, &hosts);
    VECTOR_EACH (struct site_reservation, reservation, site->reservations) {
        hostlist_sort(&reservation->hosts);
        if (has_whole_nodes(site->store, before, reservation, cpus_are))
            reservation->cpus = UNKNOWN;
        if (after != before && !is_known(reservation->cpus) && has_all(&reservation->hosts, &hosts))
            reservation->has_all_nodes = true;
        if (!reservation->has_all_nodes)
            continue;
        reservation->cpus = UNKNOWN;
        reservation->hosts.len = 0;
        rset_sorted_hosts(after, &reservation->hosts);
    }
}

static bool add_copies(struct store *store, const struct hostlist *taken, const struct run *model,
                       uint64_t count, struct runs *copies, struct error *err)
{
    const struct run like = {.node = node_of_kind(store, model->node), .rank = NO_RANK};
    SCOPED struct hostlist names = {0};

    for (uint64_t i = 0; i < model->count; i++) {
        const struct run one = run_slice(*model, i, 1);

        if (!name_copies(store, taken, &one, count, &names, err))
            return false;
    }
    runs_add_group(copies, &names, NULL, like);
    return true;
}

const struct rset *cluster_add(const struct site *site, const struct rset *cluster,
                               const struct rset *models, uint64_t count, struct error *err)
{
    struct store *store = site->store;
    SCOPED_DRAFT struct rset_draft draft = rset_draft_around(cluster);
    SCOPED struct hostlist taken = {0};

    if (!rset_check_named(models, err) || !(models = rset_unrank(store, models, err)))
        return NULL;
    rset_sorted_hosts(cluster, &taken);
    ARRAY_EACH (const struct run, run, models->runs, models->run_count) {
        struct run model = *run;

        model.node = join_partitions(site, models, run->node);
        if (!check_partition(store, cluster, &model, err) ||
            !add_copies(store, &taken, &model, count, &draft.runs, err))
            return NULL;
    }
    PUSH_ALL(draft.runs, cluster->runs, cluster->run_count);
    return rset_assemble(store, &draft, err);
}
