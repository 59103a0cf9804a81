/* GPUs on their way into the draft; private to this layer. */
#ifndef RSETS_HARDWARE_GPUS_H
#define RSETS_HARDWARE_GPUS_H

#include "hardware/machine.h"

/* Adds the GPUs, with their tiles and memory. It comes before the other devices. */
void machine_add_gpus(struct machine *machine);

/* Whether machine_add_gpus took the PCI function for a GPU. */
bool function_is_gpu(hwloc_obj_t pci);

/* Marks the NUMA nodes of GPUs that hwloc took for ordinary ones. It comes before the tree. */
void machine_mark_gpu_memory(struct machine *machine);

#endif
