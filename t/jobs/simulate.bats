load ../support/helpers

# Writes an SWF trace for a machine of $1 processors. Each job is "SUBMIT RUN PROCESSORS LIMIT".
trace() {
    echo "; MaxProcs: $1"
    printf '%s\n' "${@:2}" | awk '{ print NR, $1, -1, $2, $3, -1, -1, $3, $4, -1, 1, 1, 1, -1, -1, -1, -1, -1 }'
}

# Prints one member of every job, on one line.
each() {
    jq -rs "map(.$1 | tostring) | join(\" \")"
}
export -f each

# Job 2 blocks the queue until 100. Job 4 fits beside it, but not beside job 3; job 5 is short.
blocked() {
    trace 10 '0 100 6 100' '1 100 6 100' '2 100 10 100' '3 300 4 300' '4 50 4 50'
}

oracle() {
    need python3
    local policy
    for policy in "${@:2}"; do
        python3 "${top:?}/t/jobs/simulate_oracle.py" "$1" "$policy"
    done
}

setup() {
    common_setup
    need jq
}

@test "each policy protects the jobs that it says it does" {
    blocked >t.swf
    is '0 100 200 300 300' 'rsimulate --policy fcfs t.swf | each start'
    is '0 100 303 3 200' 'rsimulate --policy easy t.swf | each start'
    is '0 100 303 3 200' 'rsimulate t.swf | each start'
    is '0 100 200 300 4' 'rsimulate --policy justbf t.swf | each start'
    is '0 100 303 3 200' 'rsimulate --policy justbf --depth 1 t.swf | each start'
    is '0 100 200 300 4' 'rsimulate --policy conservative t.swf | each start'
    trace 10 '0 100 6 100' '1 100 10 100' '2 300 4 300' >t.swf
    is '0 100 200' 'rsimulate --policy easy t.swf | each start'
    is '0 302 2' 'rsimulate --policy aggressive t.swf | each start'
}

@test "easy-sjbf backfills the shortest job first" {
    trace 10 '0 100 6 100' '1 100 10 100' '2 90 4 90' '2 20 4 20' >t.swf
    is '0 100 2 200' 'rsimulate --policy easy t.swf | each start'
    is '0 100 200 2' 'rsimulate --policy easy-sjbf t.swf | each start'
}

@test "the queue can be ordered by length or area, under either name" {
    trace 10 '0 10 10 10' '1 30 6 30' '2 20 10 20' '3 40 7 40' >t.swf
    for order in arrival fcfs smallest-area saf; do
        is '0 10 40 60' "rsimulate --order $order t.swf | each start"
    done
    for order in shortest sjf; do
        is '0 30 10 60' "rsimulate --order $order t.swf | each start"
    done
    for order in largest-area laf; do
        is '0 70 50 10' "rsimulate --order $order t.swf | each start"
    done
}

@test "an outlived estimate is raised by the chosen rule, and the job runs on" {
    # Job 1 is expected to take 100 s. At 150, job 3 (100 s) or job 4 (40 s) may go before job 2.
    trace 10 '0 1000 6 2000' '1 10 10 100' '150 1000 2 2000' '150 400 2 800' >t.swf
    local replay='rsimulate --predictor exact --multiplier 0.1 t.swf'
    is '100 1 100 40' "$replay | each predicted"
    is '0 1150 150 150' "$replay | each start"
    is '0 1550 550 150' "$replay --correction double | each start"
    is '0 1000 1010 1010' "$replay --correction steps | each start"
}

@test "the output names the machine, so rmetrics needs no option" {
    blocked >t.swf
    is '10 10 10 10 10' 'rsimulate t.swf | each machine.cores'
    is '0 1 2 3 4' 'rsimulate --procs 30 t.swf | each start'
    is 303 'rsimulate --procs 30 t.swf | rmetrics --json | jq .makespan'
    is '0 99 301 0 196' "rsimulate --to swf t.swf | awk '!/^;/ { print \$3 }' | xargs"
    is 6 'rsimulate --to csv t.swf | wc -l'
    is "$(rsimulate t.swf)" 'rsimulate --policy fcfs t.swf | rsimulate'
}

@test "jobs may come in any order, in several files, at fractional times" {
    trace 1 '2.5 0.25 1 1' '0.5 2.25 1 3' >a.swf
    trace 1 '1.5 0.5 1 1' >b.swf
    is '0.5 1.5 2.5' 'rsimulate a.swf b.swf | each submit'
    is '2.75 3.25 3.5' 'rsimulate a.swf b.swf | each end'
}

