# A small made-up cluster. rset(5) explains the keys.
rset: 1
attrs: {cluster: example}

shapes:
  # Shape 0, a CPU node: 2 sockets, each with 16 cores of 2 threads and 128 GiB.
  - children:
      - type: socket
        count: 2
        children:
          - type: numa
            children:
              - {type: memory, size: 128G}
              - {type: core, count: 16, children: [{type: pu, count: 2}]}

  # Shape 1, a GPU node: 2 sockets, each with 24 cores, 256 GiB, 2 GPUs and a NIC.
  - children:
      - type: socket
        count: 2
        children:
          - type: numa
            children:
              - {type: memory, size: 256G}
              - {type: core, count: 24, children: [{type: pu}]}
              - {type: gpu, count: 2, model: A100}
              - {type: nic}
    edges:
      - {type: nvlink, ends: [["gpu:0", "gpu:1"], ["gpu:2", "gpu:3"]]}

nodes:
  - {hosts: "cpu[01-02]", shape: 0, in: "rack:r1", attrs: {partition: [batch, debug]}}
  - {hosts: "cpu[03-08]", shape: 0, in: "rack:r1", attrs: {partition: batch}}
  - {hosts: "cpu[09-12]", shape: 0, in: "rack:r2", attrs: {partition: batch}}
  - {hosts: "gpu[1-4]", shape: 1, in: "rack:r2", attrs: {partition: gpu}}

resources:
  - {type: rack, name: r1, attrs: {row: a}}
  - {type: rack, name: r2, attrs: {row: b}}
  - {type: license, name: solver, size: 20, unit: seat}
