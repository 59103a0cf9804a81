#include "formats/slurm/conf_lines.h"

#include "base/limits.h"
#include "formats/slurm/conf_cut.h"
#include "formats/slurm/topology_yaml.h"

#include <sys/stat.h>

#define TOPOLOGY_YAML "topology.yaml"

enum { MAX_INCLUDE_DEPTH = 16, MAX_FILES = 4096 };

struct loader {
    const char *encoding;
    struct store *store;
    struct statements *list;
    struct open_files *open;
    const char *name;   /* of the document */
    struct text folder; /* of the document, with its slash; `at` is NULL unless that is a file */
    bool from_launcher;
    const struct statement *node_defaults, *partition_defaults;
    size_t depth, files;
};

/* Takes a line and those that continue it, without comments and escapes. */
static bool next_line(struct text *rest, struct buffer *out, size_t *lines)
{
    struct text line;
    bool any = false, continued = true;

    out->len = 0;
    while (continued && text_line(rest, &line)) {
        size_t len = 0;

        while (len < line.len && line.at[len] != '#')
            len += line.at[len] == '\\' && len + 1 < line.len ? 2 : 1;
        while (len && is_space(line.at[len - 1]))
            len--;
        continued = false;
        for (size_t i = 0; i < len; i++) {
            if (line.at[i] == '\\' && ++i == len)
                continued = true;
            else
                put_char(out, line.at[i]);
        }
        any = true;
        ++*lines;
    }
    return any;
}

static struct text take_value(struct text *rest)
{
    const char *close = text_starts(*rest, "\"") ? memchr(rest->at + 1, '"', rest->len - 1) : NULL;
    struct text value = {rest->at, 0};

    if (close) {
        value = text_between(rest->at + 1, close);
        *rest = text_from(*rest, value.len + 2);
        return value;
    }
    while (value.len < rest->len && !is_space(rest->at[value.len]))
        value.len++;
    *rest = text_from(*rest, value.len);
    return value;
}

/* Returns what is left of the line where it stops being KEY=VALUE pairs. */
static struct text split_fields(struct text line, struct fields *fields)
{
    fields->len = 0;
    while ((line = text_trim(line)).len) {
        struct text key = {line.at, 0};

        while (key.len < line.len && (is_letter(line.at[key.len]) || is_digit(line.at[key.len]) ||
                                      is_one_of(line.at[key.len], "_.")))
            key.len++;
        struct text rest = text_trim(text_from(line, key.len));

        if (!key.len || !text_starts(rest, "="))
            break;
        line = text_trim(text_from(rest, 1));
        PUSH(*fields, (struct field){key, take_value(&line)});
    }
    return line;
}

/* Its `at` is NULL unless the line is an Include. */
static struct text included_path(struct text line)
{
    struct text word;

    if (!text_word(&line, &word) || !text_is_nocase(word, "include") || !text_trim(line).len)
        return (struct text){0};
    return text_trim(line);
}

static enum statement_kind kind_of(const struct fields *fields)
{
    const struct statement statement = {.fields = fields->at, .count = fields->len};
    static const char *const openers[] = {
        [STATEMENT_NODE] = "NodeName",
        [STATEMENT_DOWN] = "DownNodes",
        [STATEMENT_PARTITION] = "PartitionName",
        [STATEMENT_NODE_SET] = "NodeSet",
        [STATEMENT_GRES] = "Name AutoDetect",
        [STATEMENT_SWITCH] = "SwitchName",
        [STATEMENT_BLOCK] = "BlockName",
        [STATEMENT_BLOCK_SIZES] = "BlockSizes",
        [STATEMENT_RING_OR_TORUS] = "RingName TorusName",
    };

