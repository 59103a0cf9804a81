#!/usr/bin/env bats
# Slurm's accounting as text: sacct, and the job completion log.
# shellcheck disable=SC2154  # the loaded file sets the variables

load ../support/helpers

setup() {
    common_setup
    export TZ=UTC0
    example=$top/doc/examples/sacct.txt
}

berlin=CET-1CEST,M3.5.0,M10.5.0/3
day=2026-03-17T
midnight=1773705600

dump() {
    printf '%s\n' "$@" >dump
}

# gives EXPECTED FILTER [OPTION...]: what jq makes of each job of the dump, on one line.
gives() {
    is "$1" "rconvert ${*:3} dump | jq -c '$2' | paste -sd ' '"
}

same_as_example() {
    rconvert "$example" >expected
    silent "rconvert $* dump | same expected -"
}

@test "a job has all that its row says" {
    dump 'JobID|JobIDRaw|Cluster|User|Group|Account|Partition|QOS|State|ExitCode|Submit|Eligible|Start|End|Elapsed|Timelimit|NNodes|NCPUS|ReqCPUS|AllocTRES|TotalCPU|ConsumedEnergy|NodeList|JobName' \
        "7_2|9|c|u1|g|a|p|q|FAILED|3:0|${day}00:00:00|${day}00:00:05|${day}00:01:00|${day}00:02:40|00:01:40|1-00:00:00|2|8|6|cpu=8,gres/gpu:a100=2,gres/gpu=2,gres/gpumem=9G,mem=1.50G|01:02.500|1.5K|n[1-2]|x"
    gives '["7_2","9","c","u1","g","a","p","q","x","n[1-2]","failed",3]' \
        '[.id, .raw_id, .cluster, .user, .group, .account, .partition, .qos, .name, .hosts, .state, .exit_code]'
    gives '[0,5,60,160]' "[.submit, .eligible, .start, .end] | map(. - $midnight)"
    gives '[100,86400,8,6,2,2,1610612736,62.5,1500]' \
        '[.runtime, .limit, .cores, .requested_cores, .nodes, .gpus, .memory, .cpu_time, .energy]'
}

@test "the example agrees with a naive reading" {
    need python3
    is 61 "rconvert $example | python3 $top/t/formats/sacct_model.py $example"
}

@test "real dumps agree with a naive reading" {
    need_data
    need python3 zstd
    zstd -dc "$data/jobs/sacct/xdmod-phillips.log.zst" >dump
    is 4285 "rconvert dump | python3 $top/t/formats/sacct_model.py dump"
    is 239 'rconvert dump | grep -vc runtime'
    for file in "$data"/jobs/sacct/{*.psv,*.log} "$data"/slurm/captures/sacct-{P,X-D-P}.txt; do
        rconvert "$file" | python3 "$top/t/formats/sacct_model.py" "$file"
    done
}

@test "columns come in any order and letter case, among others" {
    awk -F'|' '{ row = NR == 1 ? "Priority" : NR; for (i = NF; i; i--) row = row "|" $i
                 print NR == 1 ? tolower(row) : row }' "$example" >dump
    same_as_example
}

@test "-p and any --delimiter give the same jobs" {
    sed 's/$/|/' "$example" >dump
    same_as_example
    for delimiter in ';' '\t' '^|^' '||' '@@' ' | ' '\x1f' ','; do
        sed "s/|/$delimiter/g" "$example" >dump
        same_as_example
    done
}

@test "a dump that a spreadsheet saved gives the same jobs" {
    {
        printf '\xef\xbb\xbfJobs of March,,\r\n,,\r\n'
        sed -E 's/^([0-9]+)\.0\|/\1|/; s/([0-9]{4})-(..)-(..)T/\3.\2.\1 /g; s/[^|]*,[^|]*/"&"/g; s/\|/,/g; s/$/,,\r/' "$example"
        printf ',,,\r\n'
    } >dump
    same_as_example
    sed 's/|/";"/g; s/.*/"&"/' "$example" >dump
    same_as_example
    dump JobID,JobName,NCPUS '1,"a, ""b""' 'c",4' 2,d,8
    gives '["a, \"b\"\nc",4] ["d",8]' '[.name, .cores]'
}

