/* scontrol show reservation, as text or JSON. What an active reservation holds is kept from every
 * job outside it, whatever its flags let its own jobs do. */
#include "base/datetime.h"
#include "base/limits.h"
#include "formats/slurm/fields.h"
#include "formats/slurm/jobs.h"
#include "formats/slurm/json.h"
#include "formats/slurm/listing.h"
#include "formats/slurm/record.h"
#include "formats/slurm/values.h"
#include "sets/algebra/numbering.h"

#define OPENER "ReservationName="
#define NO_RESERVATIONS "No reservations in the system"

struct reserved_cores {
    struct text host, ids;
};

struct reservation {
    struct text name, nodes, tres;
    struct heading heading;
    bool is_active;
    bool
        bars_nodes; /* Slurm starts nothing on its nodes, even if it has only some of their cores */
    VECTOR(struct reserved_cores) cores;
};

/* Attributes that are lists, with their keys in the text. Those of the JSON are the same. */
static const struct attr lists[] = {{"users", "Users"},
                                    {"groups", "Groups"},
                                    {"accounts", "Accounts"},
                                    {"licenses", "Licenses"},
                                    {"flags", "Flags"}};

static void describe(struct store *store, struct reservation *reservation, const char *key,
                     const char *value)
{
    reservation->heading.attrs = attrs_with(store, reservation->heading.attrs, key, value);
}

static void describe_partition(struct store *store, struct reservation *reservation,
                               struct text name)
{
    if (!field_is_unset(name))
        describe(store, reservation, "partition", as_string(store, name));
}

static bool flag_bars_nodes(struct text flag)
{
    return text_among(flag, "ALL_NODES PART_NODES MAINT");
}

/* A host without ids is held whole. */
static bool add_hosts(struct store *store, struct text names, struct text ids, struct runs *runs,
                      struct error *err)
{
    SCOPED struct hostlist hosts = {0};
    SCOPED struct hold_list holds = {0};
    SCOPED struct ranges cores = {0};
    struct node node = node_bare(store);

    if (!hostlist_parse(store, names, &hosts, err))
        return false;
    if (!field_is_unset(ids)) {
        if (!ranges_parse(ids, LIMIT_ID, &cores, err))
            return FAIL_IN(err, "its cores ");
        hold_add_ids(&holds, atom_of(store, "core"), idset_take(store, &cores));
        node.profile =
            profile_make(store, (struct profile){.extra = numbering_mark(store, NULL, true)});
        node.holds = holds_take(store, &holds);
    }
    runs_add_group(runs, &hosts, NULL, (struct run){.node = node});
    return true;
}

static bool add_places(struct store *store, const struct reservation *reservation,
                       struct runs *runs, struct error *err)
{
    /* Slurm does not say which GPUs it has reserved, so none of these nodes is known to be free. */
    if (!reservation->cores.len || reservation->bars_nodes ||
        text_contains(reservation->tres, "gres/"))
        return add_hosts(store, reservation->nodes, text_of(""), runs, err);
    for (size_t i = 0; i < reservation->cores.len; i++)
        if (!add_hosts(store, reservation->cores.at[i].host, reservation->cores.at[i].ids, runs,
                       err))
            return false;
    return true;
}

static bool add_reservation(struct reading *reading, struct reservation *reservation,
                            struct error *err)
{
    struct store *store = reading->store;
    SCOPED_DRAFT struct rset_draft draft = {0};
    /* It may have only licences or a burst buffer. */
    const bool has_nodes = !field_is_unset(reservation->nodes);

    if (reading->all_reservations)
        describe(store, reservation, "reservation_state",
                 as_string(store, text_of(reservation->is_active ? "active" : "inactive")));
    else if (!has_nodes || !reservation->is_active)
        return true;
    if (text_is_nocase(reservation->nodes, "ALL"))
        return FAIL(err, "Nodes=ALL does not say which hosts there are; write their names there");
    describe(store, reservation, "reservation", as_string(store, reservation->name));
    draft.heading = reservation->heading;
    if (has_nodes && !add_places(store, reservation, &draft.runs, err))
        return false;
    return reading_add(reading, rset_build(store, &draft, false, err));
}

/* 0 where SLURM_TIME_FORMAT has left out a part. The state tells what is reserved all the same. */
static double time_of(const struct fields *fields, const char *key)
{
    struct wall_clock clock = {0};
    struct error ignored = {0};
    struct wall_time time;

    if (!slurm_time(&clock, 0, fields_get(fields, key), &time, &ignored))
        return 0;
    return time.early;
}

static bool read_fields(struct reading *reading, const struct fields *fields,
                        struct reservation *reservation, struct error *err)
{
    const struct text state = fields_get(fields, "State");
    struct text flags = fields_get(fields, "Flags"), flag;

    reservation->name = fields_get(fields, "ReservationName");
    reservation->nodes = fields_get(fields, "Nodes");
    reservation->tres = fields_get(fields, "TRES");
    if (!reservation->name.len || !reservation->nodes.at || !state.len)
        return INVALID(err, "expected ReservationName, Nodes and State");
    if (!text_among(state, "ACTIVE INACTIVE"))
        return FAIL(err, "the state \"%.*s\" is unknown", SHOWN(state));
    reservation->is_active = text_is(state, "ACTIVE");
    reservation->heading.starttime = time_of(fields, "StartTime");
    reservation->heading.expiration = time_of(fields, "EndTime");
    describe_partition(reading->store, reservation, fields_get(fields, "PartitionName"));
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        describe(reading->store, reservation, lists[i].key,
                 record_list(reading->store, fields_get(fields, lists[i].value)));
    while (text_split(&flags, ',', &flag))
        reservation->bars_nodes = reservation->bars_nodes || flag_bars_nodes(flag);
    /* The comment comes after the state, and may look like fields. */
    for (const struct field *field = fields->at; !text_is(field->key, "State"); field++)
        if (text_is(field->key, "NodeName"))
            PUSH(reservation->cores, (struct reserved_cores){.host = field->value});
        else if (text_is(field->key, "CoreIDs") && reservation->cores.len)
            LAST(reservation->cores).ids = field->value;
    return add_reservation(reading, reservation, err);
}

