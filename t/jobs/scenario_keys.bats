#!/usr/bin/env bats
# The keys scenario and repeat, and the commands that must keep scenarios apart.
# shellcheck disable=SC2154  # helpers.bash sets top

load ../support/helpers

setup() {
    common_setup
    cp "$top/t/samples/rjob-1-scenarios.json" both
}

@test "each scenario keeps its own machine, in one file or in several" {
    same both <(rconvert both)
    silent 'rvalidate both'
    is 8 "rfilter 'not scenario~add' both | jq .machine.cores"
    is 24 "rfilter 'scenario~add and repeat=1' both | jq .machine.cores"
    echo '{"rjob":1,"id":"9","machine":{"cores":4}}' >recorded
    is '[24,8,4]' "rconvert both recorded | jq -sc 'map(.machine.cores)'"
    is '[24,8,4]' "cat both recorded | rconvert | jq -sc 'map(.machine.cores)'"
}

@test "the keys are the last columns of CSV, and are read back" {
    is billing,constraints,gpu_type,tres,reason,reservation,scenario,requested_gpu_type,repeat,replay_index \
        'rconvert --to csv both | sed -n 1p | cut -d, -f28-'
    same <(jq -c 'del(.machine)' both) <(rconvert --to csv both | rconvert)
}

@test "a stream or a table that uses the keys for something else still opens" {
    echo '{"rjob":1,"id":"1","scenario":{"a":1},"repeat":"weekly","reservation":7}' >own
    same own <(rconvert own)
    is 1 "rfilter --jq '.repeat == \"weekly\"' own | jq -r .id"
    is '["policy=easy order=arrival predictor=requested procs=1",null,7]' \
        "jq -c '. + {submit: 0, runtime: 1, cores: 1}' own | rsimulate --procs 1 | rconvert |
            jq -c '[.scenario, .repeat, .reservation]'"
    printf 'id,submit,runtime,cores,repeat\n1,0,5,1,weekly\n' >own.csv
    is 5 'rconvert own.csv | jq .runtime'
}

@test "the same job in two scenarios is listed twice" {
    jq -c '.start = 1767225600 | .end = 1767225660' both >dated
    is 3 'rls --csv dated | wc -l'
}

@test "what sums jobs up or learns from them refuses several scenarios or repeats" {
    local command
    sed 1d both >one
    jq -c '., .repeat = 2' one >repeats
    jq -c 'del(.scenario, .repeat)' one >recorded
    for command in rusage 'rpredict --backtest' 'rconvert --to swf'; do
        fails 2 'both: the jobs are of several scenarios; choose one*' "$command both"
        fails 2 'the jobs are of several repeats*rfilter repeat=1' "$command repeats"
        fails 2 'replayed jobs are mixed with others*' "$command recorded one"
        rfilter 'scenario~policy=easy and repeat=1' repeats | $command >out
        [ -s out ]
    done
    fails 2 'both: the jobs are of several scenarios*' 'rpredict --history both recorded'
}

@test "a key scenario that no replay wrote is only warned of" {
    jq -c '.scenario = "climate \(.start)" | .id = "\(.start)"' both >own
    fails 0 'warning: own: jobs of several scenarios are taken together' 'rconvert --to swf own'
    is 2 "rconvert --to swf own 2>/dev/null | grep -c '^[0-9]'"
}
