#!/usr/bin/env bats
# A stream of sets against one fleet or one table, which is read and indexed only once.
# shellcheck disable=SC2016,SC2154  # pipelines expand in their own shell; helpers sets the paths

load ../support/helpers

# 48 nodes that all differ, 8 to a switch. n20 is down, and so is the last switch.
fleet() {
    jq -nc '{rset: 1,
        resources: [{type: "switch", name: "spine"}, {type: "license", name: "cad", attrs: {size: 10, unit: "seat"}},
                    {type: "switch", name: "s5", attrs: {status: "down"}}],
        nodes: [range(48) | {hosts: "n\(.)", in: "switch:s\(. / 8 | floor)", holds: {core: "0-\(. + 1)"},
                             attrs: {available: (. != 20), partition: "p\(. % 2)"}}],
        edges: [{type: "link", ends: ([range(48) | ["node:n\(.)", "switch:s\(. / 8 | floor)"]] +
                                      [range(6) | ["switch:s\(.)", "switch:spine"]])}]}' >fleet
}

job() {
    printf '{"rset":1,"nodes":[{"hosts":"%s","holds":{"core":"%s"}}]}\n' "$1" "$2"
}

@test "each set of a stream has the figures that it has alone" {
    fleet
    {
        job n0 0
        job n3 0
        job 'n[9,35]' 0-1
        job n20 0
        job 'n[0-47]' 0
        rfilter 'host:n[8-15]' fleet
        rfilter 'host:n[39-47]' fleet
        rfilter license:cad fleet
        rfilter 'host:n1' fleet | rannotate --where switch:s0 --set status=down
        echo '{"rset":1,"nodes":[]}'
        rconvert fleet
    } >stream
    for by in '' '--by partition' '--by switch'; do
        # shellcheck disable=SC2086  # an option and its argument, or nothing
        while read -r set; do rmetrics --as sets --json $by --cluster fleet <<<"$set"; done <stream >alone
        # shellcheck disable=SC2086
        rmetrics --as sets --json $by --cluster fleet stream >together
        same alone together
    done
    is 'n[1-19] n[21-39] n[21-34]' 'jq -r .largest_free_block_hosts together | sed -n 1,3p | xargs'
}

@test "a job gets the cables of its hosts and of their switches" {
    fleet
    { job n0 0 && job n47 0; } >sets
    rintersect sets fleet >placed
    is '9 9' 'jq "[.edges[].ends[]] | length" placed | xargs'
    is 'switch:s0 switch:s5' 'jq -r ".edges[].ends[-1][0]" placed | xargs'
}

@test "a table names once the hosts that no set of a stream has" {
    printf 'host,rack\nn[1-3],a\nN4.example.org,b\nn5,c\n' >table
    { job n1 0 && job n4 0 && job n3 0; } >sets
    rannotate --table table sets >joined 2>said
    is 'a b a' 'jq -r .nodes[].attrs.rack joined | xargs'
    is 'rannotate: warning: table: not in the set: n[2,5]' 'cat said'
}

@test "the sets of a stream make one picture of the cluster" {
    fleet
    { job n0 0 && job n1 0-1 && job n1 2; } >sets
    rls --svg --cluster fleet sets >picture
    is 1 'grep -c "<svg" picture'
    is '4 of 1224 cores held' 'grep -o "[0-9]* of [0-9]* cores held" picture'
}

@test "hosts with digits in a suffix fold, and keep their natural order" {
    is 'n[1-4,6-1000000]-ib0' 'rfilter "not host:n5-ib0" <<<"n[1-1000000]-ib0" | rls --hosts'
    is 'n[9-10].dc1.example.org' 'echo n10.dc1.example.org,n9.dc1.example.org | rls --hosts'
    is 'n1-ib[0-1],n2-ib[0-1]' 'echo "n[1-2]-ib1,n[1-2]-ib0" | rls --hosts'
    is 'n2 n1-ib0 n2-eth0 n2-ib0 n3-ib0' 'echo "n[1-3]-ib0,n2-eth0,n2" | rls --expand | xargs'
    is 'c20240-n[1-3]' 'echo "c[20240-20243]-n[1-3]" | ralloc node=3 | rls --hosts'
    echo 'NodeName=c[20240-20241]-n[1-3] CPUs=1' >slurm.conf
    is 'NodeName=c20240-n[1-3],c20241-n[1-3]' 'rconvert --to slurm.conf slurm.conf | cut -d" " -f1'
}

@test "a long range stays one range, whichever of a name's numbers it counts" {
    for hosts in 'n[1-1000000]-x1' 'r1.n[1-1000000].example.org' 'n[1-1000000].dc1.example.org' \
        'r1-bmc[1-1000000]' 'c20240-n[1-1000000]'; do
        is "$hosts" "rls --hosts <<<'$hosts'"
    done
    is 'n1-ib[0-1],n[2-8]-ib1,n9-ib[1-2]' 'echo "n1-ib0,n[1-9]-ib1,n9-ib2" | rls --hosts'
    is 'n[9999,10001]-x1' 'rfilter "not host:n10000-x1" <<<"n[9999-10001]-x1" | rls --hosts'
    printf 'host,rack\nn[9998-10001]-x1,a\n' >table
    rannotate --table table <<<n9999-x1 >joined 2>said
    is 'rannotate: warning: table: not in the set: n[9998,10000-10001]-x1' 'cat said'
}
