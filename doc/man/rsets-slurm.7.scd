rsets-slurm(7)

# NAME

rsets-slurm - how rsets reads Slurm's listings, accounting and configuration, and writes
the configuration

# DESCRIPTION

Every command reads what Slurm's clients print and Slurm's configuration files, and
knows them by their content. None needs Slurm's library. *rsets-formats*(7) has the name
of each format, *rdiscover*(1) says what *--ask* runs and what it takes for free, and
_slurm.md_ shows the usual work.

JSON with an entry in *errors* is exit 2, so that it cannot pass for a smaller or an
idle cluster.

# NODES

A listing of nodes is one set. A node holds all that jobs could be given, whether or not
they have it now. That is its cores and threads, its memory and its GPUs, less
*CPUSpecList*, *CoreSpecCount* and *MemSpecLimit*.

Load, free memory, allocations and times are left out, so two snapshots differ only
where the nodes or their states do. *rstat*(1) shows them. A node is named by
*NodeName*, never by *NodeHostName*. A node has these attributes.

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
	True if one of its partitions has *Exclusive=USER* or *TOPO*; only from
	*sinfo -N --json* of 26.05 or later, which names no owner.

*exclusive_taken*
	True if a node with *exclusive_partition* has any CPU, memory or GPU allocated, by a job
	of whichever partition.

*mcs_label*
	The label whose jobs have the node to themselves, as after *--exclusive=mcs*.

*restricted_cores_per_gpu*
	How many cores for each GPU only jobs with GPUs can get.

*specialized_pus*
	The threads that Slurm keeps for the system. The node does not hold them, and is whole
	for *ralloc* without them.

*restricted_cores*
	The ids of the cores that only jobs with GPUs can get. The node holds them, but they do
	not count as free. *ralloc* gives them with a whole node, out of a job's own set, or
	with a GPU of their socket, *restricted_cores_per_gpu* for each.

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

A node with *exclusive_user*, *exclusive_taken* or *mcs_label* is unavailable too,
except in a job's own set. Its stored *available* tells only of its state, but in a
query *available* says whether *ralloc* would take the node.

Where Slurm has allocated all of a node's memory, the node has *memory_full*. What is
left of it once its jobs are subtracted holds no memory, and is unavailable, since no
job can start on those cores. A cluster that does not allocate memory has no such node.

*available* is about the node alone, at the time of the listing. It is true of a node
whose partitions are all down, drained or inactive, and of one that a future reservation
keeps from any job that would not end in time. *rdiscover --ask free* leaves out the
nodes of such partitions.

A query takes these words and sinfo's, long or short, in any letter case. *draining* and
*drng* are nodes with *drain* that still have jobs, *drained* those that have none, and
*drain* is both. *alloc* is *allocated*, without *mixed*. sinfo's marks work, as in
*state=down\**. A plus joins states that must all hold, and a comma separates choices.

## GPUs

GPUs have Slurm's ids, which count from 0 in the order of *Gres*, and the type is their
*model*. A GPU lies under its socket if *(S:...)* names just one. *gpu:4(S:0-1)* does
not say which GPU is where, so those lie under the node.

*Gres* does not show when types alternate among the device numbers, as MIG slices can.
If *GresUsed* proves that they alternate, the GPUs get neither model nor socket. Without
*-d*, or on an idle node, that cannot be seen. The models may then be on the wrong ids,
though their counts are right.

## What the JSON leaves out

- Before 23.02 the JSON tells how many CPUs are usable, but not which. A node with
  reserved cores then holds a count of threads without ids. Its reserved memory is not
  told, and is held.
- From 23.02, *sinfo --json* joins nodes into rows, and a row tells only its first node's
  GPUs, features and reason. A row of several nodes is therefore exit 2; *sinfo -N --json*
  gives each node its own.
- *sinfo* does not tell which user has a node to themselves. That shows only once the jobs
  are subtracted.
- Rows without *resource_spec* do not tell what is reserved. They are exit 2 if the
  partition's totals show reserved CPUs, and reserved memory is held.
  *scontrol --json show node* has neither gap.

