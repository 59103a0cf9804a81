/* The tree of accounts and users, from sacctmgr show assoc, from sshare, or from both. */
#include "formats/slurm/site_parts.h"

#define ROOT "root"

enum { MOST_LEVELS = 100 };

static const char *atom_or_null(struct store *store, struct text text)
{
    return text.len ? atom(store, text) : NULL;
}

/* Adds it if it is new. The names are atoms. */
static size_t draft_of(struct site_reader *reader, const char *account, const char *user,
                       const char *partition)
{
    const char *const key[] = {account, user, partition};
    const size_t index = map_index(&reader->draft_places, BYTES_OF(key), reader->drafts.len);
    const struct site_association blank = {.account = account,
                                           .user = user,
                                           .partition = partition,
                                           .shares = UNKNOWN,
                                           .priority = UNKNOWN,
                                           .default_qos = SITE_NONE,
                                           .group = no_usage_limits,
                                           .own = no_usage_limits,
                                           .per_job = no_job_limits};

    if (index == reader->drafts.len)
        PUSH(reader->drafts, (struct association_draft){.association = blank});
    return index;
}

/* In a tree each level is indented further. Names that are aligned to the right have spaces before
 * them too, but then so has the root. */
static const char *parent_by_indent(struct site_reader *reader, const char *account, size_t indent)
{
    const char *parent = NULL;

    while (reader->path.len && LAST(reader->path).indent >= indent)
        reader->path.len--;
    if (string_is(account, ROOT))
        reader->path.len = 0;
    if (reader->path.len)
        parent = LAST(reader->path).name;
    if (parent || (string_is(account, ROOT) && !indent))
        PUSH(reader->path, (struct indented_account){indent, account});
    return parent;
}

static bool take_parent(struct site_reader *reader, const struct site_table *table,
                        struct association_draft *draft, struct error *err)
{
    const size_t indent = site_cell(table, "Account").indent;
    const char *parent = parent_by_indent(reader, draft->association.account, indent);
    struct text named;

    if (!site_whole_cell(table, "ParentName ParName", &named, err))
        return false;
    if (named.len)
        parent = atom(reader->site->store, named);
    if (!draft->parent)
        draft->parent = parent;
    return true;
}

static bool take_number(const struct site_table *table, const char *names, double *number,
                        struct error *err)
{
    struct text text;

    if (!site_whole_cell(table, names, &text, err))
        return false;
    if (!site_parse_number(text, number, err))
        return FAIL_IN(err, "%.*s ", (int)strcspn(names, " "), names);
    return !isinf(*number) || INVALID(err, "\"%.*s\" is too large", SHOWN(text));
}

/* sshare's are second to sacctmgr's, which a user may have edited to ask what if. */
static bool take_shares(const struct site_table *table, struct site_association *association,
                        struct error *err)
{
    const char *column = table->kind == SITE_SHARES ? "RawShares" : "Share FairShare";

    if (table->kind == SITE_SHARES && is_known(association->shares))
        return true;
    if (!text_is_nocase(site_cell(table, column).text, "parent"))
        return take_number(table, column, &association->shares, err);
    association->shares_of_parent = true;
    association->shares = 1;
    return true;
}

/* sshare bears no date, and is mostly run after the jobs, which a replay would then charge twice.
 */
static bool omit_usage(struct site *site, const struct site_table *table, struct error *err)
{
    double usage = 0;

    if (!take_number(table, "RawUsage", &usage, err))
        return false;
    if (usage > 0 && site->priority.weight_fairshare > 0)
        site_omit(site, "sshare's RawUsage, which may include the replayed jobs");
    return true;
}

static bool take_rules(struct site_reader *reader, const struct site_table *table,
                       struct site_association *association, struct error *err)
{
    struct site *site = reader->site;
    struct text qos;

    if (site->priority.weight_assoc > 0 && !site_need_column(table, "Priority", err))
        return false;
    if (!take_number(table, "Priority", &association->priority, err))
        return false;
    if (!site_whole_cell(table, "DefQOS DefaultQOS", &qos, err))
        return false;
    /* A list of one is its own default, and a longer one is the name of no QOS. */
    if (!qos.len)
        qos = site_cell(table, "QOS").text;
    if (qos.len)
        association->default_qos = site_find_qos(site, qos);
    if (site_has_limit_column(table))
        reader->has_association_limits = true;
    return site_take_association_limits(site, table, association, err);
}

/* Without the column Partition, a user's associations in an account look alike. */
static bool check_partition(struct site_reader *reader, const struct site_table *table,
                            size_t index, struct error *err)
{
    const struct site_association *association = &reader->drafts.at[index].association;
    const char *const user[] = {association->account, association->user};
    const bool repeats = index == reader->last_draft;

    reader->last_draft = index;
    if (association->partition)
        map_add(&reader->users_with_partitions, BYTES_OF(user));
    if (association->user && (repeats || map_has(&reader->users_with_partitions, BYTES_OF(user))))
        return site_need_column(table, "Partition", err);
    return true;
}

static bool find_draft(struct site_reader *reader, const struct site_table *table, size_t *index,
                       struct error *err)
{
    static const char *const columns[] = {"Account", "User", "Partition"};
    const char *names[COUNT_OF(columns)];
    struct text name;

    if (!site_need_column(table, "Account", err) || !site_need_column(table, "User", err))
        return false;
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        if (!site_whole_cell(table, columns[i], &name, err))
            return false;
        names[i] = atom_or_null(reader->site->store, name);
    }
    if (!names[0])
        return INVALID(err, "an association has no account");
    const size_t account = draft_of(reader, names[0], NULL, NULL);

    *index = account;
    if (names[1]) {
        reader->drafts.at[account].has_users = true;
        *index = draft_of(reader, names[0], names[1], names[2]);
    }
    reader->drafts.at[*index].is_listed = true;
    return check_partition(reader, table, *index, err);
}