@test "lines may end in CR alone" {
    tr '\n' '\r' <"$example" >dump
    same_as_example
}

@test "a row of totals is no job, and a strange state is unknown, each with a warning" {
    dump JobID,State,NCPUS 1,ODD,2 2,ODD,2 Total,,4
    gives '["1",null] ["2",null]' '[.id, .state]' '2>warnings'
    is $'dump:2: "ODD" is no\ndump:4: left out a' "grep -oE 'dump(:[0-9]+:)( [^ ]+){3}' warnings"
}

@test "a missing column is named, with the command that gives it" {
    dump 'JobID|Submit|Start|End' '1|10|20|30'
    fails 2 'no NCPUS column; get it with: * sacct *-P*NCPUS' 'rmetrics --procs 4 dump'
    dump 'JobID|Submit|Start|End|NCPUS' '1|10|20|30|2'
    fails 2 'no User column; get it with: * sacct' 'rmetrics --procs 4 --by user dump'
}

@test "the report counts the steps, repeats and jobs that never started, and scores none of them" {
    dump 'JobID|State|Submit|Start|End|NCPUS|Timelimit' '1|COMPLETED|0|60|120|2|UNLIMITED' '1.0|COMPLETED|60|60|120|2|' \
        '1|COMPLETED|0|60|120|2|UNLIMITED' '2|CANCELLED|0|None|300|2|10:00'
    is '[1,120,2,null]' "rmetrics --procs 4 --json dump | jq -c '[.jobs, .cpu_seconds, .bsld, .limit_accuracy]'"
    is $'never started 1\nrepeats 1\nsteps 1' "rmetrics --procs 4 dump | sed -n 's/^left out: //p' | tr -s ' ' | sort"
}

@test "dates may be spelt in any way that has one meaning" {
    dump 'JobID|Submit' '1|2026-03-17 13:05' '2|2026/3/17 13:05:00' '3|17.03.2026 13:05' '4|3/17/2026 1:05 PM' \
        '5|17 Mar 2026 13:05' '6|2026-03-17T14:05:00+01:00' "7|$((midnight + 47100))" '8|2026-03-17T13:05:00.000Z'
    gives '47100 47100 47100 47100 47100 47100 47100 47100' ".submit - $midnight"
    dump 'JobID|Submit' '1|04/03/2026 00:00' '2|17/03/2026 00:00'
    gives '-13 0' "(.submit - $midnight) / 86400"
    dump 'JobID|Submit' '1|04/03/2026 00:00'
    fails 2 'dump:2:3: Submit "04/03/2026 00:00" may have the day or the month first' 'rconvert dump'
    for time in 'Ystday 12:00' 12:00:00 2026-03-17 2026-02-30T00:00:00 46098.545; do
        dump 'JobID|Submit' "1|$time"
        fails 2 'is not a full date and time; unset SLURM_TIME_FORMAT' 'rconvert dump'
    done
    dump 'JobID|Submit' "1|17/03/26 13:05"
    fails 2 'is not a full date and time; *--date-order' 'rconvert dump'
}

@test "sacct's fixed-width layout is read, without the values that it cut short" {
    printf '%-12s %10s %10s %10s %10s %10s \n' JobID JobName Partition AllocCPUS State AllocTRES \
        ------------ ---------- ---------- ---------- ---------- ---------- \
        7 'my job' cpu 4 CANCELLED+ billing=4+ 7.batch batch '' 4 CANCELLED cpu=4,mem+ \
        123456789_1+ a cpu 2 OUT_OF_ME+ cpu=2 123456789_1+ batch '' 2 OUT_OF_ME+ cpu=2 \
        123456789_1+ a cpu 2 COMPLETED cpu=2 >dump
    gives '["my job",4,"cancelled",null] ["a",2,"out_of_memory",0] ["a",2,"completed",0]' '[.name, .cores, .state, .gpus]'
    echo '8 a name that is too long' >>dump
    fails 2 'dump:8:1: *run sacct with -P' 'rconvert dump'
}

