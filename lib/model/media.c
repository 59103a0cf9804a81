#include "model/media.h"

#include "base/text.h"

#include <fnmatch.h>

static bool matches_any(const char *text, const char *const *patterns, size_t count)
{
    for (size_t i = 0; text && i < count; i++)
        if (fnmatch(patterns[i], text, FNM_CASEFOLD) == 0)
            return true;
    return false;
}

bool is_virtual_medium(const char *name, const char *model, const char *size)
{
    static const char *const names[] = {"loop[0-9]*", "zram[0-9]*",   "ram[0-9]*",
                                        "sr[0-9]*",   "fd[0-9]*",     "dm-*",
                                        "md[0-9]*",   "[nr]bd[0-9]*", "zd[0-9]*"};
    /* "Virtual disk" is no sign: that is what RAID controllers and hypervisors call real ones. */
    static const char *const models[] = {"*floppy*",     "*cdrom*",        "virtual?cd*",
                                         "virtual?dvd*", "virtual?hdisk*", "virtual?media*",
                                         "file-*gadget*"};

    if (string_is(size, "0"))
        return true;
    return matches_any(name, names, COUNT_OF(names)) ||
           matches_any(model, models, COUNT_OF(models));
}
