#!/usr/bin/env bats
# Free means available: nodes that are down, drained or reserved, and what a job's R may say.
# shellcheck disable=SC2016,SC2154  # pipelines expand in their own shell; helpers sets the paths

load ../support/helpers

# Four nodes of 4 cores, of which n2 is down and n3 is draining.
cluster() {
    printf 'NodeName=%s CoresPerSocket=4 CPUTot=4 Sockets=1 ThreadsPerCore=1 RealMemory=1024 State=%s\n' \
        n1 IDLE n2 DOWN n3 MIXED+DRAIN n4 IDLE | rconvert --from slurm-nodes >all
    echo '{"rset":1,"nodes":[{"hosts":"n3","holds":{"core":"0"}}]}' >job
}

@test "ralloc passes over unavailable nodes, unless it is asked to take them" {
    cluster
    is 'n[1,4]' 'ralloc node=2 all --rest rest | rls --hosts'
    is 'n[2-3]' 'rls --hosts rest'
    fails 1 'not now: needs 3 whole nodes; 2 can be had; 2 nodes are not available' 'ralloc node=3 all'
    is 'n[1-4]' 'ralloc --include-unavailable node=4 all | rls --hosts'
}

@test "a pool lends no unavailable node, and nobody waits for one" {
    cluster
    fails 1 'never: *2 nodes are not available' 'timeout 120 ralloc --pool all --wait node=3'
    ralloc --pool all node=2 -o mine
    is 'n[1,4]' 'rls --hosts mine'
    fails 1 'not now: ' 'ralloc --pool all core=1'
    ralloc --pool all --release mine
    is 'n[1-4]' 'ralloc --pool all --include-unavailable node=4 | rls --hosts'
}

@test "never is said only against the whole cluster" {
    cluster
    rfilter host:n1 all >free
    fails 1 'not here: needs 4 whole nodes' 'ralloc node=4 free'
    fails 1 'not now: needs 4 whole nodes' 'ralloc node=4 --cluster all free'
    fails 1 'never: needs 5 whole nodes' 'ralloc node=5 --cluster all free'
    fails 2 '--cluster does not go with --pool' 'ralloc --pool free --cluster all node=1'
}

@test "a node or GPU that Fluxion calls down is not handed out" {
    cluster
    rfilter host:n1 all | rannotate --set status=down | rconvert --to jgf >graph
    fails 1 'not now: *1 node is not available' 'ralloc core=1 graph'
    echo '{"graph":{"nodes":[{"id":"0","metadata":{"type":"node","name":"n1","paths":{"containment":"/n1"}}},
        {"id":"1","metadata":{"type":"gpu","id":0,"status":1,"paths":{"containment":"/n1/gpu0"}}},
        {"id":"2","metadata":{"type":"gpu","id":1,"paths":{"containment":"/n1/gpu1"}}}],"edges":[]}}' >graph
    is 1 'ralloc gpu=1 graph | rls --ids gpu'
}

@test "rmetrics gives what is unavailable apart from what is free" {
    need jq
    cluster
    is '[1,8,7,2,1,"n1"]' 'rmetrics --cluster all --json job |
        jq -c "[.totals.core, .free.core, .unavailable.core, .whole_free_nodes, .largest_free_block, .largest_free_block_hosts]"'
    is 'TYPE HELD CLUSTER SHARE FREE UNAVAILABLE core 1 16 6.2% 8 7' 'rmetrics --cluster all job | grep -E "^(TYPE|core)" | xargs'
    is '0,,,,unavailable,core,7' 'rmetrics --cluster all --csv job | grep unavailable,core'
    is '[0,4,3,0]' 'rmetrics --cluster all --by node --json job | jq -c "[.groups[].unavailable.core]"'
    rfilter available=true all >up
    is '[8,null]' 'rfilter host:n9 job | rmetrics --cluster up --json | jq -c "[.free.core, .unavailable]"'
}

