# One group, and sixteen numbers at register(u0).
Shaders:
  - { Stage: Compute, Entry: main }
Buffers:
  - { Name: Out, Format: Float32, FillSize: 64 }
DescriptorSets:
  - Resources:
      - { Name: Out, Kind: RWStructuredBuffer, DirectXBinding: { Register: 0, Space: 0 } }
