Shaders:
  - Stage: Compute
    Entry: main
Buffers:
  - Name: In
    Format: UInt32
    Stride: 4
    Data: [3, 2147483648, 77, 4294967295, 0, 1, 2, 1000, 305419896, 6, 255, 65536, 9, 4042322160, 12, 5]
  - Name: Out
    Format: UInt32
    Stride: 4
    Data: [0, 0, 0, 0, 1, 2, 3, 4]
  - Name: Raw
    Format: UInt32
    FillSize: 128
DescriptorSets:
  - Resources:
    - Name: In
      Kind: StructuredBuffer
      DirectXBinding: { Register: 0, Space: 0 }
      VulkanBinding: { Binding: 0 }
    - Name: Out
      Kind: RWStructuredBuffer
      DirectXBinding: { Register: 1, Space: 0 }
      VulkanBinding: { Binding: 1 }
    - Name: Raw
      Kind: RWByteAddressBuffer
      DirectXBinding: { Register: 2, Space: 0 }
      VulkanBinding: { Binding: 2 }
