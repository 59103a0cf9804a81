rsets(7)

# NAME

rsets - commands that pass HPC resources, jobs and counters over pipes

# DESCRIPTION

The commands pass three kinds of stream. Each record is one line of JSON, so
*head*(1), *wc*(1) and *jq*(1) work on all of them. *rset*(5) has their keys, and
*rsets-formats*(7) the other formats that are read and written.

*Sets*
	Which hosts, cores, memory, GPUs and other resources: an inventory, what a job
	holds, or what is free.

*Jobs*
	One attempt at running a job: who ran it, when, and on how much. They come from
	a scheduler's accounting, or a trace. A set with times also serves as a job.

*Samples*
	One host's counters at one time. They name resources as the operating system
	does, and a set with a topology relates those names to its own ids.

These pipelines use all three:

```
srun -l rdiscover --all | runion -o fleet.json
rsubtract fleet.json jobs.json | rfilter 'has.gpu>=2' | rls
rsimulate --cluster fleet.json --policy easy sacct.txt | rmetrics
rmetrics samples.json --jobs sacct.txt
```

# COMMANDS

For sets:

*rdiscover*(1)
	describe a machine, or the present job
*rfilter*(1)
	keep what matches
*rintersect*(1)
	keep what sets have in common
*runion*(1)
	make one set of many
*rsubtract*(1)
	take sets away
*rsplit*(1)
	cut a set into disjoint pieces
*ralloc*(1)
	choose resources for a request
*rbind*(1)
	run a program on a set
*rcompare*(1)
	say what changed, or which node is odd
*rannotate*(1)
	edit a set, or put samples on it
*rls*(1)
	list sets, jobs or samples; count, walk and draw
*rstat*(1)
	show the cluster now, and what is amiss

For jobs and samples:

*rusage*(1)
	say what was used in a period, and what it costs
*rsimulate*(1)
	replay jobs under a scheduling policy
*rpredict*(1)
	predict run times, and suggest limits
*rsample*(1)
	read a host's counters

For all three:

*rmetrics*(1)
	give figures
*rconvert*(1)
	change the format
*rvalidate*(1)
	answer yes or no, with the reason

# THE MODEL

*Resources*
	A resource has a type, an id or a name, and attributes. A type is any
	lower-case word. The usual ones are cluster, rack, switch, node, socket,
	die, group, numa, l3, l2, l1d, l1i, core, pu, memory, gpu, accelerator, nic and
	disk. A node is a host, and a pu a hardware thread. The names package, thread and
	hwthread are taken for socket and pu.

*Shapes*
	A node's shape is the tree of the whole machine, stored once for all like
	nodes. A NUMA domain contains its memory and the cores and devices local
	to it. What differs between like machines, such as serial numbers, is kept
	beside the shape.

*Holding*
	A set describes whole machines, and holds some of their parts. What it holds are
	leaves of the tree, such as threads, memory and GPUs. A container, such as a socket,
	is in the set while something beneath it is held. *rfilter --only* can also leave a
	container held _alone_, so that it is counted but has nothing beneath it. A device is a
	leaf. Its inside (gpu.tile, gpu.memory) comes and goes with it, unless a share names tiles.

*Ids*
	Ids are logical, and run per type over the whole host, including what a
	cgroup hides. Filtering, algebra and splitting never renumber them. The
	operating system's numbers are kept beside them.

*Pools*
	A pool has a size and a unit: memory, power, licences. Its units are
	numbered, so its pieces are as disjoint as cores are.

*Shared resources*
	Racks, switches and licences lie outside any node, and are known by type
	and name. Nodes can be within them.

*Edges*
	An edge joins two or more resources beyond the tree. It is known by its
	type, its ends and an optional name.

*Coarse nodes*
	Some formats do not say how a machine is built, so their nodes have no shape. Such
	a node holds all that lies beneath what it names. A bare host name is
	the whole host, and a core of a Flux R is all of its threads. A question
	that the description cannot answer is exit 2; intersect with an inventory
	first.

*Counts*
	A node can hold a count without ids, such as any 4 cores. Asking for those
	ids is exit 2.

*Labels*
	A rank is a number for a node. A slot is a number for some of what a node holds,
	usually the part of one task. A host that
	carries several ranks is several nodes. A set can have a job, a start time,
	an expiration and attributes.