@test "a dump without a header needs --fields" {
    tail -n +2 "$example" >dump
    fails 2 'has no header; name its columns with --fields' 'rconvert dump'
    same_as_example --fields "$(head -n 1 "$example" | tr '|A-Z' ',a-z')"
    dump '1|a|b|00:10|4|' '2|c|00:20|8|'
    gives '["a|b",10,4] ["c",20,8]' '[.name, .runtime, .cores]' --fields jobid%20,JobName%-30,elap,alloc
    fails 2 'only 5 of 6 fields' 'tail -n 1 dump | rconvert --fields jobid,user,elapsed,ncpus,nnodes,state'
    fails 2 "names none of sacct's columns" 'rconvert --fields x,y dump'
}

@test "the 26 columns that Open XDMoD asks for are known without a header" {
    dump "5|5|c|p|q|a|g|10|u1|11|${day}00:00:00|${day}00:00:00|${day}00:01:00|${day}00:02:00|00:01:00|0:0|COMPLETED|1|8|8|2147484648Mn|||01:00:00|n1|a|b"
    gives '["u1",60,8,8000,"a|b"]' '[.user, .runtime, .cores, .memory / 1048576, .name]'
    fails 2 --fields "sed 's/|10|u1|/|u1|10|/' dump | rconvert"
}

@test "a name may hold the delimiter" {
    dump 'JobID|NCPUS|JobName' '1|2|a|b' '2|2|"c"'
    gives '"a|b" "\"c\""' .name
    dump 'JobID|JobName|User|NCPUS|Constraints|State' '1|a|b|4|u1|2|x|y|FAILED'
    fails 2 'dump:2:1: 9 fields for 6 columns*--delimiter' 'rconvert dump'
    dump 'JobID|JobName|User|NCPUS|Constraints|State' '1|a|b|u1|2|x|y|FAILED'
    gives '["a|b","u1",2,"failed"]' '[.name, .user, .cores, .state]'
    dump 'JobID|NCPUS|State' '1|2|3|FAILED'
    fails 2 'dump:2:1: 4 fields for 3 columns' 'rconvert dump'
}

@test "a newline in a name makes no second job" {
    dump 'JobID|NCPUS|JobName' '1|2|a' 'b|c' '2|4|d'
    gives '["a\nb|c",2] ["d",4]' '[.name, .cores]'
    dump 'JobID|JobName|NCPUS|State' '1|a' b 'c|2|FAILED' '2|d|4|FAILED'
    gives '["a\nb\nc",2] ["d",4]' '[.name, .cores]'
}

@test "a row that is cut short is an error that names its line" {
    dump 'JobID|JobName|NCPUS|State' '1|a|2' '2|d|4|FAILED'
    fails 2 'line 2: only 3 of 4 fields' 'rconvert dump'
    dump 'JobID|JobName|NCPUS|State' '2|d|4|FAILED' '3|a'
    fails 2 'line 3: only 2 of 4 fields' 'rconvert dump'
    dump 'JobID|NCPUS|State|JobName' '2|4|FAILED|d' '3|4|FAI'
    fails 2 'dump:3:1: only 3 of 4 fields' 'rconvert dump'
}

@test "a bad value is an error that names its place and its column" {
    dump 'JobID|NCPUS|Elapsed' '1|many|00:10'
    fails 2 'dump:2:3: NCPUS "many" is not a count' 'rconvert dump'
    dump 'JobID|NCPUS|Elapsed' '1|2|10'
    fails 2 'dump:2:5: Elapsed "10" is not a duration' 'rconvert dump'
    dump 'JobID|Start|End' "1|${day}10:00:00|${day}08:00:00"
    fails 2 "End * is before the job's start" 'rconvert dump'
}

@test "limits come in every spelling, and a job without one keeps its run time" {
    dump 'JobID|Elapsed|Timelimit' 1\|01:00\|{4:00,2-12,2-12:30,100-00:00:01,90,UNLIMITED,Partition_Limit,Partition_limit,INVALID}
    awk -F'|' -v OFS='|' 'NR > 1 { $1 = NR } 1' dump >numbered && mv numbered dump
    gives '240 216000 217800 8640001 5400 null null null null' .limit
    is 60 'rconvert dump | jq .runtime | uniq'
    dump 'JobID|ElapsedRaw|TimelimitRaw' '1|60|4' '2|0|UNLIMITED'
    gives '[60,240] [0,null]' '[.runtime, .limit]'
}

