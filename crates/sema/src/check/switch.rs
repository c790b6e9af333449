//! A `switch`, cut into sections at its labels.

use hlslc_source::Loc;
use hlslc_syntax::ast::{self, StmtKind};
use rustc_hash::FxHashSet;

use super::Checker;
use crate::attributes::Attributes;
use crate::constant::Number;
use crate::scalar::Scalar;
use crate::tree::{Section, Stmt, Switch};
use crate::types::Type;

/// The sections so far, and the labels of the one that is open.
struct Cut<'a> {
    scalar: Scalar,
    /// Where the open section's statements begin, among those of the open blocks.
    start: usize,
    /// `None` stands for `default`.
    seen: FxHashSet<Option<i64>>,
    done: Vec<Section<'a>>,
    cases: Vec<i64>,
    is_default: bool,
}

fn statements_of<'a>(statement: &'a ast::Stmt<'a>) -> &'a [ast::Stmt<'a>] {
    if let StmtKind::Block(statements) = statement.kind { statements } else { std::slice::from_ref(statement) }
}

fn has_label(statement: &ast::Stmt) -> bool {
    match statement.kind {
        StmtKind::Block(statements) => statements.iter().any(has_label),
        kind => matches!(kind, StmtKind::Label(_)),
    }
}

impl<'a> Checker<'a> {
    pub(super) fn switch(
        &mut self,
        value: &'a ast::Condition<'a>,
        body: &'a ast::Stmt<'a>,
        attributes: Attributes<'a>,
    ) -> Stmt<'a> {
        let value = self.condition_value(value);
        let scalar = match self.program.underlying(value.ty) {
            Type::Numeric(scalar, shape) if shape.count() == 1 && scalar.is_integer() && scalar.bits() >= 32 => {
                scalar.concrete()
            }
            Type::Numeric(_, shape) if shape.count() == 1 => Scalar::Int,
            Type::Error => Scalar::Int,
            other => {
                self.error(value.loc, format!("a `switch` needs an integer, not `{}`", self.describe(other)));
                Scalar::Int
            }
        };
        let value = self.converted(value, Type::of(scalar));
        let outer = std::mem::replace(&mut self.body.in_switch, true);
        let mut cut = Cut {
            scalar,
            start: self.body.statements.len(),
            seen: FxHashSet::default(),
            done: Vec::new(),
            cases: Vec::new(),
            is_default: false,
        };
        self.labelled_block(statements_of(body), &mut cut);
        self.end_section(&mut cut);
        let sections = self.slice(&cut.done);
        self.body.in_switch = outer;
        Stmt::Switch(self.alloc(Switch { value, sections, attributes }))
    }

    fn labelled_block(&mut self, statements: &'a [ast::Stmt<'a>], cut: &mut Cut<'a>) {
        self.in_block(|this| {
            this.body.is_in_switch_scope = true;
            for statement in statements {
                match statement.kind {
                    StmtKind::Label(value) => this.label(value, statement.loc, cut),
                    StmtKind::Block(inner) if has_label(statement) => this.labelled_block(inner, cut),
                    _ => this.statement(statement, &[]),
                }
            }
        });
    }

    fn label(&mut self, value: Option<&'a ast::Expr<'a>>, loc: Loc, cut: &mut Cut<'a>) {
        if self.body.statements.len() > cut.start {
            self.end_section(cut);
        }
        let case = match value.map(|value| self.integer_constant(value)) {
            Some(None) => return,
            known => known.flatten().map(|value| Number::Int(value).convert(Scalar::Int64, cut.scalar).as_int()),
        };
        if !cut.seen.insert(case) {
            self.error(loc, "the `switch` already has this label");
        }
        cut.cases.extend(case);
        cut.is_default |= case.is_none();
    }

    fn end_section(&mut self, cut: &mut Cut<'a>) {
        let (cases, body) = (self.slice(&cut.cases), self.slice(&self.body.statements[cut.start..]));
        cut.done.push(Section { cases, is_default: std::mem::take(&mut cut.is_default), body });
        cut.cases.clear();
        self.body.statements.truncate(cut.start);
    }
}
