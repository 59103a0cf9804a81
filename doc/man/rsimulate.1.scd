rsimulate(1)

# NAME

rsimulate - replay jobs under a scheduling policy

# SYNOPSIS

*rsimulate* [_OPTION_...] [--procs _N_ | --cluster _SET_] [_FILE_...]

# DESCRIPTION

Reads jobs in any format that *rmetrics*(1) reads, submits them to a simulated
machine that starts empty, and writes them in submit order with their new
*start* and *end*, the *cores* that they were given, and the run time that was
*predicted* when they started. Several files count as one trace, and need not be
sorted. The output carries the machine's size, so *rmetrics* needs no option to
score it. The same input always gives the same schedule.

The machine is a pool of *--procs* processors, or the nodes of *--cluster*, or
else a pool of the size that the trace's header gives. If the trace tells the
machine's GPUs, a pool has those too, also under *--procs*, and jobs wait for them.
If it does not, a warning counts the jobs that have GPUs.

The input is read whole before anything is written. Memory follows the jobs that
wait and run, since a trace of more than about 50,000 jobs is kept in a temporary
file in *TMPDIR*, or else in /tmp. So are the jobs that have overtaken one that
still waits, once they are many. The files have no name, and go when the command ends.

A run that takes more than a second or two shows its progress, if standard error
is a terminal.

## Policies

Everything that happens at one time is applied, ends before arrivals, and then
the policy looks at the queue once. It knows only each job's estimate, never its
run time.

*fcfs*
	Start jobs from the head of the queue, until one does not fit.

*easy*
	The same; then reserve the earliest time for the head, and start any other
	job, in queue order, that does not delay it. The queue is not looked at for
	an arrival that is wider than the free processors, unless it becomes the head.

*easy-sjbf*
	As *easy*, but try the other jobs shortest first.

*justbf*
	Plan afresh each time: give every job, in queue order, the earliest time
	that delays no job before it. With *--depth* only the first N that must wait
	get a reservation, and the rest start if they delay none of those.

*conservative*
	Promise each job, when it arrives, the earliest time that delays no other.
	When a job ends early, move each promise forward, in queue order, as far as
	it will go. A promise is broken only if a job outlives its estimate; then all
	are made again, in the order in which they were due.

*aggressive*
	Reserve nothing, and start whatever fits, in queue order.

*slurm*
	Slurm's two schedulers; see *Slurm's schedulers and priority*.

*--order* sorts the queue under any policy. Length is the estimate, and area is
the estimate times the processors. Ties keep submit order.

## Orders of your own

*key:*_KEY_
	The job with the lowest KEY goes first, or with *key:-*_KEY_ the highest. KEY is
	one of a job's keys (see *rsets*(7)), or any further member of a job stream. In a
	text, numbers count by their value, so u9 comes before u10. Jobs without the key wait
	behind the rest, with a warning. If no job has it, that is an error.

*jq:*_EXPR_
	The job with the lowest value of the expression goes first. It may give a
	number, a text, a flag or a list of those; null is an error. It sees the job's keys,
	the scheduler's _estimate_ of its run time, and the _wait_ since it was submitted, but no
	_start_, _end_ or _hosts_. A key must be named in the expression to be seen.
	An expression that names _wait_ is run for each waiting job whenever a job arrives or
	ends; any other only when the job arrives or its estimate changes. In a list of orders,
	it takes the rest of the argument, commas included.

Both can also name a further column of a table of jobs, such as _my_score_ for the
heading "My Score", and sacct's Priority as _priority_. The replayed jobs keep it. Slurm
records a job's last priority, which includes what it gained by waiting.

Both can read _runtime_, which no real scheduler knows.

## Slurm's schedulers and priority

These follow the slurm.conf of *--cluster*, or else Slurm's defaults.

