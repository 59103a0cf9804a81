#include "samples/locate_parts.h"

/* For a set and a short name: the first full name, and "" if there are others. */
static const char full_names, further_names;

/* An IP address has no domain. */
static struct text short_name(struct text host)
{
    const char *dot = memchr(host.at, '.', host.len);
    uint64_t number;

    return dot && !text_to_u64(text_between(host.at, dot), &number) ? text_between(host.at, dot)
                                                                    : host;
}

static const char *recall_full_name(const struct host_index *index, struct text name)
{
    const void *const key[] = {index->partners.set, atom(index->store, name)};
    const char *several = store_recall(index->store, &further_names, key, sizeof key);

    return several ? several : store_recall(index->store, &full_names, key, sizeof key);
}

/* For a run whose number, if it has one, is part of the domain. */
static void remember_full_name(const struct host_index *index, const struct run *run,
                               struct text name)
{
    const void *const key[] = {index->partners.set, atom(index->store, name)};
    const char *known = recall_full_name(index, name);
    SCOPED struct buffer host = {0};

    put_host(&host, run->family, run->first);
    const char *full = atom(index->store, buffer_text(&host));

    if (!known)
        store_remember(index->store, &full_names, key, sizeof key, full);
    if (known ? *known && (known != full || run->count > 1) : run->count > 1)
        store_remember(index->store, &further_names, key, sizeof key, "");
}

struct host_index host_index_of(struct store *store, const struct rset *set)
{
    struct host_index index = {.store = store, .partners = partners_index(store, set)};
    SCOPED struct attr_list domains = {0};

    ARRAY_EACH (const struct run, run, index.partners.by_host, index.partners.named) {
        const struct text prefix = text_of(run->family->prefix), name = short_name(prefix);
        const char *domain = strchr(run->family->suffix, '.');

        if (name.len < prefix.len)
            remember_full_name(&index, run, name);
        else if (domain)
            attr_add(store, &domains, domain, atom_of(store, "true"));
    }
    index.domains = attrs_take(store, &domains);
    return index;
}

static bool find_exactly(const struct host_index *index, struct text name, struct run *found)
{
    SCOPED struct runs ranks = {0};
    struct error ignored;
    struct span host;

    if (!host_parse(index->store, name, &host, &ignored))
        return false;
    struct run wanted = {.family = host.family, .first = host.first, .count = 1, .rank = NO_RANK};

    partners_find(&index->partners, MATCH_HOST, &wanted, &ranks);
    if (!ranks.len)
        return false;
    *found = ranks.at[0];
    for (size_t i = 1; i < ranks.len; i++) {
        const struct node other = ranks.at[i].node;

        if (other.profile->shape == found->node.profile->shape)
            found->node.holds = holds_settle(
                index->store, found->node.profile,
                holds_combine(index->store, SET_UNION, found->node.holds, other.holds), NULL);
    }
    return true;
}

static bool find_in_a_domain(const struct host_index *index, struct text name, struct run *found)
{
    const char *known = recall_full_name(index, name);
    SCOPED struct buffer full = {0};
    size_t fits = 0;

    if (known && !*known)
        return false;
    fits += known && find_exactly(index, text_of(known), found);
    for (size_t i = 0; i < attrs_count(index->domains); i++) {
        full.len = 0;
        put_text(&full, name);
        put_string(&full, index->domains->at[i].key);
        fits += find_exactly(index, buffer_text(&full), found);
    }
    return fits == 1;
}

bool host_index_find(const struct host_index *index, const char *host, struct run *found)
{
    const struct text name = text_of(host), brief = short_name(name);

    if (find_exactly(index, name, found))
        return true;
    if (brief.len < name.len)
        return find_exactly(index, brief, found);
    return find_in_a_domain(index, name, found);
}

void warn_of_hosts(const char *lead, struct hostlist *hosts, const char *others, struct error *err)
{
    enum { LONGEST = 300 };
    SCOPED struct buffer names = {0};

    put_sorted_hosts(&names, hosts, DIALECT_FLUX);
    if (names.len > LONGEST) {
        names.len = LONGEST;
        put_format(&names, "... (%llu hosts)", (unsigned long long)hostlist_count(hosts));
    }
    if (others)
        put_format(&names, "%s%s", names.len ? ", and " : "", others);
    if (names.len)
        error_warn(err, "%s%s", lead, buffer_string(&names));
}
