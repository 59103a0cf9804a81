#include "simulate/site.h"

#include "cli/records.h"
#include "formats/slurm/site_read.h"

/* How many broken limits the warning names. */
enum { LIMITS_NAMED = 5 };

struct site_files {
    struct store *store;
    VECTOR(struct document) documents;
};

static bool keep_document(struct cli *cli, void *context, const struct document *document,
                          struct error *err)
{
    struct site_files *files = context;
    struct document kept = *document;

    (void)cli, (void)err;
    kept.text = atom_text(atom(files->store, document->text));
    kept.name = atom_of(files->store, document->name);
    if (kept.label)
        kept.label = atom_of(files->store, kept.label);
    PUSH(files->documents, kept);
    return true;
}

static bool keep_conf(void *context, const struct format *format, const struct document *document,
                      struct error *err)
{
    return format != &format_slurm_conf || keep_document(NULL, context, document, err);
}

static bool read_files(struct cli *cli, const struct strings *paths, struct site_files *files,
                       struct site *site, struct error *err)
{
    for (size_t i = 0; i < paths->len; i++) {
        bool any;

        if (!cli_each_document(cli, paths->at[i], INPUT_TEXT, keep_document, files, &any, err))
            return false;
        if (!any)
            return FAIL(err, "%s: is empty; did the command that wrote it fail?",
                        input_name(paths->at[i]));
    }
    return site_read(site, files->documents.at, files->documents.len, err);
}

const struct rset *load_site(struct cli *cli, const char *cluster, const struct strings *paths,
                             struct site *site, struct error *err)
{
    struct site_files files = {.store = store_create()};
    const struct rset *set = cli_load_set_seeing(cli, cluster, keep_conf, &files, err);

    if (set && !read_files(cli, paths, &files, site, err))
        set = NULL;
    memory_release(&files.documents);
    store_destroy(files.store);
    return set;
}

static void put_broken_limits(struct buffer *out, const struct submission *submission)
{
    for (size_t i = 0; i < LESSER(submission->broken.len, LIMITS_NAMED); i++) {
        const struct broken_limit *limit = &submission->broken.at[i];

        put_separator(out, ", ");
        put_format(out, "%zu %s", limit->jobs, limit->words);
        if (limit->first_job[0])
            put_format(out, " (%sjob %.20s)", limit->jobs > 1 ? "first " : "", limit->first_job);
    }
    if (submission->broken.len > LIMITS_NAMED)
        put_format(out, ", and the rest %zu other limits", submission->broken.len - LIMITS_NAMED);
}

static void tell_submissions(const struct submission *submission, size_t jobs, struct error *err)
{
    const double share = ratio_of(submission->core_time_over_limit, submission->core_time);
    SCOPED struct buffer limits = {0};

    if (submission->given_cpus)
        error_warn(err, "gave %zu of %zu jobs more CPUs, to keep them within MaxMemPerCPU",
                   submission->given_cpus, jobs);
    if (!submission->over_limit)
        return;
    put_broken_limits(&limits, submission);
    if (!submission->is_lenient)
        put_string(&limits, "; see --keep-over-limit");
    error_warn(err,
               "%s %zu of %zu jobs, with %.1f%% of the core-hours, which ran but break a limit: %s",
               submission->is_lenient ? "kept" : "rejected", submission->over_limit, jobs,
               100 * known_or(share, 0), buffer_string(&limits));
}

static void tell_omissions(const struct site *site, struct error *err)
{
    SCOPED struct buffer line = {0};

    for (size_t i = 0; i < site->omissions.len; i++) {
        put_string(&line, i ? "; " : "not honoured: ");
        put_string(&line, site->omissions.at[i]);
    }
    /* error_warn would cut a long list short. */
    if (line.len && err->warn)
        err->warn(err->context, buffer_string(&line));
}

void tell_of_site(const struct submission *submission, size_t jobs, struct error *err)
{
    tell_submissions(submission, jobs, err);
    submission_finish(submission);
    tell_omissions(submission->site, err);
}
