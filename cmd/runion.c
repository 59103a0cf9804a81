#include "cli/algebra.h"
#include "cli/options.h"
#include "sets/algebra/combine.h"
#include "sets/model/cable.h"

struct settings {
    struct matching matching;
    const char *hosts;
};

struct uniting {
    struct gather gather;
    bool has_new_fabric; /* one that has met no inventory */
};

static bool add(struct cli *cli, void *context, const struct rset *set, struct error *err)
{
    struct uniting *uniting = context;

    (void)err;
    gather_add(cli->store, &uniting->gather, set);
    if (set->shared_count && (!set->run_count || node_is_from_fabric(set->runs->node)))
        uniting->has_new_fabric = true;
    return true;
}

static void count_adapters_left(struct cli *cli, const struct rset *set, struct error *err)
{
    SCOPED struct hostlist strangers = {0};
    SCOPED struct buffer message = {0};
    struct error ignored = {0};
    size_t left = 0;

    ARRAY_EACH (const struct shared, shared, set->shared, set->shared_count) {
        if (!string_is(shared->type, "adapter") || !shared_guid(cli->store, shared))
            continue;
        const char *description = attr_text(cli->store, attrs_get(shared->attrs, "description"));

        left++;
        if (description)
            hostlist_parse(cli->store, adapter_host(description), &strangers, &ignored);
    }
    if (!left)
        return;
    put_format(&message, "%zu of the fabric's adapters joined no host", left);
    hostlist_sort(&strangers);
    if (strangers.len) {
        put_string(&message, "; the inventory lacks ");
        put_hostlist(&message, &strangers, cli->writing.dialect);
    }
    error_warn(err, "%s", buffer_string(&message));
}

struct disputes {
    struct store *store;
    struct hostlist hosts;
};

/* Whether the order of two records of one kind decides what their union says. */
static bool are_at_odds(struct store *store, struct node a, struct node b)
{
    struct error ignored = {0};
    struct node forwards, backwards;

    if (a.profile == b.profile)
        return false;
    if (a.profile->shape->notes.detail != b.profile->shape->notes.detail)
        return false;
    return node_combine(store, SET_UNION, a, b, false, &forwards, &ignored) &&
           node_combine(store, SET_UNION, b, a, false, &backwards, &ignored) &&
           forwards.profile != backwards.profile;
}

static bool note_dispute(void *context, struct run *stack, size_t count, struct runs *out,
                         struct error *err)
{
    struct disputes *disputes = context;

    (void)out;
    (void)err;
    for (size_t i = 1; i < count; i++) {
        if (stack[i].rank != stack->rank && stack[i].rank != NO_RANK && stack->rank != NO_RANK)
            continue;
        if (are_at_odds(disputes->store, stack->node, stack[i].node)) {
            hostlist_add(&disputes->hosts, run_span(stack));
            break;
        }
    }
    return true;
}

static void find_disputed(struct store *store, const struct runs *runs, struct hostlist *hosts)
{
    struct disputes disputes = {.store = store};
    struct error ignored = {0};
    SCOPED struct runs named = {0};

    for (size_t i = 0; i < runs->len; i++)
        if (runs->at[i].family && node_is_whole_machine(runs->at[i].node))
            PUSH(named, runs->at[i]);
    runs_overlay(&named, KEY_HOST, note_dispute, &disputes, &ignored);
    hostlist_sort(&disputes.hosts);
    *hosts = disputes.hosts;
}

static void report_disputed(struct cli *cli, const struct hostlist *hosts)
{
    SCOPED struct buffer message = {0};

    put_string(&message, "warning: the records of ");
    put_hostlist(&message, hosts, cli->writing.dialect);
    put_string(&message, " differ, and the first is kept; to refresh a node, name its new record "
                         "first");
    cli_say(buffer_string(&message));
}

static void find_silent(const struct hostlist *expected, const struct runs *runs,
                        struct hostlist *silent)
{
    SCOPED struct hostlist answered = {0};

