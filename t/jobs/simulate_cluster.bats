#!/usr/bin/env bats
# rsimulate --cluster: jobs on particular nodes, with their cores, GPUs and memory.
# shellcheck disable=SC2154  # helpers.bash sets top and data, and run sets stderr

load ../support/helpers

policies=(fcfs easy easy-sjbf justbf conservative aggressive)

# cluster HOSTS CHILDREN: like nodes, in the file "cluster".
cluster() {
    echo "{rset: 1, nodes: [{hosts: '$1', shape: {children: [$2]}}]}" | rconvert --from yaml >cluster
}

# job ID SUBMIT RUNTIME MEMBERS: adds a job, whose limit is exact, to the file "trace".
job() {
    echo "{\"rjob\":1,\"id\":\"$1\",\"submit\":$2,\"runtime\":$3,\"limit\":$3,$4}" >>trace
}

# placed [OPTION...]: the id, start and hosts of each job.
placed() {
    rsimulate --cluster cluster "$@" trace | jq -r '"\(.id)@\(.start):\(.hosts)"' | paste -sd' '
}

oracle() {
    need python3
    python3 "$BATS_TEST_DIRNAME/cluster_oracle.py" "$@"
}

setup() {
    common_setup
    need jq
    export -f placed
}

@test "a job waits for one node although enough cores are free in all" {
    cluster 'n[1-2]' '{type: core, count: 4}'
    job a 10 100 '"cores":4,"nodes":2'
    job b 10 100 '"cores":3,"nodes":1'
    is 'a@10:n[1-2] b@110:n1' placed
}

@test "a job without a node count spans nodes, the fullest first" {
    cluster 'n[1-3]' '{type: core, count: 4}'
    job a 10 100 '"cores":3,"nodes":1'
    job b 10 100 '"cores":5'
    is 'a@10:n1 b@10:n[1-2]' placed
    is 2 'rsimulate --cluster cluster trace | jq "select(.id == \"b\").nodes"'
}

@test "cores, GPUs and memory are spread as evenly as can be" {
    cluster 'n[1-3]' '{type: core, count: 4}, {type: gpu}, {type: memory, size: 100}'
    job a 10 100 '"cores":7,"nodes":3,"gpus":2,"memory":31'
    is $'[3,1,11]\n[2,1,10]\n[2,0,10]' 'rsimulate --cluster cluster trace | jq -c .set | rls --json |
        jq -c ".has | [.core, .gpu // 0, .memory]"'
}

@test "a GPU that is not usable is no capacity" {
    cluster n1 '{type: core, count: 4}, {type: gpu, count: 2}'
    jq -c '.nodes[0].own["gpu:0"].usable = false' cluster >marked
    mv marked cluster
    job a 10 100 '"cores":1,"gpus":1'
    job b 10 100 '"cores":1,"gpus":1'
    is 'a@10:n1 b@110:n1' placed
    is $'1\n1' 'rsimulate --cluster cluster trace | jq -c .set | rls --ids gpu'
}

@test "memory and GPUs keep jobs apart" {
    cluster n1 '{type: core, count: 8}, {type: gpu}, {type: memory, size: 100}'
    job a 10 100 '"cores":1,"memory":60'
    job b 10 50 '"cores":1,"memory":60'
    job c 10 20 '"cores":1,"gpus":1'
    job d 10 20 '"cores":1,"gpus":1'
    is 'a@10:n1 b@110:n1 c@10:n1 d@30:n1' placed
}

@test "cores come from the socket of the job's GPU" {
    cluster n1 '{type: socket, children: [{type: core, count: 4}]},
        {type: socket, children: [{type: core, count: 4}, {type: gpu}]}'
    job a 10 100 '"cores":2,"gpus":1'
    is 4-5 'rsimulate --cluster cluster trace | jq -c .set | rls --ids core'
}

@test "a job with more cores for a GPU than a node has gets the fewest nodes" {
    cluster 'n[1-4]' '{type: core, count: 4}, {type: gpu}'
    job a 10 100 '"cores":10,"gpus":1'
    is 'a@10:n[1-3]' placed
}

@test "a job that tells only its nodes gets all their cores" {
    cluster 'n[1-4]' '{type: core, count: 4}'
    job a 10 100 '"nodes":3'
    is 12 'rsimulate --cluster cluster trace | jq .cores'
}

