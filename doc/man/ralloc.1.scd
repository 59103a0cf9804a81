ralloc(1)

# NAME

ralloc - choose resources for a request, from a set or from a shared pool

# SYNOPSIS

*ralloc* [_OPTION_...] _REQUEST_ [_FILE_...] [-- _COMMAND_...]

*ralloc* [_OPTION_...] --pool _FILE_ [--wait] _REQUEST_ [-- _COMMAND_...]

*ralloc* --pool _FILE_ --release [_FILE_...]

*ralloc* --explain [_OPTION_...] _REQUEST_ [_FILE_...]

*ralloc* --explain --like-job _ID_ [_FILE_...]

# DESCRIPTION

ralloc writes the part of each set that the request gets, with its slots numbered from
zero. A slot gets the best connected of the free GPUs, with the cores, memory and fast
NICs that are nearest to them. PLACEMENT and LOCALITY have the rules.

ralloc passes over nodes that are down, drained or reserved: those whose attribute
_available_ is false or whose _status_ is down. They stay in *--rest* and in a pool.

With a duration or a pool, the result starts now. It expires when the duration is over,
or with the set that it is from if that comes sooner and is still ahead. The times are
labels: nothing is ended or taken back by them.

## Requests

_REQUEST_ is a shape as in Flux's RFC 46, or a list. *--jobspec* takes its place.

```
core=4,gpu=1,memory=8G  one slot with these
slot=2,core=4           two slots of 4 cores
node=2,core=4           two nodes, with one such slot on each
node=2                  two whole nodes
gpu:a100=2              two GPUs of one model
gpu:1g.10gb=1           a MIG slice of that profile
```

A plain count of a pool is in the pool's unit. A size or another quantity is converted
to that unit, and rounded up. So *ssd=1T* takes 1024 from a pool in GiB, and power can
be asked for as *power=2kW* or *power=2{unit:kW}*. A unit that does not convert to the
pool's is exit 2.

*gpu:*_MODEL_ also works in a shape, and as the type in a jobspec. _MODEL_ is Slurm's
type, in any letter case. For a discovered GPU it is the short type that
*rconvert --to gres.conf* gives: a100 for "NVIDIA A100-SXM4-80GB".

## Shares of a GPU

*gpu=0.25* or *gpu=1/3* asks for a share of one GPU, and *gpu.memory=10G* for the share
that has so much of its memory. If both are given, the greater counts. Beside whole
GPUs, as in *gpu=2,gpu.memory=40G*, the size is the least that each must have.

A fraction has up to four decimals or 10,000 parts. A longer decimal stands for the
simple fraction that it rounds, so 0.333333 is 1/3. A share goes to the fullest GPU of
the node that can serve it, and *--policy best* tries nodes with a divided GPU first.

These requests are exit 2:

- *gpu.memory*, if the set does not tell the GPUs' memory, or with *--explain*;
- Slurm's *shard* or *mps*;
- a share with *--explain*, if no node is time-sliced.

## Slurm's topologies

In a set with the blocks of Slurm's *topology/block*, a job's nodes lie in as few blocks
as Slurm demands; *rsets-slurm*(7) has the rule.

A job cannot span trees of switches that nothing joins. *rdiscover --ask free* and
*--explain* give the top switch of each such tree the attribute _tree_top_, and ralloc
keeps a job under one of them.

If a partition has a topology of its own, the set has the attribute
_partition_topology_, and an allocation of several nodes is exit 2. If your job's
partition has none, set the attribute to false with *rannotate --on-set* in the set of
slurm.conf.

## When a request does not fit

The exit status is 1, and the reason starts in one of three ways.

*not now:*
	The request would fit if all nodes were idle and available or, for a pool, if all
	that is lent came back.

*never:*
	Even then it would not. ralloc says this only where it knows the whole: for a pool,
	or with *--cluster*. A node that is unavailable in a pool stays so.

*not here:*
	It would not fit the set's nodes even if they were idle. A set of what is free lacks
	the nodes that are full, so the cluster may still serve it.

