#!/usr/bin/env bats
# Schedulers' GPU ids, and other descriptions of a machine, find the right cards.
# shellcheck disable=SC2154  # the loaded files set the variables

load ../support/helpers
load ../support/gpu_node

# machine NAME PART...: discovers such a machine into NAME.json.
machine() {
    gpu_tree "${@:2}"
    rdiscover --all -i m --hosts n1 -o "$1.json"
}

# The device files count down, where the addresses count up.
reversed() {
    machine m 'nvidia bus=03 minor=3' 'nvidia bus=41 minor=2' 'nvidia bus=82 minor=1' 'nvidia bus=c1 minor=0'
}

regular() {
    machine m 'nvidia bus=03 minor=0' 'nvidia bus=41 minor=1' 'nvidia bus=82 minor=2' 'nvidia bus=c1 minor=3'
}

# configure GRES LINE...: writes etc/slurm.conf and etc/gres.conf.
configure() {
    mkdir -p etc
    echo "NodeName=n[1-2] Sockets=2 CoresPerSocket=2 Gres=$1" >etc/slurm.conf
    printf '%s\n' "${@:2}" >etc/gres.conf
}

job() {
    SLURMD_NODENAME=n1 SLURM_JOB_ID=7 SLURM_JOB_NODELIST=n1 SLURM_JOB_CPUS_PER_NODE=2 SLURM_JOB_GPUS=$1 rdiscover --job
}

# scontrol_job INDEXES
scontrol_job() {
    printf '%s\n' 'JobId=7 JobName=a' '   UserId=user1(1000) GroupId=user1(1000)' '   JobState=RUNNING Reason=None' \
        '   StartTime=1970-01-01T00:01:40 EndTime=1970-01-01T00:02:00' '   NodeList=n1' '   NumNodes=1 NumCPUs=1' \
        "     Nodes=n1 CPU_IDs=0 Mem=100 GRES=gpu:1(IDX:$1)" ''
}

# scontrol_node GRES
scontrol_node() {
    echo "NodeName=n1 Arch=x86_64 CoresPerSocket=2 CPUAlloc=0 CPUTot=4 Gres=$1 RealMemory=30000 Sockets=2 Boards=1" \
        'State=IDLE ThreadsPerCore=1 Partitions=all'
}

buses() {
    rls --json --type gpu | jq -r '.attrs.pci[5:7]' | paste -sd ' '
}

# The bus of each of Slurm's indexes up to $1, under etc/.
cards() {
    local i
    for i in $(seq 0 "$1"); do
        SLURM_CONF=etc/slurm.conf job "$i" | rintersect m.json - | buses || return
    done | paste -sd ' '
}
export -f job scontrol_job scontrol_node buses cards

@test "Slurm's index follows gres.conf's files as they are written" {
    reversed
    configure gpu:4 'Name=gpu File=/dev/nvidia[0-3]'
    is 'c1 82 41 03' 'cards 3'
    configure gpu:4 'NodeName=n2 Name=gpu File=/dev/nvidia[0-3]' 'NodeName=n1 Name=gpu File=/dev/nvidia[2-3]' \
        'NodeName=n1 Name=gpu File=/dev/nvidia1,/dev/nvidia0'
    is '41 03 82 c1' 'cards 3'
    configure gpu:4 'NodeName=n1 Name=gpu File=/dev/nvidia[0-1]' 'Include more.conf'
    echo 'Name=gpu File=/dev/nvidia[2-3]' >etc/more.conf
    is '41 03 c1 82' 'cards 3'
}

@test "types count in slurm.conf's order, which gres.conf alone cannot tell" {
    regular
    configure gpu:b:2,gpu:a:2 'NodeName=n1 Name=gpu Type=a File=/dev/nvidia[0-1]' 'NodeName=n1 Name=gpu Type=B File=/dev/nvidia[2-3]'
    is '82 c1 03 41' 'cards 3'
    runion m.json etc/gres.conf -o fleet.json
    is '03 41' 'rfilter model=a fleet.json | buses'
    fails 2 'only slurm.conf says' 'job 0 | rintersect fleet.json -'
    fails 2 'only slurm.conf says' 'job 0 | rintersect etc/gres.conf -'
    is 82 'scontrol_node gpu:b:2,gpu:a:2 | rintersect fleet.json - | rintersect - <(job 0) | buses'
}

