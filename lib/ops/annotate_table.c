/* Joins a table that is keyed by host, as a spreadsheet saves it. */
#include "io/csv.h"
#include "ops/annotate.h"

struct joiner {
    struct store *store;
    struct csv csv;
    VECTOR(const char *)
    keys; /* for each column; NULL for the host's, and for one without a name */
    size_t host_column;
    struct text doubtful; /* the first cell that may be a number with a comma */
    struct hostlist known, unknown;
    struct rset_draft rows;
};

static size_t find_host_column(const struct csv *csv)
{
    static const char *const names[] = {"host",      "hostname", "host name", "host_name",
                                        "hosts",     "node",     "nodename",  "node name",
                                        "node_name", "nodes",    "nodelist",  "name"};
    size_t column = SIZE_MAX;

    for (size_t i = 0; column == SIZE_MAX && i < COUNT_OF(names); i++)
        column = csv_column(csv, names[i]);
    return column;
}

/* "Asset Tag" becomes asset_tag, which a query can name. */
static const char *key_of(struct store *store, struct text heading)
{
    SCOPED struct buffer key = {0};
    struct text word;

    while (text_word(&heading, &word)) {
        put_string(&key, key.len ? "_" : "");
        for (size_t i = 0; i < word.len; i++)
            put_char(&key, is_letter(word.at[i]) ? (char)(word.at[i] | 0x20) : word.at[i]);
    }
    return key.len ? attr_text(store, as_string(store, buffer_text(&key))) : NULL;
}

/* Whatever comes before the header is a title. */
static bool read_header(struct joiner *j, struct error *err)
{
    enum step step;

    while ((step = csv_next(&j->csv, err)) == STEP_MORE &&
           (j->csv.row.len < 2 || (j->host_column = find_host_column(&j->csv)) == SIZE_MAX))
        continue;
    if (step != STEP_MORE)
        return step == STEP_END &&
               INVALID_AT(err, 0, "no header row with a column named host or node, and another");
    for (size_t i = 0; i < j->csv.row.len; i++) {
        const char *key = i == j->host_column ? NULL : key_of(j->store, csv_cell(&j->csv, i));

        if (key && strlen(key) != interned_size(key))
            return INVALID_AT(err, j->csv.row.at[i].offset, "a column's name holds a NUL");
        for (size_t k = 0; key && k < j->keys.len; k++)
            if (j->keys.at[k] == key)
                return INVALID_AT(err, j->csv.row.at[i].offset, "two columns are named \"%s\"",
                                  key);
        PUSH(j->keys, key);
    }
    return true;
}

/* A number is a plain decimal or a spreadsheet's 1E+06, so that 007 and 12E3 stay as they are. */
static const char *value_of_cell(struct store *store, struct text cell)
{
    struct arena arena = {0};
    struct error ignored = {0};

    if (text_is_nocase(cell, "true") || text_is_nocase(cell, "false"))
        return atom_of(store, cell.len == strlen("true") ? "true" : "false");
    bool plain = (!text_contains(cell, "e") && !text_contains(cell, "E")) ||
                 text_contains(cell, "E+") || text_contains(cell, "E-");
    const struct value *value = plain ? value_parse(&arena, cell, &ignored) : NULL;
    const char *json =
        value_is(value, JSON_NUMBER) ? as_json(store, value) : as_string(store, cell);

    arena_free(&arena);
    return json;
}

/* A table may spell a host in capitals, or with its domain. */
static bool respell(struct joiner *j, struct span *host)
{
    SCOPED struct buffer name = {0};
    struct error ignored;
    struct span other;

    put_host(&name, host->family, host->first);
    for (int step = 0; step < 2; step++) {
        for (size_t i = 0; step && i < name.len; i++)
            name.at[i] = is_letter(name.at[i]) ? (char)(name.at[i] | 0x20) : name.at[i];
        for (int whole = 1; whole >= 0; whole--) {
            struct text spelling = {buffer_string(&name),
                                    whole ? name.len : strcspn(buffer_string(&name), ".")};

            if (host_parse(j->store, spelling, &other, &ignored) &&
                hostlist_probe(&j->known, &other)) {
                *host = other;
                return true;
            }
        }
    }
    return false;
}

static void add_hosts(struct joiner *j, struct span rest, struct run row)
{
    while (rest.count) {
        struct span span = rest;
        bool known = hostlist_probe(&j->known, &span);

        span.count = known ? span.count : 1;
        rest.first += span.count;
        rest.count -= span.count;
        if (known || respell(j, &span))
            PUSH(j->rows.runs, (struct run){span.family, span.first, row.node, (uint32_t)span.count,
                                            NO_RANK, .order = row.order});
        else
            hostlist_add(&j->unknown, span);
    }
}

static bool is_comma_number(const struct csv *csv, struct text cell)
{
    struct text whole = {0};
    uint64_t digits;
    double number;

    if (text_contains(cell, ",") && csv_number(csv, cell, &number))
        return true;
    text_split(&cell, ',', &whole);
    return text_to_u64(whole, &digits) && text_to_u64(cell, &digits);
}

