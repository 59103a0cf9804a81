rfilter(1)

# NAME

rfilter - keep the resources that match

# SYNOPSIS

*rfilter* [_OPTION_...] _QUERY_ [_FILE_...]

*rfilter* [_OPTION_...] --jq _EXPR_ [--type _TYPE_] [_FILE_...]

*rfilter* [_OPTION_...] --constraint _JSON_ [_FILE_...]

# DESCRIPTION

Writes, for each set, the part that matches _QUERY_. A match keeps all that is
beneath it, so *numa:1* keeps that domain's cores, memory and devices, and
*not type:gpu* drops only the GPUs.

The terms are host:LIST, rank:IDS, slot:IDS, type:T, TYPE:IDS, TYPE:NAME,
has.TYPE, has.TYPE>=N, KEY, KEY=VALUE, KEY~REGEX, and comparisons such as
KEY>=N. On the graph there are edge:TYPE, linked:RESOURCE and near:RESOURCE.
A history is searched with job:ID, at:TIME, since:TIME and until:TIME.
Join them with *and*, *or*, *not* and parentheses; a space means
*and*.

A history's two records of a job, of its start and of its end, count as one set,
also when they are in two of the files. A job with no end is written last, with
the job_state *started* or *end_unknown*; _hooks.md_, in _share/doc/rsets_,
says for how long it matches.

# OPTIONS

*--only*
	Keep what matches by itself, without its other children.

*--jq* _EXPR_
	Test each node's JSON object, as *rls*(1) prints it, in place of _QUERY_.

*--type* _TYPE_
	With --jq, test each resource of this type.

*--constraint* _JSON_
	Test nodes by a Flux RFC 31 constraint, in place of QUERY.

*--drop-empty*
	Leave out the sets of which nothing is left.

*--from* _FORMAT_
	Read this format, whatever the content looks like.

*--allow-empty*
	Take an input of zero bytes for the empty set.

*--map* _LIST_, *--date-order* _ORDER_, *--decimal* _SIGN_
	Say how to read a table's columns, dates and numbers; see *rsets*(7).

*--encoding* _NAME_
	Read text in this encoding, as *iconv -l* names it. The default is UTF-8.

*--max-size* _SIZE_
	The most bytes that one set may take (1G).

*--to* _FORMAT_
	Write this format; *rconvert*(1) lists them.

*--dialect* _TOOL_
	Fold host lists for flux, slurm, clustershell or clustercockpit.

*-o*, *--output* _FILE_
	Replace FILE, atomically; a name in .zst compresses.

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
input or a failed write. Also 2 if the query asks a bare host name for detail.

# EXAMPLES

```
rfilter 'host:n[1-64] and numa:1' fleet.json
rfilter 'has.gpu>=2 not partition=debug' fleet.json | rls --hosts
rfilter --drop-empty 'host:n7 gpu:2 at:2026-03-17' history.json.zst
rdiscover | rfilter 'type:core and near:gpu:2'
rdiscover | rfilter --jq '.id % 8 != 0' --type core
```

# SEE ALSO

*rsets*(7) for the model, queries and what all commands share; *rset*(5) for
the formats.
