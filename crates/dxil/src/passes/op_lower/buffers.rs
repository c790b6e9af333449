//! Buffer loads, stores and atomics, and how scalars travel through them.

use hlslc_ir::layout::scalar_size;
use hlslc_ir::{Args, BinaryOp, Builder, CastOp, ResourceKind, Type, Value};

use super::Lowering;
use crate::build::Build;
use crate::ops::{DxOp, ResourceOp};

/// How many scalars one operation moves.
const WIDTH: usize = 4;

/// What stands for `scalar` in an operation that has no `i1` and no 64-bit overloads.
pub fn narrow_carrier(scalar: Type) -> Type {
    if matches!(scalar, Type::BOOL | Type::I64 | Type::F64) { Type::I32 } else { scalar }
}

/// The type of a read's data, and that of its status if it has one.
pub fn split_result(b: &Builder, ty: Type) -> (Type, Option<Type>) {
    match b.cx.types.as_struct(ty) {
        Some(tuple) => (tuple.fields[0].ty, tuple.fields.get(1).map(|status| status.ty)),
        None => (ty, None),
    }
}

/// The first `count` scalars of `value`, padded with undefined ones to `width`. Those that count are never undefined.
pub fn padded(b: &mut Builder, value: Value, scalar: Type, count: u32, width: usize) -> Args {
    let (mut lanes, zero) = (if b.cx.is_undef(value) { Args::new() } else { b.scalars(value) }, b.cx.zero(scalar));
    lanes.resize(count as usize, zero);
    for lane in &mut lanes {
        *lane = if b.cx.is_undef(*lane) { zero } else { b.resize(*lane, scalar) };
    }
    lanes.resize(width, b.cx.undef(scalar));
    lanes
}

impl Lowering<'_, '_> {
    pub(super) fn buffer(&mut self, b: &mut Builder, op: ResourceOp, value: Value) -> Option<Value> {
        let (ty, args) = (b.func[value].ty, b.func[value].args.clone());
        let handle = *args.first().filter(|_| args.len() == op.operand_count())?;
        let kind = self.handle_type(b, handle)?.kind;
        let none = b.cx.undef(Type::I32);
        Some(match op {
            ResourceOp::LoadRow2 | ResourceOp::LoadRow4 | ResourceOp::LoadRow8 => {
                let (scalar, row) = (split_result(b, ty).0, padded(b, args[1], Type::I32, 1, 1)[0]);
                match kind {
                    ResourceKind::TBuffer => self.load_texture_buffer_row(b, ty, handle, row),
                    _ => self.call(b, DxOp::CBufferLoadLegacy, scalar, &[handle, row]),
                }
            }
            ResourceOp::LoadTyped => {
                let index = padded(b, args[1], Type::I32, 1, 1)[0];
                self.read(b, DxOp::BufferLoad, ty, &[handle, index, none])
            }
            ResourceOp::StoreTyped | ResourceOp::StoreTexture => self.store_texel(b, kind, &args, None),
            ResourceOp::LoadRaw => self.load_raw(b, kind, ty, &args, self.used[value.index()]),
            ResourceOp::StoreRaw => self.store_raw(b, kind, &args),
            ResourceOp::Atomic | ResourceOp::CompareExchange => {
                let (before, place) = args.split_at(if op == ResourceOp::Atomic { 2 } else { 1 });
                let coordinates = match kind.coordinates() {
                    0 => raw_address(b, kind, place[0], place[1], 0).into_iter().chain([none]).collect(),
                    count => padded(b, place[0], Type::I32, count, 3),
                };
                let op = if op == ResourceOp::Atomic { DxOp::AtomicBinOp } else { DxOp::AtomicCompareExchange };
                self.call(b, op, ty, &[before, &coordinates, &place[2..]].concat())
            }
        })
    }

    /// Calls an operation that gives a texel, and makes a value of type `ty` from it.
    pub(super) fn read(&mut self, b: &mut Builder, op: DxOp, ty: Type, operands: &[Value]) -> Value {
        let scalar = b.cx.types.scalar(split_result(b, ty).0);
        let carrier = if op == DxOp::TextureGatherRaw { scalar } else { narrow_carrier(scalar) };
        let texel = self.call(b, op, carrier, operands);
        let carried: Args = (0..WIDTH as u32).map(|lane| b.part(texel, lane)).collect();
        self.finish_read(b, ty, &carried, texel)
    }

