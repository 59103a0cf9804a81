/* scontrol show licenses, as text or JSON. A whole input is one set, with a pool of the type
 * "license" for each. It holds them all, as a node does its cores; attributes tell what is used. */
#include "base/limits.h"
#include "formats/slurm/fields.h"
#include "formats/slurm/jobs.h"
#include "formats/slurm/json.h"
#include "formats/slurm/listing.h"

#define OPENER "LicenseName="
#define NO_LICENSES "No licenses configured in Slurm."

/* The text and the JSON have the same keys. */
enum { NAME, NODES, TOTAL, USED, FREE, RESERVED, KEYS };
static const char *const keys[KEYS] = {"LicenseName", "Nodes", "Total", "Used", "Free", "Reserved"};
static const char *const attr_names[KEYS] = {[TOTAL] = "size", "used", "free", "reserved"};

static bool add_license(struct store *store, const struct text values[KEYS],
                        struct rset_draft *draft, struct error *err)
{
    SCOPED struct attr_list attrs = {0};

    if (!values[NAME].len)
        return INVALID(err, "expected a LicenseName");
    if (memchr(values[NAME].at, 0, values[NAME].len))
        return INVALID(err, "a name holds a NUL");
    /* A hierarchical resource is listed once for each group of nodes, and is no pool for all. */
    if (!field_is_unset(values[NODES]))
        return true;
    for (size_t i = TOTAL; i < KEYS; i++) {
        uint64_t number;

        if (i == RESERVED && !values[i].len)
            continue;
        if (!text_to_u64(values[i], &number) || number > UINT32_MAX)
            return INVALID(err, "licence %.*s: expected a number for %s", SHOWN(values[NAME]),
                           keys[i]);
        attr_add(store, &attrs, attr_names[i], as_unsigned(store, number));
    }
    struct shared pool = shared_make(store, atom_of(store, "license"), atom(store, values[NAME]));

    attr_add(store, &attrs, "unit", as_string(store, text_of("seat")));
    pool.attrs = attrs_take(store, &attrs);
    pool.held = shared_whole(store, &pool);
    PUSH(draft->shared, pool);
    return true;
}

static bool add_set(struct reading *reading, struct rset_draft *draft, struct error *err)
{
    struct store *store = reading->store;

    draft->heading.attrs =
        attrs_with(store, NULL, "listing", as_string(store, text_of("licenses")));
    return reading_add(reading, rset_build(store, draft, false, err));
}

static bool recognises_text(const struct document *document)
{
    const struct text text = text_trim(document->text);

    return text_is(text, NO_LICENSES) || text_starts(text, OPENER);
}

static bool read_text(struct reading *reading, const struct document *document, struct error *err)
{
    struct text rest = document->text, record, values[KEYS];
    SCOPED_DRAFT struct rset_draft draft = {0};
    SCOPED struct fields fields = {0};

    while (!text_is(text_trim(document->text), NO_LICENSES) &&
           fields_next_record(&rest, OPENER, &record)) {
        fields_parse(record, NULL, &fields);
        for (size_t i = 0; i < KEYS; i++)
            values[i] = fields_get(&fields, keys[i]);
        if (!add_license(reading->store, values, &draft, err))
            return error_place(err, (size_t)(record.at - document->text.at));
        if (!rest.len)
            document_warn_if_open(document, err);
    }
    return add_set(reading, &draft, err);
}

static bool recognises_json(const struct document *document)
{
    return listing_recognise(document, "licenses");
}

static bool read_json(struct reading *reading, const struct document *document, struct error *err)
{
    SCOPED_ARENA struct arena arena = {0};
    SCOPED_DRAFT struct rset_draft draft = {0};
    const struct value *root = value_parse(&arena, document->text, err);
    struct text values[KEYS];

    if (!root)
        return false;
    const struct value *list = listing_items(root, "licenses", err);

    if (!list)
        return false;
    for (size_t index = 0; index < list->count; index++) {
        const struct value *item = &list->items[index];

        for (size_t i = 0; i < KEYS; i++)
            values[i] = slurm_number_text(value_get(item, keys[i]));
        if (!add_license(reading->store, values, &draft, err))
            return error_place(err, item->offset);
    }
    return add_set(reading, &draft, err);
}

const struct format format_slurm_licenses = {
    .name = "slurm-licenses",
    .summary = "scontrol show licenses: one set of pools",
    .input = INPUT_TEXT,
    .recognises = recognises_text,
    .read = read_text,
};

const struct format format_slurm_licenses_json = {
    .name = "slurm-licenses-json",
    .summary = "licences, from scontrol --json or slurmrestd",
    .input = INPUT_JSON,
    .recognises = recognises_json,
    .read = read_json,
};
