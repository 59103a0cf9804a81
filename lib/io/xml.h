/* XML as a tree, read with expat. */
#ifndef RSETS_IO_XML_H
#define RSETS_IO_XML_H

#include "base/error.h"
#include "base/text.h"

struct xml {
    const char *name;
    const char **attributes; /* names and values in turn, then NULL */
    const char *text;        /* the character data directly inside */
    size_t offset;
    struct xml *child, *next;
};

/* Returns the root element, which lives in arena. Entity declarations are refused. */
struct xml *xml_parse(struct arena *arena, struct text text, struct error *err);

/* NULL if absent. */
const char *xml_attribute(const struct xml *element, const char *name);

/* Whether text is XML whose root element has this name. */
bool xml_root_is(struct text text, const char *name);

#define XML_CHILDREN(each, parent)                                                                 \
    for (const struct xml *each = (parent)->child; each; (each) = (each)->next)

/* Escapes text for content or a double-quoted attribute. What XML cannot hold shows as \xNN. */
void put_xml(struct buffer *out, struct text text);

/* Writes a space and name="value". */
void put_xml_attribute(struct buffer *out, const char *name, struct text value);

#endif