# COMBINING SETS

These rules hold for *runion*(1), *rintersect*(1) and *rsubtract*(1).

*Identity*
	Nodes are matched by host name, and nameless ones by rank. Where a host carries
	several ranks, each of its nodes matches only a node with the same rank or with none.
	*--match host* drops the ranks first, and *--match rank* goes by rank alone, as Flux
	does. Shared resources are matched by type and name.

*Ranks*
	The result has the ranks of the first operand. A union keeps one host under two ranks
	as two nodes, and refuses one rank on two hosts.

*Detail*
	The result has the more detailed description. Two descriptions of a whole
	machine that differ in their totals of cores or GPUs are exit 2;
	*--skip-mismatched* leaves the host out, with a warning. Taking a part from a
	bare host is exit 2. So is intersecting or subtracting different levels,
	such as cores and threads, where neither set has a shape.

*Types that are not named*
	A Flux R names no memory, so it holds none. A fully booked node therefore
	stays in an inventory minus its jobs, for its memory and NICs.
	*rfilter has.core* drops it.

*Counts*
	A union adds counts, an intersection keeps the smaller, and a subtraction takes one
	from the other. A union with the whole machine is that machine.

	A count of memory is subtracted from ordinary memory first, beginning nearest to the
	cores of its set. Subtracting a count of cores or GPUs leaves a count, since it is
	not known which are left. A count that is too large for the machine stays as it is,
	with a warning if the result cannot show that.

*Units*
	Two sets must give one pool in one unit, or it is exit 2. A count of a pool
	is in the pool's unit.

*Attributes and edges*
	They are merged, and the first operand wins a conflict. A subtraction keeps
	only the first operand's attributes of the set itself.

*Job and slots*
	A union keeps the job and the slots only if the operands' jobs agree. An intersection has the first
	operand's, or else the second's. A subtraction has the first operand's.

*Time*
	Times never change what is held. An intersection lasts for the overlap of its
	operands, and has no times if there is none. A union lasts from the first start to
	the last end. A subtraction has the first operand's times.

On held ids, union and intersection commute, associate and are idempotent, and
A minus B with A intersect B makes up A. A split's pieces are disjoint, and with
the rest they make up the input. A query and its negation divide the input.

# QUERIES

*rfilter*(1) keeps each leaf for which the query holds. A term is true of a leaf
if it is true of the leaf or of anything above it. So a match keeps its
children, and *not type:gpu* drops just the GPUs. With *--only*, each resource is
tested by itself and kept without its unmatched children.

Jobs and samples are chosen with the same operators; *rfilter*(1) lists their terms.

## Terms

*host:*_LIST_
	The node is in the host list. Also *hosts:*, *hostlist:* and *node:*.

*rank:*_IDS_, *slot:*_IDS_
	The node has one of these ranks (also *ranks:*), or the leaf is in one of these
	slots.

*type:*_TYPE_[,_TYPE_...]
	The resource has one of these types.

_TYPE_*:*_IDS_, _TYPE_*:*_NAME_
	The resource has one of these ids or names, as in numa:1, core:0-7, nic:ib0. Names fold as hosts do:
	rack:r[1-4].

*has.*_TYPE_
	The node holds any of the type. With a comparison, it holds that many or that
	much: has.gpu>=2, has.memory>=64G. For a pool, a plain number is in its own unit.

_KEY_[,_KEY_...]
	The resource has these attributes, whatever their values.

_KEY_*=*_VALUE_, _KEY_*~*_REGEX_
	The attribute equals the value, or matches the POSIX extended regular
	expression anywhere. Strings are compared as text, so "1.10" is not 1.1,
	but quantities by their amount, so "100 Gb/s" is 100Gb/s.
	*==* is *=*; *!=* and *!~* negate, and so are true where the key is absent.
	*state=* takes sinfo's long and short words for a node's state in any letter
	case, as in state=draining, state=DRAIN or state=alloc.

