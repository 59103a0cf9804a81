#include "jobs/explain/snapshot.h"

#include "base/datetime.h"
#include "sets/algebra/pod_claims.h"
#include "sets/graph/fabric.h"
#include "sets/graph/fabric_tree.h"
#include "sets/model/attr_items.h"
#include "sets/model/node_state.h"
#include "sets/place/restricted.h"
#include "sets/place/trees.h"

#include <math.h>

static void note_switches(struct snapshot *snapshot, const struct rset *set)
{
    const struct rset *topology = snapshot->topology;

    if (set->edges && fabric_of(snapshot->store, set)->switch_count)
        snapshot->has_cables = true;
    else if (rset_has_switch_tree(set) && (!topology || set->shared_count > topology->shared_count))
        snapshot->topology = set;
}

void snapshot_add(struct snapshot *snapshot, const struct rset *set)
{
    const struct heading *heading = &set->heading;

    if (heading->job) {
        if (map_index(&snapshot->seen_jobs, text_of(heading->job), snapshot->jobs.len) ==
            snapshot->jobs.len)
            PUSH(snapshot->jobs, set);
        snapshot->latest = GREATER(snapshot->latest, heading->starttime);
    } else if (attrs_get(heading->attrs, "reservation")) {
        PUSH(snapshot->reservations, set);
    } else if (attrs_get(heading->attrs, "partition_state")) {
        PUSH(snapshot->partitions, set);
    } else if (string_is(attrs_get(heading->attrs, "listing"), "\"licenses\"")) {
        snapshot->licenses = set;
    } else {
        note_switches(snapshot, set);
        gather_add(snapshot->store, &snapshot->gather, set);
    }
}

const char *heading_text(const struct snapshot *snapshot, const struct rset *set, const char *key)
{
    return set ? attr_text(snapshot->store, attrs_get(set->heading.attrs, key)) : NULL;
}

uint64_t heading_number(const struct rset *set, const char *key)
{
    uint64_t number;

    return set && attr_unsigned(attrs_get(set->heading.attrs, key), &number) ? number : 0;
}

const struct rset *snapshot_find(const struct snapshot *snapshot, const struct listed_sets *sets,
                                 const char *key, const char *name)
{
    for (size_t i = 0; name && i < sets->len; i++)
        if (string_is(heading_text(snapshot, sets->at[i], key), name))
            return sets->at[i];
    return NULL;
}

bool reservation_has_flag(const struct rset *reservation, const char *flag)
{
    const char *flags = attrs_get(reservation->heading.attrs, "flags");
    struct text word;

    for (struct text rest = text_of(flags ? flags : ""); text_split(&rest, '"', &word);)
        if (text_is_nocase(word, flag))
            return true;
    return false;
}

double reservation_start(const struct snapshot *snapshot, const struct rset *reservation)
{
    if (!string_is(heading_text(snapshot, reservation, "reservation_state"), "inactive"))
        return snapshot->now;
    return GREATER(reservation->heading.starttime, snapshot->now + 1);
}

double snapshot_end_of(const struct snapshot *snapshot, const struct rset *set)
{
    /* The limit of a suspended job does not run. */
    if (set->heading.expiration <= 0 ||
        string_is(attrs_get(set->heading.attrs, "job_state"), "\"suspended\""))
        return INFINITY;
    return GREATER(set->heading.expiration, snapshot->now + 1);
}

/* Cuts the first stretch off the run, of hosts that are all among the sorted ones or all not. */
static bool take_stretch(struct run *rest, const struct hostlist *hosts, struct run *stretch)
{
    struct span span = run_span(rest);
    const bool among = span.family && hostlist_probe(hosts, &span);

    *stretch = run_slice(*rest, 0, span.count);
    *rest = run_slice(*rest, span.count, rest->count - span.count);
    return among;
}

const struct rset *rset_of_hosts(struct store *store, const struct rset *set,
                                 const struct hostlist *hosts, bool among, struct error *err)
{
    struct rset_draft draft = rset_draft_around(set);

    for (size_t i = 0; i < set->run_count; i++)
        for (struct run rest = set->runs[i], stretch; rest.count;)
            if (take_stretch(&rest, hosts, &stretch) == among)
                PUSH(draft.runs, stretch);
    return rset_assemble(store, &draft, err);
}

bool rset_meets_hosts(const struct rset *set, const struct hostlist *hosts)
{
    for (size_t i = 0; i < set->run_count; i++)
        for (struct run rest = set->runs[i], stretch; rest.count;)
            if (take_stretch(&rest, hosts, &stretch))
                return true;
    return false;
}

static bool has_state(struct store *store, struct node node, const char *states)
{
    SCOPED struct attr_items words = {0};

    attr_items_of(store, node_attr(node.profile, "state"), &words);
    for (size_t i = 0; i < words.len; i++)
        if (text_among(text_of(attr_text(store, words.at[i])), states))
            return true;
    return false;
}

static bool is_only_reserved(struct store *store, struct node node)
{
    static const char reserved[] = "reserved resv maintenance maint";
    SCOPED struct attr_items words = {0};

    attr_items_of(store, node_attr(node.profile, "state"), &words);
    for (size_t i = 0; i < words.len; i++) {
        const struct text word = text_of(attr_text(store, words.at[i]));

        if (state_availability(word) == STATE_UNAVAILABLE && !text_among(word, reserved))
            return false;
    }
    return has_state(store, node, reserved);
}

static struct node reopen(struct store *store, struct node node, bool is_reserved)
{
    static const char *const owners[] = {"mcs_label", "exclusive_user"};
    struct profile profile = *node.profile;

