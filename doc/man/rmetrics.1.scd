rmetrics(1)

# NAME

rmetrics - print figures about resource sets, schedules and samples

# SYNOPSIS

*rmetrics* [_OPTION_...] [_FILE_...]

# DESCRIPTION

rmetrics gives the totals of sets, scores a schedule of jobs, or sums up
samples. It recognises the kind of record by content, and all files must hold
the same kind.

A set that names a job which is over is taken for a job. Without a *job_state*,
the job counts as over unless its time includes the present. Any set is taken
for a job when an option for jobs is given. *--as* names the kind outright.

## Sets

rmetrics prints the totals of each set. With *--cluster*, the set is taken for
the part of that cluster that is in use. To measure several jobs together, pass
them through *runion*(1) first.

Free is what any job could have now. That leaves out nodes that are down,
drained, reserved or kept for one user or job. It also leaves out parts that are
down or unusable, and cores that only GPU jobs can have. Whatever of these is
not held is given in the column UNAVAILABLE, and as *unavailable* in the other
forms. An unavailable node is not counted in any block of free nodes.

Where nodes have the attributes _flopRateScalar_, _flopRateSimd_ or
_memoryBandwidth_, as those of a ClusterCockpit cluster.json do, each is summed,
scaled by the share of the node's cores that is held. The sum is unknown if a
node with held cores lacks the rate. *--json* gives them in F/s and B/s under
_peak_, and with *--cluster* also _cluster_peak_ and _free_peak_.

If the cluster, or else the set, has hosts that are cabled to switches, these
figures follow. In JSON they are under _fabric_.

_switches_
	How many switches the set's hosts are cabled to, by any of their rails.

_longest_path_
	The number of cables between the two hosts that are farthest apart, as
	*rls --path* counts them. That is 0 for one host, and 2 on one switch. It is
	unknown if two hosts have no path between them.

_uncabled_hosts_
	The hosts that have no cable to a switch.

_leaves_
	Each of those switches has an entry. It gives the set's _hosts_ on it, its
	_host_links_ to any host, its _uplinks_ to other switches, and its
	_oversubscription_, which is the bandwidth of the host links over that of the
	uplinks. The last is unknown for a switch that has no uplink or is no leaf, and
	in a set that has only a piece of its fabric. In CSV, _by_ is switch. The
	Prometheus gauges start with _rsets_switch_.

## Jobs

rmetrics scores the schedule in each file. Several files are set side by side;
to score them as one, join them with *rconvert*(1) first. A job whose start and
end are in two files of a history counts once, in the file that has its end.
So does a run that joined dumps list; see RUNS THAT ARE LISTED TWICE in *rsets-formats*(7).
Jobs of several scenarios or repeats are compared; see SCENARIOS.

A list of Kubernetes' pods is a schedule if it has a finished pod and no nodes.
*--by namespace* scores each namespace. The GPUs of a pod that had them through a
ResourceClaim are unknown.

A job is _scored_ if it ran and is over, whatever its end state. Each attempt of
a requeued job is a job. A figure that cannot be given is unknown, never 0, and
a note says why. A scored job that lacks a number has no part in the figures
that need it. If the file lacks a column that an option needs, that is an error.
There is a warning if more processors were busy than the machine has.

## Samples

rmetrics gives statistics of what *rsample*(1) or LDMS recorded; see SAMPLE
STATISTICS. Several files are one stream. The order of hosts and of rows does
not matter.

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

_wasted_
	The core-hours that jobs held and did not use. A job that does not say its CPU
	time is left out.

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

An accounting dump lists the jobs that waited or ran in some period. It lacks
the other jobs that shared the machine with them before and after that period,
so the machine would seem half empty then. A dump's window therefore runs from
its first end to its last submission, and a note gives those times. All of its
jobs are still scored, but throughput counts only those that arrived within the
window. If a job still runs, the window ends no later than the dump was taken,
whatever *--until* says.

