/* From what a node holds to OS indexes and variables. */
#include "hardware/bind.h"
#include "hardware/claim.h"
#include "ops/nic_choice.h"

#include <stdlib.h>

enum vendor { NVIDIA, AMD, INTEL };

struct plan {
    struct store *store;
    struct node node;
    const struct shape *shape;
    VECTOR(struct variable) variables;
};

struct gpu {
    const char *address;
    uint32_t id;
};

/* The GPUs of one vendor. */
struct gpu_choice {
    const char *held; /* as the runtime numbers them */
    size_t held_count, usable_count;
    bool present;
};

static void set(struct plan *plan, const char *name, const char *value)
{
    PUSH(plan->variables, (struct variable){name, value});
}

static const char *attr_of(const struct plan *plan, uint32_t index, const char *key)
{
    return attr_text(plan->store, resource_attr(plan->node.profile, plan->shape, index, key));
}

static const struct idset *held(const struct plan *plan, const char *type)
{
    return holds_ids(plan->node.holds, type, HOLD_IDS);
}

static bool add_os(const struct plan *plan, uint32_t index, struct ranges *list, struct error *err)
{
    uint32_t os =
        index == NO_ID ? NO_ID : resource_os(plan->store, plan->node.profile, plan->shape, index);

    if (os == NO_ID)
        return FAIL(err, "the set has no OS indexes; intersect with an inventory first");
    ranges_add(list, os, os);
    return true;
}

/* An OpenMP place for each core, of its held threads, and a thread for each place. */
static bool plan_cpus(struct plan *plan, struct binding *binding, struct error *err)
{
    SCOPED struct ranges cpus = {0};
    SCOPED struct buffer places = {0};
    uint32_t last_core = NO_ID;
    uint64_t cores = 0;

    if (held(plan, "core"))
        return add_os(plan, NO_ID, &cpus, err);
    IDSET_EACH (walk, held(plan, "pu")) {
        uint32_t index = shape_find(plan->shape, "pu", walk.id);
        uint32_t core = shape_ancestor(plan->shape, index, "core");
        bool fresh = core == NO_ID || core != last_core;

        if (!add_os(plan, index, &cpus, err))
            return false;
        put_string(&places, !cores ? "{" : fresh ? "},{" : ",");
        put_u64(&places, LAST(cpus).last);
        cores += fresh;
        last_core = core;
    }
    binding->cpus = idset_take(plan->store, &cpus);
    if (cores) {
        put_char(&places, '}');
        set(plan, "OMP_PLACES", atom(plan->store, buffer_text(&places)));
        set(plan, "OMP_NUM_THREADS", as_unsigned(plan->store, cores));
    }
    return true;
}

static bool plan_memory(const struct plan *plan, struct binding *binding, struct error *err)
{
    const struct shape_type *pools = shape_type(plan->shape, "memory");
    SCOPED struct ranges domains = {0};

    binding->all_domains = true;
    for (uint32_t i = 0; pools && i < pools->count; i++) {
        uint32_t index = pools->by_id[i];

        if (!pool_held(plan->store, plan->node, index))
            binding->all_domains &= !resource_size(plan->node.profile, index);
        else if (!add_os(plan, shape_ancestor(plan->shape, index, "numa"), &domains, err))
            return false;
    }
    binding->domains = idset_take(plan->store, &domains);
    return true;
}

static enum vendor vendor_of(const struct plan *plan, uint32_t index)
{
    const char *vendor = attr_of(plan, index, "vendor");

    return string_is(vendor, "AMD") ? AMD : string_is(vendor, "Intel") ? INTEL : NVIDIA;
}

static int by_address(const void *left, const void *right)
{
    const struct gpu *a = left, *b = right;
    int order = strcmp(a->address, b->address);

    return order ? order : ORDER(a->id, b->id);
}

