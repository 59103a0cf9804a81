# Runs both sides of each row of the manual's tables for users of other tools, and the differences
# that it states.
# shellcheck disable=SC2016,SC2154  # the backquotes are Markdown; helpers.bash sets top
load ../support/helpers

# rows_agree PAGE FILTER: in that page's table, both sides print the same once FILTER has tidied it.
rows_agree() {
    local theirs ours rows=0
    while IFS=$'\t' read -r theirs ours; do
        echo "$theirs"
        bash -f -o pipefail -c "$theirs" </dev/null >theirs.out
        bash -f -o pipefail -c "$ours" </dev/null >ours.out
        grep -q . ours.out
        diff <("$2" <theirs.out) <("$2" <ours.out)
        rows=$((rows + 1))
    done < <(sed -n '/^## Coming from/,/^- /s/^| `\(.*\)` | `\(.*\)` |$/\1\t\2/p' "$top/doc/$1.md" | sed 's/\\|/|/g')
    [ "$rows" -ge 10 ]
}

sorted_keys() {
    jq -RS 'if startswith("{") then fromjson else . end'
}

# Spells out each line's id list, in ascending order.
each_id() {
    jq -Rc 'if startswith("0x") then . else
        [split(",")[] | split("-") | map(tonumber) | range(first; last + 1)] | sort end'
}

flux_files() {
    need flux
    flux R encode --ranks 0-3 --hosts 'n[1-4]' --cores 0-7 --gpus 0-1 --property fast:0-1 >a.R
    flux R encode --ranks 2-3 --hosts 'n[3-4]' --cores 4-7 --gpus 1 >b.R
    flux R encode --ranks 4-5 --hosts 'n[5-6]' --cores 0-3 >c.R
}

hwloc_files() {
    need hwloc-calc hwloc-distrib
    cp "$top/doc/examples/site/node.xml" .
    rdiscover -i node.xml -o node.json
}

nodeset_files() {
    need nodeset
    echo 'n[1-8]' >a.txt
    echo 'n[5-12]' >b.txt
}

@test "the rows for flux R give the same on both sides" {
    flux_files
    rows_agree flux sorted_keys
}

@test "the rows for hwloc give the same on both sides" {
    hwloc_files
    rows_agree hwloc each_id
}

@test "the rows for nodeset give the same on both sides" {
    nodeset_files
    rows_agree inventory cat
}

@test "flux R differs on an overlap, and on a property of one operand" {
    flux_files
    fails 1 overlap 'cat a.R b.R | flux R append'
    flux R encode --ranks 0 --hosts n1 >d.R
    is null 'cat a.R d.R | flux R intersect | jq -c .execution.properties'
    is '{"fast":"0"}' 'rintersect --to flux a.R d.R | jq -c .execution.properties'
}

@test "hwloc differs on a space, and on more parts than cores" {
    hwloc_files
    is 2 'hwloc-calc -i node.xml --number-of core core:0 core:6'
    is 0 'rfilter "core:0 core:6" node.json | rls --count core'
    is 1 'hwloc-distrib -i node.xml 17 | sort | uniq -d | wc -l'
    fails 1 'too little' 'rsplit --parts 9 node.json'
}

@test "nodeset differs on two ranges in a name, and on more parts than hosts" {
    nodeset_files
    is 'r[1-2]n[1-2]' 'nodeset --fold "r[1-2]n[1-2]"'
    is 'r1n[1-2],r2n[1-2]' 'echo "r[1-2]n[1-2]" | rls --hosts'
    is 8 'nodeset --fold --split 9 <a.txt | wc -l'
    run ! rsplit --parts 9 a.txt
}
