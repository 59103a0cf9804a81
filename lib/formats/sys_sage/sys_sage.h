/* sys-sage's XML. What a set says and sys-sage has no field for goes in hints: Attribute elements
 * whose names start with "rsets.". A hint is written only where reading would go wrong without it.
 */
#ifndef RSETS_FORMATS_SYS_SAGE_H
#define RSETS_FORMATS_SYS_SAGE_H

#include "formats/format.h"
#include "io/xml.h"

/* Our attributes for an id that the model has no place for, and for the number of a relation's
 * components where that is less than an edge's two. */
#define SAGE_ID "sys_sage_id"
#define SAGE_ENDS "sys_sage_ends"

enum sage_kind {
    SAGE_STRING,
    SAGE_INTEGER,
    SAGE_AMOUNT, /* an integer; unknown if negative */
    SAGE_REAL,
    SAGE_MEASURE, /* a real; unknown unless positive */
};

/* An XML attribute of a component or relation, and the key of ours that holds it. */
struct sage_field {
    const char *name, *key;
    enum sage_kind kind;
};

/* What one of our types is in sys-sage. */
struct sage_class {
    const char *type, *element;
    const char *name;                /* what sys-sage calls each one; NULL for the type */
    const struct sage_field *fields; /* ends with a NULL name */
    const char *code;                /* the first field's value, where that tells types apart */
};

/* A type that sys-sage lacks gets the nearest class. */
const struct sage_class *sage_component_class(const char *type);
const struct sage_class *sage_relation_class(const char *type, size_t ends);

/* code may be NULL, and element may be of either dialect. NULL for an unknown element. */
const struct sage_class *sage_component_named(const char *element, const char *code);
const struct sage_class *sage_relation_named(const char *element, const char *code);

/* The type, as an atom, that a component has unless a hint says otherwise. */
const char *sage_type(struct store *store, const struct sage_class *class, bool in_gpu,
                      bool has_children);

/* False for the classes of a topology, a node and a relation. */
bool sage_is_resource(const struct sage_class *class);

/* Whether the type's size is that of the memory pools directly within it. */
bool sage_is_domain(const char *type);

static inline const char *sage_usual_name(const struct sage_class *class, const char *type)
{
    return class->name ? class->name : type;
}

/* The value of a field, as either dialect spells its name. NULL if absent. */
const char *sage_field_text(const struct xml *element, const char *name);

/* The hint that an element is, without its prefix; else NULL. */
const char *sage_hint_name(const struct xml *element);

/* The value of the element's first such hint. NULL if absent. */
const char *sage_hint(const struct xml *element, const char *name);

/* Reads fields and Attribute elements, but not a component's id, name and addr, nor a relation's
 * ends and direction. */
bool sage_attrs_read(struct store *store, const struct xml *element, const struct sage_class *class,
                     const struct attrs **attrs, struct error *err);

/* The value of an Attribute that has no mark of ours. */
const char *sage_plain_value(struct store *store, struct text text);
bool sage_attribute_value(struct store *store, const struct xml *attribute, const char **value,
                          struct error *err);

/* The key of ours for such an Attribute, as an atom. It has a prefix where it would be taken for a
 * field. */
#define SAGE_PREFIX "attribute."
const char *sage_attribute_key(struct store *store, const struct sage_class *class,
                               const char *name);

/* Writes the class's fields, and returns the attributes that they do not say in full. */
const struct attrs *put_sage_fields(struct store *store, struct buffer *out,
                                    const struct sage_class *class, const struct attrs *attrs);
void put_sage_attributes(struct store *store, struct buffer *out, const struct sage_class *class,
                         const struct attrs *attrs, unsigned depth);
void put_sage_hint(struct buffer *out, const char *name, const char *value, unsigned depth);

/* An element is put_sage_start, its XML attributes, put_sage_body, its children and put_sage_end,
 * which takes what put_sage_body returned. */
void put_sage_start(struct buffer *out, const char *element, unsigned depth);
size_t put_sage_body(struct buffer *out);
void put_sage_end(struct buffer *out, const char *element, size_t body, unsigned depth);

bool sage_read(struct reading *reading, const struct document *document, struct error *err);
bool sage_write(const struct writing *writing, const struct rset *set, struct buffer *out,
                struct error *err);

#endif
