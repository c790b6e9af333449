//! Turns loads and stores of stage variables into DXIL's operations on signature elements.

use hlslc_ir::{
    AddressSpace, Args, Block, BlockData, Builder, Context, Function, GlobalId, InstFlags, Module, Op, Predicate, Step,
    SystemValue, Terminator, Type, TypeData, Value,
};
use hlslc_source::Diagnostics;

use super::unused::remove_leftovers;
use crate::build::Build;
use crate::ops::{Declarations, DxOp};
use crate::pipeline::Backend;
use crate::signature::{Access, Interface, Point, Role};

pub fn lower_stage_variables(module: &mut Module, backend: &mut Backend) {
    let Backend { options, diagnostics, declarations, interfaces, .. } = backend;
    for entry in &module.entry_points {
        let interface = Interface::new(&module.cx, entry, options.packing, diagnostics);
        let indices = entry.mesh.as_ref().and_then(|mesh| mesh.indices);
        if !diagnostics.has_errors() && (!entry.variables.is_empty() || indices.is_some()) {
            let mut pass = StageIo { interface: &interface, indices, declarations, diagnostics, guards: Vec::new() };
            for function in entry.functions() {
                let (cx, func) = (&mut module.cx, &mut module.functions[function]);
                Builder::rewrite(cx, func, |b, value| pass.visit(b, value));
                pass.guards.drain(..).for_each(|(call, condition)| guard(func, call, condition));
                remove_leftovers(cx, func, |func, value| matches!(func[value].op, Op::Element(_)));
            }
        }
        interfaces.push(interface);
    }
}

struct StageIo<'a> {
    interface: &'a Interface,
    /// A mesh shader's output indices.
    indices: Option<GlobalId>,
    declarations: &'a mut Declarations,
    diagnostics: &'a mut Diagnostics,
    /// Stores, and the conditions that are still to be put around them.
    guards: Vec<(Value, Value)>,
}

/// A part of a stage variable.
#[derive(Clone, Copy)]
struct Cell {
    access: Access,
    row_major: bool,
    /// Or the primitive.
    vertex: Option<Value>,
    row: Value,
    column: Value,
    /// The last step took a row of a matrix whose columns are the signature's rows.
    is_transposed: bool,
}

impl Cell {
    fn step(mut self, b: &mut Builder, Step { container, index }: Step) -> Cell {
        match b.cx.types[container] {
            _ if self.access.is_arrayed && self.vertex.is_none() => self.vertex = Some(index),
            TypeData::Array(element, _) => self.row = b.scale_and_add(index, self.rows(b.cx, element), self.row),
            TypeData::Matrix { .. } if !self.row_major => (self.column, self.is_transposed) = (index, true),
            TypeData::Vector(..) if !self.is_transposed => self.column = index,
            _ => self.row = b.scale_and_add(index, 1, self.row),
        }
        self
    }

    fn part(self, b: &mut Builder, container: Type, index: u32) -> Cell {
        let index = b.u32(index);
        self.step(b, Step { container, index })
    }

    fn rows(&self, cx: &Context, ty: Type) -> u32 {
        let each = match cx.types[cx.types.without_arrays(ty)] {
            TypeData::Matrix { rows, .. } if self.row_major => rows,
            TypeData::Matrix { row, .. } => cx.types.lanes(row),
            _ => 1,
        };
        each.saturating_mul(cx.types.flat_length(ty))
    }

    /// The element, row and column operands.
    fn operands(&self, b: &mut Builder) -> Option<[Value; 3]> {
        let column = b.cx.as_u32(self.column).map(|column| b.i8(column))?;
        Some(match self.access.role {
            Role::Target => [b.cx.as_u32(self.row).map(|row| b.u32(self.access.element + row))?, b.u32(0), column],
            _ => [b.u32(self.access.element), self.row, column],
        })
    }
}

