rsets-slurm(7)

# NAME

rsets-slurm - how rsets reads Slurm's listings, accounting and configuration, and writes
the configuration

# DESCRIPTION

Every command reads what Slurm's clients print and Slurm's configuration files, and
knows them by their content. None needs Slurm's library. *rsets-formats*(7) has the name
of each format, *rdiscover*(1) says what *--ask* runs and what it takes for free, and
_slurm.md_ shows the usual work.

JSON with an entry in *errors* is exit 2, because a failed query could otherwise pass
for a smaller or an idle cluster.

# NODES

A listing of nodes becomes one set. Each node holds all the cores, threads, memory and
GPUs that Slurm can give to jobs, whether or not they are in use. It does not hold what
*CPUSpecList*, *CoreSpecCount* and *MemSpecLimit* keep for the system.

The set leaves out load, free memory, allocations and times, which *rstat*(1) shows. Two
snapshots therefore differ only where the nodes or their states do. A node is named by
*NodeName*, never by *NodeHostName*, and has these attributes.

*state*
	Lower-case words, the base state first: *["mixed","drain"]*.

*available*
	Whether Slurm would give the node a new job if it had room.

*features*
	The available features.

*partition*
	Its partitions.

*reason*
	Why it is down or drained, with all of its lines.

*reason_user*, *reason_time*
	Who gave the reason, and when, in seconds since 1970. scontrol's text is read in the
	local time zone.

*gres*
	Generic resources other than GPUs, as *NAME* or *NAME:TYPE*.

*slurm_cpu*
	*core* or *socket*, where Slurm counts those as its CPUs and not the threads.

*exclusive_user*
	The user who has the node to themselves, as after *--exclusive=user*.

*exclusive_partition*
	True if one of its partitions has *Exclusive=USER* or *TOPO*. Only *sinfo -N --json*
	of 26.05 or later tells this, and it names no owner.

*exclusive_taken*
	True if the node has *exclusive_partition*, and a job of any partition has a CPU,
	memory or a GPU on it.

*mcs_label*
	The label whose jobs have the node to themselves, as after *--exclusive=mcs*.

*specialized_pus*
	The threads that Slurm keeps for the system. The node does not hold them, and
	*ralloc* does not need them for a whole node.

*restricted_cores*, *restricted_cores_per_gpu*
	The ids of the cores that only jobs with GPUs can get, and how many go with each
	GPU. The node holds them, but they do not count as free. *ralloc* gives them only
	with a GPU of their socket, with a whole node, or out of a job's own set.

*parameters*
	The node's own *Parameters*.

## States

A node is available in these states: *idle*, *mixed*, *allocated*, *completing*,
*planned*, *cloud*, *dynamic_norm*, *dynamic_future*, *powered_down*, *power_up* and
*powering_up*. A node that sleeps to save energy is thus available, since Slurm wakes it
for a job.

Any one of these makes it unavailable: *down*, *drain*, *fail*, *error*, *future*,
*unknown*, *invalid_reg*, *not_responding*, *maintenance*, *reserved*, *blocked*,
*external*, *reboot_requested*, *reboot_issued*, *power_down* and *powering_down*. On a
node that would otherwise be available, a word that rsets does not know is exit 2, and
the message names it.

## Other reasons to be unavailable

The stored attribute *available* depends only on the state. In a query, *available* says
whether *ralloc* would take the node, so it is also false in these cases:

- The node has *exclusive_user*, *exclusive_taken* or *mcs_label*, and the set is not a
  job's own.
- Slurm has allocated all of the node's memory, and its jobs have been subtracted. No
  job can start on the cores that are left. Such a node has the attribute *memory_full*,
  which never occurs on a cluster that does not allocate memory.

*available* describes the node alone, at the time of the listing. It ignores future
reservations, and stays true if all of the node's partitions are down, drained or
inactive. *rdiscover --ask free* leaves out the nodes of such partitions.

## States in a query

A query takes the words above and sinfo's words and marks, long or short, in any letter
case. A plus joins states that must all hold, and a comma separates choices.

```
state=drain       drained or draining
state=draining    drain, and still has jobs (also drng)
state=drained     drain, and has no jobs
state=alloc       allocated, but not mixed
state=down*       down, and not responding
```

## GPUs

