rsimulate(1)

# NAME

rsimulate - replay jobs under a scheduling policy

# SYNOPSIS

*rsimulate* [_OPTION_...] [--procs _N_ | --cluster _SET_] [_FILE_...]

# DESCRIPTION

rsimulate reads jobs in any format that *rmetrics*(1) reads, and submits them to
a simulated machine that starts empty. It writes them in submit order with their
new *start* and *end*, the *cores* that they were given, and the run time that
was *predicted* when they started. The output carries the machine's size, so
rmetrics needs no option to score it. Several files count as one trace, and need
not be sorted. The same input always gives the same schedule.

There are three kinds of machine, each with more detail than the last:

A pool of processors
	It has *--procs* processors, or else as many as the trace's header gives. If
	the trace tells how many GPUs the machine has, the pool has those too, even
	under *--procs*, and jobs wait for them. Otherwise a warning counts the jobs
	that have GPUs.

The nodes of a cluster
	With *--cluster*, each job waits for the cores, GPUs and memory of particular
	nodes. See PLACEMENT ON A CLUSTER.

A Slurm site
	If *--cluster* is a slurm.conf, the replay also follows the site's schedulers,
	priorities and limits. See A SLURM SITE.

On this page, a job's estimate is the run time that the scheduler expects of it.
A booking is what the scheduler sets aside for a waiting job, so that
backfilling cannot delay it. A reservation is one that an administrator has
made.

# WHAT IS REPLAYED

- A job asks for the processors that it requested. If its record has no request,
  or names the nodes that it held as Slurm's records do, it asks for the
  processors that it held. On a pool, a share of a GPU counts as a whole GPU.
- A job arrives when it became eligible, if the record says so, or else when it
  was submitted. If it has no submit time, its recorded start serves as one.
- A job runs as long as it did, less any time that it was suspended. One that
  took no time needs its processors for an instant. Each attempt of a requeued
  job is a job of its own.
- A job that ran past its time limit is cut off there. Its state becomes
  *timeout*, and its CPU time and energy shrink in proportion. A warning counts
  these jobs, and *--keep-overruns* leaves them whole. A limit of 0 means no
  limit.
- A job that can never fit the machine is written as *rejected*, without a start
  or a run time, and holds up no other. A warning counts these jobs and names
  the first few.
- Jobs that never started, that are still running or suspended, or that lack a
  processor count or any time are left out. A warning counts them by reason.
- A run that overlapping dumps both list is replayed once; see RUNS THAT ARE LISTED
  TWICE in *rsets-formats*(7).

# POLICIES

The replay applies everything that happens at one time, ends before arrivals,
and then lets the policy look at the queue once. The policy knows only each
job's estimate, and never its run time. The head is the first job in the queue.

*fcfs*
	Start jobs from the head of the queue, until one does not fit.

*easy*
	Do the same, and then book the earliest time for the head. Start any other job,
	in queue order, that does not delay the head. An arrival that is wider than the
	free processors does not make the policy look at the queue, unless it becomes
	the head or the order depends on the wait.

*easy-sjbf*
	Do as *easy* does, but try the other jobs shortest first.

*justbf*
	Plan afresh each time. Book for every job, in queue order, the earliest time
	that delays no job before it. With *--depth*, only the first N jobs that must
	wait get a booking, and the rest start if they delay none of those.

*conservative*
	Book for each job, when it arrives, the earliest time that delays no other.
	When a job ends early, move each booking forward, in queue order, as far as it
	will go. A booking is broken only if a job outlives its estimate. All are then
	made again, in the order in which they were due.

*aggressive*
	Book nothing, and start whatever fits, in queue order.

*slurm*
	Do as Slurm's two schedulers do. See A SLURM SITE.

# ORDERS

*--order* sorts the queue under any policy. Jobs that tie stay in submit order.

*arrival*
	The job that came first goes first. Papers call this *fcfs*.

*shortest*
	The job with the shortest estimate goes first. Papers call this *sjf*.

*smallest-area*, *largest-area*
	A job's area is its estimate times its processors. Papers call these *saf* and
	*laf*.

*priority*
	Jobs go by Slurm's priority. See A SLURM SITE.

*key:*_KEY_
	The job with the lowest KEY goes first, or with *key:-*_KEY_ the highest. KEY is
	one of a job's keys (see *rfilter*(1)), or any further member of a job stream.
	Numbers within a text count by their value, so u9 comes before u10. A further
	member whose text is a number, such as "0.25" or "-inf", is that number. Jobs
	without the key wait behind the rest, with a warning. It is an error if no job
	has it.

