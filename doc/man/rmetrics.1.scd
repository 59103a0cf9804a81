rmetrics(1)

# NAME

rmetrics - print figures about resource sets, and score schedules

# SYNOPSIS

*rmetrics* [_OPTION_...] [_FILE_...]

# DESCRIPTION

Takes sets or jobs, and knows which by content. Sets that name a job that is
over, as *rconvert*(1) makes from a job's record, are taken for jobs; so are any
sets when an option for jobs is given. All files must hold the same kind.

## Sets

Prints the totals of each set. With *--cluster*, the set is taken for the part
of that cluster that is in use. To measure several jobs together, pass them
through *runion*(1) first.

Where nodes have the attributes _flopRateScalar_, _flopRateSimd_ or
_memoryBandwidth_, as those of a ClusterCockpit cluster.json do, each is summed,
scaled by the share of the node's cores that is held. The sum is unknown if a
node with held cores lacks the rate. *--json* gives them in F/s and B/s under
_peak_, and with *--cluster* also _cluster_peak_ and _free_peak_.

## Jobs

Scores the schedule in each file. Several files are set side by side; to score
them as one, join them with *rconvert*(1) first.

A job is _scored_ if it ran and is over, whatever its end state. Each attempt of
a requeued job is a job. A figure that cannot be given is unknown, never 0, and
a note says why. A scored job that lacks a number has no part in the figures
that need it. If the file lacks a column that an option needs, that is an error.
More processors busy than the machine has is a warning.

# FIGURES

For each job, Q is the wait, D the run time without any suspension, F = Q + D
the turnaround, and r its size in the *--resource*. N is the machine's size in
that resource, and W the length of the window. Times are in seconds.

_jobs_
	The number of scored jobs.

_cpu_seconds_
	The sum of allocated processors x D, whatever the resource. Where a record
	gives only the processors that were requested, those count.

_area_
	The sum of r D.

_makespan_
	From the first arrival to the last end of the scored jobs.

_throughput_
	Scored jobs for each hour of the window.

_utilisation_
	The sum of r x (the part of the run within the window), over N W.

_loss_of_capacity_
	The integral over the window of min(size of the waiting jobs, idle
	resources), over N W: what stood idle although jobs wanted it. Only jobs
	that did start count as waiting.

_peak_busy_
	The most of the resource that was held at once within the window.

_wait_mean_, _wait_p50_, _wait_p90_, _wait_p95_, _wait_p99_, _wait_max_
	The mean, percentiles and maximum of Q. A percentile is interpolated
	between the two nearest ranks, as R and NumPy do.

_af_, _turnaround_p50_ and so on to _turnaround_max_
	The same for F.

_runtime_mean_
	The mean of D.

_efficiency_
	The CPU time that jobs used, over the CPU time that was allocated to them.

_limit_accuracy_
	The mean of min(1, D / time limit), over the jobs that have a limit.

_slowdown_mean_
	The mean of F / D, over the jobs with D > 0.

_bsld_
	Bounded slowdown: the mean of max(1, F / max(D, *--bound*)).

_awf_
	Area Weighted Response Time: sum(r D F) / sum(r D). It shows how well the
	machine is packed.

_p2sf_, and _pAsf_ for each *--alpha* A
	Priority Weighted Specific Response Time: (A+1)/(A+2) x
	sum r (F^(A+2) - Q^(A+2)) / sum r (F^(A+1) - Q^(A+1)), where _p2sf_ has
	A = 2. The larger A is, the more it punishes making some work wait long.

_states_
	The jobs in each state: the scored ones, and those that _left_out_ counts
	as never started, unfinished or without a run time.

_jobs_without_
	How many scored jobs lack a _wait_, a _start_, a _size_, a _limit_ or a
	_cpu_time_. A job that started before it was submitted has no known wait.

_left_out_
	What is not scored: jobs that _never_started_, are _unfinished_, have
	_no_runtime_, arrived _outside_window_ or were _trimmed_; and records that
	are _steps_ of a job, _repeats_ of another record or _parts_ of a job that
	is also given whole.

# THE WINDOW