@test "AutoDetect counts by address with a library, and by device file without" {
    reversed
    configure gpu:4 AutoDetect=nvml
    is '03 41 82 c1' 'cards 3'
    configure gpu:4 AutoDetect=nvml 'NodeName=n1 AutoDetect=nvidia'
    is 'c1 82 41 03' 'cards 3'
    configure gpu:2 AutoDetect=nvml 'Name=gpu File=/dev/nvidia[0-1]'
    is '82 c1' 'cards 1'
    configure gpu:2 AutoDetect=nvml 'NodeName=n1 AutoDetect=off Name=gpu File=/dev/nvidia[0-1]'
    is 'c1 82' 'cards 1'
    configure gpu:3 AutoDetect=nvml
    fails 2 'slurm.conf has 3 GPUs and this machine 4' 'SLURM_CONF=etc/slurm.conf job 0 | rintersect m.json -'
}

@test "AMD's cards are found by their render nodes, primary nodes or links" {
    machine m 'amd bus=03 kfd=1' 'amd bus=82 kfd=0'
    fails 2 'only gres.conf says' 'job 0 | rintersect m.json -'
    for key in device_file primary_file; do
        configure gpu:2 "Name=gpu File=$(rls --json --type gpu m.json | jq -r ".attrs.$key" | tac | paste -sd ,)"
        is '82 03' 'cards 1'
    done
    configure gpu:2 'Name=gpu File=/dev/dri/by-path/pci-0000:82:00.0-render' 'Name=gpu File=/dev/dri/by-path/pci-0000:03:00.0-render'
    is '82 03' 'cards 1'
}

@test "a MIG slice is found by its capability files" {
    machine m 'nvidia bus=03 minor=0 mig=1.0,2.0' 'nvidia bus=82 minor=1'
    configure gpu:3
    rconvert --to gres.conf m.json | tac >etc/gres.conf
    is 2 'rfilter host:n1 etc/slurm.conf --to gres.conf | grep -c MultipleFiles=/dev/nvidia0,/dev/nvidia-caps/'
    for index in 0 1 2; do
        is $((2 - index)) "SLURM_CONF=etc/slurm.conf job $index | rintersect m.json - | rls --ids gpu"
    done
    configure gpu:3 AutoDetect=nvml
    fails 2 'counts these MIG slices' 'SLURM_CONF=etc/slurm.conf job 0 | rintersect m.json -'
    machine m 'nvidia bus=03 minor=0' 'nvidia bus=82 minor=1 mig=1.0,2.0'
    is '03 82 82' 'cards 2'
}

@test "where the orders differ and nothing tells, each command names gres.conf" {
    reversed
    scontrol_job 0 >job.txt
    for command in 'rintersect m.json' 'rsubtract m.json' 'runion m.json' 'rvalidate --within m.json' \
        'rls --svg --cluster m.json' 'rmetrics --cluster m.json' 'HWLOC_FSROOT=m SLURMD_NODENAME=n1 rbind --dry-run --set'; do
        fails 2 "n1: cannot place Slurm's gpu 0: *gres.conf*SLURM_CONF" "$command job.txt"
    done
    fails 2 "cannot place Slurm's gpu 0" 'rfilter type:gpu job.txt | rconvert --ids-from m.json'
}

@test "nothing is needed where the orders agree, or all GPUs or none are held" {
    regular
    is 41 'job 1 | rintersect m.json - | buses'
    fails 2 'only gres.conf says' "scontrol_node 'gpu:b:2(S:1),gpu:a:2(S:0)' | rfilter gpu:0 | rintersect m.json -"
    reversed
    is '03 41 82 c1' 'job 0,1,2,3 | rintersect m.json - | buses'
    is 4 'scontrol_node gpu:b:2,gpu:a:2 | rintersect - m.json | rls --count gpu'
    is 0 'scontrol_node gpu:b:2,gpu:a:2 | rintersect - m.json | rfilter model=a | rls --count gpu'
    is 4 'scontrol_node gpu:4 | rfilter type:core | rintersect - m.json | rls --count core'
}

