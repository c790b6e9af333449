//! The body of an entry point's wrapper: what each kind of parameter is given, and what becomes of each output.

use hlslc_ir::{
    self as ir, AddressSpace, EntryPoint, GlobalId, Intrinsic, Op, Primitive, Rate, Stage, SystemValue, Value,
};
use hlslc_sema::tree::{FunctionId, Modifiers, VariableId};
use hlslc_sema::types::{Object, ObjectKind, Qualified, Shape, Type};
use hlslc_source::Loc;

use super::signature::{Declaration, Port, split_semantic};
use crate::body::Body;

/// Each modifier of a geometry shader's input, with its primitive and its number of vertices.
const PRIMITIVES: [(Modifiers, Primitive, u32); 5] = [
    (Modifiers::POINT, Primitive::Point, 1),
    (Modifiers::LINE, Primitive::Line, 2),
    (Modifiers::TRIANGLE, Primitive::Triangle, 3),
    (Modifiers::LINE_ADJ, Primitive::LineAdjacent, 4),
    (Modifiers::TRIANGLE_ADJ, Primitive::TriangleAdjacent, 6),
];

const MESH_OUTPUT_LIMIT: u32 = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Phase {
    Main,
    PatchConstants,
}

/// An entry point whose variables are being found.
pub(super) struct Wrapper {
    pub entry: EntryPoint,
    /// A hull shader's two functions share these.
    input_patch: Option<GlobalId>,
    output_patch: Option<GlobalId>,
    has_primitive: bool,
    /// How many have been given to parameters.
    pub node_outputs: u32,
    mesh_roles: Modifiers,
}

impl Wrapper {
    pub fn new(entry: EntryPoint) -> Self {
        Wrapper {
            entry,
            input_patch: None,
            output_patch: None,
            has_primitive: false,
            node_outputs: 0,
            mesh_roles: Modifiers::empty(),
        }
    }

    fn port(&self, space: AddressSpace, phase: Phase) -> Port {
        let control_points = self
            .entry
            .tessellation
            .as_ref()
            .and_then(|tessellation| Some(tessellation.hull.as_ref()?.output_control_points));
        let (rate, copies) = match (self.entry.stage, space) {
            _ if phase == Phase::PatchConstants => (Rate::Patch, None),
            (Stage::Domain, AddressSpace::Input) => (Rate::Patch, None),
            (Stage::Hull, AddressSpace::Output) => (Rate::Vertex, control_points.map(|count| count.max(1))),
            _ => (Rate::Single, None),
        };
        Port { space, rate, copies, stream: 0 }
    }
}

