#include "jobs/machine/cluster_ledger.h"

#include "sets/model/gpu_type.h"

#include <stdlib.h>

/* A fraction of a GPU is counted in so many parts, which hundredths and all up to 16 divide. */
enum { GPU_PARTS = 3603600 };

#define NO_GPU SIZE_MAX

/* What a booking has of one GPU of a node, or of its CPUs. */
struct claim {
    const struct booking *booking;
    const struct asked *asked;
    size_t gpu;
    double amount; /* of a GPU, at most 1 */
};

NAMED_VECTOR(claims, struct claim);

struct ledger {
    struct store *store;
    struct stock *stock;
    const struct amounts *sizes;
    size_t count, words;
    bool names_gpus, has_divided;
    struct claims *claims; /* by node */
    uint64_t *claimed;     /* bits: the nodes that have any */
    uint64_t *divided;     /* and those of which a reservation has a part */
    VECTOR(double) loads, peaks;
    struct gpu_grants grants;
};

struct ledger *ledger_create(struct stock *stock, const struct calendar *calendar, bool names_gpus)
{
    struct ledger *ledger = memory_array(1, sizeof *ledger);

    *ledger = (struct ledger){.store = store_create(), .stock = stock, .names_gpus = names_gpus};
    ledger->sizes = stock_sizes(stock, &ledger->count);
    ledger->words = ledger->count / WORD_BITS + 1;
    ledger->claims = store_array(ledger->store, ledger->count, sizeof *ledger->claims);
    ledger->claimed = store_array(ledger->store, ledger->words, sizeof *ledger->claimed);
    ledger->divided = store_array(ledger->store, ledger->words, sizeof *ledger->divided);
    ledger->has_divided = calendar && calendar_add_divided(calendar, ledger->divided);
    return ledger;
}

void ledger_destroy(struct ledger *ledger)
{
    for (size_t node = 0; node < ledger->count; node++)
        free(ledger->claims[node].at);
    free(ledger->loads.at);
    free(ledger->peaks.at);
    free(ledger->grants.at);
    store_destroy(ledger->store);
    free(ledger);
}

/* A job that takes whole nodes meets no other on them. */
static bool names_its_gpus(const struct ledger *ledger, const struct job_request *request)
{
    return ledger->names_gpus && !request->demand.whole_nodes &&
           (request->asked.total.gpus || asks_for_share(&request->asked));
}

bool ledger_needs_parts(const struct ledger *ledger, const struct job_request *request)
{
    if (ledger->has_divided && request->asked.reservation != SITE_NONE)
        return true;
    return request->asked.most_cpus || names_its_gpus(ledger, request);
}

bool ledger_concerns(const struct ledger *ledger, const struct job_request *request)
{
    return ledger->has_divided || ledger_needs_parts(ledger, request);
}

/* For each GPU of the layout, whether it is of one of the types. */
static const bool *gpus_of_types(struct ledger *ledger, const struct node_layout *layout,
                                 const char *types)
{
    static const char topic;
    const void *key[] = {layout, types};
    const bool *known = store_recall(ledger->store, &topic, key, sizeof key);

    if (known)
        return known;
    struct store *store = stock_store(ledger->stock);
    bool *serves = store_array(ledger->store, layout->gpu_count + 1, sizeof *serves);

    for (size_t i = 0; i < layout->gpu_count; i++) {
        serves[i] = !types;
        for (struct text rest = text_of(types ? types : ""), type;
             !serves[i] && text_split(&rest, ',', &type);)
            serves[i] = gpu_has_type(store, layout->node.profile, layout->gpus[i].index,
                                     atom(ledger->store, type));
    }
    store_remember(ledger->store, &topic, key, sizeof key, serves);
    return serves;
}

static struct share share_asked(const struct asked *asked, const struct layout_gpu *gpu)
{
    if (asked->shares)
        return share_make(asked->shares, LESSER(gpu->shares, LIMIT_SHARES), false);
    if (asked->fraction > 0)
        return share_in_lowest_terms((uint64_t)fmax(round(asked->fraction * GPU_PARTS), 1),
                                     GPU_PARTS);
    return SHARE_WHOLE;
}

/* How much of the GPU the job would take; more than 1 if it has not so many shares. */
static double amount_asked(const struct asked *asked, const struct layout_gpu *gpu)
{
    if (asked->shares)
        return gpu->shares ? (double)asked->shares / (double)gpu->shares : INFINITY;
    return asked->fraction > 0 ? fmax(round(asked->fraction * GPU_PARTS), 1) / GPU_PARTS : 1;
}

/* One job's view of one node for an interval. */
struct trial {
    struct ledger *ledger;
    const struct job_request *request;
    size_t node;
    double start, end;
};

