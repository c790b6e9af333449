//! The DXIL back end, and the flags that only it reads.

use hlslc_dxil::{DebugInfo, FlowControl, Options, Packing, ValidatorVersion};
use hlslc_flags::{Arguments, Flag};
use hlslc_ir::Module;
use hlslc_source::SourceMap;

use super::Job;
use crate::Pdb;

pub fn compile(module: Module, job: &mut Job) -> Option<Vec<u8>> {
    let options = options(job).map_err(|message| job.fail::<()>(message)).ok()?;
    let sources = std::mem::take(job.sources);
    let debug_info = debug_info(job.args, &sources);
    let output = job.run_passes(|diagnostics, after_pass| {
        hlslc_dxil::compile(module, &options, debug_info.as_ref(), diagnostics, after_pass)
    });
    *job.sources = sources;
    let hlslc_dxil::Output { container, pdb } = output?;
    job.output.pdb = pdb.map(|(name, bytes)| Pdb { name, bytes });
    Some(container)
}

fn debug_info<'a>(args: &'a Arguments, sources: &'a SourceMap) -> Option<DebugInfo<'a>> {
    args.last_of(&[Flag::DebugInfo, Flag::SourceOnlyDebug])?;
    // A flag such as `-fspv-debug=line` is one word.
    let pair = |(flag, values): (Flag, &[String])| match flag.is_joined() {
        true => (format!("{}{}", flag.name(), values.concat()), String::new()),
        false => (flag.name().into(), values.join(" ")),
    };
    Some(DebugInfo {
        sources,
        arguments: args.iter().map(pair).collect(),
        has_lines: args.has(Flag::DebugInfo),
        is_embedded: args.has(Flag::EmbedDebug),
        hashes_source: args.has(Flag::HashSource),
        pdb_name: args.value(Flag::DebugFile).filter(|path| !path.ends_with(['/', '\\'])),
    })
}

pub fn disassemble(object: &[u8]) -> Result<String, String> {
    hlslc_bitcode::disassemble(object).map_err(|error| error.to_string())
}

pub fn options(job: &Job) -> Result<Options, String> {
    let args = job.args;
    if args.has(Flag::PackOptimized) && args.has(Flag::PackPrefixStable) {
        return Err("`-pack-optimized` and `-pack-prefix-stable` cannot be used together".into());
    }
    let flow_control = match (args.has(Flag::PreferFlowControl), args.has(Flag::AvoidFlowControl)) {
        (true, true) => return Err("`-Gfp` and `-Gfa` cannot be used together".into()),
        (true, false) => Some(FlowControl::Prefer),
        (false, avoid) => avoid.then_some(FlowControl::Avoid),
    };
    let parse_space =
        |text: &str| text.parse().map_err(|_| format!("`-auto-binding-space` needs a number, not `{text}`"));
    Ok(Options {
        optimize: job.settings.optimize,
        from_llvm: job.foreign.is_some(),
        validator: args.value(Flag::ValidatorVersion).map_or(Ok(ValidatorVersion::NEWEST), validator_version)?,
        packing: if args.has(Flag::PackOptimized) { Packing::Optimized } else { Packing::PrefixStable },
        flow_control,
        all_resources_bound: args.has(Flag::AllResourcesBound),
        resources_may_alias: args.has(Flag::ResourcesMayAlias),
        auto_binding_space: args.value(Flag::AutoBindingSpace).map(parse_space).transpose()?,
        reserve_unused_registers: args.has(Flag::LegacyResourceReservation),
        strip_names: args.has(Flag::StripReflection),
        root_signature_minor: job.settings.root_signature_minor,
    })
}

fn validator_version(text: &str) -> Result<ValidatorVersion, String> {
    let version = text.strip_prefix("1.").and_then(|minor| minor.parse().ok()).map(ValidatorVersion);
    let known = version.filter(|&version| version <= ValidatorVersion::NEWEST);
    known.ok_or_else(|| format!("`-validator-version` takes 1.0 to {}, not `{text}`", ValidatorVersion::NEWEST))
}
