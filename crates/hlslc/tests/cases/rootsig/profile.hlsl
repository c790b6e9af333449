// hlslc -T rootsig_1_1 -E GOOD -Fh - | 0x
// hlslc -T rootsig_1_0 -E GOOD
// hlslc -T rootsig_1_1 -E MISSPELT
// hlslc -T rootsig_1_1 -E MISSING
#define GOOD "CBV(b0, " "flags = DATA_STATIC)"
#define MISSPELT "RootFlags(0), DescriptorTable(SRV(t0, numDescriptor = 2))"