GPUs have Slurm's ids, which count from 0 in the order of *Gres*, and the type is their
*model*. A GPU lies under its socket if *(S:...)* names just one. *gpu:4(S:0-1)* does
not say which GPU is where, so those lie under the node.

GPU types can alternate among the ids, as MIG slices do, and *Gres* does not show that.
If *GresUsed* proves it, rsets gives the GPUs neither a model nor a socket. An idle
node, or a listing without *-d*, gives no such proof. Each model then has the right
count, but may have the wrong ids.

## What the JSON leaves out

- Before 23.02 the JSON tells how many CPUs are usable, but not which. A node with
  reserved cores then holds a count of threads without ids. It also holds its reserved
  memory, which the JSON does not mention.
- From 23.02, *sinfo --json* joins nodes into rows, and gives only the first node's
  GPUs, features and reason. A row of several nodes is therefore exit 2. Use
  *sinfo -N --json*.
- *sinfo* does not tell that a user has a node to themselves. That shows only once the
  jobs are subtracted.
- A row of *sinfo* without *resource_spec* does not tell what is reserved. The node then
  holds its reserved memory. If the partition's totals show reserved CPUs, the row is
  exit 2.

*scontrol --json show node* has none of sinfo's gaps.

# JOBS

A listing of jobs gives a set for each job that holds resources. If no job holds
anything, the result is one empty set, so an idle cluster subtracts nothing. A job's set
has these parts.

*job*
	The job's own id, also for an array task or a part of a heterogeneous job.

*starttime*, *expiration*
	The job's start and end, at least a second apart. A running job ends at its time limit.

Attributes
	*name*, *user*, *account*, *qos*, *partition*, *job_state*, *submit*, *array_job*,
	*array_task* and *het_job*. It also has *constraints*, *gpu_type*, *billing* and
	*tres*, as under ACCOUNTING.

*gpu*
	The ids in the allocation's *IDX*, or a count where there are none. The request is
	never used.

*memory*
	A count of bytes on each node.

Shards and MPS are shares of a GPU, which *rsets-gpus*(7) describes. Other generic
resources, and licences, are only named in *tres*.

## A job's CPUs

What the set knows of a job's CPUs depends on the listing.

```
scontrol -d show job    pu ids
JSON from 24.05         core ids
JSON of 22.05 to 23.11  core ids, or a count
JSON up to 21.08        a count of pu
```

The JSON of 22.05 to 23.11 does not give the size of a socket, so it yields ids only
where all of the job's cores are in socket 0. *scontrol show job* without *-d* is exit
2, since it does not say what lies on which node.

## What a job holds in each state

Running, configuring, resizing, signaling, stopped
	The job holds all that it was given. A resized job holds what it has left.

Completing
	It holds its CPUs and memory on all of its nodes. Slurm has already taken back its
	GPUs.

Suspended
	It holds its memory and GPUs, since Slurm gives only its CPUs to other jobs. If it
	has neither, it holds the node *alone*, with nothing beneath it.

Pending, requeued, expediting, staging out, ended
	It holds nothing, and gives no set.

Any other state is exit 2, and the message names it.

When a job shrinks, Slurm runs the epilogue on each node that it gives up, and
*rdiscover --job* there describes that node. Slurm lists the CPU counts of all the job's
nodes, without saying which is this node's, so the set has the smallest. There is a
warning if the nodes after the first have different counts.

## Exclusive jobs

A job with *--core-spec*, or with *--exclusive=user*, *mcs* or *topo*, keeps other jobs
off cores that it does not hold. Its nodes have the attribute *exclusive_job*, and
*rsubtract* marks what is left of them as unavailable. A job with a plain *--exclusive*
has the attribute too, in text from 26.05 and in JSON from 24.05.

A suspended job keeps others off only under *--exclusive=user*, *mcs* or *topo*. The
JSON of 26.05 does not tell these from a plain *--exclusive*, so there every suspended
exclusive job makes its nodes unavailable. That JSON does not show a partition's
*Exclusive=* either. So a node with *exclusive_partition* becomes unavailable when a
suspended job that holds it *alone* is subtracted.

## Pitfalls of scontrol's text

scontrol prints times without a zone, and rsets reads them in the local one, so give
both programs the same *TZ*. The hour that repeats when clocks go back is ambiguous,
unless scontrol runs with *SLURM_TIME_FORMAT=%s*.

