# A user's own predictions and orders.
# shellcheck disable=SC2154  # bats sets stderr
load ../support/helpers

setup() {
    common_setup
    need jq
    trace=$BATS_TEST_DIRNAME/../../doc/examples/trace.swf
    # One processor is taken until 100, so all the others wait, and then run one by one.
    cat >jobs.json <<'X'
{"rjob":1,"id":"1","submit":0,"runtime":100,"cores":1,"user":"u1","score":0}
{"rjob":1,"id":"2","submit":10,"runtime":30,"limit":90,"cores":1,"user":"u10","score":2.5}
{"rjob":1,"id":"3","submit":20,"runtime":10,"limit":20,"cores":1,"user":"u9","score":-1}
{"rjob":1,"id":"4","submit":99,"runtime":5,"limit":5,"cores":1,"user":"u9","score":10}
X
}

# order_of ORDER [FILE]: the ids in the order in which they start.
order_of() {
    rsimulate --procs 1 --policy fcfs --order "$1" "${2:-jobs.json}" |
        jq -rs 'sort_by(.start) | map(.id) | join(" ")'
}

# The example trace as a stream, changed by a jq program.
trace_with() {
    rconvert --to rjob "$trace" | jq -c "$1"
}

starts() {
    rsimulate "$@" | jq -c '[.id, .start]'
}

@test "key: puts the lowest first, and with a minus the highest" {
    [ "$(order_of key:limit)" = '1 4 3 2' ]
    [ "$(order_of key:score)" = '1 3 2 4' ]
    [ "$(order_of key:-score)" = '1 4 2 3' ]
}

@test "key: sorts a text's numbers by value, and equals keep their submit order" {
    [ "$(order_of key:user)" = '1 3 4 2' ]
    [ "$(order_of key:-user)" = '1 2 3 4' ]
}

@test "jobs without the key wait behind the rest, whichever way it sorts" {
    jq -c 'if .id == "2" then del(.score) else . end' jobs.json >some.json
    run -0 --separate-stderr order_of key:-score some.json
    [ "$output" = '1 4 3 2' ]
    [[ $stderr == *'1 of 4 jobs have no "score"'* ]]
    [ "$(order_of key:score some.json)" = '1 3 4 2' ]
}

@test "a key that no waiting job has is refused before any job is written" {
    run -2 --separate-stderr rsimulate --procs 1 --order key:usr jobs.json
    [[ -z $output && $stderr == *'job has "usr"'*'did you mean user'* ]]
    run -2 rsimulate --procs 1 --order key:qos jobs.json
    [[ $output == *'job has "qos"'* ]]
    run -2 rsimulate --procs 1 --order key:wait jobs.json
    [[ $output == *'jq:.wait'* ]]
}

@test "jq: sees the wait so far" {
    # At 100 the waits over the limits are 1, 4 and 0.2; at 110 they are 1.1 and 2.2.
    [ "$(order_of 'jq:-.wait / .estimate')" = '1 3 4 2' ]
}

@test "jq: sorts lists item by item, and a comma is the expression's own" {
    [ "$(order_of 'jq:[.user, -.score]')" = '1 2 4 3' ]
    [ "$(order_of 'jq:.user, -.score')" = '1 2 4 3' ]
    [ "$(order_of 'jq:[.score < 5, -.score]')" = '1 4 2 3' ]
}

@test "an expression that gives no rank is an error that names the job" {
    run -2 rsimulate --procs 1 --order jq:.limit jobs.json
    [[ $output == *'job 1: '*'gives null'* ]]
    run -2 rsimulate --procs 1 --order 'jq:.user / 2' jobs.json
    [[ $output == *'job 1: '*'cannot be divided'* ]]
    run -2 rsimulate --procs 1 --order 'jq:.cores +' missing.json
    [[ $output == *'syntax error'* ]]
}

