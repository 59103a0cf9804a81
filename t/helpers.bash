# Loaded by every test file. The commands under test are the ones on PATH; t/run puts them there.
# shellcheck disable=SC2034  # the test files use these variables

bats_require_minimum_version 1.5.0

top=$(cd "$BATS_TEST_DIRNAME/.." && pwd)
fixtures=$top/t/fixtures
data=${RSETS_TEST_DATA:-$top/../shared/data}

# Each test starts in an empty folder, in no batch job, in UTC and with English messages.
common_setup() {
    local name
    for name in $(compgen -e); do
        case $name in
        SLURM* | PBS_* | LSB_* | FLUX_* | HWLOC_* | *_VISIBLE_DEVICES | ZE_AFFINITY_MASK) unset "$name" ;;
        RSET | RSET_* | OMP_* | LC_* | LANGUAGE) unset "$name" ;;
        esac
    done
    export HWLOC_COMPONENTS=-gl TZ=UTC0 LANG=C.UTF-8
    cd "$BATS_TEST_TMPDIR" || return
}

setup() {
    common_setup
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
is() {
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

# eventually COMMAND...: tries until it succeeds, for two minutes at most.
eventually() {
    local deadline=$((SECONDS + 120))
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
