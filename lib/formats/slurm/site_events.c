/* When nodes were not to be had: sacctmgr's events, and reservations. */
#include "formats/slurm/site_parts.h"
#include "formats/slurm/values.h"

enum { DAYS_OF_RECURRENCE = 366, MOST_RESERVATIONS = 100000 };

/* Columns of the clock. */
enum { STARTS, ENDS };

struct stretch {
    double from, to;
};

/* What has not ended has Unknown for its end. */
static bool parse_stretch(struct site_reader *reader, struct text start, struct text end,
                          struct stretch *stretch, struct error *err)
{
    struct wall_time from, to = {INFINITY, INFINITY};

    if (!slurm_time(&reader->clock, STARTS, start, &from, err))
        return false;
    if (!text_among(end, "Unknown None") && end.len &&
        !slurm_time(&reader->clock, ENDS, end, &to, err))
        return false;
    stretch->from = from.early;
    stretch->to = to.early < from.early ? to.late : to.early;
    if (stretch->to < stretch->from - SECONDS_PER_HOUR)
        return INVALID(err, "the end \"%.*s\" is before the start", SHOWN(end));
    stretch->to = fmax(stretch->to, stretch->from);
    return true;
}

static bool take_stretch(struct site_reader *reader, const struct site_table *table,
                         struct stretch *stretch, struct error *err)
{
    struct text start, end, duration;
    double seconds;

    if (!site_need_column(table, "TimeStart Start", err) ||
        !site_need_column(table, "TimeEnd End Duration", err))
        return false;
    if (!site_whole_cell(table, "TimeStart Start", &start, err) ||
        !site_whole_cell(table, "TimeEnd End", &end, err))
        return false;
    if (!parse_stretch(reader, start, end, stretch, err))
        return false;
    if (end.len)
        return true;
    duration = site_cell(table, "Duration").text;
    if (!duration_parse(duration, DURATION_SLURM, &seconds))
        return FAIL(err, "the row has no end; is the file cut off?");
    stretch->to = stretch->from + seconds;
    return true;
}

static struct text key_of(struct buffer *key, enum site_table_kind kind, struct text name,
                          double from)
{
    put_char(key, (char)kind);
    put_text(key, BYTES_OF(from));
    put_text(key, name);
    return buffer_text(key);
}

/* Dumps that overlap list a stretch twice, and the later one may know its end. */
static size_t place_of(struct site_reader *reader, enum site_table_kind kind, struct text name,
                       double from, size_t fresh)
{
    SCOPED struct buffer key = {0};

    return map_index(&reader->stretches, key_of(&key, kind, name, from), fresh);
}

static bool starts_with_any(struct text text, const char *words)
{
    struct text word;

    for (struct text rest = text_of(words); text_word(&rest, &word);)
        if (conf_same_key((struct text){text.at, LESSER(text.len, word.len)}, word))
            return true;
    return false;
}

/* Slurm also records the time for which a node was switched off, though a job would have woken it.
 */
static bool only_saves_power(struct text state, struct text reason)
{
    if (starts_with_any(state, "DRAIN DRNG FAIL"))
        return false;
    if (starts_with_any(state, "POWER") || text_is(reason, "Powered down"))
        return true;
    return starts_with_any(state, "IDLE~ IDLE% IDLE# IDLE!");
}

/* DRAIN and DOWN count alike, since the jobs that a failure ended are short in their record. */
bool site_take_event(struct site_reader *reader, const struct site_table *table, struct error *err)
{
    struct site *site = reader->site;
    const struct text state = site_cell(table, "State").text;
    struct stretch stretch;
    struct text node;

    if (!site_need_column(table, "NodeName", err) ||
        !site_whole_cell(table, "NodeName", &node, err))
        return false;
    /* It is an event of the cluster, such as a change of its size. */
    if (!node.len)
        return true;
    if (!take_stretch(reader, table, &stretch, err))
        return false;
    if (only_saves_power(state, site_cell(table, "Reason").text)) {
        site_omit(site, "power saving");
        return true;
    }
    const size_t place = place_of(reader, SITE_EVENTS, node, stretch.from, site->outages.len);

    if (place < site->outages.len) {
        double *to = &site->outages.at[place].to;

        if (isinf(*to) || (isfinite(stretch.to) && stretch.to > *to))
            *to = stretch.to;
        return true;
    }
    PUSH(site->outages, (struct site_outage){.from = stretch.from, .to = stretch.to});
    return hostlist_parse(site->store, node, &LAST(site->outages).hosts, err);
}