scontrol does not escape what users write. A name or comment such as *x JobState=FAILED*
is harmless, and one that imitates the start of a job's fields is exit 2. But a comment
with line breaks can imitate a whole further job. If you do not trust your users, read
the JSON, or use *rdiscover --ask jobs*.

A job's name ends where the next field begins. Under *-o*, a field that rsets does not
know is taken for part of the name.

# RESERVATIONS

Each active reservation becomes a set, whose attribute *reservation* is its name. The
set also has its times, its *partition*, and the lists *users*, *groups*, *accounts*,
*licenses* and *flags*. A reservation that has not begun, or has only licences, gives no
set. If none gives a set, the result is one empty set.

The JSON has no state. There a reservation is active if its time includes *last_update*,
which is when Slurm answered.

A reservation that lists *CoreIDs* holds those cores. In these cases it holds its nodes
whole:

- It lists no cores, because it has whole nodes or because Slurm does not say which cores,
  as 22.05 may not.
- It has GPUs or other generic resources, of which Slurm gives only a total.
- It has the flag *MAINT*, *ALL_NODES* or *PART_NODES*.

Other flags, such as *FLEX*, *OVERLAP* and *ANY_NODES*, free nothing for a job outside
the reservation. Cores that a job holds inside one are subtracted once. A job whose time
limit reaches into a future reservation cannot have those cores either, though they are
free now.

Slurm gives a node the state *reserved* even if only some of its cores are reserved, and
may take five seconds to do so. So *available=true* leaves out the node's other cores,
although Slurm still starts jobs on them. *rdiscover --ask free* counts them.

# PARTITIONS AND LICENCES

A listing of partitions gives a set of hosts for each, with these attributes. What is
unlimited, or open to all, has no attribute.

*partition*, *partition_state*
	Its name; and *up*, *down*, *drain* or *inactive*.

*default*, *root_only*, *needs_reservation*, *exclusive_user*
	True where the partition has that setting. The JSON of older versions does not tell
	these.

*max_time*, *default_time*
	Limits in seconds.

*min_nodes*, *max_nodes*, *max_cpus_per_node*, *max_cpus_per_socket*
	Limits on counts.

*default_memory_per_cpu*, *default_memory_per_node*, *max_memory_per_cpu*, *max_memory_per_node*
	Sizes in bytes.

*allow_accounts*, *deny_accounts*, *allow_groups*, *allow_qos*, *deny_qos*
	Lists of names.

*oversubscribe*
	*exclusive*; or *yes* or *force*, where jobs may share a core.

A listing of licences is one set. Each licence is a pool of the type *license*, with the
attributes *size*, *used*, *free* and *reserved*. The set holds all of its seats, in use
or not. Hierarchical resources, which belong to some nodes only, are left out.

# CPU NUMBERS

A CPU has three numbers.

The logical id
	Sets use this one. It counts the threads of the whole machine in hwloc's order.

The operating system's number
	It follows the order in which the kernel found the threads. *taskset* takes it, and
	*rls --ids pu --os* prints it.

Slurm's number
	*CPU_IDs* and *CpuSpecList* use this one. It is the core times *ThreadsPerCore*,
	plus the thread.

On a regular machine Slurm's numbers are the logical ids, but on others they need not
be. So a job's node carries *"numbering":"slurm"* until it is combined with a
description of the whole machine. rsets then checks the machine, and exits 2 with the
host's name if:

- the cores have different numbers of threads;
- the sockets have different numbers of cores;
- the OS indexes have gaps, as when a CPU is offline;
- the job names a CPU that the machine lacks, or part of a core.

rsets makes the first three checks also when it combines Slurm's record of a node with
the node's topology. *--skip-mismatched* leaves out the hosts that fail. On such a host
you can still combine Slurm's jobs with Slurm's record of the node. You can also combine
the topology with Flux's R, with counts and with your own sets.

A job does not say how many threads Slurm believes a core to have. Where slurm.conf
declares fewer than the hardware has, intersect the job with *scontrol show node* first,
and then with the topology.

## In a node's record

In Slurm's record of a node, the *pu* ids are Slurm's numbers, and cores are counted
through the sockets. The record does not tell the operating system's numbers.

- Where Slurm counts cores or sockets as its CPUs, the node still has all its threads. Its
  *CPUSpecList* counts cores, unless *CoreSpecCount* shows that it counts threads.
