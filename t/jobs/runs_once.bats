#!/usr/bin/env bats
# Runs that are listed twice, and tasks that share an id.

load ../support/helpers

header='JobID|User|Submit|Start|End|Timelimit|NCPUS|State'
day=2026-03-31T2

# record ID RUNTIME [MEMBERS]: a line of a stream. No end falls on a quarter of an hour.
record() {
    printf '{"rjob":1,"id":"%s","submit":1780000000,"start":1780000000,"runtime":%s,"limit":9000,"cores":1%s}\n' \
        "$1" "$2" "${3:+,$3}"
}

# all_count JOBS FILE: by each command that counts jobs.
all_count() {
    is "$1" "rmetrics --procs 9 --json $2 2>said | jq .jobs"
    is "$1" "rpredict --backtest --json $2 2>said | jq .jobs"
    is "$1" "rsimulate --procs 9 $2 2>said | jq -s length"
    is "$1" "rls --json $2 2>said | jq -s length"
}

@test "a run that two dumps list counts once, however they are joined" {
    printf '%s\n' "$header" "1|a|${day}0:00:00|${day}0:00:00|${day}1:00:07|300|2|COMPLETED" \
        "2|b|${day}2:00:00|${day}2:00:00|Unknown|300|1|RUNNING" >march
    sed 's/Unknown\(.*\)RUNNING/2026-04-01T00:00:09\1COMPLETED/' march >april
    cat <(rconvert march) <(rconvert april) >joined
    all_count 2 joined
    is '[14423,2,0]' "rmetrics --procs 2 --json joined | jq -c '[.cpu_seconds, .left_out.repeats, .left_out.unfinished]'"
    is 2 'rpredict --backtest --json --history march april april | jq .jobs'
    is 2 'rsimulate --procs 9 march april 2>said | jq -s length'
    grep 'left out 2 of 4 jobs: 2 already listed' said
    is '1 2 2' 'rconvert march april | jq -r .id | xargs'
    for user in a b; do
        rfilter user=$user march april >one
        is 1 'rmetrics --procs 2 --json one | jq .jobs'
        is 1 'rusage --json one | jq .jobs'
    done
}

@test "the time that a window has cut off is added once, in either order" {
    for end in 1:00:00 0:59:59 0:59:00; do
        printf '%s\n' "$header" "1|a|${day}0:00:00|${day}0:00:00|$day$end|300|1|COMPLETED" \
            "2|a|${day}0:00:00|${day}0:00:00|${day}0:00:10|300|1|COMPLETED" >early
        sed "s/$day$end/${day}2:00:07/" early >whole
        for files in 'early whole' 'whole early'; do
            is 7217 "rconvert $files | rmetrics --procs 2 --json | jq .cpu_seconds"
            is 7217 "rconvert $files | rusage --json | jq '.cpu_hours * 3600 | round'"
        done
    done
}

@test "like tasks under one id all count, in a table and in what was stored from it" {
    printf '%s\n' id,submit,start,runtime,limit,cores 7,1780000000,1780000000,{3600,3600,3600},9000,1 >tasks.csv
    { record 7 3600 && record 7 3600 && record 7 3600; } >stream
    rconvert --to csv stream >ours.csv
    for file in tasks.csv stream ours.csv; do
        all_count 3 $file
        grep 'share an id and a start, as of job 7' said
        is 3 "rconvert $file $file | jq -s length"
        fails 2 "$file: records of job 7 overlap*--map COLUMN=" "rusage $file"
    done
    is 3 'rusage --json --map id= tasks.csv | jq .cpu_hours'
    is 3 "jq -c 'del(.id)' stream | rusage --json | jq .cpu_hours"
    { cat stream && record 8 10 && cat stream; } >twice
    all_count 4 twice
}

@test "unlike tasks under one id all count in a stream, wherever they stand, and are not billed" {
    # The last of the first three ends on a quarter of an hour.
    { record 7 100 && record 8 10 && record 7 200; } | jq -c '.state = "completed"' >ends
    { record 7 100 && record 8 10 && record 7 100 | jq -c '.cores = 2'; } >cores
    { record 7 100 '"nodes":1,"hosts":"n1"' && record 8 10 && record 7 100 '"nodes":1,"hosts":"n2"'; } >hosts
    for file in ends cores hosts; do
        all_count 3 $file
        fails 2 "$file: *job 7" "rusage $file"
    done
    { record 7 100 && record 7 100; } | jq -c '.state = "running"' >running
    is 2 'rls --json running 2>said | jq -s length'
    fails 2 'records of job 7 overlap' 'rusage running'
}

@test "records without a date, or with an id that is cut short, are never repeats" {
    { record 9+ 60 && record 8 10 | jq -c '(.submit, .start) = 0'; } >once
    cat once once >twice
    all_count 4 twice
    is 4 'rconvert once once | jq -s length'
}

@test "rows of a table that share an id and differ are tasks, and get ids of their own" {
    printf '%s\n' id,user,submit,start,runtime,limit,cores \
        7,a,1780000000,{1780000000,1780000005,1780000000},3600,9000,1 \
        8,a,1780000000,{1780000000,1780003600},3600,9000,1 >tasks.csv
    rconvert tasks.csv >stream 2>said
    grep 'share an id count as the tasks of an array, such as 7+' said
    is '7 7+ 7+ 8 8' 'jq -r ".id[:2]" stream | xargs'
    all_count 5 stream
    is 5 'rusage --json stream | jq .cpu_hours'
    is 5 'rusage --json tasks.csv tasks.csv 2>said | jq .cpu_hours'
    is 5 '{ cat tasks.csv; tail -n +2 tasks.csv; } | rusage --json 2>said | jq .cpu_hours'
    printf '%s\n' id,runtime,cores {7,8,7,8,7},3600,1 >undated.csv
    is 5 'rusage --json undated.csv 2>said | jq .cpu_hours'
}

@test "a row that only another column tells from an earlier one is billed if that numbers tasks" {
    printf '%s\n' task,id_job,start,runtime,cores {1,2},{7,8},1780000000,3600,1 >numbered.csv
    is 4 'rusage --json numbered.csv 2>said | jq .cpu_hours'
    fails 2 'records of job 7 overlap' 'sed s/task/row/ numbered.csv | rusage'
    sed -n 1,2p numbered.csv >one.csv
    is 1 'cat one.csv one.csv | rusage --json | jq .cpu_hours'
    fails 2 'records of job 7 overlap' '{ cat one.csv; sed 1d one.csv; } | rusage'
}

@test "one id and start under two users is not billed, unless they may be one user" {
    record 1 3600 '"user":"annabel"' >named
    for user in 1001 ann+; do
        record 1 3600 "\"user\":\"$user\"" >other
        is 1 'rusage --json named other | jq .cpu_hours'
    done
    record 1 7200 '"user":"bob"' >other
    fails 2 'other: job 1 is listed for bob, and with the same start for another user' 'rusage named other'
}
