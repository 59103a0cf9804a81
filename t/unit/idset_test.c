#include "base/idset.h"
#include "unit.h"

/* Sets are drawn on both sides of 512, where the bitmap form gives way to ranges. */
enum { IDS = 1400, ROUNDS = 1000 };

struct naive {
    bool has[IDS];
};

static const struct idset *draw_set(struct store *store, uint64_t *seed, struct naive *naive)
{
    static const uint64_t limits[] = {8, 64, 65, 511, 512, 513, IDS};
    uint64_t limit = limits[draw(seed, COUNT_OF(limits))];
    SCOPED struct ranges ranges = {0};

    *naive = (struct naive){0};
    for (uint64_t left = draw(seed, 12); left; left--) {
        uint64_t first = draw(seed, limit), longest = draw(seed, 3) ? 3 : 300;
        uint64_t last = first + draw(seed, longest);

        last = LESSER(last, limit - 1);
        ranges_add(&ranges, first, last);
        for (uint64_t id = first; id <= last; id++)
            naive->has[id] = true;
    }
    return idset_take(store, &ranges);
}

static void assert_same(struct store *store, const struct idset *set, const struct naive *naive)
{
    SCOPED struct ranges ranges = {0};
    struct naive walked = {0};
    uint64_t count = 0;

    for (uint64_t id = 0; id < IDS; id++) {
        assert_int_equal(idset_has(set, id), naive->has[id]);
        count += naive->has[id];
        if (naive->has[id])
            ranges_add(&ranges, id, id);
    }
    assert_int_equal(idset_count(set), count);
    IDSET_EACH (walk, set) {
        assert_true(walk.id < IDS);
        walked.has[walk.id] = true;
    }
    assert_memory_equal(&walked, naive, sizeof walked);
    if (ranges.len) {
        assert_int_equal(idset_first(set), ranges.at[0].first);
        assert_int_equal(idset_last(set), LAST(ranges).last);
    }
    assert_ptr_equal(set, idset_take(store, &ranges));
}

static void algebra_agrees_with_a_bit_array(void **state)
{
    uint64_t seed = 1;

    for (int round = 0; round < ROUNDS; round++) {
        struct naive x, y, either, both, only;
        const struct idset *a = draw_set(*state, &seed, &x), *b = draw_set(*state, &seed, &y);

        for (size_t id = 0; id < IDS; id++) {
            either.has[id] = x.has[id] || y.has[id];
            both.has[id] = x.has[id] && y.has[id];
            only.has[id] = x.has[id] && !y.has[id];
        }
        assert_same(*state, idset_combine(*state, SET_UNION, a, b), &either);
        assert_same(*state, idset_combine(*state, SET_INTERSECT, a, b), &both);
        assert_same(*state, idset_combine(*state, SET_SUBTRACT, a, b), &only);
    }
}

static void a_slice_is_the_ids_at_those_positions(void **state)
{
    uint64_t seed = 2;

    for (int round = 0; round < ROUNDS; round++) {
        struct naive all, part = {0};
        const struct idset *set = draw_set(*state, &seed, &all);
        uint64_t skip = draw(&seed, idset_count(set) + 2), count = draw(&seed, 200), seen = 0;

        for (size_t id = 0; id < IDS; id++) {
            part.has[id] = all.has[id] && seen >= skip && seen < skip + count;
            seen += all.has[id];
        }
        assert_same(*state, idset_slice(*state, set, skip, count), &part);
    }
}

static void a_probe_stops_before_the_answer_changes(void **state)
{
    uint64_t seed = 3;

    for (int round = 0; round < ROUNDS; round++) {
        struct naive all;
        const struct idset *set = draw_set(*state, &seed, &all);
        uint64_t from = draw(&seed, IDS), count = IDS - from;

        assert_int_equal(idset_probe(set, from, &count), all.has[from]);
        assert_true(count >= 1 && count <= IDS - from);
        for (uint64_t id = from; id < from + count; id++)
            assert_int_equal(all.has[id], all.has[from]);
    }
}

static void what_is_written_reads_back(void **state)
{
    uint64_t seed = 4;

    for (int round = 0; round < ROUNDS; round++) {
        struct naive all;
        const struct idset *set = draw_set(*state, &seed, &all), *back;
        SCOPED struct buffer text = {0};
        struct error err = {0};

        put_idset(&text, set);
        assert_true(idset_parse(*state, text_of(buffer_string(&text)), IDS, &back, &err));
        assert_ptr_equal(back, set);
    }
}

static void faulty_lists_are_refused(void **state)
{
    static const char *const lists[] = {
        "4-1",   "1,1", "3,2", "0-3,2-5", "1-",  "-1",   "x",
        "1-2-3", "2-2", "07",  "1.2",     "1+2", "1001", "18446744073709551616"};

    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        const struct idset *set;
        struct error err = {0};

        if (idset_parse(*state, text_of(lists[i]), 1000, &set, &err))
            fail_msg("took %s", lists[i]);
    }
}

/* A list in brackets is never taken by the quick path. */
static void any_text_reads_as_it_does_in_brackets(void **state)
{
    static const char *const pieces[] = {"0", "1", "5", "9", "63", "64", "511",
                                         ",", ",", "-", ":", "/",  "."};
    uint64_t seed = 5;

    for (int round = 0; round < 100 * ROUNDS; round++) {
        SCOPED struct buffer text = {0};
        const struct idset *bare = NULL, *bracketed = NULL;
        struct error err = {0};

        put_char(&text, '[');
        for (uint64_t left = 1 + draw(&seed, 7); left; left--)
            put_string(&text, pieces[draw(&seed, COUNT_OF(pieces))]);
        put_char(&text, ']');
        const struct text inner = {text.at + 1, text.len - 2};

        assert_int_equal(idset_parse(*state, inner, IDS, &bare, &err),
                         idset_parse(*state, buffer_text(&text), IDS, &bracketed, &err));
        assert_ptr_equal(bare, bracketed);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(algebra_agrees_with_a_bit_array),
        cmocka_unit_test(a_slice_is_the_ids_at_those_positions),
        cmocka_unit_test(a_probe_stops_before_the_answer_changes),
        cmocka_unit_test(what_is_written_reads_back),
        cmocka_unit_test(faulty_lists_are_refused),
        cmocka_unit_test(any_text_reads_as_it_does_in_brackets),
    };

    return cmocka_run_group_tests(tests, open_store, close_store);
}