*jq:*_EXPR_
	The job for which the expression has the lowest value goes first. The value may
	be a number, a text, a boolean or a list of those, and null is an error. The
	expression sees those of the job's keys that it names, except for *start*,
	*end* and *hosts*. It also sees the job's *estimate*, and its *wait* since it
	was submitted. An expression that names *wait* is run for each waiting job
	whenever a job arrives or ends. Any other is run only when the job arrives or
	its estimate changes. In a list of orders, the expression takes the rest of the
	argument, commas included.

The last two can also name a further column of a table of jobs, such as
*my_score* for the heading "My Score", or *priority* for sacct's Priority. The
replayed jobs keep that column.

Some keys give the scheduler knowledge that a real one lacks, such as *runtime*,
*state* and *core_hours*. So does sacct's Priority, which is the job's last priority and so includes
what it gained by waiting.

# ESTIMATES

By default a job's estimate is its time limit. *rpredict*(1) describes the other
predictors, which here learn from the jobs that have ended in the replay. A
waiting job's estimate follows what they learn, except under *conservative*,
which keeps the estimate from the job's arrival.

*--predictor given* takes each job's own *predicted*, up to its limit. Any other
predictor replaces that key, with a warning.

A job that has no limit, and no history to go by, is expected to take just as
long as it does. Under the policy *slurm* it is instead expected to take
bf_window plus one bf_resolution, so that backfill never sees its end.

A job that outlives its estimate goes on running, and the estimate is raised as
often as need be. That alone does not make a policy look at the queue.
*--correction* says how far the estimate is raised:

*limit*
	To the time limit. This is the default.

*double*
	To twice what it was. This also serves where the other two rules can raise it
	no further.

*steps*
	To the first estimate plus 1, 5, 15 and 30 minutes, and then plus 1, 2, 5, 10,
	20, 50 and 100 hours.

# PLACEMENT ON A CLUSTER

With *--cluster*, each job is written with its *hosts* and its *set*. The set
has the ids of the job's cores and GPUs, and its amount of memory on each node.
To see the rest, such as NUMA domains, GPU models and racks, intersect it with
the cluster. A record of a job on a few nodes takes under 1 kB, but that of a
wide job on scattered nodes can take many, so give a long replay's output a name
in .zst. The rules of this section hold under every policy.

## What the cluster offers

- Jobs can have whatever the cluster's set holds. If it has counts without ids,
  the jobs get counts too. Bare host names are exit 2, so intersect them with an
  inventory first.
- Nodes that are marked as down are used, with a warning. Nodes whose state is
  FUTURE are left out, but can be the model for *--add*.
- Where nodes have threads, a job's processors are threads, as Slurm's CPUs are.
  Two jobs may then share a core, unless the cluster is a slurm.conf. A node
  from Slurm says whether Slurm counts cores on it. For any other set whose
  scheduler counts cores, give *--cpus-are cores*, and give it to
  *rmetrics --cluster* too.
- Any job's memory fits a node whose memory is not described, with a warning.
- A cluster without GPUs rejects the jobs that need one. A GPU that is not
  usable serves no job. Licences are not considered.

## Which nodes a job may use

A job may use the nodes whose attribute *partition* has its partition, and whose
*features* meet its *constraints*, which are sacct's Constraints. Constraints
may have &, | and parentheses, and are read from left to right, as Slurm reads
them. Square brackets count as parentheses. A job that no node suits is
rejected.

Where the cluster or the record says too little for that, a warning counts the
jobs and names the first:

- If no node is in a job's partition, it runs on the nodes that are in none, as
  under PBS.
- A job runs in any partition if the cluster names none, or if its own is a
  number that the cluster lacks, as in SWF.
- A job runs with any features if the cluster names neither partitions nor
  features, or if its constraint has a count, as in ib\*2.

Partitions that have no node and no job in common are scheduled apart. Each has
its own queue, its own head and its own predictor. Partitions that overlap share
those.

## How a job is spread over nodes

This depends on what the job's record has.