@test "SLURM_CONF, an operand and an inventory each give the order" {
    reversed
    configure gpu:4 'NodeName=n[1-2] Name=gpu File=/dev/nvidia[0-3]'
    scontrol_job 0 >job.txt
    is '03 41 82' 'SLURM_CONF=etc/slurm.conf rsubtract m.json job.txt | buses'
    is c1 'rintersect job.txt etc/slurm.conf m.json | buses'
    silent "rfilter 'gpu:3 or not type:gpu' m.json >parent.json; SLURM_CONF=etc/slurm.conf rvalidate --within parent.json job.txt"
    is c1 'runion m.json etc/gres.conf | rintersect job.txt - | buses'
    is '03 41 82' 'scontrol_node gpu:4 | rsubtract - job.txt | SLURM_CONF=etc/slurm.conf rintersect - m.json | buses'
    is 03 'rfilter file=/dev/nvidia3 <(runion etc/slurm.conf m.json) | rfilter host:n1 | buses'
    is 'CUDA_VISIBLE_DEVICES=3' "SLURM_CONF=etc/slurm.conf HWLOC_FSROOT=m SLURMD_NODENAME=n1 rbind --dry-run --set job.txt |
        tr -d \"'\" | grep -o 'CUDA_VISIBLE_DEVICES=.*'"
}

@test "a job keeps the order that it ran under" {
    reversed
    configure gpu:4 'Name=gpu File=/dev/nvidia[0-3]'
    SLURM_CONF=etc/slurm.conf job 0 >jobs.json
    configure gpu:4 'Name=gpu File=/dev/nvidia[3,2,1,0]'
    SLURM_CONF=etc/slurm.conf job 0 >>jobs.json
    is '41 82' 'SLURM_CONF=etc/slurm.conf rsubtract m.json jobs.json | buses'
    silent 'rvalidate --disjoint <(rfilter type:gpu jobs.json)'
}

@test "a faulty configuration is named, and the job is still described" {
    configure gpu:4 'Name=gpu File=/dev/nvidia[0-'
    fails 0 "warning: the order of Slurm's GPUs is not known: n1: etc/gres.conf:1" 'SLURM_CONF=etc/slurm.conf job 2 >job.json'
    is 2 'rls --ids gpu job.json'
}

@test "sets without a mark, and machines without device files, meet by id" {
    reversed
    is 03 'job 0 | jq -c "del(.nodes[].gpu_numbering)" | rintersect m.json - | buses'
    gpu_xml 'nvidia bus=03' 'nvidia bus=82'
    is 82 'job 1 | rintersect <(rdiscover -i m.xml --hosts n1) - | buses'
    configure gpu:2 'Name=gpu File=/dev/nvidia[1,0]'
    fails 0 'warning: gres.conf has an order of its own' 'SLURM_CONF=etc/slurm.conf job 1 | rintersect <(rdiscover -i m.xml --hosts n1) -'
}

@test "a job's GPU that the machine lacks is named" {
    regular
    fails 0 'warning: n1: a set names gpu 9, which the machine does not have' 'job 0,9 | rintersect m.json -'
    fails 0 'warning: n1: a set names gpu 9' 'job 9 | rsubtract m.json -'
    fails 1 'not within the parent: gpu 9' 'job 9 | rvalidate --within m.json'
    machine m 'nvidia bus=03 minor=0' 'nvidia bus=41 driver=none' 'nvidia bus=82 minor=2'
    configure gpu:3 'Name=gpu File=/dev/nvidia[0-2]'
    is 82 'SLURM_CONF=etc/slurm.conf job 2 | rintersect m.json - | buses'
    fails 2 'gres.conf has /dev/nvidia1' 'SLURM_CONF=etc/slurm.conf job 1 | rintersect m.json -'
    fails 2 'only gres.conf says' 'job 1 | rintersect m.json -'
}

@test "the gres.conf that is written has the real files, in the runtime's order" {
    reversed
    mkdir etc
    rconvert --to slurm.conf m.json >etc/slurm.conf
    rconvert --to gres.conf m.json >etc/gres.conf
    is 'nvidia3 nvidia2 nvidia1 nvidia0' "rconvert --to gres.conf m.json | grep -o 'nvidia[0-9]\\b' | paste -sd ' '"
    is '03 41 82 c1' 'cards 3'
    machine m 'amd bus=03 kfd=1' 'amd bus=82 kfd=0'
    rconvert --to slurm.conf m.json >etc/slurm.conf
    rconvert --to gres.conf m.json >etc/gres.conf
    is '82 03' 'cards 1'
    machine m 'nvidia bus=03 driver=none' 'nvidia bus=82 minor=0'
    fails 2 'gpu 0 has no device file' 'rconvert --to gres.conf m.json'
}

