/* Pictures of a set. */
#ifndef RSETS_SETS_REPORT_SVG_H
#define RSETS_SETS_REPORT_SVG_H

#include "io/output.h"
#include "sets/model/rset.h"
#include "sets/model/view.h"

/* Appends one SVG document of the set's topology and fabric. */
bool put_svg(struct store *store, struct output *output, const struct rset *set, bool unfold,
             struct error *err);

/* Appends one SVG document of how much of each of the cluster's nodes the sets hold together. */
bool put_occupancy(struct store *store, struct buffer *out, const struct rset *const *sets,
                   size_t count, const struct rset *cluster, struct error *err);

/* Whether the sets, or their slots, divide described hosts among several ranks. */
bool sets_are_ranks(struct store *store, const struct rset *const *sets, size_t count);

/* Appends one SVG document of what each rank holds. */
bool put_svg_ranks(struct store *store, struct buffer *out, const struct rset *const *sets,
                   size_t count, struct error *err);

/* For the files that implement the above. Lengths are in pixels, and y is a text's top. */
#define SVG_UNAVAILABLE "#a6a6a6"

enum { SVG_CHAR = 8, SVG_LINE = 16, SVG_GAP = 8, SVG_ROW_WIDTH = 1100 };

struct svg_extent {
    size_t width, height;
};

void svg_document(struct buffer *out, size_t width, size_t height, struct text body);
void svg_rect(struct buffer *out, size_t x, size_t y, size_t width, size_t height,
              const char *fill);
void svg_text(struct buffer *out, size_t x, size_t y, struct text text);
void svg_box(struct buffer *out, size_t x, size_t y, struct svg_extent size, const char *fill);
const char *svg_fill_of(const char *type);

/* These draw beneath what size covers, and make it grow. The links are those among the view's GPUs,
 * if there are any. fills has a colour for each resource, or is NULL. */
void svg_add_line(struct buffer *out, struct text line, struct svg_extent *size);
void svg_add_links(struct store *store, struct buffer *out, const struct view *view,
                   struct text title, const char *const *fills, struct svg_extent *size);

/* The same for the set's fabric, which must have a switch. */
void svg_add_fabric(struct store *store, struct buffer *out, const struct rset *set, bool unfold,
                    struct svg_extent *size);

#endif