A node count
	The job gets exactly that many nodes, and its cores, GPUs and memory are each
	spread evenly. For example, 7 cores and 2 GPUs on 3 nodes are 3+2+2 and 1+1+0,
	and a job that had 64+32 cores asks for 48+48. If an even spread can never fit,
	the job takes the largest nodes of one fabric or block. The smaller of those
	give all that they have, and the others give the rest. The job is rejected if
	those parts are of more than four sizes, or if one has more cores but fewer
	GPUs or less memory than another. A job with fewer cores than nodes gets one
	core on each. A job with no number of cores gets as many on each node as the
	smallest node has.

No node count
	The job gets cores on any nodes, and on each node memory in proportion to its
	cores.

GPUs, but no node count
	The job gets cores and memory in proportion to its GPUs on each node. If that
	can never fit, it is spread evenly over the fewest nodes that serve. It also
	gets the fewest nodes where a node has two types of GPU, or where jobs have
	shares of GPUs.

sacct may round memory, as 191998M to 187.50G. If only such rounding keeps a job
from fitting, or puts it over MaxMemPerCPU or MaxMemPerNode, the job is replayed
with that much less.

## Which nodes and cores are chosen

A job gets the nodes of the lowest Weight that can hold it. Among those, it goes
under the first of the lowest switches that can hold it. It never spans switches
that nothing connects. If a set has only leaf switches, and is not from Slurm,
they are taken to be connected.

Under topology/block, a job lies in one block of the smallest size that has room
for it. Of such blocks it takes the one with the fewest idle nodes. A job of one
node does not choose its block.

Otherwise the fullest nodes that serve are used first. Of idle nodes, those with
the fewest GPUs go first, and then those with the fewest cores. Within a node,
cores are chosen beside the job's GPUs, or else in the smallest cache, NUMA
domain or socket that has enough.

## GPUs

A job runs on GPUs of the type that it asked for in ReqTRES. If it named none,
it may use any, and is written with the *gpu_type* that it gets. If it named
several, it may get any of them. If the record lacks ReqTRES, the job needs the
type that it had.

Shards, MPS and fractions such as 0.25 are shares of one GPU on each node, and
go to the fullest GPU that has room. A GPU that has lent a share is not free as
a whole. A job with more shards than any GPU has takes whole GPUs.

## Bookings

On a cluster, a booking is for nodes, and not for a number of processors. While
a job without a node count is booked, its part of each node is rounded up, by at
most a core and a GPU. If no job asks for nodes, GPUs or memory, and all may use
any node, the waits are those of *--procs*.

Under *easy*, a job that would still run when the head is due starts only on
nodes that the head can spare.

Under *justbf*, *conservative* and *slurm*, a booking is for a number of idle
nodes of each kind, and for parts of the nodes that the job will share. The idle
nodes are named only when the job starts. Nodes are of one kind if they have the
same hardware, partitions and reservations, and suit the same jobs. A job that
wants over half the cores or memory of more than 16 idle nodes of a kind has
them to itself until it starts. A starting job gets the nodes that weights and
switches choose only if that delays no booking. Otherwise it gets those that
were booked for it.

On some clusters, bookings must name their nodes at once, which is much slower.
That is so with more than 256 kinds of node, unconnected switches, blocks, a
reservation of cores or MaxCPUsPerNode. It is also so where jobs share GPUs, or
choose among the types of GPU within one node.

# A SLURM SITE

If *--cluster* is a slurm.conf, the replay follows its settings, with the
defaults of Slurm 26.05. *--policy slurm* and *--order priority* are then the
defaults. On any other machine those two follow Slurm's defaults.

## The site's files

Each *--site* file adds the output of one or more of these commands, which is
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

The tables may have other columns, and may be aligned. A value that is cut
short, or a missing column that the answer needs, is exit 2. The output of
scontrol needs a file to itself. Its settings yield to those of slurm.conf, and
a reservation that recurs is repeated for a year.

Where a table has several clusters, the rows of ClusterName count. A table that
has only other clusters' rows is exit 2. So is a trace that mixes another
cluster's jobs with those of ClusterName.

## What a job is given

- A job without a partition goes to the default one. A job without memory gets
  DefMemPerCPU, DefMemPerNode or DefMemPerGPU. Neither applies to a record that
  names its hosts, because such a job did have both, and the dump only lacks the
  column.
- A job without a time limit gets DefaultTime, or if it ran for longer, the most
  that it may have. A job is cut off at its limit plus OverTimeLimit.