@test "an expression that reads a key which no job has is refused" {
    run -2 rsimulate --procs 1 --order 'jq:.cors + .submit' jobs.json
    [[ $output == *'job has "cors"'*'did you mean cores'* ]]
    run -2 rsimulate --procs 1 --order 'jq:.start + 1' jobs.json
    [ "$(order_of 'jq:.score * 1.e0 | {own: .} | -.own')" = '1 4 2 3' ]
}

@test "expressions give the schedules of the built-in orders" {
    for policy in easy justbf conservative; do
        starts --policy $policy --order largest-area "$trace" >expected
        starts --policy $policy --order 'jq:-.estimate * .cores' "$trace" >ours
        same expected ours
        starts --policy $policy "$trace" >expected
        starts --policy $policy --order 'jq:-.wait' "$trace" >ours
        same expected ours
    done
}

@test "given plans with each job's own prediction, up to its limit" {
    trace_with '.predicted = .runtime' >true.json
    starts --predictor exact "$trace" >expected
    starts --predictor given true.json >ours
    same expected ours
    trace_with '.predicted = .limit * 2' >long.json
    starts "$trace" >expected
    starts --predictor given long.json >ours
    same expected ours
}

@test "given is refused without predictions, and counts the jobs that lack one" {
    run -2 rsimulate --procs 1 --predictor given jobs.json
    [[ $output == *'no job has a prediction'* ]]
    jq -c 'if .id == "2" then .predicted = 40 else . end' jobs.json >some.json
    run -0 --separate-stderr rsimulate --procs 1 --predictor given some.json
    [[ $stderr == *'3 of 4 jobs have no "predicted"'* ]]
    [ "$(jq -cs 'map(.predicted)' <<<"$output")" = '[100,40,20,5]' ]
}

@test "another predictor says that it replaces the jobs' predictions" {
    jq -c '.predicted = 1' jobs.json >all.json
    run -0 --separate-stderr rsimulate --procs 1 all.json
    [[ $stderr == *'4 of 4 jobs have a "predicted", which is replaced'* ]]
}

@test "a back-test scores given predictions" {
    trace_with '.predicted = .runtime / 2' >half.json
    rpredict --backtest --predictor given --json half.json >score.json
    [ "$(jq -c '[.predictor, .underpredicted_share > 0.9]' score.json)" = '["given",true]' ]
    run -2 rpredict --backtest --predictor given jobs.json
}

@test "given the true run times, KTH has the clairvoyant reference's waits" {
    need_data
    rconvert --to rjob "${data:?}/jobs/swf/KTH-SP2.swf.zst" |
        jq -c '.predicted = .runtime' |
        rsimulate --predictor given --to swf | awk '!/^;/ { print $1 "\t" $3 }' | sort -n >waits
    tail -n +2 "$data/jobs/kth-reference/EASY_Clairvoyant.tsv" | cmp - waits
}

@test "an order can name a table's own column, and only that one is kept" {
    printf '%s\n' 'id;submit;runtime;cores;My Score;tier;secret' '1;0;100;1;0;a;x' \
        '2;10;30;1;2,5;"b""";x' '3;20;10;1;-1;c;x' '4;99;5;1;10;a;x' >jobs.csv
    [ "$(order_of key:my_score jobs.csv)" = '1 3 2 4' ]
    [ "$(order_of 'jq:[.tier, -.my_score]' jobs.csv)" = '1 4 2 3' ]
    is '[2.5,null,null]' "rsimulate --procs 1 --order key:my_score jobs.csv |
        jq -c 'select(.id == \"2\") | [.my_score, .tier, .secret]'"
}

@test "an order can name sacct's Priority" {
    printf '%s\n' 'JobID|Submit|ElapsedRaw|NCPUS|Priority|State' \
        '1|2026-03-01T00:00:00|100|1|5|COMPLETED' '2|2026-03-01T00:00:10|10|1|900|COMPLETED' \
        '2.batch|2026-03-01T00:00:10|10|1||COMPLETED' '3|2026-03-01T00:00:20|10|1|7|COMPLETED' \
        '4|2026-03-01T00:00:30|10|1|1000|COMPLETED' >sacct.txt
    [ "$(order_of key:-priority sacct.txt)" = '1 4 2 3' ]
    is 'false' "rconvert --to rjob sacct.txt | jq -s 'any(has(\"priority\"))'"
}

