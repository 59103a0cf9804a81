#include "formats/format.h"

const struct format format_clustercockpit_job = {
    .name = "clustercockpit-job",
    .summary = "ClusterCockpit's meta.json",
    .input = INPUT_JSON,
};
