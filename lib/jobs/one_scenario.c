#include "jobs/one_scenario.h"

enum { WORD_BITS = 64 };

/* True if the index is new. */
static bool add_index(struct replay_indices *seen, uint64_t index)
{
    const uint64_t word = index / WORD_BITS, bit = UINT64_C(1) << index % WORD_BITS;
    const size_t place = map_index(&seen->words, BYTES_OF(word), seen->bits.len);

    if (place == seen->bits.len)
        PUSH(seen->bits, 0);
    const bool is_new = !(seen->bits.at[place] & bit);

    seen->bits.at[place] |= bit;
    return is_new;
}

bool is_second_replay(struct replay_indices *seen, const struct job *job)
{
    if (!(job->replay_index >= 1))
        return false;
    const uint64_t index = (uint64_t)job->replay_index;
    const bool is_latest = !seen->bits.len || job->submit > seen->last_submit;

    if (!add_index(seen, index)) {
        if (!is_latest)
            return true;
        /* The replay of a later period, such as the next month, has other jobs. */
        replay_indices_free(seen);
        add_index(seen, index);
    }
    if (is_latest)
        seen->last_submit = job->submit;
    return false;
}

void replay_indices_free(struct replay_indices *seen)
{
    map_free(&seen->words);
    memory_release(&seen->bits);
    *seen = (struct replay_indices){0};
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
        return !own.is_replay || !is_second_replay(&first->seen, job) ||
               FAIL(err,
                    "%s: replay_index %.15g comes twice, so these are two replays; give only one",
                    file, job->replay_index);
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

void one_scenario_free(struct one_scenario *first)
{
    replay_indices_free(&first->seen);
}
