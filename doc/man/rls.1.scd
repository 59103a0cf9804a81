rls(1)

# NAME

rls - list sets, jobs and samples, and count what sets hold

# SYNOPSIS

*rls* [_OPTION_...] [_FILE_...]

*rls* [_OPTION_...] --path _A_ _B_ [_FILE_...]

# DESCRIPTION

Prints one table of the input, which holds sets, jobs or samples. *--columns*,
*--sort*, *--top* and *--to* shape that table. The other options choose another
view of each set, for people or for scripts.

Ids are logical and count over the whole machine. Tools such as *taskset*(1)
want the numbers of the operating system, which *--ids pu --os* prints.

A _RESOURCE_, _A_ or _B_ is written gpu:0, nic:ib0, switch:s1, node:n1 or
node:n1/gpu:0. In a set of several nodes, all but *--end* need the host for what
lies inside a node.

Nodes that are down, drained, reserved, kept for one user or in a rack that is down
are shown apart from the others, and marked "unavailable" in the table, the tree and
the pictures. The counts and lists include them; *rfilter 'not available=false'*
leaves them out. On other nodes, the mark names the parts that are down or unusable,
and the cores that only GPU jobs can have, as in "unavailable: core 0-1".

# COLUMNS

A table shows local times and rounded figures, and leaves out a default column that
is empty. CSV and JSON have all the digits: times are seconds since 1970, durations
are seconds, sizes are bytes, and efficiencies are fractions. What is unknown is an
empty cell in CSV, and null in JSON. In CSV, text that a spreadsheet would take for a
formula starts with an apostrophe.

A name that nothing in the input has is an error. Write *attrs.*_NAME_ for an
attribute that may be absent, or whose name is also a column's.

## Sets

A row has the nodes of one set that are alike in the columns shown, and its amounts
are those of each node. What a set holds outside its nodes, such as licences, has a
row with no nodes. The plain listing of a single set has a second table for that.

*job*, *piece*
	The set's job, and its place in the stream, from 0. A table shows the piece
	where the jobs do not tell the sets apart.

*nodes*, *hosts*, *ranks*
	How many nodes the row has, and which.

*host*, *rank*
	With either of these, each node has a row of its own.

*cores*, *threads*, *memory*, *gpus*, *has.*_TYPE_
	How much each node holds. A pool, such as *millicpu*, needs no *has.* unless an
	attribute has its name.

*core_ids*, *gpu_ids*, *other*
	Which cores and GPUs those are, and what else is held.

*state*, *availability*
	The scheduler's state of the job, or else of the node, and the mark
	"unavailable".

Any other name is an attribute, such as *reason*, *user*, *model* or *load*, or a
type above the nodes, such as *rack*. Where the parts of a node have several numbers,
as GPUs have temperatures, the row has the greatest, or the least if it is sorted
upwards by them. A quantity is given in the first unit that its column meets.

## Jobs

A row is a job. The columns are the keys that *rfilter*(1) knows, with derived ones
such as *wait*, *cpu_efficiency* and *wasted*, and any further members of a job
stream. CSV and JSON have every key by default. To sort by a key that the input
cannot give is an error. A heading, such as *cpu_eff*, stands for its key.

A run that several dumps have is listed once, and jobs that are not over come
last. To recognise a repeated run, *rls* keeps a few bytes for each. The set of a job that
*rfilter* has emptied has no row.

*--as jobs* lists the sets of a queue or a history as jobs. rls also does so unasked if
every named column is a key of jobs, and one of them is *id*, *raw_id*, *start*, *end*,
*runtime* or a derived figure.

## Samples

A row is one value, with the columns *time*, *host*, *job*, *metric*, *resource*,
*value*, *unit* and *kind*. Counters are given as they are stored, not as rates.

# PATHS

A path goes up and down the tree and along edges, and follows a directed edge only
forwards. rls chooses among several ways by these tests, in order:

. The fewest steps lead to or from a container of nodes, such as a rack or a cluster. A
  switch does not count as one.
. The fewest steps are in the tree, so a link is preferred to a common container. Steps
  inside a host that is itself an end do not count.
. The way has the fewest edges.
. It has the most figures known, then the lowest latency, and then the widest bandwidth.

So it is the most direct linked way, which need not be the fastest, nor the one that a
network routes. It never passes through another host to get from one switch to the next.
Nor does it leave a host to reach that host's own parts, except from one NIC to another.
A host with several rails uses the nearest. From a resource to itself, the path is its
edge to itself if it has one: *--path numa:0 numa:0* gives a domain's access to its own
memory.

