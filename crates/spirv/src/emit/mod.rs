//! Writes the words of a legal, structured module.
//!
//! One [`Emitter`] does it all; each file adds the methods for one subject. After an error it carries on with
//! meaningless ids, so that later mistakes are reported too, and the words are thrown away.

mod arithmetic;
mod buffers;
mod debug;
mod entry;
mod features;
mod function;
mod images;
mod inline;
mod memory;
mod nodes;
mod places;
mod rays;
mod reflection;
mod resources;
mod retyping;
mod sampling;
mod scopes;
mod stage_ops;
mod texels;
mod types;
mod values;
mod waves;
mod writer;

use cranelift_entity::SecondaryMap;
use hlslc_ir::{Context, FuncId, Function, GlobalId, Inst, Module, Stage, Type};
use hlslc_source::{Diagnostics, Loc, SourceMap};
use rustc_hash::FxHashMap;
use spirv::{AddressingModel, Capability, GlslStd450Op, MemoryModel, Op as Opcode, Scope, StorageClass};

use crate::Options;
use crate::bindings::Bindings;
use crate::interface::Interface;
use crate::structure::Structure;
pub use types::element_stride;
use writer::{Id, Section, Writer};

#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub module: &'a Module,
    pub functions: &'a [Structure],
    pub interface: &'a Interface,
    pub bindings: &'a Bindings,
}

impl<'a> Input<'a> {
    fn instructions(self) -> impl Iterator<Item = (FuncId, &'a Function, &'a Inst)> {
        self.functions.iter().flat_map(move |&Structure { function, .. }| {
            let func = &self.module.functions[function];
            func.placed_insts().map(move |value| (function, func, &func[value]))
        })
    }
}

/// A module-level variable.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Variable {
    id: Id,
    class: StorageClass,
}

struct Emitter<'a> {
    input: Input<'a>,
    cx: &'a Context,
    options: &'a Options,
    sources: &'a SourceMap,
    diagnostics: &'a mut Diagnostics,
    /// Of what is being written, for errors.
    loc: Loc,
    w: Writer,
    features: features::Features,

    /// By [`Type::index`], with 0 for what is not declared yet; likewise the next, for constants.
    value_types: Vec<Id>,
    constants: Vec<Id>,
    stored_types: FxHashMap<types::Stored, Id>,
    /// By struct: the fields that have no storage, and so no member.
    absent_members: FxHashMap<Type, Vec<usize>>,
    globals: SecondaryMap<GlobalId, Option<Variable>>,
    descriptors: resources::Declared,
    nodes: nodes::Declared,
    /// The variables through which stages hand values to each other, by class and type.
    mailboxes: FxHashMap<(StorageClass, Type), Variable>,
    retyped: retyping::Retyped,
    function_ids: SecondaryMap<FuncId, Id>,
    needs: SecondaryMap<FuncId, function::Needs>,
    glsl: Option<Id>,
    scopes: scopes::Declared<'a>,
    /// Vulkan's memory model, by a flag or because the source asks for its capability.
    has_memory_model: bool,
    /// NVIDIA's extension knows a payload by a location.
    ray_locations: FxHashMap<Id, u32>,

    /// The function being written, like the rest.
    func: &'a Function,
    structure: &'a Structure,
    stage: Stage,
    body: function::Body<'a>,
}

pub fn module(input: Input, options: &Options, sources: &SourceMap, diagnostics: &mut Diagnostics) -> Vec<u32> {
    let Some(structure) = input.functions.first() else {
        diagnostics.error(Loc::NONE, "there is no entry point or exported function to compile");
        return Vec::new();
    };
    let mut emitter = Emitter::new(input, structure, options, sources, diagnostics);
    emitter.retyped = retyping::Retyped::find(input);
    emitter.has_memory_model |= inline::asks_for_memory_model(input);
    emitter.require(Capability::Shader);
    emitter.describe_sources();
    for structure in input.functions {
        emitter.function_ids[structure.function] = emitter.w.fresh();
    }
    input.functions.iter().for_each(|structure| emitter.function(structure));
    input.module.entry_points.iter().for_each(|entry| emitter.entry_point(entry));
    emitter.declare_dead_resources();
    emitter.finish()
}

