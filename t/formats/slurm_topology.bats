#!/usr/bin/env bats
# topology.yaml, scontrol show topology, and the functions in Slurm's node lists.
# shellcheck disable=SC2154  # the loaded file sets the variables

load ../support/helpers

# tree NAME DEFAULT FIRST SECOND: two leaf switches, NAME1 and NAME2, under NAME0.
tree() {
    cat <<END
- topology: $1
  cluster_default: $2
  tree:
    switches:
      - switch: ${1}0
        children: ${1}[1-2]
      - {switch: ${1}1, nodes: "$3"}
      - {switch: ${1}2, nodes: "$4"}
END
}

blocks() {
    cat <<END
- topology: racks
  cluster_default: $1
  block:
    block_sizes: [2, 4]
    blocks:
      - {block: b1, nodes: "n[1,3]"}
      - {block: b2, nodes: "n[2,4]"}
END
}

ring() {
    printf '%s\n' '- topology: loop' "  cluster_default: $1" '  ring: {rings: [{ring: r0, nodes: "n[1-4]"}]}'
}

# conf LINE...: a slurm.conf of four nodes.
conf() {
    printf '%s\n' 'NodeName=n[1-2] CPUs=4 Features=ib,big' 'NodeName=n[3-4] CPUs=4' "$@" >slurm.conf
}

@test "topology.yaml wins over topology.conf, and needs no TopologyPlugin" {
    conf TopologyPlugin=topology/tree
    echo 'SwitchName=s1 Nodes=n[1-4]' >topology.conf
    is 'n[1-4]' 'rfilter switch:s1 slurm.conf | rls --hosts'
    tree s true 'n[1-2]' 'n[3-4]' >topology.yaml
    is 'n[1-2]' 'rfilter switch:s1 slurm.conf | rls --hosts'
    conf
    is 'n[3-4]' 'rfilter switch:s2 slurm.conf | rls --hosts'
    conf TopologyPlugin=topology/tree
    printf '%s\n' '- topology: none' '  flat: true' >topology.yaml
    is null 'rconvert slurm.conf | jq .nodes[0].in'
    fails 2 'flat topology names no node' 'rconvert topology.yaml'
}

@test "topology.yaml and topology.conf give one set" {
    printf '%s\n' 'SwitchName=s1 Nodes=n[1-2]' 'SwitchName=s2 Nodes=n3' 'SwitchName=top Switches=s[1-2]' >tree.conf
    printf '%s\n' 'BlockName=007 Nodes=n[1-2]' 'BlockName=no Nodes=n[3-4]' BlockSizes=2,4 >block.conf
    for kind in tree block; do
        rconvert --to topology.yaml $kind.conf -o written
        is "$(rconvert $kind.conf)" 'rconvert written'
        is "$(cat $kind.conf)" 'rconvert --to topology.conf written'
    done
}

@test "several topologies are written again, the default first" {
    { tree a false 'n[1-2]' 'n[3-4]'; blocks false; tree s true n1 'n[2-4]'; echo '- {topology: none, flat: true}'; } >in.yaml
    rconvert --to topology.yaml in.yaml -o out.yaml
    is '"s" "a" "racks" "none"' "sed -n 's/^- topology: //p' out.yaml | paste -sd' '"
    is "$(rconvert in.yaml)" 'rconvert out.yaml'
    is $'SwitchName=s1 Nodes=n1\nSwitchName=s2 Nodes=n[2-4]\nSwitchName=s0 Switches=s[1-2]' \
        'rconvert --to topology.conf in.yaml 2>warnings'
    grep -q 'topology racks is left out' warnings
}

@test "a second tree counts once a partition names it" {
    { tree a false 'n[1-2]' 'n[3-4]'; tree s true n1 'n[2-4]'; } >topology.yaml
    conf 'PartitionName=p Nodes=ALL'
    is '["switch:s1"]' 'rfilter host:n1 slurm.conf | jq -c .nodes[0].in'
    conf 'PartitionName=p Nodes=ALL Topology=a'
    is 'n[1-2]' 'rfilter switch:a1 slurm.conf | rls --hosts'
    conf 'PartitionName=p Nodes=ALL Topology=z'
    fails 2 'slurm.conf:3:*topology z is not in topology.yaml' 'rconvert slurm.conf'
}

