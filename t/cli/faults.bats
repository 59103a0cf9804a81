#!/usr/bin/env bats
# What the machine does to a command: kills, full disks, closed streams, and memory that runs out.
# The plain workings of -o and --append are in output.bats.
# shellcheck disable=SC2154  # helpers.bash sets these variables
load ../support/helpers

kinds=(sets jobs samples)

setup() {
    common_setup
    cp -r "$top"/doc/examples/. .
    rsplit --by node cluster.yaml >sets
    rconvert sacct.txt >./jobs
    head -n 20 samples.json | rconvert >samples
    mkdir dir
}

need_tracing() {
    need strace
    strace -o /dev/null true 2>/dev/null || skip "processes cannot be traced here"
    # The leak checker is a tracer itself.
    export ASAN_OPTIONS=${ASAN_OPTIONS:+$ASAN_OPTIONS:}detect_leaks=0
}

# at CALL ACTION COMMAND...: runs it with strace's action at the first such system call.
at() {
    strace -o /dev/null -e "inject=$1:$2:when=1" "${@:3}"
}

# A command for each kind of writer, which reads no standard input.
writers() {
    cat <<'END'
rconvert sets
rconvert jobs
rconvert samples
rconvert --to swf jobs
rconvert --to prometheus samples
rconvert -z sets
rdiscover -i 'core:2 pu:1'
rfilter type:core sets
runion sets
rintersect sets sets
rsubtract sets sets
rsplit --by node sets
rannotate --set a=1 sets
ralloc core=1 cluster.yaml
rls sets
rmetrics sets
rmetrics --html trace.swf
rmetrics samples
rsimulate trace.swf
rpredict --backtest trace.swf
rusage --by user trace.swf
rsample --sources load
END
}

@test "kill -9 at any step of -o leaves the old file or the new one" {
    need_tracing
    for kind in "${kinds[@]}"; do
        for call in fchmod write fsync linkat /^rename; do
            echo old >dir/out
            run -137 at "$call" signal=KILL rconvert "$kind" -o dir/out
            is old 'cat dir/out'
        done
        run -137 strace -o /dev/null -e inject=fsync:signal=KILL:when=2 rconvert "$kind" -o dir/out
        cmp "$kind" dir/out
    done
}

@test "kill -9 at any step of --append leaves whole records, and no lock" {
    need_tracing
    for kind in "${kinds[@]}"; do
        for log in "$kind.log" "$kind.log.zst"; do
            rconvert "$kind" -o "$log"
            for call in flock write fsync; do
                run -137 at "$call" signal=KILL rconvert "$kind" --append -o "$log"
            done
            silent "rconvert $kind --append -o $log"
            cat "$kind" "$kind" "$kind" | cmp - <(rconvert "$log")
        done
    done
}

@test "a record that a kill cut short is never read as whole, and the next --append goes on after it" {
    for kind in "${kinds[@]}"; do
        for log in "$kind.log" "$kind.log.zst"; do
            rconvert "$kind" --append -o "$log"
            truncate -s -9 "$log"
            fails 2 'cut off' "rconvert $log"
            silent "rconvert $kind --append -o $log"
            fails 2 "$log" "rconvert $log >read"
            { head -n -1 "$kind" && cat "$kind"; } | same - read
        done
    done
}

@test "an error from the disk at any step is exit 2, and leaves the old file alone in its folder" {
    need_tracing
    export -f at
    for kind in "${kinds[@]}"; do
        cp "$kind" dir/out
        for call in write fsync /^rename; do
            fails 2 'dir/out: Input/output error' "at $call error=EIO rconvert $kind $kind -o dir/out"
        done
        for call in flock write fsync; do
            fails 2 'dir/out: Input/output error' "at $call error=EIO rconvert $kind --append -o dir/out"
        done
        cmp "$kind" dir/out
        is out 'ls -A dir'
    done
}

@test "every writer reports a full device" {
    [ -c /dev/full ] || skip "there is no /dev/full"
    while read -r command; do
        fails 2 'standard output: No space left' "$command >/dev/full"
    done < <(writers)
}

@test "every writer keeps the old file when it may not write a byte" {
    echo old >dir/out
    while read -r command; do
        fails 2 'dir/out: File too large' "ulimit -f 0; $command -o dir/out"
        is $'out\nold' 'ls -A dir; cat dir/out'
    done < <(writers)
}

@test "a file system that fills in mid-write keeps the old file" {
    need unshare
    unshare -rm mount -t tmpfs none dir 2>/dev/null || skip "no file system can be mounted here"
    for kind in "${kinds[@]}"; do
        for _ in {1..400}; do echo "$kind"; done | xargs cat >many
        is $'2\n2\nout' "unshare -rm bash -c '
            mount -t tmpfs -o size=256k none dir && head -n 1 $kind >dir/out || exit
            for how in \"\" --append; do
                rconvert many -o dir/out \$how 2>err
                echo \$?
                grep -q \"dir/out: No space left\" err || exit
                rconvert dir/out >/dev/null || exit
            done
            head -n 1 $kind | cmp - <(head -n 1 dir/out) && ls -A dir'"
    done
}

@test "every writer dies quietly of a closed pipe, even if its parent ignores that signal" {
    mkfifo pipe
    # shellcheck disable=SC2094  # the reading end is there only so that the other can be opened
    exec 7<>pipe 8>pipe 7<&-
    while read -r command; do
        is 141 "trap '' PIPE; $command >&8; echo \$?"
    done < <(writers)
}

@test "every writer reports a closed standard output, and needs none for -o" {
    while read -r command; do
        fails 2 'standard output: Bad file descriptor' "$command >&-"
        silent "$command -o out <&- >&- 2>&- && test -s out && rm out"
    done < <(writers)
}