Under *--policy slurm*, the main scheduler starts jobs in queue order, and a job
that must wait keeps the nodes of its partition from all the jobs behind it. It
looks at _default_queue_depth_ jobs whenever one arrives or ends, and at all of
them each _sched_interval_. Each _bf_interval_, backfill plans as *justbf* does,
for _bf_max_job_test_ jobs, as far as _bf_window_, and in steps of
_bf_resolution_. It keeps to _partition_job_depth_, _bf_max_job_start_, the limits
_bf_max_job_user_, _bf_max_job_part_, _bf_max_job_user_part_ and _bf_max_job_assoc_,
_bf_job_part_count_reserve_, _bf_min_age_reserve_ and the QOS flag NoReserve.
Under sched/builtin there is no backfill. Both schedulers take no time, and run at
multiples of their intervals. A plan holds only the cores that a job needs, where
Slurm's holds whole nodes.

*--order priority* puts jobs in reservations first, then those of a higher
PriorityTier, then those of a higher priority. That is the sum of Slurm's weighted
factors for age, fair share, size, partition, QOS, association and TRES, and it is
reckoned on arrival and each PriorityCalcPeriod. Under priority/basic, it is
submit order. Nice values and site factors are not replayed.
After 10,000 periods in which no job arrives or ends, a change of priority alone starts no job.

Fair share is Fair Tree, or the formula that PriorityFlags names. Associations
begin with no usage, since that of *sshare* bears no date and may include the replayed
jobs. So begin the trace a few half-lives before the period of interest. Running jobs add
to the usage by TRESBillingWeights and their QOS's UsageFactor, and it decays and is reset
as the site says. A user or an account that the site's associations lack has one
share.

Under every policy and order, if AccountingStorageEnforce has limits, a job waits
for the limits on running jobs of its associations, its QOS and its partition's
QOS: GrpJobs, GrpTRES, MaxJobs, and MaxJobs and MaxTRES for each user and account.
Meanwhile it holds up no other job. One that is over such a limit even alone is
rejected. Towards a limit on nodes, a job on one node counts as its part of an
average node's cores. A user whom the associations lack has the limits of the job's account.
Except under *slurm*, queues that share a limit use it in turn, and not by priority.

## Estimates

By default a job's estimate is its time limit. *rpredict*(1) describes the other
predictors. They learn from the jobs that have ended in the simulation. A
waiting job's estimate follows what they learn, except under *conservative*,
which keeps the one from its arrival. A job with no limit, and no
history to go by, is expected to take just as long as it does. Under *--policy slurm* it is
expected to take _bf_window_ and one _bf_resolution_ longer, so that backfill never sees its end.

*--predictor given* takes each job's own *predicted*, up to its limit. Any other
predictor replaces that key, with a warning.

A job that outlives its estimate goes on running, and the estimate is raised, as
often as need be. That alone makes no policy look at the queue. *--correction* says
how far:

*limit*
	To the time limit. This is the default.

*double*
	To twice what it was. This also serves where the other rules run out.

*steps*
	To the first estimate plus 1, 5, 15 and 30 minutes, then 1, 2, 5, 10, 20, 50
	and 100 hours.

## What is replayed

- A job asks for its requested processors. If its record names the nodes that it
  held, as Slurm's do, or has no request, it asks for the processors that it held.
- On a pool, a share of a GPU is replayed as a whole GPU.
- It arrives when it became eligible, if the record says so, or else when it was
  submitted. Without a submit time, its logged start serves as one.
- It runs as long as it did, less any time that it was suspended. A job that took
  no time needs its processors for an instant. Each attempt of a requeued job is
  a job.
- A job that ran past its limit is cut off there, and its state becomes
  *timeout*; its CPU time and energy shrink in proportion. A warning counts these
  jobs, and *--keep-overruns* leaves them whole. A limit of 0 is none.
- A job that can never fit the machine is written as *rejected*, without start or
  run time, and holds up no other. One warning counts these and names the first few.
- Jobs that never started, that are still running or suspended, or that lack a
  processor count or any time are left out. One warning counts them by reason.

## A site's rules

If *--cluster* is a slurm.conf, the replay follows its settings, with Slurm 26.05's
defaults. Each *--site* file adds the output of one or more of these commands, which is
recognised by its content. For DATE, give the trace's first day.

