#!/usr/bin/env bats
# ralloc --explain on listings. t/live/explain_live.bats sets it against a real Slurm.
# shellcheck disable=SC2154,SC2030,SC2031  # helpers sets data; run sets output for its caller

load ../support/helpers

# node NAME STATE FEATURES GRES: four cores of two threads, and 8000 MiB.
node() {
    echo "NodeName=$1 CoresPerSocket=4 CPUTot=8 AvailableFeatures=$3 Gres=$4 RealMemory=8000 Sockets=1 State=$2 ThreadsPerCore=2 Partitions=all"
}

# running ID HOST CPU_IDS MIB END [GRES [LICENSES]]
running() {
    echo "JobId=$1 JobName=x UserId=u(1) GroupId=g(1) JobState=RUNNING StartTime=2026-11-02T08:00:00 EndTime=2026-11-02T$5:00" \
        "NodeList=$2 Nodes=$2 CPU_IDs=$3 Mem=$4 GRES=${6-} MinCPUsNode=1 OverSubscribe=OK Licenses=${7:-(null)} Command=x"
}

# pending KEY=VALUE...: writes job 9, which is otherwise one task for an hour.
pending() {
    echo "JobId=9 JobName=x UserId=u(1) GroupId=g(1) JobState=PENDING $* Reason=Resources TimeLimit=01:00:00" \
        "SubmitTime=2026-11-02T09:00:00 Partition=all NumNodes=1 NumCPUs=99 NumTasks=1 CPUs/Task=1" \
        "MinCPUsNode=1 MinMemoryCPU=100M OverSubscribe=OK Command=x" >pending
}

# reservation NAME HOSTS START END STATE
reservation() {
    echo "ReservationName=$1 StartTime=2026-11-02T$3:00 EndTime=2026-11-02T$4:00 Nodes=$2 Flags=SPEC_NODES Users=v Licenses=(null) State=$5"
}

setup() {
    common_setup
    export TZ=UTC
    {
        node c1 MIXED fast '(null)'
        node c2 IDLE+DRAIN fast '(null)'
        node g1 MIXED big gpu:a100:2
        node g2 IDLE big gpu:v100:2
    } >nodes
    {
        running 1 c1 0-3 7000 10:00 '' cad:2
        running 2 g1 0-1 1000 11:00 'gpu:a100:1(IDX:0)'
        running 3 g1 2-3 1000 12:00
    } >jobs.txt
}

# gives 'VERDICT [TIME HOSTS JOBS...]' KEY=VALUE...: of that pending job. Further listings are in $more.
gives() {
    pending "${@:2}"
    is "$1" "{ ralloc --explain --like-job 9 --json pending jobs.txt nodes ${more-} || [ \$? = 1 ]; } |
        jq -r '[.verdict, (.time // empty | strftime(\"%H:%M\")), .hosts // empty, .after_jobs[], .after_reservations[]] | join(\" \")'"
}

