#include "jobs/trace.h"

const char *const omission_names[OMISSION_COUNT] = {"steps", "repeats", "parts"};

struct trace trace_blank(const char *name)
{
    return (struct trace){
        .name = name, .cores = UNKNOWN, .nodes = UNKNOWN, .gpus = UNKNOWN, .epoch = UNKNOWN};
}

bool trace_has(const struct trace *trace, enum job_need need, struct error *err)
{
    return !trace->lacks[need] || FAIL(err, "%s: %s", trace->name, trace->lacks[need]);
}