# PLACEMENT

A slot takes the first of the smallest domains that fits all of it and has the best GPUs
for it. A domain is a cache, a NUMA domain, a socket or the node. The search is greedy,
and does not try every arrangement. Slots are placed one after another, so an early slot
can take what a later one would have liked.

The default policy tries the nodes with the fewest free cores first. A job of several
nodes or slots goes into one NVLink domain if it can, else under one leaf switch, else
into one rack, and else under the lowest switch that can serve it. Where several would
do, it takes the fullest. Within that, it takes the emptiest domains, switches and racks
first, so that it spans few of them. NVLink domains do not count for a job that asks for
cores and no GPU.

Where a set has cables, the switches are those of the tree that *rsets-slurm*(7) derives
from them. A job spans subnets that nothing joins only if it must. A request can count
switches: *switch=1/node=2* is two nodes under one switch, and *switch=2/node=2* is two
under each of two.

A type that is requested without children, such as *socket* or *node*, is taken whole.
That needs all of its cores and GPUs free, apart from the cores that Slurm keeps for the
system, as with *CoreSpecCount*.

A request may give a range for a count, and gets the largest count that fits. If that
leaves too little for another part of the same node's request, all ranges on that node
fall back on their minimum. A slot may name a pool outside the nodes, such as licences,
and each such slot takes from it.

# LOCALITY

These rules say which GPUs, cores, memory and NICs go together in a slot. They hold for
*rsplit --each* too, and those for NICs hold for *rbind*(1).

## What is near

A device's own cores are those under the lowest resource above it that has cores, which
is what *near:* selects. Its own memory is found in the same way. From nearest to
farthest, two resources can be:

. on one card, or behind one PCIe root port, where fewer bridges are nearer (*pci_path*);
. in one NUMA domain;
. in domains with a smaller NUMA *distance*.

Ties go to the lower common container in the tree, and then to a shared host bridge. An
inventory without *pci_path* or distances is judged by its tree. A *pcie* edge, which
nvidia-smi's matrix or NCCL's XML gives, counts before *pci_path*.

## GPUs

Of the free GPUs of a node, a slot gets those that do best by these tests, in order:

. The slowest link between any two of them is the fastest, and then their bandwidth over
  all pairs is the most. The links are *nvlink*, *xgmi* and *xelink* edges. Routes through
  NVSwitches add up.
. The pairs that no link joins are the nearest.
. Their own free cores, and then their own free memory, cover the most of the request.
. They have the nearest free NICs, if the slot asks for any.

A GPU with *usable: false* is not chosen, though it comes along with a whole socket or
node. Resources of the type *accelerator* are chosen as GPUs are.

Every choice is tried where there are at most 13,000, which covers any request on a node with 16 GPUs. Beyond that the search is greedy. A node with more than 256 GPUs is judged by its
tree alone.

## Cores and memory

Each GPU of a slot brings an even share of the slot's cores, taken from its own cores.
If those are too few, the nearest free ones make up the number. Of equally near cores,
those that belong to no other free GPU go first.

Memory comes from beside the slot's cores, in proportion to them. In a slot with GPUs,
only the GPUs' own cores count for this. If the slot has none of those, memory comes
from beside the GPUs. If there is too little, the nearest memory makes up the amount.
Memory of a special kind, such as HBM, is taken last.

In a slot without GPUs, these rules apply to its other devices.

## NICs

A NIC whose ports are all down is not chosen. Of the others, those that are left after
these steps count as fast. So a machine with only management Ethernet uses that.

. Wireless cards are dropped if there are others. Ethernet without RDMA is dropped if
  there is InfiniBand, Omni-Path or Slingshot.
. A NIC is dropped if another is three times as fast, by the lesser of *rate* and
  *pci_speed*.
. Ethernet without RDMA is dropped if there is RDMA. Ethernet with RDMA is dropped if one
  of the fabrics of step 1 is as fast.
