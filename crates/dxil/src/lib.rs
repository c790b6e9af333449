//! The DXIL back end: from the IR to a container that Direct3D 12 loads as it is.
//!
//! 1. [`PASSES`] turn the optimised IR into DXIL's dialect of it, in which each instruction has one counterpart in the
//!    bitcode.
//! 2. `program` finds out what that code uses: flags, resources, signature components.
//! 3. `validate` refuses what Microsoft's validator would.
//! 4. `emit` builds the bitcode and its metadata, and `container` the parts around it.
//!
//! The container carries the validator's hash, so nothing is returned that the validator would refuse. Registers and
//! signature locations are those that DXC gives. Nothing here knows HLSL's syntax, or does I/O.

mod abi;
mod bindings;
mod build;
mod component;
mod container;
mod emit;
mod flags;
mod nodes;
mod ops;
mod options;
mod passes;
mod pipeline;
mod program;
mod root_signature;
mod signature;
mod symbols;
mod validate;

use hlslc_ir::Module;
use hlslc_opt::Observer;
use hlslc_source::Diagnostics;
pub use options::{DebugInfo, FlowControl, Options, Packing, ValidatorVersion};
use pipeline::Backend;
pub use pipeline::{PASSES, Pass};
use program::Program;

pub struct Output {
    pub container: Vec<u8>,
    /// With debug information: the name under which the container refers to its PDB, and that file.
    pub pdb: Option<(String, Vec<u8>)>,
}

/// Optimises `module` and writes it. Gives `None` once there is an error in `diagnostics`.
pub fn compile(
    mut module: Module,
    options: &Options,
    debug_info: Option<&DebugInfo>,
    diagnostics: &mut Diagnostics,
    after_pass: Observer,
) -> Option<Output> {
    let proceed = |diagnostics: &Diagnostics| (!diagnostics.has_errors()).then_some(());
    validate::check_target(&module, options, diagnostics);
    proceed(diagnostics)?;
    hlslc_opt::optimize(&mut module, if options.optimize { 3 } else { 0 }, diagnostics, after_pass);
    proceed(diagnostics)?;
    if options.from_llvm {
        passes::sampler_modes::infer_sampler_modes(&mut module);
    }
    let mut backend = Backend::new(options, diagnostics);
    for pass in PASSES {
        proceed(backend.diagnostics)?;
        (pass.run)(&mut module, &mut backend);
        proceed(backend.diagnostics)?;
        after_pass(pass.name, &module, backend.diagnostics);
    }
    proceed(backend.diagnostics)?;
    let program = Program::new(module, backend, options);
    validate::check_program(&program, diagnostics);
    proceed(diagnostics)?;
    let module = emit::emit(&program, debug_info, diagnostics);
    proceed(diagnostics)?;
    Some(container::assemble(&program, &module, &emit::emit_reflection(&program, diagnostics), debug_info))
}

/// Runs some of [`PASSES`] by themselves, until one reports an error.
pub fn run_passes(
    passes: &[&Pass],
    module: &mut Module,
    options: &Options,
    diagnostics: &mut Diagnostics,
    after_pass: Observer,
) {
    let mut backend = Backend::new(options, diagnostics);
    for pass in passes {
        (pass.run)(module, &mut backend);
        if backend.diagnostics.has_errors() {
            return;
        }
        after_pass(pass.name, module, backend.diagnostics);
    }
}
