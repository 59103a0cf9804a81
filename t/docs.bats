# Runs the examples in README.md and doc/*.md.
#
# In a block fenced as "console", a line that starts with "$ " is a command, lines that follow it
# directly and start with "> " continue it, and the rest is what it prints, standard error included.
# A file's commands run in order in one shell, in a fresh copy of doc/examples/. Each must exit 0
# under pipefail, so an example of failure ends in `; echo $?`. Other blocks are not run.
load helpers

# Prints the console blocks of a page, without their fences and the fences' indent.
transcript_of() {
    awk '/^ *```/ { inside = !fenced && /^ *```console *$/; fenced = !fenced; indent = index($0, "`"); next }
         inside { print substr($0, indent) }' "$1"
}

# Prints the transcript that the commands of the one on standard input give today.
replay() {
    local replay_line replay_command replay_commands=() replay_open=
    while IFS= read -r replay_line; do
        if [[ $replay_line = '$ '* ]]; then
            replay_commands+=("$replay_line")
            replay_open=yes
        elif [[ $replay_open && $replay_line = '> '* ]]; then
            replay_commands[-1]+=$'\n'$replay_line
        else
            replay_open=
        fi
    done
    for replay_command in "${replay_commands[@]}"; do
        printf '%s\n' "$replay_command"
        replay_command=${replay_command//$'\n> '/$'\n'}
        eval "${replay_command:2}" </dev/null 2>&1 || echo "[exit $?]"
    done
}

# Prints how the page differs from what its commands do.
check_page() {
    local work
    work=$(mktemp -d "$BATS_TEST_TMPDIR/page.XXXXXX")
    cp -R "${top:?}/doc/examples" "$work/examples"
    chmod -R u+w "$work"
    transcript_of "$1" >"$work/written"
    (cd "$work/examples" && bash -o pipefail -c "$(declare -f replay); replay") <"$work/written" >"$work/actual"
    diff -u --label "$1" --label actual "$work/written" "$work/actual"
}

# Writes page.md: one block of this language, with these lines.
page() {
    printf '%s\n' "\`\`\`$1" "${@:2}" '```' >>page.md
}

@test "the examples in the README and the docs print what they show" {
    local file wrong=0
    [ -n "$(transcript_of "$top/README.md")" ]
    for file in "$top"/README.md "$top"/doc/*.md; do
        check_page "$file" || wrong=$((wrong + 1))
    done
    [ "$wrong" = 0 ]
}

@test "a page's examples share a shell and a copy of the example files" {
    page console '$ what=gpu' '$ rfilter host:gpu1 cluster.yaml |' '>   rconvert -o one.json'
    page sh '$ false'
    page console "\$ rls --count \$what one.json" 4
    check_page page.md
    [ ! -e "$top/doc/examples/one.json" ]
}

@test "an example with the wrong output is caught" {
    page console '$ rls --count gpu cluster.yaml' 15
    run -1 check_page page.md
    [[ $output = *$'\n-15\n+16' ]]
}

@test "an example that fails silently is caught" {
    page console '$ false | cat'
    run -1 check_page page.md
    [[ $output = *'+[exit 1]' ]]
}

@test "the example job is valid and lies within the example cluster" {
    cd "$top/doc/examples"
    is '' 'rvalidate cluster.yaml && rvalidate --within cluster.yaml job.json'
}
