#include "simulate/scenarios.h"

#include "io/json.h"
#include "jobs/keys.h"
#include "jobs/simulate/order_own.h"

#define LEAST_LOAD 0.001
#define MOST_LOAD 1000.0

const char *const correction_names[] = {
    [CORRECT_TO_LIMIT] = "limit", [CORRECT_BY_DOUBLING] = "double", [CORRECT_BY_STEPS] = "steps"};

static const char *const policy_names[] = {
    [SCHEDULE_FCFS] = "fcfs",
    [SCHEDULE_EASY] = "easy",
    [SCHEDULE_EASY_SJBF] = "easy-sjbf",
    [SCHEDULE_JUSTBF] = "justbf",
    [SCHEDULE_CONSERVATIVE] = "conservative",
    [SCHEDULE_AGGRESSIVE] = "aggressive",
    [SCHEDULE_SLURM] = "slurm",
};

static const char *const order_names[] = {
    [BY_ARRIVAL] = "arrival fcfs",
    [BY_SHORTEST] = "shortest sjf",
    [BY_SMALLEST_AREA] = "smallest-area saf",
    [BY_LARGEST_AREA] = "largest-area laf",
    [BY_PRIORITY] = "priority",
};

/* Each of these sets one item of a list in the scenario, and appends its usual spelling to name. */
typedef bool item_fn(const char *item, struct scenario *scenario, struct buffer *name,
                     struct error *err);

static bool parse_policy(const char *item, struct scenario *scenario, struct buffer *name,
                         struct error *err)
{
    size_t index;

    if (!cli_choice("--policy", item, policy_names, COUNT_OF(policy_names), &index, err))
        return false;
    scenario->rules.policy = (enum scheduling_policy)index;
    put_string(name, policy_names[index]);
    return true;
}

bool scenario_make_ordering(const struct scenario *scenario, struct ordering **ordering,
                            struct error *err)
{
    if (scenario->order_key)
        *ordering = order_by_key(scenario->order_key, err);
    else if (scenario->order_jq)
        *ordering = order_by_jq(scenario->order_jq, err);
    else
        return true;
    return *ordering != NULL;
}

/* A fault in a user's own order is found before the jobs are read. */
static bool try_ordering(const struct scenario *scenario, struct error *err)
{
    struct ordering *ordering = NULL;

    if (!scenario_make_ordering(scenario, &ordering, err)) {
        if (scenario->order_jq && strchr(scenario->order_jq, ','))
            error_append(err, "; jq: takes the rest of a list, so put it last");
        return false;
    }
    if (ordering)
        ordering->destroy(ordering);
    return true;
}

static bool parse_order(const char *item, struct scenario *scenario, struct buffer *name,
                        struct error *err)
{
    size_t index;

    if (text_starts(text_of(item), "key:"))
        scenario->order_key = item + strlen("key:");
    if (text_starts(text_of(item), "jq:"))
        scenario->order_jq = item + strlen("jq:");
    if (scenario->order_key || scenario->order_jq) {
        put_string(name, item);
        return try_ordering(scenario, err);
    }
    if (!cli_choice("--order", item, order_names, COUNT_OF(order_names), &index, err)) {
        error_append(err, "; an order of your own is key:KEY or jq:EXPR");
        return false;
    }
    scenario->rules.order = (enum queue_order)index;
    put_bytes(name, order_names[index], strcspn(order_names[index], " "));
    return true;
}

static bool parse_load(const char *item, struct scenario *scenario, struct buffer *name,
                       struct error *err)
{
    double *load = &scenario->load;

    if (!text_to_double(text_of(item), load) || *load < LEAST_LOAD || *load > MOST_LOAD)
        return FAIL(err, "--load takes numbers from %g to %g, such as 1.3, not \"%s\"", LEAST_LOAD,
                    MOST_LOAD, item);
    put_real(name, *load);
    return true;
}

/* Appends the items of all the arguments, as atoms. An expression may have commas of its own. */
static void split_lists(struct store *store, const struct strings *arguments, struct strings *items)
{
    for (size_t i = 0; i < arguments->len; i++) {
        struct text rest = text_of(arguments->at[i]), item;

        while (rest.at && !text_starts(text_trim(rest), "jq:") && text_split(&rest, ',', &item))
            PUSH(*items, atom(store, text_trim(item)));
        if (rest.at)
            PUSH(*items, atom(store, text_trim(rest)));
    }
}

