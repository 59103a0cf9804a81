/* YAML as another spelling of JSON, through libyaml. */
#ifndef RSETS_IO_YAML_JSON_H
#define RSETS_IO_YAML_JSON_H

#include "io/value.h"

/* Calls each with the JSON for each document of text. The places of errors, collected ones too,
 * are turned from offsets in the JSON into offsets in text. */
bool yaml_each(struct text text, bool (*each)(void *context, struct text json, struct error *err),
               void *context, struct error *err);

/* Writes one document, starting with "---". */
void put_yaml(struct buffer *out, const struct value *value);

#endif
