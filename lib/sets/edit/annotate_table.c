#include "sets/edit/annotate_table.h"

#include "sets/edit/host_table.h"

enum { SPELLINGS = 4 };

static bool is_header(const struct table *table)
{
    return table->columns.len >= 2 && host_column_of(table) != NO_COLUMN;
}

static const struct table_kind kind = {is_header, "host", .takes_map = true};

/* A table may spell a host in capitals, or with its domain. Gives the hosts that it may mean, the
 * likeliest first, and returns their number. The first is the host as it is spelled. */
static size_t spellings_of(struct store *store, struct span host, struct span found[SPELLINGS])
{
    SCOPED struct buffer name = {0};
    struct error ignored;
    size_t count = 0;

    put_host(&name, host.family, host.first);
    for (int step = 0; step < 2; step++) {
        for (size_t i = 0; step && i < name.len; i++)
            name.at[i] = is_letter(name.at[i]) ? (char)(name.at[i] | 0x20) : name.at[i];
        for (int whole = 1; whole >= 0; whole--) {
            struct text spelling = {buffer_string(&name),
                                    whole ? name.len : strcspn(buffer_string(&name), ".")};

            if (host_parse(store, spelling, &found[count], &ignored))
                count++;
        }
    }
    return count;
}

static bool is_same_host(struct span a, struct span b)
{
    return a.family == b.family && a.first == b.first;
}

static void add_respellings(struct store *store, struct attr_table *table, struct run row)
{
    struct span found[SPELLINGS];

    for (uint32_t n = 0; n < row.count; n++) {
        const struct span host = {row.family, row.first + n, 1};
        const size_t count = spellings_of(store, host, found), before = table->respelled.len;

        for (size_t i = 1; i < count; i++)
            if (!is_same_host(found[i], host))
                PUSH(table->respelled,
                     (struct run){found[i].family, found[i].first, row.node, 1,
                                  (uint32_t)table->spelled.len, .order = row.order});
        /* The others differ from it only in their digits. */
        if (table->respelled.len == before)
            return;
        PUSH(table->spelled, host);
    }
}

static bool read_row(struct host_table *source, struct attr_table *table, struct error *err)
{
    struct store *store = source->store;
    SCOPED struct attr_list attrs = {0};
    SCOPED struct hostlist hosts = {0};

    if (!host_table_attrs(source, &attrs, err))
        return false;
    if (!attrs.len)
        return true;
    if (!host_table_hosts(source, &hosts, err))
        return false;
    const uint32_t offset = (uint32_t)table_offset(&source->table, 0);
    struct node node = node_bare(store);

    node.profile = profile_make(store, (struct profile){.attrs = attrs_take(store, &attrs)});
    VECTOR_EACH (const struct span, span, hosts) {
        PUSH(table->rows, (struct run){span->family, span->first, node, (uint32_t)span->count,
                                       NO_RANK, .order = offset});
        add_respellings(store, table, LAST(table->rows));
    }
    return true;
}

/* Rows that contradict each other are a fault only for a set that has their host. */
static bool keep_all(void *context, struct run *stack, size_t count, struct runs *out,
                     struct error *err)
{
    (void)context, (void)err;
    PUSH_ALL(*out, stack, count);
    return true;
}

bool attr_table_read(struct store *store, const struct document *document, struct attr_table *table,
                     struct error *err)
{
    struct host_table source = host_table_open(store, &kind, document);
    enum step step;

    table->document = document;
    while ((step = host_table_next(&source, NULL, NULL, err)) == STEP_MORE &&
           read_row(&source, table, err))
        continue;
    host_table_close(&source);
    if (step != STEP_END) {
        document_blame(document, err);
        return false;
    }
    SORT(table->respelled, runs_by_host);
    return runs_overlay(&table->rows, KEY_HOST, keep_all, NULL, err);
}