# JOBS

A listing of jobs gives a set for each job that holds resources. If no job holds
anything, the result is one empty set, so an idle cluster subtracts nothing. A job's set
has these parts.

*job*
	The job's own id, also for an array task or a part of a heterogeneous job.

*starttime*, *expiration*
	The start and the end, which for a running job is its time limit. They are at least a
	second apart.

Attributes
	*name*, *user*, *account*, *qos*, *partition*, *job_state*, *submit*, *array_job*,
	*array_task* and *het_job*. It also has *constraints*, *gpu_type*, *billing* and *tres*,
	as under ACCOUNTING.

*gpu*
	The ids in the allocation's *IDX*, or a count where there are none. The request is never
	used.

*memory*
	A count of bytes on each node.

Shards and MPS are shares of a GPU, which *rsets-gpus*(7) describes. Other generic
resources, and licences, are only named in *tres*.

What is known of a job's CPUs depends on the listing.

*scontrol -d show job*
	*pu* ids.

*scontrol show job*, without *-d*
	Exit 2, since it does not say what lies on which node.

JSON that lists every core (24.05 and later)
	*core* ids.

JSON that lists allocated cores (22.05 to 23.11)
	*core* ids on a node where all are in socket 0; else a count, since the size of a socket
	is not given.

JSON with CPUs for each node (21.08 and earlier)
	A count of *pu*.

What a job holds depends on its state.

Running, configuring, resizing, signaling, stopped
	All that it was given.

Completing
	Its CPUs and memory, on all of its nodes; Slurm has taken back its GPUs, and does not
	list them.

Suspended
	Its memory and GPUs, since Slurm gives its CPUs to other jobs. If it has neither, it
	holds the node *alone*.

Pending, requeued, expediting, staging out, ended
	Nothing, and it gives no set.

Any other
	Exit 2, with the state's name.

A job with *--core-spec*, or with *--exclusive=user*, *mcs* or *topo*, keeps other jobs
off cores that it does not hold. Its nodes therefore have the attribute *exclusive_job*,
and what is left of them after *rsubtract* has *available* false. From 26.05, and in
JSON from 24.05, every exclusive job has that attribute.

A suspended job keeps others off only if it has *--exclusive=user*, *mcs* or *topo*. The
JSON of 26.05 does not tell these from a plain *--exclusive*, so there the nodes of
every suspended exclusive job count as not available. That JSON does not show a
partition's *Exclusive=* either, so a node with *exclusive_partition* is not available
once a job that has it *alone* is subtracted.

A job that was resized holds what it has left. In the epilogue on a node that a job gives up, *rdiscover --job* describes that node. Slurm does not say which of the job's CPU counts
was that node's, so the set has the least, with a warning if the nodes after the first
differ.

scontrol's times have no zone, and are read in the local one: give both programs the
same *TZ*. The hour that repeats when clocks go back is ambiguous, unless scontrol runs
with *SLURM_TIME_FORMAT=%s*.

scontrol escapes nothing. A name or comment such as *x JobState=FAILED* is harmless, and
one that imitates the start of a job's fields is exit 2. But a comment with line breaks
can imitate a whole further job, so where users are not trusted, read the JSON, or use
*rdiscover --ask jobs*.

A job's name ends at the next field, such as its SLUID. Under *-o* only known fields can
be told from the words of a name.

# RESERVATIONS

Each active reservation is a set with the attribute *reservation*, its name. It has its
times, its *partition*, and the lists *users*, *groups*, *accounts*, *licenses* and
*flags*. One that has not begun, or has only licences, gives no set, and if none is left
the result is one empty set. The JSON has no state, so a reservation is active if its
time includes *last_update*, which is when Slurm answered.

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

Slurm marks a node *reserved* up to five seconds after a reservation begins, and marks
all of it. So *available=true* leaves out the other cores of a partly reserved node, on
which Slurm still starts jobs. *rdiscover --ask free* counts them.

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

