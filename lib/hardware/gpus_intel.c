/* Intel's cards. Each is one GPU with its tiles inside, whichever hierarchy Level Zero showed. */
#include "hardware/gpus_cards.h"
#include "hardware/sysfs.h"

static uint32_t count_entries(struct store *store, const char *folder, const char *name,
                              const char *prefix)
{
    SCOPED struct paths entries = {0};
    uint32_t count = 0;

    sysfs_list(store, folder, name, &entries);
    for (size_t i = 0; i < entries.len; i++)
        count += number_in_name(entries.at[i], prefix) != NO_INDEX;
    return count;
}

/* xe has a folder for each tile. i915 has one for each GT, of which a card has one a tile, and an
 * integrated display may have a second for video. */
static uint32_t count_kernel_tiles(struct store *store, const struct card *card)
{
    uint32_t count = count_entries(store, card->folder, ".", "tile");

    if (count || !card->primary_file || card_is_integrated(card))
        return count;
    const char *drm = sysfs_join(store, card->folder, "drm");

    return count_entries(store, sysfs_join(store, drm, strrchr(card->primary_file, '/') + 1), "gt",
                         "gt");
}

static void read_card(struct machine *machine, struct card *card)
{
    if (card->listed[LEVEL_ZERO].len == 1)
        card->tiles = card->listed[LEVEL_ZERO].at[0]->io_arity;
    if (!card->folder)
        return;
    uint32_t tiles = count_kernel_tiles(machine->store, card);

    if (tiles > 1)
        card->tiles = tiles;
    card_check_access(machine, card);
}

static bool is_counted(const struct card *card)
{
    return card->vendor == INTEL && !card_is_unusable(card);
}

/* Intel's runtime sorts by PCI address, and puts an integrated display last. */
static bool precedes(const struct card *a, const struct card *b, bool by_name)
{
    if (by_name)
        return backend_number(a->listed[LEVEL_ZERO].at[0]) <
               backend_number(b->listed[LEVEL_ZERO].at[0]);
    if (card_is_integrated(a) != card_is_integrated(b))
        return card_is_integrated(b);
    return a < b;
}

void cards_read_intel(struct machine *machine, struct cards *cards)
{
    bool by_name = true;

    for (size_t i = 0; i < cards->len; i++) {
        struct card *card = &cards->at[i];

        if (card->vendor == INTEL)
            read_card(machine, card);
        if (is_counted(card) && !card->listed[LEVEL_ZERO].len)
            by_name = false;
    }
    for (size_t i = 0; i < cards->len; i++) {
        uint32_t before = 0;

        if (!is_counted(&cards->at[i]))
            continue;
        for (size_t j = 0; j < cards->len; j++)
            before += is_counted(&cards->at[j]) && precedes(&cards->at[j], &cards->at[i], by_name);
        cards->at[i].gpus.at[0].runtime_index = before;
    }
}
