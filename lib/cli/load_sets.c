/* Reads a file that a command needs whole, beside its input. */
#include "cli/records.h"
#include "sets/algebra/algebra.h"

struct loading {
    struct set_list *sets;
    sets_document_fn *see; /* may be NULL */
    void *context;
};

static bool add_to_list(struct cli *cli, void *context, const struct rset *set, struct error *err)
{
    const struct loading *loading = context;

    (void)cli, (void)err;
    PUSH(*loading->sets, set);
    return true;
}

static bool show_document(void *context, const struct format *format,
                          const struct document *document, struct error *err)
{
    const struct loading *loading = context;

    return !loading->see || loading->see(loading->context, format, document, err);
}

static bool load(struct cli *cli, const char *path, struct loading *loading, struct error *err)
{
    const struct format *from = cli->from;
    const struct takers takers = {.set = add_to_list,
                                  .document = show_document,
                                  .context = loading,
                                  .keep_sets = true,
                                  .needs_all = true};
    struct file_facts facts;

    cli->from = NULL;
    cli->table.map_is_optional = true;
    bool ok = cli_each_record_of(cli, &path, 1, &takers, &facts, err);

    cli->table.map_is_optional = false;
    cli->from = from;
    return ok;
}

bool cli_load_sets(struct cli *cli, const char *path, struct set_list *sets, struct error *err)
{
    return load(cli, path, &(struct loading){.sets = sets}, err);
}

const struct rset *cli_load_set_seeing(struct cli *cli, const char *path, sets_document_fn *see,
                                       void *context, struct error *err)
{
    SCOPED struct set_list sets = {0};
    struct gather gather = {0};

    if (!load(cli, path, &(struct loading){&sets, see, context}, err))
        return NULL;
    if (sets.len == 1)
        return sets.at[0];
    for (size_t i = 0; i < sets.len; i++)
        gather_add(cli->store, &gather, sets.at[i]);
    const struct rset *all = gather_finish(cli->store, &gather, (struct matching){0}, err);

    if (!all)
        error_prefix(err, "%s: ", input_name(path));
    return all;
}

const struct rset *cli_load_set(struct cli *cli, const char *path, struct error *err)
{
    return cli_load_set_seeing(cli, path, NULL, NULL, err);
}
