//! Gives each access an address of its own type. One that cuts across the memory's types is done in pieces.

use hlslc_ir::{
    Args, BinaryOp, Builder, Context, Function, Intrinsic, Op, Passing, Predicate, ResourceKind, Type, Value,
};
use rustc_hash::FxHashMap;

use super::paths::{Found, Place, descend, is_same, part_at, sum};
use super::{Draft, Memory, Raw};
use crate::integers::{from_bits, integer_type, low_bits, move_bits, to_bits};
use crate::shapes::{Parts, Shape, ShapeId};
use crate::{Result, check_size, error, error_with_help};

pub fn type_accesses(cx: &mut Context, func: &mut Function, draft: &Draft, memory: &mut Memory) -> Result<()> {
    let params = infer_parameters(cx, func, draft, memory);
    let word = memory.shapes.push(Shape::leaf(Type::I32, 4, 32));
    let mut result = Ok(());
    Builder::rewrite(cx, func, |b, value| {
        let mut accessor = Accessor { b, draft, memory, params: &params, word, texel: None };
        if result.is_err() {
            return None;
        }
        accessor.rewrite(value).unwrap_or_else(|error| {
            result = Err(error);
            None
        })
    });
    result?;
    remove_offsets(func)
}

/// A pointer parameter points to the largest thing that is accessed through it, or to an array of them.
fn infer_parameters(
    cx: &mut Context,
    func: &mut Function,
    draft: &Draft,
    memory: &mut Memory,
) -> FxHashMap<Value, ShapeId> {
    let mut found: FxHashMap<Value, (ShapeId, i64, bool)> = FxHashMap::default();
    for value in func.placed_insts() {
        if let (Some(&Raw::Typed(shape)), Some(&pointer)) = (draft.raw.get(&value), func[value].args.first()) {
            let place = Place::of(cx, func, pointer);
            if place.root.is_const() || place.root.index() >= func.params.len() {
                continue;
            }
            let (largest, end, is_indexed) = found.entry(place.root).or_insert((shape, 0, false));
            *largest = std::cmp::max_by_key(shape, *largest, |&shape| memory.shapes[shape].size);
            *end = (*end).max(place.offset + i64::from(memory.shapes[shape].size));
            *is_indexed |= !place.terms.is_empty();
        }
    }
    let mut params = FxHashMap::default();
    for param in (0..func.params.len()).map(Value::from_inst) {
        let Some(&(mut shape, end, is_indexed)) = found.get(&param) else { continue };
        let Shape { ty, size: stride, .. } = memory.shapes[shape];
        if is_indexed || end > stride.into() {
            let count = if is_indexed { 0 } else { (end as u32).div_ceil(stride.max(1)) };
            let parts = Parts::Sequence { element: shape, stride, count };
            shape = memory.shapes.push(Shape { parts, ..Shape::leaf(cx.types.array(ty, count), count * stride, 0) });
        }
        let declared = &mut func.params[param.index()];
        (declared.passing, declared.field.ty) = (Passing::Reference, memory.shapes[shape].ty);
        params.insert(param, shape);
    }
    params
}

/// Removes the byte offsets, and the resource pointers that only they used.
fn remove_offsets(func: &mut Function) -> Result<()> {
    let mut is_used = vec![false; func.insts.len()];
    let operands = func
        .placed_insts()
        .filter(|&value| !matches!(func[value].op, Op::Offset(_)))
        .flat_map(|value| func[value].args.clone());
    for used in operands.chain(func.blocks.values().filter_map(|block| block.terminator.operand())) {
        match func.inst(used) {
            Some(inst) if matches!(inst.op, Op::Offset(_)) => {
                return error(inst.loc, "this address escapes from the function");
            }
            Some(_) => is_used[used.index()] = true,
            None => {}
        }
    }
    let Function { blocks, insts, .. } = func;
    let is_kept = |value: &Value| match insts[value.index()].op {
        Op::Offset(_) | Op::Intrinsic(Intrinsic::ResourcePointer | Intrinsic::BasePointer) => is_used[value.index()],
        _ => true,
    };
    blocks.values_mut().for_each(|block| block.insts.retain(is_kept));
    Ok(())
}

