#include "formats/swf/numbering.h"

#include <stdlib.h>

/* An id is a number, UNNUMBERED, or from FIRST_NAME down the early names and the late mentions. */
enum { ID_DIGITS = 15, FIRST_NAME = -2, EARLY_NAMES = 1 << 16, WORD_BITS = 64 };

int64_t plain_number(struct text text)
{
    uint64_t number;

    if (!text.len || text.len > ID_DIGITS || (text.len > 1 && text.at[0] == '0'))
        return UNNUMBERED;
    return text_to_u64(text, &number) ? (int64_t)number : UNNUMBERED;
}

static size_t early_place(struct labelling *labelling, struct text name)
{
    if (!labelling->keeps_names && labelling->early.len == EARLY_NAMES)
        return map_find(&labelling->early, name);
    const size_t place = map_index(&labelling->early, name, labelling->early.len);

    if (labelling->keeps_names && place == labelling->names.len)
        PUSH(labelling->names,
             (struct text){arena_copy(&labelling->texts, name.at, name.len), name.len});
    return place;
}

bool label_id(struct labelling *labelling, struct text text, int64_t *id, struct error *err)
{
    *id = plain_number(text);
    labelling->largest = GREATER(labelling->largest, *id);
    if (*id != UNNUMBERED || !text.len)
        return true;
    const size_t place = early_place(labelling, text);

    if (place != MAP_ABSENT) {
        *id = FIRST_NAME - (int64_t)place;
        return true;
    }
    /* Sorting by a hash brings the mentions of a name together. */
    const struct spool_key key = {(uint32_t)hash_bytes(text.at, text.len), labelling->late_count++};

    *id = FIRST_NAME - EARLY_NAMES - (int64_t)key.number;
    put_text(&labelling->late.bytes, text);
    return spool_batch_add(&labelling->late, key, err);
}

struct mentions {
    size_t *firsts;   /* for each, the first one of the same name */
    struct map names; /* the latest ones, with their first mention */
    double hash;
};

static bool find_first(void *context, struct spool_key key, struct text name, struct error *err)
{
    struct mentions *mentions = context;

    (void)err;
    if (key.time != mentions->hash && mentions->names.len >= 1024)
        map_free(&mentions->names);
    mentions->hash = key.time;
    mentions->firsts[key.number] = map_index(&mentions->names, name, (size_t)key.number);
    return true;
}

bool labelling_end(struct labelling *labelling, struct error *err)
{
    size_t *places = labelling->late_places = memory_array(labelling->late_count, sizeof *places);
    struct mentions mentions = {places};
    const bool ok = spool_batch_each(&labelling->late, find_first, &mentions, err);
    size_t next = EARLY_NAMES;

    map_free(&mentions.names);
    spool_batch_free(&labelling->late);
    for (size_t i = 0; i < labelling->late_count; i++)
        places[i] = places[i] == i ? next++ : places[places[i]];
    return ok;
}

int64_t label_number(const struct labelling *labelling, int64_t id)
{
    if (id > FIRST_NAME)
        return id;
    size_t place = (size_t)(FIRST_NAME - id);

    if (place >= labelling->early.len)
        place = labelling->late_places[place - EARLY_NAMES];
    return labelling->largest + 1 + (int64_t)place;
}

void labelling_free(struct labelling *labelling)
{
    map_free(&labelling->early);
    arena_free(&labelling->texts);
    memory_release(&labelling->names);
    spool_batch_free(&labelling->late);
    free(labelling->late_places);
}

int64_t job_number_take(struct job_numbers *numbers, int64_t number)
{
    if (number == UNNUMBERED)
        return UNNUMBERED;
    const int64_t word = number / WORD_BITS;
    const uint64_t bit = UINT64_C(1) << number % WORD_BITS;
    const size_t place = map_index(&numbers->places, BYTES_OF(word), numbers->words.len);

    if (place == numbers->words.len)
        PUSH(numbers->words, 0);
    if (numbers->words.at[place] & bit)
        return UNNUMBERED;
    numbers->words.at[place] |= bit;
    numbers->largest = GREATER(numbers->largest, number);
    return number;
}

void job_numbers_free(struct job_numbers *numbers)
{
    map_free(&numbers->places);
    memory_release(&numbers->words);
}
