#!/usr/bin/env bats
# shellcheck disable=SC2016  # pipelines are quoted

load ../support/helpers

FORMATS='sys-sage jgf flux-jgf csv dot'

# Writes fleet, of which each export has about 12 MB: 750 racks of a node with four long-named GPUs.
write_fleet() {
    jq -nc '{rset: 1,
        shapes: [{children: [{type: "core", count: 2}, {type: "gpu", count: 4}],
                  attrs: {"gpu:0-3": {model: ("x" * 3900)}, "gpu:0": {runtime_index: 0}, "gpu:1": {runtime_index: 1},
                          "gpu:2": {runtime_index: 2}, "gpu:3": {runtime_index: 3}},
                  edges: [{type: "nvlink", ends: [["gpu:0", "gpu:3"]]}]}],
        resources: [range(750) | {type: "rack", name: "r\(.)"}],
        nodes: [range(750) | {hosts: "n\(.)", shape: 0, in: "rack:r\(.)"}],
        edges: [{type: "link", ends: [["node:n0/gpu:1", "node:n749/gpu:2"]]}]}' >fleet
}

@test "an export that is written in parts has the bytes of one that is appended whole" {
    write_fleet
    for format in $FORMATS; do
        silent "rconvert --to $format --append -o $format fleet"
        same "$format" <(rconvert --to "$format" fleet)
    done
    is 751 'grep -c " components=" sys-sage'
    silent 'rconvert --to jgf -o parts.zst fleet'
    is 3000 'rls --count gpu parts.zst'
}

@test "a long export leaves as it is made, and a late error keeps the old file" {
    write_fleet
    echo old >kept
    for format in $FORMATS; do
        fails 2 'too large to read back' "rconvert --max-size 10M --to $format fleet >start"
        [ "$(wc -c <start)" -gt 8000000 ]
        fails 2 'too large to read back' "rconvert --max-size 10M --to $format -o kept fleet"
    done
    fails 2 'too large to read back' 'rconvert --max-size 10M --to csv --append -o kept fleet'
    is old 'cat kept'
}

@test "SWF numbers more names than it keeps in memory, in the order in which they first came" {
    # Submit times fall, every seventh job has the name of an earlier one, and the last two share a number.
    awk 'BEGIN {
        print "JobID|State|Submit|Start|End|NCPUS|JobName"
        for (i = 1; i <= 100000; i++) {
            name = "run" (i % 7 ? i : int(i * 0.99))
            if (!(name in number))
                number[name] = ++names
            submit = 1800000000 - i
            print (i < 100000 ? i : i - 1) "|COMPLETED|" submit "|" submit "|" submit + 5 "|1|" name
            print i, 100000 - i, number[name] >"model"
        }
    }' >sacct.txt
    rconvert --to swf sacct.txt | awk '!/^;/ { print $1, $2, $14 }' >written
    same written <(tac model)
}

@test "a picture that is written in parts has a box for every thread of every node" {
    need xmllint
    jq -nc '{rset: 1, shapes: [{children: [{type: "core", count: 64, children: [{type: "pu", count: 2}]}]}],
        resources: [range(400) | {type: "rack", name: "r\(.)"}],
        nodes: [range(400) | {hosts: "n\(.)", shape: 0, in: "rack:r\(.)"}]}' >fleet
    silent 'rls --svg --unfold -o picture fleet'
    [ "$(wc -c <picture)" -gt 9000000 ]
    is 51200 'grep -c ">pu [0-9]*<" picture'
    silent 'xmllint --stream --noout picture'
}
