/* Host names, kept as ranges so that a million of them cost what one does. */
#ifndef RSETS_BASE_HOSTLIST_H
#define RSETS_BASE_HOSTLIST_H

#include "base/error.h"
#include "base/store.h"

/* A name is a family and a number (base/host_number.h). The width is exact, so n7, n07 and
 * n10 can never be confused. A name without a number has width 0. Interned. */
struct family {
    const char *prefix, *suffix;
    size_t width;
};

struct span {
    const struct family *family;
    uint64_t first, count;
};

/* In order, and with any repeats. */
NAMED_VECTOR(hostlist, struct span);

/* Whose parser is to read a folded list. */
enum dialect { DIALECT_FLUX, DIALECT_SLURM, DIALECT_CLUSTERSHELL, DIALECT_CLUSTERCOCKPIT };

/* One name. Fails unless it is printable ASCII without spaces, brackets and commas. */
bool host_parse(struct store *store, struct text name, struct span *host, struct error *err);

/* Appends the names of a list in the syntax of Flux, Slurm, pdsh or ClusterShell. */
bool hostlist_parse(struct store *store, struct text text, struct hostlist *list,
                    struct error *err);

void hostlist_add(struct hostlist *list, struct span span);
uint64_t hostlist_count(const struct hostlist *list);

/* Natural order: by prefix, suffix, width and number. */
int family_compare(const struct family *a, const struct family *b);

/* Sorts the list and removes repeats. */
void hostlist_sort(struct hostlist *list);

/* Whether a sorted list has the first host of span. Lowers span->count to the number of hosts
 * that have the same answer. */
bool hostlist_probe(const struct hostlist *sorted, struct span *span);

void put_host(struct buffer *out, const struct family *family, uint64_t number);

/* Folds the list, keeping its order, into a form that the dialect's parser reads back. */
void put_hostlist(struct buffer *out, const struct hostlist *list, enum dialect dialect);

/* Sorts the list, and folds it in the order in which a set has its hosts. */
void put_sorted_hosts(struct buffer *out, struct hostlist *list, enum dialect dialect);

/* Fails if the list has a name that the dialect's parser would refuse or misread. */
bool hostlist_check(const struct hostlist *list, enum dialect dialect, struct error *err);
bool dialect_parse(const char *name, enum dialect *dialect, struct error *err);

/* The most digits that count as a name's number, and the operators of ClusterShell. */
enum { HOST_DIGITS = 18 };
#define HOST_OPERATORS "!&^"

uint64_t power_of_ten(size_t exponent);
size_t decimal_digits(uint64_t number);

#endif
