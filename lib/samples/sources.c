#include "samples/source.h"

const struct counter_source *const counter_sources[] = {
    NULL,
};
