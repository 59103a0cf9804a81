/* Nodes are bought in batches and named in order, while faults strike at random. So a node is held
 * to the way that its neighbours by name are built, and not to the commonest in the cluster. */
#include "ops/outliers.h"

#include "ops/drift_parts.h"
#include "ops/shape_merge.h"
#include "ops/slips.h"

enum {
    FEWEST_PEERS = 3, /* of two nodes, neither is the odd one */
    REACH = 16,       /* the neighbours that count, on each side */
    BATCH = 8,        /* so many like nodes in a row are a model, wherever they are */
    END_BATCH = 3,    /* and so many, unless they interrupt another model */
    OUTNUMBERED = 3,  /* by this factor */
};

/* Like nodes that follow one another among their peers. */
struct stretch {
    size_t first, end; /* of the runs */
    size_t build;      /* the index of a run that is built as these are */
    uint64_t count;
};

/* A way to build a node, and how many nearby have it. */
struct vote {
    size_t build;
    uint64_t count;
};

struct votes {
    struct vote *at;
    size_t len, cap;
};

struct search {
    struct store *store;
    const struct comparison *comparison;
    const char *peer_key;
    struct remarks *remarks;
    struct runs peers; /* in host order */
    VECTOR(struct stretch) stretches;
};

static void put_without_digits(struct buffer *out, const char *text)
{
    for (; *text; text++)
        if (!is_digit(*text))
            put_char(out, *text);
    put_char(out, '\n');
}

static void put_line(struct buffer *out, const char *text)
{
    put_format(out, "%s\n", text ? text : "");
}

static void put_peer_key(void *context, const struct run *run, struct buffer *key)
{
    const struct search *search = context;
    const struct profile *profile = run->node.profile;

    put_u64(key, profile->shape->notes.detail);
    if (search->peer_key) {
        put_line(key, node_attr(profile, search->peer_key));
        return;
    }
    put_line(key, node_attr(profile, "product"));
    if (run->family && run->family->width) {
        put_without_digits(key, run->family->prefix);
        put_without_digits(key, run->family->suffix);
    }
}

static void compare_builds(const struct search *search, struct node expected, struct node found,
                           struct findings *findings)
{
    findings->len = 0;
    compare_hardware(search->store, search->comparison, expected, found, findings);
    drift_links(search->store, search->comparison, expected.profile, found.profile, findings);
}

static bool built_alike(const struct search *search, struct node a, struct node b)
{
    SCOPED struct findings findings = {0};

    if (a.profile == b.profile)
        return true;
    /* A node that did not report its memory must not join two builds into one. */
    if (!shape_type(a.profile->shape, "memory") != !shape_type(b.profile->shape, "memory") ||
        a.profile->shape->notes.unseen != b.profile->shape->notes.unseen)
        return false;
    compare_builds(search, a, b, &findings);
    return !findings.len;
}

/* Only a build that is within reach can matter, which keeps the search linear. */
static size_t build_of(const struct search *search, size_t run)
{
    size_t count = search->stretches.len;

    for (size_t back = 1; back <= LESSER(count, 2 * (size_t)REACH); back++) {
        size_t build = search->stretches.at[count - back].build;

        if (built_alike(search, search->peers.at[build].node, search->peers.at[run].node))
            return build;
    }
    return run;
}

static void find_stretches(struct search *search)
{
    search->stretches.len = 0;
    for (size_t i = 0; i < search->peers.len; i++) {
        size_t build = build_of(search, i);

        if (!search->stretches.len || LAST(search->stretches).build != build)
            PUSH(search->stretches, (struct stretch){.first = i, .build = build});
        LAST(search->stretches).end = i + 1;
        LAST(search->stretches).count += search->peers.at[i].count;
    }
}

static void vote(struct votes *votes, size_t build, uint64_t count)
{
    for (size_t i = 0; i < votes->len; i++) {
        if (votes->at[i].build == build) {
            votes->at[i].count += count;
            return;
        }
    }
    PUSH(*votes, (struct vote){build, count});
}

