#!/usr/bin/env bats
# rcompare, and the facts that discovery records for it.
# shellcheck disable=SC2154  # helpers.bash sets data and fixtures

load ../support/helpers

# node HOSTS [SED]: the two-GPU machine, edited.
node() {
    sed -e "${2:-}" "$fixtures/gpu-node.xml" | rdiscover -i - --all --hosts "$1"
}

# plain HOSTS MEMORY [CORES] [THREADS]
plain() {
    rdiscover -i "pack:1 [numa(memory=$2)] core:${3:-8} pu:${4:-1}" --hosts "$1"
}

# finds EXPECTED ARGUMENT...: rcompare prints this, nothing on standard error, and exits 1.
finds() {
    is "$1"$'\n1' "rcompare ${*:2}; echo \$?"
}

# linked HOSTS BANDWIDTH: the machine with an NVLink between its GPUs.
linked() {
    local values="0 $2 $2 0 "
    node "$1" "s|name=\"nvml\\([01]\\)\"|& gp_index=\"90\\1\"|
        s|</topology>|<distances2hetero nbobjs=\"2\" kind=\"25\" name=\"NVLinkBandwidth\">\
<indexes length=\"20\">OSDev:900 OSDev:901 </indexes>\
<u64values length=\"${#values}\">$values</u64values></distances2hetero>&|"
}

# write FILE TEXT
write() {
    [ -d "${1%/*}" ] || mkdir -p "${1%/*}"
    printf '%b\n' "$2" >"$1"
}

# pci_device ADDRESS CLASS VENDOR DRIVER: adds one to the sysfs dump, and sets $device.
pci_device() {
    device=dump/sys/devices/pci0000:00/$1
    write "$device/class" "$2"
    write "$device/vendor" "$3"
    write "$device/device" 0x1234
    write "$device/current_link_speed" '16.0 GT/s PCIe'
    write "$device/max_link_speed" '16.0 GT/s PCIe'
    write "$device/current_link_width" 16
    mkdir -p dump/sys/bus/pci/devices "dump/sys/bus/pci/drivers/$4"
    ln -s "../../../devices/pci0000:00/$1" dump/sys/bus/pci/devices/
    ln -s "../../../bus/pci/drivers/$4" "$device/driver"
}

# A one-core machine with an NVIDIA and an AMD GPU, an InfiniBand adapter and an Ethernet card.
make_dump() {
    write dump/sys/devices/system/cpu/online 0
    for file in thread_siblings core_siblings core_cpus package_cpus; do
        write "dump/sys/devices/system/cpu/cpu0/topology/$file" 1
    done
    write dump/proc/cpuinfo 'processor : 0'
    pci_device 0000:00:01.0 0x030200 0x10de nvidia
    gpu=$device
    write dump/sys/module/nvidia/version 550.54.15
    write dump/proc/driver/nvidia/gpus/0000:00:01.0/information \
        'Model: \t\t Example\nGPU UUID: \t GPU-1a\nVideo BIOS: \t 96.00.74.00.01'
    pci_device 0000:00:02.0 0x038000 0x1002 amdgpu
    write "$device/vbios_version" 113-D65201
    pci_device 0000:00:03.0 0x020700 0x15b3 mlx5_core
    adapter=$device/infiniband/mlx5_0
    write "$adapter/fw_ver" 20.39.1002
    write "$adapter/ports/1/rate" '200 Gb/sec (4X HDR)'
    write "$adapter/ports/1/state" '4: ACTIVE'
    pci_device 0000:00:04.0 0x020000 0x8086 ice
    ethernet=$device/net/eth0
    write "$ethernet/speed" 25000
    write "$ethernet/operstate" up
}

@test "the same hardware is no finding" {
    node 'n[1-4]' >old
    silent "rcompare old old && rcompare old <old && rcompare --json - old <old"
    node 'n[1-4]' /:81:00/d >new
    run -1 rcompare old new
    [[ $output = *gpu*'n[1-4]'* ]]
}

@test "lost and new nodes are folded" {
    node 'n[1-9]' >old
    node 'n[1-2,6-12]' >new
    finds $'node lost: n[3-5]\nnode new: n[10-12]' old new
}

