/* Judges the single terms of a query on a node, one of its resources, or a shared resource. */
#include "base/units.h"
#include "sets/model/attr_items.h"
#include "sets/model/health_keys.h"
#include "sets/query/closed.h"
#include "sets/query/filter_parts.h"

static bool is_named(const struct filter *f, const struct term *term, uint32_t id, const char *name)
{
    struct error ignored;
    struct span span;

    if (!term->text || (id != NO_ID && idset_has(term->ids, id)) || name == term->text)
        return true;
    if (!name)
        return false;
    uint64_t number;

    if (id == NO_ID && text_to_u64(atom_text(name), &number) && idset_has(term->ids, number))
        return true;
    return term->names.len && host_parse(f->store, atom_text(name), &span, &ignored) &&
           hostlist_probe(&term->names, &span);
}

static bool any_ancestor_named(const struct filter *f, const struct term *term)
{
    for (size_t i = 0; i < f->ancestors.len; i++) {
        const struct shared *above = f->ancestors.at[i];

        if (above->type == term->key && is_named(f, term, above->id, above->name))
            return true;
    }
    return false;
}

/* Fails where the lack of the type says nothing of the machine. */
static bool could_see(const struct filter *f, const char *type, struct error *err)
{
    const struct shape *shape = f->node.profile->shape;
    const enum shape_detail detail = shape ? (enum shape_detail)shape->notes.detail : DETAIL_RECORD;
    const char *source = attr_text(f->store, node_attr(f->node.profile, "source"));

    if (!f->in_rule || shape_type(shape, type) || holds_type(f->node.holds, type))
        return true;
    bool sees = detail == DETAIL_TOPOLOGY;

    if (detail == DETAIL_RECORD)
        sees = text_among(text_of(type), "core pu memory gpu");
    if (source && string_is(type, "filesystem"))
        sees = sees && string_is(source, "sysfs");
    return (sees && node_was_searched(f->node, type, err)) ||
           FAIL(err, "the source of the description could not see any %s", type);
}

/* The partitions that the node holds beyond one of each card. */
static uint64_t further_partitions(const struct filter *f)
{
    const struct shape *shape = f->node.profile->shape;
    const struct shape_type *gpus = shape_type(shape, "gpu");
    SCOPED_MAP struct map cards = {0};
    uint64_t count = 0;

    for (uint32_t i = 0; gpus && i < gpus->count; i++) {
        const uint32_t index = gpus->by_id[i];
        const char *card = resource_attr(f->node.profile, shape, index, "card");

        if (!card)
            card = resource_attr(f->node.profile, shape, index, "card_uuid");
        if (card && view_has(&f->view, index) && !map_add(&cards, text_of(card)))
            count++;
    }
    return count;
}

bool filter_amount(const struct filter *f, const char *type, uint64_t *amount, struct error *err)
{
    if (!node_was_searched(f->node, type, err) ||
        !node_amount(f->store, f->node, type, amount, err))
        return false;
    if (f->in_rule && string_is(type, "gpu"))
        *amount -= LESSER(*amount, further_partitions(f));
    return *amount || could_see(f, type, err);
}

static enum verdict judge_has(const struct filter *f, const struct term *term, struct error *err)
{
    uint64_t amount;

    if (term->test == TEST_PRESENT && type_is_cpu(term->key) &&
        (holds_type(f->node.holds, "pu") ||
         (!f->node.profile->shape && holds_type(f->node.holds, "core"))))
        return YES;
    if (!filter_amount(f, term->key, &amount, err))
        return UNSURE;
    if (!term->numeric)
        return verdict_of(term_accepts_number(term, (long double)amount));
    const struct unit unit = unit_named(node_unit(f->store, f->node, term->key));

    if (!amount || unit_suits(term->unit, unit))
        return verdict_of(term_accepts_amount(term, (long double)amount, unit));
    error_set(err, ERROR_UNKNOWN, "its %s is not measured in %.*s", term->key,
              SHOWN(term->unit.spelling));
    return UNSURE;
}

