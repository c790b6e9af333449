//! Whether control can reach the end of a function.

use hlslc_ir::Intrinsic;

use super::Checker;
use crate::builtins::Lowering;
use crate::tree::{Expr, ExprKind, Loop, Stmt, Switch};
use crate::types::Type;

/// The ways in which control can leave some statements, other than by returning.
#[derive(Clone, Copy, Default)]
struct Exits {
    finishes: bool,
    breaks: bool,
    continues: bool,
}

impl Exits {
    const FINISHES: Exits = Exits { finishes: true, breaks: false, continues: false };

    fn or(self, other: Exits) -> Exits {
        Exits {
            finishes: self.finishes || other.finishes,
            breaks: self.breaks || other.breaks,
            continues: self.continues || other.continues,
        }
    }
}

impl Checker<'_> {
    pub(super) fn can_finish(&self, body: &[Stmt]) -> bool {
        !matches!(body.last(), Some(Stmt::Return(..))) && self.exits(body).finishes
    }

    fn exits(&self, statements: &[Stmt]) -> Exits {
        let mut all = Exits::FINISHES;
        for statement in statements {
            if std::mem::take(&mut all.finishes) {
                all = all.or(self.statement_exits(statement));
            }
        }
        all
    }

    fn known_truth(&self, condition: &Expr) -> Option<bool> {
        Some(self.program.evaluate(condition)?[0].is_true())
    }

    fn statement_exits(&self, statement: &Stmt) -> Exits {
        match statement {
            Stmt::Return(..) => Exits::default(),
            Stmt::Break(_) => Exits { breaks: true, ..Exits::default() },
            Stmt::Continue(_) => Exits { continues: true, ..Exits::default() },
            Stmt::Expr(Expr { kind: ExprKind::Builtin(call), .. })
                if matches!(
                    call.builtin.lowering,
                    Lowering::Op(Intrinsic::IgnoreHit | Intrinsic::AcceptHitAndEndSearch)
                ) =>
            {
                Exits::default()
            }
            Stmt::Expr(_) | Stmt::Declare(_) | Stmt::Discard(_) => Exits::FINISHES,
            Stmt::If(statement) => match self.known_truth(&statement.condition) {
                Some(truth) => self.exits(if truth { statement.then } else { statement.otherwise }),
                None => self.exits(statement.then).or(self.exits(statement.otherwise)),
            },
            Stmt::Loop(statement) => self.loop_exits(statement),
            Stmt::Switch(statement) => self.switch_exits(statement),
        }
    }

    fn loop_exits(&self, statement: &Loop) -> Exits {
        let body = self.exits(statement.body);
        let can_fail = statement.condition.is_some_and(|condition| self.known_truth(&condition) != Some(true));
        let is_tested = statement.tests_first || body.finishes || body.continues;
        Exits { finishes: body.breaks || can_fail && is_tested, ..Exits::default() }
    }

    fn switch_exits(&self, statement: &Switch) -> Exits {
        // The labels are trusted to cover an enum, or a value that is known.
        let is_of_enum = matches!(statement.value.kind, ExprKind::Convert(Expr { ty: Type::Enum(_), .. }));
        let is_covered = is_of_enum
            || self.program.evaluate(&statement.value).is_some()
            || statement.sections.iter().any(|section| section.is_default);
        let all = statement.sections.iter().fold(Exits::FINISHES, |earlier, section| {
            Exits { finishes: false, ..earlier }.or(self.exits(section.body))
        });
        Exits { finishes: all.finishes || all.breaks || !is_covered, breaks: false, continues: all.continues }
    }
}
