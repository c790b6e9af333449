//! Turning local variables into values.

use cranelift_entity::EntityRef;
use hlslc_ir::{Args, Block, Builder, Context, Dominators, Function, Inst, Op, Step, Value};
use smallvec::SmallVec;

use super::follow_path;
use super::shape::{PieceId, Shapes, is_out_of_bounds};
use super::ssa::PhiPlacer;

/// Splits each `Alloca` as finely as it is stored. A piece that is indexed dynamically, or whose address is given
/// away, becomes an `Alloca` of its own, and every other a value. Says whether anything changed.
pub fn promote(cx: &mut Context, func: &mut Function) -> bool {
    let changed = promote_to_aggregates(cx, func);
    if changed {
        crate::split_aggregates(cx, func);
    }
    changed
}

/// Leaves the structs and arrays that it makes values whole.
pub(crate) fn promote_to_aggregates(cx: &mut Context, func: &mut Function) -> bool {
    let mut changed = false;
    while func[Function::ENTRY].insts.iter().any(|&value| matches!(func[value].op, Op::Alloca(_))) {
        func.remove_unreachable_blocks();
        let dominators = Dominators::new(func);
        let shapes = Shapes::new(cx, func, dominators.order());
        if shapes.pieces[..shapes.allocas.len()].iter().all(|variable| variable.in_memory) {
            break;
        }
        changed = true;
        Promoter::run(cx, func, &dominators, &shapes);
        // A variable whose address was kept in another is free only now.
        if !shapes.pieces.iter().any(|piece| !piece.in_memory && cx.types.is_pointer(piece.ty)) {
            break;
        }
    }
    changed
}

struct Promoter<'a> {
    b: Builder<'a>,
    shapes: &'a Shapes,
    /// By piece: its value at this point, or its address if it stays in memory.
    current: Vec<Option<Value>>,
    /// What `current` held before, for leaving a subtree of the dominator tree.
    undo: Vec<(PieceId, Option<Value>)>,
}

impl Promoter<'_> {
    fn run(cx: &mut Context, func: &mut Function, dominators: &Dominators, shapes: &Shapes) {
        let preorder = dominators.preorder();
        let phis = place_phis(cx, func, dominators, &preorder, shapes);
        let mut edges = vec![SmallVec::<[(Block, u32); 2]>::new(); func.blocks.len()];
        for &join in preorder.iter().filter(|block| !phis[block.index()].is_empty()) {
            func[join].predecessors.iter().zip(0..).for_each(|(from, edge)| edges[from.index()].push((join, edge)));
        }
        let (b, current) = (Builder::new(cx, func, Function::ENTRY), vec![None; shapes.pieces.len()]);
        let mut promoter = Promoter { b, shapes, current, undo: Vec::new() };
        let mut open: Vec<(Block, usize)> = Vec::new();
        let mut old = Vec::new();
        for block in preorder {
            while let Some((_, mark)) = open.pop_if(|(outer, _)| !dominators.dominates(*outer, block)) {
                for (piece, value) in promoter.undo.drain(mark..).rev() {
                    promoter.current[piece] = value;
                }
            }
            open.push((block, promoter.undo.len()));
            old.append(&mut promoter.b.func[block].insts);
            promoter.b.block = block;
            for &(piece, phi) in &phis[block.index()] {
                promoter.b.func[block].insts.push(phi);
                promoter.set(piece, phi);
            }
            old.drain(..).for_each(|value| promoter.visit(value));
            for &(successor, edge) in &edges[block.index()] {
                for &(piece, phi) in &phis[successor.index()] {
                    promoter.b.func[phi].args[edge as usize] = promoter.leaf_value(piece);
                }
            }
        }
        func.resolve_aliases();
    }

    fn split_variable(&self, pointer: Value) -> Option<PieceId> {
        self.shapes.variable_of(pointer).filter(|&variable| !self.shapes.pieces[variable].in_memory)
    }

    /// Pointers into split variables leave their blocks but are not replaced, so that their paths can still be read.
    fn visit(&mut self, value: Value) {
        let op = self.b.func[value].op;
        if let Some(variable) = self.split_variable(value) {
            if let Op::Alloca(_) = op {
                self.b.imitate(value);
                self.allocate(variable);
            }
            return;
        }
        for position in 0..self.b.func[value].args.len() {
            let pointer = self.b.func[value].args[position];
            let Some(variable) = self.split_variable(pointer) else { continue };
            let path = self.b.func.address(pointer).path;
            let (piece, rest) = self.shapes.locate(self.b.cx, variable, &path);
            self.b.imitate(value);
            match op {
                Op::Load => {
                    let is_outside = is_out_of_bounds(self.b.cx, &path);
                    let loaded =
                        if is_outside { self.b.cx.zero(self.b.func[value].ty) } else { self.read(piece, rest) };
                    return self.b.func.replace(value, loaded);
                }
                Op::Store if is_out_of_bounds(self.b.cx, &path) => return,
                Op::Store => return self.write(piece, rest, self.b.func.resolve(self.b.func[value].args[1])),
                _ => self.b.func[value].args[position] = self.address(piece, rest),
            }
        }
        self.b.func[self.b.block].insts.push(value);
    }

    fn allocate(&mut self, variable: PieceId) {
        self.shapes.for_each_leaf(variable, &mut |leaf| {
            let piece = &self.shapes.pieces[leaf];
            if piece.in_memory {
                self.current[leaf] = Some(self.b.alloca(piece.ty));
            }
        });
    }

    fn set(&mut self, piece: PieceId, value: Value) {
        self.undo.push((piece, self.current[piece].replace(value)));
    }

    fn leaf_value(&mut self, piece: PieceId) -> Value {
        let value = self.current[piece].unwrap_or_else(|| self.b.cx.undef(self.shapes.pieces[piece].ty));
        self.b.func.resolve(value)
    }

    fn address(&mut self, piece: PieceId, path: &[Step]) -> Value {
        let root = self.leaf_value(piece);
        follow_path(&mut self.b, root, path)
    }

    fn read(&mut self, id: PieceId, path: &[Step]) -> Value {
        let piece = &self.shapes.pieces[id];
        if piece.in_memory {
            let ty = path.last().map_or(piece.ty, |step| step.part_type(self.b.cx));
            let pointer = self.address(id, path);
            return self.b.load(ty, pointer);
        }
        let whole = if piece.parts.is_empty() {
            self.leaf_value(id)
        } else {
            let parts: Args = piece.parts.clone().map(|part| self.read(part, &[])).collect();
            self.b.construct(piece.ty, &parts)
        };
        path.iter().fold(whole, |value, step| self.b.extract_dynamic(value, step.index))
    }

    fn write(&mut self, id: PieceId, path: &[Step], mut value: Value) {
        let piece = &self.shapes.pieces[id];
        if piece.in_memory {
            let pointer = self.address(id, path);
            self.b.store(pointer, value);
            return;
        }
        if !path.is_empty() {
            let old = self.read(id, &[]);
            value = insert_at(&mut self.b, old, path, value);
        }
        if piece.parts.is_empty() {
            self.set(id, value);
        }
        for (part, index) in piece.parts.clone().zip(0..) {
            let value = self.b.extract(value, index);
            self.write(part, &[], value);
        }
    }
}

