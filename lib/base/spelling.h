/* Finds what a mistyped word was meant to be. */
#ifndef RSETS_BASE_SPELLING_H
#define RSETS_BASE_SPELLING_H

#include "base/error.h"
#include "base/text.h"

/* How many letters must be added, dropped, changed or swapped to make one word of the other.
 * Letter case does not count, and - equals _. SIZE_MAX if either is too long to be typed. */
size_t spelling_distance(struct text a, struct text b);

/* Starts with the word alone. */
struct guess {
    struct text word;
    const char *best; /* NULL while no candidate is close */
    size_t distance;
};

/* A candidate is close if few letters differ, or if one word starts or ends the other. Of equally
 * close ones the first stays. */
void guess_consider(struct guess *guess, const char *candidate);

/* Adds "; did you mean PREFIXBEST?" to the message, if there is a best. False. */
bool guess_offer(const struct guess *guess, const char *prefix, struct error *err);

#endif