static enum verdict judge_type(const struct filter *f, const struct term *term, struct error *err)
{
    bool inner =
        shape_type(f->node.profile->shape, term->key) || holds_type(f->node.holds, term->key);

    if (string_is(term->key, "node"))
        return f->only ? VARIES : YES;
    if (!f->only && any_ancestor_named(f, term))
        return YES;
    if (inner)
        return VARIES;
    if (rset_type_is_shared(f->set, term->key))
        return NO;
    if (node_describes(f->node, term->key, err) && could_see(f, term->key, err))
        return NO;
    return UNSURE;
}

/* "available" says whether ralloc would take the node, whatever is stored. */
static const char *attr_in_effect(const struct filter *f, const char *key)
{
    const char *stored = node_attr(f->node.profile, key);

    if (!string_is(key, "available"))
        return stored;
    if (node_is_unavailable(f->set, f->node))
        return atom_of(f->store, "false");
    return stored ? stored : atom_of(f->store, "true");
}

static bool has_property(const struct filter *f, const struct term *term)
{
    const char *value = attr_in_effect(f, term->key);
    struct term feature = {.test = TEST_EQUAL, .text = term->key};

    if (value)
        return !string_is(value, "false") && !string_is(value, "null");
    return term_accepts(&feature, node_attr(f->node.profile, "features"));
}

/* Health, and a count of errors that a host's samples leave open, are null where unknown. */
static bool is_unread(const struct filter *f, const struct term *term, const char *value)
{
    if (!string_is(value, "null") || string_is(term->text, "null"))
        return false;
    if (f->strict || (term->test != TEST_PRESENT && health_key_find(term->key)))
        return true;
    const struct term listed = {.test = TEST_EQUAL, .text = term->key};

    return term->numeric && f->node.profile &&
           term_accepts(&listed, node_attr(f->node.profile, SAMPLED_KEYS));
}

enum test_result filter_test(const struct filter *f, const struct term *term, const char *value)
{
    SCOPED struct attr_items items = {0};
    const enum test_result result = term_test(term, value);

    if (!f->in_rule || result != VALUE_FAILS || term->test != TEST_EQUAL)
        return result;
    attr_items_of(f->store, value, &items);
    for (size_t i = 0; i < items.len; i++)
        if (text_is_nocase(text_of(attr_text(f->store, items.at[i])), term->text))
            return VALUE_PASSES;
    return result;
}

static enum verdict judge_value(const struct filter *f, size_t which, const char *value)
{
    const struct term *term = &f->terms[which];

    f->of_node[which].value = value;
    if (f->strict && !value && term->test != TEST_PRESENT)
        return LACKING;
    if (is_unread(f, term, value))
        return NEITHER;
    const enum test_result result = filter_test(f, term, value);

    if (result == VALUE_NEEDS_UNIT)
        return UNSURE;
    if (result == VALUE_INCOMPARABLE && f->strict)
        return NEITHER;
    return verdict_of(result == VALUE_PASSES);
}

static enum verdict judge_attr(const struct filter *f, size_t which)
{
    const char *key = f->terms[which].key;
    const char *inherited = inherited_attr(f->store, f->set, &f->ancestors, key);
    const char *own = attr_in_effect(f, key);

    f->of_node[which].inherited = own ? own : inherited;
    if (node_has_inner_attr(f->store, f->node.profile, key) || (f->only && own))
        return VARIES;
    if (f->strict && own && health_key_find(key))
        return VARIES;
    if (f->only)
        return NO;
    return judge_value(f, which, own ? own : inherited);
}

static bool is_on_time(const struct term *term)
{
    return term->kind == TERM_SINCE || term->kind == TERM_UNTIL;
}

/* A set lasts from its start to just before its expiration, so jobs that follow each other never
 * both match an instant. Without a start, only its last instant is known. */
static bool lasts_into(const struct heading *heading, const struct term *term)
{
    double start = heading->starttime > 0 ? heading->starttime : heading->expiration;

    if (start <= 0)
        return false;
    if (term->kind == TERM_UNTIL)
        return term_accepts_number(term, start);
    return heading->expiration <= 0 || heading->expiration > term->number || start >= term->number;
}

