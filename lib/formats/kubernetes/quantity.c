#include "formats/kubernetes/quantity.h"

#include "base/limits.h"
#include "sets/model/types.h"

enum { THOUSAND = 1000, MOST_DIGITS = 64, MOST_CARRIED = 20, LARGEST_EXPONENT = 1000 };

static const struct kube_quantity largest = {LIMIT_SIZE, 0};

/* Its value is the digits times ten to the exponent. */
struct decimal {
    unsigned char digits[MOST_DIGITS + MOST_CARRIED]; /* the least significant first */
    int count, exponent;
};

static bool take_digits(struct text *rest, struct decimal *number)
{
    size_t len = 0;
    bool has_point = false;

    while (len < rest->len && (is_digit(rest->at[len]) || rest->at[len] == '.'))
        len++;
    if (len > MOST_DIGITS)
        return false;
    for (size_t i = len; i--;) {
        if (rest->at[i] != '.') {
            number->digits[number->count++] = (unsigned char)(rest->at[i] - '0');
            continue;
        }
        if (has_point)
            return false;
        has_point = true;
        number->exponent = -number->count;
    }
    *rest = text_from(*rest, len);
    return number->count;
}

static void multiply(struct decimal *number, unsigned factor)
{
    unsigned carry = 0;

    for (int i = 0; i < number->count || carry; i++) {
        carry += number->digits[i] * factor;
        number->digits[i] = (unsigned char)(carry % 10);
        carry /= 10;
        number->count = GREATER(number->count, i + 1);
    }
}

static bool apply_exponent(struct text text, struct decimal *number)
{
    const bool negative = text_take(&text, '-');
    uint64_t exponent;

    if (!negative)
        text_take(&text, '+');
    if (!text_to_u64(text, &exponent))
        return false;
    const int size = (int)LESSER(exponent, LARGEST_EXPONENT);

    number->exponent += negative ? -size : size;
    return true;
}

static bool apply_suffix(struct text suffix, struct decimal *number)
{
    static const char decimal[] = "num kMGTPE", binary[] = "KMGTPE";

    if (!suffix.len)
        return true;
    const char letter = suffix.at[0];

    if (suffix.len == 1 && letter != ' ' && is_one_of(letter, decimal)) {
        number->exponent += 3 * (int)(strchr(decimal, letter) - strchr(decimal, ' '));
        return true;
    }
    if (suffix.len == 2 && suffix.at[1] == 'i' && is_one_of(letter, binary)) {
        for (const char *step = binary; step <= strchr(binary, letter); step++)
            multiply(number, 1024);
        return true;
    }
    return is_one_of(letter, "eE") && apply_exponent(text_from(suffix, 1), number);
}

static unsigned digit_at(const struct decimal *number, int power)
{
    const int place = power - number->exponent;

    return place >= 0 && place < number->count ? number->digits[place] : 0;
}

static struct kube_quantity rounded_up(const struct decimal *number)
{
    struct kube_quantity quantity = {0};

    for (int power = number->count + number->exponent; power-- > 0;) {
        if (quantity.whole > LIMIT_SIZE / 10)
            return largest;
        quantity.whole = quantity.whole * 10 + digit_at(number, power);
    }
    if (quantity.whole >= LIMIT_SIZE)
        return largest;
    for (int power = -1; power >= -3; power--)
        quantity.thousandths = quantity.thousandths * 10 + digit_at(number, power);
    for (int power = number->exponent; power < -3; power++)
        if (digit_at(number, power))
            return kube_quantity_add(quantity, (struct kube_quantity){0, 1});
    return quantity;
}

bool kube_quantity_read(const struct value *value, struct kube_quantity *quantity,
                        struct error *err)
{
    *quantity = (struct kube_quantity){0};
    if (!value)
        return true;
    struct text rest = value_text(value);
    struct decimal number = {0};

    text_take(&rest, '+');
    if (!take_digits(&rest, &number) || !apply_suffix(rest, &number))
        return INVALID_AT(err, value->offset,
                          "%.*s: \"%.*s\" is not a quantity, such as 2, 500m or 1.5Gi",
                          SHOWN(value->key), SHOWN(value_text(value)));
    *quantity = rounded_up(&number);
    return true;
}

struct kube_quantity kube_quantity_add(struct kube_quantity a, struct kube_quantity b)
{
    const uint32_t thousandths = a.thousandths + b.thousandths;
    const uint64_t whole = a.whole + b.whole + thousandths / THOUSAND;

    if (whole >= LIMIT_SIZE)
        return largest;
    return (struct kube_quantity){whole, thousandths % THOUSAND};
}

struct kube_quantity kube_quantity_max(struct kube_quantity a, struct kube_quantity b)
{
    if (a.whole != b.whole)
        return a.whole > b.whole ? a : b;
    return a.thousandths > b.thousandths ? a : b;
}

uint64_t kube_amount(struct text resource, struct kube_quantity quantity)
{
    if (!text_is(resource, "cpu"))
        return quantity.whole + (quantity.thousandths > 0);
    if (quantity.whole >= LIMIT_SIZE / THOUSAND)
        return LIMIT_SIZE;
    return quantity.whole * THOUSAND + quantity.thousandths;
}

const char *kube_type(struct store *store, struct text resource)
{
    SCOPED struct buffer name = {0};

    if (text_is(resource, "cpu"))
        return atom_of(store, TYPE_MILLICPU);
    if (text_is(resource, "memory") || text_is(resource, "pods"))
        return atom(store, resource);
    if (text_among(resource, "nvidia.com/gpu nvidia.com/gpu.shared amd.com/gpu "
                             "gpu.intel.com/i915 gpu.intel.com/xe"))
        return atom_of(store, "gpu");
    if (text_starts(resource, "nvidia.com/mig-"))
        resource = text_base_name(resource);
    /* A node cannot hold nodes. */
    if (text_is_nocase(resource, "node"))
        return atom_of(store, "x_node");
    /* A dot would make it a part of a device. */
    put_text(&name, resource);
    for (size_t i = 0; i < name.len; i++)
        if (is_one_of(name.at[i], ".-"))
            name.at[i] = '_';
    return type_from_name(store, buffer_text(&name));
}

bool kube_is_bytes(struct text resource)
{
    return text_among(resource, "memory ephemeral-storage") || text_starts(resource, "hugepages-");
}
