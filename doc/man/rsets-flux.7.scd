rsets-flux(7)

# NAME

rsets-flux - how rsets reads and writes Flux's R, graphs and TreePools, and reads its
jobs

# DESCRIPTION

Flux describes resources in an R, whose *scheduling* key may hold a graph or a TreePool.
*rdiscover*(1) has the rules of *--ask* and *--job*, and _flux.md_ shows the usual work.

# R

The format *flux* is R version 1 (RFC 20), and is known by its *execution* key. A plain
R is read as nodes without a shape, and a property as a node's attribute that is true.

A *scheduling* key that is a TreePool or Fluxion's graph gives the nodes their shapes.
*R_lite* alone says which nodes there are, their ranks and properties, and which cores
and GPUs are held. Any other writer's key is kept unread by plain *rconvert*, and other
commands drop it with a warning.

Flux hands its GPU ids to the vendor's runtime, so a node from an R carries
*"gpu_numbering":"runtime"*. When it is combined with a description of the machine, each
id finds the GPU with that *runtime_index*. An R is written with those indexes, and
without GPUs that have no driver. If a description has no *runtime_index*, its own ids
are used.

## Writing an R

Writing keeps ranks, hosts, cores, GPUs, times and true attributes. It loses the
topology, memory, other devices, nodes without cores or GPUs, edges, what each slot
holds, the job and all other attributes. *--to flux* writes neither a TreePool nor a
graph; *--to treepool* and *--to flux-jgf* do.

A set without ranks is numbered from 0. It is an error if only some nodes have ranks or
names, or if their ids are not known. For cores that are partly held, see
*--partial-cores* in *rconvert*(1).

If a set has slots, as one from *ralloc* does, their number is written as *nslots*. A
set with slots or a job is written as a job's R, which leaves out the properties that
are local to an instance (*+name*).

# FLUXION'S GRAPH

Flux's scheduler, Fluxion, describes resources as a graph in JGF (RFC 40). The format
*jgf* is the bare graph, and *flux-jgf* is an R that has it as its *scheduling* key. In
an R, nodes are matched by host name, or by rank if the R has no names. The graph gives
pools, edges and the resources above the nodes, all held as it lists them.

## Reading a graph

rsets reads all of Fluxion's forms: the oldest, whose edges have a *name* object; the
one with every field spelt out; the current one, which leaves defaults out; and the
shorthand. Vertices may come in any order. A vertex that no containment edge reaches is
placed by its path.

- A *node* becomes a host, with its rank. So does a *storage_node*, which gets the
  attribute *node_type*.
- A host without children is held whole if it is exclusive, and is then known only by
  name. Otherwise it is held alone, with nothing beneath it.
- A vertex in a host becomes a resource with the same *id*. If a type's ids repeat or
  are missing in a host, that type is numbered from 0 along the tree.
- Any other vertex becomes a shared resource. If a name repeats within a type, it gets
  as much of its path as tells it apart, as in *rack0/ssd0*.
- A root *cluster0* with no properties or other edges is the default root, and is
  dropped.
- A vertex with *size* and *unit* is a pool. Memory is converted to bytes; *GB* is 10^9
  bytes, and is assumed where there is no unit.
- *properties* become attributes, and an empty value is *true*. Those called *name*,
  *size* or *unit* get a prefix, as in *property.name*.
- An edge of a subsystem other than containment gets that subsystem as its type.

A vertex with *status* 1 gets the attribute *status* with the value *down*. It is still
held, and *rfilter 'not status=down'* drops it. All that is in or under it is
unavailable: *rls* marks it, *rmetrics* does not count it as free, and *ralloc* passes
over it. A node that is taken whole keeps its parts that are down.

A graph may describe only a job's share of each machine, so its shapes have the detail
*part*. *basename*, *uniq_id* and *uuid* are not kept, nor is *exclusive* on other
vertices. A name is qualified only where it repeats in that graph, so the same SSD can
be *ssd0* in a one-rack job and *rack0/ssd0* in the cluster.

