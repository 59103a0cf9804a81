# Made-up machines, as sysfs trees and as hwloc's XML. t/samples/rset-1-machines-0.1.0.json has what
# release 0.1.0 wrote for each machine_NAME below, so add to those and never change one.

# put FILE TEXT: in the tree that is being made.
put() {
    [ -d "$tree/${1%/*}" ] || mkdir -p "$tree/${1%/*}"
    printf '%b\n' "$2" >"$tree/$1"
}

# link FILE TARGET
link() {
    mkdir -p "$tree/${1%/*}" "$tree/$2"
    ln -sfnr "$tree/$2" "$tree/$1"
}

# new_tree DIR: two cores, 8 GiB and a root file system.
new_tree() {
    local cpu file
    tree=$1
    rm -rf "$tree"
    for cpu in 0 1; do
        for file in thread_siblings:$((1 << cpu)) core_cpus:$((1 << cpu)) core_siblings:3 package_cpus:3; do
            put "sys/devices/system/cpu/cpu$cpu/topology/${file%:*}" "${file#*:}"
        done
    done
    put sys/devices/system/cpu/online 0-1
    put proc/cpuinfo ''
    put proc/mounts '/dev/vda2 / xfs rw 0 0'
    mkdir -p "$tree/sys/bus/pci/drivers"
    domain 0 8 3
}

# domain NUMBER GIB [CPUMAP]
domain() {
    put "sys/devices/system/node/node$1/cpumap" "${3:-0}"
    put "sys/devices/system/node/node$1/meminfo" "Node $1 MemTotal: $(($2 << 20)) kB"
    put sys/devices/system/node/online "0-$1"
}

mounted() {
    printf '%s 0 0\n' "$@" >>"$tree/proc/mounts"
}

