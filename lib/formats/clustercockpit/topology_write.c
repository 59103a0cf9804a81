/* A shape, as a subcluster's counts and lists of hardware threads. */
#include "formats/clustercockpit/clustercockpit.h"

#include <ctype.h>

static void put_threads(struct store *store, struct buffer *out, const struct profile *profile,
                        uint32_t index)
{
    const struct shape *shape = profile->shape;

    put_char(out, '[');
    for (uint32_t i = index; i < shape->resources[index].end; i++)
        if (string_is(shape->resources[i].type, "pu")) {
            put_comma(out);
            put_u64(out, resource_os(store, profile, shape, i));
        }
    put_char(out, ']');
}

/* Leaves out what has no threads, such as a domain of memory alone. */
static void put_level(struct store *store, struct buffer *out, const struct profile *profile,
                      const char *key, const char *type_name)
{
    const struct shape_type *type = shape_type(profile->shape, type_name);

    if (!type)
        return;
    put_key(out, key);
    put_char(out, '[');
    for (uint32_t i = 0; i < type->count; i++) {
        size_t start = out->len;

        put_comma(out);
        put_threads(store, out, profile, type->by_id[i]);
        if (text_ends(buffer_text(out), "[]"))
            out->len = start;
    }
    put_char(out, ']');
}

static const char *text_attr(struct store *store, const struct profile *profile, uint32_t index,
                             const char *key)
{
    const char *text = attr_text(store, resource_attr(profile, profile->shape, index, key));

    return text ? text : "";
}

/* By the vendor, else by a brand in the model's name. NULL if the format has no word for it. */
static const char *gpu_type(const char *vendor, const char *model)
{
    static const char *const brands[COUNT_OF(cockpit_gpus)] = {
        "nvidia geforce tesla quadro", "amd advanced radeon instinct", "intel intel(r)"};
    SCOPED struct buffer lower = {0};

    for (const char *at = *vendor ? vendor : model; *at; at++)
        put_char(&lower, (char)tolower((unsigned char)*at));
    for (struct text rest = buffer_text(&lower), word; text_word(&rest, &word);)
        for (size_t i = 0; i < COUNT_OF(brands); i++)
            if (text_among(word, brands[i]))
                return cockpit_gpus[i].type;
    return NULL;
}

static void put_gpu_id(struct store *store, struct buffer *id, const struct profile *profile,
                       uint32_t index)
{
    const char *pci = text_attr(store, profile, index, "pci");

    put_string(id, text_attr(store, profile, index, "accelerator_id"));
    if (id->len)
        return;
    /* The partitions of a GPU share its address. */
    if (!*pci || *text_attr(store, profile, index, "partition")) {
        put_u64(id, profile->shape->resources[index].id);
        return;
    }
    for (size_t digits = strcspn(pci, ":"); digits < 8; digits++)
        put_char(id, '0');
    put_string(id, pci);
}

static bool put_accelerators(struct store *store, struct buffer *out, const struct profile *profile,
                             struct error *err)
{
    const struct shape_type *gpus = shape_type(profile->shape, "gpu");

    if (!gpus)
        return true;
    put_string(out, ",\"accelerators\":[");
    for (uint32_t i = 0; i < gpus->count; i++) {
        uint32_t index = gpus->by_id[i];
        const char *model = text_attr(store, profile, index, "model");
        const char *type = gpu_type(text_attr(store, profile, index, "vendor"), model);
        SCOPED struct buffer id = {0};

        if (!type)
            return FAIL(err, "gpu %u: set its attribute \"vendor\" to NVIDIA, AMD or Intel",
                        profile->shape->resources[index].id);
        put_gpu_id(store, &id, profile, index);
        put_comma(out);
        put_char(out, '{');
        put_member(out, "id", buffer_string(&id));
        put_member(out, "type", type);
        put_member(out, "model", model);
        put_char(out, '}');
    }
    put_char(out, ']');
    return true;
}

static bool check_detail(struct store *store, const struct profile *profile, struct error *err)
{
    static const char *const needed[] = {"socket", "numa", "core", "pu"};

    for (size_t i = 0; i < COUNT_OF(needed); i++)
        if (!profile->shape || !shape_type(profile->shape, needed[i]))
            return FAIL(err, "its description has no %s level; intersect the set with an inventory",
                        needed[i]);
    const struct shape_type *pus = shape_type(profile->shape, "pu");

    for (uint32_t i = 0; i < pus->count; i++)
        if (resource_os(store, profile, profile->shape, pus->by_id[i]) == NO_ID)
            return FAIL(err, "the OS ids of its hardware threads are not known");
    return true;
}

bool put_cockpit_shape(struct store *store, struct buffer *out, const struct profile *profile,
                       struct error *err)
{
    if (!check_detail(store, profile, err))
        return false;
    uint32_t sockets = shape_total(profile->shape, "socket");
    uint32_t cores = shape_total(profile->shape, "core");

    put_format(out, ",\"socketsPerNode\":%u,\"coresPerSocket\":%u,\"threadsPerCore\":%u", sockets,
               (cores + sockets - 1) / sockets,
               (shape_total(profile->shape, "pu") + cores - 1) / cores);
    put_string(out, ",\"topology\":{\"node\":");
    put_threads(store, out, profile, 0);
    put_level(store, out, profile, "socket", "socket");
    put_level(store, out, profile, "die", "die");
    put_level(store, out, profile, "memoryDomain", "numa");
    put_level(store, out, profile, "core", "core");
    if (!put_accelerators(store, out, profile, err))
        return false;
    put_char(out, '}');
    return true;
}
