rfilter(1)

# NAME

rfilter - keep the resources, jobs or samples that match

# SYNOPSIS

*rfilter* [_OPTION_...] _QUERY_ [_FILE_...]

*rfilter* [_OPTION_...] --jq _EXPR_ [--type _TYPE_] [_FILE_...]

*rfilter* [_OPTION_...] --constraint _JSON_ [_FILE_...]

# DESCRIPTION

Takes sets, jobs or samples, and knows which by content. All files must hold the
same kind. If nothing is kept, the output is the empty set, so that the next
command of a pipeline can tell that from a failure. For jobs it has the attribute
_listing_ with the value "jobs", and every command that takes jobs reads it as none.

## Sets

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
the job_state *started* or *end_unknown*; *rsets-hooks*(7)
says for how long it matches.

Histories are sets. To ask them by the keys below, pass them through
*rconvert --to rjob* first.

What *scontrol -d show job* and *squeue --json* print is a set for each running
job. If the query has a key that only jobs have, such as _state_, _reason_, _gpus_ or
_submit_, it is read as jobs instead, with the pending ones. So *user=u1* gives
the sets that u1 holds, and *user=u1 state=pending,running* gives u1's jobs. Such a
listing does not say when it was taken, so _wait_ and _runtime_ are errors; compare
_submit_ or _start_ with a time.

## Jobs

Writes the jobs that match, as they are read. A term compares a key of the job
stream, which *rset*(5) lists, or one of these:

_wait_
	The time from _submit_ to _start_.

_core_hours_, _gpu_hours_
	What the job held, times its run time.

_cpu_efficiency_, _memory_efficiency_
	CPU time used over CPU time held, and the peak of memory used over memory
	held, as *seff* has them. They are unknown until the job is over.

_wasted_
	The core-hours that a finished job held and did not use.

_failed_gpu_hours_
	The GPU-hours of a run that ended as failed, timeout, out_of_memory or
	node_fail, and 0 for any other finished run. Accounting does not record for
	how long a GPU was busy; *rmetrics --jobs* tells that from samples.

A duration is written 90m, 1h30m, 1:30:00, 2-00:00:00, or in seconds. A size is
written 64G, an efficiency 0.2 or 20%, and an energy 2kWh. A date stands for its
whole day or month, so *end=2026-03* is all of March, and *start>2026-03-17*
begins on the 18th. *state=* takes a list of states, in any letter case and with
Slurm's abbreviations. A list such as *account=bio,ml* means any of them, for _id_,
_raw_id_, _cluster_, _user_, _group_, _account_, _partition_, _qos_, _name_, _gpu_type_ and
_reason_. The heading that *rls* prints, such as _cpu_eff_, stands for its key.

*host:*_LIST_ holds for a job that ran on any of the hosts. *job:*_IDS_ takes ids with
commas between them, and an array's id stands for all its tasks. *at:*, *since:* and
*until:* hold for a job that ran at some time of that period.

A job whose value is unknown matches neither *wait>1h* nor *not wait>1h*. The key
alone asks whether it is known, so *not wait* finds those jobs. If a file has
no value for a key that the query compares, the exit status is 2, and the
message says how to get one.

## Samples

*host:*, *job:*, *at:*, *since:*, *until:* and _time_ keep or drop whole samples. So does a
metric's name, as in *load>64* or *mem_used>=200G*, which tests the value for the
whole host. A counter is tested by its rate since the sample before, so it is
unknown in a host's first sample. A metric that no sample has is an error.

The keys _metric_, _resource_, _value_, _unit_ and _kind_, and *type:*_TYPE_, keep single
values, as in *metric=gpu_util value<10%*. Here too, _value_ is a counter's rate.

Counters are written as they were read, so a later command takes their rates
across the samples that were dropped. To keep the rates that were tested, pass
the samples through *rconvert --rates* first.

# OPTIONS

*--only*
	Keep what matches by itself, without its other children.

*--jq* _EXPR_
	Test each node's JSON object, as *rls*(1) prints it, in place of _QUERY_.
	A job's object has all its keys, with null for those that are unknown. A
	sample has an object for each value, as it is stored, with the keys above.

*--type* _TYPE_
	With --jq, test each resource of this type.

*--constraint* _JSON_
	Test nodes by a Flux RFC 31 constraint, in place of QUERY.

*--drop-empty*
	Leave out the sets of which nothing is left.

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
	The most bytes that one record may take (1G).

*--to* _FORMAT_
	Write this format; *rsets-formats*(7) lists them.

*--dialect* _TOOL_
	Fold host lists for flux, slurm, clustershell or clustercockpit.

*--cluster-name* _NAME_
	With *--to influx*, the cluster that the samples belong to.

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
input or a failed write. Also 2 if the query asks a bare host name for detail.

# EXAMPLES

```
rfilter 'host:n[1-64] and numa:1' fleet.json
rfilter 'has.gpu>=2 not partition=debug' fleet.json | rls --hosts
rfilter --drop-empty 'host:n7 gpu:2 at:2026-03-17' history.json.zst
rfilter 'cpu_efficiency<20% runtime>1h' sacct.txt
rfilter 'host:n7 load>64' samples.json
rdiscover | rfilter 'type:core and near:gpu:2'
rdiscover | rfilter --jq '.id % 8 != 0' --type core
```

# SEE ALSO

*rsets*(7) for the model, queries and what all commands share; *rset*(5) and
*rsets-formats*(7) for the formats.
