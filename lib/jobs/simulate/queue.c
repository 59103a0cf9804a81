/* One treap holds all the jobs, and one more for each width holds the jobs of that width. */
#include "jobs/simulate/queue.h"

#include <stdlib.h>

struct item {
    size_t job, sequence;
    struct item *left, *right;
    double estimate;
    double shortest; /* estimate in this subtree */
    struct queue_rank rank;
    uint32_t weight; /* no child's is greater */
};

struct width {
    double cores;
    struct item *root;
};

struct entry {
    struct entry *before, *after; /* in a ring, in order; NULL once it has left */
    struct item in_all, in_width;
    double cores;
};

struct queue {
    VECTOR(struct entry *) entries; /* by job; NULL for a slot that was never here */
    struct arena arena;
    struct item *root;
    struct entry ring;           /* lies between the last job and the first */
    VECTOR(struct width) widths; /* that have a job, narrowest first */
};

struct queue *queue_create(void)
{
    struct queue *queue = memory_array(1, sizeof *queue);

    queue->ring.before = queue->ring.after = &queue->ring;
    queue->ring.in_all.job = NO_JOB;
    return queue;
}

void queue_destroy(struct queue *queue)
{
    arena_free(&queue->arena);
    free(queue->entries.at);
    free(queue->widths.at);
    free(queue);
}

static struct entry *entry_for(struct queue *queue, size_t job)
{
    while (queue->entries.len <= job)
        PUSH(queue->entries, NULL);
    if (!queue->entries.at[job])
        queue->entries.at[job] = arena_take(&queue->arena, sizeof(struct entry));
    return queue->entries.at[job];
}

static bool precedes(const struct item *a, const struct item *b)
{
    if (a->rank.number != b->rank.number)
        return a->rank.number < b->rank.number;
    const int order = rank_compare(&a->rank, &b->rank);

    return order ? order < 0 : a->sequence < b->sequence;
}

static struct item *summed_up(struct item *item)
{
    item->shortest = item->estimate;
    if (item->left)
        item->shortest = LESSER(item->shortest, item->left->shortest);
    if (item->right)
        item->shortest = LESSER(item->shortest, item->right->shortest);
    return item;
}

static void split(struct item *tree, const struct item *at, struct item **before,
                  struct item **after)
{
    if (!tree) {
        *before = *after = NULL;
    } else if (precedes(tree, at)) {
        split(tree->right, at, &tree->right, after);
        *before = summed_up(tree);
    } else {
        split(tree->left, at, before, &tree->left);
        *after = summed_up(tree);
    }
}

static struct item *joined(struct item *before, struct item *after)
{
    if (!before || !after)
        return before ? before : after;
    if (before->weight > after->weight) {
        before->right = joined(before->right, after);
        return summed_up(before);
    }
    after->left = joined(before, after->left);
    return summed_up(after);
}

static struct item *with(struct item *tree, struct item *item)
{
    if (!tree || item->weight > tree->weight) {
        split(tree, item, &item->left, &item->right);
        return summed_up(item);
    }
    struct item **side = precedes(item, tree) ? &tree->left : &tree->right;

    *side = with(*side, item);
    return summed_up(tree);
}

static struct item *without(struct item *tree, const struct item *item)
{
    if (tree == item)
        return joined(tree->left, tree->right);
    struct item **side = precedes(item, tree) ? &tree->left : &tree->right;

    *side = without(*side, item);
    return summed_up(tree);
}

