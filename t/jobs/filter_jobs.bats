#!/usr/bin/env bats
# rfilter on jobs, and rmetrics --by job
# shellcheck disable=SC2154  # helpers.bash sets top and data
load ../support/helpers

setup() {
    common_setup
    cat >sacct.txt <<'END'
JobID|User|State|ExitCode|Submit|Start|Elapsed|NTasks|AllocTRES|TotalCPU|MaxRSS|NodeList
7|u1|COMPLETED|0:0|2026-03-09T08:00:00|2026-03-09T09:00:00|02:00:00||cpu=8,mem=16G,node=2|04:00:00||n[1-2]
7.batch||COMPLETED|0:0|2026-03-09T09:00:00|2026-03-09T09:00:00|02:00:00|1|cpu=4,mem=8G,node=1|00:00:00|1G|n1
7.0||COMPLETED|0:0|2026-03-09T09:00:00|2026-03-09T09:00:00|02:00:00|2|cpu=8,mem=16G,node=2|04:00:00|2G|n[1-2]
8_1|u2|FAILED|3:0|2026-03-09T08:00:00|2026-03-09T08:00:00|00:30:00||cpu=2,gres/gpu:a100=2,mem=4G,node=1|00:54:00||n3
8_2|u2|RUNNING|0:0|2026-03-09T08:00:00|2026-03-10T08:00:00|00:10:00||cpu=2,mem=4G,node=1|00:00:01||n3
9|u1|PENDING|0:0|2026-03-09T08:00:00|Unknown|00:00:00|||00:00:00||None assigned
END
}

# selects IDS ARGUMENT...
selects() {
    is "$1" "rfilter $(printf '%q ' "${@:2}") sacct.txt | jq -r '.id // \"none\"' | xargs"
}

@test "random queries select the jobs that a naive model does" {
    python3 "$BATS_TEST_DIRNAME/filter_model.py" made.txt >queries
    [ "$(grep -c $'\t[0-9]' queries)" -gt 80 ]
    while IFS=$'\t' read -r query ids; do
        echo "$query"
        [ "$(rfilter "$query" made.txt | sed -n 's/^{"rjob":1,"id":"\([0-9]*\)".*/\1/p' | sort -n | xargs)" = "$ids" ]
    done <queries
}

@test "a job whose value is unknown matches neither a comparison nor its negation" {
    selects 7 'cpu_efficiency<0.5'
    selects 8_1 'not cpu_efficiency<0.5'
    selects '8_2 9' 'not cpu_efficiency'
    selects '7 8_2 9' 'not gpu_type=a100'
}

@test "job: takes an array for its tasks, and ids are ordered by number" {
    selects '8_1 8_2' job:8
    selects '7 8_2' job:7,8_2
    selects 8_1 id=8_1
    selects 9 'id>8'
    selects '8_2 9' 'state~ING$'
}

@test "--jq sees a job's derived keys" {
    selects 7 --jq '.wasted == 12 and .wait == 3600 and .memory_efficiency == 0.25'
    selects 8_1 --jq '.failed_gpu_hours == 1'
}

@test "jobs are written in the format that --to names, and read from any" {
    is 8_1 "rfilter 'gpus>0' --to csv sacct.txt | rfilter user=u2 | jq -r .id"
}

@test "when no job matches, the next filter still succeeds" {
    is '{"rset":1,"attrs":{"listing":"jobs"},"nodes":[]}' "rfilter user=u9 sacct.txt | rfilter 'runtime>1h cores>2'"
    run -1 rfilter -e user=u9 sacct.txt
    run -0 rfilter -e user=u1 sacct.txt
}

@test "no matching job is still a table of jobs, and joins other jobs in any order" {
    rfilter user=u9 sacct.txt -o none
    rfilter user=u1 sacct.txt -o some
    rconvert --to csv some -o some.csv
    is "$(sed -n 1p some.csv)" 'rconvert --to csv none'
    is "$(sed -n 1p some.csv)" 'rfilter user=u9 --to csv sacct.txt'
    is "$(rls --to csv some | sed -n 1p)" 'rls --to csv none'
    local command
    for command in 'rconvert --to csv' rls 'rmetrics --by job' rusage; do
        is "$($command some)" "cat none some none | $command"
    done
    is "$(cat some.csv)" 'rconvert --to csv none some none'
    is "$(rmetrics --by job some)" 'rmetrics --by job none some'
}

