rsplit(1)

# NAME

rsplit - cut resource sets into disjoint pieces

# SYNOPSIS

*rsplit* [_OPTION_...] --by _KEY_ [_FILE_...]

*rsplit* [_OPTION_...] --per _TYPE_ [_FILE_...]

*rsplit* [_OPTION_...] --each _REQUEST_ [_FILE_...]

*rsplit* [_OPTION_...] --parts _N_ [_FILE_...]

# DESCRIPTION

Writes the pieces of each set, one a line. No two pieces overlap. What belongs
to no piece is left out, unless *--rest* names a file for it.

If the name after *-o* contains {index}, {host} or {rank}, each piece goes to
the file that the name expands to.

## Pieces by locality

With *--per*, pieces come node by node, in the order of the type's ids. Each has
one resource of the type, the devices that the resource contains, and an even share of the
nearest cores and memory in the set. It gets far ones only if no near one is
left for it. A node with fewer cores than such resources cannot be split, which is exit 1.
A GPU that is not usable, and a NIC whose ports are all down, get no piece.

*--per gpu.tile* gives a piece for each tile of the Intel cards, which *rbind*(1)
confines a process to. A card with one tile is one piece.

Cores stay whole, and so do L3 groups where the shares allow it. Each kind of
core, and each kind of memory, is shared evenly by itself.

A NUMA domain that has only memory, such as MCDRAM, gets a piece too: its own
memory, and an even share of the cores beside it. To keep such memory with the
ordinary domain, split by what contains both, as in *--by group*. A domain that
stands for a GPU's memory gets no piece.

## Even parts

*--parts* deals out whole nodes if there are enough. Otherwise it cuts nodes along
their trees, into even shares of cores with the memory beside them. The numbers of
GPUs in one node's pieces differ by at most one. A GPU stays with its own cores
where that allows it, and else goes to the nearest piece that is short of one. A
fast NIC goes to a piece that would use it. A node's GPUs that are not usable go
to no piece when its cores are cut.

## Slots

*--each* takes a request as *ralloc*(1) does, and fills node after node with it.
Each piece is chosen from what is left, by the rules of LOCALITY in *ralloc*(1), and is labelled
as a slot whose number is the piece's index; that replaces any earlier label. The
request cannot name nodes, or resources outside them. A node takes at most 65,536
slots.

# OPTIONS

*--by* _KEY_
	A piece for each TYPE, rank, slot or attr:KEY.

*--per* _TYPE_
	A piece for each TYPE, with its nearest cores and memory.

*--each* _REQUEST_
	As many slots as fit, such as core=4,gpu=1,memory=8G.

*--parts* _N_
	N even pieces: whole nodes first, whole cores always.

*--index* _K_
	Write only piece K, counted from 0.

*--rest* _FILE_
	Write what belongs to no piece to FILE.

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

0 on success. 1 if there is too little to split, or the result is empty under
*-e*. 2 on bad usage, unreadable input or a failed write.

# EXAMPLES

```
rsplit --by node -o 'nodes/{host}.json' fleet.json
rdiscover | rsplit --parts 4 --index 1 | rls --ids pu --os
rsplit --each core=4,gpu=1 --rest spare.json job.json
rdiscover | rsplit --per gpu --index 1 | rls --ids pu --os
```

# SEE ALSO

*rsets*(7) for the model, queries and what all commands share; *rset*(5) and
*rsets-formats*(7) for the formats.
