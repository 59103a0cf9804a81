#include "jobs/simulate/order_own.h"

#include "base/spelling.h"
#include "io/json.h"
#include "jobs/keys.h"
#include "sets/query/jq_filter.h"

#include <float.h>
#include <stdlib.h>

/* The replay decides these, so a job that waits has none of them. */
#define OUTCOMES "start end wait hosts"

/* A rank's number for a text, which follows all numbers, and for no value at all. */
#define TEXTS DBL_MAX
#define LAST_OF_ALL INFINITY

struct own_order {
    struct ordering ordering;
    struct buffer object, text;

    const char *name;
    const struct job_key *key; /* NULL for a further member */
    bool descends;

    struct jq_filter *jq;
    VECTOR(const struct job_key *) named; /* the keys that the expression may read */
    struct buffer results;
};

static void destroy(struct ordering *ordering)
{
    struct own_order *order = (struct own_order *)ordering;

    jq_filter_destroy(order->jq);
    free(order->object.at);
    free(order->text.at);
    free(order->named.at);
    free(order->results.at);
    free(order);
}

/* Spells a text so that its bytes sort as people do, 9 before 10: each run of digits follows its
 * length. */
static void put_natural(struct buffer *out, struct text text)
{
    for (size_t i = 0; i < text.len;) {
        size_t end = i;

        while (end < text.len && is_digit(text.at[end]))
            end++;
        if (end == i) {
            put_char(out, text.at[i++]);
            continue;
        }
        while (i + 1 < end && text.at[i] == '0')
            i++;
        put_format(out, "%010zu%.*s", end - i, (int)(end - i), text.at + i);
        i = end;
    }
}

/* A number, a flag as 0 or 1, or a text that lasts as long as json; otherwise CELL_NONE. */
static struct cell read_scalar(struct json *json)
{
    double number;

    switch (json_peek(json)) {
    case JSON_BOOL:
        return cell_number(json_bool(json));
    case JSON_NUMBER:
        return text_to_double(json_number(json), &number) ? cell_number(number) : NONE_CELL;
    case JSON_STRING:
        return cell_text(json_string(json));
    default:
        json_skip(json);
        return NONE_CELL;
    }
}

/* Programs write a score as "0.25" or "-inf", and digit by digit that would follow "0.5". */
static struct cell as_score(struct cell cell)
{
    double number;

    if (cell.kind != CELL_TEXT)
        return cell;
    const struct text text = text_trim(cell.text);
    const bool is_negative = text_starts(text, "-");
    const struct text unsigned_part = text_from(text, is_negative || text_starts(text, "+"));

    if (text_is_nocase(unsigned_part, "inf") || text_is_nocase(unsigned_part, "infinity"))
        number = nextafter(TEXTS, 0);
    else if (!text_to_double(unsigned_part, &number))
        return cell;
    return cell_number(is_negative ? -number : number);
}

static void rank_cell(struct own_order *order, struct cell cell, struct queue_rank *rank)
{
    if (cell.kind == CELL_NUMBER)
        rank->number = order->descends ? -cell.number : cell.number;
    if (cell.kind != CELL_TEXT)
        return;
    order->text.len = 0;
    put_natural(&order->text, cell.text);
    *rank = (struct queue_rank){TEXTS, buffer_text(&order->text), order->descends};
}

static bool rank_by_key(struct ordering *ordering, const struct ranked_job *job, double now,
                        struct queue_rank *rank, struct error *err)
{
    struct own_order *order = (struct own_order *)ordering;

    (void)now;
    rank->number = LAST_OF_ALL;
    if (order->key) {
        rank_cell(order, job_key_cell(order->key, job->record), rank);
        return true;
    }
    order->object.len = 0;
    put_char(&order->object, '{');
    put_text(&order->object, job->record->extra);
    put_char(&order->object, '}');
    struct json json = json_open(buffer_text(&order->object), err);

    JSON_MEMBERS (member, &json) {
        if (text_is(member.key, order->name))
            rank_cell(order, as_score(read_scalar(&json)), rank);
        else
            json_skip(&json);
    }
    const bool ok = json_finish(&json);