A CPU has three numbers. The ids in a set are logical: they count the threads of the
whole machine in hwloc's order. The operating system numbers threads as the kernel found
them; *taskset* takes those numbers, and *rls --ids pu --os* prints them. Slurm's
number, in *CPU_IDs* and *CpuSpecList*, is the core times *ThreadsPerCore*, plus the
thread.

On a regular machine Slurm's numbers are the logical ones. Elsewhere slurmd's own table
departs from that rule. So a job's node carries *"numbering":"slurm"* until it is
combined with a description of the whole machine. That is exit 2, with the host's name,
if:

- its cores have different numbers of threads;
- its sockets have different numbers of cores;
- its OS indexes have gaps, as when a CPU is offline;
- the job names a CPU that the machine lacks, or part of a core.

The first three also hold when Slurm's record of a node is combined with its topology.
*--skip-mismatched* leaves such hosts out. On such a host, jobs can still be combined
with Slurm's record of the node, and the topology with Flux's R, with counts and with
your own sets.

A job does not say how many threads Slurm believes a core to have. Where slurm.conf
declares fewer than the hardware has, intersect the job with *scontrol show node* first,
and then with the topology.

## In a node's record

A *pu* id is Slurm's CPU id, with cores counted through the sockets. The record does not
tell the operating system's numbers.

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

So a node from any of Slurm's formats, or from *rdiscover --job*, carries
*"gpu_numbering":"slurm"*. When any command combines it with a description of the
machine, its GPUs become the cards that have those device files.

## Giving gres.conf

- Every command that reads sets uses the gres.conf beside the slurm.conf that *SLURM_CONF*
  names. Slurm sets that variable in jobs and hooks.
- Without it, *rdiscover --job* looks in /etc/slurm, /etc/slurm-llnl and /usr/local/etc,
  and on a configless node in /run/slurm/conf.
- *runion fleet.json slurm.conf* stores the order in an inventory. It then serves whatever
  is combined with that inventory, also job records in the *rjob* format. Nodes that the
  inventory lacks are added to it. gres.conf alone will do if its lines have *NodeName*,
  and each node has GPUs of one type.
- *rintersect job.json slurm.conf* stores the order in one job's set.

The order is stored with the node, as *gres_conf*, so a job's record stays right after
the configuration has changed. A job's own order wins over an inventory's. Where nodes
have different copies of gres.conf, give one that has all their lines, each with its
*NodeName*.

## Without gres.conf

- If the set holds all of the node's GPUs, or none, the order does not matter.
- If device files, PCI addresses and the runtime all count alike, Slurm is taken to count
  so too, unless its record puts the GPUs on other sockets.
- If they count differently, the exit status is 2. *--skip-mismatched* leaves the host
  out.
- If the machine's description has no device files, as an inventory of 0.1.0 has none,
  Slurm's ids are taken for the machine's. There is a warning if gres.conf's files are not
  in ascending order.
- If the set lacks *gpu_numbering*, as those that 0.1.0 stored do, its ids are taken for
  the machine's.

These are exit 2 even with gres.conf, for a set that holds such a GPU:

- gres.conf names a file that no GPU of the machine has.
- With *AutoDetect*, slurm.conf has more or fewer GPUs than the machine, and no *File*
  says which they are.
- With *AutoDetect=nvml*, MIG slices lie before a whole card, or their cards' files are
  not in PCI order. Slurm 22.05 counts slices in their card's place, and 26.05 after all
  whole cards.

An index beyond all of the machine's GPUs is a warning in an intersection or a
difference, and a fault for *rvalidate --within*.

# READING THE CONFIGURATION

Comments, continued lines, quotes and keys in any letter case are read as Slurm reads
them. Each entry below names something in the files, and says what it becomes in the
set.

*NodeName*, after any *NodeName=DEFAULT*
	A node with sockets, cores and threads; Slurm's CPU ids are its *pu* ids.

*Boards*, *SocketsPerBoard*
	Their product in sockets.

*CPUs* without *Sockets*
	As many sockets as it takes, as in Slurm.