impl StageIo<'_> {
    fn visit(&mut self, b: &mut Builder, value: Value) -> Option<Value> {
        let op = Some(b.func[value].op).filter(|op| matches!(op, Op::Load | Op::Store))?;
        let (pointer, stored) = (b.func[value].args[0], b.func[value].args.get(1).copied());
        let global = b.cx.as_global(b.func.root(pointer))?;
        let path = b.func.address(pointer).path;
        if Some(global) == self.indices {
            return Some(self.emit_indices(b, &path, stored).unwrap_or_else(|| b.cx.undef(b.func[value].ty)));
        }
        let (access, zero) = (*self.interface.variables.get(&global)?, b.u32(0));
        let (row_major, space) = (b.cx.globals[global].field.row_major, b.cx.globals[global].space);
        let mut cell = Cell { access, row_major, vertex: None, row: zero, column: zero, is_transposed: false };
        for step in path {
            if let Some((index, count)) = b.cx.as_u32(step.index).zip(b.cx.types.part_count(step.container))
                && index >= count
            {
                self.diagnostics.error(b.loc, format!("index {} is out of bounds: there are {count}", index as i32));
            }
            cell = cell.step(b, step);
        }
        b.flags.set(InstFlags::PRECISE, access.is_precise && op == Op::Store);
        Some(match stored {
            Some(stored) if space == AddressSpace::Output => self.store(b, cell, stored),
            None if space == AddressSpace::Input || access.point == Point::HullPointOut => {
                self.load(b, cell, b.func[value].ty)
            }
            _ => {
                let problem = if stored.is_some() { "written: it is an input" } else { "read: it is an output" };
                self.diagnostics.error(b.loc, format!("`{}` cannot be {problem}", b.cx.globals[global].field.name));
                b.cx.undef(b.func[value].ty)
            }
        })
    }

    fn emit_indices(&mut self, b: &mut Builder, path: &[Step], stored: Option<Value>) -> Option<Value> {
        let ([primitive], Some(indices)) = (path, stored) else {
            self.diagnostics.error(b.loc, "an element of the `indices` array can only be written, and only as a whole");
            return None;
        };
        let mut operands = b.scalars(indices);
        operands.resize(3, b.u32(0));
        operands.insert(0, primitive.index);
        Some(self.declarations.call(b, DxOp::EmitIndices, Type::VOID, &operands))
    }

    fn load(&mut self, b: &mut Builder, cell: Cell, ty: Type) -> Value {
        if let Some(count) = b.cx.types.part_count(ty) {
            let mut parts = Args::new();
            for index in 0..count {
                let part = cell.part(b, ty, index);
                parts.push(self.load(b, part, b.cx.types.part(ty, index)));
            }
            return b.construct(ty, &parts);
        }
        let Some([element, row, column]) = cell.operands(b) else { return self.load_any_column(b, cell, ty) };
        if let (Role::Operation | Role::Shadow, Some(value)) = (cell.access.role, cell.access.system_value) {
            return self.load_system_value(b, value, column, ty);
        }
        let (operands, scalar) = ([element, row, column, cell.vertex.unwrap_or(b.cx.undef(Type::I32))], widened(ty));
        let loaded = match cell.access.point {
            Point::DomainIn => self.declarations.call(b, DxOp::LoadPatchConstant, scalar, &operands[..3]),
            Point::HullPointOut => self.declarations.call(b, DxOp::LoadOutputControlPoint, scalar, &operands),
            _ => self.declarations.call(b, DxOp::LoadInput, scalar, &operands),
        };
        b.resize(loaded, ty)
    }

    /// A column must be a constant, so this reads each and chooses.
    fn load_any_column(&mut self, b: &mut Builder, cell: Cell, ty: Type) -> Value {
        let table = &self.interface[cell.access.point.table()];
        let element = table.get(cell.access.element as usize).filter(|_| cell.access.role != Role::Operation);
        let mut chosen = None;
        for column in 0..element.map_or(2, |element| element.columns) {
            let column = b.u32(column);
            let (loaded, is_wanted) =
                (self.load(b, Cell { column, ..cell }, ty), b.compare(Predicate::Eq, cell.column, column));
            chosen = Some(chosen.map_or(loaded, |earlier| b.select(is_wanted, loaded, earlier)));
        }
        chosen.unwrap_or_else(|| b.cx.undef(ty))
    }

    fn load_system_value(&mut self, b: &mut Builder, value: SystemValue, column: Value, ty: Type) -> Value {
        let op = match value {
            SystemValue::DomainLocation => DxOp::DomainLocation,
            SystemValue::OutputControlPointID => DxOp::OutputControlPointID,
            SystemValue::PrimitiveID => DxOp::PrimitiveID,
            SystemValue::GSInstanceID => DxOp::GSInstanceID,
            SystemValue::SampleIndex => DxOp::SampleIndex,
            SystemValue::Coverage => DxOp::Coverage,
            SystemValue::InnerCoverage => DxOp::InnerCoverage,
            SystemValue::ViewID => DxOp::ViewID,
            SystemValue::StartVertexLocation => DxOp::StartVertexLocation,
            SystemValue::StartInstanceLocation => DxOp::StartInstanceLocation,
            // A pixel's primitive was not culled.
            _ => return b.cx.zero(ty),
        };
        let (scalar, operands) =
            if op == DxOp::DomainLocation { (Type::F32, &[column][..]) } else { (Type::I32, &[][..]) };
        if b.cx.types.is_float(ty) != b.cx.types.is_float(scalar) {
            let wanted = if scalar == Type::F32 { "made of `float`" } else { "a `uint`" };
            self.diagnostics.error(b.loc, format!("`{}` must be {wanted}", value.name()));
            return b.cx.undef(ty);
        }
        let loaded = self.declarations.call(b, op, scalar, operands);
        b.resize(loaded, ty)
    }

    /// A column must be a constant, and so must a render target, so this writes each under a condition.
    fn store_any_column(&mut self, b: &mut Builder, cell: Cell, value: Value) -> Value {
        let elements = &self.interface[cell.access.point.table()][cell.access.element as usize..];
        let is_by_column = b.cx.as_u32(cell.column).is_none();
        let siblings = elements.iter().take_while(|element| element.loc == elements[0].loc).count() as u32;

        for at in 0..if is_by_column { elements[0].columns } else { siblings } {
            let at = b.u32(at);
            let (index, fixed) = if is_by_column {
                (cell.column, Cell { column: at, ..cell })
            } else {
                (cell.row, Cell { row: at, ..cell })
            };
            let (is_wanted, inner) = (b.compare(Predicate::Eq, index, at), self.guards.len());
            let call = self.store(b, fixed, value);
            if self.guards.len() == inner {
                self.guards.push((call, is_wanted));
            } else {
                let nested: Vec<_> = self.guards[inner..].iter().map(|&(call, _)| (call, is_wanted)).collect();
                self.guards.extend(nested);
            }
        }
        value
    }

    fn store(&mut self, b: &mut Builder, cell: Cell, value: Value) -> Value {
        let ty = b.type_of(value);
        if let Some(count) = b.cx.types.part_count(ty) {
            for index in 0..count {
                let (cell, part) = (cell.part(b, ty, index), b.part(value, index));
                self.store(b, cell, part);
            }
            return value;
        }
        let Some([element, row, column]) = cell.operands(b) else { return self.store_any_column(b, cell, value) };
        let (op, count) = match cell.access.point {
            Point::PatchOut => (DxOp::StorePatchConstant, 4),
            Point::MeshVertexOut => (DxOp::StoreVertexOutput, 5),
            Point::MeshPrimitiveOut => (DxOp::StorePrimitiveOutput, 5),
            _ => (DxOp::StoreOutput, 4),
        };
        let operands = [element, row, column, b.resize(value, widened(ty)), cell.vertex.unwrap_or(row)];
        self.declarations.call(b, op, widened(ty), &operands[..count])
    }
}

/// Makes `call` run only if `condition`, which comes before it, holds.
fn guard(func: &mut Function, call: Value, condition: Value) {
    let find = |(block, data): (Block, &BlockData)| Some((block, data.insts.iter().position(|&it| it == call)?));
    let Some((before, position)) = func.blocks.iter().rev().find_map(find) else { return };
    let after = func.split_block(before, position + 1);
    let guarded = func.add_block_like(after);
    func[before].insts.pop();
    func[guarded].insts.push(call);
    func.terminate(before, Terminator::Branch(condition, [guarded, after]));
    func.terminate(guarded, Terminator::Jump(after));
}

fn widened(scalar: Type) -> Type {
    if scalar == Type::BOOL { Type::I32 } else { scalar }
}