Reading stops at the first fault and gives its line and column: a containment cycle, an
edge to a vertex that is not listed, a vertex with two parents, a repeated vertex or
rank, a node in a node.

## Writing a graph

The output has the current form and lists what the set holds. Hosts need names. If none
has a rank, they are numbered from 0. A set without a single cluster at its top gets the
root *cluster0*. A core is written whole or not at all, as *--partial-cores* says.
Memory is given in the largest of GiB, GB, MiB, MB, KiB and B that divides it. A whole
host known only by name is written in shorthand; an R cannot hold one.

RFC 40 has no field for some things. A qualified name goes into *full_name* in the
vertex's metadata. An edge's attributes go into *metadata.attrs*, its name into *label*,
and an undirected edge has *"directed": false*. A second container, such as a switch
beside a rack, becomes an edge of the subsystem *within*.

A write loses what is not held, OS indexes, counts without ids, slots, the job, the
set's own attributes, edges with more than two ends or of the types *containment* and
*within*, and attributes that are *false* or *null*. Other values come back as strings,
except that *true* and the empty string both come back as *true*. A partly held pool
becomes a smaller pool. *jgf* also loses the times, and *flux-jgf* the nodes without
cores or GPUs.

# TREEPOOL

A TreePool (RFC 49) says how the cores, GPUs and memory of each node fall into sockets,
NUMA domains and the like. It is known by its *writer*.

## Reading a TreePool

In an R, the nodes are those of *R_lite*, and are matched to the key by rank. The value
may also stand alone, or as *{"scheduling": ...}*. There is then a node for every rank
of the key, which has no host name and holds everything. Each entry below names
something in *topo*, and says what it becomes in the set.

*socket*, *numa*, or a site's own name
	Containers of that type, numbered from 0 in the order of the file.

*cores*, *gpus*
	*core* and *gpu* with these ids; cores have no threads.

*memory*
	A *memory* pool in that domain, in bytes.

*storage*
	A *storage* pool for each entry, in bytes, named by its path.

- TreePool gives a domain's capacity of memory and storage, but not a job's share. So an
  R holds a pool only if it holds all the cores of that domain. An inventory then holds
  all of its memory, and jobs that share a node stay disjoint. A domain without cores
  follows the one above it.
- A rank that the key lacks is read as in a plain R. A core or GPU that *R_lite* holds and
  *topo* lacks lies directly under the node.
- A TreePool that stands alone describes whole machines, so it cannot be combined with a
  topology that has other totals of cores or GPUs. One in an R may describe a part.
- A name that is not a type becomes one (*CCD* is *ccd*). The attribute *treepool_key*
  keeps the spelling for writing.
- A domain may repeat the ids of the domains within it. An id in two domains that do not
  nest, or a rank in two entries, is an error.

## Writing a TreePool

*R_lite* says what is held. *topo* is the whole of each node, whatever is held of it,
and nodes with the same *topo* share an entry. Ranks in the key are those of the R, so
*rconvert --rerank --to treepool* prepares one for a child instance.

Of a discovered topology, *topo* gets the sockets, dies, groups and NUMA domains, and no
caches or threads. Of any other shape it gets every container. A node with no shape, as
after *--remap*, gives the cores and GPUs that it holds, without domains.

Memory is each domain's total, rounded down to GiB. A named *storage* pool is given in
the largest unit that is exact, up to TiB. Memory under 1 GiB and storage without
capacity are left out. Everything else that *--to flux* loses is lost here too.

# JOBS

The format *flux-jobs* follows the rules for jobs in JSON in *rsets-formats*(7). The id
is *jobid*, or else the exact digits of *id*. A job ends at *t_cleanup*, *duration* is
its limit, *queue* its partition, and *bank* or *project* its account. The jobs that
*flux jobs --recursive* nests ran on their parent's resources, so they are counted as
parts and left out.

# SEE ALSO

*rconvert*(1), *rdiscover*(1), *rsets-formats*(7), *rsets*(7)