In a learned fabric, each cable has its port at both ends, and the hops are the number
of cables. They are those of *ibtracert* wherever the subnet manager routes by shortest
paths. rsets reads no forwarding table, so of several equally short ways the fabric may
use another.

## Latency and bandwidth

A step's figures are its edge's *latency* and *bandwidth* attributes. In the tree, the
step between a device and its container has the device's *pci_speed*; other steps have
none. The totals are the sum and the narrowest of the figures that are known, so they
are bounds unless every step has one. A path from a core to memory in the same NUMA
domain stays in the tree, and so has no figures.

Parallel links add up. Where a path follows edges, its bandwidth is the most that all
parallel routes carry together. A parallel route has as many edges, of the same types,
and differs only in the links and the switches (*switch* or *nvswitch*) that it uses; no
traffic is taken to pass through another GPU or host. The table shows one route, and
marks a step that has six links as *nvlink (1 of 6)*. Two GPUs that each have a link of
25 GB/s to each of six NVSwitches thus get 150 GB/s.

Latencies in ps, ns, us, ms and s are converted to each other. So are bandwidths in B/s,
b/s and bit/s, with decimal prefixes (MB/s, Gb/s, Gbps) or binary ones (MiB/s). A figure
is *{"value":N,"unit":U}*, a string such as *"100 Gb/s"*, or a plain number. Any other
unit, such as cycles, combines only with itself; if a path has it beside another, the total is
unknown. A NUMA *distance* is relative, and is no latency.

*--json* prints one object with these keys.

*from*, *to*
	The ends.

*hops*
	How many steps are cables of a learned fabric, if any are; each such step has
	*from_port* and *to_port*.

*latency*, *bandwidth*
	*{"value":N,"unit":U}*, or null if unknown.

*latency_steps*, *bandwidth_steps*
	How many steps have that figure.

*steps*
	For each: *from*, *to*, *by* (*up*, *down* or *edge*), the *latency* and *bandwidth* of
	one link, the number of parallel *links*, and the edge's *type*, *name* and *attrs*.

# PICTURES

## The tree

*--tree* and *--svg* fold like siblings and like nodes. Counts and ids cover all that is
folded within a node; a size is that of one resource. A host's own values, such as its
exact memory, are shown as the first host of the fold has them.

The lists of a fold pair up in order and in even shares. So "gpu 0-3" under "numa 0-1"
means that GPUs 0 and 1 are on domain 0, and GPUs 2 and 3 on domain 1. Siblings for
which that reading would be wrong are shown apart. Nodes fold if their sizes are drawn
alike. A tree that would be long also folds memory that differs by up to 1%, and says
so.

When there would be more than 48 boxes and more than four groups of nodes, the folding
is looser. Racks and switches fold whatever is in them, and nodes of one shape fold
whatever they hold. Such a group shows all that any of its nodes holds, with the note
*each holds some of this*. Racks whose nodes do not pair up with them in order have the
note *each has some of this*. Nodes of different shapes never fold. Long lists are cut
short; *rls --hosts* gives all the names.

## Ranks

Where several sets or slots are on one host, *--svg* shows each core, GPU and NIC in the
colour of its rank. What ranks share is grey, and a thread that two of them hold is red.

## Occupancy

With *--cluster*, one picture shows what all the sets of the input hold together.
Each node is a cell, with a blue bar for cores and an orange one for
GPUs. What is unavailable and not held is grey. A core counts as held if any of its
threads is. Cells are grouped by rack, else by the switch or other resource above the
node. Up to 128 nodes are labelled; a browser shows any cell's name and figures under
the pointer. A cluster of one node also gets a square for each core and GPU. What the
cluster lacks is not drawn.

## A fabric

The tiers are columns, with the leaves on the right. A box has the switch's name, its
cables up and down, its oversubscription, and its hosts. Parallel cables are one line,
and cables within a tier are arcs. Where the lines are too many to follow, a grid beside
the leaves has each one's cables to each spine. What *rcompare --outliers* finds is red,
and is listed beneath the picture; a dashed line is a link that the leaf's peers have
and it lacks. A learned fabric takes the place of the tree, and one that was typed in
follows it.

# OPTIONS

*--columns* _LIST_
	Exactly these columns, with commas between them.

*--sort* _LIST_
	Sort by these columns. A minus sign before a name puts the greatest first.
	Text sorts naturally, so n2 comes before n10. What is unknown comes last, and
	equal rows keep their order. The default columns gain those that are sorted by.