rmetrics takes a file for a dump if its jobs have dates, and it tells neither its
machine's size nor its own start. So a history or a completion log is a dump, and an SWF
trace or a replay is not.

A dump keeps the full window in two cases. One is that no job would run in the narrower
one. The other is a single batch of jobs, which all arrive in the first tenth of the
window, and mostly end after the last arrival.

A job is scored, whole, if it arrives at or after *--since* and before
*--until*, so adjacent windows score each job once. Utilisation, loss of
capacity and _peak_busy_ instead count just what falls within the window, of
every job that started: also of those that arrived earlier, were trimmed or
still run. A job is taken to hold its resources for D from its start, or to the
end of the window if it still runs and D is unknown.

# SCENARIOS

*rsimulate*(1) gives each job a *scenario*, and with *--repeat* a *repeat*. If
the input has more than one of either, each is scored apart and set beside the
baseline, which by default is the first scenario. Jobs without a scenario form
the scenario "recorded". Files are never pooled, so two files of one scenario
are compared too.

A replay is scored on its own machine. *--cluster* and *--procs* serve only for
jobs that are recorded, or that name no machine, as in CSV. It is an error if
such jobs were replayed on different machines. The other options apply to each
scenario and repeat. So each has its own window, unless *--since* and *--until*
give all the same one, and *--trim* may leave different jobs in each. *--by job*
takes only one scenario.

The jobs of one scenario and repeat must stand together in the input, because
only one such group is held in memory at a time. Within it they may be in any
order. It is an error if they do not stand together, or if a file has two runs of one
scenario whose submit times overlap, as when they differ only in what their inputs held.
Up to 10,000 replays of separate periods may be joined, and are scored as one. A filter
can hide where one of them ends, so join more than two filtered ones in the order of
time. At most 1,000 scenarios are compared, with 100,000 repeats in all.

A scenario's label has the settings in which it differs from the others. The
tables give the main figures to at least four digits, each with its change from
the baseline. The change of a share is in percentage points (pt), and that of a
count is in jobs. Other changes are in percent, unless the baseline's figure is
0. A group's utilisation is its share of the whole of its scenario's machine.

A note names the scenarios that did not run the same jobs as the baseline. This
matters because only jobs that ran have a wait, so a machine that rejects jobs
looks faster.

Scenarios have three more figures:

_rejected_
	The jobs that the replay refused to run.

_gpu_utilisation_
	The utilisation in GPUs, up to the last submit time or *--until*, so that a
	late job without GPUs does not lower it. If all jobs come in the first tenth of
	the window, it is over the whole.

_underpredicted_
	The scored jobs that ran longer than their _predicted_, which in a replay is
	the estimate at the job's start. A count by the estimate at submission, as in
	papers, differs a little.

## Intervals

With repeats, a figure is the mean over them, plus or minus its 95% confidence interval
by Student's t. A repeat in which a figure is unknown has no part in it. The interval of
a difference between two scenarios depends on their repeats:

- The scenarios are _paired_ if they have the same seed, the same repeats and the same
  jobs in each. The difference and its interval then come from the differences within
  each repeat. That is much sharper than setting two intervals side by side.
- If they are not paired, a note says so, and the interval is Welch's, for independent
  samples.
- If only one of them has repeats, there is no interval.

A change is marked with *~* if the difference's interval includes zero. The interval of
a change in percent is that of the ratio of the two means, by the delta method. It is
too narrow where the baseline's own interval comes near zero; then go by the mark.

Resampled traces stand for the variation of the workload. The interval says how
well the repeats fix the mean over such traces, so it narrows as repeats are
added. It is not the range in which a single month will fall. It does not cover
what the replay lacks of the real scheduler, a workload that differs from the
recorded one, or users who respond to shorter waits. Waits are skewed, so with
fewer than about ten repeats it is often too narrow. Each interval stands alone:
of twenty changes that are really zero, about one will lack its mark.