/* Kubernetes tells nothing of cores. That is a fault of the query only where no node does. */
static bool cores_are_untold(const struct filter *f, const struct term *term)
{
    struct error ignored;

    if (!f->some_tell_cores || f->in_rule || !term_is_on_cores(term))
        return false;
    return (shape_type(f->node.profile->shape, TYPE_MILLICPU) ||
            holds_type(f->node.holds, TYPE_PODS)) &&
           !node_describes(f->node, term->key, &ignored);
}

void filter_judge_node(struct filter *f)
{
    struct error ignored;

    ancestors_find(f->set, f->node.profile->within, &f->ancestors);
    for (size_t i = 1; i < f->term_count; i++) {
        const struct term *term = &f->terms[i];

        if (cores_are_untold(f, term))
            f->of_node[i].verdict = NEITHER;
        else if (term->kind == TERM_HAS)
            f->of_node[i].verdict = judge_has(f, term, &ignored);
        else if (term->kind == TERM_PROPERTY)
            f->of_node[i].verdict = verdict_of(has_property(f, term));
        else if (term->kind == TERM_RESOURCE)
            f->of_node[i].verdict = judge_type(f, term, &ignored);
        else if (term->kind == TERM_ATTR)
            f->of_node[i].verdict = judge_attr(f, i);
        else if (is_on_time(term))
            f->of_node[i].verdict = verdict_of(lasts_into(&f->set->heading, term));
    }
}

static enum verdict judge_marks(const struct filter *f, size_t which, struct run *run,
                                struct error *err)
{
    struct judgement *judgement = &f->of_node[which];

    if (!marker_in_node(judgement->marker, run, &judgement->marks, err))
        return UNSURE;
    if (!f->only && marks_have(judgement->marks, "node", 0))
        return YES;
    return judgement->marks ? VARIES : NO;
}

bool filter_judge_names(struct filter *f, struct run *run)
{
    struct error ignored = {0};
    bool changed = false;

    for (size_t i = 1; i < f->term_count; i++) {
        const struct term *term = &f->terms[i];
        struct span span = run_span(run);
        enum verdict verdict;

        if (term->kind >= TERM_EDGE) {
            const struct holds *before = f->of_node[i].marks;

            verdict = judge_marks(f, i, run, &ignored);
            span.count = run->count;
            changed = changed || f->of_node[i].marks != before;
        } else if (term->kind == TERM_HOST)
            verdict = run->family ? verdict_of(hostlist_probe(&term->names, &span)) : UNSURE;
        else if (term->kind == TERM_RANK)
            verdict =
                verdict_of(run->rank != NO_RANK && idset_probe(term->ids, run->rank, &span.count));
        else
            continue;
        run->count = (uint32_t)span.count;
        changed = changed || f->of_node[i].verdict != verdict;
        f->of_node[i].verdict = verdict;
    }
    return changed;
}

static enum verdict judge_count(const struct filter *f, const struct term *term)
{
    if (term->kind == TERM_ATTR)
        return UNSURE;
    if (term->key == f->counted || (string_is(term->key, "core") && string_is(f->counted, "pu")))
        return term->text ? UNSURE : YES;
    bool may_be_above =
        type_is_structure(term->key) && (type_is_cpu(f->counted) || !type_is_cpu(term->key));

    return may_be_above ? UNSURE : NO;
}

/* Whether the term means the resource at index of the view. */
static bool means_resource(const struct filter *f, size_t which, uint32_t index)
{
    const struct term *term = &f->terms[which];
    const struct resource *resource = &f->view.shape->resources[index];
    const char *name = NULL;

    if (f->of_node[which].marks)
        return marks_have(f->of_node[which].marks, resource->type, resource->id);
    if (resource->type != term->key)
        return false;
    if (!term->ids)
        name = attr_text(f->store, resource_attr(f->node.profile, f->view.shape, index, "name"));
    return is_named(f, term, resource->id, name);
}