bool site_take_association(struct site_reader *reader, const struct site_table *table,
                           struct error *err)
{
    size_t index;

    if (!find_draft(reader, table, &index, err))
        return false;
    struct association_draft *draft = &reader->drafts.at[index];

    if (!draft->association.user && !take_parent(reader, table, draft, err))
        return false;
    if (!take_shares(table, &draft->association, err))
        return false;
    if (table->kind == SITE_SHARES)
        return omit_usage(reader->site, table, err);
    return take_rules(reader, table, &draft->association, err);
}

static void inherit_number(double *own, double parents)
{
    if (!isfinite(*own))
        *own = parents;
}

/* Each resource is inherited by itself. */
static void inherit_tres(struct store *store, struct tres_amounts *own, struct tres_amounts parents)
{
    SCOPED VECTOR(struct tres_amount) items = {0};

    PUSH_ALL(items, own->at, own->len);
    VECTOR_EACH (const struct tres_amount, item, parents)
        if (!is_known(tres_amount_of(*own, item->tres, UNKNOWN)))
            PUSH(items, *item);
    if (!own->len)
        *own = parents;
    else if (items.len > own->len)
        *own = (struct tres_amounts){store_copy(store, items.at, items.len, sizeof *items.at),
                                     items.len};
}

/* sacctmgr has done this already, unless it was told WOPLimits. */
static void inherit(struct store *store, struct site_association *child,
                    const struct site_association *parent)
{
    inherit_number(&child->priority, parent->priority);
    inherit_number(&child->own.jobs, parent->own.jobs);
    inherit_number(&child->per_job.wall, parent->per_job.wall);
    inherit_tres(store, &child->per_job.tres, parent->per_job.tres);
    inherit_tres(store, &child->per_job.tres_per_node, parent->per_job.tres_per_node);
    inherit_tres(store, &child->per_job.tres_minutes, parent->per_job.tres_minutes);
    if (child->default_qos == SITE_NONE)
        child->default_qos = parent->default_qos;
}

static bool is_root(const struct site_association *association)
{
    return !association->user && string_is(association->account, ROOT);
}

/* Adds it to the site, after those above it. */
static bool add_draft(struct site_reader *reader, size_t index, size_t levels, struct error *err)
{
    struct site *site = reader->site;
    struct site_association association = reader->drafts.at[index].association;
    const char *above = association.user ? association.account : reader->drafts.at[index].parent;

    if (reader->drafts.at[index].depth)
        return true;
    size_t depth = 1;

    association.parent = SITE_NONE;
    if (!is_root(&association)) {
        const size_t parent =
            draft_of(reader, above ? above : atom_of(site->store, ROOT), NULL, NULL);

        if (levels < MOST_LEVELS && !add_draft(reader, parent, levels + 1, err))
            return false;
        depth += reader->drafts.at[parent].depth;
        if (depth == 1 || depth > MOST_LEVELS)
            return INVALID(err,
                           "the account %s is its own parent, or lies more than %d levels deep",
                           association.account, MOST_LEVELS);
        association.parent = reader->drafts.at[parent].place;
        inherit(site->store, &association, &site->associations.at[association.parent]);
    }
    association.shares = known_or(association.shares, 1);
    association.priority = known_or(association.priority, 0);
    reader->drafts.at[index].place = site_add_association(site, &association);
    reader->drafts.at[index].depth = depth;
    return true;
}

static bool has_group_limit(const struct site_association *association)
{
    const struct site_usage_limits *group = &association->group;

    return isfinite(group->jobs) || group->tres.len;
}

/* sacctmgr's usual columns do not say which account is below which. An account that has no users
 * of its own is most likely there to hold others, and then a flat tree would be wrong. */
static bool check_parents(struct site_reader *reader, struct error *err)
{
    const char *command = site_table_command(SITE_ASSOCIATIONS), *holder = NULL;
    bool matters = reader->site->priority.weight_fairshare > 0, holds_next = false;
    size_t orphans = 0;

    VECTOR_EACH (const struct association_draft, draft, reader->drafts) {
        if (draft->association.user || is_root(&draft->association) || draft->parent)
            continue;
        orphans++;
        matters = matters || has_group_limit(&draft->association);
        holds_next = holder;
        if (!draft->has_users && !holder)
            holder = draft->association.account;
    }
    reader->site->knows_parents = !orphans;
    if (matters && holds_next)
        return FAIL(err, "the associations do not say which accounts are below %s; run %s", holder,
                    command);
    if (matters && orphans > 1)
        site_omit(reader->site, "accounts within accounts, without %s", command);
    return true;
}

static bool check_shares(struct site_reader *reader, struct error *err)
{
    VECTOR_EACH (const struct association_draft, draft, reader->drafts) {
        if (is_known(draft->association.shares) || is_root(&draft->association))
            continue;
        if (draft->is_listed)
            return FAIL(err, "the associations do not give the shares in the account %s; run %s",
                        draft->association.account, site_table_command(SITE_ASSOCIATIONS));
        site_omit(reader->site, "the shares of accounts that are not listed");
    }
    return true;
}

bool site_build_associations(struct site_reader *reader, struct error *err)
{
    if (!check_parents(reader, err))
        return false;
    if (reader->site->priority.weight_fairshare > 0 && !check_shares(reader, err))
        return false;
    for (size_t i = 0; i < reader->drafts.len; i++)
        if (!add_draft(reader, i, 0, err))
            return false;
    return true;
}