```
sacctmgr -P show event start=DATE
sacctmgr -P show assoc tree
sacctmgr -P show qos
sacctmgr -P show reservation start=DATE \\
  format=Cluster,Name,Start,End,NodeName,Flags,TRES
sshare -a -m -P
scontrol show reservation
scontrol show config
```

Tables may have other columns, and may be aligned. A value that is cut short, or a
missing column that the answer needs, is exit 2. Of several clusters, the rows of
ClusterName count. A table with only other clusters' rows is exit 2.
The output of scontrol needs a file to itself. Its settings yield
to slurm.conf's, and a reservation that recurs is repeated for a year.

- Jobs of another cluster among those of ClusterName are exit 2.
- A job without a partition goes to the default one. A job without memory gets
  DefMemPerCPU, DefMemPerNode or DefMemPerGPU. Neither applies to a record that names
  its hosts, since that only lacks a column.
- A job without a time limit gets DefaultTime, or if it ran for longer, the most that
  it may have. It is cut off at its limit plus OverTimeLimit.
- A job over MaxMemPerCPU is given more CPUs.
- A job is *rejected* if it breaks its partition's MaxTime, MinNodes, MaxNodes or
  MaxMemPerNode, or its lists of accounts and QOS. Under AccountingStorageEnforce=limits,
  so is one that breaks MaxWall, MaxTRES, MaxTRESPerNode, MaxTRESMins or MinTRES. These
  are taken from its partition's QOS, or else its own QOS, or else its association.
- Such a job did run, perhaps under older limits or by an exception. A warning gives
  the limits and these jobs' share of the core-hours, and *--keep-over-limit* lets them run.
  A job also runs if the files leave open whether a limit held for it, as when its QOS
  is not described.
- A job that lists several partitions keeps those that let it in. Under
  EnforcePartLimits=ALL, all of them must.

One warning lists what this site or trace has and the replay does not honour. That
may be preemption, gang scheduling, OverSubscribe, licences, GRES other than GPUs,
dependencies, plugins,
power saving, a partition that is not up, other limits, flags and parameters, and whatever
needs a file that was not given. It also names events and reservations on hosts that the
cluster lacks, and another warning says if none lies in the trace's period.

## Placement on a cluster

With *--cluster*, a job waits for the cores, GPUs and memory of particular nodes,
and is written with its *hosts* and its *set*. Jobs get what _SET_ holds. Licences are not
considered, and nodes that _SET_ marks as down are used, with a warning.
Those whose state is FUTURE are left out, but can be the model for *--add*.

The *set* has the ids of the job's cores and GPUs, and its amount of memory on each node.
To see the rest, such as NUMA domains, GPU models and racks, intersect it with _SET_.

- A job runs on nodes whose attribute _partition_ has its partition, and whose
  _features_ meet its *constraints*, which are sacct's Constraints. These may have
  &, | and parentheses, and are read from left to right, as Slurm does. A job that no
  node suits is rejected.
- If no node is in a job's partition, it runs on the nodes that are in none, as under
  PBS, with a warning.
- Partitions that have no node and no job in common are scheduled apart. Each has its own
  queue, with its own head, and its own predictor. Those that overlap share one.
- A warning counts the jobs for which this cannot be done, and names the first. They
  run in any partition if _SET_ names none, or if theirs is a number that it lacks, as
  in SWF. They run with any features if _SET_ names neither partitions nor features,
  or if the constraint has a count, as in ib\*2. Square brackets count as parentheses.
- Where nodes have threads, those are the jobs' cores, as Slurm's CPUs are, and two
  jobs may share a core, unless _SET_ is a slurm.conf. A node on which Slurm counts cores says so. For any other set
  that needs it, give *--cpus-are cores*, to *rmetrics --cluster* too.
- Any job's memory fits a node whose memory is not described, with a warning. A
  cluster without GPUs rejects the jobs that need one. A GPU that is not usable
  serves no job.
- sacct may round memory, as 191998M to 187.50G. A job that only such rounding keeps from
  fitting, or puts over MaxMemPerCPU or MaxMemPerNode, is replayed with that much less.
- Counts without ids give the jobs counts too. Host names alone are exit 2;
  intersect them with an inventory first.

A job is spread by what its record has:

