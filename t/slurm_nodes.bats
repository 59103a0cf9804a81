#!/usr/bin/env bats
# Slurm's node records, as text and as JSON.
# shellcheck disable=SC2154  # helpers.bash sets data

load helpers

captures=$data/slurm/captures
public=$data/slurm/public

# node FIELD...: one line of scontrol -o show node. The fields override those of a 2x4x2 node.
node() {
    echo "NodeName=${name:-n1} $* CoresPerSocket=4 CPUTot=16 RealMemory=1024 Sockets=2 Boards=1" \
        "State=IDLE ThreadsPerCore=2${after:+ $after}"
}

# rest CHANGES: slurmrestd's answer for the same node, changed by a jq object.
rest() {
    jq -n "{nodes: [{name: \"n1\", boards: 1, sockets: 2, cores: 4, threads: 2, cpus: 16,
        real_memory: 1024, state: [\"IDLE\"]} + $1], errors: []}"
}

# row PARTITION NAMES [CHANGES]: a row of sinfo --json from 23.02 on.
row() {
    jq -n --arg partition "$1" --arg names "$2" 'def both(n): {minimum: n, maximum: n};
        {node: {state: ["IDLE"]}, nodes: {nodes: ($names | split(","))}, cpus: both(16),
         sockets: both(2), cores: both(4), threads: both(2), memory: both(1024),
         features: {total: "", active: ""}, gres: {total: "", used: ""}, reason: {description: ""},
         partition: {name: $partition}} + '"${3:-null}"
}

attr() {
    rls --json "$1" | jq -c ".attrs.$2"
}

# Each GPU as ID:MODEL:PARENT.
gpus() {
    rls --json --type gpu "$1" |
        jq -rs 'sort_by(.id) | map("\(.id):\(.attrs.model // "-"):\(.parent)") | join(" ")'
}

export -f attr gpus

@test "a node has sockets, cores and threads in Slurm's order, and its memory" {
    node >in
    is 4-7 'rfilter socket:1 in | rls --ids core'
    is 10-11 'rfilter core:5 in | rls --ids pu'
    is 1073741824 'rls --count memory in'
    is 0 'rls --count gpu in'
}

@test "what is allocated, load and times change nothing" {
    node CPUAlloc=0 CPULoad=0.01 FreeMem=900 BootTime=2024-01-01T00:00:00 >a
    node CPUAlloc=8 CPULoad=7.50 FreeMem=100 BootTime=2024-06-01T00:00:00 >b
    is "$(rconvert a)" 'rconvert b'
}

@test "reserved CPUs and memory are part of the machine, but are not held" {
    node CoreSpecCount=2 CPUSpecList=0-1,8-9 MemSpecLimit=24 Gres=gpu:2 >in
    is 1-3,5-7 'rls --ids core in'
    is $((1000 << 20)) 'rls --count memory in'
    is 0-1 'rls --ids gpu in'
    node >whole
    node CPUSpecList=0-1,8-9 >in
    is 0,4 'rsubtract whole in | rls --ids core'
}

@test "one reserved thread takes its whole core" {
    node CPUSpecList=3 >in
    is 0-1,4-15 'rls --ids pu in'
}

@test "a count of reserved cores takes the last of each socket in turn" {
    node CoreSpecCount=1 >one
    node CoreSpecCount=3 >three
    is 0-6 'rls --ids core one'
    is 0-2,4-5 'rls --ids core three'
}

@test "reserving what the node lacks is refused" {
    node CPUSpecList=16 >in
    fails 2 'node n1: it reserves CPU 16' 'rconvert in'
    node CoreSpecCount=9 >in
    fails 2 'reserves 9 cores of 8' 'rconvert in'
    node MemSpecLimit=1025 >in
    fails 2 'more memory than it has' 'rconvert in'
}

@test "sockets are counted over all boards" {
    node Boards=2 >total
    node Boards=2 CPUTot=32 >each
    is 2 'rls --count socket total'
    is 4 'rls --count socket each'
}

@test "a node that counts its cores as CPUs keeps its threads" {
    node CPUTot=8 >in
    is 0-15 'rls --ids pu in'
    node CPUTot=8 CPUEfctv=7 CoreSpecCount=1 CPUSpecList=14-15 >in
    is 0-13 'rls --ids pu in'
    node CPUTot=8 CPUSpecList=1 >in
    fails 2 'CpuSpecList has no sure meaning' 'rconvert in'
}

@test "CPUs that fit neither threads, cores nor sockets are refused" {
    node CPUTot=12 >in
    fails 2 'in:1:1: node n1: 12 CPUs do not fit 2 sockets x 4 cores x 2 threads' 'rconvert in'
}

@test "GPU ids run across types, and a GPU lies under its one socket" {
    node 'Gres=gpu:a100:2(S:1),nic:1,gpu:v100:1(S:0)' >in
    is '0:a100:socket:1 1:a100:socket:1 2:v100:socket:0' 'gpus in'
}

@test "a list of sockets neither hides GPUs nor places them" {
    node Sockets=8 CoresPerSocket=1 'Gres=gpu:8(S:0-3),gpu:a100:2(S:2,7)' >in
    is 10 'rls --count gpu in'
    is 0 'rfilter type:socket in | rls --count gpu'
}

@test "every spelling of a GRES gives its count of GPUs" {
    local case
    for case in '(null)=0' 'N/A=0' '=0' 'gpu:0=0' 'gpu=1' 'gpu:a100=1' 'gpu:2080:3=3' \
        'gpu:(null):2=2' 'gpu:1g.5gb:7(S:0)=7' 'gpu:a100:no_consume:2=2' 'gpumem:80G,gpu:1=1' \
        'gpu:2(S:0),shard:a100:64(S:0),mps:200=2'; do
        node "Gres=${case%=*}" >in
        is "${case##*=}" 'rls --count gpu in'
    done
}

@test "other generic resources are named in an attribute" {
    node Gres=pfsdir:scratch:no_consume:1,gpu:nvidia_a100_1g.5gb:1,vis:no_consume:1 >in
    is '["pfsdir:scratch","vis"]' 'attr in gres'
    is 1 'rfilter model=nvidia_a100_1g.5gb in | rls --count gpu'
}

@test "GPUs get no model where those in use show that the types alternate" {
    node Gres=gpu:a:2,gpu:b:2 'GresUsed=gpu:a:0(IDX:),gpu:b:2(IDX:2-3)' >ordered
    node Gres=gpu:a:2,gpu:b:2 'GresUsed=gpu:a:2(IDX:0,3),gpu:b:0(IDX:N/A)' >mixed
    is 2-3 'rfilter model=b ordered | rls --ids gpu'
    is 4 'rls --count gpu mixed'
    is 0 'rfilter model mixed | rls --count gpu'
}

@test "a damaged GRES is an error, not a node without GPUs" {
    node 'Gres=gpu:a100:4(S:0' >in
    fails 2 'GRES "gpu:a100:4(S:0": its parentheses do not match' 'rconvert in'
    node Gres=gpu:a100:four >in
    fails 2 '"four" is not a count' 'rconvert in'
    node Gres=gpu:4T >in
    fails 2 'more than 1048576 GPUs' 'rconvert in'
}

@test "state is a list, and says whether the node is available" {
    local state words available
    while read -r state words available; do
        node "State=$state" >in
        is "$words" 'attr in state'
        is "$available" 'attr in available'
    done <<'END'
ALLOCATED ["allocated"] true
IDLE+CLOUD+POWERED_DOWN ["idle","cloud","powered_down"] true
MIXED+DRAIN ["mixed","drain"] false
IDLE* ["idle","not_responding"] false
DOWN*+DRAIN ["down","not_responding","drain"] false
IDLE+MAINTENANCE+RESERVED ["idle","maintenance","reserved"] false
FUTURE ["future"] false
END
}

@test "a reason keeps its spaces and equals signs, and passes for no field" {
    after='Reason=bad [A3] Gres=gpu:4 MemSpecLimit=9 [root@2024-01-01T00:00:00] Comment=x' node >in
    is '"bad [A3] Gres=gpu:4 MemSpecLimit=9"' 'attr in reason'
    is 0 'rls --count gpu in'
    after='Comment=try CoreSpecCount=2' node >in
    is 8 'rls --count core in'
}

@test "old versions, with Features and no boards, are read" {
    printf '%s\r\n' 'NodeName=n1 Arch=x86_64 CoresPerSocket=4' \
        '   CPUAlloc=0 CPUErr=0 CPUTot=8 Features=old,ib' '   Gres=(null)' \
        '   OS=Linux RealMemory=1024 Sockets=2' '   State=DOWN* ThreadsPerCore=1' \
        '   Reason=fan Slot=2' >in
    is '["old","ib"]' 'attr in features'
    is '"fan Slot=2"' 'attr in reason'
    is 8 'rls --count core in'
}

@test "cut-off, repeated and missing nodes are errors with a place" {
    { node && echo 'NodeName=n2 CoresPerSocket=4 CPUTot=16'; } >in
    fails 2 'in:2:1: node n2: it has no RealMemory' 'rconvert in'
    { node && node; } >in
    fails 2 'in:2:1:*n1' 'rconvert in'
    { node && echo 'Node n9 not found'; } >in
    fails 2 'in:2:1: scontrol says: Node n9 not found' 'rconvert in'
    node RealMemory=lots >in
    fails 2 'in:1:24: node n1: RealMemory "lots" is not a number' 'rconvert in'
    node Sockets=4294967296 CoresPerSocket=4294967296 >in
    fails 2 'more than 1048576 CPUs' 'rconvert in'
}

@test "slurmrestd's wrapped numbers and arrays say what scontrol does" {
    node State=MIXED+DRAIN AvailableFeatures=a,b Partitions=p,q CPUSpecList=0-1 MemSpecLimit=24 \
        'Gres=gpu:h100:2(S:1)' >text
    rest '{state: ["MIXED", "DRAIN"], features: ["a", "b"], partitions: ["p", "q"],
        specialized_cpus: "0-1", effective_cpus: 14, specialized_memory: 24, gres: "gpu:h100:2(S:1)",
        real_memory: {set: true, infinite: false, number: 1024},
        specialized_cores: {set: false, infinite: false, number: 5}}' >json
    is "$(rconvert text)" 'rconvert json'
}

