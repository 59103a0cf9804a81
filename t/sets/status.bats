#!/usr/bin/env bats
# rstat, on listings that are written here, and on real ones beside sinfo's and squeue's figures.
# shellcheck disable=SC2154  # helpers sets data

load ../support/helpers

# node NAME STATE CPUS MIB LOAD FREE-MIB [FIELD...]: 8 cores and 8,000 MiB, so many allocated.
node() {
    echo "NodeName=$1 CoresPerSocket=8 CPUAlloc=$3 CPUTot=8 CPULoad=$5 RealMemory=8000 AllocMem=$4" \
        "FreeMem=$6 Sockets=1 State=$2 ThreadsPerCore=1 ${*:7}"
}

# job ID USER HOST CORES END [STATE]
job() {
    echo "{\"rset\":1,\"job\":\"$1\",\"starttime\":1790000000,\"expiration\":$5," \
        "\"attrs\":{\"user\":\"$2\",\"job_state\":\"${6:-running}\"}," \
        "\"nodes\":[{\"hosts\":\"$3\",\"holds\":{\"core\":\"$4\"}}]}"
}

setup() {
    common_setup
    unset COLUMNS LINES NO_COLOR
    {
        node a1 MIXED 4 2000 4.00 5000 Partitions=all,fast
        node a2 IDLE 0 0 0.00 7000 Partitions=all,fast
        node a3 MIXED+DRAIN 2 1000 2.00 6000 Partitions=all 'Reason=bad fan [root@2026-09-21T12:00:00]'
        node g1 ALLOCATED 8 1000 8.00 6000 Partitions=all Gres=gpu:a100:2,gpu:v100:2 \
            'GresUsed=gpu:a100:2(IDX:0-1),gpu:v100:0(IDX:N/A)'
    } >nodes
    {
        job 1 u1 'a[1,3]' 0-1 1790007200
        job 2 u2 a1 2-3 1790010800
        job 3 u1 g1 0-7 1790003600
    } >running
    printf 'SwitchName=s1 Nodes=a[1-2],gone\nSwitchName=s2 Nodes=a3,g1\nSwitchName=top Switches=s[1-2]\n' >topology
}

# row KEYS ARGUMENT...: those keys of each row.
row() {
    rstat --json "${@:2}" | jq -c "[$1]" | paste -sd' '
}
export -f row

@test "a node in two partitions counts once in the total" {
    is '["all",4,14,32,3,2] ["fast",2,4,16,2,2]' 'row .partition,.nodes,.cores_used,.cores_total,.jobs,.users nodes running'
    rstat nodes running >out
    grep -E '^total +4 +1 +1 +#+\.+x+ 14/32 ' out
}

@test "what is drained or stranded is neither used nor free" {
    is '[14,12,6,2,0,2]' 'row .cores_used,.cores_free,.cores_unavailable,.gpus_used,.gpus_free,.gpus_unavailable --by cluster nodes'
}

@test "the order of the files does not matter, and one that is repeated counts once" {
    rstat --at 1790000100 --by switch nodes running topology >one
    rstat --at 1790000100 --by switch topology running - running <nodes | same one -
    is '["s1","a[1-2]"] ["s2","a3,g1"]' 'row .switch,.hosts --by switch topology nodes'
}

@test "without jobs, nodes show their own allocations, and the jobs are unknown" {
    is '["a1",4,null] ["a2",0,0] ["a3",2,null] ["g1",8,null]' 'row .node,.cores_used,.jobs --by node nodes'
}

@test "an inventory's use is unknown until jobs are given" {
    echo '{"rset":1,"nodes":[{"hosts":"a[1-3]","holds":{"core":"0-7"},"attrs":{"rack":"r1"}}]}' >fleet
    is '["r1",24,null,null,null]' 'row .rack,.cores_total,.cores_used,.cores_free,.nodes_idle --by rack fleet'
    is '["r1",24,6,18,1]' 'row .rack,.cores_total,.cores_used,.cores_free,.nodes_idle --by rack running fleet'
    is '["r1",3] ["(none)",1]' 'row .rack,.nodes --by rack fleet nodes'
}

