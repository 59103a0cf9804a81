# What bash, zsh and fish offer, and that the commands take it.
# shellcheck disable=SC2154  # helpers.bash sets top and fixtures
load ../support/helpers
load ../support/gpu_node
load help

setup_file() {
    local name bindir
    bindir=$(dirname "$(command -v rconvert)")
    cd "$BATS_FILE_TMPDIR" || return
    for name in $(commands); do
        "$top/completions/generate" bash "$bindir" "$name" >>all.bash
        "$top/completions/generate" zsh "$bindir" "$name" >"_$name"
        "$top/completions/generate" fish "$bindir" "$name" >>all.fish
    done
}

# Each of these takes command lines, and prints a line with what the shell offers at the end of each.

in_bash() {
    bash -c '. "$0"
        for line; do
            read -ra COMP_WORDS <<<"${line/=/ = }"
            [[ $line != *" " ]] || COMP_WORDS+=("")
            COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
            read -r _ _ _ _ function _ < <(complete -p "${COMP_WORDS[0]}")
            "$function" "${COMP_WORDS[0]}" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
            printf "%s\n" "${COMPREPLY[*]}"
        done' "$BATS_FILE_TMPDIR/all.bash" "$@"
}

in_zsh() {
    timeout "$long_patience" zsh -f "$fixtures/complete.zsh" "$BATS_FILE_TMPDIR" "$@"
}

in_fish() {
    # shellcheck disable=SC2016  # fish expands it
    HOME=$PWD XDG_CONFIG_HOME=$PWD XDG_DATA_HOME=$PWD fish --no-config -c 'set fish_complete_path; source $argv[1]
        for line in $argv[2..]
            set offers (complete -C $line | string split -f 1 \t)
            printf "%s\n" "$offers"
        end' "$BATS_FILE_TMPDIR/all.fish" "$@"
}

# offers SHELL LINE...: the same, sorted, and without an option's name before its value.
offers() {
    "in_$1" "${@:2}" | jq -Rr '[splits(" +") | select(. != "") | sub("^--[a-z-]+=(?<value>.+)"; .value)
        | sub("^(?<option>--.*)=$"; .option)] | unique | join(" ")'
}

# Prints "COMMAND OPTION " for each option whose argument is one of some words.
options_with_choices() {
    local name
    for name in $(commands); do
        "$name" --help | sed -nE "s/^  (-.,|   ) (--[a-z-]+) (EVENT|FORM|FORMAT|KEY|KIND|LAUNCHER|ORDER|POLICY|RULE|TOOL|TYPE|TYPE=AMOUNT|WAY|WHAT)  .*/$name \2 /p"
    done | grep -vE '^rannotate --(add|unset) '
    printf '%s \n' 'rls --edge-type' 'rsample --sources' r{predict,simulate}' --predictor' \
        r{alloc,discover,stat}' --scheduler' 'rannotate --levels'
}

offers_all_options() {
    local name lines=()
    for name in $(commands); do
        lines+=("$name --")
        help_options "$name" | LC_ALL=C sort | paste -sd ' '
    done >expected
    offers "$1" "${lines[@]}" | diff expected -
}

offers_values() {
    offers "$1" 'runion --match ' 'runion --match=r' 'rls --count gp' 'rconvert --from hwl' 'rsimulate --to ' \
        'rsample --to ' 'ralloc --policy ' 'rsimulate --policy ea' 'rmetrics --as sa' 'rsplit --by at' \
        'rsample --sources cpu,ne' 'rsample --sources=-dis' 'rpredict --predictor mean,las' 'rsplit --parts ' |
        diff - <(printf '%s\n' 'host rank' rank gpu hwloc 'csv rjob swf' 'influx ldms prometheus rsample' \
            'best first spread' 'easy easy-sjbf' samples attr: cpu,net -disk mean,last2 '')
}

offers_what_bash_does() {
    local lines
    mapfile -t lines < <(options_with_choices)
    diff <(offers bash "${lines[@]}") <(offers "$1" "${lines[@]}")
}

offers_files() {
    touch fleet.json
    [ "$(offers "$1" 'rls fle' 'rls --cluster fle' 'rls -o fle' | uniq)" = fleet.json ]
}

@test "bash offers just the options that --help has, and their values" {
    offers_all_options bash
    offers_values bash
}

@test "zsh offers the options, their values, and files" {
    need zsh
    offers_all_options zsh
    offers_values zsh
    offers_what_bash_does zsh
    offers_files zsh
}

@test "fish offers the options, their values, and files" {
    need fish
    offers_all_options fish
    offers_values fish
    offers_what_bash_does fish
    offers_files fish
}

# Writes inputs of the three kinds, on which any sound value has something to work.
write_inputs() {
    cp "$top"/doc/examples/{samples.json,site/node.xml} .
    rdiscover -i node.xml --hosts n1 | rannotate --add switch:s1 --set partition=p --set features=f |
        rconvert --rerank -o set.json
    rannotate --add rack:r1 --add block:b1 --add cluster:c set.json -o levels.json
    gpu_tree 'nvidia bus=41 minor=0'
    rdiscover -i m --all -o gpu.json
    rdiscover -i 'pack:2 [numa] l3:1 core:2 pu:1' --hosts cpu01 -o cpu01.json
    rdiscover -i node.xml --hosts 'n[1-3]' | rannotate --set partition=p --set features=f -o three.json
    echo '{"rjob":1,"id":"1","cluster":"c","user":"u","group":"g","account":"a","partition":"p","qos":"q",
        "state":"completed","submit":1,"eligible":2,"start":3,"end":9,"limit":60,"predicted":9,"cores":1,"nodes":1,"gpus":1}' >job.json
    mkdir -p tree/proc
    echo 'cpu0 250 0 50 700 0 0 0 0' >tree/proc/stat
    echo '1.50 1.20 0.90 2/300 4242' >tree/proc/loadavg
    echo '{}' >other.json
    export SLURM_CLUSTER_NAME=c
}

