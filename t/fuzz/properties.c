/* What must hold of anything that a reader lets in. */
#include "fuzz.h"
#include "jobs/report/metrics.h"
#include "samples/series/rollup_stream.h"

/* A few bytes may rightly stand for millions of resources, which most formats spell out. */
enum { MOST_SPELT_OUT = 512, MOST_SETS = 2, MOST_JOBS = 40 };

static bool write_jobs(const struct job_format *format, const struct records *records,
                       struct buffer *out, struct error *err)
{
    SCOPED void *state = memory_array(1, GREATER(format->writer_size, 1));
    bool ok = true;

    for (size_t i = 0; ok && i < records->jobs.len; i++)
        ok = format->write(state, &records->trace, &records->jobs.at[i], out, err);
    return format->write(state, &records->trace, NULL, out, err) && ok;
}

static bool write_samples(const struct sample_format *format, const struct writing *writing,
                          const struct records *records, struct buffer *out, struct error *err)
{
    SCOPED void *state = memory_array(1, GREATER(format->writer_size, 1));
    bool ok = !format->start || format->start(state, writing, err);

    for (size_t i = 0; ok && i < records->samples.len; i++)
        ok = format->write(state, &records->samples.at[i], out, err);
    return format->write(state, NULL, out, err) && ok;
}

/* Of sets, it writes the first. */
static bool write_records(struct store *store, const struct format *format, enum record_kind kind,
                          const struct records *records, struct buffer *out, struct error *err)
{
    const struct writing writing = {.store = store, .cluster_name = "c1"};

    if (kind == RECORDS_JOBS)
        return write_jobs(format->jobs, records, out, err);
    if (kind == RECORDS_SAMPLES)
        return write_samples(format->samples, &writing, records, out, err);
    return !records->sets.len || format->write(&writing, records->sets.at[0], out, err);
}

/* A writer may refuse, but what it writes is read back. A native form comes back the same. */
static void check_writer(const struct trial *trial, const struct format *format,
                         enum record_kind kind, const struct records *records)
{
    const bool native = format == &format_rset || format == &format_yaml ||
                        format == &format_rjob || format == &format_rsample;
    SCOPED struct buffer first = {0}, second = {0};
    struct records again = {0};
    struct error err = {0};

    if (!write_records(trial->store, format, kind, records, &first, &err)) {
        EXPECT(!native && err.message[0], "%s is not written: %s", format->name, err.message);
        return;
    }
    /* Reading hwloc's XML takes a fork, which under ASan costs as much as all the rest. */
    if (format_reads(format) != kind || !first.len ||
        first.len > plain_cli(trial->store).size_limit ||
        (format == &format_hwloc && trial->hash % 4))
        return;
    scratch_write("written", buffer_text(&first));
    EXPECT(records_load(trial->store, "written", format, false, &again, &err),
           "%s is not read back: %s\n%s", format->name, err.message, buffer_string(&first));
    if (native) {
        write_records(trial->store, format, kind, &again, &second, &err);
        expect_same(format->name, buffer_text(&first), buffer_text(&second));
    }
    records_free(&again);
}

/* Writing sets costs far more than reading them, so each input takes only some of their writers. */
static void check_writers(const struct trial *trial, enum record_kind kind,
                          const struct records *records)
{
    for (const struct format *const *format = formats; *format; format++)
        if (format_writes(*format, kind) &&
            (kind != RECORDS_SETS || *format == &format_rset ||
             (trial->hash + hash_bytes((*format)->name, strlen((*format)->name))) % 5 == 0))
            check_writer(trial, *format, kind, records);
}

static double resource_count(const struct rset *set)
{
    double total = 0;

    for (const struct run *run = set->runs; run && run < set->runs + set->run_count; run++) {
        const struct shape *shape = run->node.profile->shape;
        const struct holds *holds = run->node.holds;
        double each = shape ? shape->count : 1;

        for (size_t i = 0; i < holds_count(holds); i++)
            if (holds->at[i].kind != HOLD_PART && !string_is(holds->at[i].type, "memory"))
                each += (double)idset_count(holds->at[i].ids) + (double)holds->at[i].count;
        total += each * run->count;
    }
    return total;
}

