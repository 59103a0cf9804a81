/* A device on its way from hwloc into the draft; private to this layer. */
#ifndef RSETS_HARDWARE_DEVICES_H
#define RSETS_HARDWARE_DEVICES_H

#include "hardware/machine.h"

enum { NVIDIA = 0x10de, AMD = 0x1002, INTEL = 0x8086 };

/* The libraries that list GPUs, by the names of their devices. The first three give the index that
 * the vendor's tools show. */
enum backend { NVML, RSMI, LEVEL_ZERO, CUDA, OPENCL, BACKENDS };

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

const char *device_info(struct machine *machine, const struct device *device, const char *names);
const char *bytes_of(struct store *store, const char *kibibytes);

enum backend backend_of(hwloc_obj_t object, uint64_t *number);
void find_gpus(hwloc_obj_t pci, struct devices *devices);
void drop_echoes(struct devices *devices);
enum backend numbering_backend(struct store *store, const struct devices *devices);
void describe_gpu(struct machine *machine, const struct device *gpu, uint32_t index,
                  uint32_t *tiles);
void add_gpu_memory(struct machine *machine, hwloc_obj_t numa, uint32_t id);

#endif