- If a node's number of CPUs is not that of its threads, its cores or its sockets, it holds a
  count of threads without ids.
- If one thread of a core is reserved, the node holds none of that core.
- *CoreSpecCount* without a list takes the last core of each socket in turn, from the last
  socket down. That is Slurm's default, and is wrong under *spec_cores_first*.

# GPU NUMBERS

The number in *IDX*, *SLURM_JOB_GPUS* and *SLURM_STEP_GPUS* is a place in slurmd's list
of devices. It need not be the card's place on the bus, nor the number in its device
file. How slurmd counts depends on what gres.conf has.

*File*, without *AutoDetect*
	It counts by type, in the order of slurm.conf's *Gres*. Within a type, the lines without
	*NodeName* come first, and lines and files count as they are written.

*MultipleFiles*
	It counts in the same way, with one GPU for each line.

*AutoDetect=nvidia*
	It counts by device file.

*AutoDetect=nvml*, *rsmi* or *oneapi*
	It counts as the vendor's library does, which is by PCI address. *File* only chooses
	among the cards.

A node from any of Slurm's formats, or from *rdiscover --job*, therefore carries
*"gpu_numbering":"slurm"*. When a command combines it with a description of the machine,
gres.conf gives each index a device file, and the file identifies the card.

## Giving gres.conf

- Every command that reads sets uses the gres.conf beside the slurm.conf that *SLURM_CONF*
  names. Slurm sets that variable in jobs and hooks.
- Without it, *rdiscover --job* looks in /etc/slurm, /etc/slurm-llnl and /usr/local/etc,
  and on a configless node in /run/slurm/conf.
- *runion fleet.json slurm.conf* stores the order of the GPUs in an inventory, and adds
  any nodes that the inventory lacks. The order then applies to any set or *rjob* record
  that is combined with the inventory. gres.conf alone will do if its lines have
  *NodeName*, and each node has GPUs of one type.
- *rintersect job.json slurm.conf* stores the order in one job's set.

The order is stored with the node, as *gres_conf*, so a job's record stays right after
the configuration has changed. A job's own order wins over an inventory's. Where nodes
have different copies of gres.conf, give one that has all their lines, each with its
*NodeName*.

## Without gres.conf

- If the set holds all of the node's GPUs, or none, the order does not matter.
- If device files, PCI addresses and the vendor's runtime all give one order, rsets
  assumes that Slurm uses it too, unless Slurm's record puts the GPUs on other sockets.
- If the orders differ, the exit status is 2. *--skip-mismatched* leaves the host out.

## GPUs that cannot be identified

An inventory of 0.1.0 has no device files, and a set that 0.1.0 stored has no
*gpu_numbering*. Where either is missing, rsets takes Slurm's ids for the machine's.
Without device files, it warns if gres.conf's files are not in ascending order.

Even with gres.conf, these cases are exit 2 if the set holds a GPU that they affect:

- gres.conf names a file that no GPU of the machine has.
- With *AutoDetect*, slurm.conf has more or fewer GPUs than the machine, and no *File*
  says which they are.
- With *AutoDetect=nvml*, MIG slices lie before a whole card, or their cards' files are
  not in PCI order. Slurm 22.05 counts slices in their card's place, and 26.05 after all
  whole cards.

An index beyond all of the machine's GPUs is a warning in an intersection or a
difference, and a fault for *rvalidate --within*.

# READING THE CONFIGURATION

rsets reads comments, continued lines, quotes and keys in any letter case as Slurm does.

## Nodes in slurm.conf

Each *NodeName* line, with any *NodeName=DEFAULT* before it, gives nodes with sockets,
cores and threads. Their *pu* ids are Slurm's CPU ids.

*Boards*, *SocketsPerBoard*
	Their product is the number of sockets.

*CPUs*
	Without *Sockets*, the node gets as many sockets as the CPUs need, as in Slurm.
	*CPUs* must be the number of threads, cores or sockets. In the last two cases
	*slurm_cpu* says which, and *CpuSpecList* counts cores.

*RealMemory*
	It gives the memory, which is otherwise unknown.

*CpuSpecList*, *CoreSpecCount*, *MemSpecLimit*
	The node has these cores and this memory, but does not hold them. *specialized_pus*
	lists the threads. *spec_cores_first* decides which cores a count stands for.

