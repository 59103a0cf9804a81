/* What the files of this folder share. Each source is read into a partial shape, which is either
 * a node by itself or is attached to the shapes of others. */
#ifndef RSETS_FORMATS_MEASURED_H
#define RSETS_FORMATS_MEASURED_H

#include "formats/format.h"

enum measured_kind {
    MEASURED_PATHS, /* edges of one type and name, between resources whose ids are OS indexes */
    MEASURED_GPU,   /* gpu 0 and its inside */
    MEASURED_QPU,   /* qpu 0 and its inside */
};

/* Where the document first names a resource. */
struct mention {
    const char *type;
    size_t offset;
    uint32_t os;
};

/* It lives in the store. */
struct measured {
    enum measured_kind kind;
    const struct shape *shape;
    const struct mention *mentions; /* for paths: each end, in the document's order */
    size_t mention_count;
};

typedef bool measured_reader(struct store *store, const struct document *document,
                             struct measured *measured, struct error *err);

measured_reader caps_numa_read, cccbench_read, mt4g_json_read, mt4g_csv_read, iqm_read;

bool caps_numa_recognises(const struct document *document);
bool cccbench_recognises(const struct document *document);
bool mt4g_json_recognises(const struct document *document);
bool mt4g_csv_recognises(const struct document *document);
bool iqm_recognises(const struct document *document);

/* As measurements_attach, for a document that has been read. */
const struct rset *measured_attach(struct store *store, const struct rset *set,
                                   const struct rset *selected, const struct measured *measured,
                                   struct error *err);

/* A figure that is not negative. The error has what, and is placed at offset. */
bool figure_parse(struct text text, struct text what, size_t offset, double *figure,
                  struct error *err);

/* A whole number from least to most, likewise. */
bool whole_parse(struct text text, struct text what, size_t offset, uint32_t least, uint32_t most,
                 uint32_t *whole, struct error *err);

#endif