*CPUs* that fits neither the sockets, the cores nor the threads
	An error, as in Slurm's log.

*CPUs* that is the number of cores or of sockets
	*slurm_cpu*, which is *core* or *socket*; *CpuSpecList* then counts cores.

*l3cache_as_socket* or *numa_node_as_socket*
	*l3* or *numa* in place of each socket, as described below.

*RealMemory*
	Its memory; unknown if not given.

*CpuSpecList*, *CoreSpecCount*, *MemSpecLimit*
	Cores and memory that the node has but does not hold. The threads are listed in
	*specialized_pus*. *spec_cores_first* decides which cores a count stands for.

*RestrictedCoresPerGPU*
	*restricted_cores_per_gpu*, and *restricted_cores* with the first cores that are local
	to each GPU.

*GresConf*
	An error; its lines belong in gres.conf.

*Gres*
	GPUs, with the type as *model*. A list that has other resources or *no_consume* is kept
	as *slurm_gres*, and gres.conf's lines for those as *slurm_gres_lines*.

*Features*
	*features*.

*State*, *Reason*, *DownNodes*
	*state*, *available* and *reason*; *UNKNOWN* sets nothing.

Any other setting of a node, such as *Weight* or *NodeAddr*, and *Boards*, *State* and *Reason* again
	The object *slurm_settings*. Of a list of addresses or ports, each node has its own
	item.

*PartitionName*, *NodeSet*
	*partition*.

*feature{}*, *switch{}*, *block{}*, *switchwith{}* or *blockwith{}* in *Nodes*
	The nodes that it stands for; a switch or block is one of the default topology.

gres.conf's *File* or *MultipleFiles*, and *Cores* or its older name *CPUs*
	The GPU's *file* and *cores*. If those cores are all on one socket, the GPU lies under it.

gres.conf's *AutoDetect*, and the GPUs' *Flags* and *Links*
	The node's *slurm_autodetect*, and the GPU's *slurm_flags* and *slurm_links*.

gres.conf's lines for GPUs without *File*
	Those GPUs, and the node's *slurm_gpu_lines*.

*SwitchName*, *BlockName*
	A *switch* or *block* that nodes and switches are within; *LinkSpeed* is *link_speed*.

*BlockSizes*
	The set's *block_sizes*.

A block of the default topology
	Its *block_index* and *block_size*, by which *ralloc* places jobs.

The order of the blocks
	The set's *block_order*, if it is not that of their names or a block is empty.

slurm.conf decides which nodes there are and how many GPUs of each type they have.
Devices beyond that count are dropped. A gres.conf line without *NodeName* is about
every node. The GPUs' ids are Slurm's index, which goes by slurm.conf's order of types,
and then by gres.conf's lines. With *AutoDetect* only the machine tells the index, and
until the set is combined with the machine's description, the GPUs are in the order of
their files.

## Topologies

topology.yaml gives the same switches and blocks as topology.conf, and so does
*scontrol show topology*. The file may have several topologies of the types *tree*,
*block* and *flat*. The default is the first with *cluster_default*, or else the first.

- The set's attribute *topologies* lists their names and types, with the default first. A
  switch or block belongs to the first topology of its type, unless it has the attribute
  *topology*.
- A node's *Topology=* in slurm.conf takes the place of what the file says of that node.
- A set cannot hold a *ring* or a *torus3d*, nor two switches of one name. If the default
  topology or one that a partition names has such a thing, it is exit 2.
- Any other topology is left out if it cannot be held. Where topology.yaml is read by
  itself, a warning names it. With slurm.conf, a second tree or block topology that no
  partition names is left out too.

## Blocks

Where the default topology has blocks, *ralloc* follows the rule of *topology/block*. A
job lies in one block of the smallest size that has room for its least number of nodes,
and in as few blocks of the size below as it could fill. With *BlockSizes=4,16*, three
nodes come from one base block, and six from two base blocks among the same four. Nodes
that are in no block serve a job only among themselves.

