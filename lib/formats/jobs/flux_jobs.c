#include "formats/format.h"

const struct format format_flux_jobs = {
    .name = "flux-jobs",
    .summary = "flux jobs --json",
    .input = INPUT_JSON,
};
