rsets-counters(7)

# NAME

rsets-counters - the metrics that rsample reads

# DESCRIPTION

This page defines every metric of *rsample*(1), source by source. A metric's
unit follows its name in parentheses.

A counter only grows, and its rate is its growth per second. A gauge is a level.
A value that cannot be read, or is malformed, is null, and the other values are
kept. A sum that has a null part is null.

Some parts of a machine lack a counter: its file is absent or reads N/A, or the
driver says that it does not support the value. Such a part is left out of the
metric, so that the other parts still have a sum. A part that has given a value
once is never left out. It is null instead, so that the sum does not seem to
drop. If no part has the counter, all are null.

Anyone may read a source, except for these:

*lustre*
	Usually only root may read it, where its files are in /sys/kernel/debug.

*rapl*
	Since Linux 5.10 only root may read it. For others it is absent, without a
	message. Anyone may read Cray's meters.

*nvml*
	It needs the right to open */dev/nvidia\**. GPUs that a job's cgroup denies are
	left out.

*fabric*
	See THE FABRIC in *rsample*(1).

# SOURCES

## cpu

There are counters for each online hardware thread (*pu@17*), from */proc/stat*.
They move in steps of 10 ms. A recorded file that has only the row of sums gives
them for the *node*.

*cpu_user* (s)
	The time spent in programs, with niced ones and virtual machines.

*cpu_system* (s)
	The time spent in the kernel, with hard and soft interrupts.

*cpu_idle* (s)
	The time spent idle.

*cpu_iowait* (s)
	The time spent idle while a task waits for I/O.

*cpu_steal* (s)
	The time spent waiting for the hypervisor.

The kernel may move time between idle and iowait after it has reported it. The
one that fell is held level until it has caught up, so this does not look like a
reset.

## load

*load*, *load5* and *load15* are the node's load averages over 1, 5 and 15
minutes: gauges from */proc/loadavg*.

## memory

These are gauges from */proc/meminfo*. The first three are also given for each
NUMA domain (*numa@0*), from */sys/devices/system/node/node\*/meminfo*.

*memory_total* (B)
	The kernel's *MemTotal*.

*memory_used* (B)
	The memory that the kernel cannot take back, so not the page cache.

*memory_free* (B)
	The kernel's *MemFree*.

*memory_available* (B)
	The kernel's *MemAvailable*. It is missing on a kernel that lacks it.

*memory_cached* (B)
	*Buffers* + *Cached* + *SReclaimable*, which *free* calls buff/cache.

*swap_used* (B)
	*SwapTotal* less *SwapFree*.

*swap_free* (B)
	The kernel's *SwapFree*.

The node's *memory_used* is total less available, as in *free* from procps 4. A
domain has no *MemAvailable*. There, and on old kernels, it is total less free
memory, file pages and reclaimable slabs, plus *Shmem*. That leaves out the free
memory that the kernel keeps in reserve, so the domains' sum is usually a little
below the node's value.

On POWER9 and Grace Hopper the kernel counts the GPUs' memory as the node's, in
NUMA domains without CPUs. Those domains are not reported, and their memory is
subtracted from each of the node's figures. They are the ones that the driver's
*numa_status* names, those from 240 up on a machine with an NVIDIA GPU, and all
that have no CPUs on a machine with a GH200, GB200 or GB300, which covers MIG.
Other memory without CPUs, such as CXL or a processor's HBM, is the node's.

## frequency

*cpu_frequency* is a gauge in Hz for each thread that is online when sampling
starts, from */sys/devices/system/cpu/cpu\*/cpufreq/scaling_cur_freq*. It rolls
up as an average. Most virtual machines have no such file.

This source reads a file for each thread. On x86 kernels before 5.19 each read
may also interrupt that thread, and a sample may wait 10 ms.
*--sources -frequency* leaves it out.

## net

There are counters for each interface (*nic@eth0*), from */proc/net/dev*. RDMA
traffic bypasses them.

*net_received*, *net_sent* (B)
	The bytes received and sent.

*net_packets_received*, *net_packets_sent*
	The packets received and sent.

*net_errors*, *net_drops*
	Faulty and dropped packets, in both directions together.

So that a node's sum counts a packet once, only the first of these kinds that
the host has is reported. */sys/class/net* tells the kind; without it the name
does. *lo* is never reported.

