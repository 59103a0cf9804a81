#include "jobs/one_scenario.h"

bool replay_starts_again(struct replay_start *start, const struct job *job)
{
    if (start->has_job && job->submit != start->submit) {
        start->is_past = true;
        return false;
    }
    const uint64_t hash = hash_bytes(job->id.at, job->id.len);

    if (!start->has_job)
        *start = (struct replay_start){.hash = hash, .submit = job->submit, .has_job = true};
    return start->is_past && job->id.len && hash == start->hash;
}

bool one_scenario_check(struct one_scenario *first, const char *file, const struct job *job,
                        struct error *err)
{
    struct one_scenario own = {.has_job = true, .repeat = UNKNOWN};

    if (job->scenario.len) {
        own.is_replay = text_starts(job->scenario, "policy=");
        own.hash = hash_bytes(job->scenario.at, job->scenario.len);
        own.repeat = job->repeat;
    }
    if (!first->has_job)
        *first = own;
    if (own.hash == first->hash && same_number(own.repeat, first->repeat))
        return !own.is_replay || !replay_starts_again(&first->start, job) ||
               FAIL(err, "%s: job %.*s comes twice, so these are two replays; give only one", file,
                    SHOWN(job->id));
    if (!own.is_replay && !first->is_replay) {
        if (!first->has_warned)
            error_warn(err, "%s: jobs of several scenarios are taken together", file);
        first->has_warned = true;
        return true;
    }
    if (own.hash == first->hash)
        return FAIL(err, "%s: the jobs are of several repeats; choose one, as by rfilter repeat=1",
                    file);
    if (!own.is_replay || !first->is_replay)
        return FAIL(err, "%s: replayed jobs are mixed with others; give only one kind", file);
    return FAIL(err,
                "%s: the jobs are of several scenarios; choose one, as by rfilter "
                "'scenario~policy=easy', or compare them with rmetrics",
                file);
}
