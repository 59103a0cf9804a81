#include "jobs/one_scenario.h"

enum { WORD_BITS = 64, MOST_JOINED_RUNS = 10000 };

static uint64_t bit_of(uint64_t index)
{
    return UINT64_C(1) << index % WORD_BITS;
}

static struct period spanning(struct period a, struct period b)
{
    return (struct period){fmin(a.from, b.from), fmax(a.to, b.to)};
}

static void add_rising(struct replay_indices *seen, uint64_t index, double submit)
{
    const struct period moment = {submit, submit};

    seen->rising_submits = seen->rising.len ? spanning(seen->rising_submits, moment) : moment;
    if (!seen->rising.len || LAST(seen->rising).word != index / WORD_BITS)
        PUSH(seen->rising, (struct index_word){.word = index / WORD_BITS});
    LAST(seen->rising).bits |= bit_of(index);
    seen->last = index;
}

static void settle_rising(struct replay_indices *seen)
{
    if (!seen->rising.len)
        return;
    if (!seen->bits.len)
        seen->submits = seen->rising_submits;
    seen->submits = spanning(seen->submits, seen->rising_submits);
    VECTOR_EACH (const struct index_word, each, seen->rising) {
        const size_t place = map_index(&seen->words, BYTES_OF(each->word), seen->bits.len);

        if (place == seen->bits.len)
            PUSH(seen->bits, 0);
        seen->bits.at[place] |= each->bits;
    }
    seen->rising.len = 0;
}

static bool is_settled(const struct replay_indices *seen, uint64_t index)
{
    const uint64_t word = index / WORD_BITS;
    const size_t place = map_find(&seen->words, BYTES_OF(word));

    return place != MAP_ABSENT && seen->bits.at[place] & bit_of(index);
}

static bool is_in_gap(const struct replay_indices *seen, double submit)
{
    return !seen->earlier.len || (submit > seen->gap.from && submit < seen->gap.to);
}

/* After a filter, a run's first indices may be ones that the run before lacks. Then only their
 * times show that they belong with the job that is submitted at that time. */
static bool rising_leads_to(const struct replay_indices *seen, double submit)
{
    if (!is_in_gap(seen, submit) || seen->rising_submits.to > submit)
        return false;
    return submit < seen->submits.from || seen->rising_submits.from > seen->submits.to;
}

/* Replays of different periods, such as months, have different jobs. */
static void begin_next_run(struct replay_indices *seen, double submit)
{
    if (!rising_leads_to(seen, submit))
        settle_rising(seen);
    PUSH(seen->earlier, seen->submits);
    map_free(&seen->words);
    seen->bits.len = 0;
    seen->gap = (struct period){-INFINITY, INFINITY};
    VECTOR_EACH (const struct period, run, seen->earlier) {
        if (run->from <= submit)
            seen->gap.from = fmax(seen->gap.from, run->to);
        else
            seen->gap.to = fmin(seen->gap.to, run->from);
    }
}

bool is_second_replay(struct replay_indices *seen, const struct job *job)
{
    if (!(job->replay_index >= 1))
        return false;
    const uint64_t index = (uint64_t)job->replay_index;
    const double submit = known_or(job->submit, 0);

    if (index <= seen->last)
        settle_rising(seen);
    if (is_settled(seen, index) || !is_in_gap(seen, submit))
        begin_next_run(seen, submit);
    add_rising(seen, index, submit);
    return !is_in_gap(seen, submit) || seen->earlier.len == MOST_JOINED_RUNS;
}

void replay_indices_free(struct replay_indices *seen)
{
    map_free(&seen->words);
    memory_release(&seen->bits);
    memory_release(&seen->rising);
    memory_release(&seen->earlier);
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
                    "%s: at replay_index %.15g, two replays cover the same time; give only one",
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
