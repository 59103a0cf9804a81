#include "formats/format.h"

bool writing_fits(const struct writing *writing, uint64_t bytes, struct error *err)
{
    return !writing->size_limit || bytes <= writing->size_limit ||
           FAIL(err, "the result would be too large to read back; raise the limit with --max-size");
}
