/* GPUs. hwloc lists one once for each library that knows it, or not at all; here each PCI function
 * is looked at once. */
#include "hardware/devices.h"

static const char *const backend_prefixes[] = {"nvml", "rsmi", "ze", "cuda", "opencl"};

enum backend backend_of(hwloc_obj_t object, uint64_t *number)
{
    *number = UINT64_MAX;
    for (int i = 0; object->type == HWLOC_OBJ_OS_DEVICE && object->name && i < BACKENDS; i++) {
        struct text name = text_of(object->name), prefix = text_of(backend_prefixes[i]);

        if (text_starts(name, backend_prefixes[i]) && is_digit(object->name[prefix.len])) {
            const char *kind = hwloc_obj_get_info_by_name(
                object, i == OPENCL ? "OpenCLDeviceType" : "LevelZeroDeviceType");

            text_to_u64(text_from(name, prefix.len), number);
            return !kind || string_is(kind, "GPU") ? (enum backend)i : BACKENDS;
        }
    }
    return BACKENDS;
}

/* BMC video comes from other vendors. A dump may have the ids zeroed. */
static bool is_gpu_function(hwloc_obj_t pci)
{
    const struct hwloc_pcidev_attr_s *id = &pci->attr->pcidev;

    return (id->class_id >> 8 == 0x03 || id->class_id == 0x1200) &&
           (id->vendor_id == NVIDIA || id->vendor_id == AMD || id->vendor_id == INTEL ||
            !id->vendor_id);
}

/* The n-th OS device of a back end under the PCI function, in the order of their names. */
static hwloc_obj_t nth_of_backend(hwloc_obj_t pci, enum backend backend, uint32_t n,
                                  uint32_t *count)
{
    hwloc_obj_t found = NULL;
    uint64_t number;

    *count = 0;
    for (hwloc_obj_t child = pci->io_first_child; child; child = child->next_sibling) {
        uint32_t before = 0;

        if (backend_of(child, &number) != backend)
            continue;
        ++*count;
        for (hwloc_obj_t other = pci->io_first_child; other; other = other->next_sibling)
            before += backend_of(other, &number) == backend &&
                      natural_compare(other->name, child->name) < 0;
        found = before == n ? child : found;
    }
    return found;
}

/* Devices of different back ends are one GPU; several of one back end are its partitions. OpenCL
 * lists a card once for each platform, so it counts only where nothing else does. */
void find_gpus(hwloc_obj_t pci, struct devices *devices)
{
    uint32_t partitions = 0, count;

    for (int backend = 0; backend < BACKENDS; backend++) {
        nth_of_backend(pci, (enum backend)backend, 0, &count);
        if (backend != OPENCL || !partitions)
            partitions = GREATER(partitions, count);
    }
    partitions = partitions ? partitions : is_gpu_function(pci);
    for (uint32_t n = 0; n < partitions; n++) {
        struct device gpu = {
            .type = "gpu", .pci = pci, .partition = n, .partitions = partitions, .sort_name = ""};

        for (int backend = 0; backend < BACKENDS; backend++)
            gpu.names[backend] = nth_of_backend(pci, (enum backend)backend, n, &count);
        PUSH(*devices, gpu);
    }
}

/* GPUs without a PCI address cannot be told from one another across back ends, so only the first
 * back end that has any counts, and only if no GPU has an address. */
void drop_echoes(struct devices *devices)
{
    int counting = BACKENDS;
    size_t count = devices->len;

    for (size_t i = 0; i < count; i++)
        for (int backend = 0; string_is(devices->at[i].type, "gpu") && backend < BACKENDS;
             backend++)
            if (devices->at[i].pci || devices->at[i].names[backend])
                counting = LESSER(counting, devices->at[i].pci ? -1 : backend);
    devices->len = 0;
    for (size_t i = 0; i < count; i++)
        if (devices->at[i].pci || !string_is(devices->at[i].type, "gpu") ||
            (counting >= 0 && counting < BACKENDS && devices->at[i].names[counting]))
            devices->at[devices->len++] = devices->at[i];
}

/* The back end whose index numbers the GPUs: one that knows them all. Else BACKENDS. */
enum backend numbering_backend(struct store *store, const struct devices *devices)
{
    for (int backend = NVML; backend <= LEVEL_ZERO; backend++) {
        SCOPED struct ranges numbers = {0};
        uint64_t gpus = 0, number;

        for (size_t i = 0; i < devices->len; i++) {
            hwloc_obj_t name = devices->at[i].names[backend];

            if (!string_is(devices->at[i].type, "gpu"))
                continue;
            gpus++;
            if (name && backend_of(name, &number) < BACKENDS && number <= UINT16_MAX)
                ranges_add(&numbers, number, number);
        }
        if (idset_count(idset_take(store, &numbers)) == gpus)
            return (enum backend)backend;
    }
    return BACKENDS;
}

void describe_gpu(struct machine *machine, const struct device *gpu, uint32_t index,
                  uint32_t *tiles)
{
    struct store *store = machine->store;
    SCOPED struct buffer names = {0};

    for (int i = 0; i < BACKENDS; i++) {
        if (gpu->names[i]) {
            put_string(&names, names.len ? "," : "[");
            put_quoted(&names, text_of(gpu->names[i]->name));
        }
    }
    put_string(&names, names.len ? "]" : "");
    machine_own(machine, index, "backends", names.len ? atom(store, buffer_text(&names)) : NULL);
    machine_own(machine, index, "serial",
                device_info(machine, gpu, "NVIDIASerial AMDSerial LevelZeroSerialNumber"));
    machine_own(machine, index, "uuid",
                device_info(machine, gpu, "NVIDIAUUID AMDUUID LevelZeroUUID"));
    machine_own(
        machine, index, "memory",
        bytes_of(store,
                 device_info(
                     machine, gpu,
                     "RSMIVRAMSize CUDAGlobalMemorySize LevelZeroHBMSize OpenCLGlobalMemorySize")));
    for (hwloc_obj_t tile = gpu->names[LEVEL_ZERO] ? gpu->names[LEVEL_ZERO]->io_first_child : NULL;
         tile; tile = tile->next_sibling)
        machine_place(
            machine, tile,
            draft_add(&machine->draft, index, atom_of(store, "gpu.tile"), (*tiles)++, NULL));
}

/* The memory of a GPU-backed NUMA node goes inside its GPU, or if that is not known, the node. */
void add_gpu_memory(struct machine *machine, hwloc_obj_t numa, uint32_t id)
{
    struct store *store = machine->store;
    const char *address = hwloc_obj_get_info_by_name(numa, "PCIBusID");
    hwloc_obj_t pci = address ? hwloc_get_pcidev_by_busidstring(machine->topology, address) : NULL;
    uint32_t gpu = pci ? machine_index(pci) : 0;
    uint32_t index =
        draft_add(&machine->draft, gpu ? gpu : machine_index(numa), atom_of(store, "gpu.memory"),
                  id, attrs_with(store, NULL, "unit", as_string(store, text_of("B"))));
    struct end ends[] = {
        {.type = atom_of(store, "numa"), .id = numa->logical_index},
        {.type = machine->draft.resources.at[gpu].type, .id = machine->draft.resources.at[gpu].id}};

    machine->draft.resources.at[index].os = numa->os_index;
    machine_own(machine, index, "size", as_unsigned(store, numa->attr->numanode.local_memory));
    if (gpu)
        edge_add(store, &machine->draft.edges, (struct edge_kind){.type = atom_of(store, "local")},
                 ends, 2);
}
