# The help and the man pages agree, and cover all commands and formats.
# shellcheck disable=SC2154  # helpers.bash sets top
load ../support/helpers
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

@test "rsets(7) names every page of section 7" {
    runs_no_command "it reads the man pages"
    for page in "$top"/doc/man/rsets-*.7.scd; do
        grep -F "*$(basename "$page" .7.scd)*(7)" "$top/doc/man/rsets.7.scd"
    done
}

@test "rsets(7) names every command, and rsample(1) every source" {
    for name in $(commands); do
        sed -n '/^# COMMANDS/,/^# THE MODEL/p' "$top/doc/man/rsets.7.scd" | grep -F "*$name*(1)"
    done
    rsample --list | cut -d' ' -f1 >sources
    grep -qx cpu sources
    while read -r name; do
        sed -n '/^# SOURCES/,/^# OPTIONS/p' "$top/doc/man/rsample.1.scd" | grep -F "*$name*"
    done <sources
}

# Prints "COMMAND OPTION" for each long option that follows a command's name in the files.
options_in_use() {
    awk -v names=" $(commands | tr '\n' ' ')" '{
        gsub(/[`*|;()]/, " & ")
        command = ""
        for (i = 1; i <= NF; i++) {
            if (index(names, " " $i " ")) command = $i
            else if ($i ~ /^([`*|;()]|--|&&)$/) command = ""
            else if (command && match($i, /^--[a-z][a-z0-9-]*/)) print command, substr($i, 1, RLENGTH)
        }
    }' "$@" | sort -u
}

@test "examples that are not run use only options that their commands have" {
    for name in $(commands); do
        help_options "$name" | sed "s/^/$name /"
        "$name" --help >>help
    done | sort >known
    options_in_use help "$top"/*.md "$top"/doc/{*.md,man/*.scd} >used
    grep -qx 'rbind --dry-run' used
    comm -23 used known | diff /dev/null -
}

@test "each man page renders without a warning" {
    runs_no_command "it reads the man pages"
    need scdoc groff
    for page in "$top"/doc/man/*.scd; do
        silent "scdoc <'$page' | groff -t -man -Tascii -z"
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
