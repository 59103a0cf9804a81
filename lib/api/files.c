/* The ways in and out: discovery, files and memory. */
#include "api/call.h"
#include "base/limits.h"
#include "formats/pool_check.h"
#include "formats/records.h"
#include "formats/slurm/conf_site.h"
#include "formats/writer.h"
#include "hardware/discover.h"
#include "io/output.h"
#include "io/table_options.h"
#include "sets/algebra/algebra.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>

static struct discovery discovery_of(struct store *store, const char *source)
{
    return (struct discovery){.input = source,
                              .host = slurm_node_name(store),
                              .timeout = DISCOVERY_TIMEOUT,
                              .size_limit = LIMIT_DOCUMENT};
}

rsets_set *rsets_discover_health(rsets_context *context, const char *source)
{
    CALL(context, NULL);
    struct discovery discovery = discovery_of(context->store, source);

    discovery.extent = EXTENT_ALL;
    discovery.health = true;
    return call_set(context, discover(context->store, &discovery, &context->err));
}

rsets_set *rsets_discover(rsets_context *context, const char *source, enum rsets_extent extent)
{
    CALL(context, NULL);
    struct discovery discovery = discovery_of(context->store, source);

    if (extent == RSETS_ALL)
        discovery.extent = EXTENT_ALL;
    else if (extent == RSETS_BOUND)
        discovery.extent = EXTENT_BOUND;
    else if (extent == RSETS_JOB)
        discovery.extent = source ? EXTENT_ALLOWED : EXTENT_JOB;
    else
        return call_refuse(context, ERROR_UNKNOWN, "there is no extent %d", (int)extent);
    return call_set(context, discover(context->store, &discovery, &context->err));
}

static bool find_format(const char *name, bool to_write, const struct format **format,
                        struct error *err)
{
    *format = name ? format_named(name, to_write, err) : NULL;
    return !name || *format;
}

static bool read_records(rsets_context *context, struct record_reader reader, struct origin origin,
                         const char *format, const struct record_takers *takers)
{
    struct table_options table = {0};
    struct slurm_site slurm = {0};
    struct file_facts facts;

    reader.store = context->store;
    reader.size_limit = LIMIT_DOCUMENT;
    reader.table = &table;
    reader.slurm = &slurm;
    if (!find_format(format, false, &reader.format, &context->err))
        return false;
    const bool ok = records_read(&reader, &origin, 1, takers, &facts, &context->err);

    slurm_site_free(&slurm);
    return ok;
}

struct collection {
    rsets_context *context;
    struct handles sets;
};

static bool collect(void *data, const struct rset *set, struct error *err)
{
    struct collection *collection = data;

    (void)err;
    PUSH(collection->sets, call_set(collection->context, set));
    return true;
}

static rsets_set *const *read_sets(rsets_context *context, struct origin origin, const char *format)
{
    struct collection found = {context};
    const struct record_takers takers = {.set = collect, .set_context = &found, .keep_sets = true};
    const struct record_reader reader = {.warn_of_scheduling = true};
    rsets_set *const *list;

    if (read_records(context, reader, origin, format, &takers))
        list = call_list(context, &found.sets);
    else
        list = call_fail(context);
    memory_release(&found.sets);
    return list;
}

/* The call holds the descriptor, so that it is closed also when the file takes too much memory. */
rsets_set *const *rsets_read_each(rsets_context *context, const char *path, const char *format)
{
    CALL(context, NULL);
    if (!call_has(context, path, "path"))
        return NULL;
    struct origin origin = origin_of(path);

    if (origin.kind == ORIGIN_PATH) {
        context->input = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
        if (context->input < 0)
            return call_refuse(context, ERROR_UNKNOWN, "%s: %s", path, strerror(errno));
        origin = (struct origin){.kind = ORIGIN_DESCRIPTOR, .name = path, .fd = context->input};
    }
    return read_sets(context, origin, format);
}

rsets_set *const *rsets_parse_each(rsets_context *context, const void *bytes, size_t size,
                                   const char *format)
{
    CALL(context, NULL);
    const struct origin origin = {
        .kind = ORIGIN_MEMORY, .name = "<memory>", .bytes = {bytes, size}};

    if (!call_has(context, bytes, "text"))
        return NULL;
    rsets_set *const *sets = read_sets(context, origin, format);

    /* Only a failure shows that it is a string's end: compressed bytes may end in zero too. */
    if (!sets && size && strnlen(bytes, size) == size - 1)
        return call_refuse(context, ERROR_UNKNOWN,
                           "<memory>: the text ends in a NUL; leave that out of its size");
    return sets;
}

static rsets_set *unite(rsets_context *context, rsets_set *const *sets)
{
    if (!sets)
        return NULL;
    CALL(context, NULL);
    struct gather gather = {0};

    if (sets[0] && !sets[1])
        return sets[0];
    for (; *sets; sets++)
        gather_add(context->store, &gather, (*sets)->set);
    return call_set(context,
                    gather_finish(context->store, &gather, (struct matching){0}, &context->err));
}

rsets_set *rsets_read(rsets_context *context, const char *path, const char *format)
{
    return unite(context, rsets_read_each(context, path, format));
}

rsets_set *rsets_parse(rsets_context *context, const void *bytes, size_t size, const char *format)
{
    return unite(context, rsets_parse_each(context, bytes, size, format));
}

