/* The traffic of Lustre clients, from the stats file of each. No mount is ever touched. */
#include "samples/fields.h"
#include "samples/survey.h"

/* A row is "KEY COUNT samples [UNIT] MIN MAX SUM". */
enum { COUNT = 0, SUM = 5 };

/* Listing the clients costs more than reading them. */
enum { READINGS_PER_SURVEY = 16, SECONDS_PER_SURVEY = 10 };

/* The second is that of Lustre 2.12 and later. */
static const char *const folders[] = {"proc/fs/lustre/llite", "sys/kernel/debug/lustre/llite"};

/* Field i comes from rows[i], and makes metrics[i]. */
static const struct {
    const char *key;
    size_t column;
} rows[] = {
    {"read_bytes", SUM}, {"write_bytes", SUM}, {"read_bytes", COUNT}, {"write_bytes", COUNT},
    {"open", COUNT},     {"close", COUNT},     {"getattr", COUNT},    {"setattr", COUNT},
    {"statfs", COUNT},   {"fsync", COUNT},
};

static const struct field_metric metrics[COUNT_OF(rows)] = {
    {{.name = "lustre_read", .unit = "B", .kind = SERIES_COUNTER}, FIELD(0)},
    {{.name = "lustre_written", .unit = "B", .kind = SERIES_COUNTER}, FIELD(1)},
    {{.name = "lustre_reads", .unit = "", .kind = SERIES_COUNTER}, FIELD(2)},
    {{.name = "lustre_writes", .unit = "", .kind = SERIES_COUNTER}, FIELD(3)},
    {{.name = "lustre_opens", .unit = "", .kind = SERIES_COUNTER}, FIELD(4)},
    {{.name = "lustre_closes", .unit = "", .kind = SERIES_COUNTER}, FIELD(5)},
    {{.name = "lustre_getattrs", .unit = "", .kind = SERIES_COUNTER}, FIELD(6)},
    {{.name = "lustre_setattrs", .unit = "", .kind = SERIES_COUNTER}, FIELD(7)},
    {{.name = "lustre_statfs", .unit = "", .kind = SERIES_COUNTER}, FIELD(8)},
    {{.name = "lustre_fsyncs", .unit = "", .kind = SERIES_COUNTER}, FIELD(9)},
};

struct client {
    struct probe_file *file;
    const char *resource;
};

struct lustre {
    VECTOR(struct client) clients; /* those of one file system are neighbours */
    unsigned readings;             /* since the last survey */
    double surveyed;
};

/* A client is called FSNAME-ADDRESS, and a mount's source is SERVERS:/FSNAME[/FOLDER]. Nothing
 * tells which of a file system's mounts a client serves, so all go by the first. */
static const char *resource_of(struct probe *probe, const char *client, const mount_rows *mounts)
{
    const char *dash = strrchr(client, '-');
    const struct text name = dash ? text_between(client, dash) : text_of(client);
    struct store *store = probe_store(probe);
    struct text servers, mounted;

    for (size_t i = 0; i < mounts->len; i++) {
        struct text source = mounts->at[i].source;

        if (text_split(&source, '/', &servers) && text_split(&source, '/', &mounted) &&
            text_ends(servers, ":") && text_equal(mounted, name))
            return probe_format(probe, "filesystem@%s", mount_unescape(store, mounts->at[i].point));
    }
    return probe_format(probe, "filesystem@%s", atom(store, name));
}

static struct probe_file *open_once(struct probe *probe, const char *path)
{
    static const char topic;
    struct store *store = probe_store(probe);
    struct probe_file *const *opened = store_recall(store, &topic, path, strlen(path));
    struct probe_file *file = opened ? *opened : probe_open(probe, path);

    if (file && !opened)
        store_remember(store, &topic, path, strlen(path),
                       store_intern(store, &file, sizeof(void *)));
    return file;
}

static int by_resource(const void *a, const void *b)
{
    return strcmp(((const struct client *)a)->resource, ((const struct client *)b)->resource);
}

static void find_clients(struct lustre *lustre, struct probe *probe)
{
    SCOPED mount_rows mounts = {0};
    struct survey survey;

    if (!survey_begin(&survey, probe))
        return;
    /* A read that fails closes the file of a client that has gone. */
    for (size_t i = 0; i < lustre->clients.len; i++)
        probe_read(probe, lustre->clients.at[i].file);
    lustre->clients.len = 0;
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        for (const char *const *name = probe_list(survey.probe, folders[i], "*"); *name; name++) {
            struct probe_file *file =
                open_once(probe, probe_format(survey.probe, "%s/%s/stats", folders[i], *name));

            if (!file || !survey_is_new(&survey, text_of(*name)))
                continue;
            if (!lustre->clients.len)
                survey_mounts(&survey, "lustre", &mounts);
            PUSH(lustre->clients, (struct client){file, resource_of(probe, *name, &mounts)});
        }
    SORT(lustre->clients, by_resource);
    survey_end(&survey);
}

/* With the module loaded, the first mount may come later. */
static bool open_lustre(void *state, struct probe *probe)
{
    struct lustre *lustre = state;

    find_clients(lustre, probe);
    return lustre->clients.len || probe_resolve(probe, folders[1]) ||
           (probe_resolve(probe, folders[0]) && !*probe_list(probe, folders[0], "*"));
}

/* A row is absent until its first event, so in a file that is whole it counts as 0. */
static void parse_stats(struct fields *fields, struct text file)
{
    struct text line, key;
    struct fields row;
    bool whole = false;

    *fields = (struct fields){0};
    while (text_split(&file, '\n', &line)) {
        if (!text_word(&line, &key))
            continue;
        whole = whole || text_is(key, "snapshot_time");
        for (size_t i = 0; i < COUNT_OF(rows); i++)
            if (text_is(key, rows[i].key)) {
                fields_parse(&row, line, rows[i].column + 1);
                fields_copy(fields, i, &row, rows[i].column);
            }
    }
    if (whole)
        fields_assume_zero(fields, FIELD(COUNT_OF(rows)) - 1);
}

static void read_lustre(void *state, struct probe *probe, struct sample *sample)
{
    struct lustre *lustre = state;
    struct field_writer writer = FIELD_WRITER(sample, metrics);
    struct fields sum, part;

    if (!lustre->readings++)
        lustre->surveyed = sample->clock;
    if (lustre->readings > READINGS_PER_SURVEY ||
        sample->clock - lustre->surveyed >= SECONDS_PER_SURVEY) {
        find_clients(lustre, probe);
        lustre->readings = 1;
        lustre->surveyed = sample->clock;
    }
    for (size_t i = 0; i < lustre->clients.len;) {
        const char *resource = lustre->clients.at[i].resource;

        parse_stats(&sum, probe_read(probe, lustre->clients.at[i++].file));
        for (; i < lustre->clients.len && lustre->clients.at[i].resource == resource; i++) {
            parse_stats(&part, probe_read(probe, lustre->clients.at[i].file));
            fields_add(&sum, &part);
        }
        fields_put(&writer, resource, &sum);
    }
}

static void close_lustre(void *state)
{
    memory_release(&((struct lustre *)state)->clients);
}

const struct counter_source lustre_source = {
    .name = "lustre",
    .summary = "the traffic of Lustre mounts",
    .state_size = sizeof(struct lustre),
    .open = open_lustre,
    .read = read_lustre,
    .close = close_lustre,
};