@test "counts take K, and are exact where another column has them" {
    dump 'JobID|Elapsed|NNodes|NCPUS|AllocTRES' '1|00:10|1K|1.50K|' '2|00:10|2|1.95K|cpu=2000' '3|00:10|||cpu=4,node=2,gres/gpu:a=1,gres/gpu:b=2'
    gives '[1024,1536,null] [2,2000,0] [2,4,3]' '[.nodes, .cores, .gpus]'
    dump 'JobID|ElapsedRaw|CPUTimeRAW|NodeList|ReqMem|AllocGRES' '1|10|80|n[1-2]|1Gc|gpu:4' '2|10|80|n[1-2]|1Gn|' '3|10|80|n1|0?|'
    gives '[8,2,8589934592,4] [8,2,2147483648,0] [8,1,null,0]' '[.cores, .nodes, .memory, .gpus]'
}

@test "a job that never started has no start and no run time, in either spelling" {
    dump 'JobID|State|Submit|Start|End|Elapsed|NCPUS|NodeList' \
        "1|CANCELLED by 7|${day}10:00:00|None|${day}10:05:00|00:00:00|4|None assigned" \
        "2|CANCELLED by 7|${day}10:00:00|${day}10:05:00|${day}10:05:00|00:00:00|4|None assigned" \
        "3|CANCELLED by 7|${day}10:05:00|${day}10:05:00|${day}10:05:00|00:00:00|4|n1"
    gives '[false,null,300,4] [false,null,300,4] [true,0,0,4]' '[has("start"), .runtime, .end - .submit, .cores]'
}

@test "running jobs have no end, and suspended time is not run time" {
    dump 'JobID|State|Start|End|Elapsed|ExitCode' '1|RUNNING|100|Unknown|00:10|0:0' '2|COMPLETED|100|400|01:40|0:0' \
        '3|PENDING|Unknown|Unknown|00:00:00|0:0'
    gives '["2",400,100,0] ["1",null,10,null] ["3",null,null,null]' '[.id, .end, .runtime, .exit_code]'
    dump 'JobID|Start|End|Suspended' '2|100|400|00:03:20' '1|100|Unknown|00:00:00'
    gives '[100,null] [null,"running"]' '[.runtime, .state]'
}

@test "steps give their job its CPU time, and MaxRSS is for each task" {
    dump 'JobID|Elapsed|NTasks|TotalCPU|MaxRSS|ReqMem' '1|01:00||||16G' '1.batch|01:00|1|00:01.500|4M|' '1.0|01:00|8|02:00|2G|' \
        '2|01:00||05:00||1G' '2.batch|01:00|1|04:00|512M|' '3|01:00||00:00:00||1G' '3.batch|01:00|1|00:00:00|0|'
    gives '[121.5,17179869184,17179869184] [300,536870912,1073741824] [0,null,1073741824]' '[.cpu_time, .memory_used, .memory]'
    dump 'JobID|Elapsed|MaxRSS' '1|01:00|' '1.batch|01:00|4M' '1.0|01:00|2G'
    gives null .memory_used
}

@test "under -X, no CPU time is unknown CPU time" {
    dump 'JobID|Elapsed|TotalCPU' '1|01:00|00:00:00'
    gives null .cpu_time
}

@test "steps are known without JobID too" {
    dump 'User|Submit|Elapsed|NCPUS' 'u1|100|01:00|2' '|100|01:00|2' 'u1|100|01:00|2'
    gives '"u1" "u1"' .user
}

@test "array tasks and heterogeneous parts are jobs, and a waiting group is one for each task" {
    dump 'JobID|JobIDRaw|State' '8_1|10|FAILED' '8_1.batch|10.batch|FAILED' '14+0|14|FAILED' '14+1|15|FAILED' \
        '8_[2-6:2,9%2]|8|PENDING' '9_[1,3,5...]|9|PENDING'
    gives '["8_1","10"] ["14+0","14"] ["14+1","15"] ["8_2",null] ["8_4",null] ["8_6",null] ["8_9",null] ["9_[1,3,5...]","9"]' '[.id, .raw_id]'
    dump 'JobID|State' '8_[0-4000000]|PENDING'
    run -0 rconvert dump
    [[ $output = *'8_[0-4000000] counts as one job'* ]]
}