*--top* _N_
	Only the first _N_ rows. No more rows than that are held in memory.

*--to* _FORM_
	Write the rows as *table*, *csv* or *json*. Unless they are sorted, CSV and
	JSON are written as the input is read.

*--csv*
	The same as *--to csv*.

*--as* _KIND_
	Take the input as *sets*, *jobs* or *samples*. As jobs, Slurm's queue includes
	the pending ones.

*--count* _TYPE_
	How many of the type are held. For a pool it is the amount, and memory is in bytes.
	_shares_ counts the
	shares of GPUs that have them, such as Kubernetes' replicas or Slurm's shards.

*--hosts*
	The host names, folded.

*--expand*
	The host names, one a line.

*--dialect* _TOOL_
	Fold host lists for flux, slurm, clustershell or clustercockpit.

*--ranks*
	The ranks, as an id list.

*--ids* _TYPE_
	The id list that all nodes share.

*--os*
	With --ids, the operating system's numbers.

*--json*
	An object a line for each node; or for each edge, path, ancestor or
	descendant. For jobs and samples, and with --columns, --sort or --top, an
	object for each row.

*--type* _TYPE_
	With --json, for each resource of this type. With --ancestors or
	with --descendants, only those of this type.

*--tree*
	The tree, with like parts folded; see PICTURES.

*--svg*
	The tree as a picture, with the links between GPUs. Several sets or slots on one
	host are ranks, and give one picture of what each holds.

	A fabric is drawn in tiers. See PICTURES.

*--matrix*
	How the GPUs that are held and the fast or RDMA NICs are joined, as
	*nvidia-smi topo -m* shows it, with each GPU's CPUs and NUMA domains by OS index.
	A card's partitions have one row. Hosts with the same matrix share it, and with
	*--json* each row is an object.

*--unfold*
	With --tree or --svg, show each resource by itself. Like nodes in one place
	are still shown once. Without it, a tier of more than 64 switches has a box
	for each pod, or else for each sixteenth of it.

*--cluster* _SET_
	With --svg, draw how much of each node of _SET_ is held; see PICTURES.

*--edges*
	The edges that have all their ends in the set, with like nodes together. A directed
	edge leads from its first end to the others. Where a host carries several ranks, an
	edge of its shape shows only if one rank has all its ends. With --json there is a line
	for each edge of each node. Its _host_ and _rank_ are null if the edge leaves a node, and
	its ends then name their hosts.

*--edge-type* _LIST_
	With --edges or --path, only edges of these comma-separated types. A type
	that the whole input lacks gets a warning.

*--end* _RESOURCE_
	With --edges, only those that end here. A node stands for all that is in it.
	If no edge ends there, that is a warning.

*--direction* _WAY_
	With --edges, only the *directed* or the *undirected* ones; or those that
	lead *out* of or *in* to the --end, which an undirected edge always does.

*--path*
	The steps from _A_ to _B_, which are the first two operands, with their latency and
	bandwidth; see PATHS.

*--ancestors* _RESOURCE_
	The resources that contain it, nearest first.

*--descendants* _RESOURCE_
	The resources that it contains, as far as they are in the set. With --json, each
	ancestor or descendant is the object that --json prints for a resource.

*-e*, *--exit-status*
	Exit 1 if the input is empty.

*--from* _FORMAT_
	Read this format, whatever the content looks like.

*--fields* _LIST_
	The columns of sacct output that has no header.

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

*-o*, *--output* _FILE_
	Replace FILE, atomically; a name in .zst or .gz compresses.

*--append*
	Add to the -o file, under a lock.

*-z*, *--zstd*
	Compress the output.

*-h*, *--help*
	Print this help.

*-V*, *--version*
	Print the version.

# EXIT STATUS

0 on success. 1 if the input is empty under *-e*, or if there is no path. 2 on bad
usage, unreadable input or a failed write. Also 2 if the nodes differ in the ids
that *--ids* asks for, or if a walk starts or ends at what is not in the set.

# EXAMPLES

```
rls fleet.json
rls --sort -wasted --top 20 sacct.txt
rls --to csv samples.json
rls --count gpu fleet.json
rls --path node:n1/gpu:0 node:n2/gpu:3 fleet.json
rdiscover | rfilter numa:0 | rls --ids pu --os
```

# SEE ALSO

*rsets*(7) for the model, queries and what all commands share; *rset*(5) and
*rsets-formats*(7) for the formats.