The rule does not apply in a job's own set, nor to a request that names *block*.
Segments, and a topology that only a partition names, are not followed.

## Caches or NUMA domains as sockets

Under *l3cache_as_socket* or *numa_node_as_socket*, slurm.conf's *Sockets* does not
count the machine's sockets. The node then has that many of *l3* or *numa*, and gets its
sockets when it is combined with an inventory. It keeps the setting as *slurmd_parameters* if that
came from *SlurmdParameters*, and as *parameters* if it came from the node's own
*Parameters*. Set either attribute with *rannotate --set* to write such lines for an
inventory.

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
- *runion a.conf b.conf c.conf* reads each by itself, and unites them. A GPU then has its
  *cores* but is not moved under their socket, gres.conf's lines without *NodeName* are
  left out with a warning, and more GPUs than slurm.conf has are an error.

By itself, gres.conf holds only GPUs, and topology.conf holds its nodes alone, with
nothing beneath them. So *runion fleet.json topology.conf* puts an inventory's nodes
within their switches, and does not make them hold their reserved cores. Select from that
union: an intersection with topology.conf holds no cores.

# WRITING THE CONFIGURATION

## slurm.conf

Only *NodeName* lines are written, for the site's own slurm.conf to *Include*. There are
no partitions, and no *DownNodes*. Like nodes share a line. A node that was read from
slurm.conf keeps its *slurm_settings*, such as *Weight*, *NodeAddr* and *State*. What a
controller's listing says of those is not written.

A core that is not wholly held goes into *CpuSpecList*, and memory that is not held into
*MemSpecLimit*. GPUs that are not held are left out, so Slurm numbers the others without
them. *CPUs* is the number of threads, unless the node's *slurm_cpu* says *core* or
*socket*. Other generic resources are written as they were read, in their order. A node
with shards or MPS must keep all of its GPUs.

Slurm drains a node that has less memory than *RealMemory*, and what Linux reports moves
with the kernel and the firmware. So the figure is the memory less a margin, rounded
down to MiB. *rconvert --memory-margin* takes a percentage (*2%*), a size with its unit
(*512M*) or *0*. The default is 1%; a scheduler's figure in whole MiB is kept as it is.
Nodes that differ only in memory, and by no more than the margin, all get the lowest
figure.

A machine is refused, with exit 2, where Slurm might number its CPUs otherwise than the
set does. That is so if:

- its sockets differ in their cores, or its cores in their threads;
- an OS index is not below the number of CPUs, as when some are offline;
- it mixes Intel's efficiency cores with others;
- the set does not describe the whole machine, as with a host list or a job.

## gres.conf

Each key of a line gets its value as follows.

*Type*
	The *model*, if all of the node's GPUs have one. A driver's name is cut to its number,
	so that *AMD Instinct MI300A* is *mi300a*, unless two models on the node would then be
	alike. A model of one word is not cut.

*File*
	The GPU's *file*, or else the *device_file* that discovery found. A MIG slice has
	*MultipleFiles*.

*Cores*
	Slurm's core numbers, never the OS's, widened to whole sockets; none if the GPU belongs
	to the node as a whole.

*Flags*
	The GPU's *slurm_flags*: those of its line, or those that Slurm lets it inherit from an
	earlier line.

*Links*
	The GPU's *slurm_links*; the node must then keep all of its GPUs.

*AutoDetect*
	The node's *slurm_autodetect*, on a line of its own. A GPU then has *Cores* only if it
	has *cores*. If the node holds all its GPUs, those without *file* are left to it.

Lines without *File*, as with *Flags=CountOnly*, are written as they were read, and the
node must then keep all of its GPUs.

The lines are in the order in which Slurm counts: by type, and within a type as the
vendor's runtime does, since without a device cgroup Slurm hands its index to that
runtime.

A description without device files gets the usual ones: */dev/nvidiaN* for NVIDIA's GPU
N, and */dev/dri/renderD* with 128 + N for AMD's and Intel's. They are wrong where the
driver's minor numbers are in another order, or another graphics device takes the first
render node. Discover the machine again, or set *file*, as you must for a partition of a
GPU and for any other vendor.