*RestrictedCoresPerGPU*
	It gives *restricted_cores_per_gpu*. The first cores that are local to each GPU
	become *restricted_cores*.

*Gres*
	It gives the GPUs, with the type as their *model*. A list that has other resources
	or *no_consume* is kept as *slurm_gres*, and gres.conf's lines for those as
	*slurm_gres_lines*.

*GresConf*
	It is an error. Move its lines to gres.conf.

*Features*, *State*, *Reason*, *DownNodes*
	They give *features*, *state*, *available* and *reason*. The state *UNKNOWN* sets
	nothing.

*PartitionName*, *NodeSet*
	They give each node its *partition*. Their *Nodes* may use *feature{}*, *switch{}*,
	*block{}*, *switchwith{}* and *blockwith{}*. Switches and blocks are looked up in
	the default topology.

The attribute *slurm_settings* keeps a node's other settings, such as *Weight* and
*NodeAddr*, and also *Boards*, *State* and *Reason*. Where a line lists addresses or
ports, each node gets its own.

## GPUs in gres.conf

slurm.conf decides which nodes there are, and how many GPUs of each type they have.
Further devices in gres.conf are dropped. A line without *NodeName* applies to every
node. Its keys become these attributes:

```
File, MultipleFiles     the GPU's file
Cores (or CPUs)         the GPU's cores
Flags, Links            the GPU's slurm_flags, slurm_links
AutoDetect              the node's slurm_autodetect
a line without File     the node's slurm_gpu_lines
```

A GPU whose cores are all on one socket lies under that socket. The GPUs' ids are
Slurm's index; see GPU NUMBERS. With *AutoDetect*, only the machine tells that index.
The GPUs are then in the order of their files until the set is combined with the
machine's description.

## Switches and blocks in topology.conf

Each *SwitchName* gives a *switch*, and each *BlockName* a *block*, that contains its
nodes or switches. *LinkSpeed* becomes *link_speed*. A block of the default topology has
*block_index* and *block_size*, by which *ralloc* places jobs.

*BlockSizes* becomes the set's *block_sizes*. If the blocks are not in the order of
their names, or one is empty, the set also has *block_order*.

## Topologies

topology.yaml gives the same switches and blocks as topology.conf, and so does
*scontrol show topology*. The file may have several topologies of the types *tree*,
*block* and *flat*. The default is the first with *cluster_default*, or else the first.

- The set's attribute *topologies* lists their names and types, with the default first.
  A switch or block belongs to the first topology of its type, unless its attribute
  *topology* names another.
- A node's *Topology=* in slurm.conf overrides what the file says of that node.
- A set cannot represent a *ring*, a *torus3d*, or two switches of one name. That is
  exit 2 in the default topology, and in one that a partition names. Any other such
  topology is left out, with a warning if topology.yaml is read by itself.
- With slurm.conf, a second tree or block topology is left out unless a partition names
  it.

## How ralloc uses blocks

Where the default topology has blocks, *ralloc* follows the rule of *topology/block*. It
finds the smallest block size that has room for the job's minimum of nodes, and keeps
the job in one block of that size. Within that, the job takes as few blocks of the next
smaller size as could hold it.

With *BlockSizes=4,16*, three nodes come from one block of 4. Six nodes come from two
blocks of 4, in one block of 16. A job never mixes nodes that are in no block with nodes
that are in one.

The rule does not apply in a job's own set, nor to a request that names *block*.
*ralloc* does not follow segments, or a topology that only a partition names.

## Caches or NUMA domains as sockets

Under *l3cache_as_socket* or *numa_node_as_socket*, slurm.conf's *Sockets* counts L3
caches or NUMA domains. The node then has that many *l3* or *numa*, and gets its real
sockets when it is combined with an inventory.

The node keeps the setting in the attribute *slurmd_parameters* if it came from
*SlurmdParameters*, and in *parameters* if it came from the node's own *Parameters*. To
write such lines for an inventory, set either attribute with *rannotate --set*.

## Which files are read together

- *Include* names a file beside the one that was given, and *%c* stands for the cluster's
  name. A full path is tried as it is, and then by its last part beside the file, so that
  a copy of a configuration can be read.
- A file that is called *slurm.conf* brings in its neighbours when Slurm would:
  *gres.conf* if a node has *Gres*, and *topology.yaml* if it is there. Without that file,
  it brings in *topology.conf* if *TopologyPlugin* is *topology/tree* or *topology/block*.
  Redirect it, *< slurm.conf*, to read it alone.
