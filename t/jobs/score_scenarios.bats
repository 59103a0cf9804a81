#!/usr/bin/env bats
# rmetrics on the jobs of several scenarios or repeats
# shellcheck disable=SC2154  # helpers.bash sets top and data
load ../support/helpers

setup() {
    common_setup
    need jq
    export TZ=UTC PYTHONDONTWRITEBYTECODE=1
    replay 'policy=easy order=arrival' 4 null 100 >easy
    replay 'policy=fcfs order=arrival' 8 null 101 >fcfs
}

# replay SCENARIO CORES REPEAT WAIT: one job waits so long, and the other twice that.
replay() {
    jq -nc --arg scenario "$1" "(1, 2) as \$id | {rjob: 1, id: \"\(\$id)\", partition: \"p\(\$id)\",
        submit: 0, start: (\$id * $4), runtime: 100, cores: 2, \$scenario, repeat: $3, machine: {cores: $2}}"
}

# repeats SCENARIO WAIT...
repeats() {
    local repeat
    for ((repeat = 2; repeat <= $#; repeat++)); do
        replay "$1" 4 $((repeat - 1)) "${!repeat}"
    done
}

# rows PATTERN ARGUMENT...: those lines of the table, with single spaces.
rows() {
    rmetrics "${@:2}" | grep -E "$1" | tr -s ' '
}
export -f rows

@test "means, intervals and differences agree with a naive model, paired or not, and by group" {
    need python3
    for repeats in 2 4 7; do
        python3 "$top/t/jobs/scenario_model.py" "$repeats"
    done
}

@test "the table shows a change of one percent, under labels that have only what differs" {
    is 'FIGURE easy fcfs CHANGE
cores 4 8 -
utilisation 33.33% 16.56% -16.78 pt
mean wait 150.0 151.5 +1.00%
Every replay has order=arrival.' "cat easy fcfs | rows '^(FIGURE|cores|utilisation|mean wait|Every)'"
    same <(cat easy fcfs | rmetrics) <(rmetrics easy fcfs)
}

@test "one scenario is scored as jobs without one are" {
    same <(rmetrics --procs 9 --by partition <easy) <(jq -c 'del(.scenario)' easy | rmetrics --procs 9 --by partition)
    is '["easy",null]' "rmetrics --json easy | jq -cj '[.file, .scenario]'"
}

@test "jobs without a scenario are the recorded one, and only they take the machine that is given" {
    jq -c 'del(.scenario, .machine)' fcfs >log
    is '["recorded",20]["replayed",4]' "rmetrics --json --procs 20 log easy | jq -cj '[.label, .machine]'"
    is '["replayed",4]["recorded",20]' "rmetrics --json --procs 20 easy log | jq -cj '[.label, .machine]'"
    is '[4,null,8]' "cat easy log fcfs | rmetrics --json | jq -sc 'map(.machine)'"
    fails 0 '--procs is not used, since each scenario is scored on its own machine' 'rmetrics --procs 20 easy fcfs'
}

@test "labels name what a scenario lacks, keep an expression whole, and tell files apart" {
    replay 'policy=easy order=arrival add=20*g1' 6 null 5 >larger
    replay 'policy=easy order="jq:.cores / 2 # order=arrival x=1"' 4 null 5 >own
    cp easy again
    is 'no add,add=20*g1' "rmetrics --json easy larger | jq -sr 'map(.label) | join(\",\")'"
    is 'arrival,jq:.cores / 2 # order=arrival x=1' "rmetrics --json easy own | jq -sr 'map(.label) | join(\",\")'"
    is 'easy (easy),fcfs,easy (again)' "rmetrics --json easy fcfs again | jq -sr 'map(.label) | join(\",\")'"
}

@test "the baseline is chosen by label, setting or file, and must be one scenario" {
    cp fcfs other.json
    for name in fcfs policy=fcfs 'arrival fcfs' other.json; do
        is '[-1.5,null]' "rmetrics --json --baseline '$name' easy other.json | jq -sc 'map(.difference.wait_mean)'"
    done
    fails 2 '--baseline: "arrival" fits several scenarios: "easy", "fcfs"' 'rmetrics --baseline arrival easy fcfs'
    fails 2 '--baseline: "sjf" is none of the scenarios: "easy", "fcfs"' 'rmetrics --baseline sjf easy fcfs'
    fails 2 '--baseline is for several scenarios*' 'rmetrics --baseline easy easy'
}

@test "a scenario that ran other jobs is named, also if it ran as many" {
    jq -c 'if .id == "2" then del(.start, .runtime) | .state = "rejected" else . end' fcfs >small
    jq -c '.id += "0"' fcfs >others
    is 'jobs rejected 0 1 +1' "rows '^jobs rejected' easy small"
    rows 'did not run the same jobs as the baseline: "fcfs" \(1 rejected\)\. .* looks faster' easy small
    is '[true,true,false,false]' "rmetrics --json easy fcfs small others | jq -sc 'map(.same_jobs)'"
}

@test "pairing shows a difference that the repeats' own spread hides, and ~ marks one that is noise" {
    repeats 'policy=easy seed=1' 100 200 300 >base
    repeats 'policy=fcfs seed=1' 109 210 311 >slower
    repeats 'policy=fcfs seed=1' 90 200 313 >noisy
    is 'mean wait 300.0 ±372.6 315.0 ±376.3 +5.00% ±4.97' "rows '^mean wait' base slower"
    is 'mean wait 300.0 ±372.6 301.5 ±415.5 ~+0.50% ±13.71' "rows '^mean wait' base noisy"
    same <(rmetrics base slower) <(tac slower | rmetrics base -)
}

@test "repeats with another seed, count or jobs are not paired, and a note says so" {
    repeats 'policy=easy seed=1' 100 200 300 >base
    repeats 'policy=fcfs seed=2' 109 210 311 >seed
    repeats 'policy=fcfs seed=1' 109 210 >count
    repeats 'policy=fcfs seed=1' 109 210 311 | jq -c '.user = "other"' >others
    rows '^These have another seed than the baseline, so they are not paired' base seed
    rows '^These have other repeats than' base count
    rows '^These have other jobs in their repeats than' base others
    rows '^These have no interval for their changes' easy base
    is '[true,false,false,false]' "rmetrics --json base seed count others | jq -sc 'map(.paired)'"
    is '[150,null]' "rmetrics --json easy base | jq -sc '.[1] | [.difference.wait_mean, .difference_interval]'"
}

@test "many scenarios have a row each, in tables that fit a terminal" {
    jq -c 'range(24) as $i | .scenario += " load=\($i + 1)" | .start += $i' easy | jq -sc 'sort_by(.scenario)[]' >many
    is 'load=24 173.0 +15.33% 218.0 +11.79% 223.0 +11.50% 2.730 +9.20%' \
        "rmetrics many | grep -A24 WAIT-P50 | grep '^load=24' | tr -s ' '"
    [ "$(rmetrics many | wc -L)" -le 100 ]
}

@test "each group is compared in the table, and has a row in CSV and gauges of its own" {
    rows '^p2 +fcfs .*202.0 +\+1.00%' --by partition easy fcfs
    rmetrics --csv --by partition easy fcfs >rows.csv
    is ',,p1,p2,,p1,p2' "cut -d, -f3 rows.csv | sed 1s/group// | paste -sd,"
    is '1.5 1 2' "awk -F, 'NR == 1 { for (i = 1; i <= NF; i++) at[\$i] = i }
        NR > 4 { print \$at[\"difference_wait_mean\"] }' rows.csv | paste -sd' '"
    [[ $(sed -n 1p rows.csv) = "$(rmetrics --csv easy | sed -n 1p)",scenario,* ]]
    rmetrics --to prometheus --by partition easy fcfs >gauges
    grep -Fx 'rsets_schedule_by_partition_difference{file="fcfs",resource="cores",partition="p2",scenario="policy=fcfs order=arrival",figure="wait_mean"} 2' gauges
    need promtool
    promtool_accepts 'cat easy fcfs | rmetrics --to prometheus --by partition'
}

@test "a window and a further alpha apply to every scenario" {
    jq -c 'if .id == "2" then .submit = 50 else . end' easy fcfs >late
    is '[1,150,200][1,152,202]' "rmetrics --json --since 10 --alpha 0 late | jq -cj '[.jobs, .wait_mean, .p0sf]'"
}

@test "notes say when trimming or a dump's window makes scenarios unlike" {
    rsimulate --policy easy,fcfs "$top/doc/examples/trace.swf" >both
    rows '^Trimming goes by when jobs end' --trim both
    rsimulate --procs 64 "$top/doc/examples/sacct.txt" >replayed
    rows "^The scenarios' windows differ" --procs 64 "$top/doc/examples/sacct.txt" replayed
    is 0 "rmetrics both | awk '/Trimming|windows differ/ { n++ } END { print n + 0 }'"
}

@test "scenarios that are shuffled, or cannot be told apart, are refused" {
    fails 2 'the scenario "policy=easy order=arrival" comes again after another; give each run its own file*' \
        'sort -s -t, -k2,2 easy fcfs | rmetrics'
    fails 2 'the scenario "policy=easy order=arrival" has two different machines*' \
        "jq -c '., .machine.cores = 9' easy | rmetrics"
    fails 2 'has jobs with a repeat and jobs without one' "jq -c '.repeat = 1' easy | cat easy - | rmetrics"
    fails 2 'the jobs are of several scenarios*' 'cat easy fcfs | rmetrics --by job'
    fails 2 'at most 1000 scenarios can be compared' \
        "jq -nc 'range(1001) | {rjob: 1, runtime: 1, scenario: \"n=\(.)\"}' | rmetrics"
}

@test "the page lays the scenarios over each other, and their names stay text" {
    need python3
    replay 'policy=<b>&amp; order=arrival' 4 null 150 >odd
    rmetrics --html --by partition easy odd >page.html
    for section in waits queue utilisation; do
        is $'easy\n<b>&amp;' "python3 '$top/t/support/page_reader.py' page.html text $section | tail -2"
    done
    is 6 "grep -c 'class=\"curve c[01]\"' page.html"
    grep -F '<title>&lt;b&gt;&amp;amp;: +50.00%</title>' page.html
    is $'50.0\t<b>&amp;: +50.00%' "python3 '$top/t/support/page_reader.py' page.html heights changes | sed -n 1p"
}

@test "replays of the KTH log have the published simulator's figures, and its differences" {
    need_data
    log=$data/jobs/swf/KTH-SP2.swf.zst
    rsimulate --predictor last2 "$log" >replayed
    rmetrics --json --requested "$log" replayed | jq -r '[.wait_mean, .bsld, .af, .awf, .p2sf, .utilisation,
        .loss_of_capacity, .difference.awf // 0] | @tsv' >ours
    awk '$2 == "all" && $1 == "as-logged" { awf = $7 }
        $2 == "all" && $1 ~ /^(as-logged|EASY_Tsafrir)$/ { print $4, $5, $6, $7, $9, $10, $11, $7 - awf }' \
        "$data/jobs/kth-reference/metrics.tsv" | paste - ours | tee /dev/stderr |
        awk 'NF == 16 { rows++; for (i = 1; i <= 8; i++) if (($i - $(i + 8)) ^ 2 > ($i * 1e-5) ^ 2) wrong++ }
            END { exit rows != 2 || wrong }'
}

@test "the repeats that rsimulate writes pair across policies, loads, machines and runs" {
    jq -nc 'range(200) | {rjob: 1, id: "\(.)", user: "u\(. % 5)", submit: (. * 15000), runtime: 40000, cores: (. % 3 + 1)}' >log
    rsimulate --procs 6 --policy easy,fcfs --load 1,1.3 --repeat 3 --seed 7 log >first
    rsimulate --procs 9 --repeat 3 --seed 7 log >second
    rsimulate --procs 9 --repeat 3 --seed 8 log >third
    is '[true,true,true,true,true,false]' "cat first second third | rmetrics --json | jq -sc 'map(.paired)'"
    is '[6,6,6,6,9]' "rmetrics --json first second | jq -sc 'map(.machine)'"
}

@test "a scenario that does not fit its machine gets one warning, not one for each repeat" {
    repeats policy=easy 1 2 3 | jq -c '.machine.cores = 3' >small
    is 1 "rmetrics small 2>&1 | grep -c 'busy at once'"
}

@test "one given machine does not stand for the different ones that CSV has lost" {
    replay 'policy=easy order=arrival add=20*g1' 8 null 5 >larger
    for name in easy fcfs larger; do
        rconvert --to csv "$name" >"$name.csv"
    done
    fails 2 'the scenarios ran on different machines' 'rmetrics --procs 4 easy.csv larger.csv'
    is '[4,4]' "rmetrics --json --procs 4 easy.csv fcfs.csv | jq -sc 'map(.machine)'"
    is '[150,7.5]' "rmetrics --json easy.csv larger.csv | jq -sc 'map(.wait_mean)'"
}

@test "a change in percent has the interval of a ratio, so a tenth in each repeat is exact" {
    repeats policy=easy 1000 1200 1400 >base
    repeats policy=fcfs 100 120 140 >tenth
    is 'mean wait 1800.0 ±745.2 180.0 ±74.5 -90.00% ±0.00' "rows '^mean wait' base tenth"
}

@test "a late job without GPUs does not lower GPU utilisation, and a note says that it lowers the cores'" {
    for start in 100 300; do
        jq -nc "{id: \"1\", submit: 0, start: 0, gpus: 1}, {id: \"2\", submit: 100, start: $start, gpus: 0} |
            . + {rjob: 1, runtime: 50, cores: 1, scenario: \"policy=p$start\", machine: {cores: 1, gpus: 1}}"
    done >both
    is '[0.5,0.5]' "rmetrics --json both | jq -sc 'map(.gpu_utilisation)'"
    is 1 "rmetrics both | grep -c 'a longer makespan lowers it'"
}

@test "a note says when a filter has emptied a repeat" {
    repeats policy=easy 10 20 30 >all
    is 1 'rfilter "not repeat=2" all | rmetrics | grep -c "^These lack some repeats"'
    is 0 'rmetrics all | awk "/^These lack/ { n++ } END { print n + 0 }"'
}