    for (size_t i = 0; expected->len && i < runs->len; i++)
        if (runs->at[i].family && !node_is_from_fabric(runs->at[i].node))
            hostlist_add(&answered, run_span(&runs->at[i]));
    hostlist_sort(&answered);
    for (size_t i = 0; i < expected->len; i++)
        for (struct span rest = expected->at[i], part = rest; rest.count; part = rest) {
            if (!hostlist_probe(&answered, &part))
                hostlist_add(silent, part);
            rest.first += part.count;
            rest.count -= part.count;
        }
}

/* A launcher's label is a host, or the number of a task. */
static void expect_damaged(struct cli *cli, struct hostlist *expected)
{
    struct error ignored = {0};

    for (size_t i = 0; i < cli->damage.labels.len; i++) {
        const struct text label = text_of(cli->damage.labels.at[i]);

        if (!is_digit(label.at[0]) || text_contains(label, "."))
            hostlist_parse(cli->store, label, expected, &ignored);
    }
    hostlist_sort(expected);
}

/* In a gather, damage costs only the hosts that it hits, as long as those can be named. */
static void excuse_damage(struct cli *cli, const struct hostlist *silent)
{
    struct damage *damage = &cli->damage;

    if (damage->places && (silent->len || damage->places == damage->labels.len)) {
        damage->places = 0;
        cli->status = STATUS_NO;
    }
}

static void report_silent(struct cli *cli, const struct hostlist *silent)
{
    SCOPED struct buffer message = {0};

    put_string(&message, "no answer from ");
    put_hostlist(&message, silent, cli->writing.dialect);
    cli_say(buffer_string(&message));
    cli->status = STATUS_NO;
}

static bool run(struct cli *cli, void *context, struct error *err)
{
    const struct settings *settings = context;
    SCOPED struct hostlist expected = {0}, silent = {0}, disputed = {0};
    struct uniting uniting = {0};
    struct gather *gather = &uniting.gather;

    if (!cli_hosts(cli, settings->hosts, &expected, err))
        return false;
    if (!cli_each_sound_set(cli, cli->operands.at, cli->operands.len, true, add, &uniting, err)) {
        rset_draft_free(&gather->draft);
        return false;
    }
    if (!settings->hosts)
        expect_damaged(cli, &expected);
    find_silent(&expected, &gather->draft.runs, &silent);
    excuse_damage(cli, &silent);
    if (settings->matching.match != MATCH_RANK)
        find_disputed(cli->store, &gather->draft.runs, &disputed);
    const struct rset *all = gather_finish(cli->store, gather, settings->matching, err);

    if (!all)
        return false;
    if (attrs_get(all->heading.attrs, FABRIC_EXCERPT))
        return FAIL(err, "the discovery was cut short or is an excerpt, so switches and cables may "
                         "be missing");
    if (!cli_write(cli, all, err))
        return false;
    if (uniting.has_new_fabric)
        count_adapters_left(cli, all, err);
    if (disputed.len)
        report_disputed(cli, &disputed);
    if (silent.len)
        report_silent(cli, &silent);
    return true;
}

int main(int argc, char **argv)
{
    struct settings settings = {0};
    const struct option_spec options[] = {
        {0, "hosts", "LIST", "name those of these hosts that did not answer, and exit 1",
         .value = &settings.hosts},
        match_option(&settings.matching, NULL),
        skip_mismatched_option(&settings.matching),
        {0}};
    const struct command command = {
        .name = "runion",
        .usage = "[OPTION...] [FILE...]",
        .summary = "Make one set of all that the input holds.",
        .examples = "srun -l rdiscover --all | runion -o fleet.json.zst\n"
                    "pdsh -w 'n[1-64]' rdiscover --all | runion --hosts 'n[1-64]' -o rack1.json\n"
                    "ibnetdiscover | runion fleet.json - -o site.json\n"
                    "runion --match host job1.json job2.json",
        .traits = READS_SETS | WRITES_SETS,
        .options = options,
        .run = run,
    };

    return cli_main(&command, &settings, argc, argv);
}
