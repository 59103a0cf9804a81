#!/usr/bin/env bats
# NVLink domains: how they are learned, and the blocks that they give.

load ../support/helpers
load ../support/gpu_node
load ../support/wire

rack=7b0e11aa-0c2d-4e5f-8a9b-00000000000f
other=1c0e11aa-0c2d-4e5f-8a9b-00000000000f
zero=00000000-0000-0000-0000-000000000000

domains() {
    jq -r '[.resources[]? | select(.type == "nvlink_domain") | .name] | join(" ") | if . == "" then "none" else . end'
}
export -f domains

# fleet: n1 to n6 in three domains of two, of which the first two share a rack.
fleet() {
    printf '%s\n' "n"{1,2}": $rack, 7" "n"{3,4}": $rack, 1" "n"{5,6}": $other, 1" >labelled
    echo 'NodeName=n[1-6] CPUs=4 Gres=gpu:2' | rconvert -o old.json
    runion old.json labelled -o fleet.json
}

# query STATE STATUS CLIQUE UUID: the output of nvidia-smi -q.
query() {
    printf '%s\n' '==============NVSMI LOG==============' 'Attached GPUs : 1' 'GPU 00000000:03:00.0' \
        '    Product Name : NVIDIA GB200' '    Fabric' "        State : $1" "        Status : $2" \
        "        CliqueId : $3" "        ClusterUUID : $4" '    Processes : None' ''
}
export -f query

@test "nvidia-smi's CSV names a domain, with or without a header and in either order" {
    is "$rack.3" "printf '$rack, 3\n$rack, 3\n' | rconvert | domains"
    is "$rack.3" "printf '3, ${rack^^}\r\n' | rconvert | domains"
    is "$rack.3" "printf 'FABRIC.CLUSTERUUID;FABRIC.CLIQUEID\n\"$rack\";3\n' | rconvert | domains"
    is "$rack.0" "printf 'index, fabric.cliqueId, fabric.clusterUuid\n0, 0, $rack\n' | rconvert | domains"
}

@test "zeros and N/A are no domain" {
    is none "echo '$zero, 0' | rconvert | domains"
    is none "echo '[N/A], [N/A]' | rconvert | domains"
    is none "query Completed Success 0 $zero | rconvert | domains"
    is none 'query N/A N/A N/A N/A | rconvert | domains'
}

@test "a CSV that is cut off or lacks the clique is refused" {
    fails 2 ':2:1: expected 2 fields' "printf '$rack, 3\n7b0e11aa-0c' | rconvert"
    fails 2 'is it cut off*end that line' "printf '$rack, 32766\n$rack, 327' | rconvert"
    is "$rack.3" "printf '$rack, 3\n$rack, 3' | rconvert | domains"
    fails 2 'needs both' "printf 'fabric.clusterUuid\n$rack\n' | rconvert"
}

@test "nvidia-smi -q names the domain that a GPU has joined" {
    is "$rack.32766" "query Completed Success 32766 $rack | rconvert | domains"
    is none "query 'In Progress' N/A 0 $rack | rconvert | domains"
}

@test "a union with the CSV adds the domain and no resource" {
    fleet
    is 'n[3-4]' "rfilter nvlink_domain:$rack.1 fleet.json | rls --hosts"
    is 12 'rfilter "not core:0-1" old.json | runion - labelled | rls --count core'
}

@test "an inventory without domains shows no drift, and a node that changes its domain does" {
    fleet
    silent 'rcompare old.json fleet.json'
    silent 'rcompare fleet.json old.json'
    grep '^n[12]' labelled | runion old.json - -o some.json
    silent 'rcompare some.json fleet.json'
    sed '/^n2/s/7$/1/' labelled | runion old.json - -o moved.json
    run -1 rcompare fleet.json moved.json
    [[ $output == *"moved: in nvlink_domain:$rack.1"*"on n2" ]]
}

@test "domains are blocks, in the order of their nodes" {
    fleet
    is "BlockName=$rack.7 Nodes=n[1-2]
BlockName=$rack.1 Nodes=n[3-4]
BlockName=$other.1 Nodes=n[5-6]
BlockSizes=2,4" 'rconvert --to topology.conf fleet.json'
    is BlockSizes=1,2 'rfilter "not host:n6" fleet.json | rconvert --to topology.conf 2>warnings | tail -n 1'
    grep -F '1 to 2 nodes' warnings
}

@test "with a fabric too, topology.yaml has both and topology.conf the tree" {
    fleet
    cables 'n1 n2 n3 n4 n5 n6' leaf | wire | runion fleet.json - -o site.json
    is $'  tree:\n  block:' "rconvert --to topology.yaml site.json | grep -E '^  (tree|block):'"
    is 'SwitchName=leaf Nodes=n[1-6]' 'rconvert --to topology.conf site.json 2>warnings'
    grep -F 'NVLink domains are left out' warnings
}

@test "discovery takes the domain from NVML, old or new, once the card has joined it" {
    gpu_tree 'nvidia bus=03 minor=0'
    with_nvml 'card 03 0 0'
    local age
    for age in -UOLD_DRIVER -DOLD_DRIVER; do
        cc -shared -fPIC "$age" -o libnvidia-ml.so.1 "${top:?}"/t/mocks/nvml_{cards,health}.c
        is none 'on_node rdiscover --all | domains'
        is a0a1a2a3-a4a5-a6a7-a8a9-aaabacadaeaf.5 'MOCK_03_cluster=0xa0 MOCK_03_clique=5 on_node rdiscover --all | domains'
        is none 'MOCK_03_cluster=0xa0 MOCK_03_fabric=2 on_node rdiscover --all | domains'
    done
}

@test "a node has at most 64 domains" {
    is 64 "seq -f '$rack, %g' 64 | rls --count nvlink_domain"
    fails 2 'limit of 64' "seq -f '$rack, %g' 65 | rconvert"
}
