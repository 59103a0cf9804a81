/* What sysfs and /proc say of a PCI device, and hwloc does not. Only values that stay the same from
 * run to run are taken, so that a difference between two inventories means something. */
#include "hardware/machine.h"
#include "hardware/sysfs.h"

#include <unistd.h>

/* NULL where the topology did not come from sysfs. */
static const char *device_folder(const struct machine *machine, uint32_t index)
{
    struct store *store = machine->store;
    const char *root = machine_root(machine);
    const char *address = attrs_get(machine->draft.resources.at[index].attrs, "pci");

    return root && address ? sysfs_join(store, sysfs_join(store, root, "sys/bus/pci/devices"),
                                        attr_text(store, address))
                           : NULL;
}

static void add_driver(struct machine *machine, uint32_t index, const char *device)
{
    struct store *store = machine->store;
    const char *root = machine_root(machine), *driver = sysfs_link(store, device, "driver");
    const char *module = sysfs_link(store, device, "driver/module");

    /* A dump may have left the drivers out, which is not the same as having none. */
    if (!driver && access(sysfs_join(store, root, "sys/bus/pci/drivers"), F_OK) == 0)
        machine_own(machine, index, "driver", as_string(store, text_of("none")));
    if (!driver)
        return;
    const char *about =
        sysfs_join(store, sysfs_join(store, root, "sys/module"), module ? module : driver);

    machine_own(machine, index, "driver", as_string(store, text_of(driver)));
    machine_own(machine, index, "driver_version",
                sysfs_known(store, sysfs_content(store, about, "version")));
}

static void add_gpu_facts(struct machine *machine, uint32_t index, const char *device)
{
    struct store *store = machine->store;
    const char *cards = sysfs_join(store, machine_root(machine), "proc/driver/nvidia/gpus");
    struct text nvidia =
        sysfs_content(store, sysfs_join(store, cards, strrchr(device, '/') + 1), "information");

    machine_own(machine, index, "firmware", sysfs_known(store, sysfs_field(nvidia, "Video BIOS:")));
    machine_own(machine, index, "firmware",
                sysfs_known(store, sysfs_content(store, device, "vbios_version")));
    machine_own(machine, index, "uuid", sysfs_known(store, sysfs_field(nvidia, "GPU UUID:")));
}

/* Each adds the port's rate in Mb/s, which is nothing while it is down. False if it has none. */
static bool add_rdma_rate(struct store *store, const char *port, double *rate)
{
    double gigabits = sysfs_number(store, port, "rate");

    if (text_ends(sysfs_content(store, port, "state"), "DOWN"))
        return true;
    *rate += gigabits * 1000;
    return gigabits > 0;
}

static bool add_ethernet_rate(struct store *store, const char *port, double *rate)
{
    if (text_among(sysfs_content(store, port, "operstate"), "down lowerlayerdown"))
        return true;
    double megabits = sysfs_number(store, port, "speed");

    *rate += megabits;
    return megabits > 0;
}

static void add_nic_facts(struct machine *machine, uint32_t index, const char *device)
{
    struct store *store = machine->store;
    SCOPED struct paths adapters = {0};
    SCOPED struct paths ports = {0};
    double rate = 0;
    bool known = false;

    sysfs_list(store, device, "infiniband", &adapters);
    for (size_t i = 0; i < adapters.len; i++) {
        machine_own(machine, index, "firmware",
                    sysfs_known(store, sysfs_content(store, adapters.at[i], "fw_ver")));
        sysfs_list(store, adapters.at[i], "ports", &ports);
    }
    bool rdma = ports.len;

    if (!rdma)
        sysfs_list(store, device, "net", &ports);
    for (size_t i = 0; i < ports.len; i++)
        known = (rdma ? add_rdma_rate : add_ethernet_rate)(store, ports.at[i], &rate) || known;
    machine_own(machine, index, "rate", known ? as_quantity(store, rate, "Mb/s") : NULL);
}

void machine_add_driver_facts(struct machine *machine, uint32_t index)
{
    const char *device = device_folder(machine, index);
    const char *type = machine->draft.resources.at[index].type;

    if (!device || string_is(type, "disk"))
        return;
    add_driver(machine, index, device);
    if (string_is(type, "gpu"))
        add_gpu_facts(machine, index, device);
    else if (string_is(type, "nic"))
        add_nic_facts(machine, index, device);
}

double machine_link_speed(const struct machine *machine, uint32_t index, hwloc_obj_t pci)
{
    struct store *store = machine->store;
    const char *device = device_folder(machine, index);

    if (!device || !string_is(machine->draft.resources.at[index].type, "gpu"))
        return pci->attr->pcidev.linkspeed * 1000;
    /* An idle GPU lowers its transfer rate, so the most that both ends can do stands for it. */
    double transfers = sysfs_number(store, device, "max_link_speed");
    double slot = sysfs_number(store, device, "../max_link_speed");

    if (transfers <= 0)
        return machine->source ? pci->attr->pcidev.linkspeed * 1000 : 0;
    transfers = slot > 0 ? LESSER(transfers, slot) : transfers;
    double payload = transfers < 8 ? 8.0 / 10 : transfers < 64 ? 128.0 / 130 : 242.0 / 256;

    return transfers * payload * sysfs_number(store, device, "current_link_width") * 1000 / 8;
}
