#include "formats/format.h"

const struct format format_dot = {
    .name = "dot",
    .summary = "the graph, for Graphviz",
    .input = INPUT_TEXT,
};
