rsets-kubernetes(7)

# NAME

rsets-kubernetes - how rsets reads the nodes, pods and devices of Kubernetes

# DESCRIPTION

Every command reads what *kubectl get* prints as JSON or YAML: a list, a list of mixed
kinds, or one object. Kinds that hold no resources are passed over. Only the fields
named here are copied, and never *env* or annotations.

One page of a list, which has *continue*, is exit 2, since a part of the cluster would
pass for the whole. So is a *Status* from the API server.

The pods of a JSON list are read as they come, so such a list may have any size. YAML, a
list that starts with another kind, and a list that may be read as jobs are held in
memory.

*rdiscover*(1) has the rules of *--ask*, and _kubernetes.md_ shows the usual work.

# RESOURCES

Each resource of Kubernetes becomes a type.

*cpu*
	*millicpu*, which counts thousandths of a CPU. So 63500m is 63500, and 2 is 2000.

*memory*, *ephemeral-storage*, *hugepages-2Mi*
	*memory*, *ephemeral_storage* and *hugepages_2mi*, in bytes.

*pods*
	*pods*, which is the room for pods. Each pod takes one.

*nvidia.com/gpu*, *amd.com/gpu*, *gpu.intel.com/i915*, *gpu.intel.com/xe*
	*gpu*.

*nvidia.com/mig-1g.5gb*
	*mig_1g_5gb*, which counts the MIG slices of that profile.

Any other, such as *rdma/ib*
	A type of that name, such as *rdma_ib*.

Quantities are exact. As in the scheduler, a pod's sum is rounded up to a thousandth of
a CPU and to a whole byte.

Kubernetes tells nothing of cores or threads, so a question about *core* or *pu* is an
error. If the set also has nodes with cores, a query may ask about them. A node of
Kubernetes then matches neither that term nor its negation.

# NODES

The nodes of a document are one set, which holds their *status.allocatable*. A node has
these attributes.

Each label, under its own key
	Its value, as in *rfilter topology.kubernetes.io/zone=z1*. *kubernetes.io/hostname* is
	left out where it is the node's name. A label such as *state*, whose key rsets uses,
	becomes *label_state*.

*taints*
	A list of *KEY=VALUE:EFFECT*.

*state*
	*ready* or *not_ready*, and perhaps *cordoned*.

*reason*
	Why it is not ready.

*available*
	False if it is not ready, is cordoned, or has no room for a pod.

A taint of Kubernetes' own, such as *node.kubernetes.io/disk-pressure*, makes a node
unavailable too, except for *memory-pressure*. So does the taint of a node that a cloud
has yet to set up, or that the cluster autoscaler or Karpenter is removing. Other taints
do not, since some pods tolerate them. *rsubtract* makes a node unavailable when pods
take the last of its *pods*. Such nodes stay in the set, and *rfilter available=true*
leaves them out.

# PODS

A pod holds resources from when it has a *spec.nodeName* until its phase is *Succeeded*
or *Failed*. Each such pod is a set, whose job is *NAMESPACE/NAME*, with its start time
and the attribute *namespace*. It holds what the scheduler counts for each resource:

. A container counts its request, or else its limit. During a resize it counts the larger
  of that and what its status says it has; if the resize is infeasible, only the latter.
. The pod counts the larger of two figures. One is the sum of its containers and sidecars.
  The other is its largest init container, with the sidecars that start before that.
. A request in *spec.resources*, for the whole pod, replaces that figure, and is resized
  by the same rule.
. *spec.overhead* is added.

# GPUS

A device plugin tells how many GPUs a node or a pod has, and never which. A node's GPUs
are numbered from 0, and have the *model* and *memory* that its labels give. What is
left of a partly used node is a count, and so is what *ralloc* takes from it. GPUs of
two vendors in one node are counted together, and have no *model* or *memory*.

Time slicing or MPS
	Each card is one *gpu*, with as many *shares* as it has replicas, and the node has the
	attribute *gpu_replicas*. A pod's replicas are subtracted as shares, spread evenly over
	the cards. A card that has lent a share does not count as a free GPU, and *rls* shows
	what is left of it. *rls --count shares* counts replicas.

Sharing that no label declares
	A node that offers a multiple of its label *nvidia.com/gpu.count* has that many cards,
	with shares. Without that label, all of *nvidia.com/gpu.shared* is taken for one card.