/* Where that width is, or belongs. */
static size_t width_index(const struct queue *queue, double cores)
{
    size_t low = 0, high = queue->widths.len;

    while (low < high) {
        size_t middle = (low + high) / 2;

        if (queue->widths.at[middle].cores < cores)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The first that ranks after the item, or NO_JOB. */
static size_t job_after(const struct queue *queue, const struct item *after)
{
    size_t next = NO_JOB;

    for (const struct item *item = queue->root; item;) {
        if (precedes(after, item)) {
            next = item->job;
            item = item->left;
        } else {
            item = item->right;
        }
    }
    return next;
}

void queue_update(struct queue *queue, size_t job, struct waiting waiting)
{
    queue->entries.at[job]->in_all.rank = waiting.rank;
    queue->entries.at[job]->in_width.rank = waiting.fill_rank;
}

void queue_add(struct queue *queue, size_t job, struct waiting waiting)
{
    size_t index = width_index(queue, waiting.cores);
    struct entry *entry = entry_for(queue, job);
    struct item item = {.estimate = waiting.estimate,
                        .sequence = waiting.sequence,
                        .job = job,
                        .weight = (uint32_t)hash_bytes(&waiting.sequence, sizeof waiting.sequence)};

    if (index == queue->widths.len || queue->widths.at[index].cores != waiting.cores) {
        PUSH(queue->widths, (struct width){0});
        struct width *place = &queue->widths.at[index];

        memmove(place + 1, place, (queue->widths.len - 1 - index) * sizeof *place);
        *place = (struct width){waiting.cores, NULL};
    }
    entry->cores = waiting.cores;
    entry->in_all = entry->in_width = item;
    queue_update(queue, job, waiting);
    const size_t next = job_after(queue, &entry->in_all);

    entry->after = next == NO_JOB ? &queue->ring : queue->entries.at[next];
    entry->before = entry->after->before;
    entry->before->after = entry->after->before = entry;
    queue->root = with(queue->root, &entry->in_all);
    queue->widths.at[index].root = with(queue->widths.at[index].root, &entry->in_width);
}

void queue_remove(struct queue *queue, size_t job)
{
    struct entry *entry = queue->entries.at[job];
    size_t index = width_index(queue, entry->cores);
    struct width *width = &queue->widths.at[index];

    entry->before->after = entry->after;
    entry->after->before = entry->before;
    entry->before = entry->after = NULL;
    queue->root = without(queue->root, &entry->in_all);
    width->root = without(width->root, &entry->in_width);
    if (!width->root)
        memmove(width, width + 1, (--queue->widths.len - index) * sizeof *width);
}

void queue_list(const struct queue *queue, struct job_slots *list)
{
    for (size_t job = NO_JOB; (job = queue_next(queue, job)) != NO_JOB;)
        PUSH(*list, job);
}

bool queue_precedes_in(const struct queue *queue, size_t a, const struct queue *other, size_t b)
{
    return precedes(&queue->entries.at[a]->in_all, &other->entries.at[b]->in_all);
}

bool queue_precedes(const struct queue *queue, size_t a, size_t b)
{
    return queue_precedes_in(queue, a, queue, b);
}

size_t queue_next(const struct queue *queue, size_t after)
{
    const struct entry *entry = after == NO_JOB ? &queue->ring : queue->entries.at[after];

    if (!entry->after)
        return job_after(queue, &entry->in_all);
    __builtin_prefetch(entry->after->after); /* a walk through the queue is there next */
    return entry->after->in_all.job;
}

struct fit_search {
    const struct item *after, *best;
    double now, room;
};

static bool ends_in_time(const struct fit_search *search, double estimate)
{
    return planned_end(search->now, estimate) <= search->room;
}

/* The first item between after and best that ends in time. */
static const struct item *first_fit(const struct fit_search *search, const struct item *tree)
{
    for (; tree && ends_in_time(search, tree->shortest); tree = tree->right) {
        if (search->after && !precedes(search->after, tree))
            continue;
        const struct item *found = first_fit(search, tree->left);

        if (found || (search->best && precedes(search->best, tree)))
            return found;
        if (ends_in_time(search, tree->estimate))
            return tree;
    }
    return NULL;
}

size_t queue_next_fit(const struct queue *queue, size_t after, struct sim_machine *machine,
                      double now)
{
    struct fit_search search = {after == NO_JOB ? NULL : &queue->entries.at[after]->in_width, NULL,
                                now, INFINITY};

    for (size_t i = 0; i < queue->widths.len && search.room > now; i++) {
        const struct width *width = &queue->widths.at[i];

        /* The room for a narrower job rules most widths out, without asking the machine. */
        if (!ends_in_time(&search, width->root->shortest))
            continue;
        search.room = machine->ops->room(machine, now, width->cores);
        const struct item *found = first_fit(&search, width->root);

        if (found)
            search.best = found;
    }
    return search.best ? search.best->job : NO_JOB;
}
