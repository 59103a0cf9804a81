#include "sets/query/jq_filter.h"

#include "io/json.h"
#include "io/libjq.h"
#include "sets/algebra/combine.h"
#include "sets/model/above.h"
#include "sets/query/describe.h"

#include <stdlib.h>

struct jq_filter {
    struct libjq lib;
    jq_state *jq;
    const char *about;
    struct buffer complaint; /* the compiler's first */
    struct buffer object;
};

struct selection {
    struct store *store;
    const struct rset *set;
    struct jq_filter *filter;
    const char *type;
    bool only;
    bool *shared_matches;
};

static void out_of_memory(void *context)
{
    (void)context;
    memory_exhausted();
}

/* Takes the message. */
static void put_message(const struct libjq *lib, struct buffer *out, jv message)
{
    if (lib->jv_get_kind(message) != JV_KIND_STRING)
        message = lib->jv_dump_string(message, 0);
    struct text text = text_of(lib->jv_string_value(message));

    text.len = strcspn(text.at, "\n");
    put_text(out, text_starts(text, "jq: error: ") ? text_from(text, strlen("jq: error: ")) : text);
    lib->jv_free(message);
}

static void on_complaint(void *context, jv message)
{
    struct jq_filter *filter = context;
    const struct libjq *lib = &filter->lib;

    if (filter->complaint.len)
        lib->jv_free(message);
    else
        put_message(lib, &filter->complaint, message);
}

struct jq_filter *jq_filter_create(const char *expression, const char *about, struct error *err)
{
    struct jq_filter *filter = memory_array(1, sizeof *filter);
    const struct libjq *lib = &filter->lib;

    if (!libjq_load(&filter->lib, err)) {
        free(filter);
        (void)FAIL_IN(err, "%s", about);
        return NULL;
    }
    filter->about = about;
    if (!(filter->jq = lib->jq_init()))
        memory_exhausted();
    lib->jq_set_nomem_handler(filter->jq, out_of_memory, NULL);
    lib->jq_set_error_cb(filter->jq, on_complaint, filter);
    /* libjq asserts that these are set when an expression imports a module. */
    lib->jq_set_attr(filter->jq, lib->jv_string("JQ_ORIGIN"), lib->jv_string("."));
    lib->jq_set_attr(filter->jq, lib->jv_string("PROGRAM_ORIGIN"), lib->jv_string("."));
    lib->jq_set_attr(filter->jq, lib->jv_string("JQ_LIBRARY_PATH"), lib->jv_array());
    if (lib->jq_compile(filter->jq, expression))
        return filter;
    error_set(err, ERROR_UNKNOWN, "%s%s", about, buffer_string(&filter->complaint));
    jq_filter_destroy(filter);
    return NULL;
}

void jq_filter_destroy(struct jq_filter *filter)
{
    if (!filter)
        return;
    filter->lib.jq_teardown(&filter->jq);
    free(filter->complaint.at);
    free(filter->object.at);
    free(filter);
}

/* Starts the expression on filter->object, and empties that. */
static void start(struct jq_filter *filter)
{
    filter->lib.jq_start(filter->jq, filter->lib.jv_parse(buffer_string(&filter->object)), 0);
    filter->object.len = 0;
}

/* Takes the invalid value that follows the last result, and fails if it stands for an error. */
static bool ended_well(struct jq_filter *filter, jv end, struct error *err)
{
    const struct libjq *lib = &filter->lib;

    if (lib->jq_halted(filter->jq)) {
        lib->jv_free(end);
        return FAIL(err, "%sthe expression halted", filter->about);
    }
    if (!lib->jv_invalid_has_msg(lib->jv_copy(end))) {
        lib->jv_free(end);
        return true;
    }
    SCOPED struct buffer message = {0};

    put_message(lib, &message, lib->jv_invalid_get_msg(end));
    return FAIL(err, "%s%s", filter->about, buffer_string(&message));
}

static bool test(struct jq_filter *filter, bool *passes, struct error *err)
{
    const struct libjq *lib = &filter->lib;
    jv result;

    start(filter);
    for (*passes = false; lib->jv_get_kind(result = lib->jq_next(filter->jq)) != JV_KIND_INVALID;
         lib->jv_free(result))
        *passes = *passes || (lib->jv_get_kind(result) != JV_KIND_FALSE &&
                              lib->jv_get_kind(result) != JV_KIND_NULL);
    return ended_well(filter, result, err);
}

