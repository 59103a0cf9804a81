#!/usr/bin/env bats
# rsimulate with lists of scenarios, another load, another machine, and resampled traces.
# shellcheck disable=SC2154  # helpers.bash sets top, and run sets stderr

load ../support/helpers
load ../support/cabling

setup() {
    common_setup
    cp "$top/doc/examples/trace.swf" .
    cat >slurm.conf <<'CONF'
GresTypes=gpu
NodeName=c[1-2] CPUs=4 RealMemory=1000
NodeName=g1 CPUs=8 RealMemory=1000 Gres=gpu:a100:2 Features=big
PartitionName=cpu Nodes=c[1-2] Default=YES
PartitionName=gpu Nodes=g1
CONF
}

# gpu_jobs N: so many jobs, submitted together, that each need all of a node like g1.
gpu_jobs() {
    jq -nc --argjson n "$1" 'range($n) | {rjob: 1, id: "\(. + 1)", submit: 0, runtime: 60, limit: 60,
        partition: "gpu", constraints: "big", nodes: 1, cores: 8, gpus: 2}'
}

# weeks DAYS USERS: a job a day from each user, named for its day, at a minute that is the user's.
weeks() {
    jq -nc --argjson days "$1" --argjson users "$2" 'range($days) as $d | range($users) as $u
        | {rjob: 1, id: "\($d * $users + $u)", user: "u\($u)", name: "\($d)", cores: 1, runtime: 10,
           submit: (1767571200 + $d * 86400 + $u * 60), machine: {cores: 4}}'
}

@test "lists give what the scenarios give one by one, on any number of CPUs" {
    local policy order load
    for policy in justbf fcfs; do
        for order in shortest arrival; do
            for load in 1 2.5; do
                rsimulate --policy $policy --order $order --load $load trace.swf
            done
        done
    done >each
    local all=(rsimulate --policy justbf --policy fcfs --order 'sjf,arrival' --load '1,2.5' trace.swf)
    same each <("${all[@]}")
    same <(rconvert --to csv each) <("${all[@]}" --to csv)
    need taskset
    same each <(taskset -c "$(taskset -pc $$ | sed 's/.* //; s/[-,].*//')" "${all[@]}")
}

@test "a long output keeps its order" {
    weeks 400 20 >trace
    same <(rsimulate trace && rsimulate --policy fcfs trace) <(rsimulate --policy easy,fcfs trace)
}

@test "an option is in the scenarios that it fits, and no other" {
    is 'policy=easy order=arrival predictor=last2 procs=512
policy=easy order=arrival predictor=top-percent quantile=0.5 procs=512
policy=justbf order=arrival predictor=last2 depth=2 procs=512
policy=justbf order=arrival predictor=top-percent depth=2 quantile=0.5 procs=512' \
        'rsimulate --policy easy,justbf --depth 2 --predictor last2 --predictor top-percent \
            --quantile 0.5 --procs 512 trace.swf 2>/dev/null | jq -r .scenario | uniq'
    fails 2 '--depth goes with --policy justbf' 'rsimulate --policy easy,fcfs --depth 2 trace.swf'
}

@test "faulty lists, too many replays and several scenarios as input or SWF are refused" {
    fails 2 '--order names shortest twice' 'rsimulate --order sjf,shortest trace.swf'
    fails 2 '--policy takes *not ""' 'rsimulate --policy easy, trace.swf'
    fails 2 '--load takes numbers from 0.001 to 1000*not "0"' 'rsimulate --load 1,0 trace.swf'
    fails 2 'more than 10000 replays' 'rsimulate --load 1,2 --repeat 5001 trace.swf'
    fails 2 'an SWF file holds one schedule' 'rsimulate --load 1,2 --to swf trace.swf'
    rsimulate --load 1,2 trace.swf >both
    fails 2 'both: the jobs are of several scenarios' 'rsimulate both'
}