    if (is_reserved && is_only_reserved(store, node)) {
        profile.attrs = attrs_with(store, profile.attrs, "state", NULL);
        profile.attrs = attrs_with(store, profile.attrs, "available", NULL);
    }
    for (size_t i = 0; i < COUNT_OF(owners) && node_is_idle(store, node); i++) {
        const char *owner = attrs_get(profile.attrs, owners[i]);

        if (owner)
            profile.attrs = attrs_with(store, profile.attrs, NODE_OWNER, owner);
        profile.attrs = attrs_with(store, profile.attrs, owners[i], NULL);
    }
    profile.attrs = attrs_with(store, profile.attrs, NODE_MEMORY,
                               as_unsigned(store, node_amount_or_zero(store, node, "memory")));
    return (struct node){profile_make(store, profile), node.holds};
}

static void add_hosts(const struct rset *set, struct hostlist *hosts)
{
    for (size_t i = 0; i < set->run_count; i++)
        if (set->runs[i].family)
            hostlist_add(hosts, run_span(&set->runs[i]));
}

static const struct rset *reopen_all(const struct snapshot *snapshot, const struct rset *nodes,
                                     struct error *err)
{
    struct rset_draft draft = rset_draft_around(nodes);
    SCOPED struct hostlist reserved = {0};

    for (size_t i = 0; i < snapshot->reservations.len; i++)
        if (reservation_start(snapshot, snapshot->reservations.at[i]) <= snapshot->now)
            add_hosts(snapshot->reservations.at[i], &reserved);
    hostlist_sort(&reserved);
    for (size_t i = 0; i < nodes->run_count; i++) {
        for (struct run rest = nodes->runs[i], stretch; rest.count;) {
            const bool is_reserved = take_stretch(&rest, &reserved, &stretch);

            stretch.node = reopen(snapshot->store, stretch.node, is_reserved);
            PUSH(draft.runs, stretch);
        }
    }
    return rset_assemble(snapshot->store, &draft, err);
}

/* Without its jobs, a busy node would pass for an empty one. */
static bool check_busy_nodes(const struct snapshot *snapshot, const struct rset *nodes,
                             struct error *err)
{
    SCOPED struct hostlist used = {0};

    for (size_t i = 0; i < snapshot->jobs.len; i++)
        add_hosts(snapshot->jobs.at[i], &used);
    hostlist_sort(&used);
    const struct rset *others = rset_of_hosts(snapshot->store, nodes, &used, false, err);

    if (!others)
        return false;
    ARRAY_EACH (const struct run, run, others->runs, others->run_count)
        if (has_state(snapshot->store, run->node, "allocated mixed") &&
            node_is_idle(snapshot->store, run->node))
            return FAIL_ON(run, err, ERROR_UNKNOWN,
                           "it is in use, but no listed job runs on it; add scontrol -d show job");
    return true;
}

static bool check_claims(const struct snapshot *snapshot, const struct rset *nodes,
                         struct error *err)
{
    struct pod_claims claims = {0};

    for (size_t i = 0; i < snapshot->jobs.len; i++)
        pod_claims_note(snapshot->store, &claims, snapshot->jobs.at[i]);
    const bool ok = pod_claims_check(snapshot->store, &claims, nodes, err);

    pod_claims_free(&claims);
    return ok;
}

/* Cables join a fabric's switches, though none is within another. So beside a fabric, only Slurm's
 * own topology can say that trees are apart. */
static const struct rset *unite_nodes(struct snapshot *snapshot, struct error *err)
{
    struct store *store = snapshot->store;

    if (snapshot->has_cables && snapshot->topology) {
        const struct rset *marked = rset_mark_trees(store, snapshot->topology, err);

        if (!marked)
            return NULL;
        if (marked != snapshot->topology)
            gather_add(store, &snapshot->gather, marked);
    }
    const struct rset *nodes = gather_finish(store, &snapshot->gather, (struct matching){0}, err);

    snapshot->gather = (struct gather){0};
    return snapshot->has_cables ? nodes : rset_mark_trees(store, nodes, err);
}

bool snapshot_finish(struct snapshot *snapshot, struct error *err)
{
    const struct rset *nodes = unite_nodes(snapshot, err);

    if (!nodes)
        return false;
    if (!nodes->run_count)
        return FAIL(err, "no input lists the cluster's nodes; add scontrol -d show node");
    if (!snapshot->lists_all_jobs && !check_busy_nodes(snapshot, nodes, err))
        return false;
    if (!snapshot->lists_all_jobs && !check_claims(snapshot, nodes, err))
        return false;
    if (snapshot->now <= 0)
        snapshot->now =
            snapshot->latest > 0 ? snapshot->latest : floor(clock_seconds(CLOCK_REALTIME));
    VECTOR_EACH (struct license_use, use, snapshot->license_uses) {
        const size_t job = map_find(&snapshot->seen_jobs, text_of(use->job));

        use->end = job == MAP_ABSENT ? INFINITY : snapshot_end_of(snapshot, snapshot->jobs.at[job]);
    }
    snapshot->nodes = reopen_all(snapshot, nodes, err);
    return snapshot->nodes;
}

void snapshot_free(struct snapshot *snapshot)
{
    rset_draft_free(&snapshot->gather.draft);
    map_free(&snapshot->seen_jobs);
    memory_release(&snapshot->jobs);
    memory_release(&snapshot->partitions);
    memory_release(&snapshot->reservations);
    memory_release(&snapshot->license_uses);
}
