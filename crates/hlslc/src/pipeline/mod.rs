//! The phases, in order: a front end gives a module, and a back end optimises it and writes it.

mod batch;
mod checkpoints;
mod dxil;
mod hlsl;
mod llvm;
mod parts;
mod preprocess;
mod root_signature;
mod settings;
mod spirv;
mod warnings;

use std::io;
use std::path::Path;
use std::time::Instant;

use hlslc_flags::{Arguments, Flag};
use hlslc_ir::Module;
use hlslc_source::{Diagnostics, FileId, Loc, Names, SourceMap};
use hlslc_syntax::preprocess::{Preprocessed, WarningPragma};

use crate::stack::DeepStack;
use crate::{Diagnostic, Error, FileSystem, Includes, Options, Output, Severity, Source};
pub use batch::Batch;
use batch::{Caches, Workspace};
use settings::Settings;

/// One compilation. A phase that gives `None` has reported an error.
struct Job<'a> {
    args: &'a Arguments,
    settings: Settings<'a>,
    sources: &'a mut SourceMap,
    names: &'a mut Names,
    diagnostics: Diagnostics,
    warning_pragmas: Vec<WarningPragma>,
    output: Output,
    is_llvm: bool,
    /// If the input is LLVM IR from another front end.
    foreign: Option<hlslc_llvm::Foreign>,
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

    /// Gives `run` what to call after each pass: it prints and times as asked, and verifies. LLVM input is always
    /// verified, since its metadata can contradict its code in ways that show only later.
    fn run_passes<T>(&mut self, run: impl FnOnce(&mut Diagnostics, hlslc_opt::Observer) -> T) -> T {
        let Job { args, output, phase_start, is_llvm, .. } = self;
        let prints = args.has(Flag::PrintAfterAll);
        run(&mut self.diagnostics, &mut |pass, module, diagnostics| {
            if let Some(start) = phase_start {
                output.timings.push((pass, start.elapsed()));
            }
            if prints {
                output.trace += &format!("; *** IR Dump After {pass} ***\n{}", hlslc_llvm::print(module));
            }
            if (*is_llvm || cfg!(debug_assertions))
                && let Err(problem) = hlslc_ir::verify(module)
            {
                let message = format!("invalid IR after {pass}: {}", problem.message);
                assert!(*is_llvm, "{message}");
                diagnostics.report(hlslc_source::Diagnostic { message, ..*problem });
            }
            *phase_start = phase_start.map(|_| Instant::now());
        })
    }

    /// Reports an error that has no place in the source.
    fn fail<T>(&mut self, message: impl Into<String>) -> Option<T> {
        self.diagnostics.error(Loc::NONE, message);
        None
    }
}

/// Compiles `source`, which can include only the headers that come with the compiler.
///
/// `name` appears in diagnostics and debug information. If it ends in `.ll`, the source is LLVM IR.
pub fn compile(name: &str, source: impl Into<Source>, options: &Options) -> Result<Output, Error> {
    compile_with_includes(name, source, options, |_: &str| Err(io::ErrorKind::NotFound.into()))
}

/// Compiles the file at `path`, reading it and what it includes from disk.
pub fn compile_file(path: impl AsRef<Path>, options: &Options) -> Result<Output, Error> {
    let (name, mut files) = (path.as_ref().to_string_lossy(), &FileSystem::default());
    let source = files.read(&name).map_err(|error| Error::new(format!("cannot read `{name}`: {error}")))?;
    compile_with_includes(&name, source, options, files)
}

/// Like [`compile`], with `includes` supplying the included files. They are looked for beside `name` first.
pub fn compile_with_includes(
    name: &str,
    source: impl Into<Source>,
    options: &Options,
    mut includes: impl Includes,
) -> Result<Output, Error> {
    run(name, source.into(), &options.args, &mut includes, &mut Workspace::default(), None)
}

fn run(
    name: &str,
    source: Source,
    args: &Arguments,
    includes: &mut dyn Includes,
    workspace: &mut Workspace,
    caches: Option<&mut Caches>,
) -> Result<Output, Error> {
    let is_llvm = name.to_lowercase().ends_with(".ll") || args.has(Flag::ReadLlvm);
    let style = settings::style(args).map_err(Error::new)?;
    let args = &*settings::effective(args);
    let mut job = Job {
        args,
        settings: Settings::new(args, is_llvm).map_err(Error::new)?,
        sources: &mut workspace.sources,
        names: &mut workspace.names,
        diagnostics: Diagnostics::default(),
        warning_pragmas: Vec::new(),
        output: Output::default(),
        is_llvm,
        foreign: None,
        phase_start: args.has(Flag::TimeReport).then(Instant::now),
    };
    let main = job.sources.add_file(name.to_owned(), source.0, Loc::NONE);
    let main = main.ok_or_else(|| Error::new("the source is too large"))?;
    let object = workspace
        .stack
        .run(|| if is_llvm { from_llvm(main, &mut job) } else { from_hlsl(main, includes, caches, &mut job) });

    let mut reported = job.diagnostics.into_vec();
    warnings::apply(&mut reported, args, &job.warning_pragmas, job.sources);
    let diagnostics: Vec<_> = reported.into_iter().map(|inner| Diagnostic::new(inner, job.sources, style)).collect();
    match (object, diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error)) {
        (_, true) => Err(Error { diagnostics }),
        (Some(object), false) => {
            let mut output = Output { object, diagnostics, ..job.output };
            parts::separate(&mut output, args);
            Ok(output)
        }
        (None, false) => Err(Error::new("internal compiler error: a phase failed and gave no reason")),
    }
}

fn from_llvm(main: FileId, job: &mut Job) -> Option<Vec<u8>> {
    let module = llvm::read(main, job);
    back_end(job.finish_phase("read LLVM IR").and(module)?, job)
}

fn from_hlsl(main: FileId, includes: &mut dyn Includes, caches: Option<&mut Caches>, job: &mut Job) -> Option<Vec<u8>> {
    let (recordings, checkpoints) = caches.map(|caches| (&mut caches.recordings, &mut caches.checkpoints)).unzip();
    let Preprocessed { tokens, root_signature, warning_pragmas } = preprocess::run(main, includes, recordings, job);
    job.warning_pragmas = warning_pragmas;
    job.finish_phase("preprocess")?;
    if job.args.has(Flag::Preprocess) {
        return Some(hlslc_syntax::preprocess::print(&tokens, job.names, job.sources).into_bytes());
    }
    if job.settings.root_signature_only {
        return root_signature::compile(root_signature, job);
    }
    back_end(hlsl::translate(tokens, root_signature, checkpoints, job)?, job)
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
    DeepStack::default().run(|| disassemble(object)).map_err(Error::new)
}
