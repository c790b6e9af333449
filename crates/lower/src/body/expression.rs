//! Expressions to values.

use hlslc_ir::{self as ir, Const, Op, Terminator, Value};
use hlslc_sema::tree::{Expr, ExprKind, Modifiers};
use hlslc_sema::types::Type;

use super::Body;
use super::place::{Place, PlaceKind};
use crate::{types, uniforms};

impl Body<'_, '_, '_> {
    /// What has no result gives some value all the same.
    pub fn value(&mut self, expr: &Expr) -> Value {
        self.nested(|body| body.value_within_limit(expr)).unwrap_or_else(|| self.undefined(expr.ty))
    }

    /// The value for what is declared with `modifiers`, whose coherence a heap's entry takes.
    pub fn value_for(&mut self, modifiers: Modifiers, expr: &Expr) -> Value {
        let outer = std::mem::replace(&mut self.coherence, uniforms::coherence(modifiers));
        let value = self.value(expr);
        self.coherence = outer;
        value
    }

    /// Evaluates an expression whose value is not wanted.
    pub fn effects(&mut self, expr: &Expr) {
        match expr.kind {
            ExprKind::Variable(_) | ExprKind::Assign(_) => drop(self.place(expr)),
            _ => drop(self.value(expr)),
        }
    }

    fn value_within_limit(&mut self, expr: &Expr) -> Value {
        match expr.kind {
            ExprKind::Constant(number) => {
                let ty = self.ir_type(expr.ty);
                types::constant(self.b.cx, ty, &[number])
            }
            ExprKind::String(text) => self.b.cx.intern(Const::String(text.into())),
            ExprKind::Absent => self.b.cx.undef(ir::Type::I32),
            ExprKind::Variable(id) => {
                let place = self.variable(id, expr.loc);
                self.read(&place)
            }
            ExprKind::This
            | ExprKind::Field(..)
            | ExprKind::Index(_)
            | ExprKind::Swizzle(..)
            | ExprKind::Element(_)
            | ExprKind::Subresource(_)
            | ExprKind::Contents(_) => {
                let place = self.place(expr);
                self.read(&place)
            }
            ExprKind::HeapEntry(index) => {
                let (coherence, index, ty) = (self.coherence, self.value(index), self.ir_type(expr.ty));
                self.b.loc = expr.loc;
                if self.b.cx.types.as_handle(ty).is_some() {
                    self.b.emit(Op::HeapHandle(coherence), ty, &[index])
                } else {
                    index
                }
            }
            ExprKind::Unary(op, operand) => {
                let value = self.value(operand);
                self.b.loc = expr.loc;
                self.unary(op, value)
            }
            ExprKind::Binary(op, [left, right]) => {
                let (a, b) = (self.value(left), self.value(right));
                self.b.loc = expr.loc;
                self.binary(op, left.ty, a, b)
            }
            ExprKind::Conditional(operands) => self.conditional(operands, expr),
            ExprKind::Select(operands) => {
                let [condition, a, b] = [0, 1, 2].map(|index| self.value(&operands[index]));
                self.b.loc = expr.loc;
                self.select(condition, a, b)
            }
            ExprKind::Assign(_) | ExprKind::Update { .. } => match self.assignment(expr) {
                (bits @ Place { kind: PlaceKind::Bits(..), .. }, _)
                    if !matches!(expr.kind, ExprKind::Update { gives_old_value: true, .. }) =>
                {
                    self.read(&bits)
                }
                (_, value) => value,
            },
            ExprKind::Comma([first, last]) => {
                self.effects(first);
                self.value(last)
            }
            ExprKind::Convert(operand) => self.conversion(operand, expr),
            ExprKind::Construct(items) => self.construction(items, expr),
            ExprKind::Call(function, args) => self.call(function, args, expr),
            ExprKind::Builtin(call) => self.builtin(call, expr),
        }
    }

    pub fn select(&mut self, condition: Value, a: Value, b: Value) -> Value {
        if self.b.type_of(condition) == ir::Type::BOOL {
            return self.b.select(condition, a, b);
        }
        self.by_rows(self.b.type_of(a), &[condition, a, b], |b, _, rows| b.select(rows[0], rows[1], rows[2]))
    }

    fn conditional(&mut self, [condition, then, otherwise]: &[Expr; 3], expr: &Expr) -> Value {
        let condition = self.value(condition);
        if let Some(truth) = self.b.cx.as_bits(condition) {
            return self.value(if truth != 0 { then } else { otherwise });
        }
        if self.is_cheap(then, 3) && self.is_cheap(otherwise, 3) {
            let (a, b) = (self.value(then), self.value(otherwise));
            self.b.loc = expr.loc;
            return self.b.select(condition, a, b);
        }
        let [first, second, after] = [(); 3].map(|()| self.b.func.add_block());
        self.end_block(Terminator::Branch(condition, [first, second]));
        let values = [(first, then), (second, otherwise)].map(|(block, operand)| {
            self.begin_block(block);
            let value = self.value(operand);
            self.end_block(Terminator::Jump(after));
            value
        });
        self.begin_block(after);
        self.b.loc = expr.loc;
        if expr.ty == Type::Void { condition } else { self.b.phi(self.b.type_of(values[0]), &values) }
    }

    /// Whether evaluating an operand that was not chosen would be harmless, and cost less than a branch.
    fn is_cheap(&self, expr: &Expr, depth: u32) -> bool {
        use hlslc_sema::tree::{BinaryOp, Storage};
        match expr.kind {
            ExprKind::Constant(_) => true,
            ExprKind::Variable(id) => {
                let variable = &self.unit.program.variables[id];
                let is_private = variable.storage == Storage::Local && !variable.ty.has(Modifiers::GROUPSHARED)
                    || variable.constant.is_some();
                is_private && expr.ty.scalar().is_some()
            }
            _ if depth == 0 => false,
            ExprKind::Swizzle(operand, _) | ExprKind::Unary(_, operand) | ExprKind::Convert(operand) => {
                expr.ty.scalar().is_some() && self.is_cheap(operand, depth - 1)
            }
            ExprKind::Binary(op, operands) => {
                !matches!(op, BinaryOp::Div | BinaryOp::Rem)
                    && operands.iter().all(|operand| self.is_cheap(operand, depth - 1))
            }
            _ => false,
        }
    }

    /// The target of an assignment or an update, and the expression's value.
    pub(super) fn assignment(&mut self, expr: &Expr) -> (Place, Value) {
        let (ExprKind::Assign([target, operand]) | ExprKind::Update { operands: [target, operand], .. }) = expr.kind
        else {
            unreachable!("not an assignment")
        };
        if matches!(operand.kind, ExprKind::Absent) {
            let query = self.place(target);
            self.allocate_queries(query.clone());
            return (query, self.value(operand));
        }
        let modifiers = self.modifiers_of(target);
        let is_aggregate = matches!(target.ty, Type::Record(_) | Type::Array(_)) || target.ty.is_matrix();
        let early_place = (is_aggregate && !self.b.cx.target.is_spirv()).then(|| self.place(target));
        let mut value = self.value_for(modifiers, operand);
        let (place, mut result) = (early_place.unwrap_or_else(|| self.place(target)), None);
        self.b.loc = expr.loc;
        if let ExprKind::Update { op, gives_old_value, .. } = expr.kind {
            let old = self.read(&place);
            let widened = self.convert(old, target.ty, operand.ty);
            let combined = self.binary(op, operand.ty, widened, value);
            (value, result) = (self.convert(combined, operand.ty, target.ty), gives_old_value.then_some(old));
        }
        let value = self.precise_if(modifiers.contains(Modifiers::PRECISE), value);
        self.write(&place, value);
        (place, result.unwrap_or(value))
    }

    /// Those of the variable and of each member on the way to a place.
    pub fn modifiers_of(&self, place: &Expr) -> Modifiers {
        let program = self.unit.program;
        match place.kind {
            ExprKind::Variable(id) => program.variables[id].ty.modifiers,
            ExprKind::Field(base @ Expr { ty: Type::Record(record), .. }, index) => {
                program.records[*record].fields[index as usize].ty.modifiers | self.modifiers_of(base)
            }
            ExprKind::Index([base, _]) | ExprKind::Swizzle(base, _) => self.modifiers_of(base),
            _ => Modifiers::empty(),
        }
    }

    /// Stores into an `out` argument, converting to its type.
    pub fn output(&mut self, target: &Expr, value: Value, ty: Type) {
        if !matches!(target.kind, ExprKind::Absent) {
            let place = self.place(target);
            let value = self.convert(value, ty, target.ty);
            let value = self.precise_if(self.modifiers_of(target).contains(Modifiers::PRECISE), value);
            self.write(&place, value);
        }
    }
}
