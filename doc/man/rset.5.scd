rset(5)

# NAME

rset - the native formats of resource sets, jobs and samples

# DESCRIPTION

In the native format a set is one JSON object on one line, and a stream is any
number of sets. *rsets*(7) explains the model. The JSON Schema is installed as
_share/rsets/schemas/rset.schema.json_. This set, here on several lines, holds
half the cores of 512 nodes:

```
{"rset":1,
 "shapes":[{"children":[{"type":"socket","count":2,"children":[
   {"type":"core","count":8,"children":[{"type":"pu","count":2}]}]}]}],
 "nodes":[{"hosts":"n[001-512]","shape":0,"holds":{"core":"0-7"}}]}
```

_IDS_ below is a string of ascending ranges, such as "0-3,7". _NUMBERS_ is the same
in any order. A type is a lower-case letter followed by such letters, digits,
underscores, hyphens and dots; one with a dot lies inside a device. A _size_ is a
whole number or a string such as "64G". An attribute's value is any JSON; a
quantity is {"unit":"MB/s","value":50000}. Duplicate keys are refused.

# THE SET

Only *rset* is required.

*rset*
	The format's version, 1.

*job*
	The job's id, a string.

*starttime*, *expiration*
	Seconds since 1970; 0 is unset.

*attrs*
	An object with the set's attributes.

*shapes*, *nodes*, *resources*, *edges*
	Arrays of shapes, groups of nodes, shared resources, and the edges that
	leave a node.

*flux*
	The *nslots* of a Flux R, and a *scheduling* key that is neither a TreePool nor
	a graph. They describe the set as it was read, so they are dropped when it changes.

*pool*, *lease*
	The leases and waiters of a pool, and the number of the lease on a set that
	was taken from one. *ralloc*(1) maintains them.

## The records of a history

A job's prologue writes a _start record_. That is a set of one node whose attribute
*job_state* is started or end_unknown. Its expiration is only the latest time at which
the job can have ended. *end_bound* says whether that time is a limit, a boot or a
requeue.

The epilogue's _end record_ replaces it. That is the set with the same job, host and
*run_id* whose *job_state* is ended. *restarts* counts the job's earlier runs, and
*boot_id* and *boot_time* identify the node's boot.

# A SHAPE

A shape describes one kind of machine. Its root, node:0, is implied.

*children*
	Required, and not empty: an array of entries. An entry has a *type*, and may
	have *children*, a *count* that repeats it with its subtree, an *id*, and *attrs*.
	Any other key of an entry is an attribute. A resource without an id gets
	the one after the last of its type, from 0.

*ids*
	{_TYPE_: _NUMBERS_}: other ids for the type's resources, one each, in the order
	of the ids that the tree gave them.

*os*
	{_TYPE_: _NUMBERS_}: the operating system's indexes, in id order. The key is
	_TYPE_:_IDS_ where only some have one.

*attrs*
	{_TYPE_:_IDS_: {_KEY_: _VALUE_}}. Entries may overlap. The attributes *name*, *size*
	and *unit* are the resource's own. A leaf with a *unit* is a pool; that of
	memory is always "B", and may be left out. A node's pools of one type have
	one unit. Amounts in different units are neither added nor compared.

*edges*
	The edges within the machine.

*detail*
	"topology" (the default): the whole machine, with domains and caches.
	"record": all its cores, memory and GPUs, as a scheduler knows them.
	"part": some of its resources; it may have others.

*unseen*
	An array of the types that discovery could not look at.

# A GROUP OF NODES

A group is any number of like nodes. It needs *hosts*, *ranks* or both.

*hosts*
	A host list, or an array of them.

*ranks*
	_IDS_. The i-th host has the i-th smallest rank. No rank may occur twice in a
	set, and a host only under different ranks.

*multirank*
	True if the host carries several ranks, also when the others are not in
	this set. It needs both *hosts* and *ranks*.

*numbering*
	"slurm" if the node's _pu_ ids are Slurm's CPU ids. They are combined with a topology
	only where the two numberings provably agree.

