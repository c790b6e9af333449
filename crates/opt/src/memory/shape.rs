//! How finely each local variable is split, and which of its pieces stay in memory.

use std::ops::Range;

use hlslc_ir::{Address, Block, Context, Function, Op, Step, Type, TypeData, Value};

use super::contains_handle;

/// What would need more stays in memory.
const MAX_PIECES: usize = 1 << 20;

pub(super) type PieceId = usize;

/// A variable, or a part of one at a constant path.
#[derive(Clone)]
pub(super) struct Piece {
    pub ty: Type,
    /// One for each part of the type, or none.
    pub parts: Range<PieceId>,
    /// It stays in memory, whole.
    pub in_memory: bool,
    is_read_dynamically: bool,
    stores: Stores,
}

/// The stores that name a piece itself, rather than a part of it.
#[derive(Clone, Copy, Default)]
struct Stores {
    count: u32,
    any_variable: bool,
}

/// A tree of pieces for each `Alloca`. Only stores split a piece: a load can take a value apart.
pub(super) struct Shapes {
    pub pieces: Vec<Piece>,
    /// By instruction: the variable that it points into.
    variable: Vec<Option<u32>>,
    /// The `Alloca` of each variable, whose piece has the same number.
    pub allocas: Vec<Value>,
}

impl Shapes {
    pub fn new(cx: &Context, func: &Function, order: &[Block]) -> Self {
        let mut shapes = Shapes { pieces: Vec::new(), variable: vec![None; func.insts.len()], allocas: Vec::new() };
        for &value in &func[Function::ENTRY].insts {
            if let Op::Alloca(ty) = func[value].op {
                shapes.variable[value.index()] = Some(shapes.allocas.len() as u32);
                shapes.allocas.push(value);
                shapes.add_piece(ty);
            }
        }
        for &value in order.iter().flat_map(|&block| &func[block].insts) {
            shapes.note(cx, func, value);
        }
        // Only now are the pointers along back edges known.
        for &block in order {
            let merged = func.phis(block).iter().flat_map(|&phi| func[phi].args.iter().copied());
            merged.chain(func[block].terminator.operand()).for_each(|pointer| shapes.keep_whole(pointer));
        }
        for variable in 0..shapes.allocas.len() {
            shapes.settle(cx, variable, Stores::default());
        }
        shapes
    }

    #[inline]
    pub fn variable_of(&self, pointer: Value) -> Option<PieceId> {
        if pointer.is_const() { None } else { Some((*self.variable.get(pointer.index())?)? as PieceId) }
    }