## topology.conf and topology.yaml

Each node is listed under the nearest switch or block that it is within, looking through
racks and the like. Nodes within none are named in a warning. Slurm takes neither a
switch with both nodes and switches in it, nor switches and blocks in one topology.conf,
so both are exit 2. In topology.yaml the switches are then the default topology, and the
blocks a second one. That file has no link speeds. Of a set with several *topologies*,
topology.conf gets only the default. Slurm joins neighbouring blocks into larger ones,
so those of *block_order* come first and in that order, even if they have no node.

## Derived trees and blocks

If no switch of the set contains anything, the tree is derived from the edges between
switches and hosts, whether they were learned from a fabric or typed in. Each node is
under one leaf.

- Leaves that have three quarters of their hosts in common, as a rack's rails do, become
  one leaf, named after the first.
- A host on several other leaves goes by the subnet that gives hosts the most bandwidth,
  then by its number of cables, and at last by its first NIC.
- Spines, or a director's chips, that join the same branches become one switch, named
  after the first.
- Hosts on a spine get a leaf of their own, *SPINE-nodes*.
- Leaves that are cabled to each other, as in a ring or a dragonfly, go under a switch
  *mesh*.
- Subnets that share a host go under a switch *top*. Those that share none are separate
  trees, with a warning, and Slurm keeps a job within one.
- A node without a cable gets a branch *uncabled-N* of its own, with a warning, and the
  switch *all-nodes* joins that to the tree. Slurm is slow to start with many switches, so
  at most 512 are added, and further nodes share their leaves. Beside separate trees, such
  nodes share one leaf *uncabled*, which is a tree of its own.
- A host that the inventory lacks is left out.

Names are cut to Slurm's 64 characters, and one that is taken gets a number. A selection
of nodes, as from *rfilter*, has their cables but none between switches, so its leaves
are all under *top*. It does not show subnets either, so there a host on several leaves
goes first by the leaf with the fastest link.

If the set has no blocks, each NVLink domain is one, in the order of their first nodes.
Slurm wants every block to have the base size, so that is the size of the smallest
domain, with a warning if they differ. It doubles for the larger blocks, unless the set
has *block_sizes*. With both cables and domains, topology.conf has the tree.
topology.yaml has the tree as the default and the blocks as the topology *block*, which
a partition names with *Topology=block*.

# ACCOUNTING

_slurm.md_ gives the sacct command that yields every figure. Fewer columns will do. A
figure that needs a missing column names it, with a command that gives it.

## Layouts of sacct's table

*-P* or *-p*, with any *--delimiter*
	Columns in any order and letter case; others are ignored.

No header (*-n*)
	Give sacct's *-o* list as *--fields*; abbreviations and *%width* are taken.

Open XDMoD's 26 columns, without a header
	They are known by their content.

Fixed widths, without *-P*
	This needs its header. A TRES or node list that is cut short is unknown; names stay cut,
	as *longuser+*.

Saved by a spreadsheet
	Commas, semicolons or tabs; quotes; a title, blank rows and a row of totals.

Dumps joined with *cat*
	Each header may have other columns.

sacct escapes nothing. A surplus delimiter goes to the column that people write
(JobName, Comment, Constraints, SubmitLine, WorkDir and the like) in the one way that
leaves the other columns valid. If there are several ways, or none, the row is exit 2. A
newline in such a column continues the row. A row that is cut short is exit 2. Where the
delimiter could belong to Constraints or to a column beside it, as under *-o ALL*, the
job's constraints are unknown.

## What a job has

Each key of a job comes from the first of these columns that is given.

*id*, *raw_id*
	JobID gives the first, and JobIDRaw the second.

*user*, *group*
	User or else UID, and Group or else GID.

*cluster*, *account*, *partition*, *qos*, *constraints*, *reservation*, *name*, *hosts*, *state*
	The column of that name. *name* is JobName, and *hosts* is NodeList.