@test "old JSON that hides which CPUs are reserved gives a count, and no ids" {
    rest '{state: "idle", state_flags: [], tres: "cpu=14,mem=1G"}' >in
    is 14 'rls --count pu in'
    fails 2 '' 'rls --ids pu in'
}

@test "sinfo's rows give each node once, with all of its partitions" {
    { row p n1,n2 && row q n2 && row q n3 '{node: {state: ["IDLE", "DRAIN"]},
        gres: {total: "gpu:2"}, reason: {description: "fan"}}'; } | jq -s '{sinfo: .}' >json
    {
        node Partitions=p
        name=n2 node Partitions=p,q
        name=n3 after=Reason=fan node Partitions=q State=IDLE+DRAIN Gres=gpu:2
    } >text
    is "$(rconvert text)" 'rconvert json'
}

@test "a row of unlike nodes is refused, and so are rows that disagree" {
    row p n1,n2 '{memory: {minimum: 1024, maximum: 2048}}' | jq -s '{sinfo: .}' >in
    fails 2 'node n1: the nodes of its row differ in memory' 'rconvert in'
    { row p n1 && row q n1 '{gres: {total: "gpu:1"}}'; } | jq -s '{sinfo: .}' >in
    fails 2 'node n1: its rows disagree' 'rconvert in'
}

