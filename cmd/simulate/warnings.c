#include "simulate/warnings.h"

/* So many letters at its start tell what a warning is about. */
enum { KIND_LETTERS = 14 };

struct warning {
    size_t repeat, scenario, sequence;
    const char *message;      /* an atom */
    size_t in_repeat, in_all; /* how many replays have it; set in the first of them, else 0 */
};

ORDER_BY_3(by_replay, struct warning, repeat, scenario, sequence)

void warnings_add(struct warnings *warnings, size_t replay, const char *message)
{
    const size_t repeats = GREATER(warnings->repeats, 1);

    PUSH(warnings->list, (struct warning){.repeat = replay % repeats,
                                          .scenario = replay / repeats,
                                          .sequence = warnings->list.len,
                                          .message = atom_of(warnings->store, message)});
}

static struct warning *first_with(struct warnings *warnings, struct map *firsts, size_t repeat,
                                  const struct warning *warning)
{
    const uintptr_t key[] = {repeat, (uintptr_t)warning->message};
    const size_t own = (size_t)(warning - warnings->list.at);

    return &warnings->list.at[map_index(firsts, BYTES_OF(key), own)];
}

/* Resampled traces have the same troubles, with other counts and ids. */
static bool was_told_before(struct map *kinds, const struct warning *warning)
{
    SCOPED struct buffer kind = {0};

    put_u64(&kind, warning->scenario);
    const size_t most = kind.len + KIND_LETTERS;

    for (const char *at = warning->message; *at && kind.len < most; at++)
        if (is_letter(*at))
            put_char(&kind, *at);
    return map_index(kinds, buffer_text(&kind), warning->repeat) != warning->repeat;
}

/* scenario is NULL, and repeat 0, for all of them. */
static void print(const char *scenario, size_t repeat, const char *message)
{
    SCOPED struct buffer line = {0};

    put_string(&line, "warning: ");
    if (scenario)
        put_format(&line, "%s: ", scenario);
    if (repeat)
        put_format(&line, "repeat %zu: ", repeat);
    put_string(&line, message);
    cli_say(buffer_string(&line));
}

void warnings_print(struct warnings *warnings)
{
    const size_t scenarios = warnings->scenarios->len;
    const size_t replays = scenarios * GREATER(warnings->repeats, 1);
    SCOPED_MAP struct map firsts = {0};
    SCOPED_MAP struct map kinds = {0};
    bool any_hidden = false;

    SORT(warnings->list, by_replay);
    VECTOR_EACH (const struct warning, warning, warnings->list) {
        first_with(warnings, &firsts, SIZE_MAX, warning)->in_all++;
        first_with(warnings, &firsts, warning->repeat, warning)->in_repeat++;
    }
    VECTOR_EACH (const struct warning, warning, warnings->list) {
        const size_t repeat = warnings->repeats ? warning->repeat + 1 : 0;

        if (first_with(warnings, &firsts, SIZE_MAX, warning)->in_all == replays) {
            if (warning->in_all)
                print(NULL, 0, warning->message);
        } else if (was_told_before(&kinds, warning)) {
            any_hidden = true;
        } else if (first_with(warnings, &firsts, warning->repeat, warning)->in_repeat !=
                   scenarios) {
            print(warnings->scenarios->at[warning->scenario].text, repeat, warning->message);
        } else if (warning->in_repeat) {
            print(NULL, repeat, warning->message);
        }
    }
    if (any_hidden)
        print(NULL, 0, "later repeats have like warnings");
}

void warnings_free(struct warnings *warnings)
{
    memory_release(&warnings->list);
}
