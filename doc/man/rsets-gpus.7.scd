rsets-gpus(7)

# NAME

rsets-gpus - what counts as a GPU, and its names, partitions, shares and health

# DESCRIPTION

A *gpu* is what a job can compute on: a whole card, or a partition of one. *rdiscover*
finds GPUs on the PCI bus and asks the kernel for their names. Where NVIDIA's library
NVML is installed, it is loaded at run time and adds more. _gpus.md_ shows the usual
work.

# WHAT COUNTS

A GPU counts once, however many libraries or OpenCL platforms list it. These are GPUs:

- An NVIDIA, AMD or Intel card, also without a driver.
- Another vendor's display that a compute back end of hwloc lists.
- Each MIG slice, and each compute partition of an AMD card.
- The display inside an Intel or AMD processor, but only if there is no real card, and a
  compute back end or KFD lists it. KFD is the kernel's compute driver for AMD.

These are not:

- A tile of an Intel card, which is a *gpu.tile* child of its card.
- Console video, which is a BMC's chip or an ATI chip from before GCN.
- An FPGA, Gaudi, Trainium or vector engine, which is an *accelerator*.
- A virtual function of a card that this machine has.

# NAMES

A GPU's id is rsets' own. It is the index of hwloc's NVML, RSMI or Level Zero back end
if one of them lists every GPU, and otherwise the GPU's place in PCI order. A GPU has
the attributes that *rset*(5) lists for all devices, and those below, each only where it
is known.

*model*
	The card's name, from hwloc or else from NVIDIA's driver.

*firmware*
	Its VBIOS.

*uuid*
	GPU-... or MIG-... for NVIDIA, and 16 hexadecimal digits for AMD. It comes from
	/proc/driver/nvidia, NVML, KFD or hwloc.

*device_file*
	The file that a job opens, such as /dev/nvidia3 or /dev/dri/renderD128. It comes from
	/proc/driver/nvidia, KFD or DRM.

*primary_file*
	The card's primary DRM node, such as /dev/dri/card1.

*runtime_index*
	Its number to its vendor's runtime when nothing is hidden.

*displays_before*
	How many integrated displays come before it in its runtime's order, of those that
	this process can see. It is absent where the vendor has none.

*backends*
	hwloc's names for it, such as nvml0.

*memory*
	Its memory in bytes, from hwloc, NVML or KFD.

*nvlinks*
	How many of its NVLinks are up, from NVML.

NVML and KFD also give the *nvlink* and *xgmi* edges, unless hwloc has them.

# THE RUNTIMES' NUMBERS

CUDA, ROCm and Level Zero each number their vendor's GPUs from 0. They count only those
that a process can open. So a card has no number if it has no driver, or if a cgroup or
a container hides it.

Plain *rdiscover* reads the runtimes' variables to find the visible GPUs, and *rbind*
writes them. *rdiscover*(1) and *rbind*(1) have the rules.

CUDA
	It counts cards by PCI address under *CUDA_DEVICE_ORDER=PCI_BUS_ID*, and otherwise the
	fastest first. A MIG slice has no number, and goes by its UUID. *runtime_index* is the
	card's place in PCI order among the usable and the hidden cards, and its slices share
	it.

ROCm
	It counts cards and partitions in KFD's order, which is often not that of their
	addresses. *runtime_index* is the place in that order. In hwloc's XML it is the index of
	ROCm's OpenCL platform, or else of RSMI. With neither, it is absent.

Level Zero
	It counts tiles through all the cards, or cards under
	*ZE_FLAT_DEVICE_HIERARCHY=COMPOSITE*. *runtime_index* always counts cards, even in
	XML that was made under *FLAT*.

ROCm and Level Zero count an integrated display too, so the indexes of the real cards
may have a gap.

# PAIRING TWO DESCRIPTIONS

An index means something only to whoever wrote it. So when two descriptions of a node
are combined, their GPUs are paired by name. Which name is used depends on where a GPU's
description came from.

Another discovery
	The GPU is found by its *pci* address, or by its *uuid* if the card has moved.

Slurm
	It is found by the device file that gres.conf gives its index; see *rsets-slurm*(7).
	That needs the machine's *device_file*, *primary_file* or *mig_files*.

Flux's R, or Torque's *PBS_GPUFILE*
	It is found by *runtime_index*.

ClusterCockpit
	It is found by its *id*, which is a PCI address, a UUID or the runtime's index.

A sample
	It is found by its PCI address or UUID.

A set that gives only ids
	It is found by its id.

If both descriptions have addresses and a card is in only one, the exit status is 2.
Console video or an FPGA that an inventory of 0.1.0 counted as a GPU is left out. If the
machine's description lacks the names that a scheduler's ids need, rsets takes those ids
for the machine's own.

Counters are read for a whole card. A set that holds only some of a card's partitions
gets the whole card's figures, with a warning. A job's footprint marks those figures as
shared, and charges the job its fraction of the energy.