static bool read_row(struct joiner *j, struct error *err)
{
    struct text names = csv_cell(&j->csv, j->host_column);
    size_t offset = j->csv.row.at[0].offset;
    SCOPED struct attr_list attrs = {0};
    SCOPED struct hostlist hosts = {0};

    for (size_t i = 0; i < j->csv.row.len; i++) {
        struct text cell = text_trim(csv_cell(&j->csv, i));

        if (cell.len && i >= j->keys.len)
            return INVALID_AT(err, j->csv.row.at[i].offset,
                              "more cells than the header has; is a separator not quoted?");
        if (!j->doubtful.len && j->keys.len > i && j->keys.at[i] && is_comma_number(&j->csv, cell))
            j->doubtful = atom_text(atom(j->store, cell));
        if (cell.len && j->keys.at[i])
            PUSH(attrs, (struct attr){j->keys.at[i], value_of_cell(j->store, cell)});
    }
    /* A note below the table has no values, and joined exports repeat the header. */
    if (!attrs.len || find_host_column(&j->csv) == j->host_column)
        return true;
    if (!hostlist_parse(j->store, names, &hosts, err))
        return error_place(err, j->csv.row.at[j->host_column].offset);
    if (!hosts.len)
        return INVALID_AT(err, offset, "the row names no host");
    struct run row = {.node = node_bare(j->store), .order = (uint32_t)offset};

    row.node.profile =
        profile_make(j->store, (struct profile){.attrs = attrs_take(j->store, &attrs)});
    for (size_t i = 0; i < hosts.len; i++)
        add_hosts(j, hosts.at[i], row);
    return true;
}

static bool merge_rows(void *store, struct run *stack, size_t count, struct runs *out,
                       struct error *err)
{
    const struct attrs *all = NULL;

    for (size_t i = 0; i < count; i++) {
        const struct attrs *attrs = stack[i].node.profile->attrs;

        all = attrs_merge(store, all, attrs);
        for (size_t k = 0; k < attrs->count; k++) {
            const char *earlier = attrs_get(all, attrs->at[k].key);

            if (earlier != attrs->at[k].value) {
                error_set(err, ERROR_INVALID, "%s is %s here, and %s in an earlier row",
                          attrs->at[k].key, attrs->at[k].value, earlier);
                run_blame(stack, err);
                return error_place(err, stack[i].order);
            }
        }
    }
    stack->node.profile = profile_make(store, (struct profile){.attrs = all});
    PUSH(*out, *stack);
    return true;
}

static const struct rset *read_table(struct joiner *j, const struct document *table,
                                     struct error *err)
{
    enum step step = read_header(j, err) ? STEP_MORE : STEP_FAILED;
    SCOPED struct buffer unknown = {0};

    while (step == STEP_MORE && (step = csv_next(&j->csv, err)) == STEP_MORE)
        step = read_row(j, err) ? STEP_MORE : STEP_FAILED;
    if (step == STEP_FAILED || !runs_overlay(&j->rows.runs, KEY_HOST, merge_rows, j->store, err)) {
        document_blame(table, err);
        return NULL;
    }
    hostlist_sort(&j->unknown);
    put_hostlist(&unknown, &j->unknown, DIALECT_FLUX);
    if (j->doubtful.len)
        error_warn(err, "%s: \"%.*s\" is kept as text; if it is a number, write it with a point",
                   table->name, SHOWN(j->doubtful));
    if (unknown.len)
        error_warn(err, "%s: not in the set: %.300s", table->name, buffer_string(&unknown));
    return rset_assemble(j->store, &j->rows, err);
}

static const struct rset *join(const struct targets *targets, const struct rset *rows,
                               struct error *err)
{
    const struct rset *set = targets->set;
    struct partners partners = partners_index(targets->store, rows);
    struct rset_draft draft = rset_draft_around(set);
    SCOPED struct runs row = {0};
    SCOPED struct runs selected = {0};

    for (const struct run *whole = set->runs; whole < set->runs + set->run_count; whole++) {
        for (uint32_t done = 0; done < whole->count;) {
            struct run run = run_slice(*whole, done, whole->count - done);
            struct profile profile = *run.node.profile;

            partners_find(&targets->partners, MATCH_AUTO, &run, &selected);
            partners_find(&partners, MATCH_AUTO, &run, &row);
            if (selected.len && row.len)
                profile.attrs =
                    attrs_merge(targets->store, row.at->node.profile->attrs, profile.attrs);
            run.node.profile = profile_make(targets->store, profile);
            runs_add(&draft.runs, run);
            done += run.count;
        }
    }
    return rset_assemble(targets->store, &draft, err);
}

const struct rset *annotate_table(const struct targets *targets, const struct document *table,
                                  struct error *err)
{
    struct joiner j = {.store = targets->store, .csv = csv_open(table->text, 0)};

    rset_sorted_hosts(targets->set, &j.known);
    const struct rset *rows = read_table(&j, table, err);

    csv_close(&j.csv);
    rset_draft_free(&j.rows);
    memory_release(&j.keys);
    memory_release(&j.known);
    memory_release(&j.unknown);
    return rows ? join(targets, rows, err) : NULL;
}
