/* Functions of libraries that are loaded at run time. */
#ifndef RSETS_BASE_SYMBOL_H
#define RSETS_BASE_SYMBOL_H

#include <dlfcn.h>
#include <stdbool.h>
#include <string.h>

/* Sets the function pointer at function. ISO C has no cast to that from dlsym's result. */
static inline bool symbol_find(void *library, const char *name, void *function)
{
    void *symbol = dlsym(library, name);

    memcpy(function, (const void *)&symbol, sizeof symbol);
    return symbol;
}

#endif
