/* A mistyped condition fits no job, and a more general rate then applies in its place. */
#include "jobs/usage/rates.h"

#include "base/spelling.h"

#include <ctype.h>

/* The values that the jobs have for one condition. */
struct values {
    VECTOR(const char *) all;
    VECTOR(const char *) unnamed; /* by any rate */
    struct map seen;
};

static bool is_named(const struct rates *rates, size_t condition, const char *value)
{
    VECTOR_EACH (const struct price, rate, rates->rows)
        if (rate->conditions[condition] &&
            text_is_nocase(text_of(value), rate->conditions[condition]))
            return true;
    return false;
}

static void add_value(struct values *values, const struct rates *rates, size_t condition,
                      const char *value)
{
    if (!value[0] || !map_add(&values->seen, text_of(value)))
        return;
    PUSH(values->all, value);
    if (!is_named(rates, condition, value))
        PUSH(values->unnamed, value);
}

static void gather(struct values *values, const struct rates *rates, const struct usage *usage,
                   size_t condition)
{
    if (condition == RATE_GPU_TYPE) {
        for (size_t i = 0; i < usage->gpu_types.len; i++)
            add_value(values, rates, condition, usage->gpu_types.at[i]);
    } else if (rates->depends_on[condition]) {
        VECTOR_EACH (const struct usage_line, line, usage->lines)
            add_value(values, rates, condition,
                      usage_value(usage, line, (enum usage_key)condition));
    }
}

static bool has_value(const struct values *values, const char *value)
{
    for (size_t i = 0; i < values->all.len; i++)
        if (text_is_nocase(text_of(values->all.at[i]), value))
            return true;
    return false;
}

/* Names such as a100 and h100, or lab1 and lab12, are close by design. */
static bool are_of_one_series(const char *a, const char *b)
{
    if (tolower((unsigned char)*a) != tolower((unsigned char)*b))
        return true;
    for (;; a++, b++) {
        a += strspn(a, "0123456789");
        b += strspn(b, "0123456789");
        if (!*a || tolower((unsigned char)*a) != tolower((unsigned char)*b))
            return !*a && !*b;
    }
}

/* What follows the word in the name, or NULL. nvidia_a100_80gb has the word a100. */
static const char *after_word(const char *name, const char *word)
{
    for (const char *at = name; (at = strcasestr(at, word)); at++) {
        const char *after = at + strlen(word);

        if ((at == name || !isalnum((unsigned char)at[-1])) && !isalnum((unsigned char)*after))
            return after;
    }
    return NULL;
}

/* A rate with more after the jobs' type may be for a partition of that card. */
static bool may_name_one_gpu(const char *of_rate, const char *of_jobs)
{
    const char *more = after_word(of_rate, of_jobs);

    return (more && !*more) || after_word(of_jobs, of_rate);
}

static const char *likely_meant(const struct values *values, size_t condition, const char *value)
{
    struct guess guess = {.word = text_of(value)};

    for (size_t i = 0; i < values->unnamed.len; i++) {
        const char *other = values->unnamed.at[i];

        if (condition == RATE_GPU_TYPE && may_name_one_gpu(value, other))
            return other;
        if (!are_of_one_series(value, other))
            guess_consider(&guess, other);
    }
    return guess.best;
}

static bool check_condition(const struct rates *rates, const struct values *values,
                            size_t condition, struct error *err)
{
    const char *key = usage_key_names[condition == RATE_GPU_TYPE ? USAGE_GPU_TYPE : condition];
    const struct price *first = NULL;
    size_t count = 0;

    VECTOR_EACH (const struct price, rate, rates->rows) {
        const char *value = rate->conditions[condition];

        if (!value || has_value(values, value))
            continue;
        if (condition == RATE_GPU_TYPE && text_is_nocase(text_of(value), UNTYPED_GPU))
            continue;
        const char *meant = likely_meant(values, condition, value);

        if (meant)
            return FAIL(err,
                        "%s:%zu: no job has the %s %.40s; did you mean %.40s? If not, give that a "
                        "rate of its own",
                        rates->name, rate->line, key, value, meant);
        if (!count++)
            first = rate;
    }
    if (count == 1)
        error_warn(err, "%s:%zu: no job has the %s %.40s", rates->name, first->line, key,
                   first->conditions[condition]);
    if (count > 1)
        error_warn(err, "%s:%zu: no job has the %s %.40s; in all, %zu rates fit no job's %s",
                   rates->name, first->line, key, first->conditions[condition], count, key);
    return true;
}

static void warn_of_untyped_gpus(const struct rates *rates, const struct usage *usage,
                                 struct error *err)
{
    VECTOR_EACH (const struct usage_line, line, usage->lines) {
        const struct price *rate = rates_in_doubt(rates, usage, line);

        if (!rate)
            continue;
        error_warn(err,
                   "%s:%zu: GPUs of no recorded type may be %.40s, so their cost is unknown; dump "
                   "the jobs with their types, or add a rate for gpu:" UNTYPED_GPU,
                   rates->name, rate->line, rate->conditions[RATE_GPU_TYPE]);
        return;
    }
}

bool rates_check(const struct rates *rates, const struct usage *usage, struct error *err)
{
    bool ok = true;

    for (size_t condition = 0; ok && condition < RATE_CONDITIONS; condition++) {
        struct values values = {0};

        gather(&values, rates, usage, condition);
        ok = !values.all.len || check_condition(rates, &values, condition, err);
        memory_release((void *)&values.all);
        memory_release((void *)&values.unnamed);
        map_free(&values.seen);
    }
    if (ok)
        warn_of_untyped_gpus(rates, usage, err);
    return ok;
}
