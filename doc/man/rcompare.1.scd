rcompare(1)

# NAME

rcompare - say what hardware changed, or which nodes are odd

# SYNOPSIS

*rcompare* [_OPTION_...] _OLD_ [_NEW_]

*rcompare* *--outliers* [_OPTION_...] [_SET_]

# DESCRIPTION

rcompare prints a line for each finding, with the hosts that it applies to, and nothing
when all is well. _NEW_ and _SET_ default to standard input. A file with several sets
counts as their union.

Between _OLD_ and _NEW_, it matches nodes by host name, devices by PCI address and CPUs
by OS index. The findings are:

- lost and new nodes, and nodes that moved to another switch or rack;
- missing, extra and rearranged cores, memory, GPUs, accelerators, NICs and
  disks. GPUs are counted by the card;
- repartitioned cards: another number of MIG slices or AMD partitions, or other
  MIG profiles;
- GPUs that their driver has lost, and ports and NVLinks that are down;
- slower and faster links: *pci_speed*, *pci_width*, a NIC's *rate*, and the
  *bandwidth* of nvlink, xgmi and xelink edges;
- another *firmware*, *bios*, *board*, *driver* or *driver_version*;
- swapped parts: another *serial*, *uuid*, *guid* or *address* in one place.

rcompare compares whole machines, whatever part of them the sets hold. It ignores a
value that only one side has, since root sees more than a user does. It also ignores the
unreported memory of a node that is down, and what a hidden GPU does not show.

A snapshot from release 0.1.0 lists console video and virtual devices, and lacks
accelerators, most partitions and the PCIe links above a part's own. rcompare ignores
these differences from a later snapshot.

# OUTLIERS

A node's _peers_ are the nodes of the same product whose names differ only in their
digits, unless *--by* chooses others. Nodes with the same hardware have the same
_build_.

## A few odd nodes

Nodes are bought in batches and named in order, so rcompare looks at the 16 peers on
each side of a node. The node is odd if another build is three times as common there as
its own. If no other node there has its build, two peers that agree are enough. The
report compares it with the most similar such build.

This rule takes the following for other models, and does not report them:

- a node with more cores, or with fewer cores of another processor;
- two or more nearby nodes that have extra parts and lack nothing;
- three like nodes in a row, or eight if one other build surrounds them.

## A whole chassis or rack

A chassis or rack can fail as one. So rcompare also reports a run of like nodes, however
long, that has the processor of a build beside it, lacks some of its parts and has none
extra.

The more a loss looks like a smaller model, the more complete peers it takes. The table
gives their number, which is at least three, where N nodes lack the part. The last
column applies if complete nodes come both before and after the run.

```
The run lacks                      One side  Both sides
some GPUs, or under 20% of memory  N         N, or 8
some cores, NICs or disks          3N        N
20% to 45% of memory               3N        2N
all GPUs, NICs or disks            3N        2N
over 45% of memory, or a socket    never     2N
```

A run with two losses from the last three rows counts as another model. In a scheduler's
record, a run that lacks half of its GPUs or more belongs in the last row, since nothing
there shows that the cards are the same.

## Nodes without peers

Without *--by*, a node with fewer than two peers is compared with any machines that have
its product and processor. rcompare reports what it lacks, unless that is all devices of
a type, as with a login node without GPUs.

## Firmware, links and health

A firmware, driver or link speed is odd if two thirds of the peers' like parts agree on
another.

If the set records health, as *nvidia-smi -q* does, the same rule finds narrow links.
rcompare then also reports these GPUs, unless every peer has the same trouble:

- one that does not answer, is slowed by hardware, or needs a reset;
- one that failed to join its fabric or to remap a row;
- one with a remap or a page retirement pending.

A node on which nvidia-smi failed is always reported. Temperatures and counters are not
compared.

# FABRICS

A fabric from *ibnetdiscover* or *iblinkinfo* may stand alone or be united with an
inventory. If either input is only a fabric, the nodes are not compared. Switches and
adapters are matched by GUID, so names and LIDs may change. The findings are:

- a missing or extra cable, with the device and port at both ends;
- a moved cable: an adapter is in another port, or a cable between switches has kept
  only one end;
- a slower, narrower, faster or wider cable;
- a swapped switch or adapter: a new GUID has the name of one that is gone, or most of
  its cables;
- a missing or extra switch, which stands for all of its cables.

A discovery leaves out a switch that does not answer, and all behind it. So a switch
counts as missing only if each port that led to it is down or has another cable. Only
*iblinkinfo* shows that a port is down. Otherwise rcompare cannot tell, and names the
switch on standard error. It gives such a doubt for any excerpt of a fabric too.

## Odd cables

*--outliers* never expects a cable to be faster than the fastest at each of its
switches. Within that bound, it reports:

A cable between switches
	It is odd if at least half of the cables parallel to it are faster, or half of
	either switch's cables to other switches.

A host's cable
	Its peers have the same device name, in hosts whose names differ only in their
	digits. It is odd if, of 8 peers on each side, more are faster than have its rate.
	Three in a row at one rate count as an older model, unless they have one lane.

A host's cable with fewer than two peers
	It is odd if it has one lane, or if it alone on its switch has less than half the
	usual rate.

A leaf switch
	Its peers have as many ports, and reach the same spines at the same rate. It is odd
	if it has fewer uplinks than is commonest among them. Half as many or fewer count as
	planned if three leaves have that number, or if the leaf has proportionally fewer
	hosts.

# OPTIONS

*--outliers*
	Find the nodes and cables of one set that differ from their peers.

*--by* _KEY_
	With --outliers, peers are nodes with one value of this attribute, such
	as *partition* or *features*, whatever their names and products.

*--tolerance* _TYPE_=_AMOUNT_
	Accept this much difference: a percentage, an amount such as 8G or 500W, or a
	plain number, which is in the unit of what is expected. Memory has 1% unless
	it is given another. The speeds *pci_speed*, *rate* and *bandwidth* take one
	too. May be repeated.

*--state*
	Also report what changes in normal use: node attributes (a scheduler's state and reason,
	stamps), what is held, and which file systems are mounted or read-only.

*--json*
	Print an object a line, with *kind*, *type*, *message*, *hosts*, *nodes*
	(their number) and, for nameless nodes, *ranks*. The kinds are missing,
	extra, moved, changed, swapped, slower, faster, down, repartitioned and state.
	In a fabric, *found* and *expected* are each a switch (*type*, *name*,
	*guid*) or a cable (*rate* and two *ends*, which also have *port* and, at an
	adapter, *host*). For a leaf with too few uplinks, both have *uplinks*.

*--from* _FORMAT_
	Read this format, whatever the content looks like.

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

0 if there is no finding, and 1 if there is one. 2 on bad usage or unreadable input.

The status is also 2 if there is no finding but a doubt, which standard error names.
These are doubts:

- A topology is compared with a bare host name or a Flux R.
- Discovery could not see a type.
- No node has two peers.
- A difference could come from a file that is cut off; see *rsets-formats*(7).

# EXAMPLES

```
rcompare yesterday.json.zst fleet.json.zst
rdiscover --all | rcompare before-repair.json
ibnetdiscover | rcompare yesterday.json
pbsnodes -a | rcompare --outliers
```

# SEE ALSO

*rvalidate*(1) to check a machine against a template; *rsets*(7) for the model
and what all commands share.
