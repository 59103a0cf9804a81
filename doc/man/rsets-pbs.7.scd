rsets-pbs(7)

# NAME

rsets-pbs - how rsets reads the nodes, jobs and accounting of PBS Pro, OpenPBS and
Torque

# DESCRIPTION

rsets reads the nodes from *pbsnodes*, the jobs of the moment from *qstat -f*, and past
jobs from *qstat -x -f* or the accounting log. These give counts, and never the ids of
cores or GPUs. What is said of PBS Pro holds for OpenPBS too. *rdiscover*(1) has the
rules of *--ask* and *--job*, and _pbs.md_ shows the usual work.

# NODES

The output of *pbsnodes -a*, or under PBS Pro of *pbsnodes -av* with or without
*-F json*, is one set. Each node holds all that it has, whatever jobs run on it. Its
parts and attributes come from these fields.

Cores
	*resources_available.ncpus*, or Torque's *np*. Each core has one thread.

GPUs
	*resources_available.ngpus*, or Torque's *gpus*.

Memory
	*resources_available.mem*, or *physmem* in Torque's *status*.

*state*
	The list in *state*.

*available*
	It follows from *state*, and under Torque also from *power_state*.

*features*
	The list in Torque's *properties*.

*partition*
	A list with PBS Pro's *queue*.

*reason*
	*comment*, or Torque's *note*.

*ncpus*
	The CPUs that the node's kernel counts, from *ncpus* in Torque's *status*.

A node is available if each of its states is *free*, *job-busy*, *job-exclusive*,
*job-sharing*, *time-shared* or *<various>*. It is not if it is down, offline, reserved,
in maintenance, provisioning, asleep, stale, unknown, or *busy* with load. A state that
rsets does not know is exit 2.

- The cores are PBS's slots, and a site may configure more or fewer than the machine has.
  Where they differ, set algebra between the record and the discovered machine is exit 2.
- A node that has not reported its memory has no pool, and its shape lists memory as
  *unseen*.
- The vnodes of a host add up to one node, which is available only if all of them are.
- A host that jobs have to themselves, with cores that they were not given, has the
  attribute *exclusive_held*. What is left of it after a subtraction is not available.
- A node that has never reported is a host of which only the name and state are known.

## What is in use

*--from pbsnodes-assigned* reads the same text as the counts that jobs and reservations
hold. Under PBS Pro those are *resources_assigned.ncpus*, *ngpus* and *mem*, and all of
a vnode that is *job-exclusive*.

Under Torque, the cores in use are the slots in *jobs*. The GPUs in use are those to
which *gpu_status* gives another state than unallocated, and on a node with jobs also
those that it omits. No memory is in use, since Torque does not assign it.

These counts name no core or GPU, so *ralloc* passes over a partly used node, and is
exit 2 if the other nodes are not enough. *ralloc --explain* needs no ids, and takes
such a node. The listing of *pbsnodes -av* is the more exact, since *pbsnodes -a* gives
a host whose vnodes differ the state *<various>*. That host counts as available, with a
warning, although some of its vnodes may be down.

# JOBS

*qstat -f* of PBS Pro and OpenPBS is read as text and with *-F json*. Torque's is not
read. Each job that has started and is not over is a set, with the *ncpus*, *ngpus* and
*mem* of its *exec_vnode* on the hosts of its *exec_host*. Commands that take jobs get
all of them, also those that wait or are over. *rmetrics* reads a listing as jobs if any
has finished, and *rls* and *rconvert* do if, besides, none is running.
*rconvert --to rjob* always gives jobs. What a job gives depends on its *job_state*.

*R*, *E*
	Its set holds all that it was given. As a job it is *running*.

*S*
	Its set holds what is not in *resources_released*. Without that attribute, PBS has
	released everything. As a job it is *suspended*.

*U*
	Its set holds all that it was given. As a job it is *suspended*.

*Q*, *H*, *W*, *T*
	It gives no set. As a job it is *pending*, with what it asks for.

*F*, *X*
	It gives no set. As a job its state follows from its exit status, or is *cancelled* if
	it was deleted.

*M*
	It gives neither a set nor a job, since another server has it.

## Hosts and vnodes

*exec_host* names a host by its first vnode. A job's set has that name without a domain,
and the attribute *named_by_vnode*. A node whose *resources_available.host* is different
has such names in *vnode_names*, by which *rsubtract*, *rintersect* and *rstat* find it.
A name that may mean two hosts is exit 2.

