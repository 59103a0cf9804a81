#!/usr/bin/env bats
# rmetrics on jobs
# shellcheck disable=SC2154  # helpers.bash sets top and data
load ../support/helpers

# Prints a job for each argument, which holds its members in jq's syntax.
job() {
    local members
    for members; do
        jq -nc "{rjob: 1, $members}"
    done
}

setup() {
    common_setup
    export TZ=UTC
    job 'submit: 0, start: 0, runtime: 100, cores: 2, user: "u1", nodes: 1, gpus: 0' \
        'submit: 0, start: 100, runtime: 50, cores: 4, user: "u2", nodes: 2, gpus: 2' \
        'submit: 10, start: 10, runtime: 5, cores: 1, user: "u1", nodes: 1, gpus: 1' >small.json
}

# gives EXPECTED FILTER ARGUMENT...: the filter's values from rmetrics --json, to four decimals.
gives() {
    is "$1" "rmetrics --json ${*:3} |
        jq -c '[$2] | map(if type == \"number\" then . * 1e4 | round / 1e4 else . end)'"
}

@test "three jobs have the figures that are worked out by hand" {
    gives '[3,405,150,72,33.3333,1.6667,85,123.5185,109.4859,119.0205,0.675,0.325,4]' \
        '.jobs, .cpu_seconds, .makespan, .throughput, .wait_mean, .bsld, .af, .awf, .p1sf, .p2sf,
         .utilisation, .loss_of_capacity, .peak_busy' --procs 4 --alpha 1 small.json
}

@test "every figure agrees with a naive model: whole, by user, by day, in a window and trimmed" {
    for seed in 1 2 3 4 5 6; do
        python3 "$top/t/jobs/score_model.py" "$seed"
    done
}

@test "cutting a job in two changes AWF but not P2SF" {
    job 'submit: 0, start: 20, runtime: 100, cores: 1' >whole.json
    job 'submit: 0, start: 20, runtime: 40, cores: 1' 'submit: 0, start: 60, runtime: 60, cores: 1' >cut.json
    gives $'["whole.json",120,90.3488]\n["cut.json",96,90.3488]' '.file, .awf, .p2sf' whole.json cut.json
}

@test "a short job after a very long wait loses no digits, and a huge alpha does not overflow" {
    job 'submit: 0, start: 1e15, runtime: 1, cores: 1' >late.json
    gives '[1,1,1]' '(.p2sf, .["p2.5sf"], .p5000sf) / 1e15' --alpha 2.5 --alpha 5000 late.json
    gives '[1,1]' '.p1sf / .["p1.0000001sf"], (keys | map(select(. == "p2sf")) | length)' \
        --alpha 1 --alpha 1.0000001 --alpha 2 small.json
}

@test "--bound is the least run time of the slowdown" {
    gives '[1.1667]' .bsld --bound 100 small.json
    job 'submit: 0, start: 30, runtime: 0, cores: 1' >instant.json
    gives '[3,null,null]' '.bsld, .slowdown_mean, .awf' instant.json
    gives '[null]' .bsld --bound 0 instant.json
}

@test "jobs are weighed by nodes, GPUs or requested cores on demand" {
    gives '[405,205,0.3417]' '.cpu_seconds, .area, .utilisation' --resource nodes --procs 4 small.json
    gives '[3,105,143.0952,0.35]' '.jobs, .area, .awf, .utilisation' --resource gpus --procs 2 small.json
    job 'runtime: 10, cores: 4, requested_cores: 3' >wide.json
    gives '[40,40]' '.cpu_seconds, .area' wide.json
    gives '[40,30]' '.cpu_seconds, .area' --requested wide.json
    fails 2 'no job says how many gpus' 'rmetrics --resource gpus wide.json'
    fails 2 'add ReqCPUS' 'rmetrics --requested small.json'
}

