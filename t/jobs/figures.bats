#!/usr/bin/env bats
# Figures that agree with the scheduler's: the window of a dump, the machine's size, and replays.
# shellcheck disable=SC2154  # helpers.bash sets top and data, and run sets stderr

load ../support/helpers

day=1773619200

setup() {
    common_setup
    need jq
    export TZ=UTC
}

# row ID STATE SUBMIT START END CPUS: a row of the file "dump", with times in hours from $day.
row() {
    [ -s dump ] || echo 'JobID|State|Submit|Start|End|Elapsed|NCPUS' >dump
    local end=$((day + $5 * 3600))
    [ "$2" != RUNNING ] || end=Unknown
    echo "$1|$2|$((day + $3 * 3600))|$((day + $4 * 3600))|$end|$(($5 - $4)):00:00|$6" >>dump
}

# Six of eight processors are busy in each hour of a day.
full_day() {
    for hour in $(seq 0 23); do
        row $((hour + 10)) COMPLETED "$hour" "$hour" $((hour + 1)) 6
    done
}

# job ID MEMBERS: adds a job of 100 seconds to the file "trace".
job() {
    echo "{\"rjob\":1,\"id\":\"$1\",\"submit\":0,\"runtime\":100,\"limit\":100,$2}" >>trace
}

site() {
    printf '%s\n' 'NodeName=a1 CPUs=4 Features=ib' 'NodeName=a2 CPUs=4 Features=ib,big' 'NodeName=g1 CPUs=4' \
        'PartitionName=cpu Nodes=a[1-2]' 'PartitionName=gpu Nodes=g1' 'PartitionName=all Nodes=a[1-2],g1' >slurm.conf
}

placed='jq -r "\"\(.id)@\(.start):\(.hosts)\"" | paste -sd" "'

@test "jobs that stick out of a dump at either end do not stretch its window" {
    full_day
    row 1 COMPLETED -300 -300 24 1
    row 2 COMPLETED 0 0 400 1
    is "[1,1,$((day + 3600)),$((day + 23 * 3600)),26]" \
        'rmetrics --procs 8 --json dump | jq -c "[.utilisation, .throughput, .window_start, .window_end, .jobs]"'
    is 1 'rconvert dump | rmetrics --procs 8 --json | jq .utilisation'
    is 1 'rmetrics --procs 8 dump | grep -c "measured from 2026-03-16T01:00:00 to 2026-03-16T23:00:00"'
}

@test "a day that a dump does not cover has no utilisation" {
    full_day
    row 1 COMPLETED -30 -30 24 2
    is '[["2026-03-14",null],["2026-03-16",1]]' \
        'rmetrics --procs 8 --by day --json dump | jq -c "[.groups[] | [.value, .utilisation]]"'
}

@test "either end of the window may be given, and the dump tells the other" {
    full_day
    row 1 COMPLETED -300 -300 400 2
    is "[1,$day]" 'rmetrics --procs 8 --since 2026-03-16 --json dump | jq -c "[.utilisation, .window_start]"'
    is "[1,$((day + 86400))]" 'rmetrics --procs 8 --until 2026-03-16 --json dump | jq -c "[.utilisation, .window_end]"'
}

@test "the window ends when the dump was taken, if a running job tells that" {
    full_day
    row 1 RUNNING 0 0 24 2
    is 1 'rmetrics --procs 8 --since 2026-03-16 --until 2026-03 --json dump | jq .utilisation'
}

@test "a replay of a dump is a whole trace" {
    full_day
    row 1 COMPLETED -24 -24 24 2
    is 0.625 'rsimulate --procs 8 dump | rmetrics --json | jq .utilisation'
}

@test "November's utilisation comes to sreport's hours" {
    need_data
    hours="rmetrics --procs 100 --since 2026-11 --until 2026-11 --by account --json $data/slurm/site/sacct-november.txt"
    each='jq -c "[., .groups[] | .utilisation * 100 * 720 | round]"'
    is '[4752,48,4704]' "$hours | $each"
    is '[504,24,480]' "$hours --resource gpus | $each"
}

