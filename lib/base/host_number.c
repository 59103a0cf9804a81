#include "base/host_number.h"

#include <inttypes.h>
#include <stdio.h>

enum { LATER_DIGITS = 2, LONG_NUMBER = 5 };
#define SEPARATORS "-_."

static const char *const interfaces[] = {"ib",  "ibs", "eth", "en",   "eno",  "ens",
                                         "em",  "hsn", "hfi", "opa",  "roce", "bond",
                                         "nic", "net", "bmc", "ipmi", "mgmt", "mic"};

/* The last run of digits that ends at or before end. */
static struct text digits_before(struct text name, const char *end)
{
    while (end > name.at && !is_digit(end[-1]))
        end--;
    const char *start = end;

    while (start > name.at && is_digit(start[-1]))
        start--;
    return text_between(start, end);
}

static bool follows_interface(struct text name, const char *digits)
{
    const char *word = digits;

    while (word > name.at && is_letter(word[-1]))
        word--;
    if (word == name.at || word == digits || !is_one_of(word[-1], SEPARATORS))
        return false;
    for (size_t i = 0; i < COUNT_OF(interfaces); i++)
        if (text_is_nocase(text_between(word, digits), interfaces[i]))
            return true;
    return false;
}

/* The digits of n10000-x1 that are too many for anything but the number, or none. */
static struct text long_number(struct text name, struct text last)
{
    struct text digits = last;

    while (digits.len && digits.len <= LATER_DIGITS)
        digits = digits_before(name, digits.at);
    const char *after = digits.at + digits.len;

    if (digits.len < LONG_NUMBER || !is_one_of(after[0], SEPARATORS) || !is_letter(after[1]))
        digits.len = 0;
    return digits;
}

/* The digits of n7-ib0 that stand before the interface, or none. A name keeps them for its number
 * when it loses its domain, which n7-ib0.mgmt1.example.org would not. */
static struct text number_before_interface(struct text name, struct text last)
{
    struct text digits = digits_before(name, last.at);

    if (!follows_interface(name, last.at) || follows_interface(name, digits.at))
        digits.len = 0;
    return digits;
}

struct text host_digits(struct text name)
{
    const char *end = name.at + name.len;
    const struct text last = digits_before(name, end);

    if (last.len > HOST_DIGITS)
        return text_between(end, end);
    if (last.len > LATER_DIGITS)
        return last;
    struct text own = long_number(name, last);

    if (!own.len)
        own = number_before_interface(name, last);
    return own.len && own.len <= HOST_DIGITS ? own : last;
}

bool family_has_later_digits(const struct family *family)
{
    return *family->suffix && strpbrk(family->suffix, "0123456789");
}

const char *family_lead(const struct family *family, char room[LIMIT_HOST_NAME + 1])
{
    if (!family_has_later_digits(family))
        return family->prefix;
    const struct text suffix = atom_text(family->suffix);
    const struct text digits = digits_before(suffix, suffix.at + suffix.len);

    snprintf(room, LIMIT_HOST_NAME + 1, "%s%" PRIu64 "%.*s", family->prefix,
             power_of_ten(family->width - 1), (int)(digits.at - suffix.at), suffix.at);
    return room;
}

struct span host_by_last_digits(struct store *store, const struct family *family, uint64_t number)
{
    SCOPED struct buffer prefix = {0};
    const struct text suffix = atom_text(family->suffix);
    const struct text digits = digits_before(suffix, suffix.at + suffix.len);
    struct family last = {.width = family->width};
    struct span host = {.first = number, .count = 1};

    put_text(&prefix, atom_text(family->prefix));
    if (digits.len) {
        put_padded(&prefix, number, family->width);
        put_text(&prefix, text_between(suffix.at, digits.at));
        text_to_u64(digits, &host.first);
        last.width = digits.len;
    }
    last.prefix = atom(store, buffer_text(&prefix));
    last.suffix = atom(store, text_between(digits.at + digits.len, suffix.at + suffix.len));
    host.family = store_intern(store, &last, sizeof last);
    return host;
}