@test "each GPU model has its own GPUs" {
    is '["a100",2,2] ["v100",0,2]' 'row .gpu,.gpus_used,.gpus_total --by gpu nodes'
}

@test "reserved cores, and a partition that is down, are not free" {
    echo '{"rset":1,"attrs":{"reservation":"r"},"nodes":[{"hosts":"a2","holds":{"core":"0-2"}}]}' >reserved
    echo 'PartitionName=fast Default=NO MaxTime=UNLIMITED Nodes=a[1-2] State=DOWN TotalCPUs=16 TotalNodes=2' >partitions
    is '["all",9] ["fast",9]' 'row .partition,.cores_free reserved nodes running'
    is '["all",12] ["fast",0]' 'row .partition,.cores_free partitions nodes running'
}

@test "a reason has its age" {
    rstat --at 2026-09-21T14:30 nodes >out
    grep -E '^mixed\+drain +1 +a3 +2 h 30 min +root +bad fan$' out
}

@test "load and memory are flagged at pestat's thresholds" {
    {
        node n1 MIXED 4 0 4.50 1600
        node n2 MIXED 4 0 4.51 1600
        node n3 MIXED 4 0 3.49 1600
        node n4 MIXED 4 0 3.50 1599
        node n5 IDLE 0 0 N/A N/A
        node n6 DOWN 0 0 9.00 10
        node n7 IDLE+COMPLETING 0 0 0 1600
        node n8 MIXED 1 8000 1 1600 Gres=gpu:1 GresUsed=gpu:0
    } >nodes
    is ',high_load,low_load,low_memory,,unavailable,completing,stranded_gpus' \
        "rstat --json --by node nodes | jq -r .flags | paste -sd,"
}

@test "samples show the allocated GPUs that are idle" {
    sample() {
        echo "{\"rsample\":1,\"host\":\"g1\",\"time\":1790000000,\"metrics\":{\"gpu_utilisation\":{\"averaged\":true," \
            "\"values\":{\"gpu:0\":$1,\"gpu:1\":0.9,\"gpu:2\":0,\"gpu:3\":0}}}}"
    }
    sample 0.01 >idle
    sample 0.5 >busy
    rstat --at 1790000060 --samples idle nodes >out
    grep -E '^idle_gpus +1 +g1 +1 of 2 allocated GPUs idle in the only sample$' out
    is '["unavailable,stranded_gpus"]' 'row .flags --by cluster --samples busy nodes'
    is '["unavailable,stranded_gpus"]' 'row .flags --by cluster --samples idle --at 1790000060 --max-age 30 nodes'
}

# readings SECONDS:UTILISATION...: samples of g1, whose three other GPUs are busy, idle and idle.
readings() {
    for reading; do
        echo "{\"rsample\":1,\"host\":\"g1\",\"time\":$((1790000000 + ${reading%:*})),\"metrics\":{\"gpu_utilisation\":" \
            "{\"values\":{\"gpu:0\":${reading#*:},\"gpu:1\":0.9,\"gpu:2\":0,\"gpu:3\":0}}}}"
    done
}

@test "a quiet moment makes no idle GPU, in whatever order the samples come" {
    readings 0:0.9 60:0 120:0 >pause
    readings 3600:0 0:0.9 3600:0 >hourly
    readings 1000:0 0:0.9 500:0 >idle
    is '["unavailable,stranded_gpus"]' 'row .flags --by cluster --samples pause nodes'
    is '["unavailable,stranded_gpus"]' 'row .flags --by cluster --samples hourly nodes'
    rstat --at 1790001000 --samples idle nodes >out
    grep -E '^idle_gpus +1 +g1 +1 of 2 allocated GPUs idle$' out
}