@test "each node is counted in the CPUs that Slurm counts there, less the reserved ones" {
    shape='Sockets=2 CoresPerSocket=4 ThreadsPerCore=2'
    printf '%s\n' "NodeName=t1 $shape CPUs=16" "NodeName=k1 $shape CPUs=8" \
        "NodeName=r1 $shape CPUs=16 CoreSpecCount=2" >slurm.conf
    row 1 COMPLETED 0 0 1 8
    is 36 'rmetrics --cluster slurm.conf --json dump | jq .machine'
    is 36 'rsimulate --cluster slurm.conf dump 2>/dev/null | jq .machine.cores'
    is 44 'rmetrics --cluster slurm.conf --cpus-are threads --json dump | jq .machine'
    is 22 'rmetrics --cluster slurm.conf --cpus-are cores --json dump | jq .machine'
}

@test "a job gets whole sockets where Slurm counts those" {
    echo 'NodeName=s1 Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 CPUs=2' >slurm.conf
    job 1 '"cores":1,"nodes":1'
    is 2 'rsimulate --cluster slurm.conf trace | jq .machine.cores'
    is 4 'rsimulate --cluster slurm.conf trace | jq .set | rls --count core'
}

@test "a real node on which Slurm counts cores has 8 CPUs" {
    need_data
    row 1 COMPLETED 0 0 1 8
    is 8 "rmetrics --cluster $data/slurm/site/cores-as-cpus-node.txt --json dump | jq .machine"
}

@test "jobs wait for the GPUs that the trace gives the machine, with --procs too" {
    for id in 1 2 3; do job $id '"cores":1,"gpus":2,"machine":{"cores":8,"gpus":4}'; done
    is '0 0 100' 'rsimulate trace | jq .start | paste -sd" "'
    is '0 0 100' 'rsimulate --procs 64 trace | jq .start | paste -sd" "'
    job 4 '"cores":1,"gpus":5'
    is 1 'rsimulate trace 2>&1 | grep -c "job 4 can never fit: needs 5 GPUs of 4"'
}

@test "a replay says when it cannot honour GPUs" {
    job 1 '"cores":1,"gpus":2'
    is 1 'rsimulate --procs 8 trace 2>&1 | grep -c "1 of 1 jobs have GPUs and wait for none"'
}

@test "a job waits for its own partition, and for its features" {
    site
    job 1 '"cores":4,"partition":"gpu"'
    job 2 '"cores":4,"partition":"gpu"'
    job 3 '"cores":4,"partition":"all","constraints":"ib&big"'
    job 4 '"cores":4,"constraints":"old|big"'
    is '1@0:g1 2@100:g1 3@0:a2 4@100:a2' "rsimulate --cluster slurm.conf trace | $placed"
}

@test "a job's features come from sacct's Constraints" {
    site
    printf '%s\n' 'JobID|Constraints|State|Submit|Start|End|NNodes|NCPUS' \
        "1|old|big|COMPLETED|$day|$day|$((day + 9))|1|1" >dump
    is a2 'rsimulate --cluster slurm.conf dump 2>/dev/null | jq -r .hosts'
}

@test "a full partition holds up no job of another, under any policy" {
    site
    job 1 '"cores":8,"nodes":2,"partition":"cpu"'
    job 2 '"cores":8,"nodes":2,"partition":"cpu"'
    job 3 '"cores":4,"partition":"gpu"'
    for policy in fcfs easy justbf conservative; do
        is '1@0:a[1-2] 2@100:a[1-2] 3@0:g1' "rsimulate --policy $policy --cluster slurm.conf trace | $placed"
    done
}

@test "a job whose partition or features the cluster lacks is rejected by name" {
    site
    job 1 '"cores":1,"partition":"old"'
    job 2 '"cores":1,"partition":"gpu","constraints":"ib"'
    job 3 '"cores":5,"partition":"gpu"'
    rsimulate --cluster slurm.conf trace >out 2>said
    is 'rejected rejected rejected' 'jq -r .state out | paste -sd" "'
    grep -F 'job 1 can never fit: no node is in its partition, old' said
    grep -F 'job 2 can never fit: the cluster has no node in partition gpu with the features ib' said
    grep -F 'job 3 can never fit: the nodes in partition gpu (1) have too few' said
}

