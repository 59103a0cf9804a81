#include "formats/format.h"

const struct format format_jgf = {
    .name = "jgf",
    .summary = "Fluxion's JSON graph (RFC 40), bare",
    .input = INPUT_JSON,
};

const struct format format_flux_jgf = {
    .name = "flux-jgf",
    .summary = "an R with the graph as its scheduling key",
    .input = INPUT_JSON,
};
