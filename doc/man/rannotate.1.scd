rannotate(1)

# NAME

rannotate - add and remove attributes, resources and edges

# SYNOPSIS

*rannotate* [--where _QUERY_] _EDIT_... [_FILE_...]

# DESCRIPTION

*rannotate* edits each set and writes all of it. Edits may be repeated, and are
applied in the order of the list below. The targets are chosen before the first.

Without *--where*, the targets are the nodes. With it they are what the query
names. For each leaf that the query selects, the target is the nearest resource at or above it whose
type, or one of whose attributes, is in the query. If there is none, it is the node. So
_host:n1_ and _not type:gpu_ mean nodes, _numa:1 and type:core_ means cores,
_rack:r1_ the rack, and _rack:r1 and type:node_ the nodes in it.

An *--unset*, *--remove-edge* or *--table* that matches nothing in the whole input
gets one warning, with the nearest name if one is close.

# OPTIONS

*--where* _QUERY_
	Choose the targets, in the language of *rsets*(7). If nothing matches, that
	is a warning.

*--samples* _FILE_
	Set each selected host's latest values from samples in any format; see
	*SAMPLES*.

*--max-age* _DURATION_
	Leave out samples that are older than this. A rate needs two that are not.

*--metric* _LIST_
	From samples, set only these keys, such as load,cpu_busy,ib_sent_rate.

*--table* _FILE_
	Set the columns of a table as attributes of the selected nodes. *rsets-formats*(7)
	says how it is read. One warning names the hosts that no set of the input has.
	Two rows that disagree are an error.

*--attach* _FILE_
	Attach the results of mt4g, caps-numa-benchmark, cccbench or IQM to the
	selected nodes or GPUs. One node's *nvidia-smi topo -m* or NCCL topology gives
	them its wiring; see *rsets-formats*(7).

*--add* _TYPE_[=_COUNT_|_AMOUNT_]
	Add resources, or one pool, under each target, and hold them. An amount is a
	size such as 2T, or a number with any other unit, such as 300W.

*--add* _TYPE_:_NAME_[=_AMOUNT_]
	Add a resource above the nodes. Without an amount it contains the targets,
	which leave any other resource of that type. With one it is a pool, and lies
	within the target if that is itself above the nodes.

*--levels* _TYPE_=_KEY_[,...]
	Put each node within resources that its attributes name, outermost first, up
	to 16. Each is named by its whole path, such as _rack:b1/r2_. A node skips a
	level whose attribute it lacks, and a key that no node has is an error.

*--edge* '_TYPE_[:_NAME_] _END_ [->] _END_... [_KEY_=_VALUE_...]'
	Add an edge, or change its attributes. The arrow makes it directed. An end
	is _switch:s1_, _node:n1_ or _node:n1/gpu:0_; or _gpu:0_ or _node_, which
	give an edge for each selected node. A value such as 50GB/s keeps its unit.

*--set* _KEY_[=_VALUE_]
	Set an attribute. _VALUE_ is JSON, or else text; without it, true.

*--unset* _KEY_
	Remove an attribute.

*--on-set*
	Let *--set* and *--unset* edit the set itself. The keys job, starttime and
	expiration are its job and times.

*--remove-edge* '_TYPE_[:_NAME_] [_END_...]'
	Remove the edges of that type that have all those ends.

*--remove*
	Remove the targets from the description, with what is inside them; other ids
	stay as they are. Removing a rack or switch leaves its nodes. To stop holding
	a resource and keep it in the description, use *rfilter*(1).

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

# SAMPLES

*--samples* gives these attributes. One with a unit is a quantity in base units,
so _memory_available>64G_ and _cpu_frequency>2e9_ compare as they read.

_NAME_
	A gauge, or a raw counter.

_NAME_*\_rate*
	A rate, as given or from the counter's last two samples.

*cpu_busy*
	The share of CPU time, from 0 to 1, that was neither idle nor waiting for I/O.

*sampled*, *sampled_keys*
	On the node: the time of its newest sample, and the keys that were set.

The node gets the sum or the mean of each metric, and each resource its own value
if the description names it by OS index, PCI address or name. In a query the
nearest resource with the key decides, and one without it takes the node's value.
A metric with *\_errors* in its name is therefore set only on resources that have
some, so that _not link_errors>0_ drops all of a node with one faulty port. If
the samples leave such a metric unknown, the node gets null, and neither a
comparison with it nor its negation selects the node. That is so for
_link_errors_ also where a port is dead, or an InfiniBand adapter shows no port.

A sample names resources as the operating system does, and a logical id is never
taken for an OS index. So a set from *rdiscover*(1) or hwloc's XML has a place
for every value. ClusterCockpit's cluster.json has one for threads, and for GPUs
whose id is their address. Slurm's records, a Flux R and a host list have none.
A value without a place still counts in the node's. A partitioned GPU is sampled
as a whole, so each partition gets the figures of its card, with a warning.

The values are kept for each host, so like machines still share a shape, and
*rcompare*(1) reports them only when it is asked to compare state.

What earlier samples set is removed first, so any other missing value leaves no key, and
a host without a sample has none. One warning names such hosts. To combine
sources, repeat the option; samples may come in any order. A name with a domain
matches the same name without one. Partial samples count only for a host that has
no whole one, and their parts are not added up. A metric never replaces a key
that describes a resource, such as name or size.

# EXIT STATUS

0 on success. 1 if the result is empty under *-e*. 2 on bad usage, unreadable
input or a failed write.

# EXAMPLES

```
rannotate --where 'host:n7 gpu:2' --set health=bad fleet.json
rannotate --where 'host:n[1-32]' --add rack:r1 --add fpga=2 fleet.json
rannotate --where rack:r1 --edge 'uplink node -> switch:s1 latency=1us' fleet.json
rannotate --table assets.csv -o fleet.json fleet.json
rannotate --samples samples.json --max-age 120 fleet.json | rfilter 'load<1'
```

# SEE ALSO

*rsets*(7) for the model, queries and what all commands share; *rset*(5) and
*rsets-formats*(7) for the formats.