@test "a key that a file lacks is an error with the remedy" {
    cut -d'|' -f1-9 sacct.txt >short.txt
    fails 2 'no TotalCPU column; get it with: * sacct' "rfilter 'cpu_efficiency<0.2' short.txt"
    fails 2 'no TotalCPU column' "sed 1q short.txt | rfilter 'wasted>1'"
    fails 2 'no job says its wasted; *TotalCPU' "rconvert short.txt | rfilter 'wasted>1'"
    fails 2 'short.txt: no job says its memory_used; *without -X' "rfilter 'memory_used>1T' short.txt sacct.txt"
    fails 2 'with QOS in --format' 'rfilter qos=high sacct.txt'
}

@test "a term that cannot be meant so is refused" {
    fails 2 'did you mean cpu_efficiency?' "rfilter 'cpu_eficiency<0.2' sacct.txt"
    fails 2 'such as 0.2 or 20%' "rfilter 'cpu_efficiency<20' sacct.txt"
    fails 2 'as in 4000M or 4000G' "rfilter 'memory>4000' sacct.txt"
    fails 2 'expected a duration' "rfilter 'runtime>1x' sacct.txt"
    fails 2 '"done" is no state' 'rfilter state=done sacct.txt'
    fails 2 'as in user=u1' 'rfilter user:u1 sacct.txt'
    fails 2 'as in host:' 'rfilter hosts=n1 sacct.txt'
    fails 2 'this term is for sets' 'rfilter has.gpu sacct.txt'
    fails 2 '--only is for sets' 'rfilter --only user=u1 sacct.txt'
}

@test "runs that dumps repeat count once, in any order and with any ids" {
    python3 - >dumps.txt <<'END'
import random
rng = random.Random(1)
ids = [*range(1, 700), *(f"{a}_{t}" for a in range(5, 12) for t in range(300)), "7+1", "07", 2**40]
runs = {f"{i}|FAILED|{1700000000 + rng.randrange(2) * 9999}|{1700010000 + rng.randrange(3) * 70000}|5"
        for i in ids * 3}
rows = sorted(runs) * 2
rng.shuffle(rows)
print("JobID|State|Submit|Start|ElapsedRaw", *rows, sep="\n")
END
    rfilter state=failed dumps.txt | jq -r '"\(.id)|FAILED|\(.submit)|\(.start)|5"' | sort >ours
    sed 1d dumps.txt | sort -u | same - ours
}

@test "--by job gives each job's use, with the memory of its largest step" {
    is '["7","completed",0,2,8,7200,14400,0.25,4294967296,0.25]
["8_1","failed",3,1,2,1800,3240,0.9,null,null]' "rmetrics --by job --json --until 2026-03-09 sacct.txt |
        jq -c 'select(.start) | [.id, .state, .exit_code, .nodes, .cores, .runtime, .cpu_time,
            .cpu_efficiency, .memory_used, .memory_efficiency]'"
    is '7 u1 completed 0 2 8 2 h 4 h 25.0% 16 GiB 4 GiB 25.0%' 'rmetrics --by job sacct.txt | sed -n 2p | xargs'
    is 'id 7 8_1 8_2 9' 'rmetrics --by job --csv sacct.txt | cut -d, -f1 | xargs'
    is 1 "rmetrics --by job --html sacct.txt | grep -c '>90.0%<'"
    is 0.9 "rmetrics --by job --to prometheus sacct.txt | awk '/cpu_efficiency_ratio.jobid=.8_1/ { print \$2 }'"
    promtool_accepts 'rmetrics --by job --to prometheus sacct.txt'
}

@test "--by job says how to get what a dump lacks, and refuses the options of a score" {
    cut -d'|' -f1-10 sacct.txt >short.txt
    run -0 rmetrics --by job short.txt
    [[ $output = *'no job says its memory_used; sacct gives it with TRESUsageInTot'* ]]
    fails 2 '--trim is for scoring' 'rmetrics --by job --trim sacct.txt'
}

@test "--by job on a real Slurm's accounting agrees with seff's sums over the steps" {
    need_data
    local dump=$data/slurm/26.05/05-accounting/sacct-all.txt
    zstd -dc "$data/slurm/26.05/05-accounting/sacct-v45.json.zst" | jq -r '
        def mem: [.[] | select(.type == "mem").count] | add // 0;
        .jobs[] | select(.time.elapsed > 0 and (.steps | length) > 0 and .time.end > 0)
        | ([.steps[].tres.requested.total | mem] | max) as $used | select($used > 0)
        | "\(.time.start) \(.time.elapsed) \($used) \(.tres.allocated | mem * 1048576)"' | sort >theirs
    rfilter 'runtime>0 memory_efficiency>0' "$dump" | rmetrics --by job --json |
        jq -r '"\(.start) \(.runtime) \(.memory_used) \(.memory)"' | sort | same - theirs
}