/* Appends KEY=VALUE, with quotes around a value that would not be one word. */
static void put_word(struct buffer *out, const char *key, const char *value)
{
    SCOPED struct buffer visible = {0};

    if (!value)
        return;
    put_separator(out, " ");
    put_format(out, "%s=", key);
    put_visible(&visible, text_of(value));
    if (strpbrk(value, " \""))
        put_quoted(out, buffer_text(&visible));
    else
        put_text(out, buffer_text(&visible));
}

static void add_word(struct store *store, struct scenario *scenario, const char *key,
                     const char *value)
{
    SCOPED struct buffer text = {0};

    put_string(&text, scenario->text);
    put_word(&text, key, value);
    scenario->text = atom(store, buffer_text(&text));
}

static bool check_count(size_t scenarios, uint64_t each, struct error *err)
{
    return each <= MOST_REPLAYS / scenarios ||
           FAIL(err, "the lists and repeats come to more than %d replays", MOST_REPLAYS);
}

static void replace_list(struct scenarios *scenarios, struct scenarios *others)
{
    const struct scenarios before = *scenarios;

    *scenarios = *others;
    *others = before;
}

/* Replaces each scenario by one for each item of the option key, or else for usual. */
static bool combine(struct store *store, struct scenarios *scenarios, const char *key,
                    const struct strings *arguments, const char *usual, item_fn *parse,
                    struct error *err)
{
    SCOPED struct scenarios combined = {0};
    SCOPED struct strings items = {0};
    SCOPED struct buffer name = {0};
    SCOPED_MAP struct map seen = {0};

    split_lists(store, arguments, &items);
    if (!items.len)
        PUSH(items, usual);
    if (!check_count(scenarios->len, items.len, err))
        return false;
    for (size_t i = 0; i < scenarios->len * items.len; i++) {
        struct scenario scenario = scenarios->at[i / items.len];

        name.len = 0;
        if (!parse(items.at[i % items.len], &scenario, &name, err))
            return false;
        add_word(store, &scenario, key, buffer_string(&name));
        if (!map_add(&seen, atom_text(scenario.text)))
            return FAIL(err, "--%s names %s twice", key, buffer_string(&name));
        PUSH(combined, scenario);
    }
    replace_list(scenarios, &combined);
    return true;
}

static bool combine_predictors(struct store *store, struct scenarios *scenarios,
                               const struct settings *settings, struct error *err)
{
    SCOPED struct scenarios combined = {0};
    struct prediction_choice choice;

    if (!predictions_from(&settings->prediction, PREDICT_REQUESTED, &choice, err))
        return false;
    for (size_t i = 0; i < scenarios->len * choice.len; i++) {
        struct scenario scenario = scenarios->at[i / choice.len];

        scenario.rules.prediction = choice.at[i % choice.len];
        scenario.rules.prediction.correction = settings->correction;
        add_word(store, &scenario, "predictor", predictor_names[scenario.rules.prediction.kind]);
        scenario.rules_text = scenario.text;
        PUSH(combined, scenario);
    }
    replace_list(scenarios, &combined);
    return true;
}

/* Appends a word for each of these options that is given. */
static void put_given(struct buffer *out, const struct cli *cli, const char *names)
{
    struct text name;

    for (struct text rest = text_of(names); text_word(&rest, &name);) {
        const struct option_spec *option = options_given(&cli->options, atom(cli->store, name));

        if (option && option->list)
            for (size_t i = 0; i < option->list->len; i++)
                put_word(out, option->name, option->list->at[i]);
        else if (option)
            put_word(out, option->name, option->flag ? "yes" : option->given);
    }
}

/* Gives a scenario the options that fit it, and says so in its text. */
static void finish(const struct cli *cli, const struct settings *settings,
                   struct scenario *scenario)
{
    const enum predictor_kind predictor = scenario->rules.prediction.kind;
    SCOPED struct buffer text = {0};

