#include "jobs/simulate/replay.h"

static struct sim_machine *make_machine(const struct workload *workload,
                                        const struct machine_spec *spec, const struct site *site,
                                        const struct trace *trace, const struct job_list *slots,
                                        struct error *err)
{
    struct sim_machine *machine;

    if (!spec->cluster) {
        machine = pool_machine_create(trace->cores, trace->gpus, slots);
        machine->nodes = trace->nodes;
        return machine;
    }
    machine = cluster_machine_create(spec->store, spec->cluster, spec->cpus_are, site, workload,
                                     slots, err);
    if (!machine)
        error_prefix(err, "%s: ", spec->cluster_name);
    return machine;
}

bool replay_workload(const struct workload *workload, const struct machine_spec *spec,
                     const struct simulation_rules *rules, struct trace *trace, replayed_fn *take,
                     void *context, struct error *err)
{
    SCOPED struct job_list slots = {0};
    struct sim_machine *machine = make_machine(workload, spec, rules->site, trace, &slots, err);

    if (!machine)
        return false;
    trace->cores = machine->cores;
    trace->nodes = machine->nodes;
    trace->gpus = machine->gpus;
    const bool ok = simulate(workload, &slots, machine, rules, take, context, err);

    machine->ops->destroy(machine);
    return ok;
}