/// Whether an access of `count` bytes of `leaf` needs no conversion.
fn is_whole(leaf: &Shape, accessed: &Shape, count: u32) -> bool {
    leaf.bits == 0 || (is_same(leaf, accessed) && count == accessed.width())
}

#[derive(Clone, Copy)]
enum Root {
    Typed(ShapeId),
    /// It is only read and written whole.
    Texel(ShapeId),
    /// A raw buffer, which has whatever type it is accessed with.
    Bytes {
        handle: Value,
        start: Value,
    },
}

struct Accessor<'a, 'b> {
    b: &'a mut Builder<'b>,
    draft: &'a Draft,
    memory: &'a Memory,
    params: &'a FxHashMap<Value, ShapeId>,
    word: ShapeId,
    /// The address and the value of the texel whose lanes are being accessed.
    texel: Option<(Value, Value)>,
}

impl<'a> Accessor<'a, '_> {
    fn shape(&self, id: ShapeId) -> &'a Shape {
        &self.memory.shapes[id]
    }

    fn place(&self, pointer: Value) -> Place {
        Place::of(self.b.cx, self.b.func, pointer)
    }

    /// Gives the instruction's replacement, if it needs one.
    fn rewrite(&mut self, value: Value) -> Result<Option<Value>> {
        let (op, args) = (self.b.func[value].op, self.b.func[value].args.clone());
        match (op, self.draft.raw.get(&value)) {
            (Op::Offset(_) | Op::Alloca(_), _) => return Ok(None),
            (Op::Compare(predicate), _) if self.b.cx.types.is_pointer(self.b.type_of(args[0])) => {
                return self.compare(predicate, [self.place(args[0]), self.place(args[1])]).map(Some);
            }
            (_, Some(&Raw::Typed(shape))) => {
                let place = self.place(args[0]);
                if let Some(pointer) = self.whole(&place, shape, matches!(op, Op::Load | Op::Store))? {
                    self.b.func[value].args[0] = pointer;
                    return Ok(None);
                }
                match op {
                    Op::Load => return self.load(&place, shape).map(Some),
                    Op::Store => self.store(&place, shape, args[1])?,
                    _ => return error(self.b.loc, "an atomic must be on one whole 32-bit or 64-bit number"),
                }
            }
            (_, Some(&Raw::Copy(length))) => self.copy(&self.place(args[0]), &self.place(args[1]), length)?,
            (_, Some(&Raw::Fill(length))) => self.fill(&self.place(args[0]), args[1], length)?,
            _ => return self.pointer_operands(value).map(|()| None),
        }
        self.finish_texel();
        Ok(Some(self.b.cx.undef(Type::VOID)))
    }

    /// Loops over arrays, such as those that call constructors, end on a comparison of addresses.
    fn compare(&mut self, predicate: Predicate, places: [Place; 2]) -> Result<Value> {
        if places[0].root != places[1].root || predicate.name().starts_with('f') {
            return error(self.b.loc, "only addresses in one variable can be compared");
        }
        let [x, y] = places.map(|place| sum(self.b, place.offset, &place.terms, 1));
        Ok(self.b.compare(predicate, x, y))
    }

    fn pointer_operands(&mut self, value: Value) -> Result<()> {
        for position in 0..self.b.func[value].args.len() {
            let pointer = self.b.func[value].args[position];
            if self.b.func.inst(pointer).is_some_and(|inst| matches!(inst.op, Op::Offset(_))) {
                match self.find(&self.place(pointer), None)? {
                    Some((pointer, _, 0)) => self.b.func[value].args[position] = pointer,
                    _ => return error(self.b.loc, "the address is not that of a variable, an element or a member"),
                }
            }
        }
        Ok(())
    }

    fn root(&self, root: Value) -> Result<Root> {
        let (cx, func) = (&*self.b.cx, &*self.b.func);
        let variable = if let Some(&Raw::Typed(shape)) = self.draft.raw.get(&root) { Some(shape) } else { None };
        let known = match func.inst(root).map(|inst| (inst.op, &inst.args[..])) {
            None => cx.as_global(root).map(|global| Root::Typed(self.memory.globals[&global])),
            Some((Op::Alloca(_), _)) => variable.map(Root::Typed),
            Some((Op::Param(_), _)) => self.params.get(&root).copied().map(Root::Typed),
            Some((Op::Intrinsic(Intrinsic::ResourcePointer | Intrinsic::BasePointer), args)) => {
                let ty = func.type_of(cx, args[0]);
                let contents = self.memory.elements.get(&ty).copied().unwrap_or(self.word);
                cx.types.as_handle(ty).map(|handle| match (handle.kind, args) {
                    (ResourceKind::RawBuffer, &[handle, start]) if func.type_of(cx, start) == Type::I32 => {
                        Root::Bytes { handle, start }
                    }
                    (kind, _) if kind.dimensions() > 0 => Root::Texel(contents),
                    _ => Root::Typed(contents),
                })
            }
            _ => None,
        };
        let help = "a shader's pointers cannot be null, or be kept in arrays, structs or globals";
        known.map_or_else(
            || error_with_help(self.b.loc, "cannot tell which variable or resource this points into", help),
            Ok,
        )
    }

    /// The address and shape of what lies at `place`, and how far into it that is. `None` for padding.
    fn find(&mut self, place: &Place, wanted: Option<ShapeId>) -> Result<Option<(Value, ShapeId, u32)>> {
        check_size(self.b.func, self.b.loc)?;
        let wanted_shape = wanted.map(|id| self.shape(id));
        let shape = match self.root(place.root)? {
            Root::Typed(shape) | Root::Texel(shape) => shape,
            Root::Bytes { handle, start } => {
                let Some(shape) =
                    wanted.filter(|_| wanted_shape.is_some_and(|shape| shape.bits == self.b.cx.types.bits(shape.ty)))
                else {
                    return error(self.b.loc, "a raw buffer can only be accessed in numbers of 16, 32 or 64 bits");
                };
                if place.offset == 0 && place.terms.is_empty() {
                    return Ok(Some((place.root, shape, 0)));
                }
                let offset = sum(self.b, place.offset, &place.terms, 1);
                let byte = self.b.binary(BinaryOp::Add, start, offset);
                return Ok(Some((
                    self.b.intrinsic(Intrinsic::ResourcePointer, self.b.type_of(place.root), &[handle, byte]),
                    shape,
                    0,
                )));
            }
        };
        match descend(self.b, &self.memory.shapes, shape, place, wanted_shape) {
            Found::Part(part) => Ok(Some(part)),
            Found::Nothing => Ok(None),
            Found::Unknown => error(
                self.b.loc,
                "this address is not supported: it has a dynamic offset that is no index into an array",
            ),
        }
    }

    /// The address for an access that needs no pieces. An atomic may have any type of the right width.
    fn whole(&mut self, place: &Place, wanted: ShapeId, needs_type: bool) -> Result<Option<Value>> {
        let (root, shape) = (self.root(place.root)?, self.shape(wanted));
        if matches!(root, Root::Bytes { .. }) && self.b.cx.types.is_aggregate(shape.ty) {
            return Ok(None);
        }
        let mark = self.b.func[self.b.block].insts.len();
        if let Some((pointer, found, 0)) = self.find(place, Some(wanted))? {
            let is_lane = matches!(root, Root::Texel(_)) && pointer != place.root;
            let found = self.shape(found);
            if if needs_type { is_same(found, shape) && !is_lane } else { found.bits == shape.bits } {
                return Ok(Some(pointer));
            }
        }
        self.b.func[self.b.block].insts.truncate(mark);
        Ok(None)
    }

    fn load(&mut self, place: &Place, wanted: ShapeId) -> Result<Value> {
        let shape = self.shape(wanted);
        if let Some(pointer) = self.whole(place, wanted, true)? {
            return Ok(self.b.load(shape.ty, pointer));
        }
        if shape.parts != Parts::None {
            let load_part = |(offset, part)| self.load(&place.plus(offset), part);
            let parts = shape.part_list().into_iter().map(load_part).collect::<Result<Args>>()?;
            return Ok(self.b.construct(shape.ty, &parts));
        }
        let (mut gathered, mut done) = (None, 0);
        while done < shape.width() {
            let Some((pointer, leaf, skipped, count)) = self.piece(place, wanted, done)? else {
                done += 1;
                continue;
            };
            let value = self.read(place, pointer, leaf);
            if is_whole(leaf, shape, count) {
                return Ok(value);
            }
            let integer = integer_type(self.b, self.b.cx.types.bits(shape.ty));
            let piece = move_bits(self.b, value, 8 * skipped, 8 * count, integer, 8 * done);
            gathered = Some(gathered.map_or(piece, |low| self.b.binary(BinaryOp::Or, low, piece)));
            done += count;
        }
        Ok(match gathered {
            Some(bits) => from_bits(self.b, bits, shape.ty, shape.bits),
            None => self.b.cx.undef(shape.ty),
        })
    }

    fn store(&mut self, place: &Place, wanted: ShapeId, value: Value) -> Result<()> {
        let shape = self.shape(wanted);
        if let Some(pointer) = self.whole(place, wanted, true)? {
            self.b.store(pointer, value);
            return Ok(());
        }
        if shape.parts != Parts::None {
            return shape.part_list().into_iter().zip(0..).try_for_each(|((offset, part), index)| {
                let value = self.b.extract(value, index);
                self.store(&place.plus(offset), part, value)
            });
        }
        let mut done = 0;
        while done < shape.width() {
            let Some((pointer, leaf, skipped, count)) = self.piece(place, wanted, done)? else {
                done += 1;
                continue;
            };
            let mut new = value;
            if !is_whole(leaf, shape, count) {
                let integer = integer_type(self.b, self.b.cx.types.bits(leaf.ty));
                new = move_bits(self.b, value, 8 * done, 8 * count, integer, 8 * skipped);
                if count < leaf.width() {
                    let old = self.read(place, pointer, leaf);
                    let old = to_bits(self.b, old);
                    let rest = self.b.with_int(BinaryOp::And, old, !(low_bits(8 * count) << (8 * skipped)));
                    new = self.b.binary(BinaryOp::Or, rest, new);
                }
                new = from_bits(self.b, new, leaf.ty, leaf.bits);
            }
            self.write(place, pointer, new);
            done += count;
        }
        Ok(())
    }

    /// The leaf under byte `done` of a scalar access, how many of its bytes come before, and how many are accessed.
    fn piece(&mut self, place: &Place, wanted: ShapeId, done: u32) -> Result<Option<(Value, &'a Shape, u32, u32)>> {
        let Some((pointer, leaf, skipped)) = self.find(&place.plus(done), Some(wanted))? else { return Ok(None) };
        let (leaf, shape, types) = (self.shape(leaf), self.shape(wanted), &self.b.cx.types);
        // LLVM's optimiser copies a handle as an integer of its size. Any other use of that fails verification.
        let copies_handle =
            types.as_handle(leaf.ty).is_some() && (skipped, done, leaf.width()) == (0, 0, shape.width());
        if (leaf.bits == 0 || shape.bits == 0) && !copies_handle {
            return error(self.b.loc, "a handle or a pointer cannot be accessed as another type");
        }
        Ok(Some((pointer, leaf, skipped, (leaf.width() - skipped).min(shape.width() - done))))
    }

    /// The texel and the index, if `pointer` is the address of one of its lanes.
    fn lane(&mut self, place: &Place, pointer: Value) -> Option<(Value, Value)> {
        let Ok(Root::Texel(shape)) = self.root(place.root) else { return None };
        let (ty, index) =
            (self.shape(shape).ty, *self.b.func.inst(pointer).filter(|_| pointer != place.root)?.args.get(1)?);
        self.b.func[self.b.block].insts.retain(|&value| value != pointer);
        if self.texel.is_none_or(|(root, _)| root != place.root) {
            self.texel = Some((place.root, self.b.load(ty, place.root)));
        }
        self.texel.map(|(_, texel)| (texel, index))
    }

    fn read(&mut self, place: &Place, pointer: Value, leaf: &Shape) -> Value {
        match self.lane(place, pointer) {
            Some((texel, index)) => self.b.extract_dynamic(texel, index),
            None => self.b.load(leaf.ty, pointer),
        }
    }

    fn write(&mut self, place: &Place, pointer: Value, value: Value) {
        match self.lane(place, pointer) {
            Some((texel, index)) => {
                self.texel =
                    Some((place.root, self.b.append(Op::Insert, self.b.type_of(texel), &[texel, value, index])))
            }
            None => drop(self.b.store(pointer, value)),
        }
    }

    fn finish_texel(&mut self) {
        if let Some((pointer, texel)) =
            self.texel.take().filter(|&(_, texel)| self.b.func.operands_of::<3>(texel, Op::Insert).is_some())
        {
            self.b.store(pointer, texel);
        }
    }

    /// The largest parts that make up `length` bytes at `place`, by their offsets from it.
    fn parts_at(&self, place: &Place, length: u32) -> Result<Vec<(u32, ShapeId)>> {
        let root = match self.root(place.root)? {
            Root::Typed(root) | Root::Texel(root) => root,
            Root::Bytes { .. } => self.word,
        };
        let (mut parts, mut done) = (Vec::new(), 0);
        while done < length {
            match part_at(&self.memory.shapes, root, place.offset + i64::from(done), length - done) {
                Found::Nothing => done += 1,
                Found::Unknown => return error(self.b.loc, "copying or filling part of a number is not supported"),
                Found::Part((part, size)) => {
                    parts.push((done, part));
                    done += size;
                }
            }
        }
        Ok(parts)
    }

    fn copy(&mut self, to: &Place, from: &Place, length: u32) -> Result<()> {
        let parts = self.parts_at(if matches!(self.root(to.root)?, Root::Bytes { .. }) { from } else { to }, length)?;
        // Every load comes first, since the two may overlap.
        let values =
            parts.iter().map(|&(offset, part)| self.load(&from.plus(offset), part)).collect::<Result<Args>>()?;
        parts.into_iter().zip(values).try_for_each(|((offset, part), value)| self.store(&to.plus(offset), part, value))
    }

    fn fill(&mut self, to: &Place, byte: Value, length: u32) -> Result<()> {
        self.parts_at(to, length)?.into_iter().try_for_each(|(offset, part)| {
            let value = self.repeated(byte, part)?;
            self.store(&to.plus(offset), part, value)
        })
    }

    fn repeated(&mut self, byte: Value, id: ShapeId) -> Result<Value> {
        check_size(self.b.func, self.b.loc)?;
        let shape = self.shape(id);
        Ok(match shape.parts {
            _ if self.b.cx.is_zero(byte) => self.b.cx.zero(shape.ty),
            Parts::None | Parts::Padding if shape.bits == 0 => self.b.cx.undef(shape.ty),
            Parts::None => {
                let wide = from_bits(self.b, byte, if shape.bits > 32 { Type::I64 } else { Type::I32 }, 8);
                let bytes = self.b.with_int(BinaryOp::Mul, wide, u64::MAX / 0xFF);
                from_bits(self.b, bytes, shape.ty, shape.bits)
            }
            _ => {
                let parts = shape
                    .part_list()
                    .into_iter()
                    .map(|(_, part)| self.repeated(byte, part))
                    .collect::<Result<Args>>()?;
                self.b.construct(shape.ty, &parts)
            }
        })
    }
}
