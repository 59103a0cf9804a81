/* What scenarios are called. A scenario's text is settings, as in "policy=easy load=1.3". */
#include "jobs/score/comparison.h"

/* The KEY of a text that starts with KEY=, or nothing. */
static struct text key_of(struct text text)
{
    size_t len = 0;

    while (len < text.len && (is_letter(text.at[len]) || is_one_of(text.at[len], "-_")))
        len++;
    const struct text after = text_from(text, len);

    if (!text_starts(after, "=") || text_starts(after, "=="))
        len = 0;
    return (struct text){text.at, len};
}

/* A setting ends where another begins, outside quotes, since a value may have spaces. */
static bool next_setting(struct text *rest, struct text *setting)
{
    size_t len = 0;

    *rest = text_trim(*rest);
    for (bool quoted = false; len < rest->len; len++) {
        const char c = rest->at[len];

        if (c == '"')
            quoted = !quoted;
        else if (c == '\\' && quoted && len + 1 < rest->len)
            len++;
        else if (c == ' ' && !quoted && key_of(text_from(*rest, len + 1)).len)
            break;
    }
    *setting = text_trim((struct text){rest->at, len});
    *rest = text_from(*rest, len);
    return len;
}

static struct text value_of(struct text setting)
{
    const struct text key = key_of(setting);

    if (!key.len)
        return setting;
    const struct text value = text_from(setting, key.len + 1);

    if (value.len > 2 && text_starts(value, "\"") && text_ends(value, "\""))
        return (struct text){value.at + 1, value.len - 2};
    return value;
}

struct text scenario_setting(const struct scenario *scenario, struct text key)
{
    struct text setting;

    for (struct text rest = text_of(scenario->text); next_setting(&rest, &setting);)
        if (text_equal(key_of(setting), key))
            return setting;
    return text_of("");
}

static bool has_setting(const struct scenario *scenario, struct text wanted, bool or_value)
{
    struct text setting;

    for (struct text rest = text_of(scenario->text); next_setting(&rest, &setting);)
        if (text_equal(setting, wanted) || (or_value && text_equal(value_of(setting), wanted)))
            return true;
    return false;
}

static bool is_replayed(const struct scenario *scenario)
{
    return scenario->replays.at[0]->scenario;
}

static const char *file_of(const struct scenario *scenario)
{
    return scenario->replays.at[0]->trace.name;
}

static bool is_shared(const struct scoreboard *board, struct text setting)
{
    VECTOR_EACH (const struct scenario, scenario, board->scenarios)
        if (is_replayed(scenario) && !has_setting(scenario, setting, false))
            return false;
    return true;
}

static void put_own_settings(struct buffer *out, const struct scoreboard *board,
                             const struct scenario *scenario)
{
    struct text setting;

    for (struct text rest = text_of(scenario->text); next_setting(&rest, &setting);) {
        if (is_shared(board, setting))
            continue;
        put_separator(out, " ");
        /* These values say by themselves what they are. */
        if (text_among(key_of(setting), "policy order predictor label"))
            setting = value_of(setting);
        put_text(out, setting);
    }
}

/* For a scenario that has nothing but what all have: "no add", beside "add=20*g1". */
static void put_lacked_keys(struct buffer *out, const struct scoreboard *board)
{
    SCOPED_MAP struct map seen = {0};
    struct text setting;

    VECTOR_EACH (const struct scenario, other, board->scenarios) {
        for (struct text rest = text_of(other->text); next_setting(&rest, &setting);) {
            const struct text key = key_of(setting);

            if (key.len && !is_shared(board, setting) && map_add(&seen, key))
                put_format(out, "%s%.*s", out->len ? "/" : "no ", SHOWN(key));
        }
    }
}

static const char *short_label(const struct scoreboard *board, const struct scenario *scenario,
                               struct store *store)
{
    SCOPED struct buffer label = {0};

    if (!is_replayed(scenario))
        return atom_of(store, scenario->text);
    put_own_settings(&label, board, scenario);
    if (!label.len)
        put_lacked_keys(&label, board);
    if (!label.len)
        put_string(&label, "replayed");
    return atom(store, buffer_text(&label));
}