. A NIC whose ports are up but not yet active is dropped, unless the same is true of all.

A slot with *nic=N* gets the free fast NICs that are nearest to its GPUs. It gets a slow
one only if it names it, as in *nic{id:eno1}*, or asks for more NICs than the machine
has fast ones.

*rbind* binds one rank at a time, and ranks do not ask each other. So the machine's fast
NICs are shared out among all of its GPUs, and a rank uses the NIC of its first GPU.
Each GPU has one of its nearest NICs. Equally near ones get even shares, and are paired
with the GPUs in the order of their PCI addresses. A rank without a GPU uses the NIC of
its first core, and equally near NICs get even runs of cores. A set that holds fast NICs
uses one of those.

# WHY A JOB WAITS

*--explain* allocates nothing. It says whether the request fits the cluster now,
which is exit 0, and if not, which is exit 1, when it would. With *--like-job* the
request is that of a pending job of Slurm's, such as 4711 or the task 4711_3.

The files are the listings of one cluster, in any order: its nodes, its jobs
(*scontrol -d show job* or *squeue --json*), and any of its partitions,
reservations, licences and topology. What is not given is not judged. "Now" is the
latest time that the jobs show. Without files, the scheduler is asked for all of
these, as by *rdiscover --ask*. Standard input is read only as *-*.

On Kubernetes, ask for CPUs as _millicpu_. A site's own taints and quotas are not
judged, but a fit names its nodes' taints, and says if its GPUs need a DRA claim.
A share, such as *gpu=1/4*, fits only a time-sliced node.
On Kubernetes and PBS, *--like-job* is refused.

A table has a row for each condition that applies: partition, features, required
and excluded nodes, state, reservation, GPU type, GPUs, cores, memory, other pools
such as MIG slices, and licences. NODES says how many nodes meet it and all before it. AT BEST says the
same of a cluster that is empty, up and free of others' reservations. The rows
repeat for each of a job's partitions, and for each feature of *[a|b]*. A
reservation counts if it starts within the job's time limit, or within *--duration*.

The verdict follows. In *--json* it is _now_, _maybe_, _later_, _untimed_ or _never_.

*Fits now*
	The nodes that it names have room. Slurm may choose others, or keep these
	for a job of higher priority.

*May fit*
	The answer depends on the order in which Slurm tries the nodes, which no listing
	shows. This is exit 2, and the cause is named. Slurm may give up at a node that
	has too few GPUs or too little memory for whole cores, or miss a tight fit of
	tasks and GPUs. Slurm 22.05 may start a job whose tasks do not divide among its
	nodes. The nodes' listing tells Slurm's release. It is also the verdict for several
	nodes where a partition names a topology of its own.
	Of 1,000 random requests on eight partly busy nodes, none got this verdict on
	Slurm 22.05 and six did on 26.05. All other verdicts agreed with what Slurm started.

*Not now*
	It would fit at best. The time is the first at which the limits of running
	jobs and the ends of reservations leave enough, and the jobs are those that
	end by then on the nodes that it would get, or that hold its licences. Other
	pending jobs and preemption are not counted. There is no time if it needs
	what is down, or what a job without a limit or a suspended one holds.

*Never*
	Even at best it would not fit, or it is beyond its partition's MaxTime,
	MaxNodes or MinNodes.

Slurm's own reason comes last. A sentence before the verdict says if the job waits for
something that is no resource, such as its priority, a dependency, a hold or a limit of its QOS.

## What is understood of a pending job

ralloc counts a pending job as *select/cons_tres* does, in whole cores. It follows:

- the number of tasks, and the range of nodes;
- CPUs for each task or GPU;
- threads and tasks for each core, and tasks for each node;
- memory for each node, CPU or GPU;
- GPUs for the job, each node or each task;
- *--exclusive*.

If something that ralloc does not understand would change the answer, it exits 2 and
names that. This covers:

