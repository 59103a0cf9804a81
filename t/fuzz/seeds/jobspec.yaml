version: 1
resources:
  - type: node
    count: {min: 1, max: 4, operator: "*", operand: 2}
    exclusive: false
    with:
      - type: slot
        label: task
        count: 2
        with: &parts
          - {type: core, count: "1-2", id: "0-3"}
          - {type: memory, count: 1, unit: GB}
tasks: [{command: [app], slot: task, count: {per_slot: 1}}]
attributes:
  user: {parts: *parts}
  system: {duration: 3600.5, constraints: {properties: [fast]}}
