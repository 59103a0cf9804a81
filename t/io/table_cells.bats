#!/usr/bin/env bats
# What the cells of a table mean: decimal signs, dates and units. See rsets-formats(7).

load ../support/helpers

table() {
    printf '%s\n' "$@" >table
}

# gives EXPECTED FILTER [OPTION...]: what jq makes of each record of the table, on one line.
gives() {
    is "$1" "rconvert ${*:3} table | jq -c '$2' | paste -sd' '"
}

# long HEADER ROW LAST: a table of several parts, in which only the last row differs.
long() {
    { echo "$1" && seq 9000 | sed "s|\$|$2|" && echo "$3"; } >table
}

# annotated EXPECTED KEY [OPTION...]
annotated() {
    is "$1" "echo 'n[1-3]' | rannotate --table table ${*:3} | rls --json | jq -c '.attrs.$2' | paste -sd' '"
}

midnight=1773705600 # of 17 March 2026

@test "a column's own cells show its decimal sign, from above or below" {
    table 'id;submit;runtime;cpu_time' '1;0;13.869;2.500' '2;0;0,5;0.25' '3;0;1.000;1,000.5'
    gives '[13869,2.5] [0.5,0.25] [1000,1000.5]' '[.runtime, .cpu_time]'
    table id,submit,runtime '1,0,"13,869"' 2,0,0.5
    gives '13869 0.5' .runtime
}

@test "a column of text, or one that is not read, has no say in a number" {
    table id,submit,runtime,hosts,name,remark 1,0,1.500,7,a, '2,0,5,"3,4","0,5","1.234,5"'
    gives '1.5 5' .runtime
}

@test "a number that its column leaves open is refused, until --decimal says what it is" {
    table 'id;submit;runtime;cpu_time' '1;0;13.869;0,5'
    fails 2 'table:2:5: runtime "13.869" may be thousands or a fraction; give --decimal' 'rconvert table'
    gives 13869 .runtime --decimal comma
    fails 2 'table:2:12: cpu_time "0,5" has another decimal sign than --decimal' 'rconvert --decimal point table'
    table id,submit,runtime,cpu_time '1,0,2.400,"0,5"'
    fails 2 'runtime "2.400" may be thousands' 'rconvert table'
    table id,submit,cores 1,0,1.024
    fails 2 'cores "1.024" may be thousands' 'rconvert table'
    table 'id;submit;runtime' '1;0;1.500' '2;0;0,5' '3;0;0.5'
    fails 2 'table:2:5: runtime "1.500" may be thousands' 'rconvert table'
}

@test "the last row of a long table explains the numbers and dates of the first" {
    long 'id;submit;runtime' ';0;1.500' '0;0;0,5'
    is '[9001,13500000.5]' "rconvert table | jq -sc '[length, (map(.runtime) | add)]'"
    long id,submit,runtime ',04/03/2026 00:00,5' '0,17/03/2026 00:00,5'
    is $'9000 -13\n1 0' "rconvert table | jq '(.submit - $midnight) / 86400' | uniq -c | sed 's/^ *//'"
}

@test "the last row of a long table is an error if it contradicts how the first were read" {
    long id,submit,runtime ',0,1.500' '0,0,"0,5"'
    fails 2 'table:9002:5: runtime "0,5" has another decimal sign*--decimal' 'rconvert table'
    long id,submit,runtime ',17/03/2026 00:00,5' '0,03/17/2026 00:00,5'
    fails 2 'table:9002:3: submit "03/17/2026 00:00" has day and month in another order' 'rconvert table'
    long 'id;submit;runtime' ';0;1.500' '0;0;soon'
    fails 2 'table:2:5: runtime "1.500" may be thousands' 'rconvert table'
}

@test "only a column's own dates show whether its day comes first" {
    local header
    for header in id,name,submit,end,cores 'JobID,JobName,Submit,End,NCPUS'; do
        table "$header" '1,run 13/04/2026 10:00,04/03/2026 00:00,17/03/2026 00:00,4'
        fails 2 'table:2:24: ?ubmit "04/03/2026 00:00" may have the day or the month first; give --date-order' 'rconvert table'
        gives -13 "(.submit - $midnight) / 86400" --date-order dmy
        fails 2 '"17/03/2026 00:00" has day and month in another order' 'rconvert --date-order mdy table'
    done
}

@test "a year of two digits is read once the order is given" {
    table id,submit '1,3/17/26 0:00'
    fails 2 '"3/17/26 0:00" is not a full date*--date-order' 'rconvert table'
    gives 0 ".submit - $midnight" --date-order mdy
    table id,submit '1,17.03.26 00:00'
    gives 0 ".submit - $midnight" --date-order dmy
}

@test "beside times in days, a duration with a fraction needs a unit" {
    table id,submit,runtime 1,46098.375,0.125
    fails 2 'runtime may be in days*runtime=runtime:days' 'rconvert --map submit=submit:days table'
    gives 10800 .runtime --map submit=submit:days,runtime=runtime:days
    table id,submit,runtime 1,46098.375,600
    gives 600 .runtime --map submit=submit:days
}

