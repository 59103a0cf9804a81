#include "ops/nic_choice.h"

#include <stdlib.h>

static const char *attr_of(struct store *store, struct node node, uint32_t index, const char *key)
{
    return attr_text(store, resource_attr(node.profile, node.profile->shape, index, key));
}

static const struct idset *held(struct node node, const char *type)
{
    return holds_ids(node.holds, type, HOLD_IDS);
}

/* The depth of the lowest resource that contains both. */
static uint32_t shared_depth(const struct shape *shape, uint32_t a, uint32_t b)
{
    uint32_t depth = 0;

    while (!shape_contains(shape, a, b))
        a = shape->resources[a].parent;
    for (; a; a = shape->resources[a].parent)
        depth++;
    return depth;
}

/* Buses behind one PCIe switch are numbered in a row, so the nearer in number is the nearer. */
static uint64_t bus_distance(struct store *store, struct node node, uint32_t a, uint32_t b)
{
    uint64_t buses[2] = {0};

    for (int i = 0; i < 2; i++) {
        const char *address = attr_of(store, node, i ? b : a, "pci");
        char *end;

        if (!address)
            return UINT64_MAX;
        buses[i] = (uint64_t)strtoul(address, &end, 16) << 8;
        buses[i] |= *end ? strtoul(end + 1, NULL, 16) : 0;
    }
    return GREATER(buses[0], buses[1]) - LESSER(buses[0], buses[1]);
}

struct nic {
    const char *name, *rdma;
    bool fabric;
    uint32_t depth;
    uint64_t distance;
};

static bool is_better(struct nic a, struct nic b)
{
    if (a.fabric != b.fabric)
        return a.fabric;
    return a.depth != b.depth ? a.depth > b.depth : a.distance < b.distance;
}

struct nic_names nic_choose(struct store *store, struct node node)
{
    const struct shape *shape = node.profile->shape;
    const struct shape_type *nics = shape_type(shape, "nic");
    const char *type = held(node, "gpu") ? "gpu" : "pu";
    uint32_t from = held(node, type) ? shape_find(shape, type, idset_first(held(node, type))) : 0;
    struct nic best = {0};

    IDSET_EACH (walk, held(node, "nic") || !nics ? held(node, "nic") : nics->ids) {
        uint32_t index = shape_find(shape, "nic", walk.id);
        struct nic nic = {.name = attr_of(store, node, index, "name"),
                          .rdma = attr_of(store, node, index, "rdma"),
                          .depth = shared_depth(shape, from, index),
                          .distance = bus_distance(store, node, from, index)};

        if (!nic.name)
            continue;
        /* Slingshot cards have no RDMA device, and are known by their name. */
        nic.fabric = nic.rdma || text_starts(text_of(nic.name), "hsn") ||
                     text_starts(text_of(nic.name), "hsi");
        if (!best.name || is_better(nic, best))
            best = nic;
    }
    return (struct nic_names){best.name, best.rdma};
}
