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
    is billing,constraints,gpu_type,tres,reason,reservation,scenario,repeat \
        'rconvert --to csv both | sed -n 1p | cut -d, -f28-'
    same <(jq -c 'del(.machine)' both) <(rconvert --to csv both | rconvert)
}

@test "a stream or a table that uses the keys for something else still opens" {
    echo '{"rjob":1,"id":"1","scenario":{"a":1},"repeat":"weekly","reservation":7}' >own
    same own <(rconvert own)
    printf 'id,submit,runtime,cores,repeat\n1,0,5,1,weekly\n' >own.csv
    is 5 'rconvert own.csv | jq .runtime'
}

@test "the same job in two scenarios is listed twice" {
    jq -c '.start = 1767225600 | .end = 1767225660' both >dated
    is 3 'rls --csv dated | wc -l'
}