@test "the funnel, the time and the jobs in the way are shown beside Slurm's reason" {
    pending Features=big TresPerNode=gres/gpu:a100:2
    run -1 ralloc --explain --like-job 9 nodes pending jobs.txt
    [ "$(tr -s ' ' <<<"$output")" = "CONDITION WANTED NODES AT BEST
cluster any 4 4
partition all 4 4
features big 2 2
state up 2 2
gpu_type a100 1 1
gpus 2 a node 0 1
cores 1 CPU a node 0 1
memory 100M a CPU 0 1

Not now: it needs 1 node, and there is room for 0.
By the time limits it fits at 2026-11-02 11:00:00, on g1.
It waits for the end of job 2.
Slurm's reason: Resources." ]
}

@test "a job that fits is said to wait for something that is no resource" {
    local pair
    for pair in 'Priority:jobs of higher priority' 'Dependency:a dependency' 'JobHeldUser:a hold' 'QOSMaxJobsPerUserLimit:a limit of its QOS'; do
        pending "Reason=${pair%:*}"
        run -0 ralloc --explain --like-job 9 nodes pending jobs.txt
        [ "${lines[-3]}" = "It waits for something that is no resource: ${pair#*:}." ]
    done
}

@test "tasks are counted in whole cores, on a range of nodes" {
    gives 'now 09:00 c1,g[1-2]' NumTasks=16
    gives 'later 10:00 c1,g[1-2] 1' NumTasks=17
    gives 'later 10:00 c1,g2 1' NumTasks=4 CPUs/Task=4 NumNodes=1-2
    gives 'later 12:00 c1,g[1-2] 1 2 3' NumTasks=24 NumNodes=3-3 NtasksPerN:B:S:C=8:0:*:*
    gives 'later 10:00 c1,g[1-2] 1' NumTasks=9 ReqB:S:C:T=0:0:*:1
    gives 'now 09:00 g2' NumNodes=4-4 ReqTRES=cpu=1,node=1 Exclusive=NODE
    gives untimed NumTasks=32
    gives never NumTasks=33
}

@test "memory is counted for each node, CPU or GPU" {
    gives 'now 09:00 c1' ReqNodeList=c1 MinMemoryCPU=500M
    gives 'later 10:00 c1 1' ReqNodeList=c1 MinMemoryCPU=501M
    gives 'later 11:00 g1 2' ReqNodeList=g1 MinMemoryCPU=0 MinMemoryNode=7000M
    gives 'later 12:00 g1 2 3' ReqNodeList=g1 MinMemoryCPU=0 MinMemoryNode=0
    gives 'later 11:00 g1 2' TresPerNode=gres:gpu:a100:1 MemPerTres=gres:gpu:6500
}

@test "GPUs are counted for the job, each node or each task" {
    gives 'now 09:00 g[1-2]' TresPerJob=gres/gpu:3 NumNodes=2-2 NumTasks=2
    gives 'later 11:00 g[1-2] 2' TresPerTask=cpu=1,gres/gpu=1 NumTasks=4
    gives never TresPerNode=gres/gpu:3
    gives never TresPerNode=gres/gpu:h100
}

@test "exclusive jobs, named nodes and features narrow the choice" {
    gives 'later 10:00 c1 1' Exclusive=NODE ExcNodeList=g2
    gives untimed ReqNodeList=c2
    gives 'now 09:00 g[1-2]' 'Features=[fast|big]' NumNodes=2-2 NumTasks=2
    gives never 'Features=[fast|big]' NumNodes=3-3 NumTasks=3
}

@test "a reservation counts if it starts within the job's limit" {
    reservation work g2 09:30 13:00 INACTIVE >reservations
    more=reservations
    gives 'now 09:00 g2' ReqNodeList=g2 TimeLimit=00:30:00
    gives 'later 13:00 g2 work' ReqNodeList=g2
    gives 'later 09:30 g2' Reservation=work
    # The node is free at ten, but not for an hour.
    reservation work c1 10:30 13:00 INACTIVE >reservations
    gives 'later 13:00 c1 1 work' ReqNodeList=c1 Exclusive=NODE
    gives 'later 10:00 c1 1' ReqNodeList=c1 Exclusive=NODE TimeLimit=00:20:00
}

@test "a reserved node is open to the reservation's jobs, and to all after its end" {
    sed -i '/g2/s/IDLE/IDLE+RESERVED/' nodes
    gives untimed ReqNodeList=g2
    reservation work g2 07:00 13:00 ACTIVE >reservations
    more=reservations
    gives 'now 09:00 g2' Reservation=work
    gives 'later 13:00 g2 work' ReqNodeList=g2
}

@test "licences come back with the jobs that hold them" {
    printf 'LicenseName=cad\n    Total=3 Used=2 Free=1 Reserved=0 Remote=no\n' >licenses
    more=licenses
    gives 'now 09:00 g2' ReqNodeList=g2 Licenses=cad
    gives 'later 10:00 g2 1' ReqNodeList=g2 Licenses=cad:2
    gives never Licenses=cad:4
    run -2 ralloc --explain --like-job 9 pending nodes jobs.txt
    [[ $output = *'add scontrol show licenses; '* ]]
}

@test "each of a job's partitions is tried, within its limits" {
    printf 'PartitionName=%s AllowGroups=ALL Default=NO MaxNodes=UNLIMITED MaxTime=%s Nodes=%s State=%s TotalCPUs=8 TotalNodes=1\n' \
        short 00:10:00 g2 UP long UNLIMITED c1 UP closed UNLIMITED g2 DOWN >partitions
    more=partitions
    gives 'later 10:00 c1 1' Partition=short,long Exclusive=NODE
    gives 'now 09:00 g2' Partition=long,short Exclusive=NODE TimeLimit=00:10:00
    gives never Partition=short
    gives untimed Partition=closed
}

@test "a request is explained as the allocator would place it" {
    run -0 ralloc --explain gpu:v100=2,core=4 nodes jobs.txt
    [ "${lines[-1]}" = 'Fits now, on g2.' ]
    run -1 ralloc --explain --json node=2,core=3,memory=2G jobs.txt nodes
    [ "$(jq -c '[.verdict, .after_jobs, [.funnel[].nodes]]' <<<"$output")" = '["later",["1"],[4,3,1,1]]' ]
    run -1 ralloc --explain node=5 nodes jobs.txt
    [[ ${lines[-1]} = Never:* ]]
}

@test "what is not understood is refused by name" {
    local field
    for field in Contiguous=1 TresPerNode=gres/fpga:1 'Features=fast*2' Exclusive=USER Socks/Node=2 HetJobId=9 Switches=1@00:05:00; do
        pending "$field"
        run -2 ralloc --explain --like-job 9 nodes pending jobs.txt
        [[ $output = *"job 9: $field "*'not understood'* ]]
    done
}

@test "a busy cluster without its jobs is not taken for an empty one" {
    run -2 ralloc --explain node=1 nodes
    [[ $output = *'c1: it is in use, but no listed job runs on it'* ]]
}

@test "nodes that name no partition are not taken to be in none" {
    sed -i 's/ Partitions=all//' nodes
    pending
    run -2 ralloc --explain --like-job 9 nodes pending jobs.txt
    [[ $output = *'add scontrol show partition'* ]]
}

@test "a job that does not wait is refused" {
    run -2 ralloc --explain --like-job 1 nodes jobs.txt
    [ "$output" = 'ralloc: job 1: it is RUNNING, and does not wait' ]
    run -2 ralloc --explain --like-job 8 nodes jobs.txt
    [ "$output" = "ralloc: job 8: Slurm's queue does not list it" ]
}

@test "Slurm 26.05's text and JSON give one answer" {
    need_data
    local listings=$data/slurm/26.05/06-waiting job
    for job in 37 39 29_3; do
        ralloc --explain --like-job "$job" --json "$listings"/{job-d.txt,node-complex.json} >"text-$job" || [ $? = 1 ]
        ralloc --explain --like-job "$job" --json "$listings"/{node-complex.json,squeue.json.zst} >json || [ $? = 1 ]
        same "text-$job" json
    done
    is 'later 36' "jq -r '[.verdict, .after_jobs[]] | join(\" \")' text-37"
    is 'now a hold' "jq -r '[.verdict, .waits_for] | join(\" \")' text-29_3"
}

@test "JSON that hides whether a script is exclusive is refused where that decides" {
    queue() {
        jq -n --arg line "$1" --arg node "$2" '{jobs: [{job_id: 9, job_state: ["PENDING"], job_resources: null, partition: "all", node_count: 1,
            cpus: 1, tasks: 1, memory_per_cpu: 100, shared: [], required_nodes: $node, submit_line: $line}],
            meta: {slurm: {version: {major: "26"}}}}' >queue.json
    }
    queue 'sbatch job.sh' g1
    run -2 ralloc --explain --like-job 9 nodes jobs.txt queue.json
    [[ $output = *'it fits unless it is exclusive'* ]]
    queue 'sbatch job.sh' g2
    run -0 ralloc --explain --like-job 9 nodes jobs.txt queue.json
    queue 'srun hostname' g1
    run -0 ralloc --explain --like-job 9 nodes jobs.txt queue.json
    queue 'sbatch --exclusive job.sh' g1
    run -1 ralloc --explain --like-job 9 nodes jobs.txt queue.json
}