@test "several nodes are not allocated where a partition has blocks that are not the default" {
    { tree s true n1 'n[2-4]'; blocks false; } >topology.yaml
    conf 'PartitionName=p Nodes=ALL Topology=s'
    is 2 'ralloc node=2 slurm.conf | rls --count node'
    conf 'PartitionName=p Nodes=ALL Topology=racks'
    fails 2 'a partition has a topology of its own' 'ralloc node=2 slurm.conf'
    is 1 'ralloc node=1 slurm.conf | rls --count node'
    is 2 'rannotate --on-set --set partition_topology=false slurm.conf | ralloc node=2 | rls --count node'
}

@test "a topology that a set cannot hold is named" {
    ring true >topology.yaml
    conf
    fails 2 'topology.yaml:1: topology loop is a ring' 'rconvert slurm.conf'
    { blocks true; ring false; } >topology.yaml
    is 'n[1,3]' 'rfilter block:b1 slurm.conf | rls --hosts'
    is 'n[1-4]' 'rls --hosts topology.yaml 2>warnings'
    grep -q 'topology loop is a ring' warnings
    { tree s true n1 n2; tree s false n3 n4 | sed '1s/s$/t/'; } >topology.yaml
    conf 'PartitionName=p Nodes=ALL Topology=t'
    fails 2 'topologies s and t both have switch:s0' 'rconvert slurm.conf'
    echo 'RingName=r0 Nodes=n[1-4] RingSize=4' >shown
    fails 2 'RingName: a set cannot hold' 'rconvert shown'
}

@test "a fault in topology.yaml has its line" {
    conf
    tree s true n1 n2 | sed '8s/nodes/hosts/' >topology.yaml
    fails 2 'topology.yaml:8:*"hosts" is no known key of a switch' 'rconvert topology.yaml'
    fails 2 'topology.yaml:8: "hosts" is no known key of a switch' 'rconvert slurm.conf'
    tree s true n1 'n[2' >topology.yaml
    fails 2 'topology.yaml:8: ' 'rconvert slurm.conf'
}

@test "a node's Topology moves it, and takes it out of the topologies that it does not name" {
    { tree s true 'n[1-2,5-6]' 'n[3-4]'; blocks false | sed 's/n\[1,3\]/n[1,3,5]/'; } >topology.yaml
    conf 'NodeName=n5 Topology=s:s2' 'NodeName=n6 Topology=s:s0:new,racks:b2'
    is 'n[1-2]' 'rfilter switch:s1 slurm.conf | rls --hosts'
    is 'n[3-5]' 'rfilter switch:s2 slurm.conf | rls --hosts'
    is n6 'rfilter switch:new slurm.conf | rls --hosts'
    is 'n[1-6]' 'rfilter switch:s0 slurm.conf | rls --hosts'
    is 'n[1,3]' 'rfilter block:b1 slurm.conf | rls --hosts'
    is 'n[2,4,6]' 'rfilter block:b2 slurm.conf | rls --hosts'
    conf 'NodeName=n5 Topology=s:s0'
    fails 2 's0 is not a leaf switch' 'rconvert slurm.conf'
    conf 'NodeName=n5 Topology=s:s9'
    fails 2 'topology s has no switch or block s9' 'rconvert slurm.conf'
}

@test "a node list may name features, switches and blocks" {
    local list
    tree s true 'feature{ib}' 'n[3-4]' >topology.yaml
    for list in 'feature{big}=n[1-2]' 'n4,feature{ib}=n[1-2,4]' 'switch{s2},n1=n[1,3-4]' 'switch{s0}=n[1-4]' \
        'switch{s[1-2]}=n[1-4]' 'switchwith{n3}=n[3-4]' 'feature{none},n3=n3' 'fast,n3=n[1-3]'; do
        conf 'NodeSet=fast Nodes=switch{s1}' "PartitionName=p Nodes=${list%=*}"
        is "${list#*=}" 'rfilter partition=p slurm.conf | rls --hosts'
    done
    fails 2 'feature{ib} needs the nodes of slurm.conf' 'rconvert topology.yaml'
    blocks true >topology.yaml
    conf 'PartitionName=p Nodes=block{b2}'
    is 'n[2,4]' 'rfilter partition=p slurm.conf | rls --hosts'
    fails 2 'block{b2} needs switches or blocks' 'rconvert <slurm.conf'
    conf 'PartitionName=p Nodes=block{b9}'
    fails 2 'no switch or block b9' 'rconvert slurm.conf'
    conf 'PartitionName=p Nodes=ring{r0}'
    fails 2 'ring{} is no known function' 'rconvert slurm.conf'
}

