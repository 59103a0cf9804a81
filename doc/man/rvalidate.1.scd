rvalidate(1)

# NAME

rvalidate - check resource sets, jobs and samples

# SYNOPSIS

*rvalidate* [_OPTION_...] [_FILE_...]

# DESCRIPTION

Checks that each set has the right syntax, follows its schema and does not contradict
itself. It then makes the checks that the options ask for. Reports the faults, and is silent if there are none. In a damaged history,
it names each place, judges the records on both sides, and exits 2.

*--within* and *--disjoint* judge amounts as well as ids. A set is not within a
parent that has less of a type than the set counts. Sets are not disjoint if
their counts, added up for each node, exceed what _PARENT_ holds there, or the
machine that the sets themselves describe. So give *--within* too where they
describe none. Times play no part; choose the sets of one moment with
*rfilter at:*_TIME_. Counts of cores or GPUs do not say which ones are meant, so
even counts that fit may overlap. That is exit 2.

Without *--within*, a count that exceeds the set's own machine is a fault.

Jobs are checked too: for syntax, the job stream also against its schema, and for
figures that contradict each other, such as a start before the submission.
Samples are checked for syntax and schema.

A ClusterCockpit cluster.json is checked against a schema with the same rules
as ClusterCockpit's, and for what no schema sees: stray or repeated threads,
counts that contradict the topology, hosts in two subclusters, unreadable node
lists, unusable rates and thresholds, and unknown keys.

# CHECKING A BINDING

*--binding* takes the sets for the ranks of one job. Each slot is a rank, and so
is each node without slots. A finding names a rank by the label of *srun -l* or by
its slot, and else by its place in the input.

*overlapping cores*
	Two ranks hold the same hardware thread. Different threads of one core do
	not overlap.

*far GPU*, *far NIC*
	Another device is nearer to the rank's CPUs, and the job could have done better in
	one of these ways:

	- The nearer device has fewer ranks.
	- Two ranks would gain by trading devices.
	- Enough cores beside the far device are unused.

	Only the nearest of a rank's NICs counts. A NIC that is the nearest to the rank's
	GPU is never far, and management NICs are not judged.

	If all ranks see the same GPUs, nothing tells which rank uses which. A GPU is then
	far if it is no rank's nearest, while the ranks outnumber the GPUs that are.

*idle GPU*
	No rank holds it. A GPU that is unusable, or that cgroups hide from all
	the ranks, is not idle. Nor is another job's: under *rbind* or with
	*--bound*, *rdiscover* notes in the set's attribute _job\_gpus_ how many of
	the node's GPUs the job has, as *rbind --auto* or Slurm tells it.

*uneven GPUs*
	At least half of a host's ranks have no GPU, while one has several to itself.
	So a master without a GPU passes beside two or more workers, and so does any
	number of such ranks where the others have one GPU each.

Ranks may share GPUs and NICs. With *--within*, only the GPUs and cores of
_PARENT_ can be idle or unused. A task that gave no set, and a set without ids or without
its machine's description, make the status 2.

# CHECKING AGAINST AN EXPECTED SET

*--expect* compares each machine with the description that _SET_ has of it. Whole
machines are compared, whatever part of them a cgroup allows. Write _SET_ with *rdiscover --all* while the machine is
sound. A _SET_ of one node stands for any host, so parts are matched by PCI address
and file systems by mount point; names and serial numbers play no part.

These differences hurt jobs, and so are faults:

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

These are no faults: further memory, NICs, disks, accelerators and file systems; faster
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

# HEALTH

*--health* applies the built-in rules to sets from *rdiscover --health* or
*nvidia-smi -q*. With no file named and a terminal for standard input, it checks
this machine. A node whose health was not recorded is not checked. The rules
use no inventory, and so cannot notice that a part is gone. Give *--expect* as well for that.

These rules drain, because the fault hurts jobs:

*gpu not answering*, *gpu driver*, *device not answering*
	A driver hangs or cannot be reached, or has lost its card.

*gpu slowdown*
	The hardware has cut the clocks, as for heat or by the power brake.

*gpu ECC errors*, *memory errors*
	There was an uncorrected error since the driver's load, or since the boot.

*gpu row remap*, *gpu page retirement*, *gpu needs reset*, *gpu fabric*
	A remap has failed, a repair waits for a reset, or the fabric is not ready.
	A MIG slice whose card does not tell of remaps is judged by the other rules.

*gpu Xid*
	A recent Xid is one that calls for a reset. Those that applications cause
	(13, 31, 43 and 45) are no finding.

*mount not answering*, *tmp read-only*
	A fixed mount of a disk or a network file system hangs, or /tmp cannot be
	written. An automount and a user's mount only warn.

These only warn: *other mount not answering*, *system disk full*,
*gpu without driver*, *gpu unusable*, *gpu hot*, *gpu memory worn*, *gpu minor Xid*,
*gpu NVLinks down*, *gpu InfoROM*, *gpu persistence mode*, *stray processes*,
*InfiniBand down*, *InfiniBand port stuck*, *InfiniBand slow*, *link flaps*,
*PCIe link narrow*, *PCIe errors*, *memory errors corrected*,
*file system nearly full* and *clock*. An idle GPU's lower PCIe generation, a
spare port and a busy node are no findings.

The rules, with their limits, are installed as _share/rsets/rules/health.yaml_.
That is a copy to read; editing it changes nothing.

# RULES

A rules file is a YAML list. Its schema is _share/rsets/schemas/rules.schema.json_.