*gpu\_numbering*
	"slurm" if the node's _gpu_ ids are Slurm's index, or "runtime" if they are
	the vendor's runtime's, as Flux's and Torque's are. They are converted, and
	the key goes, when the node is combined with a description that names the cards.

*gres\_conf*
	What Slurm's GPU index means on the node. *files* lists the device file of
	each index, with commas between the files of a MIG slice. With *autodetect*,
	the files only choose the cards, and *count* is how many slurm.conf has. With
	*types*, the files are in gres.conf's order, and slurm.conf's order of those
	types is not known.

*shape*
	An index into *shapes*, from 0, or a shape itself.

*holds*
	{_TYPE_: _IDS_}: resources that are held with all beneath them. The key
	_TYPE_:_ID_ gives units of one pool, as in "memory:0":"0-1073741823"; that needs
	a shape. "node":"0" is the whole host. A group with none of *holds*, *alone*,
	*counts* and *shares* holds everything.

*alone*
	{_TYPE_: _IDS_}: containers that are held with nothing beneath them.

*counts*
	{_TYPE_: _size_}: an amount that is held besides, and whose ids are not known. A
	count may exceed what the shape has; *rvalidate* calls that a fault. A number is
	in the pool's unit. A size such as "64G" is converted to that unit and rounded
	up, so for any type but memory it needs a shape.

*shares*
	{"gpu:_ID_": _SHARE_}: a share of that GPU, such as Slurm's shards. The key "gpu" is
	for shares of GPUs that are not named. A GPU's attribute *shares* says how many it
	has. _SHARE_ has these forms:

	```
	1/4            one of its four shares
	1              one of an unknown number
	?              an unknown amount
	all-1/4        what is left after one share is taken
	all-4/4        a GPU whose shares are all taken
	tile[1]/2      the second of a card's two tiles
	all-tile[1]/2  what is left after that tile is taken
	```

	A GPU with a form that starts with "all-" is not listed or counted. Tiles combine as
	ids do, and other shares as amounts.

*slots*
	{_NUMBER_: _SLOT_}, where a slot has *holds*, *alone*, *counts* and *shares*. The node must hold
	what its slots name.

*in*
	The shared resources above the nodes: _TYPE_:_NAME_, or an array of them. One
	that *resources* does not list is implied.

*attrs*
	An object with the nodes' attributes.

*os*
	{_TYPE_: _NUMBERS_}: these hosts' OS indexes, one for each of the type in id
	order. They override the shape's.

*own*
	{_TYPE_:_IDS_: {_KEY_: _VALUE_}}: these hosts' attributes of the shape's resources.
	They override the shape's.

# A SHARED RESOURCE

*type*, *name*, *id*
	It needs a type, and a name or an id. Without a name, the id is its name.

*in*
	As for a group.

*held*
	True for all of it, _IDS_ for some units of a pool, or false for a container
	that is in the set only for what is within it.
	The default is true, but only a pool can be both held and a container.

*attrs*
	Its attributes; with *size* and *unit* it is a pool. Any other key is an
	attribute too.

# EDGES

One record gives any number of like edges.

*type*
	Required; spelled as a resource's type is.

*ends*
	Required: an array of two or more ends, or an array of such arrays. In a
	shape an end is _TYPE_:_ID_, and the last may name several ids,
	so ["gpu:0","gpu:1,6"] is two edges. In a set an end is switch:s1, node:n1 or
	node:n1/gpu:0. A set keeps an edge while it has one of its ends.

*name*
	Tells apart edges of one type between the same ends.

*directed*
	True if the order of the ends matters.

*attrs*
	Its attributes. Any other key is an attribute too.

# A FABRIC

The formats *ibnetdiscover* and *iblinkinfo* give these resources and edges. A
GUID is written as 0x and 16 digits. LIDs change, and are not kept.