# reservation NAME HOSTS START END STATE FLAGS
reservation() {
    echo "ReservationName=$1 StartTime=2026-09-$3:00:00 EndTime=2026-09-$4:00:00 Nodes=$2 Flags=$6 State=$5"
}

@test "a reserved node is out of service, with the reservation's name and end, even if its state lags" {
    node a4 IDLE+RESERVED 0 0 0.00 7000 >>nodes
    reservation course 'a[2-4]' 21T12 21T18 ACTIVE SPEC_NODES >reserved
    is '[0,3]' 'row .nodes_idle,.nodes_unavailable --by cluster nodes reserved'
    rstat --at 2026-09-21T14:00 nodes reserved >out
    grep -E '^idle\+reserved +2 +a\[2,4\] +2 h .* reservation course until 2026-09-21 18:00$' out
    grep -E ' a3 .* bad fan$' out
}

@test "only a maintenance that starts within a day is announced, and it takes nothing yet" {
    {
        reservation soon 'a[1-2]' 22T08 22T10 INACTIVE MAINT
        reservation later g1 22T15 22T18 INACTIVE MAINT
        reservation course a3 21T15 21T18 INACTIVE SPEC_NODES
    } >coming
    rstat --at 2026-09-21T14:00 nodes coming >out
    grep -E '^soon +2 +a\[1-2\] +18 h +2026-09-22 08:00 +2 h$' out
    run -1 grep -E 'later|course' out
    is '[12,1]' 'row .cores_free,.nodes_idle --at 2026-09-21T14:00 --by cluster nodes coming'
}

@test "--partition keeps to its nodes, with their use and load" {
    is '["fast",2,4,4,2]' 'row .partition,.nodes,.cores_used,.load,.jobs --partition fast nodes running'
    is '["a1"] ["a2"]' 'row .node --by node --partition fast nodes'
    is '["all"] ["fast"]' 'row .partition --partition fast,all nodes'
    fails 2 'no node is in the partition "slow"' 'rstat --partition fast,slow nodes'
}

@test "people's tables drop a domain only if all nodes share it" {
    for i in 1 2 3; do node "n$i.hpc2.example" DOWN 0 0 0 7000; done >nodes
    rstat --by node nodes >out
    grep -F '3 nodes in hpc2.example:' out
    grep -E '^3x n\[1-3\] ' out
    is '["n1.hpc2.example"] ["n2.hpc2.example"] ["n3.hpc2.example"]' 'row .node --by node nodes'
    node n1.other.example IDLE 0 0 0 7000 >>nodes
    rstat nodes >out
    grep -F 'n1.hpc2.example,n2.hpc2.example,n3.hpc2.example' out
}

@test "figures that are not known have a legend" {
    is 1 "rstat nodes | grep -c '^? is .* N+ is at least N'"
    rstat nodes running >out
    grep '^total' out
    run -1 grep -F '?' out
}

@test "a limit of over a year is a limit" {
    job 1 u1 a1 0-3 1830000000 >running
    is '["a1",1830000000] ["a2",1790000001]' 'row .node,.free_at --at 1790000001 --by node --partition fast nodes running'
}

@test "a node is empty when its last job reaches its limit" {
    is '["s1",1790010800,"2"] ["s2",1790007200,"1"]' 'row .switch,.free_at,.last_job --by switch nodes running topology'
    rstat --free-at --at 1790005400 nodes running >out
    grep -E '^a2 +1 +0 +now ' out
    grep -E '^a3 +1 +1 +2026-09-21 16:13:20 +30 min +1 of u1$' out
    grep -E '^g1 +1 +1 +overdue ' out
}

@test "a job that has no limit, is suspended or is not listed leaves the end unknown" {
    { job 1 u1 a1 0-3 1821536000 && job 2 u1 a3 0-1 1790007200 suspended; } >running
    rstat --free-at nodes running >out
    grep -E '^a1 .* unknown .* 1 of u1, with no limit$' out
    grep -E '^a3 .* unknown .* 2 of u1, suspended$' out
    grep -E '^g1 .* unknown .* not all listed$' out
}

