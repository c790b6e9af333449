//! Moves the accesses to a stage variable onto the Vulkan variable that stands for it.

use hlslc_ir::{
    AddressSpace, Args, BinaryOp, Builder, CastOp, Context, Function, GlobalId, Intrinsic, Op, Predicate, Stage, Type,
    TypeData, Types, Value,
};
use hlslc_source::Diagnostics;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy)]
pub struct Mapping {
    pub target: GlobalId,
    /// Both have an outermost array of vertices or primitives.
    pub is_arrayed: bool,
    /// Where the shapes differ: the place of the source's first scalar in the target's array or vector.
    pub first_scalar: Option<u32>,
    pub adjustment: Adjustment,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Adjustment {
    None,
    NegateY,
    ReciprocalW,
    /// The value counts from that of another input.
    Subtract(GlobalId),
    /// The target has a value for each vertex of the triangle.
    FirstVertex,
    /// The value changes when the pixel is discarded.
    AskIfHelper,
}

pub fn scalar_count(types: &Types, ty: Type) -> u32 {
    types
        .part_count(ty)
        .filter(|&count| count > 0)
        .map_or(1, |count| count.saturating_mul(scalar_count(types, types.part(ty, 0))))
}

pub fn without_bools(types: &mut Types, ty: Type) -> Type {
    let data = match types[ty] {
        TypeData::Int(1) => return Type::I32,
        TypeData::Vector(lane, lanes) => TypeData::Vector(without_bools(types, lane), lanes),
        TypeData::Matrix { row, rows } => TypeData::Matrix { row: without_bools(types, row), rows },
        TypeData::Array(element, length) => TypeData::Array(without_bools(types, element), length),
        _ => return ty,
    };
    types.intern(data)
}

/// The inputs that `GetAttributeAtVertex` is given.
pub fn inputs_read_per_vertex(cx: &Context, func: &Function, stage: Stage) -> Vec<GlobalId> {
    if stage != Stage::Pixel {
        return Vec::new();
    }
    let asks = |&value: &Value| func[value].op == Op::Intrinsic(Intrinsic::AttributeAtVertex);
    let mut pending: Vec<_> = func.placed_insts().filter(asks).map(|value| func[value].args[0]).collect();
    let mut inputs = Vec::new();
    while let Some(value) = pending.pop() {
        match func.inst(value).map(|inst| (inst.op, &inst.args)) {
            Some((Op::Load, args)) => inputs.extend(cx.as_global(func.root(args[0]))),
            Some((Op::Construct, args)) => pending.extend(args),
            Some((Op::Extract | Op::Cast(_) | Op::Compare(_), args)) => pending.push(args[0]),
            _ => {}
        }
    }
    inputs
}

/// `SPV_EXT_mesh_shader` forbids it, as DXIL does.
pub fn refuse_reads_of_outputs(cx: &Context, func: &Function, diagnostics: &mut Diagnostics) {
    for load in func.placed_insts().map(|value| &func[value]).filter(|inst| inst.op == Op::Load) {
        if cx.as_global(func.root(load.args[0])).is_some_and(|id| cx.globals[id].space == AddressSpace::Output) {
            diagnostics.error(load.loc, "a mesh shader cannot read its outputs; keep the value in a variable");
        }
    }
}

/// Also gives the evaluating intrinsics the address of their input in place of its value.
pub fn rewrite(
    cx: &mut Context,
    func: &mut Function,
    mappings: &FxHashMap<GlobalId, Mapping>,
    diagnostics: &mut Diagnostics,
) {
    use Intrinsic::{AttributeAtVertex, EvaluateAtSample, EvaluateCentroid, EvaluateSnapped};
    if !cx.globals.values().any(|global| matches!(global.space, AddressSpace::Input | AddressSpace::Output)) {
        return;
    }
    Builder::rewrite(cx, func, |b, value| match b.func[value].op {
        Op::Load | Op::Store => {
            let mapping = mappings.get(&b.cx.as_global(b.func.root(b.func[value].args[0]))?)?;
            Some(access(b, value, *mapping))
        }
        Op::Intrinsic(intrinsic @ (EvaluateCentroid | EvaluateAtSample | EvaluateSnapped | AttributeAtVertex)) => {
            let args = b.func[value].args.clone();
            let result = evaluate(b, intrinsic, args[0], args.get(1).copied());
            if result.is_none() {
                diagnostics.error(
                    b.loc,
                    "only a pixel shader's input itself can be evaluated again, not a value computed from it",
                );
            }
            result
        }
        _ => None,
    });
}

/// A place in the target.
#[derive(Clone, Copy)]
struct Cursor {
    pointer: Value,
    ty: Type,
}

impl Cursor {
    fn step(self, b: &mut Builder, index: Value) -> Cursor {
        Cursor { pointer: b.element(self.ty, self.pointer, index), ty: b.cx.types.part(self.ty, 0) }
    }
}

fn access(b: &mut Builder, inst: Value, mapping: Mapping) -> Value {
    let (address, stored) = (b.func.address(b.func[inst].args[0]), b.func[inst].args.get(1).copied());
    let ty = b.type_of(stored.unwrap_or(inst));
    let mut cursor = Cursor { pointer: b.cx.global_address(mapping.target), ty: b.cx.globals[mapping.target].field.ty };
    if mapping.adjustment == Adjustment::FirstVertex {
        let first = b.cx.u32(0);
        cursor = cursor.step(b, first);
    }
    let shared_steps =
        if mapping.first_scalar.is_some() { usize::from(mapping.is_arrayed) } else { address.path.len() };
    let (shared, own) = address.path.split_at(shared_steps.min(address.path.len()));
    cursor = shared.iter().fold(cursor, |cursor, step| cursor.step(b, step.index));
    let position = mapping.first_scalar.map(|first| {
        own.iter().fold(b.cx.u32(first), |sum, step| advance(b, sum, step.index, b.cx.types.part(step.container, 0)))
    });
    let lane = address.path.last().filter(|step| b.cx.types.lanes(step.container) > 1).map(|step| step.index);
    match stored {
        Some(stored) => {
            let adjusted = adjust(b, stored, lane, mapping.adjustment);
            store(b, cursor, position, adjusted);
            adjusted
        }
        None if mapping.adjustment == Adjustment::AskIfHelper => {
            let is_helper = b.intrinsic(Intrinsic::IsHelperLane, Type::BOOL, &[]);
            convert(b, is_helper, ty)
        }
        None => {
            let loaded = load(b, cursor, position, ty);
            adjust(b, loaded, lane, mapping.adjustment)
        }
    }
}

/// `position`, past `count` values of type `ty`.
fn advance(b: &mut Builder, position: Value, count: Value, ty: Type) -> Value {
    let size = b.cx.u32(scalar_count(&b.cx.types, ty));
    let distance = b.binary(BinaryOp::Mul, count, size);
    b.binary(BinaryOp::Add, position, distance)
}

fn scalar_at(b: &mut Builder, cursor: Cursor, position: Option<Value>) -> Cursor {
    position.filter(|_| b.cx.types.part_count(cursor.ty).is_some()).map_or(cursor, |index| cursor.step(b, index))
}

fn load(b: &mut Builder, cursor: Cursor, position: Option<Value>, ty: Type) -> Value {
    let Some((position, count)) = position.zip(b.cx.types.part_count(ty)) else {
        let cursor = scalar_at(b, cursor, position);
        let loaded = b.load(cursor.ty, cursor.pointer);
        return convert(b, loaded, ty);
    };
    let part = b.cx.types.part(ty, 0);
    let load_part = |index| {
        let index = b.cx.u32(index);
        let position = advance(b, position, index, part);
        load(b, cursor, Some(position), part)
    };
    let parts: Args = (0..count).map(load_part).collect();
    b.construct(ty, &parts)
}

fn store(b: &mut Builder, cursor: Cursor, position: Option<Value>, value: Value) {
    let Some(position) = position.filter(|_| b.cx.types.part_count(b.type_of(value)).is_some()) else {
        let cursor = scalar_at(b, cursor, position);
        let converted = convert(b, value, cursor.ty);
        b.store(cursor.pointer, converted);
        return;
    };
    for (index, part) in (0..).zip(b.parts(value)) {
        let index = b.cx.u32(index);
        let position = advance(b, position, index, b.type_of(part));
        store(b, cursor, Some(position), part);
    }
}

/// To a type of the same shape.
fn convert(b: &mut Builder, value: Value, to: Type) -> Value {
    let from = b.type_of(value);
    if from == to {
        return value;
    }
    if matches!(b.cx.types[to], TypeData::Matrix { .. } | TypeData::Array(..)) {
        let part = b.cx.types.part(to, 0);
        let parts: Args = b.parts(value).into_iter().map(|value| convert(b, value, part)).collect();
        return b.construct(to, &parts);
    }
    let (types, scalar) = (&b.cx.types, b.cx.types.scalar(to));
    let widens = types.bits(to) > types.bits(from);
    let op = match (types.is_float(from), types.is_float(to)) {
        (is_float, _) if scalar == Type::BOOL => {
            let zero = b.cx.zero(from);
            return b.compare(if is_float { Predicate::FUne } else { Predicate::Ne }, value, zero);
        }
        (true, true) if widens => CastOp::FpExt,
        (true, true) => CastOp::FpTrunc,
        (true, false) => CastOp::FpToUi,
        (false, true) => CastOp::UiToFp,
        (false, false) if widens => CastOp::ZExt,
        (false, false) => CastOp::Trunc,
    };
    b.cast(op, value, scalar)
}

/// `lane` says which component of its vector a scalar is.
fn adjust(b: &mut Builder, value: Value, lane: Option<Value>, adjustment: Adjustment) -> Value {
    let ty = b.type_of(value);
    let (wanted, change): (u32, fn(&mut Builder, Value) -> Value) = match adjustment {
        Adjustment::NegateY => (1, |b, y| b.emit(Op::FNeg, b.type_of(y), &[y])),
        Adjustment::ReciprocalW => (3, |b, w| {
            let one = b.cx.float(b.type_of(w), 1.0);
            b.binary(BinaryOp::FDiv, one, w)
        }),
        Adjustment::Subtract(base) if ty == Type::I32 => {
            let address = b.cx.global_address(base);
            let base = b.load(Type::I32, address);
            return b.binary(BinaryOp::Sub, value, base);
        }
        _ => return value,
    };
    match lane {
        _ if !b.cx.types.is_float(ty) => value,
        Some(lane) => {
            let (wanted, changed) = (b.cx.u32(wanted), change(b, value));
            let is_wanted = b.compare(Predicate::Eq, lane, wanted);
            b.select(is_wanted, changed, value)
        }
        None if b.cx.types.lanes(ty) > wanted => {
            let mut lanes = b.parts(value);
            lanes[wanted as usize] = change(b, lanes[wanted as usize]);
            b.construct(ty, &lanes)
        }
        None => value,
    }
}

/// Repeats the way from an input to `value`, with `intrinsic` in place of each load.
fn evaluate(b: &mut Builder, intrinsic: Intrinsic, value: Value, operand: Option<Value>) -> Option<Value> {
    let Some(inst) = b.func.inst(value) else { return Some(value) };
    let (op, ty, mut args) = (inst.op, inst.ty, inst.args.clone());
    match op {
        Op::Load => return evaluate_at(b, intrinsic, args[0], ty, operand),
        Op::Construct => {
            args = args.into_iter().map(|part| evaluate(b, intrinsic, part, operand)).collect::<Option<_>>()?
        }
        Op::Extract | Op::Cast(_) | Op::Compare(_) => args[0] = evaluate(b, intrinsic, args[0], operand)?,
        _ => return None,
    }
    Some(b.emit(op, ty, &args))
}

fn evaluate_at(
    b: &mut Builder,
    intrinsic: Intrinsic,
    pointer: Value,
    ty: Type,
    operand: Option<Value>,
) -> Option<Value> {
    let address = b.func.address(pointer);
    b.cx.as_global(address.root).filter(|&global| b.cx.globals[global].space == AddressSpace::Input)?;
    if intrinsic == Intrinsic::AttributeAtVertex {
        let (first, rest) = address.path.split_first()?;
        let vertex = b.element(first.container, address.root, operand?);
        let pointer = rest.iter().fold(vertex, |pointer, step| b.element(step.container, pointer, step.index));
        return Some(b.load(ty, pointer));
    }
    if !b.cx.types.is_float(ty) {
        // Integers are never interpolated.
        return Some(b.load(ty, pointer));
    }
    if let TypeData::Matrix { row, rows } = b.cx.types[ty] {
        let evaluate_row = |index| {
            let index = b.cx.u32(index);
            let pointer = b.element(ty, pointer, index);
            evaluate_at(b, intrinsic, pointer, row, operand)
        };
        let rows = (0..rows).map(evaluate_row).collect::<Option<Args>>()?;
        return Some(b.construct(ty, &rows));
    }
    let args: Args = std::iter::once(pointer).chain(operand).collect();
    Some(b.append(Op::Intrinsic(intrinsic), ty, &args))
}
