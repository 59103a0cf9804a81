#!/usr/bin/env bats
# Files as people save and paste them give the clean file's result, or a message with the cause.

load ../support/helpers

setup() {
    common_setup
    export TZ=UTC
    cp "${top:?}"/doc/examples/{sacct.txt,trace.swf,meminfo.csv,numa-benchmark.csv,cluster.yaml} .
    cp "${top:?}"/doc/examples/{pbsnodes.txt,scontrol-jobs.txt,scontrol-nodes.txt,job.json,samples.json} .
    printf 'n1\nn2\n' >hosts
    printf 'n1 slots=2\nn2 slots=4\n' >hostfile
    printf 'NodeName=n1 CPUs=2\nNodeName=n2 CPUs=4\n' >slurm.conf
    for id in 1 2; do
        echo "03/01/2026 10:00:00;E;$id.s;user=u1 ctime=1772355600 start=1772355600 exec_host=n1/0" \
            "end=1772359200 Exit_status=0 resources_used.cput=00:10:00"
    done >pbs.log
    for id in 1 2; do
        echo "JobId=$id UserId=u1(1) GroupId=g(1) Name=x JobState=FAILED Partition=p TimeLimit=2" \
            "StartTime=2026-03-01T10:00:00 EndTime=2026-03-01T10:01:00 NodeList=n1 NodeCnt=1" \
            "ProcCnt=1 WorkDir=/ ReservationName= ExitCode=0:9"
    done >jobcomp.txt
    printf 'job_id,submission_time,starting_time,finish_time,requested_number_of_resources\n' >batsim.csv
    printf '1,0,1000.5,2000.5,4\n2,5,6,70,16\n' >>batsim.csv
    rconvert sacct.txt --to csv >jobs.csv
    of_jobs=(sacct.txt trace.swf pbs.log jobcomp.txt batsim.csv jobs.csv)
    all=("${of_jobs[@]}" meminfo.csv numa-benchmark.csv cluster.yaml pbsnodes.txt scontrol-jobs.txt
        scontrol-nodes.txt job.json samples.json hosts hostfile slurm.conf)
}

# unchanged FILTER FILE...: each file gives the same after the filter.
unchanged() {
    local file
    for file in "${@:2}"; do
        is "$(rconvert <"$file")" "($1) <$file | rconvert"
    done
}

@test "lines may end in CR alone" {
    unchanged "tr '\\n' '\\r'" "${all[@]}"
    unchanged "tr '\\n' '\\r'; echo" trace.swf
    unchanged "tr '\\n' '\\r' | iconv -t UTF-16" trace.swf
}

@test "a byte order mark, CRLF and a last Ctrl-Z change nothing" {
    unchanged "printf '\\357\\273\\277'; sed 's/\$/\\r/'; printf '\\032'" "${all[@]}"
}

@test "files that each have a byte order mark can be joined" {
    for file in "${of_jobs[@]}" meminfo.csv numa-benchmark.csv scontrol-jobs.txt hosts job.json; do
        printf '\357\273\277' | cat - "$file" >marked
        is "$(cat "$file" "$file" | rconvert)" 'cat marked marked | rconvert'
    done
}

@test "what was copied from a terminal may have its prompts" {
    unchanged "echo '[root@head ~]# cat x'; cat; printf '[root@head ~]# '" "${all[@]}"
    for first in '$ cat x' 'u1@login1:~/a b$ cat x' '(base) [u1@login1 x]$ cat x' 'head:~ # cat x' \
        'u1@mac x % cat x' 'bash-5.1$ cat x' 'PS C:\> type x' 'scontrol show node' \
        '# sacct --json' '```json'; do
        echo "$first" >first
        unchanged 'cat first - first' job.json pbs.log
    done
}

@test "a last prompt is no part of a job's name" {
    unchanged "cat; echo 'u1@login1:~\$ '" sacct.txt hosts job.json
}

@test "the result does not depend on how a pipe cuts the bytes" {
    { printf '\357\273\277$ cat x\n' && cat hostfile && printf '\357\273\277n3\nu1@h:~$ \n'; } >pasted
    for ends in '\n' '\r'; do
        is 'n[1-3]' "tr '\\n' '$ends' <pasted | dd bs=1 status=none | rconvert --to hostlist"
    done
    printf 'n1 # was\rn9\nn2\n' >stray
    is 'n[1-2]' 'rconvert --to hostlist stray'
    is 'n[1-2]' '{ head -c 11 stray | zstd && tail -c +12 stray | zstd; } | rconvert --to hostlist'
}

@test "hosts and comments that look like prompts stay" {
    is 'flux,n1' "printf 'flux slots=2\nn1 slots=2 # 50%%\n' | rconvert --to hostlist"
    is '"a\n$ b"' "printf 'JobID|State|JobName\n1|FAILED|a\n\$ b\n' | rconvert | jq .name"
}

@test "lines keep their numbers below a prompt" {
    fails 2 'stdin:3:' "printf '\$ cat x\n\n{\"rset\":}\n' | rconvert"
    fails 2 'no input' "echo '\$ sacct -P' | rconvert"
}

