# The types, needs and conflicts that the commands' option tables state.
load ../support/helpers

setup() {
    common_setup
    rdiscover -i 'pack:2 [numa(memory=1GB)] core:4 pu:2' --hosts 'n[1-2]' >f.json
    printf '%s\n' '1 0 0 100 4 -1 -1 4 100 -1 1 1 1 -1 1 -1 -1 -1' '2 1 0 90 4 -1 -1 4 90 -1 1 1 1 -1 1 -1 -1 -1' \
        '3 2 0 10 4 -1 -1 4 10 -1 1 1 1 -1 1 -1 -1 -1' >t.swf
}

@test "an option that needs one of several names them all, and takes any" {
    fails 2 '--unfold goes with --tree or --svg; see rls --help' 'rls --unfold f.json'
    is 8 'rfilter host:n1 f.json | rls --unfold --tree | grep -c core'
}

@test "an option may need another to have a certain argument" {
    fails 2 '--depth goes with --policy justbf' 'rsimulate --procs 4 --depth 1 --policy fcfs t.swf'
    is 3 'rsimulate --procs 4 --depth 1 --policy JustBF t.swf | jq -s length'
}

@test "two listings exclude each other in either order, but for the forms of one" {
    local -a listings=('--count core' --hosts --ranks '--ids core' --tree --svg --edges '--ancestors core:0')
    for a in "${listings[@]}"; do
        for b in "${listings[@]}"; do
            [ "$a" = "$b" ] || fails 2 'does not go with' "rls $a $b f.json"
        done
    done
    is $'n1\nn2' 'rls --hosts --expand f.json'
}

@test "a choice is known by each of its names, and the message gives the first" {
    is '[0,110,100]' 'rsimulate --procs 4 --order sjf t.swf | jq -sc "sort_by(.id) | map(.start)"'
    fails 2 'takes arrival, shortest, smallest-area, largest-area or priority, not "widest"' 'rsimulate --order widest t.swf'
}

@test "a number is held to its range, and may be repeated but not changed" {
    fails 2 '--parts takes a whole number from 1 up, not "0"' 'rsplit --parts 0 f.json'
    fails 2 '--parts is given twice' 'rsplit --parts 2 --parts 4 f.json'
    is 2 'rsplit --parts 2 --parts 2 f.json | jq -s length'
}

@test "--help is given whatever rules the other options break" {
    is 'Usage: rls [OPTION...] [FILE...]' 'rls --hosts --tree --direction up --help | sed -n 1p'
}
