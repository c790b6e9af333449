const DXIL: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/square.dxil"));
const SPIRV: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/square.spv"));

fn main() {
    println!("{} bytes of DXIL and {} bytes of SPIR-V", DXIL.len(), SPIRV.len());
}
