rdiscover(1)

# NAME

rdiscover - describe a machine, the present job or the cluster as a resource set

# SYNOPSIS

*rdiscover* [_OPTION_...]

*rdiscover* *--job* [_OPTION_...]

*rdiscover* *--ask* _WHAT_ [*--scheduler* _NAME_] [_OPTION_...]

# DESCRIPTION

Writes one set with the sockets, NUMA domains, caches, cores, memory and
devices of this machine, or of the one that *-i* names.

The set describes the whole machine and holds what the job may use, so a core
has the same id inside a job and outside it; see *WHAT IS HELD*. The node is
named by *--hosts*, else by SLURMD\_NODENAME, else by the recorded or own short
host name. Inside a Slurm job, SLURMD\_NODENAME may have come from another host. It is
therefore ignored under Flux, and where this host's name is that of another node of the job.

Local and network file systems come from the mount table, or from
_proc/mounts_ in a sysfs dump. Without *--health* no mount point is touched, so a
dead one cannot block.

# OPTIONS

*-i*, *--input* _SOURCE_
	An hwloc XML file, a sysfs dump or a synthetic description.

*--hosts* _LIST_
	Write a node of this description for each of these hosts.

*--all*
	Hold everything, also what the job may not use.

*--bound*
	Hold only the caller's CPU affinity and visible GPUs.

*--pid* _PID_
	Hold only what this process is bound to; see *Another process*.

*--job*
	Describe the present Slurm, PBS, LSF or Flux job; see *JOBS*.

*--ask* _WHAT_
	Ask the scheduler for its _nodes_, its running _jobs_, what is _free_, or
	Slurm's _partitions_, active _reservations_ or _licenses_; see *THE
	SCHEDULER*.

*--scheduler* _NAME_
	The one to ask: slurm, flux, pbs or kubernetes.

*--health*
	Add the present health of the node and its parts; see *HEALTH*.

*--stamp*
	Add the time and software versions.

*--timeout* _DURATION_
	Give up after this long (20); 0 waits for ever.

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

*--encoding* _NAME_
	Read text in this encoding, as *iconv -l* names it. The default is UTF-8.

*-h*, *--help*
	Print this help.

*-V*, *--version*
	Print the version.

# WHAT IS HELD

The set holds what the cgroup allows, narrowed to the visible GPUs and the job's
CPUs. It holds no GPU that lacks a driver, or that a container or a device cgroup
hides. With *-i*, and in the Prolog and Epilog of slurmd and slurmctld, the job's
variables and CPUs narrow nothing. A machine that hwloc's variables name, such as
HWLOC\_XMLFILE, stands for this one, though affinities count only under
HWLOC\_THISSYSTEM=1. An inventory or a health check should use *--all*.

## GPUs

Each vendor's variables are read as its runtime reads them. Where the answer
depends on an order or a UUID that the machine does not tell, the status is 2.

NVIDIA
	CUDA\_VISIBLE\_DEVICES lists indexes, UUIDs or their starts, and MIG
	names, up to the first entry that is no device. A card stands for all its
	slices. Indexes among cards of different models need
	CUDA\_DEVICE\_ORDER=PCI\_BUS\_ID.

AMD
	ROCR\_VISIBLE\_DEVICES applies first. HIP\_VISIBLE\_DEVICES, or failing
	that CUDA\_VISIBLE\_DEVICES, and GPU\_DEVICE\_ORDINAL choose among what it
	leaves. The last two are passed over where they only repeat the first, as
	Slurm sets them by default.

Intel
	ZE\_AFFINITY\_MASK counts tiles, or cards if ZE\_FLAT\_DEVICE\_HIERARCHY
	is COMPOSITE. A card is held if any of its tiles is visible.

## CPUs

Outside a job the caller's affinity is ignored. In a Slurm, PBS, LSF or Flux job,
a launcher may give each task a narrow mask, and all tasks must still find the
same set to split. The first of these that applies gives the CPUs:

. Under *rbind*(1), those that it bound.
. All that the cgroup allows, if its cpuset is the job's, or if the job has that
  many by SLURM\_CPUS\_ON\_NODE or PBS's NCPUS.
. In a Slurm step, those of all its tasks on this host, from
  SLURM\_CPU\_BIND\_LIST.
. Those of the caller and of its ancestors within the job, such as the batch
  script, mpirun or Flux's job shell.

Slurm with TaskPlugin=task/none confines nothing, and without a device cgroup it hides
no GPU from a job that has none. A script or a step can then use more CPUs than Slurm
counts, or GPUs that it was not given. In that case *rdiscover* asks the controller for
the job's own, with *scontrol*. If that fails the status is 2; if it is not installed
there is a warning. Under another scheduler that confines nothing, the set holds all
CPUs.

## As the task of a step

When *rdiscover* is itself the task of *srun -l*, or a step's one task for each node, it
describes the job's whole part of the node, so that the result can serve as a pool. It
asks the controller as above, and the set holds:

- all of the job's CPUs there, even if the step has fewer;
- as much memory as the job has, spread evenly near those CPUs;
- all of the job's GPUs. If Slurm's numbers cannot be matched with the machine, it holds
  the step's GPUs, with a warning.