/* A reservation as either command prints it. */
struct booking {
    struct text name, nodes, flags, tres;
    struct stretch stretch;
};

static bool has_flag(const struct booking *booking, const char *flag)
{
    return names_have(booking->flags, text_of(flag));
}

/* Slurm gives ALL_NODES each node that the cluster gets later. Nodes=ALL is what people type, and
 * what old versions print. */
static bool take_nodes(struct site *site, const struct booking *booking,
                       struct site_reservation *reservation, struct error *err)
{
    const bool is_all = text_is_nocase(booking->nodes, "ALL");

    if (is_all && has_flag(booking, "PART_NODES"))
        return FAIL(err, "Nodes=ALL with PART_NODES names no hosts; write the partition's there");
    reservation->has_all_nodes = is_all || has_flag(booking, "ALL_NODES");
    reservation->hosts.len = 0;
    return is_all || hostlist_parse(site->store, booking->nodes, &reservation->hosts, err);
}

static bool add_booking(struct site_reader *reader, const struct booking *booking,
                        struct error *err)
{
    static const char *const omitted[] = {"MAGNETIC", "REPLACE", "REPLACE_DOWN", "TIME_FLOAT"};
    struct site *site = reader->site;
    struct tres_amounts tres = {0};

    for (size_t i = 0; i < COUNT_OF(omitted); i++)
        if (has_flag(booking, omitted[i]))
            site_omit(site, "the reservations' flag %s", omitted[i]);
    /* It has only licences, or its start always lies ahead. */
    if (field_is_unset(booking->nodes) || has_flag(booking, "TIME_FLOAT"))
        return true;
    if (!site_parse_tres(site, booking->tres, TRES_AMOUNTS, &tres, err))
        return FAIL_IN(err, "TRES ");
    const size_t count = site->reservations.len;
    const struct site_reservation reservation = {.name = atom(site->store, booking->name),
                                                 .from = booking->stretch.from,
                                                 .to = booking->stretch.to,
                                                 .cpus = tres_amount_of(tres, TRES_CPU, UNKNOWN),
                                                 .is_maintenance = has_flag(booking, "MAINT"),
                                                 .is_flexible = has_flag(booking, "FLEX"),
                                                 .has_any_nodes = has_flag(booking, "ANY_NODES")};

    if (reservation.to <= reservation.from)
        return true;
    const size_t place =
        place_of(reader, SITE_RESERVATIONS, booking->name, reservation.from, count);

    /* scontrol is read first, and shows today's nodes with the first start. sacctmgr has a row for
     * each change, with the nodes of that time. */
    if (place < count) {
        struct site_reservation *known = &site->reservations.at[place];

        known->to = fmin(known->to, reservation.to);
        known->cpus = known_or(reservation.cpus, known->cpus);
        return take_nodes(site, booking, known, err);
    }
    if (count == MOST_RESERVATIONS)
        return FAIL(err, "there are more than the limit of %d reservations", MOST_RESERVATIONS);
    PUSH(site->reservations, reservation);
    return take_nodes(site, booking, &LAST(site->reservations), err);
}

bool site_take_past_reservation(struct site_reader *reader, const struct site_table *table,
                                struct error *err)
{
    struct booking booking;

    if (!site_whole_cell(table, "Name", &booking.name, err) ||
        !site_whole_cell(table, "NodeName Nodes", &booking.nodes, err))
        return false;
    if (!site_whole_cell(table, "Flags", &booking.flags, err) ||
        !site_whole_cell(table, "TRES", &booking.tres, err))
        return false;
    if (!take_stretch(reader, table, &booking.stretch, err))
        return false;
    SCOPED struct buffer key = {0};
    const struct text known = key_of(&key, SITE_RESERVATIONS, booking.name, booking.stretch.from);

