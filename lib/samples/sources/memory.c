/* The memory of the node and of each NUMA domain, from their meminfo files. */
#include "samples/figures.h"
#include "samples/source.h"

/* A domain has the figures before AVAILABLE, and counts buffers among its file pages. The last two
 * are worked out. */
enum { TOTAL, FREE, FILES, SHARED, SLAB, AVAILABLE, BUFFERS, SWAP, SWAP_FREE, USED, SWAP_USED };
enum { KIB = 1024, DOMAIN_METRICS = 3 };

static const char *const node_keys[] = {
    "MemTotal:",     "MemFree:", "Cached:",    "Shmem:",   "SReclaimable:",
    "MemAvailable:", "Buffers:", "SwapTotal:", "SwapFree:"};
static const char *const domain_keys[] = {
    "MemTotal:", "MemFree:", "FilePages:", "Shmem:", "SReclaimable:"};

static const struct figure_metric metrics[] = {
    {{.name = "memory_total", .unit = "B"}, FIGURE(TOTAL), KIB, 0},
    {{.name = "memory_used", .unit = "B"}, FIGURE(USED), KIB, 0},
    {{.name = "memory_free", .unit = "B"}, FIGURE(FREE), KIB, 0},
    {{.name = "memory_available", .unit = "B"}, FIGURE(AVAILABLE), KIB, 0},
    {{.name = "memory_cached", .unit = "B"},
     FIGURE(FILES) | FIGURE(BUFFERS) | FIGURE(SLAB),
     KIB,
     0},
    {{.name = "swap_used", .unit = "B"}, FIGURE(SWAP_USED), KIB, 0},
};

struct meminfo {
    struct probe_file *file;
    const char *resource;
};

struct memory {
    struct meminfo node;
    VECTOR(struct meminfo) domains;
};

static bool open_memory(void *state, struct probe *probe)
{
    static const char folder[] = "sys/devices/system/node";
    struct memory *memory = state;

    memory->node = (struct meminfo){probe_open(probe, "proc/meminfo"), probe_format(probe, "node")};
    for (const char *const *name = probe_list(probe, folder, "node[0-9]*"); *name; name++) {
        const struct meminfo domain = {
            probe_open(probe, probe_format(probe, "%s/%s/meminfo", folder, *name)),
            probe_format(probe, "numa@%s", *name + strlen("node"))};

        if (domain.file)
            PUSH(memory->domains, domain);
    }
    return memory->node.file || memory->domains.len;
}

/* Sets a figure to the sum of some less that of others, if all are known and the result can be. */
static bool subtract(struct figures *figures, size_t index, unsigned plus, unsigned minus)
{
    long double rest = 0;

    if ((plus | minus) & ~figures->known)
        return false;
    for (size_t i = 0; i < MOST_FIGURES; i++)
        if ((plus | minus) & FIGURE(i))
            rest += plus & FIGURE(i) ? (long double)figures->at[i] : -(long double)figures->at[i];
    if (rest < 0 || rest >= 0x1p64L)
        return false;
    figures_set(figures, index, (uint64_t)rest);
    return true;
}

/* Used memory is what the kernel cannot take back. Where it gives no estimate of that, it is all
 * but free memory and caches; shared memory is among the file pages, but is no cache. */
static void work_out(struct figures *figures)
{
    figures_assume_zero(figures, FIGURE(SHARED) | FIGURE(SLAB) | FIGURE(BUFFERS));
    if (!subtract(figures, USED, FIGURE(TOTAL), FIGURE(AVAILABLE)))
        subtract(figures, USED, FIGURE(TOTAL) | FIGURE(SHARED),
                 FIGURE(FREE) | FIGURE(FILES) | FIGURE(BUFFERS) | FIGURE(SLAB));
    subtract(figures, SWAP_USED, FIGURE(SWAP), FIGURE(SWAP_FREE));
}

static void read_memory(void *state, struct probe *probe, struct sample *sample)
{
    const struct memory *memory = state;
    struct figure_writer writer = FIGURE_WRITER(sample, metrics);
    struct figures figures;

    if (memory->node.file) {
        figures_by_key(&figures, probe_read(probe, memory->node.file), 0, node_keys,
                       COUNT_OF(node_keys));
        work_out(&figures);
        figures_put(&writer, memory->node.resource, &figures);
    }
    writer.count = DOMAIN_METRICS;
    for (size_t i = 0; i < memory->domains.len; i++) {
        const struct meminfo *domain = &memory->domains.at[i];

        /* Each row starts with "Node N". */
        figures_by_key(&figures, probe_read(probe, domain->file), 2, domain_keys,
                       COUNT_OF(domain_keys));
        work_out(&figures);
        figures_put(&writer, domain->resource, &figures);
    }
}

static void close_memory(void *state)
{
    memory_release(&((struct memory *)state)->domains);
}

const struct counter_source memory_source = {
    .name = "memory",
    .summary = "the memory of the node and of each NUMA domain",
    .state_size = sizeof(struct memory),
    .open = open_memory,
    .read = read_memory,
    .close = close_memory,
};