*submit*, *eligible*, *start*, *end*
	The column of that name.

*runtime*
	ElapsedRaw, Elapsed, or the time from Start to End less Suspended.

*limit*
	TimelimitRaw, Timelimit; unknown for *UNLIMITED* and *Partition_Limit*.

*cores*
	NCPUS, AllocCPUS, AllocTRES, CPUTime over the run time, the request.

*requested_cores*
	ReqCPUS, ReqTRES.

*nodes*
	NNodes, AllocNodes, AllocTRES, NodeList, the request.

*gpus*
	AllocTRES, ReqTRES, AllocGRES; typed GPUs are not added to the total.

*gpu_type*
	The typed GPUs in AllocTRES or ReqTRES, as *a100* or *a100,v100*; unknown unless they
	add up to *gpus*. Slurm records only the types in AccountingStorageTRES.

*billing*
	AllocTRES; ReqTRES only if the job never started.

*tres*
	The rest of AllocTRES or ReqTRES, in order of name:
	*gres/gpu:a100=2,gres/shard=1,license/solver=1*.

*memory*
	AllocTRES, ReqTRES, ReqMem; unknown if only ReqTRES is given and the job got more CPUs
	than it asked for.

*cpu_time*
	TotalCPU, UserCPU and SystemCPU, the sum over the steps; a zero without steps is
	unknown.

*memory_used*
	The largest step's TRESUsageInTot, or its MaxRSS times NTasks, which is an upper bound.

*energy*
	ConsumedEnergyRaw, ConsumedEnergy, AllocTRES, or the figure of the largest step.

*exit_code*
	ExitCode; 128 plus the signal if there is one, as a shell gives it.

## Rows and jobs

Each entry names a kind of row, and says what it becomes.

A step: *7.batch*, *7.0*
	Part of the job above it; counted as left out. Without a whole JobID, a step is known by
	its empty User, Group, Partition or QOS.

An array task *7_4*, a heterogeneous part *7+1*
	A job.

Tasks that never started, *7\_[4-9]*
	A job for each, up to 500,000 in a file; one job if sacct cut the list short, which
	*SLURM_BITSTR_LEN=0* prevents.

Each attempt of a requeued job, and each stretch of a resized one
	A job; all but the last have the state *requeued* or *resizing*.

The same cluster, id, Submit and Start again
	Nothing; counted as a repeat.

A pending, running or suspended job
	A job with no end, after all the others, unless another row tells how it went on.

Start *None*, or no run time and NodeList *None assigned*
	A job that never started: no start or run time, and the resources that it asked for.

## Times

Times without a zone are read in the local one, so set *TZ* to the cluster's. In the
hour that repeats when the clocks go back, Elapsed and the order of Submit, Start and
End decide which is meant.

If *TZ* is not the cluster's, a run across a change of the clocks keeps its Elapsed, and a wait
across one is an hour out. Nothing becomes negative: a Submit after its Start is moved
to the Start, and without Elapsed an End up to an hour before its Start is moved on by
an hour. The first such guess gives a warning.

Dates may have the forms that *rsets-formats*(7) lists for tables. *04/03/2026 14:30* is
read only if a day above 12 in the same column shows the order, in the first 64 kB or an
earlier row. Otherwise give *--date-order dmy* or *mdy*.

## sacct's JSON

*sacct --json* from Slurm 21.08 on, and slurmrestd's */slurmdb/\*/jobs*, are read by the
rules for jobs in JSON in *rsets-formats*(7). The keys of a job come from these places.

*id*
	As sacct prints it: *8_3* in an array, *14+1* in a heterogeneous job; *raw_id* is the
	plain one.

*runtime*
	*time.elapsed*, which leaves out suspension.

*cores*, *nodes*, *gpus*, *gpu_type*, *memory*, *energy*, *billing*, *tres*
	The allocated TRES; the requested ones if it never started.

*cpu_time*
	The sum over its steps, once it has ended; *-X* leaves steps out.

*memory_used*
	The largest step's total, or else its largest task's times its tasks.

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
