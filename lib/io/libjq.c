#include "io/libjq.h"

#include "base/symbol.h"

#define FIND(name) found = found && symbol_find(library, #name, (void *)&lib->name);

bool libjq_load(struct libjq *lib, struct error *err)
{
    void *library = dlopen("libjq.so.1", RTLD_LAZY | RTLD_LOCAL);
    bool found = library;

    LIBJQ_FUNCTIONS(FIND)
    return found || FAIL(err, "%s; install jq 1.6 or later", dlerror());
}
