rsets-monitoring(7)

# NAME

rsets-monitoring - how rsets reads and writes the formats of Prometheus,
ClusterCockpit and LDMS

# DESCRIPTION

This page has the rules of the formats *prometheus*, *influx*, *clustercockpit*
and *ldms*. _monitoring.md_, in share/doc/rsets, shows how to use them.

# PROMETHEUS

This format is written, and is not read. *rmetrics*(1), *rusage*(1) and
*rstat*(1) describe the gauges of their own reports.

## Samples

The output has each host's latest sample. A sample replaces an older one of its
host that measures some of the same things. So each LDMS schema keeps its latest
row, and so does each job that samples only its own part of a host. Missing
values are left out. There are no timestamps, because node_exporter's textfile
collector refuses them, but *rsets_sample_time_seconds* gives each sample's
time.

A family's name is made of *rsets\_*, the metric and its unit. The units are
*\_bytes*, *\_seconds*, *\_joules*, *\_watts*, *\_hertz*, *\_celsius*,
*\_per_second*, *\_bytes_per_second* and *\_seconds_per_second*. A counter's
name ends in *\_total*. A metric whose name or unit breaks Prometheus's rules,
such as LDMS's Active(anon), goes in *rsets_other_value* or *rsets_other_total*,
with the labels *metric* and *unit*. These are the other labels:

*host*
	The host's name.

*jobid*
	The job, if there is one. The labels *job* and *instance* are Prometheus's own.

*type*
	The resource's type. The series of each type add up to the whole, so choose one
	type before you sum.

*name*
	The resource's number or name in the operating system.

*id*
	Its logical id. This stands in place of *name* in samples that are rolled up.

## An inventory

The output holds one set. A second set is an error, and so is *--append*; unite
several sets with *runion*(1) first.

*rsets_inventory_resources*
	How many resources the set holds, by *host* and *type*.

*rsets_inventory_bytes*
	The size of memory and other pools of bytes, by *host* and *type*.

*rsets_inventory_amount*
	The size of other pools, by *host*, *type* and *unit*.

*rsets_inventory_shared*
	1 for a rack or a switch, or the size of a shared pool such as a licence, by
	*type*, *name* and *unit*.

*rsets_inventory_info*
	Always 1, with the labels *host*, *type*, *attribute* and *value*.

The attributes that are written are *arch*, *available*, *driver*, *features*,
*firmware*, *model*, *partition*, *queue*, *state* and *vendor*, any attribute
of a node whose value is true, and *within* for what is directly above the node.
A list gives a series for each item. A node has the label *rank* if its name
does not identify it, and a job's set has *jobid*. A total that the set cannot
tell is left out.

# CLUSTERCOCKPIT

## Lines for the metric store

The format *influx* is written, and is not read. The cluster's name comes from
*--cluster-name*, or else from SLURM_CLUSTER_NAME.

- Counters are written as rates, so a host's first sample gives only its gauges.
- A node's value is the sum over its devices, without loopback. It is missing if
  a part is.
- Threads have the operating system's numbers. A logical id of a thread or a GPU
  is an error.
- The store finds a GPU only under the very id that the site's cluster.json has
  for it. With *--set cluster.json*, GPUs are written with those ids. If they
  are UUIDs or indexes, give the union of cluster.json and an inventory. Without
  *--set*, a GPU's id is its PCI address, in lower case and with a domain of
  eight digits, as in 00000000:3b:00.0.
- A metric that the next section does not list keeps its name, and has its base
  unit. Devices and file systems have the tags *stype* and *stype-id*. A name
  gets *rsets\_* in front if ClusterCockpit uses it for something else, or if it
  does not start with a letter.
- Times are whole seconds, so InfluxDB itself needs *precision=s*. The job is
  not written.
- A backslash or a control character in a name becomes an underscore.

## The names of metrics

Each entry gives ClusterCockpit's names, and then ours. The store does not
convert units, so the cluster's metricConfig must declare these units. The same
list ties the thresholds of *rmetrics*(1) to our metrics. For that purpose the
names in parentheses count too, and the unit may have any prefix.

*cpu_load* (*load_one*), *load_five*, *load_fifteen*
	These are our *load*, *load5* and *load15*. The scope is node.

*cpu_user*, *cpu_system*, *cpu_idle*, *cpu_iowait*, *cpu_steal*
	We use the same names. The unit is percent, and the scope hwthread.

*clock* (*cpufreq*)
	This is our *cpu_frequency*. The unit is MHz, and the scope hwthread.

*mem_used*, *mem_total*, *mem_free*, *mem_available*, *mem_cached*
	These are our *memory_used*, and so on. The unit is GB, and the scope node.

*cpu_power*, *mem_power*
	These are our *cpu_energy* and *dram_energy*. The unit is W, and the scope
	socket.

*ib_recv*, *ib_xmit* (also with *\_bw*)
	These are our *ib_received* and *ib_sent*. The unit is B/s, and the scope node.

*ib_bw* (*ib_total_bw*)
	This is the sum of the two directions. The unit is GB/s, and the scope node.

*ib_recv_pkts*, *ib_xmit_pkts* (also with *\_bw*)
	These are our *ib_packets_received* and *ib_packets_sent*. The unit is 1/s, and
	the scope node.

*net_bytes_in*, *net_bytes_out* (also with *\_bw*)
	These are our *net_received* and *net_sent*. The unit is B/s, and the scope
	node.

*net_bw*
	This is the sum of the two directions. The unit is MB/s, and the scope node.

*net_pkts_in*, *net_pkts_out* (also with *\_bw*)
	These are our *net_packets_received* and *net_packets_sent*. The unit is 1/s,
	and the scope node.