_KEY_*<*_N_, _KEY_*<=*_N_, _KEY_*>*_N_, _KEY_*>=*_N_
	The attribute is less or greater than _N_. That is a number, a size, or a quantity
	in Hz, W, J, V, C, s, B/s, b/s or F/s, such as 2GHz or 25GB/s.

	An attribute with a unit is converted. It does not match if its unit is unknown or
	of another kind. An attribute without a unit is taken to be in the base unit, such
	as B/s, or in MHz if its key ends in \_mhz.

	If the attribute has one of these units, _N_ needs a unit too: write rate>=100Gb/s,
	since rate>=100 is exit 2. Only 0 and degrees Celsius may go without.

	Versions are compared field by field, as in firmware>=20.35.1000, so 20.4 precedes
	20.35. A missing field is 0, and leading zeros and letter case do not count.
	NVIDIA's 96.00.74.00.0D is hexadecimal.

	A value is a version if it or _N_ has three fields or more. It is also one, even for
	*=*, if the last word of its key is version, firmware, bios, vbios, kernel or
	release.

*properties:*_NAME_[,_NAME_...]
	The node has all of these, each as an attribute that is neither false nor
	null, or among its *features*.

*job:*_ID_
	The set is this job's.

*at:*_TIME_, *since:*_TIME_, *until:*_TIME_
	*at:* holds if the set was held at that time, *since:* if it was held then or later,
	and *until:* if then or earlier. So *since:*
	with *until:* keeps each job that overlaps the span. _TIME_ is seconds since
	1970, a month (2026-03) or a date (2026-03-17), which means all of it, or a date and time
	(2026-03-17T14:30, with seconds if wanted). It is local time unless Z or an
	offset such as +01:00 follows.

	A set lasts from its start time to just before its expiration. Without an
	expiration it lasts for ever; without a start time it counts only at its
	expiration; with neither it matches no time.

	In a history, a job's start record and its end record count as one set, in
	every command and across the files that it is given. A start with no end
	comes last, and lasts until its node's next boot, its job's next run or a time
	limit that is still ahead, if any of them is known.

*edge:*_TYPE_[,_TYPE_...]
	The resource is an end of such an edge, and the edge's other ends are in the set too.

*linked:*_RESOURCE_, *linked.*_TYPE_[,_TYPE_...]*:*_RESOURCE_
	An edge, of one of these types if they are given, joins the resource to _RESOURCE_,
	in either direction: linked:switch:s1,
	linked.nvlink:gpu:0.

*near:*_RESOURCE_
	The resource is local to _RESOURCE_, as in near:gpu:2 or near:nic:ib0. rsets goes up
	the tree from _RESOURCE_ to the first resource that has cores, such as a NUMA
	domain, and all beneath that is near. It uses the whole machine, so the set need not
	hold _RESOURCE_. Where a shape is flat, as in a scheduler's record, the whole node
	is near.

	A PCIe switch narrows this. If a NIC shares one with GPU 2, *type:nic near:gpu:2* is
	that NIC, and the other NICs are not near. The same holds for any device of another
	type than _RESOURCE_.

*edge:* and *linked:* go by the edges that *rls --edges* shows, and an end inside a device
selects the device. A node without a shape is exit 2 under *near:*. Under the other two
terms it is exit 2 as well, unless the set has edges of that type between nodes or shared resources.

A _RESOURCE_ is _TYPE_:_IDS_ or _TYPE_:_NAME_, such as gpu:0 or switch:s1. Inside nodes it
means that resource of every node. node:n1 is a node, and node:n1/gpu:0 a resource of
just that node.

A term on an attribute is decided by the nearest resource that has the key. The order is
the leaf, its
containers, the node, the shared resources above it, and then the set, whose
*job*, *starttime* and *expiration* count as attributes. A list passes a test if
any item does.

In a query, *available* is true for a node that *ralloc* would take, and false for one
that it passes over, such as a drained or reserved one. So it is true for a node of an
inventory that says nothing of its state.

A value of health that is null is unknown. Neither a test of it nor the test's
negation holds, but _KEY_*=null* finds it.

## Typing mistakes

Any word can be a type or an attribute, and one that the set lacks matches
nothing. But a near miss of a type, such as cores, cpu or memroy, is exit 2 in
every command unless the set has a type of that very name. So is a term that
plainly has the wrong operator, such as gpu>=2 for has.gpu>=2. A near miss of
one of the set's attributes gets a warning. A query is checked so against the
first set of a stream.

