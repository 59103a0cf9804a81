#include "formats/format.h"

const struct format format_clustercockpit = {
    .name = "clustercockpit",
    .summary = "ClusterCockpit's cluster.json",
    .input = INPUT_JSON,
};
