#include "ls/whole_stream.h"

#include "sets/report/matrix.h"
#include "sets/report/svg.h"

#define RULE "---------------\n"

/* A matrix, and the nodes that have it. Those without a name are known by rank. */
struct block {
    const char *text;
    struct hostlist hosts;
    struct ranges ranks;
};

struct blocks {
    VECTOR(struct block) list;
    struct map by_text;
    uint64_t nodes;
};

static bool keep(struct cli *cli, void *context, const struct rset *set, struct error *err)
{
    struct set_list *sets = context;

    (void)err;
    cli->saw_content = cli->saw_content || !rset_is_empty(set);
    PUSH(*sets, set);
    return true;
}

static bool read_all(struct cli *cli, struct set_list *sets, struct error *err)
{
    const char *const *paths = cli->operands.len ? cli->operands.at : NULL;

    if (!cli_each_sound_set(cli, paths, cli->operands.len, true, keep, sets, err))
        return false;
    return cli_output(cli, err);
}

static bool add_run(struct store *store, struct blocks *blocks, const struct run *run,
                    struct error *err)
{
    SCOPED struct buffer text = {0};

    if (!put_matrix(store, &text, run, FORM_TABLE, err))
        return false;
    blocks->nodes += run->count;
    if (!text.len)
        return true;
    const size_t index = map_index(&blocks->by_text, buffer_text(&text), blocks->list.len);

    if (index == blocks->list.len)
        PUSH(blocks->list, (struct block){atom(store, buffer_text(&text))});
    struct block *block = &blocks->list.at[index];

    if (run->family)
        PUSH(block->hosts, run_span(run));
    else
        ranges_add(&block->ranks, run->rank, (uint64_t)run->rank + run->count - 1);
    return true;
}

/* Several nodes are headed as by clush -b, which every reader of ours understands. */
static void put_blocks(struct cli *cli, struct buffer *out, const struct blocks *blocks)
{
    VECTOR_EACH (struct block, block, blocks->list) {
        if (blocks->nodes > 1) {
            put_string(out, RULE);
            put_hostlist(out, &block->hosts, cli->writing.dialect);
            if (block->hosts.len && block->ranks.len)
                put_char(out, ',');
            put_idset(out, idset_take(cli->store, &block->ranks));
            put_string(out, "\n" RULE);
        }
        put_string(out, block->text);
    }
}

static bool put_objects(struct cli *cli, const struct run *run, bool *any, struct error *err)
{
    for (uint32_t k = 0; k < run->count; k++) {
        const struct run one = run_slice(*run, k, 1);
        struct buffer *out = output_buffer(cli->output);
        const size_t before = out->len;

        if (!put_matrix(cli->store, out, &one, FORM_JSON, err))
            return false;
        if (out->len == before)
            return true;
        *any = true;
        if (!output_drain(cli->output, err))
            return false;
    }
    return true;
}

bool list_matrices(struct cli *cli, enum report_form form, struct error *err)
{
    SCOPED struct set_list sets = {0};
    struct blocks blocks = {0};
    bool ok = read_all(cli, &sets, err), any = false;

    for (size_t i = 0; i < sets.len; i++) {
        for (size_t k = 0; ok && k < sets.at[i]->run_count; k++) {
            const struct run *run = &sets.at[i]->runs[k];

            if (form == FORM_JSON)
                ok = put_objects(cli, run, &any, err);
            else
                ok = add_run(cli->store, &blocks, run, err);
            if (!ok)
                run_blame(run, err);
        }
    }
    if (ok)
        put_blocks(cli, output_buffer(cli->output), &blocks);
    if (ok && !any && !blocks.list.len)
        error_warn(err, "no GPU is held, so there is no matrix");
    VECTOR_EACH (struct block, block, blocks.list) {
        memory_release(&block->hosts);
        memory_release(&block->ranks);
    }
    memory_release(&blocks.list);
    map_free(&blocks.by_text);
    return ok;
}

bool draw_stream(struct cli *cli, struct error *err)
{
    SCOPED struct set_list sets = {0};

    if (!read_all(cli, &sets, err))
        return false;
    if (sets_are_ranks(cli->store, sets.at, sets.len))
        return put_svg_ranks(cli->store, output_buffer(cli->output), sets.at, sets.len, err);
    for (size_t i = 0; i < sets.len; i++) {
        if (!put_svg(cli->store, cli->output, sets.at[i], false, err))
            return false;
        if (!output_drain(cli->output, err))
            return false;
    }
    return true;
}

bool draw_occupancy(struct cli *cli, const char *cluster_path, struct error *err)
{
    SCOPED struct set_list sets = {0};
    const struct rset *cluster = cli_load_set(cli, cluster_path, err);

    if (!cluster || !read_all(cli, &sets, err))
        return false;
    return put_occupancy(cli->store, output_buffer(cli->output), sets.at, sets.len, cluster, err);
}
