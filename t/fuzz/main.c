/* libFuzzer's entry points. It leaves options that start with two dashes to us:
 *   --list         print the targets
 *   --target=NAME  the one to run
 *   --tell         say of each input whether the parser takes it, or else why not
 *   --by-outcome   keep the inputs that the parser takes, and not those that reach new code */
#include "fuzz.h"

#include <pthread.h>
#include <sanitizer/common_interface_defs.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const struct target *target; /* NULL for a format */
static const struct format *format;
static bool by_outcome, tells;
static bool *child_reported; /* shared with children */
static uint8_t *coverage_start, *coverage_stop;
static uint8_t *child_coverage; /* a flag, then the children's counters; NULL by outcome */

__attribute__((used, section("__libfuzzer_extra_counters"))) static uint8_t outcomes[1 << 12];

void broken(const char *message, ...)
{
    va_list arguments;

    va_start(arguments, message);
    fputs("BROKEN: ", stderr);
    vfprintf(stderr, message, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    abort();
}

void expect_same(const char *what, struct text first, struct text second)
{
    EXPECT(text_equal(first, second), "%s changes when it is read back:\n%.*s\n%.*s", what,
           (int)first.len, first.at, (int)second.len, second.at);
}

void ignore_fault(void *context, struct error *err)
{
    (void)context;
    EXPECT(err->message[0], "a fault has no message");
}

void stop_overflow(void *place, uintptr_t base,
                   uintptr_t result) __asm__("__ubsan_handle_pointer_overflow_abort");
void judge_overflow(void *place, uintptr_t base,
                    uintptr_t result) __asm__("__wrap___ubsan_handle_pointer_overflow");

/* The end of an empty VECTOR is NULL + 0, which clang's UBSan objects to and gcc's allows. Any
 * other overflow of a pointer is fatal. */
void judge_overflow(void *place, uintptr_t base, uintptr_t result)
{
    if (base || result)
        stop_overflow(place, base, result);
}

static void note_report(void)
{
    *child_reported = true;
}

/* hwloc runs in a child, where its own crashes are expected and become errors. A sanitizer's report
 * there is a finding. */
static void prepare_child(void)
{
    static const int fatal[] = {SIGSEGV, SIGBUS, SIGABRT, SIGFPE};

    for (size_t i = 0; i < COUNT_OF(fatal); i++)
        (void)signal(fatal[i], SIG_DFL);
    __sanitizer_set_death_callback(note_report);
}

void watch_coverage(uint8_t *start,
                    uint8_t *stop) __asm__("__real___sanitizer_cov_8bit_counters_init");
void note_coverage(uint8_t *start,
                   uint8_t *stop) __asm__("__wrap___sanitizer_cov_8bit_counters_init");

/* Coverage follows addresses and the compiler's choices. What a parser takes does not, so a run
 * that is guided by that alone tries the same inputs everywhere. libFuzzer is therefore told of the
 * counters only once the options are known. */
void note_coverage(uint8_t *start, uint8_t *stop)
{
    coverage_start = start;
    coverage_stop = stop;
}

static void add_coverage(uint8_t *to, const uint8_t *from)
    __attribute__((no_sanitize("coverage", "address", "undefined")));

static void add_coverage(uint8_t *to, const uint8_t *from)
{
    for (ptrdiff_t i = 0; i < coverage_stop - coverage_start; i++)
        to[i] |= from[i];
}

_Noreturn void real_exit(int status) __asm__("__real__exit");
_Noreturn void hand_over_and_exit(int status) __asm__("__wrap__exit");

/* Discovery runs in a child, and what it reaches there should guide the run too. */
void hand_over_and_exit(int status)
{
    if (child_coverage) {
        add_coverage(child_coverage + 1, coverage_start);
        child_coverage[0] = true;
    }
    real_exit(status);
}

static void take_child_coverage(void)
{
    if (!child_coverage || !child_coverage[0])
        return;
    add_coverage(coverage_start, child_coverage + 1);
    memset(child_coverage, 0, (size_t)(coverage_stop - coverage_start) + 1);
}

static void *shared_memory(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    EXPECT(memory != MAP_FAILED, "cannot share memory");
    return memory;
}

/* With name NULL, prints them all. */
static void choose(const char *name)
{
    const struct target *const tables[] = {syntax_targets, language_targets, surrounding_targets};

    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        for (const struct target *row = tables[i]; row->name; row++) {
            if (!name)
                puts(row->name);
            else if (string_is(name, row->name))
                target = row;
        }
    }
    for (const struct format *const *row = formats; *row; row++) {
        if (!name && format_reads(*row))
            puts((*row)->name);
        else if (string_is(name, (*row)->name) && format_reads(*row))
            format = *row;
    }
}

int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
    for (int i = 1; i < *argc; i++) {
        const char *argument = (*argv)[i];

        if (string_is(argument, "--list")) {
            choose(NULL);
            exit(0);
        }
        if (text_starts(text_of(argument), "--target="))
            choose(strchr(argument, '=') + 1);
        by_outcome = by_outcome || string_is(argument, "--by-outcome");
        tells = tells || string_is(argument, "--tell");
    }
    if (!target && !format) {
        fputs("give --target=NAME; --list names them\n", stderr);
        exit(2);
    }
    if (!by_outcome) {
        watch_coverage(coverage_start, coverage_stop);
        child_coverage = shared_memory((size_t)(coverage_stop - coverage_start) + 1);
    }
    /* A zone whose clocks change, spelt so that it needs no zone files. */
    setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
    setenv("SLURMD_NODENAME", "n1", 1);
    tzset();
    child_reported = shared_memory(sizeof *child_reported);
    pthread_atfork(NULL, NULL, prepare_child);
    scratch_create();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED char *string = strndup((const char *)data, size);
    struct error err = {0};
    const struct trial trial = {
        {(const char *)data, size}, string, hash_bytes(data, size), store_create(), &err};

    scratch_enter();
    const bool taken = target ? target->run(&trial) : try_format(&trial, format);

    EXPECT(!*child_reported, "a sanitizer stopped the child that runs hwloc");
    if (tells && taken)
        puts("taken");
    else if (tells)
        printf("refused: %s\n", err.message);
    take_child_coverage();
    scratch_leave();
    store_destroy(trial.store);
    if (by_outcome)
        outcomes[trial.hash % sizeof outcomes] = taken;
    return 0;
}