static struct writing writing_in(const rsets_context *context)
{
    return (struct writing){.store = context->store,
                            .cluster_name = getenv("SLURM_CLUSTER_NAME"),
                            .size_limit = LIMIT_DOCUMENT};
}

static bool put_set(rsets_set *set, const char *format, struct buffer *out)
{
    const struct writing writing = writing_in(set->context);
    struct record_writer writer = {.writing = &writing};
    struct error *err = &set->context->err;

    if (!find_format(format, true, &writer.format, err))
        return false;
    return writer_put_set(&writer, set->set, out, err);
}

const char *rsets_text(rsets_set *set, const char *format)
{
    CALL_ON(set, NULL);
    SCOPED struct buffer text = {0};

    if (!put_set(set, format, &text))
        return call_fail(context);
    return store_copy(context->store, buffer_text(&text).at, text.len, 1);
}

static bool finish(rsets_context *context, struct output *output, bool ok)
{
    if (!ok)
        output_discard(output);
    else if (output_commit(output, &context->err))
        return true;
    return call_fail(context);
}

static struct output *open_output(rsets_context *context, const char *path)
{
    if (!call_has(context, path, "path"))
        return NULL;
    if (!pool_check_unused(path, LIMIT_DOCUMENT, &context->err))
        return call_fail(context);
    struct output *output = output_open(path, false, false, &context->err);

    return output ? output : call_fail(context);
}

static bool write_file(rsets_set *set, const char *path, const char *format)
{
    CALL_ON(set, false);
    SCOPED struct buffer text = {0};

    if (!put_set(set, format, &text))
        return call_fail(context);
    struct output *output = open_output(context, path);

    if (!output)
        return false;
    *output_buffer(output) = text;
    text = (struct buffer){0};
    return finish(context, output, true);
}

struct conversion {
    struct record_writer writer;
    struct output *output;
};

static bool convert_set(void *data, const struct rset *set, struct error *err)
{
    struct conversion *to = data;

    if (!writer_put_set(&to->writer, set, output_buffer(to->output), err))
        return false;
    return output_drain(to->output, err);
}

static bool convert_job(void *data, const struct trace *trace, const struct job *job,
                        struct error *err)
{
    struct conversion *to = data;

    if (!writer_put_job(&to->writer, trace, job, output_buffer(to->output), err))
        return false;
    return output_drain(to->output, err);
}

static bool convert_sample(void *data, const struct sample *sample, struct error *err)
{
    struct conversion *to = data;

    if (!writer_put_sample(&to->writer, sample, output_buffer(to->output), err))
        return false;
    return output_drain(to->output, err);
}

static bool convert_file(rsets_context *context, const char *from_path, const char *from_format,
                         const char *to_path, const char *to_format)
{
    CALL(context, false);
    const struct writing writing = writing_in(context);
    const struct record_reader reader = {.keep_flux_keys = true};
    struct conversion to = {.writer.writing = &writing};
    struct record_takers takers = {convert_set, &to, .job = convert_job, .sample = convert_sample,
                                   .context = &to};

    if (!call_has(context, from_path, "path"))
        return false;
    if (!find_format(to_format, true, &to.writer.format, &context->err))
        return call_fail(context);
    /* For a format that holds only jobs, the sets of jobs are read as jobs. */
    if (to.writer.format && !format_writes(to.writer.format, RECORDS_SETS))
        takers.set = NULL;
    to.output = open_output(context, to_path);
    if (!to.output)
        return false;
    to.writer.output = to.output;
    const bool read = read_records(context, reader, origin_of(from_path), from_format, &takers);
    const bool ended =
        writer_end(&to.writer, read ? output_buffer(to.output) : NULL, &context->err);

    return finish(context, to.output, read && ended);
}

/* A write to a closed pipe, or past the limit on a file's size, sends the thread a signal that
 * would end the host. So those are blocked for the while, and ours are taken back. */
struct held_signals {
    sigset_t mask, pending; /* as they were */
};

static const int write_signals[] = {SIGPIPE, SIGXFSZ};

static struct held_signals hold_signals(void)
{
    struct held_signals held;
    sigset_t blocked;

    sigemptyset(&blocked);
    for (size_t i = 0; i < COUNT_OF(write_signals); i++)
        sigaddset(&blocked, write_signals[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &held.mask);
    sigpending(&held.pending);
    return held;
}

static void release_signals(const struct held_signals *held, bool failed)
{
    for (size_t i = 0; failed && i < COUNT_OF(write_signals); i++) {
        sigset_t one;

        sigemptyset(&one);
        sigaddset(&one, write_signals[i]);
        if (!sigismember(&held->pending, write_signals[i]))
            sigtimedwait(&one, NULL, &(struct timespec){0});
    }
    pthread_sigmask(SIG_SETMASK, &held->mask, NULL);
}

bool rsets_write(rsets_set *set, const char *path, const char *format)
{
    const struct held_signals held = hold_signals();
    const bool ok = write_file(set, path, format);

    release_signals(&held, !ok);
    return ok;
}

bool rsets_convert(rsets_context *context, const char *from_path, const char *from_format,
                   const char *to_path, const char *to_format)
{
    const struct held_signals held = hold_signals();
    const bool ok = convert_file(context, from_path, from_format, to_path, to_format);

    release_signals(&held, !ok);
    return ok;
}