release() {
    sed -i "s/ Version=[^ ]*//; s/$/ Version=$1/" nodes
}

# doubts CAUSE KEY=VALUE...
doubts() {
    pending "${@:2}"
    run -2 ralloc --explain --like-job 9 nodes pending jobs.txt
    [[ $output = *$'\nMay fit: '*"$1"* ]]
    run -2 ralloc --explain --like-job 9 --json nodes pending jobs.txt
    [ "$(jq -c '[.verdict, .time, .hosts]' <<<"$output")" = '["maybe",null,null]' ]
}

@test "a job may fit if its release of Slurm gives up at a node that seems to serve" {
    local gpus=(NumNodes=1-1 TresPerJob=gres/gpu:2) memory=(NtasksPerN:B:S:C=1:0:*:* MinMemoryCPU=700M Features=fast\|big)
    release 26.05.3
    doubts 'too few free GPUs' "${gpus[@]}"
    gives 'now 09:00 g2' "${gpus[@]}" 'ExcNodeList=g1'
    doubts 'whole cores' "${memory[@]}"
    gives 'now 09:00 g2' "${memory[@]}" 'ExcNodeList=c1,g1'
    release 22.05.8
    gives 'now 09:00 g2' "${gpus[@]}"
    gives 'now 09:00 g2' "${memory[@]}" 'ExcNodeList=g1'
}

