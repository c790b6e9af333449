//! The order of the passes, and their names.

use hlslc_ir::{Context, Function, Linkage, Module};
use hlslc_source::Diagnostics;

use crate::aggregates::try_split_aggregates;
use crate::loops::{Policy, normalize_loops, release_loop_exits, report_rolled_loops, unroll};
use crate::memory::{localize_statics, promote, promote_to_aggregates, split_struct_arrays, use_stage_members};
use crate::precise::spread_precise;
use crate::{Effort, inline, remove_dead_code, resolve_handles, simplify, simplify_with, split_aggregates};

/// Told the name of each pass that has run, for verifying, printing and timing. No pass runs after an error.
pub type Observer<'a> = &'a mut dyn FnMut(&'static str, &Module, &mut Diagnostics);

/// A pass that can be run by itself.
pub struct Pass {
    pub name: &'static str,
    pub summary: &'static str,
    pub run: fn(&mut Module, &mut Diagnostics),
}

macro_rules! passes {
    ($($name:literal $summary:literal => $run:expr;)*) => {
        /// The passes that `hlslc opt` runs by name.
        pub const PASSES: &[Pass] = &[$(Pass { name: $name, summary: $summary, run: $run },)*];
    };
}

passes! {
    "inline" "inline every call" => inline;
    "localize-statics" "turn statics into locals or constants" => |module, _| localize_statics(module);
    "promote" "turn locals into values" => |module, _| each(module, promote);
    "spread-precise" "turn `precise` markers into flags" => |module, _| spread_precise(module);
    "split-aggregates" "split struct and array values" => |module, _| each(module, split_aggregates);
    "stage-members" "access stage parameters member by member" => |module, _| use_stage_members(module);
    "split-struct-arrays" "split local arrays of structs" => |module, _| each(module, split_struct_arrays);
    "simplify" "fold, number values and tidy control flow" => |module, _| each(module, simplify);
    "dead-code" "remove what nothing observes" => |module, _| each(module, remove_dead_code);
    "normalize-loops" "give each loop a preheader and a latch" => |module, _| each(module, |_, f| normalize_loops(f));
    "release-loop-exits" "remove needless `LeaveLoop` edges" => |module, _| each(module, release_loop_exits);
    "unroll" "unroll loops, one level of each nest" => |module, diagnostics| {
        each(module, |cx, func| unroll(cx, func, Policy::Profitable, diagnostics))
    };
    "resolve-handles" "let indices flow in place of handles" => |module, diagnostics| {
        each(module, |cx, func| resolve_handles(cx, func, diagnostics))
    };
    "optimize" "run all of these" => |module, diagnostics| optimize(module, 3, diagnostics, &mut |_, _, _| {});
}

fn each<T>(module: &mut Module, mut pass: impl FnMut(&mut Context, &mut Function) -> T) {
    for func in module.functions.values_mut() {
        pass(&mut module.cx, func);
    }
}

/// Each round unrolls one level of every nest, or loops whose bounds the round before made known.
const MAX_UNROLL_ROUNDS: usize = 64;

/// Runs the whole pipeline. Level 0 runs only what legality needs.
pub fn optimize(module: &mut Module, level: u8, diagnostics: &mut Diagnostics, after_pass: Observer) {
    let effort = if level == 0 { Effort::Legal } else { Effort::Fast };
    // A Vulkan driver chooses for itself which loops to unroll.
    let policy = if level == 0 || module.cx.target.is_spirv() { Policy::Required } else { Policy::Profitable };
    let mut run = Runner { module, errors: diagnostics.error_count(), diagnostics, after_pass, effort };

    run.module("inline", inline);
    run.module("localize-statics", |module, _| localize_statics(module));
    run.functions("promote", |cx, func, _| promote_to_aggregates(cx, func));
    run.module("spread-precise", |module, _| spread_precise(module));
    run.functions("split-aggregates", try_split_aggregates);
    // Promotion leaves much that is dead, and removing it costs far less than simplifying it.
    run.functions("dead-code", |cx, func, _| remove_dead_code(cx, func));
    run.clean_up();
    run.module("stage-members", |module, _| use_stage_members(module));
    run.functions("split-struct-arrays", |cx, func, _| split_struct_arrays(cx, func));

    let mut changed = false;
    for _ in 0..MAX_UNROLL_ROUNDS {
        changed = false;
        run.functions("unroll", |cx, func, diagnostics| changed |= unroll(cx, func, policy, diagnostics));
        run.functions("release-loop-exits", |cx, func, _| changed |= release_loop_exits(cx, func));
        run.functions("promote", |cx, func, diagnostics| {
            if promote_to_aggregates(cx, func) {
                try_split_aggregates(cx, func, diagnostics);
                changed = true;
            }
        });
        if !changed {
            break;
        }
        run.clean_up();
    }

    let (rounds_used_up, errors) = (std::mem::take(&mut changed).then_some(MAX_UNROLL_ROUNDS), run.errors);
    run.functions("resolve-handles", |cx, func, diagnostics| {
        report_rolled_loops(cx, func, rounds_used_up, diagnostics);
        if diagnostics.error_count() == errors {
            changed |= resolve_handles(cx, func, diagnostics);
        }
    });
    if changed {
        run.clean_up();
    }
    run.functions("normalize-loops", |_, func, _| normalize_loops(func));
}

struct Runner<'a, 'b> {
    module: &'a mut Module,
    diagnostics: &'a mut Diagnostics,
    /// How many there were at the start.
    errors: usize,
    after_pass: Observer<'b>,
    effort: Effort,
}

impl Runner<'_, '_> {
    fn module(&mut self, name: &'static str, pass: impl FnOnce(&mut Module, &mut Diagnostics)) {
        if self.diagnostics.error_count() == self.errors {
            pass(self.module, self.diagnostics);
            (self.after_pass)(name, self.module, self.diagnostics);
        }
    }

    fn functions<T>(
        &mut self,
        name: &'static str,
        mut pass: impl FnMut(&mut Context, &mut Function, &mut Diagnostics) -> T,
    ) {
        self.module(name, |module, diagnostics| {
            for func in module.functions.values_mut().filter(|func| func.linkage == Linkage::External) {
                pass(&mut module.cx, func, diagnostics);
            }
        });
    }

    fn clean_up(&mut self) {
        let effort = self.effort;
        self.functions("simplify", |cx, func, _| simplify_with(cx, func, effort));
        self.functions("dead-code", |cx, func, _| remove_dead_code(cx, func));
    }
}