## Another process

With *--pid* the set holds the CPUs in the affinity of any of the process's
threads. It holds the memory of the NUMA domains that their policies name, or
else of those that the cgroup allows. It holds the GPUs that the process's cgroup,
its /dev and its variables leave it. The variables are those that it was started
with, and nothing else is taken from its environment.

A process that has ended, or that the caller may not read, is exit 2. If its
cgroup is not the caller's, a child enters that cgroup for a moment to try the
GPUs' files, which usually takes root. Where that is refused and a job's cgroup
could change which GPUs the variables mean, the status is 2.

# HEALTH

*--health* adds attributes that tell how the node is doing: its memory, load,
clock and services, the room on its file systems, and the errors of its parts.
*rset*(5) and *rsets-gpus*(7) list them, and *rvalidate --health* judges them. They do not
count as changes of hardware, so an inventory with them matches one without. Discovery only reads, and it
never has an automounter mount anything.

Mounts and the drivers of NICs are asked from other processes, side by side, and
together they get a quarter of *--timeout*. One that has not replied by then has
_answering_ false, and all else is still reported. While an RDMA driver hangs,
disks and the NICs' addresses cannot be seen.

A GPU's driver gets the whole of *--timeout*, since waking idle cards is slow. If
it has not replied by then, discovery runs again without it, within half that
time, and the vendor's cards have _answering_ false.

The kernel may not let a process that waits for a mount or a driver end. That process
holds no file of the caller's, and *ps* shows it as rsets: and a number. As long
as it is there, later checks by the same user give _answering_ false at once and
start no other.

A sysfs dump gives what its files record. Its mounts are not asked, so their
room is unknown, as is its clock. XML and synthetic descriptions record no
health, and with *-i* they are exit 2.

# JOBS

With *--job* the set is the allocation that the environment describes. Slurm's
controller is not asked, and no program is run but PBS Pro's qstat. Where the scheduler gives no ids the
set has counts, and what it does not mention is left out. Hosts have ranks from
0, in the scheduler's order. The set carries the job's id and, where they are
given, its times and the attributes _user_, _name_, _account_ and _partition_
(or queue).

Schedulers are tried in the order Flux, Slurm, PBS, LSF, so a Flux job inside a
Slurm job describes itself.

Every node of a job is told of all its hosts, and counts add under *runion*(1).
So keep only each node's own part, with *rfilter host:*_NAME_, before uniting
what several nodes wrote.

## Slurm

Works in a batch script, *salloc*, a step, and the Prolog and Epilog of both
slurmd and slurmctld. In a step the set is still the whole job. A heterogeneous
job gives one set for each component, and its hooks one set each.

Hosts and CPUs
	SLURM\_JOB\_NODELIST or SLURM\_NODELIST, and SLURM\_JOB\_CPUS\_PER\_NODE
	as a count of _pu_. Slurm gives no CPU ids. They are in *scontrol -d show
	job*, and where Slurm confines the job plain *rdiscover* holds this node's. A job that
	runs one thread on each core is told only of those threads, though it keeps
	whole cores.

Memory
	SLURM\_MEM\_PER\_NODE, \_PER\_CPU or \_PER\_GPU. It is left out where none is
	set, as in hooks, and in a job that asked for all memory.

GPUs of this node
	Ids from SLURM\_JOB\_GPUS, which no cgroup renumbers. A step of a job with
	several nodes inherits that from another node, so it has the ids in
	SLURM\_STEP\_GPUS and the rest of SLURM\_GPUS\_ON\_NODE as a count.

GPUs of other nodes
	A count, where the job has SLURM\_GPUS\_PER\_NODE, or
	SLURM\_GPUS\_PER\_TASK or SLURM\_TRES\_PER\_TASK with the same number of tasks on
	each node. An exclusive
	job may have more. Otherwise they are left out, as they are in hooks.

Times
	SLURM\_JOB\_START\_TIME and SLURM\_JOB\_END\_TIME, which Slurm 22.05 does
	not set.

## PBS and Torque

PBS\_NODEFILE gives the hosts. Under Torque each of its lines counts as one _pu_.

PBS Professional and OpenPBS, which are known by NCPUS, write a line for each MPI
process instead. There *rdiscover* runs *qstat -f*, and each of the job's _ncpus_ is one
_pu_. That asks the server, so run it once for a job and not in each task. It is exit 2
if qstat fails, or does not answer within *--timeout*.

Without qstat in PATH, each line counts as NCPUS of _pu_, with a warning if there are
several hosts. It is then exit 2 if a host has several lines and NCPUS is above 1.

Torque's PBS\_GPUFILE gives the GPU ids of every host. Without that file, this host has
as many GPUs as CUDA\_VISIBLE\_DEVICES lists, as a count. Memory and times are not
known.

## LSF

Each slot in LSB\_MCPU\_HOSTS, or else in LSB\_DJOB\_HOSTFILE, counts as one
_pu_. For the hosts in LSB\_AFFINITY\_HOSTFILE its CPUs take their place. Those
are the OS's numbers: this host's are turned into ids through its topology, and
other hosts have a count. This host has as many GPUs as CUDA\_VISIBLE\_DEVICES
lists, as a count. Memory and times are not known.

