#include "jobs/machine/cluster_layout.h"

#include "sets/graph/nearness.h"
#include "sets/model/gpu_type.h"
#include "sets/model/node_shares.h"
#include "sets/place/device_choice.h"

NAMED_VECTOR(cpu_ranges, struct cpu_range);

/* The cores, threads and GPUs, and sockets if those are counted, with nothing but their ids. */
static const struct shape *brief_shape(struct store *store, const struct shape *shape,
                                       const char *counted)
{
    static const char topic;
    const void *key[] = {shape, counted};
    const struct shape *brief = store_recall(store, &topic, key, sizeof key);

    if (brief)
        return brief;
    struct shape_draft draft = draft_create(store, DETAIL_PART);
    SCOPED uint32_t *kept = memory_array(shape->count, sizeof *kept);
    struct error ignored;

    for (uint32_t i = 1; i < shape->count; i++) {
        const struct resource *resource = &shape->resources[i];

        kept[i] = kept[resource->parent];
        if (string_is(resource->type, "gpu"))
            draft_add(&draft, 0, resource->type, resource->id, NULL);
        else if (type_is_cpu(resource->type) || resource->type == counted)
            kept[i] = draft_add(&draft, kept[i], resource->type, resource->id, NULL);
    }
    brief = shape_build(store, &draft, &ignored);
    store_remember(store, &topic, key, sizeof key, brief);
    return brief;
}

static bool has_threads(const struct shape *shape)
{
    const struct shape_type *cores = shape_type(shape, "core"), *threads = shape_type(shape, "pu");

    return cores && threads && threads->count > cores->count;
}

/* The ids of cores need no shape, unless it tells their threads. Those of threads and sockets do,
 * to tell which cores they are. */
static const struct profile *brief_profile(struct store *store, const struct profile *profile,
                                           const char *counted)
{
    static const char *const numberings[] = {"numbering", "gpu_numbering"};
    struct profile brief = {0};

    if (string_is(counted, "socket"))
        brief.attrs = attrs_with(store, NULL, "slurm_cpu", node_attr(profile, "slurm_cpu"));
    if (profile->shape && (!string_is(counted, "core") || has_threads(profile->shape)))
        brief.shape = brief_shape(store, profile->shape, counted);
    for (size_t i = 0; i < COUNT_OF(numberings); i++)
        brief.extra =
            attrs_with(store, brief.extra, numberings[i], attrs_get(profile->extra, numberings[i]));
    return profile_make(store, brief);
}

/* NULL where the node has a count. */
static const struct idset *ids_of(struct store *store, struct node node, const char *type)
{
    const struct idset *ids = NULL;
    struct error ignored;

    return node_ids(store, node, type, &ids, &ignored) ? ids : NULL;
}

static struct cpu_range range_beneath(const struct cpu_row *row, const struct shape *shape,
                                      uint32_t index)
{
    return (struct cpu_range){row->before[index], row->before[shape->resources[index].end]};
}

static int by_size(const void *left, const void *right)
{
    const struct cpu_range *a = left, *b = right;

    if (a->end - a->first != b->end - b->first)
        return ORDER(a->end - a->first, b->end - b->first);
    return ORDER(a->first, b->first);
}

/* How many CPUs each resource of the type has, if all have the same; otherwise 1. */
static uint32_t cpus_in_each(const struct cpu_row *row, const struct shape *shape, const char *name)
{
    const struct shape_type *type = shape_type(shape, name);
    uint32_t each = 0;

    for (uint32_t i = 0; type && i < type->count; i++) {
        const struct cpu_range range = range_beneath(row, shape, type->by_id[i]);

        if (range.first == range.end)
            continue;
        if (each && range.end - range.first != each)
            return 1;
        each = range.end - range.first;
    }
    return each && row->count % each == 0 ? each : 1;
}

