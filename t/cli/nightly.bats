# The nightly hook when some hosts fail. t/cli/hooks.bats has its ordinary nights.
# shellcheck disable=SC2016  # the gather command expands its own variables
# shellcheck disable=SC2154  # helpers.bash sets the variables
load ../support/helpers

setup() {
    common_setup
    export RSETS_HOOKS_CONF=/dev/null RSETS_SNAPSHOTS=snapshots RSETS_GATHER='cat gathered' RSETS_BINDIR
    RSETS_BINDIR=$(dirname "$(command -v rdiscover)")
    nightly=${top:?}/doc/examples/hooks/nightly
    mkdir snapshots
    rdiscover -i 'pack:2 core:4 pu:2' --hosts 'n[1-3]' -o snapshots/19990101T000000Z.json.zst
    # n3 has lost two cores, which shows that the snapshot was taken.
    answer n1 4
    answer n2 4
    answer n3 3
}

# answer HOST CORES: writes the host's labelled line to a file of its name.
answer() {
    local line
    line=$(rdiscover -i "pack:2 core:$2 pu:2" --hosts "$1")
    echo "$1: $line" >"$1"
}

# With and without RSETS_HOSTS, n2 is named, keeps its description, and is not lost.
n2_is_absent() {
    local hosts
    for hosts in '' 'n[1-3]'; do
        RSETS_HOSTS=$hosts run -1 --separate-stderr "$nightly"
        # shellcheck disable=SC2154  # run sets it
        [[ $stderr = *'no answer from n2'* || $stderr = *'kept the last description of n2'* ]]
        [[ $output = *core*n3* && $output != *n2* ]]
        is 22 'rls --count core snapshots/2*'
        rm snapshots/2* snapshots/before-faults.json.zst
    done
}

@test "a host whose line is cut is absent" {
    { cat n1 && cut -c 1-100 n2 && cat n3; } >gathered
    n2_is_absent
}

@test "a host whose line is cut is absent, where lines have no labels" {
    { cat n1 && cut -c 1-100 n2 && cat n3; } | cut -d ' ' -f 2- >gathered
    n2_is_absent
}

@test "a host for which the launcher fails is absent" {
    RSETS_GATHER='cat n1 n3; exit 255' n2_is_absent
}

@test "a host of which the launcher only complains is absent" {
    RSETS_GATHER='cat n1 n3; echo "n2: connection refused" >&2' n2_is_absent
}

@test "a host that hangs in its line until the gather is stopped is absent" {
    # If timeout gets the signal before it waits for its child, it leaves the child running.
    local stop='until grep -q sleeping /proc/$PPID/status; do :; done; kill -ALRM $PPID'
    RSETS_GATHER="cat n1 n3; head -c 100 n2; $stop; exec sleep $long_patience" n2_is_absent
}

@test "the first snapshot is taken although a line is cut" {
    rm snapshots/*
    { cat n1 && cut -c 1-100 n2 && cat n3; } >gathered
    run -1 "$nightly"
    [[ $output = *n2* ]]
    is 'n[1,3]' 'rls --hosts snapshots/*'
}

@test "a host that a gather without trouble lacks is lost, until it is accepted" {
    cat n1 n3 >gathered
    run -1 --separate-stderr "$nightly"
    [[ $output = *n2* ]]
    is 'n[1,3]' 'rls --hosts snapshots/2*'
    run -1 "$nightly"
    [ "${lines[0]}" = 'node missing on n2' ]
    "$nightly" --accept 'n[2-3]'
    silent "$nightly"
}

@test "a fault is named until it is mended, and accepting one host leaves the other's" {
    answer n2 2
    cat n1 n2 n3 >gathered
    run -1 "$nightly"
    fails 2 'no lost or changed part to accept on n1' "$nightly --accept n1"
    "$nightly" --accept n2
    run -1 "$nightly"
    [[ ${lines[0]} = 'core missing: 6 found, 8 expected on n3' && ${#lines[@]} = 2 ]]
    answer n3 4
    cat n1 n2 n3 >gathered
    is 'mended: n3' "$nightly"
    silent "$nightly"
    [ ! -e snapshots/before-faults.json.zst ]
}

@test "a change that does no harm is named once, and a new host is held to no other" {
    rdiscover -i 'pack:2 core:4 pu:2' --hosts n1 | rannotate --set bios=1 -o snapshots/19990101T000000Z.json.zst
    { rdiscover -i 'pack:2 core:4 pu:2' --hosts n1 | rannotate --set bios=2 && cat n3; } | sed 's/^n3: //' >gathered
    run -1 "$nightly"
    [[ $output = *bios* && $output != *missing* ]]
    silent "$nightly"
}

@test "a failed rule of health is named each night, until the rules accept it" {
    rm snapshots/*
    cp "$top/doc/examples/site/health.json" gathered
    export RSETS_RULES=rules.yaml
    echo '- {name: gpu hot, severity: warn}' >rules.yaml
    for _ in 1 2; do
        run -1 "$nightly"
        [[ ${lines[0]} = 'gpu slowdown: '*' on n2' && ${lines[-1]} = *'"severity: off" in rules.yaml' ]]
    done
    echo '- {name: gpu slowdown, hosts: n2, severity: off}' >rules.yaml
    silent "$nightly"
}

@test "a host without health does not hide the failed rules of the others" {
    rm snapshots/*
    cp "$top/doc/examples/site/health.json" gathered
    rdiscover -i 'core:2 pu:1' --hosts n3 >>gathered
    run -1 "$nightly"
    [[ ${lines[0]} = 'gpu slowdown: '*' on n2' ]]
}

@test "a faulty host that is then lost is named once" {
    cat n1 n2 n3 >gathered
    run -1 "$nightly"
    cat n1 n2 >gathered
    run -1 "$nightly"
    [ "$output" = 'node lost: n3' ]
}

@test "faulty rules hide no fault, and a rule that could not be checked is named" {
    rm snapshots/*
    cp "$top/doc/examples/site/health.json" gathered
    echo '- {name: room, must: free>10}' >rules.yaml
    RSETS_RULES=rules.yaml run -1 "$nightly"
    [[ ${lines[0]} = *'rules are faulty'*rules.yaml:1:* && ${lines[1]} = 'gpu slowdown: '*' on n2' ]]
    echo '- {name: calm, must: load_per_cpu<2}' >rules.yaml
    RSETS_RULES=rules.yaml run -1 "$nightly"
    [[ ${lines[1]} = 'not checked: calm: '* ]]
}
