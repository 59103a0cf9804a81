rsample(1)

# NAME

rsample - read a host's counters as a stream of samples

# SYNOPSIS

*rsample* [_OPTION_...]

*rsample* [_OPTION_...] -- _COMMAND_ [_ARGUMENT_...]

*rsample* --list [--root _DIR_]

# DESCRIPTION

Reads the counters in /proc and /sys, and of GPUs, and writes one line for each
sample; *rset*(5) describes the stream. It needs no daemon, and never resets a
counter. A source that is absent, or that the caller may not read, is skipped. A
value that cannot be read is null.

With neither *--interval* nor *--count* it takes one sample. With *--interval*
alone it runs until it is stopped.

# TICKS

The first sample is taken at once, so that the start of a job is covered. The
others are taken when the wall clock is at a multiple of the interval, so that
hosts line up. These times are the ticks, but each sample bears the time at
which it was really read. A tick that has passed, or
that comes less than half an interval after the last sample, is left out. Waits
and rates use the monotonic clock, so setting the time changes one wait by at most
half an interval. However, if the clock is set forward by more than the uptime, that
looks like a restart, and one sample then lacks its rates.

SIGTERM and SIGINT end it with one last sample, at most half a second later, and
the status is 0. If it is then stuck for 10 seconds, on a counter or on a pipe
that nobody reads, it exits 2.

Once a minute, and after each 60 samples, it tries absent sources again, and looks
for devices that have come or gone.

# A COMMAND

With a command, it runs that and samples only what the command and its
descendants use: at the start, after each interval, and at the end. This needs
neither root nor a cgroup. *rsets-counters*(7) defines these metrics, whose names
begin with command\_. What cannot be told from other processes' use is null.
Work that a daemon does for the command is not counted, so put *rsample* after
*srun*, and not before it.

The command keeps standard input and standard error. If the samples go to standard
output, the command's own output goes to standard error; with *-o* it stays where it
is. Signals are passed on, and *rsample* ends when the command does, with the same
status or signal. If samples cannot be written, the command still runs to its end,
and the status is 2.

The samples name no job. *--count*, *--sources*, *--set*, *--scope*, *--cgroup*,
*--adapter*, *--root*, *--job* and *--timeout* are refused.

# A FULL DISK

With *--append*, sampling goes on when the disk is full, or a quota or the limit on
a file's size is reached. There is
one warning. The samples wait in memory, and are written in order at the first
tick that finds room. When they take more than 8 MiB, every second one is dropped,
so that those left still span the whole time. If any sample was dropped, or is
still unwritten at the end, it says how many and exits 2.

# SOURCES

*rsets-counters*(7) defines each source's metrics, and says who may read it.

*cpu*, *frequency*
	Each thread's CPU time and clock frequency.

*load*
	The load averages.

*memory*
	The memory of the node and of each NUMA domain, and swap.

*net*, *disk*
	The traffic of each network interface and each whole disk.

*cgroup*
	The CPU time and memory of one cgroup, such as a job's.

*nfs*, *lustre*
	The traffic of each file system.

*infiniband*
	The traffic, state and errors of each of the host's ports.

*rapl*
	The energy of the processors, the memory and the node.

*hwmon*
	Temperatures and power.

*edac*, *pcie*
	The errors of memory and of PCIe devices.

*amdgpu*, *nvml*
	Each GPU's use, memory, power, temperature and errors.

*fabric*
	The counters of every switch port on the InfiniBand subnet. It is read only if
	*--sources* names it.

Files stay open between ticks, and memory does not grow. hwloc runs only at the
start, and only if *--set* or *--scope* needs the machine's topology.

# THE FABRIC

The source *fabric* asks the switches over the fabric itself, so one host
samples a whole subnet. It loads libibnetdisc, libibmad and libibumad, and needs
the right to use the umad devices in /dev/infiniband, which is usually root's.
Its queries use service level 0 and no management key, and do not follow a
redirection.

At most 32 queries are in flight, and one for each switch. A switch that leaves a
query unanswered twice, for 0.1 seconds each, is asked no more in that sample, and
its values are null. Each later sample tries up to eight such switches once, while
it reads the others.

It discovers the subnet at the start, and again in the background after each five
minutes or 300 samples. A switch that is silent at the start is left out until
then, with a warning, and the metric fabric_silent_switches is null instead of 0.
The libraries write their own messages to standard error.
Each discovery runs in a process of its own, and uses the port of the first one.

