//! The phases, in order: a front end gives a module, and a back end optimises it and writes it.

mod dxil;
mod hlsl;
mod llvm;
mod settings;
mod spirv;
mod warnings;

use std::time::Instant;

use hlslc_flags::{Arguments, Flag};
use hlslc_ir::Module;
use hlslc_source::{Diagnostics, Loc, SourceMap};

use crate::{Diagnostic, Error, Options, Output, Severity};
use settings::Settings;

/// One compilation. A phase that gives `None` has reported an error.
struct Job<'a> {
    args: &'a Arguments,
    settings: Settings<'a>,
    sources: SourceMap,
    diagnostics: Diagnostics,
    output: Output,
    /// When the current phase began, under `-ftime-report`.
    phase_start: Option<Instant>,
}

impl Job<'_> {
    /// Ends a phase: records its time, and gives `None` if there has been an error.
    fn finish_phase(&mut self, name: &'static str) -> Option<()> {
        if let Some(start) = &mut self.phase_start {
            self.output.timings.push((name, std::mem::replace(start, Instant::now()).elapsed()));
        }
        (!self.diagnostics.has_errors()).then_some(())
    }

    /// Reports an error that has no place in the source.
    fn fail<T>(&mut self, message: impl Into<String>) -> Option<T> {
        self.diagnostics.error(Loc::NONE, message);
        None
    }
}

/// Compiles `source`. A `name` that ends in `.ll` means LLVM IR.
pub fn compile(name: &str, source: &str, options: &Options) -> Result<Output, Error> {
    let args = &options.args;
    let mut job = Job {
        args,
        settings: Settings::new(args, name.ends_with(".ll")).map_err(Error::new)?,
        sources: SourceMap::default(),
        diagnostics: Diagnostics::default(),
        output: Output::default(),
        phase_start: args.has(Flag::TimeReport).then(Instant::now),
    };
    let object = crate::stack::on_deep_stack(|| back_end(front_end(name, source, &mut job)?, &mut job));
    let reported = warnings::apply(args, job.diagnostics.into_vec());
    let diagnostics: Vec<_> =
        reported.into_iter().map(|inner| Diagnostic::new(inner, &job.sources, job.settings.style)).collect();
    match (object, diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error)) {
        (_, true) => Err(Error { diagnostics }),
        (Some(object), false) => Ok(Output { object, diagnostics, ..job.output }),
        (None, false) => Err(Error::new("internal compiler error: a phase failed and gave no reason")),
    }
}

fn front_end(name: &str, source: &str, job: &mut Job) -> Option<Module> {
    let Some(file) = job.sources.add_file(name.to_owned(), source.into(), Loc::NONE) else {
        return job.fail("the source is too large");
    };
    if name.ends_with(".ll") {
        let module = llvm::read(file, job);
        return job.finish_phase("read LLVM IR").and(module);
    }
    let input = hlsl::Input { tokens: Vec::new(), names: hlslc_syntax::symbols::new_names(), root_signature: None };
    job.finish_phase("preprocess")?;
    hlsl::translate(input, job)
}

fn back_end(module: Module, job: &mut Job) -> Option<Vec<u8>> {
    let object = if job.args.has(Flag::EmitLlvm) {
        llvm::emit(module, job).map(String::into_bytes)
    } else if module.cx.target.is_spirv() {
        spirv::compile(module, job)
    } else {
        dxil::compile(module, job)
    };
    job.finish_phase("back end").and(object)
}

/// The text of a DXIL container, DXIL bitcode or a SPIR-V module, from any compiler.
pub fn disassemble(object: &[u8]) -> Result<String, Error> {
    const SPIRV_MAGIC: u32 = 0x0723_0203;
    let disassemble =
        if object.starts_with(&SPIRV_MAGIC.to_le_bytes()) { spirv::disassemble } else { dxil::disassemble };
    crate::stack::on_deep_stack(|| disassemble(object)).map_err(Error::new)
}
