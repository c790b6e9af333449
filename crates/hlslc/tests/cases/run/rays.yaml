Shaders:
  - { Stage: Compute, Entry: main }
Buffers:
  - { Name: Corners, Format: Float32, Data: [0, 0, 1,   1, 0, 1,   0, 1, 1] }
  - { Name: Out, Format: Float32, FillSize: 36 }
  - { Name: Expected, Format: Float32, Data: [7, 1, 0.25,   8, 5, 0.125,   0, 0, 0] }
AccelerationStructures:
  BLAS:
    - { Name: Triangle, Triangles: [{ VertexBuffer: Corners, VertexCount: 3 }] }
  TLAS:
    - Name: Scene
      Instances:
        - { BLAS: Triangle, InstanceID: 8, Transform: [2, 0, 0, 0,   0, 1, 0, 0,   0, 0, 1, 4] }
        - { BLAS: Triangle, InstanceID: 7, InstanceFlags: [ForceNonOpaque] }
DescriptorSets:
  - Resources:
      - { Name: Scene, Kind: AccelerationStructure, DirectXBinding: { Register: 0, Space: 0 } }
      - { Name: Out, Kind: RWStructuredBuffer, DirectXBinding: { Register: 0, Space: 0 } }
Results:
  - { Result: Hits, Rule: BufferExact, Actual: Out, Expected: Expected }
