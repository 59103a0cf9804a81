/* Which digits of a host's name are its number. They are the last ones, except in n10000-x1 and
 * n7-ib0, where one or two digits follow a long number or the word for an interface.
 *
 * A name alone must decide, so that a host has one family however it was listed. No rule then keeps
 * both n[1-9]-x1 and n1-x[1-9] whole. This one bounds the harm of a wrong choice: a range of the
 * last digits costs about 100 names, and one before a suffix such as -x1 about 10,000.
 *
 * That only saves room: a set orders all names by their last digits, and a list folds by them. But
 * hostlist_sort goes by family, so only put_sorted_hosts lets n1-ib1 follow n1-ib0. */
#ifndef RSETS_BASE_HOST_NUMBER_H
#define RSETS_BASE_HOST_NUMBER_H

#include "base/hostlist.h"
#include "base/limits.h"

/* The number's place in the name. Empty if there is none. */
struct text host_digits(struct text name);

bool family_has_later_digits(const struct family *family);

/* What stands before the last digits in the family's first name without padding. */
const char *family_lead(const struct family *family, char room[LIMIT_HOST_NAME + 1]);

/* The host with its last digits for a number. Such a span serves only to order and fold names: it
 * does not equal the same host's from host_parse. */
struct span host_by_last_digits(struct store *store, const struct family *family, uint64_t number);

#endif
