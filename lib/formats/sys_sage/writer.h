/* What the writers of the document and of its nodes share. */
#ifndef RSETS_FORMATS_SYS_SAGE_WRITER_H
#define RSETS_FORMATS_SYS_SAGE_WRITER_H

#include "formats/sys_sage/sys_sage.h"

/* A shared resource or a run, and the shared resource that it is written in. */
struct member {
    size_t parent; /* shared_count for none */
    size_t index;  /* runs follow the shared resources */
};

struct writer {
    struct store *store;
    const struct rset *set;
    struct buffer *out;
    struct map ends;     /* from an end of one of the set's edges to its place in end_addrs */
    uint64_t *end_addrs; /* 0 until it is written */
    uint64_t last_addr;
    VECTOR(struct member) members; /* by parent */
    size_t *first_member;          /* for each parent */
    const struct writing *writing;

    /* Relations follow all components. Until then, each node that has some leaves its shape, and
     * the address of each end of each edge of that. */
    VECTOR(const struct shape *) joined_shapes;
    VECTOR(uint64_t) joined_addrs;
};

struct element {
    const struct sage_class *class;
    const char *type, *name;
    const struct attrs *attrs;
    const struct attrs *hidden; /* written as Attribute elements, though a field has their key */
    int64_t id;
    struct end end;
    bool in_gpu, has_children;
    unsigned depth;
    uint64_t body; /* where it starts, as writing_position counts */
};

uint64_t *sage_end_addr(const struct writer *w, const struct end *end);

const char *sage_number_text(struct store *store, uint64_t number);

/* Writes the start tag and the attributes, and returns the address. */
uint64_t sage_open_component(struct writer *w, struct element *e);

void sage_close_component(struct writer *w, const struct element *e);

void put_sage_other_parents(struct writer *w, const struct attrs *within, unsigned depth);

bool put_sage_run(struct writer *w, const struct run *run, unsigned depth, struct error *err);

#endif
