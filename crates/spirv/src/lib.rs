//! The SPIR-V back end: a module of IR to the words of a Vulkan shader.
//!
//! After the shared optimiser the folders run in this order.
//!
//! - `interface` gives each input and output a location or a built-in, and `bindings` gives each resource a binding.
//! - `legalize` rewrites, still as IR, what SPIR-V has no instruction for.
//! - `structure` nests the control-flow graph into selections and loops.
//! - `emit` writes words. Types, variables and capabilities are declared when they are first needed.
//!
//! The result is legal as written: nothing runs afterwards. What Vulkan cannot express is an error at its source line.
//! Names, bindings, locations and layouts are DXC's, so that an application written for it binds the module unchanged.

mod bindings;
mod disassemble;
mod emit;
mod interface;
mod legalize;
mod options;
mod structure;

use hlslc_ir::Module;
use hlslc_opt::Observer;
use hlslc_source::{Diagnostics, SourceMap};

pub use disassemble::{IdStyle, disassemble};
pub use options::{Binding, BufferLayout, DebugInfo, Environment, Options, RegisterBinding, Shift};

/// Gives `None` after reporting an error.
pub fn compile(
    mut module: Module,
    options: &Options,
    sources: &SourceMap,
    diagnostics: &mut Diagnostics,
    after_pass: Observer,
) -> Option<Vec<u32>> {
    let mentioned = bindings::mentioned_resources(&module, options);
    hlslc_opt::optimize(&mut module, if options.optimize { 3 } else { 0 }, diagnostics, after_pass);
    if diagnostics.has_errors() {
        return None;
    }
    let bindings = bindings::Bindings { mentioned, ..bindings::assign(&module, options, diagnostics) };
    let mut interface = interface::connect(&mut module, options, diagnostics);
    legalize::run(&mut module, &mut interface, options, diagnostics);
    after_pass("spirv-legalize", &module, diagnostics);
    if diagnostics.has_errors() {
        return None;
    }
    let functions = structure::nest_all(&mut module, diagnostics);
    if diagnostics.has_errors() {
        return None;
    }
    let input = emit::Input { module: &module, functions: &functions, interface: &interface, bindings: &bindings };
    let words = emit::module(input, options, sources, diagnostics);
    (!diagnostics.has_errors()).then_some(words)
}
