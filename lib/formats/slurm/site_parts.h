/* What the files that implement site_read.h share. Errors have no place, unless it is said. */
#ifndef RSETS_FORMATS_SLURM_SITE_PARTS_H
#define RSETS_FORMATS_SLURM_SITE_PARTS_H

#include "formats/slurm/conf_lines.h"
#include "formats/slurm/site_read.h"
#include "formats/slurm/site_table.h"

#define RESERVATION_OPENER "ReservationName="
#define WITHOUT_QOS "the priorities and limits of QOS, without sacctmgr -P show qos"

/* An association, while its parent may be yet to come. */
struct association_draft {
    struct site_association association; /* its shares are UNKNOWN until a table gives them */
    const char *parent;                  /* of an account; NULL until a table gives it */
    bool is_listed, has_users;
    size_t place, depth; /* in the site; the depth is 0 until it is there */
};

struct indented_account {
    size_t indent;
    const char *name;
};

struct site_reader {
    struct site *site;
    struct wall_clock clock;
    struct map stretches; /* the outages and reservations, by name and start */
    bool has_past_reservations;

    VECTOR(struct association_draft) drafts;
    struct map draft_places, users_with_partitions;
    VECTOR(struct indented_account) path; /* from the root to the last account of a tree */
    size_t last_draft;
    bool has_association_limits;
};

/* site_values.c. Each leaves its result as it is if the text is unset. */

/* Minutes, or one of Slurm's durations, as seconds in whole minutes. UNLIMITED is INFINITY. */
bool site_parse_minutes(struct text text, double *seconds, struct error *err);

/* UNLIMITED is INFINITY. */
bool site_parse_number(struct text text, double *number, struct error *err);
bool site_parse_switch(struct text text, bool *is_on, struct error *err);

enum tres_meaning {
    TRES_AMOUNTS,         /* cpu=4,mem=8G */
    TRES_BILLING_WEIGHTS, /* CPU=1,Mem=0.25G */
    TRES_PRIORITY_WEIGHTS
};

/* Adds to the list. */
bool site_parse_tres(struct site *site, struct text text, enum tres_meaning meaning,
                     struct tres_amounts *list, struct error *err);

/* One value of a statement, and where it goes. Exactly one of the pointers is set. */
struct site_setting {
    const char *keys;
    double *number, *minutes;
    bool *is_on;
};

bool site_parse_settings(const struct statement *statement, const struct site_setting *settings,
                         size_t count, struct error *err);

/* A setting that a replay does not honour, unless it has one of the harmless values. */
struct site_omission {
    const char *key, *harmless, *what;
};

void site_omit_settings(struct site *site, const struct statement *statement,
                        const struct site_omission *omissions, size_t count);

struct flag_name {
    const char *names;
    unsigned flags;
};

/* The flags of a list with commas. Any other word is omitted, as a value of key. */
unsigned site_parse_flags(struct site *site, const char *key, struct text list,
                          const struct flag_name *names, size_t count);

/* site_settings.c. settings has all the keys of the configuration that stand by themselves. */
bool site_take_settings(struct site *site, const struct statement *settings, struct error *err);
void site_take_select(struct site *site, struct text parameters, struct site_select *select);

/* site_partitions.c. It follows the settings and the QOS. */
bool site_take_partition(struct site *site, const struct statement *settings,
                         const struct statements *list, const struct statement *line,
                         struct error *err);

/* site_added.c. Notes which added nodes the partition would have; list has the node sets. */
void site_take_membership(struct site *site, const struct statements *list,
                          const struct statement *line, struct site_partition *partition);

/* site_limits.c */

extern const struct site_usage_limits no_usage_limits;
extern const struct site_job_limits no_job_limits;

bool site_has_limit_column(const struct site_table *table);
bool site_take_association_limits(struct site *site, const struct site_table *table,
                                  struct site_association *association, struct error *err);

/* Each of these takes the table's current row. */
bool site_take_qos(struct site_reader *reader, const struct site_table *table, struct error *err);

/* site_associations.c */
bool site_take_association(struct site_reader *reader, const struct site_table *table,
                           struct error *err);
bool site_build_associations(struct site_reader *reader, struct error *err);

/* site_events.c */
bool site_take_event(struct site_reader *reader, const struct site_table *table, struct error *err);
bool site_take_past_reservation(struct site_reader *reader, const struct site_table *table,
                                struct error *err);

/* All of scontrol show reservation. Errors are placed. */
bool site_take_reservations(struct site_reader *reader, struct text text, struct error *err);

#endif
