rintersect(1)

# NAME

rintersect - keep what resource sets have in common

# SYNOPSIS

*rintersect* [_OPTION_...] _A_ _B_...

*rintersect* [_OPTION_...] _B_ < _A_

*rintersect* [_OPTION_...] < _SETS_

# DESCRIPTION

Keeps the resources of _A_ that every _B_ also holds. There is one result for
each set in _A_. With one file, _A_ is standard input. With none, each set on
standard input is an operand, and they are taken from first to last. A later file with
several sets counts as all that they hold.

Nodes are matched by host name, and nameless ones by rank. Ids are never renumbered.

Of two counts the smaller is kept. Where a count is more than the whole machine
has, a warning says so; *rvalidate --within* tells whether a set fits.

# OPTIONS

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

0 on success. 1 if the result is empty under *-e*. 2 on bad usage, unreadable
input or a failed write. Also 2 if two descriptions of a whole host disagree,
unless *--skip-mismatched* is given.

# EXAMPLES

```
rintersect fleet.json job.json
rdiscover | rintersect job.json | rls --ids pu --os
```

# SEE ALSO

*rsets*(7) for the model, queries and what all commands share; *rset*(5) and
*rsets-formats*(7) for the formats.