@test "a warning that all replays have comes once" {
    weeks 1 2 | jq -c '.cores = 2 + 3 * (.id | tonumber)' >trace
    fails 0 'rsimulate: warning: rejected 1 of 2 jobs*' 'rsimulate --policy easy,fcfs --load 1,2 trace'
    weeks 28 9 | jq -c 'select(.user == "u0" or (.name | tonumber) < 7) | .cores = 5' >trace
    run -0 --separate-stderr rsimulate --policy easy,fcfs --repeat 6 trace
    [[ $stderr = 'rsimulate: warning: repeat 1: rejected '*$'\nrsimulate: warning: later repeats have like warnings' ]]
    [ "${#stderr_lines[@]}" = 2 ]
}

@test "a replay that fails is named, and leaves the output file as it was" {
    printf '{"rjob":1,"id":"%s","submit":%s,"runtime":1,"cores":1}\n' 1 0 2 1e14 >trace
    echo old >out
    fails 2 'policy=easy * load=0.001 procs=1: job 2 would run more than 9e15*' \
        'rsimulate --procs 1 --load 1,0.001,2 -o out trace'
    is old 'cat out'
}

# has_child PID: its first child is then in the file "child".
has_child() {
    ps -o pid= --ppid "$1" | awk 'NR == 1 { print $1 }' >child && [ -s child ]
}

is_gone() {
    [[ ! $(ps -o stat= -p "$1") = [^Z]* ]]
}

@test "a closed pipe or a killed child ends all the processes" {
    need ps
    local parent status=0
    # Names that do not compress make each replay's output too long for any pipe.
    head -c 3000000 /dev/urandom | base64 -w 3000 |
        jq -Rc '{rjob: 1, name: ., submit: 0, runtime: 1, cores: 1}' >trace
    mkfifo pipe
    rsimulate --procs 2000 --load 1,2,3 trace >pipe 3>&- &
    parent=$!
    exec 5<pipe
    read -r -n 1 <&5
    eventually has_child $parent
    exec 5<&-
    wait $parent || status=$?
    [ $status = 141 ]
    eventually is_gone "$(<child)"

    rsimulate --procs 2000 --load 1,2,3 trace >pipe 2>errors 3>&- &
    parent=$!
    exec 5<pipe
    read -r -n 1 <&5
    eventually has_child $parent
    kill -KILL "$(<child)"
    cat <&5 >/dev/null
    wait $parent || status=$?
    [ $status = 2 ]
    [[ $(<errors) = *'procs=2000: its process was ended by a signal (Killed)' ]]
}

@test "--load divides the gaps between submit times, and keeps other lengths" {
    printf '{"rjob":1,"submit":%s,"eligible":%s,"runtime":50,"cores":1}\n' 1000 1000 1130 1160 1262 1262 >trace
    is '[1000,1000,1000,1050]
[1100,1130,1130,1180]
[1202,1202,1202,1252]' "rsimulate --procs 1 --load 1.3 trace | jq -c '[.submit, .eligible, .start, .end]'"
    is '[0,0.25,0.5]' "jq -nc '(0, 0.5, 1) | {rjob: 1, submit: ., runtime: 1, cores: 1}' |
        rsimulate --procs 1 --load 2 | jq -sc 'map(.submit)'"
}

# calendar: g1 is down from 1000 to 2000, and all nodes are reserved from 4000 to 6000.
calendar() {
    printf '%s\n' 'NodeName|TimeStart|TimeEnd|State' 'g1|1767572200|1767573200|DOWN' >events
    printf '%s\n' 'Name|TRES|TimeStart|TimeEnd|Flags|NodeName' 'all|cpu=16|1767575200|1767577200||c[1-2],g1' >reservations
    gpu_jobs 4 | jq -c '.submit = 1767571200 + [0, 0, 1200, 4200][.id | tonumber - 1]
        | if .id == "2" then .reservation = "all" | .eligible = .submit + 4000 else . end' >trace
}

