#include "sets/model/own_read.h"

#include "base/store_batch.h"
#include "io/json_pattern.h"

/* Rivals are compared in pairs, which with more facts would take longer than parsing them. */
enum { MOST_EXAMPLES = 16, MOST_BLANKS = 512, MOST_FACTS = 192 };

/* One key of one fact. */
struct entry {
    const struct fact *fact;
    const struct attr *attr;
    size_t start, end; /* of the value, in the example's text */
    size_t rival;      /* the next entry in the ring of those with this type and key */
};

NAMED_VECTOR(entries, struct entry);

struct example {
    const struct facts *own;
    struct json_pattern pattern; /* a blank's tag is the index of its entry */
    const struct entry *entries;
    size_t entry_count;
};

/* The values in which a node differs from an example, in the order of the entries. */
struct differences {
    size_t count;
    size_t entry[MOST_BLANKS];
    const char *value[MOST_BLANKS];
};

static const char examples_by_shape;

static const struct example *example_of(struct store *store, const struct shape *shape,
                                        size_t number)
{
    const uintptr_t key[] = {(uintptr_t)shape, number};

    return store_recall(store, &examples_by_shape, key, sizeof key);
}

static void link_to_rivals(struct entries *entries)
{
    struct entry *last = &LAST(*entries);

    last->rival = entries->len - 1;
    for (struct entry *other = entries->at; other < last; other++) {
        if (other->attr->key == last->attr->key && other->fact->type == last->fact->type) {
            last->rival = other->rival;
            other->rival = entries->len - 1;
            return;
        }
    }
}

/* The keys that facts_read does not take as they are written. */
static bool may_vary(const struct attr *attr)
{
    return !string_is(attr->key, "unit") && !(string_is(attr->key, "size") && *attr->value == '"');
}

/* text is what put_facts wrote. False if there is too much to compare. */
static bool find_entries(const struct facts *own, struct text text, struct entries *entries,
                         struct json_blanks *blanks)
{
    struct error ignored = {0};
    struct json json = json_open(text, &ignored);

    JSON_MEMBERS (subject, &json) {
        const struct fact *fact = &own->at[subject.count - 1];

        JSON_MEMBERS (member, &json) {
            const struct attr *attr = &fact->attrs->at[member.count - 1];
            const size_t start = json_offset(&json), end = start + json_skip(&json).len;

            if (json.failed || entries->len == MOST_BLANKS) {
                json.failed = true;
                break;
            }
            if (may_vary(attr))
                json_blanks_add(blanks, text.at, start, end, entries->len);
            PUSH(*entries, (struct entry){fact, attr, start, end});
            link_to_rivals(entries);
        }
    }
    json_close(&json);
    return !json.failed && blanks->len <= MOST_BLANKS;
}

void own_note_example(struct store *store, const struct shape *shape, const struct facts *own)
{
    SCOPED struct buffer text = {0};
    SCOPED struct entries entries = {0};
    SCOPED struct json_blanks blanks = {0};
    size_t number = 0;

    for (const struct example *known; (known = example_of(store, shape, number));)
        if (known->own == own || ++number == MOST_EXAMPLES)
            return;
    put_facts(&text, own);
    /* An empty example matches nothing, but uses up a try, so that not every node pays for one. */
    if (own->count > MOST_FACTS || !find_entries(own, buffer_text(&text), &entries, &blanks))
        text.len = entries.len = blanks.len = 0;
    const uintptr_t key[] = {(uintptr_t)shape, number};
    const struct example example = {
        .own = own,
        .pattern = {.example = {store_copy(store, text.at, text.len, 1), text.len},
                    .blanks = store_copy(store, blanks.at, blanks.len, sizeof *blanks.at),
                    .blank_count = blanks.len},
        .entries = store_copy(store, entries.at, entries.len, sizeof *entries.at),
        .entry_count = entries.len};

    store_remember(store, &examples_by_shape, key, sizeof key,
                   store_copy(store, &example, 1, sizeof example));
}

/* The length of the match, or 0. */
static size_t compare(struct store *store, const struct example *example, struct text text,
                      struct differences *found)
{
    struct text sources[MOST_BLANKS];
    struct json_change changes[MOST_BLANKS];
    size_t count;
    const size_t len = json_pattern_match(&example->pattern, text, changes, &count);
    const char *start = NULL;

