#include "cli/prediction.h"

void prediction_options_add(struct prediction_options *own, struct option_list *options)
{
    const struct option_spec table[] = {
        {0, "predictor", "LIST", "requested, exact, given, last2, mean or top-percent",
         .list = &own->predictors},
        {0, "quantile", "Q", "the share of past run time that top-percent covers (0.97)",
         .value = &own->quantile},
        {0, "decay", "D", "what each new run leaves of older weights (0.9; for mean 0.8)",
         .value = &own->decay},
        {0, "multiplier", "X", "multiply each prediction by X", .value = &own->multiplier},
        {0, "no-hierarchy", NULL, "learn only from jobs of the same name, user, limit and cores",
         .flag = &own->no_hierarchy},
        {0, "unit-weights", NULL, "let top-percent weigh all runs alike, not by their length",
         .flag = &own->unit_weights},
        {0, "skip-failed", NULL, "learn nothing from jobs that failed or were cancelled",
         .flag = &own->skip_failed},
        {0},
    };

    options_add(options, table, NULL);
}

static bool kind_parse(struct text name, enum predictor_kind *kind, struct error *err)
{
    for (size_t i = 0; i < PREDICTOR_KINDS; i++)
        if (text_is(name, predictor_names[i])) {
            *kind = (enum predictor_kind)i;
            return true;
        }
    return FAIL(
        err, "--predictor takes requested, exact, given, last2, mean or top-percent, not \"%.*s\"",
        SHOWN(name));
}

/* With text NULL the number stays as it is. */
static bool positive(const char *text, double *number)
{
    return !text || (text_to_double(text_of(text), number) && *number > 0);
}

static bool rules_from(const struct prediction_options *options, enum predictor_kind kind,
                       struct prediction_rules *rules, struct error *err)
{
    *rules = prediction_defaults(kind);
    rules->hierarchy = !options->no_hierarchy;
    rules->unit_weights = options->unit_weights;
    rules->skip_failed = options->skip_failed;
    if (!positive(options->quantile, &rules->quantile) || rules->quantile >= 1)
        return FAIL(err, "--quantile takes a number between 0 and 1, such as 0.97, not \"%s\"",
                    options->quantile);
    if (!positive(options->decay, &rules->decay) || rules->decay > 1)
        return FAIL(err, "--decay takes a number above 0 and at most 1, not \"%s\"",
                    options->decay);
    if (!positive(options->multiplier, &rules->multiplier) || rules->multiplier > 1000)
        return FAIL(err, "--multiplier takes a number above 0 and at most 1000, not \"%s\"",
                    options->multiplier);
    return true;
}

/* Each kind of predictor takes all the options of the kinds before it. */
static bool all_used(const struct prediction_options *options, enum predictor_kind richest,
                     struct error *err)
{
    const char *top = options->quantile ? "--quantile" : "--unit-weights";
    const char *mean = options->decay ? "--decay" : "--no-hierarchy";

    if (richest < PREDICT_TOP_PERCENT && (options->quantile || options->unit_weights))
        return FAIL(err, "%s needs --predictor top-percent", top);
    if (richest < PREDICT_MEAN && (options->decay || options->no_hierarchy))
        return FAIL(err, "%s needs --predictor mean or top-percent", mean);
    return richest >= PREDICT_LAST2 || !options->skip_failed ||
           FAIL(err, "--skip-failed needs --predictor last2, mean or top-percent");
}

bool predictions_from(const struct prediction_options *options, enum predictor_kind usual,
                      struct prediction_choice *choice, struct error *err)
{
    SCOPED struct buffer names = {0};
    enum predictor_kind kind = usual, richest = PREDICT_REQUESTED;

    for (size_t i = 0; i < options->predictors.len; i++)
        put_format(&names, "%s%s", i ? "," : "", options->predictors.at[i]);
    if (!options->predictors.len)
        put_string(&names, predictor_names[usual]);
    choice->len = 0;
    for (struct text rest = buffer_text(&names), name; text_split(&rest, ',', &name);) {
        if (!kind_parse(text_trim(name), &kind, err))
            return false;
        for (size_t i = 0; i < choice->len; i++)
            if (choice->at[i].kind == kind)
                return FAIL(err, "--predictor names %s twice", predictor_names[kind]);
        if (!rules_from(options, kind, &choice->at[choice->len++], err))
            return false;
        richest = GREATER(richest, kind);
    }
    return all_used(options, richest, err);
}

bool prediction_check_given(const char *file, size_t given, size_t jobs, struct error *err)
{
    if (!given)
        return FAIL(err,
                    "%s: no job has a prediction for --predictor given; add the key or column "
                    "\"predicted\", in seconds",
                    file);
    if (given < jobs)
        error_warn(err, "%zu of %zu jobs have no \"predicted\", so their time limit stands for it",
                   jobs - given, jobs);
    return true;
}