Intel's shared devices
	A node that offers a multiple of the cards that its labels
	*gpu.intel.com/device-id.\*.count* or *device.count* give has that many cards, with
	shares. Any other excess is exit 2, and so are shared GPUs beside another vendor's.

AMD's compute partitions
	Each is a *gpu* with *partition*, if the node's label gives a mode other than SPX.

MIG, strategy *single*
	Each slice is a *gpu* with *partition* and *mig_profile*.

MIG, strategy *mixed*
	Only whole cards are *gpu*. Slices have a type for each profile, as pods ask for them.
	Replicas of slices must be renamed to *.shared*, which gives a type such as
	*mig_1g_5gb_shared*; otherwise they are exit 2.

# DEVICES FROM DRA

With Dynamic Resource Allocation, ResourceSlices describe each device, and
ResourceClaims say which are held.

- Only a pool's highest generation counts. If the document lacks some of that generation's
  slices, the exit status is 2.
- A driver whose name starts with *gpu.* gives the type *gpu*, and *dra.net* gives *nic*.
  Any other driver's name becomes a type.
- GPUs are numbered by their PCI addresses, as rdiscover numbers them. The N of NVIDIA's
  *gpu-N* is that of */dev/nvidiaN*.
- A MIG slice is a partition. A card that is offered both whole and in parts counts once,
  and a claim on any part takes it. Overlapping devices that no single device contains are
  refused.
- A claim takes all of a device, also of one that allows several allocations. With
  *adminAccess* it takes nothing.
- A device with a *NoSchedule* or *NoExecute* taint is listed, but is unavailable.
- A DeviceTaintRule with such a taint is exit 2, since it is not applied. *--ask* gets
  these rules if the server has that kind.
- Devices that belong to no one node are left out, with a warning.
- A pod names its claims in *resource_claims*. If its node has DRA devices, *rsubtract*,
  *rstat* and *ralloc --explain* are exit 2 unless the same command is given those claims.

Slices join an inventory by PCI address or UUID, and *runion inventory.json slices.json*
then knows the claims' names for the devices. Without the slices, a claim finds only a
*gpu-N* and a NIC that is named for its address.

*rstat* counts each claim that holds devices as a job, beside its pod.

# TOPOLOGY

These labels become resources above the nodes. The types are given outermost first.

*topology.kubernetes.io/region*, */zone*
	*region*, *zone*.

*topology.k8s.aws/network-node-layer-N*; *fabric.topograph.run/tier-N*
	A *switch* for each.

*cloud.google.com/gce-topology-block*, *-subblock*, *-host*
	*block*, *subblock*, *machine*.

*oci.oraclecloud.com/host.network_block_id*, *host.rack_id*
	*block*, *rack*.

*nvidia.com/gpu.clique*, or else *accelerator.topograph.run/domain*
	*nvlink_domain*.

The resources of Google and Oracle are named by their whole path, such as *rack:b1/r2*,
since a rack's label may repeat in another block. *rannotate --levels* makes such
resources of any other labels.

# PODS AS JOBS

Commands that read jobs take each pod for one, and rmetrics does so if the list has a
finished pod and no nodes.

A pod's account is its namespace, and its QOS is its priority class. It runs from
*status.startTime* until its last container ends, and is billed for its requests, to the
thousandth of a CPU. A MIG slice is billed as a GPU whose type is its profile, such as
*mig_1g_5gb*. Kubernetes does not record which devices a finished pod had through a
claim, so the GPU hours of a pod with claims are unknown. rusage counts a pod that is in
several lists once.

Only the Nodes tell that a GPU is time-sliced. With them, rusage bills a replica as its
fraction of the card. Without them it warns and counts GPUs as they were requested, and
the hours of *nvidia.com/gpu.shared* are unknown. The GPU hours of a pod with a replica
of a MIG slice, such as *nvidia.com/mig-1g.5gb.shared*, are unknown with or without the
Nodes.

A list does not say when it was made, so the hours of a running pod are unknown until
*--at* gives that time. Name the newest list last. The hours of a pod that runs in an
earlier list, and is missing from that one, stay unknown. That holds for an empty last
list too.

# SEE ALSO

*rdiscover*(1), *ralloc*(1), *rusage*(1), *rsets-formats*(7), *rsets*(7)