/* After a load for each GPU come those of the CPUs of the job's partition, and of its reservation
 * or of no reservation. */
enum { OF_PARTITION, OF_RESERVATION, CPU_LOADS };

static void raise_peaks(const struct trial *trial, size_t gpus, double time)
{
    const struct asked *asked = &trial->request->asked;
    double *loads = trial->ledger->loads.at, *peaks = trial->ledger->peaks.at;

    memset(loads, 0, (gpus + CPU_LOADS) * sizeof *loads);
    VECTOR_EACH (const struct claim, claim, trial->ledger->claims[trial->node]) {
        if (claim->booking->start > time || claim->booking->end <= time)
            continue;
        if (claim->gpu != NO_GPU) {
            loads[claim->gpu] += claim->amount;
            continue;
        }
        if (claim->asked->partition == asked->partition)
            loads[gpus + OF_PARTITION] += claim->amount;
        if (claim->asked->reservation == asked->reservation)
            loads[gpus + OF_RESERVATION] += claim->amount;
    }
    for (size_t i = 0; i < gpus + CPU_LOADS; i++)
        peaks[i] = GREATER(peaks[i], loads[i]);
}

/* The greatest loads in the interval. They last until the next call. */
static const double *peaks_of(const struct trial *trial)
{
    struct ledger *ledger = trial->ledger;
    const size_t gpus = stock_layout(ledger->stock, trial->node)->gpu_count;
    double last = trial->start;

    RESERVE(ledger->loads, gpus + CPU_LOADS);
    RESERVE(ledger->peaks, gpus + CPU_LOADS);
    memset(ledger->peaks.at, 0, (gpus + CPU_LOADS) * sizeof *ledger->peaks.at);
    raise_peaks(trial, gpus, trial->start);
    VECTOR_EACH (const struct claim, claim, ledger->claims[trial->node]) {
        const double time = claim->booking->start;

        if (time > trial->start && time < trial->end && time != last)
            raise_peaks(trial, gpus, time);
        last = time;
    }
    return ledger->peaks.at;
}

/* The margin is for rounding: three thirds must fit. */
static bool has_room(double load, double amount)
{
    return load + amount <= 1 + 1e-9;
}

static bool has_gpus(const struct trial *trial, const double *peaks)
{
    const struct asked *asked = &trial->request->asked;
    const struct node_layout *layout = stock_layout(trial->ledger->stock, trial->node);
    uint64_t needed = LESSER(demand_largest_part(&trial->request->demand).gpus,
                             trial->ledger->sizes[trial->node].gpus);

    if (asks_for_share(asked))
        needed = 1;
    else if (!needed || (!layout->gpu_count && !asked->gpu_types))
        return true;
    const bool *serves = gpus_of_types(trial->ledger, layout, asked->gpu_types);

    for (size_t i = 0; needed && i < layout->gpu_count; i++)
        needed -= serves[i] && has_room(peaks[i], amount_asked(asked, &layout->gpus[i]));
    return !needed;
}

static double cpus_needed(const struct trial *trial)
{
    const struct demand *demand = &trial->request->demand;
    const uint64_t grain = demand->grains ? demand->grains[trial->node] : 1;
    const uint64_t cpus =
        LESSER(demand_largest_part(demand).cpus, trial->ledger->sizes[trial->node].cpus);
    const uint64_t grains = (cpus + grain - 1) / grain;

    return (double)(grains * grain);
}

/* How many of the node's CPUs are for the job's reservation, or for the jobs of none. */
static double cpus_of_reservation(const struct trial *trial, const struct stretches *partial)
{
    double cpus = (double)trial->ledger->sizes[trial->node].cpus;

    for (size_t i = 0; i < partial->len; i++) {
        if (!bit_is_set(partial->at[i]->nodes, trial->node))
            continue;
        if (partial->at[i]->name == trial->request->asked.reservation)
            return (double)partial->at[i]->cpus;
        cpus -= (double)partial->at[i]->cpus;
    }
    return cpus;
}

static bool fits(const struct trial *trial, const struct stretches *partial)
{
    const double *peaks = peaks_of(trial);
    const double *cpus = peaks + stock_layout(trial->ledger->stock, trial->node)->gpu_count;
    const uint64_t most = trial->request->asked.most_cpus;

    if (most && cpus[OF_PARTITION] + cpus_needed(trial) > (double)most)
        return false;
    if (partial->len && bit_is_set(trial->ledger->divided, trial->node)) {
        const double allowed = cpus_of_reservation(trial, partial);

        if (allowed < (double)trial->ledger->sizes[trial->node].cpus &&
            cpus[OF_RESERVATION] + cpus_needed(trial) > allowed)
            return false;
    }
    return has_gpus(trial, peaks);
}

