# The help, the man page and the completions of each command agree.
# shellcheck disable=SC2154  # helpers.bash sets top
load helpers

commands() {
    basename -s .c "$top"/cmd/*.c
}

help_options() {
    "$1" --help | sed -nE 's/^  (-.,|   ) (--[a-z0-9-]+).*/\2/p' | sort
}

manual_options() {
    sed -n '/^# OPTIONS/,/^# EXIT/p' "$top/doc/man/$1.1.scd" | grep -oE -- '--[a-z][a-z0-9-]*' | sort -u
}

# offered NAME WORD...: what bash offers for the last word, in a shell with no other completions.
offered() {
    "$top/completions/generate" bash "$(dirname "$(command -v "$1")")" "$1" >completion
    bash -c '. ./completion
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
        read -r _ _ _ _ function _ < <(complete -p "$1")
        "$function" "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        printf "%s\n" "${COMPREPLY[@]}"' - "$@" | sort
}

@test "each man page has just the options that --help has" {
    for name in $(commands); do
        echo "$name"
        help_options "$name" >options
        grep -qx -- --version options
        manual_options "$name" | diff options -
    done
}

@test "bash offers just the options that --help has" {
    for name in $(commands); do
        echo "$name"
        diff <(help_options "$name") <(offered "$name" --)
    done
}

@test "bash offers the values of an option" {
    [ "$(offered runion --match '')" = $'host\nrank' ]
    [ "$(offered runion --match = r)" = rank ]
    [ "$(offered rls --count gp)" = gpu ]
    [ "$(offered rconvert --from hwl)" = hwloc ]
    [ "$(offered rconvert --to ya)" = yaml ]
    [ "$(offered rconvert --dialect sl)" = slurm ]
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