fn insert_at(b: &mut Builder, whole: Value, path: &[Step], value: Value) -> Value {
    let [step, rest @ ..] = path else { return value };
    let old = if rest.is_empty() { value } else { b.extract_dynamic(whole, step.index) };
    let part = insert_at(b, old, rest, value);
    b.emit(Op::Insert, step.container, &[whole, part, step.index])
}

/// By block: the new phis, not yet in it, and their pieces.
type Phis = Vec<Vec<(PieceId, Value)>>;

fn place_phis(cx: &Context, func: &mut Function, dominators: &Dominators, preorder: &[Block], shapes: &Shapes) -> Phis {
    let mut phis = vec![Vec::new(); func.blocks.len()];
    if preorder.len() == 1 {
        return phis;
    }
    let mut placer = PhiPlacer::new(dominators, shapes.pieces.len());
    for &block in preorder {
        for inst in func[block].insts.iter().map(|&value| &func[value]) {
            let (Op::Load | Op::Store) = inst.op else { continue };
            let Some(variable) = shapes.variable_of(inst.args[0]) else { continue };
            let path = func.address(inst.args[0]).path;
            if is_out_of_bounds(cx, &path) {
                continue;
            }
            let (piece, rest) = shapes.locate(cx, variable, &path);
            shapes.for_each_leaf(piece, &mut |leaf| {
                if !shapes.pieces[leaf].in_memory {
                    placer.note(leaf, block, inst.op == Op::Store && rest.is_empty());
                    if inst.op == Op::Store && !rest.is_empty() {
                        placer.note(leaf, block, true);
                    }
                }
            });
        }
    }
    for (block, piece) in placer.finish(func) {
        // Each operand is set when its predecessor has been rewritten.
        let args = Args::from_elem(Value::from_inst(0), func[block].predecessors.len());
        let phi = Inst::new(Op::Phi, shapes.pieces[piece].ty, args, func[block].loc);
        phis[block.index()].push((piece, func.add_inst(Inst { inlined_at: func[block].inlined_at, ..phi })));
    }
    phis
}
