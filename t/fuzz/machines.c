/* Bundles of what the kernel shows in /sys and /proc. */
#include "fuzz.h"
#include "hardware/discover.h"
#include "hardware/kernel_log.h"
#include "hardware/other_process.h"
#include "hardware/processes.h"

/* hwloc reads these, and is not under test. */
static const char one_core[] = "==> sys/devices/system/cpu/online <==\n0\n"
                               "==> sys/devices/system/cpu/cpu0/topology/thread_siblings <==\n1\n"
                               "==> sys/devices/system/cpu/cpu0/topology/core_siblings <==\n1\n"
                               "==> proc/cpuinfo <==\n"
                               "==> proc/hwloc-nofile-info <==\nHostName: n1\n";

bool try_sysfs(const struct trial *trial)
{
    const struct discovery discovery = {.input = ".", .extent = EXTENT_ALL, .health = true};

    scratch_unpack(trial->text);
    scratch_unpack(text_of(one_core));
    const struct rset *set = discover(trial->store, &discovery, trial->err);

    EXPECT(set || !text_starts(text_of(trial->err->message), "discovery failed"), "%s",
           trial->err->message);
    if (set)
        check_set(trial, set);
    return set;
}

bool try_processes(const struct trial *trial)
{
    SCOPED struct processes processes = {0};
    struct other_process other;

    scratch_unpack(trial->text);
    struct kernel_log log = kernel_log_read(trial->store, ".", "NVRM:", 60);

    memory_release(&log.messages);
    processes_read(trial->store, ".", &processes);
    processes_services(trial->store, &processes);
    EXPECT(processes_count_strays(trial->store, &processes) <= processes.len,
           "there are more strays than processes");
    return other_process_read(trial->store, 7, &other, trial->err);
}