*switch*, *router*
	A shared resource for each chip, which its *guid* alone identifies. That is the GUID
	of its port 0, which all forms give, and is mostly its node GUID too. It also has
	*description*, *ports* (how many) and *free\_ports* (_IDS_).

	Its name is its description. Each stretch of characters other than letters, digits,
	dots, hyphens and underscores becomes a hyphen. MF0;NAME:MODEL/U1 gives NAME, and a
	director's MF0;NAME:MODEL/L01/U1 gives NAME-L01. If the description is only the
	maker's text, the name is the GUID. If two switches would have one name, a hyphen
	and the GUID follow it.

*adapter*
	A shared resource for each linked port of an adapter that belongs to no host of
	the set. Its name and *guid* are the port's GUID, and it has a *description*.

*cable*
	An undirected edge for each link, named _GUID_:_PORT_-_GUID_:_PORT_. It has *width*
	(lanes), *speed* (such as EDR) and *bandwidth* (the usual figure, such as 100 Gb/s for
	4x EDR). The lists *ports*, *guids*, *descriptions* and *node\_guids* have an item for each
	end, in the order of the ends; the last two are null at a switch. An adapter's
	item in *guids* is its port's GUID.

## Cables and hosts

A fabric by itself has a node for each host that an adapter's description names, as "n01
mlx5_0" does. The node holds only its NICs, and its *source* is fabric. The maker's
text, and names such as localhost and ubuntu, give no host. In an intersection or a
difference, such a node stands for the host's InfiniBand NICs.

When a fabric is united with other nodes, the result has exactly those other nodes, as
they were. Each adapter's cable then ends at the first of these that is found:

. The NIC that has the adapter's GUID as its *guid*, in its *port\_guids* or in its
  IPoIB *address*.
. The NIC that the description names, in the host that it names. The host's domain and
  letter case do not count.
. The only InfiniBand NIC that is left in that host.
. The host itself.

## Several fabrics in a union

A port has one cable at most. A whole fabric by itself counts as a fresh discovery, so
it replaces the cables that other sets have on its subnet. There is a warning if that
drops any. If the discovery lacks one of their switches on that subnet, the union is
exit 2. Of several discoveries the last wins, and of other sets the first.

## Reading a listing

A node name map has lines of _GUID_ "_NAME_", as for the InfiniBand tools, and comments
after #. With *--node-name-map*, the name replaces the description of the device that
has this node GUID or port GUID.

A discovery that was cut short is exit 2. The signs are an error message of the tools, a
port that is up but has no peer, a last line that is cut, and a listing that breaks off
before the peer of some port. A line from *date* above the listing, and the greeting of
the simulator ibsim, are passed over.

Lines that were picked out of a listing are read, and the set gets the attribute
*fabric\_excerpt*. A listing that was cut off can look the same, so such a set can only
be listed. *runion* refuses it, it gives no topology, and *rcompare* reports a doubt.
Plain *iblinkinfo* has no GUIDs for the peers, so it must be whole.

Only *iblinkinfo* shows that a free port is down, so its switches also have the
attribute *down\_ports*.

## NVLink domains

An _nvlink\_domain_ contains the nodes whose GPUs reach each other over NVLink.
Its name is NVIDIA's cluster UUID, a dot, and the clique. Discovery and *nvidia-smi*
give it once a GPU has joined; a UUID of zeros or N/A is no domain. A node that
changes its domain has moved, but one that gains or lacks a domain shows no drift.

# CANONICAL FORM

The same content is written as the same bytes. There is no white space, the
format's keys have a fixed order, and attributes are sorted by key. Keys that
say nothing are left out, except *nodes*. Like nodes share a group. Groups come in
rank order, else in natural order of hosts, and shapes in order of first use.
A shape's tree has only *type*, *count* and *children*; the rest goes in its tables.
*holds* names leaves, with whole cores in place of their threads. Sizes are plain
numbers, written as strings past 2^53 so that *jq*(1) does not round them.

# VERSIONS

Version 1 stays readable. Unknown keys of a set, a shape or a group pass through.
A higher version is refused, with exit status 2.

# WHAT DISCOVERY GIVES

An attribute is present only where hwloc or the kernel reports it; absent means
unknown. Some attributes, such as serial numbers, can differ between like machines. These
are called _own_, and are stored for each host under the key *own*.

