# A real Slurm of a test's own, with several nodes on this host.
#
# It has no authentication, so every daemon and client runs in a network namespace that has only
# the loopback device. Reach it through `slurm COMMAND`, and in no other way.
# shellcheck disable=SC2016  # the shell in the namespace expands its own variables

PATH=$PATH:/usr/sbin

need_slurm() {
    need slurmctld slurmd srun sbatch scancel scontrol sinfo squeue unshare nsenter ip ss
    [ "$(id -u)" = 0 ] || skip "a private Slurm needs root"
    unshare -n -u sh -c 'ip link set lo up && hostname localhost' 2>/dev/null ||
        skip "network namespaces are not allowed here"
}

need_release() {
    local found
    found=$(slurmd -V | cut -d' ' -f2)
    printf '%s\n' "$1" "$found" | sort -VC || skip "this needs Slurm $1, and PATH has $found"
}

# Makes the namespace, and the folder $cluster with the settings that every test shares.
cluster_create() {
    export cluster=$BATS_TEST_TMPDIR/cluster
    daemons=()
    mkdir -p "$cluster"/{state,dev}

    unshare -n -u sh -ec 'ip link set lo up; ip address add 127.0.0.2/8 dev lo; hostname localhost
                          touch "$cluster/isolated"; exec sleep 1800' </dev/null &>"$cluster/namespace.log" 3>&- &
    holder=$!
    # Until then the holder may still be in the host's namespace.
    eventually test -e "$cluster/isolated"
    enter=(nsenter -t "$holder" -n -u env "SLURM_CONF=$cluster/slurm.conf")
    export namespace_holder=$holder

    cat >"$cluster/slurm.conf" <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
AuthType=auth/none
CredType=cred/none
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=$cluster/state
SlurmctldPidFile=$cluster/slurmctld.pid
SlurmdSpoolDir=$cluster/spool-%n
SlurmdPidFile=$cluster/%n.pid
SlurmdLogFile=$cluster/%n.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
DefMemPerCPU=100
GresTypes=gpu
MessageTimeout=30
KillWait=1
END
    ln -s /dev/null "$cluster/dev/nvidia0"
    ln -s /dev/zero "$cluster/dev/nvidia1"
}

# The setup of a file whose every test has a cluster.
cluster_setup() {
    common_setup
    need_slurm
    cluster_create
}

# slurm COMMAND...: runs a client in the namespace.
slurm() {
    timeout -k 5 90 nsenter -t "${namespace_holder:?}" -n -u env "SLURM_CONF=$cluster/slurm.conf" "$@" </dev/null 3>&-
}
export -f slurm

# configure LINE...: adds to slurm.conf.
configure() {
    printf '%s\n' "$@" >>"$cluster/slurm.conf"
}

# start_daemon NAME COMMAND...
start_daemon() {
    "${enter[@]}" "${@:2}" </dev/null &>"$cluster/$1.out" 3>&- &
    daemons+=($!)
}

listens() {
    [ -n "$(slurm ss -Hltn "sport = $1")" ]
}

# Starts MariaDB and slurmdbd, and has the controller use them. Call it before cluster_start.
accounting_start() {
    local database=(--no-defaults --user=root "--datadir=$cluster/db" --innodb-flush-log-at-trx-commit=0)
    # --rpm keeps it from changing the owner of a directory among the installed plugins.
    slurm mariadb-install-db "${database[@]}" --skip-test-db --rpm >"$cluster/install.log"
    start_daemon mariadb mariadbd "${database[@]}" --skip-grant-tables --bind-address=127.0.0.1 \
        "--socket=$cluster/db.socket" "--pid-file=$cluster/db.pid"
    eventually listens 3306
    printf '%s\n' AuthType=auth/none DbdHost=localhost SlurmUser=root "PidFile=$cluster/slurmdbd.pid" \
        StorageType=accounting_storage/mysql StorageHost=127.0.0.1 StorageUser=root >"$cluster/slurmdbd.conf"
    chmod 600 "$cluster/slurmdbd.conf"
    start_daemon slurmdbd slurmdbd -D
    eventually listens 6819
    configure AccountingStorageType=accounting_storage/slurmdbd AccountingStorageHost=127.0.0.1
    slurm sacctmgr -iQ add cluster test
}

node_states() {
    slurm sinfo -h -N -o '%N %T' | sort -u | paste -sd ' '
}

# cluster_start NODE...: starts the controller and these nodes, and waits until all are idle.
# A node has the hardware in $cluster/NODE.xml. With HWLOC_COMPONENTS set, hwloc reads such a file
# only if xml is in the list.
cluster_start() {
    # The daemons come up whatever our commands do, so they always get their time.
    # shellcheck disable=SC2034  # eventually reads it
    local node idle=() patience=120
    configure 'PartitionName=all Nodes=ALL Default=YES'
    start_daemon slurmctld slurmctld -D
    eventually controller_listens
    for node; do
        mkdir "$cluster/spool-$node"
        start_daemon "$node" HWLOC_COMPONENTS=xml,stop "HWLOC_XMLFILE=$cluster/$node.xml" slurmd -D -N "$node"
        idle+=("$node idle")
    done
    eventually prints "${idle[*]}" node_states
}

# A client or a node that comes too early waits for seconds before it tries again.
controller_listens() {
    listens 6817
}

no_jobs() {
    prints '' slurm squeue -h
}

# Ends the jobs and then the daemons. What it prints is shown only if the test has failed.
cluster_stop() {
    [ -n "${holder-}" ] || return 0
    if [ ${#daemons[@]} -gt 0 ]; then
        grep -hviE 'pmix|state file|state save' "$cluster"/*.out | tail -n 80
        if controller_listens; then
            node_states
            slurm scancel --user=root && eventually no_jobs
        fi
    fi
    kill -KILL "${daemons[@]}" "$holder"
    wait "${daemons[@]}" "$holder" 2>/dev/null || true
}