# PARTITIONS

A partition has *partition*, its number on the card from 0, and *card*, the card's PCI
address. The card's UUID is *card_uuid*, and *uuid* is present only if the partition has
one of its own.

- On AMD's cards, each node of KFD is a GPU with a render node of its own, so a card in
  SPX mode is whole, and one in DPX mode is two partitions.
- Under MIG, each compute instance is a GPU. The kernel gives its *gpu_instance* and
  *compute_instance*, by which slices are ordered, and *mig_files*, the two capability
  files that a job needs beside the card's *device_file*. NVML adds its *uuid*,
  *mig_profile* and *memory*. The compute instances of one GPU instance share its memory,
  so they have *shared_memory* instead, which must not be added up.

# SHARES

Slurm's shards and MPS let several jobs use one GPU. Such a job holds a share of that
GPU, and its set lists the GPU. Once a share is subtracted, the GPU is not free: *rls*,
*has.gpu* and *ralloc gpu=1* pass over it. What is left of it stays in the set, under
*shares*. The GPU is whole again when all its shares have come back.

Slurm counts shares and does not name them, so they add up and subtract as amounts, as a
job's memory does. Two jobs' shares do not overlap, so *rvalidate --disjoint* accepts
them until together they exceed the GPU. A set that holds the whole GPU overlaps every
share of it. A format without shares, such as Flux's R, lists the whole GPU for a job's
share.

A GPU's attribute *shares* says how many it has. It comes from the node's *GresUsed*, or
from the lines of gres.conf that name a file. Without those, the node's total is spread
evenly, as Slurm does by default. Shares can be subtracted from a discovered machine
even without that attribute.

## How a job's share is known

Each source tells a part of it.

A job's *GRES=shard:1(1/4,0/4)*
	This tells the GPU, the count, and how many shares the GPU has.

*GRES=shard:1(IDX:0)*, as in Slurm 22.05
	This tells the GPU and the count.

*SLURM_SHARDS_ON_NODE*
	This tells the count. *SLURM_JOB_GPUS*, if it is set, tells the GPU.

*CUDA_MPS_ACTIVE_THREAD_PERCENTAGE*, in a job with one GPU
	This tells the GPU and the percentage; 0 leaves the amount unknown.

Accounting
	This tells the count, which a job record keeps in *tres* and does not add to *gpus*.

A job with a whole GPU can also set the MPS percentage for itself. So rsets gives it the
whole GPU if its environment shows that it asked for GPUs, or if *GresTypes* in
slurm.conf has no *mps*. After *--gres=gpu:1* at a site with MPS, only *scontrol* can
tell.

If the source does not say which GPU serves a share, none of that node's GPUs is known
to be free. Listing or counting them is then exit 2.

When a set becomes a job record, a share counts as its fraction of a GPU. If the set
does not tell the fraction, *gpus* is unknown.

## Shards in a prologue

Slurm gives the hooks of a job with shards the same variables as those of a job with the
whole GPU. So if *GresTypes* in slurm.conf has *shard*, the prologue of *rsets-hooks*(7)
asks scontrol about each job that has one GPU on the node. The prologue does not follow
*Include*. Set *RSETS_SCONTROL* if *GresTypes* is in an included file, or if a job's
shards may span a node's GPUs.

# UNUSABLE AND HIDDEN GPUS

Both kinds are in the set that *rdiscover --all* prints. No GPU is both.

*usable: false* says that the card is on the bus, but no job could compute on it:

- It has no driver, or one such as *vfio-pci* or *nouveau*, or NVIDIA's driver excludes
  it.
- NVML, KFD or a back end of hwloc does not list it, though it lists such cards.
- NVML refuses the driver's version, as it does after an upgrade without a reboot.
- It is in MIG mode, and has no slices.
- It has fallen off the bus: the kernel still lists it, but its PCI registers read as all
  ones.

*hidden: true* says that this process is not shown the GPU, so that its health and some
of its names are unknown:

- A device cgroup denies its device file. This is how a prologue under Slurm's
  *PrologFlags=RunInJob* sees the GPUs of other jobs.
- A container leaves it out of */proc/driver/nvidia*, or out of a */dev* of its own.
- The mode of its device file keeps this user out, while another of the vendor's GPUs is
  open.

hwloc's XML does not tell the two apart. A GPU that a back end lacks there is taken as
unusable, so record a machine outside any job.

# HEALTH

*rdiscover --health* adds these attributes. A partition has those of its card. An
attribute that does not apply to the card is absent, and one that could not be read is
*null*. Intel's cards have none. Neither has a card that is not bound to its vendor's
driver, or that NVIDIA's driver excludes.

*answering*
	False if any call or file shows that the driver hangs, or has lost the card.

*ecc_mode*
	Whether ECC is on.