A job _arrives_ when its wait begins; if that is unknown, when it starts. The
window runs from the first arrival to the last end, unless *--since*, *--until*
or *--trim* moves it.

A job is scored, whole, if it arrives at or after *--since* and before
*--until*, so adjacent windows score each job once. Utilisation, loss of
capacity and _peak_busy_ instead count just what falls within the window, of
every job that started: also of those that arrived earlier, were trimmed or
still run. A job is taken to hold its resources for D from its start, or to the
end of the window if it still runs and D is unknown.

# OUTPUT

For a file of jobs, *--json* prints one object on a line. It has the figures
above, and _file_, _resource_, _machine_, _window_start_, _window_end_, _bound_,
_wait_from_, _size_from_ and _notes_. With *--by* it has _by_ and _groups_, each of which has
a _value_ and the figures. Shares run from 0 to 1, and unknown is null.

CSV has a row for each file of jobs, whose _by_ is empty, and one for each
group. For sets it has a row for each figure. Unknown is an empty cell.

In Prometheus text, the figures of jobs are gauges named _rsets_schedule_KEY_,
with a suffix for the unit; throughput is by the second. Those of groups are
named as in _rsets_schedule_by_user_KEY_. The figures of sets start with
_rsets_set_ and _rsets_group_. An unknown figure has no sample.

# OPTIONS

*--cluster* _SET_
	For sets, give the share of SET that is held, and how fragmented the rest
	is. For jobs, SET is the machine that they ran on. Without this or
	*--procs*, the machine's size comes from the file's header, if it has one.

*--by* _KEY_
	For sets, give figures for each value of an attribute, or each rack, switch
	or node.

	For jobs, KEY is _user_, _group_, _account_, _partition_, _qos_, _cluster_,
	_state_, _size_ (1, 2, 3-4, 5-8 and so on) or _day_. A group's utilisation
	is its share of the whole machine, and it has no loss of capacity. A day is
	instead a window of its own, in local time (*TZ*).

*--as* _KIND_
	Take the input as _sets_ or as _jobs_.

*--procs* _N_
	The machine's size, in the resource.

*--cpus-are* _WHAT_
	Whether the processors that jobs count are the _threads_ or the _cores_ of
	*--cluster*. The default is threads where a node lists them, since Slurm
	takes each for a CPU unless it is set up otherwise.

*--resource* _WHAT_
	Measure jobs and the machine in _cores_ (the default), _nodes_ or _gpus_.
	Jobs that share a node each count it whole.

*--requested*
	Take for r the processors that a job asked for, where its record has them,
	and not those that it held. Simulators that replay SWF logs count so.

*--alpha* _A_
	Also give the priority-weighted response time for A, which is 0 or more and
	need not be whole. May be repeated.

*--bound* _SECONDS_
	The least run time in the bounded slowdown (10).

*--since* _TIME_, *--until* _TIME_
	Start or end the window. TIME is 2026-03-17 or 2026-03-17T14:30 in local
	time, the same with Z or +01:00, or seconds since 1970. A day given to
	*--until* is within the window.

*--trim*
	Leave out the time in which the machine fills and drains. The window starts
	at the first end after those of a hundredth of the jobs, and stops at the
	last arrival. Only jobs that end strictly within it are scored.

*--wait-from* _EVENT_
	Count waits from _submit_ (the default), or from when a job became
	_eligible_, which leaves out holds and dependencies.

*--to* _FORM_
	Write a _table_ (the default), _json_, _csv_, _prometheus_ or _html_.

*--json*, *--csv*
	The same as *--to* json and *--to* csv.

*--html*
	For jobs, write one self-contained page with the figures and charts.

*--from* _FORMAT_
	Read this format, whatever the content looks like.

*--fields* _LIST_
	The columns of sacct output that has no header.

*--allow-empty*
	Take an input of zero bytes for the empty set, or for no jobs.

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
sacct -a -D -P -S 2026-03-01 -o ALL | rmetrics --procs 4096 --by account
rmetrics --html -o compare.html logged.swf replayed.json
```

# SEE ALSO

*rsimulate*(1) to replay jobs under another policy; *rsets*(7) for the model,
queries and what all commands share; *rset*(5) for the formats.
