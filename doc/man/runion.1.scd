runion(1)

# NAME

runion - make one resource set of many

# SYNOPSIS

*runion* [_OPTION_...] [_FILE_...]

# DESCRIPTION

Reads every set of every file and writes one set that holds all their
resources. The same sets give the same bytes in any order or grouping, as long as
they do not contradict each other, so a cluster can be gathered a rack at a time.

The output of *srun -l*, *pdsh*, *clush*, *clush -b* and *flux exec -l* is read
as it is. What the launcher says, and what a task says beside its sets, is passed
on as a warning. Without *-l*, *srun* mixes its tasks' lines. That is an error,
and nothing is written.

A host whose line is cut is absent: it is named, and the others are written. Its
name comes from the launcher's label, or else from *--hosts*.

Nodes are matched by host name, and nameless ones by rank. One host under two ranks
stays two nodes. One rank on two hosts is refused: for jobs that each count
from rank 0, use *--match host*.

Where two records of a whole machine differ in an attribute or in the size of their
memory, the first is kept, and a warning names the hosts. So name the newer record first.

A shape whose *detail* is "part" adds to another description of the same machine. A
resource of a new type goes under the nearest parent that both describe. One that both
have is matched by *pci* address, then by *name*, and then by id. It gets the attributes of
both, and the first operand wins a conflict.

A fabric, from *ibnetdiscover* or *iblinkinfo*, adds switches and cables to an
inventory, and changes none of its nodes. The adapters that joined no host are
counted in a warning. *rset*(5) has the rules.

# OPTIONS

*--hosts* _LIST_
	The hosts that were asked. Those that the input lacks are named on standard
	error and the exit status is 1; the result is written all the same. Names must match
	exactly, so n1.site is not n1. Hosts beyond the list are kept.

*--match* _KEY_
	Match nodes by host alone, or by rank alone.

*--skip-mismatched*
	Leave out a host that is described in two ways.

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

0 on success. 1 if one of *--hosts* did not answer, a host's line was cut, or the
result is empty under *-e*. 2 on bad usage, unreadable input or a failed write. Also 2 if two
descriptions of a whole host disagree, unless *--skip-mismatched* is given.

# EXAMPLES

```
srun -l rdiscover --all | runion -o fleet.json.zst
pdsh -w 'n[1-64]' rdiscover --all | runion --hosts 'n[1-64]' -o rack1.json
runion --match host job1.json job2.json
```

# SEE ALSO

*rsets*(7) for the model, queries and what all commands share; *rset*(5) and
*rsets-formats*(7) for the formats.
