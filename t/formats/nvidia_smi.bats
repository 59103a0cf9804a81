#!/usr/bin/env bats
# nvidia-smi -q, -q -x and -L.
# shellcheck disable=SC2016,SC2154  # pipelines expand in their own shell; helpers sets the paths

load ../support/helpers

# record HOST BUS MINOR: one sound, idle GPU
record() {
    cat <<EOF
GPU 00000000:$2:00.0
    Product Name              : NVIDIA A100
    Persistence Mode          : Enabled
    MIG Mode
        Current               : Disabled
    Serial Number             : 7$1$3
    GPU UUID                  : GPU-$1-$2
    Minor Number              : $3
    VBIOS Version             : 92.00.45
    GPU Recovery Action       : None
    PCI
        Device Id             : 0x20B210DE
        GPU Link Info
            PCIe Generation
                Max           : 4
                Current       : $(($1 % 4 + 1))
            Link Width
                Max           : 16x
                Current       : 16x
    Clocks Event Reasons
        HW Slowdown           : Not Active
            HW Thermal Slowdown : Not Active
            HW Power Brake Slowdown : Not Active
    FB Memory Usage
        Total                 : 1024 MiB
    ECC Mode
        Current               : Enabled
    ECC Errors
        Volatile
            SRAM Uncorrectable : 0
            DRAM Uncorrectable : 0
        Aggregate
            SRAM Uncorrectable : 1
            DRAM Uncorrectable : 2
    Retired Pages
        Pending Page Blacklist : N/A
    Remapped Rows
        Uncorrectable Error   : 0
        Pending               : No
        Remapping Failure Occurred : No
    Temperature
        GPU Current Temp      : 3$1 C
    Processes
        Process ID            : 17
            Name              : /home/private/train

EOF
}