```
- name: scratch has room
  hosts: gpu[01-64]
  each: filesystem:/scratch
  must: free>10G
- name: munge runs
  must: services=munged
- name: clock
  severity: off
```

*name*
	Starts each finding, so keep it short.

*hosts*
	A host list, with no patterns. The default is all. A name without a domain
	stands for that name in any domain. A host that is listed but for letter
	case or leading zeros, as gpu1 is for gpu01, is "not checked".

*each*
	A query, as in *rsets*(7), for the parts that must all pass. They are the
	topmost resources that it is true of. The default is the node. If the query selects
	nothing on a node, the rule fails there.

*any*
	In place of *each*, a query for parts of which one must pass.

*must*
	The query that must be true of the part.

*severity*
	*drain*, which is the default, *warn* or *off*.

*optional*
	If *true*, a node that lacks the parts is passed over, and so is a part that
	lacks the attribute. The built-in rules have this.

A query in a rule is true, false or unknown. A test is unknown if the value is
null, is absent, or cannot be compared, as a word cannot with a number. *not* of
unknown is unknown; *and* is false if any term is, and *or* is true if any term
is. In *each*, an absent attribute just does not match. An unknown result is
"not checked", and neither a pass nor a failure. So is a test of a type that the
source could not see, such as a file system in the output of *nvidia-smi*.

In a rule, *=* ignores letter case, which *~* does not, and *has.gpu* counts
cards, however they are partitioned. *fstype=ext4,xfs* means either one, as does
such a list for the other attributes of discovery that are a single word. For
any other attribute it is refused, since *services=munged,slurmd* could mean
both or either.

A rule replaces the built-in rule, or an earlier file's, of the same name. With
*hosts* it does so on those hosts alone. A rule without *must* keeps the earlier
one's queries and sets its severity. Rules of one file may share a name if they
share no host.

A faulty file is exit 2 with the line, and nothing is judged. That includes a
near miss of a key, a type or an attribute, a number that lacks its unit, and a
flag such as *writable* without *=true* or *=false*. An empty file is
no rules.

In the labelled output of *pdsh* or *srun*, a host whose output is cut, or that
gave only an error message, is "not checked", under rules as under *--expect*.
The others are judged.

# FINDINGS

Each finding is a line on standard error, said once for all hosts that have it.
Failures that drain come first, so the first line of exit 1 serves as a reason
for Slurm. Then come the lines "not checked: ..." and "warning: ...".

```
rvalidate: scratch has room: free 2G found, >10G expected (/scratch) on gpu[07,12]
```

With *--json* each finding is an object on standard output, with *rule* (null
for those of other checks), *severity*, *outcome* (failed or unchecked),
*message*, *hosts*, any *ranks* of nameless nodes, and the count of *nodes*.

*--to prometheus* writes three gauges. *rsets_validate_status* is the exit
status. *rsets_rule_nodes* counts the nodes for each rule and outcome (passed,
unchecked or failed). *rsets_rule_finding* is 1 for each host with a finding.

# OPTIONS

*--schema* _FILE_
	Check against this JSON Schema, in place of the shipped ones.

*--hardware*
	This machine has the set's part for this host.

*--within* _PARENT_
	Each set is a subset of PARENT.

*--disjoint*
	No two sets overlap, and what they count fits together.

*--binding*
	The sets are ranks with their own cores and near, busy devices.

*--expect* _SET_
	Each machine has what SET gives that host, in working order.

*--health*
	Each node passes the built-in rules of health.

*--rules* _FILE_
	Each node passes the rules in FILE; may be repeated. Without *--health* only
	these apply, and the set need not have health. *rsets-limits*(7) gives the most
	that the files may have.

*--check-rules*
	Only look for faults in the files of --rules. No input is needed. If an
	attribute of the site's own is taken for a typo, give a set that has it as
	_FILE_.

*--json*
	Print an object for each finding.

*--to* _FORMAT_
	Write the findings as json or prometheus.

*-o*, *--output* _FILE_
	With --json or --to, replace FILE atomically, also if a check fails or a
	rules file is faulty.

*--append*, *-z*, *--zstd*
	Add to that file; compress the output.

*--tolerance* _TYPE_=_AMOUNT_
	Accept this much difference (memory=1%). The speeds *pci_speed*, *rate* and
	*bandwidth*, and *pci_width*, take one too.

*--allow-extra*
	With --expect, accept further CPUs, NUMA domains and GPUs too.

*--timeout* _DURATION_
	With --hardware, give up after this long (20).

*--match* _KEY_
	Match nodes by host alone, or by rank alone.

*--from* _FORMAT_
	Read this format, whatever the content looks like.

*--fields* _LIST_
	The columns of *sacct* output that has no header.

*--allow-empty*
	Take an input of zero bytes for the empty set.

*--node-name-map* _FILE_
	Name the devices of a fabric by their GUIDs; see *rset*(5).

*--map* _LIST_, *--date-order* _ORDER_, *--decimal* _SIGN_
	Say how to read a table's columns, dates and numbers; see *rsets-formats*(7).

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
end of a text that may be cut off; see *rsets-formats*(7).

A drain rule that fails is 1. One that could not be checked is 2, unless another
check fails. A warn rule never changes the status.

# EXAMPLES

```
rvalidate fleet.json
rdiscover | rvalidate --expect gold.json
rdiscover --health | rvalidate --health --rules site.yaml
rvalidate --disjoint --within fleet.json jobs.json
```

# SEE ALSO

*rsets*(7) for the model, queries and what all commands share; *rset*(5) and
*rsets-formats*(7) for the formats.
