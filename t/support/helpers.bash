# Loaded by every test file. The commands under test are the ones on PATH; t/run puts them there.
# shellcheck disable=SC2034  # the test files use these variables

bats_require_minimum_version 1.5.0

top=$(cd "${BASH_SOURCE[0]%/*}/../.." && pwd)
fixtures=$top/t/fixtures
data=${RSETS_TEST_DATA:-$top/../shared/data}
# Under `t/run --hollow`, the folder for notes to it.
hollow=${RSETS_TEST_HOLLOW-}

# To name the line that fails, bats notes the call stack before every command, which takes longer
# than most commands do. This leaves out those within the functions that a test calls, except under
# `bats --trace`. Bats finds the line of a failed [[ ]] only if its own handlers are traced.
trace_only_the_test() {
    [ "${BATS_TRACE_LEVEL:-0}" = 0 ] || return 0
    declare -ft bats_error_trap bats_check_status_from_trap || return 0
    set +o functrace
}

# Each test starts in an empty folder, in no batch job, in UTC and with English messages. A
# pipeline fails if any of its commands does. The hooks stay out of the machine's syslog.
common_setup() {
    trace_only_the_test
    unset "${!SLURM@}" "${!PBS_@}" "${!LSB_@}" "${!FLUX_@}" "${!HWLOC_@}" "${!RSET_@}" "${!OMP_@}" "${!LC_@}" \
        {CUDA,ROCR,HIP}_VISIBLE_DEVICES ZE_AFFINITY_MASK CUDA_DEVICE_ORDER GPU_DEVICE_ORDINAL \
        ZE_FLAT_DEVICE_HIERARCHY NCCL_TOPO_FILE NCPUS RSET LANGUAGE
    set -o pipefail
    export HWLOC_COMPONENTS=-gl TZ=UTC0 LANG=C.UTF-8 RSETS_SYSLOG=no
    cd "$BATS_TEST_TMPDIR" || return
}

setup() {
    common_setup
}

# runs_no_command REASON: the test is about something other than the commands, so `t/run --hollow`
# lets it pass, provided that it does run none. The sanitizers have nothing to find in it.
runs_no_command() {
    : "${1:?runs_no_command needs a reason}"
    [ -z "${RSETS_TEST_SANITIZED-}" ] || skip "it runs no command"
    [ -n "$hollow" ] || return 0
    export RSETS_TEST_CLAIM=$hollow/$BATS_TEST_NUMBER
    echo "$1" >"$RSETS_TEST_CLAIM"
}

need_data() {
    [ -d "$data" ] || skip "the data folder is not there"
}

need() {
    local program
    for program; do
        command -v "$program" >/dev/null || skip "$program is not installed"
    done
}

# Prints a Python that has the module; fails if there is none.
python_with() {
    local python
    for python in python3 /usr/bin/python3; do
        if "$python" -c "import $1" 2>/dev/null; then
            echo "$python"
            return
        fi
    done
    return 1
}

# is EXPECTED PIPELINE: the pipeline succeeds, prints this, and says nothing on standard error.
# EXPECTED often comes from another command, so an empty one is taken for that command's failure.
is() {
    [ -n "$1" ] || {
        printf '%s\nnothing is expected of it; if that is meant, use silent\n' "$2"
        return 1
    }
    says_only "$1" "$2"
}

# silent PIPELINE: it succeeds and says nothing. So does a command that does nothing, so the test
# must assert something else as well.
silent() {
    says_only '' "$1"
}

says_only() {
    local got
    got=$(bash -o pipefail -c "$2" 2>&1) || {
        printf 'failed with %s: %s\n%s\n' "$?" "$2" "$got"
        return 1
    }
    [ "$got" = "$1" ] || {
        printf '%s\nexpected: %s\n     got: %s\n' "$2" "$1" "$got"
        return 1
    }
}

# same FILE FILE: they have the same bytes, and have some. Either may be a pipe, or - for standard input.
same() {
    local copy
    copy=$(mktemp "$BATS_TEST_TMPDIR.same.XXXXXX")
    cat -- "$1" >"$copy" || return
    [ -s "$copy" ] || {
        echo "$1 is empty, so comparing it with $2 shows nothing"
        return 1
    }
    cmp -- "$copy" "$2"
}
export -f same

# fails STATUS GLOB PIPELINE: it exits so, with one line on standard error that matches *GLOB*.
fails() {
    local got status=0
    got=$(bash -o pipefail -c "$3" 2>&1 >/dev/null) || status=$?
    # shellcheck disable=SC2053  # the pattern is meant as one
    [[ $status = "$1" && $got = *$2* && $got != *$'\n'* ]] || {
        printf '%s\nexpected: exit %s and one line with: %s\n     got: exit %s: %s\n' "$3" "$1" "$2" "$status" "$got"
        return 1
    }
}

# promtool_accepts PIPELINE: it prints gauges or counters, in which promtool finds no fault.
promtool_accepts() {
    silent "$1 >checked.prom" && grep -q '^[a-z].* [0-9]' checked.prom || return
    need promtool
    silent 'promtool check metrics <checked.prom'
}

# The seconds that a test waits for anything. Commands that do nothing are not worth waiting for.
patience=120
[ -z "$hollow" ] || patience=1

# The same for a long piece of work, which bats cannot stop once timeout has given it its own group.
long_patience=600
[ -z "$hollow" ] || long_patience=20

# eventually COMMAND...: tries until it succeeds, or patience runs out.
eventually() {
    local deadline=$((SECONDS + patience))
    until "$@"; do
        if ((SECONDS > deadline)); then
            echo "gave up waiting for: $*"
            return 1
        fi
        sleep 0.05
    done
}

# prints EXPECTED COMMAND...
prints() {
    local got
    got=$("${@:2}" 2>/dev/null) && [ "$got" = "$1" ]
}
