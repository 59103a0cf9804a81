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
    is '1 2 2' 'rconvert <(rconvert march) april | jq -r .id | xargs'
    is '1 2 2' 'rconvert march <(rconvert april) | jq -r .id | xargs'
    for user in a b; do
        rfilter user=$user march april >one
        is 1 'rmetrics --procs 2 --json one | jq .jobs'
        is 1 'rusage --json one | jq .jobs'
    done
}

@test "a run counts once between dumps with different columns" {
    printf '%s\n' "$header" "1|a|${day}0:00:00|${day}0:00:00|${day}1:00:07|300|2|COMPLETED" \
        "2|b|${day}2:00:00|${day}2:00:00|Unknown|300|1|RUNNING" >march
    sed '1s/^/Cluster|NodeList|/; 1!s/^/east|n1|/; s/Unknown\(.*\)RUNNING/2026-04-01T00:00:09\1COMPLETED/' march >april
    rconvert march april >joined
    cat <(rconvert april) <(rconvert march) >reversed
    cat march april >dumps
    cat april march >dumps-reversed
    for files in joined reversed dumps dumps-reversed; do
        all_count 2 $files
        is 2 "rusage --json $files | jq .jobs"
    done
}

@test "dumps with different columns keep the jobs of two clusters apart" {
    printf '%s\n' "Cluster|$header" "east|1|a|${day}0:00:00|${day}0:00:00|${day}1:00:07|300|2|COMPLETED" >east
    sed '1s/^/NodeList|/; 2s/^/n1|/' east >east-with-hosts
    sed s/east/west/ east-with-hosts >west
    is 'east west' 'rconvert east west east-with-hosts | jq -r .cluster | xargs'
    rconvert east west >joined
    all_count 2 joined
}

@test "the time that a window has cut off is added once, in either order" {
    for end in 1:00:00 0:59:59 0:59:00; do
        printf '%s\n' "$header" {1+0,2_{1..700}}"|a|${day}0:00:00|${day}0:00:00|$day$end|300|1|COMPLETED" >early
        sed "s/$day$end/${day}2:00:07/" early >whole
        for files in 'early whole' 'whole early'; do
            is $((701 * 7207)) "rconvert $files | rmetrics --procs 701 --json | jq .cpu_seconds"
            is 7207 "rfilter id=1+0 $files | rusage --json | jq '.cpu_hours * 3600 | round'"
        done
    done
}

@test "a record that only a scheduler can have made is a repeat even beside its like" {
    { record 7 3600 '"billing":1' && record 7 3600 '"billing":1'; } >stream
    all_count 1 stream
    is 1 'rusage --json stream | jq .cpu_hours'
}

@test "like tasks under one id all count, in a table and in what was stored from it" {
    printf '%s\n' id,submit,start,runtime,limit,cores 7,1780000000,1780000000,{3600,3600,3600},9000,1 >tasks.csv
    { record 7 3600 && record 7 3600 && record 7 3600; } >stream
    rconvert --to csv stream >ours.csv
    for file in tasks.csv stream ours.csv; do
        all_count 3 $file
        grep 'count as the tasks of an array, such as 7' said
        is 3 "rconvert $file $file | jq -s length"
        fails 2 "$file: records of job 7 overlap*--map COLUMN=task" "rusage $file"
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
    { record 7 100 '"cpu_time":1,"hosts":"n1"' && record 8 10 && record 7 100 '"cpu_time":1,"hosts":"n2"'; } >hosts
    for file in ends cores hosts; do
        all_count 3 $file
        fails 2 "$file: *job 7" "rusage $file"
    done
    { record 7 100 && record 7 100; } | jq -c '.state = "running"' >running
    { record 7 100 && record 7 900 '"state":"running"'; } >longer
    for file in running longer; do
        is 2 "rls --json $file 2>said | jq -s length"
        fails 2 'records of job 7 overlap' "rusage $file"
    done
    { record 7 900 && record 7 900; } >ended
    record 7 null >started
    is 900 "rls --json started <(head -n 1 ended) | jq .runtime"
    is '900 900' 'rls --json running ended 2>said | jq .runtime | xargs'
}

