//! `libdxcompiler.so` and `dxcompiler.dll`: hlslc behind DXC's COM interfaces.
//!
//! Each method is a safe function over the pointer types of [`com`], which only a foreign caller can make and which
//! carry COM's rules as their invariants. No panic leaves a method. What is not built answers `E_NOTIMPL`,
//! `E_NOINTERFACE` or `REGDB_E_CLASSNOTREG`.

#[macro_use]
mod com;

mod arguments;
mod blob;
mod compiler;
mod container;
mod includes;
mod reflection;
mod result;
mod utils;
mod validator;
mod version;

use com::{Guid, HResult, Out, Ref, guard};

const COMPILER: Guid = Guid::new(0x73e22d93_e6ce_47f3_b5bf_f0664f39c1b0);
const COMPILER_ARGS: Guid = Guid::new(0x3e56ae82_224d_470f_a1a1_fe3016ee9f9d);
const UTILS: Guid = Guid::new(0x6245d6af_66e0_48fd_80b4_4d271796748c);
const VALIDATOR: Guid = Guid::new(0x8ca3e215_f728_4cf3_8cdd_88af917587a1);
const CONTAINER_REFLECTION: Guid = Guid::new(0xb9f54489_55b8_400c_ba3a_1675e4728b91);
const CONTAINER_BUILDER: Guid = Guid::new(0x94134294_411f_4574_b4d0_8741e25240d2);

// SAFETY: the name is DXC's, and this library takes DXC's place.
#[unsafe(no_mangle)]
extern "system" fn DxcCreateInstance(class: Option<&Guid>, iid: Option<&Guid>, out: Out<Option<Ref>>) -> HResult {
    guard(|| {
        out.give(|| {
            let object = match *class.ok_or(HResult::POINTER)? {
                COMPILER => Ref::new(compiler::Compiler),
                COMPILER_ARGS => Ref::new(arguments::List::default()),
                UTILS => Ref::new(utils::Utils),
                VALIDATOR => Ref::new(validator::Validator),
                CONTAINER_REFLECTION => Ref::new(container::Reader::default()),
                CONTAINER_BUILDER => Ref::new(container::Builder::default()),
                _ => return Err(HResult::CLASS_NOT_REGISTERED),
            };
            object.query(iid)
        })
    })
}

/// The allocator is not used: no memory from it is ever handed to the caller.
// SAFETY: as above.
#[unsafe(no_mangle)]
extern "system" fn DxcCreateInstance2(
    _allocator: Option<com::Borrowed>,
    class: Option<&Guid>,
    iid: Option<&Guid>,
    out: Out<Option<Ref>>,
) -> HResult {
    DxcCreateInstance(class, iid, out)
}