@test "two runs with other predictions under one scenario are not taken for one" {
    for seconds in 1 50; do
        jq -c ".predicted = $seconds" jobs.json | rsimulate --procs 1 --predictor given >"$seconds.json"
    done
    fails 2 'has two runs over the same time, at replay_index 1; give each run its own file' 'cat 1.json 50.json | rmetrics'
    fails 2 'two replays cover the same time' 'cat 1.json 50.json | rusage'
    is '4 4' "rmetrics --json 1.json 50.json | jq -sr 'map(.jobs) | join(\" \")'"
    is 3 "rmetrics --json --baseline 50.json 1.json 50.json | jq -s '.[0].difference.underpredicted'"
    is 'one,two' "{ rsimulate --procs 1 --label one jobs.json; rsimulate --procs 1 --label two jobs.json; } |
        rmetrics --json | jq -sr 'map(.label) | join(\",\")'"
}

@test "two joined runs are refused without ids, in any order, and when one has only some jobs" {
    jq -c 'del(.id) | .submit = 0' jobs.json >bare.json
    rsimulate --procs 1 bare.json >all.json
    tail -n 2 bare.json | rsimulate --procs 1 >some.json
    tac all.json >backwards.json
    is 4 'rmetrics --json backwards.json | jq .jobs'
    for command in rmetrics rusage 'rconvert --to swf' 'rsimulate --procs 1'; do
        fails 2 'the same time' "cat all.json all.json | $command"
        fails 2 'the same time' "cat backwards.json some.json | $command"
    done
}

@test "the replays of two periods, in any order, are scored as one" {
    rsimulate --procs 1 jobs.json >first.json
    jq -c '.submit += 10000' jobs.json | rsimulate --procs 1 >second.json
    is 8 'cat first.json second.json | rmetrics --json | jq .jobs'
    is 8 'rusage --json second.json first.json | jq .jobs'
    fails 2 'the same time' 'cat first.json second.json first.json | rmetrics'
}

@test "a period's first jobs are its own, although a filter took those of the period before it" {
    period() { printf '{"rjob":1,"submit":%s,"runtime":5,"cores":1}\n' "$@" | rsimulate --procs 1; }
    period 10 10 30 >january
    period 110 120 130 >february
    period 210 210 230 >march
    is 5 '{ sed 1d march; cat january; } | rmetrics --json | jq .jobs'
    is 5 '{ sed 1d january; cat march; } | rusage --json | jq .jobs'
    is 8 '{ cat february; sed 1d march; cat january; } | rmetrics --json | jq .jobs'
    fails 2 'the same time' '{ sed 1d march; cat january; sed 1q january; } | rmetrics'
    fails 2 'the same time' '{ sed 1d march; cat march; } | rmetrics'
}

@test "scores that are stored as text go by their value" {
    printf '{"rjob":1,"submit":0,"runtime":5,"cores":1,"score":"%s"}\n' 0.5 inf 0.125 -1 -inf -3 0.25 >scores
    is '-inf -3 -1 0.125 0.25 0.5 inf' \
        "rsimulate --procs 1 --order key:score scores | jq -sr 'sort_by(.start) | map(.score) | join(\" \")'"
}

@test "under easy, a job that its wait brings to the head starts at the next arrival" {
    printf '{"rjob":1,"id":"%s","submit":%s,"runtime":%s,"limit":%s,"cores":%s}\n' \
        a 0 1000 1000 1 b 1 2000 2000 2 c 2 1500 1500 1 d 500 9000 9000 2 >waiting
    is 500 "rsimulate --procs 2 --order 'jq:-.wait / .estimate' waiting | jq 'select(.id == \"c\").start'"
}
