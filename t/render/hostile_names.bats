#!/usr/bin/env bats
# Names from input stay text in every output. hostile_names.py has the names and the consumers.
# shellcheck disable=SC2154  # helpers.bash sets these variables
load ../support/helpers

setup() {
    common_setup
    need dot xmllint promtool
    python=$(python_with yaml) || skip "PyYAML is not installed"
    mkdir work
    cd work || return
    "$python" "$top/t/render/hostile_names.py" inputs
    runion sets >all
    export SLURM_CLUSTER_NAME=c1
}

stay_text() {
    "$python" "$top/t/render/hostile_names.py" check
}

# formats KIND
formats() {
    rconvert --list | awk -v kind="$1" '$3 == "out" && $4 ~ kind { print $1 }'
}

@test "every format of sets writes the names as text, or refuses them" {
    split -l 1 sets one.
    for format in $(formats sets); do
        echo "$format? rconvert --to $format $([ "$format" = yaml ] && echo sets || echo all)"
        # A refusal of one name would hide how the others are written.
        rconvert --to "$format" all >/dev/null 2>&1 ||
            printf "$format? rconvert --to $format %s\n" one.*
    done | stay_text
}

@test "a format that writes a host's name reads the same name back" {
    head -n 12 sets | split -l 1 - one.
    # The XML of hwloc gives a short name, and the CSV that is read holds jobs.
    for format in $(rconvert --list | awk '$2 == "in" && $3 == "out" && $4 ~ /sets/ && $1 !~ /^(hwloc|csv)$/ { print $1 }'); do
        for set in one.*; do
            rconvert --to "$format" "$set" >written 2>/dev/null || continue
            is "$(rls --hosts "$set")" "rls --hosts --from $format written 2>/dev/null" || echo "as $format" >>wrong
            echo "$format" >>tried
        done
    done
    [ ! -e wrong ]
    grep -qx flux tried
}

@test "every format of jobs and of samples writes the names as text" {
    for kind in jobs samples; do
        for format in $(formats $kind); do
            echo "$format rconvert --to $format $kind"
        done
    done | stay_text
}

@test "listings, pictures and findings about sets keep the names as text" {
    head -n 17 sets | tail -n 3 | runion >few
    rannotate --where type:gpu --remove all >fewer
    rannotate --set note=x --unset partition all >changed
    sed -n 15p sets | jq -c '.nodes += [.nodes[0] | {shape, hosts: "n[1-9]"}] | .nodes[0] |= {shape, hosts}' |
        rannotate --where 'host:n14 type:gpu' --remove >odd
    stay_text <<'END'
text rls sets all
csv rls --to csv sets all
text rls --columns host,job,partition,rack,model,name --sort model sets
csv rls --columns host,job,partition,rack,model,name --to csv sets
json rls --columns host,job,partition,rack,model,name --json sets
text rls --hosts sets
text rls --expand all
text rls --tree sets all
text rls --edges all
text rls --ancestors node:n14/gpu:0 all
text rls --descendants node:n14 all
text rls --path node:n14/gpu:0 node:n14/core:1 all
json rls --json all
json rls --json --type gpu all
json rls --json --edges all
svg rls --svg all
svg rls --svg few
svg rls --svg --cluster all few
text rmetrics sets
text rmetrics --by rack --cluster all few
text rmetrics --by partition all
json rmetrics --by rack --json all
csv rmetrics --by partition --csv all
prometheus rmetrics --by rack --cluster all --to prometheus few
text rcompare all fewer
text rcompare --state all changed
json rcompare --state --json all changed
text rcompare --outliers odd
text rvalidate --disjoint sets sets
text rvalidate --within few all
text rvalidate --expect all fewer
json rsplit --by rack all
text rstat --all --by node all
text rstat --by rack all
json rstat --by node --json all
csv rstat --csv all
html rstat --html all
prometheus rstat --by rack --to prometheus all
json ralloc core=1 all
json rannotate --samples samples all
END
}