. Hardware, InfiniBand partitions, and a container's *eth0*.
. Other virtual interfaces, such as veths and taps.
. Those that sit on others, such as bonds, bridges and VLANs.

One run reports at most 16,384 different names, so that its memory is bounded.
The same holds for disks and for NFS mount points.

## disk

There are counters for each whole disk (*disk@sda*), from */proc/diskstats*.

*disk_read*, *disk_written* (B)
	Sectors times 512, whatever the disk's own sector size.

*disk_reads*, *disk_writes*
	Requests completed.

*disk_busy* (s)
	Time with a request in progress.

Loop, RAM, optical and floppy devices are left out, and so is a partition whose
disk is listed. Devices that sit on others (device mapper, RAID, bcache, DRBD,
ZFS volumes) are reported only if there is no other disk. An NVMe disk with
several paths is reported once, under its own name.

## cgroup

These are the values of one cgroup, and are given for the resource *node*. The
memory includes the cgroup's page cache.

*cgroup_cpu* (s)
	A counter, from *usage_usec* in *cpu.stat*, or under cgroup version 1 from
	*cpuacct.usage*.

*cgroup_memory* (B)
	A gauge, from *memory.current*, or under cgroup version 1 from
	*memory.usage_in_bytes*.

*cgroup_memory_peak* (B)
	A gauge, from *memory.peak*, or under cgroup version 1 from
	*memory.max_usage_in_bytes*.

*cgroup_memory_limit* (B)
	A gauge, from *memory.max*, or under cgroup version 1 from
	*memory.limit_in_bytes*.

The memory limit is the cgroup's own, and is missing if it has none.

The cgroup is the one that *--cgroup* names, by a path that may start with the
hierarchy's mount point. Without that option, a sample of a job has the cgroup
that rsample runs in or beneath, provided that it is named for that job, and
otherwise none. A sample of no job has the caller's cgroup, from
/proc/self/cgroup. The root cgroup covers the whole host.

Under version 1 each controller is judged by itself. Where Slurm confines a
job's memory and does not account for its CPU time, *cgroup_cpu* is null, since
that cgroup is slurmd's. A job's cgroup is known by these names:

Slurm
	*job_ID*, or the value of *SLURM_JOB_SLUID*; it has all the job's steps on this
	node.

PBS, Torque
	*ID.SERVER* or *pbspro-ID.SERVER.slice*, beneath the scheduler's own cgroup.

LSF
	*job.ID.\** beneath *lsf*.

Flux
	The unit *shell-RANK-ID.service* or *imp-shell-RANK-ID.service*.

## nfs

There are counters for each mount (*filesystem@/home*), from
*/proc/self/mountstats*. The mount itself is never touched, so a dead server
does not stop sampling.

*nfs_read*, *nfs_written* (B)
	Data from and to the server; reads from the page cache do not count.

*nfs_operations*
	Requests of all kinds.

Mounts of one export, or of folders in it, usually share one set of counters in
the kernel. It is reported once, under the first mount point.

## lustre

There are counters for each file system (*filesystem@/scratch*), from
*llite/\*/stats* in */proc/fs/lustre* or */sys/kernel/debug/lustre*.

*lustre_read*, *lustre_written* (B)
	Data that programs read and wrote, with reads from the page cache.

*lustre_reads*, *lustre_writes*
	The calls that read and wrote.

*lustre_opens*, *lustre_closes*, *lustre_getattrs*, *lustre_setattrs*, *lustre_statfs*, *lustre_fsyncs*
	The other calls, by kind.

Lustre leaves a row out until its first event, so an absent row counts as 0. A
file system that is mounted twice has the sum, under its first mount point. One
that is not in the mount table goes by its own name (*filesystem@scratch*).

## infiniband