static bool recognises_text(const struct document *document)
{
    const struct text text = text_trim(document->text);

    return text_is(text, NO_RESERVATIONS) ||
           (text_starts(text, OPENER) && text_contains(text, " StartTime="));
}

static bool read_text(struct reading *reading, const struct document *document, struct error *err)
{
    struct text rest = document->text, record;
    const size_t before = reading->sets.len;
    SCOPED struct fields fields = {0};

    while (!text_is(text_trim(document->text), NO_RESERVATIONS) &&
           fields_next_record(&rest, OPENER, &record)) {
        struct reservation reservation = {0};

        fields_parse(record, "Comment", &fields);
        const bool ok = read_fields(reading, &fields, &reservation, err);

        memory_release(&reservation.cores);
        if (!ok) {
            error_prefix(err, "reservation %.*s: ", SHOWN(reservation.name));
            return error_place(err, (size_t)(record.at - document->text.at));
        }
        if (!rest.len)
            slurm_note_cut(reading, document, record, err);
    }
    return slurm_jobs_end(reading, before, err);
}

static bool read_time(const struct value *object, const char *key, uint64_t *time)
{
    return text_to_u64(slurm_number_text(value_get(object, key)), time);
}

static bool read_object(struct reading *reading, const struct value *source, uint64_t now,
                        struct reservation *reservation, struct error *err)
{
    const struct value *flags = value_get(source, "flags");
    const struct value *cores = value_get(source, "core_specializations");
    uint64_t start, end = UINT64_MAX;

    reservation->name = value_text(value_get(source, "name"));
    reservation->nodes = value_text(value_get(source, "node_list"));
    reservation->tres = value_text(value_get(source, "tres"));
    if (!reservation->name.len || !value_get(source, "node_list") ||
        !read_time(source, "start_time", &start))
        return INVALID(err, "expected name, node_list and start_time");
    reservation->heading.starttime = (double)start;
    if (read_time(source, "end_time", &end))
        reservation->heading.expiration = (double)end;
    if (GREATER(reservation->heading.starttime, reservation->heading.expiration) > 0x1p53)
        return INVALID(err, "its start or end is not a time in seconds since 1970");
    reservation->is_active = start <= now && now <= end;
    describe_partition(reading->store, reservation, value_text(value_get(source, "partition")));
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        describe(reading->store, reservation, lists[i].key,
                 listing_names(reading->store, value_get(source, lists[i].key)));
    for (size_t i = 0; value_is(flags, JSON_ARRAY) && i < flags->count; i++)
        reservation->bars_nodes =
            reservation->bars_nodes || flag_bars_nodes(value_text(&flags->items[i]));
    for (size_t i = 0; value_is(cores, JSON_ARRAY) && i < cores->count; i++) {
        const struct reserved_cores item = {value_text(value_get(&cores->items[i], "node")),
                                            value_text(value_get(&cores->items[i], "core"))};

        if (!item.host.len)
            return INVALID(err, "an item of core_specializations has no node");
        PUSH(reservation->cores, item);
    }
    return add_reservation(reading, reservation, err);
}

static bool read_listing(struct reading *reading, const struct value *root, struct error *err)
{
    const struct value *list = listing_items(root, "reservations", err);
    uint64_t now;

    if (!list)
        return false;
    /* The JSON has no state, but last_update is when the controller answered. */
    if (!read_time(root, "last_update", &now) || !now)
        now = (uint64_t)clock_seconds(CLOCK_REALTIME);
    for (size_t i = 0; i < list->count; i++) {
        struct reservation reservation = {0};
        const bool ok = read_object(reading, &list->items[i], now, &reservation, err);

        memory_release(&reservation.cores);
        if (!ok) {
            error_prefix(err, "reservation %.*s: ", SHOWN(reservation.name));
            return error_place(err, list->items[i].offset);
        }
    }
    return true;
}

static bool recognises_json(const struct document *document)
{
    return listing_recognise(document, "reservations");
}

static bool read_json(struct reading *reading, const struct document *document, struct error *err)
{
    SCOPED_ARENA struct arena arena = {0};
    const size_t before = reading->sets.len;
    const struct value *root = value_parse(&arena, document->text, err);
    const bool ok = root && read_listing(reading, root, err);

    return ok && slurm_jobs_end(reading, before, err);
}

const struct format format_slurm_reservations = {
    .name = "slurm-reservations",
    .summary = "scontrol show reservation: a set for each active one",
    .input = INPUT_TEXT,
    .has_free_text = true,
    .recognises = recognises_text,
    .read = read_text,
};

const struct format format_slurm_reservations_json = {
    .name = "slurm-reservations-json",
    .summary = "active reservations, from scontrol --json or slurmrestd",
    .input = INPUT_JSON,
    .has_free_text = true,
    .recognises = recognises_json,
    .read = read_json,
};
