rbind(1)

# NAME

rbind - run a command on the resources of a set

# SYNOPSIS

*rbind* [_OPTION_...] -- _COMMAND_ [_ARGUMENT_...]

*rbind* [_OPTION_...] --dry-run

*rbind* [_OPTION_...] --auto --dry-run --ranks _N_

# DESCRIPTION

Takes this host's part of a set, checks it against the machine, binds CPUs and
memory, sets the variables below, and becomes COMMAND.

The set comes from *--set*, else from the variable *RSET* (one line of JSON),
else from the file that *RSET_FILE* names, else from standard input. In the first
three cases standard input is left to the command. Under *ralloc*(1), which sets
one of these variables, a set from a pipe needs *--set -*.

The host is named as in *rdiscover*(1), or by its full name. A set of one
nameless node is for any host. Just one set, and one rank, may be for this host.

The set may name only what plain *rdiscover*(1) holds: what the cgroup allows,
the job's CPUs and the visible GPUs. Under another *rbind* that is the outer
set's CPUs and GPUs.

The command is bound to the held threads, and its memory strictly to the NUMA
domains whose memory is held. An amount of memory is taken from the domains
nearest the cores; the amount itself is not enforced. A set with no CPU, or with
no memory, leaves that binding as it is.

There is one exception to the strict binding. With 4 GPUs on 8 domains, a piece for each
GPU holds only an eighth of the memory. A strict binding could then end the command
while half the memory belongs to no rank. So *rbind* relaxes the binding for these sets:

- one with cores, GPUs, and less than those GPUs' share of the node's memory;
- one with no GPU and just one of several NICs, as *rsplit --per nic* makes.

If such a set has one domain, that is only preferred, and others serve when it is full.
If it has several, the memory policy is left as it is. Memory that was asked for, as an
amount or in a slot from *ralloc*(1) or *rsplit --each*, is always bound strictly.

# RANKS

With *--auto* there is no set to give. Each rank of a parallel job works out the
same layout of its node, and binds to its own part. Put *rbind* after the launcher, since
in front of it, it would bind the launcher as one rank. Standard input is the command's;
only a dry run takes *--set -*.
The rank and the number of ranks on the node come from these variables:

```
srun      SLURM_LOCALID               SLURM_STEP_TASKS_PER_NODE
Open MPI  OMPI_COMM_WORLD_LOCAL_RANK  OMPI_COMM_WORLD_LOCAL_SIZE
MVAPICH   MV2_COMM_WORLD_LOCAL_RANK   MV2_COMM_WORLD_LOCAL_SIZE
MPICH     MPI_LOCALRANKID             MPI_LOCALNRANKS
PALS      PALS_LOCAL_RANKID           PALS_LOCAL_SIZE
          or PMI_LOCAL_RANK           PMI_LOCAL_SIZE
torchrun  LOCAL_RANK                  LOCAL_WORLD_SIZE
Flux      FLUX_TASK_LOCAL_ID          FLUX_JOB_SIZE/FLUX_JOB_NNODES
```

Where Flux's tasks do not divide evenly among its nodes, *flux job taskmap* is asked. A rank past
the count is refused. *rbind* looks at its parent processes to learn which launcher started it, so
variables that were only inherited do no harm. A launcher within a rank of another
divides that rank's part. With no launcher, as in a batch script or the shell of
*srun --pty*, the command is the only rank, and keeps to its present CPUs.

## What is shared out

The ranks share what plain *rdiscover*(1) holds, within the CPUs of the launcher's own
process. A set from *--set*, RSET or RSET_FILE narrows that. *rbind* replaces the
launcher's binding of each rank, and the choice of mpirun's *--cpu-set*, so confine
mpirun itself instead.

Where Slurm does not confine the job, *rbind* asks *scontrol*, so that jobs on one node
keep to their own resources:

- It asks for the job's GPUs if a rank can open some and Slurm has named it none. It
  does not ask if the node's slurm.conf has no GPUs in its GresTypes.