@test "times may have a zone, a fraction, or AM and PM, and agree with date(1)" {
    local time
    for time in '2026-03-17 14:30:00+08:00' '2026-03-17 14:30:00 -0330' '2026-03-17T14:30:00.25Z' \
        '2026-03-17 14:30:00 UTC' '03/17/2026 12:30:05.5 AM' '03/17/2026 12:30 PM' '17 Mar 2026 14:30 +0100' \
        '2026-03-17 14:30:00.125'; do
        table id,submit "1,$time"
        TZ=EST5 gives 0 ".submit - $(TZ=EST5 date -d "$time" +%s.%N)"
    done
}

@test "a spreadsheet's counts of days are refused, until --map says that they are" {
    table id,submit,start,runtime 7,46098.3333333333,46098.375,5400
    fails 2 'table:2:3: submit "46098.3333333333" may be a spreadsheet*submit=submit:days' 'rconvert table'
    gives '[8,9]' "[.submit, .start] | map((. - $midnight) / 3600)" --map submit=submit:days,start=start:days
    TZ=EST5 gives 13 "(.submit - $midnight) / 3600" --map submit=submit:days,start=start:days
    gives 46098.375 .start --map submit=submit:s,start=start:s
    table 'id;submit;start' '1;17.03.2026 08:00;0' '2;46098;46098,375'
    fails 2 'table:3:3: submit "46098" may be a spreadsheet' 'rconvert table'
    table 'JobID|Submit|State' '1|46098|FAILED'
    fails 2 'Submit "46098" is not a full date' 'rconvert table'
}

@test "seconds that pass through the range of those counts stay seconds" {
    table id,submit,start 1,46098.25,46098.5 2,90000,90001
    gives '46098.5 90001' .start
    echo '{"rjob":1,"id":"1","submit":46098.25}' | rconvert --to csv >table
    gives 46098.25 .submit
}

@test "a run time that is a fraction of a day is not taken for seconds" {
    table id,start,end,runtime 1,0,5400,0.0625
    fails 2 'runtime "0.0625" is in days*runtime=runtime:days' 'rconvert table'
    gives 5400 .runtime --map runtime=runtime:days
}

@test "milliseconds since 1970 need their unit" {
    table id,submit "1,${midnight}250"
    fails 2 'too large for seconds*submit=submit:ms' 'rconvert table'
    gives 0.25 ".submit - $midnight" --map submit=submit:ms
    table id,submit_ms "1,${midnight}250"
    gives 0.25 ".submit - $midnight"
}

@test "a unit may be in the heading or in the cell" {
    table 'id;submit;Run time (min);Time limit [h];mem_GiB;cpu_milli' '1;0;1,5;2;0,5;500' '2;0;0:00:07;;3 MiB;2000'
    gives '[90,7200,536870912,0.5] [7,null,3145728,2]' '[.runtime, .limit, .memory, .cores]'
}

@test "a whole number of sacct's that has a mark of thousands is not read as a fraction" {
    table 'JobID;ElapsedRaw' '1;13.869'
    fails 2 'ElapsedRaw "13.869" is not a number of seconds' 'rconvert table'
}

@test "an asset table's numbers may be in any locale, and missing ones set nothing" {
    table 'Host;Power' 'n1;2.400' 'n2;350,5' 'n3;n/a'
    annotated '2400 350.5 null' power
    table Host,Power 'n1,2 400' 'n2,"1,200.5"' 'n3,#N/A'
    annotated '2400 1200.5 null' power
    table Host,Power 'n1,"2,400"' n2,350
    fails 2 'table:2:4: Power "2,400" may be thousands*--decimal' 'echo n1 | rannotate --table table'
    annotated '2400 350 null' power --decimal point
    table Host,Power 'n1,#DIV/0!'
    fails 2 'table:2:4: Power "#DIV/0!" is a spreadsheet' 'echo n1 | rannotate --table table'
}

@test "names that look like numbers stay text" {
    table host,bmc,ids,region,tag,bios 'n1,192.168.100.101,"0,1",NA,007,2.10' 'n2,192.168.100.102,"2,3",EU,12,2.1'
    is '"192.168.100.101" "0,1" "NA" "007" "2.10"' \
        "echo 'n[1-2]' | rannotate --table table --map bios=bios:text 2>warning | rls --json |
         jq '.attrs | .bmc, .ids, .region, .tag, .bios' | sed -n 1,5p | paste -sd' '"
    [[ $(<warning) = *'"0,1" is kept as text'* ]]
}

@test "Batsim, LDMS and measurements read numbers by the same rules" {
    table 'job_id;submission_time;execution_time;requested_number_of_resources' '1;0;1.500;4' '2;0;2,5;4'
    gives '1500 2.5' .runtime
    table '#Time;Time_usec;ProducerName;x' '1;0;n1;1.500' '2;0;n1;2,5'
    gives '1500 2.5' '.metrics[].values.node'
    table 'xcore;ycore;xylat' '0;1;1.500' '0;1;2,5'
    is 751.25 "rconvert table | grep -o '\"latency\":{[^}]*' | grep -o '[0-9.]*\$'"
}

@test "a date that is written as one number is not taken for seconds" {
    for date in 20260317 202603171430 20260317143000; do
        table id,submit,cores "1,$date,1"
        fails 2 "table:2:3: submit \"$date\" may be a date" 'rconvert table'
    done
    table id,submit,cores 1,20260317,1 2,20260399,1
    gives '20260317 20260399' .submit
}

@test "--date-order holds for dates with dots" {
    table id,submit,cores '1,01.02.1970 00:00Z,1'
    gives $((31 * 86400)) .submit
    gives 86400 .submit --date-order mdy
}
