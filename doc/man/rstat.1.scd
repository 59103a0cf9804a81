rstat(1)

# NAME

rstat - show the cluster now

# SYNOPSIS

*rstat* [_OPTION_...] [_FILE_...]

# DESCRIPTION

rstat shows what is used, free and out of service, and what is amiss. Without a file
it asks the scheduler, as *rdiscover --ask* does. Standard input is read only
if it is named as *-*.

The files hold nodes, running jobs, a topology, partitions, reservations and
samples, in any order and format. The cluster is the nodes that a scheduler
lists, with the devices of Kubernetes' ResourceSlices. An inventory or a topology
then only says which rack or switch they are in. If it has none of those nodes,
that is exit 2. Without a
scheduler's list, the cluster is the inventory. With *--by switch* or *block*, Slurm
is asked for its topology too.

## The screen

The first line counts nodes and jobs, and a pending array counts as one job. In
each row, IDLE counts the nodes that have no job, and OUT those that take no
jobs. Cores, memory and GPUs are given as used of total. In a bar, *#* is used,
*.* is free, and *x* is unavailable. A core is a whole core, whatever the
scheduler counts as a CPU. On Kubernetes a core is a CPU, and pods may hold
fractions. The screen rounds those, and the other forms have thousandths. A node
in two partitions is in both rows, and once in the total. The table of reasons
has the nodes that are out of service, with the age of the oldest reason in each
row.

A node that an active reservation holds whole is out of service, and *reserved*
is added to its state if the scheduler has not yet done so. Unless it has a
reason of its own, the reason is the reservation's name and end. The table
of maintenance names each node's next maintenance, if that starts within a day.

_Used_ is what a node's own record says is allocated, or what the listed jobs
hold of it, whichever is more. A GPU that has lent a share is used. _Free_ is
what a job could have now. The rest is _unavailable_. That is so on a node that is
down, drained, reserved, kept for one job or user, or in no partition that is up.
It is also so on a node that has no core or no memory left.

A *?* stands for a figure that no file tells. A sum such as *12+* is a lower
bound, because the figure of some nodes is unknown. LOAD is the sum over the
nodes that report one.

The output fits the terminal, or else 100 columns and 40 lines. With *--by node*,
nodes that look alike share a row. It has their number, as in *40x*, the figures
of one such node, and their mean load. The worst flags come first. Where other
rows must be left out, those with the most flags stay. A domain that all the
nodes share is named in the first line, and left off their names.

Ages and limits count from the time at which the records were taken, if they tell
it, and otherwise from now. Slurm's JSON, its text of running jobs, and Torque's
list of nodes tell that time.

# FLAGS

A flag marks a node on which something is amiss. A mild flag is yellow on a
terminal, and a grave one red. The thresholds of load and memory are those of
pestat.

*unavailable*
	The node takes no jobs.

*low_memory*
	The operating system has less than 20% of the memory free. Below 10% it is
	grave.

*high_load*
	The load is more than 0.5 above the threads of the allocated cores. More
	than 2 is grave.

*idle_gpus*
	More GPUs are idle than are unallocated. A GPU is idle if it was under 5% busy
	in its last two samples, and in all those of the 15 minutes before the last.
	With only one sample the flag is mild, and says so. A sample that is over 15
	minutes old is named with its age.

*stranded_gpus*
	The node has unallocated GPUs, and no core or no memory to go with them. They
	count as unavailable, except on Kubernetes, where a pod may ask for GPUs alone.

*low_load*
	The load is more than 0.5 below the allocated cores. More than 2 is grave.

*overdue*
	A job is past its time limit.

*excess_jobs*
	The node has more running jobs than allocated CPUs.

*completing*
	A job is still ending. This is mild.

# OPTIONS

*--by* _KEY_
	Give a row to each *partition* (the default), *node*, *rack*, *switch*,
	*block* or *gpu* model, or one to the *cluster*. A node's switch is its
	nearest. A model's row has the GPUs of that model, and the other figures of
	the nodes that have any.

*--partition* _LIST_
	Keep to the nodes of these partitions, with commas between them. All the jobs
	on those nodes count, and pending jobs are not counted. Use this rather than
	a pipe from *rfilter*(1), whose sets have neither the load nor what is
	allocated.

*--free-at*
	Say when each node, or each group of *--by*, will be empty if no job starts
	and each runs to its limit. The time is *unknown* if a job is suspended, has
	no limit, or is in no file. A set that ends exactly 365 days after its start
	has no limit, since that is how Slurm's JSON says so. The time is *overdue* if
	all the limits have passed.

*--all*
	Show every row in full. Like nodes are not folded into one row, and nothing is
	cut to fit the screen.

*--samples* _FILE_
	Flag the allocated GPUs that these samples show idle. They also give the
	load and free memory of nodes whose scheduler does not. It may be repeated.

*--max-age* _SECONDS_
	Ignore samples that are older than this.

*--at* _TIME_
	Count ages and limits from this time. A job's set that has no *job_state* counts
	only between its start and its expiration, and a warning counts those that have expired.

*--ask*
	Ask the scheduler, beside reading the files.

*--scheduler* _NAME_
	Ask this scheduler: *slurm*, *flux*, *pbs* or *kubernetes*.

*--timeout* _SECONDS_
	Wait this long for the scheduler (default 20).

*--watch*[=_SECONDS_]
	Refresh, every 10 seconds by default. If a refresh after the first fails, the
	last picture stays, a message says why, and the watch goes on.

*--count* _N_
	Stop watching after _N_ pictures.

*--json*, *--csv*
	Print each row, unfolded and without a total; see *KEYS*.

*--html*
	Write one page that needs no other file. Its map has a box for each node,
	by rack, or else by switch, block or name.

*--to* _FORMAT_
	Print *table*, *json*, *csv*, *html* or *prometheus*. The names of the gauges
	begin with rsets_status\_.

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

# KEYS

A row has its name under the key of *--by*, and these. What is unknown for any of
its nodes is null. Memory is in bytes, and times are seconds since 1970.

_nodes_, _nodes_idle_, _nodes_busy_, _nodes_unavailable_
	The number of nodes. The last three add up to the first.

_cores_total_, _cores_used_, _cores_free_, _cores_unavailable_
	The numbers of cores. The same four exist for _memory_ and _gpus_.

_cpus_total_, _cpus_used_
	The same cores, counted in the scheduler's CPUs.

_load_, _jobs_, _users_, _jobs_overdue_
	The sum of the loads, and the numbers of jobs, users and overdue jobs.

_free_at_, _last_job_, _time_
	The time at which the last job reaches its limit, that job, and the time of the
	status. For a row without jobs, _free_at_ is _time_.

_flags_, _hosts_
	The flags of any of its nodes, with commas between them, and a host list.

In place of _hosts_ a node has _state_, _available_, _reason_, _reason_user_,
_reason_age_ in seconds, _os_memory_free_, _user_names_ and _partitions_.

# ENVIRONMENT

*COLUMNS*, *LINES*
	The size of the screen.

*NO_COLOR*
	If it is not empty, a terminal gets no colour. Files and pipes never get any.

# EXIT STATUS

0 on success, whatever is flagged. 2 on bad usage, unreadable input, a scheduler
that does not answer, or a failed write.

# EXAMPLES

```
rstat
rstat --by node nodes.txt jobs.txt
rstat --free-at --by switch
rstat --ask --html fleet.json -o status.html
```

# SEE ALSO

*rdiscover*(1) for asking the scheduler; *rsample*(1) for samples; *rsets*(7) for
the model and what all commands share.