- A job that is over MaxMemPerCPU is given more CPUs.
- CPUs are given as whole cores or sockets, as SelectTypeParameters says, and
  memory counts only if that says so. Under select/linear and
  OverSubscribe=EXCLUSIVE, a job gets all the CPUs and GPUs of its nodes. A
  partition's jobs together keep to its MaxCPUsPerNode.

## Limits on a single job

A job is rejected if it breaks its partition's MaxTime, MinNodes, MaxNodes or
MaxMemPerNode, or the partition's lists of accounts and QOS. If
AccountingStorageEnforce has limits, so is a job that breaks MaxWall, MaxTRES,
MaxTRESPerNode, MaxTRESMins or MinTRES. These are taken from its partition's
QOS, or else its own QOS, or else its association. A job that lists several
partitions keeps those that let it in. Under EnforcePartLimits=ALL, all of them
must.

Such a job did run on the real cluster, perhaps under older limits or by an
exception. So a warning gives the limits and these jobs' share of the
core-hours, and *--keep-over-limit* lets them run. A job also runs if the files
leave open whether a limit held for it, as when its QOS is not described.

## Limits on running jobs

If AccountingStorageEnforce has limits, a job waits for the limits of its
associations, its QOS and its partition's QOS. These are GrpJobs, GrpTRES and
MaxJobs, and MaxJobs and MaxTRES for each user and account. This holds under
every policy and order. While a job waits for a limit, it holds up no other job.
When the limit has room again, only as many like jobs return to the queue as it
has room for, along with any shorter ones that could backfill in their place. A
job that is over such a limit even alone is rejected.

Towards a limit on nodes, a job on one node counts as its part of an average
node's cores. A user whom the associations lack has the limits of the job's
account. Under policies other than *slurm*, separate queues that share a limit
use it in turn, and not by priority.

## Priority

*--order priority* puts first the jobs in reservations, then those of a higher
PriorityTier, and then those of a higher priority. The priority is the sum of
Slurm's weighted factors for age, fair share, size, partition, QOS, association
and TRES. It is worked out when a job arrives and after each PriorityCalcPeriod.
Under priority/basic, jobs go in submit order. Nice values and site factors are
not replayed. After 10,000 periods in which no job arrives or ends, a change of
priority alone starts no job.

Fair share is Fair Tree, or the formula that PriorityFlags names. Running jobs
add to the usage by TRESBillingWeights and their QOS's UsageFactor, and the
usage decays and is reset as the site says. A user or an account that the site's
associations lack has one share.

Associations begin with no usage, because the usage that sshare shows bears no
date and may include the replayed jobs. So begin the trace a few half-lives
before the period of interest.

## The two schedulers

Under *--policy slurm*, the main scheduler starts jobs in queue order. A job
that must wait keeps the nodes of its partition from all the jobs behind it. The
main scheduler looks at default_queue_depth jobs whenever one arrives or ends,
and at all of them after each sched_interval.

After each bf_interval, the backfill scheduler plans as *justbf* does. It plans
for bf_max_job_test jobs, as far ahead as bf_window, and in steps of
bf_resolution. Under sched/builtin there is no backfill.

The replay also keeps to partition_job_depth, bf_max_job_start, bf_max_job_user,
bf_max_job_part, bf_max_job_user_part, bf_max_job_assoc,
bf_job_part_count_reserve, bf_min_age_reserve and the QOS flag NoReserve.

Unlike Slurm's, both schedulers take no time, and run at multiples of their
intervals. A booking holds only the cores that a job needs, whereas Slurm's
holds whole nodes.

## Down time

No job starts on a node during an outage that *--site* gives. The scheduler
foresees neither the outage nor its end. A job that is already on the node runs
to its end, as under a drain, because its run time is the recorded one. A job
that needs the node waits outside the queue, where it holds up no other. If the
outage has no end, that job is rejected.

## Reservations

The scheduler foresees reservations, so a job whose estimate reaches into one
stays off its nodes. A job whose record names a reservation starts only on its
nodes and while it lasts. It is rejected if it has not started by the end of the
last occurrence. With the flag ANY_NODES it may use other nodes too. With FLEX
it may also start at any time, and takes the reserved nodes if they can hold all
of it.

A reservation with Nodes=ALL or the flag ALL_NODES has every node of the
cluster. A reservation of cores has equally many on each of its nodes. Where two
reservations overlap, the jobs of both may run, unless just one of them is for
maintenance. Under *conservative*, all bookings are made again when an outage or
a reservation begins or ends.

