#!/usr/bin/env bats
# rsimulate --cluster under a site's rules: down time, reservations, GPUs, cores and switches.
# shellcheck disable=SC2154  # helpers.bash sets top, and run sets stderr

load ../support/helpers

policies=(fcfs easy easy-sjbf justbf conservative aggressive)
zero=1700000000

# conf LINE...: a slurm.conf with one partition of all its nodes.
conf() {
    printf '%s\n' ClusterName=test GresTypes=gpu,shard "$@" 'PartitionName=all Nodes=ALL Default=YES' >slurm.conf
}

# job ID SUBMIT RUNTIME MEMBERS: adds a job, whose limit is exact, to the file "trace".
job() {
    echo "{\"rjob\":1,\"id\":\"$1\",\"submit\":$((zero + $2)),\"runtime\":$3,\"limit\":$3,$4}" >>trace
}

at() {
    [ "$1" = Unknown ] && echo Unknown && return
    date -u -d "@$((zero + $1))" +%FT%T
}

# down HOST FROM TO
down() {
    [ -e events ] || echo 'Cluster|NodeName|TimeStart|TimeEnd|State|Reason|User' >events
    echo "test|$1|$(at "$2")|$(at "$3")|DOWN|broken|root(0)" >>events
}

# reserved NAME HOSTS CPUS FROM TO [FLAGS]
reserved() {
    [ -e reservations ] || echo 'Cluster|Name|TRES|TimeStart|TimeEnd|Flags|NodeName' >reservations
    echo "test|$1|cpu=$3|$(at "$4")|$(at "$5")|${6-}|$2" >>reservations
}

replay() {
    local site=()

    [ ! -e events ] || site+=(--site events)
    [ ! -e reservations ] || site+=(--site reservations)
    rsimulate --cluster slurm.conf "${site[@]}" --policy "${1-easy}" --order arrival trace
}

# placed [POLICY]: the id, start and hosts of each job.
placed() {
    replay "$@" | jq -r "\"\(.id)@\((.start // empty) - $zero):\(.hosts)\"" | paste -sd' '
}

setup() {
    common_setup
    need jq
    export TZ=UTC zero
    export -f replay placed
}

@test "an outage is not foreseen, lets a running job end, and holds up only the jobs that need the node" {
    conf 'NodeName=n[1-2] CPUs=4'
    down n1 50 500
    job over 0 100 '"cores":4,"nodes":1'
    job wide 60 10 '"cores":8,"nodes":2'
    job small 200 10 '"cores":1,"nodes":1'
    for policy in "${policies[@]}" slurm; do
        is 'over@0:n1 wide@500:n[1-2] small@200:n2' "placed $policy"
    done
}

@test "a waiting job is rejected by name when a node that it needs goes down for good" {
    conf 'NodeName=n[1-2] CPUs=4'
    down n1 50 Unknown
    job over 0 100 '"cores":4,"nodes":1'
    job wide 10 10 '"cores":8,"nodes":2'
    job small 200 10 '"cores":1,"nodes":1'
    for policy in "${policies[@]}" slurm; do
        run -0 --separate-stderr placed "$policy"
        [ "$output" = 'over@0:n1 small@200:n2' ]
        [[ $stderr = *'job wide can never fit: it needs nodes that are down or reserved, and never come back'* ]]
    done
}

@test "a job whose estimate reaches into maintenance waits for its end, and a shorter one does not" {
    conf 'NodeName=n[1-2] CPUs=4'
    reserved repair 'n[1-2]' 8 100 300 MAINT
    job long 0 101 '"cores":4,"nodes":1'
    job short 0 100 '"cores":4,"nodes":1'
    for policy in easy justbf conservative aggressive; do
        is 'long@300:n1 short@0:n1' "placed $policy"
    done
}

@test "a reservation's jobs run only in it, also in its next stretch, and are rejected after the last" {
    conf 'NodeName=n[1-2] CPUs=4'
    reserved course n2 4 100 200
    reserved course n2 4 1100 1200
    job early 0 50 '"cores":4,"nodes":1,"reservation":"course"'
    job other 1 10 '"cores":4,"nodes":1'
    job next 300 50 '"cores":4,"nodes":1,"reservation":"course"'
    job late 1200 50 '"cores":4,"nodes":1,"reservation":"course"'
    for policy in "${policies[@]}" slurm; do
        run -0 --separate-stderr placed "$policy"
        [ "$output" = 'early@100:n2 other@1:n1 next@1100:n2' ]
        [[ $stderr = *'job late can never fit: its reservation course is over'* ]]
    done
}

