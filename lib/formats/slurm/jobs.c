#include "formats/slurm/jobs.h"

#include "base/limits.h"
#include "base/units.h"
#include "formats/slurm/fields.h"
#include "formats/slurm/gres_shares.h"
#include "formats/slurm/tres.h"
#include "sets/algebra/numbering.h"

#include <inttypes.h>

/* The states and flags of a job that waits or is over. */
#define IDLE_STATES                                                                                \
    "PENDING COMPLETED CANCELLED FAILED TIMEOUT NODE_FAIL PREEMPTED BOOT_FAIL DEADLINE "           \
    "OUT_OF_MEMORY REQUEUED REQUEUE_FED REQUEUE_HOLD SPECIAL_EXIT RESV_DEL_HOLD REVOKED "          \
    "STAGE_OUT EXPEDITING LAUNCH_FAILED RECONFIG_FAIL POWER_UP_NODE UPDATE_DB"
#define ACTIVE_STATES "RUNNING CONFIGURING COMPLETING RESIZING SIGNALING STOPPED"

bool slurm_job_state_check(struct text state, struct error *err)
{
    return text_among(state, ACTIVE_STATES " SUSPENDED " IDLE_STATES) ||
           FAIL(err, "the state \"%.*s\" is unknown, and so is what the job holds", SHOWN(state));
}

static enum job_holding holding_of(struct text state)
{
    if (text_among(state, ACTIVE_STATES))
        return HOLDS_ALL;
    return text_is(state, "SUSPENDED") ? HOLDS_ALL_BUT_CPUS : HOLDS_NOTHING;
}

void slurm_job_describe(struct slurm_job *job, const char *key, struct text value)
{
    if (!field_is_unset(value))
        attr_add(job->store, &job->attrs, key, as_string(job->store, value));
}

void slurm_job_describe_tres(struct slurm_job *job, struct text given, struct text asked)
{
    const struct text list = field_is_unset(given) ? asked : given;
    struct job figures = job_blank;
    struct tres tres;

    if (field_is_unset(list) || !tres_parse(list, BYTES_PER_MIB, &tres))
        return;
    figures.gpus = tres.gpus;
    job_take_tres(&figures, job->store, list);
    slurm_job_describe(job, "gpu_type", figures.gpu_type);
    slurm_job_describe(job, "tres", figures.tres);
    /* A job is billed for what it got, which may be more than it asked for. */
    if (is_known(figures.billing) && !field_is_unset(given))
        attr_add(job->store, &job->attrs, "billing", as_real(job->store, figures.billing));
}

void slurm_job_set_state(struct slurm_job *job, struct text state)
{
    SCOPED struct buffer word = {0};

    for (size_t i = 0; i < state.len; i++)
        put_char(&word, is_letter(state.at[i]) ? (char)(state.at[i] | 0x20) : state.at[i]);
    job->holding = holding_of(state);
    slurm_job_describe(job, "job_state", buffer_text(&word));
}

static bool hold_gpus(struct store *store, struct text text, struct hold_list *holds,
                      struct error *err)
{
    SCOPED struct gres_list list = {0};

    if (!gres_parse(store, text, &list, err))
        return false;
    if (!gres_hold_shares(store, &list, holds, err))
        return false;
    VECTOR_EACH (const struct gres, gres, list) {
        if (!gres_is_gpu(gres))
            continue;
        if (gres->count > LIMIT_ID)
            return INVALID(err, "%" PRIu64 " GPUs are too many for a node", gres->count);
        if (gres->indexes)
            hold_add_ids(holds, atom_of(store, "gpu"), gres->indexes);
        else
            hold_add_count(holds, atom_of(store, "gpu"), gres->count);
    }
    return true;
}

bool slurm_job_place(struct slurm_job *job, const struct hostlist *hosts,
                     const struct placement *placement, struct error *err)
{
    struct store *store = job->store;
    SCOPED struct hold_list holds = {0};
    struct profile profile = {0};

    if (placement->mebibytes > LIMIT_SIZE / BYTES_PER_MIB)
        return INVALID(err, "%" PRIu64 " MiB of memory are too many", placement->mebibytes);
    if (placement->cpu_count > LIMIT_ID)
        return INVALID(err, "%" PRIu64 " CPUs are too many for a node", placement->cpu_count);
    if (!hold_gpus(store, placement->gres, &holds, err))
        return false;
    hold_add_count(&holds, atom_of(store, "memory"), placement->mebibytes * BYTES_PER_MIB);
    if (job->holding == HOLDS_ALL) {
        hold_add_ids(&holds, atom_of(store, placement->cpu_type), placement->cpus);
        hold_add_count(&holds, atom_of(store, placement->cpu_type), placement->cpu_count);
        profile.extra = numbering_mark(store, NULL, placement->cpus != NULL);
    } else if (!holds.len) {
        /* The job stays on the node, and may keep others off it. */
        hold_add(&holds, (struct hold){.type = atom_of(store, "node"),
                                       .kind = HOLD_ALONE,
                                       .ids = idset_run(store, 0, 1)});
    }
    runs_add_group(&job->draft.runs, hosts, NULL,
                   (struct run){.node = {profile_make(store, profile), holds_take(store, &holds)}});
    return true;
}

bool slurm_job_finish(struct slurm_job *job, struct reading *reading, struct error *err)
{
    struct rset_draft draft = job->draft;
    struct heading *heading = &draft.heading;

    if (!draft.runs.len)
        return true;
    job->draft = (struct rset_draft){0};
    if (job->submit > 0)
        attr_add(job->store, &job->attrs, "submit", as_real(job->store, job->submit));
    heading->attrs = attrs_take(job->store, &job->attrs);
    /* Slurm counts whole seconds, and a job can end within its first. */
    if (heading->expiration > 0 && heading->expiration <= heading->starttime)
        heading->expiration = heading->starttime + 1;
    return reading_add(reading, rset_build(job->store, &draft, false, err));
}

void slurm_job_free(struct slurm_job *job)
{
    rset_draft_free(&job->draft);
    memory_release(&job->attrs);
}

void slurm_note_cut(struct reading *reading, const struct document *document, struct text record,
                    struct error *err)
{
    if (!reading->cut)
        document_warn_if_open(document, err);
    else if (lacks_line_end(document->text))
        cut_note(reading->cut, document->name, NO_LINE_END, NULL, HARM_NONE, HARM_PARTS);
    else if (text_contains(record, "\n") && !ends_in_blank_line(document->text))
        cut_note(reading->cut, document->name, NO_BLANK_LINE, NULL, HARM_NONE, HARM_PARTS);
}

bool slurm_jobs_end(struct reading *reading, size_t sets_before, struct error *err)
{
    struct rset_draft empty = {0};

    return reading->sets.len > sets_before ||
           reading_add(reading, rset_assemble(reading->store, &empty, err));
}
