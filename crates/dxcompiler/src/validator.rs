//! `IDxcValidator`, for clients that have each shader validated after compiling it.
//!
//! The compiler validates as it compiles, and then writes the validator's hash. So a container with that hash passes,
//! and nothing is left to edit in place. Any other fails: it is not checked, so it must not be given the hash.

use hlslc_bitcode::container::{Container, Hash};

use crate::blob;
use crate::com::*;
use crate::result::{Kind, Outcome};
use crate::version;

/// In place, only a root signature, only a module.
const KNOWN_FLAGS: u32 = 0b111;

pub struct Validator;

class!(Validator {
    [Guid::new(0xa6e82bd2_1fd7_4826_9811_2857e797f49a), Guid::new(0x458e1fd1_b1b2_4750_a6e1_9c10f03bed92)] =>
        [validate, validate_with_debug],
    [version::INFO] => [version::number::<Validator>, version::flags::<Validator>],
});

extern "system" fn validate(
    _: This<Validator>,
    shader: Option<Borrowed>,
    flags: u32,
    out: Out<Option<Ref>>,
) -> HResult {
    give(out, || {
        let shader = shader.filter(|_| flags & !KNOWN_FLAGS == 0).ok_or(HResult::INVALID_ARGUMENT)?;
        let verdict = match Container::parse(blob::bytes_of(&shader)).map(|container| container.hash()) {
            Ok(Some(Hash::Validated)) => Ok(shader.clone()),
            Ok(None) => Err("error: the container's hash is not that of its content".into()),
            Ok(Some(_)) => Err("error: validating a shader that another compiler made is not supported".into()),
            Err(error) => Err(format!("error: {error}")),
        };
        Ok(Ref::new(Outcome::simple(Kind::OBJECT, verdict)))
    })
}

extern "system" fn validate_with_debug(
    this: This<Validator>,
    shader: Option<Borrowed>,
    flags: u32,
    _debug_module: Option<&Buffer>,
    out: Out<Option<Ref>>,
) -> HResult {
    validate(this, shader, flags, out)
}
