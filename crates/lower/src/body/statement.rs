//! Statements and local variables.

use hlslc_ir::{self as ir, Block, Hint, Intrinsic, Terminator, Value};
use hlslc_sema::attributes::{AttributeKind, Attributes};
use hlslc_sema::tree::{Expr, ExprKind, If, Loop, Modifiers, Stmt, Storage, Switch, VariableId};
use hlslc_sema::types::{Qualified, Type};

use super::Body;
use super::place::Place;
use crate::Binding;

/// A loop or a switch.
#[derive(Clone, Copy)]
pub(super) struct Exit {
    after: Block,
    /// A loop's, where `continue` goes.
    latch: Option<Block>,
    wave_operations_before: u32,
}

fn branch_hint(attributes: Attributes) -> Option<Hint> {
    let hints = [(AttributeKind::Branch, Hint::Branch), (AttributeKind::Flatten, Hint::Flatten)];
    hints.into_iter().find(|&(kind, _)| attributes.has(kind)).map(|(_, hint)| hint)
}

fn loop_hint(attributes: Attributes) -> Option<Hint> {
    match attributes.get(AttributeKind::Unroll) {
        Some(unroll) => Some(Hint::Unroll(unroll.int(0).filter(|&count| count > 0))),
        None => (attributes.has(AttributeKind::Loop) || attributes.has(AttributeKind::FastOpt)).then_some(Hint::Loop),
    }
}