bool jq_filter_results(struct jq_filter *filter, struct text json, struct buffer *out,
                       struct error *err)
{
    const struct libjq *lib = &filter->lib;
    jv result;

    put_text(&filter->object, json);
    start(filter);
    put_char(out, '[');
    while (lib->jv_get_kind(result = lib->jq_next(filter->jq)) != JV_KIND_INVALID) {
        const jv dump = lib->jv_dump_string(result, 0);

        put_comma(out);
        put_string(out, lib->jv_string_value(dump));
        lib->jv_free(dump);
    }
    put_char(out, ']');
    return ended_well(filter, result, err);
}

bool jq_filter_test(struct jq_filter *filter, struct text json, bool *passes, struct error *err)
{
    put_text(&filter->object, json);
    return test(filter, passes, err);
}

static bool within_a_match(const struct selection *s, const struct attrs *within)
{
    SCOPED struct ancestors ancestors = {0};

    ancestors_find(s->set, s->only ? NULL : within, &ancestors);
    for (size_t i = 0; i < ancestors.len; i++)
        if (s->shared_matches[ancestors.at[i] - s->set->shared])
            return true;
    return false;
}

static bool select_in_node(const struct selection *s, struct run *run, const struct view *view,
                           const struct shape_type *type, struct error *err)
{
    const struct resource *resources = view->shape->resources;
    SCOPED bool *keep = memory_array(view->shape->count, sizeof *keep);
    SCOPED bool *alone = memory_array(view->shape->count, sizeof *alone);
    SCOPED struct hold_list kept = {0};

    for (uint32_t i = 0; i < type->count; i++) {
        uint32_t index = type->by_id[i];
        bool passes;

        if (!view_has(view, index))
            continue;
        put_resource_object(s->store, &s->filter->object, run, view, index);
        if (!test(s->filter, &passes, err))
            return false;
        /* An inside cannot go without its device. */
        while (resources[index].flags & RESOURCE_INSIDE)
            index = resources[index].parent;
        if (passes && s->only && !(resources[index].flags & RESOURCE_LEAF))
            alone[index] = true;
        else if (passes)
            memset(keep + index, true, resources[index].end - index);
    }
    if (keep[0])
        return true;
    view_add_kept(s->store, view, keep, &kept);
    shape_add_chosen(s->store, view->shape, alone, HOLD_ALONE, &kept);
    run->node =
        node_narrow(s->store, run->node,
                    holds_settle(s->store, run->node.profile, holds_take(s->store, &kept), NULL));
    return true;
}

static bool select_in_run(const struct selection *s, const struct run *run, struct runs *out,
                          struct error *err)
{
    const struct shape_type *type;
    SCOPED_VIEW struct view view = {0};
    bool ok = true;

    if (within_a_match(s, run->node.profile->within)) {
        runs_add(out, *run);
        return true;
    }
    if (!view_open_for(s->store, s->set, run->node, s->type, &view, &type, err))
        return run_blame(run, err);
    for (uint32_t i = 0; ok && type && i < run->count; i++) {
        struct run one = run_slice(*run, i, 1);

        ok = select_in_node(s, &one, &view, type, err) || run_blame(&one, err);
        runs_add(out, one);
    }
    return ok;
}

const struct rset *rset_filter_jq(struct store *store, const struct rset *set,
                                  struct jq_filter *filter, const char *type, bool only,
                                  struct error *err)
{
    SCOPED bool *shared_matches = memory_array(set->shared_count, sizeof *shared_matches);
    struct selection s = {store, set, filter, type, only, shared_matches};
    SCOPED_DRAFT struct rset_draft draft = rset_draft_within(set);

    for (size_t i = 0; i < set->shared_count; i++) {
        if (set->shared[i].type != type)
            continue;
        put_shared_object(store, &filter->object, &set->shared[i]);
        if (!test(filter, &shared_matches[i], err))
            return NULL;
    }
    for (size_t i = 0; i < set->shared_count; i++) {
        const struct shared *shared = &set->shared[i];

        if (!shared_matches[i] && !within_a_match(&s, shared->within))
            continue;
        draft.shared.at[i].held = shared->held;
        if (only && !shared->held)
            draft.shared.at[i].held = shared_whole(store, shared);
    }
    for (size_t i = 0; i < set->run_count; i++)
        if (!select_in_run(&s, &set->runs[i], &draft.runs, err))
            return NULL;
    return rset_assemble(store, &draft, err);
}