- It asks for the job's CPUs if a rank can use more than Slurm counts, as with
  TaskPlugin=task/none. Steps of one job that run side by side are not kept apart there.

If *scontrol* fails, the status is 2. If it is not installed, there is a warning.

## GPUs

GPUs are dealt in the order of the cores near them. With fewer ranks than GPUs, each
rank gets a group. With more, neighbouring ranks share one. Ranks that share an Intel
card get a tile each, if their number is a multiple of its tiles and ZE_AFFINITY_MASK is
not set. A set's share of a GPU is divided among its ranks.

A virtual machine hides which devices are near each other. So the file that
*NCCL_TOPO_FILE* names is laid over the machine, as by *rannotate --attach*, unless
the set has a wiring of its own. A file that is unreadable, or is of another
machine, is left out with a warning.

## Cores

The ranks' cores are disjoint, and their counts differ by at most one. A rank gets them
from the smallest part of the machine that has all its GPUs, some beside each GPU.
Without GPUs, each rank lies within one NUMA domain, if there are as many ranks as
domains. A rank that is alone on its node gets all cores.

Ranks run at the pace of the slowest. So every rank gets about as many cores as those in
the most crowded part can have, and the other cores stay idle. Half of them or more may
stay idle when the GPUs are beside only some NUMA domains, or after *--reserve* without
a TYPE.

All cores are given out, the nearest first, in these cases:

- *--all-cores* is given, or SLURM_CPUS_PER_TASK is set.
- The job has less than three quarters of the node's cores.
- The near cores are too few for one each.

Where ranks outnumber the cores, they share a core by its threads, and beyond that
they share threads.

## Memory and NICs

A rank's memory is that of the domains of its cores. It gets a NIC for each of its GPUs,
or else for its first core. That is the least used of the nearest fast NICs.

## With srun, OpenMP and torchrun

A task keeps the GPUs that srun has bound to it. Under *--gpus-per-task* or
*--gpu-bind=map_gpu*, in a step that has all of the node's GPUs, its cores follow
them. Under any other binding no task can know the others' GPUs, and the cores are
dealt in the order of the ranks.

OMP_PLACES is set only if OMP_PROC_BIND is, since OpenMP confines the main thread to
the first place, along with every process that it starts. Otherwise it is unset,
unless it is a name such as _cores_. The OMP_NUM_THREADS of 1 that
torchrun sets by itself does not count as the user's. With *--virtual-local-rank*,
the rank comes from RANK and GROUP_RANK, so all nodes need the same number of workers.

# VARIABLES

*OMP_PLACES*
	A place for each held core. OpenMP then confines the main thread, and the
	processes that it forks, to the first core, unless OMP_PROC_BIND is false.
	For *--auto*, see RANKS.

*OMP_NUM_THREADS*
	A thread for each held core, unless the user has set it. A value does not
	count as the user's if an earlier *rbind* set it, which leaves a copy in
	*RSET_OMP_NUM_THREADS*, or if it is PBS's NCPUS and exceeds the held threads.

*CUDA_VISIBLE_DEVICES*, *ROCR_VISIBLE_DEVICES*, *ZE_AFFINITY_MASK*
	The held GPUs, as each runtime numbers those that the process can open.
	MIG slices, and whole cards beside them, are named by UUID. Several slices
	get a warning, since with most drivers CUDA uses only the first. Where the
	earlier value showed only a slice or a tile of a card, so does the new one.
	All cards go by UUID if CUDA_MPS_PIPE_DIRECTORY is set, since an MPS daemon
	numbers them anew. A tile is named as _CARD_._TILE_.
	The earlier ZE_AFFINITY_MASK is read under the earlier ZE_FLAT_DEVICE_HIERARCHY,
	and a tile that it hides is refused.
	A set with no GPU hides them all: the first two are empty, and the third,
	set only where there are Intel GPUs, names a card past the last.

