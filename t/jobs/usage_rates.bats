#!/usr/bin/env bats
# rusage: tables of rates, and money.

load ../support/helpers

setup() {
    common_setup
    printf '%s\n' 'JobID|User|Account|Partition|State|Start|Elapsed|AllocTRES' \
        '1|ann|phys|gpu|COMPLETED|2026-11-01T00:00:00|01:00:00|billing=9,cpu=1,gres/gpu=2,gres/gpu:a100=2,mem=512M,node=1' \
        '2|bob|phys|gpu|COMPLETED|2026-11-01T00:00:00|01:00:00|billing=5,cpu=1,gres/gpu=1,gres/gpu:v100=1,mem=1G,node=1' \
        '3|cy|chem|cpu|COMPLETED|2026-11-01T00:00:00|01:00:00|billing=1,cpu=1,mem=2G,node=1' >./jobs
}

rates() {
    printf '%s\n' "$@" >rates.csv
}

costs='rusage --by user --totals --rates rates.csv --json jobs | jq -sc "map(.cost)"'

@test "half a cent rounds up, once for each group, and the total is the sum of the rows" {
    rates resource,rate cpu,1.0050 gpu,0
    is '[1.01,1.01,1.01,3.03]' "$costs"
    is 3.02 'rusage --rates rates.csv --json jobs | jq .cost'
    rates resource,rate cpu,0.004 node,0.004
    is '[0.01,0.01,0.01,0.03]' "$costs"
    rates resource,rate billing,123456.789
    is '1,851,851.84' "rusage --rates rates.csv jobs | awk 'END { print \$NF }'"
}

@test "the rate with the most conditions counts" {
    rates resource,partition,account,rate gpu,,,1 gpu:A100,,,3 mem,,,0.1 mem,cpu,,0.2 mem,cpu,chem,0.5
    is '[6.05,1.1,1,8.15]' "$costs"
}

@test "a table may be wide, or saved by a spreadsheet" {
    rates 'Partition,Cores,GPU:a100,GPU:v100' 'gpu,0.5,3,1.25' 'cpu,0.25,,'
    is '[6.5,1.75,0.25,8.5]' "$costs"
    printf '\xef\xbb\xbf%s\r\n' 'Prices for 2026;;' >rates.csv
    printf '%s\r\n' ';;' 'Resource;Price;Note' 'Cores;0,50 €;"per hour; net"' 'gres/gpu;2,00 €;' ';;' >>rates.csv
    is '[4.5,2.5,0.5,7.5]' "$costs"
}

@test "what was used and has no rate is named" {
    rates resource,rate gpu:a100,3
    fails 2 'rates.csv has no rate for gpu:v100' "$costs"
    rates resource,partition,rate cpu,gpu,3 gpu,,0
    fails 2 'no rate for cpu, partition cpu' "$costs"
    rates resource,rate cpu,3
    fails 2 'no rate for gpu; give it the rate 0' "$costs"
    is 3 'rfilter user=cy jobs | rusage --rates rates.csv --json | jq .cost'
    rates resource,rate cpu,3 gpu,0
    is '[3,3,3,9]' "$costs"
}

@test "a mistyped condition is refused, and one that fits no job is named" {
    rates resource,rate gpu:a10O,3 gpu,1
    fails 2 'rates.csv:2: no job has the gpu_type a10O; did you mean a100' "$costs"
    rates resource,account,rate node,,1 node,physics,2
    fails 2 'did you mean phys' "$costs"
    rates resource,account,rate node,,1 node,physics,2 node,phys,1
    is 3 'rusage --rates rates.csv --json jobs 2>said | jq .cost'
    grep -q 'rates.csv:3: no job has the account physics' said
    rates resource,rate gpu:h100,3 gpu:a10,2 gpu,1
    is 3 'rusage --rates rates.csv --json jobs 2>said | jq .cost'
    grep -q 'gpu_type h100; in all, 2 rates' said
}

@test "the dash of a spreadsheet's accounting format is 0" {
    rates resource,rate "cpu,\$2" 'gpu, $-   '
    is '[2,2,2,6]' "$costs"
}