## Other forms

JSON, CSV and Prometheus have a row for each scenario and group. It has all that a
file's row has, as means over the repeats. It also has the three figures above, and
_scenario_, _label_, _baseline_, _repeats_, _paired_, _same_jobs_ and _machine_gpus_.
Each figure comes with four more:

- _interval_ is half the width of its interval.
- _difference_ is its difference from the baseline, in its own unit.
- _difference_interval_ is half the width of that difference's interval.
- _change_ is the difference divided by the baseline's figure.

In JSON these four are objects, which leave out what is unknown. In CSV they are columns
such as _difference_wait_mean_, and in Prometheus they are gauges with the label
_figure_.

The HTML page has the tables, and charts of the changes, the distribution of
waits, the queue and the utilisation. The last two show the first repeat. Beyond
seven scenarios, each chart has the baseline and four others. There is no Gantt
view.

# OUTPUT

For a file of jobs, *--json* prints one object on a line. It has the figures
above, and _file_, _resource_, _machine_, _window_start_, _window_end_, _bound_,
_wait_from_, _size_from_ and _notes_. With *--by* it has _by_ and _groups_, each
of which has a _value_ and the figures. Shares run from 0 to 1, and unknown is
null.

CSV has a row for each file of jobs, whose _by_ is empty, and one for each
group. For sets it has a row for each figure. Unknown is an empty cell.

In Prometheus text, the figures of jobs are gauges named _rsets_schedule_KEY_,
with a suffix for the unit; throughput is by the second. Those of groups are
named as in _rsets_schedule_by_user_KEY_. The figures of sets start with
_rsets_set_ and _rsets_group_. An unknown figure has no sample.

## The HTML page of jobs

The page needs no other file and no network, and its content security policy
forbids scripts. It follows the browser's light or dark setting, and fits a
phone and a printed sheet. Where the records cannot give a chart, a sentence in
its place says why. The page has these parts:

At a glance
	Twelve figures, each with its meaning.

Left out
	The records that are not scored, and the scored jobs that lack a number.

Utilisation
	The busy cores, nodes or GPUs over time, against the machine's size.

Queue
	The waiting jobs over time, and their total size. A job that never started is
	not counted.

Waits
	The share of the scored jobs in each band of waits, in all and by size. A wait
	of zero has its own bar.

Gantt view
	A box for each job, coloured by its wait, or by its end state if no wait is
	known.

End states, groups and all figures
	The jobs in each state, the groups of *--by*, and every figure. Past 2,000 rows
	in all, only the groups with the most jobs are shown.

A chart over time cuts the window into 400 steps. The strong colour is the mean
of a step, so its area is the work done or the time waited. The pale colour is
the peak within the step. Dates are in UTC. A trace whose times lie before 1980
is taken to have no date, and gets an axis of elapsed time.

In the Gantt view, a box is as wide as the job's run time and as tall as its
size. Pointing at it shows the job's id, user, start, wait and state. Jobs are
packed from the bottom, in several pieces where no gap is tall enough, so a
box's place says nothing of the processors that the job had.

The view draws at most 3,000 jobs, which keeps the page of a million jobs under
2 MB. If more start in the window, it shows a period in which about 800 start,
around the longest queue. *--since* and *--until* choose another period. If more
than 3,000 run in that period, or start at one time, it shows the largest by
area, says what share of the work they did, and draws the load of all jobs
behind them. The other charts always cover every job.

With several files, each chart is drawn for each file, on the same axes. If the
files' windows have no time in common, as with two months, each one's time
counts from its own start. The files share the 3,000 jobs of the Gantt view,
down to 100 each, and the first file chooses its period.

# SAMPLE STATISTICS