# query HOST [BUS...]
query() {
    local host=$1 minor=9 bus
    shift
    [ $# != 0 ] || set -- 3B 5E AF
    printf '\n==============NVSMI LOG==============\n\nDriver Version : 550.54.15\n\nAttached GPUs : %s\n' $#
    for bus; do record "$host" "$bus" $((minor -= 1)); done
}

# Gives the files n1 to n6 their labels, and mixes their lines.
pdsh() {
    awk '{ print FNR, FILENAME ": " $0 }' n[1-6] | sort -s -n -k 1,1 | cut -d ' ' -f 2-
}

fleet() {
    for host in 1 2 3 4 5 6; do query $host >n$host; done
}

# odd EXPECTED: what rcompare finds among those hosts
odd() {
    pdsh >all
    is "$1"$'\n1' 'rcompare --outliers all 2>/dev/null | LC_ALL=C sort; echo $?'
}

# facts FILE ID KEY...: a GPU's attributes, or "absent"
facts() {
    rconvert "$1" 2>/dev/null | jq -r --argjson id "$2" '
        def has_id: split(":")[1] | split(",") | any(split("-") | map(tonumber) | .[0] <= $id and $id <= .[-1]);
        [.. | objects | to_entries[] | select((.key | startswith("gpu:")) and (.key | has_id)) | .value] | add as $all
        | [$ARGS.positional[] | . as $key | if $all | has($key) then $all[$key] | .value? // . | tostring else "absent" end]
        | join(" ")' --args "${@:3}"
}
export -f facts

@test "-q gives each GPU's names, build and health, and no program's path" {
    need jq
    query 4 >q
    is 3 'rls --count gpu q'
    is '0000:5e:00.0 10de:20b2 NVIDIA A100 GPU-4-5E 747 /dev/nvidia7 1073741824 92.00.45 550.54.15' \
        'facts q 1 pci pci_id model uuid serial device_file memory firmware driver_version'
    is '16 31508 34 0 3 false absent false [] false' \
        'facts q 1 pci_width pci_speed gpu_temperature ecc_uncorrected ecc_uncorrected_total remap_pending retired_pages hw_slowdown slowdown_reasons reset_needed'
    is 0 'rconvert q | awk "/private/ { n++ } END { print n + 0 }"'
}

@test "a message is unknown, and what a card lacks is left out" {
    need jq
    query 1 | sed -E '/DRAM|HW Slow|Temp /s/: .*/: Unknown Error/; /Remapping|  Pending  /s/: .*/: N\/A/' >q
    is 'null null null null' 'facts q 0 ecc_uncorrected hw_slowdown gpu_temperature remap_failed'
    sed -i 's/Current  *: Enabled/Current : N\/A/' q
    is 'absent absent absent' 'facts q 0 ecc_mode ecc_uncorrected remap_failed'
}

@test "the XML of an older driver gives retired pages, double bit errors and slowdowns" {
    need jq
    cp "$BATS_TEST_DIRNAME/../fuzz/seeds/nvidia-smi.xml" x
    is '0001:00:1e.0 2 5 true absent ["hardware","thermal"]' \
        'facts x 0 pci ecc_uncorrected retired_pages retirement_pending remap_pending slowdown_reasons'
    is $'1\n1' 'cat x x | rls --count gpu'
    head -n -1 x >short
    fails 2 'XML is cut off' 'rconvert short'
}

@test "slices are GPUs that name their card, and shared memory is marked" {
    need jq
    slice() { printf '    MIG Device\n        GPU Instance ID : %s\n        Compute Instance ID : %s\n        FB Memory Usage\n            Total : 1 MiB\n' "$@"; }
    { slice 5 0 && slice 2 1 && slice 2 0; } >slices
    query 1 3B | sed '/Persistence/r slices' >q
    is '2 1 absent 1048576 0000:3b:00.0 GPU-1-3B absent' \
        'facts q 1 gpu_instance compute_instance memory shared_memory card card_uuid uuid'
    is '5 1048576' 'facts q 2 gpu_instance memory'
    printf '%s\n' 'GPU 0: A100 (UUID: GPU-a)' '  MIG 3g.20gb  Device  0: (UUID: MIG-b)' 'GPU 1: A100 (UUID: GPU-c)' >list
    is '3g.20gb MIG-b GPU-a' 'facts list 0 mig_profile uuid card_uuid'
    is 'A100 GPU-c' 'facts list 1 model uuid'
}

@test "a card in MIG mode without slices is not usable" {
    need jq
    query 1 3B | sed 's/: Disabled/: Enabled/' >q
    is false 'facts q 0 usable'
}

@test "saved captures read as clean ones, and each machine of a file is a node" {
    query 1 >q
    { echo '[root@n1 ~]# nvidia-smi -q' && cat q; } | sed 's/$/\r/' >saved
    same <(rconvert q) <(rconvert saved)
    { query 1 && query 2 3B && query 1; } >several
    is '2 4' 'runion several >all; rls --count node all | tr "\n" " "; rls --count gpu all'
}

@test "a cut capture is refused wherever it ends" {
    query 1 >q
    for lines in 2 6 7 30 60 130; do
        head -n $lines q >short
        fails 2 'cut off' 'rconvert short'
    done
    head -n 98 q >short
    fails 2 'cut off after 2 of 3 GPUs' 'rconvert short'
    printf 'GPU 0: A100 (UUID: GPU-a)\nGPU 1: A100 (UUID: GP' >short
    fails 2 'short:2:1: cut off' 'rconvert short'
    for start in GP '  MIG' 'Unable to'; do
        fails 2 'cut off' "printf 'GPU 0: A100 (UUID: GPU-a)\n$start' | rconvert"
    done
    sed '/Processes/q' q >short
    fails 2 'cut off after 1 of 3 GPUs' "{ cat short; printf 'GPU 0000'; } | rconvert"
    is 1 'head -c -1 short | rls --count gpu 2>said'
}

@test "pdsh, clush -b and srun -l say whose the GPUs are" {
    fleet
    pdsh >all
    is 'n[1-6]' 'runion all | rconvert --to hostlist'
    is 18 'sed "s/^n//" all | runion | rls --count gpu'
    printf '%s\n' --------------- 'n[1-2] (2)' --------------- 'GPU 0: A100 (UUID: GPU-a)' >blocks
    is 'n[1-2]' 'rconvert --to hostlist blocks'
}

@test "temperatures, serials and idle links make no outlier, and a missing GPU does" {
    fleet
    pdsh >all
    silent 'rcompare --outliers all'
    query 1 3B AF >n1
    odd 'gpu missing: 2 found, 3 expected (0000:5e:00.0) on n1'
}

@test "other firmware, another driver, a narrow link and a power brake are named" {
    fleet
    sed -i '0,/92.00.45/s//92.00.19/' n2
    sed -i 's/550.54.15/535.1/' n3
    sed -i '0,/Current  *: 16x/s//Current : 8x/' n4
    sed -i -E '/HW (Slow|Power)/s/Not Active/Active/' n5
    odd 'gpu driver_version differs: 535.1 found, 550.54.15 expected (0000:3b:00.0, 0000:5e:00.0, 0000:af:00.0) on n3
gpu firmware differs: 92.00.19 found, 92.00.45 expected (0000:3b:00.0) on n2
gpu narrower: pci_width 8 found, 16 expected (0000:3b:00.0) on n4
gpu slowed by hardware: hardware, power brake (0000:3b:00.0, 0000:5e:00.0, 0000:af:00.0) on n5'
}

@test "a host whose nvidia-smi fails is a finding, and the others are still compared" {
    fleet
    echo 'Unable to determine the device handle for GPU0000:5E:00.0: Unknown Error' >n1
    echo "NVIDIA-SMI has failed because it couldn't communicate with the NVIDIA driver. Make sure." >n2
    echo 'No devices were found' >n3
    sed -i 's/550.54.15/535.1/' n4
    odd "gpu driver_version differs: 535.1 found, 550.54.15 expected (0000:3b:00.0, 0000:5e:00.0, 0000:af:00.0) on n4
gpu not answering (0000:5e:00.0) on n1
gpu not answering: NVIDIA-SMI has failed because it couldn't communicate with the NVIDIA driver on n2
gpu not answering: No devices were found on n3"
}

@test "a message above a capture is about that capture's machine" {
    { query 1 && echo 'Unable to determine the device handle for GPU1: 0000:5E:00.0: Unknown Error' && query 2 3B; } >several
    is $'3\n2' 'rls --count gpu several'
    is 1 'rfilter answering=false several | runion | rls --count gpu'
}

@test "the built-in rules pass idle GPUs, and fail a power brake and a dead driver" {
    fleet
    pdsh >all
    silent 'rvalidate --health all'
    sed -i -E '/HW (Slow|Power)/s/Not Active/Active/' n5
    pdsh >all
    fails 1 'power_brake* on n5' 'rvalidate --health all'
    fails 1 'gpu driver: No devices were found on n1' 'echo "n1: No devices were found" | rvalidate --health'
    fails 2 'not checked' 'echo "n1: Failed to initialize NVML: Insufficient Permissions" | rvalidate --health'
}

@test "the GPUs join an inventory by address, and those of -L by UUID" {
    need jq
    query 1 | sed 's/^/n1: /' | rconvert >inventory
    query 1 AF | sed 's/^/n1: /' >one
    is 2 'rintersect inventory one | rls --ids gpu'
    is 1 'echo "n1: GPU 0: NVIDIA A100 (UUID: GPU-1-5E)" | rintersect inventory - | rls --ids gpu'
}

@test "other outputs of nvidia-smi are met with the options to use" {
    for text in 'name, memory.total [MiB]\nA100, 1 MiB' \
        'GPU 0: A100 (UUID: GPU-a)\n\t Link 0: 25 GB/s' '+---+\n| NVIDIA-SMI 550.54  Driver Version: 550.54 |'; do
        printf '%b\n' "$text" >other
        fails 2 'use nvidia-smi -q' 'rconvert other'
    done
}

@test "real captures give their right answers" {
    need_data
    need jq
    cd "$data/gpus"
    is '8 8 4 4 4 1 1 1' 'for f in h100x8-p* rtx4090* h100-mig.smi-[qL] a100*.xml a10g.xml rtx-3080* driver-610*; do
        rls --count gpu $f 2>/dev/null; done | xargs'
    is "$((81559 << 20)) [\"hardware\",\"power_brake\"] ready" 'facts h100x8-p* 7 memory slowdown_reasons fabric_state'
    is "$((24564 << 20)) /dev/nvidia1 31508" 'facts rtx4090* 2 memory device_file pci_speed'
    is "$((9984 << 20)) null" 'facts h100-mig.smi-q 3 memory remap_failed'
    is 2g.20gb 'facts h100-mig.smi-L 1 mig_profile'
    is "$((23028 << 20)) 0" 'facts a10g.xml 0 memory remaps_uncorrectable'
    is '610.57.04 absent' 'facts driver-610.smi-q 0 driver_version ecc_mode'
    fails 1 power_brake 'rvalidate --health h100x8-power-brake.smi-q'
    silent 'rvalidate --health rtx4090x8-unknown-error.smi-q'
    fails 2 'cut off' 'rconvert h100x8-cut-short.smi-q'
    for file in *.nvlink-s; do fails 2 'use nvidia-smi -q' "rconvert $file"; done
    is null 'rconvert h100-mig.query-gpu.csv | jq .resources'
}
