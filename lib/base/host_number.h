/* Which digits of a host's name are its number. They are the last ones, except in n7-ib0 and
 * n7.dc1.example.org, where those belong to an interface or a domain that all hosts share.
 * That only saves room: sets and folded lists order and group all names by their last digits. */
#ifndef RSETS_BASE_HOST_NUMBER_H
#define RSETS_BASE_HOST_NUMBER_H

#include "base/hostlist.h"

/* The number's place in the name. Empty if there is none. */
struct text host_digits(struct text name);

bool family_has_later_digits(const struct family *family);

/* The host with its last digits for a number. Such a span serves only to order and fold names: it
 * does not equal the same host's from host_parse. */
struct span host_by_last_digits(struct store *store, const struct family *family, uint64_t number);

#endif