@test "a lost GPU is named by address, and the one whose id shifted is no finding" {
    node 'n[1-5]' >old
    { node 'n[1,4]' && node 'n[2-3,5]' /0000:81:00.0/d; } >new
    finds "gpu missing: 1 found, 2 expected (0000:81:00.0) on n[2-3,5]" old new
    finds "gpu extra: 2 found, 1 expected (0000:81:00.0) on n[2-3,5]" new old
}

@test "a lost NIC and a lost disk" {
    node n1 >old
    node n1 '/0000:12:00.0/d; s/<object type="OSDev" name="nvme0n1".*<\/object></</' >new
    run -1 rcompare old new
    [[ $output = *"nic missing: 1 found, 2 expected (0000:12:00.0) on n1"* ]]
    [[ $output = *"disk missing: 0 found, 1 expected (0000:13:00.0) on n1"* ]]
    [ "${#lines[@]}" = 2 ]
}

@test "a GPU that is on the bus but not known to its driver" {
    node n1 >old
    node n1 '/0000:81:00.0/s/<object type="OSDev".*/<\/object>/' >new
    finds "gpu missing: on the bus, but unknown to its driver (0000:81:00.0) on n1" old new
    node n1 '/10de:2330/s/<object type="OSDev".*/<\/object>/' >no-library
    silent "rcompare old no-library"
}

@test "lost CPUs are named by OS index" {
    rdiscover -i 'pack:1 core:3 pu:2(indexes=0,3,1,4,2,5)' --hosts n1 >old
    rdiscover -i 'pack:1 core:2 pu:2(indexes=0,3,2,5)' --hosts n1 >new
    rdiscover -i 'pack:1 core:2 pu:2(indexes=0,3,1,4)' --hosts n1 >other
    finds "core missing: 2 found, 3 expected (CPU 1,4) on n1" old new
    finds "pu rearranged: gone (CPU 2,5), new (CPU 1,4) on n1" new other
}

@test "a megabyte of drift is no change, and a lost DIMM is" {
    plain n1 $((128517 << 20)) >old
    plain n1 $((128516 << 20)) >rebooted
    plain n1 $((112133 << 20)) >short
    silent "rcompare old rebooted"
    finds "memory missing: 109.5G found, 125.5G expected on n1" old short
    silent "rcompare --tolerance memory=15% old short && rcompare --tolerance memory=16G old short"
    run -1 rcompare --tolerance memory=0 old rebooted
    fails 2 "--tolerance takes" "rcompare --tolerance lots old short"
}

@test "slower PCIe links fold within a node and across nodes" {
    node 'n[1-3]' '/10de/s/speed="0"/speed="31.507692"/' >old
    node 'n[1-3]' '/10de/s/speed="0"/speed="15.753846"/' >new
    finds "gpu slower: pci_speed 15754 MB/s found, 31508 MB/s expected (0000:11:00.0, 0000:81:00.0) on n[1-3]" old new
    silent "rcompare --tolerance pci_speed=60% old new"
    is faster "rcompare --json new old | jq -r .kind; true"
}

@test "slower and lost NVLinks" {
    linked n1 50000 >old
    linked n1 25000 >slow
    node n1 >none
    finds "nvlink slower: bandwidth 25000 MB/s found, 50000 MB/s expected (0000:81:00.0 to 0000:11:00.0) on n1" old slow
    finds "nvlink missing (0000:81:00.0 to 0000:11:00.0) on n1" old none
    finds "nvlink extra (0000:81:00.0 to 0000:11:00.0) on n1" none old
    node n1 '/10de:2330/s/<object type="OSDev".*/<\/object>/' >no-library
    silent "rcompare old no-library"
}

@test "swapped parts are told by serial, UUID or address" {
    node n1 >old
    node n1 's/SN-node/B/; s/GPU-SN-11/GPU-C/; s/SN-82/D/; s/SN-disk/E/' >new
    is "disk swapped: serial E found, SN-disk expected (0000:13:00.0) on n1
gpu swapped: uuid GPU-C found, GPU-SN-11 expected (0000:11:00.0) on n1
nic swapped: address D found, SN-82 expected (0000:82:00.0) on n1
node swapped: serial B found, SN-node expected on n1" "{ rcompare old new; true; } | sort"
}

