#!/usr/bin/env bats
# rusage beside sreport, on a real slurmdbd with MariaDB. The jobs really run, and then their times
# are moved in the database, to three days around a change of the clocks.
# shellcheck disable=SC2154  # the loaded files set the variables

load ../support/helpers
load ../support/slurm_cluster

setup() {
    common_setup
    need_slurm
    need slurmdbd sacct sacctmgr sreport mariadbd mariadb mariadb-install-db
    [ -f /usr/share/zoneinfo/Europe/Berlin ] || skip "tzdata is not installed"
    export TZ=Europe/Berlin
    cluster_create
}

teardown() {
    cluster_stop
}

sql() {
    slurm mariadb --no-defaults --socket="$cluster/db.socket" -N -e "$1"
}

start_accounting() {
    accounting_start
    configure AccountingStorageTRES=gres/gpu,gres/gpu:a100 AccountingStorageEnforce=associations
    slurm sacctmgr -iQ add account phys,chem
    slurm sacctmgr -iQ add user root account=phys,chem
}

# start ACCOUNT OPTION...: prints the id of a job that runs.
start() {
    local id
    id=$(slurm sbatch --parsable --output=/dev/null --account="$1" --partition=paid "${@:2}" --wrap='sleep 600')
    eventually prints RUNNING slurm squeue -h -j "$id" -o %T
    echo "$id"
}

states() {
    slurm sacct -DXnP -S 2024-01-01 -o State | cut -d' ' -f1 | sort | paste -sd' '
}

# move CONDITION START [END]
move() {
    local start end=0
    start=$(date -d "$2" +%s)
    [ -z "${3-}" ] || end=$(date -d "$3" +%s)
    sql "UPDATE slurm_acct_db.test_job_table SET time_submit = $start, time_eligible = $start,
         time_start = $start, time_end = $end WHERE $1"
}

# Each prints lines of ACCOUNT TRES SECONDS.
by_sreport() {
    slurm sreport -nP -t seconds -T cpu,gres/gpu,gres/gpu:a100,billing,node,mem cluster AccountUtilizationByUser \
        "start=$1" "end=$2" format=Account,Login,TresName,Used | awk -F'|' '$2 && $4 { print $1, $3, $4 }' | sort
}

by_rusage() {
    rusage --by account --since "$1T00:00" --until "$2T00:00" --json sacct.txt | jq -r '.account as $account |
        {cpu: .cpu_hours, "gres/gpu": .gpu_hours, "gres/gpu:a100": .gpu_hours_by_type.a100, billing: .billing_hours,
         node: .node_hours, mem: (.memory_gib_hours * 1024)} |
        to_entries[] | select(.value > 0) | "\($account) \(.key) \(.value * 3600 | round)"' | sort
}

is_sreports() {
    for period in '2024-03-30 2024-03-31' '2024-03-31 2024-04-01' '2024-04-01 2024-04-02' '2024-03-30 2024-04-02'; do
        # shellcheck disable=SC2086  # two words
        by_sreport $period >theirs && by_rusage $period >ours
        diff theirs ours
        [ "$(wc -l <ours)" -ge 10 ]
    done
}

@test "hours are sreport's, for running, suspended, requeued, resized and free jobs" {
    start_accounting
    for node in 1 2; do
        cp "$fixtures/gpu-node.xml" "$cluster/n$node.xml"
        configure "NodeName=n$node NodeAddr=127.0.0.1 Port=1720$node Sockets=2 CoresPerSocket=2 ThreadsPerCore=2 RealMemory=4000 Gres=gpu:a100:2"
    done
    echo "Name=gpu Type=a100 File=$cluster/dev/nvidia[0-1]" >"$cluster/gres.conf"
    configure SlurmdParameters=config_overrides
    cluster_start n1 n2
    slurm scontrol create PartitionName=free Nodes=ALL TRESBillingWeights=CPU=0
    slurm scontrol create PartitionName=paid Nodes=ALL TRESBillingWeights=CPU=1,GRES/gpu=32

    suspended=$(start phys --gres=gpu:a100:2)
    resized=$(start chem --nodes=2)
    running=$(start phys --mem=1G)
    requeued=$(start chem --gres=gpu:1)
    free=$(start chem --partition=free)
    slurm scontrol suspend "$suspended"
    slurm scontrol resume "$suspended"
    (cd "$cluster" && slurm scontrol update "JobId=$resized" NodeList=n1)
    slurm scontrol requeuehold "$requeued"
    slurm scancel "$suspended" "$resized" "$free"
    eventually prints 'CANCELLED CANCELLED CANCELLED REQUEUED RESIZING RUNNING' eval "states | sed 's/PENDING //'"

    # The flag 8192 marks a record that a resize ended.
    move "id_job = $suspended" '2024-03-30 08:10' '2024-04-01 11:20:07'
    move "id_job = $resized AND state & 8192" '2024-03-30 22:00' '2024-03-31 04:00'
    move "id_job = $resized AND NOT state & 8192" '2024-03-31 04:00' '2024-04-01 09:30'
    move "id_job = $requeued AND time_start" '2024-03-29 20:00' '2024-03-31 01:15'
    move "id_job = $free" '2024-03-31 12:00' '2024-04-01 12:00'
    move "id_job = $running" '2024-03-31 18:45:01'
    from=$(date -d '2024-04-01 02:30' +%s)
    sql "USE slurm_acct_db; UPDATE test_suspend_table SET time_start = $from, time_end = $from + 9000;
         UPDATE test_job_table SET time_suspended = 9000 WHERE id_job = $suspended;
         UPDATE test_event_table SET time_start = time_start - 1e9 WHERE node_name = '' AND NOT time_end"
    slurm sacctmgr -i rollup 2024-03-30 2024-04-02
    slurm sacct -aDP -S 2024-03-30 -E 2024-04-02 -o JobID,User,Account,State,Submit,Start,End,Elapsed,AllocTRES >sacct.txt
    is_sreports

    # The last window has all of the suspension, and the second overlaps both others.
    for window in '2024-03-30 2024-03-31' '2024-03-30T12:00 2024-04-01T01:00' '2024-04-01 2024-04-02'; do
        slurm sacct -aDTP -S "${window% *}" -E "${window#* }" -o JobID,User,Account,State,Submit,Start,End,Elapsed,AllocTRES
    done >sacct.txt
    is_sreports
}
