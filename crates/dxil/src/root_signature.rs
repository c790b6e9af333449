//! An entry point's root signature, checked against the resources that it uses.

use hlslc_ir::{Context, EntryPoint, ResourceKind, Stage, Subobject, SubobjectKind};
use hlslc_rootsig::{Class, Registers, Scope, Version, Visibility};
use hlslc_source::{Diagnostic, Diagnostics};

use crate::Options;
use crate::bindings::{Binding, Bindings, has_texels};

/// Gives the contents of the `RTS0` part.
pub fn compile(
    cx: &Context,
    entry: &EntryPoint,
    bindings: &Bindings,
    options: &Options,
    diagnostics: &mut Diagnostics,
) -> Option<Vec<u8>> {
    let (text, loc) = entry.root_signature.as_ref()?;
    if entry.stage.is_ray_tracing() {
        let message = "a ray tracing shader cannot have a root signature of its own";
        diagnostics.report(Diagnostic::error(entry.loc, message).help("associate one with it in the state object"));
        return None;
    }
    let version = Version::from_minor(options.root_signature_minor);
    let signature = hlslc_rootsig::parse(text, *loc, version, Scope::Global, diagnostics)?;
    // A library's resources are not all this entry point's, and may have no registers yet.
    if cx.target.stage != Stage::Library {
        let used: Vec<_> = bindings.list.iter().map(describe).collect();
        if let Err((position, reason)) = signature.check_covers(visibility(entry.stage), &used) {
            let resource = &cx.resources[bindings.list[position].resource];
            let message = format!("the root signature does not fit `{}`: {reason}", resource.name);
            diagnostics.report(Diagnostic::error(resource.loc, message).label(*loc, "the root signature"));
        }
    }
    Some(signature.serialize())
}

/// `None` for a subobject that is no root signature.
pub fn of_subobject(subobject: &Subobject, options: &Options, diagnostics: &mut Diagnostics) -> Option<Vec<u8>> {
    let scope = match subobject.kind {
        SubobjectKind::GlobalRootSignature => Scope::Global,
        SubobjectKind::LocalRootSignature => Scope::Local,
        _ => return None,
    };
    let ((text, loc), version) = (subobject.texts.first()?, Version::from_minor(options.root_signature_minor));
    Some(hlslc_rootsig::parse(text, *loc, version, scope, diagnostics)?.serialize())
}

fn describe(binding: &Binding) -> hlslc_rootsig::Binding {
    let class = Class::ALL[binding.class as usize];
    let is_typed = has_texels(binding.kind) || binding.kind.is_feedback() || binding.kind == ResourceKind::TBuffer;
    hlslc_rootsig::Binding {
        registers: Registers { class, space: binding.space, first: binding.lower, count: binding.count },
        needs_table: is_typed || binding.has_counter,
    }
}

fn visibility(stage: Stage) -> Visibility {
    match stage {
        Stage::Vertex => Visibility::Vertex,
        Stage::Hull => Visibility::Hull,
        Stage::Domain => Visibility::Domain,
        Stage::Geometry => Visibility::Geometry,
        Stage::Pixel => Visibility::Pixel,
        Stage::Amplification => Visibility::Amplification,
        Stage::Mesh => Visibility::Mesh,
        _ => Visibility::All,
    }
}
