#include "jobs/one_scenario.h"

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
        return true;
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