/* CUDA is told to count by PCI address; the others count as their management tools do. */
static struct gpu_choice choose_gpus(const struct plan *plan, enum vendor vendor,
                                     const struct idset *usable)
{
    const struct shape_type *type = shape_type(plan->shape, "gpu");
    SCOPED VECTOR(struct gpu) gpus = {0};
    SCOPED struct buffer list = {0};
    struct gpu_choice choice = {0};

    for (uint32_t i = 0; type && i < type->count; i++) {
        uint32_t index = type->by_id[i], id = plan->shape->resources[index].id;
        const char *address = vendor == NVIDIA ? attr_of(plan, index, "pci") : NULL;

        if (vendor_of(plan, index) != vendor)
            continue;
        choice.present = true;
        if (idset_has(usable, id))
            PUSH(gpus, (struct gpu){address ? address : "", id});
    }
    SORT(gpus, by_address);
    for (size_t i = 0; i < gpus.len; i++)
        if (idset_has(held(plan, "gpu"), gpus.at[i].id))
            put_format(&list, "%s%zu", choice.held_count++ ? "," : "", i);
    choice.usable_count = gpus.len;
    choice.held = atom(plan->store, buffer_text(&list));
    return choice;
}

static const char *first_numbers(struct store *store, size_t count)
{
    SCOPED struct buffer list = {0};

    for (size_t i = 0; i < count; i++)
        put_format(&list, "%s%zu", i ? "," : "", i);
    return atom(store, buffer_text(&list));
}

static void plan_gpus(struct plan *plan, const struct idset *usable)
{
    struct gpu_choice nvidia = choose_gpus(plan, NVIDIA, usable);
    struct gpu_choice amd = choose_gpus(plan, AMD, usable);
    struct gpu_choice intel = choose_gpus(plan, INTEL, usable);

    /* HIP narrows ROCR's list again, by its own variable or failing that by CUDA's. */
    set(plan, "CUDA_VISIBLE_DEVICES", amd.held_count && !nvidia.present ? NULL : nvidia.held);
    if (nvidia.held_count)
        set(plan, "CUDA_DEVICE_ORDER", "PCI_BUS_ID");
    set(plan, "ROCR_VISIBLE_DEVICES", amd.held);
    if (amd.held_count) {
        set(plan, "HIP_VISIBLE_DEVICES",
            nvidia.present ? first_numbers(plan->store, amd.held_count) : NULL);
        set(plan, "GPU_DEVICE_ORDINAL", NULL);
    }
    /* To Level Zero an empty mask is no mask, so a card past the last stands for none. */
    if (intel.present) {
        set(plan, "ZE_AFFINITY_MASK",
            intel.held_count ? intel.held : as_unsigned(plan->store, intel.usable_count));
        set(plan, "ZE_FLAT_DEVICE_HIERARCHY", "COMPOSITE");
    }
}

bool binding_plan(struct store *store, struct node node, const struct idset *usable_gpus,
                  struct binding *binding, struct error *err)
{
    struct plan plan = {.store = store, .node = node, .shape = node.profile->shape};

    *binding = (struct binding){0};
    if (!claim_check_counts(node, err))
        return false;
    if (!plan.shape)
        return FAIL(err,
                    "the set does not describe the machine; intersect with an inventory first");
    if (idset_combine(store, SET_SUBTRACT, held(&plan, "gpu"), usable_gpus))
        return FAIL_AS(err, ERROR_NO, "the cgroup forbids a GPU of the set");
    bool ok = plan_memory(&plan, binding, err) && plan_cpus(&plan, binding, err);

    plan_gpus(&plan, usable_gpus);
    const struct nic_names nic = nic_choose(store, node);

    set(&plan, "RSET_NIC", nic.name);
    set(&plan, "RSET_RDMA", nic.rdma);
    binding->variable_count = plan.variables.len;
    binding->variables =
        store_take(store, plan.variables.at, plan.variables.len, sizeof *plan.variables.at);
    return ok;
}

void put_binding_variables(struct buffer *out, const struct binding *binding)
{
    for (size_t i = 0; i < binding->variable_count; i++) {
        struct variable variable = binding->variables[i];

        if (!variable.value) {
            put_format(out, "unset %s\n", variable.name);
            continue;
        }
        put_format(out, "export %s='", variable.name);
        for (const char *at = variable.value; *at; at++)
            put_text(out, *at == '\'' ? text_of("'\\''") : (struct text){at, 1});
        put_string(out, "'\n");
    }
}
