//! The statements and expressions of one function.

mod call;
mod conversion;
mod expression;
mod operator;
pub(crate) mod place;
mod statement;
mod unset;

use hlslc_ir::{self as ir, Block, Builder, Coherence, Terminator, TypeData, Value};
use hlslc_sema::scalar::Scalar;
use hlslc_sema::tree::{Modifiers, VariableId};
use hlslc_sema::types::Type;
use hlslc_source::Loc;
use smallvec::SmallVec;

use crate::{Unit, types};

/// How deep expressions, statements and calls may lie in each other, all told.
const DEPTH_LIMIT: u32 = 4096;

/// Default arguments and conversions of arrays can make far more steps than the source has tokens.
const STEP_LIMIT: usize = 4_000_000;

pub(crate) struct Body<'a, 'u, 'b> {
    pub unit: &'b mut Unit<'a, 'u>,
    pub b: Builder<'b>,
    /// The current block has ended, and none has begun.
    has_ended: bool,
    /// The loops and switches around the current statement.
    exits: Vec<statement::Exit>,
    /// How many wave operations, and calls that have them, have been lowered.
    pub wave_operations: u32,
    /// Of the function's result.
    pub result: Modifiers,
    /// A literal that is no constant is computed in 64 bits only on its way to a 64-bit type.
    has_wide_literals: bool,
    /// Of the variable, parameter or result that a heap's entry is about to become.
    coherence: Coherence,
    /// The local resources that start without a value and get one later, and where each is declared.
    unset_resources: Vec<(VariableId, Block)>,
}

impl<'a, 'u, 'b> Body<'a, 'u, 'b> {
    pub fn new(unit: &'b mut Unit<'a, 'u>, b: Builder<'b>) -> Self {
        let (has_ended, exits, wave_operations, result, has_wide_literals, coherence) = Default::default();
        Body {
            unit,
            b,
            has_ended,
            exits,
            wave_operations,
            result,
            has_wide_literals,
            coherence,
            unset_resources: Vec::new(),
        }
    }

    #[inline]
    pub fn scalar_type(&self, scalar: Scalar) -> ir::Type {
        match scalar {
            Scalar::LiteralInt if self.has_wide_literals => ir::Type::I64,
            Scalar::LiteralFloat if self.has_wide_literals => ir::Type::F64,
            _ => types::scalar_type(self.b.cx, scalar),
        }
    }

    #[inline]
    pub fn ir_type(&mut self, ty: Type) -> ir::Type {
        match ty {
            Type::Numeric(scalar, shape) => {
                let scalar = self.scalar_type(scalar);
                types::shaped(self.b.cx, scalar, shape)
            }
            _ => self.unit.ir_type(self.b.cx, ty),
        }
    }

    /// Reports an error, and gives a value to go on with.
    #[cold]
    pub fn fail(&mut self, loc: Loc, message: impl Into<String>, ty: Type) -> Value {
        self.unit.diagnostics.error(loc, message);
        self.undefined(ty)
    }

    pub fn undefined(&mut self, ty: Type) -> Value {
        let ty = self.ir_type(ty);
        self.b.cx.undef(ty)
    }

    /// Counts `steps` towards the limit, and says whether they may be taken.
    #[inline]
    fn may_take(&mut self, steps: usize) -> bool {
        let had_room = self.unit.steps <= STEP_LIMIT;
        self.unit.steps = self.unit.steps.saturating_add(steps);
        if self.unit.steps > STEP_LIMIT && had_room {
            let message = format!("the shader needs more than {STEP_LIMIT} expressions, statements and elements");
            self.unit.diagnostics.error(self.b.loc, message);
        }
        self.unit.steps <= STEP_LIMIT
    }

    /// A step for each part of the type.
    pub fn may_take_parts(&mut self, ty: ir::Type) -> bool {
        self.may_take(self.b.cx.types.part_count(ty).unwrap_or(0) as usize)
    }

    /// Runs `work` one level deeper, unless that is too deep.
    #[inline]
    fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if !self.may_take(1) {
            return None;
        }
        if self.unit.depth >= DEPTH_LIMIT {
            self.unit.diagnostics.error(
                self.b.loc,
                format!("calls, statements and expressions are nested more than {DEPTH_LIMIT} levels deep"),
            );
            return None;
        }
        self.unit.depth += 1;
        let result = work(self);
        self.unit.depth -= 1;
        Some(result)
    }

    pub fn is_reachable(&self) -> bool {
        !self.has_ended
    }

    pub fn end_block(&mut self, terminator: Terminator) {
        if !std::mem::replace(&mut self.has_ended, true) {
            self.b.terminate(terminator);
        }
    }

    /// Goes on in `block`. If nothing leads there, statements are skipped until another begins.
    fn begin_block(&mut self, block: Block) {
        self.b.block = block;
        self.has_ended = self.b.func[block].predecessors.is_empty();
    }

    /// Ends the current block by falling into the next.
    fn continue_in(&mut self, block: Block) {
        self.end_block(Terminator::Jump(block));
        self.begin_block(block);
    }

    /// `if (condition) work`
    pub fn when(&mut self, condition: Value, work: impl FnOnce(&mut Self)) {
        let [then, after] = [(); 2].map(|()| self.b.func.add_block());
        self.end_block(Terminator::Branch(condition, [then, after]));
        self.begin_block(then);
        work(self);
        self.continue_in(after);
    }

    pub fn element(&mut self, container: ir::Type, pointer: Value, index: u32) -> Value {
        let index = self.b.cx.u32(index);
        self.b.element(container, pointer, index)
    }

    /// Applies `operation`, which is given the type of its result, to each row of the operands that are matrices.
    #[inline]
    pub fn by_rows(
        &mut self,
        result: ir::Type,
        operands: &[Value],
        mut operation: impl FnMut(&mut Builder, ir::Type, &[Value]) -> Value,
    ) -> Value {
        let TypeData::Matrix { row, rows } = self.b.cx.types[result] else {
            return operation(&mut self.b, result, operands);
        };
        let b = &mut self.b;
        let each_row = |index| {
            let row_of = |&operand| {
                if matches!(b.cx.types[b.type_of(operand)], TypeData::Matrix { .. }) {
                    b.extract(operand, index)
                } else {
                    operand
                }
            };
            let operands: ir::Args = operands.iter().map(row_of).collect();
            operation(b, row, &operands)
        };
        let rows: ir::Args = (0..rows).map(each_row).collect();
        self.b.construct(result, &rows)
    }

    /// The scalars of a number, row by row.
    pub fn scalars(&mut self, value: Value) -> SmallVec<[Value; 16]> {
        let mut scalars = SmallVec::new();
        for part in self.b.parts(value) {
            scalars.extend(self.b.parts(part));
        }
        scalars
    }

    /// The inverse of [`Self::scalars`].
    pub fn compose(&mut self, ty: ir::Type, scalars: &[Value]) -> Value {
        match self.b.cx.types[ty] {
            TypeData::Matrix { rows, .. } => {
                let rows: ir::Args =
                    scalars.chunks(scalars.len() / rows as usize).map(|row| self.b.vector(row)).collect();
                self.b.construct(ty, &rows)
            }
            _ => self.b.vector(scalars),
        }
    }
}
