#include "jobs/job.h"

const char *const job_state_names[JOB_STATE_COUNT] = {
    "unknown", "pending",       "running",   "suspended", "completed", "failed",   "cancelled",
    "timeout", "out_of_memory", "node_fail", "preempted", "requeued",  "rejected", "resizing"};

static const char *const other_state_names[JOB_STATE_COUNT] = {
    [JOB_PENDING] = "pd requeue_hold resv_del_hold requeue_fed expediting",
    [JOB_RUNNING] = "r completing cg configuring cf signaling stage_out",
    [JOB_SUSPENDED] = "s stopped st",
    [JOB_COMPLETED] = "cd",
    [JOB_FAILED] = "f special_exit se launch_failed",
    [JOB_CANCELLED] = "ca canceled revoked rv",
    [JOB_TIMEOUT] = "to deadline dl",
    [JOB_OUT_OF_MEMORY] = "oom out_of_me",
    [JOB_NODE_FAIL] = "nf boot_fail bf",
    [JOB_PREEMPTED] = "pr",
    [JOB_REQUEUED] = "rq",
    [JOB_RESIZING] = "rs resized",
};

enum job_state job_state_parse(struct text text)
{
    char lower[16] = "";
    struct text word = {lower, 0};

    /* sacct ends a word that it cuts short with '+'. */
    for (text = text_trim(text); word.len < text.len && !is_one_of(text.at[word.len], " +,");) {
        char c = text.at[word.len];

        if (word.len == sizeof lower)
            return JOB_STATE_UNKNOWN;
        lower[word.len++] = (char)(is_letter(c) ? c | 0x20 : c);
    }
    for (size_t state = 0; state < JOB_STATE_COUNT; state++)
        if (lower[0] == job_state_names[state][0] && text_is(word, job_state_names[state]))
            return (enum job_state)state;
    for (size_t state = 0; state < JOB_STATE_COUNT; state++)
        if (other_state_names[state] && text_among(word, other_state_names[state]))
            return (enum job_state)state;
    return JOB_STATE_UNKNOWN;
}

const struct job job_blank = {
    .submit = UNKNOWN,
    .eligible = UNKNOWN,
    .start = UNKNOWN,
    .end = UNKNOWN,
    .runtime = UNKNOWN,
    .limit = UNKNOWN,
    .suspended = UNKNOWN,
    .cores = UNKNOWN,
    .nodes = UNKNOWN,
    .gpus = UNKNOWN,
    .memory = UNKNOWN,
    .requested_cores = UNKNOWN,
    .cpu_time = UNKNOWN,
    .memory_used = UNKNOWN,
    .energy = UNKNOWN,
    .exit_code = UNKNOWN,
    .predicted = UNKNOWN,
    .billing = UNKNOWN,
    .repeat = UNKNOWN,
    .replay_index = UNKNOWN,
    .sibling = UNKNOWN,
};

void job_infer(struct job *job)
{
    if (!is_known(job->runtime) && job->end >= job->start)
        job->runtime = job->end - job->start;
    if (!is_known(job->start))
        job->start = job->end - job->runtime;
    if (!is_known(job->end) && job_finished(job))
        job->end = job->start + job->runtime;
    if (!is_known(job->cores))
        job->cores = job->requested_cores;
}

#define FIELD(name)                                                                                \
    {                                                                                              \
        (#name), offsetof(struct job, name)                                                        \
    }

const struct job_field job_texts[JOB_TEXTS] = {FIELD(id),
                                               FIELD(raw_id),
                                               FIELD(cluster),
                                               FIELD(user),
                                               FIELD(group),
                                               FIELD(account),
                                               FIELD(partition),
                                               FIELD(qos),
                                               FIELD(name),
                                               FIELD(hosts),
                                               FIELD(constraints),
                                               FIELD(gpu_type),
                                               FIELD(tres),
                                               FIELD(reason),
                                               FIELD(reservation),
                                               FIELD(scenario),
                                               FIELD(requested_gpu_type)};

const struct job_field job_numbers[JOB_NUMBERS] = {
    FIELD(submit),      FIELD(eligible), FIELD(start),           FIELD(end),
    FIELD(runtime),     FIELD(limit),    FIELD(cores),           FIELD(nodes),
    FIELD(gpus),        FIELD(memory),   FIELD(requested_cores), FIELD(cpu_time),
    FIELD(memory_used), FIELD(energy),   FIELD(exit_code),       FIELD(predicted),
    FIELD(billing),     FIELD(repeat),   FIELD(replay_index)};

static void keep_text(struct store *store, struct text *text)
{
    text->at = text->len ? atom(store, *text) : NULL;
}

struct job job_keep(struct store *store, const struct job *job)
{
    struct job kept = *job;

    for (size_t i = 0; i < JOB_TEXTS; i++)
        keep_text(store, (struct text *)((char *)&kept + job_texts[i].offset));
    keep_text(store, &kept.set);
    keep_text(store, &kept.extra);
    return kept;
}
