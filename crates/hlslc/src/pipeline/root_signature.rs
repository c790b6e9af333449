//! The `rootsig_*` profiles, which give a container with a root signature and no program.

use hlslc_bitcode::container::{Builder, Hash};
use hlslc_rootsig::{Scope, Version};
use hlslc_source::Loc;

use super::Job;

/// `expansion` is that of the macro that `-E` names.
pub fn compile(expansion: Option<(String, Loc)>, job: &mut Job) -> Option<Vec<u8>> {
    let Some((text, loc)) = expansion else {
        return job.fail(format!("the root signature macro `{}` is not defined", job.settings.entry));
    };
    let version = Version::from_minor(job.settings.root_signature_minor);
    let signature = hlslc_rootsig::parse(&text, loc, version, Scope::Any, &mut job.diagnostics)?;
    let mut container = Builder::new();
    container.add(*b"RTS0", &signature.serialize());
    Some(container.finish(Hash::Validated))
}