Each port is a resource, such as *nic@mlx5_0/1*. The files are in
*/sys/class/infiniband/DEVICE/ports/N/counters/*. Each is a query to the
adapter, and is read once a sample.

*ib_received*, *ib_sent*
	Data, in B. The files are
	*port_rcv_data* and *port_xmit_data*, and have 32 or 64
	bits.

*ib_packets_received*, *ib_packets_sent*
	Packets. The files are
	*port_rcv_packets* and *port_xmit_packets*, and have 32 or 64
	bits.

*ib_send_waits*
	The adapter's ticks in which data waited to be sent. The file is
	*port_xmit_wait*, and has 32 bits.

*ib_symbol_errors*
	Minor errors on a lane. The file is *symbol_error*, and has 16 bits.

*ib_receive_errors*
	Packets that came with an error. The file is *port_rcv_errors*, and has 16
	bits.

*ib_remote_errors*
	Packets that were marked bad on the way. The file is
	*port_rcv_remote_physical_errors*, and has 16 bits.

*ib_relay_errors*
	Packets that could not be forwarded. The file is
	*port_rcv_switch_relay_errors*, and has 16 bits.

*ib_send_discards*
	Packets dropped while the port was down or congested. The file is
	*port_xmit_discards*, and has 16 bits.

*ib_vl15_drops*
	Management packets dropped. The file is *VL15_dropped*, and has 16 bits.

*ib_link_downs*, *ib_link_recoveries*
	The link's recoveries that failed, and those that worked. The files are
	*link_downed* and *link_error_recovery*, and have 8 bits.

*ib_receive_constraint_errors*, *ib_send_constraint_errors*
	Packets refused, as for a wrong partition. The files are
	*port_rcv_constraint_errors* and *port_xmit_constraint_errors*, and have 8 bits.

*ib_integrity_errors*
	Times that physical errors passed their threshold. The file is
	*local_link_integrity_errors*, and has 4 bits.

*ib_overrun_errors*
	Times that buffer overruns passed their threshold. The file is
	*excessive_buffer_overrun_errors*, and has 4 bits.

*ib_receive_drops*
	Packets that an EFA adapter dropped. The file is *../hw_counters/rx_drops*, and
	has 64 bits.

These are gauges:

*link_errors*
	The sum of the port's error counters, without those of congestion. It is null
	if none can be read.

*ib_active*
	1 if the port's state is ACTIVE, else 0. It is read from *../state*.

*ib_port_off*
	1 for a port that is not active and is Ethernet or disabled. Other ports lack
	it. It is read from *../link_layer*, *../phys_state*.

*ib_link_speed*
	The speed of an active link, in B/s. It is read from *../rate*.

The error counters are of three kinds:

Faults of the port's own link
	These are *ib_symbol_errors*, *ib_receive_errors*, *ib_link_downs*,
	*ib_link_recoveries*, *ib_integrity_errors* and *ib_overrun_errors*. They count
	in *link_errors*, and only their growth raises an alert in *rmetrics*(1).

Faults of another link, a route or a partition
	These are *ib_remote_errors*, *ib_relay_errors* and the two counters of
	constraint errors. They count in *link_errors*, but raise no alert.

Congestion
	These are *ib_send_waits*, *ib_send_discards*, *ib_vl15_drops* and
	*ib_receive_drops*. They do not count in *link_errors*.

These counters stop at their maximum, and one that is stuck there is null. It
still adds that maximum to *link_errors*, which is therefore the least number of
errors since the counters were last reset.

A port that counts no errors, as on EFA and iWARP adapters, has no
*link_errors*. Every InfiniBand port has error counters, so one that reads *N/A
(no PMA)* there is null, and is not left out.

InfiniBand, RoCE
	Data is read as words of 4 bytes, whatever the link's width; from
	*counters_ext/\*\_64* if an old driver has them and they count.

Omni-Path (it has *hw_counters/TxFlitVL\**)
	Data is read as flits of 8 bytes, which its driver puts in the same files.

EFA, and others without *counters/*
	Data is read as bytes, from *rx_bytes* and *tx_bytes* in *hw_counters/*;
	packets from *rx_pkts* and *tx_pkts*.

## fabric

Each switch port is a resource, such as
*port@leaf1/3>spine1/1#0x0002c90300b00010*. It has the counters of the source
*infiniband*, except for *ib_receive_drops*, with *fabric\_* in place of *ib\_*,
as seen from the switch. They come from the attribute PortCountersExtended as
far as the switch has it, and otherwise from PortCounters. A counter that sticks
at its maximum is null. A switch that cannot count waits has no
*fabric_send_waits*. There are also these gauges:

*fabric_faults*
	The sum of the counters that tell of a fault of the port's own link, including
	those that are stuck.

*fabric_saturated*
	How many of the port's counters are stuck at their maximum. It is absent if
	none is.

*fabric_silent_switches*
	How many of the sampled switches did not answer. It is null instead of 0 while
	there are unanswered links, since a switch may be behind them.

*fabric_unanswered_links*
	How many links were up at the last discovery, but had a far end that did not
	answer. Alert on this too, since a switch that was silent from the start is not
	sampled.

*fabric_ports_checked*
	How many ports a run of *ibqueryerrors* checked for errors. It is absent if a
	query failed.

*fabric_threshold_symbol_errors* and so on
	The count up to which that run did not list the counter. It is absent if 0, and
	null if the counter was suppressed.

## rapl

All three are counters in J. They come from *energy_uj* of the zones
*/sys/class/powercap/intel-rapl:\**, which AMD's processors have too.

