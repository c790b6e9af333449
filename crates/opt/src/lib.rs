//! The passes that serve both targets.

use hlslc_ir::{Context, Function, Module};
use hlslc_source::Diagnostics;

/// Told the name of each pass that has run, for verifying, printing and timing.
pub type Observer<'a> = &'a mut dyn FnMut(&'static str, &Module);

/// Runs the whole pipeline. Level 0 runs only what legality needs.
pub fn optimize(_module: &mut Module, _level: u8, _diagnostics: &mut Diagnostics, _after_pass: Observer) {}

/// Folds, numbers values and tidies the control-flow graph.
pub fn simplify(_cx: &mut Context, _func: &mut Function) {}

/// Removes the instructions, lanes, branches and loops that nothing observes.
pub fn remove_dead_code(_cx: &mut Context, _func: &mut Function) {}

/// Turns local variables into values.
pub fn promote(_cx: &mut Context, _func: &mut Function) {}

/// Leaves no struct or array as a value.
pub fn split_aggregates(_cx: &mut Context, _func: &mut Function) {}

/// Lets indices flow through phis and selects in place of handles and resource pointers.
pub fn resolve_handles(_cx: &mut Context, _func: &mut Function, _diagnostics: &mut Diagnostics) {}

pub struct Pass {
    pub name: &'static str,
    pub summary: &'static str,
    pub run: fn(&mut Module, &mut Diagnostics),
}

/// The passes that `hlslc opt` runs by name.
pub const PASSES: &[Pass] = &[];