@test "an answer with errors is not an empty cluster" {
    echo '{"nodes":[],"errors":[{"description":"no controller"}]}' >in
    fails 2 'Slurm reports an error: no controller' 'rconvert in'
    echo '{"nodes":[],"errors":[]}' >in
    is 0 'rls --count node in'
}

@test "faulty JSON figures are named" {
    rest '{cores: -4}' >in
    fails 2 'node n1: "cores" is not a whole number' 'rconvert in'
    rest '{threads: null}' >in
    fails 2 'are not all known' 'rconvert in'
}

@test "every layout of the captured snapshot gives the same set" {
    need_data
    rconvert "$captures/scontrol-show-node.txt" >nodes
    is "$(cat nodes)" "rconvert $captures/scontrol-d-show-node.txt"
    is "$(cat nodes)" "rconvert $captures/scontrol-o-d-show-node.txt"
    is "$(rfilter 'not host:node04' nodes)" "rfilter 'not host:node04' $captures/sinfo.json"
    is 0-13 'rfilter host:node04 nodes | rls --ids pu'
    is 14 "rfilter host:node04 $captures/sinfo.json | rls --count pu"
    is '"DIMM A3 failed, ticket=4711"' 'rfilter host:node05 nodes | attr - reason'
    silent 'rvalidate nodes'
}