# takes COMMAND OPTION VALUE: with some input, the command answers yes or no. Where no input here
# could suit the value, it is enough that the complaint is about the input.
takes() {
    local rest tries=(set.json job.json samples.json gpu.json) value=$3 status excuse='^$'
    [[ $value != *= ]] || value+=1%
    [[ $value != *: ]] || value+=partition
    case "$1 $2" in
    *' --from')
        case $1 in
        ralloc) rest=core=1 ;;
        rannotate) rest='--set a' ;;
        rsimulate) rest='--procs 1' ;;
        *) rest= ;;
        esac
        # shellcheck disable=SC2086  # several words
        "$1" "$2" "$value" $rest other.json &>said || true
        ! grep -E 'unknown format|can only be|found (sets|jobs|samples)|--help' said
        return
        ;;
    'rstat --scheduler')
        env PATH=/nonexistent "$(command -v rstat)" "$2" "$value" 2>said || true
        grep 'No such file' said >/dev/null
        return
        ;;
    'rdiscover --ask' | 'rdiscover --scheduler')
        # With no client in reach, this machine's scheduler is left alone.
        rest=--ask=nodes
        [ "$2" != --ask ] || rest=--scheduler=slurm
        env PATH=/nonexistent "$(command -v rdiscover)" "$rest" "$2" "$value" 2>said || true
        grep -E 'no scheduler is here|No such file' said >/dev/null
        return
        ;;
    'ralloc --scheduler')
        env PATH=/nonexistent "$(command -v ralloc)" --explain node=1 "$2" "$value" 2>said </dev/null || true
        grep 'No such file' said >/dev/null
        return
        ;;
    'rbind --via')
        # This complaint comes once the options are taken, and before any host is reached.
        rbind "$2" "$value" 2>said || true
        grep 'name a command' said >/dev/null
        return
        ;;
    'ralloc '*) tries=('node=1 set.json' 'gpu=1,core=1 gpu.json') ;;
    'rannotate --levels') tries=(three.json) value=$3partition ;;
    'rbind '*) tries=('--auto --dry-run --ranks 1 --set cpu01.json') ;;
    'rannotate '*) tries=('--set a set.json') ;;
    'rcompare '*) tries=('--outliers three.json') ;;
    'rconvert --rerank-by') tries=(levels.json) ;;
    'rconvert --scope') tries=('--set cpu01.json samples.json') ;;
    'rdiscover '*) tries=('-i node.xml') ;;
    'rfilter '*) tries=('--jq true set.json') ;;
    'rintersect '* | 'rsubtract '*) tries=('set.json set.json') ;;
    'rls --type') tries=('--json set.json') ;;
    'rls --direction' | 'rls --edge-type') tries=('--edges --end gpu:0 set.json') ;;
    'rls --dialect') tries=('--hosts set.json') ;;
    *' --cpus-are') tries=('--cluster set.json job.json') ;;
    'rpredict '*) tries=('--backtest job.json' '--history job.json job.json') ;;
    'rsample --scope') tries=('--root tree') excuse='not a sysfs dump' ;;
    'rsample '*) tries=('--root tree') excuse='is absent' ;;
    'rsimulate '*) tries=('--procs 1 job.json') ;;
    'rstat '*) tries=('set.json') excuse='nothing says which' ;;
    'rusage '*) tries=('job.json') ;;
    'rvalidate '*) tries=('--expect set.json set.json' '--within set.json set.json') ;;
    esac
    for rest in "${tries[@]}"; do
        status=0
        # shellcheck disable=SC2086  # several words
        "$1" "$2" "$value" $rest >/dev/null 2>said </dev/null || status=$?
        if [ "$status" -le 1 ] || grep -qE "$excuse" said; then return 0; fi
    done
    cat said
    return 1
}

@test "each command takes every value that is offered for it" {
    local lines offered i name option value
    local -A tried
    write_inputs
    mapfile -t lines < <(options_with_choices)
    mapfile -t offered < <(offers bash "${lines[@]}")
    [[ ${lines[*]} = *'rconvert --to '* ]]
    for i in "${!lines[@]}"; do
        read -r name option <<<"${lines[i]}"
        [ -n "${offered[i]}" ] || echo "${lines[i]}has no values"
        # All commands share the code of these, so each list is tried once.
        if [[ $option =~ ^--(from|to|dialect|date-order|decimal)$ ]]; then
            [ -z "${tried[$option ${offered[i]}]}" ] || continue
            tried[$option ${offered[i]}]=yes
        fi
        for value in ${offered[i]}; do
            takes "$name" "$option" "$value" || echo "$name $option $value is refused"
        done
    done | diff /dev/null -
}

@test "a value that is refused is caught" {
    write_inputs
    run ! takes rsimulate --policy best
    run ! takes rsimulate --to yaml
    run ! takes runion --from sacct
    run ! takes rls --from dot
    run ! takes rmetrics --as set
    run ! takes rsample --scope gpu
    run ! takes rbind --via rsh
    run ! takes rbind --memory local
    run ! takes rconvert --rerank-by core
    run ! takes rsample --sources cpus
}