@test "5,000 unlike nodes fit the screen, with the worst first" {
    awk 'BEGIN { for (i = 1; i <= 5000; i++)
        printf "NodeName=n%d CoresPerSocket=8 CPUAlloc=1 CPUTot=8 CPULoad=%d RealMemory=8000 AllocMem=%d FreeMem=7000" \
            " Sockets=1 State=MIXED ThreadsPerCore=1\n", i, i == 4321 ? 50 : 1, i }' >nodes
    COLUMNS=70 LINES=24 rstat --by node nodes >out
    [ "$(wc -l <out)" -le 24 ]
    [ "$(wc -L <out)" -le 70 ]
    [[ $(grep -m1 '^n[0-9]' out) = n4321\ * ]]
    is "... $((5000 - $(grep -c '^n[0-9]' out))) nodes left out; --all shows them" "grep 'left out' out"
    is 5000 "rstat --by node --all nodes | grep -c '^n[0-9]'"
}

@test "like nodes share a row" {
    for i in {1..30}; do node "n$i" IDLE 0 0 0.01 7000; done >nodes
    is 1 "rstat --by node nodes | grep -c '^30x n\[1-30\] .* 0/8 '"
}

@test "only a terminal gets colour, and not under NO_COLOR" {
    need script
    [[ $(TERM=xterm script -qec 'rstat nodes' /dev/null) = *$'\e[1;31mmixed+drain\e[0m'* ]]
    NO_COLOR=1 TERM=xterm script -qec 'rstat nodes' /dev/null >plain
    rstat nodes >>plain
    is 2 "grep -c 'mixed+drain' plain"
    run -1 grep $'\e' plain
}

@test "reasons and users stay text on a terminal and on a page" {
    node a1 MIXED+DRAIN 1 0 1 7000 $'Reason=<script>\e[2J' >nodes
    job 1 '<b>\u001b' a1 0 1790007200 >running
    rstat --by node --all nodes running >out
    grep -F '<script>\x1b[2J' out
    grep -F '<b>\x1b' out
    rstat --html --by node nodes running >page
    python3 -c 'import xml.dom.minidom as m; assert not m.parse("page").getElementsByTagName("script")'
    grep -F '&lt;script&gt;' page
}

@test "the page has a box for each node, by switch or else by name" {
    is '<b>s1</b> <b>s2</b>' "rstat --html nodes topology | grep -o '<b>s.</b>' | paste -sd' '"
    rstat --html nodes >page
    grep -F '<b>a[1-3]</b>' page
    is 4 "grep -o '<i class' page | wc -l"
}

@test "CSV and Prometheus have the same figures" {
    is 'fast,2,1,1,0,16,4,12,0' 'rstat --csv nodes | sed -n 3p | cut -d, -f1-9'
    is 'rsets_status_cores_free{partition="fast"} 12' "rstat --to prometheus nodes | grep 'cores_free.*fast'"
    need promtool
    promtool_accepts 'rstat --to prometheus --by node nodes running'
}

@test "PBS's nodes tell what is assigned" {
    printf 'p1\n     state = free\n     np = 8\n     jobs = 0-2/7.head\n     status = rectime=1790000000,loadave=7.5\n\n' >nodes
    is '[3,5,7.5,"high_load",1790000000]' 'row .cores_used,.cores_free,.load,.flags,.time nodes'
}

