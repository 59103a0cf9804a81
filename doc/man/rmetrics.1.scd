rmetrics(1)

# NAME

rmetrics - print figures about resource sets

# SYNOPSIS

*rmetrics* [_OPTION_...] [_FILE_...]

# DESCRIPTION

Prints the totals of each set. With *--cluster*, the set is taken for the part
of that cluster that is in use. To measure several jobs together, pass them
through *runion*(1) first.

Where nodes have the attributes _flopRateScalar_, _flopRateSimd_ or
_memoryBandwidth_, as those of a ClusterCockpit cluster.json do, each is summed,
scaled by the share of the node's cores that is held. The sum is unknown if a
node with held cores lacks the rate. *--json* gives them in F/s and B/s under
_peak_, and with *--cluster* also _cluster_peak_ and _free_peak_.

# OPTIONS

*--cluster* _SET_
	Give the share of SET that is held, and how fragmented the rest is.

*--by* _KEY_
	Give figures for each value of an attribute, or each rack, switch or node.

*--json*
	Print one object for each set.

*--from* _FORMAT_
	Read this format, whatever the content looks like.

*--allow-empty*
	Take an input of zero bytes for the empty set.

*--max-size* _SIZE_
	The most bytes that one set may take (1G).

*-o*, *--output* _FILE_
	Replace FILE, atomically; a name in .zst compresses.

*--append*
	Add to the -o file, under a lock.

*-z*, *--zstd*
	Compress the output.

*-h*, *--help*
	Print this help.

*-V*, *--version*
	Print the version.

# EXIT STATUS

0 on success. 2 on bad usage, unreadable input or a failed write.

# EXAMPLES

```
rmetrics fleet.json
runion jobs.json | rmetrics --cluster fleet.json --by partition
```

# SEE ALSO

*rsets*(7) for the model, queries and what all commands share; *rset*(5) for
the formats.