A node count
	Exactly so many nodes, with cores, GPUs and memory each spread evenly: 7 cores
	and 2 GPUs on 3 nodes are 3+2+2 and 1+1+0. So a job that had 64+32 cores asks
	for 48+48. If that can never fit, the smaller of the
	largest nodes give all they have and the others the rest. With fewer cores than nodes it gets one on each, and with no number
	of cores as many on each as the smallest node has.

No node count
	Cores on any nodes, and on each node memory in proportion to its cores.

GPUs, but no node count
	Cores and memory in proportion to the GPUs on each node. If that can never fit,
	an even spread on the fewest nodes that serve.

The fullest nodes that serve are used first. Of idle nodes, those with the fewest
GPUs go first, then those with the fewest cores. Within a node, cores are chosen
beside the GPUs, or else in the smallest cache, NUMA domain or socket that has them.

A reservation is for nodes, not for a number of processors. Under *easy*, a job that
would still run when the head is due starts only on nodes that the head can spare.
While a job without a node count is reserved, its part of each node
is rounded up, by at most a core and a GPU. If no job asks for nodes, GPUs or
memory, and all may use any node, the waits are those of *--procs*.

Under *justbf*, *conservative* and *slurm*, a reservation is for so many idle nodes of each
kind, which are named when the job starts, and for parts of the nodes that it shares.
Nodes are of one kind if they have the same hardware, partitions and advance reservations, and
suit the same jobs. A job that wants over half the cores or memory of more than 16 idle nodes of a kind
has them to itself until it starts. A job gets the nodes that weights and switches choose only if
that delays no reservation; otherwise it gets those that it reserved. Reservations name their nodes
at once, which is much slower, on a cluster with over 256 kinds, unconnected switches, blocks, a
reservation of cores or MaxCPUsPerNode, and where jobs share GPUs or choose among one node's types.

## GPUs, whole nodes and switches

These rules hold under every policy.

- A job runs on GPUs of the type that it asked for in ReqTRES. If it named none, it may use any, and
  is written with the *gpu_type* that it gets. Without ReqTRES, it needs the type that it had.
  Of several types, it may get any.
- Shards, MPS and fractions such as 0.25 are parts of one GPU on each node, and go to the fullest GPU
  that has room. A GPU that has lent a share is not free as a whole. A job with more shards than
  any GPU has takes whole GPUs. Where a node has two types, or jobs have shares, a job with GPUs but no
  node count gets the fewest nodes that serve.
- With a slurm.conf, CPUs are given as whole cores or sockets, as SelectTypeParameters says, and
  memory counts only if it says so. Under select/linear and OverSubscribe=EXCLUSIVE, a job gets all
  the CPUs and GPUs of its nodes. A partition's jobs together keep to its MaxCPUsPerNode.
- A job gets the nodes of the lowest Weight that can hold it, and among those it goes under the
  first of the lowest switches that can. It never spans switches that nothing connects. If a set has
  only leaf switches, and is not from Slurm, they are taken to be connected. Under topology/block,
  a job lies in one block of the smallest size that has room for it, and of those in the one with the
  fewest idle nodes. A job of one node does not choose its block.

## Down time and reservations

No job starts on a node during an outage that *--site* gives. The scheduler foresees neither
the outage nor its end. A job that is on the node runs to its end, as under a drain, since its
run time is the recorded one. A job that needs the node waits outside the queue, where it holds up
no other. If the outage has no end, that job is rejected.

Reservations are foreseen, so a job whose estimate reaches into one stays off its nodes. A job whose
record names a reservation starts only on its nodes and while it lasts, and is rejected if it has not
started by the end of the last occurrence. With the flag ANY_NODES it may use other nodes too. With
FLEX it may also start at any time, and takes the reserved nodes if they can hold all of it. A
reservation of cores has equally many on each of its nodes. Where reservations overlap,
the jobs of both may run, unless only one is for maintenance. Under *conservative*, all promises are
made again when an outage or a reservation begins or ends.

## Scenarios

