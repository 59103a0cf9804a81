# The means of testing: t/run, its search for tests that cannot fail, and the helpers.
load ../support/helpers

# suite NAME BODY [NAME BODY...]: writes these tests to made.bats.
suite() {
    {
        echo "load '${top:?}/t/support/helpers'"
        printf '@%s "%s" {\n%s\n}\n' test "$1" "$2"
        [ $# = 2 ] || printf '@%s "%s" {\n%s\n}\n' test "$3" "$4"
    } >made.bats
}

# The bats that runs this file must not show through to the one that t/run starts.
run_suite() {
    env -i PATH="${PATH//$BATS_LIBEXEC:/}" "$top/t/run" "$@" made.bats
}

setup() {
    common_setup
    runs_no_command "it tests the harness"
}

@test "--hollow names a test that passes when the commands do nothing" {
    suite 'two nothings' 'cmp <(rls a) <(rls b)' 'a value' 'is n1 "echo n1 | rls --hosts"'
    run -1 run_suite --hollow
    [ "$output" = $'hollow: made.bats: two nothings\n1 hollow, 1 can fail, 0 run no command, 0 skipped' ]
}

@test "--hollow lets a test pass that says why it runs no command, and shows the reason" {
    suite sums 'runs_no_command "it is arithmetic"; ((1 + 1 == 2))' 'a value' 'is n1 "echo n1 | rls --hosts"'
    run -0 run_suite --hollow
    [ "$output" = $'# made.bats: sums (runs no command: it is arithmetic)\n0 hollow, 1 can fail, 1 run no command, 0 skipped' ]
}

@test "--hollow does not believe a test that says so and runs one" {
    suite pretender 'runs_no_command "it says so"; rls'
    run -1 run_suite --hollow
    [ "${lines[0]}" = 'hollow: made.bats: pretender' ]
}

@test "--hollow fails on a file that is not there" {
    run -1 run_suite --hollow
    [ "${lines[0]}" = 'made.bats: cannot be run' ]
}

@test "t/run ends with the totals, and a pipeline fails if its first command does" {
    suite passes true 'early failure' 'false | cat'
    run -1 run_suite .
    [[ $output = *'not ok 2 early failure'* ]]
    [ "${lines[-1]}" = '1 passed, 1 failed' ]
}

@test "t/run names each failure just before the totals, with the start of what it said" {
    suite talks 'seq -f "line %g" 500; false' passes true
    run -1 run_suite .
    [ "${lines[-2]}" = 'FAILED made.bats: talks' ]
    [ "${lines[-23]}" = 'FAILED made.bats: talks' ]
    [[ ${lines[-3]} = '# line 1'? ]]
}

@test "a failure names the test's own line, also that of a [[ ]] and of a function that fails midway" {
    suite compares $'true\n[[ a = b ]]\ntrue' calls $'midway() { false; true; }\nmidway\ntrue'
    run -1 run_suite .
    [[ $output = *'made.bats, line 4)'*'made.bats, line 9)'* ]]
    [ "${lines[-1]}" = '0 passed, 2 failed' ]
}

@test "a failure counts although another folder has a file of the same name" {
    mkdir other
    suite fails false
    mv made.bats other
    suite passes true
    run -1 run_suite . other/made.bats
    [ "${lines[-2]}" = 'FAILED other/made.bats: fails' ]
    [ "${lines[-1]}" = '1 passed, 1 failed' ]
}

@test "is and same refuse to compare nothing with nothing" {
    run -1 is '' true
    [[ $output = *'nothing is expected'* ]]
    run -1 same /dev/null /dev/null
    [[ $output = '/dev/null is empty'* ]]
    echo a | same - <(echo a)
    run -1 same <(echo a) <(echo b)
}

@test "silent fails on output, on a message and on failure" {
    silent true
    run -1 silent 'echo a'
    run -1 silent 'echo a >&2'
    run -1 silent 'false | cat'
}
