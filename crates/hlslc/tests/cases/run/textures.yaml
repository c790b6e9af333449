Shaders:
  - { Stage: Compute, Entry: main }
Buffers:
  - Name: Image
    Format: Float32
    Data: [0, 0.5, 1, 2,   8]
    OutputProps: { Width: 2, Height: 2, Depth: 1, MipLevels: 2 }
  - { Name: Out, Format: Float32, FillSize: 32, FillValue: -1 }
  - { Name: Expected, Format: Float32, Data: [0.25, 0.5, 4, 8, 0.5, 71, 2, 0] }
DescriptorSets:
  - Resources:
      - { Name: Image, Kind: Texture2D }
      - { Name: Out, Kind: RWStructuredBuffer }
Results:
  - { Result: Samples, Rule: BufferFloatULP, ULPT: 0, Actual: Out, Expected: Expected }
