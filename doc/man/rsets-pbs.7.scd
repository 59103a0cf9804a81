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

Under Torque, the cores in use are the slots in *jobs*. A GPU is in use unless
*gpu_status* calls it unallocated. If *gpu_status* omits a GPU, it is in use only on a
node with jobs. No memory is in use, since Torque does not assign it.

These counts name no core or GPU, so *ralloc* passes over a partly used node. It exits 2
if the other nodes are not enough. *ralloc --explain* needs no ids, and takes such a
node.

Prefer *pbsnodes -av*. If a host's vnodes differ in their state, *pbsnodes -a* says only
*<various>*. That host counts as available, with a warning, although some of its vnodes
may be down.

# JOBS

rsets reads *qstat -f* of PBS Pro and OpenPBS, as text and with *-F json*. It does not
read Torque's.

A listing can give sets or jobs. As sets, it gives one for each job that has started and
is not over. That set holds the *ncpus*, *ngpus* and *mem* of *exec_vnode*, on the hosts
of *exec_host*. As jobs, it also gives those that wait or are over.

*rmetrics* reads a listing as jobs if any has finished. *rls* and *rconvert* do so only
if none is running either. *rconvert --to rjob* always gives jobs.

What a job gives depends on its *job_state*.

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

*exec_host* names a host by its first vnode, which need not be the host's own name. A
job's set has that name without a domain, and the attribute *named_by_vnode*. Where
*resources_available.host* differs from it, the node lists such names in *vnode_names*,
so that *rsubtract*, *rintersect* and *rstat* can match the two. A name that may mean
two hosts is exit 2.

Only *pbsnodes -av* gives the vnodes' names. Without *-v*, a host of several vnodes gets
the attribute *vnodes_hidden*. Any unknown name might then be one of its vnodes, so a
job on such a name is exit 2.

## Exclusive jobs

Subtracting a job with *place=excl* or *exclhost* makes the rest of its hosts
unavailable.

*pbsnodes -av* may show that only some of a host's vnodes are *job-exclusive*. The first
such job then takes all of those vnodes with it, and the others stay available. The
node's *exclusive_idle_cores*, *exclusive_idle_gpus* and *exclusive_idle_memory* say how
much of the exclusive vnodes no job was given. Take both listings at the same moment.

## Arrays

Each subjob of an array is a job, but *qstat* lists subjobs only with *-t*. Without
*-t*, an array that waits is one pending job. An array with running subjobs is then exit
2, because their cores would pass for free. So is a finished array that is read as jobs.

A subjob that is over is left out if the server has kept no record of where it ran.

## Times

*submit*, *eligible*, *start* and *end* are *ctime*, *etime*, *stime* and *obittime*.
The run time is *resources_used.walltime*, which also gives the end where there is no
*obittime*. The times are local and name no zone, so set *TZ* to the zone in which
*qstat* ran. There is a warning if a finished job shows that it was another.

## What users write

*Variable_List*, *Submit_arguments* and comments are never copied, and no message quotes
them.

qstat prints the line breaks in a job's variables as they are, so a variable can look
like further attributes or jobs. rsets therefore takes an attribute only at the place
where the server prints it. These are exit 2:

- a job that shows signs of being part of a variable;
- a started job whose *exec_host* or *exec_vnode* comes only after *Variable_List*, a
  comment or the arguments, since the server prints them earlier.

An exact imitation cannot be seen. If you do not trust the jobs' owners, read
*qstat -f -t -w*, in which OpenPBS keeps each value on one line.

PBS often writes JSON that is invalid, as when a variable is *005* or has a backslash,
or a node's comment has a quote. That is exit 2. Use the text of *qstat -f -t* or
*pbsnodes -av*, which says the same. Text that has a terminal's colours only in places,
as *grep* adds them, is exit 2 as well.

# ACCOUNTING

Each type of record in the log gives the following.

*E*
	A job that ended. If it has no start, it never started.

*R*
	An attempt in the state *requeued*. The next attempt keeps the submit time, and is
	eligible from this one's end.

*Q* or *S*, and no *E*
	A job that is pending or running.

*D* or *A*
	The state *cancelled*, unless the job completed.

*z* and *r*
	Time spent suspended, which is taken off the run time.

*c* or *s*, after a job gave up nodes
	An attempt for each size of the job. All but the last have the state *resizing*, and
	the last has the CPU time of all. Without the job's *S* record, this is exit 2.

*C*, then *T*
	Two attempts. The first ends at the checkpoint, in the state *requeued*, and the
	second begins at the restart.

An array's own record, such as that of *12[]*, is left out unless no subjob has started.
So is the *M* record of a job that moved to another server, which is counted among the
parts left out. A second copy of an *E* or *R* is counted among the repeats.

The records of reservations, licences, provisioning and changed requests are skipped. A
record of an unknown type is exit 2.

Each key of a job comes from the first of its fields that the log has.

```
id, cluster  the two halves of 12.server
submit       ctime, qtime, the time of the Q record
runtime      end - start
cores        exec_vnode, the slots of exec_host, the request
gpus         exec_vnode, exec_gpus, the request, or else 0
memory       exec_vnode, the request
account      account, project
partition    queue
```

A record's leading time is local. Its offset is learnt from records that also give
seconds since 1970, so the reader's own time zone plays no part.

The state of a job follows from its *Exit_status*. A status above 128 also means
*timeout* if the job had reached its limit.

```
State          PBS Pro    Torque
completed      0          0
timeout        -28, -29   -28, -29, -11, -12
out_of_memory  -26, -27   -26, -27, -10
node_fail      -14, -20
cancelled      265, 271   265, 271
failed         any other  any other
```

# SEE ALSO

*rdiscover*(1), *rstat*(1), *rsets-formats*(7), *rsets*(7)