void attr_table_free(struct attr_table *table)
{
    memory_release(&table->rows);
    memory_release(&table->respelled);
    memory_release(&table->spelled);
    memory_release(&table->met);
}

/* Appends what the sorted rows say of these hosts. */
static void find_rows(const struct runs *rows, struct span hosts, struct runs *found)
{
    const uint64_t end = hosts.first + hosts.count;

    for (size_t i = runs_seek_host(rows->at, rows->len, hosts); i < rows->len; i++) {
        const struct run *row = &rows->at[i];

        if (row->family != hosts.family || row->first >= end)
            return;
        const uint64_t first = GREATER(row->first, hosts.first);

        PUSH(*found,
             run_slice(*row, first - row->first, LESSER(end, row->first + row->count) - first));
    }
}

/* Whether the host is the likeliest of the known ones that the table may mean by spelled. */
static bool is_meant(struct store *store, const struct hostlist *known, struct span spelled,
                     struct span host)
{
    struct span found[SPELLINGS];
    const size_t count = spellings_of(store, spelled, found);

    for (size_t i = 0; i < count; i++)
        if (hostlist_probe(known, &found[i]))
            return is_same_host(found[i], host);
    return false;
}

/* The rows for the set's hosts, one for each. */
static const struct rset *rows_for(struct store *store, const struct rset *set,
                                   struct attr_table *table, struct error *err)
{
    SCOPED_DRAFT struct rset_draft rows = {0};
    SCOPED struct hostlist known = {0};
    SCOPED struct runs respelled = {0};

    rset_sorted_hosts(set, &known);
    VECTOR_EACH (const struct span, hosts, known) {
        find_rows(&table->rows, *hosts, &rows.runs);
        find_rows(&table->respelled, *hosts, &respelled);
    }
    VECTOR_EACH (const struct run, row, rows.runs)
        hostlist_add(&table->met, run_span(row));
    VECTOR_EACH (struct run, row, respelled) {
        const struct span spelled = table->spelled.at[row->rank];

        if (!is_meant(store, &known, spelled, run_span(row)))
            continue;
        hostlist_add(&table->met, spelled);
        row->rank = NO_RANK;
        PUSH(rows.runs, *row);
    }
    if (!runs_overlay(&rows.runs, KEY_HOST, host_table_merge, store, err)) {
        document_blame(table->document, err);
        return NULL;
    }
    return rset_assemble(store, &rows, err);
}

static const struct rset *join(const struct targets *targets, const struct rset *rows, bool *joined,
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
            if (selected.len && row.len) {
                profile.attrs =
                    attrs_merge(targets->store, row.at->node.profile->attrs, profile.attrs);
                *joined = true;
            }
            run.node.profile = profile_make(targets->store, profile);
            runs_add(&draft.runs, run);
            done += run.count;
        }
    }
    return rset_assemble(targets->store, &draft, err);
}

const struct rset *annotate_table(const struct targets *targets, struct attr_table *table,
                                  struct error *err)
{
    const struct rset *rows = rows_for(targets->store, targets->set, table, err);

    return rows ? join(targets, rows, &table->joined, err) : NULL;
}

bool attr_table_warn_of_strangers(struct attr_table *table, struct error *err)
{
    SCOPED struct hostlist strangers = {0};
    SCOPED struct buffer names = {0};

    hostlist_sort(&table->met);
    VECTOR_EACH (const struct run, row, table->rows) {
        struct span hosts;

        for (uint64_t done = 0; done < row->count; done += hosts.count) {
            hosts = (struct span){row->family, row->first + done, row->count - done};
            if (!hostlist_probe(&table->met, &hosts))
                hostlist_add(&strangers, hosts);
        }
    }
    if (!strangers.len)
        return false;
    put_sorted_hosts(&names, &strangers, DIALECT_FLUX);
    error_warn(err, "%s: not in the set: %.300s", table->document->name, buffer_string(&names));
    return true;
}
