# Slurm's priority, its two schedulers, and its limits on running jobs.
load ../support/helpers

# Writes slurm.conf: two nodes of 4 CPUs, in the partition p, and then these lines.
conf() {
    printf '%s\n' ClusterName=c SelectType=select/cons_tres SelectTypeParameters=CR_CPU \
        AccountingStorageType=accounting_storage/slurmdbd 'NodeName=n[1-2] CPUs=4 RealMemory=1000' \
        'PartitionName=p Nodes=n[1-2] Default=YES' "$@" >slurm.conf
}

# Writes the file jobs.json. Each is "SUBMIT RUNTIME CORES [KEY=TEXT...]", and takes all of its limit.
trace() {
    printf '%s\n' "$@" | jq -Rc 'split(" ") | (.[:3] | map(tonumber)) as [$submit, $runtime, $cores] |
        {rjob: 1, id: (input_line_number | tostring), $submit, $runtime, limit: $runtime, $cores,
         user: "ann", account: "lab", partition: "p"} + (.[3:] | map(split("=") | {(.[0]): .[1]}) | add)' >jobs.json
}

starts() {
    rsimulate --cluster slurm.conf "$@" jobs.json 2>said | jq -rs 'map(.start | tostring) | join(" ")'
}
export -f starts

setup() {
    common_setup
    need jq
}

@test "a slurm.conf brings its own policy and order" {
    conf
    trace '0 10 1'
    rsimulate --cluster slurm.conf jobs.json | jq -r .scenario >out
    grep '^policy=slurm order=priority ' out
    rsimulate --procs 8 jobs.json | jq -r .scenario >out
    grep '^policy=easy order=arrival ' out
}

@test "backfill has its turn each bf_interval, and sched/builtin has none" {
    trace '0 600 6' '1 100 8' '2 100 2'
    conf
    is '0 600 30' starts
    conf SchedulerParameters=bf_interval=7
    is '0 600 7' starts
    conf SchedulerType=sched/builtin
    is '0 600 700' starts
}

@test "backfill protects no job beyond bf_window, and sees none beyond bf_max_job_test" {
    trace '0 600 6' '1 100 8' '2 900 2'
    conf
    is '0 600 700' starts
    conf SchedulerParameters=bf_window=5
    is '0 930 30' starts
    trace '0 600 6' '1 100 8' '2 100 2'
    conf SchedulerParameters=bf_max_job_test=1
    is '0 600 700' starts
}

@test "a job that waits keeps its partition's nodes from later jobs, and no other nodes" {
    conf SchedulerType=sched/builtin 'PartitionName=q Nodes=n1'
    trace '0 600 3 partition=q' '1 100 4 partition=q' '2 900 4' '3 100 1'
    is '0 600 2 700' starts
}

@test "size counts for or against a job, or relative to its time" {
    trace '0 60 8' '1 600 6' '2 6000 7' '3 6000 5'
    conf PriorityType=priority/basic PriorityWeightJobSize=100000
    is '0 60 660 6660' starts
    conf PriorityWeightJobSize=100000
    is '0 6060 60 6660' starts
    conf PriorityWeightJobSize=100000 PriorityFavorSmall=YES
    is '0 6060 6660 60' starts
    conf PriorityWeightJobSize=100000 PriorityFlags=SMALL_RELATIVE_TO_TIME
    is '0 60 660 6660' starts
}

@test "a resource's weight is for the job's part of its partition, unless it is not normalised" {
    trace '0 60 8' '1 60 4' '2 60 3 partition=q' '3 60 4'
    conf PriorityWeightTRES=CPU=1000 'PartitionName=q Nodes=n1'
    is '0 60 60 120' starts
    conf PriorityWeightTRES=CPU=1000 'PartitionName=q Nodes=n1' PriorityFlags=NO_NORMAL_TRES
    is '0 60 120 60' starts
}