*CUDA_DEVICE_ORDER*, *ZE_FLAT_DEVICE_HIERARCHY*
	PCI_BUS_ID and COMPOSITE, so that the numbers mean the right cards.

*CUDA_MPS_ACTIVE_THREAD_PERCENTAGE*, *CUDA_MPS_PINNED_DEVICE_MEM_LIMIT*
	For a share of an NVIDIA GPU, its part of the threads, and of the memory if
	the size is known. The percentage is rounded down, but is at least 1; with
	several shares it is the smallest one's. A lower limit that is already set
	stays. They take effect only under an MPS daemon, which *rbind* does not start.

*HIP_VISIBLE_DEVICES*, *GPU_DEVICE_ORDINAL*
	With AMD GPUs these and CUDA_VISIBLE_DEVICES are unset, since they would
	narrow the list again. Where there are NVIDIA GPUs too, HIP_VISIBLE_DEVICES
	lists all that ROCR_VISIBLE_DEVICES leaves.

*RSET_NIC*, *RSET_RDMA*
	The interface and the RDMA device of the NIC for the first GPU, or else for
	the first core; unset if there is none. It is the nearest fast NIC that is
	not down, of those that the set holds if it holds any, and never the
	management Ethernet while a fast one exists. LOCALITY in *ralloc*(1)
	has the rules. Pass the name to a library yourself, as in the examples.

*RSET_AUTO*, *RSET_JOB_GPUS*
	With *--auto*, the launchers whose ranks have been bound, so that an inner
	*rbind* does not divide by them again, and how many GPUs the ranks share, for
	*rvalidate*(1).

*RSET_BOUND*
	The bound CPUs, with the host, job and step, for an inner *rdiscover* or
	*rbind*. A dry run binds nothing and does not print it.

*rconvert --to env* prints the same variables for a set of one node that
describes its machine. For this host it refuses what *rbind* would, and numbers
the GPUs that the process can open. It keeps the job's GPUs in *RSET_ENV*, and
its tiles and limits in *RSET_ENV_SHARE*, so a
script can evaluate one piece after another. For another host it numbers the GPUs
that the set's writer could open.

# ANOTHER HOST

With *--via*, the set must be one node. A launcher starts *rbind* on that host,
from the same path as here or else from PATH, and the command is bound there.

*srun*
	A step of the present job, which shares all that the job has on the node.
	Variables that would shape the step, such as SLURM\_CPUS\_PER\_TASK, are
	dropped. If the job's GPUs were not requested for each node, *scontrol* is
	asked how many the node has.

*flux*
	*flux exec* on the host's broker, in an instance that you own. Flux's
	scheduler does not know of the command.

*ssh*
	A login that needs no password. The command has the login's environment,
	where the other two pass yours on. Set variables with *env*(1) in the command.

No shell sees the arguments. The command runs in the same working directory, gets
standard input through a pipe, and writes to the same output and error. Input is
read ahead, so redirect it inside a loop that reads. HUP, INT, QUIT, TERM, USR1,
USR2, ALRM and WINCH go to the command's process group. *rbind* waits for the
command and every process that it started, and then ends as the command did. If
the launcher fails, the status is 2.

The command's variables describe a job of just its host, with a slot for each core of
the set. So Open MPI's and MPICH's launchers start their ranks there, within the
command's binding; *rbind --auto* divides it among them. An inner *srun* fails,
since Slurm would place its step outside the set. An inner *flux run* is not confined.

If *rbind*, the launcher's client or the *ralloc*(1) of its lease is killed, or the
connection breaks, the command and all that it started get SIGKILL. The lease
lasts until the host confirms that they have ended. If the client cannot bring
that word, a process named *rsets-keeper* visits the host again, and repeats that
at least every two minutes until the host answers or the job is over. To free the
lease of a host that is gone for good, kill that process, whose parent has the same
name. If it is killed together with *rbind*, the lease does not wait for the host.