- Under any names, *cat a.conf b.conf c.conf | runion* reads them as one. topology.yaml
  cannot be among them.
- *runion a.conf b.conf c.conf* reads each by itself, and then unites them. GPUs are
  then not moved under the socket of their *cores*. Lines of gres.conf without
  *NodeName* are left out, with a warning. It is an error if gres.conf has more GPUs
  than slurm.conf.

Read by itself, gres.conf holds only GPUs, and topology.conf holds nodes with nothing
beneath them. So *runion fleet.json topology.conf* puts an inventory's nodes within
their switches, without adding their reserved cores. Select from that union, since an
intersection with topology.conf holds no cores.

# WRITING THE CONFIGURATION

## slurm.conf

rsets writes only *NodeName* lines, for the site's own slurm.conf to *Include*. It
writes no partitions and no *DownNodes*. Like nodes share a line. Settings such as
*Weight*, *NodeAddr* and *State* are written for a node that was read from slurm.conf,
but not for one from a controller's listing.

- A core that is not wholly held goes into *CpuSpecList*, and memory that is not held
  into *MemSpecLimit*.
- GPUs that are not held are left out, so Slurm numbers the others without them. A node
  with shards or MPS must keep all of its GPUs.
- *CPUs* is the number of threads, unless the node's *slurm_cpu* says *core* or
  *socket*.
- Other generic resources are written as they were read, in their order.

Slurm drains a node that has less memory than *RealMemory*, and what Linux reports moves
with the kernel and the firmware. So rsets subtracts a margin, and rounds down to MiB.
The margin is 1%, except that a scheduler's figure in whole MiB is kept as it is.
*rconvert --memory-margin* sets it as a percentage (*2%*), a size (*512M*) or *0*. Nodes
that differ only in memory, and by no more than the margin, all get the lowest figure.

A machine is refused, with exit 2, where Slurm might number its CPUs otherwise than the
set does. That is so if:

- its sockets differ in their cores, or its cores in their threads;
- an OS index is not below the number of CPUs, as when some are offline;
- it mixes Intel's efficiency cores with others;
- the set does not describe the whole machine, as with a host list or a job.

## gres.conf

Each key of a line gets its value as follows.

*Type*
	It is the *model*, if all of the node's GPUs have one. A model of several words is
	cut to its number, so *AMD Instinct MI300A* becomes *mi300a*. It is not cut if two
	models on the node would then be alike.

*File*
	It is the GPU's *file*, or else the *device_file* that discovery found. A MIG slice
	has *MultipleFiles*.

*Cores*
	These are Slurm's core numbers, never the OS's, widened to whole sockets. A GPU that
	belongs to the node as a whole has none.

*Flags*
	These are the GPU's *slurm_flags*, which include any that it inherited from an
	earlier line.

*Links*
	These are the GPU's *slurm_links*. The node must then keep all of its GPUs.

*AutoDetect*
	It is the node's *slurm_autodetect*, on a line of its own. A GPU then gets *Cores*
	only if it has the attribute *cores*. If the node holds all of its GPUs, those
	without a *file* get no line, and Slurm detects them.

Lines without *File*, as with *Flags=CountOnly*, are written as they were read, and the
node must then keep all of its GPUs.

The lines are ordered by type, as Slurm counts them. Within a type they follow the
vendor's runtime, since without a device cgroup Slurm hands its index to that runtime.

If a description has no device files, rsets writes the usual ones: */dev/nvidiaN* for
NVIDIA's GPU N, and */dev/dri/renderD* with 128 + N for AMD's and Intel's. They are
wrong where the driver's minor numbers are in another order, or another graphics device
takes the first render node. In that case, discover the machine again, or set each GPU's
*file*. A partition of a GPU, and another vendor's GPU, have no usual file and need the
same remedy.

## topology.conf and topology.yaml

Each node is listed under the nearest switch or block that contains it, even if a rack
lies between them. A warning names the nodes that are in none. Slurm joins neighbouring
blocks into larger ones, so the blocks of *block_order* come first and in that order,
even if they are empty.

A switch that contains both nodes and switches is exit 2, since Slurm does not allow it.
The two files differ in what else they can say:

- topology.conf gets only the default of several *topologies*. It cannot have both
  switches and blocks, so that is exit 2.
