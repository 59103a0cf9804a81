#include "simulate/load.h"

#include "formats/native/record_json.h"
#include "jobs/one_scenario.h"
#include "jobs/runs/once.h"

#include <inttypes.h>

struct loading {
    struct workload *workload;
    const struct record_rules *rules;
    size_t records;
    struct one_scenario scenario;
    struct runs_once once;
    bool has_several_files;
};

static void put_left_out(struct buffer *out, const struct workload_survey *survey)
{
    static const char *const reasons[UNUSABLE_COUNT] = {
        [UNUSABLE_UNFINISHED] = "not yet finished",
        [UNUSABLE_NOT_RUN] = "without a run time",
        [UNUSABLE_NO_CORES] = "without a processor count",
        [UNUSABLE_NO_TIME] = "without a submit or start time",
    };

    for (size_t i = 0; i < UNUSABLE_COUNT; i++) {
        const char *comma = out->len ? ", " : "";

        if (survey->records.left_out[i])
            put_format(out, "%s%zu %s", comma, survey->records.left_out[i], reasons[i]);
    }
}

static bool explain_none(const struct trace *trace, const struct workload_survey *survey,
                         const char *left_out, struct error *err)
{
    if (!trace_has(trace, NEED_RUNTIME, err) || !trace_has(trace, NEED_CORES, err))
        return false;
    if (survey->records.left_out[UNUSABLE_NO_TIME] && !trace_has(trace, NEED_SUBMIT, err))
        return false;
    return FAIL(err, "%s: has no job to replay%s%s", trace->name, left_out[0] ? ": " : "",
                left_out);
}

static bool tell_changes(const struct loading *loading, const struct trace *trace,
                         struct error *err)
{
    const struct workload_survey *survey = workload_survey(loading->workload);
    SCOPED struct buffer left_out = {0};

    put_left_out(&left_out, survey);
    if (loading->once.repeats)
        put_format(&left_out, "%s%" PRIu64 " already listed", left_out.len ? ", " : "",
                   loading->once.repeats);
    if (!survey->jobs)
        return explain_none(trace, survey, buffer_string(&left_out), err);
    if (left_out.len)
        error_warn(err, "left out %zu of %zu jobs: %s", loading->records - survey->jobs,
                   loading->records, buffer_string(&left_out));
    if (survey->records.cut)
        error_warn(err, "cut %zu of %zu jobs short at their time limit; see --keep-overruns",
                   survey->records.cut, survey->records.taken);
    return true;
}

/* A stream may have values of its own under the keys that a replay writes, and a key must not come
 * twice. */
static struct text without_replay_keys(struct text members, struct buffer *kept, struct error *err)
{
    SCOPED struct buffer object = {0};

    if (!members.len ||
        (!text_contains(members, "\"scenario\"") && !text_contains(members, "\"rep")))
        return members;
    put_char(&object, '{');
    put_text(&object, members);
    put_char(&object, '}');
    struct json json = json_open(buffer_text(&object), err);

    JSON_MEMBERS (member, &json) {
        if (text_among(member.key, "scenario repeat replay_index"))
            json_skip(&json);
        else
            copy_member(&json, member.key, kept);
    }
    json_close(&json);
    return buffer_text(kept);
}

static bool take_run(void *context, const struct trace *trace, const struct job *job,
                     struct error *err)
{
    struct loading *loading = context;
    SCOPED struct buffer extra = {0};
    struct job record = *job;

    (void)trace;
    record.extra = without_replay_keys(job->extra, &extra, err);
    return workload_add_record(loading->workload, &record, loading->rules, err);
}

static bool take_record(void *context, const struct trace *trace, const struct job *job,
                        struct error *err)
{
    struct loading *loading = context;

    if (!one_scenario_check(&loading->scenario, trace->name, job, err))
        return false;
    loading->records++;
    if (loading->has_several_files || trace->may_repeat)
        return runs_once_add(&loading->once, trace, job, err);
    return take_run(loading, trace, job, err);
}

static bool load(struct cli *cli, struct loading *loading, struct trace *trace, struct error *err)
{
    const struct takers takers = {.job = take_record, .context = loading};
    struct file_facts facts;

    loading->has_several_files = cli->operands.len > 1;
    loading->once = (struct runs_once){.take = take_run, .context = loading};
    if (!cli_each_record_of(cli, cli->operands.at, cli->operands.len, &takers, &facts, err))
        return false;
    if (!runs_once_finish(&loading->once, err))
        return false;
    *trace = facts.trace;
    return workload_finish(loading->workload, err) && tell_changes(loading, trace, err);
}

struct workload *load_workload(struct cli *cli, const struct record_rules *rules,
                               struct trace *trace, struct error *err)
{
    struct loading loading = {.workload = workload_create(), .rules = rules};
    const bool ok = load(cli, &loading, trace, err);

    one_scenario_free(&loading.scenario);
    runs_once_free(&loading.once);
    if (ok)
        return loading.workload;
    workload_destroy(loading.workload);
    return NULL;
}
