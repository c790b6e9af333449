//! The inputs and outputs of entry points, as Vulkan variables.
//!
//! A stage variable gets a location or stands for a built-in. Where Vulkan's type is not the source's, a new global
//! takes its place and `adapt` rewrites every access.

mod adapt;
mod locations;
mod semantics;

use cranelift_entity::SecondaryMap;
use hlslc_ir::{
    AddressSpace, Context, EntryPoint, Field, FuncId, Global, GlobalId, Interpolation, Module, Primitive, Rate,
    SpirvDecoration, SpirvOperand, Stage, StageVariable, SystemValue, Type,
};
use hlslc_source::{Diagnostics, Loc};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirv::{BuiltIn, Decoration};

use crate::Options;
use adapt::{Adjustment, Mapping};
pub use semantics::builtin_capability;
use semantics::{Meaning, Point};

/// What an `Input` or `Output` variable is decorated with.
#[derive(Clone, Default)]
pub struct Variable {
    pub builtin: Option<BuiltIn>,
    pub decorations: SmallVec<[(Decoration, Option<u32>); 2]>,
    /// As written, with its index.
    pub semantic: String,
    pub inline_decorations: Vec<SpirvDecoration>,
}

#[derive(Default)]
pub struct Interface {
    pub variables: SecondaryMap<GlobalId, Option<Variable>>,
    /// By an entry point's function: the variables that it lists even if it never touches them.
    pub declared: SecondaryMap<FuncId, Vec<GlobalId>>,
    /// The entry point, by its index, that each function belongs to.
    pub entry_of: SecondaryMap<FuncId, Option<usize>>,
    builtins: FxHashMap<(Option<usize>, BuiltIn, AddressSpace), GlobalId>,
}

/// Whose built-ins are wanted: an entry point's, or those of a library's exports.
#[derive(Clone, Copy)]
pub struct Owner {
    pub entry: Option<usize>,
    pub stage: Stage,
}

impl Interface {
    pub fn owner(&self, module: &Module, function: FuncId) -> Owner {
        let entry = self.entry_of[function];
        Owner { entry, stage: entry.map_or(Stage::Library, |index| module.entry_points[index].stage) }
    }

    /// The input that an operation reads.
    pub fn builtin_input(&mut self, cx: &mut Context, owner: Owner, builtin: BuiltIn, loc: Loc) -> GlobalId {
        let ty = semantics::builtin_type(&mut cx.types, builtin);
        self.builtin(cx, owner, builtin, Global::new(Field::unnamed(ty), loc, AddressSpace::Input))
    }

    /// An entry point has each built-in only once, so `global` is added only if it is the first.
    pub fn builtin(&mut self, cx: &mut Context, owner: Owner, builtin: BuiltIn, global: Global) -> GlobalId {
        *self.builtins.entry((owner.entry, builtin, global.space)).or_insert_with(|| {
            let scalar = cx.types.scalar(cx.types.without_arrays(global.field.ty));
            let is_flat = owner.stage == Stage::Pixel && global.space == AddressSpace::Input && scalar == Type::I32;
            let is_volatile = semantics::is_volatile(builtin, owner.stage);
            let decorations = [(is_flat, Decoration::Flat), (is_volatile, Decoration::Volatile)];
            let decorations = decorations.iter().filter(|row| row.0).map(|row| (row.1, None)).collect();
            let id = cx.globals.push(global);
            self.variables[id] = Some(Variable { builtin: Some(builtin), decorations, ..Variable::default() });
            id
        })
    }

    fn decorate(&mut self, global: GlobalId, decoration: Decoration, operand: Option<u32>) {
        let decorations = &mut self.variables[global].get_or_insert_default().decorations;
        if !decorations.contains(&(decoration, operand)) {
            decorations.push((decoration, operand));
        }
    }
}