A counter counts as its rate, which is its growth per second since the host's
previous sample. So a counter needs two samples. By metric, host and job, the
figures are over each sample's value for the whole node. That is the sum over
its threads, ports or sockets, or their mean for a metric such as a frequency.
By resource, the figures are over the values as they were sampled.

_count_, _missing_
	The values that are known, and those that are not. A rate is missing after
	a reset or a restart. A sum with a missing part is missing. A host's first
	sample has no rates, and they are not counted as missing.

_min_, _avg_, _max_
	The average of a rate is weighted by the seconds that each value covers.

_p50_, _p90_, _p95_, _p99_
	Exact percentiles, interpolated as for jobs. Each value counts once.

_total_, _seconds_
	For a rate, the counter's growth over the known values, and the seconds
	that those cover, both summed over hosts. They are unknown where samples of
	different jobs cover the same time on a host, unless *--by* is job.

A gauge is within the window if its time is at or after *--since* and before
*--until*, and a rate if the middle of its span is. So a window from one tick to
another has exactly the growth between the two. A sample that repeats another's
host, job and time is left out.

Each value of the statistics takes 8 bytes of memory, and each plotted one 16.
So 1,000 hosts with 40 metrics each minute take 440 MiB a day. *--metric*
lessens that, and *--by resource* multiplies it. To put rows in order, up to 32
MiB of samples are held back. A row that is further out of place than that keeps
its gauges but may lose its rates, and a note says so.

The HTML page has the table, and a chart of each metric over time with a line
for each host. With more than seven hosts it shows their mean, in a band from
the least value to the greatest. A line is broken where values or samples are
missing. With *--cluster*, the limits for caution and alert are drawn across the
chart, with up to three alerts where hosts differ. A page has at most 1,000 rows
of statistics and about 4 MiB of charts, and says what it left out.

*--json* prints one object, with _samples_, _hosts_, _first_time_, _last_time_,
_by_, _statistics_ and _notes_. Each of the statistics has _metric_, _unit_,
_kind_, the figures above and _total_unit_, and _host_, _job_ or _resource_ as
*--by* asks. In CSV they are the rows whose _part_ is statistics. Both have base
units. The Prometheus gauges are named as in _rsets_samples_avg_ and
_rsets_samples_by_host_avg_, with the labels _metric_, _unit_ and _kind_, and
_jobid_ for a job. There, _count_ is _values_, _total_ is _growth_ and _seconds_
is _covered_seconds_.

# LINKS

Samples of a fabric also give a row for each port and each counter of errors,
discards or waits that grew, with the faults first. The gauges fabric_saturated
and fabric_faults have a row with their greatest value. A table shows 50 rows.
*--cluster* with a learned fabric supplies the names, and the peers that the
samples lack.

_port_, _peer_, _metric_, _count_
	The two ends, the metric, and its growth.

_bound_
	This says how exact the count is. CSV lacks this column.

	It is "at least" if the counter reached its maximum, or if the previous run of
	*ibqueryerrors* did not list it. The count then starts from that run's threshold.
	That run must have had no failed query, and must have checked at least nine tenths
	as many ports.

	It is "since cleared" if there is only one sample. The count is then the counter
	itself, and not its growth.

_link_, _jobs_
	With *--jobs*, the jobs that ran while the counter grew. On a "host's cable"
	they are the jobs of that host. On a "possible path", which needs *--cluster*,
	they are those with a shortest path between two of their hosts that includes
	the link. The routes are not known, so these need not have used it.

In JSON the rows are _links_. In CSV their _part_ is links, and the count, the
link and the jobs are in the columns _total_, _verdict_ and _job_. The
Prometheus gauge is _rsets_link_trouble_amount_. A fabric's metrics are no part
of any job's footprint.

# FOOTPRINTS

With *--jobs*, each job gets figures of its own. Without it, the jobs are those
that the samples name, each from its first sample to its last. A host's name may
have a domain in the samples and none in the jobs.

## Which samples count

