#!/usr/bin/env bats
# rannotate --samples: the latest values as attributes, for scheduling on live state.

load ../support/helpers
load samples_topology

setup() {
    common_setup
    machine >node.json
}

# has EXPECTED KEY [OPTIONS]: the node's attribute, after s.json is put on node.json.
has() {
    is "$1" "rannotate --samples s.json ${3:-} node.json | jq -c '.nodes[0].attrs.$2'"
}

# state HOST LOAD ERRORS: the errors are those of one of the second adapter's ports.
state() {
    sample "$1" 100 "{load: {node: $2} | g,
        link_errors: {\"nic@mlx5_0/1\": 0, \"nic@mlx5_1/1\": 0, \"nic@mlx5_1/2\": $3} | g}"
}

@test "busy, faulty and silent nodes are not chosen, nor any part of them" {
    machine 'n[1-6]' >fleet.json
    { state n1 3 0 && state n2 0.1 7 && state n4 0.2 0 && state n5 0 0; } >s.json
    run -0 --separate-stderr rannotate --samples s.json -o live.json fleet.json
    # shellcheck disable=SC2154
    [[ $stderr = *'no sample: n[3,6]' && $stderr != *$'\n'* ]]
    is 'n[4-5]' "rfilter 'load<1 and not link_errors>0' live.json | rls --hosts"
    is 'n[4-5]' "rfilter 'load<1 and not link_errors>0' live.json | ralloc node=2 | rls --hosts"
    fails 1 '' "rfilter 'load<1 and not link_errors>0' live.json | ralloc node=3"
    is 1 "rfilter --only 'type:nic link_errors>0' live.json | rls --ids nic"
    is 1 "jq '.shapes | length' live.json"
}

@test "a port that cannot be read does not hide another's errors" {
    sample n1 1 '{link_errors: {"nic@mlx5_0/1": null, "nic@mlx5_1/1": 2} | g}' >s.json
    has 2 link_errors
    state n1 0 null >s.json
    has null link_errors
}

@test "values land on their resources, and their sum or mean on the node" {
    sample n1 100.5 '{memory_free: ({"numa@0": 4, "numa@1": 3, "numa@2": 2, "numa@3": 1} | g),
        gpu_temperature: ({"gpu@0000:3b:00.0": 40, "gpu@0000:af:00.0": 90} | g + {rollup: "avg", unit: "degC"}),
        ib_sent: {"nic@mlx5_0/1": 1, "nic@mlx5_0/2": 2, "nic@mlx5_1/1": 4} | c,
        nfs_read: {"filesystem@/scratch": 8, "filesystem@/other": 1} | c}' >s.json
    has 10 memory_free
    has '{"unit":"degC","value":65}' gpu_temperature
    has 100.5 sampled
    rannotate --samples s.json node.json >live.json
    is 3 "rfilter --only 'type:numa memory_free=4' live.json | rls --ids numa"
    is 0 "rfilter 'gpu_temperature<80C' live.json | rls --ids gpu"
    is 0 "rfilter 'gpu_temperature<80' live.json | rls --ids gpu"
    is 0 "rfilter 'type:nic ib_sent=3s' live.json | rls --ids nic"
    is 0 "rfilter 'type:filesystem nfs_read=8s' live.json | rls --ids filesystem"
}

@test "the partitions of a card get its figures, with a warning" {
    sed 's/0000:af:00.0/0000:3b:00.0/' node.json >halves.json
    sample n1 1 '{gpu_power: {"gpu@0000:3b:00.0": 300} | g}' >s.json
    fails 0 'gpu@0000:3b:00.0 is partitioned' 'rannotate --samples s.json -o live.json halves.json'
    is 0-1 "rfilter --only 'type:gpu gpu_power=300' live.json | rls --ids gpu"
}

@test "values with units compare with sizes and numbers" {
    sample n1 1 '{memory_available: ({node: (65 * pow(2; 30))} | g + {unit: "B"}),
        cpu_frequency: (pus(2.4e9) | g + {unit: "Hz", rollup: "avg"})}' >s.json
    is n1 "rannotate --samples s.json node.json | rfilter 'memory_available>64G cpu_frequency>2GHz' | rls --hosts"
    is 0 "rannotate --samples s.json node.json | rfilter 'memory_available>66G' | rls --count node"
}

cpu_times() {
    sample n1 "$1" "{cpu_user: pus(if . == 9 then $2 * 0.75 else 0 end) | c, cpu_system: pus(if . == 9 then $2 * 0.25 else 0 end) | c,
        cpu_idle: pus(if . == 9 then 0 else $2 / 2 end) | c, cpu_iowait: pus(if . == 9 then 0 else $2 / 2 end) | c}"
}

@test "rates come from the last two samples, in whatever order they are" {
    cpu_times 10 0 >a.json && cpu_times 20 90 >b.json && cpu_times 30 100 >c.json
    rannotate --samples a.json --samples b.json --samples c.json node.json >live.json
    is '{"unit":"s/s","value":0.75}' "jq -c '.nodes[0].attrs.cpu_user_rate' live.json"
    is '75 0.0625' "jq -r '.nodes[0].attrs | \"\(.cpu_user.value) \(.cpu_busy)\"' live.json"
    is 3 "rfilter 'cpu_busy>0.9' live.json | rls --ids pu"
    for order in 'c b a' 'b c a' 'c a b' 'a c c b'; do
        is "$(<live.json)" "for f in $order; do cat \$f.json; done | rannotate --samples - node.json"
    done
    cat a.json b.json c.json | rconvert --rates >s.json
    has 0.0625 cpu_busy
    has 0.75 cpu_user_rate.value
    has null cpu_user
}

