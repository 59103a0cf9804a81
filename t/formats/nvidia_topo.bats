#!/usr/bin/env bats
# nvidia-smi topo -m as an input, and rls --matrix.
# shellcheck disable=SC2154  # need_data sets data

load ../support/helpers
load ../support/wiring
load ../support/gpu_node

setup() {
    common_setup
    topo_matrix >topo.txt
}

@test "a matrix is shown as it was read, however it was saved" {
    expected=$(cells <topo.txt)
    [ "$(wc -l <<<"$expected")" = 8 ]
    for saved in cat expand "sed 's/\$/\r/'" "tr -d '\033'" "sed 's/\x1b/^[/g'" "sed '1i \$ nvidia-smi topo -m'" \
        "sed '/^Legend/,\$d'" "sed 's/ /\xc2\xa0/g; s/PIX/\x1b[01;31m&\x1b[m/'" rconvert 'rls --matrix'; do
        is "$expected" "<topo.txt $saved | rls --matrix | cells"
    done
    is '  NIC2: mlx5_2' 'rls --matrix topo.txt | grep NIC2:'
    is '["n/a","NV4","2-3,6-7"]' "rls --matrix --json topo.txt | jq -c 'select(.device == \"GPU2\") | [.host // \"n/a\", .to.GPU0, .cpu_affinity]'"
}

@test "real matrices are shown as they were read" {
    need_data
    for file in "$data"/gpus/*.topo-m; do
        is "$(cells <"$file")" "rls --matrix '$file' | cells"
    done
}

@test "an old driver names NICs in the header, and has no NUMA columns" {
    printf '\tGPU0\tGPU1\tmlx5_3\tCPU Affinity\nGPU0\t X \tSOC\tSOC\t0-3\nGPU1\tSOC\t X \tPHB\t4-7\nmlx5_3\tSOC\tPHB\t X \t\n' >old.txt
    is $'GPU0 X SYS SYS 0-3 N/A N/A\nGPU1 SYS X PHB 4-7 N/A N/A\nNIC0 SYS PHB X' 'rls --matrix old.txt | cells'
    is 4-7 'rfilter near:nic:0 old.txt | rls --ids pu --os'
    is '  NIC0: mlx5_3' 'rls --matrix old.txt | grep NIC0:'
}

@test "affinities that are blank or overlap are kept" {
    printf '\tGPU0\tGPU1\tGPU2\tCPU Affinity\tNUMA Affinity\tGPU NUMA ID\n' >odd.txt
    printf 'GPU0\t X \tPHB\tSYS\t0-7\t0-1\t\t2\nGPU1\tPHB\t X \tSYS\t\t\t\tN/A\nGPU2\tSYS\tSYS\t X \t4-7\t1\t\t3\n' >>odd.txt
    is $'GPU0 X PHB SYS 0-7 0-1 2\nGPU1 PHB X SYS N/A N/A N/A\nGPU2 SYS SYS X 4-7 1 3' 'rls --matrix odd.txt | cells'
}

@test "hosts that pdsh labels are shown once for each matrix, and read back" {
    for host in n1 n2; do sed "s/^/$host: /" topo.txt; done >all.txt
    sed 's/^/n3: /; s/NV4/NV3/' topo.txt >>all.txt
    rls --matrix all.txt >shown.txt
    is $'n[1-2]\nn3' 'grep ^n shown.txt'
    is 2 'rfilter host:n3 shown.txt | rls --matrix | grep -c NV3'
    same shown.txt <(rls --matrix shown.txt)
}

@test "a damaged matrix is refused at its place" {
    fails 2 ':4:1: the row of GPU2 is cut off' "sed '4s/\tNODE.*//' topo.txt | rls"
    fails 2 'the row of GPU0 is cut off' "printf 'GPU0 CPU Affinity NUMA Affinity\nGPU0 X 1' | rls"
    fails 2 'cut off before the row of NIC0' 'sed 5q topo.txt | rls'
    fails 2 ':3:6: GPU1 to GPU0 is NV9, but NV2 the other way' "sed '3s/NV2/NV9/' topo.txt | rls"
    fails 2 'not "OK"' "sed '2s/PXB/OK/' topo.txt | rls"
    fails 2 'NIC Legend is cut off before NIC3' "sed '/mlx5_3/,\$d' topo.txt | rls"
    fails 2 'limit of 512 GPUs and NICs' 'echo GPU{0..512} CPU Affinity | rls'
}

@test "a matrix alone places slots by its links and its affinities" {
    is 0,2 'ralloc gpu=2 topo.txt | rls --ids gpu'
    is '1 0 3 2' 'rsplit --each gpu=1,pu=1,nic=1 topo.txt | rls --ids nic | paste -sd " "'
    is 2-3,6-7 'rfilter near:gpu:3 topo.txt | rls --ids pu --os'
}