*node*
	arch, product, board. Own: bios, serial, uuid, and source (xml, sysfs, cpuid or
	synthetic) for a recorded machine. Five more tell *rvalidate* and *rcompare* what
	discovery left out on purpose:

	- discovery is 2 if the inventory follows the rules below.
	- console_video lists the PCI addresses of display and accelerator functions that
	  are no resource.
	- automount_points lists the folders that an automounter serves.
	- second_mounts lists the further points of file systems that are mounted twice.
	- left_out lists the removable disks and private mounts that are no resource.

*socket*
	vendor, model.

*l3*, *l2*, *l1d*, *l1i*
	size, line_size, ways.

*core*
	Own: core_type, max_mhz, and cpukind where there are several kinds.

*numa*, *memory*
	kind, unless it is ordinary memory. A memory's size is own.

*gpu*, *accelerator*, *nic*, *disk*, *nvswitch*
	vendor, model, pci, pci_id, and pci_path: the addresses of the bridges from
	the root port down to the part. Parts whose paths start alike share that port
	or switch. Own: name, serial and firmware. From a live machine or a sysfs dump,
	also driver (none, if none is bound) and driver_version.

	The own pci_width and pci_speed are those of the narrowest and the slowest
	link on the path. The speed is the most that both ends can do at the present
	width, so it does not fall while a part is idle. pci_own_speed is that of the
	part's own link, where it is faster. XML has no widths, and only the speed of
	the moment; a GPU or accelerator that it shows at generation 1 or 2 is taken to be
	idle, and has no pci_speed.

*gpu*
	What a job can compute on: a whole card, or a partition of one. *rsets-gpus*(7)
	lists its attributes. Those of its names and its memory are own.

*accelerator*
	A card that jobs compute on and that is no GPU: Gaudi, Trainium, Inferentia,
	a vector engine, an FPGA, or another of PCI class 1200. A card with several
	functions counts once. A processor's NPU, and crypto and compression engines,
	are left out.

*nic*
	A network adapter. Its name is that of its network interface. These are own:

	- address, rdma, guid, and port_guids, which lists the GUID of each RDMA port.
	- link_layer is infiniband or ethernet.
	- port_states has active, init, armed or down for each port. XML tells only the
	  states of RDMA ports, and nothing of other ports.
	- rate is the sum over the ports that are not down.
	- pci_trained_speed is present where a port is active and the PCIe link runs below
	  pci_speed.
	- firmware is known only for RDMA adapters.
	- representors counts the interfaces that stand for virtual functions in switchdev
	  mode. They are not ports.

*disk*
	size.

*filesystem*
	name (the mount point), fstype, and a network file system's source and
	transport. Own: a local one's device, and that device's size; read_only;
	and automount, for one that was mounted on demand and may expire. Pseudo file
	systems, bind mounts, mounts beneath /home and /run, BeeOND and a user's private FUSE
	mounts are left out.

Virtual devices are no resources. These are the virtual functions of a card that
the machine has, the BMC's media and network adapter, and block devices that are
empty, removable or made by the kernel, such as loop and zram. In a virtual
machine a virtual function stays. XML does not mark virtual functions, so there
they are told by their id or name, or by having no link speed beside a function
that has one.

*rdiscover --stamp* adds discovered, kernel, hwloc_version and rsets_version.
The edges are:

*distance*
	From hwloc's distance matrices, with the attribute distance. Any but the
	NUMA latency matrix gives its name to the edge.

*nvlink*, *xgmi*, *xelink*
	GPU links, with bandwidth in MB/s. These and *distance* are directed if the
	matrix is not symmetric. One that is read from *nvidia-topo* or *nccl* has links,
	their number, in place of a bandwidth. Those formats also give *pcie* edges, whose
	way is PIX, PXB, PHB, NODE or SYS.

*access*
	Directed, from an initiator to a NUMA domain: bandwidth, read_bandwidth and
	write_bandwidth in MiB/s; latency, read_latency and write_latency in ns.
	They need hwloc 2.3.

