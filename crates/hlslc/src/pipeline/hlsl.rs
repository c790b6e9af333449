//! The HLSL front end: tokens to a module.

use bumpalo::Bump;
use hlslc_flags::Flag;
use hlslc_ir::Module;
use hlslc_source::{Loc, Names};
use hlslc_syntax::token::Token;

use super::Job;

/// The trees of real shaders take about this much for each token.
const TREE_BYTES_PER_TOKEN: usize = 64;

/// What the preprocessor leaves.
pub struct Input {
    pub tokens: Vec<Token>,
    pub names: Names,
    /// The string that the macro of `-rootsig-define` expands to, without quotes.
    pub root_signature: Option<(String, Loc)>,
}

pub fn translate(Input { tokens, mut names, root_signature }: Input, job: &mut Job) -> Option<Module> {
    let arena = Bump::with_capacity(tokens.len() * TREE_BYTES_PER_TOKEN);
    let (target, version) = (job.settings.target, job.settings.version);
    let tree =
        hlslc_syntax::parser::parse(tokens, &mut names, version, hlslc_sema::name_kind, &arena, &mut job.diagnostics);
    job.finish_phase("parse")?;

    let options = hlslc_sema::Options {
        target,
        version,
        compatibility: job.settings.compatibility,
        payload_qualifiers: job.settings.payload_qualifiers && !target.is_spirv(),
    };
    let program = hlslc_sema::check(tree, names, options, &arena, &mut job.diagnostics);
    job.finish_phase("check")?;

    let exports: Vec<_> = job.settings.exports.iter().map(|export| (export.name, export.function)).collect();
    let options = hlslc_lower::Options {
        target,
        entry: job.settings.entry,
        compatibility: job.settings.compatibility,
        multiplies_powers: version == hlslc_syntax::Version::V2016,
        row_major: job.settings.row_major,
        row_major_raw_buffers: job.args.has(Flag::SpvLegacyMatrixOrder),
        external_linkage: job.settings.external_linkage.unwrap_or(false),
        payload_qualifiers: options.payload_qualifiers,
        exports: &exports,
        root_signature,
    };
    let module = hlslc_lower::lower(&program, &options, &mut job.diagnostics);
    job.finish_phase("lower")?;
    Some(module)
}