@test "a matrix over an inventory gives rsplit and rbind its nearness" {
    flat_vm
    is 'mlx5_0 mlx5_1 mlx5_2 mlx5_3' 'rsplit --each gpu=1,core=1 vm.xml | rdma_of_pieces'
    rannotate --attach topo.txt vm.xml -o laid.json
    is "$(cells <topo.txt)" 'rls --matrix laid.json | cells'
    is 2-3 'rfilter near:gpu:2 laid.json | rls --ids core'
    is 'mlx5_1 mlx5_0 mlx5_3 mlx5_2' 'rsplit --each gpu=1,core=1 laid.json | rdma_of_pieces'
    is 'mlx5_1 mlx5_0 mlx5_3 mlx5_2' 'rsplit --per gpu topo.txt | rdma_of_pieces'
    is '1 0 3 2' 'HWLOC_XMLFILE=vm.xml SLURMD_NODENAME=n1 rbind --auto --set laid.json --dry-run --ranks 4 --to rset | rls --ids nic | paste -sd " "'
}

@test "the algebra joins a matrix to an inventory by names and OS indexes" {
    flat_vm
    sed 's/^/n1: /; s/mlx5_0/mlx5_x/; s/mlx5_3/mlx5_0/; s/mlx5_x/mlx5_3/' topo.txt >n1.txt
    is 3 'runion vm.xml n1.txt | rfilter "type:nic and near:gpu:1" | rfilter "not nic:1" | rls --ids nic'
    is 4-7 'rfilter numa:1 n1.txt | rintersect vm.xml - | rls --ids pu'
    is 4 'runion n1.txt vm.xml | rls --count nic'
}

@test "an inventory with a matrix laid over it still matches its machine" {
    gpu_xml 'nvidia bus=01 os=nvml0' 'nvidia bus=02 os=nvml1'
    printf 'GPU0 GPU1 CPU Affinity\nGPU0 X NV4 2-3\nGPU1 NV4 X 2-3\n' >two.txt
    rannotate --attach two.txt m.xml -o laid.json
    is 2-3 'rfilter near:gpu:0 laid.json | rls --ids core'
    silent 'rcompare laid.json m.xml'
}

@test "a matrix of another number of GPUs is not laid over a machine" {
    gpu_xml 'nvidia bus=01' 'nvidia bus=02'
    fails 2 'the matrix has 4 GPUs and the machine 2' 'rannotate --attach topo.txt m.xml'
}

@test "the slices of a card are one GPU of the matrix" {
    gpu_tree 'nvidia bus=01 minor=0 mig=1.0,2.0' 'nvidia bus=02 minor=1'
    printf 'GPU0 GPU1 CPU Affinity\nGPU0 X PXB 2-3\nGPU1 PXB X 0-1\n' >two.txt
    rdiscover --all -i m | rannotate --attach two.txt -o laid.json
    is 0-1 'rfilter numa:1 laid.json | rls --ids gpu'
    is $'GPU0 X PXB 2-3 1 N/A\nGPU1 PXB X 0-1 0 N/A' 'rls --matrix laid.json | cells'
}

@test "the matrix of an inventory follows its bridges, domains and links" {
    gpu() { echo "{type: gpu, attrs: {pci: '0000:$1:00.0', pci_id: '10de:2330', pci_path: [$(printf "'0000:%s.0'," "${@:2}")]}}"; }
    cat >m.yaml <<END
rset: 1
shapes:
- children:
  - {type: numa, children: [{type: pu}, $(gpu 03 00:01 01:00 02:00), $(gpu 04 00:01 01:00 02:01),
     $(gpu 07 00:01 01:00 02:02 05:00 06:00), $(gpu 08 00:02), $(gpu 41 40:01)]}
  - {type: numa, children: [{type: pu}, $(gpu 81 80:01), $(gpu 82 80:02), $(gpu 83 80:03), {type: nvswitch, count: 2}]}
  os: {numa: '0-1', pu: '0-1'}
  edges:
  - {type: nvlink, ends: ['gpu:0', 'gpu:6'], bandwidth: 100 GB/s}
  - {type: nvlink, ends: [['gpu:5', 'nvswitch:0,1'], ['gpu:7', 'nvswitch:0,1']], bandwidth: 75 GB/s}
nodes: [{hosts: n1, shape: 0}]
END
    is 'GPU0 X PIX PXB PHB NODE SYS NV4 SYS 0 0 N/A' 'rls --matrix m.yaml | cells | grep ^GPU0'
    is $'GPU5 X NV6 1 1 N/A\nGPU7 NV6 X 1 1 N/A' 'rfilter gpu:5,7 m.yaml | rls --matrix | cells'
}

@test "a set without a topology has no matrix" {
    fails 2 'topology is not described' "echo '{\"rset\":1,\"nodes\":[{\"hosts\":\"n1\",\"holds\":{\"gpu\":\"0-1\"}}]}' | rls --matrix"
}