@test "a cluster's processors are its threads, unless told otherwise" {
    rdiscover -i 'core:4 pu:2' --hosts 'n[1-3]' >fleet.json
    gives '[24]' .machine --cluster fleet.json small.json
    gives '[12]' .machine --cluster fleet.json --cpus-are cores small.json
    gives '[3]' .machine --cluster fleet.json --resource nodes small.json
    fails 2 'holds no gpus' 'rmetrics --cluster fleet.json --resource gpus small.json'
    echo 'n[1-3]' >hosts
    fails 2 '--cluster: *n1*--procs' 'rmetrics --cluster hosts small.json'
}

@test "what cannot be known is null, and the table says why" {
    gives '[null,null,null,null]' '.utilisation, .loss_of_capacity, .efficiency, .limit_accuracy' small.json
    rmetrics small.json | grep 'give --procs N or --cluster SET'
    job 'submit: 0, runtime: 10, cores: 2' >unplaced.json
    gives '[1,20,null,null,null,null,null,1]' \
        '.jobs, .cpu_seconds, .wait_mean, .bsld, .p2sf, .makespan, .utilisation, .jobs_without.wait' \
        --procs 4 unplaced.json
    job 'start: 5, runtime: 10, cores: 2' >unsubmitted.json
    gives '[null,null,10,0.5]' '.wait_p50, .loss_of_capacity, .makespan, .utilisation' --procs 4 unsubmitted.json
    job 'submit: 0, start: 5, runtime: 10' >unsized.json
    gives '[5,null,null,null]' '.wait_mean, .cpu_seconds, .awf, .utilisation' --procs 4 unsized.json
}

@test "a header without jobs scores none" {
    echo '; MaxProcs: 4' >none.swf
    gives '[0,0,null,null,[]]' '.jobs, .cpu_seconds, .af, .utilisation, .groups' --from swf --by day --trim none.swf
}

@test "jobs that never started or still run are counted apart, and the running ones are load" {
    job 'submit: 0, start: 0, runtime: 100, cores: 1, state: "completed"' \
        'submit: 0, end: 300, cores: 4, state: "cancelled"' 'submit: 9, cores: 4, state: "pending"' \
        'submit: 50, start: 50, cores: 2, state: "running"' >mixed.json
    gives '[1,100,1,0.5,0,2,1,1]' '.jobs, .cpu_seconds, .bsld, .utilisation, .loss_of_capacity,
        .left_out.never_started, .left_out.unfinished, .states.cancelled' --procs 4 mixed.json
    rmetrics mixed.json | grep -E '^left out: never started +2$'
}

@test "suspension counts in the makespan, but not as work" {
    job 'submit: 0, start: 0, end: 200, runtime: 50, cores: 1' >paused.json
    gives '[200,50,50,0.25]' '.makespan, .cpu_seconds, .af, .utilisation' --procs 1 paused.json
}

@test "overcommitment and a start before the submission are warnings" {
    fails 0 'warning: small.json: up to 4 cores are busy at once, but the machine has 3' 'rmetrics --procs 3 small.json'
    job 'submit: 9, start: 5, runtime: 1' >>small.json
    fails 0 'started before they were submitted: 1' 'rmetrics small.json'
    is '[4,100]' 'rmetrics --json small.json 2>/dev/null | jq -c "[.jobs, (.wait_mean * 3 | round)]"'
}

@test "waits may count from eligibility" {
    job 'submit: 0, eligible: 70, start: 100, runtime: 10, cores: 1' >held.json
    gives '[100]' .wait_mean held.json
    gives '[30]' .wait_mean --wait-from eligible held.json
    fails 2 'add Eligible' 'rmetrics --wait-from eligible small.json'
}

@test "a job counts where it arrives, and its load where it falls" {
    gives '[1,5,2,0.525]' '.jobs, .cpu_seconds, .left_out.outside_window, .utilisation' \
        --procs 4 --since 10 --until 60 small.json
    gives '[3,86400]' '.jobs, .window_end' --since 1970-01-01 --until 1970-01-01 small.json
}

