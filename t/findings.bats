#!/usr/bin/env bats
# The inputs with which the fuzzer found faults. t/fuzz/run also takes them as seeds.
# shellcheck disable=SC2154  # helpers.bash sets $top

load helpers

setup() {
    common_setup
    cp "$top"/t/fuzz/findings/* .
}

@test "a set whose nslots no R could have is refused" {
    fails 2 'nslots.json:1:39: "4294967295" is not a whole number from 0 to 2147483647' \
        'rconvert --to flux nslots.json'
}

@test "a job of squeue's that ends later than a set can say is refused" {
    fails 2 'end-time.json:*end_time is not a time in seconds since 1970' 'rconvert end-time.json'
}

@test "a large value with a fraction keeps its digits" {
    rconvert large-fraction.json | cmp - large-fraction.json
}

@test "a job's environment that ends later than a set can say is refused" {
    export SLURM_JOB_ID=7 SLURM_JOB_NODELIST=n1 SLURM_JOB_CPUS_PER_NODE=4
    fails 2 SLURM_JOB_END_TIME 'SLURM_JOB_END_TIME=999999999999999999 rdiscover --job'
}

@test "an LDMS file that names a column twice gives samples that read back" {
    printf '%s\n' '#Time,Time_usec,ProducerName,component_id,x,component_id' 1.0,0,n1,1,5,2 >twice.csv
    is 1 'rconvert twice.csv | rconvert | grep -c \"component_id\":\"1\"}'
}
