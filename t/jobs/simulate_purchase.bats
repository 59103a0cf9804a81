#!/usr/bin/env bats
# What rsimulate says of added and removed nodes, and jobs that fit their nodes only just.

load ../support/helpers

setup() {
    common_setup
    cat >slurm.conf <<'CONF'
SelectTypeParameters=CR_Core_Memory
NodeName=a CPUs=4 RealMemory=191998 Gres=gpu:a100:1 Features=ib
NodeName=b CPUs=8 RealMemory=8000 Gres=gpu:a100:3
PartitionName=p Nodes=ALL Default=YES
PartitionName=z Nodes=a
CONF
    echo 'NodeName=h CPUs=8 RealMemory=8000 Gres=gpu:h100:4' >new.conf
}

# trace N KEYS: so many jobs, submitted together.
trace() {
    jq -nc "range($1) | {rjob: 1, id: \"\\(. + 1)\", submit: 0, runtime: 60, limit: 60,
        partition: \"p\", nodes: 1, cores: 4, memory: 1024} + {$2}" >trace
}

said() {
    { rsimulate --cluster slurm.conf "$@" trace >out; } 2>&1 | sed -n "/warning:/p"
}

quiet() {
    said "$@" >warnings
    cat warnings
    [ -s out ] && [ ! -s warnings ]
}

@test "added nodes that no job used are named, with the likely cause" {
    trace 6 'gpus: 1, gpu_type: "a100"'
    [[ $(said --add '2*new.conf') = *'the added nodes h+[1-2] stayed unused: '*'other types of GPU' ]]
    [[ $(said --add new.conf --add a --policy easy,fcfs) = *' nodes h+1 stayed'*'types of GPU' ]]
    quiet --add a
    trace 6 'gpus: 1, constraints: "ib"'
    [[ $(said --add new.conf) = *'stayed unused: '*'features that they lack' ]]
    trace 6 'gpus: 1, partition: "z"'
    [[ $(said --add new.conf) = *'stayed unused: '*'other partitions than p' ]]
    trace 1 'gpus: 1'
    [[ $(said --add new.conf) = *'stayed unused: no job that suits them had to wait' ]]
    trace 6 ''
    [[ $(said --add new.conf) = *'the GPUs of the added nodes h+1 stayed unused: no job has a GPU'* ]]
    trace 6 'gpus: 1, qos: "normal"'
    echo AccountingStorageEnforce=limits >>slurm.conf
    printf '%s\n' 'Name|Priority|GrpTRES' 'normal|0|cpu=4' >qos
    [[ $(said --add new.conf --site qos) = *'stayed unused: '*'limit of a QOS'* ]]
}

@test "added nodes join a partition of all nodes, and their file sets no limits" {
    trace 5 'gpus: 1'
    quiet --add new.conf
    is '[0]' 'jq -sc "map(.start) | unique" out'
    echo 'PartitionName=z Nodes=h MaxTime=60' >>new.conf
    [[ $(said --add new.conf) = *'not honoured: MaxTime of partition z in new.conf'* ]]
    is '[0]' 'jq -sc "map(.start) | unique" out'
}

@test "added nodes join the partitions that are defined by one of their features" {
    local nodes
    printf '%s\n' 'NodeSet=fast Feature=gen5' 'NodeSet=every Nodes=ALL' 'NodeSet=old Feature=ib' >>slurm.conf
    sed -i 's/Features=ib/&,gen5/' slurm.conf
    cp slurm.conf base.conf
    echo 'NodeName=h CPUs=8 RealMemory=8000 Features=big,gen5' >new.conf
    trace 1 'partition: "q", cores: 8'
    for nodes in old,fast every 'feature{gen5}' 'feature{gen[4-5]}'; do
        { cat base.conf; echo "PartitionName=q Nodes=$nodes"; } >slurm.conf
        quiet --add new.conf --remove b
        is h+1 'jq -r .hosts out'
    done
    { cat base.conf; echo 'PartitionName=q Nodes=old'; } >slurm.conf
    [[ $(said --add new.conf) = *'rejected 1 of 1 jobs'* ]]
}

@test "a reservation has as many cores of a node after others of its nodes are removed" {
    local header='Cluster|Name|TRES|TimeStart|TimeEnd|Flags|NodeName'
    local times='1970-01-01T00:00:00|1970-01-01T01:00:00'
    export TZ=UTC
    trace 1 'cores: 2, submit: 100'
    printf '%s\n' "$header" "test|r|cpu=4|$times||a,b" >reserved
    said --site reserved --remove b
    is 100 'jq .start out'
    printf '%s\n' "$header" "test|r|cpu=12|$times||a,b" >reserved
    said --site reserved --remove a
    is 3600 'jq .start out'
    printf '%s\n' "$header" "test|r|cpu=8|$times||a,gone[1-3]" >reserved
    said --site reserved --remove b
    is 100 'jq .start out'
}

@test "the removal of a partition's last node is named as the cause" {
    trace 1 'partition: "z"'
    [[ $(said --remove a) = *'removed nodes are all that partition z has'*'no node is in its partition, z'* ]]
    quiet --remove b
}

@test "a job that fits only unlike nodes is spread unevenly" {
    local policy
    trace 2 'nodes: 2, cores: 12, gpus: 4, gpu_type: "a100", memory: 1073741824'
    for policy in slurm easy conservative; do
        quiet --policy $policy
        is '[[0,"a,b",12,4],[60,"a,b",12,4]]' 'jq -sc "map([.start, .hosts, .cores, .gpus])" out'
    done
    trace 1 'nodes: 2, cores: 11'
    quiet
    is '["a,b",11]' 'jq -c "[.hosts, .cores]" out'
    trace 1 'nodes: 2, cores: 13'
    [[ $(said) = *'rejected 1 of 1 jobs'* ]]
}

@test "an uneven job keeps to one fabric, and takes nodes without GPUs only if it must" {
    printf '%s\n' 'NodeName=c CPUs=2 RealMemory=8000' 'NodeName=d CPUs=16 RealMemory=8000' \
        TopologyPlugin=topology/tree >>slurm.conf
    printf 'SwitchName=%s\n' 'left Nodes=a,b,c' 'right Nodes=d' >topology.conf
    trace 1 'nodes: 2, cores: 12'
    quiet
    is '["a,b",12]' 'jq -c "[.hosts, .cores]" out'
    trace 1 'nodes: 3, cores: 14, gpus: 4'
    quiet
    is '["a,b,c",14,4]' 'jq -c "[.hosts, .cores, .gpus]" out'
    trace 1 'nodes: 2, cores: 12, memory: (100 * 1073741824)'
    [[ $(said) = *'job 1 can never fit: the replay cannot spread it over nodes that differ so much'* ]]
}

@test "memory that sacct rounded up fits the node, and more does not" {
    trace 2 'memory: (187.50 * 1073741824)'
    quiet
    is '[[0,"a"],[60,"a"]]' 'jq -sc "map([.start, .hosts])" out'
    cp slurm.conf unlimited.conf
    echo MaxMemPerCPU=4000 >>slurm.conf
    trace 1 'cores: 1, memory: (3.91 * 1073741824 | round)'
    quiet
    is '[1,4194304000]' 'jq -c "[.cores, .memory]" out'
    mv unlimited.conf slurm.conf
    trace 1 'memory: (187.51 * 1073741824)'
    [[ $(said) = *'rejected 1 of 1 jobs'* ]]
}