@test "one sample, or a reset, gives no rate" {
    cpu_times 10 50 >s.json
    has null cpu_user_rate
    has null cpu_busy
    cpu_times 20 1 >>s.json
    has null cpu_user_rate
}

@test "what earlier samples said goes, and nothing else does" {
    sample n1 1 '{load: {node: 1} | g, gone: pus(1) | g, link_errors: {"nic@ib0": 3} | g}' >old.json
    rannotate --samples old.json --set owner=u1 node.json >live.json
    sample n1 2 '{load: {node: null} | g, link_errors: {"nic@ib0": 0} | g}' >s.json
    is "$(rannotate --samples s.json --set owner=u1 node.json)" 'rannotate --samples s.json live.json'
    sample n2 2 '{}' >s.json
    is "$(rannotate --set owner=u1 node.json)" 'rannotate --samples s.json live.json 2>/dev/null'
}

@test "a metric that a source stops giving goes, and another source's stays" {
    sample n1 1 '{load: {node: 1} | g, gone: {node: 1} | g}' >s.json
    sample n1 2 '{other: {node: 5} | g}' >>s.json
    sample n1 3 '{load: {node: 2} | g}' >>s.json
    has '["load","other"]' sampled_keys
    tac s.json >backwards.json && mv backwards.json s.json
    has '["load","other"]' sampled_keys
}

@test "--max-age leaves out old samples" {
    machine 'n[1-2]' >fleet.json
    { sample n1 "$(date +%s)" '{load: {node: 0} | g}' && state n2 0 0; } >s.json
    is n1 "rannotate --samples s.json --max-age 86400 fleet.json 2>err | rfilter load | rls --hosts"
    grep -q 'no sample: n2$' err
}

@test "--metric and --where narrow what is set" {
    state n1 1 2 >s.json
    has '["load"]' sampled_keys '--metric load'
    fails 0 'no sample gives lode' 'rannotate --samples s.json --metric load,lode node.json'
    machine 'n[1-3]' >fleet.json
    state n2 1 2 >>s.json
    is n2 'rannotate --samples s.json --where host:n2 fleet.json | rfilter load | rls --hosts'
}

@test "node values work on bare hosts, Flux's R and Slurm's records" {
    { state n1.example.org 0 0 && state n2 0 4 && state n3 9 0; } >s.json
    echo 'n[1-3]' >hosts
    echo '{"version":1,"execution":{"R_lite":[{"rank":"0-2","children":{"core":"0-3"}}],"nodelist":["n[1-3]"]}}' >job.R
    echo 'NodeName=n[1-3] Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=1000' >slurm.conf
    for set in hosts job.R slurm.conf; do
        is n1 "rannotate --samples s.json $set | rfilter 'load<1 and not link_errors>0' | rls --hosts"
    done
}

@test "a job's part of a node does not pass for the node" {
    sample n1 2 '{load: {node: 1} | g, m: {"pu@0": 1} | g}' '{partial: true, job: "7"}' >s.json
    has 1 load
    has null m
    sample n1 1 '{m: pus(1) | g}' >>s.json
    has 16 m
}

@test "the result is canonical and valid, and large counts are exact" {
    sample n1 1 '{a: {node: "18446744073709551615"} | c, b: {node: 0.00001234} | g, c: {node: -1.5} | g,
        d: {node: 1e25} | g, e: {node: 12345678901.5} | g, "odd \"key\"": pus(. / 7) | g}' >s.json
    rannotate --samples s.json node.json >live.json
    is "$(<live.json)" 'rconvert live.json'
    is "$(<live.json)" 'rannotate --samples s.json live.json'
    rvalidate live.json
    is n1 "rfilter 'a>18446744073709551614s b<0.0001 c=-1.5' live.json | rls --hosts"
}

@test "samples are state to rcompare, and never replace hardware" {
    machine 'n[1-4]' >fleet.json
    for n in 1 2 3 4; do state n$n $n $((n / 4)); done >s.json
    rannotate --samples s.json fleet.json >live.json
    silent 'rcompare fleet.json live.json'
    silent 'rcompare --outliers live.json'
    run rcompare --state fleet.json live.json
    [[ $output = *'load: now 3, was unset'* && $output != *sampled_keys* ]]
    sample n1 1 '{size: {"memory:0": 1} | g}' >s.json
    fails 0 'the metric size is left out' 'rannotate --samples s.json -o live.json node.json'
    silent 'rcompare node.json live.json'
}

@test "misuse and bad input are refused" {
    state n1 0 0 >s.json
    fails 2 'goes with --samples' 'rannotate --max-age 5 --set a node.json'
    fails 2 'number of seconds' 'rannotate --samples s.json --max-age soon node.json'
    fails 2 'cannot both be standard input' 'rannotate --samples - <s.json'
    fails 2 'node.json' 'rannotate --samples node.json node.json'
    fails 2 'cut.json' 'head -c 70 s.json >cut.json; rannotate --samples cut.json node.json'
}

@test "each set of a stream meets its own hosts, with or without their domains" {
    for host in n1 n2.example.org n3.example.org 10.0.0.4; do machine "$host"; done >stream.json
    {
        state n1 8 0 && sample n1.example.org 200 '{load: {node: 1} | g}'
        state n2 2 0 && state n3.example.com 9 0 && state n3.example.org 3 0
        state 10.0.0.5 5 0 && state 10.0.0.4 4 0
    } >s.json
    is $'1\n2\n3\n4' "rannotate --samples s.json stream.json | jq '.nodes[0].attrs.load'"
}