static void find_domains(struct store *store, const struct shape *shape, struct cpu_row *row)
{
    SCOPED struct cpu_ranges domains = {0};

    row->per_core = cpus_in_each(row, shape, "core");
    row->per_socket = GREATER(cpus_in_each(row, shape, "socket"), row->per_core);
    for (uint32_t i = 1; i < shape->count; i++) {
        const struct cpu_range range = range_beneath(row, shape, i);
        const uint32_t size = range.end - range.first;

        if (size > row->per_core && size < row->count &&
            (!domains.len || by_size(&LAST(domains), &range)))
            PUSH(domains, range);
    }
    SORT(domains, by_size);
    row->domains = store_copy(store, domains.at, domains.len, sizeof *domains.at);
    row->domain_count = domains.len;
}

static void list_cpus(struct store *store, struct node node, struct cpu_row *row)
{
    const struct shape *shape = node.profile->shape;
    const struct idset *held = ids_of(store, node, row->type);
    uint32_t *ids = store_array(store, idset_count(held), sizeof *ids);

    row->ids = ids;
    if (!shape) {
        IDSET_EACH (walk, held)
            ids[row->count++] = (uint32_t)walk.id;
        return;
    }
    uint32_t *before = store_array(store, shape->count + 1, sizeof *before);

    for (uint32_t i = 0; i < shape->count; i++) {
        if (shape->resources[i].type == row->type && idset_has(held, shape->resources[i].id))
            ids[row->count++] = shape->resources[i].id;
        before[i + 1] = (uint32_t)row->count;
    }
    row->before = before;
    find_domains(store, shape, row);
}

static const struct cpu_row *cpu_row_of(struct store *store, struct node node, const char *type)
{
    static const char topic;
    const void *key[] = {node.profile->shape, node.holds, type};
    const struct cpu_row *known = store_recall(store, &topic, key, sizeof key);

    if (known)
        return known;
    struct cpu_row *row = store_array(store, 1, sizeof *row);

    *row = (struct cpu_row){.type = type, .per_core = 1, .per_socket = 1};
    list_cpus(store, node, row);
    store_remember(store, &topic, key, sizeof key, row);
    return row;
}

static void describe_gpu(struct store *store, const struct profile *profile,
                         const struct cpu_row *cpus, struct layout_gpu *gpu)
{
    const struct shape *shape = profile->shape;
    const uint32_t home = nearness_cpu_home(nearness_of(store, shape), gpu->index);

    gpu->type = gpu_type(store, profile, gpu->index, false);
    gpu->mig_profile = resource_attr(profile, shape, gpu->index, "mig_profile");
    if (!attr_unsigned(resource_attr(profile, shape, gpu->index, SHARES_KEY), &gpu->shares))
        gpu->shares = 0;
    if (home != NO_ID && cpus->before)
        gpu->home = range_beneath(cpus, shape, home);
}

static void list_gpus(struct store *store, struct node_layout *layout)
{
    const struct profile *profile = layout->node.profile;
    SCOPED VECTOR(struct layout_gpu) gpus = {0};

    IDSET_EACH (walk, ids_of(store, layout->node, "gpu")) {
        struct layout_gpu gpu = {.id = (uint32_t)walk.id, .index = NO_ID};

        if (profile->shape) {
            gpu.index = shape_find(profile->shape, "gpu", walk.id);
            if (!device_works(profile, profile->shape, gpu.index))
                continue;
            describe_gpu(store, profile, layout->cpus, &gpu);
        }
        PUSH(gpus, gpu);
    }
    layout->gpu_count = gpus.len;
    if (gpus.len)
        layout->gpus = store_intern(store, gpus.at, gpus.len * sizeof *gpus.at);
}

const struct node_layout *layout_of(struct store *store, struct node node, const char *cpu_type)
{
    static const char topic;
    const struct shape *shape = node.profile->shape;

    if (shape && shape->threads == 1 && string_is(cpu_type, "pu") &&
        shape_total(shape, "core") == shape_total(shape, "pu"))
        cpu_type = "core";
    const char *counted = atom_of(store, cpu_type);
    struct node_layout layout = {.node = node,
                                 .brief = brief_profile(store, node.profile, counted),
                                 .cpus = cpu_row_of(store, node, counted)};

    list_gpus(store, &layout);
    layout.words = (layout.cpus->count + layout.gpu_count) / WORD_BITS + 1;
    const void *key[] = {layout.brief, layout.cpus, layout.gpus};
    const struct node_layout *known = store_recall(store, &topic, key, sizeof key);

    if (!known) {
        known = store_copy(store, &layout, 1, sizeof layout);
        store_remember(store, &topic, key, sizeof key, known);
    }
    return known;
}

