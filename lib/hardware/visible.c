/* Which GPUs a process may use. A cgroup and the *_VISIBLE_DEVICES variables each renumber what
 * is left from 0; ids in a set are never renumbered. */
#include "hardware/machine.h"
#include "io/file.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

struct gpu_list {
    uint32_t *at; /* indexes in the shape, in the order that a runtime counts them */
    size_t len, cap;
};

static const char *take_variable(struct store *store, const char *name)
{
    const char *value = getenv(name);

    value = value ? atom_of(store, value) : NULL;
    unsetenv(name);
    return value;
}

struct visibility visibility_take(struct store *store)
{
    struct visibility visibility;

    visibility.cuda = take_variable(store, "CUDA_VISIBLE_DEVICES");
    visibility.cuda_order = take_variable(store, "CUDA_DEVICE_ORDER");
    visibility.rocr = take_variable(store, "ROCR_VISIBLE_DEVICES");
    visibility.hip = take_variable(store, "HIP_VISIBLE_DEVICES");
    visibility.level_zero = take_variable(store, "ZE_AFFINITY_MASK");
    unsetenv("GPU_DEVICE_ORDINAL");
    return visibility;
}

static const char *gpu_attr(struct store *store, const struct profile *profile, uint32_t index,
                            const char *key)
{
    const char *text = attr_text(store, resource_attr(profile, profile->shape, index, key));

    return text ? text : "";
}

/* Writes the path of the GPU's device file, if its driver tells. */
static bool find_device_file(const char *address, struct buffer *path)
{
    SCOPED struct buffer text = {0};

    put_format(path, "/proc/driver/nvidia/gpus/%s/information", address);
    if (read_small_file(buffer_string(path), &text)) {
        const char *minor = strstr(buffer_string(&text), "Device Minor:");

        path->len = 0;
        if (minor)
            put_format(path, "/dev/nvidia%lu", strtoul(minor + strlen("Device Minor:"), NULL, 10));
        return minor;
    }
    path->len = 0;
    put_format(path, "/sys/bus/pci/devices/%s/drm", address);
    DIR *directory = opendir(buffer_string(path));

    path->len = 0;
    for (const struct dirent *entry; directory && !path->len && (entry = readdir(directory));)
        if (text_starts(text_of(entry->d_name), "renderD"))
            put_format(path, "/dev/dri/%s", entry->d_name);
    if (directory)
        closedir(directory);
    return path->len;
}

const struct idset *gpus_allowed(struct store *store, const struct profile *profile)
{
    const struct shape_type *gpus = shape_type(profile->shape, "gpu");
    SCOPED struct ranges ids = {0};

    for (uint32_t i = 0; gpus && i < gpus->count; i++) {
        SCOPED struct buffer path = {0};
        uint32_t id = profile->shape->resources[gpus->by_id[i]].id;

        /* The device cgroup answers EPERM; a mere file mode answers EACCES. Asking does not wake
         * the device, as opening it would. */
        if (!find_device_file(gpu_attr(store, profile, gpus->by_id[i], "pci"), &path) ||
            access(buffer_string(&path), R_OK) == 0 || errno != EPERM)
            ranges_add(&ids, id, id);
    }
    return idset_take(store, &ids);
}

static bool find_by_uuid(struct store *store, const struct profile *profile,
                         const struct gpu_list *list, struct text wanted, size_t *place)
{
    size_t matches = 0;

    wanted = text_starts(wanted, "GPU-") ? text_from(wanted, strlen("GPU-")) : wanted;
    for (size_t i = 0; i < list->len; i++) {
        struct text uuid = text_of(gpu_attr(store, profile, list->at[i], "uuid"));

        uuid = text_starts(uuid, "GPU-") ? text_from(uuid, strlen("GPU-")) : uuid;
        if (wanted.len && uuid.len >= wanted.len &&
            text_equal((struct text){uuid.at, wanted.len}, wanted)) {
            *place = i;
            matches++;
        }
    }
    return matches == 1;
}