@test "two rates that both apply are refused" {
    rates resource,partition,account,rate cpu,,,1 cpu,gpu,,2 cpu,,phys,3 gpu,,,0
    fails 2 'lines 3 and 4 give different rates for cpu, partition gpu, account phys' "$costs"
    rates resource,rate cpu,1 cores,2 gpu,0
    fails 2 'lines 2 and 3' "$costs"
}

@test "no cost comes from hours that are unknown, or from a condition that the jobs lack" {
    rates resource,qos,rate billing,,1 billing,high,2
    is null 'rusage --rates rates.csv --json jobs 2>said | jq .cost'
    grep -q 'name no qos' said
    rates resource,rate billing,1
    is null 'sed "s/billing=.,//" jobs | rusage --rates rates.csv --json 2>said | jq .cost'
    grep -q 'hours of billing' said
}

@test "a faulty table is refused with its place" {
    rates resource,rate cpu,1 disk,2
    fails 2 'rates.csv:3:*"disk" is not cpu' "$costs"
    for price in '' -1 free 1e7; do
        rates resource,rate "cpu,$price"
        fails 2 'rates.csv:2:*is no price' "$costs"
    done
    rates resource,rate cpu,0.0333333333333
    fails 2 'nine decimals' "$costs"
    rates resource,partiton,rate cpu,gpu,1
    fails 2 'did you mean partition' "$costs"
    rates resource,rate,unit cpu,1,day
    fails 2 'the unit is "day"' "$costs"
    rates resource,rate 'cpu,1 EUR' 'gpu,1 USD'
    fails 2 'both EUR and USD' "$costs"
    rates resource,rate
    fails 2 'no rates' "$costs"
}

# The same jobs as release 0.1.0 stored them.
store_without_types() {
    rconvert --to rjob jobs | jq -c 'del(.gpu_type, .billing, .tres)' >stored
}

@test "the cost of GPUs whose type was lost is unknown where the rates name types" {
    store_without_types
    rates resource,rate gpu:a100,10 gpu,1
    is null 'rusage --rates rates.csv --json stored 2>said | jq .cost'
    grep -q 'rates.csv:2: GPUs of no recorded type may be a100.*gpu:untyped' said
    is 21 'rusage --rates rates.csv --json jobs 2>&1 | jq .cost'
    { rconvert --to rjob jobs && jq -c '.id += "0" | .user = "old"' stored; } >history
    is '[20,1,0,null]' 'rusage --by user --rates rates.csv --json history 2>said | jq -sc "map(.cost)"'
    rates resource,rate gpu,1
    is 3 'rusage --rates rates.csv --json stored 2>&1 | jq .cost'
    rates resource,rate gpu:a100,10 gpu,1 gpu:untyped,5
    is 15 'rusage --rates rates.csv --json stored 2>&1 | jq .cost'
}

@test "a GPU of no type has the general rate only if no rate by type could be its own" {
    sed -i 's|,gres/gpu:v100=1||' jobs
    rates resource,rate gpu:a100,10 gpu,1
    is '[20,null,0,null]' "{ $costs; } 2>said"
    grep -q 'may be a100' said
    rates resource,user,rate gpu:a100,ann,10 gpu,,1
    is '[20,1,0,21]' "$costs"
}

@test "a rate for a longer name of a job's GPU type is taken for a mistake" {
    rates resource,rate gpu:nvidia_a100,10 gpu,1
    fails 2 'no job has the gpu_type nvidia_a100; did you mean a100?' "$costs"
    rates resource,rate gpu:nvidia_a1000,10 gpu:nvidia_a100_1g.5gb,3 gpu,1
    is '[2,1,0,3]' "{ $costs; } 2>said"
}

@test "the fuller record of a job is billed, in any order of the files" {
    store_without_types
    rconvert --to rjob jobs | jq -c 'del(.account)' >no_accounts
    rates resource,account,rate gpu:a100,,10 gpu,,1 billing,,2 billing,chem,0
    for files in 'stored jobs' 'jobs stored' 'no_accounts stored jobs'; do
        is '[3,49]' "rusage --rates rates.csv --json $files 2>&1 | jq -c '[.jobs, .cost]'"
    done
    sed 's/COMPLETED/RUNNING/' -i jobs
    store_without_types
    for files in 'stored jobs' 'jobs stored'; do
        is 49 "rusage --rates rates.csv --json $files | jq .cost"
    done
}