    for (enum statement_kind kind = STATEMENT_NODE; fields->len && kind < COUNT_OF(openers);
         kind++) {
        if (!conf_key_among(fields->at[0].key, openers[kind]))
            continue;
        if (kind == STATEMENT_NODE && statement_get(&statement, openers[STATEMENT_GRES]).at)
            return STATEMENT_GRES;
        return kind;
    }
    return STATEMENT_OTHER;
}

enum statement_kind conf_first_kind(struct text text)
{
    SCOPED struct buffer line = {0};
    SCOPED struct fields fields = {0};
    size_t lines = 0;

    if (!text_contains(text, "="))
        return STATEMENT_OTHER;
    while (next_line(&text, &line, &lines)) {
        if (!split_fields(buffer_text(&line), &fields).len && !fields.len)
            continue;
        if (included_path(buffer_text(&line)).at)
            continue;
        const struct statement first = {kind_of(&fields), fields.at, .count = fields.len};

        /* What scontrol prints starts with the same keys. */
        if (!fields.len || statement_get(&first, "Arch CPUAlloc CPUTot JobId Level TotalCPUs").at)
            break;
        /* An environment may have a NODENAME, but no key of Slurm's has an underscore. */
        if (text_contains(fields.at[0].key, "_") ||
            text_among(fields.at[0].key, "HOME PATH PWD SHELL"))
            break;
        if (conf_key_among(fields.at[0].key, "ClusterName SlurmctldHost ControlMachine"))
            return STATEMENT_NODE;
        if (first.kind == STATEMENT_GRES && text_is_nocase(fields.at[0].key, "name") &&
            !statement_get(&first, "File Files MultipleFiles Count Type").at)
            break;
        /* scontrol show partition has the name on a line by itself. */
        if (first.kind == STATEMENT_PARTITION && fields.len == 1)
            continue;
        if (first.kind != STATEMENT_OTHER)
            return first.kind;
    }
    return STATEMENT_OTHER;
}

/* The last statement that starts with key; NULL if there is none. */
static const struct statement *statements_find(const struct statements *list, const char *key)
{
    for (size_t i = list->len; i-- > 0;)
        if (conf_key_among(list->at[i]->fields[0].key, key))
            return list->at[i];
    return NULL;
}

/* Each DEFAULT line takes over what the one before it said, so that they form no long chain. */
static void inherit_defaults(const struct statement *earlier, struct fields *fields)
{
    SCOPED struct fields own = *fields;

    *fields = (struct fields){0};
    for (size_t i = 0; i < earlier->count; i++) {
        struct text key = earlier->fields[i].key;
        bool replaced = false;

        for (size_t j = 1; j < own.len; j++)
            replaced = replaced || conf_same_key(key, own.at[j].key);
        if (!i || !replaced)
            PUSH(*fields, earlier->fields[i]);
    }
    for (size_t j = 1; j < own.len; j++)
        PUSH(*fields, own.at[j]);
}

static bool add_statement(struct loader *loader, struct text line, struct statement statement,
                          struct error *err)
{
    SCOPED struct fields fields = {0};
    struct text left = split_fields(atom_text(atom(loader->store, line)), &fields);
    const struct statement **defaults = NULL;

    statement.kind = kind_of(&fields);
    if (!fields.len || (left.len && statement.kind != STATEMENT_OTHER))
        return INVALID(err, "\"%.*s\" is not KEY=VALUE", SHOWN(left));
    if (statement.kind == STATEMENT_NODE)
        defaults = &loader->node_defaults;
    else if (statement.kind == STATEMENT_PARTITION)
        defaults = &loader->partition_defaults;
    bool is_default = defaults && text_is_nocase(fields.at[0].value, "default");

    if (is_default && *defaults)
        inherit_defaults(*defaults, &fields);
    else if (defaults)
        statement.defaults = *defaults;
    statement.fields = store_copy(loader->store, fields.at, fields.len, sizeof *fields.at);
    statement.count = fields.len;
    const struct statement *kept = store_copy(loader->store, &statement, 1, sizeof statement);

