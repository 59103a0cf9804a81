/* One tree holds all the jobs, and one more for each width holds the jobs of that width. */
#include "jobs/simulate/queue.h"

#include "jobs/simulate/job_tree.h"

#include <stdlib.h>

struct width {
    double cores;
    struct job_node *root;
};

struct entry {
    struct entry *before, *after; /* in a ring, in order; NULL once it has left */
    struct job_node in_all, in_width;
    double cores;
};

struct queue {
    VECTOR(struct entry *) entries; /* by job; NULL for a slot that was never here */
    struct arena arena;
    struct job_node *root;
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
static size_t job_after(const struct queue *queue, const struct job_node *after)
{
    size_t next = NO_JOB;

    for (const struct job_node *item = queue->root; item;) {
        if (job_node_precedes(after, item)) {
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
    const struct job_node item = job_node_of(job, waiting.sequence, waiting.estimate);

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
    queue->root = job_tree_with(queue->root, &entry->in_all);
    queue->widths.at[index].root = job_tree_with(queue->widths.at[index].root, &entry->in_width);
}

void queue_remove(struct queue *queue, size_t job)
{
    struct entry *entry = queue->entries.at[job];
    size_t index = width_index(queue, entry->cores);
    struct width *width = &queue->widths.at[index];

    entry->before->after = entry->after;
    entry->after->before = entry->before;
    entry->before = entry->after = NULL;
    queue->root = job_tree_without(queue->root, &entry->in_all);
    width->root = job_tree_without(width->root, &entry->in_width);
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
    return job_node_precedes(&queue->entries.at[a]->in_all, &other->entries.at[b]->in_all);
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
    const struct job_node *after, *best;
    double now, room;
};

static bool ends_in_time(const struct fit_search *search, double estimate)
{
    return planned_end(search->now, estimate) <= search->room;
}

/* The first item between after and best that ends in time. */
static const struct job_node *first_fit(const struct fit_search *search,
                                        const struct job_node *tree)
{
    for (; tree && ends_in_time(search, tree->shortest); tree = tree->right) {
        if (search->after && !job_node_precedes(search->after, tree))
            continue;
        const struct job_node *found = first_fit(search, tree->left);

        if (found || (search->best && job_node_precedes(search->best, tree)))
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
        const struct job_node *found = first_fit(&search, width->root);

        if (found)
            search.best = found;
    }
    return search.best ? search.best->job : NO_JOB;
}
