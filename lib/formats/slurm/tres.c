#include "formats/slurm/tres.h"

#include "formats/slurm/values.h"

#define TYPED_GPU "gres/gpu:"

struct item {
    struct text name, value;
};

NAMED_VECTOR(items, struct item);

/* Takes the next NAME=VALUE. The value's `at` is NULL if there is no "=". */
static inline bool next_item(struct text *list, struct item *item)
{
    if (!text_split(list, ',', &item->name))
        return false;
    struct text whole = item->name;
    size_t len = 0;

    if (whole.len && (is_space(whole.at[0]) || is_space(whole.at[whole.len - 1])))
        whole = text_trim(whole);
    /* A name is too short to repay a call of memchr. */
    while (len < whole.len && whole.at[len] != '=')
        len++;
    item->name = (struct text){whole.at, len};
    item->value = len < whole.len ? text_from(whole, len + 1) : (struct text){0};
    return true;
}

/* NULL for a resource that struct tres leaves out. */
static inline double *slot_of(struct tres *tres, struct text name)
{
    if (text_is(name, "cpu"))
        return &tres->cpus;
    if (text_is(name, "mem"))
        return &tres->memory;
    if (text_is(name, "node"))
        return &tres->nodes;
    if (text_is(name, "gres/gpu"))
        return &tres->gpus;
    return text_is(name, "energy") ? &tres->energy : NULL;
}

bool tres_parse(struct text text, double memory_unit, struct tres *tres)
{
    struct item item = {0};
    double typed_gpus = 0;

    *tres = (struct tres){UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN};
    if (!text.len)
        return true;
    while (next_item(&text, &item)) {
        double *slot = slot_of(tres, item.name), amount;

        if (!item.value.at)
            return false;
        if (!slot && !text_starts(item.name, TYPED_GPU))
            continue;
        /* In a list of what was used, "cpu" is a time. */
        if (slot == &tres->cpus && item.value.len > 2 &&
            duration_parse(item.value, DURATION_SLURM, &amount))
            continue;
        if (!slurm_amount(item.value, UNITS_USUAL, &amount) || (slot && is_known(*slot)))
            return false;
        if (slot == &tres->memory && is_digit(item.value.at[item.value.len - 1]))
            amount *= memory_unit;
        /* Slurm's own "no value" is close to 2^64. */
        if (amount > JOB_NUMBER_LIMIT)
            continue;
        if (slot)
            *slot = amount;
        else
            typed_gpus = fmin(typed_gpus + amount, JOB_NUMBER_LIMIT);
    }
    /* Typed GPUs repeat the total, where a site tracks both. */
    if (!is_known(tres->gpus))
        tres->gpus = typed_gpus;
    return true;
}

static int by_name(const void *a, const void *b)
{
    return text_compare(((const struct item *)a)->name, ((const struct item *)b)->name);
}

static struct text join_items(struct store *store, const struct items *items)
{
    SCOPED struct buffer out = {0};

    for (size_t i = 0; i < items->len; i++) {
        if (i)
            put_char(&out, ',');
        put_text(&out, items->at[i].name);
        put_char(&out, '=');
        put_text(&out, items->at[i].value);
    }
    return atom_text(atom(store, buffer_text(&out)));
}

/* A site may track only some of its types, and those say nothing of a job's other GPUs. */
static struct text gpu_types(struct store *store, const struct items *items, double gpus)
{
    SCOPED struct buffer types = {0};
    double typed = 0, count;

    VECTOR_EACH (const struct item, item, *items) {
        if (!text_starts(item->name, TYPED_GPU) || !slurm_amount(item->value, UNITS_USUAL, &count))
            continue;
        put_separator(&types, ",");
        put_text(&types, text_from(item->name, strlen(TYPED_GPU)));
        typed += count;
    }
    if (!types.len || typed != gpus)
        return (struct text){0};
    return atom_text(atom(store, buffer_text(&types)));
}

void job_take_tres(struct job *job, struct store *store, struct text list)
{
    SCOPED struct items others = {0};
    struct item item = {0};
    double billing;

    while (list.len && next_item(&list, &item)) {
        if (!item.name.len || !item.value.len)
            continue;
        if (text_is(item.name, "billing")) {
            if (slurm_amount(item.value, UNITS_USUAL, &billing) && billing <= JOB_NUMBER_LIMIT)
                job->billing = billing;
        } else if (!slot_of(&(struct tres){0}, item.name) && !text_is(item.value, "0")) {
            PUSH(others, item);
        }
    }
    if (!others.len)
        return;
    /* The table and the JSON list them in different orders. */
    SORT(others, by_name);
    job->tres = join_items(store, &others);
    job->gpu_type = gpu_types(store, &others, job->gpus);
}

void job_take_requested_tres(struct job *job, struct store *store, struct text list)
{
    struct job asked = job_blank;
    struct tres counts;

    if (!job->gpu_type.len || text_ends(list, "+"))
        return;
    if (!tres_parse(list, 1, &counts) || !is_known(counts.gpus))
        return;
    asked.gpus = counts.gpus;
    job_take_tres(&asked, store, list);
    if (!asked.gpu_type.len)
        job->requested_gpu_type = text_of(ANY_GPU_TYPE);
    else if (text_compare(asked.gpu_type, job->gpu_type))
        job->requested_gpu_type = asked.gpu_type;
}
