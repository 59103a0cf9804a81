#include "base/host_number.h"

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
    if (word == name.at || word == digits || !is_one_of(word[-1], "-_."))
        return false;
    for (size_t i = 0; i < COUNT_OF(interfaces); i++)
        if (text_is_nocase(text_between(word, digits), interfaces[i]))
            return true;
    return false;
}

struct text host_digits(struct text name)
{
    const char *end = name.at + name.len;
    const struct text last = digits_before(name, end);
    const char *dot = memchr(name.at, '.', (size_t)(last.at - name.at));
    struct text own = last;

    if (dot && is_letter(name.at[0]) && memchr(last.at, '.', (size_t)(end - last.at)))
        own = digits_before(name, dot);
    if (follows_interface(name, own.at))
        own = digits_before(name, own.at);
    if (last.len > HOST_DIGITS)
        return text_between(end, end);
    return own.len && own.len <= HOST_DIGITS ? own : last;
}

bool family_has_later_digits(const struct family *family)
{
    return *family->suffix && strpbrk(family->suffix, "0123456789");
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