enum detail { WITH_BASE_NAME, WITH_PATH, WITH_TEXT, WITH_NUMBER, DETAIL_COUNT };

static const char *long_label(const struct scoreboard *board, const struct scenario *scenario,
                              enum detail detail, struct store *store)
{
    SCOPED struct buffer label = {0};
    const char *file = file_of(scenario);

    if (detail >= WITH_TEXT)
        put_string(&label, scenario->text);
    else
        put_string(&label, short_label(board, scenario, store));
    put_format(&label, " (%s)", detail == WITH_BASE_NAME ? basename(file) : file);
    if (detail == WITH_NUMBER)
        put_format(&label, " #%td", scenario - board->scenarios.at + 1);
    return atom(store, buffer_text(&label));
}

static void tell_apart(struct scoreboard *board, enum detail detail, struct store *store)
{
    SCOPED_MAP struct map seen = {0};
    SCOPED_MAP struct map twice = {0};

    VECTOR_EACH (const struct scenario, scenario, board->scenarios)
        if (!map_add(&seen, atom_text(scenario->label)))
            map_add(&twice, atom_text(scenario->label));
    VECTOR_EACH (struct scenario, scenario, board->scenarios)
        if (map_has(&twice, atom_text(scenario->label)))
            scenario->label = long_label(board, scenario, detail, store);
}

void scoreboard_label(struct scoreboard *board, struct store *store)
{
    SCOPED struct buffer shared = {0};
    struct text rest = text_of(""), setting;

    VECTOR_EACH (struct scenario, scenario, board->scenarios) {
        scenario->label = short_label(board, scenario, store);
        if (is_replayed(scenario))
            rest = text_of(scenario->text);
    }
    for (enum detail detail = WITH_BASE_NAME; detail < DETAIL_COUNT; detail++)
        tell_apart(board, detail, store);
    while (next_setting(&rest, &setting)) {
        if (!is_shared(board, setting))
            continue;
        put_separator(&shared, " ");
        put_text(&shared, setting);
    }
    board->shared = atom_of(store, buffer_string(&shared));
}

static bool is_called(const struct scenario *scenario, const char *name)
{
    return string_is(scenario->label, name) || string_is(scenario->text, name);
}

static bool is_described_by(const struct scenario *scenario, const char *name)
{
    const char *file = file_of(scenario);
    struct text word;

    if (string_is(file, name) || string_is(basename(file), name) ||
        has_setting(scenario, text_of(name), true))
        return true;
    for (struct text rest = text_of(name); text_word(&rest, &word);)
        if (!has_setting(scenario, word, true))
            return false;
    return true;
}

typedef bool name_test(const struct scenario *scenario, const char *name);

/* Lists those that pass, or without a test all. The last becomes the baseline. */
static size_t choose(struct scoreboard *board, name_test *test, const char *name,
                     struct buffer *labels)
{
    enum { MOST_LISTED = 8 };
    size_t count = 0;

    VECTOR_EACH (const struct scenario, scenario, board->scenarios) {
        if (test && !test(scenario, name))
            continue;
        board->baseline = scenario;
        if (count++ < MOST_LISTED)
            put_format(labels, "%s\"%.*s\"", labels->len ? ", " : "",
                       SHOWN(text_of(scenario->label)));
    }
    if (count > MOST_LISTED)
        put_format(labels, " and %zu more", count - MOST_LISTED);
    return count;
}

bool scoreboard_choose_baseline(struct scoreboard *board, const char *name, struct error *err)
{
    SCOPED struct buffer labels = {0};
    size_t count = choose(board, is_called, name, &labels);

    if (!count)
        count = choose(board, is_described_by, name, &labels);
    if (count == 1)
        return true;
    if (count)
        return FAIL(err, "\"%s\" fits several scenarios: %s", name, buffer_string(&labels));
    choose(board, NULL, name, &labels);
    return FAIL(err, "\"%s\" is none of the scenarios: %s", name, buffer_string(&labels));
}
