# Runs the examples in README.md and doc/*.md, and checks that the pages hang together.
#
# In a block fenced as "console", a line that starts with "$ " is a command, lines that follow it
# directly and start with "> " continue it, and the rest is what it prints, standard error included.
# A file's commands run in order in one shell, in a fresh copy of doc/examples/. Each must exit 0
# under pipefail, so an example of failure ends in `; echo $?`. Other blocks are not run,
# except that those fenced as "console traces" are run beside the published logs, if those are there.
load ../support/helpers

# The examples read times without a zone, and use sort and grep.
setup() {
    common_setup
    export TZ=UTC LC_ALL=C
    unset "${!RSET@}"
    export RSETS_SYSLOG=no
}

# transcript_of PAGE [KIND]: prints the console blocks, without their fences and the fences' indent.
transcript_of() {
    awk -v fence="^ *\`\`\`${2:-console} *$" '
         /^ *```/ { inside = !fenced && $0 ~ fence; fenced = !fenced; indent = index($0, "`"); next }
         inside { print substr($0, indent) }' "$1"
}

# Prints the transcript that the commands of the one on standard input give today.
replay() {
    local replay_line replay_status replay_command replay_commands=() replay_open=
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
        eval "${replay_command:2}" </dev/null 2>&1 || {
            replay_status=$?
            # Whether a writer meets the closed pipe of a reader such as head is a race.
            [ "$replay_status" = 141 ] || echo "[exit $replay_status]"
        }
    done
}

# check_page PAGE [EXAMPLES]: prints how the page differs from what its commands do.
check_page() {
    local work
    work=$(mktemp -d "$BATS_TEST_TMPDIR/page.XXXXXX")
    cp -R "${2:-${top:?}/doc/examples}" "$work/examples"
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

@test "the examples of release 0.1.0 print what they showed, after its upgrade steps" {
    local file release=85f4bc1 wrong=0
    need git jq
    git --git-dir "$top/.git" cat-file -e "$release^{commit}" 2>/dev/null || skip "the released commit is not there"
    git -C "$top" archive $release README.md doc | tar -x
    [ -n "$(transcript_of README.md)" ]
    for file in README.md doc/*.md; do
        sed -i -f "$top/t/upgrade/steps-0.1.0.sed" "$file"
        check_page "$file" doc/examples || wrong=$((wrong + 1))
    done
    [ "$wrong" = 0 ]
}

@test "the recipe for the literature's findings prints what it shows" {
    need_data
    ln -s "${data:?}"/jobs/swf/*.zst .
    transcript_of "$top/doc/simulating.md" 'console traces' >written
    bash -o pipefail -c "$(declare -f replay); replay" <written >actual
    same written actual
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
    runs_no_command "it tests the check of the examples"
    page console '$ false | cat'
    run -1 check_page page.md
    [[ $output = *'+[exit 1]' ]]
}

@test "the example job is valid and lies within the example cluster" {
    cd "$top/doc/examples"
    silent 'rvalidate cluster.yaml && rvalidate --within cluster.yaml job.json'
    run -1 rvalidate --within job.json cluster.yaml
}

# Prints the targets of a page's relative links.
links_of() {
    grep -oE '\]\([^)]+\)' "$1" | sed 's/^](//; s/)$//' | grep -v '^[a-z]*://' || true
}

# Prints the anchor of each heading.
anchors_of() {
    awk '/^ *```/ { fenced = !fenced } !fenced && sub(/^#+ /, "")' "$1" |
        tr '[:upper:]' '[:lower:]' | sed 's/[^a-z0-9_ -]//g; s/ /-/g'
}

# Prints the links of a page that lead to no file, or to no heading.
dead_links() {
    local link file
    links_of "$1" | while IFS= read -r link; do
        file=$(dirname "$1")/${link%%#*}
        [[ $link != '#'* ]] || file=$1
        [[ -e $file && ($link != *'#'* || $'\n'$(anchors_of "$file")$'\n' = *$'\n'"${link#*#}"$'\n'*) ]] ||
            echo "$1: $link"
    done
}

@test "every relative link leads to a file, and to a heading that it has" {
    runs_no_command "it reads the docs"
    local file
    for file in "$top"/*.md "$top"/doc/*.md; do
        dead_links "$file"
    done | diff /dev/null -
}

@test "a dead link is caught" {
    runs_no_command "it tests the check of the links"
    printf '%s\n' "# It's here" '[a](page.md#its-here) [b](#its) [c](other.md) [d](https://example.org/)' >page.md
    [ "$(dead_links page.md)" = $'page.md: #its\npage.md: other.md' ]
}

@test "every page that the man pages and the sources name is there" {
    runs_no_command "it reads the docs"
    {
        grep -ohE '_[a-z-]+\.md_' "$top"/doc/man/*.scd | tr -d _
        grep -rohIE 'doc/[a-z-]+\.md' "$top"/{cmd,lib,t} | cut -d/ -f2
    } | sort -u | comm -23 - <(ls "$top/doc") | diff /dev/null -
}

@test "every page is linked from the README" {
    runs_no_command "it reads the docs"
    links_of "$top/README.md" | sed 's|^doc/||; s/#.*//' | sort -u >linked
    basename -a "$top"/doc/*.md | sort | comm -23 - linked | diff /dev/null -
}

@test "the README has a row for every command" {
    runs_no_command "it reads the docs"
    diff <(basename -s .c "$top"/cmd/*.c | sort) <(sed -n '/^## Commands/,/^## /s/^| .\(r[a-z]*\). |.*/\1/p' "$top/README.md" | sort)
}

@test "the catalogue of formats has just what rconvert lists: each kind, read or written" {
    rconvert --list | awk 'NR > 1 {
        # Of several kinds, only the last is read.
        for (n = last = split($4, kinds, ","); n; n--)
            print $1, kinds[n], $2 == "in" && n == last ? "yes" : "no", $3 == "out" ? "yes" : "no"
    }' | sort >listed
    awk '/^# / { kind = $2 == "FORMATS" ? tolower($4) : "" }
        /^## / { read = /[Rr]ead/ ? "yes" : "no"; written = /written/ ? "yes" : "no" }
        kind && /^[*]/ { gsub(/[*]/, ""); for (n = split($0, names, ", "); n; n--) print names[n], kind, read, written }' \
        "$top/doc/man/rsets-formats.7.scd" | sort | diff listed -
}

@test "the pages and the messages ask for one dump of sacct" {
    printf '%s\n' 'JobID|State|Start|Elapsed|NCPUS' '1|COMPLETED|2026-03-02T10:00:00|01:00:00|1' >dump
    run -2 rmetrics --procs 1 --by user dump
    local columns page
    columns=$(grep -oE 'JobID,[A-Za-z,]+' <<<"$output")
    for page in slurm accounting recipes monitoring; do
        [ "$(grep -A3 '^SLURM_TIME_FORMAT=%s sacct -a -D -P --noconvert' "$top/doc/$page.md" |
            awk '$1 == "-o" { print $2 }' | paste -sd,)" = "$columns" ]
    done
}