*cpu_energy*
	It is given for *socket@N*, from the zone *package-N*, or the sum of
	*package-N-die-M*. Its top power is taken to be 1,000 W. On a Cray its file is
	*cpu_energy* in /sys/cray/pm_counters.

*dram_energy*
	It is given for *socket@N*, from the zone *dram*. Its top power is taken to be
	500 W. On a Cray its file is *memory_energy* in /sys/cray/pm_counters.

*node_energy*
	It is given for *node*, from the zone *psys*. Its top power is taken to be
	4,000 W. On a Cray its file is *energy* in /sys/cray/pm_counters.

- The zones *core* and *uncore* are part of the package, and *intel-rapl-mmio*
  repeats it, so they are left out. The dies of an AMD socket all show one
  counter, which is taken once.
- A zone returns to 0 at *max_energy_range_uj*. The stream gives that as *wrap*,
  and the time that it takes at the top power as *wrap_seconds*: 262 s for a
  package with a range of 262 kJ, and 65 s for one with 65 kJ. Samples that are
  further apart give no rate, so sample once a minute or more often.
- A socket's dies are added modulo the range, so that the sum wraps as one
  counter does.
- On an HPE Cray node, *node_energy* comes from Cray's meter, which does not
  wrap. The other two do so only where RAPL cannot be read, and are then values
  for *node*.

## hwmon

