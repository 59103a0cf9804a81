# A recorded tree of many files: rsample looks their paths up again only when a name has changed.
# shellcheck disable=SC2154  # the loaded files set the variables
load ../support/helpers
load sampled_node

cpus=sys/devices/system/cpu

setup() {
    common_setup
    local cpu
    mkdir -p first/$cpus/{cpu,cpufreq/policy}{0..39}
    for cpu in {0..39}; do
        echo 1 >"first/$cpus/cpufreq/policy$cpu/scaling_cur_freq"
        ln -s "../cpufreq/policy$cpu" "first/$cpus/cpu$cpu/cpufreq"
    done
    ln -s first tree
    cp -a first second
    echo 2 >second/$cpus/cpufreq/policy7/scaling_cur_freq
}

teardown() {
    [ -z "${sampler-}" ] || { kill -KILL "$sampler" && wait "$sampler"; } 2>/dev/null || true
}

# after COMMAND...: runs it while the sampler waits for room in its pipe, and notes the clock of
# thread 7 in the 55th sample. The pipe holds fewer, and the 61st looks for new devices.
after() {
    [ "$(getconf PAGESIZE)" = 4096 ] || skip "a pipe holds too many samples here"
    mkfifo lines
    rsample --root tree --host "$(printf '%04000d' 0)" --interval 0 --count 55 >lines 3>&- &
    sampler=$!
    exec 8<lines
    read -r -t "$patience" -u 8 _
    read -r -t "$patience" -u 8 _
    "$@"
    tail -n 1 <&8 | jq '.metrics.cpu_frequency.values["pu@7"]' >clock
    wait "$sampler"
    sampler=
}

# exchange PATH: puts the second tree's in the place of the first's, which is kept.
exchange() {
    mv "first/$1" old
    mv "second/$1" "first/$1"
}

@test "a file that is written in place is read anew" {
    after cp {second,first}/$cpus/cpufreq/policy7/scaling_cur_freq
    is 2000 'cat clock'
}

@test "a file that is replaced is followed" {
    after mv {second,first}/$cpus/cpufreq/policy7/scaling_cur_freq
    is 2000 'cat clock'
}

@test "a file that is removed gives null" {
    after rm first/$cpus/cpufreq/policy7/scaling_cur_freq
    is null 'cat clock'
}

@test "a folder that only a link names is followed" {
    after exchange $cpus/cpufreq
    is 2000 'cat clock'
}

@test "a thread's link that is turned is followed" {
    after ln -sfn "$PWD/second/$cpus/cpufreq/policy7" first/$cpus/cpu7/cpufreq
    is 2000 'cat clock'
}

@test "a link to the tree that is turned is followed" {
    after ln -sfn second tree
    is 2000 'cat clock'
}

@test "paths that stay as they are get looked up for the first sample alone" {
    need strace
    strace -o calls true || skip "strace may not trace here"
    [[ $(stat -f -c %T . / | paste -sd ' ') =~ ^((ext2/ext3|xfs|btrfs|tmpfs|overlayfs) ?){2}$ ]] ||
        skip "the file system may be another machine's"
    # The leak checker does not work under strace.
    ASAN_OPTIONS=detect_leaks=0 strace -o calls rsample --root tree --interval 0 --count 20 >samples.json
    if grep -qE '^inotify.* = -1' calls; then
        skip "inotify is refused here"
    fi
    is 800000 "jq -s '[.[].metrics.cpu_frequency.values[]] | add' samples.json"
    is 1 "grep -c 'stat.*cpu7/cpufreq/scaling_cur_freq' calls"
}
