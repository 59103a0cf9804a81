/* The options of the commands that predict run times. */
#ifndef RSETS_CLI_PREDICTION_H
#define RSETS_CLI_PREDICTION_H

#include "cli/cli.h"
#include "jobs/predict/predictor.h"

struct prediction_options {
    struct strings predictors; /* each argument is a list */
    const char *quantile, *decay, *multiplier;
    bool no_hierarchy, unit_weights, skip_failed;
};

void prediction_options_add(struct prediction_options *own, struct option_list *options);

/* For --predictor given, where so many of the jobs have a prediction. Fails if none has, and warns
 * if some lack one. */
bool prediction_check_given(const char *file, size_t given, size_t jobs, struct error *err);

struct prediction_choice {
    struct prediction_rules at[PREDICTOR_KINDS];
    size_t len;
};

/* usual is the predictor without --predictor. Fails on an option that none of the predictors has a
 * use for. */
bool predictions_from(const struct prediction_options *options, enum predictor_kind usual,
                      struct prediction_choice *choice, struct error *err);

#endif