*local*
	Ties a NUMA domain that has only memory to what it is near.

# HEALTH

*rdiscover --health* adds these attributes, all of them own. An absent one does
not apply to the resource, and null means that its value is unknown.

*node*
	memory_available and swap_free, in bytes. load is the average over a minute,
	and load_per_cpu divides it by the online hardware threads.
	clock_synchronised says whether a time service keeps the kernel's clock.
	memory_errors_uncorrected and memory_errors_corrected count since the node
	started, where it has an EDAC driver.

	services lists the names of the system's running programs. A program with a
	user's id counts only as a service of systemd, outside any job or login.
	stray_processes counts the processes of users who have no job on the node. A
	login is among them. A job is known by its cgroup, or by descent from a
	program such as slurmstepd or pbs_mom. Ids below 1000 and from 60000 to 65535
	are no users, and systemd's system services are not counted.

*filesystem*
	- answering is false after a time-out, or an error such as a stale handle.
	- writable says whether it is mounted for writing. Nothing is written to try it.
	- free is the bytes that users can still have, and free_percent is 100 less the Use%
	  of *df*. inodes_free and inodes_free_percent are the same for files.
	- size is the file system's own size, if it has no device.
	- closed marks a mount that cannot be asked, because it refuses the caller or a
	  later mount covers it.
	- user_mount marks a FUSE mount that a user made and opened to others.

	Health also lists tmpfs, overlays, bind mounts and fixed mounts beneath /home,
	with unlisted true and ids after the others. The kernel's pseudo file systems,
	and the mounts of single jobs, sessions and containers, stay out.

*gpu*
	*rsets-gpus*(7) lists the attributes of a GPU's health.

*nic*
	answering says whether its driver replies. link_flaps counts the losses of
	its links in the last hour. It is 0 if the link was never lost, and otherwise
	comes from the kernel's log. It is null if the log cannot tell when the link
	was lost, as with InfiniBand on many kernels; there *rsample*(1) shows whether
	ib_link_downs grows.

Parts on PCIe
	pci_max_width and pci_max_speed are what the links on the path could do, and
	pci_narrowed says whether pci_width is less. Some boards wire a slot narrower
	than its port. pci_errors_fatal, pci_errors_nonfatal and pci_errors_corrected
	count what the part has reported through AER since the node started.

# THE JOB STREAM

The format *rjob* has one line of JSON for each attempt at running a job. Its schema is
_rjob.schema.json_. Only *rjob* is required; what is unknown is absent or null, and other keys
pass through. Version 1 stays readable, and a higher one is refused.

```
{"rjob":1,"id":"812","user":"u1","state":"completed","submit":1767225600,
 "start":1767225900,"end":1767229500,"runtime":3600,"limit":7200,"cores":32}
```

*rjob*
	The format's version, 1.

*id*, *raw_id*
	The id as people know it (123, 123_4, 123+0), and as its processes are told, if
	that differs.

*cluster*, *user*, *group*, *account*, *partition*, *qos*, *name*, *hosts*
	Strings; *hosts* is a host list.

*state*
	pending, running, suspended, completed, failed, cancelled, timeout, out_of_memory,
	node_fail, preempted, requeued, rejected or resizing. The last is the stretch before
	a change of size.

*reason*
	A string: why a pending job waits, such as Priority. A value of another kind
	passes through.

*submit*, *eligible*, *start*, *end*
	Seconds since 1970, or since the zero of a trace that has no date.

*runtime*, *limit*, *predicted*
	Seconds: those it ran, without any time suspended; those it was allowed; and
	those that a predictor expected. Any two of *start*, *runtime* and *end* give the third.
	A job that never started has neither *start* nor *runtime*.

*cores*, *nodes*, *gpus*, *memory*, *requested_cores*
	What it held, or if it never started what it asked for. A core is what the
	scheduler counts as one processor. *memory* is bytes, over all nodes.

*cpu_time*, *memory_used*, *energy*, *exit_code*
	The seconds used over all cores, the peak of bytes over all tasks, the joules, and
	the job's exit code.