@test "a reservation of some cores leaves the node's others to other jobs" {
    conf 'NodeName=n1 CPUs=8'
    reserved few n1 2 0 100
    job a 10 10 '"cores":6,"nodes":1'
    job b 10 10 '"cores":1,"nodes":1'
    job c 10 10 '"cores":2,"nodes":1,"reservation":"few"'
    job d 10 10 '"cores":7,"nodes":1'
    is 'a@10:n1 b@20:n1 c@10:n1 d@100:n1' placed
}

@test "a job gets GPUs of its type, also on a node that has two types" {
    conf 'NodeName=n1 CPUs=8 Gres=gpu:a100:1,gpu:v100:2'
    job a 0 100 '"cores":1,"nodes":1,"gpus":1,"gpu_type":"v100"'
    job b 0 100 '"cores":1,"nodes":1,"gpus":2,"gpu_type":"v100"'
    job c 0 100 '"cores":1,"nodes":1,"gpus":1,"gpu_type":"a100"'
    job d 0 100 '"cores":1,"nodes":1,"gpus":1,"gpu_type":"h100"'
    run -0 --separate-stderr placed
    [ "$output" = 'a@0:n1 b@100:n1 c@0:n1' ]
    [[ $stderr = *'job d can never fit: its nodes have too few GPUs of the type h100'* ]]
    is $'1\n1-2\n0' 'replay 2>/dev/null | jq -c ".set // empty" | rls --ids gpu'
}

@test "a job whose ReqTRES names no type may use another than it got, and its record says which" {
    conf 'NodeName=old CPUs=8 Gres=gpu:v100:1' 'NodeName=new CPUs=16 Gres=gpu:h100:1'
    echo 'JobID|State|Submit|Start|End|Timelimit|ReqTRES|AllocTRES' >trace
    local got=cpu=1,node=1,gres/gpu=1,gres/gpu:v100=1
    for asked in "1|$got" "2|$got" 3\|cpu=1,node=1,gres/gpu=1; do
        echo "${asked%|*}|COMPLETED|$(at 0)|$(at 0)|$(at 60)|00:01:00|${asked#*|}|$got" >>trace
    done
    is '1@0:old 2@60:old 3@0:new' 'placed 2>/dev/null'
    is '["h100","gres/gpu:h100=1","any"]' 'replay 2>/dev/null | jq -c "select(.id == \"3\") | [.gpu_type, .tres, .requested_gpu_type]"'
}

@test "a job's set leaves out Slurm's description of its node, and the slurm.conf gives that back" {
    conf 'NodeName=n1 Sockets=2 CoresPerSocket=2 ThreadsPerCore=1 RealMemory=100 Gres=gpu:a100:1,gpu:v100:1'
    printf 'Name=gpu Type=%s\n' 'a100 File=/dev/nvidia1' 'v100 File=/dev/nvidia0' >gres.conf
    job a 0 10 '"cores":3,"nodes":1,"gpus":1,"gpu_type":"v100","memory":1000'
    replay | jq -c .set >held
    is '[null,["counts","gpu_numbering","holds","hosts"]]' 'jq -c "[.shapes, (.nodes[0] | keys)]" held'
    rintersect slurm.conf held >full
    is '[3,1,1000]' 'rls --json full | jq -c ".has | [.pu, .gpu, .memory]"'
    is v100 'jq -r ".nodes[0] | .own[\"gpu:\" + .holds.gpu].model" full'
}

@test "shards fill one GPU first, and a GPU that has lent one is not free as a whole" {
    conf 'NodeName=n1 CPUs=8 Gres=gpu:2,shard:8'
    job a 0 100 '"cores":1,"nodes":1,"tres":"gres/shard=1"'
    job b 0 50 '"cores":1,"nodes":1,"tres":"gres/shard=3"'
    job c 0 10 '"cores":1,"nodes":1,"gpus":2'
    job d 0 10 '"cores":1,"nodes":1,"gpus":0.5'
    is 'a@0:n1 b@0:n1 c@100:n1 d@0:n1' placed
    is '[{"gpu:0":"1/4"},{"gpu:0":"3/4"},null,{"gpu:1":"1/2"}]' 'replay | jq -sc "map(.set.nodes[0].shares)"'
}