@test "colours are taken out" {
    unchanged 'jq -C .' job.json
}

@test "JSON records may come in a list" {
    rconvert trace.swf >jobs.json
    unchanged 'jq -s .' jobs.json job.json samples.json
    unchanged 'jq -sc "[.[:1], [], .[1:]]"' jobs.json
    is "$(rconvert job.json job.json)" '(jq -s . job.json; jq -sc . job.json) | rconvert'
    is "$(rconvert job.json)" 'jq -s . job.json | rconvert --from flux'
    is '[1-2]n' "echo '[1-2]n' | rconvert --to hostlist --dialect clustershell"
}

@test "a list that is cut off or faulty is refused" {
    set=$(rconvert hosts)
    fails 2 'list is cut off' "echo '[$set' | rconvert"
    fails 2 'list is cut off' "echo '[$set,' | rvalidate"
    fails 2 "expected ',' or*" "echo '[$set $set]' | rconvert"
    fails 2 'expected an object' "echo '[$set,1]' | rconvert"
    fails 2 'expected an object' "echo '[$set,]' | rconvert"
}

@test "other kinds of file are named" {
    need gzip bzip2 tar zstd
    fails 2 'compressed twice*zcat' 'gzip <hosts | zstd | rconvert'
    fails 2 'bzip2*bzcat' 'bzip2 -1 <hosts | rconvert'
    fails 2 'xz*xzcat' "printf '\\3757zXZ\\0\\0' | rconvert"
    fails 2 'xlsx*CSV' "printf 'PK\\3\\4..' >t.xlsx; rannotate --table t.xlsx hosts"
    fails 2 'tar archive' 'tar cf t.tar hosts; zstd -q t.tar; rconvert t.tar.zst'
}

@test "a last line that is cut off is an error where that shows, and else a warning" {
    ending() { printf 'JobID|%s\n1|%s' "$1" "$2" >dump; }
    ending State COMPL && fails 2 'cut off*State' 'rconvert dump'
    ending Elapsed 03:51 && fails 2 'cut off*Elapsed' 'rconvert dump'
    ending End 2026-03-09T12:06 && fails 2 'cut off*End' 'rconvert dump'
    ending NodeList 'n[1-' && fails 2 'cut off*NodeList' 'rconvert dump'
    ending NCPUS 12 && fails 0 'dump:2: the last line has no line end' 'rconvert dump'
    ending Elapsed 03:51:09 && is 13869 'rconvert dump | jq .runtime'
    fails 2 'stdin:2:1: the file is cut off' 'head -c -50 pbs.log | rconvert'
    fails 2 'cut off' 'head -c -30 jobs.csv | rconvert'
    fails 2 '18 fields' 'head -c -9 trace.swf | rconvert'
    fails 0 'no line end' 'head -c -2 batsim.csv | rconvert'
    fails 0 'no line end' 'head -c -2 meminfo.csv | rconvert'
}

@test "a table of jobs reads back as it was written" {
    echo '{"rjob":1,"id":"1","name":"=a,\"b\"","submit":-1.5,"exit_code":-29}' >odd.json
    for file in "${of_jobs[@]}" odd.json; do
        is "$(rconvert "$file" | jq -c 'del(.machine)')" "rconvert $file --to csv | rconvert | jq -c ."
    done
    fails 2 'only a table of jobs' 'rconvert cluster.yaml --to csv | rconvert --from csv'
}

@test "a table of jobs may come from a spreadsheet" {
    cat >table <<'END'
Jobs of March;;;;;;;

Job ID;User;Submit;Start;Runtime;Cores;Memory;State;Remarks
7;u1;17.03.2026 14:30;17.03.2026 14:31:00;1:30:00;1 024;2G;Completed;"two
lines"
8;u2;1773757800;N/A;;4;1.234,5;PENDING;
Total;;;;;1028;;;
END
    run -0 --separate-stderr rconvert table
    [[ ${stderr:?} = *'"Total" is no job'* ]]
    [ "$(jq -c '[.id, .submit, .end, .cores, .memory, .state]' <<<"$output")" = \
        '["7",1773757800,1773763260,1024,2147483648,"completed"]
["8",1773757800,null,4,1234.5,"pending"]' ]
}

@test "a quoted cell may span the parts in which a long table is read" {
    awk 'BEGIN { print "id,name,start,runtime"
                 for (i = 1; i <= 2000; i++) printf "%d,\"%200s\n%d\",0,%d\n", i, "", i, i }' >table
    is '[2000,2001000]' "rconvert table | jq -sc '[length, (map(.runtime) | add)]'"
    fails 2 'quote is not closed' 'head -n -1 table | rconvert'
}

