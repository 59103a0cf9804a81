rcompare(1)

# NAME

rcompare - say what hardware changed, or which nodes are odd

# SYNOPSIS

*rcompare* [_OPTION_...] _OLD_ [_NEW_]

*rcompare* *--outliers* [_OPTION_...] [_SET_]

# DESCRIPTION

Prints a line for each finding, with the hosts that it is true of, and nothing
when all is well. _NEW_ and _SET_ default to standard input. A file with
several sets counts as their union.

Between _OLD_ and _NEW_, nodes are matched by host name, devices by PCI address and
CPUs by OS index. The findings are:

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

Whole machines are compared, whatever is held of them. A value that only one
side has is no finding, since root sees more than a user does. Nor is the
memory that a scheduler leaves out for a node that is down, or what a hidden
GPU does not show.

A snapshot from release 0.1.0 lists console video and virtual devices, and lacks
accelerators, most partitions and the PCIe links above a part's own. None of
that is a finding beside a later snapshot.

# OUTLIERS

Peers are nodes of one product whose names differ only in their digits. A node
is odd if, among the 16 peers on each side of it in name order, another build
is three times as common as its own; a lone node is odd beside two like ones.
It is reported against the most similar such build. Nodes with more cores, or
with fewer cores of another processor, are taken for other models, and are not reported. So are two or
more nearby nodes that have more than the others and lack nothing.

A run of like nodes, such as a chassis or a rack, is reported however long it is
if it has the processor of a build beside it, lacks something, and has nothing
more. It needs enough complete peers to be judged by. How many depends on what it
lacks, and on whether complete nodes come both before and after it:

- Some of its GPUs, or less than a fifth of its memory: as many as lack it, or
  eight if they are on both sides.
- Some of its cores, NICs or disks: three times as many, or as many if they are
  on both sides.
- All GPUs, all NICs or all disks, or from a fifth to under half of the memory:
  three times as many, or twice as many if they are on both sides.
- What other models often lack, such as half the memory or a socket: twice as
  many, and on both sides.

A run that lacks two things of the last two kinds is taken for another model of
machine, and is not reported.

A node whose name has fewer than two peers is compared with the machines that
have its product and processor. It is reported for what it lacks, unless that is
all devices of a type, as with a login node that has no GPUs. If there are no such
machines, it is passed over. Under *--by*, nodes are compared only with the peers that it gives.

A firmware, driver or link speed is odd if two thirds of the like parts of all
peers agree on another.

Where the set has facts of health, as from *nvidia-smi -q*, a narrow link is odd
in the same way. So is a GPU that does not answer, is slowed by hardware, needs a
reset, has failed to join its fabric or to remap a row, or has a remap or a page
retirement pending. These are reported unless all peers have the same trouble.
A node on which nvidia-smi failed is always reported. Temperatures and counters
are not compared.

# FABRICS

A fabric from *ibnetdiscover* or *iblinkinfo* may stand alone or be united with
an inventory. Beside a fabric that stands alone, only fabrics are compared.
Switches and adapters are matched by GUID, so names and LIDs may change. The findings are:

- a missing or extra cable, with the device and port at both ends;
- a moved cable: an adapter is in another port, or a cable between switches has
  kept only one end;
- a slower, narrower, faster or wider cable;
- a swapped switch or adapter: a new GUID has the name of one that is gone, or
  most of its cables;
- a missing or extra switch, which stands for all of its cables.

A discovery leaves out a switch that does not answer, and all behind it. So a
switch that has vanished is a doubt, which is named on standard error and is no
finding, unless each port that led
to it has another cable or is down. Only *iblinkinfo* shows that a port is down.
A comparison with an excerpt always has a doubt.

With *--outliers*, a cable is never expected to be faster than the fastest one
at each of its switches. Within that bound, these are odd:

- A cable between switches, if at least half of the cables beside it, or of
  either switch's cables to switches, are faster.
- A host's cable, if as many of its 8 peers on each side are faster as have its
  rate. Peers have the same device name, in hosts whose names differ only in their
  digits. Three in a row at one rate are an older model, unless they have one lane.
- The cable of a host with fewer than two peers, if it has one lane, or if it
  alone on its switch has less than half the usual rate.
- A leaf with fewer uplinks than is commonest among the leaves that have as many
  ports and reach the same spines at the same rate. Half as many or fewer are taken to be
  intended if three leaves have that number, or if its hosts are fewer in proportion.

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

0 if there is no finding. 1 if there is one. 2 on bad usage or unreadable
input, and if there is no finding but something could not be compared: a
topology with a bare host name or a Flux R, a type that discovery could not
see, or a set in which no node has two peers. Standard error says what.

A difference that could come from a file's being cut off is such a doubt, and no
finding; see *rsets-formats*(7).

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