# function_at PATH CLASS VENDOR:DEVICE [DRIVER]: PATH has the addresses from the root port down, with
# slashes between and no domain. Sets $device, which the functions below add to.
function_at() {
    address=0000:${1##*/}
    device=sys/devices/pci0000:${1:0:2}/0000:${1//\//\/0000:}
    put "$device/class" "0x${2}00"
    put "$device/vendor" "0x${3%:*}"
    put "$device/device" "0x${3#*:}"
    put "$device/local_cpus" 3
    link "sys/bus/pci/devices/$address" "$device"
    [ -z "${4-}" ] || link "$device/driver" "sys/bus/pci/drivers/$4"
}

# unplug ADDRESS
unplug() {
    rm -rf "$tree"/{sys/devices/pci*,sys/bus/pci/devices,proc/driver/nvidia/gpus}/"0000:$1"
    [ ! -d "$tree/sys/class" ] || find "$tree/sys/class" -xtype l -delete
}

# lanes WIDTH GT/S [GT/S_NOW]
lanes() {
    put "$device/current_link_width" "$1"
    put "$device/max_link_speed" "$2.0 GT/s PCIe"
    put "$device/current_link_speed" "${3:-$2.0} GT/s PCIe"
}

# bridge PATH FIRST_BUS LAST_BUS: its header says that it is one, and which buses lie behind it.
bridge() {
    local own=${1##*/}
    function_at "$1" 0604 10b5:8747
    {
        head -c 14 /dev/zero && printf '\1' && head -c 9 /dev/zero
        printf '%b' "\\x${own:0:2}\\x$2\\x$3" && head -c 229 /dev/zero
    } >"$tree/$device/config"
}

# nvidia BUS MINOR [DEVICE_ID]
nvidia() {
    function_at "$1:00.0" 0302 "10de:${3:-2330}" nvidia
    lanes 16 32
    minor=$2
    put "proc/driver/nvidia/gpus/$address/information" "GPU UUID: \t GPU-$1\nVideo BIOS: \t 96.00\nDevice Minor: \t $2"
}

# slices COUNT: divides the last NVIDIA card by MIG.
slices() {
    local i
    for ((i = 1; i <= $1; i++)); do
        put "proc/driver/nvidia/capabilities/gpu$minor/mig/gi$i/access" "DeviceFileMinor: $((minor * 100 + i * 9))"
        put "proc/driver/nvidia/capabilities/gpu$minor/mig/gi$i/ci0/access" "DeviceFileMinor: $((minor * 100 + i * 9 + 1))"
    done
}

# instinct BUS PARTITIONS
instinct() {
    local i nodes=sys/class/kfd/kfd/topology/nodes
    function_at "$1:00.0" 1200 1002:74a1 amdgpu
    put "$nodes/0/properties" 'simd_count 0'
    for ((i = 0; i < $2; i++)); do
        put "$nodes/$((16#$1 * 8 + i))/properties" "simd_count 152\nlocation_id $((16#$1 * 256 + i))\ndomain 0"
    done
}

# interface NAME
interface() {
    link "sys/class/net/$1" "$device/net/$1"
}

# adapter BUS NAME GB/S STATE...: an InfiniBand adapter with a port for each state.
adapter() {
    local port=0 state
    function_at "$1:00.0" 0207 15b3:1021 mlx5_core
    lanes 16 32
    link "sys/class/infiniband/$2" "$device/infiniband/$2"
    put "$device/infiniband/$2/fw_ver" 28.39
    for state in "${@:4}"; do
        port=$((port + 1))
        put "$device/infiniband/$2/ports/$port/state" "$state"
        put "$device/infiniband/$2/ports/$port/rate" "$3 Gb/sec (4X)"
        put "$device/infiniband/$2/ports/$port/link_layer" InfiniBand
    done
}

# virtual ADDRESS CLASS VENDOR:DEVICE PHYSICAL_ADDRESS
virtual() {
    function_at "$1" "$2" "$3" vfio-pci
    link "$device/physfn" "sys/devices/pci0000:${4:0:2}/0000:$4"
}

# behind_switch SLOT_WIDTH SLOT_GT/S [CARD_WIDTH]: an AMD card, which has a switch of its own.
behind_switch() {
    bridge 20:01.0 21 23 && lanes "$1" "$2"
    bridge 20:01.0/21:00.0 22 23 && lanes "$1" 16
    bridge 20:01.0/21:00.0/22:00.0 23 23 && lanes 16 16
    function_at 20:01.0/21:00.0/22:00.0/23:00.0 0380 1002:740f amdgpu && lanes "${3:-16}" 16
}

# new_xml FILE OBJECT...: one core, and these objects.
new_xml() {
    local sets='cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1"'
    rm -rf "$1"
    printf '%s\n' '<topology version="2.0">' \
        "<object type=\"Machine\" os_index=\"0\" $sets allowed_cpuset=\"0x1\" allowed_nodeset=\"0x1\">" \
        "<object type=\"NUMANode\" os_index=\"0\" $sets local_memory=\"8589934592\"/>" \
        "<object type=\"Core\" os_index=\"0\" $sets><object type=\"PU\" os_index=\"0\" $sets/></object>" \
        "${@:2}" '</object></topology>' >"$1"
}

# pci BUS CLASS VENDOR:DEVICE GB/S [OBJECT...]
pci() {
    echo "<object type=\"PCIDev\" pci_busid=\"0000:$1:00.0\" pci_type=\"$2 [$3] [0000:0000] 00\" pci_link_speed=\"$4\">${*:5}</object>"
}

# osdev TYPE NAME [INFO VALUE]: the types are 0 for a disk, 2 for a network and 5 for a GPU.
osdev() {
    echo "<object type=\"OSDev\" name=\"$2\" osdev_type=\"$1\">${3:+<info name=\"$3\" value=\"$4\"/>}</object>"
}

# Each of these makes a healthy machine in $1.

machine_plain() {
    new_tree "$1"
    nvidia 17 0
    nvidia 65 1
    adapter 98 mlx5_0 400 '4: ACTIVE'
    mounted 'mds@o2ib:/work /work lustre rw' 'files:/apps /apps nfs ro'
}

machine_console() {
    new_tree "$1"
    function_at 00:02.0 0300 8086:4680 i915
    function_at 09:03.0 0300 1002:515e radeon
    nvidia 17 0
    nvidia 65 1
}

machine_fpga() {
    new_tree "$1"
    function_at 12:00.0 1200 8086:0b30 dfl-pci
    nvidia 17 0
}

machine_accelerators() {
    new_tree "$1"
    function_at 19:00.0 1200 1da3:1020 habanalabs
    function_at 1a:00.0 0880 1d0f:7264 neuron
}

machine_virtual_functions() {
    new_tree "$1"
    nvidia 17 0
    virtual 17:00.4 0302 10de:2330 17:00.0
    adapter 98 mlx5_0 400 '4: ACTIVE'
    function_at 98:00.1 0207 15b3:1021 mlx5_core
    virtual 98:00.2 0207 15b3:101e 98:00.0
    virtual 98:01.0 0207 15b3:101e 98:00.0
    function_at b1:00.0 0200 8086:1521 igb
    virtual b2:10.0 0200 8086:1520 b1:00.0
}

machine_far_functions() {
    new_tree "$1"
    adapter 98 mlx5_0 400 '4: ACTIVE'
    virtual 98:00.1 0207 15b3:1021 98:00.0
    virtual 9b:00.0 0207 15b3:101e 98:00.0
}

machine_guest() {
    new_tree "$1"
    function_at 00:05.0 0207 15b3:101e mlx5_core
    function_at 00:06.0 0207 15b3:101e mlx5_core
}

machine_switchdev() {
    local port
    new_tree "$1"
    function_at b1:00.0 0200 8086:1592 ice
    for port in eth0:p0 eth1:pf0vf0; do
        interface "${port%:*}"
        put "$device/net/${port%:*}/phys_port_name" "${port#*:}"
        put "$device/net/${port%:*}/operstate" up
        put "$device/net/${port%:*}/speed" 100000
    done
    virtual b1:01.0 0200 8086:1889 b1:00.0
}

machine_virtual_media() {
    new_xml "$1" "$(pci 3d 0108 144d:a80a 7.876923 "$(osdev 0 nvme0n1 Size 1000000)")" "$(osdev 0 sda Size 0)" \
        "$(osdev 0 sdb Model 'Virtual Floppy')" "$(osdev 0 zram0 Size 4096)" "$(osdev 2 usb0)"
}

machine_mounts() {
    new_tree "$1"
    mounted 'auto.proj /proj autofs rw' 'files:/proj/a /proj/a nfs rw' 'files:/sw /sw nfs4 rw' \
        'files:/sw/mpi /sw/mpi nfs4 rw' 'beegfs_nodev /fast beegfs rw,cfgFile=/etc/fast.conf' \
        'beegfs_nodev /large beegfs rw,cfgFile=/etc/large.conf' 'beegfs_ondemand /beeond beegfs rw'
}

machine_opencl_twice() {
    new_xml "$1" "$(pci 17 0380 1002:740f 0 "$(osdev 5 opencl0d0; osdev 5 opencl1d0)")" \
        "$(pci 65 0380 1002:740f 0 "$(osdev 5 opencl0d1; osdev 5 opencl1d1)")"
}

machine_flat_tiles() {
    new_xml "$1" "$(pci 17 0380 8086:0bd5 0 "$(osdev 5 ze0; osdev 5 ze1)")" \
        "$(pci 65 0380 8086:0bd5 0 "$(osdev 5 ze2; osdev 5 ze3)")"
}

machine_mig() {
    new_tree "$1"
    nvidia 17 0 && slices 3
    nvidia 65 1
}

machine_amd_partitions() {
    new_tree "$1"
    instinct 17 4
    instinct 65 4
}

machine_grace_hopper() {
    new_tree "$1"
    nvidia 17 0 2342
    put "proc/driver/nvidia/gpus/$address/numa_status" 'Node: 1'
    domain 1 96 && domain 2 0 && domain 3 0
}

machine_grace_hopper_mig() {
    new_tree "$1"
    nvidia 17 0 2342 && slices 2
    domain 1 0 && domain 2 46 && domain 3 46
}

machine_slingshot() {
    new_xml "$1" "$(pci 17 0200 17db:0501 0 "$(osdev 2 cxi0 Address 00:01; osdev 2 hsn0 Address 02:00:00:00:08:f3)")"
}

machine_slow_slot() {
    new_tree "$1"
    behind_switch 8 8
}

machine_idle_gpu() {
    new_xml "$1" "$(pci 17 0302 10de:2330 4.0)"
}

machine_spare_parts() {
    new_tree "$1"
    nvidia 17 0
    function_at 65:00.0 0302 10de:2330
    adapter 98 mlx5_0 400 '4: ACTIVE' '1: DOWN'
    adapter 99 mlx5_1 400 '2: INIT'
    adapter 9a mlx5_2 400 '4: ACTIVE' && lanes 16 32 8.0
}