*has.*_TYPE_ and *rls --count* are exit 2 for a node whose source could not look
for the type (*unseen* in *rset*(5)). A machine from *rdiscover -i* counts as
having just what was recorded; *rvalidate --expect* does not trust it so.

## Operators

The syntax is that of Flux RFC 35. From the tightest: *not* (or *-* directly before
one term); *and* (*&*, *&&*, or just a space); *or* (*|*, *||*). Parentheses group.
A term has no spaces around its operator. Single or double quotes protect
spaces, parentheses and operators.

```
rfilter 'host:n[1-64] numa:1' fleet.json
rfilter 'has.gpu>=2 and not partition=debug' fleet.json
rfilter 'type:gpu model~"A100|H100"' fleet.json
```

# WHAT EVERY COMMAND DOES

*Input*
	A command reads the files that are named. It reads standard input for *-*, or if
	none is named. It knows the format and any compression by the content, unless
	*--from* names the format. *rsets-formats*(7) says which encodings, launchers' labels
	and tables are taken, and explains *--encoding*, *--map*, *--decimal* and *--date-order*.
	It also says what happens when a file is damaged or cut off.

*No input*
	An input of zero bytes is exit 2, so that a check cannot pass because the command
	before it failed.
	*--allow-empty* takes it for the empty set.

*Streams*
	Records are taken one by one and each result is flushed, except where the
	answer needs them all, as in a union or a score. *--max-size* bounds one set (1G).

*Output*
	Records are written in the native format, or that of *--to*; *--verbose* says
	what that format drops. *-o* _FILE_ replaces the file atomically: the old one
	survives any failure, and may be an input. *--append* adds whole records
	under a lock, and removes nothing. *-z*, or a name that ends in .zst,
	compresses with zstd; a name that ends in .gz is always gzip. A file that is
	appended to keeps its form. A pool that has leases or waiters is not written to; see *ralloc*(1).

*Units*
	K, M, G, T, P and E alone are powers of 1024, as are KiB and its kin, and kb
	or gb. Before any other unit they are powers of 1000: kB, GHz, kW, GF/s, GB/s.
	In a rate, b is a bit: Gb/s, Gbit/s, Gbps. Hz, W, J, Wh, V and s also take m,
	u, n and p. A space may stand before the unit. Any other word is a unit that
	converts only to itself.

*Durations*
	A number is seconds. It may have the unit ms, s, m, h, d or w, as in 5m and
	1h30m. Slurm's forms with a colon or dash are taken too: 1:30 is a minute and
	a half, 1:30:00 an hour and a half, and 2-12 two days and a half.

*Options*
	Long options are never abbreviated, so that a new one breaks no script. An
	argument that is itself one of the command's options needs the form
	*--name=*_ARGUMENT_. *--to json* is the native form of each kind of stream.

*Errors*
	An error is one line on standard error, with the place and the cause.

# EXIT STATUS

*0*
	Done, or yes.

*1*
	No: invalid under *rvalidate*, different under *rcompare*, too little to
	split or allocate, an alert under *rmetrics --check*, or empty under *-e*.

*2*
	Could not tell: bad usage, unreadable or cut-off input, too coarse a
	description, a failed write or a time-out.

# FILES

_share/doc/rsets_, under the installation's prefix, has a page for each topic, and
examples. Start with _tutorial.md_.

# ENVIRONMENT

*SLURM\_CONF*
	Names a slurm.conf. The gres.conf beside it says which card each of Slurm's
	GPU ids is, for sets that do not carry that themselves.

*TMPDIR*
	The directory in which *rsimulate*(1), *rusage*(1) and *--to swf* keep a large trace.
	The default is /tmp.

# SEE ALSO

*rset*(5), *rsets-formats*(7)
	The native formats, and all others.

*rsets-slurm*(7), *rsets-pbs*(7), *rsets-flux*(7), *rsets-kubernetes*(7)
	What is read from each scheduler, and written for it.

*rsets-gpus*(7)
	The names, partitions, shares and health of GPUs.

*rsets-counters*(7), *rsets-monitoring*(7)
	The metrics of samples, and their export to monitoring systems.

*rsets-hooks*(7)
	The health check, prologues, epilogues and the nightly script.

*rsets-limits*(7)
	The limits on input, and what happens after a fault.

*librsets*(3)
	The same answers for programs in C and C++.

*hwloc*(7), *jq*(1)
