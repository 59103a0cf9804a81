/* The GPUs whose memory the kernel shows as NUMA nodes without CPUs. */
#ifndef RSETS_BASE_COHERENT_GPUS_H
#define RSETS_BASE_COHERENT_GPUS_H

#include <stdbool.h>

enum { NVIDIA_VENDOR_ID = 0x10de };

/* POWER9's firmware numbers the nodes of its GPUs down from 255. */
enum { FIRST_POWER9_GPU_NODE = 240 };

/* GH200, GB200 and GB300. On their machines, every node without CPUs is a GPU's. */
static inline bool is_grace_gpu(unsigned long vendor, unsigned long device)
{
    return vendor == NVIDIA_VENDOR_ID && (device == 0x2342 || device == 0x2345 ||
                                          device == 0x2348 || device == 0x2941 || device == 0x31c2);
}

#endif
