#!/usr/bin/env bats
# A site's rules: reading them, the limits on one job, and the list of what is not honoured.

load ../support/helpers

setup() {
    common_setup
    export TZ=UTC
    conf 'PartitionName=all Nodes=ALL Default=YES'
}

conf() {
    printf '%s\n' ClusterName=test 'NodeName=n[1-4] CPUs=4 RealMemory=16000' "$@" >slurm.conf
}

# job ID MEMBERS: a job of one core and a minute, unless the members say otherwise.
job() {
    jq -nc "{rjob: 1, id: \"$1\", submit: 0, runtime: 60, cores: 1, state: \"completed\"} + {${2-}}" >>trace
}

# replayed FILTER [OPTION...]: the filter's value for each job. Warnings go to the file said.
replayed() {
    rsimulate --cluster slurm.conf --policy fcfs "${@:2}" trace 2>said | jq -r "$1" | paste -sd ' '
}
export -f replayed

# refused GLOB LINE...: a site's file with these lines is an error.
refused() {
    printf '%s\n' "${@:2}" >table
    fails 2 "$1" 'rsimulate --cluster slurm.conf --site table trace'
}

@test "a job over its partition's limits is rejected, and the warning names the limit" {
    conf 'partitionname=default maxtime=1:00:00' 'Include parts.conf'
    echo 'PartitionName=p Nodes=ALL Default=YES MinNodes=2 MaxNodes=3 MaxMemPerNode=1000' >parts.conf
    job 1 'nodes: 2, cores: 2, limit: 3600, memory: (2000 * 1048576)'
    job 2 'nodes: 2, cores: 2, limit: 3660'
    job 3 'nodes: 4, cores: 4'
    job 4 'nodes: 1'
    job 5 'nodes: 2, cores: 2, memory: (2001 * 1048576)'
    is 'completed rejected rejected rejected rejected' 'replayed .state'
    grep -F 'rejected 4 of 5 jobs, with 81.8% of the core-hours' said
    grep -F '1 the MaxTime of the partition p (job 2), 1 the MaxNodes of the partition p (job 3), 1 the MinNodes' said
    is 0 'grep -c "never fit" said || true'
    is '0 0 0 0 0' 'replayed .start --keep-over-limit'
    grep -F 'kept 4 of 5 jobs' said
}

@test "a slurm.conf from a pipe gives both the nodes and the rules" {
    conf 'PartitionName=p Nodes=ALL Default=YES MaxTime=10'
    job 1
    is '600 16' "rsimulate --cluster <(cat slurm.conf) trace | jq -r '\"\(.limit) \(.machine.cores)\"'"
}

@test "a job gets the default partition, time and memory" {
    conf DefMemPerCPU=100 'PartitionName=a Nodes=n[1-2] DefaultTime=5 MaxTime=1-0 Default=YES' \
        'PartitionName=b Nodes=n[3-4] DefMemPerNode=300 MaxMemPerCPU=1000'
    job 1 'cores: 2'
    job 2 'runtime: 400'
    job 3 'partition: "b", nodes: 2, cores: 2'
    job 4 'partition: "b", nodes: 1, memory: (2500 * 1048576)'
    is 'a a b b' 'replayed .partition'
    is '300 86400 null null' 'replayed .limit'
    is '200 100 600 2500' 'replayed ".memory / 1048576"'
    is '2 1 2 3' 'replayed .cores'
}

@test "a dump without the column Partition does not put its jobs in the default one" {
    conf 'PartitionName=a Nodes=n1 Default=YES' 'PartitionName=b Nodes=n[2-4]'
    job 1 'nodes: 2, cores: 2, hosts: "n[2-3]"'
    is completed 'replayed .state'
    grep -F "without sacct's Partition" said
}

@test "OverTimeLimit lets a job run on" {
    conf OverTimeLimit=2 'PartitionName=a Nodes=ALL Default=YES' 'PartitionName=b Nodes=ALL OverTimeLimit=0'
    job 1 'limit: 60, runtime: 170'
    job 2 'limit: 60, runtime: 500'
    job 3 'limit: 60, runtime: 170, partition: "b"'
    is '170 180 60' 'replayed .runtime'
}

@test "of a list of partitions a job keeps those that let it in" {
    conf 'PartitionName=short Nodes=n1 MaxTime=10 PriorityTier=5' 'PartitionName=long Nodes=n2'
    job 1 'partition: "long,short", limit: 600'
    job 2 'partition: "long,short", limit: 660'
    is 'short,long long' 'replayed .partition'
    echo EnforcePartLimits=ALL >>slurm.conf
    is 'completed rejected' 'replayed .state'
}

