/* What the library asks of any program that links it. */
#include "base/memory.h"

#include <stdlib.h>

_Noreturn void memory_exhausted(void)
{
    abort();
}
