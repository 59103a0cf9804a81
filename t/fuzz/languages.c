/* What users write about sets. Each is parsed and then applied to an example. */
#include "fuzz.h"
#include "io/schema.h"
#include "jobs/usage/rates.h"
#include "sets/edit/annotate.h"
#include "sets/edit/annotate_table.h"
#include "sets/place/allocate.h"
#include "sets/report/rulings.h"

static const char example[] =
    "{\"rset\":1,\"job\":\"7\",\"starttime\":1767225600,\"expiration\":1767229200,"
    "\"shapes\":[{\"children\":[{\"type\":\"socket\",\"count\":2,\"children\":[{\"type\":\"numa\","
    "\"children\":[{\"type\":\"memory\"},{\"type\":\"core\",\"count\":2,\"children\":[{\"type\":"
    "\"pu\",\"count\":2}]},{\"type\":\"gpu\"}]}]}],\"os\":{\"pu\":\"0,4,1,5,2,6,3,7\"},"
    "\"attrs\":{\"gpu:0-1\":{\"model\":\"G1\"},\"memory:0-1\":{\"size\":4294967296,\"unit\":\"B\"}}"
    ","
    "\"edges\":[{\"type\":\"xgmi\",\"ends\":[[\"gpu:0\",\"gpu:1\"]]}]}],"
    "\"nodes\":[{\"hosts\":\"n[1-2]\",\"ranks\":\"0-1\",\"shape\":0,\"in\":[\"rack:r1\"],"
    "\"attrs\":{\"fast\":true,\"partition\":[\"batch\",\"debug\"]}},"
    "{\"hosts\":\"n3\",\"ranks\":\"2\",\"shape\":0,\"holds\":{\"core\":\"0-2\",\"gpu\":\"1\","
    "\"memory:0\":\"0-1073741823\"},\"in\":[\"switch:s1\"]}]}";

const struct rset *example_set(struct store *store)
{
    struct error err = {0};
    const struct rset *set = rset_read(store, text_of(example), &err);

    EXPECT(set, "the example: %s", err.message);
    return set;
}

/* set is NULL if the operation was refused. */
static bool check_result(const struct trial *trial, const struct rset *set)
{
    if (set)
        check_set(trial, set);
    return set;
}

/* Frees the query. */
static bool filter_if(bool parsed, const struct trial *trial, struct query *query)
{
    if (parsed)
        check_result(trial, rset_filter(trial->store, example_set(trial->store), query,
                                        trial->hash & 1, trial->err));
    query_free(query);
    return parsed;
}

static bool try_query(const struct trial *trial)
{
    struct query query = {0};

    return filter_if(query_parse(trial->store, trial->string, &query, trial->err), trial, &query);
}

static bool try_constraint(const struct trial *trial)
{
    struct arena arena = {0};
    struct query query = {0};
    const struct value *value = value_parse(&arena, trial->text, trial->err);
    const bool ok = filter_if(
        value && query_add_constraint(trial->store, value, &query, trial->err), trial, &query);

    arena_free(&arena);
    return ok;
}

/* Frees the request. */
static bool allocate_if(bool parsed, const struct trial *trial, struct request *request)
{
    const enum policy policy = (enum policy)(trial->hash % (POLICY_SPREAD + 1));

    if (parsed)
        check_result(trial, rset_allocate(trial->store, example_set(trial->store), request, policy,
                                          trial->err));
    query_free(&request->constraint);
    return parsed;
}

static bool try_request(const struct trial *trial)
{
    struct request request = {0};

    return allocate_if(request_parse(trial->store, trial->string, &request, trial->err), trial,
                       &request);
}

static bool try_jobspec(const struct trial *trial)
{
    struct request request = {0};

    return allocate_if(request_read_jobspec(trial->store, trial->text, &request, trial->err), trial,
                       &request);
}

/* The schema is also one of the documents that it is applied to. */
static bool try_schema(const struct trial *trial)
{
    struct schema *schema = schema_from_text("schema", trial->text, trial->err);
    const struct text documents[] = {text_of(example), trial->text};
    struct arena arena = {0};

    if (!schema)
        return false;
    trial->err->collect = ignore_fault;
    for (size_t i = 0; i < COUNT_OF(documents); i++)
        schema_check(schema, value_parse(&arena, documents[i], trial->err), trial->err);
    arena_free(&arena);
    schema_destroy(schema);
    return true;
}

static bool try_rules(const struct trial *trial)
{
    const struct document built_in = {.text = shipped_schema("health.yaml"), .name = "health"};
    const struct document file = {.text = trial->text, .name = "rules", .line = 1, .column = 1};
    const struct cut uncut = {0};
    SCOPED struct buffer out = {0};
    struct rules rules = {0};

    EXPECT(rules_read(trial->store, &rules, &built_in, trial->err), "%s", trial->err->message);
    rules_mark_built_in(&rules, trial->hash & 1);
    const bool ok = rules_read(trial->store, &rules, &file, trial->err);

    if (ok && rules_check(trial->store, &rules, example_set(trial->store), &uncut, trial->err)) {
        put_rulings_json(&out, &rules);
        put_rulings_prometheus(&out, &rules, 0);
    }
    rules_free(&rules);
    return ok;
}

static struct targets all_nodes(const struct trial *trial)
{
    struct targets targets;

    EXPECT(targets_find(trial->store, example_set(trial->store), NULL, &targets, trial->err),
           "no targets: %s", trial->err->message);
    return targets;
}

static bool try_table(const struct trial *trial)
{
    const struct document table = {.text = trial->text, .name = "table", .line = 1, .column = 1};
    const struct targets targets = all_nodes(trial);
    struct attr_table rows = {0};
    const struct rset *joined = NULL;

    if (attr_table_read(trial->store, &table, &rows, trial->err))
        joined = annotate_table(&targets, &rows, trial->err);
    if (joined)
        attr_table_warn_of_strangers(&rows, trial->err);
    attr_table_free(&rows);
    return check_result(trial, joined);
}

static bool try_rates(const struct trial *trial)
{
    const struct document table = {.text = trial->text, .name = "rates", .line = 1, .column = 1};
    struct rates rates = {0};
    const bool ok = rates_read(&rates, &table, trial->err);

    rates_free(&rates);
    return ok;
}

static bool try_edit(const struct trial *trial)
{
    const struct targets targets = all_nodes(trial);
    struct error *err = trial->err;
    struct attr attr;

    if (check_result(trial, annotate_edge(&targets, trial->string, false, err)) ||
        check_result(trial, annotate_add(&targets, trial->string, err)))
        return true;
    return assignment_parse(trial->store, trial->string, &attr, err) &&
           check_result(trial, trial->hash & 8
                                   ? annotate_attr(&targets, attr, err)
                                   : annotate_heading(trial->store, targets.set, attr, err));
}

const struct target language_targets[] = {
    {"query", try_query},     {"constraint", try_constraint},
    {"request", try_request}, {"jobspec", try_jobspec},
    {"schema", try_schema},   {"annotation-table", try_table},
    {"edit", try_edit},       {"rules", try_rules},
    {"rates", try_rates},     {0},
};