    found->count = 0;
    for (const struct json_change *change = changes; len && change < changes + count; change++) {
        const struct json_blank *blank = change->blank;
        const struct entry *entry = &example->entries[blank->tag];

        /* A list may have several changes. */
        if (change == changes || change[-1].blank->tag != blank->tag) {
            start = text.at + change->start - (blank->start - entry->start);
            found->entry[found->count++] = blank->tag;
        }
        sources[found->count - 1] =
            text_between(start, text.at + change->end + (entry->end - blank->end));
    }
    store_intern_all(store, sources, found->count, found->value);
    return len;
}

/* Resources that have come to agree in a value belong in one fact, which the example lacks. */
static bool rivals_differ(const struct example *example, const struct differences *found)
{
    const struct entry *entries = example->entries;
    const char *values[MOST_BLANKS];

    for (size_t i = 0; i < example->entry_count; i++)
        values[i] = entries[i].attr->value;
    for (size_t i = 0; i < found->count; i++)
        values[found->entry[i]] = found->value[i];
    for (size_t i = 0; i < found->count; i++) {
        const size_t changed = found->entry[i];

        for (size_t other = entries[changed].rival; other != changed; other = entries[other].rival)
            if (values[other] == found->value[i])
                return false;
    }
    return true;
}

static const struct facts *apply(struct store *store, const struct example *example,
                                 const struct differences *found)
{
    const size_t size = interned_size(example->own);
    union {
        struct facts facts;
        char room[sizeof(struct facts) + MOST_FACTS * sizeof(struct fact)];
    } own;
    union {
        struct attrs attrs;
        char room[sizeof(struct attrs) + MOST_BLANKS * sizeof(struct attr)];
    } draft;

    memcpy(&own, example->own, size);
    for (size_t i = 0; i < found->count;) {
        const struct fact *fact = example->entries[found->entry[i]].fact;

        memcpy(&draft, fact->attrs, interned_size(fact->attrs));
        for (; i < found->count && example->entries[found->entry[i]].fact == fact; i++) {
            const struct attr *attr = example->entries[found->entry[i]].attr;

            draft.attrs.at[attr - fact->attrs->at].value = found->value[i];
        }
        own.facts.at[fact - example->own->at].attrs = attrs_intern(store, &draft.attrs);
    }
    return store_intern(store, &own, size);
}

const struct facts *own_read_like_example(struct store *store, const struct shape *shape,
                                          struct json *json)
{
    struct differences found;
    const struct example *example;

    if (json_peek(json) != JSON_OBJECT)
        return NULL;
    for (size_t number = 0; (example = example_of(store, shape, number)); number++) {
        const size_t len = compare(store, example, text_between(json->at, json->end), &found);

        if (!len)
            continue;
        if (!rivals_differ(example, &found))
            return NULL;
        json->at += len;
        return apply(store, example, &found);
    }
    return NULL;
}

static bool have_same_keys(const struct attrs *a, const struct attrs *b)
{
    if (a->count != b->count)
        return false;
    for (size_t i = 0; i < a->count; i++)
        if (a->at[i].key != b->at[i].key)
            return false;
    return true;
}

static bool differ_only_in_values(const struct facts *a, const struct facts *b)
{
    if (a->count != b->count)
        return false;
    for (const struct fact *x = a->at, *y = b->at; x < a->at + a->count; x++, y++)
        if (x->type != y->type || x->ids != y->ids || !have_same_keys(x->attrs, y->attrs))
            return false;
    return true;
}

/* The example has one entry for each key of each fact, in order. */
static void put_like(struct buffer *out, const struct example *example, const struct facts *own)
{
    const struct text text = example->pattern.example;
    const struct entry *entry = example->entries;
    size_t done = 0;

    LIST_EACH (struct fact, fact, own) {
        for (size_t i = 0; i < fact->attrs->count; i++, entry++) {
            const char *value = fact->attrs->at[i].value;

            if (value == entry->attr->value)
                continue;
            put_bytes(out, text.at + done, entry->start - done);
            put_text(out, atom_text(value));
            done = entry->end;
        }
    }
    put_text(out, text_from(text, done));
}

void put_own(struct store *store, struct buffer *out, const struct shape *shape,
             const struct facts *own)
{
    const struct example *example;

    for (size_t number = 0; (example = example_of(store, shape, number)); number++) {
        if (example->entry_count && differ_only_in_values(example->own, own)) {
            put_like(out, example, own);
            return;
        }
    }
    put_facts(out, own);
}
