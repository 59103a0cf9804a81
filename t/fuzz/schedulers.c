/* Bundles of a scheduler's answers, which outside.c hands to those who ask. */
#include "alloc/explain.h"
#include "fuzz.h"
#include "io/output.h"
#include "stat/input.h"

#include <unistd.h>

/* A time within the seeds' jobs. */
#define NOW 1773745200.0

static enum scheduler recorded_scheduler(void)
{
    if (access("flux", F_OK) == 0)
        return SCHEDULER_FLUX;
    if (access("pbsnodes", F_OK) == 0)
        return SCHEDULER_PBS;
    if (access("kubectl", F_OK) == 0)
        return SCHEDULER_KUBERNETES;
    return SCHEDULER_SLURM;
}

bool try_free(const struct trial *trial)
{
    struct record_reader reader = {.store = trial->store, .size_limit = 1 << 20};
    struct scheduler_question question = {.wants[LISTING_FREE] = true};
    struct scheduler_answer answer = {0};

    scratch_unpack(trial->text);
    question.scheduler = recorded_scheduler();
    const bool ok = scheduler_ask(&reader, &question, &answer, trial->err);

    if (ok)
        EXPECT(check_sets_of(trial, &reader, &answer.listings[LISTING_FREE]),
               "what is free is not read back: %s", trial->err->message);
    scheduler_answer_free(&answer);
    return ok;
}

static void check_views(const struct trial *trial, const struct cluster_status *status)
{
    static const enum report_form forms[] = {FORM_TABLE, FORM_JSON, FORM_CSV, FORM_PROMETHEUS};
    struct status_view view = {.by = (enum status_key)(trial->hash % STATUS_BY_COUNT),
                               .width = 40 + trial->hash / 8 % 80,
                               .height = 24,
                               .see_rest = "--all"};

    if (!status_has(status, view.by))
        view.by = STATUS_BY_NODE;
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        SCOPED struct buffer out = {0};

        view.form = forms[i];
        view.free_at = view.form != FORM_PROMETHEUS && trial->hash & 1024;
        put_status(&out, status, &view);
        EXPECT(!text_contains(buffer_text(&out), "\033"), "an escape code is let through:\n%s",
               buffer_string(&out));
    }
}

bool try_status(const struct trial *trial)
{
    struct cli cli = plain_cli(trial->store);
    struct sources sources = {.ask = true, .time = NOW};
    struct status_input input = {.store = trial->store};
    struct cluster_status status = {.input = &input};

    scratch_unpack(trial->text);
    sources.question.scheduler = recorded_scheduler();
    for (size_t i = 0; i < LISTING_COUNT; i++)
        sources.question.wants[i] = i != LISTING_FREE && i != LISTING_LICENSES;
    bool ok = input_read(&cli, &sources, &input, &status.time, trial->err);

    for (size_t i = 0; ok && i < input.descriptions.len; i++)
        ok = is_small(input.descriptions.at[i]);
    ok = ok && status_build(&status, trial->err);
    if (ok)
        check_views(trial, &status);
    status_free(&status);
    input_free(&input);
    return ok;
}

/* The answers are read as files, since asking would take the time from the clock. */
bool try_explain(const struct trial *trial)
{
    static const char *const paths[] = {"scontrol/node",      "scontrol/job",
                                        "scontrol/partition", "scontrol/reservation",
                                        "scontrol/licenses",  "scontrol/topology"};
    const struct explaining settings = {.json = trial->hash & 1, .like_job = "43"};
    struct cli cli = plain_cli(trial->store);
    SCOPED struct strings files = {0};

    scratch_unpack(trial->text);
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (i == 0 || access(paths[i], F_OK) == 0)
            PUSH(files, paths[i]);
    cli.output_path = "/dev/null";
    const bool ok = explain(&cli, &settings, NULL, &files, trial->err);

    if (cli.output)
        output_discard(cli.output);
    return ok;
}