@test "two jobs share no core, and memory counts only under CR_Core_Memory" {
    local node='NodeName=n1 Sockets=1 CoresPerSocket=2 ThreadsPerCore=2 RealMemory=100'

    for id in a b c; do
        job "$id" 0 10 '"cores":1,"nodes":1,"memory":1e8'
    done
    conf SelectType=select/cons_tres SelectTypeParameters=CR_Core "$node"
    is 'a@0:n1 b@0:n1 c@10:n1' placed
    is '[2,2,2]' 'replay | jq -sc "map(.cores)"'
    conf SelectType=select/cons_tres SelectTypeParameters=CR_Core_Memory "$node"
    is 'a@0:n1 b@10:n1 c@20:n1' placed
}

@test "select/linear gives whole nodes, and the lowest weight goes first" {
    conf SelectType=select/linear 'NodeName=n1 CPUs=4 Weight=9' 'NodeName=n2 CPUs=8 Gres=gpu:2 Weight=2'
    for id in a b c; do
        job "$id" 0 10 '"cores":1,"nodes":1'
    done
    is 'a@0:n2 b@0:n1 c@10:n2' placed
    is '[[8,2],[4,null],[8,2]]' 'replay | jq -sc "map([.cores, .gpus])"'
}

@test "a node whose state is FUTURE serves only as a model for --add" {
    conf 'NodeName=f1 CPUs=4 State=FUTURE' 'NodeName=n1 CPUs=4'
    job a 0 10 '"cores":4,"nodes":1'
    job b 0 10 '"cores":4,"nodes":1'
    is 'a@0:n1 b@10:n1' placed
    is '["f1+1","n1"]' 'rsimulate --cluster slurm.conf --add f1 trace | jq -sc "map(.hosts) | sort"'
}

@test "a job goes under the lowest switch that holds it, and never across fabrics" {
    conf TopologyPlugin=topology/tree 'NodeName=n[1-6] CPUs=1'
    printf 'SwitchName=%s\n' 'a Nodes=n[1-2]' 'b Nodes=n[3-4]' 'c Nodes=n[5-6]' 'top Switches=a,b' >topology.conf
    job one 0 100 '"cores":1,"nodes":1'
    job two 0 50 '"cores":2,"nodes":2'
    job three 0 10 '"cores":3,"nodes":3'
    job five 0 10 '"cores":5,"nodes":5'
    for policy in "${policies[@]}"; do
        run -0 --separate-stderr placed "$policy"
        [ "$output" = 'one@0:n1 two@0:n[3-4] three@50:n[2-4]' ]
        [[ $stderr = *'job five can never fit: no one tree of switches or block has enough nodes'* ]]
    done
}

@test "random traces under random rules break none, and under fcfs start as soon as the rules allow" {
    need python3
    python3 "$BATS_TEST_DIRNAME/site_oracle.py" fcfs 1 8
    for policy in easy justbf conservative slurm; do
        python3 "$BATS_TEST_DIRNAME/site_oracle.py" "$policy" 1 4
    done
}

@test "a job of a FLEX reservation takes the reserved nodes first, and others when those are busy" {
    conf 'NodeName=n[1-3] CPUs=4'
    reserved r n3 4 0 1000 FLEX
    job in 10 100 '"cores":4,"nodes":1,"reservation":"r"'
    job plain 20 100 '"cores":4,"nodes":1'
    job out 30 100 '"cores":4,"nodes":1,"reservation":"r"'
    for policy in "${policies[@]}" slurm; do
        is 'in@10:n3 plain@20:n1 out@30:n2' "placed $policy"
    done
}

@test "a job of an ANY_NODES reservation waits for its time, and keeps off other reservations" {
    conf 'NodeName=n[1-3] CPUs=4'
    reserved other n1 4 0 1000
    reserved r n3 4 120 1000 ANY_NODES
    job wide 10 100 '"cores":8,"nodes":2,"reservation":"r"'
    for policy in "${policies[@]}" slurm; do
        is 'wide@120:n[2-3]' "placed $policy"
    done
}

@test "a job goes to the fullest block that can hold it, which leaves a whole one for a wide job" {
    conf 'NodeName=n[1-8] CPUs=4' TopologyPlugin=topology/block
    printf '%s\n' 'BlockName=a Nodes=n[1-4]' 'BlockName=b Nodes=n[5-8]' BlockSizes=4 >topology.conf
    job brief 0 30 '"cores":16,"nodes":4'
    job long 1 900 '"cores":8,"nodes":2'
    job late 60 900 '"cores":8,"nodes":2'
    job wide 90 30 '"cores":16,"nodes":4'
    for policy in "${policies[@]}" slurm; do
        is 'brief@0:n[1-4] long@1:n[5-6] late@60:n[7-8] wide@90:n[1-4]' "placed $policy 2>said"
    done
}