# starts OPTION...: on that calendar, for each scenario.
starts() {
    rsimulate --cluster slurm.conf --site events --site reservations --policy easy "$@" trace 2>errors |
        jq -s -c 'group_by(.scenario) | map(map(.start - 1767571200))'
}
export -f starts

@test "--load moves down time and reservations with the jobs" {
    calendar
    is '[[0,4000,2000,6000],[0,1000,500,1500]]' 'starts --load 1,4'
}

@test "added nodes have none of the model's down time, but stop with the whole cluster" {
    calendar
    is '[[0,4000,1200,6000]]' 'starts --add g1'
}

@test "added nodes lie under the model's switch" {
    echo TopologyPlugin=topology/tree >>slurm.conf
    printf '%s\n' 'SwitchName=a Nodes=c1' 'SwitchName=b Nodes=c2,g1' >topology.conf
    echo '{"rjob":1,"submit":0,"runtime":1,"limit":1,"nodes":2,"cores":8,"partition":"cpu"}' >trace
    is c1,c1+1 'rsimulate --cluster slurm.conf --add c1 trace | jq -r .hosts'
    is c2,c2+1 'rsimulate --cluster slurm.conf --add c2 trace | jq -r .hosts'
    # Here only the cables tell the switch, and a copy has none.
    printf '%s\n' 'n1 a' 'n2 b' 'a top' 'b top' | cabling >fabric
    echo '{rset: 1, nodes: [{hosts: "n[1-2]", shape: {children: [{type: core, count: 4}]}}]}' |
        rconvert --from yaml | runion - fabric >cabled
    is n2,n2+1 "jq -c 'del(.partition)' trace | rsimulate --cluster cabled --add n2 | jq -r .hosts"
}

@test "--add gives the schedule of a cluster that has the nodes" {
    gpu_jobs 8 >trace
    sed 's/=g1/=g[1-4]/' slurm.conf >larger.conf
    local times="jq -c '[.start, .machine]'"
    rsimulate --cluster slurm.conf --add '2*g1' --add g1 trace >added
    is "$(rsimulate --cluster larger.conf trace | eval "$times")" "$times added"
    is '[0,60]' "jq -sc 'map(.start) | unique' added"
    is '["g1","g1+1","g1+2","g1+3"]' "jq -sc 'map(.hosts) | unique' added"
    [[ $(jq -r .scenario added) = *' cluster=slurm.conf add=2*g1 add=g1' ]]
}

@test "added nodes have none of the model's faults" {
    rconvert --from yaml >cluster <<'SET'
rset: 1
nodes:
  - hosts: g1
    attrs: {available: false, partition: gpu, features: big}
    shape: {children: [{type: core, count: 8}, {type: gpu, count: 2}]}
    own: {"gpu:1": {usable: false}}
SET
    gpu_jobs 1 >trace
    is 'g1+1' 'rsimulate --cluster cluster --add g1 --remove g1 trace | jq -r .hosts'
    is rejected 'rsimulate --cluster cluster trace 2>/dev/null | jq -r .state'
}

@test "--add takes a new kind of node from a file" {
    gpu_jobs 4 >trace
    printf '%s\n' 'NodeName=h CPUs=16 RealMemory=1000 Gres=gpu:h100:4 Features=big' >new.conf
    fails 2 '--add new.conf: h: it is in no partition*' 'rsimulate --cluster slurm.conf --add new.conf trace'
    echo 'PartitionName=gpu Nodes=h' >>new.conf
    is '[[0,{"cores":48,"nodes":5,"gpus":10}]]' \
        "rsimulate --cluster slurm.conf --add '2*new.conf' trace | jq -sc 'map([.start, .machine]) | unique'"
}

@test "jobs that fit only removed nodes are rejected aloud" {
    gpu_jobs 2 >trace
    run -0 --separate-stderr rsimulate --cluster slurm.conf --remove g1 --remove c2 trace
    [[ $stderr = *'rejected 2 of 2 jobs, which can never fit this machine of 4 cores'* ]]
    [ "$(jq -r .state <<<"$output" | uniq)" = rejected ]
}

