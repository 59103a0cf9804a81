rls(1)

# NAME

rls - list and count what resource sets hold

# SYNOPSIS

*rls* [_OPTION_...] [_FILE_...]

# DESCRIPTION

Prints a table for each set, with like nodes in one row. The options choose
another view, for people or for scripts.

Ids are logical and count over the whole machine. Tools such as *taskset*(1)
want the numbers of the operating system, which *--ids pu --os* prints.

# OPTIONS

*--count* _TYPE_
	How many; for a pool how much, in bytes for memory.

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
	An object a line for each node.

*--type* _TYPE_
	With --json, for each resource of this type.

*--tree*
	The tree, with like parts folded.

*-e*, *--exit-status*
	Exit 1 if the input is empty.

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

0 on success. 1 if the input is empty under *-e*. 2 on bad usage, unreadable
input or a failed write. Also 2 if the nodes differ in the ids that *--ids*
asks for.

# EXAMPLES

```
rls fleet.json
rls --count gpu fleet.json
rdiscover | rfilter numa:0 | rls --ids pu --os
```

# SEE ALSO

*rsets*(7) for the model, queries and what all commands share; *rset*(5) for
the formats.
