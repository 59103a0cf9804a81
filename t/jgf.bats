#!/usr/bin/env bats
# Fluxion's JSON graph (RFC 40).
load helpers

@test "JGF gives each host its own cores when ranks interleave" {
    echo '{"version":1,"execution":{"nodelist":["a,b,c"],"R_lite":[
        {"rank":"0,2","children":{"core":"0"}},{"rank":"1","children":{"core":"2-3"}}]}}' |
        rconvert --to jgf >"$BATS_TEST_TMPDIR/graph"
    run jq -r '.graph | (.nodes | map({(.id): .metadata.name}) | add) as $name
        | [.edges[] | $name[.source] + ">" + $name[.target]] | join(" ")' "$BATS_TEST_TMPDIR/graph"
    [ "$output" = "cluster0>a a>core0 cluster0>b b>core2 b>core3 cluster0>c c>core0" ]
}