impl<'a> Emitter<'a> {
    fn new(
        input: Input<'a>,
        structure: &'a Structure,
        options: &'a Options,
        sources: &'a SourceMap,
        diagnostics: &'a mut Diagnostics,
    ) -> Self {
        let cx = &input.module.cx;
        Emitter {
            input,
            cx,
            options,
            sources,
            diagnostics,
            loc: Loc::NONE,
            w: Writer::default(),
            features: Default::default(),
            value_types: vec![0; cx.types.count()],
            constants: vec![0; cx.constant_count()],
            stored_types: FxHashMap::default(),
            absent_members: FxHashMap::default(),
            globals: SecondaryMap::new(),
            descriptors: Default::default(),
            nodes: Default::default(),
            mailboxes: FxHashMap::default(),
            retyped: Default::default(),
            function_ids: SecondaryMap::new(),
            needs: SecondaryMap::new(),
            glsl: None,
            scopes: Default::default(),
            has_memory_model: options.vulkan_memory_model,
            ray_locations: FxHashMap::default(),
            func: &input.module.functions[structure.function],
            structure,
            stage: Stage::Library,
            body: Default::default(),
        }
    }

    /// An application may look for a resource whose uses only our optimiser finds dead, so each that the source
    /// reaches is declared, unless that would ask more of the device. No entry point lists it.
    fn declare_dead_resources(&mut self) {
        for &resource in &self.input.bindings.mentioned {
            if !self.descriptors.has(resource) {
                let mut complaints = Diagnostics::default();
                let mut trial = Emitter::new(self.input, self.structure, self.options, self.sources, &mut complaints);
                trial.preserve(resource);
                if self.features.includes(&trial.features) && !trial.diagnostics.has_errors() {
                    self.preserve(resource);
                }
            }
        }
    }

    fn finish(mut self) -> Vec<u32> {
        let is_physical = self.features.has(Capability::PhysicalStorageBufferAddresses);
        let addressing = if is_physical { AddressingModel::PhysicalStorageBuffer64 } else { AddressingModel::Logical };
        let model = if self.has_memory_model { MemoryModel::Vulkan } else { MemoryModel::GLSL450 };
        if self.has_memory_model {
            self.loc = Loc::NONE;
            self.require(Capability::VulkanMemoryModel);
        }
        let mut memory_model = Section::default();
        memory_model.push(Opcode::MemoryModel, &[&[addressing as u32, model as u32]]);
        self.w.finish(self.options.version(), self.features.section(), memory_model).unwrap_or_else(|| {
            self.diagnostics.error(Loc::NONE, "a constant, a string or a switch needs more than SPIR-V's 65535 words");
            Vec::new()
        })
    }

    #[cold]
    fn error(&mut self, message: impl Into<String>) -> Id {
        self.diagnostics.error(self.loc, message);
        self.w.fresh()
    }

    /// Reports an error unless the function is for one of `stages`, or is exported and may be for any.
    fn require_stage(&mut self, stages: &[Stage], what: &str) {
        let stage = if self.stage == Stage::Node { Stage::Compute } else { self.stage };
        if stage != Stage::Library && !stages.contains(&stage) {
            self.error(format!("{what} cannot be used in a {} shader", self.stage.name()));
        }
    }

    #[inline]
    fn op(&mut self, opcode: Opcode, ty: Id, operands: &[u32]) -> Id {
        let id = self.w.fresh();
        self.body.code.push(opcode, &[&[ty, id], operands]);
        id
    }

    /// An instruction without a result. Gives 0.
    #[inline]
    fn statement(&mut self, opcode: Opcode, operands: &[u32]) -> Id {
        self.body.code.push(opcode, &[operands]);
        0
    }

    fn glsl(&mut self, op: GlslStd450Op, ty: Id, operands: &[Id]) -> Id {
        let (set, id) = (*self.glsl.get_or_insert_with(|| self.w.import("GLSL.std.450")), self.w.fresh());
        self.body.code.push(Opcode::ExtInst, &[&[ty, id, set, op as u32], operands]);
        id
    }

    /// Under Vulkan's memory model a whole device is a feature of its own, and the queue family will do.
    fn scope(&mut self, scope: Scope) -> Id {
        let is_narrowed = scope == Scope::Device && self.has_memory_model;
        self.w.u32(if is_narrowed { Scope::QueueFamily } else { scope } as u32)
    }
}