@test "what only root can read, and an IPoIB queue number, are no change" {
    local tail=fe:80:00:00:00:00:00:00:b8:59:9f:03:00:d4:3a
    node n1 "s/SN-82/00:00:10:49:$tail:01/" >old
    node n1 "s/SN-82/00:00:08:86:$tail:01/; /DMIProductSerial/d" >new
    node n1 "s/SN-82/00:00:10:49:$tail:02/" >swapped
    silent "rcompare old new"
    run -1 rcompare old swapped
}

@test "disks of one controller that change names are not swapped" {
    disks() {
        local disk='<object type="OSDev" name="%s" subtype="Disk" osdev_type="0"><info name="SerialNumber" value="%s"/></object>'
        # shellcheck disable=SC2059  # the format is the line above
        node n1 "s|<object type=\"OSDev\" name=\"nvme0n1\".*|$(printf "$disk" "$@")</object>|"
    }
    disks sda A sdb B >old
    disks sda B sdb A >renamed
    disks sda B >lost
    silent "rcompare old renamed"
    finds "disk missing: 1 found, 2 expected (0000:13:00.0) on n1" old lost
}

@test "a new BIOS is one finding for all its nodes" {
    node 'n[1-500]' 's/DMIProductSerial" value="SN-node/DMIBIOSVersion" value="2.1/' >old
    node 'n[1-500]' 's/DMIProductSerial" value="SN-node/DMIBIOSVersion" value="2.4/' >new
    finds '{"kind":"changed","type":"node","message":"node bios differs: 2.4 found, 2.1 expected","hosts":"n[1-500]","nodes":500}' --json old new
}

@test "state is a finding only with --state" {
    node 'n[1-3]' >old
    rannotate --where host:n2 --set reason=fan old | rfilter 'not (host:n3 type:gpu)' >new
    silent "rcompare old new"
    run -1 rcompare --state old new
    [ "${lines[0]}" = 'node reason: now "fan", was unset on n2' ]
    [[ ${lines[1]} = "node held: now "*"; was everything on n3" ]]
}

@test "three minutes of a busy Slurm change state and no hardware" {
    need_data
    local dump=$data/slurm/captures/scontrol-o-d-show-node
    silent "rcompare '$dump.txt' '$dump.later.txt'"
    run -1 rcompare --state "$dump.txt" "$dump.later.txt"
    [[ $output = *"node available: now false, was true on gpu[01-02]"* ]]
}

@test "a PBS node that goes down and reports no memory is no change" {
    printf 'n1\n     state = free\n     np = 8\n     ntype = cluster\n     status = physmem=16438604kb\n' >old
    printf 'n1\n     state = down\n     np = 8\n     ntype = cluster\n' >new
    silent "rcompare old new && rcompare new old"
    sed s/16438604kb/8219302kb/ old >halved
    run -1 rcompare old halved
    [[ $output = *memory*n1* ]]
}

@test "a node that moved to another switch" {
    printf 'SwitchName=s1 Nodes=n[1-2]\nSwitchName=s2 Nodes=n[3-4]\n' >old
    printf 'SwitchName=s1 Nodes=n1\nSwitchName=s2 Nodes=n[2-4]\n' >new
    finds "node moved: in switch:s2, switch:s1 expected on n2" old new
}

@test "an unmounted file system is state" {
    make_dump
    write dump/proc/mounts 'server:/apps /apps nfs4 rw 0 0'
    rdiscover -i dump --hosts n1 >old
    rm dump/proc/mounts
    rdiscover -i dump --hosts n1 >new
    silent "rcompare old new"
    finds "filesystem unmounted: /apps on n1" --state old new
}

@test "two Flux inventories are compared by what they list" {
    local r='{"version":1,"execution":{"R_lite":[{"rank":"0-1","children":{"core":"%s","gpu":"%s"}}],"nodelist":["n[1-2]"]}}\n'
    # shellcheck disable=SC2059  # the format is the line above
    printf "$r" 0-7 0-3 >old && printf "$r" 0-9 0-2 >new
    finds $'gpu missing: no gpu 3 on n[1-2]\ncore extra: new core 8-9 on n[1-2]' old new
}