## What is not honoured

One warning lists what this site or trace has and the replay does not honour.
That may be preemption, gang scheduling, OverSubscribe, licences, GRES other
than GPUs, dependencies, plugins, power saving, a partition that is not up,
other limits, flags and parameters, and whatever needs a file that was not
given. The warning also names events and reservations on hosts that the cluster
lacks. Another warning says if none of them lies in the trace's period.

## Agreement with the record

If the jobs have start times, a table on standard error sets the recorded
schedule beside the replayed one. *--agreement* gives it on other machines too.
The table has the mean, the median and the 90th percentile of the waits, for all
jobs and for the ten partitions with the most. It also has the share of the
cores and GPUs that were in use between the first and the last submit time.

- The replay that is compared is of the unchanged trace on the unchanged
  machine, under the first policy, order and predictor. With lists, *--load*,
  *--add*, *--remove* or *--repeat*, it is one more replay, whose jobs are not
  written.
- Only jobs that ran in both schedules count, so the use may be less than
  sreport's.
- A wait begins when the job became eligible. Percentiles are right to the
  second, or to 0.2%.

# SCENARIOS

*--policy*, *--order*, *--predictor* and *--load* take lists with commas between
the items, and may be repeated. Each combination is a scenario. Options such as
*--depth* and *--quantile* apply to the scenarios that they fit.

Each job gets the key *scenario*, which names the policy, the order, the
predictor and any other option that bears on the schedule. By that key,
*rmetrics*(1) sets the scenarios of one or several runs side by side. Where runs
differ only in what their files hold, give each its own output file or
*--label*. The input must be of one scenario and one repeat, and those keys of
it are replaced.

The scenarios are written in the order of the lists. The policy varies slowest,
then the order, the predictor, the load and the repeat. If one replay fails, all
end. A warning that does not apply to all of them names its scenario. One run
makes at most 10,000 replays, and SWF can hold only one.

## Changing the machine

*--add '20\*g1'* adds twenty nodes like g1, named g1+1 to g1+20. They have its
cores, memory, GPUs, partitions, features and weight, and lie under its
switches. They have none of its faults, down time or reservations, except for a
reservation of the whole cluster. With a host list, that many of each host are
added. At most 100,000 nodes can be added.

For a kind of node that the cluster lacks, name a file that describes it and
gives its partition, such as a slurm.conf of two lines. Those nodes also join
each partition that has Nodes=ALL, or that takes nodes by one of their features,
as through a NodeSet. A partition's limits come only from the cluster's
slurm.conf, so any in this file are listed as not honoured. The nodes lie under
no switch unless the file names one. So on a cluster with switches, no job spans
both them and the others.

A warning names each kind of added node that ran no job, or no job with GPUs. It
gives the likely cause, such as jobs that ask for another type of GPU. The
replay then does not show what such nodes are worth.

*--remove* takes nodes away after all have been added, so the model of *--add*
can itself be removed. Jobs that fit only the removed nodes are rejected, with a
warning. The others then wait less than they would, so compare the number of
rejected jobs first.

Both options may be repeated, and hold for all the scenarios of a run.

## Changing the load

*--load 1.3* divides the gaps between submit times by 1.3, so 13 weeks of jobs
come in 10. Run times, limits and the delay from submit to eligible keep their
lengths. Down time and reservations move and shrink with the submit times, so
they take the same share of the period, and a reservation's jobs become eligible
in step with it. Times stay whole seconds if all submit times are.

## Repeats

*--repeat* N replays N resampled traces in place of the trace itself, and gives
their jobs the key *repeat*, from 1 to N. For each user and each week, one of
that user's weeks is drawn at random, idle ones included. Its jobs come again on
the same weekday and at the same time, give or take summer time. A job's id gets
the number of its new week, as in 4711@3. Jobs without a user count as one
user's. The draws depend only on the trace, *--seed* and the repeat's number, so
all scenarios and runs with one seed get the same traces.

- Weeks count from the first submit time, and there must be two to 2,000 of
  them. With few weeks, the repeats show less spread than other weeks of the
  site would.
- A last week that lacks more than half a day is never drawn for another week.
  Any other week may be drawn for it, and is cut to its length.
- A dump has some jobs that were submitted long before its period. So the whole
  days before the first recorded end belong to no week, and their jobs stay
  where they are. So do the jobs of a reservation, because reservations and down
  time keep their dates.
