# How CUDA, ROCm and Level Zero name GPUs: which ones their variables leave visible, and what rbind
# writes into them.
# shellcheck disable=SC2154,SC2016  # helpers.bash sets data; pipelines expand later
# shellcheck disable=SC2030,SC2031  # each test has variables of its own
load helpers

# record BUS,IDS[,NAME[=UUID]...]...: makes the present machine one with these GPUs, in which hwloc's
# back ends gave these names.
record() {
    local sets='cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1"' gpu fields name
    {
        echo "<topology version=\"2.0\"><object type=\"Machine\" os_index=\"0\" $sets allowed_cpuset=\"0x1\" allowed_nodeset=\"0x1\">"
        echo "<info name=\"HostName\" value=\"elsewhere\"/><object type=\"NUMANode\" os_index=\"0\" $sets local_memory=\"1048576\"/>"
        echo "<object type=\"Core\" os_index=\"0\" $sets><object type=\"PU\" os_index=\"0\" $sets/></object>"
        for gpu; do
            IFS=, read -ra fields <<<"$gpu"
            echo "<object type=\"PCIDev\" pci_busid=\"0000:${fields[0]}:00.0\" pci_type=\"0302 [${fields[1]}] [0000:0000] 00\">"
            for name in "${fields[@]:2}"; do
                echo "<object type=\"OSDev\" name=\"${name%=*}\" osdev_type=\"5\">"
                [[ $name != nvml*=* ]] || echo "<info name=\"NVIDIAUUID\" value=\"${name#*=}\"/>"
                [[ $name != rsmi*=* ]] || echo "<info name=\"AMDUUID\" value=\"${name#*=}\"/>"
                echo '</object>'
            done
            echo '</object>'
        done
        echo '</object></topology>'
    } >machine.xml
    export HWLOC_XMLFILE=machine.xml
}

