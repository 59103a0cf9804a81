#include "base/hash.h"
#include "base/store.h"
#include "unit.h"

enum { VALUES = 50000, LONGEST = 40 };

/* Each size is read by other loads, so every byte of every size is tried. */
static void values_that_differ_in_one_byte_stay_apart(void **state)
{
    for (size_t size = 1; size <= LONGEST; size++) {
        char bytes[LONGEST] = {0};
        const void *zeros = store_intern(*state, bytes, size);

        assert_int_equal(interned_size(zeros), size);
        for (size_t i = 0; i < size; i++) {
            const void *anchored = store_intern_at(*state, zeros, bytes, size);

            bytes[i] = 1;
            assert_memory_equal(store_intern(*state, bytes, size), bytes, size);
            assert_ptr_not_equal(store_intern_at(*state, zeros, bytes, size), anchored);
            bytes[i] = 0;
        }
    }
}

/* Anchored values take numbers but no slots, and the table must grow for those too. */
static void values_keep_their_addresses_through_growth_and_trims(void **state)
{
    static const void *kept[VALUES][2];
    static const char topic;

    for (uint64_t i = 0; i < VALUES; i++) {
        const void *anchor = kept[i][0] = store_intern(*state, &i, sizeof i);

        store_remember(*state, &topic, &i, sizeof i, anchor);
        for (int depth = 0; depth < 9; depth++)
            anchor = store_intern_at(*state, anchor, &anchor, sizeof anchor);
        kept[i][1] = store_intern_at(*state, kept[i][0], &kept[i][0], sizeof anchor);
    }
    const struct store_mark mark = store_mark(*state);

    for (uint64_t i = VALUES; i < VALUES * 4; i++)
        store_remember(*state, &topic, &i, sizeof i, &topic);
    store_array(*state, VALUES, 256); /* enough to make a trim worth its cost */
    store_trim(*state, mark);
    for (uint64_t i = 0, gone = VALUES; i < VALUES; i++, gone++) {
        assert_ptr_equal(store_intern(*state, &i, sizeof i), kept[i][0]);
        assert_ptr_equal(store_recall(*state, &topic, &i, sizeof i), kept[i][0]);
        assert_ptr_equal(store_intern_at(*state, kept[i][0], &kept[i][0], sizeof(void *)),
                         kept[i][1]);
        assert_null(store_recall(*state, &topic, &gone, sizeof gone));
    }
}

/* Whoever knows the secret can make every key collide, by a word that zeroes a product. */
static void keys_that_collide_without_the_secret_are_spread(void **state)
{
    enum { SLOTS = 1024 };
    bool is_taken[SLOTS] = {0};
    size_t taken = 0;

    (void)state;
    for (uint64_t i = 0; i < SLOTS; i++) {
        const uint64_t key[] = {0x13198a2e03707344, i};
        const uint32_t at = hash_key(key, sizeof key) % SLOTS;

        taken += !is_taken[at];
        is_taken[at] = true;
    }
    assert_true(taken > SLOTS / 16);
}

static void arrays_are_aligned_for_wide_numbers(void **state)
{
    struct store *store = store_create();

    (void)state;
    for (size_t words = 1; words <= 4; words++) {
        store_array(store, words, sizeof(uint64_t));
        assert_int_equal(
            (uintptr_t)store_array(store, 3, sizeof(max_align_t)) % _Alignof(max_align_t), 0);
    }
    store_destroy(store);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arrays_are_aligned_for_wide_numbers),
        cmocka_unit_test(values_that_differ_in_one_byte_stay_apart),
        cmocka_unit_test(values_keep_their_addresses_through_growth_and_trims),
        cmocka_unit_test(keys_that_collide_without_the_secret_are_spread),
    };

    return cmocka_run_group_tests(tests, open_store, close_store);
}