@test "backfilling keeps off the node that is reserved for the head" {
    cluster 'n[1-2]' '{type: core, count: 4}'
    job a 10 100 '"cores":2,"nodes":1'
    job b 10 900 '"cores":3,"nodes":1'
    job head 11 100 '"cores":4,"nodes":1'
    job long 12 500 '"cores":1,"nodes":1'
    job longer 12 600 '"cores":1,"nodes":1'
    job short 13 50 '"cores":2,"nodes":1'
    for policy in easy easy-sjbf justbf conservative; do
        is 'a@10:n1 b@10:n2 head@110:n1 long@12:n2 longer@210:n1 short@13:n1' "placed --policy $policy"
    done
}

@test "jobs that take no time wait for a part of a node, although an early end makes them try again" {
    cluster 'n[1-2]' '{type: core, count: 4}'
    printf '{"rjob":1,"id":"%s","submit":10,"runtime":%s,"nodes":%s,"cores":%s}\n' \
        a 0 1 4 b '10,"limit":20' 1 4 c 10 1 3 d 0 1 3 e 0 2 2 >trace
    is 'a@10:n1 b@10:n2 c@10:n1 d@20:n1 e@20:n[1-2]' 'placed --policy conservative'
}

@test "processors are threads where the nodes have them" {
    cluster 'n[1-2]' '{type: core, count: 2, children: [{type: pu, count: 2}]}, {type: gpu}'
    job a 10 100 '"cores":4,"nodes":1'
    is '[8,2,2]' 'rsimulate --cluster cluster trace | jq -c ".machine | [.cores, .nodes, .gpus]"'
    is 2 'rsimulate --cluster cluster trace | jq -c .set | rls --count core'
}

@test "a job that can never fit is explained, and blocks nobody" {
    cluster 'n[1-2]' '{type: core, count: 4}, {type: gpu}, {type: memory, size: 1G}'
    job a 10 100 '"cores":5,"nodes":1'
    job b 10 100 '"cores":3,"nodes":3'
    job c 10 100 '"cores":2,"nodes":1,"gpus":2'
    job d 10 100 '"cores":1,"memory":2147483648'
    job e 10 100 '"cores":9'
    job f 10 100 '"cores":1e18,"nodes":1e18,"gpus":1e18,"memory":1e18'
    job g 10 100 '"cores":8'
    run -0 --separate-stderr placed --policy fcfs
    [[ $output = *'f@null:null g@10:n[1-2]' ]]
    [[ $stderr = *'job a can never fit: needs 5 core on one node; the most free is 4'* ]]
    [[ $stderr = *'job b can never fit: needs 3 node; 2 can be had'* ]]
    [[ $stderr = *'job c can never fit: needs 2 gpu on one node; the most free is 1'* ]]
    [[ $stderr = *'job d can never fit: needs 2G memory on one node; the most free is 1G'* ]]
    [[ $stderr = *'job e can never fit: needs 9 core; 8 can be had'* ]]
    [[ $stderr = *'rejected 6 of 7 jobs'* ]]
}

@test "a cluster that names no memory holds no job back for it" {
    cluster n1 '{type: core, count: 4}'
    job a 10 100 '"cores":2,"memory":1e15'
    job b 10 100 '"cores":2,"memory":1e15'
    run -0 --separate-stderr placed
    [ "$output" = 'a@10:n1 b@10:n1' ]
    [[ $stderr = *'no memory for 1 of 1 nodes'* ]]
}

@test "where the cluster has only counts, so have the jobs" {
    echo '{"rset":1,"nodes":[{"hosts":"n1","holds":{"gpu":"0-1"},"counts":{"core":4,"memory":100}}]}' >cluster
    job a 10 100 '"cores":3,"gpus":1,"memory":7'
    job b 10 100 '"cores":1,"gpus":1'
    job c 10 100 '"cores":1'
    is 'a@10:n1 b@10:n1 c@110:n1' placed
    is '[{"gpu":"0"},{"core":3,"memory":7}]' 'rsimulate --cluster cluster trace |
        jq -c "select(.id == \"a\").set.nodes[0] | [.holds, .counts]"'
}