@test "a change of machine that cannot be made is an error" {
    local replay='rsimulate --cluster slurm.conf trace.swf'
    fails 2 '--add 2?g9: the cluster has no host g9, and there is no such file' "$replay --add '2*g9'"
    fails 2 '--add 0?g1: give a number from 1 up*' "$replay --add '0*g1'"
    fails 2 'at most 100000 nodes can be added' "$replay --add '50001*c[1-2]'"
    fails 2 '--remove: the cluster has no host c?3-4?' "$replay --remove 'c[1-4]'"
    fails 2 '--remove: no node is left' "$replay --remove 'c[1-2],g1'"
    fails 2 '--add goes with --cluster' 'rsimulate --add g1 trace.swf'
    fails 2 '--remove goes with --cluster' 'rsimulate --remove g1 trace.swf'
}

@test "--repeat gives each user one of their weeks in each week, and cuts a partial week" {
    weeks 24 30 >trace
    rsimulate --repeat 4 trace | jq -c '(.submit - 1767571200) as $t | (.name | tonumber) as $from
        | {repeat, user, id, week: ($t / 604800 | floor), from: ($from / 7 | floor),
           off: (($t - $from * 86400 - (.user[1:] | tonumber) * 60) % 604800)}' >drawn
    is '[0]' "jq -sc 'map(.off | fabs) | unique' drawn"
    is '[[0,7,1],[1,7,1],[2,7,1],[3,3,1]]' "jq -sc 'group_by([.repeat, .user, .week])
        | map([.[0].week, length, (map(.from) | unique | length)]) | unique' drawn"
    is '[[0,1,2],[0,1,2],[0,1,2],[0,1,2,3]]' "jq -sc 'group_by(.week) | map(map(.from) | unique)' drawn"
    is $((4 * 24 * 30)) "jq -s 'map([.repeat, .id]) | unique | length' drawn"
    # Users, weeks and repeats draw apart: by chance a third of 360 draws are of their own week.
    is true "jq -s 'map(select(.week < 3 and .week == .from)) | length / 7 | . > 90 and . < 150' drawn"
    is 4 "jq -s 'group_by(.repeat) | map(map(.from)) | unique | length' drawn"
}

@test "a repeat follows from the seed alone" {
    weeks 21 3 >trace
    local second="jq -c 'select(.repeat == 2) | [.id, .submit]'" drawn
    drawn=$(rsimulate --repeat 2 --seed 7 trace | eval "$second")
    is "$drawn"$'\n'"$drawn" "tac trace | rsimulate --policy fcfs,justbf --repeat 3 --seed 7 | $second"
    [ "$drawn" != "$(rsimulate --repeat 2 --seed 8 trace | eval "$second")" ]
    # A paper that states its seed can be checked with any later release.
    is '0@1 22@1 2@1' "rsimulate --repeat 1 --seed 7 trace | jq -rs 'map(.id)[:3] | join(\" \")'"
}

@test "--repeat leaves jobs from before a dump's period, and those of reservations, where they are" {
    weeks 15 2 | jq -c '.start = .submit' >trace
    echo '{"rjob":1,"id":"old","submit":1760659200,"start":1767571200,"runtime":5,"cores":1}
{"rjob":1,"id":"class","reservation":"r","submit":1767600000,"runtime":5,"cores":1}' >>trace
    is '[[32,[["old",1760659200],["class",1767600000]]]]' "rsimulate --repeat 5 trace | jq -sc 'group_by(.repeat)
        | map([length, map(select(.user == null) | [.id, .submit])]) | unique'"
}

@test "--repeat refuses a trace of less than two weeks" {
    weeks 13 1 >trace
    fails 2 '--repeat: trace: the jobs come within 12.0 days, and it takes two weeks*' 'rsimulate --repeat 2 trace'
}