All are gauges, from */sys/class/hwmon/hwmon\*/*.

*cpu_temperature* (degC)
	It is given for *socket@N*, from coretemp's *Package id*, or from *Tdie* or else
	*Tctl* of k10temp or zenpower. A socket with several dies has their mean.

*node_power* (W)
	It is given for *node*, from *power1_average* of the ACPI *power_meter*, if
	there is just one and it does not read 0 at the start.

*temperature* (degC)
	It is given for *sensor@CHIP/DEVICE/LABEL*, from any other *tempN_input*.

*power* (W)
	It is given for *sensor@CHIP/DEVICE/LABEL*, from any other *powerN_average*, or
	else *powerN_input*.

A sensor's name, such as *sensor@mlx5/0000:41:00.0/asic*, stays the same from
boot to boot. A sensor without a label goes by its channel (*temp1*). If two
names would be the same, the later gets its channel or its *hwmonN* added. A
processor whose socket cannot be told is a sensor. Power sensors may overlap, so
their sum need not be the node's power.

These sensors are left out:

- Sensors of single cores and core complexes, because reading a core's
  interrupts the job on it.
- *drivetemp*, *nvme*, because a read sends the disk a command, and may wake it.
- *jc42*, *spd5118*, *dell_smm*, *i8k*, because a read waits for a slow bus, or
  for firmware.
- *amdgpu*, because it has its own source.

## edac

*memory_errors_uncorrected* and *memory_errors_corrected* are counters for the
*node*. They are the sums of *ue_count* and *ce_count* over the memory
controllers in */sys/devices/system/edac/mc/*.

## pcie

There are counters for each GPU, accelerator, NVSwitch, NIC and storage
controller that reports errors through AER (*sensor@pcie/0000:3b:00.0*), from
the totals in */sys/bus/pci/devices/ADDRESS/*.

*pci_errors_fatal*
	Errors after which the link had to be reset, from *aer_dev_fatal*.

*pci_errors_nonfatal*
	Errors that lost a transaction, from *aer_dev_nonfatal*.

*pci_errors_corrected*
	Errors that the hardware made good, from *aer_dev_correctable*.

## amdgpu and nvml

Each GPU is a resource named by its PCI address, such as *gpu@0000:3b:00.0*, or
*gpu@card0* in a recording that lacks it. A partitioned GPU counts once, as a
whole. *gpu_energy* and the last three are counters, and the others are gauges.
The files of amdgpu are in /sys/class/drm/cardN/device, and the names of NVML's
functions begin with nvmlDeviceGet.

*gpu_utilisation* (0 to 1)
	The source amdgpu reads *gpu_busy_percent*. NVML gives *UtilizationRates*,
	which is null under MIG.

*gpu_memory_used*, *gpu_memory_total* (B)
	The source amdgpu reads *mem_info_vram_used*, *mem_info_vram_total*. NVML gives
	*MemoryInfo_v2*, or else *MemoryInfo*, which counts the driver's reserve as
	used.

*gpu_power* (W)
	The source amdgpu reads hwmon's *power1_average*, or else *power1_input*. NVML
	gives *PowerUsage*.

*gpu_energy* (J)
	The source amdgpu lacks it. NVML gives *TotalEnergyConsumption*, since the
	driver was loaded, on Volta and later.

*gpu_temperature* (degC)
	The source amdgpu reads hwmon's *temp1_input* (edge), or else *temp2_input*
	(junction). NVML gives *Temperature*.

*gpu_frequency* (Hz)
	The source amdgpu reads hwmon's *freq1_input*. NVML gives *ClockInfo*, of the
	multiprocessors.

*gpu_ecc_uncorrected*
	The source amdgpu reads the sum of *ue* in *ras/\*\_err_count*, or else in
	*ras/aca\_\**. NVML gives *TotalEccErrors*, since the driver was loaded.

*gpu_remaps_uncorrectable*
	The source amdgpu lacks it. NVML gives *RemappedRows* on Ampere and later.

*gpu_retired_pages*
	The source amdgpu reads the lines of *ras/gpu_vram_bad_pages*. NVML gives
	*RetiredPages* on GPUs before Ampere.

*nvml* loads *libnvidia-ml.so.1* at run time, so building needs nothing of
NVIDIA's. It is absent under *--root*. The library's start-up time and memory
add to *rsample*'s own; *--sources -nvml* avoids them.

# A COMMAND

*rsample -- COMMAND* gives these metrics in place of all others. They cover the
command and its descendants, also those that leave their parent or session. The
resource is *process@PID*, so the samples of several commands can be read
together, and *rmetrics --by resource* keeps them apart.

*command_cpu*, *command_cpu_user*, *command_cpu_system* (counter, s)
	CPU time, as *time* counts it.

*command_memory* (gauge, B)
	Resident memory; among several processes, a shared page is divided (PSS).

*command_memory_peak* (gauge, B)
	The most resident memory that was seen, or the kernel's peak for any one
	process that has ended.

*command_gpu_memory* (gauge, B)
	What its processes hold on NVIDIA's and AMD's GPUs.

*command_gpu_utilisation* (gauge, GPUs)
	The sum of the loads of the NVIDIA GPUs that it is on.

*command_gpu_energy* (counter, J)
	The energy of those GPUs while it is on them.

*command_cpu_energy_share* (counter, J)
	A share of *cpu_energy*: its CPU time over the time of all the node's threads,
	busy or idle.

A GPU's load and energy are *null* while another process is on the same GPU. All
three GPU metrics are *null* where the driver does not list the command's own
processes, as under MPS or in a container. The share of energy is an estimate,
and is *null* unless *rapl* can be read.

*rsample* looks at the processes at least once a second, and more often at
first. It misses a use of a GPU, or a peak of several processes together, that
falls between two looks. Dividing shared pages is slow for large processes, so
*command_memory* is *null* in samples where that would take over 5% of the time.
The kernel keeps no CPU time of an ended process whose parent ignores SIGCHLD,
so that is lost, as it is to *time*.

# THE SAMPLER

Each sample also reports the cost of rsample itself.

*sampler_cpu* (counter, s)
	Its CPU time so far. As a rate, that is its share of one core.

*sampler_duration* (gauge, s)
	The time that it took to read this sample.

*sampler_memory* (gauge, B)
	Its resident memory.

# SEE ALSO

*rsample*(1), *rmetrics*(1); *rsets-monitoring*(7) for the names that other
systems have for these metrics.