    json_close(&json);
    return ok;
}

struct ordering *order_by_key(const char *key, struct error *err)
{
    const char *name = key + (key[0] == '-');

    if (!name[0] || text_among(text_of(name), OUTCOMES)) {
        error_set(err, ERROR_UNKNOWN,
                  "key:%s names nothing that a waiting job has; try key:cores, or jq:.wait for "
                  "the wait so far",
                  key);
        return NULL;
    }
    struct own_order *order = memory_array(1, sizeof *order);

    order->ordering = (struct ordering){.rank = rank_by_key, .destroy = destroy};
    order->name = name;
    order->descends = name != key;
    for (size_t i = 0; i < JOB_KEYS; i++)
        if (string_is(job_keys[i].column.name, name))
            order->key = &job_keys[i];
    return &order->ordering;
}

/* For a name that no waiting job has. False. */
static bool refuse_name(struct text name, struct error *err)
{
    struct guess guess = {.word = name};

    error_set(err, ERROR_UNKNOWN, "no waiting job has \"%.*s\" to be ordered by", SHOWN(name));
    if (text_is(name, "estimate")) {
        error_append(err, "; the scheduler's is jq:.estimate");
        return false;
    }
    for (const struct job_key *key = job_keys; key < job_keys + JOB_KEYS; key++) {
        if (text_is(name, key->column.name))
            return false;
        if (!text_among(text_of(key->column.name), OUTCOMES))
            guess_consider(&guess, key->column.name);
    }
    return guess_offer(&guess, "", err);
}

struct key_count {
    struct ordering *ordering;
    size_t lacking;
};

static bool count_lacking(void *context, const struct job *job, struct error *err)
{
    struct key_count *count = context;
    struct queue_rank rank = {0};

    if (!rank_by_key(count->ordering, &(struct ranked_job){.record = job}, 0, &rank, err))
        return false;
    count->lacking += rank.number == LAST_OF_ALL;
    return true;
}

bool order_key_check(const char *key, const struct workload *workload, struct error *err)
{
    struct key_count count = {order_by_key(key, err), 0};
    const char *name = key + (key[0] == '-');
    const size_t jobs = workload_survey(workload)->jobs;

    if (!count.ordering)
        return false;
    const bool ok = workload_each(workload, count_lacking, &count, err);

    destroy(count.ordering);
    if (!ok)
        return false;
    if (count.lacking == jobs)
        return refuse_name(text_of(name), err);
    if (count.lacking)
        error_warn(err, "%zu of %zu jobs have no \"%s\", and wait behind those that have one",
                   count.lacking, jobs, name);
    return true;
}

static bool is_name_char(char c)
{
    return is_letter(c) || is_digit(c) || c == '_';
}

static bool is_seen_by_jq(struct text name)
{
    if (text_among(name, "wait estimate"))
        return true;
    for (const struct job_key *key = job_keys; key < job_keys + JOB_KEYS; key++)
        if (text_is(name, key->column.name))
            return !text_among(name, OUTCOMES);
    return false;
}

NAMED_VECTOR(names, struct text);

/* The NAME of each .NAME before the first string or object, after which names may be its own. */
static struct names further_names(const char *expression)
{
    struct names names = {0};

    for (const char *at = expression; *at && !is_one_of(*at, "\"{#"); at++) {
        struct text name = {at + 1, 0};

        if (*at != '.' || (at > expression && is_digit(at[-1])) || is_digit(at[1]))
            continue;
        while (is_name_char(name.at[name.len]))
            name.len++;
        if (name.len && !is_seen_by_jq(name) && !text_among(name, "key value"))
            PUSH(names, name);
    }
    return names;
}

/* Drops the names that the job has, at any depth. */
static bool drop_found(void *context, const struct job *job, struct error *err)
{
    struct names *names = context;
    SCOPED struct buffer key = {0};

    (void)err;
    for (size_t i = names->len; job->extra.len && i--;) {
        key.len = 0;
        put_quoted(&key, names->at[i]);
        if (text_contains(job->extra, buffer_string(&key)))
            names->at[i] = names->at[--names->len];
    }
    return true;
}

