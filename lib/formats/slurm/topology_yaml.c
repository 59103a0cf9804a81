#include "formats/slurm/topology_yaml.h"

#include "formats/slurm/conf_cut.h"
#include "io/yaml_json.h"

#define TYPES "tree block flat ring torus3d"

struct loader {
    struct store *store;
    struct statements *list;
    struct text text;
    size_t searched; /* how much of the text lies before the last statement */
    struct statement place;
};

bool topology_yaml_starts(struct text text)
{
    bool in_list = false;
    struct text line, key;

    while (text_line(&text, &line)) {
        line = text_trim(line);
        if (!line.len || is_one_of(line.at[0], "#%") || text_starts(line, "---"))
            continue;
        if (!in_list && !text_starts(line, "-"))
            return false;
        in_list = true;
        while (line.len && is_one_of(line.at[0], "- {\""))
            line = text_from(line, 1);
        if (line.len)
            return text_split(&line, ':', &key) && line.at &&
                   text_among(key, "topology topology\" cluster_default " TYPES);
    }
    return false;
}

/* Values know only their place in the JSON, so a statement is placed by looking for its words. */
static void advance_to(struct loader *loader, struct text word)
{
    const struct text rest = text_from(loader->text, loader->searched);
    const char *found = word.len ? memmem(rest.at, rest.len, word.at, word.len) : NULL;

    if (!found) {
        loader->searched = loader->text.len;
        return;
    }
    for (const char *c = rest.at; c < found; c++)
        loader->place.line += *c == '\n';
    loader->searched = (size_t)(found - loader->text.at);
    if (!loader->place.file)
        loader->place.offset = loader->searched;
}

static void add_field(struct loader *loader, struct fields *fields, const char *key,
                      struct text value)
{
    PUSH(*fields, (struct field){text_of(key), atom_text(atom(loader->store, value))});
}

static void add_statement(struct loader *loader, enum statement_kind kind, const char *key,
                          const struct fields *fields)
{
    advance_to(loader, text_of(key));
    advance_to(loader, fields->at[0].value);
    struct statement statement = loader->place;

    statement.kind = kind;
    statement.fields = store_copy(loader->store, fields->at, fields->len, sizeof *fields->at);
    statement.count = fields->len;
    PUSH(*loader->list, store_copy(loader->store, &statement, 1, sizeof statement));
}

static bool check_keys(const struct value *object, const char *what, const char *keys,
                       struct error *err)
{
    if (!value_is(object, JSON_OBJECT))
        return INVALID_AT(err, object->offset, "a %s must be a mapping", what);
    for (const struct value *item = object->items; item < object->items + object->count; item++)
        if (!text_among(item->key, keys)) {
            error_set(err, ERROR_UNKNOWN, "\"%.*s\" is no known key of a %s", SHOWN(item->key),
                      what);
            return error_place(err, item->offset);
        }
    return true;
}

static bool add_name(struct loader *loader, const struct value *object, const char *key,
                     struct fields *fields, struct error *err)
{
    const struct text name = value_text(value_get(object, key));

    if (!name.len)
        return INVALID_AT(err, object->offset, "a %s has no name", key);
    add_field(loader, fields, "Name", name);
    return true;
}

/* Joins a list's items with commas. A single item needs no list. */
static bool add_list(struct loader *loader, const struct value *list, const char *key,
                     struct fields *fields, struct error *err)
{
    SCOPED struct buffer joined = {0};
    const bool is_array = value_is(list, JSON_ARRAY);
    const struct value *items = is_array ? list->items : list;
    size_t count = is_array ? list->count : 1;

    if (!list || list->kind == JSON_NULL)
        count = 0;
    for (size_t i = 0; i < count; i++) {
        if (items[i].kind != JSON_STRING && items[i].kind != JSON_NUMBER)
            return INVALID_AT(err, items[i].offset, "%.*s has %s in place of a name or a number",
                              SHOWN(list->key), json_kind_name(items[i].kind));
        if (i)
            put_char(&joined, ',');
        put_text(&joined, value_text(&items[i]));
    }
    add_field(loader, fields, key, buffer_text(&joined));
    return true;
}

/* Slurm reads YAML 1.1's words for truth too. */
static bool add_flag(struct loader *loader, const struct value *flag, const char *key,
                     struct fields *fields, struct error *err)
{
    if (!flag || flag->kind == JSON_NULL)
        return true;
    if (text_among(flag->text, "true True TRUE yes Yes YES on On ON y Y 1"))
        add_field(loader, fields, key, text_of("yes"));
    else if (!text_among(flag->text, "false False FALSE no No NO off Off OFF n N 0"))
        return INVALID_AT(err, flag->offset, "%.*s is neither true nor false", SHOWN(flag->key));
    return true;
}

