Shaders:
  - { Stage: Compute, Entry: main }
Buffers:
  - { Name: Total, Format: UInt32, FillSize: 4 }
  - { Name: Expected, Format: UInt32, Data: [2080] }
DescriptorSets:
  - Resources:
      - { Name: Total, Kind: RWStructuredBuffer, DirectXBinding: { Register: 0, Space: 0 } }
Results:
  - { Result: Sum, Rule: BufferExact, Actual: Total, Expected: Expected }