- topology.yaml can have both, with the switches as the default topology and the blocks
  as a second one. It has no link speeds.

## A tree from cables

If no switch of the set contains anything, rsets derives a tree from the edges between
switches and hosts. These may be learned from a fabric or typed in. The tree has each
node under one leaf.

- Leaves that have three quarters of their hosts in common, as a rack's rails do, become
  one leaf, named after the first.
- If a host still has several leaves, rsets prefers the subnet that gives hosts the most
  bandwidth. Ties go to the leaf with most of the host's cables, and then to that of its
  first NIC.
- Spines, or a director's chips, that join the same branches become one switch, named
  after the first.
- Hosts on a spine get a leaf of their own, *SPINE-nodes*.
- Leaves that are cabled to each other, as in a ring or a dragonfly, go under a switch
  *mesh*.
- Subnets that share a host go under a switch *top*. Those that share none are separate
  trees, with a warning, and Slurm keeps a job within one.
- A host that the inventory lacks is left out.
- Names are cut to Slurm's 64 characters, and one that is taken gets a number.

Each node without a cable gets a branch *uncabled-N* of its own, with a warning. The
switch *all-nodes* joins those branches to the tree. Slurm is slow to start with many
switches, so rsets adds at most 512, and further nodes share leaves. If there are
separate trees, all such nodes go under one leaf *uncabled*, which is a further tree.

A selection of nodes, as from *rfilter*, keeps their cables but loses those between
switches. Its leaves are therefore all under *top*. It does not show subnets either, so
for a host with several leaves rsets prefers the fastest link.

## Blocks from NVLink domains

If the set has no blocks, each NVLink domain becomes one, in the order of their first
nodes. Slurm wants every block to have at least the base size, so rsets takes the size
of the smallest domain, and warns if they differ. Each larger size is twice the one
before, unless the set has *block_sizes*.

If the set has both cables and domains, topology.conf gets only the tree. topology.yaml
gets the tree as its default, and the blocks as a topology that a partition can name
with *Topology=block*.

# ACCOUNTING

_slurm.md_ gives the sacct command that yields every figure. Fewer columns will do. If a
figure needs a missing column, the message names the column and a command that prints
it.

## Layouts of sacct's table

*-P* or *-p*, with any *--delimiter*
	The columns may have any order and letter case. Unknown ones are ignored.

No header (*-n*)
	Give sacct's *-o* list as *--fields*, which takes abbreviations and *%width*. Open
	XDMoD's 26 columns are recognised without it.

Fixed widths, without *-P*
	The header is needed. A TRES or node list that sacct cut short is unknown. A name
	stays cut, as in *longuser+*.

Saved by a spreadsheet
	The file may have commas, semicolons or tabs, quotes, a title, blank rows and a row
	of totals.

Dumps joined with *cat*
	Each header may have other columns.

sacct does not escape the columns that users write, such as JobName, Comment,
Constraints, SubmitLine and WorkDir. If a row has too many delimiters, rsets looks for
the one reading in which they belong to those columns and all other columns are valid.
If there are several such readings, or none, the row is exit 2. If only Constraints is
in doubt, as it can be under *-o ALL*, the job's constraints are unknown.

A newline in one of those columns continues the row. A row that is cut short is exit 2.

## What a job has

Each key of a job comes from the first of its columns that the table has.

```
id               JobID
raw_id           JobIDRaw
name             JobName
hosts            NodeList
user             User, UID
group            Group, GID
runtime          ElapsedRaw, Elapsed, End - Start - Suspended
limit            TimelimitRaw, Timelimit
cores            NCPUS, AllocCPUS, AllocTRES, CPUTime / runtime,
                 the request
requested_cores  ReqCPUS, ReqTRES
nodes            NNodes, AllocNodes, AllocTRES, NodeList,
                 the request
gpus             AllocTRES, ReqTRES, AllocGRES
gpu_type, tres   AllocTRES, ReqTRES
billing          AllocTRES, ReqTRES if the job never started
memory           AllocTRES, ReqTRES, ReqMem
cpu_time         TotalCPU, UserCPU + SystemCPU, the steps' sum
memory_used      TRESUsageInTot, MaxRSS * NTasks
energy           ConsumedEnergyRaw, ConsumedEnergy, AllocTRES,
                 the largest step
exit_code        ExitCode
```