@test "the captured snapshot less its jobs is the free set" {
    need_data
    local nodes
    for nodes in scontrol-show-node.txt sinfo.json; do
        rsubtract "$captures/$nodes" "$captures/scontrol-d-show-job.txt" |
            rfilter 'available=true has.core' >free
        is 'gpu[01-02],node[01,03]' 'rls --hosts free'
        is 14-15 'rfilter host:node01 free | rls --ids pu'
        is 6-15 'rfilter host:node03 free | rls --ids pu'
        is 4-7,11-15 'rfilter host:gpu01 free | rls --ids pu'
        is 2-7,11-15 'rfilter host:gpu02 free | rls --ids pu'
        is 1 'rfilter host:gpu02 free | rls --ids gpu'
        is 1 'rls --count gpu free'
    done
}

@test "5,000 nodes give two groups, from text and from JSON alike" {
    need_data
    rconvert "$captures/scale5000-scontrol-o-d-show-node.txt.zst" >nodes
    is 'cn[0001-4500] gn[001-500]' "jq -r '[.nodes[].hosts] | join(\" \")' nodes"
    is "$(cat nodes)" "rconvert $captures/scale5000-sinfo.json.zst"
    [ "$(wc -c <nodes)" -lt 1000 ]
}

@test "other sites' JSON has the totals that jq finds" {
    need_data
    local file
    for file in "$public"/{sinfo-21.08,slurmrestd-nodes-25.11,slurmrestd-node-drain-24.05}.json; do
        is "$(jq '[.nodes[].cpus] | add' "$file")" "rls --count pu $file"
        is "$(jq '[.nodes[].real_memory] | add * 1048576' "$file")" "rls --count memory $file"
    done
    is 'cn[1,4]' "rfilter available=false $public/slurmrestd-nodes-25.11.json | rls --hosts"
}

@test "records with uneven indents stay apart" {
    need_data
    is 'test-node-[2-4]' "rfilter has.gpu=8 $public/scontrol-show-node-20.11.txt | rls --hosts"
    is 400 "rls --count pu $public/scontrol-show-node-20.11.txt"
}

@test "a production site's GRES lists have the GPUs that awk finds" {
    need_data
    local file=$public/sinfo-gres-gresused-osc.txt name gres used
    while read -r name gres used _; do
        node Sockets=8 CoresPerSocket=1 "Gres=$gres" "GresUsed=$used"
    done <"$file" >in
    is "$(awk '{ n = split($2, items, /[,(]/)
        for (i = 1; i <= n; i++) if (split(items[i], part, ":") == 3 && part[1] == "gpu") sum += part[3]
        } END { print sum }' "$file")" 'rfilter model in | rls --count gpu'
}