*--policy*, *--order*, *--predictor* and *--load* take lists with commas between the items,
and may be repeated. Each combination is a scenario. Options such as *--depth* and *--quantile*
apply to the scenarios that they fit. Each job gets the key *scenario*, which names the
policy, the order, the predictor and any other option that bears on the schedule, and
*rmetrics* sets the scenarios side by side. It does the same for the outputs of several runs.
Where runs differ only in what their files hold, give each its own file or *--label*.
Any *scenario* or *repeat* of the input is replaced.

The scenarios are written in the order of the lists: the policy varies slowest, then the order,
the predictor, the load and the repeat. They are replayed at once on all the CPUs that the
command may use, each with the memory and temporary space of a single run; *taskset*(1) gives
it fewer. The output does not depend on their number. If one fails, all end. A warning that
not all of them have names its scenario. One run makes at most 10,000 replays, and only one
can be written as SWF. The input must be of one scenario and one repeat.

## Changing the machine

*--add '20\*g1'* adds twenty nodes like g1, named g1+1 to g1+20. They have its cores, memory,
GPUs, partitions, features and weight, and lie under its switches. They have none of its faults,
down time or reservations, except for a reservation of the whole cluster. A host list adds so
many of each of its hosts. For a kind of node that the cluster lacks, name a file that
describes it and gives its partition, such as a slurm.conf of two lines. They also join
each partition that has Nodes=ALL. A partition's limits come only from the cluster's
slurm.conf, and those in this file are listed as not honoured. Those nodes lie
under no switch unless the file names one, so where there are switches no job spans them and the
others. At most 100,000 nodes
can be added.

A warning names each kind of added node that ran no job, or no job with GPUs, and gives the
likely cause, such as jobs that ask for another type of GPU. The replay then does not show
what such nodes are worth.

*--remove* takes nodes away after all have been added, so it can replace the model itself.
Both options may be repeated, and hold for all the scenarios of a run. Jobs that fit only the
removed nodes are rejected, with a warning. The others then wait less than they would, so
compare the number of rejected jobs first.

## Changing the workload

*--load 1.3* divides the gaps between submit times by 1.3, so 13 weeks of jobs come in 10. Run
times, limits and the delay from submit to eligible keep their lengths. Down time and
reservations move and shrink with the submit times, so they take the same share of the period,
and a reservation's jobs become eligible in step with it.
Times stay whole seconds if all submit times are.

*--repeat* N replays N resampled traces in place of the trace itself, and gives their jobs the key
*repeat*, from 1 to N. For each user and each week, one of that user's weeks is drawn, idle ones
included, and its jobs come again on the same weekday and at the same time, give or take summer
time. A job's id gets the number of its new week, as in 4711@3. Jobs without a user count as
one user's. The draws depend only on the trace, *--seed* and the repeat's number, so all scenarios
and runs with one seed get the same traces.

- Weeks count from the first submit time, and there must be two to 2,000 of them. With few
  weeks, the repeats show less spread than other weeks of the site would.
- A last week that lacks more than half a day is drawn only for itself. Any other week may be
  drawn for it, and is cut to its length.
- A dump has some jobs that were submitted long before its period. So the whole days before the first
  recorded end belong to no week, and their jobs stay where they are. So do the jobs of
  a reservation, since reservations and down time keep their dates.
- All weeks are equally likely, so growth and seasons within the trace are evened out.

## Agreement with the record

If *--cluster* is a slurm.conf and the jobs have start times, a table on standard error sets
the recorded schedule beside the replayed one. It has the mean, median and 90th percentile of
the waits, for all jobs and for the ten partitions with the most. It also has the share of the cores
and GPUs that were in use between the first and the last submit time.

- The replay that is compared is of the unchanged trace on the unchanged machine, under the first
  policy, order and predictor. With lists, *--load*, *--add*, *--remove* or *--repeat*, it is
  one more replay, whose jobs are not written.
- Only jobs that ran in both schedules count, so the use may be less than sreport's.
- A wait begins when the job became eligible. Percentiles are right to the second, or to 0.2%.

# OPTIONS

*--policy* _LIST_
	fcfs, easy (the default), easy-sjbf, justbf, conservative, aggressive or
	slurm, which is the default where *--cluster* is a slurm.conf.

