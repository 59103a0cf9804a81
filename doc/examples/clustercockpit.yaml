# What discovery cannot know. The figures are examples; put in your own.
name: demo
subClusters:
  - name: compute
    nodes: n[1-4]
    flopRateScalar: 100 GF/s
    flopRateSimd: 800 GF/s
    memoryBandwidth: 90 GB/s