    /// The smallest piece that holds what `address` names, and the rest of the path.
    pub fn locate<'a>(&self, cx: &Context, mut piece: PieceId, mut path: &'a [Step]) -> (PieceId, &'a [Step]) {
        while let [step, rest @ ..] = path
            && let Some(part) = cx.as_u32(step.index).and_then(|i| self.pieces[piece].parts.clone().nth(i as usize))
        {
            (piece, path) = (part, rest);
        }
        (piece, path)
    }

    fn add_piece(&mut self, ty: Type) {
        let stores = Stores::default();
        self.pieces.push(Piece { ty, parts: 0..0, in_memory: false, is_read_dynamically: false, stores });
    }

    fn keep_whole(&mut self, pointer: Value) {
        if let Some(variable) = self.variable_of(pointer) {
            self.pieces[variable].in_memory = true;
        }
    }

    fn note(&mut self, cx: &Context, func: &Function, value: Value) {
        let inst = &func[value];
        for (position, &arg) in inst.args.iter().enumerate() {
            let Some(variable) = self.variable_of(arg) else { continue };
            let accessed = match (inst.op, position) {
                (Op::Element(_), 0) => {
                    self.variable[value.index()] = Some(variable as u32);
                    continue;
                }
                (Op::Load, 0) => Some(inst.ty),
                (Op::Store, 0) => Some(func.type_of(cx, inst.args[1])),
                (Op::Intrinsic(_) | Op::External(_) | Op::Atomic(_) | Op::CompareExchange, _) => None,
                _ => {
                    self.keep_whole(arg);
                    continue;
                }
            };
            let Address { path, .. } = func.address(arg);
            match (path_type(cx, self.pieces[variable].ty, &path), accessed) {
                (Some(ty), Some(accessed)) if ty == accessed => self.note_access(cx, variable, &path, inst.args.get(1)),
                (Some(_), None) => {
                    let (piece, _) = self.split_along(cx, variable, &path);
                    self.pieces[piece].in_memory = true;
                }
                _ => self.keep_whole(arg),
            }
        }
    }

    fn note_access(&mut self, cx: &Context, variable: PieceId, path: &[Step], stored: Option<&Value>) {
        let indexes_array =
            |step: &Step| is_dynamic(cx, step) && matches!(cx.types[step.container], TypeData::Array(..));
        if (stored.is_none() && !path.iter().any(indexes_array)) || is_out_of_bounds(cx, path) {
            return;
        }
        let (piece, rest) = self.split_along(cx, variable, path);
        let piece = &mut self.pieces[piece];
        let fits_memory = || piece.in_memory || piece.is_read_dynamically || !contains_handle(&cx.types, piece.ty);
        let needs_memory = rest.iter().any(indexes_array) && fits_memory();
        match stored {
            None => piece.is_read_dynamically |= needs_memory,
            Some(stored) => {
                piece.in_memory |= needs_memory;
                piece.stores.count += 1;
                piece.stores.any_variable |= !stored.is_const() || !rest.is_empty();
            }
        }
    }

    /// Splits pieces down to the first dynamic step.
    fn split_along<'a>(&mut self, cx: &Context, mut piece: PieceId, mut path: &'a [Step]) -> (PieceId, &'a [Step]) {
        loop {
            (piece, path) = self.locate(cx, piece, path);
            let Piece { ty, ref parts, .. } = self.pieces[piece];
            let count = cx.types.part_count(ty).unwrap_or(0);
            if !parts.is_empty() || count == 0 || path.first().is_none_or(|step| is_dynamic(cx, step)) {
                return (piece, path);
            }
            if self.pieces.len() + count as usize > MAX_PIECES {
                self.pieces[piece].in_memory = true;
                return (piece, path);
            }
            self.pieces[piece].parts = self.pieces.len()..self.pieces.len() + count as usize;
            (0..count).for_each(|index| self.add_piece(cx.types.part(ty, index)));
        }
    }

    /// A dynamically read array is a value if it is stored once and whole, or if it is a table of constants.
    fn settle(&mut self, cx: &Context, piece: PieceId, outer: Stores) {
        let stores = outer.and(self.pieces[piece].stores);
        if self.pieces[piece].is_read_dynamically {
            let inner = self.busiest_path(piece);
            let is_whole = inner.count == self.pieces[piece].stores.count;
            let all = outer.and(inner);
            let is_value = all.count <= 1 && (!all.any_variable || (is_whole && all.count == stores.count));
            self.pieces[piece].in_memory |= !is_value || self.has_part_in_memory(piece);
        }
        let Piece { ty, ref parts, in_memory, stores: own, .. } = self.pieces[piece];
        // A dynamic store into a vector or matrix rebuilds all of it, which cannot be done around memory.
        let is_rebuilt = own.count > 0 && !cx.types.is_aggregate(ty);
        let parts = parts.clone();
        let is_copied_often = parts.len().saturating_mul(stores.count as usize) > Function::MAX_INSTRUCTIONS;
        if in_memory || is_copied_often || (is_rebuilt && self.has_part_in_memory(piece)) {
            (self.pieces[piece].parts, self.pieces[piece].in_memory) = (0..0, true);
        } else {
            parts.for_each(|part| self.settle(cx, part, stores));
        }
    }

    /// The most stores that reach any one part of a piece from within it, and whether any at all is of a variable.
    fn busiest_path(&self, piece: PieceId) -> Stores {
        let parts = self.pieces[piece].parts.clone().map(|part| self.busiest_path(part));
        let busiest = parts.fold(Stores::default(), |a, b| Stores { count: a.count.max(b.count), ..a.and(b) });
        busiest.and(self.pieces[piece].stores)
    }

    fn has_part_in_memory(&self, piece: PieceId) -> bool {
        self.pieces[piece].parts.clone().any(|part| self.pieces[part].in_memory || self.has_part_in_memory(part))
    }

    /// Visits the unsplit pieces of a piece.
    pub fn for_each_leaf(&self, piece: PieceId, visit: &mut impl FnMut(PieceId)) {
        if self.pieces[piece].parts.is_empty() {
            visit(piece);
        }
        self.pieces[piece].parts.clone().for_each(|part| self.for_each_leaf(part, visit));
    }
}

impl Stores {
    fn and(self, other: Stores) -> Stores {
        Stores { count: self.count + other.count, any_variable: self.any_variable || other.any_variable }
    }
}

fn is_dynamic(cx: &Context, step: &Step) -> bool {
    cx.as_u32(step.index).is_none()
}

pub(super) fn is_out_of_bounds(cx: &Context, path: &[Step]) -> bool {
    path.iter().any(|step| cx.as_u32(step.index).zip(cx.types.part_count(step.container)).is_some_and(|(i, n)| i >= n))
}

/// The type at the end of a path, unless the path sees the variable as some other type.
fn path_type(cx: &Context, ty: Type, path: &[Step]) -> Option<Type> {
    path.iter().try_fold(ty, |ty, step| (step.container == ty).then(|| step.part_type(cx)))
}
