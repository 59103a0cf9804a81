#include "sets/model/runs.h"

#include "base/limits.h"

#include <inttypes.h>

static bool follows(const struct run *a, const struct run *b)
{
    if (!node_equal(a->node, b->node) || a->multirank || b->multirank)
        return false;
    if (a->family != b->family || (a->family && a->first + a->count != b->first))
        return false;
    const uint32_t next_rank = a->rank == NO_RANK ? NO_RANK : a->rank + a->count;

    return b->rank == next_rank && b->count <= UINT32_MAX - a->count;
}

/* Apart from runs_add, which the compiler would otherwise make copy each run field by field. */
__attribute__((noinline)) static void add_singly(struct runs *runs, const struct run *run)
{
    for (uint32_t i = 0; i < run->count; i++)
        PUSH(*runs, run_slice(*run, i, 1));
}

void runs_add(struct runs *runs, struct run run)
{
    if (!run.node.holds || !run.count)
        return;
    if (run.multirank)
        add_singly(runs, &run);
    else if (runs->len && follows(&LAST(*runs), &run))
        LAST(*runs).count += run.count;
    else
        PUSH(*runs, run);
}

void runs_add_group(struct runs *runs, const struct hostlist *hosts, const struct idset *ranks,
                    struct run like)
{
    struct idset_walk walk = {.set = ranks};
    struct span span = {0};
    uint64_t ranks_left = 0;
    size_t next = 0;

    for (;;) {
        if (hosts && !span.count && next < hosts->len)
            span = hosts->at[next++];
        if (!ranks_left && idset_next_range(&walk))
            ranks_left = walk.last - walk.first + 1;
        uint64_t count = hosts ? span.count : ranks_left;

        if (ranks)
            count = LESSER(count, ranks_left);

        if (!count)
            return;
        count = LESSER(count, UINT32_MAX);
        like.family = span.family;
        like.first = hosts ? span.first : 0;
        like.rank = ranks ? (uint32_t)(walk.last + 1 - ranks_left) : NO_RANK;
        like.count = (uint32_t)count;
        runs_add(runs, like);
        span.first += count;
        span.count -= hosts ? count : 0;
        ranks_left -= ranks ? count : 0;
    }
}

bool runs_check_limit(const struct runs *runs, struct error *err)
{
    return runs->len <= LIMIT_HOSTS ||
           INVALID(err, "the lines so far name more than the limit of %" PRIu64 " hosts",
                   LIMIT_HOSTS);
}

int runs_by_host(const void *left, const void *right)
{
    const struct run *a = left, *b = right;

    if (!a->family != !b->family)
        return a->family ? -1 : 1;
    if (a->family != b->family)
        return family_compare(a->family, b->family);
    return a->first != b->first ? ORDER(a->first, b->first) : ORDER(a->rank, b->rank);
}

int runs_by_rank(const void *left, const void *right)
{
    const struct run *a = left, *b = right;

    return a->rank != b->rank ? ORDER(a->rank, b->rank) : runs_by_host(a, b);
}

int runs_by_order(const void *left, const void *right)
{
    return ORDER(((const struct run *)left)->order, ((const struct run *)right)->order);
}

static bool has_key(const struct run *run, enum run_key key)
{
    return key == KEY_HOST ? run->family != NULL : run->rank != NO_RANK;
}

/* How many nodes of a come before b's first; at least a->count if the two do not overlap. */
static uint64_t lead(const struct run *a, const struct run *b, enum run_key key)
{
    if (!has_key(a, key) || !has_key(b, key) || (key == KEY_HOST && a->family != b->family))
        return UINT64_MAX;
    return key == KEY_HOST ? b->first - a->first : b->rank - a->rank;
}

/* Resolves the runs from *next on, for as long as they overlap. */
static bool overlay_pile(const struct runs *in, size_t *next, enum run_key key, overlay_fn *resolve,
                         void *context, struct runs *out, struct error *err)
{
    SCOPED struct runs active = {0};
    SCOPED struct runs stack = {0};

    PUSH(active, in->at[*next]);
    for (++*next; active.len;) {
        for (; *next < in->len && !lead(active.at, &in->at[*next], key); ++*next)
            PUSH(active, in->at[*next]);
        uint64_t count = *next < in->len ? lead(active.at, &in->at[*next], key) : UINT64_MAX;
        size_t left = 0;

        SORT(active, runs_by_order);
        for (size_t i = 0; i < active.len; i++)
            count = LESSER(count, active.at[i].count);
        stack.len = 0;
        for (size_t i = 0; i < active.len; i++) {
            PUSH(stack, run_slice(active.at[i], 0, count));
            if (active.at[i].count > count)
                active.at[left++] = run_slice(active.at[i], count, active.at[i].count - count);
        }
        active.len = left;
        if (stack.len == 1)
            PUSH(*out, stack.at[0]);
        else if (!resolve(context, stack.at, stack.len, out, err))
            return false;
    }
    return true;
}

bool runs_overlay(struct runs *runs, enum run_key key, overlay_fn *resolve, void *context,
                  struct error *err)
{
    struct runs out = {0};
    size_t next = 1;
    bool ok = true;

    SORT(*runs, key == KEY_HOST ? runs_by_host : runs_by_rank);
    while (next < runs->len &&
           lead(&runs->at[next - 1], &runs->at[next], key) >= runs->at[next - 1].count)
        next++;
    if (next >= runs->len)
        return true;
    for (next = 0; ok && next < runs->len;) {
        const struct run *run = &runs->at[next];

        if (next + 1 < runs->len && lead(run, run + 1, key) < run->count) {
            ok = overlay_pile(runs, &next, key, resolve, context, &out, err);
        } else {
            PUSH(out, *run);
            next++;
        }
    }
    memory_release(runs);
    *runs = out;
    return ok;
}

void put_run_name(struct buffer *out, const struct run *run)
{
    if (run->family)
        put_host(out, run->family, run->first);
    else
        put_format(out, "rank %u", run->rank);
}

bool run_blame(const struct run *run, struct error *err)
{
    SCOPED struct buffer name = {0};

    put_run_name(&name, run);
    return FAIL_IN(err, "%s: ", buffer_string(&name));
}