A rate counts for the part of its span in which the job ran. A gauge counts if it was
read after the job's start and no later than its end. In an average, a gauge stands for
the span before its reading. For the job's energy, a reading of power after its end
counts too, for the part of that span in which the job ran. A running job lasts to the
last sample. Time in which a job was suspended is not taken out.

A sample that names a job, by its id or raw id, goes to that job alone, and its cgroup
metrics are the job's own. LDMS's job_id is an exception, since it only labels a row of
the whole host. With *--jobs*, each job gets its part of that row's time.

A host may have been sampled both for the job and as a whole. So that nothing counts
twice, each metric comes from the job's samples, unless they cover less than half as
long as the host's.

## The basis

Jobs that share a node share its counters. A job's basis says how its use was
told from the others'. If several of these applied during the job, it has the
least certain one.

*whole*
	The job held all the threads of its hosts. Everything counts as its own, except
	GPUs that its ids leave out.

*own*
	It is known which threads the job held. Those threads, its GPUs, and the
	sockets that it held whole count as its own.

*alone*
	Only the counts of its resources are known, but no other known job ran on the host
	meanwhile. Everything counts as its own. This is only right if *--jobs* has all
	users' jobs.

*shared*
	Only the counts are known and another job ran there too, or another job held the
	same threads. It gets a share of the energy, and no CPU efficiency for that time.
	GPUs count as its own only if it held all of the host's.

Samples name threads by the operating system's numbers, whereas a set's ids are logical.
So a job's threads are known only in these cases:

- Its set has ids, and that set or *--cluster* has the operating system's numbers, as
  from *rdiscover*(1).
- It comes from ClusterCockpit, with *hwthreads* and *accelerators*.
- It was sampled with *rsample --set*.

If only counts are known, rmetrics spreads them evenly over the job's hosts, and takes
its cores for threads.

## Energy

A host's energy is that of the node's meter, if there is one. Otherwise it is
the sum of the packages, the DRAM and the GPUs, and it is null if one of those
is there and cannot be read or divided. A counter such as gpu_energy is
preferred to a gauge such as gpu_power. A meter that jobs share is divided as
follows:

A socket
	The job gets its share of that socket's threads, or without a topology its
	share of the host's.

A GPU
	The job gets all of a GPU that it holds. If only a number is known, it gets its
	share of the host's GPUs.

The node
	The job gets what its GPUs drew, and its share by threads of what no GPU drew.

Where the shares add up to more than the whole, they are scaled down, so the
jobs on a node are never charged more than it drew. What no job held is charged
to none.

## Figures

A figure that no sample tells is null. Totals are of the time that samples
cover, and are not scaled up.

_job_, _user_, _hosts_, _nodes_, _start_, _end_, _seconds_, _samples_
	The job, how long it ran, and how many samples tell of it. _end_ is null while
	it runs.

_coverage_, _energy_coverage_
	The share of the job's node-seconds that samples cover, and that its energy
	does. The table marks under 80% with *!*.

_footprint_
	For each _metric_: its _unit_, _min_, _avg_ and _max_, and a rate's _total_. A
	value is that of one host, over the job's resources there, and the average is
	weighted by time. One that counts others' work too is marked _shared_, and is
	left out of the statistics by job.

_cpu_efficiency_
	Busy threads over held ones: from cgroup_cpu or, if that is absent or gives
	more than 1, from cpu_user and cpu_system of its own threads. It can exceed 1
	if the job was not bound.

_gpu_utilisation_
	The mean over the job's own GPUs.

_memory_peak_, _memory_share_
	The sum of the job's peaks on its hosts, and that sum over the memory that it
	held. A peak is its cgroup's, or else memory_used of a host that is all its
	own.

_energy_
	The job's energy in joules. It is listed in _estimated_, and marked with *~*, if
	it is a share of a meter, or if the job was much shorter than the time between
	two samples.