pub fn connect(module: &mut Module, options: &Options, diagnostics: &mut Diagnostics) -> Interface {
    let mut interface = Interface::default();
    let Module { cx, functions, entry_points, .. } = module;
    for (index, entry) in entry_points.iter().enumerate() {
        entry.functions().for_each(|function| interface.entry_of[function] = Some(index));
        if entry.stage == Stage::Mesh && !options.uses_nv_mesh_shaders() {
            adapt::refuse_reads_of_outputs(cx, &functions[entry.function], diagnostics);
        }
        let per_vertex = adapt::inputs_read_per_vertex(cx, &functions[entry.function], entry.stage);
        let owner = Owner { entry: Some(index), stage: entry.stage };
        let mappings = FxHashMap::default();
        let mut connector = Connector { cx, entry, owner, options, interface: &mut interface, mappings, diagnostics };
        connector.connect(&functions[entry.function], &per_vertex);
        let mappings = connector.mappings;
        entry.functions().for_each(|function| adapt::rewrite(cx, &mut functions[function], &mappings, diagnostics));
    }
    interface
}

struct Connector<'a> {
    cx: &'a mut Context,
    entry: &'a EntryPoint,
    owner: Owner,
    options: &'a Options,
    interface: &'a mut Interface,
    mappings: FxHashMap<GlobalId, Mapping>,
    diagnostics: &'a mut Diagnostics,
}

fn spelling(variable: &StageVariable) -> String {
    match variable.indices.first() {
        Some(&index) if variable.index_is_written || index != 0 => format!("{}{index}", variable.semantic),
        _ => variable.semantic.to_string(),
    }
}

/// The operand of a decoration that inline SPIR-V gives.
fn inline_decoration(variable: &StageVariable, kind: Decoration) -> Option<u32> {
    let decoration = variable.vulkan_decorations.iter().find(|decoration| decoration.number == kind as u32)?;
    if let SpirvOperand::Literal(_, operand) = *decoration.operands.first()? { Some(operand as u32) } else { None }
}

fn is_arrayed(variable: &StageVariable) -> bool {
    matches!(variable.rate, Rate::Vertex | Rate::Primitive)
}

/// The type of one vertex's or primitive's value.
fn value_type(cx: &Context, variable: &StageVariable) -> Type {
    let ty = cx.globals[variable.global].field.ty;
    if is_arrayed(variable) { cx.types.part(ty, 0) } else { ty }
}

impl<'a> Connector<'a> {
    fn is_named(&self, func: &hlslc_ir::Function, global: GlobalId) -> bool {
        func.placed_insts().any(|value| func[value].args.iter().any(|&arg| self.cx.as_global(arg) == Some(global)))
    }

    fn connect(&mut self, func: &hlslc_ir::Function, read_per_vertex: &[GlobalId]) {
        let mut located = Vec::new();
        for variable in &self.entry.variables {
            let space = self.cx.globals[variable.global].space;
            let target = match semantics::meaning(variable, Point::of(self.entry.stage, variable.rate, space)) {
                Meaning::BuiltIn(builtin) => {
                    let ty = semantics::builtin_type(&mut self.cx.types, builtin);
                    self.connect_builtin(variable, builtin, ty)
                }
                Meaning::Numbered(builtin) => self.connect_builtin(variable, builtin, value_type(self.cx, variable)),
                Meaning::Located => {
                    let global = self.connect_located(variable, read_per_vertex.contains(&variable.global));
                    located.push((variable, global));
                    global
                }
                Meaning::Unreadable if !self.is_named(func, variable.global) => continue,
                Meaning::Unreadable | Meaning::Invalid => {
                    let name = variable.vulkan_builtin.as_deref().map_or_else(|| spelling(variable), String::from);
                    let direction = if space == AddressSpace::Input { "input" } else { "output" };
                    let stage = self.entry.stage.name();
                    self.diagnostics
                        .error(variable.loc, format!("`{name}` is not valid for this {stage} shader {direction}"));
                    continue;
                }
            };
            self.decorate(variable, target);
            // Merely declaring these makes a pixel shader run for each sample.
            let sets_rate = variable.system_value == Some(SystemValue::SampleIndex)
                || variable.interpolation.contains(Interpolation::SAMPLE);
            // The vertices of a primitive are declared whole, as DXC declares them.
            // A static that stands for a built-in belongs only to the entry points that use it.
            let is_static = variable.semantic.is_empty() && variable.indices.is_empty();
            if space == AddressSpace::Output && !is_static
                || sets_rate
                || variable.rate == Rate::Vertex
                || self.options.preserve_interface
            {
                self.interface.declared[self.entry.function].push(target);
            }
        }
        self.connect_indices();
        for space in [AddressSpace::Input, AddressSpace::Output] {
            let side = located.iter().copied().filter(|&(_, global)| self.cx.globals[global].space == space).collect();
            self.assign_locations(side, space);
        }
    }