@test "a job may fit if its tasks lie unevenly among its GPUs" {
    release 26.05.3
    doubts 'unequal numbers' NumTasks=12 NumNodes=2-2 TresPerJob=gres/gpu:2
    gives 'now 09:00 g[1-2]' NumTasks=8 NumNodes=2-2 TresPerJob=gres/gpu:2
    doubts "less than a core's worth" NumTasks=3 NumNodes=2-2 TresPerTask=gres/gpu=1
    gives 'now 09:00 g[1-2]' NumTasks=3 CPUs/Task=2 NumNodes=2-2 TresPerTask=gres/gpu=1
}

@test "Slurm 22.05 may start a job whose tasks do not divide among the nodes" {
    local job=(NumTasks=5 CPUs/Task=3 MinMemoryCPU=0 MinMemoryNode=500M)
    release 22.05.8
    doubts 'only their CPUs' "${job[@]}"
    release 23.02.1
    gives 'later 10:00 c1,g[1-2] 1' "${job[@]}"
}

@test "a job lies in one tree of switches" {
    printf 'SwitchName=%s\n' 'left Nodes=c[1-2],g1' 'right Nodes=g2' >topology.conf
    more=topology.conf
    gives 'now 09:00 c1,g1' NumNodes=2-2 NumTasks=2
    gives 'later 10:00 c1,g1 1' NumTasks=12
    gives never NumNodes=2-2 NumTasks=2 Features=big
    echo 'SwitchName=top Switches=left,right' >>topology.conf
    gives 'now 09:00 g[1-2]' NumNodes=2-2 NumTasks=2 Features=big
}

@test "the CPUs of all tasks, and the node or partition that is out of service, are named" {
    pending NumTasks=8 ReqNodeList=c2
    run -1 ralloc --explain --like-job 9 nodes pending jobs.txt
    [[ $output = *'1 CPU a node, 8 CPUs in all'*'Out of service: c2.'* ]]
    echo 'PartitionName=all AllowGroups=ALL Nodes=g2 State=DOWN TotalCPUs=8' >partitions
    pending
    run -1 ralloc --explain --like-job 9 nodes pending jobs.txt partitions
    [[ $output = *'Not now: the partition all is not up.'* ]]
}

@test "a job that is not understood still shows Slurm's reason" {
    pending TresPerNode=gres/bandwidth:2
    run -2 ralloc --explain --like-job 9 nodes pending jobs.txt
    [[ $output = *"is not understood; Slurm's reason: Resources" ]]
}

@test "a job that names more than 1,000 partitions or licences is refused" {
    local key
    for key in Partition Licenses; do
        pending "$key=$(seq -s , -f 'a%g' 1001)"
        fails 2 "$key has more than the limit of 1000 items" 'ralloc --explain --like-job 9 nodes pending jobs.txt'
    done
}
