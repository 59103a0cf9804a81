/* cmocka, after the headers that it needs and does not include. */
#ifndef RSETS_T_UNIT_H
#define RSETS_T_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* Set-up and teardown for a group whose state is a store. */
int open_store(void **state);
int close_store(void **state);

/* A number below the bound, from a sequence that the seed decides. */
uint64_t draw(uint64_t *seed, uint64_t below);

#endif