@test "what cannot be compared is exit 2, and no finding" {
    node n1 >old
    echo n1 | rconvert --from hostlist >bare
    echo '{"version":1,"execution":{"R_lite":[{"rank":"0","children":{"core":"0"}}]}}' >nameless
    node n1 /PCIDev/d >blind
    : >nothing
    head -c 200 old >torn
    fails 2 "only one of the sets describes the machine on n1" "rcompare old bare"
    fails 2 "only ranks" "rcompare old nameless"
    fails 2 "no input" "rcompare old nothing"
    fails 2 "torn" "rcompare old torn"
    fails 2 "give two sets" "rcompare old old old"
    fails 2 "standard input" "rcompare - - <old"
    run -2 --separate-stderr rcompare old blind
    [ "$output" = "" ]
}

@test "--outliers names the short-memory nodes of a real cluster, and no other" {
    need_data
    need jq
    is "$(printf 'node%s.example.org\n' 0948 0960 1028 1031 1036 1041 1054 1287 1292 1306 1330 1346)" \
        "{ rcompare --outliers --json '$data/pbs/torque-pbsnodes-a-829.txt.zst'; true; } |
            jq -r .hosts | rconvert --from hostlist | runion | rls --hosts --expand"
}

@test "--outliers holds a node to its neighbours, though its build is common elsewhere" {
    { plain 'n[001-060,080]' 16GiB && plain 'n[061-079,081-100]' 24GiB; } >fleet
    finds "memory missing: 16G found, 24G expected on n080" --outliers fleet
}