@test "scontrol show topology gives the configuration back" {
    printf 'SwitchName=%s\n' 'top Level=1 LinkSpeed=1 Nodes=n[1-3] Switches=s[1-3]' 's1 Level=0 LinkSpeed=100 Nodes=n[1-2]' \
        's2 Level=0 LinkSpeed=1 Nodes=n3' 's3 Level=0 LinkSpeed=0' >shown
    is $'SwitchName=s1 Nodes=n[1-2] LinkSpeed=100\nSwitchName=s2 Nodes=n3\nSwitchName=top Switches=s[1-2]' \
        'rconvert --to topology.conf shown'
    printf '%s\n' 'BlockName=b1 BlockIndex=0 Nodes=n[1-2] BlockSize=2' 'BlockName=b2 BlockIndex=1 Nodes=n[3-4] BlockSize=2' \
        'AggregatedBlock=b[1-2] BlockIndex=2 Nodes=n[1-4] BlockSize=4' >shown
    is $'BlockName=b1 Nodes=n[1-2]\nBlockName=b2 Nodes=n[3-4]\nBlockSizes=2,4' 'rconvert --to topology.conf shown'
}

@test "a real topology.yaml is what its controller shows" {
    need_data
    local idle=$data/slurm/26.05/01-idle
    is "$(rconvert --to topology.conf "$idle/topo.txt")" "rconvert --to topology.conf $idle/slurm.conf"
    is 'c[1-2],f1,r[1-2]' "rfilter switch:s1 $idle/topo.txt | rls --hosts"
}

@test "blocks are written in the order that they were read in, and empty ones keep their place" {
    printf '%s\n' 'BlockName=west Nodes=n[1-2]' BlockName=spare 'BlockName=east Nodes=n[3-4]' BlockSizes=2,4 >blocks.conf
    is "$(cat blocks.conf)" 'rconvert blocks.conf | rconvert --to topology.conf'
    is "$(cat blocks.conf)" 'rconvert --to topology.yaml blocks.conf | rconvert --to topology.conf'
    is $'BlockName=west\nBlockName=spare\nBlockName=east Nodes=n3\nBlockSizes=2,4' \
        'rfilter host:n3 blocks.conf | rconvert --to topology.conf'
}

@test "a switch may wait for its nodes, but a misspelt key is refused" {
    printf '%s\n' 'SwitchName=s1 Nodes=n[1-2]' SwitchName=s2 'SwitchName=top Switches=s[1-2]' >tree.conf
    is 'n[1-2]' 'rfilter switch:top tree.conf | rls --hosts'
    echo 'SwitchName=s3 Node=n3' >>tree.conf
    fails 2 's3 has neither Nodes nor Switches' 'rls tree.conf'
}

@test "topology.yaml's switch with nodes has no children, as in Slurm" {
    echo '- {topology: t, tree: {switches: [{switch: a, nodes: n1, children: b}, {switch: b, nodes: n2}]}}' >topology.yaml
    is n1 'rfilter switch:a topology.yaml | rls --hosts'
}

@test "a topology that stops in half a switch or block is cut off, unless its last line is ended" {
    local yaml=$'- topology: t\n  tree:\n    switches:\n      - {switch: a, nodes: n1}\n      - switch: b'
    local plain=$'SwitchName=a Nodes=n1\nSwitchName=b' key=$'\n        nodes:'
    for text in "$yaml" "$yaml"$'\n   ' "$yaml$key" "$yaml$key n2," "$plain" "$plain Nodes=" "$plain Nodes=n2," BlockName=b; do
        printf %s "$text" >short
        fails 2 'short:*cut off after' 'rls short'
    done
    for text in "$yaml"$'\n' "$yaml # spare" "$yaml"$'\n  cluster_default: true' "$plain # spare"; do
        printf %s "$text" >whole
        is n1 'rls --hosts whole'
    done
    conf
    printf '%s\n        nodes: n' "$yaml" >topology.yaml
    fails 2 'topology.yaml:5: n: no node of slurm.conf*cut off' 'rls slurm.conf'
    printf 2 >>topology.yaml
    is n2 'rfilter switch:b slurm.conf | rls --hosts'
}
