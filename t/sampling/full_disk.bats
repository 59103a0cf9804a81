# The sampler and its hooks on a disk that fills. A limit on the size of files, which can be lifted
# while the sampler runs, stands for a quota; a small tmpfs is the disk.
# shellcheck disable=SC2016  # the inner shells expand their own variables
# shellcheck disable=SC2154  # the loaded files set the variables
load ../support/helpers
load sampled_node

setup() {
    common_setup
    record_node tree
    set_load tree 1
}

teardown() {
    [ -z "${sampler-}" ] || kill -KILL "$sampler" 2>/dev/null || true
    [ -z "${holder-}" ] || kill "$holder"
}

# Makes $disk a file system of 16 pages, mounted in a namespace of its own.
small_disk() {
    [ "$(getconf PAGESIZE)" = 4096 ] || skip "a larger page takes too long to fill"
    mkdir disk
    unshare -m mount -t tmpfs none disk 2>/dev/null || skip "mount namespaces are not allowed here"
    unshare -m sh -ec 'mount -t tmpfs -o nr_blocks=16 none disk; touch mounted; exec sleep 900' 3>&- &
    holder=$!
    eventually test -e mounted
    disk=/proc/$holder/root$PWD/disk
}

fill_disk() {
    cat /dev/zero >"$disk/filler" 2>/dev/null || true
}

bytes_read() {
    awk '/^rchar/ { print $2 }' "/proc/$sampler/io"
}

has_read() {
    (($(bytes_read) > $1))
}

waits() {
    awk '/^voluntary_ctxt_switches/ { print $2 }' "/proc/$sampler/status"
}

has_waited() {
    (($(waits) > $1))
}

# Lets the sampler take some more samples. It waits once for each.
sample_on() {
    eventually has_waited $(($(waits) + 30))
}

start_sampler() {
    rsample --root tree --host n1 --sources load --interval 0.01 --append -o "$1" 2>notes 3>&- &
    sampler=$!
}

@test "a sampler says once that the disk is full, and writes what it kept when there is room" {
    small_disk
    start_sampler "$disk/samples.json.zst"
    eventually test -s "$disk/samples.json.zst"
    fill_disk
    eventually test -s notes
    set_load tree 2
    sample_on
    set_load tree 3
    sample_on
    rm "$disk/filler"
    eventually sh -c 'rconvert "$0" | grep -F "\"node\":3"' "$disk/samples.json.zst"
    kill "$sampler"
    wait "$sampler"
    is $'1\n2\n3' "rconvert $disk/samples.json.zst | jq '.metrics.load.values[]' | uniq"
    is true "rconvert $disk/samples.json.zst | jq -s 'map(.time) | . == unique'"
    [[ $(<notes) = 'rsample: warning: '*': No space left on device; samples wait in memory until there is room' ]]
    is 1 'wc -l <notes'
}

@test "a sampler that ends with no room counts what is lost, and exits 2" {
    run -2 bash -c 'ulimit -f 0; exec rsample --root tree --count 3 --interval 0.01 --append -o samples.json'
    [[ ${#lines[@]} = 2 && ${lines[1]} = *'File too large; samples lost: 3' ]]
}

@test "a long wait keeps samples from all of its time, in bounded memory" {
    need prlimit
    (ulimit -S -f 0 && exec rsample --root tree --host "$(printf 'n%.0s' {1..60})" --job "$(printf 'j%.0s' {1..4000})" \
        --sources load --interval 0.0001 --append -o samples.json) 2> >(cat >notes) 3>&- &
    sampler=$!
    eventually test -s notes
    set_load tree 2
    # Each sample reads 16 bytes, and takes 4 KiB.
    eventually has_read $(($(bytes_read) + 16 * 10000))
    kill -STOP "$sampler"
    prlimit --pid "$sampler" --fsize=unlimited
    kill "$sampler"
    kill -CONT "$sampler"
    status=0
    wait "$sampler" || status=$?
    [ "$status" = 2 ]
    eventually grep 'samples lost while the disk was full: [1-9]' notes
    is $'1\n2' "jq '.metrics.load.values[]' samples.json | uniq"
    (($(wc -c <samples.json) < 9 << 20))
}

@test "a sampler still ends on a failure that room would not mend" {
    fails 2 'No such file or directory' 'rsample --root tree --interval 0.01 --append -o absent/samples.json'
}

# hook NAME: for job 41, with its files in $disk.
hook() {
    env -i RSETS_SYSLOG=no RSETS_HOOKS_CONF=/dev/null "RSETS_BINDIR=$(dirname "$(command -v rsample)")" "RSETS_SAMPLES=$disk" \
        RSETS_ROOT=tree RSETS_INPUT=tree RSETS_INTERVAL=0.05 "RSETS_TIMEOUT=$patience" ${ASAN_OPTIONS:+"ASAN_OPTIONS=$ASAN_OPTIONS"} \
        SLURMD_NODENAME=n7 SLURM_JOB_ID=41 SLURM_NODELIST=n7 SLURM_JOB_CPUS_PER_NODE=8 \
        "SLURM_SCRIPT_CONTEXT=${1%ue}_slurmd" "$top/doc/examples/hooks/sample-$1" 3>&-
}

@test "a job keeps its footprint through a full disk that holds the sampler's notes too" {
    need flock setsid
    small_disk
    hook prologue
    sampler=$(<"$disk/41.n7.pid")
    fill_disk
    sample_on
    set_load tree 9
    sample_on
    set_load tree 1
    sample_on
    [ ! -s "$disk/41.n7.notes" ]
    rconvert "$disk/41.n7.json.zst" >written
    is 1 "jq '.metrics.load.values[]' written | uniq"
    rm "$disk/filler"
    hook epilogue
    is 9 "jq '.jobs[0].footprint[] | select(.metric == \"load\").max' $disk/41.n7.footprint.json"
}

@test "a job that starts on a full disk is told why it is not sampled" {
    need flock setsid
    small_disk
    fill_disk
    run -0 hook prologue
    [[ $output = 'job 41 not sampled: '*'No space left on device' ]]
    rm "$disk/filler"
    hook prologue
    sampler=$(<"$disk/41.n7.pid")
    hook epilogue
    is 41 "jq -r '.jobs[].job' $disk/41.n7.footprint.json"
}

@test "a torn last sample does not cost the job its footprint" {
    need flock setsid
    disk=$PWD/samples
    hook prologue
    sampler=$(<samples/41.n7.pid)
    eventually sh -c '[ "$(rconvert samples/41.n7.json.zst | wc -l)" -ge 4 ]'
    kill "$sampler"
    flock samples/41.n7.lock true
    count=$(rconvert samples/41.n7.json.zst | wc -l)
    truncate -s -20 samples/41.n7.json.zst
    run -0 hook epilogue
    [[ $output = 'job 41: rmetrics: '*41.n7.json.zst* ]]
    is "41 $((count - 1))" "jq -r '\"\(.jobs[0].job) \(.samples)\"' samples/41.n7.footprint.json"
}
