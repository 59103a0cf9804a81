# A replay keeps a few MiB of jobs in memory, and the rest in temporary files. Large jobs get there soon.
load ../support/helpers

# Turns lines of "ID SUBMIT RUN CORES" into jobs, each with an unknown member of $1 bytes.
jobs_of() {
    awk -v bytes="$1" 'BEGIN { for (pad = "x"; length(pad) < bytes;) pad = pad pad }
        { printf "{\"rjob\":1,\"id\":\"%s\",\"submit\":%d,\"runtime\":%d,\"cores\":%d,\"pad\":\"%s%s\"}\n",
              $1, $2, $3, $4, $1, pad }'
}

# Prints "ID START" for each job, and fails if one has another's member.
starts() {
    cut -c1-400 | sed -E 's/.*"id":"([0-9]+)".*"start":([0-9]+).*"pad":"([0-9]+).*/\1 \2 \3/' |
        awk '$1 != $3 { exit 1 } { print $1, $2 }'
}
export -f jobs_of starts

setup() {
    common_setup
    mkdir tmp
    export TMPDIR=$PWD/tmp
}

# On two processors one narrow job always runs, so under aggressive the wide ones wait for them all.
starving() {
    awk -v count="$1" 'BEGIN { for (i = 0; i < count; i++) {
        print 2 * i, 10 * i, 15, 1
        if (i % 1000 == 1) print 2 * i + 1, 10 * i, 1, 2 } }'
}

@test "a large trace in no order is replayed in submit order, and equal times keep the input's" {
    awk 'BEGIN { for (i = 0; i < 1000; i++) print i, i * 7919 % 331, 5, 1 }' >list
    sort -s -n -k2,2 list | awk '{ print $1, 5 * (NR - 1) }' >expected
    sed -n '1,400p' list | jobs_of 32768 >first.json
    silent 'sed 1,400d list | jobs_of 32768 | rsimulate --procs 1 first.json - | starts >got'
    same expected got
    silent 'ls -A tmp'
}

@test "jobs that overtake a starving one are written after it, and do not wait in memory" {
    need /usr/bin/time
    starving 4000 >list
    awk '{ print $1, $4 == 1 ? $2 : 40005 + wide++ }' list >expected
    silent 'jobs_of 32768 <list | /usr/bin/time -f %M -o peak rsimulate --procs 2 --policy aggressive |
        starts >got'
    same expected got
    # The jobs are 125 MiB. The sanitizer keeps freed memory.
    [ -n "${ASAN_OPTIONS-}" ] || (($(<peak) < 90 * 1024))
}

@test "a small trace needs no temporary file" {
    starving 3000 | jobs_of 1 >small.json
    is '3 30005' 'TMPDIR=missing rsimulate --procs 2 --policy aggressive small.json | starts | grep "^3 "'
}

@test "a temporary file that cannot be made or written is an error, and the output is kept" {
    starving 700 | jobs_of 32768 >large.json
    echo old >out
    fails 2 'cannot create a temporary file in missing: No such file or directory; set TMPDIR' \
        'TMPDIR=missing rsimulate --procs 2 -o out large.json'
    fails 2 "cannot write a temporary file in $TMPDIR: File too large" \
        'ulimit -f 1024; rsimulate --procs 2 -o out large.json'
    is old 'cat out; ls -A tmp'
    fails 2 'standard output' 'rsimulate --procs 2 <large.json >&-'
}

@test "a fault at the end of the input leaves the output empty" {
    { echo '; MaxProcs: 2' && seq 5000 | sed 's/.*/& & -1 1 1 -1 -1 1 1 -1 1 1 1 1 1 1 -1 -1/'; } >good.swf
    is 5000 'rsimulate good.swf | wc -l'
    fails 2 ':5002' '{ cat good.swf; echo 5001 x; } | rsimulate >out'
    [ ! -s out ]
}

@test "thousands of different requests, of which most are over, each get their own memory" {
    need jq
    echo '{"rset":1,"nodes":[{"hosts":"n1","shape":{"children":[{"type":"core","count":4},
        {"type":"memory","size":10000000}]}}]}' >node.json
    # No two fit the node together, and the first waits for its time while the others pass.
    seq 0 5999 | awk '{ printf "{\"rjob\":1,\"submit\":%d,\"eligible\":%d,\"runtime\":10,\"cores\":1,\"memory\":%d}\n",
        9 * $1, $1 ? 9 * $1 : 70000, 6000000 + $1 }' >jobs.json
    { echo 70000 6000000 && seq 5999 | awk '{ print 10 * $1 - 1, 6000000 + $1 }'; } >expected
    rsimulate --cluster node.json jobs.json | jq -r '"\(.start) \(.memory)"' | same - expected
}