/* The first vote is for the stretch's own build. */
static void poll_neighbours(const struct search *search, size_t at, struct votes *votes)
{
    const struct stretch *all = search->stretches.at;

    vote(votes, all[at].build, all[at].count);
    for (uint64_t i = at, left = REACH; left && i-- > 0; left -= LESSER(left, all[i].count))
        vote(votes, all[i].build, LESSER(left, all[i].count));
    for (uint64_t i = at, left = REACH; left && ++i < search->stretches.len;
         left -= LESSER(left, all[i].count))
        vote(votes, all[i].build, LESSER(left, all[i].count));
}

static bool is_batch(const struct search *search, size_t at)
{
    const struct stretch *all = search->stretches.at;
    bool interrupts =
        at > 0 && at + 1 < search->stretches.len && all[at - 1].build == all[at + 1].build;

    return all[at].count >= (interrupts ? BATCH : END_BATCH);
}

static const char *first_attr(const struct shape *shape, const char *type, const char *key)
{
    const struct shape_type *all = shape_type(shape, type);

    return all ? attrs_get(shape->resources[all->by_id[0]].attrs, key) : NULL;
}

/* No fault adds cores or exchanges a processor for one of another size, and none gives the same
 * surplus to several nodes. */
static bool is_other_model(const struct shape *usual, const struct shape *own, uint64_t count,
                           const struct findings *findings)
{
    uint32_t cores = shape_total(own, "core"), usual_cores = shape_total(usual, "core");
    bool only_more = true;

    for (size_t i = 0; i < findings->len; i++)
        only_more = only_more && findings->at[i].kind == FINDING_EXTRA &&
                    !string_is(findings->at[i].type, "pu"); /* that is a BIOS setting */
    return cores > usual_cores || (count > 1 && only_more) ||
           (cores < usual_cores &&
            first_attr(own, "socket", "model") != first_attr(usual, "socket", "model"));
}

/* Of the builds that outnumber the stretch's own, the most like it; NULL if it is not odd. */
static const struct run *usual_build(const struct search *search, size_t at)
{
    struct node own = search->peers.at[search->stretches.at[at].first].node;
    SCOPED struct votes votes = {0};
    SCOPED struct findings findings = {0};
    const struct vote *best = NULL;
    size_t fewest = SIZE_MAX;

    if (is_batch(search, at))
        return NULL;
    poll_neighbours(search, at, &votes);
    uint64_t alike = votes.at[0].count, needed = alike == 1 ? 2 : alike * OUTNUMBERED;

    for (const struct vote *next = votes.at + 1; next < votes.at + votes.len; next++) {
        if (next->count < needed)
            continue;
        compare_builds(search, search->peers.at[next->build].node, own, &findings);
        if (findings.len && (!best || findings.len < fewest ||
                             (findings.len == fewest && next->count > best->count))) {
            best = next;
            fewest = findings.len;
        }
    }
    if (!best)
        return NULL;
    const struct run *usual = &search->peers.at[best->build];

    compare_builds(search, usual->node, own, &findings);
    return is_other_model(usual->node.profile->shape, own.profile->shape, alike, &findings) ? NULL
                                                                                            : usual;
}

static void find_odd_builds(struct search *search)
{
    SCOPED struct findings findings = {0};

    find_stretches(search);
    for (size_t at = 0; at < search->stretches.len; at++) {
        const struct stretch *stretch = &search->stretches.at[at];
        const struct run *usual = usual_build(search, at);

        for (size_t i = stretch->first; usual && i < stretch->end; i++) {
            compare_builds(search, usual->node, search->peers.at[i].node, &findings);
            remarks_add_all(search->remarks, &findings, &search->peers.at[i]);
        }
    }
}

/* One trait of the like parts in one place of like machines. It has no padding. */
struct question {
    const char *cpu, *type, *place, *model;
    const struct trait *trait;
};

struct tally {
    const char *leader;
    uint64_t lead, agreeing, total;
};

struct poll {
    struct store *questions;
    VECTOR(struct tally) tallies;
};

/* A majority, if there is one, is the value that is left when unlike ones cancel in pairs. */
enum round { ROUND_ELECT, ROUND_COUNT, ROUND_JUDGE };

static struct tally *tally_of(struct poll *poll, const struct shape *shape, uint32_t index,
                              const struct trait *trait)
{
    const struct resource *part = &shape->resources[index];
    const char *id = attrs_get(part->attrs, "pci_id");
    struct question question = {first_attr(shape, "socket", "model"), part->type, device_key(part),
                                id ? id : attrs_get(part->attrs, "model"), trait};
    size_t number = store_number(poll->questions, BYTES_OF(question), poll->tallies.len);

    while (number >= poll->tallies.len)
        PUSH(poll->tallies, (struct tally){0});
    return &poll->tallies.at[number];
}