static bool add_unit(struct loader *loader, const struct value *unit, bool is_block,
                     struct error *err)
{
    const char *what = is_block ? "block" : "switch";
    SCOPED struct fields fields = {0};

    if (!check_keys(unit, what, is_block ? "block nodes" : "switch nodes children", err))
        return false;
    if (!add_name(loader, unit, what, &fields, err))
        return false;
    if (!add_list(loader, value_get(unit, "nodes"), "Nodes", &fields, err))
        return false;
    /* Slurm ignores the children of a switch that has nodes. */
    if (!LAST(fields).value.len &&
        !add_list(loader, value_get(unit, "children"), "Switches", &fields, err))
        return false;
    add_statement(loader, is_block ? STATEMENT_BLOCK : STATEMENT_SWITCH, what, &fields);
    return true;
}

static bool add_units(struct loader *loader, const struct value *body, bool is_block,
                      struct error *err)
{
    const char *key = is_block ? "blocks" : "switches";
    const struct value *units = value_get(body, key);

    if (!check_keys(body, is_block ? "block topology" : "tree",
                    is_block ? "blocks block_sizes" : "switches", err))
        return false;
    if (!value_is(units, JSON_ARRAY))
        return INVALID_AT(err, body->offset, "there is no list of %s", key);
    for (size_t i = 0; i < units->count; i++)
        if (!add_unit(loader, &units->items[i], is_block, err))
            return false;
    return true;
}

/* scontrol show topoconf prints the types that a topology does not have as empty or false. */
static bool is_given(const struct value *body)
{
    if (body->kind == JSON_OBJECT)
        return body->count;
    return body->kind != JSON_NULL && !text_is(body->text, "false");
}

static const struct value *find_body(const struct value *topology, struct error *err)
{
    const struct value *body = NULL;

    ARRAY_EACH (const struct value, item, topology->items, topology->count) {
        if (!text_among(item->key, TYPES) || !is_given(item))
            continue;
        if (body) {
            INVALID_AT(err, item->offset, "a topology is both %.*s and %.*s", SHOWN(body->key),
                       SHOWN(item->key));
            return NULL;
        }
        body = item;
    }
    if (!body && value_is(value_get(topology, "flat"), JSON_OBJECT))
        body = value_get(topology, "flat");
    if (!body)
        INVALID_AT(err, topology->offset, "a topology has no tree, block or flat");
    return body;
}

static bool add_topology(struct loader *loader, const struct value *topology, struct error *err)
{
    SCOPED struct fields fields = {0};

    if (!check_keys(topology, "topology", "topology cluster_default " TYPES, err))
        return false;
    const struct value *body = find_body(topology, err);

    if (!body || !add_name(loader, topology, "topology", &fields, err))
        return false;
    add_field(loader, &fields, "Type", body->key);
    if (!add_flag(loader, value_get(topology, "cluster_default"), "Default", &fields, err))
        return false;
    if (!add_flag(loader, value_get(body, "alpha_step_rank"), "AlphaStepRank", &fields, err))
        return false;
    if (!add_list(loader, value_get(body, "block_sizes"), "BlockSizes", &fields, err))
        return false;
    add_statement(loader, STATEMENT_TOPOLOGY, "topology", &fields);
    if (!text_among(body->key, "tree block"))
        return true;
    return add_units(loader, body, text_is(body->key, "block"), err);
}

static bool add_topologies(void *loader, struct text json, struct error *err)
{
    SCOPED_ARENA struct arena arena = {0};
    const struct value *list = value_parse(&arena, json, err);
    bool ok = list;

    if (ok && list->kind != JSON_ARRAY)
        ok = INVALID_AT(err, list->offset, "it is not a list of topologies");
    for (size_t i = 0; ok && i < list->count; i++)
        ok = add_topology(loader, &list->items[i], err);
    return ok;
}

bool topology_yaml_load(struct store *store, struct text text, struct statement place,
                        struct statements *list, struct error *err)
{
    struct loader loader = {.store = store, .list = list, .text = text, .place = place};
    size_t column = 1;

    loader.place.line = place.line = 1;
    if (!conf_check_yaml_end(text, err))
        error_place(err, text.len);
    else if (yaml_each(text, add_topologies, &loader, err))
        return true;
    if (!place.file)
        return false;
    position_advance(&place.line, &column, (struct text){text.at, LESSER(err->offset, text.len)});
    err->placed = false;
    return statement_blame(&place, err);
}