*cluster*, *account*, *partition*, *qos*, *constraints*, *reservation*, *state*,
*submit*, *eligible*, *start* and *end* come from the columns of those names.

- *limit* is unknown for *UNLIMITED* and *Partition_Limit*.
- Slurm's total of GPUs includes the typed ones. *gpu_type* lists their types, as in
  *a100,v100*, and is unknown unless they add up to *gpus*. Slurm records only the types
  in AccountingStorageTRES.
- *tres* has the other TRES in order of name, as in
  *gres/gpu:a100=2,gres/shard=1,license/solver=1*.
- *memory* is unknown if it would come from ReqTRES and the job got more CPUs than it
  asked for, since memory can grow with the CPUs.
- A *cpu_time* of zero is unknown if the job has no steps.
- *memory_used* is that of the largest step. It is an upper bound if it comes from
  MaxRSS.
- After a signal, *exit_code* is 128 plus the signal, as in a shell.

## Rows and jobs

A step, such as *7.batch* or *7.0*
	It adds its use to the job above it, and is counted among the rows left out. If
	JobID is missing or cut, a step is known by its empty User, Group, Partition or QOS.

An array task *7_4*, or a heterogeneous part *7+1*
	Each is a job.

Tasks that never started, such as *7\_[4-9]*
	Each is a job, up to 500,000 in a file. If sacct cut the list short, it is one job.
	*SLURM_BITSTR_LEN=0* prevents that.

A requeued or resized job
	Each attempt or size is a job. All but the last have the state *requeued* or
	*resizing*.

A row with the cluster, id, Submit and Start of an earlier one
	It is left out, and counted as a repeat.

A pending, running or suspended job
	It has no end, and comes after all other jobs. Another row that tells how the job
	went on replaces it.

Start *None*, or no run time and NodeList *None assigned*
	The job never started. It has no start or run time, and has the resources that it
	asked for.

## Times

Times without a zone are read in the local one, so set *TZ* to the cluster's. In the
hour that repeats when the clocks go back, Elapsed and the order of Submit, Start and
End decide which is meant.

If *TZ* is not the cluster's, a wait across a change of the clocks is an hour out,
though a run keeps its Elapsed. rsets corrects times that would then be negative, and
warns the first time. It moves a Submit that is after its Start to the Start. Without
Elapsed, it adds an hour to an End that is up to an hour before its Start.

Dates may have the forms that *rsets-formats*(7) lists for tables. *04/03/2026 14:30* is
read only if a day above 12 in the same column shows the order, in the first 64 kB or an
earlier row. Otherwise give *--date-order dmy* or *mdy*.

## sacct's JSON

*sacct --json* from Slurm 21.08 on, and slurmrestd's */slurmdb/\*/jobs*, follow the
rules for jobs in JSON in *rsets-formats*(7).

- *id* is written as sacct prints it, such as *8_3* in an array and *14+1* in a
  heterogeneous job. *raw_id* is the plain number.
- *runtime* is *time.elapsed*, which leaves out suspension.
- *cores*, *nodes*, *gpus*, *gpu_type*, *memory*, *energy*, *billing* and *tres* come
  from the allocated TRES, or from the requested ones if the job never started.
- *cpu_time* is the sum over the steps of a job that has ended. *-X* leaves the steps
  out.
- *memory_used* is the largest step's total, or else its largest task's memory times its
  number of tasks.

Array groups, repeats and unfinished jobs are taken as in sacct's table. Each attempt of
a requeued job is a job, but only *--duplicates* lists them all. An entry in *errors* is
exit 2, and so is a state that rsets does not know. Slurm 22.05 prints the exit code of
a failed job as 0, which is read as unknown.

## The job completion log

The log has no CPU time or memory used. Its run times include any suspension, and its
GPUs and memory are those requested. The records of *jobcomp/elasticsearch* and
*jobcomp/kafka* are read as a stream of JSON objects, with times in UTC; from a search
result, take them with *jq '.hits.hits[].\_source'*. A job of which Kafka has only the
start is running.

The log does not say when a resized job first started. Its first stretch therefore has
no start or run time, and a warning says so. Each later stretch runs from one resize to
the next, as in sacct.

# SEE ALSO

*rdiscover*(1), *rstat*(1), *rsets-formats*(7), *rsets-gpus*(7), *rsets*(7)