/* A GPU that does not tell its stray processes must not be given the node's. */
static bool is_own_health(const struct filter *f, const char *name)
{
    if (!f->strict || !f->index || !node_attr(f->node.profile, name))
        return false;
    const struct health_key *key = health_key_find(name);

    return key && text_among(text_of(f->view.shape->resources[f->index].type), key->types);
}

enum verdict filter_judge_resource(const struct filter *f, size_t which)
{
    const struct term *term = &f->terms[which];
    const struct shape *shape = f->view.shape;
    const struct profile *profile = f->node.profile;
    const struct holds *marks = f->of_node[which].marks;

    if (f->counted && marks)
        return marks_may_cover(marks, f->counted) ? UNSURE : NO;
    if (f->counted)
        return judge_count(f, term);
    if (term->kind == TERM_ATTR && (f->only || is_own_health(f, term->key)))
        return judge_value(f, which, resource_attr(profile, shape, f->index, term->key));
    if (term->kind == TERM_ATTR) {
        const char *value = nearest_attr(profile, shape, f->index, term->key);

        return judge_value(f, which, value ? value : f->of_node[which].inherited);
    }
    if (f->only)
        return verdict_of(means_resource(f, which, f->index));
    for (uint32_t at = f->index; at != NO_ID; at = shape->resources[at].parent)
        if (means_resource(f, which, at))
            return YES;
    return NO;
}

bool filter_lacks_unit(const struct filter *f)
{
    const bool on_count = f->counted && f->of_node[f->doubt].verdict == VARIES;

    return f->terms[f->doubt].kind == TERM_ATTR && !on_count;
}

static bool ask_for_unit(const struct term *term, const char *json, struct error *err)
{
    SCOPED_ARENA struct arena arena = {0};
    const struct value *value = value_of(&arena, json);
    struct text unit = text_of("");
    long double number;

    value_quantity(value, &number, &unit);
    for (size_t i = 0; !unit.len && i < item_count(value); i++)
        value_quantity(&value->items[i], &number, &unit);
    return term_ask_for_unit(term, unit_parse(unit, UNITS_USUAL), err);
}

bool filter_explain_doubt(const struct filter *f, struct error *err)
{
    const struct term *term = &f->terms[f->doubt];

    if (filter_lacks_unit(f))
        return ask_for_unit(term, f->of_node[f->doubt].value, err);
    if (term->kind == TERM_HOST)
        return FAIL(err, "has no host name to compare");
    if (f->of_node[f->doubt].verdict == VARIES)
        return fail_counted(f->counted, err);
    struct run run = f->run;

    if (term->kind >= TERM_EDGE)
        judge_marks(f, f->doubt, &run, err);
    else if (term->kind == TERM_HAS)
        judge_has(f, term, err);
    else
        judge_type(f, term, err);
    return false;
}

void filter_judge_shared(struct filter *f, const struct shared *shared)
{
    f->node = (struct node){0};
    ancestors_find(f->set, f->only ? NULL : shared->within, &f->ancestors);
    for (size_t i = 1; i < f->term_count; i++) {
        const struct term *term = &f->terms[i];
        bool truth = false;

        if (term->kind == TERM_RESOURCE) {
            truth = (shared->type == term->key && is_named(f, term, shared->id, shared->name)) ||
                    any_ancestor_named(f, term);
        } else if (term->kind == TERM_ATTR) {
            const char *value = shared_attr(f->store, shared, term->key);

            if (!value && !f->only)
                value = inherited_attr(f->store, f->set, &f->ancestors, term->key);
            f->of_node[i].verdict = judge_value(f, i, value);
            continue;
        } else if (is_on_time(term)) {
            truth = lasts_into(&f->set->heading, term);
        } else if (term->kind >= TERM_EDGE) {
            truth = marker_has_shared(f->of_node[i].marker, shared);
        }
        f->of_node[i].verdict = verdict_of(truth);
    }
}