@test "a partition's QOS goes before the job's, and that before its association" {
    conf AccountingStorageEnforce=safe 'PartitionName=a Nodes=ALL Default=YES MaxTime=600' \
        'PartitionName=b Nodes=ALL QOS=part'
    printf '%s\n' 'Name|Priority|Flags|MaxWall|MaxTRES' 'normal|0|||' 'part|0|||cpu=2' 'wide|0|||cpu=8,mem=1G' \
        'over|0|OverPartQOS,PartitionTimeLimit|2-00:00:00|cpu=8' >qos
    printf '%s\n' 'Account|User|Share|MaxWall|MaxTRES' 'root||1||' ' lab||1|01:00:00|cpu=1' '  lab|ann|1||' >assoc
    local ann='user: "ann", account: "lab"'
    job 1 "$ann, cores: 4"
    job 2 "$ann, cores: 4, qos: \"wide\""
    job 3 "$ann, cores: 4, qos: \"wide\", partition: \"b\""
    job 4 "$ann, cores: 4, qos: \"over\", partition: \"b\""
    job 5 "$ann, qos: \"over\", limit: 86400"
    job 6 "$ann, qos: \"wide\", limit: 3660"
    job 7 "$ann, qos: \"wide\", memory: (1025 * 1048576)"
    is 'null 3600 null 172800 86400 3660 null' 'replayed .limit --site assoc --site qos'
    is 'null 0 null 0 0 null null' 'replayed .start --site qos --site assoc'
    sed -i /Enforce/d slurm.conf
    is '0 0 0 0 60 60 60' 'replayed .start --site <(cat qos assoc)'
    grep -F 'without AccountingStorageEnforce=limits' said
}

@test "a job is let in where the files leave open whether a limit held for it" {
    conf 'PartitionName=a Nodes=ALL Default=YES MaxTime=10 AllowAccounts=science DenyQos=low'
    job 1 'account: "science", qos: "long", limit: 6000'
    job 2 'account: "physics"'
    job 3 'account: "arts"'
    job 4 'account: "science", qos: "low"'
    is '0 0 0 null' 'replayed .start'
    grep 'MaxTime for a QOS that may lift it.*AllowAccounts, without' said
    printf '%s\n' 'Name|Flags' 'long|' '' 'Account|User|ParentName' 'physics||science' 'science||root' 'arts||root' >tables
    is 'null 0 null null' 'replayed .start --site tables'
}

@test "what is not honoured is listed once, and only if the site has it" {
    job 1
    conf SchedulerParameters=bf_continue,bf_window=60,bf_max_job_user=0 PreemptType=preempt/none \
        'PartitionName=a Nodes=ALL Default=YES OverSubscribe=NO AllowGroups=ALL'
    is 0 'rsimulate --cluster slurm.conf trace | jq .start'
    conf PreemptType=preempt/qos PreemptMode=SUSPEND,GANG PriorityFlags=NO_FAIR_TREE,NEW_FLAG JobSubmitPlugins=lua \
        SchedulerParameters=bf_busy_nodes 'PartitionName=a Nodes=ALL Default=YES OverSubscribe=FORCE:2'
    job 2 'eligible: 30, tres: "license/x=1", reservation: "course"'
    is '0 30 0 30' 'replayed .start --order arrival,shortest'
    is 1 'wc -l <said'
    for what in preemption gang NEW_FLAG JobSubmitPlugins bf_busy_nodes OverSubscribe dependencies licences reservations; do
        grep "not honoured: .*$what" said
    done
}

@test "scontrol show config fills in what slurm.conf does not say" {
    printf '%s\n' 'Configuration data as of 2026-03-01T10:00:00' 'DefMemPerCPU            = 200' \
        'MaxMemPerNode           = UNLIMITED' 'OverTimeLimit           = 1 min' 'PreemptType             = (null)' \
        'SuspendTime             = INFINITE' >config
    echo DefMemPerCPU=100 >>slurm.conf
    job 1 'limit: 60, runtime: 100'
    is '100 100' "rsimulate --cluster slurm.conf --site config trace | jq -r '\"\(.runtime) \(.memory / 1048576)\"'"
}

@test "a table gives the same limits however it was saved" {
    echo AccountingStorageEnforce=limits >>slurm.conf
    job 1 'qos: "a", cores: 2, memory: 1e9'
    job 2 'qos: "a", cores: 3'
    printf '%s\n' 'Name|MaxTRES|Priority' 'a|cpu=2,mem=1G|0' >plain
    printf '%s\r\n' '$ sacctmgr -p show qos' 'Our QOS, 1 March' 'Name|MaxTRES|Priority|' 'a|cpu=2,mem=1G|0|' >ended
    printf '%s\n' 'QOS' '  Name   Priority       MaxTRES' '------ ---------- ------------- ' \
        '     a 123456789012  cpu=2,mem=1G ' >aligned
    printf '\xef\xbb\xbfName,Priority,MaxTRES\na,0,"cpu=2,mem=1G"\n' >spreadsheet
    for table in plain ended aligned spreadsheet; do
        is '0 null' "replayed .start --site $table"
    done
}

@test "only the rows of the site's own cluster count" {
    echo AccountingStorageEnforce=limits >>slurm.conf
    job 1 'user: "ann", account: "lab", cores: 2'
    printf '%s\n' 'Cluster|Account|User|MaxTRES' 'big|lab|ann|cpu=1' 'test|lab|ann|cpu=2' 'zoo|lab|ann|cpu=1' >assoc
    is 0 'replayed .start --site assoc'
    refused 'cluster big, and none of ClusterName=test' 'Cluster|Account|User' 'big|lab|' 'zoo|lab|'
}

