#!/usr/bin/env bats
# File systems, from the mount table of a sysfs dump.

load helpers

setup() {
    common_setup
    local cpu=dump/sys/devices/system/cpu/cpu0/topology
    mkdir -p $cpu dump/proc dump/sys/class/block/sda1
    echo 1 | tee $cpu/thread_siblings >$cpu/core_siblings
    echo 2048 >dump/sys/class/block/sda1/size
    printf '%s 0 0\n' '/dev/sda1 / xfs rw' '/dev/sda1 /bind xfs rw' 'proc /proc proc rw' \
        'h:/u /home/u nfs rw' '10.0.0.1@o2ib1:/s /s lustre rw' \
        'h:/x /x\040y nfs rw,mountproto=tcp,proto=rdma' >dump/proc/mounts
}

@test "shared and local mounts are recorded, with transport or size" {
    is '[["/",null],["/s","o2ib"],["/x y","rdma"]]' \
        "rdiscover -i dump | jq -c '[.shapes[0].attrs[] | select(.fstype) | [.name, .transport]]'"
    is 1048576 "rdiscover -i dump | jq '.nodes[0].own[\"filesystem:0\"].size'"
}

@test "mounts pair by name when two discoveries differ" {
    rdiscover -i dump >before.json
    sed -i /lustre/d dump/proc/mounts
    rdiscover -i dump >after.json
    is 1 "rsubtract before.json after.json | rls --ids filesystem"
}