/* As the runtimes do, the list ends at the first index that names no device. */
static bool narrow(struct store *store, const struct profile *profile, const char *variable,
                   const char *value, struct gpu_list *list, struct error *err)
{
    struct gpu_list kept = {0};
    struct text item;
    bool ok = true;

    if (!value || !list->len)
        return true;
    for (struct text rest = text_of(value); ok && text_split(&rest, ',', &item);) {
        struct text tile = text_trim(item), card = {0};
        uint64_t number;
        size_t place = 0;

        text_split(&tile, '.', &card);
        if (text_to_u64(card, &number) && number < list->len)
            place = number;
        else if (!text_starts(card, "GPU-") && !text_starts(card, "MIG-"))
            break;
        else if (!find_by_uuid(store, profile, list, card, &place))
            ok = FAIL(err, "%s: cannot tell which GPU \"%.*s\" is", variable, SHOWN(item));
        PUSH(kept, list->at[place]);
    }
    free(list->at);
    *list = kept;
    return ok;
}

/* Unless told to go by PCI address, CUDA counts the fastest GPU first, which only it can judge. */
static bool check_cuda_order(struct store *store, const struct profile *profile,
                             struct visibility visibility, const struct gpu_list *list,
                             struct error *err)
{
    if (!visibility.cuda || !is_digit(visibility.cuda[0]) ||
        string_is(visibility.cuda_order, "PCI_BUS_ID"))
        return true;
    for (size_t i = 1; i < list->len; i++)
        if (!string_is(gpu_attr(store, profile, list->at[i], "pci_id"),
                       gpu_attr(store, profile, list->at[0], "pci_id")))
            return FAIL(
                err, "CUDA_VISIBLE_DEVICES: cannot tell how CUDA numbers GPUs of different models; "
                     "set CUDA_DEVICE_ORDER=PCI_BUS_ID");
    return true;
}

static void order_by_address(struct store *store, const struct profile *profile,
                             struct gpu_list *list)
{
    for (size_t i = 1; i < list->len; i++) {
        for (size_t j = i; j && strcmp(gpu_attr(store, profile, list->at[j - 1], "pci"),
                                       gpu_attr(store, profile, list->at[j], "pci")) > 0;
             j--) {
            uint32_t later = list->at[j - 1];

            list->at[j - 1] = list->at[j];
            list->at[j] = later;
        }
    }
}

bool gpus_visible(struct store *store, const struct profile *profile, struct visibility visibility,
                  const struct idset **gpus, struct error *err)
{
    enum { NVIDIA, AMD, INTEL, VENDORS };
    struct gpu_list lists[VENDORS] = {{0}};
    SCOPED struct ranges ids = {0};

    IDSET_EACH (walk, *gpus) {
        uint32_t index = shape_find(profile->shape, "gpu", walk.id);
        const char *vendor = gpu_attr(store, profile, index, "vendor");
        struct gpu_list *list = &lists[string_is(vendor, "AMD")     ? AMD
                                       : string_is(vendor, "Intel") ? INTEL
                                                                    : NVIDIA];

        PUSH(*list, index);
    }
    if (string_is(visibility.cuda_order, "PCI_BUS_ID"))
        order_by_address(store, profile, &lists[NVIDIA]);
    bool ok =
        check_cuda_order(store, profile, visibility, &lists[NVIDIA], err) &&
        narrow(store, profile, "CUDA_VISIBLE_DEVICES", visibility.cuda, &lists[NVIDIA], err) &&
        narrow(store, profile, "ROCR_VISIBLE_DEVICES", visibility.rocr, &lists[AMD], err) &&
        narrow(store, profile, "HIP_VISIBLE_DEVICES", visibility.hip, &lists[AMD], err) &&
        narrow(store, profile, "ZE_AFFINITY_MASK", visibility.level_zero, &lists[INTEL], err);

    for (struct gpu_list *list = lists; list < lists + VENDORS; list++) {
        for (size_t i = 0; i < list->len; i++)
            ranges_add(&ids, profile->shape->resources[list->at[i]].id,
                       profile->shape->resources[list->at[i]].id);
        free(list->at);
    }
    *gpus = idset_take(store, &ids);
    return ok;
}
