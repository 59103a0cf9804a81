#include "samples/source.h"

const struct counter_source *const counter_sources[] = {
    &cpu_source,
    &load_source,
    &memory_source,
    NULL,
};