impl Body<'_, '_, '_> {
    pub fn statements(&mut self, statements: &[Stmt]) {
        self.nested(|body| {
            for statement in statements {
                match *statement {
                    _ if body.is_reachable() => body.statement(statement),
                    // A later `case` may still use it.
                    Stmt::Declare(id) if body.unit.program.variables[id].storage == Storage::Local => {
                        body.bind_local(id, None)
                    }
                    Stmt::Declare(id) => body.declare_static(id),
                    _ => {}
                }
            }
        });
    }

    fn statement(&mut self, statement: &Stmt) {
        match *statement {
            Stmt::Expr(expression) => self.effects(expression),
            Stmt::Declare(variable) => self.declare(variable),
            Stmt::If(statement) => self.if_statement(statement),
            Stmt::Loop(statement) => self.loop_statement(statement),
            Stmt::Switch(statement) => self.switch(statement),
            Stmt::Break(loc) => {
                self.b.loc = loc;
                let Some(&exit) = self.exits.last() else { return };
                self.keep_in_loop(exit.latch, exit.wave_operations_before);
                self.end_block(Terminator::Jump(exit.after));
            }
            Stmt::Continue(loc) => {
                self.b.loc = loc;
                let Some(latch) = self.innermost_latch() else { return };
                self.end_block(Terminator::Jump(latch));
            }
            Stmt::Discard(loc) => {
                self.b.loc = loc;
                let always = self.b.cx.bool(true);
                self.b.intrinsic(Intrinsic::Discard, ir::Type::VOID, &[always]);
            }
            Stmt::Return(value, loc) => {
                let value = value
                    .map(|value| self.value_for(self.result, value))
                    .filter(|_| self.b.func.result != ir::Type::VOID);
                self.b.loc = loc;
                let value = value.map(|value| self.precise_if(self.result.contains(Modifiers::PRECISE), value));
                if let Some(outermost) = self.exits.iter().find(|exit| exit.latch.is_some()) {
                    self.keep_in_loop(self.innermost_latch(), outermost.wave_operations_before);
                }
                self.end_block(Terminator::Return(value));
            }
        }
    }

    fn innermost_latch(&self) -> Option<Block> {
        self.exits.iter().rev().find_map(|exit| exit.latch)
    }

    /// Before leaving a loop that has had wave operations: see [`Intrinsic::LeaveLoop`].
    fn keep_in_loop(&mut self, latch: Option<Block>, wave_operations_before: u32) {
        if let Some(latch) = latch.filter(|_| self.wave_operations > wave_operations_before) {
            let (leaves, outside) =
                (self.b.intrinsic(Intrinsic::LeaveLoop, ir::Type::BOOL, &[]), self.b.func.add_block());
            self.end_block(Terminator::Branch(leaves, [outside, latch]));
            self.begin_block(outside);
        }
    }

    fn declare(&mut self, id: VariableId) {
        let variable = &self.unit.program.variables[id];
        self.b.loc = variable.name.loc;
        match variable.initializer.filter(|value| !matches!(value.kind, ExprKind::Absent)) {
            _ if variable.constant.is_some() => {}
            _ if variable.storage != Storage::Local => self.declare_static(id),
            // Another name for the same query.
            Some(query @ Expr { kind: ExprKind::Variable(_) | ExprKind::Index(_), .. })
                if self.unit.is_ray_query(variable.ty.ty) =>
            {
                let place = self.place(query);
                self.unit.bindings[id] = Binding::Address(self.address_of(&place));
            }
            // Its own initialiser may name it.
            Some(initializer) if variable.is_written => {
                self.bind_local(id, None);
                let value = self.initial_value(variable.ty, initializer);
                let place = self.variable(id, variable.name.loc);
                self.write(&place, value);
            }
            Some(initializer) => {
                let value = self.initial_value(variable.ty, initializer);
                self.b.loc = variable.name.loc;
                self.bind_local(id, Some(value));
            }
            None => {
                let is_resource = self.unit.program.as_object(variable.ty.ty).is_some_and(|it| it.resource().is_some());
                if is_resource && variable.is_written {
                    self.unset_resources.push((id, self.b.block));
                }
                self.bind_local(id, None);
                let place = self.variable(id, variable.name.loc);
                self.allocate_queries(place);
            }
        }
    }

    pub fn initial_value(&mut self, ty: Qualified, initializer: &Expr) -> Value {
        let value = self.value_for(ty.modifiers, initializer);
        self.precise_if(ty.has(Modifiers::PRECISE), value)
    }

    pub fn precise_if(&mut self, is_precise: bool, value: Value) -> Value {
        if is_precise { self.b.math(Intrinsic::Precise, &[value]) } else { value }
    }

    pub fn bind_local(&mut self, id: VariableId, value: Option<Value>) {
        let variable = &self.unit.program.variables[id];
        self.unit.bindings[id] = match value {
            _ if variable.constant.is_some() => return,
            Some(value) if !variable.is_written => Binding::Value(value),
            _ => {
                let ty = value.map(|value| self.b.type_of(value)).unwrap_or_else(|| self.ir_type(variable.ty.ty));
                let address = self.b.alloca(ty);
                value.map(|value| self.b.store(address, value));
                Binding::Address(address)
            }
        };
    }

    /// Starts each ray query and hit object in a new variable.
    pub fn allocate_queries(&mut self, place: Place) {
        let program = self.unit.program;
        match place.ty {
            _ if !self.unit.holds_queries(place.ty) => {}
            Type::Object(_) if !self.unit.is_ray_query(place.ty) => {
                let ty = self.ir_type(place.ty);
                let nop = self.b.intrinsic(Intrinsic::ObjectMakeNop, ty, &[]);
                self.write(&place, nop);
            }
            Type::Array(array) => {
                let array = program.array(array);
                for index in 0..array.length {
                    let element = self.constant_part(place.clone(), index, array.element);
                    self.allocate_queries(element);
                }
            }
            Type::Record(record) => {
                for field in self.unit.slots(record) {
                    let member = self.constant_part(place.clone(), field.slot, field.ty.ty);
                    self.allocate_queries(member);
                }
            }
            _ => {
                let Some(query) = program.as_object(place.ty) else {
                    return;
                };
                let [ray_flags, query_flags] = query.constants.map(|flags| self.b.cx.u32(flags));
                let address = self.address_of(&place);
                self.b.intrinsic(Intrinsic::QueryAllocate, ir::Type::VOID, &[address, ray_flags, query_flags]);
            }
        }
    }

    /// Branches on a condition, or jumps if it is known.
    fn branch(&mut self, condition: Value, targets: [Block; 2]) {
        match self.b.cx.as_bits(condition) {
            Some(truth) => self.end_block(Terminator::Jump(targets[usize::from(truth == 0)])),
            None => self.end_block(Terminator::Branch(condition, targets)),
        }
    }

    fn if_statement(&mut self, statement: &If) {
        let condition = self.value(&statement.condition);
        if let Some(truth) = self.b.cx.as_bits(condition) {
            return self.statements(if truth != 0 { statement.then } else { statement.otherwise });
        }
        let [then, after] = [(); 2].map(|()| self.b.func.add_block());
        let otherwise = if statement.otherwise.is_empty() { after } else { self.b.func.add_block() };
        self.b.func[self.b.block].branch_hint = branch_hint(statement.attributes);
        self.branch(condition, [then, otherwise]);
        for (block, statements) in [(then, statement.then), (otherwise, statement.otherwise)] {
            if block != after {
                self.begin_block(block);
                self.statements(statements);
                self.end_block(Terminator::Jump(after));
            }
        }
        self.begin_block(after);
    }

    fn loop_statement(&mut self, statement: &Loop) {
        self.b.loc = statement.loc;
        let [header, latch, after] = [(); 3].map(|()| self.b.func.add_block());
        self.continue_in(header);
        self.b.func[header].loop_hint = loop_hint(statement.attributes).map(|hint| (hint, statement.loc));
        let exit = Exit { after, latch: Some(latch), wave_operations_before: self.wave_operations };
        if let Some(condition) = statement.condition.filter(|_| statement.tests_first) {
            self.statements(statement.prelude);
            let (condition, body) = (self.value(&condition), self.b.func.add_block());
            self.branch(condition, [body, after]);
            self.begin_block(body);
        }
        self.exits.push(exit);
        self.statements(statement.body);
        self.exits.pop();
        self.continue_in(latch);
        if self.is_reachable() {
            statement.step.inspect(|step| self.effects(step));
            let repeats = match statement.condition.filter(|_| !statement.tests_first) {
                Some(condition) => self.value(&condition),
                None => self.b.cx.bool(true),
            };
            self.branch(repeats, [header, after]);
        }
        self.begin_block(after);
    }

    fn switch(&mut self, statement: &Switch) {
        let (value, after) = (self.value(&statement.value), self.b.func.add_block());
        let blocks: Vec<Block> = statement.sections.iter().map(|_| self.b.func.add_block()).collect();
        let mask = u64::MAX >> (64 - self.b.cx.types.bits(self.b.type_of(value)));
        let (mut cases, mut targets) = (Vec::new(), vec![after]);
        for (section, &block) in statement.sections.iter().zip(&blocks) {
            if section.is_default {
                targets[0] = block;
            } else {
                cases.extend(section.cases.iter().map(|&case| case as u64 & mask));
                targets.resize(cases.len() + 1, block);
            }
        }
        self.b.func[self.b.block].branch_hint = branch_hint(statement.attributes);
        self.end_block(match self.b.cx.as_bits(value) {
            Some(known) => {
                Terminator::Jump(targets[cases.iter().position(|&case| case == known).map_or(0, |index| index + 1)])
            }
            None if cases.is_empty() => Terminator::Jump(targets[0]),
            None => Terminator::Switch { value, cases: cases.into(), targets: targets.into() },
        });
        self.exits.push(Exit { after, latch: None, wave_operations_before: self.wave_operations });
        for (section, block) in statement.sections.iter().zip(blocks) {
            self.continue_in(block);
            self.statements(section.body);
        }
        self.exits.pop();
        self.continue_in(after);
    }
}
