/* Which devices are parts of a machine, and what is known of them; private to this layer. */
#ifndef RSETS_HARDWARE_PARTS_H
#define RSETS_HARDWARE_PARTS_H

#include "hardware/machine.h"

/* As in 0000:3b:00.0. An atom. */
const char *pci_address(struct store *store, const struct hwloc_obj *pci);

/* The function's folder in sysfs; NULL where the topology did not come from sysfs. */
const char *pci_folder(const struct machine *machine, const struct hwloc_obj *pci);

/* The value of pci_path; NULL if no bridge is above the function. */
const char *pci_path(struct store *store, const struct hwloc_obj *pci);

/* Adds the width and speed of the way from the root port to the part at index. */
void describe_pcie(struct machine *machine, uint32_t index, hwloc_obj_t pci, bool busy);

/* Whether it is a virtual function of a physical one that this machine has. */
bool function_is_virtual(const struct machine *machine, hwloc_obj_t pci);

/* Whether a block or network device is removable, emulated by the BMC or made by the kernel. */
bool os_device_is_virtual(struct machine *machine, hwloc_obj_t object);

/* For a function that is no GPU. Of a card with several functions, only the first counts. */
bool function_is_accelerator(hwloc_obj_t pci);

/* Each is NULL if the function has none. */
hwloc_obj_t nic_interface(hwloc_obj_t pci);
hwloc_obj_t nic_rdma_device(hwloc_obj_t pci);

/* Adds a NIC's names, ports and rate. Either object may be NULL. True if a port is active. */
bool describe_nic(struct machine *machine, uint32_t index, hwloc_obj_t pci, hwloc_obj_t interface);

/* Adds the driver and firmware of the part at index, where sysfs tells them. */
void describe_driver(struct machine *machine, uint32_t index, hwloc_obj_t pci);

#endif