    if (is_default)
        *defaults = kept;
    else
        PUSH(*loader->list, kept);
    return true;
}

static bool is_file(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* NULL unless there is such a file. */
static const char *file_beside(const struct loader *loader, struct text name)
{
    SCOPED struct buffer path = {0};

    put_text(&path, loader->folder);
    put_text(&path, name);
    if (loader->folder.at && is_file(buffer_string(&path)))
        return atom(loader->store, buffer_text(&path));
    return NULL;
}

static bool load_text(struct loader *loader, struct text text, struct statement place,
                      struct error *err);

static bool load_yaml(struct loader *loader, struct text text, struct statement place,
                      struct error *err)
{
    const bool ok = topology_yaml_load(loader->store, text, place, loader->list, err);
    size_t last_line = text.len;

    while (last_line && text.at[last_line - 1] != '\n')
        last_line--;
    if (lacks_line_end(text))
        PUSH(*loader->open, (struct open_file){.name = place.file ? place.file : loader->name,
                                               .end = loader->list->len,
                                               .offset = place.file ? place.offset : last_line,
                                               .has_statement = loader->list->len > 0});
    return ok;
}

static bool load_file(struct loader *loader, const char *path, size_t offset, struct error *err)
{
    const struct statement place = {.file = path, .offset = offset};
    SCOPED struct buffer text = {0};
    struct document document;

    if (loader->depth == MAX_INCLUDE_DEPTH || ++loader->files > MAX_FILES)
        return INVALID(err, "too many files are included; does %s include itself?", path);
    if (!input_slurp(path, LIMIT_DOCUMENT, loader->encoding, &text, &document, err))
        return false;
    if (text_is(text_base_name(text_of(path)), TOPOLOGY_YAML))
        return load_yaml(loader, document.text, place, err);
    loader->depth++;
    const bool ok = load_text(loader, document.text, place, err);

    loader->depth--;
    return ok;
}

/* In a path, %c is the cluster's name in lower case. */
static void put_expanded(struct buffer *out, struct text path, const struct statement *cluster)
{
    struct text name = cluster ? statement_name(cluster) : text_of("%c");

    for (size_t i = 0; i < path.len; i++) {
        if (!text_starts(text_from(path, i), "%c")) {
            put_char(out, path.at[i]);
            continue;
        }
        for (const char *c = name.at; c < name.at + name.len; c++)
            put_char(out, *c >= 'A' && *c <= 'Z' ? (char)(*c - 'A' + 'a') : *c);
        i++;
    }
}

/* A copy of a configuration still names the paths of the original, so the file beside the
 * document stands in for one that is not at its full path. */
static bool include(struct loader *loader, struct text written, size_t offset, struct error *err)
{
    SCOPED struct buffer name = {0};
    const char *path;

    if (loader->from_launcher)
        return FAIL(err, "an Include in a launcher's output names a file of another host");
    put_expanded(&name, written, statements_find(loader->list, "ClusterName"));
    if (!text_starts(written, "/"))
        path = file_beside(loader, buffer_text(&name));
    else if (is_file(buffer_string(&name)))
        path = atom(loader->store, buffer_text(&name));
    else
        path = file_beside(loader, text_base_name(buffer_text(&name)));
    if (!path)
        return FAIL(err, "cannot find the included file %s%s", buffer_string(&name),
                    loader->folder.at ? ""
                                      : "; name the file that includes it, in place of a pipe");
    return load_file(loader, path, offset, err);
}

static bool is_open(struct text text)
{
    return lacks_line_end(text) || text_ends(text_trim(text), "\\");
}

static bool load_text(struct loader *loader, struct text text, struct statement place,
                      struct error *err)
{
    SCOPED struct buffer line = {0};
    struct text rest = text;

    for (size_t lines = 0; rest.len;) {
        place.line = lines + 1;
        if (!place.file)
            place.offset = (size_t)(rest.at - text.at);
        const size_t earlier = loader->list->len;
        const bool is_indented = is_space(rest.at[0]);

        if (!next_line(&rest, &line, &lines))
            break;
        struct text content = text_trim(buffer_text(&line)), path = included_path(content);
        bool ok = true;

        if (path.at)
            ok = include(loader, path, place.offset, err);
        else if (content.len)
            ok = add_statement(loader, content, place, err);
        if (ok && !rest.len && !path.at && loader->list->len > earlier)
            ok = conf_check_end(text, LAST(*loader->list), err);
        if (!rest.len && is_open(text))
            PUSH(*loader->open,
                 (struct open_file){.name = place.file ? place.file : loader->name,
                                    .end = loader->list->len,
                                    .offset = place.offset,
                                    .has_statement = !path.at && loader->list->len > earlier,
                                    .is_indented = is_indented});
        if (!ok)
            return statement_blame(&place, err);
    }
    return true;
}

static bool load_companion(struct loader *loader, const char *name, const struct statement *cause,
                           struct error *err)
{
    const char *path = file_beside(loader, text_of(name));

    if (!path || load_file(loader, path, cause->offset, err))
        return true;
    return statement_blame(cause, err);
}

/* Slurm reads topology.yaml if it is there, and the other files if slurm.conf calls for them. */
static bool load_companions(struct loader *loader, struct error *err)
{
    const struct statements *list = loader->list;
    const struct statement *plugin = statements_find(list, "TopologyPlugin"), *gres = NULL;

    for (size_t i = 0; i < list->len && !gres; i++)
        if (list->at[i]->kind == STATEMENT_NODE && statement_get(list->at[i], "Gres").len)
            gres = list->at[i];
    if (gres && !statements_have(list, STATEMENT_GRES) &&
        !load_companion(loader, "gres.conf", gres, err))
        return false;
    if (!list->len || statements_have(list, STATEMENT_SWITCH) ||
        statements_have(list, STATEMENT_BLOCK))
        return true;
    if (file_beside(loader, text_of(TOPOLOGY_YAML)))
        return load_companion(loader, TOPOLOGY_YAML, plugin ? plugin : list->at[0], err);
    if (!plugin ||
        !conf_key_among(statement_name(plugin), "topology/tree topology/block topology/ring"))
        return true;
    return load_companion(loader, "topology.conf", plugin, err);
}

bool conf_load(struct store *store, const struct document *document, struct statements *list,
               struct open_files *open, struct error *err)
{
    struct text path = text_of(document->name), name = text_base_name(path);
    struct loader loader = {.store = store,
                            .list = list,
                            .open = open,
                            .name = document->name,
                            .encoding = document->encoding,
                            .from_launcher = document->label};

    if (!document->label && !string_is(document->name, input_name("-")) && is_file(document->name))
        loader.folder = text_between(path.at, name.at);
    if (topology_yaml_starts(document->text))
        return load_yaml(&loader, document->text, (struct statement){0}, err);
    if (!load_text(&loader, document->text, (struct statement){0}, err))
        return false;
    return !text_is(name, "slurm.conf") || load_companions(&loader, err);
}

bool conf_load_with_gres(struct store *store, const char *path, struct statements *list,
                         struct open_files *open, struct error *err)
{
    const struct text whole = text_of(path);
    struct loader loader = {.store = store,
                            .list = list,
                            .open = open,
                            .name = path,
                            .folder = text_between(whole.at, text_base_name(whole).at)};

    /* It is read unasked, so it must not be a pipe that keeps the command waiting. */
    if (!is_file(path))
        return FAIL(err, "%s is not a file", path);
    if (!load_file(&loader, path, 0, err))
        return false;
    const char *gres = file_beside(&loader, text_of("gres.conf"));

    if (!gres || statements_have(list, STATEMENT_GRES))
        return true;
    return load_file(&loader, gres, 0, err);
}