*RSET_LAUNCH* marks the remote processes, and *RSET_LENDER* names the pipe by which
*rbind* learns that *ralloc* was killed.

# OPTIONS

*--set* _FILE_
	Read the set here; - is standard input.

*--via* _LAUNCHER_
	Run the command on the set's host, through *srun*, *flux* or *ssh*; see
	*ANOTHER HOST*.

*-n*, *--dry-run*
	Print the binding as comments and the variables as shell, and run nothing.
	This works on a recorded machine that HWLOC_XMLFILE names. Running a
	command with a recording takes HWLOC_THISSYSTEM=1.

*--timeout* _DURATION_
	Give up discovery after this long (20).

*--auto*
	Bind to this rank's part of the job; see RANKS. The options from here to
	*--to* go with it.

*--reserve* _N_[/_TYPE_]
	Leave the job's first N cores to the system, or the first N of each TYPE, as
	in 1/socket or 1/l3.

*--all-cores*
	Give out the cores that are far from the GPUs, too.

*--threads*
	Give OpenMP a thread, and any places, for each hardware thread, not for each core.

*--all-gpus*
	Keep the GPUs of all the ranks visible, in the order of the ranks. A rank's
	own is the one at its local rank, modulo the number of GPUs. Intel's cards
	cannot be reordered, so there the ranks take one card each, in the cards' order.
	It is exit 2 if the other ranks' GPUs are hidden, as where srun binds them to tasks.

*--memory* _POLICY_
	With *preferred*, the default, other domains serve when the rank's are full.
	With *strict* they do not, and *interleaved* spreads pages over the rank's.

*--memory-kind* _KIND_
	Use the nearest memory of this kind, such as hbm. It is exit 1 if there is none.

*--nic-variables*
	Point the libraries to the rank's NICs. For RDMA cards it sets NCCL_IB_HCA,
	UCX_NET_DEVICES and FI_VERBS_DEVICE_NAME; for Slingshot, FI_CXI_DEVICE_NAME,
	with the number of the interface; for others, NCCL_SOCKET_IFNAME,
	UCX_NET_DEVICES and FI_TCP_IFACE. libfabric takes its name for a prefix, so
	mlx5_1 also admits mlx5_10.

*--ranks* _N_
	With *--dry-run*, print a row for each of N ranks. *--set* may then name one
	node of any machine, and HOST says which one is shown. OS-CPUS are the kernel's numbers, and the others are ids:
	NUMA has the domains of the cores, and MEMORY those of the memory.

*--rank* _K_
	Be rank K of *--ranks*, counted from 0, whatever any launcher says.

*--to* _FORM_
	Write those rows as a *table*, *json* or *csv*. With *rset*, write a set for
	each rank, which is the slot of its number. Ranks that share a GPU or a NIC
	each hold it.

*--encoding* _NAME_
	Read text in this encoding, as *iconv -l* names it. The default is UTF-8.

*-h*, *--help*
	Print this help.

*-V*, *--version*
	Print the version.

# EXIT STATUS

That of the command; 126 if it cannot be run, and 127 if it is not found. 1 if
the set holds nothing of this host, or names what the machine lacks, what the job
may not use, or a GPU with no driver. 2 on bad usage, unreadable input, a set that
describes another machine, a count of CPUs or GPUs without ids, GPUs whose numbers
cannot be told, or a binding that the kernel refuses.

# EXAMPLES

```
srun -n8 rbind --auto -- ./solver
rbind --auto --dry-run --ranks 8
rdiscover | rsplit --per gpu --index 0 | rbind -- ./solver
rbind --set piece.json -- sh -c 'UCX_NET_DEVICES=$RSET_RDMA:1 exec ./solver'
HWLOC_XMLFILE=node.xml rbind --set piece.json --dry-run
eval "$(rconvert --to env piece.json)"
```

# SEE ALSO

*ralloc*(1), *rsplit*(1); *rsets*(7) for the model and what all commands share.