@test "a day on which the clocks change has 23 hours" {
    job 'submit: 1774738800, start: 1774738800, runtime: 86400, cores: 1' >spring.json
    TZ=CET-1CEST,M3.5.0,M10.5.0/3 gives '["2026-03-29",1,0.0435,"2026-03-30",0,0]' \
        '.groups[] | .value, .jobs, .throughput' --by day spring.json
    job 'submit: 0, start: 0, runtime: 1e17' >endless.json
    fails 2 'cannot be cut into days' 'rmetrics --by day endless.json'
}

@test "sizes fall into powers of two, and jobs without the key come last" {
    job 'runtime: 1, cores: 17' 'runtime: 1' 'runtime: 1, cores: 3' >>small.json
    gives '["1",1,"2",1,"3-4",2,"17-32",1,null,1]' '.groups[] | .value, .jobs' --by size small.json
}

@test "several files stand side by side" {
    head -1 small.json >one.json
    is 'FIGURE small.json one.json UNIT' 'rmetrics small.json ./one.json | sed -n 1p | xargs'
    is 'mean wait 33.3 0.0 s' 'rmetrics small.json one.json | grep "^mean wait" | xargs'
    is 'small.json u2 1 200' 'rmetrics --by user small.json one.json | grep u2 | xargs | cut -d" " -f1-4'
}

@test "CSV has a row for the whole and for each group" {
    rmetrics --csv --by user small.json >got.csv
    run -0 python3 -c 'import csv
for row in csv.DictReader(open("got.csv")):
    print(*(row[key] for key in ("by", "group", "jobs", "cpu_seconds", "utilisation")), None in row, sep="/")'
    [ "$output" = $'//3/405//False\nuser/u1/2/205//False\nuser/u2/1/200//False' ]
}

@test "names from input stay text" {
    job 'runtime: 1, user: "=a,\"b\\\n\u001b"' >odd.json
    rmetrics --by user odd.json | grep -F '=a,"b\\x0a\x1b'
    rmetrics --by user --csv odd.json | grep -F "\"'=a,\"\"b"
    rmetrics --by user --to prometheus odd.json | grep -F 'user="=a,\"b\\\n'
}

@test "Prometheus text passes promtool, for jobs and for sets" {
    need promtool
    job 'submit: 0, start: 1, runtime: 1, cores: 1, limit: 5, cpu_time: 1, user: "\"\\\n"' >odd.json
    for key in user state size day; do
        promtool_accepts "rmetrics --to prometheus --procs 4 --alpha 0.5 --by $key small.json odd.json"
    done
    rdiscover -i 'core:4 pu:1' --hosts 'n[1-2]' >fleet.json
    promtool_accepts 'rsplit --by node fleet.json | rmetrics --to prometheus --cluster fleet.json --by node'
}

@test "Prometheus text has no sample for what is unknown" {
    is 'rsets_schedule_af_seconds{file="small.json",resource="cores"} 85' \
        'rmetrics --to prometheus small.json | grep -E "^rsets_schedule_(af|util)"'
    fails 2 'named twice' 'rmetrics --to prometheus small.json small.json'
}

@test "sets have CSV and Prometheus text too" {
    rdiscover -i 'core:4 pu:1' --hosts 'n[1-2]' >fleet.json
    is $'set,job,by,group,figure,type,value\n0,,,,held,core,4\n1,,,,held,core,4' \
        'rsplit --by node fleet.json | rmetrics --csv | grep -E "^set|core"'
    is '0,,,,held,core,' 'echo n1 | rmetrics --csv | grep core'
    is 'rsets_set_share{set="0",type="core"} 0.5' \
        'rfilter host:n1 fleet.json | rmetrics --cluster fleet.json --to prometheus | grep "share.*core"'
}

