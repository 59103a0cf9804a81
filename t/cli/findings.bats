#!/usr/bin/env bats
# The inputs with which the fuzzer found faults. t/fuzz/run also takes them as seeds.
# shellcheck disable=SC2154  # helpers.bash sets $top

load ../support/helpers

setup() {
    common_setup
    cp "$top"/t/fuzz/findings/* .
}

@test "a set whose nslots no R could have is refused" {
    fails 2 'nslots.json:1:39: "4294967295" is not a whole number from 0 to 2147483647' \
        'rconvert --to flux nslots.json'
}

@test "a job of squeue's that ends later than a set can say is refused" {
    fails 2 'end-time.json:*end_time is not a time in seconds since 1970' 'rconvert end-time.json'
}

@test "a reservation that ends later than a set can say is refused" {
    fails 2 'reservation-end.json:*end is not a time in seconds since 1970' 'rconvert reservation-end.json'
}

@test "a large value with a fraction keeps its digits" {
    rconvert large-fraction.json | cmp - large-fraction.json
}

@test "a job's environment that ends later than a set can say is refused" {
    export SLURM_JOB_ID=7 SLURM_JOB_NODELIST=n1 SLURM_JOB_CPUS_PER_NODE=4
    fails 2 SLURM_JOB_END_TIME 'SLURM_JOB_END_TIME=999999999999999999 rdiscover --job'
}

@test "an LDMS file that names a column twice gives samples that read back" {
    printf '%s\n' '#Time,Time_usec,ProducerName,component_id,x,component_id' 1.0,0,n1,1,5,2 >twice.csv
    is 1 'rconvert twice.csv | rconvert | grep -c \"component_id\":\"1\"}'
}

@test "a name with a NUL is refused, where it would be cut short" {
    printf 'host,a\0b\nn1,1\n' >table.csv
    echo '{"rset":1,"nodes":[{"hosts":"n1","attrs":{"a\u0000b":1}}]}' >key.json
    echo '{"rset":1,"resources":[{"type":"rack","name":"\u0000"}]}' >name.json
    echo '{"graph":{"nodes":[{"id":"0","metadata":{"type":"rack","name":"\u0000"}}],"edges":[]}}' >jgf.json
    printf 'LicenseName=\0b\n    Total=10 Used=3 Free=7\n' >licenses
    for file in key.json name.json jgf.json licenses; do
        fails 2 "$file:1:*holds a NUL" "rconvert $file"
    done
    fails 2 'table.csv:1:6: *holds a NUL' 'echo n1 | rannotate --table table.csv'
}

@test "a node's size, name and unit are free attributes, in sys-sage too" {
    for value in '"large"' '"512M"' '[1]'; do
        echo "{\"rset\":1,\"nodes\":[{\"hosts\":\"n1\",\"holds\":{\"core\":\"0\"},
            \"attrs\":{\"name\":$value,\"size\":$value,\"unit\":$value}}]}" >set.json
        is "$(rconvert set.json)" 'rconvert --to sys-sage set.json | rconvert'
    done
}

@test "hwloc's XML is written for memory that has ids and no size" {
    echo '{"version":1,"execution":{"R_lite":[{"rank":"0","children":{"core":"0-3","memory":"0-1"}}],
        "nodelist":["n1"]}}' >r.json
    is 4 'rconvert --to hwloc r.json | rls --count core'
}

@test "hwloc's XML is not written for a thread within a thread" {
    echo '{"rset":1,"nodes":[{"hosts":"n1","shape":{"children":[{"type":"pu","children":[{"type":"pu"}]}]}}]}' >set.json
    fails 2 'pu 1 is within another pu' 'rconvert --to hwloc set.json'
}

@test "YAML that starts with a site's key is recognised however it arrives" {
    is n1 "{ echo 'site: here'; sleep 0.2; printf 'rset: 1\nnodes: [{hosts: n1}]\n'; } | rls --hosts"
}

@test "a measured value above 2^53 stays a number" {
    echo '{"backend_name":"q","T1":["9007199254740993.9"],"T2":["1"],"1q_fidelity":["1"],
        "readout_fidelity":["1"],"two_q_fidelity":{}}' | rconvert --from iqm >set.json
    is true "jq '[.. | .t1? // empty] == [9007199254740994]' set.json"
    rconvert set.json | same - set.json
}

@test "a job that would end after 1e18 is not written as SWF" {
    printf '%s\n' id,state,submit,start,end,runtime,cores 7,completed,1767225600,1767225600,1767225700,999999999999999999,1 >jobs.csv
    fails 2 'job 7: its times or memory' 'rconvert --to swf jobs.csv'
}

@test "memory in another unit than bytes is refused, not taken for so many bytes" {
    for node in 'shape: {children: [{type: memory, size: 64, unit: GiB}]}' \
        'shape: {children: [{type: memory}], attrs: {"memory:0": {size: 64, unit: GiB}}}' \
        'shape: {children: [{type: memory, size: 64}]}, own: {"memory:0": {unit: GiB}}'; do
        printf 'rset: 1\nnodes: [{hosts: n1, %s}]\n' "$node" >set.yaml
        fails 2 'set.yaml:2:*memory is counted in bytes, not in "GiB"' 'rls set.yaml'
    done
}

@test "a name may end in a colon" {
    is 1 'echo n1 | rannotate --add rack:a: | rls --count rack'
}

@test "a job whose start and duration add up to more than 1e18 is refused" {
    printf '%s\n' id,state,start,runtime 7,completed,1767225600,1e18 >jobs.csv
    fails 2 'jobs.csv:2*job 7 ends more than 1e18' 'rconvert jobs.csv'
}

@test "hwloc's XML is not written for a socket within a socket" {
    printf '%s\n' 'rset: 1' 'nodes: [{hosts: n1, shape: {children: [' \
        '  {type: socket, children: [{type: socket, children: [{type: core}]}]}]}}]' >set.yaml
    fails 2 'socket 1 is within another socket' 'rconvert --to hwloc set.yaml'
}

@test "a PCI link speed that no integer holds is left out" {
    sed 's/pci_link_speed="[^"]*"/pci_link_speed="16"/g' "$top"/t/fixtures/gpu-node.xml >usual.xml
    sed 's/pci_link_speed="16"/pci_link_speed="1e20"/g' usual.xml >huge.xml
    rconvert usual.xml | grep pci_speed
    rconvert huge.xml >set.json
    is 0 'grep -c pci_speed set.json || true'
}

@test "a sample too small for a double's precision reads back as written" {
    printf '%s\n' '#Time,Time_usec,ProducerName,x' 1.0,0,n1,1e-320 >tiny.csv
    rconvert tiny.csv >samples.json
    is true "jq '.metrics.x.values.node | . > 9e-321 and . < 2e-320' samples.json"
    rconvert samples.json | same - samples.json
}

@test "a job of a sliver of a core gives SWF that reads back" {
    printf '%s\n' id,state,submit,start,end,cores,memory 7,completed,1,1,2,1e-9,17179869184 >jobs.csv
    is 1 'rconvert --to swf jobs.csv | rconvert | wc -l'
}

@test "a job whose texts are the names of columns is no header" {
    echo '{"rjob":1,"id":"exit_code","cluster":"billing","user":"constraints"}' >job.json
    is constraints 'rconvert --to csv job.json | rconvert | jq -r .user'
}

@test "a job of a far-off time is replayed as far as its set can be read" {
    cp "${top:?}/doc/examples/cluster.yaml" .
    echo '{"rjob":1,"id":"1","submit":9e15,"runtime":100,"cores":1}' >job.json
    is cpu01 'rsimulate --cluster cluster.yaml job.json | jq -c .set | rconvert --to hostlist'
    for time in 1e16 -1e16; do
        fails 2 'job 1 would run more than 9e15' "sed s/9e15/$time/ job.json | rsimulate --cluster cluster.yaml"
    done
}

@test "a pod that asks for a resource called node gives a set that reads back" {
    echo '{"apiVersion":"v1","kind":"Pod","metadata":{"name":"p","namespace":"a"},"status":{"phase":"Running"},
        "spec":{"nodeName":"n1","containers":[{"name":"c","resources":{"requests":{"node":"2"}}}]}}' >pod.json
    is 2 'rconvert pod.json | rls --count x_node'
}

@test "memory that is added without a size is written as it is read back" {
    echo '{"rset":1,"shapes":[{"children":[{"type":"core"}]}],"nodes":[{"hosts":"n1","shape":0}]}' |
        rannotate --add memory >added
    same added <(rconvert added)
}