- heterogeneous jobs, and generic resources other than one type of GPU;
- counts of features, and demands on sockets, switches or temporary disk;
- *--contiguous*, *--core-spec*, *--overcommit* and *--exclusive=user*;
- a partition's MaxCPUsPerNode, and oversubscription.

It also exits 2 if a busy node has no listed job, or if PrivateData hides jobs from the
caller. The JSON of Slurm 26.05 does not say whether a pending batch script is
exclusive, so a job that fits only by sharing a node is exit 2 there.

# POOLS

A pool is a file with the set that is free. Any set will do to start one, and
any command can read it at any time. While something is lent, its key "pool"
lists the leases and the queue. Every change replaces the file in one step,
under a lock in _FILE_.lock, so no kill can tear it. Its users must be able to
write both files and their folder. While the pool is in use, do not edit it or
remove the lock file. A copy of a pool that has leases is refused as a pool. A
symbolic link names the same pool, but a hard link is a copy.

*ralloc* refuses to run if *-o*, standard output or standard error is its pool
or the lock file. No command of rsets writes with *-o* or *--rest* to a pool
that has leases or waiters. To give those up and start anew, remove the pool.
The shell's *>* empties a file before any command can object.

## Leases

A set that is taken from a pool is a _lease_. It carries a random number under the key
"lease", which is also its job unless *--job* names one. Without a command, the lease
lasts until it is released.

*--release* gives back all of its sets or none. It refuses a set that was released
before, is from elsewhere, holds more or less than was lent, or is lent to a running
command.

If a lease's set is lost, release the pool's copy of it, which is in .pool.leases[].set.
Most copies name only hosts, ids and amounts. The machines are described once, in .pool.lent,
which is the set of all that is lent.

A lease is taken only if its set is written. When the write fails or a signal
interrupts it, the lease goes back. A signal that comes after the write is
ignored, so the exit status is 0 just when the set was written. The same holds
for a release. After SIGKILL the status says nothing, but a moment later the
pool and the output agree: a child process, *rsets-keeper*, does the writing.
Only a crash of the host, or SIGKILL for the keeper too, can leave a lease whose
set was not written.

## Waiting

*--wait* serves requests in order of arrival. While one waits, no later one is served,
even if it would fit. So a large request is not starved, and a process that holds a
lease should not wait for another. Waiters sleep. One that is killed leaves the queue;
one that is stopped holds it up. A request that can never fit does not wait.

## Shared file systems

