/* How two devices of a node are joined, in the words of nvidia-smi topo -m. */
#ifndef RSETS_SETS_MODEL_LINKS_H
#define RSETS_SETS_MODEL_LINKS_H

#include "sets/model/shape.h"

/* rsets-limits(7) states the same figures. */
#define LIMIT_WIRED_DEVICES 512 /* GPUs and NICs in a matrix, or in NCCL's XML */
#define LIMIT_WIRED_CPU 65535   /* the number of a CPU or a NUMA domain there */

/* The types of the edges between GPUs, and the key that counts the links that one stands for. */
#define GPU_LINK_TYPES "nvlink xgmi xelink"
#define LINK_COUNT_KEY "links"

/* An edge that states the way between two devices, where the PCI tree cannot be seen. It counts
 * before pci_path. */
#define PCIE_EDGE "pcie"

/* A key of a shape in which a stated wiring has moved devices from where discovery sees them. */
#define REWIRED_KEY "rewired"

/* Nearest first. */
enum pcie_way {
    WAY_UNKNOWN,
    WAY_PIX,  /* at most one switch */
    WAY_PXB,  /* several switches */
    WAY_PHB,  /* one host bridge */
    WAY_NODE, /* two host bridges of a NUMA domain */
    WAY_SYS,  /* between NUMA domains */
};

extern const char *const pcie_way_names[WAY_SYS + 1];

enum pcie_way pcie_way_named(struct text name);

/* WAY_UNKNOWN for an edge of any other type. */
enum pcie_way pcie_way_of(struct store *store, const struct edge *edge);

/* a and b are indexes of the draft, and have their ids. A count of 0 is unknown. */
void draft_add_way(struct store *store, struct shape_draft *draft, uint32_t a, uint32_t b,
                   enum pcie_way way);
void draft_add_link(struct store *store, struct shape_draft *draft, uint32_t a, uint32_t b,
                    const char *type, uint64_t count);

bool shape_states_ways(const struct shape *shape);

/* A draft for a description of how devices are joined, and of little else. Its ids are its own, so
 * it meets a machine only through algebra/overlay.h. */
struct shape_draft draft_of_wiring(struct store *store);
bool shape_is_wiring(const struct shape *shape);

/* For each GPU of the shape, in the order of their ids, the number of its card. */
uint32_t *shape_number_cards(const struct shape *shape);

#endif