    fn connect_located(&mut self, variable: &StageVariable, is_read_per_vertex: bool) -> GlobalId {
        let Global { ref field, space, .. } = self.cx.globals[variable.global];
        let prefix = if space == AddressSpace::Input { "in" } else { "out" };
        let mut field = Field { name: format!("{prefix}.var.{}", spelling(variable)).into(), ..field.clone() };
        field.ty = adapt::without_bools(&mut self.cx.types, field.ty);
        if is_read_per_vertex {
            field.ty = self.cx.types.array(field.ty, 3);
        }
        if field.ty == self.cx.globals[variable.global].field.ty {
            self.cx.globals[variable.global].field = field;
            return variable.global;
        }
        let target = self.cx.globals.push(Global::new(field, variable.loc, space));
        let adjustment = if is_read_per_vertex { Adjustment::FirstVertex } else { Adjustment::None };
        self.mappings.insert(variable.global, Mapping { target, is_arrayed: false, first_scalar: None, adjustment });
        if is_read_per_vertex {
            self.interface.decorate(target, Decoration::PerVertexKHR, None);
        }
        target
    }

    fn connect_builtin(&mut self, variable: &'a StageVariable, builtin: BuiltIn, mut ty: Type) -> GlobalId {
        let (source, space) = (value_type(self.cx, variable), self.cx.globals[variable.global].space);
        let mut first = 0;
        if matches!(variable.system_value, Some(SystemValue::ClipDistance | SystemValue::CullDistance)) {
            let length;
            (first, length) = self.place_distance(variable);
            ty = self.cx.types.array(Type::F32, length);
        }
        if adapt::scalar_count(&self.cx.types, source) > adapt::scalar_count(&self.cx.types, ty) {
            let message = format!("`{}` has more components than Vulkan's `{builtin:?}`", spelling(variable));
            self.diagnostics.error(variable.loc, message);
        }

        if is_arrayed(variable) {
            let count = self.cx.types.part_count(self.cx.globals[variable.global].field.ty).unwrap_or(1);
            ty = self.cx.types.array(ty, count);
        }
        let global = Global::new(Field::unnamed(ty), variable.loc, space);
        let target = self.interface.builtin(self.cx, self.owner, builtin, global);
        let is_same_shape = self.cx.globals[target].field.ty == self.cx.globals[variable.global].field.ty && first == 0;
        let first_scalar = (!is_same_shape).then_some(first);
        let mut base =
            |builtin| Adjustment::Subtract(self.interface.builtin_input(self.cx, self.owner, builtin, variable.loc));
        let reaches_rasterizer = space == AddressSpace::Output && self.entry.stage != Stage::Hull;
        let adjustment = match builtin {
            BuiltIn::Position if self.options.invert_y && reaches_rasterizer => Adjustment::NegateY,
            BuiltIn::FragCoord if self.options.reciprocal_position_w => Adjustment::ReciprocalW,
            BuiltIn::InstanceIndex if self.options.subtract_base_instance => base(BuiltIn::BaseInstance),
            BuiltIn::VertexIndex if self.options.subtract_base_vertex => base(BuiltIn::BaseVertex),
            BuiltIn::HelperInvocation => Adjustment::AskIfHelper,
            _ => Adjustment::None,
        };
        self.mappings
            .insert(variable.global, Mapping { target, is_arrayed: is_arrayed(variable), first_scalar, adjustment });
        target
    }

