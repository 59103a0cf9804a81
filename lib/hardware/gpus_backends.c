/* What hwloc's back ends say of GPUs. hwloc lists a GPU once for each library that knows it, and
 * OpenCL once for each of its platforms. */
#include "hardware/gpus_cards.h"

static const char *const prefixes[BACKENDS] = {"nvml", "rsmi", "ze", "cuda", "opencl"};

/* BACKENDS if the object is no GPU of any. */
static enum backend backend_of(hwloc_obj_t object)
{
    if (object->type != HWLOC_OBJ_OS_DEVICE || !object->name)
        return BACKENDS;
    const char *kind = hwloc_obj_get_info_by_name(object, "OpenCLDeviceType");

    if (!kind)
        kind = hwloc_obj_get_info_by_name(object, "LevelZeroDeviceType");
    if (kind && !string_is(kind, "GPU"))
        return BACKENDS;
    for (int i = 0; i < BACKENDS; i++)
        if (text_starts(text_of(object->name), prefixes[i]) &&
            is_digit(object->name[strlen(prefixes[i])]))
            return (enum backend)i;
    return BACKENDS;
}

uint32_t backend_number(hwloc_obj_t object)
{
    struct text name = text_of(object->name);
    size_t start = name.len;
    uint64_t number;

    while (start && is_digit(name.at[start - 1]))
        start--;
    if (!text_to_u64(text_from(name, start), &number) || number > UINT16_MAX)
        return NO_INDEX;
    return (uint32_t)number;
}

static int by_name(const void *a, const void *b)
{
    return natural_compare((*(const hwloc_obj_t *)a)->name, (*(const hwloc_obj_t *)b)->name);
}

/* The opencl1 of opencl1d0. */
static struct text platform_of(hwloc_obj_t object)
{
    return (struct text){object->name, strcspn(object->name, "d")};
}

bool opencl_is_rocm(hwloc_obj_t object)
{
    const char *platform = hwloc_obj_get_info_by_name(object, "OpenCLPlatformName");

    return platform && text_starts(text_of(platform), "AMD Accelerated");
}

/* Keeps the devices of ROCm's platform, whose order means something, or else of the first. */
static void keep_one_platform(struct objects *devices)
{
    size_t kept = 0;

    if (!devices->len)
        return;
    hwloc_obj_t chosen = devices->at[0];

    for (size_t i = 1; i < devices->len && !opencl_is_rocm(chosen); i++)
        if (opencl_is_rocm(devices->at[i]))
            chosen = devices->at[i];
    for (size_t i = 0; i < devices->len; i++)
        if (text_equal(platform_of(devices->at[i]), platform_of(chosen)))
            devices->at[kept++] = devices->at[i];
    devices->len = kept;
}

void card_list_backends(struct card *card, hwloc_obj_t first)
{
    for (hwloc_obj_t object = first; object; object = object->next_sibling) {
        enum backend backend = backend_of(object);

        if (backend < BACKENDS)
            PUSH(card->listed[backend], object);
        if (!card->pci)
            break;
    }
    for (int backend = 0; backend < BACKENDS; backend++)
        SORT(card->listed[backend], by_name);
    keep_one_platform(&card->listed[OPENCL]);
}

bool card_is_listed(const struct card *card)
{
    for (int backend = 0; backend < BACKENDS; backend++)
        if (card->listed[backend].len)
            return true;
    return false;
}

/* Devices of different back ends are one GPU, and several of one back end are its parts. */
static size_t count_parts(const struct card *card)
{
    size_t count = 0;

    for (int backend = 0; backend < OPENCL; backend++)
        count = GREATER(count, card->listed[backend].len);
    return count ? count : card->listed[OPENCL].len;
}

/* CUDA and OpenCL list one MIG slice and nothing else, however many cards there are. */
static bool lists_mig_slice(const struct card *card)
{
    for (int backend = CUDA; backend <= OPENCL; backend++) {
        if (!card->listed[backend].len)
            continue;
        const char *model = hwloc_obj_get_info_by_name(card->listed[backend].at[0], "GPUModel");

        if (model && text_contains(text_of(model), " MIG "))
            return true;
    }
    return false;
}

/* A management library lists all of its vendor's cards. A runtime may leave out a model that it
 * does not support, and has no say where the kernel can be asked. */
static bool is_left_out(const struct card *card, const struct card *peer)
{
    if (!card->pci || !peer->pci || card->vendor != peer->vendor)
        return false;
    for (int backend = NVML; backend <= LEVEL_ZERO; backend++)
        if (peer->listed[backend].len && !card->listed[backend].len)
            return true;
    if (card->folder || card_is_listed(card) || lists_mig_slice(peer))
        return false;
    return card_is_listed(peer) &&
           card->pci->attr->pcidev.device_id == peer->pci->attr->pcidev.device_id;
}

void cards_read_backends(struct cards *cards)
{
    for (size_t i = 0; i < cards->len; i++) {
        struct card *card = &cards->at[i];
        size_t parts = count_parts(card);

        /* Level Zero's FLAT hierarchy lists each tile as a device. */
        if (parts > 1 && card->vendor == INTEL)
            card->tiles = (uint32_t)parts;
        else if (parts > 1)
            card_partition(card, parts);
        for (size_t j = 0; j < cards->len; j++)
            if (is_left_out(card, &cards->at[j]))
                card->unlisted = true;
    }
}