impl Body<'_, '_, '_> {
    pub(super) fn run_shader(&mut self, wrapper: &mut Wrapper, id: FunctionId, phase: Phase) {
        let (function, stage) = (&self.unit.program.functions[id], wrapper.entry.stage);
        let initializer = self.unit.initializer(false);
        self.b.append(Op::Call(initializer), ir::Type::VOID, &[]);
        self.declared_execution_modes(function.decorations.attributes);
        self.unit.streams.clear();
        let mut result = None;
        if function.result.ty != Type::Void {
            if stage.has_thread_groups() || stage.is_ray_tracing() || stage == Stage::Geometry {
                return self
                    .unit
                    .diagnostics
                    .error(function.name.loc, format!("a {} shader must return `void`", stage.name()));
            }
            result = Some(self.output_address(
                wrapper,
                Declaration { name: function.name, ty: function.result, decorations: function.decorations },
                phase,
            ));
        }
        let mut outputs = Vec::new();
        let args: ir::Args = match stage.is_ray_tracing() {
            true => self.ray_arguments(function.params, stage, function.name.loc),
            false => function.params.iter().map(|&param| self.argument(wrapper, param, phase, &mut outputs)).collect(),
        };
        let Some((call, _)) = self.unit.callee(self.b.cx, id, function.name.loc) else { return };
        self.b.loc = function.name.loc;
        let ty = self.ir_type(function.result.ty);
        let value = self.b.append(call, ty, &args);
        let mut written: Vec<(Value, Value)> = result.map(|address| (address, value)).into_iter().collect();
        written.extend(outputs.into_iter().map(|(copy, ty, address)| (address, self.b.load(ty, copy))));
        for &(address, value) in &written {
            self.b.store(address, value);
        }
        if let Some(planes) = function.decorations.attributes.get(hlslc_sema::attributes::AttributeKind::ClipPlanes) {
            self.clip_against(&mut wrapper.entry, planes, &written);
        }
    }

    fn ray_arguments(&mut self, params: &[VariableId], stage: Stage, loc: Loc) -> ir::Args {
        const PAYLOAD: Modifiers = Modifiers::IN.union(Modifiers::OUT);
        let (wanted, description): (&[Modifiers], _) = match stage {
            Stage::AnyHit | Stage::ClosestHit => {
                (&[PAYLOAD, Modifiers::IN], "an `inout` payload and the hit's attributes")
            }
            Stage::Miss | Stage::Callable => (&[PAYLOAD], "one `inout` parameter"),
            _ => (&[], "no parameters"),
        };
        if params.len() != wanted.len() {
            self.unit.diagnostics.error(loc, format!("a {} shader takes {description}", stage.name()));
        }
        let argument = |(index, &param): (usize, &VariableId)| {
            let (variable, address) = (&self.unit.program.variables[param], self.b.func.param(index));
            let is_data = matches!(variable.ty.ty, Type::Record(_))
                && self.unit.program.contents(variable.ty.ty).fits_interfaces();
            if wanted.get(index).is_some_and(|&direction| variable.ty.modifiers & PAYLOAD != direction || !is_data) {
                self.unit.diagnostics.error(
                    variable.name.loc,
                    format!("a {} shader takes {description}, as structs of numbers", stage.name()),
                );
            }
            let ty = self.ir_type(variable.ty.ty);
            if self.unit.is_reference(param) { address } else { self.b.load(ty, address) }
        };
        params.iter().enumerate().map(argument).collect()
    }

    /// `outputs` gets a local's address and type, and where to copy it after the call.
    fn argument(
        &mut self,
        wrapper: &mut Wrapper,
        param: VariableId,
        phase: Phase,
        outputs: &mut Vec<(Value, ir::Type, Value)>,
    ) -> Value {
        let (program, stage) = (self.unit.program, wrapper.entry.stage);
        let variable = &program.variables[param];
        let (declaration, ty) =
            (Declaration { name: variable.name, ty: variable.ty, decorations: variable.decorations }, variable.ty);
        self.b.loc = variable.name.loc;
        let special = match program.as_object(ty.ty) {
            Some(stream) if stream.kind.stream_primitive().is_some() => self.stream(wrapper, declaration, stream),
            Some(&Object { kind: ObjectKind::Node(flags), .. }) => self.node_argument(wrapper, flags),
            Some(patch) if patch.kind.is_patch() => self.patch(wrapper, declaration, patch, phase),
            _ if ty.has(Modifiers::MESH) => self.mesh_argument(wrapper, declaration),
            _ if ty.has(Modifiers::PRIMITIVE) => self.primitive(wrapper, declaration),
            _ if ty.has(Modifiers::OUT) && (stage.has_thread_groups() || stage == Stage::Geometry) => {
                Err("no `out` parameters")
            }
            _ if ty.has(Modifiers::OUT) => {
                let lowered = self.ir_type(ty.ty);
                let copy = self.b.alloca(lowered);
                if ty.has(Modifiers::IN) {
                    let value = self.input(wrapper, declaration, phase);
                    self.b.store(copy, value);
                }
                outputs.push((copy, lowered, self.output_address(wrapper, declaration, phase)));
                Ok(copy)
            }
            _ => Ok(self.input(wrapper, declaration, phase)),
        };
        special.unwrap_or_else(|rule| {
            self.fail(variable.name.loc, format!("a {} shader takes {rule}", stage.name()), ty.ty)
        })
    }

    fn declare_port(&mut self, wrapper: &mut Wrapper, declaration: Declaration, port: Port) -> GlobalId {
        self.unit.stage_global(self.b.cx, &mut wrapper.entry.variables, declaration, port)
    }

    fn load_global(&mut self, global: GlobalId) -> Value {
        let address = self.b.cx.global_address(global);
        self.b.load(self.b.cx.globals[global].field.ty, address)
    }

    fn input(&mut self, wrapper: &mut Wrapper, declaration: Declaration, phase: Phase) -> Value {
        let ty = declaration.ty.ty;
        if wrapper.entry.stage.has_thread_groups() {
            if let Type::Record(record) = ty {
                let fields = self.unit.slots(record);
                let member = |field: &hlslc_sema::tree::Field| {
                    let decorations = if declaration.decorations.semantic.is_some() {
                        declaration.decorations
                    } else {
                        field.decorations
                    };
                    self.input(wrapper, Declaration { name: field.name, ty: field.ty, decorations }, phase)
                };
                let members: ir::Args = fields.map(member).collect();
                let lowered = self.ir_type(ty);
                return self.b.construct(lowered, &members);
            }
            if let Some(value) = self.thread_id(declaration) {
                return value;
            }
        }
        let global = self.declare_port(wrapper, declaration, wrapper.port(AddressSpace::Input, phase));
        self.load_global(global)
    }

    fn thread_id(&mut self, declaration: Declaration) -> Option<Value> {
        let semantic = declaration.decorations.semantic?;
        let (name, index) = split_semantic(self.unit.text(semantic.symbol));
        let (intrinsic, most) = match SystemValue::from_semantic(name)? {
            SystemValue::DispatchThreadID => (Intrinsic::ThreadId, 3),
            SystemValue::GroupID => (Intrinsic::GroupId, 3),
            SystemValue::GroupThreadID => (Intrinsic::ThreadIdInGroup, 3),
            SystemValue::GroupIndex => (Intrinsic::FlattenedThreadIdInGroup, 1),
            _ => return None,
        };
        let ty = declaration.ty.ty;
        let fits = |shape: &Shape| shape.count() <= most && !ty.is_matrix() && index.unwrap_or(0) == 0;
        let Some(shape) = ty
            .shape()
            .filter(fits)
            .filter(|_| ty.scalar().is_some_and(|scalar| scalar.is_integer() && scalar.bits() <= 32))
        else {
            return Some(self.fail(
                semantic.loc,
                format!("`{name}` has no index, and at most {most} integers of at most 32 bits"),
                ty,
            ));
        };
        let lane = |axis| {
            let axis = [self.b.cx.u32(axis)];
            self.b.intrinsic(intrinsic, ir::Type::I32, &axis[..intrinsic.operands().len()])
        };
        let lanes: ir::Args = (0..shape.count()).map(lane).collect();
        let value = self.b.vector(&lanes);
        Some(self.convert(value, ty.with_scalar(hlslc_sema::scalar::Scalar::UInt), ty))
    }

    /// Where this invocation writes an output.
    fn output_address(&mut self, wrapper: &mut Wrapper, declaration: Declaration, phase: Phase) -> Value {
        let port = wrapper.port(AddressSpace::Output, phase);
        let global = self.declare_port(wrapper, declaration, port);
        let address = self.b.cx.global_address(global);
        if port.copies.is_none() {
            return address;
        }
        wrapper.output_patch.get_or_insert(global);
        let own = self.b.intrinsic(Intrinsic::OutputControlPointId, ir::Type::I32, &[]);
        self.b.element(self.b.cx.globals[global].field.ty, address, own)
    }

    fn stream(
        &mut self,
        wrapper: &mut Wrapper,
        declaration: Declaration,
        stream: &Object,
    ) -> Result<Value, &'static str> {
        let geometry = wrapper.entry.geometry.as_mut().ok_or("no streams")?;
        if !declaration.ty.modifiers.contains(Modifiers::IN | Modifiers::OUT) || geometry.streams.len() == 4 {
            return Err("up to four streams, each `inout`");
        }
        let number = geometry.streams.len() as u32;
        geometry.streams.extend(stream.kind.stream_primitive());
        let port = Port { space: AddressSpace::Output, rate: Rate::Single, copies: None, stream: number };
        let global = self.declare_port(wrapper, with_element(declaration, stream.element.ty), port);
        self.unit.streams.push(global);
        Ok(self.b.cx.u32(number))
    }

    fn patch(
        &mut self,
        wrapper: &mut Wrapper,
        declaration: Declaration,
        patch: &Object,
        phase: Phase,
    ) -> Result<Value, &'static str> {
        let (count, is_output) = (patch.constants[0], patch.kind == ObjectKind::OutputPatch);
        let earlier = match (wrapper.entry.stage, is_output) {
            _ if declaration.ty.has(Modifiers::OUT) => return Err("patches only as inputs"),
            (Stage::Hull, true) if phase == Phase::PatchConstants => wrapper.output_patch.or(wrapper.input_patch),
            (Stage::Hull, false) if phase == Phase::PatchConstants => wrapper.input_patch,
            (Stage::Hull, false) | (Stage::Domain, true) if wrapper.input_patch.is_none() => None,
            (Stage::Hull | Stage::Domain, _) => {
                return Err("one patch: an `InputPatch` for a hull shader, an `OutputPatch` for a domain shader");
            }
            (Stage::Geometry, _) if self.b.cx.target.is_spirv() => return Err("no patches in Vulkan"),
            (Stage::Geometry, false) if !std::mem::replace(&mut wrapper.has_primitive, true) => {
                wrapper.entry.geometry.iter_mut().for_each(|geometry| geometry.input_patch = Some(count));
                None
            }
            (Stage::Geometry, false) => return Err("one patch or one kind of primitive"),
            _ => return Err("no patches"),
        };
        let global = earlier.unwrap_or_else(|| {
            let port = Port { space: AddressSpace::Input, rate: Rate::Vertex, copies: Some(count), stream: 0 };
            let global = self.declare_port(wrapper, with_element(declaration, patch.element.ty), port);
            wrapper.entry.tessellation.iter_mut().for_each(|tessellation| tessellation.input_control_points = count);
            *wrapper.input_patch.insert(global)
        });
        if self.ir_type(declaration.ty.ty) != self.b.cx.globals[global].field.ty {
            return Err("the same patches in both of its functions");
        }
        Ok(self.load_global(global))
    }

    /// The declaration of an array's element, and the array's length.
    fn per_element<'d>(&self, declaration: Declaration<'d>) -> Option<(Declaration<'d>, u32)> {
        let Type::Array(array) = declaration.ty.ty else { return None };
        let array = self.unit.program.array(array);
        Some((with_element(declaration, array.element), array.length))
    }

    fn primitive(&mut self, wrapper: &mut Wrapper, declaration: Declaration) -> Result<Value, &'static str> {
        const RULE: &str = "one kind of primitive, in arrays with as many elements as it has vertices";
        let geometry = wrapper.entry.geometry.as_mut().ok_or("no primitives")?;
        let found =
            PRIMITIVES.into_iter().find(|&(modifier, ..)| declaration.ty.modifiers & Modifiers::PRIMITIVE == modifier);
        let ((_, primitive, vertices), (vertex, length)) = found.zip(self.per_element(declaration)).ok_or(RULE)?;
        let is_first = !std::mem::replace(&mut wrapper.has_primitive, true);
        if length != vertices || declaration.ty.has(Modifiers::OUT) || !is_first && geometry.input != primitive {
            return Err(RULE);
        }
        geometry.input = primitive;
        let global = self.declare_port(
            wrapper,
            vertex,
            Port { space: AddressSpace::Input, rate: Rate::Vertex, copies: Some(length), stream: 0 },
        );
        Ok(self.load_global(global))
    }

    fn mesh_argument(&mut self, wrapper: &mut Wrapper, declaration: Declaration) -> Result<Value, &'static str> {
        let mesh = wrapper.entry.mesh.as_mut().ok_or("no `vertices`, `primitives`, `indices` or `payload`")?;
        let (ty, role) = (declaration.ty, declaration.ty.modifiers & Modifiers::MESH);
        if wrapper.mesh_roles.intersects(role) {
            return Err("at most one each of `vertices`, `primitives`, `indices` and `payload`");
        }
        wrapper.mesh_roles |= role;
        if role == Modifiers::PAYLOAD {
            if ty.has(Modifiers::OUT) || !matches!(ty.ty, Type::Record(_)) {
                return Err("one `in payload`, a struct");
            }
            let payload = *mesh.payload.insert(self.unit.stage_leaf(self.b.cx, declaration, AddressSpace::Input, &[]));
            return Ok(self.load_global(payload));
        }
        let is_output = ty.has(Modifiers::OUT) && !ty.has(Modifiers::IN);
        let (element, length) = self
            .per_element(declaration)
            .filter(|_| is_output)
            .ok_or("`vertices`, `primitives` and `indices` as `out` arrays")?;
        let (count, rate) = if role == Modifiers::VERTICES {
            (&mut mesh.max_vertices, Rate::Vertex)
        } else {
            (&mut mesh.max_primitives, Rate::Primitive)
        };
        if length > MESH_OUTPUT_LIMIT {
            return Err("at most 256 vertices and 256 primitives");
        }
        if ![0, length].contains(&std::mem::replace(count, length)) {
            return Err("arrays of one length for its vertices, and of one for its primitives and indices");
        }
        let global = if role == Modifiers::INDICES {
            let corners = if mesh.topology == Primitive::Point {
                1..=3
            } else {
                mesh.topology as u32 + 1..=mesh.topology as u32 + 1
            };
            let fits = element.ty.ty.scalar() == Some(hlslc_sema::scalar::Scalar::UInt)
                && element.ty.ty.shape().is_some_and(|shape| corners.contains(&shape.count()));
            if !fits {
                return Err("one array of `indices`: `uint2` for lines, `uint3` for triangles");
            }
            *mesh.indices.insert(self.unit.stage_leaf(self.b.cx, declaration, AddressSpace::Output, &[]))
        } else {
            self.declare_port(
                wrapper,
                element,
                Port { space: AddressSpace::Output, rate, copies: Some(length), stream: 0 },
            )
        };
        Ok(self.b.cx.global_address(global))
    }
}

fn with_element(declaration: Declaration, element: Type) -> Declaration {
    Declaration { ty: Qualified { ty: element, ..declaration.ty }, ..declaration }
}