@test "a cluster without cores is refused" {
    job a 10 100 '"cores":1'
    echo 'n[1-4]' >hosts
    fails 2 'hosts: n1: only its name is known; intersect' 'rsimulate --cluster hosts trace'
    cluster n1 '{type: gpu}'
    fails 2 'has no cores' 'rsimulate --cluster cluster trace'
    fails 2 '--procs does not go with --cluster' 'rsimulate --cluster cluster --procs 4 trace'
}

@test "nodes that are down are used, with a warning that says how to leave them out" {
    cluster 'n[1-2]' '{type: core, count: 4}'
    rannotate --where host:n1 --set available=false -o cluster cluster
    job a 10 100 '"cores":1'
    run -0 --separate-stderr placed
    [ "$output" = a@10:n1 ]
    [[ $stderr = *"rfilter 'not available=false'"* ]]
    rfilter 'not available=false' -o cluster cluster
    is a@10:n2 placed
}

@test "each set lies within the cluster, which gives back its racks" {
    rfilter 'not core:0' "$top/doc/examples/cluster.yaml" >cluster
    job a 10 100 '"cores":601,"memory":1e11'
    job b 10 100 '"cores":9,"nodes":2,"gpus":3,"memory":4e11'
    rsimulate --cluster cluster trace | jq -c .set >sets
    silent 'rvalidate --within cluster sets'
    silent 'rvalidate --disjoint sets'
    is 2 'sed -n 1p sets | rintersect cluster - | rls --count rack'
    is 1 'sed -n 2p sets | rintersect cluster - | rls --count rack'
    is $'0\n0' 'rls --count license sets'
}

@test "a record on real machines is under 1 kB, and the cluster gives back the rest" {
    need_data
    job narrow 10 100 '"cores":3,"nodes":1,"gpus":1,"memory":5e9'
    job next 10 100 '"cores":5,"nodes":1,"gpus":2,"memory":5e9'
    job wide 10 100 '"cores":8000,"nodes":1000,"gpus":1000,"memory":1e12'
    for machine in lassen-p9-v100 tioga-mi250x mi300a-cpx; do
        rconvert "$data/hwloc/$machine.xml" | jq -c '.nodes[0].hosts = "n[1-2000]"' >cluster
        rsimulate --cluster cluster trace >replay
        is 3 "awk 'length < 1000' replay | wc -l"
        jq -c .set replay >sets
        silent 'rvalidate --within cluster sets'
        silent 'rvalidate --disjoint sets'
        sed -n 2p sets | rintersect cluster - >full
        is '[5,2,5000000000]' 'rls --json full | jq -c ".has | [.pu // .core, .gpu, .memory]"'
        same <(rls --ids gpu full) <(sed -n 2p sets | rls --ids gpu)
        is topology 'jq -r ".shapes[0].detail // \"topology\"" full'
    done
}

@test "random traces on mixed clusters get what they ask for, once, and the head is never delayed" {
    for policy in "${policies[@]}"; do
        oracle mixed "$policy" 1 8
    done
}

@test "random traces keep to their partitions and features, and the head is never delayed" {
    for policy in "${policies[@]}"; do
        oracle partitions "$policy" 1 5
    done
}

@test "a pool with GPUs gives the waits of one node that has them" {
    for policy in "${policies[@]}"; do
        oracle gpu-pool "$policy" 1 4
    done
}

@test "nothing is held twice in a trace long enough for old values to be freed" {
    oracle mixed aggressive 3 3 9000
}

@test "one big node gives the waits of a pool" {
    for policy in "${policies[@]}"; do
        oracle one-node "$policy" 1 3
    done
}

@test "jobs of whole nodes get the waits of a pool, however many have reservations" {
    for policy in justbf conservative; do
        oracle whole-nodes "$policy" 1 2
    done
}

@test "wide jobs that share nodes hold nothing twice, and no later job delays them" {
    for policy in justbf conservative; do
        oracle wide "$policy" 1 2
    done
}

@test "nodes of one core give the waits of a pool" {
    for policy in "${policies[@]}"; do
        oracle one-core "$policy" 1 2
    done
}

@test "KTH on 100 nodes of one core gives the reference waits" {
    need_data
    cluster 'n[1-100]' '{type: core}'
    rsimulate --cluster cluster "$data/jobs/swf/KTH-SP2.swf.zst" |
        jq -r '"\(.id)\t\(.start - .submit)"' | sort -n >waits
    tail -n +2 "$data/jobs/kth-reference/EASY_reqtime.tsv" | sort -n | cmp - waits
}
