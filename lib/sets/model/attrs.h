/* Attributes: an interned map from key to JSON value. NULL is the empty map. Keys are atoms, and
 * a value is the atom of its canonical JSON text. */
#ifndef RSETS_SETS_MODEL_ATTRS_H
#define RSETS_SETS_MODEL_ATTRS_H

#include "base/store.h"
#include "io/value.h"

struct attr {
    const char *key, *value;
};

struct attrs {
    size_t count;
    struct attr at[]; /* by key */
};

NAMED_VECTOR(attr_list, struct attr);

static inline size_t attrs_count(const struct attrs *attrs)
{
    return attrs ? attrs->count : 0;
}

/* Each makes a value. */
const char *as_string(struct store *store, struct text text);
const char *as_unsigned(struct store *store, uint64_t number);
const char *as_real(struct store *store, double number);
const char *as_json(struct store *store, const struct value *value);

/* {"unit":UNIT,"value":NUMBER} */
const char *as_quantity(struct store *store, double number, const char *unit);

/* Adds to the list, unless value is NULL. */
void attr_add(struct store *store, struct attr_list *list, const char *key, const char *value);
void attr_add_all(struct attr_list *list, const struct attrs *attrs);

/* Leaves the list empty for reuse. Of equal keys the first wins, and a NULL value removes its key.
 */
const struct attrs *attrs_take(struct store *store, struct attr_list *list);

/* The same for a draft that has at least one value, with its keys in order. */
const struct attrs *attrs_intern(struct store *store, const struct attrs *draft);

/* NULL if absent. key need not be an atom. */
const char *attrs_get(const struct attrs *attrs, const char *key);

/* Sets one key; a NULL value removes it. */
const struct attrs *attrs_with(struct store *store, const struct attrs *attrs, const char *key,
                               const char *value);

/* first wins a conflict. */
const struct attrs *attrs_merge(struct store *store, const struct attrs *first,
                                const struct attrs *second);

/* The content of a string, or the JSON of any other value, as an atom. NULL for NULL. */
const char *attr_text(struct store *store, const char *value);

/* The unit of a pool with these attributes, as an atom; NULL if it has none. */
const char *attrs_unit(struct store *store, const struct attrs *attrs);

/* False unless value is a whole number, or a string that is one. */
bool attr_unsigned(const char *value, uint64_t *number);

const char *attr_value_read(struct store *store, struct json *json);
struct attr attr_read(struct store *store, struct json *json, struct text key);
const struct attrs *attrs_read(struct store *store, struct json *json);

/* Writes the members of an object, and the whole object. */
void put_attr_members(struct buffer *out, const struct attrs *attrs);
void put_attrs(struct buffer *out, const struct attrs *attrs);

/* A set of names is kept as a map whose values are all true, and is written as an array. */
const struct attrs *names_with(struct store *store, const struct attrs *names, const char *name);
void put_names(struct buffer *out, const struct attrs *names);

#endif
