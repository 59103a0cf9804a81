# Every file in t/samples opens whole, and what release 0.2.0 stored keeps its meaning.
load ../support/helpers

setup() {
    common_setup
    cp "${top:?}"/t/samples/* .
}

# set_number N: writes that line of the release's sets to N.json.
set_number() {
    sed -n "$1p" rset-1-0.2.0.json >"$1.json"
}

@test "each stored sample is valid, and comes back whole through compression" {
    need jq
    local file
    # In a history, a job's start and its end are read as one set.
    rm history-1.json
    for file in *.json; do
        silent "rvalidate $file"
        rconvert "$file" -z | rconvert | jq -S . | same <(jq -S . "$file") -
    done
}

@test "the stored jobs have every key of the schema" {
    need jq
    rconvert rjob-*.json | jq -rs 'map(keys[]) | unique[]' >stored
    jq -r '.properties | keys[]' "$top/share/schemas/rjob.schema.json" >known
    comm -12 known stored | same known -
}

@test "stored inventories keep their health, MIG slices, accelerators and cables" {
    set_number 1 && set_number 2 && set_number 3 && set_number 4
    is 1 'rfilter "type:filesystem writable=false" 1.json | rls --count filesystem'
    is 0-2 'rfilter card_uuid=GPU-17 2.json | rls --ids gpu'
    is 2 'rls --count accelerator 3.json'
    is 3 'rls --count switch 4.json'
    rls --path node:gpu1 node:gpu3 4.json >path
    grep -q spine path
}

@test "a scheduler's stored sets keep their settings, blocks, fractions and shares" {
    set_number 5 && set_number 6 && set_number 7 && set_number 10
    is Weight=5 'rconvert --to slurm.conf 5.json | grep -o "Weight=[0-9]*"'
    is BlockSizes=2,4 'rconvert --to topology.conf 6.json | grep BlockSizes'
    is 3500 'rls --count millicpu 7.json'
    rls 10.json >table
    grep -q '1/4 of gpu 0' table
}

@test "stored jobs and samples are selected by their new keys" {
    need jq
    is 1 'rfilter "state=resizing reservation=course" rjob-1-0.2.0.json | jq -r .id'
    is 180 'rfilter state=suspended rjob-1-0.2.0.json | jq .suspended'
    is n1 'rfilter "swap_free>256K" rsample-1-0.2.0.json | jq -r .host'
}

@test "a stored pool with a shared GPU takes its leases back whole" {
    need jq
    touch pool.json.lock
    jq -c --arg lock "$(stat -c %i pool.json.lock)" '.pool.lock = $lock' rset-1-pool-0.2.0.json >pool.json
    jq -c '.pool.leases[].set' pool.json >leases
    fails 1 'not now: ' 'ralloc --pool pool.json node=2,gpu=2'
    ralloc --pool pool.json --release leases
    is 4 'rls --count gpu pool.json'
    is 16 'rls --count core pool.json'
}