static void elect(struct tally *tally, const char *value, uint64_t count)
{
    tally->total += count;
    if (value == tally->leader) {
        tally->lead += count;
    } else if (count <= tally->lead) {
        tally->lead -= count;
    } else {
        tally->leader = value;
        tally->lead = count - tally->lead;
    }
}

static void poll_run(const struct search *search, struct poll *poll, enum round round,
                     const struct run *run)
{
    const struct profile *profile = run->node.profile;
    SCOPED struct deviations deviations = {0};
    SCOPED struct findings findings = {0};

    for (const struct shape_type *type = profile->shape->types;
         type < profile->shape->types + profile->shape->type_count; type++) {
        uint32_t count = is_part(&profile->shape->resources[type->by_id[0]]) ? type->count : 0;

        for (const uint32_t *index = type->by_id; index < type->by_id + count; index++) {
            for (const struct trait *trait = part_traits; trait->key; trait++) {
                const char *value = part_value(profile, *index, trait->key);
                struct tally *tally = value ? tally_of(poll, profile->shape, *index, trait) : NULL;

                if (tally && round == ROUND_ELECT)
                    elect(tally, value, run->count);
                else if (tally && round == ROUND_COUNT)
                    tally->agreeing += value == tally->leader ? run->count : 0;
                else if (tally && tally->agreeing * 3 >= tally->total * 2)
                    deviation_check(search->store, search->comparison, profile, *index, trait,
                                    tally->leader, &deviations);
            }
        }
    }
    deviations_report(search->store, &deviations, &findings);
    remarks_add_all(search->remarks, &findings, run);
}

/* Firmware and link speeds should be the same throughout, so here all peers have a say. */
static void find_odd_traits(const struct search *search)
{
    struct poll poll = {.questions = store_create()};

    for (int round = ROUND_ELECT; round <= ROUND_JUDGE; round++)
        for (size_t i = 0; i < search->peers.len; i++)
            poll_run(search, &poll, (enum round)round, &search->peers.at[i]);
    store_destroy(poll.questions);
    memory_release(&poll.tallies);
}

/* False if there are too few peers to tell. */
static bool search_group(struct search *search, const struct run *runs, const struct groups *groups,
                         size_t first)
{
    uint64_t count = 0;
    size_t at = first;

    search->peers.len = 0;
    do {
        PUSH(search->peers, runs[at]);
        count += runs[at].count;
    } while ((at = groups->next[at]));
    if (count < FEWEST_PEERS)
        return false;
    find_odd_builds(search);
    find_odd_traits(search);
    return true;
}

bool outliers_find(struct store *store, const struct comparison *comparison, const char *peer_key,
                   const struct rset *set, struct remarks *remarks, struct error *err)
{
    struct search search = {
        .store = store, .comparison = comparison, .peer_key = peer_key, .remarks = remarks};
    SCOPED struct runs described = {0};
    struct groups groups = {0};
    bool any_key = !peer_key, any_peers = false;

    for (const struct run *run = set->runs; run < set->runs + set->run_count; run++) {
        any_key = any_key || node_attr(run->node.profile, peer_key);
        if (run->node.profile->shape)
            PUSH(described, *run);
        else
            remarks_add(remarks,
                        (struct finding){FINDING_UNSURE, "node",
                                         "node not checked: the set does not describe the machine"},
                        run);
    }
    if (!described.len)
        return FAIL(err, "cannot compare: the set describes no machine");
    if (!any_key)
        return slips_in_attr(set, peer_key, err) &&
               FAIL(err, "no node has the attribute \"%s\"", peer_key);
    SORT(described, runs_by_host);
    runs_group(described.at, described.len, put_peer_key, &search, &groups);
    for (size_t i = 0; i < groups.first.len; i++)
        any_peers = search_group(&search, described.at, &groups, groups.first.at[i]) || any_peers;
    groups_free(&groups);
    memory_release(&search.peers);
    memory_release(&search.stretches);
    return any_peers || FAIL(err, "cannot compare: no node has two peers");
}