@test "a job that can never fit is rejected, and holds up no other" {
    trace 4 '0 10 5 10' '1 10 4 10' '2 10 9 10' >t.swf
    run -0 --separate-stderr rsimulate --policy fcfs t.swf
    [ "${stderr:?}" = 'rsimulate: warning: rejected 2 of 3 jobs, which can never fit this machine of 4 cores: 1, 3' ]
    [ "$(each state <<<"$output")" = 'rejected completed rejected' ]
    [ "$(each start <<<"$output")" = 'null 1 null' ]
    trace 4 '0 10 '{5..24}' 10' >t.swf
    fails 0 ': 1, 2, 3, 4, 5, 6, 7, 8 and 12 more' 'rsimulate t.swf'
}

@test "a job is cut off at its limit, unless overruns are kept" {
    trace 1 '0 50 1 20' '0 10 1 10' >t.swf
    fails 0 'cut 1 of 2 jobs short' 'rsimulate t.swf'
    is '20 30' 'rsimulate t.swf 2>/dev/null | each end'
    is 'timeout completed' 'rsimulate t.swf 2>/dev/null | each state'
    for policy in easy justbf conservative; do
        is '50 60' "rsimulate --keep-overruns --policy $policy t.swf | each end"
    done
}

@test "a job without a limit is planned by its run time, and one of no length waits its turn" {
    trace 2 '0 50 2 -1' '1 0 2 0' '2 10 2 10' >t.swf
    for policy in fcfs easy justbf conservative aggressive; do
        is '0 50 50' "rsimulate --policy $policy t.swf | each start"
    done
    is '50 0 10' 'rsimulate t.swf | each predicted'
}

@test "what cannot be replayed is counted" {
    printf '{"rjob":1,%s}\n' '"submit":0,"runtime":5,"cores":1' \
        '"submit":0,"cores":1,"state":"cancelled"' '"submit":0,"cores":1,"state":"pending"' \
        '"submit":0,"start":1,"runtime":5,"cores":1,"state":"running"' \
        '"submit":0,"runtime":5' '"runtime":5,"cores":1' >t.json
    fails 0 'left out 5 of 6 jobs: 1 not yet finished, 2 without a run time, 1 without a processor count, 1 without a submit or start time' \
        'rsimulate --procs 1 t.json'
    fails 2 'has no job to replay: 1 without a run time' 'sed -n 2p t.json | rsimulate --procs 1'
}

@test "a job arrives when it is eligible, and leaves its old placement behind" {
    printf '{"rjob":1,%s}\n' \
        '"submit":0,"eligible":40,"start":90,"end":200,"runtime":10,"cores":4,"requested_cores":1,"hosts":"n1"' \
        '"start":20,"runtime":5,"cores":4,"requested_cores":2' >t.json
    is '40 20' 'rsimulate --procs 4 t.json | each start'
    is '50 25' 'rsimulate --procs 4 t.json | each end'
    is '4 2' 'rsimulate --procs 4 t.json | each cores'
    is 'null null' 'rsimulate --procs 4 t.json | each hosts'
}

@test "bad usage and a machine of unknown size are errors" {
    blocked >t.swf
    fails 2 'give --procs N or --cluster SET' 'sed 1d t.swf | rsimulate'
    fails 2 '--procs does not go with --cluster' 'rsimulate --procs 1 --cluster t.swf t.swf'
    fails 2 '--procs' 'rsimulate --procs 0 t.swf'
    fails 2 '--policy takes fcfs' 'rsimulate --policy fair t.swf'
    fails 2 '--order takes arrival' 'rsimulate --order widest t.swf'
    fails 2 '--depth goes with --policy justbf' 'rsimulate --depth 2 t.swf'
    printf '{"rjob":1,"submit":0,"runtime":%s,"cores":1}\n' 6e15 6e15 >long.json
    fails 2 'runs past 9e15' 'rsimulate --procs 1 -o out.json long.json'
}

@test "every policy, order and predictor starts jobs when a naive scheduler does" {
    oracle same fcfs easy easy-sjbf justbf conservative aggressive
}

@test "no schedule overcommits, or starts a job before it is submitted" {
    oracle sound fcfs easy easy-sjbf justbf conservative aggressive
}

@test "EASY never delays the head job, and conservative keeps every promise" {
    oracle promises easy easy-sjbf conservative
}
