//! Statements. Blocks leave no trace: their names are resolved.

use hlslc_source::Loc;
use hlslc_syntax::Version;
use hlslc_syntax::ast::{self, StmtKind};
use rustc_hash::FxHashSet;

use super::Checker;
use crate::attributes::{AttributeKind, Attributes, Subject};
use crate::tree::{Expr, If, Loop, Stmt, VariableId};
use crate::types::{RecordId, Type};

/// The function being checked.
#[derive(Clone, Default)]
pub(super) struct Body<'a> {
    result: Option<Type>,
    pub receiver: Option<RecordId>,
    pub is_const: bool,
    /// Those of every open block.
    pub statements: Vec<Stmt<'a>>,
    in_loop: bool,
    pub in_switch: bool,
    /// A later `case` can skip what is declared here.
    pub is_in_switch_scope: bool,
    pub initializing: Option<VariableId>,
    /// Before HLSL 2021, a `for` declares its counter in the block around it.
    pub leaked_counters: FxHashSet<VariableId>,
}

impl Body<'_> {
    pub fn new(result: Type, receiver: Option<RecordId>, is_const: bool) -> Self {
        Body { result: Some(result), receiver, is_const, ..Body::default() }
    }
}

impl<'a> Checker<'a> {
    /// In the current scope.
    pub(super) fn statements(&mut self, written: &'a [ast::Stmt<'a>]) -> &'a [Stmt<'a>] {
        self.collect(|this| written.iter().for_each(|statement| this.statement(statement, &[])))
    }

    fn collect(&mut self, work: impl FnOnce(&mut Self)) -> &'a [Stmt<'a>] {
        let start = self.body.statements.len();
        work(self);
        let statements = self.slice(&self.body.statements[start..]);
        self.body.statements.truncate(start);
        statements
    }

    pub(super) fn in_block<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (block, outer) = (self.scopes.open_block(), std::mem::take(&mut self.body.is_in_switch_scope));
        let result = work(self);
        self.body.is_in_switch_scope = outer;
        self.scopes.close_block(block);
        result
    }

    fn substatement(&mut self, written: &'a ast::Stmt<'a>) -> &'a [Stmt<'a>] {
        self.in_block(|this| match written.kind {
            StmtKind::Block(statements) => this.statements(statements),
            _ => this.statements(std::slice::from_ref(written)),
        })
    }

    pub(super) fn statement(&mut self, written: &'a ast::Stmt<'a>, attributes: &'a [ast::Attribute<'a>]) {
        let loc = written.loc;
        let subject = match written.kind {
            StmtKind::Loop(_) => Subject::Loop,
            StmtKind::If(_) => Subject::If,
            StmtKind::Switch(..) => Subject::Switch,
            _ => Subject::OtherStatement,
        };
        let attributes = self.attributes(attributes, subject);
        let statement = match written.kind {
            StmtKind::Empty => return,
            StmtKind::Decl(declaration) => return self.declaration(declaration),
            StmtKind::Attributed(attributes, statement) => return self.statement(statement, attributes),
            StmtKind::Block(statements) => {
                return self.in_block(|this| statements.iter().for_each(|statement| this.statement(statement, &[])));
            }
            StmtKind::Expr(expression) => {
                let expression = self.expression(expression);
                Stmt::Expr(self.alloc(expression))
            }
            StmtKind::If(statement) => self.in_block(|this| this.if_statement(statement, attributes, loc)),
            StmtKind::Loop(statement) if self.options.version < Version::V2021 => {
                self.loop_statement(statement, attributes, loc)
            }
            StmtKind::Loop(statement) => self.in_block(|this| this.loop_statement(statement, attributes, loc)),
            StmtKind::Switch(value, body) => self.in_block(|this| this.switch(value, body, attributes)),
            StmtKind::Label(_) if self.body.in_switch => {
                return self.error(loc, "a label inside an `if` or a loop of its `switch` is not supported");
            }
            StmtKind::Label(_) => return self.error(loc, "this label is in no `switch`"),
            StmtKind::Break if !self.body.in_loop && !self.body.in_switch => {
                return self.error(loc, "`break` is in no loop or `switch`");
            }
            StmtKind::Break => Stmt::Break(loc),
            StmtKind::Continue if !self.body.in_loop => return self.error(loc, "`continue` is in no loop"),
            StmtKind::Continue => Stmt::Continue(loc),
            StmtKind::Discard => Stmt::Discard(loc),
            StmtKind::Return(value) => self.return_statement(value, loc),
        };
        self.body.statements.push(statement);
    }

    pub(super) fn condition_value(&mut self, written: &'a ast::Condition<'a>) -> Expr<'a> {
        if let Some(declaration) = written.declaration {
            self.variables(declaration);
        }
        self.expression(&written.value)
    }

    fn condition(&mut self, written: &'a ast::Condition<'a>) -> Expr<'a> {
        let value = self.condition_value(written);
        if value.ty.shape().is_some_and(|shape| shape.count() > 1) {
            let message =
                format!("a condition must be a scalar, not `{}`: use `any` or `all`", self.describe(value.ty));
            return self.fail(value.loc, message);
        }
        self.convert(value, Type::BOOL)
    }

    fn check_exclusive(&mut self, attributes: Attributes, a: AttributeKind, b: AttributeKind, loc: Loc) {
        if attributes.has(a) && attributes.has(b) {
            self.error(loc, format!("a statement cannot have both `{}` and `{}`", a.name(), b.name()));
        }
    }

    fn if_statement(&mut self, written: &'a ast::If<'a>, attributes: Attributes<'a>, loc: Loc) -> Stmt<'a> {
        self.check_exclusive(attributes, AttributeKind::Branch, AttributeKind::Flatten, loc);
        let (condition, then) = (self.condition(&written.condition), self.substatement(&written.then));
        let otherwise = written.otherwise.as_ref().map_or(&[][..], |otherwise| self.substatement(otherwise));
        Stmt::If(self.alloc(If { condition, then, otherwise, attributes }))
    }

    fn loop_statement(&mut self, written: &'a ast::Loop<'a>, attributes: Attributes<'a>, loc: Loc) -> Stmt<'a> {
        self.check_exclusive(attributes, AttributeKind::Loop, AttributeKind::Unroll, loc);
        if let Some(init) = &written.init {
            self.loop_init(init);
        }
        self.in_block(|this| {
            let mut condition = None;
            let prelude =
                this.collect(|this| condition = written.condition.as_ref().map(|condition| this.condition(condition)));
            let step = written.step.as_ref().map(|step| this.expression(step));
            let outer = std::mem::replace(&mut this.body.in_loop, true);
            let body = this.substatement(&written.body);
            this.body.in_loop = outer;
            Stmt::Loop(this.alloc(Loop {
                prelude,
                condition,
                body,
                step,
                tests_first: written.tests_first,
                attributes,
                loc,
            }))
        })
    }

    fn loop_init(&mut self, init: &'a ast::Stmt<'a>) {
        if self.options.version >= Version::V2021 {
            return self.statement(init, &[]);
        }
        if let StmtKind::Decl(ast::Decl::Variables(declaration)) = init.kind {
            for declarator in declaration.declarators {
                if let Some(super::Entity::Variable(hidden)) = self.scopes.declared_here(declarator.name.symbol) {
                    self.body.leaked_counters.insert(hidden);
                }
            }
        }
        let start = self.body.statements.len();
        self.statement(init, &[]);
        let Body { statements, leaked_counters, .. } = &mut self.body;
        leaked_counters.extend(statements[start..].iter().filter_map(|statement| match statement {
            Stmt::Declare(counter) => Some(*counter),
            _ => None,
        }));
    }

    fn return_statement(&mut self, written: Option<&'a ast::Expr<'a>>, loc: Loc) -> Stmt<'a> {
        let value = match (written.map(|value| self.expression(value)), self.body.result.unwrap_or(Type::Error)) {
            (None, Type::Void | Type::Error) => return Stmt::Return(None, loc),
            (None, result) => self.fail(loc, format!("the function must return `{}`", self.describe(result))),
            (Some(value), Type::Void) if !matches!(value.ty, Type::Void | Type::Error) => {
                self.fail(loc, "a `void` function cannot return a value")
            }
            (Some(value), result) => self.convert(value, result),
        };
        Stmt::Return(Some(self.alloc(value)), loc)
    }
}