@test "a closed standard input is an error, not an empty input" {
    fails 2 'stdin: Bad file descriptor' 'rls --allow-empty <&-'
    fails 2 'stdin: Bad file descriptor' 'rintersect --allow-empty - sets <&-'
    fails 2 'stdin: Bad file descriptor' 'rconvert sets - -o out <&-'
}

@test "with standard error closed, a warning does not land in the output file" {
    { echo 'srun: job 7 queued' && cat sets; } >noisy
    rconvert sets - -o out <noisy 2>&-
    cat sets sets | cmp - out
    cp sets log
    rconvert --append -o log <noisy 2>&-
    cat sets sets | cmp - log
}

@test "a read-only folder or file is named, and left as it was" {
    local user=''
    if [ "$(id -u)" = 0 ]; then
        need setpriv
        user='setpriv --bounding-set=-all --inh-caps=-all'
        $user true || skip "root cannot give up its powers here"
    fi
    echo old | tee dir/out >locked
    chmod a-w dir locked
    for kind in "${kinds[@]}"; do
        for target in dir/out dir/new 'dir/new --append' locked 'locked --append'; do
            fails 2 "rconvert: ${target% *}: Permission denied" "$user rconvert $kind -o $target"
        done
    done
    chmod u+w dir
    is $'out\nold\nold' 'ls -A dir; cat dir/out locked'
}

@test "-o keeps a link, a pipe, a device and a mode for every kind of record" {
    mkfifo pipe
    ln -s dir/out link
    ln -s /dev/null null
    for kind in "${kinds[@]}"; do
        for how in '' --append; do
            : >dir/out
            chmod 604 dir/out
            silent "rconvert $kind -o link $how && same $kind dir/out"
            silent "rconvert $kind -o pipe $how & cmp $kind pipe && wait \$!"
            silent "rconvert $kind -o null $how"
            is $'symbolic link\nfifo\nsymbolic link\n604' 'stat -c %F link pipe null; stat -c %a dir/out'
        done
    done
}

@test "--append to a pipe whose reader has gone ends, and does not wait for ever" {
    mkfifo pipe
    echo 'n[1-900000]' >many
    is $'n1\n141' 'timeout 60 rls --expand many --append -o pipe & head -n 1 pipe; wait $!; echo $?'
}

@test "-o refuses a folder and a loop of links" {
    ln -s loop loop
    for how in '' --append; do
        fails 2 'dir: Is a directory' "rconvert sets -o dir $how"
        fails 2 'loop: Too many levels' "rconvert sets -o loop $how"
    done
}

@test "a file that root replaces keeps its owner" {
    touch out
    chown 1:2 out 2>/dev/null || skip "this needs root"
    is 1:2 'rconvert jobs -o out && stat -c %u:%g out'
    same jobs out
}

@test "a command that is run inherits its signals, but for SIGXFSZ, and its closed streams" {
    env --default-signal true 2>/dev/null || skip "env cannot set signals"
    local show='grep -E ^Sig[BI] /proc/self/status' some=PIPE,TERM,CHLD,HUP,USR1 runner parent
    rdiscover --bound -o here
    cp here pool
    for runner in 'rbind --set here' 'ralloc pu=1 here' 'ralloc pu=1 --pool pool'; do
        for parent in '' "--ignore-signal=$some" "--block-signal=$some"; do
            is "$(bash -c "env --default-signal $parent $show")" \
                "env --default-signal $parent env --ignore-signal=XFSZ $runner -- $show"
        done
        silent "$runner -- test ! -e /proc/self/fd/0 <&-"
    done
}

# Standard input lists the commands.
starve() {
    need cc python3
    [ -z "${RSETS_TEST_SANITIZED:-}" ] || skip "the sanitizers have their own allocator"
    cc -shared -fPIC -o allocator.so "$top/t/mocks/allocator.c"
    python3 "$top/t/cli/starve.py" "$PWD/allocator.so"
}

@test "a failed allocation gives exit 2 or the right answer: sets" {
    rconvert -z sets >sets.zst
    rconvert --to sys-sage cluster.yaml >sage.xml
    starve <<'END'
rconvert sets.zst -z -o out
rconvert sets --append -o out
rconvert --to yaml cluster.yaml -o out
rconvert sage.xml --to jgf -o out
rconvert scontrol-nodes.txt --to slurm.conf -o out
rfilter 'partition~^(g|x)p+u$' sets -o out
rfilter --jq '.host == "gpu1"' sets -o out
runion sets -o out
rsubtract cluster.yaml sets -o out
rsplit --each core=2 cluster.yaml -o out
rannotate --table assets.csv cluster.yaml -o out
ralloc core=3 cluster.yaml -o out
rcompare --outliers cluster.yaml
rvalidate sets
rls --tree fabric.yaml
rmetrics sets -o out
END
}

@test "a failed allocation gives exit 2 or the right answer: hardware" {
    cp "$fixtures/gpu-node.xml" .
    rconvert gpu-node.xml >node
    starve <<'END'
rdiscover -i 'pack:2 numa:1 core:2 pu:2' -o out
rdiscover -i gpu-node.xml -o out
rconvert node --to hwloc -o out
END
}

@test "a failed allocation gives exit 2 or the right answer: jobs and samples" {
    starve <<'END'
rconvert sacct.txt -o out
rconvert jobs --to swf -o out
rmetrics --by day --json jobs -o out
rmetrics --html trace.swf -o out
rsimulate trace.swf -o out
rpredict --backtest trace.swf -o out
rusage --by user trace.swf -o out
rconvert --rates samples -o out
rconvert meminfo.csv --to prometheus -o out
rmetrics samples --jobs sampled-jobs.json --json -o out
END
}