_node_energy_, _cpu_energy_, _dram_energy_, _gpu_energy_
	Its energy by each kind of meter.

_net_received_, _net_sent_, _ib_received_, _ib_sent_, _filesystem_read_, _filesystem_written_, _disk_read_, _disk_written_
	The traffic in bytes. The file systems are NFS and Lustre. The traffic of a
	shared node is not divided. Such figures are listed in _shared_, and marked
	with an asterisk.

*--json* adds _jobs_, with an entry for each job, _jobs_without_samples_ and
_samples_without_job_. CSV has a row for each known figure, whose _part_ is
jobs, with the key in _metric_, the basis in _resource_, and _value_; and one
for each metric, whose _part_ is footprint. Their _kind_ says estimated or
shared. The Prometheus gauges are named as in _rsets_job_energy_joules_ and
_rsets_job_footprint_avg_. They have the labels _jobid_ and _basis_ and, where
they apply, _estimated_, _shared_ and _attempt_. The HTML page has the first 500
jobs.

# VERDICTS

If *--cluster* has a metricConfig, as ClusterCockpit's cluster.json does, each
configured metric is judged on each host of each job. So a job on several
subclusters meets the limits of each. Without *--jobs*, samples that name no job
are judged as their host's.

A host that no node list has belongs to the subcluster *\**. If there is none,
it is not judged, and a warning names it. A cluster.json in the old layout names
no hosts, and applies to all.

These are the verdicts:

*alert*, *caution*, *fine*, *note*
	The first row that fits the value gives the verdict:

	```
	Verdict  Higher is better  Lower is better
	alert    up to alert       from alert up to peak
	caution  up to caution     from caution to below alert
	fine     up to normal      below caution
	note     up to peak
	```

*artefact*
	The value is negative, or beyond peak. Where lower is better, a value beyond
	peak fails *--check*, since it is beyond alert too.

*shared*
	The metric is measured only for more than the job holds, as a shared node's
	load is.

*unjudged*
	The unit does not fit, the limits are flawed, or the job's share is unknown. A
	warning says which.

*no_data*
	No sample has a value. Like *shared* and *unjudged*, this never fails
	*--check*.

## The keys of a metricConfig

*name*
	The samples' metric of that name, or else the one that ClusterCockpit calls so;
	see *rsets-monitoring*(7). A counter counts as its rate.

*unit*
	Values are converted to it. Prefixes are decimal, and old strings such as
	"GB/s" work. Limits above 1 on the use of CPUs or GPUs are percentages.

*scope*, *aggregation*
	The values of the threads, sockets or GPUs give the node's *sum* or *avg*. If
	one of them is missing, so is the node's.

*footprint*
	The statistic over time that is judged: *avg* (the default), *min* or *max*. A
	rate's average is weighted by time.

*subClusters*
	An override replaces the limits, *footprint* and *lowerIsBetter*, so what it
	omits is zero or unset. *remove* drops the metric.

A subcluster's own metricConfig replaces the metrics of the same name, and adds
the others.

Some flaws are common in such files. Each gets one warning, if the metric has
data:

- If the limits rise without *lowerIsBetter*, as most files have them for
  mem_used, lower is taken to be better.
- A metric is unjudged if caution and alert are both 0, a limit is negative, or
  the limits contradict each other.
- If a sum over GPUs has the limits of one GPU, they are multiplied by the number of
  GPUs that are judged.

rmetrics recognises the limits of one GPU when a single one of a subcluster's N GPUs
exceeds peak / sqrt(N). For memory it goes by the GPU's gpu_memory_total. For other
metrics it goes by the highest value, which must also be below 1.25 times peak. If power
never gets that high, its limits are used as they are written.

## Jobs that hold part of a node

The limits are those of a whole node. For a sum, they are scaled by the job's
share of what is measured: threads, sockets or GPUs. For an average, the mean
over the job's own threads or GPUs is held to the limits as they are. A metric
is *shared* if it is measured only for the node, or for a socket that the job
holds in part. To judge such a job's memory, configure cgroup_memory.