On NFS, all of this holds between hosts if locks reach the server: version 4, or
3 with its lock manager, mounted without *nolock* or *local_lock*. With locks
that are local to a host (also Lustre's *localflock*), use a pool from one host
only; *ralloc* cannot detect them. A release on another host is noticed within
about a second, and a queue may move as slowly as the client retries its locks.
If the server gives up on a host, that host's commands lose their leases even
if they still run. The tests cover local file systems only.

# COMMANDS

With *--* _COMMAND_, the set is not written. The command finds it in the variable
*RSET* or, if it is longer than 64 KiB, in the file that *RSET_FILE* names, which
lasts as long as the command or its lease, and is only on this host. *rbind*(1) reads both.

HUP, INT, QUIT, TERM, USR1, USR2, ALRM and WINCH are passed on to the command.
When it ends, *ralloc* ends in the same way.

A lease lasts until the command and every process that it started on this host
have ended. That includes background jobs and daemons, which *ralloc* neither
signals nor waits for. If the command leaves none behind, the lease is back when
*ralloc* ends. Work that the command hands to a server, such as a container's
daemon or another host, counts only while the command waits for it. With
*rbind --via* it counts until the other host confirms its end.

The command's parent is a process named *rsets-keeper*, which adopts whatever
the command leaves behind and gives the lease back after the last of them. It
outlives *ralloc*, and SIGKILL for *ralloc* or its process group does not reach
it. To see what holds a lease, look at the keeper's children with *pstree*(1).

If the keeper is killed, *ralloc* takes its place and waits for the last process. If
both are killed, the lease lasts while any process keeps the descriptor of the lock file
that the command inherits. After that, the next *ralloc* that takes, waits or releases
frees the lease. To do only that, release the empty set.

The search for such dead leases is slow in a pool with more than 32. There only these
make it: a release of the empty set, a request that does not fit and does not wait, and
the first waiter, at 128 leases a second.

# OPTIONS

*--jobspec* _FILE_
	Take the request from a Flux jobspec (RFC 14 or 25), in YAML or JSON, with
	its constraints and duration.

*--policy* _POLICY_
	*best*, the default, takes the fullest nodes that serve, in the fewest NVLink
	domains, switches and racks. A fabric's cables count too: a job of several nodes
	gets those with no known cable last, and they are under no switch. *first* goes in
	the set's order. *spread* takes the emptiest nodes.

*--include-unavailable*
	Also take nodes that are down, drained or reserved, as for a job that has
	the reservation.

*--cluster* _SET_
	The whole cluster, of which the input is the free part. It is used only to
	tell *not now:* from *never:*.

*--job* _ID_
	Name the result's job.

*--duration* _DURATION_
	Stamp the result as starting now and lasting so long, whatever a jobspec says.

*--rest* _FILE_
	Write what is left to FILE, which may be the input. It takes no lock.

*--pool* _FILE_
	Take from FILE, which other processes share.

*--wait*
	Wait in line until the request fits the pool.

*--release*
	Give the sets back to the pool.

*--explain*
	Say why the request fits the cluster now, later or never.

*--like-job* _ID_
	Explain this pending job of Slurm's.

*--partition* _LIST_
	Explain the request for these partitions. The default is all nodes.

*--scheduler* _NAME_
	Without files, ask *slurm*, *flux*, *pbs* or *kubernetes*. The default is the one that is here.

*--json*
	Print the explanation as one object, with the keys job, verdict, time,
	partition, hosts, shortage, after_jobs, after_reservations, reason,
	waits_for, provisos and funnel.

*--from* _FORMAT_
	Read this format, whatever the content looks like.

*--allow-empty*
	Take an input of zero bytes for the empty set.

*--node-name-map* _FILE_
	Name the devices of a fabric by their GUIDs; see *rset*(5).

*--map* _LIST_, *--date-order* _ORDER_, *--decimal* _SIGN_
	Say how to read a table's columns, dates and numbers; see *rsets-formats*(7).

*--encoding* _NAME_
	Read text in this encoding, as *iconv -l* names it. The default is UTF-8.

*--max-size* _SIZE_
	The most bytes that one set may take (1G).

*--to* _FORMAT_
	Write this format; *rsets-formats*(7) lists them.

*--dialect* _TOOL_
	Fold host lists for flux, slurm, clustershell or clustercockpit.

*-o*, *--output* _FILE_
	Replace FILE, atomically; a name in .zst or .gz compresses.

*--append*
	Add to the -o file, under a lock.

*-z*, *--zstd*
	Compress the output.

*-e*, *--exit-status*
	Exit 1 if the result is empty.

*-v*, *--verbose*
	Say what the output format cannot hold.

*-h*, *--help*
	Print this help.

*-V*, *--version*
	Print the version.

# EXIT STATUS

0 on success. 1 if the request does not fit, or a release is refused. 2 on bad
usage, unreadable input or a failed write. Once a command is started, its own
status; 127 if it is not found, and 126 if it cannot be run.

# EXAMPLES

```
rdiscover | ralloc core=4,gpu=1
ralloc --jobspec job.yaml --rest free.json free.json

rdiscover -o free.json
parallel ralloc --pool free.json --wait gpu=1,core=8 -- rbind -- ./member ::: *.in

ralloc --pool free.json core=2 -o mine.json
ralloc --pool free.json --release mine.json

ralloc --explain --like-job 4711
ralloc --explain --duration 8h node=2,gpu:a100=4
```

# SEE ALSO

*rbind*(1), *rsplit*(1); *rsets*(7) for the model and what all commands share;
*rset*(5) and *rsets-formats*(7) for the formats.