- All weeks are equally likely, so growth and seasons within the trace are
  evened out.

# TIME AND MEMORY

The input is read whole before anything is written. Memory grows only with the
jobs that wait and run, because a trace of more than about 50,000 jobs is kept
in a temporary file in TMPDIR, or else in /tmp. So are the jobs that have
overtaken one that still waits, once they are many. The files have no name, and
vanish when the command ends.

Scenarios and repeats are replayed at the same time on all the CPUs that the
command may use, and each takes the memory and temporary space of a single run.
*taskset*(1) gives the command fewer CPUs. The output does not depend on their
number. A run that takes more than a second or two shows its progress, if
standard error is a terminal.

On a machine that is too small for its trace, the queue grows without bound. The
cost of *fcfs*, *easy*, *easy-sjbf* and *aggressive* hardly depends on its
length. But *justbf* and *conservative* plan the queue again whenever a job ends
early, and so take quadratic time. So does a predictor that learns, or an
expression that reads *wait*, since each is asked again about every waiting job.
*--depth 100* bounds the plan of *justbf*, as real schedulers do. The policy
*slurm* plans for only bf_max_job_test jobs, but *--order priority* ranks every
waiting job again after each PriorityCalcPeriod. When a job under a limit on
running jobs ends, each different request that waits for the limit is looked at.

# OPTIONS

*--policy* _LIST_
	Schedule by these POLICIES: fcfs, easy, easy-sjbf, justbf, conservative,
	aggressive or slurm. The default is easy, or slurm if *--cluster* is a
	slurm.conf.

*--order* _LIST_
	Sort the queue by these ORDERS: arrival, shortest, smallest-area, largest-area,
	priority, *key:*_KEY_ or *jq:*_EXPR_. The default is arrival, or priority if
	*--cluster* is a slurm.conf.

*--depth* _N_
	Under justbf, make bookings for only the first N waiting jobs.

*--procs* _N_
	Replay on a pool of N processors.

*--cluster* _SET_
	Replay on the nodes, GPUs, memory and partitions of SET.

*--cpus-are* _WHAT_
	Say whether the processors that jobs count are the _threads_ or the _cores_ of
	the nodes of *--cluster*. By default each node counts as its scheduler does.
	With cores, a job gets all the threads of each.

*--site* _FILE_
	Take down time, reservations, associations, QOS or settings from FILE; see
	A SLURM SITE. It may be repeated.

*--add* [_N_\*]_HOST_
	Add N nodes like the cluster's HOST, or like the node in a file; see SCENARIOS.

*--remove* _HOSTS_
	Take these nodes out of the cluster.

*--load* _LIST_
	Let jobs arrive this many times as fast, from 0.001 to 1000.

*--repeat* _N_
	Replay N traces that are drawn from each user's weeks.

*--seed* _N_
	Seed the draws of *--repeat* with N. The default is 1.

*--label* _NAME_
	Add NAME to each scenario, to tell this run from others.

*--agreement*
	Say how close the replay is to the record, even if the machine is no slurm.conf.

*--agreement-file* _FILE_
	Write that table as JSON lines, or as CSV if _FILE_ ends in .csv, with up to
	256 partitions. Its columns are partition, schedule, jobs, wait_mean, wait_p50,
	wait_p90, utilisation and gpu_utilisation. The rows for all jobs have no
	partition.

*--keep-overruns*
	Let jobs run past their time limit, as they were recorded.

*--keep-over-limit*
	Also replay the jobs that break one of the site's limits on a single job.

*--predictor* _LIST_
	Make estimates with these predictors: requested (the default), exact, given,
	last2, mean or top-percent.

*--quantile* _Q_, *--decay* _D_, *--multiplier* _X_, *--no-hierarchy*, *--unit-weights*, *--skip-failed*
	Tune the predictor, as in *rpredict*(1).

*--correction* _RULE_
	Raise an outlived estimate by this rule: limit (the default), double or steps.

*--from* _FORMAT_
	Read this format, whatever the content looks like.

*--fields* _LIST_
	The columns of sacct output that has no header.

*--map* _LIST_, *--date-order* _ORDER_, *--decimal* _SIGN_
	Say how to read a table's columns, dates and numbers; see *rsets-formats*(7).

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
for what all commands share; *rset*(5) and *rsets-formats*(7) for the formats.