@test "an option that does not fit the input, or another option, is refused" {
    echo n1 >hosts
    fails 2 '--trim is for jobs' 'rmetrics --as sets --trim hosts'
    fails 2 'job' 'rmetrics --procs 4 hosts'
    fails 2 'job' 'rmetrics --html hosts'
    fails 2 'expected sets' 'rmetrics --as sets small.json'
    fails 2 'some files hold sets and some jobs' 'rmetrics small.json hosts'
    fails 2 'some files hold sets and some jobs' 'rmetrics hosts small.json'
    fails 2 '--by takes user,* day or namespace, not "rack"' 'rmetrics --by rack small.json'
    fails 2 'choose one of json and csv' 'rmetrics --json --csv small.json'
    fails 2 '--procs does not go with --cluster' 'rmetrics --procs 4 --cluster hosts small.json'
    fails 2 '--alpha takes' 'rmetrics --alpha -1 small.json'
    fails 2 'is not before' 'rmetrics --since 9 --until 5 small.json'
}

# matches SCHEDULE SCOPE ARGUMENT...: rmetrics gives that row of the reference, to its last digit.
matches() {
    local row
    row=$(grep "^$1"$'\t'"$2" "$data/jobs/kth-reference/metrics.tsv")
    rmetrics --json --requested --alpha 1 "${@:3}" 2>/dev/null | jq --arg row "$row" '
        [[.jobs, .wait_mean, .bsld, .af, .awf, .p1sf, .p2sf, .utilisation, .loss_of_capacity, .peak_busy],
         ($row | split("\t")[2:12]), [0, (range(6) | 6e-5), 6e-7, 6e-7, 0]] |
        transpose | all(.[1] == "" or (.[0] - (.[1] | tonumber) | fabs) <= .[2])' >verdict
    is true 'cat verdict'
}

@test "the KTH log and its reference schedules score as the reference has them" {
    need_data
    zstd -dc "$data/jobs/swf/KTH-SP2.swf.zst" >as-logged.swf
    for name in as-logged fcfs EASY_reqtime EASY_Clairvoyant EASY_Tsafrir EASY-SJBF_reqtime PureBF_reqtime; do
        [ -e "$name.swf" ] || awk 'NR == FNR { wait[$1] = $2; next } !/^;/ { $3 = wait[$1] } 1' \
            "$data/jobs/kth-reference/$name.tsv" as-logged.swf >"$name.swf"
        matches "$name" all "$name.swf"
        matches "$name" trimmed --trim "$name.swf"
    done
}

@test "a Batsim run scores as in Batsim's own summary" {
    need_data
    gives '[801,16088.51,9.5163,316.7427,160.9271,757.921,1.3916,256450.464,32]' \
        '.jobs, .makespan, .wait_mean, .wait_max, .af, .turnaround_max, .slowdown_mean, .cpu_seconds, .peak_busy' \
        --procs 32 "$data/jobs/batsim/easy_jobs.csv"
}

@test "the CSV's columns of release 0.1.0 keep their places" {
    rmetrics --csv --by account "$top/doc/examples/sacct.txt" >scores.csv
    is p2sf,state_unknown,left_out_parts,wasted 'sed -n 1p scores.csv | cut -d, -f32,33,58,59'
    is 60 "awk -F, '{ print NF }' scores.csv | sort -u"
}

@test "--until says that it includes the first of a month" {
    printf '%s\n' 'JobID|State|Submit|Start|Elapsed|NCPUS' '1|COMPLETED|2026-04-01T10:00:00|2026-04-01T10:00:00|01:00:00|1' \
        '2|COMPLETED|2026-03-02T10:00:00|2026-03-02T10:00:00|01:00:00|1' >dump
    is 2 'rmetrics --procs 1 --json --since 2026-03-01 --until 2026-04-01 dump 2>said | jq .jobs'
    grep -q 'includes that day; write 2026-04-01T00:00' said
    is 1 'rmetrics --procs 1 --json --since 2026-03-01 --until 2026-04-01T00:00 dump 2>&1 | jq .jobs'
}
