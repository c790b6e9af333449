//! The validator's rules that a program can break, as errors in the source.
//!
//! Rules about single semantics, registers and overloads are checked where those are decided.

mod code;
mod entry;
mod node;

use hlslc_ir::{Context, HandleFlags, InlineSiteId, Module, ResourceKind, Stage};
use hlslc_source::{Diagnostic, Diagnostics, Loc};

use crate::Options;
use crate::bindings::{element_size, has_texels, texel_lanes};
use crate::program::Program;

const LARGEST_CONSTANT_BUFFER: u32 = 65536;
const LARGEST_STRIDE: u32 = 2048;

/// What can be said before any pass has run.
pub fn check_target(module: &Module, options: &Options, diagnostics: &mut Diagnostics) {
    let target = module.cx.target;
    let needed = if target.stage == Stage::Library { target.model.0.max(3) } else { target.model.0 };
    if options.validator.0 < needed {
        let message = format!("validator version {} is too old: the profile needs 1.{needed}", options.validator);
        diagnostics.error(Loc::NONE, message);
    }
    if target.stage != Stage::Library && module.entry_points.len() != 1 {
        let count = module.entry_points.len();
        diagnostics
            .error(Loc::NONE, format!("{} needs one entry point, but there are {count}", describe(target.stage)));
    }
    for entry in module.entry_points.iter().filter(|entry| entry.stage == Stage::Node && entry.node.is_none()) {
        diagnostics.error(entry.loc, "a node shader in LLVM IR needs the description that `-emit-llvm` writes");
    }
    for resource in module.cx.resources.values().filter(|_| options.reserve_unused_registers) {
        if module.cx.types.flat_length(resource.ty) == 0 {
            diagnostics.error(resource.loc, "unbounded resources cannot be used with `-flegacy-resource-reservation`");
        }
    }
}

pub fn check_program(program: &Program, diagnostics: &mut Diagnostics) {
    for code in &program.functions {
        code::check(program, code, diagnostics);
    }
    for (entry, interface) in program.module.entry_points.iter().zip(&program.interfaces) {
        entry::check(program, entry, interface, diagnostics);
        node::check(program, entry, diagnostics);
    }
    check_resources(program, diagnostics);
}

fn check_resources(program: &Program, diagnostics: &mut Diagnostics) {
    let cx = program.cx();
    for binding in &program.bindings.list {
        let Some(handle) = cx.types.as_handle(binding.ty) else { continue };
        let size = || element_size(cx, handle);
        let problem = match handle.kind {
            ResourceKind::CBuffer if size() > LARGEST_CONSTANT_BUFFER => {
                format!("has {} bytes, but a constant buffer may have at most {LARGEST_CONSTANT_BUFFER}", size())
            }
            ResourceKind::StructuredBuffer if size() > LARGEST_STRIDE => {
                format!("has elements of {} bytes, but a structured buffer's may have at most {LARGEST_STRIDE}", size())
            }
            kind if has_texels(kind) && texel_lanes(cx, handle) * cx.types.bits(handle.element.ty).max(32) > 128 => {
                "has elements that do not fit in four 32-bit values".into()
            }
            _ if handle.flags.contains(HandleFlags::RASTERIZER_ORDERED)
                && !matches!(cx.target.stage, Stage::Pixel | Stage::Library) =>
            {
                "is rasterizer ordered, so only a pixel shader may use it".into()
            }
            _ => continue,
        };
        let resource = &cx.resources[binding.resource];
        diagnostics.error(resource.loc, format!("`{}` {problem}", resource.name));
    }
}

pub fn describe(stage: Stage) -> String {
    match stage {
        Stage::Library => "a library's exported function".into(),
        Stage::Intersection | Stage::AnyHit | Stage::Amplification => format!("an {} shader", stage.name()),
        _ => format!("a {} shader", stage.name()),
    }
}

/// Adds the innermost calls through which inlined code was reached.
pub fn with_calls(cx: &Context, diagnostic: Diagnostic, site: InlineSiteId) -> Diagnostic {
    const MOST_CALLS: usize = 4;
    let site_of = |id: InlineSiteId| cx.inline_sites.get((id.0 as usize).checked_sub(1)?);
    let sites = std::iter::successors(site_of(site), |site| site_of(site.parent));
    // The outermost call is the entry point's wrapper, which users did not write.
    sites
        .filter(|site| site.parent != InlineSiteId::NONE)
        .take(MOST_CALLS)
        .fold(diagnostic, |diagnostic, site| diagnostic.label(site.call, "called here"))
}
