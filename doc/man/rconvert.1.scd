rconvert(1)

# NAME

rconvert - change the format of resource sets, jobs and samples

# SYNOPSIS

*rconvert* [_OPTION_...] [_FILE_...]

*rconvert* --list

# DESCRIPTION

Reads each set, in any format, and writes it in the native form or the one
that *--to* names. What that format cannot hold is left out; *-v* says what.

Jobs in any format become the job stream, or *swf* or *csv*. With *--to rjob* or
*--to swf*, sets that carry a job and times are read as jobs. Samples become the
sample stream, or *prometheus*, *influx* or *ldms*. A run of a job that an earlier
file had is not written again; see RUNS THAT ARE LISTED TWICE in *rsets-formats*(7).

A Flux instance numbers only its own ranks and cores. *--remap* writes a set
in that numbering, and *--ids-from* translates such a set back to the ids of
its parent.

# OPTIONS

*--sanitize*
	Drop the ranks, the slots, the job, and the properties that start with "+", which are
	local to a Flux instance.

*--rerank*[=_HOSTS_]
	Number nodes from 0, in their order or in that of HOSTS.

*--rerank-by* _TYPE_
	Number nodes from 0, so that those within each switch, rack or other resource
	of this type follow each other, and likewise for what lies above it. Resources
	come in the order of their names. A node that is within none is an error.

*--remap*
	Number ranks and each node's cores from 0, as a Flux instance does.

*--ids-from* _PARENT_
	Read core k as the k-th core that PARENT holds.

*--partial-cores* _RULE_
	For Flux, keep or drop a core that is only partly held.

*--template* _FILE_
	With *--to clustercockpit*, take what a set cannot know from this YAML file:
	the cluster's name, peak rates and metrics.

*--memory-margin* _AMOUNT_
	With *--to slurm.conf*, take this off each node's memory: a percentage such
	as 2%, a size with its unit such as 512M, or 0. The default is 1%, and
	nothing where the figure came from Slurm.

*--rates*
	In samples, turn counters into rates, as *rsample*(1) does.

*--set* _FILE_
	In samples, keep to this set's hosts, and on each to its threads and GPUs, the
	domains and sockets that it has a part of, and the values of the whole node.
	NICs, disks and file systems are kept if it holds them, or none of their type.
	A sample is marked *partial* unless all of its host is held. Where the set does
	not tell, as one without OS indexes does not of pu@17, the value is missing. That
	is a warning, and so are hosts that the set lacks.

*--scope* _TYPE_
	In samples, roll up to pu, core, l3, numa, socket or node, by the sum or the
	mean as each metric says. Values at or beneath that level become _TYPE_:_ID_;
	coarser ones stay, and so do devices unless it is node. A container's own
	value wins over its parts', and a result with a missing part is missing.

	Any scope but node needs *--set*, and a host's description without that level
	is an error. If it has no place for some value, all of that type stay in that
	metric, with a warning. Give *--rates* in the same call if rates are wanted,
	since a sum of counters can hide the reset of one.

*--list*
	Print the formats.

*--from* _FORMAT_
	Read this format, whatever the content looks like.

*--fields* _LIST_
	The columns of *sacct* output that has no header.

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
	Write this format; *rsets-formats*(7) describes them.

*--dialect* _TOOL_
	Fold host lists for flux, slurm, clustershell or clustercockpit.

*--cluster-name* _NAME_
	With *--to influx*, the cluster that the samples belong to. The default is
	the value of SLURM_CLUSTER_NAME.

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

0 on success. 1 if the result is empty under *-e*. 2 on bad usage, unreadable
input or a failed write.

# EXAMPLES

```
rconvert --to yaml fleet.json
rconvert --sanitize --remap --to flux job.json
rconvert --to hostlist --dialect slurm fleet.json
rconvert --to slurm.conf --memory-margin 2G fleet.json
rconvert --rates --scope socket --set fleet.json samples.json
rconvert --to swf sacct.txt
```

# SEE ALSO

*rsets*(7) for the model, queries and what all commands share; *rset*(5) and
*rsets-formats*(7) for the formats.