@test "--outliers leaves other models alone" {
    {
        plain 'n[01-03]' 8GiB 4
        plain 'n[04-20,23-40,49-70,72-90]' 16GiB
        plain 'n[21-22]' 64GiB
        plain 'n[41-48]' 32GiB
        plain n71 16GiB 12
        plain login1 4GiB
        plain 'm[1,3,5,7,9]' 16GiB
        plain 'm[2,4,6,8]' 8GiB
    } >fleet
    silent "rcompare --outliers <fleet"
    plain n91 14GiB >>fleet
    run -1 rcompare --outliers fleet
    [[ $output = *n91* && ${#lines[@]} = 1 ]]
}

@test "--outliers finds lost GPUs in a row, across racks, and among three nodes" {
    { node 'r1n[01-09,14-40],r2n1' && node 'r1n[10-13],r2n2' /0000:81:00.0/d; } >fleet
    finds "gpu missing: 1 found, 2 expected (0000:81:00.0) on r1n[10-13],r2n2" --outliers fleet
    { node ash,elm && node oak /0000:81:00.0/d; } >trees
    finds "gpu missing: 1 found, 2 expected (0000:81:00.0) on oak" --outliers trees
}

@test "--outliers finds threads turned on, a slow link and an old BIOS, but no serial number" {
    { plain 'n[1-4,7-9]' 8GiB && plain 'n[5-6]' 8GiB 8 2; } >smt
    finds "pu extra: 16 found, 8 expected (CPU 8-15) on n[5-6]" --outliers smt
    { linked 'n[1-4]' 50000 && linked n5 25000; } >links
    is "slower n5" "rcompare --outliers --json links | jq -r '.kind + \" \" + .hosts'; true"
    for i in 1 2 3 4; do
        node "n$i" "s/SN-/$i/; /HostName/a <info name=\"DMIBIOSVersion\" value=\"$((i == 1 ? 1 : 2)).0\"/>"
    done >bios
    finds "node bios differs: 1.0 found, 2.0 expected on n1" --outliers bios
}

@test "--by chooses peers by an attribute" {
    { plain 'a[1-4]' 16GiB && plain b1 8GiB; } | rannotate --set partition=batch >fleet
    silent "rcompare --outliers fleet"
    finds "memory missing: 8G found, 16G expected on b1" --outliers --by partition fleet
    fails 2 'no node has the attribute "queue"' "rcompare --outliers --by queue fleet"
}

@test "--outliers cannot tell without peers or descriptions" {
    node 'n[1-2]' >pair
    fails 2 "no node has two peers" "rcompare --outliers pair"
    fails 2 "describes no machine" "echo 'n[1-9]' | rcompare --outliers --from hostlist"
}

@test "discovery records drivers, firmware and rates" {
    make_dump
    rdiscover -i dump >set.json
    is '["nvidia","550.54.15","96.00.74.00.01","GPU-1a",31508]
["amdgpu",null,"113-D65201",null,31508]' \
        "rls --json --type gpu set.json | jq -c '.attrs | [.driver, .driver_version, .firmware, .uuid, .pci_speed.value]'"
    is $'["mlx5_core","20.39.1002",200000]\n["ice",null,25000]' \
        "rls --json --type nic set.json | jq -c '.attrs | [.driver, .firmware, .rate.value]'"
}

@test "an idle GPU gives the same bytes, and a narrow or unbound one is a finding" {
    make_dump
    rdiscover -i dump --hosts n1 >old
    write "$gpu/current_link_speed" '2.5 GT/s PCIe'
    is "$(cat old)" "rdiscover -i dump --hosts n1"
    write "$gpu/current_link_width" 8
    write dump/proc/driver/nvidia/gpus/0000:00:01.0/information 'Video BIOS: \t ??.??.??.??.??'
    rm "$gpu/driver"
    rdiscover -i dump --hosts n1 >new
    finds "gpu slower: pci_speed 15754 MB/s found, 31508 MB/s expected (0000:00:01.0) on n1
gpu driver differs: none found, nvidia expected (0000:00:01.0) on n1" old new
}

@test "a new driver, new firmware, a slow port and a dead one" {
    make_dump
    rdiscover -i dump --hosts n1 >old
    write dump/sys/module/nvidia/version 560.28.03
    write "$adapter/fw_ver" 20.41.1000
    write "$adapter/ports/1/rate" '50 Gb/sec (1X HDR)'
    write "$ethernet/operstate" down
    rdiscover -i dump --hosts n1 >new
    finds "gpu driver_version differs: 560.28.03 found, 550.54.15 expected (0000:00:01.0) on n1
nic slower: rate 50000 Mb/s found, 200000 Mb/s expected (0000:00:03.0) on n1
nic firmware differs: 20.41.1000 found, 20.39.1002 expected (0000:00:03.0) on n1
nic down: port state down found, 1 active expected (0000:00:04.0) on n1" old new
}

@test "a driver that hangs is exit 2, and the pipe closes" {
    make_dump
    rm "$adapter/fw_ver"
    mkfifo "$adapter/fw_ver"
    fails 2 "timed out" "rdiscover -i dump --timeout 0.2 | cat"
}

@test "a stuck discovery holds none of the caller's outputs" {
    local parent child writer held
    mkfifo stuck.xml
    rdiscover -i stuck.xml >out.log 2>err.log 9>lock.log 3>&- &
    parent=$!
    # Opening the pipe returns once the child has it open too.
    exec {writer}>stuck.xml
    child=$(grep -l "^PPid:[[:space:]]*$parent\$" /proc/[0-9]*/status 2>/dev/null || true)
    held=$(readlink "${child%status}"fd/*)
    exec {writer}>&-
    wait "$parent" || true
    [[ $held = */dev/null* && $held != *.log* ]]
}

@test "pools in different units are neither added nor compared" {
    ssd() {
        printf 'rset: 1\nnodes: [{hosts: %s, shape: {children: [{type: core}, %s]}}]\n' "$@"
    }
    ssd n1 '{type: ssd, size: 640, unit: GiB}' >gib.yaml
    ssd n1 '{type: ssd, size: 640, unit: B}' >bytes.yaml
    ssd n2 '{type: ssd, size: 1, unit: TiB}' >tib.yaml
    ssd n1 '{type: ssd, size: 640, unit: GiB}, {type: ssd, size: 1, unit: TiB}' >both.yaml
    fails 2 'ssd not checked: found in B, expected in GiB' 'rvalidate --expect gib.yaml bytes.yaml'
    fails 2 'ssd is in both GiB and TiB' 'runion gib.yaml tib.yaml | rls --count ssd'
    fails 2 'both.yaml:2:*ssd is in both GiB and TiB' 'rls both.yaml'
}
