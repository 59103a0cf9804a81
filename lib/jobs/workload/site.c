#include "jobs/workload/site.h"

#include "base/datetime.h"
#include "base/units.h"

#include <strings.h>

/* The kinds of name in site.places. */
enum place_kind { OF_PARTITION, OF_QOS, OF_ASSOCIATION, OF_TRES, OF_OMISSION };

static const struct site_priority default_priority = {.multifactor = true,
                                                      .max_age = SECONDS_PER_WEEK,
                                                      .calc_period = 5 * SECONDS_PER_MINUTE,
                                                      .half_life = SECONDS_PER_WEEK,
                                                      .dampening = 1};

static const struct site_scheduler default_scheduler = {.backfill = true,
                                                        .sched_interval = 60,
                                                        .bf_interval = 30,
                                                        .default_queue_depth = 100,
                                                        .partition_job_depth = INFINITY,
                                                        .bf_window = SECONDS_PER_DAY,
                                                        .bf_resolution = 60,
                                                        .bf_max_job_test = 500,
                                                        .bf_max_job_start = INFINITY,
                                                        .bf_max_job_part = INFINITY,
                                                        .bf_max_job_user = INFINITY,
                                                        .bf_max_job_user_part = INFINITY,
                                                        .bf_max_job_assoc = INFINITY,
                                                        .bf_job_part_count_reserve = INFINITY};

struct site *site_create(struct store *store)
{
    static const char *const built_in[TRES_BUILT_IN] = {[TRES_CPU] = "cpu",
                                                        [TRES_MEMORY] = "mem",
                                                        [TRES_NODE] = "node",
                                                        [TRES_BILLING] = "billing",
                                                        [TRES_GPU] = "gres/gpu"};
    struct site *site = memory_array(1, sizeof *site);

    site->store = store;
    site->priority = default_priority;
    site->scheduler = default_scheduler;
    site->select = (struct site_select){.unit = SELECT_CPU, .memory = true};
    site->default_partition = SITE_NONE;
    for (size_t i = 0; i < TRES_BUILT_IN; i++)
        site_tres(site, text_of(built_in[i]));
    return site;
}

void site_destroy(struct site *site)
{
    if (!site)
        return;
    VECTOR_EACH (struct site_outage, outage, site->outages)
        memory_release(&outage->hosts);
    VECTOR_EACH (struct site_reservation, reservation, site->reservations)
        memory_release(&reservation->hosts);
    memory_release(&site->tres);
    memory_release(&site->partitions);
    memory_release(&site->qos);
    memory_release(&site->associations);
    memory_release(&site->outages);
    memory_release(&site->reservations);
    memory_release(&site->omissions);
    map_free(&site->places);
    memory_release(&site);
}

static struct text key_of(struct buffer *key, enum place_kind kind, struct text name)
{
    put_char(key, (char)kind);
    put_text(key, name);
    return buffer_text(key);
}

static size_t find(const struct site *site, enum place_kind kind, struct text name)
{
    SCOPED struct buffer key = {0};

    return map_find(&site->places, key_of(&key, kind, name));
}

static size_t enter(struct site *site, enum place_kind kind, struct text name, size_t fresh)
{
    SCOPED struct buffer key = {0};

    return map_index(&site->places, key_of(&key, kind, name), fresh);
}

void site_omit(struct site *site, const char *format, ...)
{
    SCOPED struct buffer words = {0};
    va_list arguments;

    if (!site)
        return;
    va_start(arguments, format);
    put_format_list(&words, format, arguments);
    va_end(arguments);
    if (enter(site, OF_OMISSION, buffer_text(&words), site->omissions.len) == site->omissions.len)
        PUSH(site->omissions, atom(site->store, buffer_text(&words)));
}

static struct text first_of(struct text list)
{
    struct text first = list;

    if (list.len)
        text_split(&list, ',', &first);
    return first;
}

size_t site_find_partition(const struct site *site, struct text name)
{
    return find(site, OF_PARTITION, first_of(name));
}

size_t site_find_qos(const struct site *site, struct text name)
{
    return find(site, OF_QOS, name);
}

static struct text association_key(struct buffer *key, struct text account, struct text user,
                                   struct text partition)
{
    key_of(key, OF_ASSOCIATION, account);
    key_of(key, OF_ASSOCIATION, user);
    return key_of(key, OF_ASSOCIATION, partition);
}

size_t site_find_association(const struct site *site, struct text account, struct text user,
                             struct text partition)
{
    SCOPED struct buffer key = {0};

    return map_find(&site->places, association_key(&key, account, user, partition));
}

size_t site_association_of(const struct site *site, const struct job *job)
{
    if (!job->user.len || !site->associations.len)
        return SITE_NONE;
    const size_t found =
        site_find_association(site, job->account, job->user, first_of(job->partition));

    if (found != SITE_NONE)
        return found;
    return site_find_association(site, job->account, job->user, (struct text){0});
}

size_t site_add_partition(struct site *site, const struct site_partition *partition)
{
    PUSH(site->partitions, *partition);
    return enter(site, OF_PARTITION, text_of(partition->name), site->partitions.len - 1);
}

size_t site_add_qos(struct site *site, const struct site_qos *qos)
{
    PUSH(site->qos, *qos);
    return enter(site, OF_QOS, text_of(qos->name), site->qos.len - 1);
}

size_t site_add_association(struct site *site, const struct site_association *association)
{
    const struct text user = text_of(association->user ? association->user : "");
    const struct text partition = text_of(association->partition ? association->partition : "");
    SCOPED struct buffer key = {0};

    association_key(&key, text_of(association->account), user, partition);
    PUSH(site->associations, *association);
    return map_index(&site->places, buffer_text(&key), site->associations.len - 1);
}

size_t site_tres(struct site *site, struct text name)
{
    const size_t index = enter(site, OF_TRES, name, site->tres.len);

    if (index == site->tres.len)
        PUSH(site->tres, atom(site->store, name));
    return index;
}

static double listed_amount(struct text list, const char *name)
{
    struct text item, key;
    long double amount;

    while (list.len && text_split(&list, ',', &item)) {
        text_split(&item, '=', &key);
        if (item.at && text_is_nocase(key, name) && amount_parse(item, UNITS_USUAL, &amount))
            return (double)amount;
    }
    return 0;
}

double site_job_tres(const struct site *site, const struct job *job, size_t tres)
{
    const double built_in[TRES_BUILT_IN] = {[TRES_CPU] = job->cores,
                                            [TRES_MEMORY] = job->memory,
                                            [TRES_NODE] = job->nodes,
                                            [TRES_BILLING] = job->billing,
                                            [TRES_GPU] = job->gpus};

    if (tres >= TRES_BUILT_IN)
        return listed_amount(job->tres, site->tres.at[tres]);
    return is_known(built_in[tres]) ? built_in[tres] : 0;
}

double tres_amount_of(struct tres_amounts list, size_t tres, double otherwise)
{
    VECTOR_EACH (const struct tres_amount, item, list)
        if (item->tres == tres)
            return item->amount;
    return otherwise;
}

bool names_have(struct text list, struct text name)
{
    struct text item;

    while (list.len && name.len && text_split(&list, ',', &item))
        if (item.len == name.len && strncasecmp(item.at, name.at, name.len) == 0)
            return true;
    return false;
}