# dump BUS[,MINOR[,SLICE...]]...: the same with a sysfs tree of NVIDIA cards. One without a minor
# number has no driver. A slice is the number of its GPU instance.
dump() {
    local gpu fields slice device cpu=root/sys/devices/system/cpu driver=root/proc/driver/nvidia
    mkdir -p $cpu/cpu0/topology root/sys/bus/pci/{devices,drivers/nvidia} $driver/gpus
    echo 0 | tee $cpu/online $cpu/cpu0/topology/{core_id,physical_package_id} >/dev/null
    echo 1 | tee $cpu/cpu0/topology/{thread_siblings,core_cpus,core_siblings,package_cpus} >/dev/null
    for gpu; do
        IFS=, read -ra fields <<<"$gpu"
        device=devices/pci0000:${fields[0]}/0000:${fields[0]}:00.0
        mkdir -p "root/sys/$device"
        ln -s "../../../$device" root/sys/bus/pci/devices/
        (cd "root/sys/$device" && echo 0x030200 >class && echo 0x10de >vendor && echo 0x20b0 >device &&
            head -c 256 /dev/zero >config)
        [ ${#fields[@]} -gt 1 ] || continue
        ln -s ../../../bus/pci/drivers/nvidia "root/sys/$device/driver"
        mkdir "$driver/gpus/${device##*/}"
        printf 'GPU UUID: \t GPU-c%s\nDevice Minor: \t %s\n' "${fields[@]:0:2}" >"$driver/gpus/${device##*/}/information"
        for slice in "${fields[@]:2}"; do
            mkdir -p "$driver/capabilities/gpu${fields[1]}/mig/gi$slice/ci0"
        done
    done
    export HWLOC_FSROOT=root
}

# Prints the buses of the GPUs that plain rdiscover holds, or "none".
visible() {
    rdiscover | rls --json --type gpu | jq -rs 'map(.attrs.pci[5:7]) | sort | join(" ") | sub("^$"; "none")'
}

# named QUERY VARIABLE: its value for the resources that the query chooses.
named() {
    local settings
    settings=$(rdiscover --all | rfilter "$1" | rbind --dry-run) || return
    (eval "$settings" && echo "${!2-unset}")
}
export -f visible named

a100=10de:20b0 v100=10de:1db5 mi100=1002:738c max1550=8086:0bd6

@test "CUDA's list ends at the first entry that is no device" {
    record 10,$a100 20,$a100 30,$a100
    is '10 20 30' visible
    is '10 30' 'CUDA_VISIBLE_DEVICES="2, 0" visible'
    is '10 30' 'CUDA_VISIBLE_DEVICES=0,2,-1,1 visible'
    is 20 'CUDA_VISIBLE_DEVICES=1,3,0 visible'
    for nothing in '' -1 NoDevFiles; do
        is none "CUDA_VISIBLE_DEVICES=$nothing visible"
    done
}

@test "CUDA takes a UUID, or a start of one that fits one card" {
    record 10,$a100,nvml0=GPU-ab11 20,$a100,nvml1=GPU-ab22
    is 20 'CUDA_VISIBLE_DEVICES=GPU-ab22 visible'
    is 10 'CUDA_VISIBLE_DEVICES=GPU-AB1 visible'
    fails 2 'cannot tell which GPU "GPU-ab"' 'CUDA_VISIBLE_DEVICES=GPU-ab rdiscover'
    is 2 'CUDA_VISIBLE_DEVICES=GPU-ab rdiscover --all | rls --count gpu'
}

@test "unlike cards are numbered only by address, or as CUDA itself listed them" {
    record 10,$v100 20,$a100
    fails 2 'set CUDA_DEVICE_ORDER=PCI_BUS_ID' 'CUDA_VISIBLE_DEVICES=0 rdiscover'
    is '10 20' 'CUDA_VISIBLE_DEVICES=1,0 visible'
    is 10 'CUDA_DEVICE_ORDER=PCI_BUS_ID CUDA_VISIBLE_DEVICES=0 visible'
    record 10,$v100,cuda1 20,$a100,cuda0
    is 20 'CUDA_VISIBLE_DEVICES=0 visible'
    is 1 'CUDA_VISIBLE_DEVICES=0 named pci=0000:20:00.0 CUDA_VISIBLE_DEVICES'
}

@test "a card with no driver has no number, and is not handed out" {
    dump 10 20,0 30,1
    is '20 30' visible
    is 30 'CUDA_VISIBLE_DEVICES=1 visible'
    is 1 'named pci=0000:30:00.0 CUDA_VISIBLE_DEVICES'
    fails 1 'gpu 0 is not usable' 'named pci=0000:10:00.0 CUDA_VISIBLE_DEVICES'
    fails 1 'gpu 0 is not usable' 'rdiscover --all | rconvert --to env'
}

@test "in a container the card that was given is number 0, and the others are refused" {
    dump 10,0 20,1 30,2
    mkdir root/dev && touch root/dev/nvidia2
    is 30 visible
    is 30 'CUDA_VISIBLE_DEVICES=0 visible'
    is 0 'named pci=0000:30:00.0 CUDA_VISIBLE_DEVICES'
    fails 1 'container forbids gpu 1' 'named gpu:1 CUDA_VISIBLE_DEVICES'
}

@test "the env format counts the cards that this process is shown, not those that the set's writer was" {
    unshare -m true || skip "mount namespaces are not allowed here"
    dump 10,0 20,1
    unset HWLOC_FSROOT
    mkdir root/dev && touch root/dev/{null,nvidia0,nvidia1}
    cat >inside <<'END'
mount --bind /dev/null root/dev/null
mount --bind root/sys /sys
mount --bind root/proc/driver /proc/driver
mount --rbind root/dev /dev
rdiscover | rfilter gpu:1 >second.json
rconvert --to env second.json
rm root/dev/nvidia0
rconvert --to env second.json
END
    is '1 0' 'unshare -m sh -e inside | sed -n "s/.*CUDA_VISIBLE_DEVICES=.\(.*\)./\1/p" | paste -sd " "'
}

@test "a MIG slice goes by its name, and so does a whole card beside it" {
    dump 10,0,1,2 20,1
    is MIG-GPU-c10/2/0 'named gpu:1 CUDA_VISIBLE_DEVICES'
    is GPU-c20 'named gpu:2 CUDA_VISIBLE_DEVICES'
    is 1 'CUDA_VISIBLE_DEVICES=MIG-GPU-c10/2/0 rdiscover | rls --ids gpu'
    is 0-1 'CUDA_VISIBLE_DEVICES=GPU-c10 rdiscover | rls --ids gpu'
    fails 1 'hides gpu 0' 'CUDA_VISIBLE_DEVICES=MIG-GPU-c10/2/0 named gpu:0 CUDA_VISIBLE_DEVICES'
    fails 2 'cannot tell which GPU' 'CUDA_VISIBLE_DEVICES=MIG-GPU-c10/3/0 rdiscover'
    rdiscover --hosts elsewhere | jq -c '.nodes[0].own["gpu:1"].uuid = "MIG-5e"' | rfilter gpu:1 >slice.json
    is "export CUDA_VISIBLE_DEVICES='MIG-5e'" 'rconvert --to env slice.json | grep CUDA_VIS'
}

@test "a slice that discovery cannot see is passed on, or refused, and never becomes its card" {
    record 10,$a100,nvml0=GPU-ab11
    is MIG-77 'CUDA_VISIBLE_DEVICES=MIG-77 named gpu:0 CUDA_VISIBLE_DEVICES'
    record 10,$a100,nvml0=GPU-ab11 20,$a100,nvml1=GPU-ab22
    is 20 'CUDA_VISIBLE_DEVICES=MIG-GPU-ab22/1/0 visible'
    is MIG-GPU-ab22/1/0 'CUDA_VISIBLE_DEVICES=MIG-GPU-ab22/1/0 named gpu:1 CUDA_VISIBLE_DEVICES'
    fails 2 'cannot tell which GPU "MIG-77"' 'CUDA_VISIBLE_DEVICES=MIG-77 named gpu:0 CUDA_VISIBLE_DEVICES'
    is '{0}' 'CUDA_VISIBLE_DEVICES=MIG-77 named core:0 OMP_PLACES'
}

@test "ROCm counts in its own order, and HIP among what ROCr leaves" {
    record 10,$mi100,opencl0d2 20,$mi100,opencl0d0 30,$mi100,opencl0d1
    is 2 'named pci=0000:10:00.0 ROCR_VISIBLE_DEVICES'
    is 20 'ROCR_VISIBLE_DEVICES=0 visible'
    is 10 'ROCR_VISIBLE_DEVICES=2,2,0 visible'
    is 30 'ROCR_VISIBLE_DEVICES=2,1 HIP_VISIBLE_DEVICES=1 visible'
    is 30 'CUDA_VISIBLE_DEVICES=1 visible'
    is 20 'HIP_VISIBLE_DEVICES=0 CUDA_VISIBLE_DEVICES=1 visible'
    is 10 'ROCR_VISIBLE_DEVICES=1,2 GPU_DEVICE_ORDINAL=1 visible'
    is none 'CUDA_VISIBLE_DEVICES=-1 visible'
    is none 'ROCR_VISIBLE_DEVICES= visible'
}

@test "the one list that Slurm writes for every vendor is applied once" {
    record 10,$mi100,rsmi0 20,$mi100,rsmi1 30,$mi100,rsmi2
    export ROCR_VISIBLE_DEVICES=1,2 CUDA_VISIBLE_DEVICES=1,2 GPU_DEVICE_ORDINAL=1,2
    is '20 30' visible
    is 2 'named gpu:2 ROCR_VISIBLE_DEVICES'
    is unset 'named gpu:2 CUDA_VISIBLE_DEVICES'
    is unset 'named gpu:2 GPU_DEVICE_ORDINAL'
}

@test "ROCm takes UUIDs with their leading zeros, and counts partitions" {
    record 10,$mi100,rsmi0=1234567890abcdef 20,$mi100,rsmi1=234567890abcdef
    is 20 'ROCR_VISIBLE_DEVICES=GPU-0234567890ABCDEF visible'
    is 10 'HIP_VISIBLE_DEVICES=GPU-1234567890abcdef visible'
    fails 2 'ROCR_VISIBLE_DEVICES: cannot tell' 'ROCR_VISIBLE_DEVICES=GPU-ff rdiscover'
    record 10,$mi100,rsmi2,rsmi3 20,$mi100,rsmi0,rsmi1
    is 10 'ROCR_VISIBLE_DEVICES=3 visible'
    is 2,3 'named pci=0000:10:00.0 ROCR_VISIBLE_DEVICES'
}

@test "AMD cards whose order is not known are all or nothing" {
    record 10,$mi100 20,$mi100
    fails 2 'cannot tell how ROCm numbers' 'named gpu:1 ROCR_VISIBLE_DEVICES'
    fails 2 'cannot tell how ROCm numbers' 'ROCR_VISIBLE_DEVICES=1 rdiscover'
    is 0,1 'named gpu:0-1 ROCR_VISIBLE_DEVICES'
    is '10 20' 'ROCR_VISIBLE_DEVICES=1,0 visible'
}

@test "a number that ROCm gives to no GPU of the set is left out" {
    record 10,$mi100,rsmi0 20,$mi100,rsmi1
    rdiscover | jq -c '.nodes[0].own["gpu:1"].runtime_index = 2' | rfilter gpu:1 >gap.json
    is "export ROCR_VISIBLE_DEVICES='2'" 'rconvert --to env gap.json | grep ROCR'
}

@test "Level Zero's mask counts tiles, unless the hierarchy is COMPOSITE" {
    record 10,$max1550,ze0,ze1 20,$max1550,ze2,ze3
    is 10 'ZE_AFFINITY_MASK=1 visible'
    is 20 'ZE_AFFINITY_MASK=9,2,3 ZE_FLAT_DEVICE_HIERARCHY=COMBINED visible'
    is none 'ZE_AFFINITY_MASK=1.0 ZE_FLAT_DEVICE_HIERARCHY=FLAT visible'
    is 20 'ZE_AFFINITY_MASK=1 ZE_FLAT_DEVICE_HIERARCHY=COMPOSITE visible'
    is 20 'ZE_AFFINITY_MASK=0.2,1.1 ZE_FLAT_DEVICE_HIERARCHY=COMPOSITE visible'
    is '10 20' 'ZE_AFFINITY_MASK= visible'
    record 10,$max1550 20,$max1550
    is 10 'ZE_AFFINITY_MASK=1 visible'
}

@test "a process that was given one tile does not get the whole card" {
    record 10,$max1550,ze0,ze1 20,$max1550,ze2,ze3
    is 1.1 'ZE_AFFINITY_MASK=3 named gpu:1 ZE_AFFINITY_MASK'
    is 1 'ZE_AFFINITY_MASK=2,3 named gpu:1 ZE_AFFINITY_MASK'
    is COMPOSITE 'ZE_FLAT_DEVICE_HIERARCHY=FLAT named gpu:1 ZE_FLAT_DEVICE_HIERARCHY'
}

@test "a stored set that lists tiles as GPUs, or has only RSMI's names, still names them" {
    stored() { # VENDOR ATTRS
        jq -cn --arg vendor "$1" "{rset: 1, nodes: [{hosts: \"elsewhere\", shape: 0, holds: {gpu: \"2\"}}],
            shapes: [{children: [{type: \"gpu\", count: 3}], attrs: ($2 | map_values(.vendor = \$vendor))}]}"
    }
    stored Intel '{"gpu:0": {pci: "0000:10:00.0", partition: 0}, "gpu:1": {pci: "0000:20:00.0", partition: 0},
        "gpu:2": {pci: "0000:20:00.0", partition: 1}}' >tiles.json
    is "export ZE_AFFINITY_MASK='1.1'" 'rconvert --to env tiles.json | grep MASK'
    stored AMD '{"gpu:0": {backends: ["rsmi1"]}, "gpu:1": {backends: ["rsmi2"]}, "gpu:2": {backends: ["rsmi0"]}}' >rsmi.json
    is "export ROCR_VISIBLE_DEVICES='0'" 'rconvert --to env rsmi.json | grep ROCR'
}

@test "on every recorded machine, the variables for a GPU leave just that GPU visible" {
    need_data
    for name in lassen-p9-v100 tioga-mi250x epyc-corona-p2 mi300a-cpx ipa20 chimera-v1; do
        export HWLOC_XMLFILE=$data/hwloc/$name.xml
        for id in 0 1; do
            is $id "eval \"\$(rdiscover | rfilter gpu:$id | rbind -n)\"; rdiscover | rls --ids gpu"
        done
    done
}

@test "without RSMI, each of Corona's cards gets the number that RSMI gives it" {
    need_data
    sed 's/name="rsmi/name="other/' "$data/hwloc/epyc-corona-p2.xml" >machine.xml
    export HWLOC_XMLFILE=machine.xml
    is '2 3 1 0 6 7 5 4' 'for bus in 03 27 43 63 83 a3 c3 e3; do
        named pci=0000:$bus:00.0 ROCR_VISIBLE_DEVICES; done | paste -sd " "'
}
