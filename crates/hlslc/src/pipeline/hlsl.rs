//! The HLSL front end: tokens to a module.

use std::time::{Duration, Instant};

use bumpalo::Bump;
use hlslc_flags::Flag;
use hlslc_ir::Module;
use hlslc_ir::layout::Rules;
use hlslc_sema::tree::Program;
use hlslc_source::Loc;
use hlslc_syntax::token::Token;

use super::checkpoints::{Checkpoints, State, TREE_BYTES_PER_TOKEN};
use super::settings::Settings;
use super::{Job, spirv};

/// `root_signature` is the string that the macro of `-rootsig-define` expands to.
pub fn translate(
    mut tokens: Vec<Token>,
    root_signature: Option<(String, Loc)>,
    checkpoints: Option<&mut Checkpoints>,
    job: &mut Job,
) -> Option<Module> {
    let Settings { target, version, compatibility, payload_qualifiers, .. } = job.settings;
    let options = hlslc_sema::Options { target, version, compatibility, payload_qualifiers };
    let (saved, done) = checkpoints.and_then(|checkpoints| checkpoints.advance(&tokens, &options, job.names)).unzip();
    tokens.drain(..done.unwrap_or(0));
    let arena = Bump::with_capacity(tokens.len() * TREE_BYTES_PER_TOKEN);
    let State { parser, parser_warnings, mut checker } = saved.unwrap_or_else(|| State::new(&options, &arena));

    job.diagnostics.append(parser_warnings);
    let mut checking = Duration::ZERO;
    hlslc_syntax::parser::parse(tokens, parser, job.names, &arena, &mut job.diagnostics, &mut |declarations, names| {
        let start = job.phase_start.map(|_| Instant::now());
        checker.check(declarations, names, &arena);
        checking += start.map_or(Duration::ZERO, |start| start.elapsed());
    });
    // The two phases have taken turns, and each is to report its own time.
    job.phase_start = job.phase_start.map(|start| start + checking);
    job.finish_phase("parse")?;
    job.phase_start = job.phase_start.map(|start| start - checking);

    let program = checker.finish(std::mem::take(job.names), &mut job.diagnostics);
    let module = job.finish_phase("check").map(|()| lower(&program, root_signature, job));
    *job.names = program.names;
    job.finish_phase("lower").and(module)
}

fn lower(program: &Program, root_signature: Option<(String, Loc)>, job: &mut Job) -> Module {
    let (target, version) = (job.settings.target, job.settings.version);
    let exports: Vec<_> = job.settings.exports.iter().map(|export| (export.name, export.function)).collect();
    let options = hlslc_lower::Options {
        target,
        entry: job.settings.entry,
        compatibility: job.settings.compatibility,
        multiplies_powers: version == hlslc_syntax::Version::V2016,
        row_major: job.settings.row_major,
        row_major_raw_buffers: job.args.has(Flag::SpvLegacyMatrixOrder),
        raw_struct_rules: if target.is_spirv() { spirv::layout(job.args).storage_rules() } else { Rules::Scalar },
        external_linkage: job.settings.external_linkage.unwrap_or(false),
        payload_qualifiers: job.settings.payload_qualifiers,
        exports: &exports,
        root_signature,
    };
    hlslc_lower::lower(program, &options, &mut job.diagnostics)
}