@test "rls and the pictures mark unavailable nodes" {
    cluster
    is $'n[1,4] -\nn2 unavailable\nn3 unavailable' 'rls all | awk "NR > 1 { print \$2, \$NF }"'
    is $'node n[1,4]\nnode n[2-3] (unavailable)' 'rls --tree all | grep ^node'
    is 1 'rls --svg all | grep -c "fill=\"#a6a6a6\""'
    rls --svg --cluster all job >picture
    is $'n2, 0 of 4 cores\nn3, 1 of 4 cores' 'sed -n "s/.*<title>\(.*\), unavailable<.*/\1/p" picture'
    is 3 'grep -c "#a6a6a6" picture'
}

@test "a real node that is down is neither handed out nor counted as free" {
    need_data
    need jq
    captures=$data/slurm/captures
    rsubtract "$captures"/scontrol-d-show-{node,job}.txt >free
    fails 1 'not now: ' 'ralloc node=1 free'
    is node05 'ralloc --include-unavailable node=1 free | rls --hosts'
    is 0 "runion '$captures/scontrol-d-show-job.txt' |
        rmetrics --json --cluster '$captures/scontrol-d-show-node.txt' | jq .whole_free_nodes"
}

@test "a job's R counts its slots, and lacks the properties of the instance" {
    need jq
    echo '{"version":1,"execution":{"R_lite":[{"rank":"0-1","children":{"core":"0-3"}}],"nodelist":["n[1-2]"],
        "properties":{"+batch":"0-1","ssd":"0-1"}}}' >R
    told='jq -c ".execution | [.nslots, (.properties | keys)]"'
    is '[5,["ssd"]]' "ralloc slot=5,core=1 R | rconvert --to flux | $told"
    is '[1,["ssd"]]' "ralloc slot=1/node=2/core=1 --to flux R | $told"
    is '[null,["+batch","ssd"]]' "rconvert --to flux R | $told"
}

@test "a Flux job that failed because it lost a node says so" {
    need jq
    printf '{"id":%s,"t_submit":1,"t_run":2,"t_cleanup":3,"result":"FAILED",%s}\n' \
        1 '"exception":{"type":"node-failure","severity":0}' 2 '"exception":{"type":"node-failure","severity":2}' \
        3 '"exception_type":"node-failure","exception_severity":0' 4 '"exception":{"type":"exec","severity":0}' >listed
    is 'node_fail failed node_fail failed' 'rconvert listed | jq -r .state | xargs'
}

@test "ralloc passes over a rack and a core that Fluxion calls down" {
    need jq
    echo '{"rset":1,"nodes":[{"hosts":"n1","holds":{"core":"0-3"}}]}' | rconvert --to jgf >graph
    jq '(.graph.nodes[].metadata | select(.paths.containment | endswith("/core0"))).status = 1' graph >one
    is 1-3 'ralloc core=3 one | rconvert --to flux | jq -r ".execution.R_lite[0].children.core"'
    fails 1 '0 can be had' 'ralloc core=4 one'
    jq '(.graph.nodes[].metadata | select(.type == "cluster")).status = 1' graph >all
    fails 1 '1 node is not available' 'ralloc core=1 all'
    is n1 'ralloc --include-unavailable core=1 all | rls --hosts'
}

@test "available=true matches the nodes of an inventory that ralloc would take" {
    rdiscover -i 'core:2 pu:1' --hosts 'n[1-3]' | runion | rannotate --where host:n2 --set available=false >plain
    is 'n[1,3]' "rfilter 'available=true has.core' plain | rls --hosts"
    is 'n[1,3]' 'ralloc node=2 plain | rls --hosts'
    is n2 'rfilter available=false plain | rls --hosts'
    rannotate --where 'host:n1 core:0' --set available=false -o plain plain
    is 3 'rfilter available=true plain | rls --count core'
}

@test "a union keeps the first of two records of a machine, and names the host" {
    rdiscover -i 'core:2 pu:1' --hosts 'n[1-3]' | runion | rannotate --set bios=1 >old
    rfilter 'host:n[2-3]' old | rannotate --where host:n2 --set bios=2 >new
    is n2 'runion new old 2>said | rfilter bios=2 | rls --hosts'
    grep -q 'the records of n2 differ, and the first is kept' said
    rannotate --set colour=red old >coloured
    is 'n[1-3]' 'runion old coloured 2>&1 | rls --hosts'
}
