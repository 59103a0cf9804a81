#include "metrics/sets.h"

static void begin(struct set_files *files)
{
    const struct metrics_common *common = files->common;

    files->any = true;
    files->report =
        (struct set_report){.fabric = common->fabric, .by = common->by, .form = common->form};
    if (!common->cluster)
        return;
    /* No count rests on the edges, and each set would pay for sifting all of a fabric's cables. */
    files->cluster = *common->cluster;
    files->cluster.edges = NULL;
    files->report.cluster = &files->cluster;
}

bool set_files_add(struct set_files *files, const struct rset *set, struct error *err)
{
    const struct metrics_common *common = files->common;
    struct output *output = cli_output(common->cli, err);

    if (!output)
        return false;
    if (!files->any)
        begin(files);
    if (!put_set_metrics(common->cli->store, output_buffer(output), set, &files->report, err))
        return false;
    return output_drain(output, err);
}

bool set_files_write(struct set_files *files, struct error *err)
{
    struct output *output = cli_output(files->common->cli, err);

    if (!output)
        return false;
    put_prometheus(output_buffer(output), &files->report.page);
    return true;
}

void set_files_free(struct set_files *files)
{
    set_report_free(&files->report);
}
