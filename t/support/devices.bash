# Writes machines with devices, as sysfs dumps and as hwloc's XML.

# put FILE TEXT
put() {
    [ -d "${1%/*}" ] || mkdir -p "${1%/*}"
    printf '%b\n' "$2" >"$1"
}

# A machine of one core, in the folder dump.
bare_dump() {
    local file
    put dump/sys/devices/system/cpu/online 0
    for file in thread_siblings core_siblings core_cpus package_cpus; do
        put "dump/sys/devices/system/cpu/cpu0/topology/$file" 1
    done
    put dump/proc/cpuinfo 'processor : 0'
    mkdir -p dump/sys/bus/pci/{devices,drivers} dump/sys/class/{net,infiniband,block}
}

# folder ADDRESS: that of a PCI function of the dump. Addresses are written without the domain.
folder() {
    realpath "dump/sys/bus/pci/devices/0000:$1"
}

# pci ADDRESS CLASS VENDOR:DEVICE [BRIDGE]: adds a function, beneath the bridge if one is named.
pci() {
    local at=dump/sys/devices/pci0000:00/0000:$1
    [ -z "${4-}" ] || at=$(folder "$4")/0000:$1
    put "$at/class" "0x${2}00"
    put "$at/vendor" "0x${3%:*}"
    put "$at/device" "0x${3#*:}"
    put "$at/local_cpus" 1
    head -c 256 /dev/zero >"$at/config"
    ln -sr "$at" dump/sys/bus/pci/devices/
}

# bridge ADDRESS FIRST_BUS LAST_BUS [BRIDGE]
bridge() {
    pci "$1" 0604 10b5:8747 "${4-}"
    {
        head -c 14 /dev/zero
        printf '\1\0\0\0\0\0\0\0\0\0%b' "\\x${1%%:*}\\x$2\\x$3"
        head -c 229 /dev/zero
    } >"$(folder "$1")/config"
}

# trained ADDRESS WIDTH MOST_GT/S [PRESENT_GT/S]
trained() {
    local at
    at=$(folder "$1")
    put "$at/current_link_width" "$2"
    put "$at/max_link_speed" "$3 GT/s PCIe"
    put "$at/current_link_speed" "${4:-$3} GT/s PCIe"
}

# os_device ADDRESS CLASS NAME [FILE=TEXT]...: adds one of the class net, infiniband or block.
os_device() {
    local at pair
    at=$(folder "$1")/$2/$3
    mkdir -p "$at"
    ln -sfr "$at" "dump/sys/class/$2/"
    for pair in "${@:4}"; do
        put "$at/${pair%%=*}" "${pair#*=}"
    done
}

# xml_of OBJECT...: a machine of one core with these objects.
xml_of() {
    local sets='os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1"'
    echo "<topology version=\"2.0\"><object type=\"Machine\" $sets allowed_cpuset=\"0x1\" allowed_nodeset=\"0x1\">"
    echo '<info name="HostName" value="n1"/>'
    echo "<object type=\"NUMANode\" $sets local_memory=\"1073741824\"/>"
    echo "<object type=\"Core\" $sets><object type=\"PU\" $sets/></object>"
    printf '%s\n' "$@" '</object></topology>'
}

# xml_pci ADDRESS CLASS VENDOR:DEVICE GB/S [OBJECT]...
xml_pci() {
    echo "<object type=\"PCIDev\" pci_busid=\"0000:$1\" pci_type=\"$2 [$3] [0000:0000] 00\" pci_link_speed=\"$4\">${*:5}</object>"
}

# xml_bridge ADDRESS BUSES GB/S OBJECT...
xml_bridge() {
    echo "<object type=\"Bridge\" bridge_type=\"1-1\" depth=\"1\" bridge_pci=\"0000:[$2]\" pci_busid=\"0000:$1\"" \
        "pci_type=\"0604 [10b5:8747] [0000:0000] 00\" pci_link_speed=\"$3\">${*:4}</object>"
}

# xml_os TYPE NAME [INFO=VALUE]...: the type is 0 for a block device, 2 for an interface, 3 for RDMA.
xml_os() {
    local pair
    echo -n "<object type=\"OSDev\" name=\"$2\" osdev_type=\"$1\">"
    for pair in "${@:3}"; do
        echo -n "<info name=\"${pair%%=*}\" value=\"${pair#*=}\"/>"
    done
    echo '</object>'
}

# attrs_of TYPE FILTER [MACHINE]: what jq's filter makes of the attributes of each resource, on one line.
attrs_of() {
    rdiscover --all -i "${3:-dump}" | rls --json --type "$1" | jq -cs "map(.attrs + {name, size} | $2)"
}
export -f attrs_of
