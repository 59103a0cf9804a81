rvalidate(1)

# NAME

rvalidate - check resource sets, jobs and samples

# SYNOPSIS

*rvalidate* [_OPTION_...] [_FILE_...]

# DESCRIPTION

Checks the syntax, schema and sense of each set, then whatever the options
ask. Reports the faults, and is silent if there are none. In a damaged history,
it names each place, judges the records on both sides, and exits 2.

*--within* and *--disjoint* judge amounts as well as ids. A set is not within a
parent that has less of a type than the set counts. Sets are not disjoint if
their counts, added up for each node, exceed what _PARENT_ holds there, or the
machine that the sets themselves describe. So give *--within* too where they
describe none. Times play no part; choose the sets of one moment with
*rfilter at:*_TIME_. Counts of cores or GPUs that fit may still be the same
ones, which is exit 2.

Without *--within*, a count that exceeds the set's own machine is a fault.

Jobs are checked too: for syntax, the job stream also against its schema, and for
figures that contradict each other, such as a start before the submission.
Samples are checked for syntax and schema.

A ClusterCockpit cluster.json is checked against a schema with the same rules
as ClusterCockpit's, and for what no schema sees: stray or repeated threads,
counts that contradict the topology, hosts in two subclusters, unreadable node
lists, unusable rates and thresholds, and unknown keys.

# WHAT --EXPECT FAILS

*--expect* holds each machine to the description that _SET_ has of it, whatever
a cgroup holds of either. Write _SET_ with *rdiscover --all* while the machine is
sound. A _SET_ of one node stands for any host, so parts meet by PCI address
and file systems by mount point; names and serial numbers play no part.

It fails what hurts jobs:

- a lost core, GPU, accelerator, NIC, NVSwitch or disk, and lost memory. GPUs
  are counted by the card;
- a part at another address or socket, or of another model;
- a part without its driver, and a GPU that its library does not list or that
  has fallen off the bus;
- a disk that has lost over 1% of its size, if its controller has no other;
- a NIC with fewer active ports or a lower *rate*;
- a narrower or slower PCIe link, anywhere between the part and its root port;
- a lost tile, and a lost or slower link between GPUs;
- a file system that is gone or has turned read-only, unless it is an automount;
- further CPUs, NUMA domains or GPUs, which shift the ids that a scheduler
  uses. *--allow-extra* accepts these.

Each is judged against _SET_. A port that was down, a card that had no driver
and a file system that was read-only when _SET_ was written are no faults.

It passes further memory, NICs, disks, accelerators and file systems; faster
links; virtual functions and media; an idle GPU's lower PCIe generation; other
firmware or drivers; swapped parts; and a new partitioning by MIG or AMD's
modes. *rcompare*(1) reports most of these.

A GPU that is hidden from the process that discovered it, as by a job's device
cgroup, counts as present. Its health is unknown, so the status is 2 unless
something else is faulty. What a source never tells, such as ports and mounts
in hwloc's XML, is not judged.

A _SET_ from release 0.1.0 serves too. The console video and virtual devices
that it lists are not missed. It does not tell of accelerators, of read-only
mounts or of the PCIe links above a part's own, so write it again to have those
checked.

# OPTIONS

*--schema* _FILE_
	Check against this JSON Schema, in place of the shipped ones.

*--hardware*
	This machine has the set's part for this host.

*--within* _PARENT_
	Each set is a subset of PARENT.

*--disjoint*
	No two sets overlap, and what they count fits together.

*--expect* _SET_
	Each machine has what SET gives that host, in working order.

*--tolerance* _TYPE_=_AMOUNT_
	Accept this much difference (memory=1%). The speeds *pci_speed*, *rate* and
	*bandwidth*, and *pci_width*, take one too.

*--allow-extra*
	With --expect, accept further CPUs, NUMA domains and GPUs too.

*--timeout* _DURATION_
	With --hardware, give up after this long (20).

*--match* _KEY_
	Let nodes meet by host alone, or by rank alone.

*--from* _FORMAT_
	Read this format, whatever the content looks like.

*--fields* _LIST_
	The columns of *sacct* output that has no header.

*--allow-empty*
	Take an input of zero bytes for the empty set.

*--map* _LIST_, *--date-order* _ORDER_, *--decimal* _SIGN_
	Say how to read a table's columns, dates and numbers; see *rsets*(7).

*--encoding* _NAME_
	Read text in this encoding, as *iconv -l* names it. The default is UTF-8.

*--max-size* _SIZE_
	The most bytes that one set may take (1G).

*-h*, *--help*
	Print this help.

*-V*, *--version*
	Print the version.

# EXIT STATUS

0 if every check passes. 1 if a document is faulty or a check fails. 2 if it
could not tell: bad usage, no input, cut-off input or a time-out. Drain a node
on 1 alone. A text in no known format is 2, and so is a finding that rests on the
end of a text that may be cut off; see _saved-files.md_.

# EXAMPLES

```
rvalidate fleet.json
rdiscover | rvalidate --expect gold.json
rvalidate --disjoint --within fleet.json jobs.json
```

# SEE ALSO

*rsets*(7) for the model, queries and what all commands share; *rset*(5) for
the formats.