    /// The status of `texel` may only go to `CheckAccessFullyMapped`, so an `i32` status is that check, widened.
    pub(super) fn finish_read(&mut self, b: &mut Builder, ty: Type, carried: &[Value], texel: Value) -> Value {
        let (data_type, status_type) = split_result(b, ty);
        let lanes = self.unpack(b, carried, b.cx.types.scalar(data_type));
        let data = b.assemble(data_type, &mut lanes.into_iter());
        let Some(status_type) = status_type else { return data };
        let status = b.part(texel, WIDTH as u32);
        let is_mapped = self.call(b, DxOp::CheckAccessFullyMapped, Type::I32, &[status]);
        let status = b.resize(is_mapped, status_type);
        b.append(hlslc_ir::Op::Construct, ty, &[data, status])
    }

    fn unpack(&mut self, b: &mut Builder, carried: &[Value], scalar: Type) -> Args {
        if carried.first().is_none_or(|&first| b.cx.types.bits(b.type_of(first)) >= b.cx.types.bits(scalar)) {
            return carried.iter().map(|&lane| b.resize(lane, scalar)).collect();
        }
        let join = |halves: &[Value; 2]| {
            if scalar == Type::F64 {
                return self.call(b, DxOp::MakeDouble, scalar, halves);
            }
            let [low, high] = halves.map(|half| b.resize(half, scalar));
            let high = b.with_int(BinaryOp::Shl, high, 32);
            b.binary(BinaryOp::Or, low, high)
        };
        carried.as_chunks().0.iter().map(join).collect()
    }

    fn pack(&mut self, b: &mut Builder, value: Value, carrier: Type) -> Args {
        let mut carried = Args::new();
        for lane in b.scalars(value) {
            let scalar = b.type_of(lane);
            // LLVM may store what is undefined, but DXIL may not.
            let lane = if b.cx.is_undef(lane) && self.backend.options.from_llvm { b.cx.zero(scalar) } else { lane };
            match scalar {
                Type::F64 | Type::I64 if carrier == Type::I32 && b.cx.is_undef(lane) => {
                    carried.extend([b.cx.undef(carrier); 2]);
                }
                Type::F64 if carrier == Type::I32 => {
                    let halves = self.call(b, DxOp::SplitDouble, scalar, &[lane]);
                    carried.extend(b.scalars(halves));
                }
                Type::I64 if carrier == Type::I32 => {
                    let high = b.with_int(BinaryOp::LShr, lane, 32);
                    carried.extend([lane, high].map(|half| b.resize(half, carrier)));
                }
                _ => carried.push(b.resize(lane, carrier)),
            }
        }
        carried
    }

    /// A texture buffer is a typed buffer of four `uint`s.
    fn load_texture_buffer_row(&mut self, b: &mut Builder, ty: Type, handle: Value, row: Value) -> Value {
        let (scalar, none) = (split_result(b, ty).0, b.cx.undef(Type::I32));
        let texel = self.call(b, DxOp::BufferLoad, Type::I32, &[handle, row, none]);
        let words: Args = (0..WIDTH as u32).map(|lane| b.part(texel, lane)).collect();
        let as_type = if b.cx.types.is_float(scalar) { Type::F32 } else { Type::I32 };
        let lanes: Args = match scalar_size(b.cx, scalar) {
            8 => self.unpack(b, &words, scalar),
            2 => {
                let half = |lane: usize| {
                    let shifted = b.with_int(BinaryOp::LShr, words[lane / 2], lane as u64 % 2 * 16);
                    let bits = b.resize(shifted, Type::I16);
                    b.cast(CastOp::Bitcast, bits, scalar)
                };
                (0..2 * WIDTH).map(half).collect()
            }
            _ => {
                let convert = |word| {
                    let wide = b.cast(CastOp::Bitcast, word, as_type);
                    b.resize(wide, scalar)
                };
                words.into_iter().map(convert).collect()
            }
        };
        b.assemble(ty, &mut lanes.into_iter())
    }

    /// `args` are the handle, the coordinates and the texel. All four channels must be written.
    pub(super) fn store_texel(
        &mut self,
        b: &mut Builder,
        kind: ResourceKind,
        args: &[Value],
        sample: Option<Value>,
    ) -> Value {
        let carrier = narrow_carrier(b.cx.types.scalar(b.type_of(args[2])));
        let carried = self.pack(b, args[2], carrier);
        let (op, width) = match kind {
            ResourceKind::TypedBuffer => (DxOp::BufferStore, 2),
            _ if kind.is_multisampled() => (DxOp::TextureStoreSample, 3),
            _ => (DxOp::TextureStore, 3),
        };
        let mut operands = padded(b, args[1], Type::I32, kind.coordinates(), width);
        operands.insert(0, args[0]);
        let first_lane = &carried[..if b.cx.types.bits(b.type_of(args[2])) == 64 { 2 } else { 1 }];
        operands.extend(carried.iter().chain(first_lane.iter().cycle()).take(WIDTH).copied());
        operands.push(b.i8(15));
        operands.extend(kind.is_multisampled().then(|| sample.unwrap_or(b.u32(0))));
        self.call(b, op, carrier, &operands)
    }