void ledger_keep_able(struct ledger *ledger, const struct job_request *request,
                      const struct stretches *partial, uint64_t *nodes)
{
    struct trial trial = {ledger, request, 0, INFINITY, INFINITY};

    for (; trial.node < ledger->count; trial.node++)
        if (bit_is_set(nodes, trial.node) && !fits(&trial, partial))
            bit_clear(nodes, trial.node);
}

static double first_end(const struct trial *trial)
{
    double first = INFINITY;

    VECTOR_EACH (const struct claim, claim, trial->ledger->claims[trial->node])
        if (claim->booking->end > trial->start)
            first = LESSER(first, claim->booking->end);
    return first;
}

double ledger_keep_free(struct ledger *ledger, const struct job_request *request, double start,
                        double end, const struct stretches *partial, uint64_t *nodes)
{
    struct trial trial = {ledger, request, 0, start, end};
    double gain = INFINITY;

    for (size_t word = 0; word < ledger->words; word++) {
        const uint64_t divided = partial->len ? ledger->divided[word] : 0;

        for (uint64_t bits = nodes[word] & (ledger->claimed[word] | divided); bits;
             bits &= bits - 1) {
            trial.node = word * WORD_BITS + (size_t)__builtin_ctzll(bits);
            if (fits(&trial, partial))
                continue;
            bit_clear(nodes, trial.node);
            gain = fmin(gain, first_end(&trial));
        }
    }
    return gain;
}

static void claim(struct ledger *ledger, size_t node, struct claim claim)
{
    PUSH(ledger->claims[node], claim);
    bit_set(ledger->claimed, node);
}

/* A share goes to the fullest GPU that has room, so that others stay whole. */
static void claim_gpus(const struct trial *trial, const struct booking *booking, uint64_t count)
{
    const struct asked *asked = &trial->request->asked;
    const struct node_layout *layout = stock_layout(trial->ledger->stock, trial->node);
    const bool *serves = gpus_of_types(trial->ledger, layout, asked->gpu_types);

    peaks_of(trial);
    for (double *peaks = trial->ledger->peaks.at; count; count--) {
        size_t best = NO_GPU;

        for (size_t i = 0; i < layout->gpu_count; i++)
            if (serves[i] && has_room(peaks[i], amount_asked(asked, &layout->gpus[i])) &&
                (best == NO_GPU || peaks[i] > peaks[best]))
                best = i;
        if (best == NO_GPU)
            return;
        const double amount = amount_asked(asked, &layout->gpus[best]);

        peaks[best] += amount;
        claim(trial->ledger, trial->node, (struct claim){booking, asked, best, amount});
    }
}

void ledger_add(struct ledger *ledger, const struct job_request *request,
                const struct booking *booking)
{
    const struct asked *asked = &request->asked;

    if (!ledger_concerns(ledger, request))
        return;
    ARRAY_EACH (const struct node_part, part, booking->parts, booking->count) {
        const struct trial trial = {ledger, request, part->node, booking->start, booking->end};

        if (names_its_gpus(ledger, request))
            claim_gpus(&trial, booking, part->amounts.gpus + asks_for_share(asked));
        if (asked->most_cpus || bit_is_set(ledger->divided, part->node))
            claim(ledger, part->node,
                  (struct claim){booking, asked, NO_GPU, (double)part->amounts.cpus});
    }
}

void ledger_remove(struct ledger *ledger, const struct job_request *request,
                   const struct booking *booking)
{
    if (!ledger_concerns(ledger, request))
        return;
    ARRAY_EACH (const struct node_part, part, booking->parts, booking->count) {
        struct claims *claims = &ledger->claims[part->node];
        size_t kept = 0;

        for (size_t i = 0; i < claims->len; i++)
            if (claims->at[i].booking != booking)
                claims->at[kept++] = claims->at[i];
        claims->len = kept;
        if (!kept)
            bit_clear(ledger->claimed, part->node);
    }
}

const struct gpu_grants *ledger_grants(struct ledger *ledger, const struct booking *booking)
{
    ledger->grants.len = 0;
    for (size_t i = 0; ledger->names_gpus && i < booking->count; i++) {
        const size_t node = booking->parts[i].node;
        const struct layout_gpu *gpus = stock_layout(ledger->stock, node)->gpus;

        VECTOR_EACH (const struct claim, claim, ledger->claims[node]) {
            if (claim->booking != booking || claim->gpu == NO_GPU)
                continue;
            PUSH(ledger->grants, (struct gpu_grant){node, claim->gpu,
                                                    share_asked(claim->asked, &gpus[claim->gpu])});
        }
    }
    return &ledger->grants;
}
