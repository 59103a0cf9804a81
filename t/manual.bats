# The help and the man pages agree, and cover all commands and formats.
# shellcheck disable=SC2154  # helpers.bash sets top
load helpers
load help

manual_options() {
    sed -n '/^# OPTIONS/,/^# EXIT/p' "$top/doc/man/$1.1.scd" | grep -oE -- '--[a-z][a-z0-9-]*' | sort -u
}

@test "each man page has just the options that --help has" {
    for name in $(commands); do
        echo "$name"
        help_options "$name" >options
        grep -qx -- --version options
        manual_options "$name" | diff options -
    done
}

@test "rset(5) names every format" {
    for name in $(rconvert --list | awk 'NR > 1 { print $1 }'); do
        grep -qFx "## $name" "$top/doc/man/rset.5.scd" || grep -qF "*$name*" "$top/doc/man/rset.5.scd" || echo "$name"
    done | diff /dev/null -
}

@test "each man page renders without a warning" {
    need scdoc groff
    for page in "$top"/doc/man/*.scd; do
        is '' "scdoc <'$page' | groff -t -man -Tascii -z"
    done
}

@test "each --help has an example of its command" {
    for name in $(commands); do
        "$name" --help | sed -n '/^Examples:/,/^$/p' | grep -w "$name"
    done
}

@test "each --version names the command and a version" {
    for name in $(commands); do
        "$name" --version | grep -E "^$name .*[0-9]+\.[0-9]+"
    done
}