@test "a cut name or a missing column is an error that names the command to run" {
    job 1
    echo PriorityWeightFairshare=10 >>slurm.conf
    refused 'table:3:1: NodeName "compute+" is cut short; run sacctmgr -P show event' \
        'NodeName           TimeStart TimeEnd' '-------- ------------------- -------' 'compute+ 2026-03-01T00:00:00 Unknown'
    refused 'no column TimeEnd; run sacctmgr -P show event' 'NodeName|TimeStart' 'n1|2026-03-01T00:00:00'
    refused 'no column NodeName; run sacctmgr -P show reservation*format=' \
        'Cluster|Name|TRES|TimeStart|TimeEnd|UnusedWall' 'test|r|cpu=4|2026-03-01T00:00:00|2026-03-02T00:00:00|0.0'
    refused 'no column Partition; run sshare -a -m -P' 'Account|User|RawShares' 'root||' ' lab||1' '  lab|ann|1' '  lab|ann|2'
    refused 'below science; run sacctmgr -P show assoc tree' 'Account|User|Share' 'root||1' 'science||1' 'physics||1' 'physics|ann|1'
    refused 'do not give the shares*run sacctmgr' 'Account|User' 'root|' 'lab|' 'lab|ann'
}

@test "a damaged or foreign file is an error that names the place" {
    job 1
    refused 'table:3:1: this row does not have' 'NodeName|TimeStart|TimeEnd|State' 'n1|100|200|DOWN' 'n2|100'
    refused 'table:2:1: "03/01-10:00" is not a full date' 'NodeName|TimeStart|TimeEnd' 'n1|03/01-10:00|Unknown'
    refused 'table:2:1: this row does not have' 'NodeName|TimeStart|TimeEnd|State' 'n1|100|2' 'Name|Priority' 'a|1'
    refused 'its own parent' 'Account|User|ParentName' 'a||b' 'b||a'
    refused 'not the output of sacctmgr' 'test|n1|2026-03-01T00:00:00|Unknown|DOWN|x|root(0)'
    refused 'a file of its own' 'No reservations in the system' 'NodeName|TimeStart|TimeEnd' 'n1|100|200'
    fails 2 'is empty' 'rsimulate --cluster slurm.conf --site /dev/null trace'
    conf 'PartitionName=a Nodes=ALL MaxTime=soon'
    fails 2 'slurm.conf:3:1: partition a: MaxTime "soon" is not a time' 'rsimulate --cluster slurm.conf trace'
}

@test "sacct's Reservation is a job's reservation" {
    printf '%s\n' 'JobID|Reservation|Start|End|NCPUS' '1|course|1772323200|1772323260|1' '2||1772323200|1772323260|1' >dump
    is $'course\nnull' 'rconvert dump | jq -r .reservation'
}

@test "of the events only a node's count, and of two dumps the one that knows the end" {
    printf '%s\n' 'Cluster|NodeName|TimeStart|TimeEnd|State|Reason|User' \
        'test||2026-03-01T00:00:00|Unknown||Cluster Registered TRES|' \
        'test|n1|2026-03-01T00:00:00|Unknown|DRAIN|DIMM | ticket 7|root(0)' \
        'test|n2|2026-03-01T00:00:00|Unknown|IDLE~|Powered down|root(0)' >early
    printf '%s\n' 'NodeName            TimeStart             TimeEnd  State' \
        '--------- ------------------- ------------------- ------' \
        'n1        2026-03-01T00:00:00 2026-03-01T01:00:00  DOWN*' >late
    job 1 'submit: 1772323200, nodes: 3, cores: 3'
    job 2 'submit: 1772323200, nodes: 4, cores: 4'
    is '0 3600' 'replayed ".start - .submit" --site early --site late'
    grep 'not honoured: power saving' said
    is '0 3600' 'replayed ".start - .submit" --site late --site early'
}

@test "a reservation recurs at the same time of day, also after the clocks have changed" {
    [ -f /usr/share/zoneinfo/Europe/Berlin ] || skip "tzdata is not installed"
    export TZ=Europe/Berlin
    printf '%s\n' 'ReservationName=r StartTime=2026-03-27T09:00:00 EndTime=2026-03-27T10:00:00 Duration=01:00:00' \
        '   Nodes=n[1-4] NodeCnt=4 Flags=WEEKDAY,SPEC_NODES' '   TRES=cpu=16' >shown
    printf '%s\n' 'Cluster|Name|TRES|TimeStart|TimeEnd|UnusedWall' \
        'test|r|cpu=16|2026-03-27T09:00:00|2026-03-27T10:00:00|0.0' >past
    for day in 27 28 30; do
        job $day "submit: $(date -d "2026-03-$day 09:10" +%s)"
    done
    is '3000 0 3000' 'replayed ".start - .submit" --site past --site shown'
}