bool is_small(const struct rset *set)
{
    return resource_count(set) <= MOST_SPELT_OUT;
}

void check_set(const struct trial *trial, const struct rset *set)
{
    const struct records one = {.sets = {&set, 1, 1}};

    if (is_small(set))
        check_writers(trial, RECORDS_SETS, &one);
    else
        check_writer(trial, &format_rset, RECORDS_SETS, &one);
}

static bool take_set(void *context, const struct rset *set, struct error *err)
{
    (void)err;
    check_set(context, set);
    return true;
}

bool check_sets_of(const struct trial *trial, struct record_reader *reader,
                   const struct origin *origin)
{
    struct trial context = *trial;
    const struct record_takers takers = {
        .set = take_set, .set_context = &context, .keep_sets = true};
    struct file_facts facts;

    return records_read(reader, origin, 1, &takers, &facts, trial->err);
}

static void check_score(const struct trial *trial, const struct records *records)
{
    static const enum report_form forms[] = {FORM_TABLE, FORM_CSV, FORM_PROMETHEUS};
    const struct scoring scoring = {
        .resource = (enum score_resource)(trial->hash / 16 % SCORE_RESOURCE_COUNT),
        .by = (enum score_key)(trial->hash / 64 % SCORE_KEY_COUNT),
        .machine = UNKNOWN,
        .bound = 10,
        .since = UNKNOWN,
        .until = UNKNOWN};
    SCOPED struct buffer out = {0};
    struct arena arena = {0};
    struct error err = {0};
    struct score score;
    bool ok = true;

    score_begin(&score, trial->store, &scoring);
    for (size_t i = 0; ok && i < records->jobs.len; i++)
        ok = score_add(&score, &records->trace, &records->jobs.at[i], &err);
    /* Two jobs can be thousands of days apart, and each day has its figures. */
    if (ok && score_end(&score, &records->trace, &err) && score.group_count <= MOST_JOBS) {
        put_scores(&out, FORM_JSON, &score, 1);
        EXPECT(value_parse(&arena, buffer_text(&out), &err), "a score is not JSON: %s\n%s",
               err.message, buffer_string(&out));
        put_scores(&out, forms[trial->hash / 1024 % COUNT_OF(forms)], &score, 1);
    }
    arena_free(&arena);
    score_free(&score);
}

static void check_rollup(const struct trial *trial, const struct records *records)
{
    static const char *const scopes[] = {"node", "socket", "numa", "core"};
    const struct refinement refinement = {
        .rates = trial->hash & 4,
        .set = trial->hash & 8 ? example_set(trial->store) : NULL,
        .scope = atom_of(trial->store, scopes[trial->hash & 8 ? trial->hash / 16 % 4 : 0])};
    struct refiner *refiner = refiner_create(trial->store, refinement);
    struct error err = {0};

    for (size_t i = 0; i < records->samples.len; i++) {
        const struct sample *sample = &records->samples.at[i];

        if (!refiner_step(refiner, &sample, &err))
            break;
        if (sample) {
            struct sample copy = *sample;

            check_writer(trial, &format_rsample, RECORDS_SAMPLES,
                         &(struct records){.samples = {&copy, 1, 1}});
        }
    }
    refiner_destroy(refiner);
}

void check_records(const struct trial *trial, struct records *records)
{
    for (size_t i = 0; i < LESSER(records->sets.len, MOST_SETS); i++)
        check_set(trial, records->sets.at[i]);
    records->jobs.len = LESSER(records->jobs.len, MOST_JOBS);
    if (records->jobs.len) {
        check_writers(trial, RECORDS_JOBS, records);
        check_score(trial, records);
        if (replay_on_example(trial, records))
            check_writer(trial, &format_rjob, RECORDS_JOBS, records);
    }
    if (records->samples.len) {
        check_writers(trial, RECORDS_SAMPLES, records);
        check_rollup(trial, records);
    }
}
