/* Cards that jobs compute on, other than GPUs. The PCI class alone does not tell them: Trainium
 * calls itself a system peripheral, an FPGA whatever its design says, and a CPU's NPU or
 * compression engine a processing accelerator. */
#include "hardware/parts.h"

enum { PROCESSING_ACCELERATOR = 0x1200, ANY_DEVICE = 0xffff };

struct id_range {
    unsigned vendor, first, last;
};

static const struct id_range cards[] = {
    {0x1da3, 0, ANY_DEVICE},  /* Habana: Goya and Gaudi */
    {0x1d0f, 0x7064, 0x7fff}, /* Amazon: Inferentia and Trainium */
    {0x1d0f, 0xf000, 0xf0ff}, /* Amazon: FPGAs */
    {0x1bcf, 0x001c, 0x001c}, /* NEC: Vector Engine 1 and 2 */
    {0x1bcf, 0x0039, 0x0039}, /* NEC: Vector Engine 3 */
    {0x10ee, 0, ANY_DEVICE},  /* Xilinx */
    {0x1172, 0, ANY_DEVICE},  /* Altera */
    {0x1d95, 0, ANY_DEVICE},  /* Graphcore */
    {0x1e52, 0, ANY_DEVICE},  /* Tenstorrent */
};

static const struct id_range built_in[] = {
    {0x1022, 0, ANY_DEVICE},  /* AMD's processors and chipsets */
    {0x177d, 0, ANY_DEVICE},  /* Cavium: crypto engines */
    {0x19e5, 0xa000, 0xafff}, /* Kunpeng: compression and crypto engines */
};

static bool is_among(const struct hwloc_pcidev_attr_s *id, const struct id_range *ranges,
                     size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (id->vendor_id == ranges[i].vendor && id->device_id >= ranges[i].first &&
            id->device_id <= ranges[i].last)
            return true;
    return false;
}

/* Storage, network, display, multimedia, bridge, serial bus and crypto. */
static bool has_other_job(const struct hwloc_pcidev_attr_s *id)
{
    const unsigned base = id->class_id >> 8;

    return (base >= 0x01 && base <= 0x04) || base == 0x06 || base == 0x0c || base == 0x10;
}

static bool computes(const struct hwloc_obj *pci)
{
    const struct hwloc_pcidev_attr_s *id = &pci->attr->pcidev;

    if (has_other_job(id))
        return false;
    if (is_among(id, cards, COUNT_OF(cards)))
        return true;
    /* Intel's NPU is at one address in every processor. Its FPGAs are in slots. */
    if (id->vendor_id == 0x8086 && id->bus == 0 && id->dev == 0x0b)
        return false;
    return id->class_id == PROCESSING_ACCELERATOR && !is_among(id, built_in, COUNT_OF(built_in));
}

/* An Alveo card has one function for its manager and another for its user. */
static bool is_earlier_function(const struct hwloc_obj *other, const struct hwloc_obj *pci)
{
    if (other->type != HWLOC_OBJ_PCI_DEVICE)
        return false;
    const struct hwloc_pcidev_attr_s *a = &other->attr->pcidev, *b = &pci->attr->pcidev;

    return a->domain == b->domain && a->bus == b->bus && a->dev == b->dev && a->func < b->func;
}

bool function_is_accelerator(hwloc_obj_t pci)
{
    if (!computes(pci))
        return false;
    for (hwloc_obj_t other = pci->parent->io_first_child; other; other = other->next_sibling)
        if (is_earlier_function(other, pci) && computes(other))
            return false;
    return true;
}