    put_string(&text, scenario->text);
    if (scenario->rules.policy == SCHEDULE_JUSTBF) {
        scenario->rules.depth = (size_t)settings->depth;
        put_given(&text, cli, "depth");
    }
    if (predictor >= PREDICT_TOP_PERCENT)
        put_given(&text, cli, "quantile unit-weights");
    if (predictor >= PREDICT_MEAN)
        put_given(&text, cli, "decay no-hierarchy");
    if (predictor >= PREDICT_LAST2)
        put_given(&text, cli, "skip-failed");
    put_given(&text, cli, "multiplier correction keep-overruns keep-over-limit");
    put_given(&text, cli, "procs cluster cpus-are site add remove label");
    if (settings->repeats) {
        put_string(&text, " seed=");
        put_u64(&text, settings->seed);
    }
    scenario->text = atom(cli->store, buffer_text(&text));
}

bool scenarios_list(const struct cli *cli, const struct settings *settings, const struct site *site,
                    struct scenarios *scenarios, struct error *err)
{
    struct store *store = cli->store;
    const char *policy = site->has_configuration ? "slurm" : "easy";
    const char *order = site->has_configuration ? "priority" : "arrival";
    bool uses_depth = false;

    PUSH(*scenarios, (struct scenario){.rules.site = site, .load = 1, .text = ""});
    if (!combine(store, scenarios, "policy", &settings->policies, policy, parse_policy, err))
        return false;
    if (!combine(store, scenarios, "order", &settings->orders, order, parse_order, err))
        return false;
    if (!combine_predictors(store, scenarios, settings, err))
        return false;
    if (settings->loads.len &&
        !combine(store, scenarios, "load", &settings->loads, NULL, parse_load, err))
        return false;
    VECTOR_EACH (struct scenario, scenario, *scenarios) {
        finish(cli, settings, scenario);
        uses_depth = uses_depth || scenario->rules.depth;
    }
    if (settings->depth && !uses_depth)
        return cli_misuse(cli, err, "--depth goes with --policy justbf");
    return check_count(scenarios->len, GREATER(settings->repeats, 1), err);
}

/* Takes from an expression the next name that follows a dot or a quote. */
static bool next_name(struct text *rest, struct text *name)
{
    size_t from = 0;

    while (from < rest->len && !is_one_of(rest->at[from], ".\""))
        from++;
    if (from++ == rest->len)
        return false;
    size_t to = from;

    while (to < rest->len &&
           (is_letter(rest->at[to]) || is_digit(rest->at[to]) || rest->at[to] == '_'))
        to++;
    *name = text_between(rest->at + from, rest->at + to);
    *rest = text_from(*rest, to);
    return true;
}

static void want(struct buffer *names, struct text name)
{
    struct error ignored = {0};

    if (!name.len || is_digit(name.at[0]) || job_key_find(name, &ignored))
        return;
    if (text_among(name, "rjob machine set estimate") || text_among(name, buffer_string(names)))
        return;
    put_separator(names, " ");
    put_text(names, name);
}

const char *scenarios_own_keys(struct store *store, const struct scenarios *scenarios)
{
    SCOPED struct buffer names = {0};
    struct text name;

    VECTOR_EACH (const struct scenario, scenario, *scenarios) {
        const char *key = scenario->order_key;

        if (key && !strchr(key, ' '))
            want(&names, text_of(key + (key[0] == '-')));
        if (!scenario->order_jq)
            continue;
        for (struct text rest = text_of(scenario->order_jq); next_name(&rest, &name);)
            want(&names, name);
    }
    return atom_of(store, buffer_string(&names));
}

bool scenarios_check_jobs(const struct scenarios *scenarios, const struct workload *workload,
                          const char *file, struct error *err)
{
    const struct workload_survey *survey = workload_survey(workload);
    SCOPED_MAP struct map checked = {0};
    bool given = false, reads_predicted = false;

    VECTOR_EACH (const struct scenario, scenario, *scenarios) {
        const char *key = scenario->order_key;
        const char *own = key ? key : scenario->order_jq;

        given = given || scenario->rules.prediction.kind == PREDICT_GIVEN;
        reads_predicted = reads_predicted || (own && strstr(own, "predicted"));
        if (!own || !map_add(&checked, text_of(own)))
            continue;
        if (!(key ? order_key_check : order_jq_check)(own, workload, err))
            return FAIL_IN(err, "%s: ", file);
    }
    if (given)
        return prediction_check_given(file, survey->with_prediction, survey->jobs, err);
    if (survey->with_prediction > survey->replayed && !reads_predicted)
        error_warn(err,
                   "%zu of %zu jobs have a \"predicted\", which is replaced; --predictor given "
                   "plans with it",
                   survey->with_prediction, survey->jobs);
    return true;
}
