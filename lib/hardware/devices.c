/* GPUs, network cards and disks. hwloc lists a GPU once for each library that knows it, or not at
 * all; here each PCI function is looked at once. */
#include "hardware/machine.h"

#include <stdio.h>

enum { NVIDIA = 0x10de, AMD = 0x1002, INTEL = 0x8086 };

/* The libraries that list GPUs, by the names of their devices. The first three give the index that
 * the vendor's tools show. */
enum backend { NVML, RSMI, LEVEL_ZERO, CUDA, OPENCL, BACKENDS };
static const char *const backend_prefixes[] = {"nvml", "rsmi", "ze", "cuda", "opencl"};

struct device {
    const char *type;
    hwloc_obj_t pci;             /* may be NULL */
    hwloc_obj_t names[BACKENDS]; /* a GPU's OS devices; another's is the first */
    uint32_t partition, partitions;
    const char *sort_name;
};

struct devices {
    struct device *at;
    size_t len, cap;
};

static enum backend backend_of(hwloc_obj_t object, uint64_t *number)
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

static bool is_os_device(hwloc_obj_t object, hwloc_obj_osdev_type_t type)
{
    return object->type == HWLOC_OBJ_OS_DEVICE && object->attr->osdev.type == type;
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
static void find_gpus(hwloc_obj_t pci, struct devices *devices)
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

static hwloc_obj_t first_child(hwloc_obj_t pci, hwloc_obj_osdev_type_t type)
{
    hwloc_obj_t first = NULL;

    for (hwloc_obj_t child = pci ? pci->io_first_child : NULL; child; child = child->next_sibling)
        if (is_os_device(child, type) && child->name &&
            (!first || natural_compare(child->name, first->name) < 0))
            first = child;
    return first;
}

static void find_in_function(hwloc_obj_t pci, struct devices *devices)
{
    unsigned class_id = pci->attr->pcidev.class_id;
    struct device device = {
        .pci = pci, .names = {first_child(pci, HWLOC_OBJ_OSDEV_NETWORK)}, .sort_name = ""};

    find_gpus(pci, devices);
    if (class_id >> 8 == 0x02 || class_id == 0x0c06 ||
        first_child(pci, HWLOC_OBJ_OSDEV_OPENFABRICS))
        device.type = "nic";
    else if (string_is(pci->subtype, "NVSwitch") ||
             (class_id == 0x0680 && pci->attr->pcidev.vendor_id == NVIDIA))
        device.type = "nvswitch";
    if (device.type)
        PUSH(*devices, device);
}

/* Disks sort by what they are, since sda and sdb change places between boots. */
static void find_os_device(struct machine *machine, hwloc_obj_t object, struct devices *devices)
{
    hwloc_obj_t pci = object->parent->type == HWLOC_OBJ_PCI_DEVICE ? object->parent : NULL;
    struct device device = {.pci = pci, .names = {object}, .partitions = 1};
    const char *model = machine_info(machine, object, "Model"),
               *size = machine_info(machine, object, "Size");
    SCOPED struct buffer key = {0};
    uint64_t number;
    enum backend backend = backend_of(object, &number);

    if (is_os_device(object, HWLOC_OBJ_OSDEV_BLOCK) &&
        (!object->subtype || text_among(text_of(object->subtype), "Disk NVDIMM NVM"))) {
        device.type = "disk";
    } else if (is_os_device(object, HWLOC_OBJ_OSDEV_NETWORK) && !pci) {
        device.type = "nic";
    } else if (backend < BACKENDS && !hwloc_obj_type_is_io(object->parent->type)) {
        device = (struct device){.type = "gpu", .partitions = 1};
        device.names[backend] = object;
    }
    put_format(&key, "%s %s %s", model ? model : "", size ? size : "",
               object->name ? object->name : "");
    device.sort_name = atom(machine->store, buffer_text(&key));
    if (device.type)
        PUSH(*devices, device);
}

/* GPUs without a PCI address cannot be told from one another across back ends, so only the first
 * back end that has any counts, and only if no GPU has an address. */
static void drop_echoes(struct devices *devices)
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

static uint64_t address_of(const struct device *device)
{
    const struct hwloc_pcidev_attr_s *at = device->pci ? &device->pci->attr->pcidev : NULL;

    return at ? (uint64_t)at->domain << 24 | (uint64_t)at->bus << 16 | (uint64_t)at->dev << 8 |
                    at->func
              : UINT64_MAX;
}

static int compare_devices(const void *left, const void *right)
{
    const struct device *a = left, *b = right;
    int order = strcmp(a->type, b->type);

    order = order ? order : ORDER(address_of(a), address_of(b));
    order = order ? order : ORDER(a->partition, b->partition);
    return order ? order : natural_compare(a->sort_name, b->sort_name);
}

/* The back end whose index numbers the GPUs: one that knows them all. Else BACKENDS. */
static enum backend numbering_backend(struct store *store, const struct devices *devices)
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

/* The first of the device's OS devices that has any of the infos. */
static const char *device_info(struct machine *machine, const struct device *device,
                               const char *names)
{
    struct text name;

    for (struct text rest = text_of(names); text_word(&rest, &name);) {
        for (int i = 0; i < BACKENDS; i++) {
            const char *value = machine_info(machine, device->names[i], atom(machine->store, name));

            if (value)
                return value;
        }
    }
    return NULL;
}

/* hwloc gives sizes in KiB. */
static const char *bytes_of(struct store *store, const char *kibibytes)
{
    uint64_t size;

    return attr_unsigned(kibibytes, &size) && size < UINT64_C(1) << 53
               ? as_unsigned(store, size * 1024)
               : NULL;
}

static const char *pci_address(struct store *store, hwloc_obj_t pci)
{
    const struct hwloc_pcidev_attr_s *at = &pci->attr->pcidev;
    char text[32];

    (void)snprintf(text, sizeof text, "%04x:%02x:%02x.%x", at->domain, at->bus, at->dev, at->func);
    return as_string(store, text_of(text));
}

static const struct attrs *shape_attrs(struct machine *machine, const struct device *device)
{
    struct store *store = machine->store;
    SCOPED struct attr_list attrs = {0};
    bool disk = string_is(device->type, "disk");
    char id[16];

    attr_add(store, &attrs, "model", device_info(machine, device, "GPUModel LevelZeroModel Model"));
    attr_add(store, &attrs, "size",
             disk ? bytes_of(store, device_info(machine, device, "Size")) : NULL);
    attr_add(store, &attrs, "partition",
             device->partitions > 1 ? as_unsigned(store, device->partition) : NULL);
    if (device->pci)
        attr_add(store, &attrs, "pci", pci_address(store, device->pci));
    if (device->pci && !disk) {
        const struct hwloc_pcidev_attr_s *pci = &device->pci->attr->pcidev;
        const char *vendor = pci->vendor_id == NVIDIA  ? "NVIDIA"
                             : pci->vendor_id == AMD   ? "AMD"
                             : pci->vendor_id == INTEL ? "Intel"
                                                       : NULL;

        (void)snprintf(id, sizeof id, "%04x:%04x", pci->vendor_id, pci->device_id);
        attr_add(store, &attrs, "pci_id", pci->vendor_id ? as_string(store, text_of(id)) : NULL);
        attr_add(store, &attrs, "vendor",
                 vendor ? as_string(store, text_of(vendor))
                        : machine_info(machine, device->pci, "PCIVendor"));
        attr_add(store, &attrs, "model", machine_info(machine, device->pci, "PCIDevice"));
    }
    attr_add(store, &attrs, "vendor",
             device_info(machine, device, "GPUVendor LevelZeroVendor Vendor"));
    return attrs_take(store, &attrs);
}

static void describe_gpu(struct machine *machine, const struct device *gpu, uint32_t index,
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

static void describe_other(struct machine *machine, const struct device *device, uint32_t index)
{
    struct store *store = machine->store;
    hwloc_obj_t rdma = string_is(device->type, "nic")
                           ? first_child(device->pci, HWLOC_OBJ_OSDEV_OPENFABRICS)
                           : NULL;
    hwloc_obj_t named = device->names[0] ? device->names[0] : rdma;

    machine_own(machine, index, "name",
                named && named->name ? as_string(store, text_of(named->name)) : NULL);
    machine_own(machine, index, "rdma", rdma ? as_string(store, text_of(rdma->name)) : NULL);
    machine_own(machine, index, "guid", machine_info(machine, rdma, "NodeGUID"));
    machine_own(machine, index, "address", device_info(machine, device, "Address"));
    machine_own(machine, index, "serial", device_info(machine, device, "SerialNumber"));
    machine_own(machine, index, "firmware", device_info(machine, device, "Revision"));
}

static void add_device(struct machine *machine, const struct device *device, uint32_t id,
                       uint32_t *tiles)
{
    struct store *store = machine->store;
    hwloc_obj_t object = device->pci;

    for (int i = 0; !object; i++)
        object = device->names[i];
    uint32_t home =
        machine_home_of(machine, hwloc_get_non_io_ancestor_obj(machine->topology, object));
    uint32_t index = draft_add(&machine->draft, home, atom_of(store, device->type), id,
                               shape_attrs(machine, device));

    for (int i = 0; i < BACKENDS; i++)
        if (device->names[i])
            machine_place(machine, device->names[i], index);
    if (device->pci && !device->pci->userdata)
        machine_place(machine, device->pci, index);
    double speed = device->pci ? machine_link_speed(machine, index, device->pci) : 0;

    if (speed > 0 && speed < 0x1p53)
        machine_own(machine, index, "pci_speed",
                    as_quantity(store, (double)(uint64_t)(speed + 0.5), "MB/s"));
    if (string_is(device->type, "gpu"))
        describe_gpu(machine, device, index, tiles);
    else
        describe_other(machine, device, index);
    machine_add_driver_facts(machine, index);
    hold_add_ids(&machine->allowed, atom_of(store, device->type), idset_run(store, id, 1));
}

/* The memory of a GPU-backed NUMA node goes inside its GPU, or if that is not known, the node. */
static void add_gpu_memory(struct machine *machine, hwloc_obj_t numa, uint32_t id)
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

/* Without any PCI data, finding no device does not mean that there is none. */
static void note_unseen(struct machine *machine, const struct devices *devices)
{
    static const char *const types[] = {"gpu", "nic", "disk"};
    hwloc_topology_t topology = machine->topology;

    for (size_t i = 0; i < COUNT_OF(types); i++) {
        bool seen = i < 2 ? hwloc_get_next_pcidev(topology, NULL) != NULL
                          : hwloc_get_next_osdev(topology, NULL) != NULL;

        for (size_t j = 0; j < devices->len; j++)
            seen = seen || string_is(devices->at[j].type, types[i]);
        if (!seen)
            machine->draft.notes.unseen =
                names_with(machine->store, machine->draft.notes.unseen, types[i]);
    }
}

void machine_add_devices(struct machine *machine)
{
    hwloc_topology_t topology = machine->topology;
    SCOPED struct devices devices = {0};
    uint32_t next = 0, tiles = 0, gpu_memories = 0;

    for (hwloc_obj_t pci = NULL; (pci = hwloc_get_next_pcidev(topology, pci));)
        find_in_function(pci, &devices);
    for (hwloc_obj_t object = NULL; (object = hwloc_get_next_osdev(topology, object));)
        find_os_device(machine, object, &devices);
    drop_echoes(&devices);
    SORT(devices, compare_devices);
    enum backend numbering = numbering_backend(machine->store, &devices);

    for (size_t i = 0; i < devices.len; i++) {
        const struct device *device = &devices.at[i];
        uint64_t id = next = i && string_is(device[-1].type, device->type) ? next + 1 : 0;

        if (numbering < BACKENDS && string_is(device->type, "gpu"))
            backend_of(device->names[numbering], &id);
        add_device(machine, device, (uint32_t)id, &tiles);
    }
    for (hwloc_obj_t numa = NULL;
         (numa = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_NUMANODE, numa));)
        if (machine_is_gpu_memory(machine, numa))
            add_gpu_memory(machine, numa, gpu_memories++);
    note_unseen(machine, &devices);
}