@test "each attempt of a requeued job counts" {
    dump 'JobID|State|Submit|Start|End|NCPUS' '7|REQUEUED|1000|1000|1100|2' '7|COMPLETED|1100|1200|1250|2'
    is '[2,300]' 'rconvert dump | jq -sc "[length, (map(.cores * .runtime) | add)]"'
    dump 'JobID|Cluster|Submit|Start|End' '7|a|1000|1000|1100' '7|a|1000|1200|1250' '7|b|1000|1200|1250'
    gives '100 50 50' .runtime
}

@test "what overlapping dumps repeat counts once, and the later news wins" {
    cat "$example" "$example" "$example" >dump
    same_as_example
    printf '%s\n' 'JobID|State|Submit|Start|Elapsed' '1|RUNNING|10|20|00:05' '2_[1-2]|PENDING|10|Unknown|00:00' >old
    printf '%s\n' 'JobID|Submit|Start|Elapsed|State' '1|10|20|00:09|FAILED' '2_1|10|30|00:02|FAILED' '2_2|10|30|00:03|RUNNING' >new
    for order in 'old new' 'new old'; do
        is '["1",9] ["2_1",2] ["2_2",3]' "cat $order | rconvert | jq -c '[.id, .runtime]' | paste -sd ' '"
    done
}

@test "Elapsed tells the repeated hour's times apart" {
    dump 'JobID|Submit|Start|End|Elapsed' '1|2023-10-29T02:40:00|2023-10-29T02:50:00|2023-10-29T02:10:00|20:00' \
        '2|2023-10-29T02:50:00|2023-10-29T02:10:00|2023-10-29T03:10:00|01:00:00' \
        '3|2023-03-26T01:40:00|2023-03-26T01:50:00|2023-03-26T03:10:00|20:00'
    TZ=$berlin gives '[1698540600,600,1200,1200] [1698541800,1200,3600,3600] [1679791800,600,1200,1200]' \
        '[.start, .start - .submit, .end - .start, .runtime]'
    head -n 2 dump | cut -d'|' -f1-4 >short
    TZ=$berlin is 1200 'rconvert short | jq .runtime'
}

@test "in the wrong zone nothing is negative, and a guess is reported" {
    dump 'JobID|Start|End|Elapsed' '1|2023-10-29T02:50:00|2023-10-29T02:10:00|20:00'
    gives '[1200,1200]' '[.end - .start, .runtime]'
    dump 'JobID|Submit|Start|End' '1|2023-10-29T02:40:00|2023-10-29T02:50:00|2023-10-29T02:10:00' \
        '2|2023-10-29T02:50:00|2023-10-29T02:10:00|2023-10-29T03:10:00'
    gives '[600,1200] [0,3600]' '[.start - .submit, .runtime]' '2>warning'
    [[ $(<warning) = *"dump:2: "*"set TZ to the cluster's zone" ]]
}

@test "local times agree with date(1) through a leap year" {
    seq 1704067200 40009 1735689600 >seconds
    for zone in "$berlin" EST5EDT,M3.2.0,M11.1.0 NZST-12NZDT,M9.5.0,M4.1.0/3; do
        { echo 'JobID|Submit' && sed 's/^/@/' seconds | TZ=$zone date -f - '+%s|%FT%T'; } >dump
        # The second pass through a repeated hour reads as the first.
        TZ=$zone is true "rconvert dump | jq -s 'map((.id | tonumber) - .submit) | (add == 0 or add == 3600) and min == 0'"
    done
}

@test "rows and steps stay together across the parts of a long file" {
    awk 'BEGIN { print "JobID|JobName|Elapsed|TotalCPU"
                 for (i = 1; i <= 20000; i++) printf "%d|a\nb|00:10|\n%d.0|c|00:10|00:02\n", i, i }' >dump
    is '20000 ["a\nb",2]' "rconvert dump | jq -c '[.name, .cpu_time]' | uniq -c | sed 's/^ *//'"
}

