//! LLVM IR text, in and out.

use hlslc_flags::Flag;
use hlslc_ir::{Module, Stage};
use hlslc_source::{Diagnostic, FileId, Loc};

use super::Job;

pub fn read(file: FileId, job: &mut Job) -> Option<Module> {
    let (args, file) = (job.args, job.sources.file(file));
    let from_profile = args.has(Flag::Profile).then(|| hlslc_llvm::triple(&job.settings.target));
    let triple = args.value(Flag::Triple).or(from_profile.as_deref());
    let is_compiled = !args.has(Flag::EmitLlvm);
    let optimizes = args.values(Flag::Passes).any(|passes| passes.contains("optimize"));
    let options = hlslc_llvm::ReadOptions { triple, separates_resources: is_compiled || optimizes };
    let imported = hlslc_llvm::read(&file.text, file.start, options).and_then(|imported| {
        if is_compiled { check_entry_points(&imported.module, file.start).map(|()| imported) } else { Ok(imported) }
    });
    let hlslc_llvm::Imported { mut module, foreign } = imported.map_err(|error| job.diagnostics.report(*error)).ok()?;
    let (target, flags) = (&mut module.cx.target, job.settings.target);
    if flags.is_spirv() && !target.is_spirv() {
        return job.fail("`-spirv` needs LLVM IR with a `spirv` triple, and this has a `dxil` one");
    }
    target.ieee_strict |= flags.ieee_strict;
    target.denorm = flags.denorm.or(target.denorm);
    (job.settings.target, job.foreign) = (*target, foreign);
    Some(module)
}

/// What a pass can do without, and a whole compilation cannot.
fn check_entry_points(module: &Module, start: Loc) -> Result<(), Box<Diagnostic>> {
    let stage = module.cx.target.stage;
    let fault = |loc, message: String, help| Err(Box::new(Diagnostic::error(loc, message).help(help)));
    match &module.entry_points[..] {
        _ if stage == Stage::Library => {}
        [] => {
            return fault(
                start,
                "the module has no entry point".into(),
                "give a function the attribute \"hlsl.shader\"",
            );
        }
        [only] if only.stage == stage => {}
        [.., last] => {
            let message = format!("the triple asks for one {} shader, and `{}` is another", stage.name(), last.name);
            return fault(last.loc, message, "a `library` triple allows any number of entry points");
        }
    }
    for entry in &module.entry_points {
        let (func, name) = (&module.functions[entry.function], &entry.name);
        if !entry.stage.is_ray_tracing() && (!func.params.is_empty() || func.result != hlslc_ir::Type::VOID) {
            let message = format!("the entry point `{name}` has parameters or a result");
            return fault(entry.loc, message, "an entry point reads its inputs through intrinsics");
        }
        if entry.threads.is_none() && entry.stage.has_thread_groups() && entry.stage != Stage::Node {
            let message = format!("the entry point `{name}` has no thread group size");
            return fault(entry.loc, message, "give it an attribute such as \"hlsl.numthreads\"=\"8,8,1\"");
        }
    }
    Ok(())
}

pub fn emit(mut module: Module, job: &mut Job) -> Option<String> {
    let options = super::dxil::options(job).map_err(|message| job.fail::<()>(message)).ok()?;
    let names: Vec<&str> = job.args.values(Flag::Passes).flat_map(|list| list.split(',')).collect();
    let dxil_pass = |name: &str| hlslc_dxil::PASSES.iter().find(|pass| pass.name == name);
    // DXIL's passes hand things on to one another, so those in a row run together.
    for run in names.chunk_by(|a, b| dxil_pass(a).and(dxil_pass(b)).is_some()) {
        let dxil_passes: Vec<_> = run.iter().filter_map(|name| dxil_pass(name)).collect();
        match hlslc_opt::PASSES.iter().find(|pass| pass.name == run[0]) {
            Some(pass) => job.run_passes(|diagnostics, after_pass| {
                (pass.run)(&mut module, diagnostics);
                if !diagnostics.has_errors() {
                    after_pass(pass.name, &module, diagnostics);
                }
            }),
            None if dxil_passes.is_empty() => {
                return job.fail(format!("unknown pass `{}`; see `hlslc opt --help`", run[0]));
            }
            None if module.cx.target.is_spirv() => return job.fail(format!("`{}` needs a `dxil` triple", run[0])),
            None => job.run_passes(|diagnostics, after_pass| {
                hlslc_dxil::run_passes(&dxil_passes, &mut module, &options, diagnostics, after_pass);
            }),
        }
        job.finish_phase("passes")?;
    }
    Some(hlslc_llvm::print(&module))
}
