#!/usr/bin/env bats
# ralloc --explain on an inventory that has its fabric.

load ../support/helpers

# verdict EXPECTED FILE...: for a job of both nodes.
verdict() {
    is "$1" "{ ralloc --explain --json node=2,core=1 ${*:2} || [ \$? = 1 ]; } | jq -r .verdict"
}

@test "leaves that a cable joins are not trees apart, unless Slurm's topology says so" {
    echo '{"rset":1,"nodes":[{"hosts":"n[1-2]","shape":{"children":[{"type":"core","count":2}]}}]}' >nodes
    echo '{"rset":1,"resources":[{"type":"switch","name":"a"},{"type":"switch","name":"b"}],
        "nodes":[{"hosts":"n1","in":"switch:a"},{"hosts":"n2","in":"switch:b"}],
        "edges":[{"type":"link","ends":[["switch:a","switch:b"]]}]}' >fabric
    printf 'SwitchName=%s Nodes=%s\n' a n1 b n2 >topology.conf
    verdict now nodes fabric
    verdict never nodes topology.conf
    verdict never nodes fabric topology.conf
}
