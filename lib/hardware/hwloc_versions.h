/* hwloc's interface, with what differs between versions 2 and 3. */
#ifndef RSETS_HARDWARE_HWLOC_VERSIONS_H
#define RSETS_HARDWARE_HWLOC_VERSIONS_H

#include "base/text.h"

/* Outside the system's folders, hwloc's inline functions would get our warnings. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"
#include <hwloc.h>
#pragma GCC diagnostic pop

/* The types of OS devices, as hwloc 2 and its XML number them. */
enum osdev_type { OSDEV_BLOCK, OSDEV_GPU, OSDEV_NETWORK, OSDEV_RDMA, OSDEV_DMA, OSDEV_COPROCESSOR };

struct info_list {
    const struct hwloc_info_s *at;
    unsigned count;
};

#if HWLOC_API_VERSION >= 0x00030000

/* In hwloc 3 a device has several types at once. */
static inline enum osdev_type osdev_type_of(const struct hwloc_obj *object)
{
    const hwloc_obj_osdev_types_t types = object->attr->osdev.types;

    if (types & (HWLOC_OBJ_OSDEV_STORAGE | HWLOC_OBJ_OSDEV_MEMORY))
        return OSDEV_BLOCK;
    if (types & HWLOC_OBJ_OSDEV_OPENFABRICS || string_is(object->subtype, "BXI"))
        return OSDEV_RDMA;
    if (types & HWLOC_OBJ_OSDEV_NETWORK)
        return OSDEV_NETWORK;
    if (types & HWLOC_OBJ_OSDEV_COPROC)
        return OSDEV_COPROCESSOR;
    return types & HWLOC_OBJ_OSDEV_GPU ? OSDEV_GPU : OSDEV_DMA;
}

/* hwloc 3 keeps some of the root's infos, such as HostName, with the topology. */
static inline const char *object_info(hwloc_topology_t topology, hwloc_obj_t object,
                                      const char *name)
{
    const char *info = hwloc_obj_get_info_by_name(object, name);

    if (info || object->parent)
        return info;
    return hwloc_get_info_by_name(hwloc_topology_get_infos(topology), name);
}

static inline struct info_list cpukind_infos(hwloc_topology_t topology, unsigned kind)
{
    struct hwloc_infos_s *infos;

    if (hwloc_cpukinds_get_info(topology, kind, NULL, NULL, &infos, 0) != 0)
        return (struct info_list){0};
    return (struct info_list){infos->array, infos->count};
}

#else

static inline enum osdev_type osdev_type_of(const struct hwloc_obj *object)
{
    return (enum osdev_type)object->attr->osdev.type;
}

static inline const char *object_info(hwloc_topology_t topology, hwloc_obj_t object,
                                      const char *name)
{
    (void)topology;
    return hwloc_obj_get_info_by_name(object, name);
}

#if HWLOC_API_VERSION >= 0x00020400
static inline struct info_list cpukind_infos(hwloc_topology_t topology, unsigned kind)
{
    struct hwloc_info_s *infos;
    unsigned count;

    if (hwloc_cpukinds_get_info(topology, kind, NULL, NULL, &count, &infos, 0) != 0)
        return (struct info_list){0};
    return (struct info_list){infos, count};
}
#endif

#endif

static inline bool is_os_device(const struct hwloc_obj *object, enum osdev_type type)
{
    return object->type == HWLOC_OBJ_OS_DEVICE && osdev_type_of(object) == type;
}

#endif
