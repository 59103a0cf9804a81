# Four made-up GPU nodes. Three are cabled, to two switches that share one link.
rset: 1
shapes:
  - children:
      - type: numa
        count: 2
        children:
          - {type: memory, size: 64G}
          - {type: core, count: 4}
          - {type: gpu, count: 2}
          - {type: nic}
    edges:
      - type: nvlink
        ends: [["gpu:0", "gpu:1"], ["gpu:1", "gpu:2"]]
        bandwidth: {value: 50, unit: GB/s}
      - type: access
        directed: true
        ends: ["numa:0", "numa:1"]
        latency: {value: 130, unit: ns}

nodes:
  - {hosts: "n[1-3]", shape: 0, in: "rack:r1"}
  - {hosts: n4, shape: 0}

resources:
  - {type: switch, name: s1}
  - {type: switch, name: s2}

edges:
  - type: cable
    ends: [["node:n1/nic:0", "switch:s1"], ["node:n2/nic:0", "switch:s1"], ["node:n3/nic:0", "switch:s2"]]
    latency: {value: 600, unit: ns}
    bandwidth: {value: 20, unit: GB/s}
  - type: uplink
    ends: ["switch:s1", "switch:s2"]
    latency: {value: 0.25, unit: us}
    bandwidth: {value: 100, unit: Gb/s}