*constraints*
	The features that it asked for, such as ib&big.

*gpu_type*, *requested_gpu_type*
	The types of all its GPUs, such as a100 or a100,v100. *gpus* includes these GPUs.
	The second key has the types in Slurm's ReqTRES, or "any", and is there only if it
	differs from the first.

*tres*, *billing*
	Slurm's TRES that have no key of their own, such as
	gres/gpu:a100=2,license/solver=1; and the number of its billing TRES.

*reservation*
	The reservation that it ran in.

*scenario*, *repeat*
	The settings with which *rsimulate*(1) replayed it, such as "policy=easy
	order=arrival predictor=requested"; and which resampling of the trace it belongs to,
	from 1. *rmetrics* sets a replay's scenarios side by side. *rusage*, *rpredict*,
	*rsimulate* and the _swf_ format refuse more than one scenario or repeat, so choose
	one with *rfilter*.

*replay_index*
	Its place among the jobs of its replay, from 1. It tells two joined runs of one
	scenario apart.

*suspended*
	The seconds for which a job that has not ended has been suspended so far.

*machine*
	The machine's *cores*, *nodes*, *gpus* and time *zone*, and the trace's own zero, *epoch*,
	which the times already include. It is on every line, so that any selection of lines keeps it.
	A file's machine is the largest that it names, except that each *scenario* has its own.

*set*
	Exactly what it held, as a set in the native form.

*billing*, *repeat* and *replay_index* are numbers. *constraints*, *gpu_type*,
*requested_gpu_type*, *tres*, *reservation* and *scenario* are strings. A value of
another kind under one of these keys passes through.

# THE SAMPLE STREAM

The format *rsample* has one line of JSON for each host and time. Its schema is
_rsample.schema.json_. It needs *rsample*, *host* and *time*; other keys of a sample pass through.
Version 1 stays readable, and a higher one is refused. *rsample*(1) lists the metrics.

```
{"rsample":1,"host":"n1","job":"812","time":1767225900,"clock":86400.25,"metrics":{
 "cpu_user":{"unit":"s","kind":"counter","values":{"pu@0":812.5,"pu@1":3.25}},
 "load":{"unit":"","kind":"gauge","values":{"node":1.02}}}}
```

*rsample*
	The format's version, 1.

*host*, *job*
	Strings. *job* is null unless the sample was taken for one.

*time*, *clock*
	Seconds since 1970, and the host's monotonic seconds, from which rates are made.

*span*
	The seconds before *time* that the rates cover.

*partial*
	True if the sample was kept to a set, so that it may not cover the host.

*metrics*
	{_NAME_: _METRIC_}. A metric has these keys:

*unit*
	B, s, J, W, Hz, degC, or empty for a count or a ratio. A rate's is per second: B/s,
	s/s, 1/s, W.

*kind*
	gauge (the default), counter or rate.

*rollup*
	avg if a container's value is the mean of its parts; else sum.

*wrap*, *wrap_seconds*
	The counter returns to 0 at *wrap*, which takes it at least so many seconds. Samples
	that are further apart give no rate.

*values*
	{_RESOURCE_: _NUMBER_}. A number past 2^53 is a string, and a missing one is null. A
	resource is "node", or _TYPE_:_ID_ with a set's logical id, or _TYPE_@_NAME_ with the
	operating system's number or name: pu@17, numa@0, gpu@0000:3b:00.0, nic@eth0,
	nic@mlx5_0/1 (a port), disk@sda, filesystem@/scratch, process@4242. Where a metric has values of
	several types, each type accounts for the whole by itself.

	A port of a fabric is port@_END_>_PEER_#_GUID_, as in
	port@leaf1/1>n01/mlx5\_0/1#0x0002c90300b00010. An end is _SWITCH_/_PORT_ or
	_HOST_/_DEVICE_/_PORT_, and _GUID_ is that of the first. A device without a name is called
	by its GUID, and a peer that is not known is left out.

# SEE ALSO

*rsets*(7), *rsets-formats*(7) for all other formats, *rconvert*(1), *rvalidate*(1)
