//! The typed tree to IR, for what an entry point or an export reaches.
//!
//! - Each HLSL function becomes one internal function, and each entry point a wrapper that does its input and output.
//! - A variable that is never written after its declaration is a plain value. Any other is an `Alloca`.
//! - `out` and `inout` arguments are copied, unless nothing could tell: then their address is passed.
//! - Every resource is declared, used or not.

mod body;
mod builtin;
mod entry;
mod functions;
mod inline_spirv;
mod library;
mod mangle;
mod statics;
mod types;
mod uniforms;

use cranelift_entity::{PrimaryMap, SecondaryMap};
use hlslc_ir::{self as ir, FuncId, Module, Stage, Target};
use hlslc_sema::tree::{FunctionId, Program, VariableId};
use hlslc_sema::types::Type;
use hlslc_source::{Diagnostics, Loc};
use rustc_hash::{FxHashMap, FxHashSet};

use self::functions::Lowered;
use self::statics::Initializers;
use self::uniforms::UniformHome;

pub struct Options<'o> {
    pub target: Target,
    /// Unless the target is a library.
    pub entry: &'o str,
    /// The order of matrices that declare none.
    pub row_major: bool,
    /// Raw buffers hold matrices row by row, whatever their order.
    pub row_major_raw_buffers: bool,
    /// Where a raw buffer holds the members of a struct.
    pub raw_struct_rules: hlslc_ir::layout::Rules,
    /// `-Gec`: Direct3D 9's semantics stand for system values.
    pub compatibility: bool,
    /// HLSL 2016: `pow` with a small whole exponent multiplies, and so takes a negative base.
    pub multiplies_powers: bool,
    /// A library exports every function that is not `static`.
    pub external_linkage: bool,
    /// The access qualifiers of ray payloads are passed on.
    pub payload_qualifiers: bool,
    /// If any: all that a library exports, as pairs of the new name and the function's.
    pub exports: &'o [(&'o str, &'o str)],
    /// Replaces the entry point's own.
    pub root_signature: Option<(String, Loc)>,
}

/// `program` must have been checked without errors. The module is of use only if no more are reported.
pub fn lower(program: &Program, options: &Options, diagnostics: &mut Diagnostics) -> Module {
    let mut module = Module::new(options.target);
    let cx = &mut module.cx;
    let mut unit = Unit {
        program,
        options,
        diagnostics,
        functions: PrimaryMap::new(),
        lowered: FxHashMap::default(),
        types: FxHashMap::default(),
        bindings: SecondaryMap::with_capacity(program.variables.len()),
        uniform_homes: Vec::new(),
        atomic_params: FxHashSet::default(),
        initializers: Initializers::default(),
        inline_spirv: Default::default(),
        streams: Vec::new(),
        partitioning: None,
        is_in_export: false,
        depth: 0,
        steps: 0,
    };
    unit.declare_uniforms(cx);
    let mut entry_points = match options.target.stage {
        Stage::Library => unit.library(cx),
        stage => unit.named_entry_point(cx, stage).into_iter().collect(),
    };
    unit.finish_initializers(cx);
    unit.finish_inline_spirv(cx, &mut entry_points);
    if options.target.stage == Stage::Library {
        module.subobjects.clone_from(&program.subobjects);
    }
    (module.functions, module.entry_points) = (unit.functions, entry_points);
    module
}

/// What all of a module's functions share while they are made.
struct Unit<'a, 'u> {
    program: &'u Program<'a>,
    options: &'u Options<'u>,
    diagnostics: &'u mut Diagnostics,
    functions: PrimaryMap<FuncId, ir::Function>,
    lowered: FxHashMap<FunctionId, Lowered>,
    types: FxHashMap<Type, ir::Type>,
    bindings: SecondaryMap<VariableId, Binding>,
    uniform_homes: Vec<UniformHome>,
    /// Parameters that atomics work on, and that so must be the argument itself.
    atomic_params: FxHashSet<VariableId>,
    initializers: Initializers,
    inline_spirv: inline_spirv::Used,
    /// The output of each stream of the geometry shader being lowered.
    streams: Vec<ir::GlobalId>,
    /// Of the hull shader being lowered.
    partitioning: Option<ir::Partitioning>,
    /// An exported function, or what it calls, is being lowered.
    is_in_export: bool,
    /// Of expressions, statements and calls within each other.
    depth: u32,
    /// The expressions, statements and parts of values that have been lowered.
    steps: usize,
}

/// Where a variable is.
#[derive(Clone, Copy, Default)]
enum Binding {
    /// Not met yet.
    #[default]
    None,
    Value(ir::Value),
    Address(ir::Value),
    /// A library's static resource is made anew at each use, since its functions share no state that could hold it.
    Initializer,
    /// An index into [`Unit::uniform_homes`].
    Uniform(u32),
}

impl<'u> Unit<'_, 'u> {
    fn text(&self, symbol: hlslc_source::Symbol) -> &'u str {
        &self.program.names[symbol]
    }
}
