#!/usr/bin/env bats
# Edges from hwloc's matrices. The values are those in the XML files.
# shellcheck disable=SC2154  # helpers.bash sets data

load helpers

# edges MACHINE TYPE FILTER
edges() {
    need_data
    rdiscover -i "$data/hwloc/$1.xml" >set.json
    jq -c "[.shapes[0].edges[] | select(.type == \"$2\") | $3]" set.json >edges
}

@test "XGMI joins each GPU to the others, and not to itself" {
    edges tioga-mi250x xgmi '.attrs.bandwidth.value, .ends[0]'
    is '[100000,["gpu:0","gpu:1-7"]]' "cat edges"
}

@test "NVLink ends at an NVSwitch where there is one" {
    edges dgx2 nvlink '.ends[0]'
    is '[["gpu:0","nvswitch:0-5"]]' "cat edges"
}

@test "NUMA distances are kept" {
    edges ipa20 distance .attrs.distance
    is '[10,12,21]' "cat edges"
}