    fn load_raw(&mut self, b: &mut Builder, kind: ResourceKind, ty: Type, args: &[Value], used: u64) -> Value {
        let data = split_result(b, ty).0;
        let raw = Raw::new(b, kind, data);
        let count = b.cx.types.lanes(data) as usize * raw.per_lane;
        let is_used = |at: &usize| used >> (at / raw.per_lane).min(62) & 1 != 0;
        let mut carried = Args::from_elem(b.cx.undef(raw.carrier), count);
        let mut texel = None;
        for start in (0..count).step_by(WIDTH) {
            let is_last_chance = texel.is_none() && start + WIDTH >= count;
            let last_used = (start..count.min(start + WIDTH)).rfind(is_used);
            let Some(last) = last_used.or(is_last_chance.then_some(start)) else { continue };
            let mut operands = raw.operands(b, args, start);
            let op = if raw.has_own_operations {
                operands.extend([b.i8((2 << (last - start)) - 1), b.u32(raw.alignment)]);
                DxOp::RawBufferLoad
            } else {
                DxOp::BufferLoad
            };
            let loaded = *texel.insert(self.call(b, op, raw.carrier, &operands));
            (start..=last).for_each(|at| carried[at] = b.part(loaded, (at - start) as u32));
        }
        self.finish_read(b, ty, &carried, texel.unwrap_or(args[0]))
    }

    fn store_raw(&mut self, b: &mut Builder, kind: ResourceKind, args: &[Value]) -> Value {
        let raw = Raw::new(b, kind, b.type_of(args[3]));
        for (chunk, carried) in self.pack(b, args[3], raw.carrier).chunks(WIDTH).enumerate() {
            let mut operands = raw.operands(b, args, chunk * WIDTH);
            operands.extend(carried.iter().copied().chain([b.cx.undef(raw.carrier); WIDTH]).take(WIDTH));
            operands.push(b.i8((1 << carried.len()) - 1));
            operands.extend(raw.has_own_operations.then(|| b.u32(raw.alignment)));
            self.call(
                b,
                if raw.has_own_operations { DxOp::RawBufferStore } else { DxOp::BufferStore },
                raw.carrier,
                &operands,
            );
        }
        args[3]
    }
}

/// How a scalar or vector moves to or from a raw or structured buffer.
struct Raw {
    kind: ResourceKind,
    carrier: Type,
    /// How many carriers make one lane.
    per_lane: usize,
    alignment: u32,
    /// Before shader model 6.2 the operations of typed buffers serve.
    has_own_operations: bool,
}

impl Raw {
    fn new(b: &Builder, kind: ResourceKind, ty: Type) -> Raw {
        let (scalar, model) = (b.cx.types.scalar(ty), b.cx.target.model.0);
        let carrier = if model >= 3 && scalar != Type::BOOL { scalar } else { narrow_carrier(scalar) };
        let size = scalar_size(b.cx, scalar);
        let alignment = if kind == ResourceKind::RawBuffer { size.min(4) } else { size };
        let per_lane = (size / scalar_size(b.cx, carrier)) as usize;
        Raw { kind, carrier, per_lane, alignment, has_own_operations: model >= 2 }
    }

    /// The handle and the address of the nth carrier.
    fn operands(&self, b: &mut Builder, args: &[Value], first: usize) -> Args {
        let skipped = first as u32 * scalar_size(b.cx, self.carrier);
        let [index, offset] = raw_address(b, self.kind, args[1], args[2], skipped);
        Args::from_slice(&[args[0], index, offset])
    }
}

fn raw_address(b: &mut Builder, kind: ResourceKind, index: Value, offset: Value, skipped: u32) -> [Value; 2] {
    let [index, offset] = [index, offset].map(|operand| padded(b, operand, Type::I32, 1, 1)[0]);
    let skipped = b.u32(skipped);
    let offset = b.scale_and_add(skipped, 1, offset);
    match kind {
        ResourceKind::RawBuffer => [b.scale_and_add(offset, 1, index), b.cx.undef(Type::I32)],
        _ => [index, offset],
    }
}
