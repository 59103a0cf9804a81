#!/usr/bin/env bats
# A replay of what a site's dumps really hold: jobs without limits, missing columns, several clusters.

load ../support/helpers

setup() {
    common_setup
    export TZ=UTC
    conf
}

conf() {
    printf '%s\n' ClusterName=test 'NodeName=n[1-2] CPUs=4' 'PartitionName=p Nodes=ALL Default=YES' "$@" >slurm.conf
}

# job ID MEMBERS: a job of one node and an hour, unless the members say otherwise.
job() {
    jq -nc "{rjob: 1, id: \"$1\", submit: 0, runtime: 3600, cores: 4, nodes: 1, state: \"completed\"} + {${2-}}" >>trace
}

# starts [OPTION...]: when each job starts. Warnings go to the file said.
starts() {
    rsimulate --cluster slurm.conf "$@" trace 2>said | jq -r .start | paste -sd ' '
}
export -f starts

# reservation FLAGS FROM TO: scontrol's lines for one of n1.
reservation() {
    printf '%s\n' "ReservationName=r StartTime=1970-$2:00:00 EndTime=1970-$3:00:00" "   Nodes=n1 Flags=$1" >shown
}

@test "Slurm's backfill does not foresee the end of a job without a limit" {
    job 1
    job 2 'submit: 10, nodes: 2, cores: 8'
    job 3 'submit: 20, runtime: 9000'
    is '0 9030 30' starts
    is '0 3600 7200' 'starts --predictor exact'
}

@test "a job without a limit does not wait for a reservation that is months away" {
    reservation MAINT 06-01T00 06-02T00
    job 1 'nodes: 2, cores: 8'
    is 0 'starts --site shown'
}

@test "jobs of another cluster among the site's own are refused" {
    job 1 'cluster: "other"'
    is 0 starts
    job 2 'cluster: "test"'
    fails 2 '*jobs of the cluster other among those of test; run sacct -M test*' 'rsimulate --cluster slurm.conf trace'
}

@test "a reservation that has shrunk had its former nodes until then" {
    reservation MAINT 01-02T00 01-02T09
    printf '%s\n' 'Name|TimeStart|TimeEnd|NodeName|Flags' \
        'r|1970-01-02T00:00:00|1970-01-02T02:00:00|n[1-2]|MAINT' \
        'r|1970-01-02T02:00:00|1970-01-02T09:00:00|n1|MAINT' >past
    job 1 'submit: 86400, limit: 3600'
    is 93600 'starts --site shown --site past'
}

@test "a dump without time limits or reservations is said to lack them" {
    conf 'PartitionName=q Nodes=ALL MaxTime=120'
    reservation SPEC_NODES 01-02T00 01-02T09
    job 1 'partition: "q", hosts: "n1"'
    is 0 'starts --site shown'
    grep -F "the jobs' own time limits, without sacct's Timelimit" said
    grep -F 'jobs in reservations, if the dump lacks' said
    rm trace
    job 1 'partition: "q", hosts: "n1", limit: 3600, reservation: "r"'
    is 86400 'starts --site shown'
    is 0 'grep -c "Timelimit\|jobs in reservations" said || true'
}

@test "missing associations are listed once, also where only limits need them" {
    conf PriorityWeightFairshare=1
    job 1 'user: "ann"'
    is 0 starts
    is 1 'grep -o "the shares" said | wc -l'
    conf AccountingStorageEnforce=limits
    printf '%s\n' 'Account|User|Partition|MaxJobs' 'root|ann||1' >assoc
    is 0 'starts --site assoc'
    grep -F 'jobs whose User and Account are in no list of associations' said
}

@test "the number that Slurm 22.05's JSON has for a reservation is not its name" {
    jq -n '{meta: {plugin: {type: "openapi/dbv0.0.38"}}, jobs: [0, 3806331392, "r"] | to_entries | map(
        {job_id: (.key + 1), reservation: {name: .value}, state: {current: "COMPLETED"}, nodes: "n1",
         time: {submission: 10, start: 10, end: 20, elapsed: 10}})}' >sacct.json
    is 'null null r' "rconvert sacct.json | jq -r .reservation | paste -sd ' '"
}

@test "a reservation of all nodes has each of the cluster's, and those that are added" {
    job 1 'limit: 3600'
    reservation MAINT,ALL_NODES 01-01T00 01-01T02
    is 7200 'starts --site shown'
    reservation MAINT 01-01T00 01-01T02
    sed -i s/=n1/=ALL/ shown
    is 7200 'starts --site shown'
    is 7200 'starts --site shown --add "1*n1"'
    fails 2 'PART_NODES names no hosts' 'sed s/MAINT/PART_NODES/ shown | rsimulate --cluster slurm.conf --site - trace'
}

@test "a site's file that stops within a record is refused" {
    job 1
    printf 'ReservationName=r StartTime=1970-01-01T00:00:00 EndTime=1970-01-02T00:00:00\n   Nodes=n1' >shown
    printf 'Configuration data as of 2026-03-01T10:00:00\nPriorityWeightAge       = 10' >config
    printf '%s\n%s\n%s' 'Name Priority MaxWall ' '---- -------- ------- ' '   a        1 ' >aligned
    for file in shown config aligned; do
        fails 2 "$file:*cut off" "rsimulate --cluster slurm.conf --site $file trace"
        echo >>$file
        is 0 "starts --site $file"
    done
}

@test "a partition's UNLIMITED lifts the cluster's limit on memory" {
    conf MaxMemPerNode=100 'NodeName=m1 CPUs=4 RealMemory=9000' 'PartitionName=big Nodes=m1 MaxMemPerNode=UNLIMITED'
    job 1 'memory: 1e9, partition: "big"'
    job 2 'memory: 1e9, cores: 1'
    is '0 null' starts
}

@test "the UNLIMITED that scontrol shows for a partition leaves the cluster's limit on memory" {
    conf MaxMemPerNode=100 'NodeName=m1 CPUs=4 RealMemory=9000' 'PartitionName=big Nodes=m1 TotalCPUs=4 MaxMemPerNode=UNLIMITED'
    job 1 'memory: 1e9, partition: "big"'
    job 2 'memory: 1e6, partition: "big"'
    is 'null 0' starts
}

@test "a user with a limit on one resource inherits the account's on another" {
    conf AccountingStorageEnforce=limits
    printf '%s\n' 'Account|User|Partition|MaxTRES' 'lab|||cpu=1,node=1' 'lab|ann||cpu=8' >assoc
    job 1 'user: "ann", account: "lab"'
    job 2 'user: "ann", account: "lab", nodes: 2, cores: 8'
    is '0 null' 'starts --site assoc'
}

@test "a tree of accounts keeps its levels in a spreadsheet's CSV" {
    conf AccountingStorageEnforce=limits
    printf '%s\n' Cluster,Account,User,GrpTRES test,root,, 'test, sci,,"cpu=4,node=2"' 'test,  lab,,"cpu=8,node=2"' 'test,   lab,ann,' >assoc
    job 1 'user: "ann", account: "lab"'
    job 2 'user: "ann", account: "lab"'
    is '0 3600' 'starts --site assoc'
}