/* The bits of one word that are in the range and not busy. */
static uint64_t free_bits(const uint64_t *busy, size_t word, struct cpu_range range)
{
    uint64_t bits = ~busy[word];

    if (word == range.first / WORD_BITS)
        bits &= UINT64_MAX << range.first % WORD_BITS;
    if (word == range.end / WORD_BITS)
        bits &= ~(UINT64_MAX << range.end % WORD_BITS);
    return bits;
}

static uint64_t count_free(const uint64_t *busy, struct cpu_range range)
{
    uint64_t count = 0;

    for (size_t word = range.first / WORD_BITS; word * WORD_BITS < range.end; word++)
        count += (uint64_t)__builtin_popcountll(free_bits(busy, word, range));
    return count;
}

/* Takes the lowest, and returns how many that were. */
static uint64_t take_free(struct cpu_range range, uint64_t count, uint64_t *busy, uint64_t *part)
{
    uint64_t taken = 0;

    for (size_t word = range.first / WORD_BITS; taken < count && word * WORD_BITS < range.end;
         word++) {
        uint64_t bits = free_bits(busy, word, range), rest = bits;
        const uint64_t here = (uint64_t)__builtin_popcountll(bits);

        if (here > count - taken) {
            for (uint64_t i = taken; i < count; i++)
                rest &= rest - 1;
            bits &= ~rest;
        }
        taken += LESSER(here, count - taken);
        busy[word] |= bits;
        part[word] |= bits;
    }
    return taken;
}

/* The bits of the GPUs, from first on, that have the same CPUs. */
static struct cpu_range gpus_beside(const struct node_layout *layout, size_t first)
{
    const uint32_t base = (uint32_t)layout->cpus->count;
    size_t end = first + 1;

    while (end < layout->gpu_count && !by_size(&layout->gpus[end].home, &layout->gpus[first].home))
        end++;
    return (struct cpu_range){base + (uint32_t)first, base + (uint32_t)end};
}

void layout_choose_gpus(const struct node_layout *layout, uint64_t count, uint64_t *busy,
                        uint64_t *part)
{
    const uint32_t base = (uint32_t)layout->cpus->count;
    struct cpu_range range = {base, base + (uint32_t)layout->gpu_count};

    for (size_t first = 0; count && first < layout->gpu_count;) {
        const struct cpu_range together = gpus_beside(layout, first);

        if (count_free(busy, together) >= count) {
            range = together;
            break;
        }
        first = together.end - base;
    }
    take_free(range, count, busy, part);
}

/* Gives each GPU an even number of cores from its own, and returns how many CPUs that were. */
static uint64_t take_beside_gpus(const struct node_layout *layout, uint64_t count, uint64_t *busy,
                                 uint64_t *part)
{
    const struct cpu_row *row = layout->cpus;
    uint64_t gpus = 0, taken = 0;

    for (size_t i = 0; i < layout->gpu_count; i++)
        gpus += bit_is_set(part, row->count + i);
    for (size_t i = 0; gpus && i < layout->gpu_count; i++) {
        if (!bit_is_set(part, row->count + i))
            continue;
        const uint64_t cores = (count - taken - 1) / (gpus-- * row->per_core) + 1;

        taken += take_free(layout->gpus[i].home, LESSER(cores * row->per_core, count - taken), busy,
                           part);
    }
    return taken;
}

void layout_choose_cpus(const struct node_layout *layout, uint64_t count, uint64_t *busy,
                        uint64_t *part)
{
    const struct cpu_row *row = layout->cpus;
    struct cpu_range range = {0, (uint32_t)row->count};

    if (count < row->count)
        count -= take_beside_gpus(layout, count, busy, part);
    for (size_t i = 0; count && count < row->count && i < row->domain_count; i++) {
        const struct cpu_range domain = row->domains[i];

        if (domain.end - domain.first >= count && count_free(busy, domain) >= count) {
            range = domain;
            break;
        }
    }
    take_free(range, count, busy, part);
}