*pbsnodes -a* leaves out the vnodes' names, so use *pbsnodes -av*. Without *-v*, a host
of several vnodes has the attribute *vnodes_hidden*. While a set has such a host, a job
on a name that is not in the set is exit 2.

After a job with *place=excl* or *exclhost* is subtracted, the rest of its hosts is not
available. If *pbsnodes -av* shows that only some of a host's vnodes are
*job-exclusive*, all of those are subtracted with the first job, and the others stay
available. The node's *exclusive_idle_cores*, *exclusive_idle_gpus* and
*exclusive_idle_memory* say how much of them no job was given. Take both listings at the
same moment.

## Arrays

An array is its subjobs, which *qstat* lists only with *-t*. Without them, an array that
waits is one pending job. One with running subjobs is exit 2, and so is a finished one
that is read as jobs. A subjob that is over is left out if the server has kept no record
of where it ran.

## Times

*submit*, *eligible*, *start* and *end* are *ctime*, *etime*, *stime* and *obittime*.
The run time is *resources_used.walltime*, which also gives the end where there is no
*obittime*. The times are local and name no zone, so set *TZ* to the zone in which
*qstat* ran. There is a warning if a finished job shows that it was another.

## What users write

*Variable_List*, *Submit_arguments* and comments are never copied, and no message quotes
them.

qstat prints the line breaks in a job's variables as they are, so a variable can look
like further attributes or jobs. An attribute is therefore taken only where the server
prints it, and a job that shows signs of being part of a variable is exit 2. So is a job
that has started if its *exec_host* or *exec_vnode* comes only after *Variable_List*, a
comment or the arguments, since the server prints them before those. An exact imitation
cannot be seen. If you do not trust the jobs' owners, read *qstat -f -t -w*, in which
OpenPBS keeps each value on one line.

PBS often writes JSON that is invalid, as when a variable is *005* or has a backslash,
or a node's comment has a quote. That is exit 2. Use the text of *qstat -f -t* or
*pbsnodes -av*, which says the same. Text that has a terminal's colours only in places,
as *grep* adds them, is exit 2 as well.

# ACCOUNTING

Each entry names records of the log, and says what they give.

*E*
	A job that ended; with no start, one that never started.

*R*
	An attempt in state *requeued*. The next keeps the submit time, and is eligible from
	this one's end.

*Q* or *S*, and no *E*
	A job that is pending or running.

*D* or *A*
	The state *cancelled*, unless the job completed.

*z* and *r*
	Time spent suspended, which is taken off the run time.

*c* or *s*, after a job gave up nodes
	An attempt in state *resizing* for each phase but the last, with what the job held then.
	The last has the CPU time of all. Without the job's *S* record, this is exit 2.

*C*, then *T*
	An attempt in state *requeued* that ends at the checkpoint, and another from the restart
	on.

An array's own, such as *12[]*
	Nothing, unless no subjob has started.

*M*, for a job that moved to another server
	Nothing; it is counted among the parts left out.

An *E* or *R* seen before
	Nothing; it is counted among the repeats.

The records of reservations, licences, provisioning and changed requests are skipped. A
record of an unknown type is exit 2.

Each key of a job comes from the first of these that is given.

*id*, *cluster*
	The two halves of *12.server*.

*submit*
	*ctime*, *qtime*, the time of the *Q* record.

*runtime*
	*end* less *start*.

*cores*
	*exec_vnode*, the slots of *exec_host*, the request.

*gpus*
	*exec_vnode*, *exec_gpus*, the request, else 0.

*memory*
	*exec_vnode*, the request.

*account*
	*account*, *project*.

*partition*
	*queue*.

A record's leading time is local. Its offset is learnt from records that also give
seconds since 1970, so the reader's own time zone plays no part.

The state of a job follows from its *Exit_status*.

0
	*completed*.

\-28, -29; in Torque -11, -12; above 128 once the limit is reached
	*timeout*.

\-26, -27; in Torque -10
	*out_of_memory*.

In PBS Pro -14, -20
	*node_fail*.

265, 271
	*cancelled*.

Any other
	*failed*.

# SEE ALSO

*rdiscover*(1), *rstat*(1), *rsets-formats*(7), *rsets*(7)