@test "without associations, users have equal shares, and the replay says so" {
    conf PriorityWeightFairshare=1000
    trace '0 600 8' '1 60 8' '2 60 8 user=bob'
    is '0 660 600' starts
    grep 'share' said
    is '0 600 660' 'starts --order arrival'
}

@test "under every policy, a job that a limit holds blocks no other" {
    conf AccountingStorageEnforce=limits
    printf '%s\n' 'Cluster|Account|User|ParentName|Share|MaxJobs' 'c|root|||1|' 'c|lab||root|1|' \
        'c|lab|ann||1|1' 'c|lab|bob||1|' >assoc
    trace '0 100 2' '1 100 8' '1 100 2' '2 500 6 user=bob'
    for policy in fcfs easy easy-sjbf justbf conservative aggressive slurm; do
        starts --site assoc --policy $policy >out
        grep -E '^0 50. (100|120|60.) 2$' out
    done
    conf
    is '0 100 200 200' 'starts --site assoc --policy fcfs'
}

@test "a partition's QOS overrides the job's, and a job over a limit by itself is rejected" {
    conf AccountingStorageEnforce=limits 'PartitionName=q Nodes=n[1-2] QOS=part'
    printf '%s\n' 'Name|Priority|Flags|MaxTRESPU' 'part|0||cpu=4' 'low|0||cpu=2' 'over|0|OverPartQOS|cpu=2' >qos
    trace '0 60 2 qos=low' '0 60 2 qos=low' '0 60 3 qos=low'
    is '0 60 null' 'starts --site qos'
    trace '0 60 2 qos=low partition=q' '0 60 2 qos=low partition=q' '0 60 2 qos=low partition=q'
    is '0 0 60' 'starts --site qos'
    trace '0 60 2 qos=over partition=q' '0 60 2 qos=over partition=q'
    is '0 60' 'starts --site qos'
}

@test "every start is that of a naive Slurm" {
    need python3
    python3 "${top:?}/t/jobs/priority_model.py" slurm 0 1 2 3
    python3 "$top/t/jobs/priority_model.py" fcfs 1 2
    python3 "$top/t/jobs/priority_model.py" justbf 12
}

@test "policies that plan keep the limits on running jobs" {
    need python3
    for policy in easy justbf conservative; do
        python3 "${top:?}/t/jobs/priority_model.py" $policy 1
    done
}

@test "the tasks of an array start in order, as their limit makes room" {
    conf AccountingStorageEnforce=limits
    printf '%s\n' 'Name|Priority|MaxJobsPU' 'normal|0|2' >qos
    trace '0 60 1' '0 60 1' '0 60 1' '0 60 1' '0 10 1' '0 60 1' '0 60 1' '0 60 1'
    is '0 0 60 60 120 120 130 180' 'starts --site qos'
}

@test "a site that has turned both schedulers off is refused, under its own policy alone" {
    trace '0 10 8' '1 10 8'
    conf SchedulerParameters=sched_interval=-1,bf_interval=-1
    fails 2 'sched_interval=-1 and bf_interval=-1' 'rsimulate --cluster slurm.conf jobs.json'
    is '0 10' 'starts --policy easy'
    conf SchedulerParameters=sched_interval=-1 SchedulerType=sched/builtin
    fails 2 'sched_interval=-1 and SchedulerType' 'rsimulate --cluster slurm.conf jobs.json'
}

@test "sshare gives the shares, but its usage is not charged on top of the jobs" {
    conf PriorityWeightFairshare=1000
    printf '%s\n' 'Account|User|Partition|RawShares|RawUsage' 'root||||9000' ' lab|||1|9000' \
        '  lab|ann||1|9000' '  lab|bob||1|0' '  lab|cy||0|0' >shares
    trace '0 100 8 user=cy' '1 100 8 user=cy' '2 1000 8 user=ann' '3 100 8 user=bob'
    is '0 1200 100 1100' 'starts --site shares'
    grep "not honoured: .*sshare's RawUsage" said
}

