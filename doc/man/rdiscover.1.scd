rdiscover(1)

# NAME

rdiscover - describe a machine as a resource set

# SYNOPSIS

*rdiscover* [_OPTION_...]

# DESCRIPTION

Writes one set with the sockets, NUMA domains, caches, cores, memory and
devices of this machine, or of the one that *-i* names.

The set describes the whole machine and holds what the cgroup allows, so a
core has the same id inside a job and outside it. The node is named by
*--hosts*, else by SLURMD\_NODENAME, else by the recorded or own short host
name.

Local and network file systems come from the mount table, or from
_proc/mounts_ in a sysfs dump. No mount point is touched, so a dead one cannot
block.

# OPTIONS

*-i*, *--input* _SOURCE_
	An hwloc XML file, a sysfs dump or a synthetic description.

*--hosts* _LIST_
	Name the result: one like node for each host.

*--all*
	Hold everything, also what the cgroup hides.

*--bound*
	Hold only the caller's CPU affinity and visible GPUs.

*--job*
	Describe the present Slurm, PBS, LSF or Flux job.

*--stamp*
	Add the time and software versions.

*--timeout* _SECONDS_
	Give up after this long (20); 0 waits for ever.

*--to* _FORMAT_
	Write this format; *rconvert*(1) lists them.

*--dialect* _TOOL_
	Fold host lists for flux, slurm, clustershell or clustercockpit.

*-o*, *--output* _FILE_
	Replace FILE, atomically; a name in .zst compresses.

*--append*
	Add to the -o file, under a lock.

*-z*, *--zstd*
	Compress the output.

*-e*, *--exit-status*
	Exit 1 if the result is empty.

*-v*, *--verbose*
	Say what the output format cannot hold.

*-h*, *--help*
	Print this help.

*-V*, *--version*
	Print the version.

# EXIT STATUS

0 on success. 1 if the result is empty under *-e*. 2 on bad usage, an
unreadable source, a time-out or a failed write.

# EXAMPLES

```
rdiscover | rls --tree
rdiscover -i node.xml --hosts 'n[001-128]' -o fleet.json
rdiscover -i 'pack:2 [numa] core:8 pu:2' | rls
```

# SEE ALSO

*rsets*(7) for the model, queries and what all commands share; *rset*(5) for
the formats.