*ecc_uncorrected*, *ecc_uncorrected_total*
	Uncorrected errors since the driver was loaded, and in the card's life.

*remap_pending*, *remap_failed*
	Whether a row of memory waits for a reset to be replaced, or could not be replaced.

*remaps_uncorrectable*
	Rows that were replaced for uncorrectable errors.

*retired_pages*, *retirement_pending*
	The bad pages of memory, and whether one of them is still in use.

*hw_slowdown*, *slowdown_reasons*
	Whether the hardware has cut its clocks, and a list of *hardware*, *thermal* and
	*power_brake*.

*gpu_temperature*
	The temperature in degC.

*nvlinks_up*, *nvlinks_down*
	The counts of links. A link with nothing attached is down too.

*fabric_state*
	*ready*, *starting*, *not_started* or *failed*, on Hopper and later behind NVSwitches.

*reset_needed*
	Whether the driver asks for a reset, a reboot or a drain. Old drivers do not tell.

*persistence_mode*
	Whether the driver keeps an idle card set up.

*inforom_valid*
	Whether the checksums of the card's flash are right.

*xids*
	The numbers of the recent errors that NVIDIA's driver has written to the kernel's log.

*stray_processes*
	How many processes on the card have outlived their job or login.

## Where the values come from

On NVIDIA's cards they come from these calls of NVML, whose names start with nvmlDevice:

```
ecc_mode            GetEccMode
ecc_uncorrected*    GetTotalEccErrors
remap*              GetRemappedRows
retired_pages       GetRetiredPages
retirement_pending  GetRetiredPagesPendingStatus
*slowdown*          GetCurrentClocksEventReasons
gpu_temperature     GetTemperature
nvlinks_*           GetNvLinkState
fabric_state        GetGpuFabricInfoV
reset_needed        GetFieldValues
persistence_mode    GetPersistenceMode
inforom_valid       ValidateInforom
stray_processes     GetComputeRunningProcesses
```

On AMD's cards they come from files:

```
ecc_mode            whether ras/ counts the memory's errors
ecc_uncorrected     the sum of ue in ras/*_err_count or ras/aca_*,
                    with that of the XGMI links
retire*             ras/gpu_vram_bad_pages
gpu_temperature     hwmon's edge sensor, or else its junction
stray_processes     KFD's proc/PID/vram_*
```

A slowdown with no reason but *hardware* counts only if it lasts 100 ms, since a sound
card reports one while its clocks change. A card in MIG mode gives its errors through
*GetMemoryErrorCounter*. It may keep its remaps to itself, and those are then *null*.
The built-in rules judge such a card by its errors, its Xids and *reset_needed*.

## A driver that hangs

*rdiscover*(1) says how long a driver may take. When one hangs, all of that vendor's
cards have *answering* false, and *xids* often shows which of them is at fault. If only
a plugin of hwloc hangs, *answering* is null.

## Recent Xids

An Xid is recent if it was logged in the last hour, after the driver was last loaded,
and after the last *dmesg --clear*. The driver does not log a reset of a card, so clear
the log after one, or wait for the hour to pass. An Xid after a reset also displaces
those before it. The list includes the Xids that a program's own bug causes, such as 13
and 31.

*xids* is *null* if */dev/kmsg* cannot be read, which usually takes root. It is *null*
too if the log shows no Xid, but has overflowed within the hour. A recorded tree may
have a file *dev/kmsg* with the device's records or the output of *dmesg*. Its present
time is that of *proc/uptime* or of its last line, and a line with a date counts as
recent.

## Stray processes

Each process that computes on the card is judged by its cgroup. A job can start
processes outside its own cgroup, as through ssh, so a process is stray only if nothing
could still own it.

- A service of the system is not stray. That includes MPS, DCGM, the persistence daemon
  and a display server.
- A process in a job's cgroup under Slurm, PBS, Torque, LSF or Flux is not stray.
- While no job runs on the node, a process in a cgroup of Slurm's is stray. So is one in
  the cgroup of a login or of slurmd, after its session has ended.
- Any other process is unknown, such as one of an open login or of a container.

The count is *null* if no process is stray and one is unknown. In a container, or where
*/proc* hides other users' processes, all are unknown. Under PBS and LSF a job need have
no cgroup, so one is always taken to be running.

# GPU MEMORY AS NUMA DOMAINS

On POWER9 and on Grace Hopper and its successors, the kernel shows a GPU's memory as
NUMA domains without CPUs. Grace has eight for each GPU, and MIG decides which of them
are empty. All have *kind: gpu*. What they hold is *gpu.memory* and never *memory*, so
MIG does not change a node's memory. A whole GPU contains its *gpu.memory*. That of a
card with several slices stays in its domain, since nothing tells which slice has it.

# SEE ALSO

*rdiscover*(1), *rbind*(1), *ralloc*(1), *rvalidate*(1), *rset*(5), *rsets*(7)