@test "records without a date, or with an id that is cut short, are never repeats" {
    { record 9+ 60 && record 8 10 | jq -c '(.submit, .start) = 0'; } >once
    cat once once >twice
    all_count 4 twice
    is 4 'rconvert once once | jq -s length'
}

@test "a column that numbers tasks gives them the same ids in each export" {
    local columns=id,task,state,submit,start,runtime,limit,cores
    printf '%s\n' $columns 7,1,COMPLETED,1780000000,1780000000,3600,9000,1 \
        7,2,RUNNING,1780000000,1780000005,3600,9000,1 8,,COMPLETED,1780000000,1780000000,3600,9000,1 >march.csv
    printf '%s\n' $columns 7,2,COMPLETED,1780000000,1780000005,7200,9000,1 >april.csv
    is '7 7 8' 'rconvert march.csv | jq -r .id | xargs'
    is '7_1 7_2 8' 'rconvert --map task=task march.csv | jq -r .id | xargs'
    is 4 'rusage --json --map task=task march.csv april.csv | jq .cpu_hours'
    fails 2 'records of job 7 overlap' 'rusage march.csv april.csv'
    fails 2 'records of job 7 overlap' 'rusage <(head -n 2 march.csv) april.csv'
    printf '%s\n' id,runtime,cores {7,8,7},3600,1 >undated.csv
    fails 2 'records of job 7 overlap' 'rusage undated.csv'
}

@test "the attempts of a requeued job in a table keep its id, and are billed once" {
    printf '%s\n' id,state,start,runtime,cores 8,REQUEUED,1780000000,3600,1 8,RUNNING,1780009000,3600,1 >march.csv
    printf '%s\n' id,state,start,runtime,cores 8,COMPLETED,1780009000,7200,1 >april.csv
    is 3 'rusage --json march.csv april.csv | jq .cpu_hours'
    is 3 '{ cat march.csv; sed 1d april.csv; } | rusage --json | jq .cpu_hours'
}

@test "a row that only an unread column tells from an earlier one counts, and is not billed" {
    printf '%s\n' sub,id_job,submit,start,runtime,limit,cores {1,2},{7,8},1780000000,1780000000,3600,9000,1 >numbered.csv
    rconvert numbered.csv >stream
    { cat numbered.csv && sed 1d numbered.csv; } >twice.csv
    for file in numbered.csv stream twice.csv; do
        all_count 4 $file
        fails 2 'records of job 7~*overlap' "rusage $file"
    done
    is 4 'rusage --json --map sub=task twice.csv | jq .cpu_hours'
    is 2 'sed s/^sub/index/ numbered.csv | rusage --json | jq .cpu_hours'
    sed -n 1,2p numbered.csv >one.csv
    is 1 'cat one.csv one.csv | rusage --json | jq .cpu_hours'
    fails 2 'records of job 7 overlap' '{ cat one.csv; sed 1d one.csv; } | rusage'
}

@test "a row with no start and a run time of 0 never started" {
    printf '%s\n' id,submit,start,end,runtime,cores 1,100,,900,0,1 2,100,200,200,0,1 3,100,,,0,1 >cancelled.csv
    is 'null 0 0' 'rconvert cancelled.csv | jq .runtime | xargs'
    is 'null 0 0' 'rconvert --to csv cancelled.csv | rconvert | jq .runtime | xargs'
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

@test "running tasks without a run time are not taken for one if their users or cores differ" {
    for second in b,1 a,8; do
        printf '%s\n' id,state,start,end,user,cores 7,RUNNING,1780000000,,{a\,1,$second} >running.csv
        is 2 'rls --json running.csv | jq -s length'
        fails 2 'running.csv: *job 7' 'rusage --at 1780003600 running.csv 2>&1 | grep -v warning >&2'
    done
}

@test "a requeued job that waits again under its first submit time is still listed" {
    local waiting='{"rjob":1,"id":"7","state":"pending","submit":1780000000,"eligible":%s}\n'
    record 7 100 '"state":"requeued"' >requeued
    # shellcheck disable=SC2059  # the variable is the format
    printf "$waiting" 1780000000 >before && printf "$waiting" 1780000100 >again
    is requeued 'rls --json before requeued | jq -r .state'
    is 'requeued pending' 'rls --json requeued again | jq -r .state | xargs'
}