A job may be known only by the counts of its resources, and have a node to itself. The
node's busy time and sums are then taken for its work. Where lower is better, it is
judged by the whole node's limits.

## Errors of links

The metric link_errors counts from the last reset of a port's counters, which
may be months ago. So its limits are applied to the errors that are new since
the host's first sample, or since *--since*, whatever its *footprint*. Only
faults of the host's own links count, and congestion does not; see
*rsets-counters*(7).

- A port that is dead in the last sample is an alert, whatever was counted. The
  verdict's reason names the port.
- A counter that fell was reset, so all that it has counted since is new.
- After a restart of the host, what the ports counted before the next sample is
  not new.
- If a counter is stuck at its maximum or cannot be read, the host is unjudged,
  unless the other errors reach the alert. A warning names such hosts, and
  *perfquery -R* resets a port's counters.
- A host with only one sample and no dead port is unjudged.

A port that is not active is dead if it was active in an earlier sample, has
received data, or has counted a link down. Where no port of the host shows any
of these signs, an InfiniBand port that seeks its peer or its subnet manager is
dead too. That does not apply to an Ethernet port, or to one whose physical
state is Disabled. Any other port that is down is taken for a spare without a
cable, and is ignored.

## Output

*--json* adds _alerts_, the number of verdicts that fail, and _verdicts_. Each
has _job_, _host_, _subcluster_, _metric_, _verdict_, _fails_, _statistic_,
_value_, _unit_, _lower_is_better_, _peak_, _normal_, _caution_, _alert_, _scale_
and _reason_. Names and units are the configuration's, and the limits have been
multiplied by _scale_. In CSV they are the rows whose _part_ is verdicts, and
_kind_ is the statistic. The Prometheus gauges are _rsets_samples_alerts_ and
_rsets_samples_verdict_, which is 1 and has the label _verdict_.

# OPTIONS

*--cluster* _SET_
	For sets, give the share of SET that is held, and how fragmented the rest
	is. For samples, SET gives the hosts' topology and thresholds.
	A warning says if it has none of the sampled hosts.
	For jobs, SET is the machine that they ran on. Without this or
	*--procs*, the machine's size comes from the file's header, if it has one.

*--by* _KEY_
	For sets, give figures for each value of an attribute, or each rack, switch
	or node, or each level that Kubernetes' labels give, such as zone.
	A list, such as a node's partitions or features, gives a row for
	each item, so a node may count in several rows.

	For jobs, KEY is _user_, _group_, _account_ (or for pods _namespace_),
	_partition_, _qos_, _cluster_, _gpu_type_,
	_state_, _size_ (1, 2, 3-4, 5-8 and so on) or _day_. A group's utilisation
	is its share of the whole machine, and it has no loss of capacity. A day is
	instead a window of its own, in local time (*TZ*).

	For jobs, *--by job* scores nothing, and gives a row for each run as Slurm's
	*seff* does: its state, exit code, nodes, cores and run time, the CPU time
	that it used, the memory that it held and used, and both efficiencies.
	A run that several dumps have is listed once.
	The memory used is that of the largest step, over all its tasks. It comes from
	sacct's TRESUsageInTot, or else from MaxRSS times NTasks, which is an upper
	bound. What is not known, such as the efficiency of a running job, is a dash
	where seff prints 0. *--since* and *--until* choose the jobs that ran then.
	The Prometheus gauges are named as in _rsets_job_cpu_efficiency_ratio_.
	With a *--cluster* that has a fabric, each run also has _switches_ and
	_longest_path_, as a set has, and _switch_names_.

	For samples, KEY is _metric_ (the default), _host_, _job_ or _resource_,
	which is each resource of each host. With *--jobs* the default is _job_.

*--as* _KIND_
	Take the input as _sets_, _jobs_ or _samples_.