@test "a partition or constraint that cannot be honoured is named" {
    echo 'NodeName=n1 CPUs=4' >bare.conf
    job 7 '"cores":1,"partition":"cpu","constraints":"ib*2"'
    rsimulate --cluster bare.conf trace >out 2>said
    is n1 'jq -r .hosts out'
    grep -E 'any partition.*job 7, which asks for "cpu"' said
    grep -E 'any features, since the set names none.*job 7' said
    site
    is 1 'rsimulate --cluster slurm.conf trace 2>&1 | grep -c "only &, | and brackets are read.*job 7"'
}

@test "jobs are grouped by their type of GPU" {
    job 1 '"cores":1,"gpus":2,"gpu_type":"a100"'
    job 2 '"cores":1,"gpus":1,"gpu_type":"v100"'
    is '[["a100",200],["v100",100]]' \
        'rmetrics --by gpu_type --resource gpus --json trace | jq -c "[.groups[] | [.value, .area]]"'
}

@test "a job record counts a share as its fraction of a GPU" {
    echo '{"rset":1,"job":"1","starttime":10,"expiration":20,"nodes":[{"hosts":"n1","holds":{"core":"0"},"shares":{"gpu:0":"1/4"}}]}' >sized
    is '[0.25,{"gpu:0":"1/4"}]' 'rconvert --to rjob sized | jq -c "[.gpus, .set.nodes[0].shares]"'
    sed 's|1/4|1|' sized >unsized
    is '[null,{"gpu:0":"1"}]' 'rconvert --to rjob unsized | jq -c "[.gpus, .set.nodes[0].shares]"'
}

@test "a group by a list attribute has a row for each item" {
    site
    groups='jq -c "[.groups[] | [.value, .totals.node]]"'
    is '[["all",3],["cpu",2],["gpu",1]]' "rmetrics --by partition --json slurm.conf | $groups"
    is '[["big",1],["ib",2],[null,1]]' "rmetrics --by features --json slurm.conf | $groups"
    is 2 'rsplit --by attr:partition slurm.conf | wc -l'
}

@test "jobs that were submitted at once are measured until the last has ended" {
    row 1 FAILED 0 0 1 8
    row 2 COMPLETED 0 1 20 4
    row 3 COMPLETED 2 20 40 4
    is "[0.5125,$day,$((day + 40 * 3600))]" \
        'rmetrics --procs 8 --json dump | jq -c "[.utilisation, .window_start, .window_end]"'
}

@test "a sparse dump is not measured over the gap between its jobs" {
    row 1 COMPLETED 0 0 10 8
    row 2 COMPLETED 15 15 20 8
    is 0.75 'rmetrics --procs 8 --json dump | jq .utilisation'
}

@test "the jobs of a PBS queue without nodes of its own run on the nodes that are in no queue" {
    printf '%s\n     state = free\n     resources_available.ncpus = 4\n     %s\n\n' \
        g1 'queue = gpu' n1 'ntype = PBS' >nodes
    job 1 '"cores":4,"partition":"workq"'
    job 2 '"cores":4,"partition":"workq"'
    job 3 '"cores":4,"partition":"gpu"'
    is '1@0:n1 2@100:n1 3@0:g1' "rsimulate --cluster nodes trace 2>warnings | $placed"
    is 1 'grep -c "2 of 3 jobs run on the nodes that are in no partition" warnings'
}

@test "a job with a share of a GPU is replayed on a GPU" {
    printf '%s\n' 'NodeName=c1 CPUs=4' 'NodeName=g1 CPUs=4 Gres=gpu:1' >slurm.conf
    job 1 '"cores":1,"nodes":1,"gpus":0,"tres":"gres/shard=1"'
    job 2 '"cores":1,"nodes":1,"gpus":0,"tres":"gres/mps=50"'
    job 3 '"cores":4,"nodes":1,"gpus":0,"tres":"license/mps=1"'
    is '1@0:g1 2@100:g1 3@0:c1' "rsimulate --cluster slurm.conf trace 2>warnings | $placed"
}
