//! The interface of a compiled shader, read back from its bytes: bindings, buffer layouts, signatures, thread counts.
//!
//! It reads any compiler's DXIL and SPIR-V into one description, which `hlslc reflect` prints and `libdxcompiler` serves.
//! The bytes are not trusted: bad ones give an error or a poorer description, never a panic.

mod dxil;
mod model;
mod spirv;

pub use dxil::{attach_part, reflect_dxil};
pub use model::*;

/// Of structs in structs.
const DEPTH_LIMIT: u32 = 64;
/// Of the members in one description, which can be far more than the shader has types.
const MEMBER_LIMIT: u32 = 1 << 20;

pub fn reflect(object: &[u8]) -> Result<Shader, String> {
    if spirv::is_module(object) { spirv::reflect(object) } else { reflect_dxil(object) }
}

/// Keeps a walk over types within the limits.
#[derive(Default)]
struct Budget {
    members: std::cell::Cell<u32>,
}

impl Budget {
    fn spend(&self, depth: u32) -> Result<(), String> {
        self.members.set(self.members.get() + 1);
        if depth > DEPTH_LIMIT || self.members.get() > MEMBER_LIMIT {
            return Err("the shader's types are too large to reflect".into());
        }
        Ok(())
    }
}