*--procs* _N_
	The machine has N of what *--resource* names, which by default is cores.

*--cpus-are* _WHAT_
	Say whether the processors that jobs count are the _threads_ or the _cores_ of
	*--cluster*. By default each node counts as its scheduler counts it: cores
	or sockets where its attribute _slurm_cpu_ says so, and otherwise threads
	where it lists them. Reserved cores never count.

*--resource* _WHAT_
	Measure jobs and the machine in _cores_ (the default), _nodes_ or _gpus_.
	Jobs that share a node each count it whole.

*--requested*
	Take as a job's size the processors that it asked for, where its record has
	them, and not those that it held. Simulators that replay SWF logs count so.

*--alpha* _A_
	Also give the priority-weighted response time for A, which is 0 or more and
	need not be whole. May be repeated.

*--bound* _DURATION_
	In the bounded slowdown, count a shorter run as this long. The default is 10
	seconds.

*--since* _TIME_, *--until* _TIME_
	Start or end the window. TIME is 2026-03-17 or 2026-03-17T14:30 in local
	time, the same with Z or +01:00, or seconds since 1970. A day given to
	*--until* is within the window, and so is a month such as 2026-03. Since *sacct -E*
	stops before such a day, the first of a month gets a warning.

*--trim*
	Leave out the time in which the machine fills and drains. The window starts
	at the first end after those of a hundredth of the jobs, and stops at the
	last arrival. Only jobs that end strictly within it are scored.

*--wait-from* _EVENT_
	Count waits from _submit_ (the default), or from when a job became
	_eligible_, which leaves out holds and dependencies.

*--baseline* _NAME_
	Give differences from this scenario. NAME is its label, its file, or enough of
	its settings to tell it from the others, such as policy=easy or easy.

*--metric* _LIST_
	For samples, give statistics, verdicts and charts of these metrics only. LIST
	has commas between names. ClusterCockpit's, such as _mem_used_, stand for the
	metrics that measure the same. A name that no sample has is an error. May be
	repeated.

*--jobs* _FILE_
	Join the samples to these jobs, which may be in any format of jobs, or sets.
	See FOOTPRINTS.

*--check*
	For samples, exit 1 if a threshold of *--cluster* raises an alert, and 2 if
	nothing could be judged: there is no metricConfig, no value of a configured
	metric, or no host in a subcluster. In place of the table it prints "HOSTS:
	REASON" for each alert. With another form, those lines go to standard error.

*--to* _FORMAT_
	Write a _table_ (the default), _json_, _csv_, _prometheus_ or _html_.

*--json*, *--csv*
	The same as *--to* json and *--to* csv.

*--html*
	For jobs and samples, write one self-contained page with the figures and charts.

*--from* _FORMAT_
	Read this format, whatever the content looks like.

*--fields* _LIST_
	The columns of sacct output that has no header.

*--allow-empty*
	Take an input of zero bytes for the empty set, or for no jobs.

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

# EXIT STATUS

0 on success. 1 if *--check* finds an alert. 2 on bad usage, unreadable input or
a failed write, or if *--check* could judge nothing.

# EXAMPLES

```
rmetrics fleet.json
runion jobs.json | rmetrics --cluster fleet.json --by partition
rmetrics --procs 4096 --since 2026-03 --until 2026-03 --by account sacct.txt
rsimulate --policy easy,justbf trace.swf | rmetrics --baseline justbf
rmetrics --html -o compare.html logged.swf replayed.json
rmetrics --by host --metric load,node_power samples.json
rmetrics --cluster cluster.json --check samples.json
```

# SEE ALSO

*rusage*(1) for hours and costs; *rsimulate*(1) to replay jobs under another policy;
*rsets-counters*(7) for the metrics; *rsets*(7) for the model,
queries and what all commands share; *rset*(5) and *rsets-formats*(7) for the formats.
