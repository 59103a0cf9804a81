#include "jobs/workload/rounded_memory.h"

#include <math.h>
#include <stdbool.h>

#define MIB 0x1p20
#define GIB 0x1p30
#define TIB 0x1p40

/* A reader may have rounded each node's figure again, to a MiB. */
static bool is_in_hundredths(double bytes, double unit)
{
    return bytes >= unit && fabs(remainder(bytes, unit / 100)) <= MIB;
}

/* A whole number of TiB is far more likely to be what a user typed. */
static double rounding_error(double bytes)
{
    if (is_in_hundredths(bytes, TIB) && fmod(bytes, TIB) > 0)
        return TIB / 200;
    return is_in_hundredths(bytes, GIB) ? GIB / 200 : 0;
}

double memory_before_rounding(double bytes, double nodes)
{
    nodes = fmax(nodes, 1);
    return bytes - fmax(rounding_error(bytes), nodes * rounding_error(bytes / nodes));
}