    /* sacctmgr's usual columns have no nodes, but scontrol may have told them. */
    if (!map_has(&reader->stretches, known) && !site_need_column(table, "NodeName Nodes", err))
        return false;
    return add_booking(reader, &booking, err);
}

/* The same time of day on the next of the days, which have a bit each from Sunday on. */
static double next_day(double time, unsigned days)
{
    const time_t seconds = (time_t)time;
    struct tm date;

    if (!localtime_r(&seconds, &date))
        return INFINITY;
    do {
        date.tm_mday++;
        date.tm_wday = (date.tm_wday + 1) % 7;
    } while (!(days & 1u << date.tm_wday));
    date.tm_isdst = -1;
    return (double)mktime(&date);
}

/* INFINITY if it does not recur. */
static double next_start(const struct booking *booking)
{
    enum { SUNDAY = 1, WEEKDAYS = 0x3e, SATURDAY = 0x40, EVERY_DAY = 0x7f };
    double from = booking->stretch.from;

    if (has_flag(booking, "HOURLY"))
        return from + SECONDS_PER_HOUR;
    if (has_flag(booking, "DAILY"))
        return next_day(from, EVERY_DAY);
    if (has_flag(booking, "WEEKDAY"))
        return next_day(from, WEEKDAYS);
    if (has_flag(booking, "WEEKEND"))
        return next_day(from, SATURDAY | SUNDAY);
    if (!has_flag(booking, "WEEKLY"))
        return INFINITY;
    for (int day = 0; day < 7 && isfinite(from); day++)
        from = next_day(from, EVERY_DAY);
    return from;
}

/* scontrol shows only the present or the next stretch of one that recurs. */
static bool add_recurring(struct site_reader *reader, struct booking booking, struct error *err)
{
    const double last = booking.stretch.from + DAYS_OF_RECURRENCE * SECONDS_PER_DAY;
    const double length = booking.stretch.to - booking.stretch.from;

    while (add_booking(reader, &booking, err)) {
        const double next = next_start(&booking);

        if (next > last || next <= booking.stretch.from)
            return true;
        if (!reader->has_past_reservations)
            site_omit(reader->site, "the past of recurring reservations, without sacctmgr show "
                                    "reservation");
        booking.stretch = (struct stretch){next, next + length};
    }
    return false;
}

static bool take_shown(struct site_reader *reader, const struct fields *fields, struct error *err)
{
    const struct text end = fields_get(fields, "EndTime");
    struct booking booking = {.name = fields_get(fields, "ReservationName"),
                              .nodes = fields_get(fields, "Nodes"),
                              .flags = fields_get(fields, "Flags")};

    if (!booking.name.len || !booking.nodes.at || !end.len)
        return INVALID(err, "expected ReservationName, StartTime, EndTime and Nodes");
    if (fields_get(fields, "CoreIDs").len)
        booking.tres = fields_get(fields, "TRES");
    if (!parse_stretch(reader, fields_get(fields, "StartTime"), end, &booking.stretch, err))
        return false;
    return add_recurring(reader, booking, err);
}

bool site_take_reservations(struct site_reader *reader, struct text text, struct error *err)
{
    SCOPED struct fields fields = {0};
    struct text record;

    for (struct text rest = text; fields_next_record(&rest, RESERVATION_OPENER, &record);) {
        /* A title may stand before the first. */
        if (!text_starts(record, RESERVATION_OPENER))
            continue;
        fields_parse(record, "Comment", &fields);
        /* All that a replay needs comes before the state, which a file written by hand may lack. */
        if (!rest.len && lacks_line_end(text) && !fields_get(&fields, "State").at)
            return FAIL(err, IS_CUT_OFF) || error_place(err, text.len);
        if (!take_shown(reader, &fields, err))
            return error_place(err, (size_t)(record.at - text.at));
    }
    return true;
}