## Flux

Flux tells a task the job's id and number of nodes. It does not tell the host
names, ranks, cores, times or user, in the environment or in FLUX\_JOB\_TMPDIR.

For a job of one node, the set has the cores and GPUs that the task is bound
to. By default those are the job's. With _cpu-affinity=per-task_ they are the
task's, and with _cpu-affinity=off_ all that the broker may use; a task cannot
tell which applies. Core ids count over the whole machine, while those in an R
count over the instance's cores.

A job of several nodes, and the script of *flux batch* or *flux alloc*, are exit
2. These give the exact allocation of a job, and of such a script:

```
flux job info $FLUX_JOB_ID R | rconvert
flux resource R | rconvert
```

# THE SCHEDULER

*--ask* runs the scheduler's clients from PATH, side by side and without a shell.
It is exit 2 if one fails, prints something else than its answer, or does not
answer within *--timeout*.

Without *--scheduler*, it asks Flux where FLUX\_URI is set, and else Slurm where
SLURM\_JOB\_ID is. Outside both, it asks Slurm if scontrol is in PATH, and Flux if
flux is in PATH and _/run/flux/local_ exists. With both or neither, it is exit 2.
Kubernetes is asked without being named only if kubectl is in PATH and no other scheduler is here.

## Asking Slurm

The sets are those of *scontrol show*, with hidden partitions and without the rest
of a federation. SLURM\_CONF and SLURM\_CLUSTERS choose the cluster. SCONTROL\_ and
SQUEUE\_ variables and SLURM\_TIME\_FORMAT have no effect. If a job's name or comment
imitates scontrol's fields, the jobs are read from squeue's JSON, which before
24.05 gives some cores only as a count. Under PrivateData, _jobs_ and
_reservations_ are those that you may see. Nodes or partitions that are private
make _free_ exit 2.

_free_ is what a job outside any reservation could have now:

- It has the available nodes that have a free core, less the jobs and the active
  reservations, and the licences that are neither used nor reserved.
- A node must be in a partition that is up and needs no reservation.
- A partly reserved node keeps its other cores. Under PrivateData=reservations it
  is left out, except for root.
- A node may have allocated more than the listed jobs hold, since a job is hidden or
  has just started. What is free there follows the node's own figures, and has a count
  of threads without ids. Under PrivateData=jobs that goes for every busy
  node, except for root. Such a node is left out if it is also partly reserved.
- Under PrivateData=jobs, no busy node is free while any node is blocked, since a
  hidden job with Exclusive=TOPO may keep all of it. Where such a job blocks no
  other node, Slurm shows no sign of it, and its nodes' other cores count as free.
- It has the switches or blocks of *scontrol show topology*, so *ralloc* keeps a job
  within Slurm's blocks, or within one tree of switches. They are left out under
  TopologyParam=TopoOptional, and if a partition names a topology of its own.

Future reservations, and the limits of accounts and partitions, are not applied.

## Asking Flux

_nodes_ is *flux resource R*, with each node's _state_, and the _reason_ from *flux
resource drain*. _free_ is what Flux calls free in the queues that are enabled and
started. _jobs_ runs *flux job info* for each job of *flux jobs*. Only the instance's
owner may read the R of other users' jobs, so for anyone else those hold their nodes
whole, with a warning. Under Flux's private-mode, _jobs_ are only your own.

## Asking Kubernetes

The cluster is that of kubectl's current context, which KUBECONFIG chooses. _nodes_
has the Nodes, and _jobs_ the bound pods of all namespaces that have not finished.
Where the server has DRA, they also have the ResourceSlices and the ResourceClaims.
DeviceTaintRules are listed too, and one that keeps claims off devices is exit 2.
If you may not list one of these kinds, that is exit 2.

_free_ is the available nodes that have room for another pod, less the pods and the
claims. A node with a taint of the site's own stays in it, since a pod may tolerate
that. Quotas, and pods that wait for a node, take nothing.

## Asking PBS

PBS is asked where PBS\_JOBID is set, or where pbsnodes is in PATH and scontrol is
not, since Slurm comes with a script of that name. _nodes_ is *pbsnodes -av*, and
_jobs_ is *qstat -f -t*, which may show only your own. _free_ has the available
nodes with a free core, less what pbsnodes says is assigned, as counts. It does not
heed queues or future reservations.

# EXIT STATUS

0 on success. 1 if the result is empty under *-e*. 2 on bad usage, an
unreadable source, visible GPUs that cannot be told, a time-out or a failed
write, and with *--job* outside a job
or where its environment is faulty or does not tell.

# EXAMPLES

```
rdiscover | rls --tree
rdiscover --job | rls --hosts
rdiscover --ask free | rls
rdiscover -i node.xml --hosts 'n[001-128]' -o fleet.json
rdiscover -i 'pack:2 [numa] core:8 pu:2' | rls
```

# SEE ALSO

*rsets*(7) for the model, queries and what all commands share; *rset*(5) and
*rsets-formats*(7) for the formats.
