/* The values of a site's settings and limits, as Slurm reads and prints them. */
#include "formats/slurm/site_parts.h"
#include "formats/slurm/values.h"

#include <ctype.h>

enum { MOST_TRES = 1024 };

static bool is_unlimited(struct text text)
{
    return conf_key_among(text, "UNLIMITED INFINITE -1");
}

bool site_parse_minutes(struct text text, double *seconds, struct error *err)
{
    uint64_t minutes;

    /* scontrol show config gives the unit. */
    if (text_ends(text, " min"))
        text.len -= strlen(" min");
    if (field_is_unset(text) || text_is_nocase(text, "NONE"))
        return true;
    if (is_unlimited(text))
        *seconds = INFINITY;
    else if (text_to_u64(text, &minutes))
        *seconds = (double)minutes * SECONDS_PER_MINUTE;
    else if (duration_parse(text, DURATION_SLURM, seconds))
        *seconds = ceil(*seconds / SECONDS_PER_MINUTE) * SECONDS_PER_MINUTE;
    else
        return INVALID(err, "\"%.*s\" is not a time such as 90 or 1-12:00:00", SHOWN(text));
    if (*seconds > JOB_NUMBER_LIMIT)
        *seconds = INFINITY;
    return true;
}

bool site_parse_number(struct text text, double *number, struct error *err)
{
    double read = INFINITY;

    if (field_is_unset(text))
        return true;
    const bool is_number =
        is_unlimited(text) || text_to_double(text, &read) || slurm_amount(text, UNITS_USUAL, &read);

    if (!is_number || read < 0)
        return INVALID(err, "\"%.*s\" is not a number of 0 or more", SHOWN(text));
    *number = read > JOB_NUMBER_LIMIT ? INFINITY : read;
    return true;
}

bool site_parse_switch(struct text text, bool *is_on, struct error *err)
{
    if (field_is_unset(text))
        return true;
    *is_on = conf_key_among(text, "yes up true 1");
    if (*is_on || conf_key_among(text, "no down false 0"))
        return true;
    return INVALID(err, "\"%.*s\" is not YES or NO", SHOWN(text));
}

static size_t tres_named(struct site *site, struct text name)
{
    SCOPED struct buffer lower = {0};

    for (size_t i = 0; i < name.len; i++)
        put_char(&lower, (char)tolower((unsigned char)name.at[i]));
    return site_tres(site, buffer_text(&lower));
}

/* In an amount the suffix multiplies, and in a weight it says how much the weight is for. */
static bool parse_tres_value(struct text text, enum tres_meaning meaning, struct tres_amount *item)
{
    double unit = item->tres == TRES_MEMORY ? BYTES_PER_MIB : 1;

    if (text.len && is_letter(text.at[text.len - 1])) {
        const char suffix = (char)toupper((unsigned char)text.at[--text.len]);

        unit = (double)unit_bytes((struct text){&suffix, 1});
    }
    if (unit == 0 || !text_to_double(text, &item->amount) || fabs(item->amount) > JOB_NUMBER_LIMIT)
        return false;
    if (meaning == TRES_AMOUNTS)
        item->amount *= unit;
    else if (meaning == TRES_BILLING_WEIGHTS)
        item->amount /= unit;
    return item->amount >= 0 || meaning == TRES_PRIORITY_WEIGHTS;
}

bool site_parse_tres(struct site *site, struct text text, enum tres_meaning meaning,
                     struct tres_amounts *list, struct error *err)
{
    SCOPED VECTOR(struct tres_amount) items = {0};
    struct text value, name;

    if (field_is_unset(text))
        return true;
    PUSH_ALL(items, list->at, list->len);
    for (struct text rest = text; text_split(&rest, ',', &value);) {
        if (!value.len)
            continue;
        text_split(&value, '=', &name);
        struct tres_amount item = {tres_named(site, text_trim(name)), 0};

        if (!value.at || !parse_tres_value(text_trim(value), meaning, &item))
            return INVALID(err, "\"%.*s\" is not a list such as cpu=4,mem=8G", SHOWN(text));
        if (site->tres.len > MOST_TRES || items.len == MOST_TRES)
            return FAIL(err, "has more than the limit of %d resources", MOST_TRES);
        PUSH(items, item);
    }
    list->at = store_copy(site->store, items.at, items.len, sizeof *items.at);
    list->len = items.len;
    return true;
}

static bool parse_setting(struct text text, const struct site_setting *setting, struct error *err)
{
    if (setting->number)
        return site_parse_number(text, setting->number, err);
    if (setting->minutes)
        return site_parse_minutes(text, setting->minutes, err);
    return site_parse_switch(text, setting->is_on, err);
}

bool site_parse_settings(const struct statement *statement, const struct site_setting *settings,
                         size_t count, struct error *err)
{
    ARRAY_EACH (const struct site_setting, setting, settings, count)
        if (!parse_setting(statement_get(statement, setting->keys), setting, err))
            return FAIL_IN(err, "%s ", setting->keys);
    return true;
}

void site_omit_settings(struct site *site, const struct statement *statement,
                        const struct site_omission *omissions, size_t count)
{
    ARRAY_EACH (const struct site_omission, omission, omissions, count) {
        struct text rest = statement_get(statement, omission->key), value;

        if (text_word(&rest, &value) && !field_is_unset(value) &&
            !conf_key_among(value, omission->harmless))
            site_omit(site, "%s (%s)", omission->what, omission->key);
    }
}

unsigned site_parse_flags(struct site *site, const char *key, struct text list,
                          const struct flag_name *names, size_t count)
{
    unsigned flags = 0;
    struct text word;

    while (list.len && text_split(&list, ',', &word)) {
        size_t i = 0;

        word = text_trim(word);
        while (i < count && !conf_key_among(word, names[i].names))
            i++;
        if (i < count)
            flags |= names[i].flags;
        else if (!field_is_unset(word) && !text_is(word, "NONE"))
            site_omit(site, "%s=%.*s", key, SHOWN(word));
    }
    return flags;
}