*--order* _LIST_
	arrival (the default), shortest, smallest-area, largest-area or priority,
	which is the default where *--cluster* is a slurm.conf. The papers' names for the
	first four work too: fcfs, sjf, saf and laf. For *key:*_KEY_ and *jq:*_EXPR_, see
	*Orders of your own*.

*--depth* _N_
	Under justbf, reserve for only the first N waiting jobs.

*--procs* _N_
	Replay on a pool of N processors.

*--cluster* _SET_
	Replay on the nodes, GPUs, memory and partitions of SET; see *Placement on a cluster*.

*--add* [_N_\*]_HOST_
	Add N nodes like the cluster's HOST, or like the node in a file; see *Changing the machine*.

*--remove* _HOSTS_
	Take these nodes out of the cluster.

*--load* _LIST_
	Let jobs arrive so many times as fast, from 0.001 to 1000; see *Changing the workload*.

*--repeat* _N_
	Replay N traces that are drawn from each user's weeks.

*--seed* _N_
	The number that the draws of *--repeat* follow from (1).

*--site* _FILE_
	Take down time, reservations, associations, QOS or settings from FILE; see *A site's rules*. It may be repeated.

*--label* _NAME_
	Add NAME to each scenario, to tell this run from others.

*--agreement*
	Say how close a replay is to the record, on any machine; see *Agreement with the record*.

*--agreement-file* _FILE_
	Write that table as JSON lines, or as CSV if _FILE_ ends in .csv, with up to 256 partitions.
	Its columns are partition (none for all jobs), schedule, jobs, wait_mean, wait_p50, wait_p90,
	utilisation and gpu_utilisation.

*--cpus-are* _WHAT_
	Whether the processors that jobs count are the _threads_ or the _cores_ of all
	the nodes of *--cluster*; by default each counts as its scheduler does. With cores, a job gets all the threads of each.

*--keep-overruns*
	Let jobs run past their time limit, as they were logged.

*--keep-over-limit*
	Replay the jobs that break one of the site's limits on a single job, too.

*--predictor* _LIST_
	requested (the default), exact, given, last2, mean or top-percent.

*--quantile* _Q_
	The share of past run time that top-percent covers (0.97).

*--decay* _D_
	What each new run leaves of older weights (0.9; for mean 0.8).

*--multiplier* _X_
	Multiply each prediction by X.

*--no-hierarchy*
	Learn only from jobs of the same name, user, limit and cores.

*--unit-weights*
	Let top-percent weigh all runs alike, not by their length.

*--skip-failed*
	Learn nothing from jobs that failed or were cancelled.

*--correction* _RULE_
	How an outlived estimate grows: limit (the default), double or steps.

*--from* _FORMAT_
	Read this format, whatever the content looks like.

*--fields* _LIST_
	The columns of sacct output that has no header.

*--map* _LIST_, *--date-order* _ORDER_, *--decimal* _SIGN_
	Say how to read a table's columns, dates and numbers; see *rsets*(7).

*--encoding* _NAME_
	Read text in this encoding, as *iconv -l* names it. The default is UTF-8.

*--max-size* _SIZE_
	The most bytes that one record may take (1G).

*--to* _FORMAT_
	Write swf or csv, not the job stream.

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

0 on success, even if jobs were rejected or left out. 2 on bad usage, unreadable
input, a machine of unknown size, no job to replay, or a failed write.

# EXAMPLES

```
rsimulate --policy easy trace.swf | rmetrics
rsimulate --procs 4096 --policy justbf --order smallest-area sacct.txt
rsimulate --cluster fleet.json --predictor top-percent sacct.txt | rmetrics
rsimulate --policy easy,justbf --load 1,1.3 --repeat 20 trace.swf | rmetrics
rsimulate --cluster slurm.conf --add '20*g1' sacct.txt | rmetrics
rsimulate --policy conservative --to swf -o replayed.swf trace.swf
```

# SEE ALSO

*rmetrics*(1) to score a schedule; *rpredict*(1) for the predictors; *rsets*(7)
for what all commands share; *rset*(5) for the formats.
