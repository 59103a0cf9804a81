/* What sysfs and /proc say of a PCI device, and hwloc does not. Only values that stay the same from
 * run to run are taken, so that a difference between two inventories means something. */
#include "hardware/machine.h"
#include "io/file.h"

#include <dirent.h>
#include <limits.h>
#include <unistd.h>

struct paths {
    const char **at;
    size_t len, cap;
};

static const char *join(struct store *store, const char *folder, const char *name)
{
    SCOPED struct buffer path = {0};

    put_format(&path, "%s/%s", folder, name);
    return atom(store, buffer_text(&path));
}

/* Empty if the file cannot be read. */
static struct text content_of(struct store *store, const char *folder, const char *name)
{
    SCOPED struct buffer content = {0};

    if (!read_small_file(join(store, folder, name), &content))
        content.len = 0;
    return atom_text(atom(store, text_trim(buffer_text(&content))));
}

/* NVIDIA's driver writes question marks for what it has not yet read from the card. */
static const char *as_known(struct store *store, struct text text)
{
    return text.len && !text_contains(text, "??") ? as_string(store, text) : NULL;
}

/* The number that starts the file, as in "16.0 GT/s PCIe"; 0 if there is none. */
static double number_in(struct store *store, const char *folder, const char *name)
{
    struct text rest = content_of(store, folder, name), word;
    long double number;

    return text_word(&rest, &word) && text_to_real(word, &number) && number > 0 && number < 1e9L
               ? (double)number
               : 0;
}

/* The rest of the line that starts with label. */
static struct text field_of(struct text content, const char *label)
{
    struct text line;

    while (text_split(&content, '\n', &line))
        if (text_starts(line, label))
            return text_trim(text_from(line, strlen(label)));
    return text_of("");
}

/* The last part of a symbolic link's target; NULL if there is no such link. */
static const char *link_name(struct store *store, const char *folder, const char *name)
{
    char target[PATH_MAX];
    ssize_t len = readlink(join(store, folder, name), target, sizeof target - 1);

    if (len <= 0)
        return NULL;
    target[len] = '\0';
    const char *slash = strrchr(target, '/');

    return atom_of(store, slash ? slash + 1 : target);
}

static int by_name(const void *a, const void *b)
{
    return natural_compare(*(const char *const *)a, *(const char *const *)b);
}

/* Adds the paths of the entries of folder/name. */
static void list_folder(struct store *store, const char *folder, const char *name,
                        struct paths *paths)
{
    const char *path = join(store, folder, name);
    DIR *entries = opendir(path);

    if (!entries)
        return;
    for (const struct dirent *entry; (entry = readdir(entries));)
        if (entry->d_name[0] != '.')
            PUSH(*paths, join(store, path, entry->d_name));
    closedir(entries);
    SORT(*paths, by_name);
}

/* NULL where the topology did not come from sysfs. */
static const char *device_folder(const struct machine *machine, uint32_t index)
{
    struct store *store = machine->store;
    const char *root = machine_root(machine);
    const char *address = attrs_get(machine->draft.resources.at[index].attrs, "pci");

    return root && address
               ? join(store, join(store, root, "sys/bus/pci/devices"), attr_text(store, address))
               : NULL;
}

static void add_driver(struct machine *machine, uint32_t index, const char *device)
{
    struct store *store = machine->store;
    const char *root = machine_root(machine), *driver = link_name(store, device, "driver");
    const char *module = link_name(store, device, "driver/module");

    /* A dump may have left the drivers out, which is not the same as having none. */
    if (!driver && access(join(store, root, "sys/bus/pci/drivers"), F_OK) == 0)
        machine_own(machine, index, "driver", as_string(store, text_of("none")));
    if (!driver)
        return;
    const char *about = join(store, join(store, root, "sys/module"), module ? module : driver);

    machine_own(machine, index, "driver", as_string(store, text_of(driver)));
    machine_own(machine, index, "driver_version",
                as_known(store, content_of(store, about, "version")));
}

static void add_gpu_facts(struct machine *machine, uint32_t index, const char *device)
{
    struct store *store = machine->store;
    const char *cards = join(store, machine_root(machine), "proc/driver/nvidia/gpus");
    struct text nvidia =
        content_of(store, join(store, cards, strrchr(device, '/') + 1), "information");

    machine_own(machine, index, "firmware", as_known(store, field_of(nvidia, "Video BIOS:")));
    machine_own(machine, index, "firmware",
                as_known(store, content_of(store, device, "vbios_version")));
    machine_own(machine, index, "uuid", as_known(store, field_of(nvidia, "GPU UUID:")));
}

/* Each adds the port's rate in Mb/s, which is nothing while it is down. False if it has none. */
static bool add_rdma_rate(struct store *store, const char *port, double *rate)
{
    double gigabits = number_in(store, port, "rate");

    if (text_ends(content_of(store, port, "state"), "DOWN"))
        return true;
    *rate += gigabits * 1000;
    return gigabits > 0;
}

static bool add_ethernet_rate(struct store *store, const char *port, double *rate)
{
    if (text_among(content_of(store, port, "operstate"), "down lowerlayerdown"))
        return true;
    double megabits = number_in(store, port, "speed");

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

    list_folder(store, device, "infiniband", &adapters);
    for (size_t i = 0; i < adapters.len; i++) {
        machine_own(machine, index, "firmware",
                    as_known(store, content_of(store, adapters.at[i], "fw_ver")));
        list_folder(store, adapters.at[i], "ports", &ports);
    }
    bool rdma = ports.len;

    if (!rdma)
        list_folder(store, device, "net", &ports);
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
    double transfers = number_in(store, device, "max_link_speed");
    double slot = number_in(store, device, "../max_link_speed");

    if (transfers <= 0)
        return machine->source ? pci->attr->pcidev.linkspeed * 1000 : 0;
    transfers = slot > 0 ? LESSER(transfers, slot) : transfers;
    double payload = transfers < 8 ? 8.0 / 10 : transfers < 64 ? 128.0 / 130 : 242.0 / 256;

    return transfers * payload * number_in(store, device, "current_link_width") * 1000 / 8;
}