@test "Flux's R describes the nodes, and a job's R takes from them" {
    r() {
        echo "{\"version\":1,\"execution\":{\"R_lite\":[{\"rank\":\"$1\",\"children\":{\"core\":\"$3\"}}]," \
            "\"nodelist\":[\"$2\"],\"starttime\":$4,\"expiration\":$5}}"
    }
    r 0-1 'f[0-1]' 0-3 0 0 >instance
    r 1 f1 0-2 1790000000 1790000600 >held
    is '["f0",0,0,1790000001] ["f1",3,null,1790000600]' 'row .node,.cores_used,.users,.free_at --at 1790000001 --by node held instance'
}

@test "the jobs of a history that are over hold nothing" {
    sed -i 's/,"job_state":"running"//' running
    job 4 u1 a2 0-7 1790009000 completed >>running
    echo '{"rset":1,"nodes":[{"hosts":"a[1-3],g1","holds":{"core":"0-7"}}]}' >fleet
    is '[2,6,0]' 'row .jobs,.cores_used,.jobs_overdue --at 1790005000 fleet running 2>said'
    grep -q '1 job had expired' said
}

@test "what cannot be answered is refused" {
    fails 2 'no file describes the nodes' 'rstat running topology'
    fails 2 'nothing says which rack' 'rstat --by rack nodes'
    fails 2 'cannot read standard input again' 'rstat --watch - <nodes'
    head -c -20 running >short
    fails 2 'short:' 'rstat nodes short'
}

@test "a watch goes on after the controller misses a turn" {
    mkdir bin
    cat >bin/scontrol <<'END'
#!/bin/sh
case $* in
*node*)
    echo >>turns
    [ "$(wc -l <turns)" != 2 ] || { echo 'Unable to contact slurm controller' >&2; exit 1; }
    cat nodes ;;
*job*) echo 'No jobs in the system' ;;
*reservation*) echo 'No reservations in the system' ;;
*partition*) echo 'PartitionName=all Default=NO MaxTime=UNLIMITED Nodes=a[1-3],g1 State=UP TotalCPUs=32 TotalNodes=4' ;;
*) exit 1 ;;
esac
END
    chmod +x bin/scontrol
    PATH=$PWD/bin:$PATH rstat --scheduler slurm --watch=0.01 --count 3 >out 2>errors
    is 2 "grep -c '4 nodes' out"
    is 1 "grep -c 'no update.*Unable to contact' errors"
}

@test "real listings give sinfo's CPUs and squeue's jobs, as text and as JSON" {
    need_data slurm/26.05/04-states
    local real=$data/slurm/26.05/04-states nodes
    zstd -dc "$real/sinfo-N.json.zst" |
        jq -c '[.sinfo[] | [.nodes.nodes[0], .cpus.allocated]] | unique[] | select(.[1] > 0)' >expected
    for nodes in node.json node-d.txt sinfo-N.json.zst; do
        rstat --json --by node "$real/$nodes" | jq -c 'select(.cpus_used > 0) | [.node, .cpus_used]' | same expected -
    done
    zstd -dc "$real/squeue.json.zst" |
        jq '[.jobs[] | select(.job_state[0] | IN("RUNNING", "SUSPENDED"))] | length' >expected
    rstat --json --by cluster "$real/node.json" "$real/squeue.json.zst" | jq .jobs | same expected -
    rstat --json --by cluster "$real/job-d.txt" "$real/node-d.txt" | jq .jobs | same expected -
    real=$data/slurm/26.05/03-busy
    is '17 jobs of 1 user, and 2 pending' "rstat $real/node.json $real/squeue.json.zst | sed -n '1s/.*; //p'"
    is '17 jobs of 1 user, and 2 pending' "rstat $real/node.json $real/job-d.txt | sed -n '1s/.*; //p'"
}

@test "jobs that have expired are left out with a warning" {
    job 1 ann a2 0-3 1790000100 | jq -c 'del(.attrs.job_state)' >dated
    rstat --at 1790000200 nodes dated >/dev/null 2>said
    grep -q '1 job had expired by .* left out; --at' said
    rstat --at 1790000050 nodes dated >screen 2>said
    grep -q '1 job' screen
    [ ! -s said ]
}