*lustre_read_bw*, *lustre_write_bw*
	These are our *lustre_read* and *lustre_written*. The unit is B/s, and the
	scope node.

*lustre_bw*
	This is the sum of the two directions. The unit is GB/s, and the scope node.

*acc_utilization* (*nv_util*)
	This is our *gpu_utilisation*. The unit is percent, and the scope accelerator.

*acc_mem_used* (*nv_fb_mem_used*)
	This is our *gpu_memory_used*. The unit is GB, and the scope accelerator.

*acc_power* (*nv_power_usage*)
	This is our *gpu_power*. The unit is W, and the scope accelerator.

*nv_temp*, *nv_sm_clock*
	These are our *gpu_temperature* and *gpu_frequency*. The units are degC and
	MHz, and the scope accelerator.

Our *cpu_user* includes nice time, and our *cpu_system* includes interrupts,
whereas cc-metric-collector counts those apart. Its *nfs4_read* and the like
count calls, so our bytes are not written under those names.

## Writing cluster.json

Like nodes form a subcluster, which describes the whole machine and gives
threads the operating system's numbers. The subcluster's name comes from the
template, or else from the nodes' attribute *subcluster*, or else is main,
main-2 and so on.

The file of *rconvert --template* may have *name*, *metricConfig* and
*subClusters*, and it overrides the set's attributes. A node takes the first
entry of *subClusters* whose *nodes* has it. An entry without *nodes* matches
the nodes whose subcluster has its name, and any node that has no subcluster. An
entry may give *name*, *processorType*, *flopRateScalar*, *flopRateSimd*,
*memoryBandwidth*, *metricConfig*, *footprint* and *energyFootprint*.

If one of the three rates is unknown, it is written as {} with a warning. The
schema accepts that, and *rvalidate*(1) does not. A unit that the schema lacks
is written empty, with a warning. The default metricConfig has *cpu_load*, whose
peak and normal are the node's cores, and *cpu_user*, whose peak and normal are
100. Both have a time step of 60 seconds, a caution at half of the peak, and an
alert at a quarter.

## Reading cluster.json

*name*, *metricConfig*
	These become the set's attributes *cluster* and *metricConfig*.

A subcluster's *name*
	It becomes the node attribute *subcluster*.

*flopRateScalar*, *flopRateSimd*, *memoryBandwidth*
	These become node attributes, which *rmetrics*(1) sums.

*processorType*
	It becomes the sockets' *model*.

An accelerator's *id*
	It is kept as it is spelt in *accelerator_id*, and an address is also kept in
	*pci*, as discovery spells it.

An accelerator's id may be a PCI address, a UUID or the runtime's index, and the
GPU is joined to an inventory's by that. So *runion fleet.json cluster.json* has
the site's ids. They are then written as the site spells them, and they serve to
find a job's *accelerators* in samples. A GPU without such an id is written as
its PCI address.

Each of these oddities is a warning, and *rvalidate*(1) reports it as a fault
with its place:

- A thread that most of the topology's lists lack is dropped.
- A thread that is in no core gets a core, numbered in the operating system's
  order.
- Counts that contradict the topology yield to the topology.
- A host that is in two subclusters goes to the smaller.
- A number of nodes without names gives nodes that are known by rank.

The node list *\** is no fault. It adds no nodes, and is written back.

# LDMS

The format *ldms* is the CSV of LDMS's store_csv.

## Reading

The columns of these samplers become our metrics:

*meminfo*
	*memory\_\** and *swap_used*, from kB.

*procstat*, *procstat2*
	*cpu\_\**, for the node and for each enabled thread. There are 100 ticks a
	second, unless *sc_clk_tck* says otherwise.

*loadavg*
	*load*, *load5* and *load15*. The values are in hundredths if the file's name
	starts with loadavgi.

*procnetdev*, *procnetdev2*
	*net\_\**.

*procdiskstats*
	*disk\_\**, from sectors of 512 bytes and from milliseconds.

*sysclassib*
	*ib\_\** and *link_errors*. Data is in words of 4 bytes.

- Other columns are gauges without a unit, under their own names. *NAME#DEVICE*
  is a value of that device.
- Text, and *component_id*, *app_id* and user data other than 0, are kept in the
  sample's key *ldms*.
- A *job_id* of 0 means no job. An empty cell is a missing value.
- Both *Time* and *Time_msec* are read. Arrays may be spread over columns or
  packed in one.
- The header may be quoted, and may change within a file. A file without one
  takes it from *NAME.HEADER* beside it, or *NAME.HEADER.EPOCH* for
  *NAME.EPOCH*. In a pipe, send the header first. *.KIND* files are skipped.
- Hosts and schemas may alternate: each has its own rates. A row that is older
  than the last of its host and schema gives no rate. Rates go on when *job_id*
  changes: a row's rate covers the time since the row before, whatever job that
  named.
- A row with more or fewer cells than its header is an error. A number that a
  spreadsheet has rounded, such as *1.23457E+11*, brings a warning.

## Writing

Each sample is a row, and a new header precedes it whenever the columns change.
A column is named *METRIC[KIND:UNIT]#RESOURCE*, so the file reads back with the
same values, units and kinds.

The columns *rsets.clock*, *rsets.span* and *rsets.partial* hold those keys of
the sample. In names, *%XX* stands for a byte that CSV or a spreadsheet would
read a meaning into. *component_id* and *app_id* are 0, and unknown keys of a
sample are lost.

# SEE ALSO

*rsample*(1), *rconvert*(1), *rmetrics*(1), *rsets-counters*(7)