With *--set* it keeps to these ports, and the sampling host need not be in the set:

- every port of the switches that the set holds, found by their GUIDs;
- the switch ports that the set's nodes are cabled to;
- if there are several nodes, both ends of each link on a shortest path between
  them.

Switches and hosts have the names that the set's cables give them, and otherwise
those in their descriptions.

# OPTIONS

*--interval* _DURATION_
	Sample this often; 1 if only *--count* is given. 0 samples without a pause.

*--count* _N_
	Stop after N samples.

*--rates*
	Give each counter's growth per second in place of the counter. The first
	reading is not written, so every sample has rates.

*--sources* _LIST_
	Read only these sources, with commas between. One that is absent is an
	error. *-*_NAME_ leaves one out; a list of only such names starts from all
	but *fabric*.

*--list*
	Print each source, whether it is present, and what it reads. *fabric* is
	not looked for, and is marked "if-named".

*--set* _FILE_
	Sample only what the set holds of this host; - is standard input. Values of the
	whole node, such as its load, stay. Logical ids, as in a Flux R, are looked up
	in this machine's topology, as for *rbind*(1), and a bare host name means the
	whole host. Some sets give only a count of CPUs or GPUs, as that of
	*rdiscover --job* does. The count must then be all that the host has, or just
	as many as the caller is bound to. For the source *fabric*, see THE FABRIC.

*--scope* _TYPE_
	Roll values up to this type, such as core, numa, socket or node: by sum,
	or for frequencies, temperatures and utilisations by average.

*--cgroup* _PATH_
	Report the use of this cgroup, a path within the hierarchy, and not that
	of the caller's. Without it, a sample of a job has a cgroup only if the caller
	runs in one that is named for that job.

*--adapter* _NAME_[/_PORT_]
	Reach the fabric through this adapter, such as mlx5_1, and not through the
	first active port. A host on several subnets runs a sampler for each.

*--root* _DIR_
	Read the proc and sys folders that are recorded in DIR. *--set* and
	*--scope* take the topology from there too.

*--host* _NAME_
	The host's name, in the samples and in the set. By default SLURMD_NODENAME,
	else the recorded tree's name, else the short host name.

*--job* _ID_
	The job's name in the samples; an empty ID names none. By default the
	set's job, else the one that the Flux, Slurm, PBS or LSF environment names.

*--timeout* _DURATION_
	Give up discovery for *--set* or *--scope* after this long (20).

*--to* _FORMAT_
	Write this format, such as prometheus, influx or ldms. With *--count* and
	no *-o*, prometheus gives the last sample alone. influx holds rates, so for a
	single sample it implies *--rates*.

*--cluster-name* _NAME_
	With *--to influx*, the cluster that the samples belong to. The default is
	the value of SLURM_CLUSTER_NAME.

*-o*, *--output* _FILE_
	Replace FILE, atomically, when sampling ends. A name in .zst or .gz compresses,
	and up to 4 MiB of samples then wait in memory. In the prometheus format FILE
	is replaced at each tick, and a new FILE can be read by all, whatever the
	umask.

*--append*
	Add each sample to the output file when it is taken, under a lock. Rotate the
	file by renaming it.

*-z*, *--zstd*
	Compress the output.

*--encoding* _NAME_
	Read text in this encoding, as *iconv -l* names it. The default is UTF-8.

*-h*, *--help*
	Print this help.

*-V*, *--version*
	Print the version.

# EXIT STATUS

0 when done or stopped. 1 if the set holds nothing of this host or fabric, or
names what the machine lacks. 2 on bad usage, a failed write, a named source
that is absent, a machine or tree with no source at all, or a set whose count
does not say which CPUs or GPUs are meant. With a command the status is the
command's, or 126 or 127 if it cannot be run.

# EXAMPLES

```
rsample --rates --count 10 --scope node | rmetrics
rsample -- ./app input | rmetrics
rsample --sources fabric --interval 1 --count 60 | rmetrics --by resource
srun -l rsample --count 60 | rmetrics --by host
rdiscover --job >job.json; rsample --set job.json --interval 10
rsample --interval 10 --sources -disk,-hwmon -o samples.json.zst --append
rsample --interval 15 --to prometheus -o /var/lib/prometheus/node-exporter/rsets.prom
```

# SEE ALSO

*rsets-counters*(7), *rsets-monitoring*(7), *rmetrics*(1), *rannotate*(1),
*rset*(5); *rsets*(7) for the model and what all commands share.
