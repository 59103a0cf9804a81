#include "formats/flux/jgf.h"

#include "formats/flux/r.h"
#include "io/frame.h"

static bool recognises(const struct document *document)
{
    return json_has(document->text, "graph");
}

static bool read_jgf(struct reading *reading, const struct document *document, struct error *err)
{
    struct json json = json_open(document->text, err);
    const struct rset *set = NULL;
    bool found = false;

    JSON_MEMBERS (member, &json) {
        size_t offset = json_offset(&json);

        if (!text_is(member.key, "graph")) {
            json_skip(&json);
            continue;
        }
        found = true;
        if (!(set = jgf_read_graph(reading->store, document->text, offset, err)))
            break;
        /* The graph's syntax is checked by now, so a quick scan for its end will do. */
        json.at += frame_scan(&(struct frame){0}, text_between(json.at, json.end));
    }
    if (!found)
        json_fault(&json, 0, "JGF needs a \"graph\"");
    bool ok = set && json_finish(&json);

    json_close(&json);
    return ok && reading_add(reading, set);
}

static bool write_jgf(const struct writing *writing, const struct rset *set, struct buffer *out,
                      struct error *err)
{
    if (!jgf_put_graph(writing, set, false, out, err))
        return false;
    put_char(out, '\n');
    return true;
}

static bool write_flux_jgf(const struct writing *writing, const struct rset *set,
                           struct buffer *out, struct error *err)
{
    if (!flux_open_r(writing, set, out, err))
        return false;
    put_key(out, "scheduling");
    if (!jgf_put_graph(writing, set, true, out, err))
        return false;
    put_string(out, "}\n");
    return true;
}

#define GRAPH_LOSES                                                                                \
    "what is not held, OS indexes, counts without ids, edges with more than two ends, slots, the " \
    "job, the set's attributes, the types of attribute values"

const struct format format_jgf = {
    .name = "jgf",
    .summary = "Fluxion's JSON graph (RFC 40), bare",
    .input = INPUT_JSON,
    .recognises = recognises,
    .read = read_jgf,
    .write = write_jgf,
    .loses = GRAPH_LOSES ", and times",
};

/* It is an R, and is recognised as one. */
const struct format format_flux_jgf = {
    .name = "flux-jgf",
    .summary = "an R with the graph as its scheduling key",
    .input = INPUT_JSON,
    .read = flux_read,
    .gpu_ids = GPU_IDS_RUNTIME,
    .write = write_flux_jgf,
    .loses = GRAPH_LOSES ", and nodes without cores or GPUs",
};