bool order_jq_check(const char *expression, const struct workload *workload, struct error *err)
{
    SCOPED struct names names = further_names(expression);

    if (names.len && !workload_each(workload, drop_found, &names, err))
        return false;
    return !names.len || refuse_name(names.at[0], err);
}

/* Spells an item of a list so that lists sort by their bytes as jq sorts them. */
static bool put_sortable(struct buffer *out, struct cell cell)
{
    if (cell.kind == CELL_TEXT) {
        put_char(out, 't');
        put_text(out, cell.text);
        put_char(out, '\0');
    } else if (cell.kind == CELL_NUMBER) {
        const double number = cell.number + 0.0; /* not -0 */
        uint64_t bits;

        memcpy(&bits, &number, sizeof bits);
        bits = number < 0 ? ~bits : bits | UINT64_C(1) << 63;
        put_char(out, 'n');
        for (int shift = 56; shift >= 0; shift -= 8)
            put_char(out, (char)(bits >> shift));
    }
    return cell.kind != CELL_NONE;
}

/* Several results count as one list, and a list in a list as its items. */
static bool put_sortable_items(struct buffer *out, struct json *json)
{
    bool sortable = true;

    JSON_ITEMS (item, json) {
        if (json_peek(json) == JSON_ARRAY)
            sortable &= put_sortable_items(out, json);
        else
            sortable &= put_sortable(out, read_scalar(json));
    }
    return sortable;
}

/* Only the keys that the expression names are spelt out, since it may run for each waiting job at
 * each turn. */
static void put_waiting_job(struct own_order *order, const struct ranked_job *job, double now)
{
    struct buffer *out = &order->object;

    out->len = 0;
    put_char(out, '{');
    put_text(out, job->record->extra);
    for (size_t i = 0; i < order->named.len; i++)
        put_cell_member(out, order->named.at[i]->column.name,
                        job_key_cell(order->named.at[i], job->record));
    put_cell_member(out, "estimate", cell_number(job->estimate));
    if (order->ordering.reranking == RANK_EACH_PASS)
        put_cell_member(out, "wait", cell_number(now - job->record->submit));
    put_char(out, '}');
}

static bool rank_by_jq(struct ordering *ordering, const struct ranked_job *job, double now,
                       struct queue_rank *rank, struct error *err)
{
    struct own_order *order = (struct own_order *)ordering;

    put_waiting_job(order, job, now);
    order->results.len = order->text.len = 0;
    if (!jq_filter_results(order->jq, buffer_text(&order->object), &order->results, err))
        return FAIL_IN(err, "job %.*s: ", SHOWN(job->record->id));
    struct json json = json_open(buffer_text(&order->results), err);
    const bool sortable = put_sortable_items(&order->text, &json) && json_finish(&json);

    json_close(&json);
    rank->text = buffer_text(&order->text);
    if (sortable && rank->text.len)
        return true;
    const struct text results = {order->results.at + 1, order->results.len - 2};

    return FAIL(err,
                "job %.*s: the order's expression gives %.*s, where a number, a text or a list of "
                "them is needed; for a key that some jobs lack, write (.key // 0)",
                SHOWN(job->record->id), SHOWN(results.len ? results : text_of("nothing")));
}

struct ordering *order_by_jq(const char *expression, struct error *err)
{
    struct jq_filter *jq = jq_filter_create(expression, "the order's expression: ", err);

    if (!jq)
        return NULL;
    struct own_order *order = memory_array(1, sizeof *order);

    order->ordering = (struct ordering){.rank = rank_by_jq, .destroy = destroy};
    order->jq = jq;
    if (strstr(expression, "wait"))
        order->ordering.reranking = RANK_EACH_PASS;
    for (const struct job_key *key = job_keys; key < job_keys + JOB_KEYS; key++)
        if (strstr(expression, key->column.name) &&
            !text_among(text_of(key->column.name), OUTCOMES))
            PUSH(order->named, key);
    return &order->ordering;
}