    /// All distances of a kind share one array, in the order of their indices. Gives this one's start, and its length.
    fn place_distance(&self, variable: &StageVariable) -> (u32, u32) {
        let kind = |it: &StageVariable| (it.system_value, it.rate, self.cx.globals[it.global].space);
        let (mut first, mut length) = (0, 0);
        for other in self.entry.variables.iter().filter(|other| kind(other) == kind(variable)) {
            let count = adapt::scalar_count(&self.cx.types, value_type(self.cx, other));
            first += if other.indices.first() < variable.indices.first() { count } else { 0 };
            length += count;
        }
        (first, length)
    }

    fn connect_indices(&mut self) {
        let Some((mesh, indices)) = self.entry.mesh.as_ref().and_then(|mesh| Some((mesh, mesh.indices?))) else {
            return;
        };
        let Global { field: Field { mut ty, .. }, loc, .. } = self.cx.globals[indices];
        let (builtin, first_scalar) = match mesh.topology {
            _ if self.options.uses_nv_mesh_shaders() => (BuiltIn::PrimitiveIndicesNV, Some(0)),
            Primitive::Point => (BuiltIn::PrimitivePointIndicesEXT, None),
            Primitive::Line => (BuiltIn::PrimitiveLineIndicesEXT, None),
            _ => (BuiltIn::PrimitiveTriangleIndicesEXT, None),
        };
        if first_scalar.is_some() {
            ty = self.cx.types.array(Type::I32, adapt::scalar_count(&self.cx.types, ty));
        }
        let field = Field::unnamed(ty);
        let target =
            self.interface.builtin(self.cx, self.owner, builtin, Global::new(field, loc, AddressSpace::Output));
        self.mappings
            .insert(indices, Mapping { target, is_arrayed: false, first_scalar, adjustment: Adjustment::None });
        self.interface.declared[self.entry.function].push(target);
    }

    fn decorate(&mut self, variable: &StageVariable, target: GlobalId) {
        let global = &self.cx.globals[target];
        let described = self.interface.variables[target].get_or_insert_default();
        described.semantic = spelling(variable);
        let is_placement = |number| number == Decoration::BuiltIn as u32 || number == Decoration::Location as u32;
        described.inline_decorations =
            variable.vulkan_decorations.iter().filter(|it| !is_placement(it.number)).cloned().collect();
        let builtin = described.builtin;
        let scalar = self.cx.types.scalar(self.cx.types.without_arrays(global.field.ty));
        // Vulkan reads the mode from the input. DXC marks these outputs too, for translators that need both to match.
        let interpolates = match (self.entry.stage, global.space) {
            (Stage::Pixel, AddressSpace::Input) => !described.decorations.contains(&(Decoration::PerVertexKHR, None)),
            (Stage::Vertex | Stage::Mesh, AddressSpace::Output) => builtin.is_none(),
            _ => false,
        };
        let is_flat = !matches!(scalar, Type::F16 | Type::F32) || variable.interpolation.contains(Interpolation::FLAT);
        let has = |mode| interpolates && !is_flat && variable.interpolation.contains(mode);
        let has_streams = self.entry.geometry.as_ref().is_some_and(|geometry| geometry.streams.len() > 1);
        let is_level = matches!(builtin, Some(BuiltIn::TessLevelInner | BuiltIn::TessLevelOuter));
        let rows = [
            (interpolates && is_flat && builtin.is_none(), Decoration::Flat, None),
            (has(Interpolation::NO_PERSPECTIVE) && builtin.is_none(), Decoration::NoPerspective, None),
            (has(Interpolation::CENTROID) && !has(Interpolation::SAMPLE), Decoration::Centroid, None),
            (has(Interpolation::SAMPLE), Decoration::Sample, None),
            (variable.rate == Rate::Patch && builtin.is_none() || is_level, Decoration::Patch, None),
            (variable.rate == Rate::Primitive, Decoration::PerPrimitiveEXT, None),
            (variable.precise && builtin == Some(BuiltIn::Position), Decoration::Invariant, None),
            (
                has_streams && global.space == AddressSpace::Output && builtin.is_none(),
                Decoration::Stream,
                Some(variable.stream),
            ),
            (variable.vulkan_index.is_some(), Decoration::Index, variable.vulkan_index),
        ];
        for (_, decoration, operand) in rows.into_iter().filter(|row| row.0) {
            self.interface.decorate(target, decoration, operand);
        }
    }
}
