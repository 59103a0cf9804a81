#include "jobs/simulate/rejects.h"

struct error *rejects_add(struct rejects *rejects, size_t sequence, struct text id)
{
    size_t place = LESSER(rejects->count, REJECTS_NAMED);

    rejects->count++;
    for (; place && rejects->first[place - 1].sequence > sequence; place--)
        if (place < REJECTS_NAMED)
            rejects->first[place] = rejects->first[place - 1];
    if (place == REJECTS_NAMED)
        return NULL;
    struct reject *reject = &rejects->first[place];

    *reject = (struct reject){.sequence = sequence};
    if (id.len)
        memcpy(reject->id, id.at, LESSER(id.len, sizeof reject->id - 1));
    return &reject->why;
}

void rejects_warn(const struct rejects *rejects, size_t jobs, double cores, struct error *err)
{
    SCOPED struct buffer ids = {0};

    for (size_t i = 0; i < LESSER(rejects->count, REJECTS_NAMED); i++) {
        const struct reject *reject = &rejects->first[i];

        if (reject->why.message[0])
            error_warn(err, "job %s can never fit: %s",
                       reject->id[0] ? reject->id : "without an id", reject->why.message);
        if (reject->id[0])
            put_format(&ids, "%s%s", ids.len ? ", " : ": ", reject->id);
    }
    if (rejects->count > REJECTS_NAMED && ids.len)
        put_format(&ids, " and %zu more", rejects->count - REJECTS_NAMED);
    if (rejects->count)
        error_warn(err,
                   "rejected %zu of %zu jobs, which can never fit this machine of %.0f cores%s",
                   rejects->count, jobs, cores, buffer_string(&ids));
}