@test "what a table of jobs leaves in doubt is refused" {
    row() { printf 'id,submit,runtime,cores\n%s\n' "$1" >table; }
    row '1,1.77241E+09,1,1' && fails 2 'table:2:3: submit*lost its last digits' 'rconvert table'
    row '1,03/04/2026 10:00,1,1' && fails 2 'day or the month' 'rconvert table'
    row '1,0,1:30,1' && fails 2 'runtime "1:30"*1:30:00' 'rconvert table'
    row '1,0,"1,500",1' && fails 2 'runtime "1,500"' 'rconvert table'
    row '1,0,1,500,1' && fails 2 '5 cells' 'rconvert table'
    row '1,0,-1,1' && fails 2 'negative' 'rconvert table'
}

@test "measurements may have a title, other letter case, and quotes" {
    unchanged "echo 'Run 3;;'; sed '1s/.*/\\U&/; 2,\$s/[^;][^;]*/\"&\"/g'" numa-benchmark.csv
}

@test "sacct's list of what was used has a time for cpu" {
    printf 'JobID|State|Elapsed|TRESUsageInTot\n1|COMPLETED|1 days 00:00:10|\n' >dump
    echo '1.0|COMPLETED|00:00:10|cpu=7-17:56:26,energy=0,fs/disk=26,mem=320K,pages=0' >>dump
    is '[86410,327680]' "rconvert dump | jq -c '[.runtime, .memory_used]'"
}

@test "Slurm's table and its JSON agree on array groups, signals and later dumps" {
    cat >dump <<'END'
JobID|State|ExitCode|Submit|Start|End
8_[2-3]|PENDING|0:0|100|Unknown|Unknown
9|RUNNING|0:0|100|110|Unknown
9|FAILED|0:9|100|110|120
END
    jq -n '{jobs: [
        {job_id: 8, array: {job_id: 8, task: "0xC"}, state: {current: "PENDING"}, time: {submission: 100}},
        {job_id: 9, state: {current: "RUNNING"}, time: {submission: 100, start: 110}},
        {job_id: 9, state: {current: "FAILED"}, time: {submission: 100, start: 110, end: 120},
         exit_code: {return_code: 0, signal: {signal_id: 9}}}]}' >dump.json
    is '[["9",137],["8_2",null],["8_3",null]]' "rconvert dump | jq -sc 'map([.id, .exit_code])'"
    is "$(rconvert dump)" 'rconvert dump.json'
    is $'137\n137' 'rconvert jobcomp.txt | jq .exit_code'
}

@test "a wide dump of sacct may have bars in many of its columns" {
    others=$(printf '|Other%.0s' {1..30}) empty=$(printf '|%.0s' {1..30})
    {
        echo "AdminComment$others|Comment|Constraints|Container|Elapsed|JobID|JobName$others|State|SubmitLine|SystemComment|Timelimit|NCPUS|WCKey|WorkDir"
        echo "$empty||a|b|c|d||00:00:56|7|x|y$empty|FAILED|env | grep A | sort | head||01:00:00|2||/"
    } >dump
    is '["7","x|y",56,3600,2]' "rconvert dump | jq -c '[.id, .name, .runtime, .limit, .cores]'"
}

@test "a title above a program's output is named, with the line where the output starts" {
    local file
    for file in "$top"/t/fuzz/seeds/{ibnetdiscover-ports.txt,partitions.txt,nccl.xml,kubernetes.json}; do
        { printf 'Report of March\n\n' && cat "$file"; } >titled
        fails 2 'titled:1:1: *line 3 does; remove what is above it' 'rconvert titled'
    done
}

@test "a no-break space in a faulty line is named" {
    printf -- '- name: a\n  must:\302\240load<1\n  severity: warn\n' >rules
    printf '{"rset":\302\2401}\n' >set.json
    fails 2 'rules:*no-break space' 'rvalidate --rules rules cluster.yaml'
    fails 2 'set.json:1:9: *no-break space' 'rconvert set.json'
}

@test "each of scontrol's listings gives a warning if it stops within a line" {
    local seeds=$top/t/fuzz/seeds file
    printf 'SwitchName=s1 Level=0 LinkSpeed=1 Nodes=n1,n20\n' >topology
    for file in "$seeds"/{licenses,partitions,nvidia-topo}.txt "$top"/doc/examples/site/reservations.txt topology; do
        printf %s "$(cat "$file")" | head -c -1 >short
        fails 0 'short:*the last line has no line end' 'rconvert short'
    done
    printf 'SwitchName=top Level=1 LinkSpeed=1 Nodes=n1 ' >short
    fails 0 'short:1: the last line has no line end' 'rconvert short'
}

@test "a site's table may have a title, and no-break spaces for its tree" {
    cp "$top"/t/fixtures/recorded-schedule/{slurm.conf,topology.conf,assoc.txt} .
    head -n 40 "$top/t/fixtures/recorded-schedule/sacct.txt" >trace
    { echo 'Shares of March||||' && sed $'s/|  /|\302\240 /' assoc.txt; } >pasted
    starts() { rsimulate --cluster slurm.conf --site "$1" trace 2>/dev/null | jq .start; }
    export -f starts
    is "$(starts assoc.txt)" 'starts pasted'
}
