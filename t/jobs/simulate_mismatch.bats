#!/usr/bin/env bats
# A site's files that do not quite match its trace, its cluster or each other.

load ../support/helpers

setup() {
    common_setup
    export TZ=UTC
    conf
}

conf() {
    printf '%s\n' ClusterName=testcluster AccountingStorageEnforce=limits "$@" \
        'NodeName=n[1-4] CPUs=4' 'PartitionName=all Nodes=ALL Default=YES' >slurm.conf
}

# job MEMBERS: a job of one core and a minute, submitted on the second day of 1970.
job() {
    jq -nc "{rjob: 1, submit: 86400, runtime: 60, limit: 60, cores: 1, state: \"completed\"} + {$1}" >>trace
}

# waits [OPTION...]: of each job. Warnings go to the file said.
waits() {
    rsimulate --cluster slurm.conf --policy easy "$@" trace 2>said |
        jq -r 'select(.submit) | if .start then .start - .submit else .state end' | paste -sd ' '
}
export -f waits

# events CLUSTER|HOST...: each is down for the first hour of $day.
events() {
    local date=${day-1970-01-02}
    echo 'Cluster|NodeName|TimeStart|TimeEnd|State' >events
    printf "%s|${date}T00:00:00|${date}T01:00:00|DOWN\n" "$@" >>events
}

@test "an account's limits hold for users whom the associations lack, with fair share or without" {
    printf '%s\n' 'Account|User|Share|GrpTRES|MaxJobs|MaxWall' 'root||1|||' ' x||1|cpu=1||' \
        '  x|ann|1|||' ' y||1||1|10' '  y|ann|1||1|10' >assoc
    job 'user: "bob", account: "x"'
    job 'account: "x"'
    job 'user: "bob", account: "y"'
    job 'user: "bob", account: "y"'
    job 'user: "eve", account: "y"'
    job 'user: "eve", account: "y", limit: 660'
    is '0 60 0 60 0 rejected' 'waits --site assoc --order arrival'
    conf PriorityWeightFairshare=100
    is '0 60 0 60 0 rejected' 'waits --site assoc --order arrival'
}

@test "the root's group limits hold for an account that the associations lack" {
    printf '%s\n' 'Account|User|Share|GrpJobs' 'root||1|1' >assoc
    job 'user: "bob", account: "gone"'
    job 'user: "eve", account: "lost"'
    is '0 60' 'waits --site assoc'
}

@test "generic resources other than GPUs are listed, whether nodes or jobs have them" {
    conf GresTypes=gpu,nvme 'NodeName=g1 CPUs=4 Gres=gpu:2,nvme:1'
    job 'tres: "gres/fpga:u50=1,gres/gpumem=1G"'
    is 0 waits
    is 'GRES nvme GRES fpga' 'grep -o "GRES [a-z]*" said | paste -sd " "'
}

@test "events on unknown hosts are listed, but not those on removed hosts" {
    job ''
    events 'testcluster|n1.example.org' 'testcluster|n[3-6]'
    is 0 'waits --site events --remove n4'
    grep -E 'not honoured: .*events on hosts that the cluster lacks \(n[^ ]* and 2 more\)' said
}

@test "a warning says that no event or reservation lies in the trace's period" {
    job 'cores: 16'
    events 'testcluster|n1'
    is 3600 'waits --site events'
    is 0 'grep -c "period\|lacks" said || true'
    day=1971-01-02 events 'testcluster|n1'
    echo 'ReservationName=r StartTime=1970-01-01T01:00:00 EndTime=1970-01-01T02:00:00 Nodes=n1' >resv
    is 0 'waits --site events --site resv'
    grep -F "none of the site's events lies in the period" said
    grep -F "none of the site's reservations lies in the period" said
}

@test "a table with only other clusters' rows is refused, but not one that cuts the name short" {
    job 'cores: 16'
    events 'other|n1'
    fails 2 '*cluster other, and none of ClusterName=testcluster*' 'rsimulate --cluster slurm.conf --site events trace'
    events 'x|n1' 'y|n1'
    fails 2 '*cluster x, and none of ClusterName=testcluster*' 'rsimulate --cluster slurm.conf --site events trace'
    printf '%10s %8s %19s %19s\n' Cluster NodeName TimeStart TimeEnd \
        ---------- -------- ------------------- ------------------- \
        testclust+ n1 1970-01-02T00:00:00 1970-01-02T01:00:00 >events
    is 3600 'waits --site events'
}

@test "a tree without its file, and QOS without columns of limits, are listed with their cause" {
    conf TopologyPlugin=topology/tree
    printf '%s\n' 'Name|Priority' 'normal|0' >qos
    job ''
    is 0 'waits --site qos'
    grep -F 'switches, without a topology.conf' said
    grep -F 'the limits of QOS, whose table has no column of limits' said
}

@test "an event's reason may span lines, but a row that is cut off does not swallow the next" {
    job 'cores: 16'
    printf '%s\n' 'NodeName|TimeStart|TimeEnd|Reason|User' 'n1|86400|86500|NHC:' 'disk' 'is full|root' \
        'n2|86500|86600|fan|root' >events
    is 200 'waits --site events'
    sed -i '/is full/d' events
    fails 2 '*events:2:1: this row does not have*' 'rsimulate --cluster slurm.conf --site events trace'
}