# The job that starts first, of two that wait together.
winner() {
    rsimulate --cluster slurm.conf "$@" jobs.json 2>said | jq -rs '.[-2:] | min_by(.start).id'
}
export -f winner

@test "each factor is a part of its highest, unless a NO_NORMAL flag says otherwise" {
    local q='PartitionName=q Nodes=n[1-2] PriorityJobFactor=10'

    printf '%s\n' 'Name|Priority|UsageFactor' 'normal|0|1' 'high|10|1' >qos
    printf '%s\n' 'Cluster|Account|User|Partition|Share|Priority' 'c|root|||1|' 'c| lab|||1|' \
        'c|  lab|ann||1|0' 'c|  lab|bob||1|10' >assoc
    # The size of job 2 is worth 187 more than that of job 3.
    for each in 'Partition PART partition=q' 'QOS QOS qos=high' 'Assoc ASSOC user=bob'; do
        read -r weight flag key <<<"$each"
        trace '0 100 8' '1 100 8' "2 100 5 $key"
        conf "$q" PriorityWeightJobSize=1000 "PriorityWeight$weight=100"
        is 2 'winner --site qos --site assoc'
        conf "$q" PriorityWeightJobSize=1000 "PriorityWeight$weight=300"
        is 3 'winner --site qos --site assoc'
        conf "$q" PriorityWeightJobSize=1000 "PriorityWeight$weight=100" "PriorityFlags=NO_NORMAL_$flag"
        is 3 'winner --site qos --site assoc'
    done
}

@test "a job in a reservation goes before any priority, and ACCRUE_ALWAYS ages a job from its submission" {
    trace '0 900 8' '1 100 8' '2 100 5 reservation=r'
    conf PriorityWeightJobSize=1000
    is 3 winner
    trace '0 900 8' '1 100 8' '2 100 8'
    jq -c 'if .id == "2" then .eligible = 500 else . end' jobs.json >held && mv held jobs.json
    conf PriorityWeightAge=1000 PriorityMaxAge=60
    is 3 winner
    echo PriorityFlags=ACCRUE_ALWAYS >>slurm.conf
    is 2 winner
}

@test "INCR_ONLY keeps a waiting job's priority when its user's share falls" {
    trace '0 900 8' '1 100 8' '2 100 8 user=bob'
    conf PriorityWeightFairshare=1000
    is 3 winner
    echo PriorityFlags=INCR_ONLY >>slurm.conf
    is 2 winner
}

@test "MAX_TRES charges only the dearest of a job's resources" {
    trace '0 900 4' '0 900 3 user=bob' '1 100 8' '2 100 8 user=bob'
    jq -c 'if .id == "2" then .memory = 300 * 1048576 else . end' jobs.json >new && mv new jobs.json
    conf PriorityWeightFairshare=1000
    sed -i 's/Default=YES/& TRESBillingWeights=CPU=1,Mem=0.01/' slurm.conf
    is 3 winner
    echo PriorityFlags=MAX_TRES >>slurm.conf
    is 4 winner
}

@test "a limit's room goes to the first in the order, or to a shorter job, and the rest are not booked" {
    conf AccountingStorageEnforce=limits
    printf '%s\n' 'Account|User|Share|MaxJobs' 'root||1|' ' lab||1|' '  lab|ann|1|1' >assoc
    trace '0 100 4 name=a' '1 100 4 name=c' '2 100 4 name=d' '3 100 4 name=b'
    is '0 200 300 100' 'starts --site assoc --policy easy --order key:name'
    trace '0 100 4' '0 300 4 user=bob' '1 100 8 user=bob' '2 500 4' '3 600 4' '4 150 4'
    jq -c '.limit = 1000' jobs.json >limited && mv limited jobs.json
    is '0 0 300 400 900 100' 'starts --site assoc --policy easy --predictor exact'
    trace '0 100 2' '0 300 6 user=bob' '1 900 4' '2 900 4' '3 500 2 user=eve'
    is '0 0 300 1200 100' 'starts --site assoc --policy justbf --order key:submit'
}