@test "Flux's and Torque's ids are the runtime's" {
    machine m 'amd bus=03 kfd=1' 'amd bus=82 kfd=0'
    echo '{"version":1,"execution":{"R_lite":[{"rank":"0","children":{"core":"0","gpu":"0"}}],"nodelist":["n1"]}}' >R
    is 82 'rintersect m.json R | buses'
    for how in '--to flux' '--to flux-jgf' '--to treepool' '--remap --to flux'; do
        is 1 "rfilter 'gpu:0 or core:0' m.json | rconvert $how | jq -r '.execution.R_lite[0].children.gpu'"
        is 03 "rfilter 'gpu:0 or core:0' m.json | rconvert $how | rintersect m.json - | buses"
    done
    echo n1 >nodes
    echo n1-gpu0 >gpus
    is 82 'PBS_JOBID=1 PBS_NODEFILE=nodes PBS_GPUFILE=gpus rdiscover --job | rintersect m.json - | buses'
}

@test "a child of a job of Slurm's has Slurm's ids" {
    reversed
    configure gpu:4 'Name=gpu File=/dev/nvidia[0-3]'
    scontrol_job 0 | rintersect - etc/slurm.conf -o job.json
    is c1 'rconvert --remap --to flux job.json | rconvert --ids-from job.json | rintersect m.json - | buses'
}

@test "an inventory that counted console video pairs with the right cards" {
    machine m 'intel at=0000:00:02.0 id=8086:3e9a class=0300' 'nvidia bus=41 minor=0' 'nvidia bus=82 minor=1'
    machine three 'nvidia at=0000:00:02.0 minor=2' 'nvidia bus=41 minor=0' 'nvidia bus=82 minor=1'
    rfilter gpu:1 three.json >old.json
    is 41 'rintersect old.json m.json | buses'
    is 82 'rsubtract m.json old.json | buses'
    is '41 82' 'runion three.json m.json 2>said | buses'
}

@test "cards at other addresses are the same only if their UUIDs say so" {
    machine before 'nvidia bus=03 minor=0' 'nvidia bus=41 minor=1'
    machine after 'nvidia bus=41 minor=0' 'nvidia bus=42 minor=1'
    fails 2 'n1: described with and without a gpu at' 'rintersect before.json after.json'
    uuid=$(rfilter gpu:0 before.json | rls --json --type gpu | jq -r .attrs.uuid)
    rannotate --where gpu:1 --set "uuid=$uuid" after.json -o after.json
    is "$uuid" 'rfilter gpu:0 before.json | rintersect after.json - | rls --json --type gpu | jq -r .attrs.uuid'
}

# site ID ID: a cluster.json with these accelerators.
site() {
    jq -n --arg a "$1" --arg b "$2" '{unit: {base: "F/s"}, value: 1} as $rate | {name: "c",
        metricConfig: [{name: "cpu_power", unit: {base: "W"}, scope: "node", aggregation: "sum", timestep: 10,
            peak: 400, normal: 200, caution: 50, alert: 20}],
        subClusters: [{name: "s", nodes: "n1", processorType: "x", flopRateScalar: $rate, flopRateSimd: $rate,
        memoryBandwidth: {unit: {base: "B/s"}, value: 1},
        socketsPerNode: 2, coresPerSocket: 2, threadsPerCore: 1,
        topology: {node: [0, 1, 2, 3], socket: [[0, 1], [2, 3]], memoryDomain: [[0, 1], [2, 3]], core: [[0], [1], [2], [3]],
            accelerators: [($a, $b) | {id: ., type: "Nvidia GPU", model: "A100"}]}}]}' >cluster.json
}

# samples ADDRESS=WATTS...: twenty seconds of them.
samples() {
    local values
    values=$(printf '"gpu@%s,' "${@/=/\":}")
    for time in 100 110 120; do
        echo "{\"rsample\":1,\"host\":\"n1\",\"time\":$time,\"metrics\":{\"gpu_power\":{\"unit\":\"W\",\"kind\":\"gauge\",\"values\":{${values%,}}}}}"
    done >samples.json
}