@test "other tables are not taken for sacct's" {
    dump '# JobID|User|State' n1 n2
    is 'n[1-2]' 'rls --hosts dump'
    dump host,user,state,start,end n1,u1,idle,1,2
    run rconvert dump
    [[ $output != *rjob* && $output != *sacct* ]]
}

# logged ID NAME STATE NODES [MORE]
logged() {
    echo "JobId=$1 UserId=u1(1000) GroupId=g(100) Name=$2 JobState=$3 Partition=p TimeLimit=2" \
        "StartTime=${day}00:01:00 EndTime=${day}00:0$((${#4} == 6 ? 1 : 2)):00 NodeList=$4 NodeCnt=1 ProcCnt=2" \
        "WorkDir=/a Account=b ReservationName= Tres=cpu=1,mem=1G,node=1,gres/gpu=1 Account=a QOS=q WcKey=" \
        "Cluster=unknown SubmitTime=${day}00:00:00 EligibleTime=${day}00:00:00 ${5-}DerivedExitCode=0:0 ExitCode=3:0 "
}

@test "the job completion log gives the allocation, not the request" {
    logged 1 'a JobState=b Partition=c' FAILED n1 >dump
    gives '["1","u1","g","a","p",null,"a JobState=b Partition=c","failed",3]' \
        '[.id, .user, .group, .account, .partition, .cluster, .name, .state, .exit_code]'
    gives '[60,60,120,2,1,1,null]' '[.start - .submit, .runtime, .limit, .cores, .requested_cores, .gpus, .memory]'
}

@test "the job completion log has arrays, parts, requeues, and jobs that never started" {
    {
        logged 2 $'a\nb' COMPLETED n1 'ArrayJobId=1 ArrayTaskId=0 '
        logged 4 c COMPLETED n1 'HetJobId=3 HetJobOffset=1 '
        logged 5 d PENDING n1
        logged 6 e CANCELLED '(null)'
    } >dump
    gives '["1_0","a\nb","completed",60,2] ["3+1","c","completed",60,2] ["5","d","requeued",60,2] ["6","e","cancelled",null,1]' \
        '[.id, .name, .state, .runtime, .cores]'
    fails 2 'line 5: the record is cut short' 'head -c -60 dump | rconvert'
}

@test "a real job completion log agrees with sacct" {
    need_data
    local view="jq -c 'select(.state != \"requeued\") | [.id, .raw_id, .name, .state, .start, .end, .cores, .nodes, .gpus, .hosts]' | sort"
    silent "rconvert $data/slurm/captures/jobcomp-filetxt.txt | $view >logged"
    silent "rconvert $data/slurm/captures/sacct-P.txt | $view >accounted"
    comm -12 logged accounted | same accounted -
}

@test "the JSON of the Elasticsearch and Kafka plugins is in UTC, with limits in seconds" {
    dump '{"jobid":9,"username":"u1","@start":"2026-03-17T00:01:00","@end":"2026-03-17T00:02:00","@submit":"2026-03-17T00:00:00",
           "nodes":"n1","total_cpus":4,"state":"TIMEOUT","het_job_id":0,"het_job_offset":0,"array_job_id":8,"array_task_id":1,
           "time_limit":3600,"tres_alloc":"cpu=4,gres/gpu=2","cluster":null}'
    TZ=$berlin gives "[\"8_1\",$midnight,60,3600,4,2]" '[.id, .submit, .runtime, .limit, .cores, .gpus]'
}

@test "Kafka's record of a job's start gives way to that of its end" {
    printf '{"jobid":%s,"@submit":"2026-03-01T10:00:00","@start":"2026-03-01T10:01:00","features":"ib",%s}\n' \
        1 '"state":null' 2 '"state":null' 1 '"state":"COMPLETED","@end":"2026-03-01T10:03:00"' >events
    is $'1 completed 120 ib\n2 running null ib' 'rconvert events | jq -r "\"\(.id) \(.state) \(.runtime) \(.constraints)\""'
}
