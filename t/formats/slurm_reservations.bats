#!/usr/bin/env bats
# Slurm's reservations as sets, and what is free beside them.
# shellcheck disable=SC2154  # the loaded files set the variables
load ../support/helpers
load ../support/slurm_cluster

setup() {
    common_setup
    cp "$top"/doc/examples/site/{nodes,jobs}.txt .
}

teardown() {
    cluster_stop
}

# reservation STATE NODES FLAGS TRES [HOST=CORES...]
reservation() {
    local cores
    echo 'ReservationName=r StartTime=2026-03-10T08:00:00 EndTime=2026-03-10T18:00:00 Duration=10:00:00'
    echo "   Nodes=$2 NodeCnt=1 CoreCnt=2 Features=(null) PartitionName=(null) Flags=$3"
    for cores in "${@:5}"; do
        echo "     NodeName=${cores%=*} CoreIDs=${cores#*=}"
    done
    printf '   %s\n' "TRES=$4" "Users=root Licenses=(null) State=$1 BurstBuffer=(null)" \
        'Comment=State=ACTIVE NodeName=n1 CoreIDs=7'
    echo
}

# cores_left FILE...: HOST:CORES for each node that keeps some.
cores_left() {
    rsubtract nodes.txt "$@" | rfilter has.core | rls --json --type core |
        jq -rs 'group_by(.host) | map(.[0].host + ":" + (map(.id) | join(""))) | join(" ")'
}
export -f cores_left

@test "an active reservation takes its cores, on one line or several, whatever its own jobs may do" {
    reservation ACTIVE 'n[1-2]' FLEX,OVERLAP,ANY_NODES cpu=14 n1=0-2,5 n2=5-7 >several
    xargs <several >one
    is 'n1:3467 n2:01234 n3:01234567 n4:01234567' 'cores_left several'
    is 'n1:3467 n2:01234 n3:01234567 n4:01234567' 'cores_left one'
}

@test "future reservations, those of licences, and none at all take nothing" {
    { reservation INACTIVE 'n[1-4]' MAINT cpu=64 && reservation ACTIVE '(null)' ANY_NODES license/a=1; } >some
    echo 'No reservations in the system' >none
    echo '{"reservations":[],"last_update":{"set":true,"number":5},"errors":[]}' >none.json
    is 32 'rsubtract nodes.txt some none none.json | rls --count core'
}

@test "a node is taken whole if no cores are named, GPUs are reserved, or a flag bars it" {
    {
        reservation ACTIVE n1 OVERLAP cpu=2 n1=0
        reservation ACTIVE n1 '' cpu=16
        reservation ACTIVE n2 '' gres/gpu=1,cpu=2 n2=0
        reservation ACTIVE n3 SPEC_NODES,PART_NODES cpu=2 n3=0
    } >in
    is n4 'rsubtract nodes.txt in | rls --hosts'
}

@test "cores that a job holds inside a reservation are taken once" {
    reservation ACTIVE n2 '' cpu=6 n2=2-4 >in
    is 5-7 'rsubtract nodes.txt jobs.txt in | rfilter host:n2 | rls --ids core'
}

@test "in JSON a reservation is active if its time includes that of the answer" {
    jq -n 'def time: {set: true, infinite: false, number: .};
           def one(host; from; to; cores): {name: host, node_list: host, flags: [], tres: "cpu=2",
               start_time: (from | time), end_time: (to | time), core_specializations: cores};
           {reservations: [one("n1"; 100; 300; [{node: "n1", core: "1-6"}]), one("n2"; 100; 300; []),
                           one("n3"; 201; 300; []), one("n4"; 100; 199; [])],
            last_update: (200 | time), errors: []}' >in.json
    is 'n1:07 n3:01234567 n4:01234567' 'cores_left in.json'
    fails 2 'Slurm reports an error*no contact' "jq '.errors = [{description: \"no contact\"}]' in.json | rls"
    fails 2 'reservation n2: expected' "jq 'del(.reservations[1].start_time)' in.json | rls"
}

@test "a reservation whose state is cut off or unknown, or whose cores are no ids, is refused" {
    reservation ACTIVE n1 '' cpu=2 n1=0 >in
    fails 2 'reservation r: expected*State' 'sed 4q in | rls'
    fails 2 'reservation r: *"PAUSED"' 'sed s/ACTIVE/PAUSED/ in | rls'
    fails 2 'reservation r: its cores' 'sed s/CoreIDs=0/CoreIDs=x/ in | rls'
}

@test "a reservation of Nodes=ALL is not one of a host named ALL" {
    reservation ACTIVE ALL MAINT cpu=2 >in
    fails 2 'reservation r: Nodes=ALL does not say which hosts' 'rsubtract nodes.txt in'
}

@test "a real future reservation takes nothing" {
    need_data
    is 0 "rls --count node $data/slurm/captures/scontrol-show-reservation.txt"
}

@test "Slurm starts jobs on the cores that are left, and on no others" {
    need_slurm
    cluster_create
    cp "$fixtures/gpu-node.xml" "$cluster/n1.xml"
    configure 'NodeName=n1 NodeAddr=127.0.0.1 Port=17001 Sockets=2 CoresPerSocket=2 ThreadsPerCore=2 RealMemory=8000' \
        SlurmdParameters=config_overrides Licenses=a:2
    cluster_start n1
    reserve() { slurm scontrol create reservation Users=root Duration=60 "$@"; }
    start() { slurm salloc --no-shell --immediate=5 -t 5 -c 2 "$@"; }
    reserve ReservationName=now StartTime=now Nodes=n1 CoreCnt=2
    reserve ReservationName=later StartTime=now+1day Nodes=n1
    reserve ReservationName=licence StartTime=now Licenses=a:1 Flags=ANY_NODES
    start --reservation=now
    is_marked() { slurm scontrol -d show node >nodes && rfilter -e 'state=reserved available=false' nodes >/dev/null; }
    # Slurm 22.05 may list the cores only once it has saved its state.
    lists_cores() { [[ $(slurm scontrol show reservation) = *CoreIDs* ]]; }
    eventually is_marked
    eventually lists_cores
    slurm scontrol -d show job >running
    slurm scontrol show reservation >reservations
    is n1 'rls --hosts reservations'
    is "$(rconvert reservations)" 'slurm scontrol -o show reservation | rconvert'
    if slurm scontrol --json show reservation >reservations.json; then
        is "$(rconvert reservations)" 'rconvert reservations.json'
    fi

    start
    start
    run ! start
    slurm scontrol -d show job | rfilter --drop-empty 'job:2 or job:3' | runion | rintersect nodes - -o started.json
    is 2 'rls --count core started.json'
    is "$(rls --ids core started.json)" 'rsubtract nodes running reservations | rls --ids core'
}