@test "ClusterCockpit's ids keep the site's spelling, and find their cards" {
    machine m 'nvidia bus=3b minor=1' 'nvidia bus=af minor=0'
    samples 0000:3b:00.0=100 0000:af:00.0=300
    read -r first second < <(rls --json --type gpu m.json | jq -r .attrs.uuid | paste -sd ' ')
    for ids in '00000000:3B:00.0 00000000:AF:00.0' "$first $second" '0 1'; do
        read -r first second <<<"$ids"
        site "$second" "$first"
        runion m.json cluster.json -o fleet.json
        is "$first 100 $second 300" "rconvert --to influx --cluster-name c --set fleet.json samples.json |
            sed -n 's/^acc_power.*type-id=\\(.*\\) value=\\(.*\\) 100$/\\1 \\2/p' | paste -sd ' '"
        is "$ids" "rconvert --to clustercockpit fleet.json |
            jq -r '.subClusters[0].topology.accelerators | map(.id) | join(\" \")'"
        echo '{"jobId":1,"subCluster":"s","numNodes":1,"shared":"multi_user","jobState":"completed","startTime":100,
            "duration":20,"resources":[{"hostname":"n1","hwthreads":[0],"accelerators":["'"$second"'"]}]}' >meta.json
        is 6000 'rmetrics samples.json --jobs meta.json --cluster fleet.json --json | jq .jobs[0].gpu_energy'
    done
    fails 2 'does not tell which of its accelerators' 'rconvert --to influx --cluster-name c --set cluster.json samples.json'
}

@test "a job's footprint is that of its own card" {
    reversed
    samples 0000:03:00.0=100 0000:41:00.0=100 0000:82:00.0=100 0000:c1:00.0=300
    configure gpu:4 'Name=gpu File=/dev/nvidia[0-3]'
    scontrol_job 0 >job.txt
    is 6000 'SLURM_CONF=etc/slurm.conf rmetrics samples.json --jobs job.txt --cluster m.json --json | jq .jobs[0].gpu_energy'
    fails 2 "job 7: n1: cannot place Slurm's gpu 0" 'rmetrics samples.json --jobs job.txt --cluster m.json'
}

@test "a slice is not given its card's figures in silence" {
    machine m 'nvidia bus=03 minor=0 mig=1.0,2.0'
    samples 0000:03:00.0=100
    fails 0 "only some partitions of gpu@0000:03:00.0, but its figures are the whole card's" \
        'rconvert --set <(rfilter gpu:1 m.json) samples.json'
    jq -c '.job = "7" | .partial = true' samples.json >own.json
    is 1000 'rmetrics own.json --jobs <(scontrol_job 1) --cluster m.json --json | jq .jobs[0].gpu_energy'
}

@test "the epilogue records which card a job had" {
    reversed
    configure gpu:4 'Name=gpu File=/dev/nvidia[0-3]'
    export RSETS_HOOKS_CONF=/dev/null RSETS_HISTORY=history RSETS_INPUT=m SLURMD_NODENAME=n1 SLURM_NODELIST=n1 \
        SLURM_JOB_CPUS_PER_NODE=2 SLURM_JOB_GPUS=0 SLURM_JOB_START_TIME=100
    silent "SLURM_JOB_ID=7 SLURM_CONF=etc/slurm.conf $top/doc/examples/hooks/epilogue"
    for query in gpu:3 pci=0000:c1:00.0 device_file=/dev/nvidia0; do
        is 7 "rfilter --drop-empty 'type:gpu $query' history | jq -r .job"
    done
    is null 'rfilter --drop-empty gpu:0 history | jq -r .job'
    is '[2,1]' "rconvert --to rjob history | jq -c '[.cores, .gpus]'"
    is 1 "SLURM_JOB_ID=8 $top/doc/examples/hooks/epilogue | grep -c \"job 8: recorded with Slurm's GPU ids: .*gres.conf\""
    is slurm "rfilter --drop-empty job:8 history | jq -r '.nodes[].gpu_numbering'"
}

@test "stored numberings are read back whole" {
    same <(rconvert "$top/t/samples/rset-1-gpu-numbering.json") "$top/t/samples/rset-1-gpu-numbering.json"
    silent "rvalidate $top/t/samples/rset-1-gpu-numbering.json"
    reversed
    is 82 "rintersect m.json $top/t/samples/rset-1-gpu-numbering.json | buses"
    fails 2 'neither "slurm" nor "runtime"' "job 0 | sed s/slurm/other/ | rintersect m.json -"
}