@test "reports on jobs and samples keep the names as text" {
    local source
    for source in 'jobs' 'jobs --by user' 'jobs --by account' 'jobs --by partition --cluster all' \
        samples 'samples --by host' 'samples --by job' 'samples --by resource --cluster all' \
        'samples --jobs jobs'; do
        echo "text rmetrics $source"
        for form in json csv html; do
            echo "$form rmetrics $source --to $form"
        done
        echo "prometheus? rmetrics $source --to prometheus"
    done | stay_text
    stay_text <<'END'
text rls --sort name jobs
csv rls --to csv jobs
json rls --json jobs
text rls samples
csv rls --to csv samples
json rls --json samples
text rpredict --to table --history jobs jobs
text rpredict --backtest jobs
text rusage --by account,user,name jobs
json rusage --by account,user,name --json jobs
csv rusage --by account,user,name --csv jobs
html rusage --by account,user,name --html jobs
prometheus? rusage --by account,user,name --to prometheus jobs
json rpredict --history jobs jobs
swf rsimulate --to swf jobs
json rsimulate --cluster all jobs
END
}

@test "messages show a hostile argument, file name or line as text" {
    local text number=0
    while IFS= read -r -d '' text; do
        export "T$((++number))=$text"
    done <texts
    for text in \"\$T{13,15,16}\"; do
        cat <<END
text? rls $text
text? rls --$text
text? echo $text | rls --from slurm.conf
text? rfilter $text all
text? rconvert --to $text all
text? rdiscover -i 'core:1 pu:1' --hosts $text
text? ralloc $text all
text? rvalidate $text
text? cp jobs $text; rmetrics $text jobs
html? cp jobs $text; rmetrics --html $text jobs
text? cp samples $text; rmetrics $text
text? echo '{"rset":1,"nodes":7}' >$text; rvalidate $text
influx? rconvert --to influx --cluster-name $text samples
prometheus? rsample --sources load --job $text --to prometheus
END
    done | stay_text
}

@test "a host's name in an -o pattern stays within one file name" {
    mkdir out
    rsplit --by node all -o 'out/{host}'
    is "$(wc -l <sets)" 'find out -type f | wc -l'
    silent 'find .. -name pwned; find out -mindepth 1 \( -name "[-.]*" -o -name "*[!A-Za-z0-9%._-]*" \)'
    is "$(rls --hosts all)" 'runion out/* | rls --hosts'
}

@test "the status and the usage of pods keep the names as text" {
    local by form
    for by in node gpu cluster; do
        for form in json csv html prometheus; do
            echo "$form rstat --by $by --to $form nodes pods"
        done
    done | stay_text
    stay_text <<'END'
text rstat nodes pods
text rstat --all --by node nodes pods
text rstat --all --by gpu nodes pods
text rstat --free-at nodes pods
csv rstat --by switch --csv all
text rusage --at 2026-03-02 --totals --by account,name pods
html rusage --at 2026-03-02 --totals --by account,name --html pods
text ralloc --explain gpu=9 all
json ralloc --explain --json gpu=9 all
text rvalidate --rules rules all
json rvalidate --rules rules --json all
prometheus rvalidate --rules rules --to prometheus all
END
}

@test "the comparison of scenarios and the agreement keep the names as text" {
    local text form
    while IFS= read -r -d '' text; do
        rsimulate --label="$text" --cluster all jobs 2>/dev/null >>replays
    done <texts
    for form in json csv html 'prometheus?'; do
        echo "$form rmetrics --to ${form%\?} replays"
        echo "$form rmetrics --by partition --to ${form%\?} replays"
    done | stay_text
    stay_text <<'END'
text rmetrics replays
text rsimulate --agreement --cluster all -o replayed jobs
json rsimulate --agreement-file a.json --cluster all -o replayed jobs && cat a.json
csv rsimulate --agreement-file a.csv --cluster all -o replayed jobs && cat a.csv
END
}

@test "a fabric's pictures, findings and topologies keep a switch's name as text" {
    local file
    for file in fabric.{3,6,11,16,19}; do
        cat <<END
svg rls --svg $file
dot rconvert --to dot $file
text rcompare --outliers $file
text? rconvert --to topology.conf $file
json? set -o pipefail; rconvert --to topology.yaml $file | rconvert
END
    done | stay_text
}

@test "a table of ranks keeps the names of the host and its NICs as text" {
    local file
    sed -n '6p;8p;13p;15p' sets | jq -c '.job as $name | del(.nodes[0].slots) |
        .nodes[0].shape.children[0].children[0].children += [{type: "nic", attrs: {name: $name}}]' | split -l 1 - one.
    for file in one.*; do
        echo "text rbind --auto --dry-run --ranks 2 --set $file"
        echo "csv rbind --auto --dry-run --ranks 2 --set $file --to csv"
        echo "json rbind --auto --dry-run --ranks 2 --set $file --to json"
    done | stay_text
}
