//! The ends of blocks, and their hints.

use hlslc_bitcode as bc;
use hlslc_ir::{Block, Hint, Terminator};

use super::{Operands, Writer};
use crate::FlowControl;
use crate::ops::{Attribute, as_dx_op};

impl Writer<'_, '_> {
    pub(super) fn terminator(&mut self, block: Block) {
        let data = &self.func[block];
        let mut operands: Operands =
            data.terminator.operand().map(|operand| self.defined(operand)).into_iter().collect();
        let op = match &data.terminator {
            Terminator::Jump(_) | Terminator::Branch(..) => {
                operands.extend(data.terminator.successors().iter().map(|&target| self.blocks[target].into()));
                bc::Op::Br
            }
            Terminator::Switch { cases, targets, .. } => {
                let ty = self.type_of(operands[0]);
                operands.push(self.blocks[targets[0]].into());
                for (&case, &target) in cases.iter().zip(&targets[1..]) {
                    operands.extend([self.e.module.scalar(ty, case), self.blocks[target].into()]);
                }
                bc::Op::Switch
            }
            Terminator::Return(_) => bc::Op::Ret,
            Terminator::Unreachable if self.ends_shader(block) => bc::Op::Unreachable,
            // DXIL allows no other `unreachable`.
            Terminator::Unreachable => {
                let result = self.e.ty(self.func.result);
                operands.extend((result != bc::TypeId::VOID).then(|| self.e.module.zero(result)));
                bc::Op::Ret
            }
        };
        let terminator = self.body.push(op, bc::TypeId::VOID, &operands);
        self.attach_hints(block, terminator);
    }

    fn ends_shader(&self, block: Block) -> bool {
        let last = self.func[block].insts.last().and_then(|&last| as_dx_op(self.e.cx, &self.func[last]));
        last.is_some_and(|(op, _)| op.row().attribute == Attribute::NoReturn)
    }

    fn attach_hints(&mut self, block: Block, terminator: bc::InstId) {
        const HINTS: &str = "dx.controlflow.hints";
        let (data, m) = (&self.func[block], &mut self.e.module);
        let hint = match (data.branch_hint, self.e.program.options.flow_control) {
            _ if data.terminator.successors().len() < 2 => None,
            (Some(Hint::Branch), _) | (None, Some(FlowControl::Prefer)) => Some(1),
            (Some(Hint::Flatten), _) | (None, Some(FlowControl::Avoid)) => Some(2),
            _ => None,
        };
        if let Some(hint) = hint {
            let operands = [m.md_string(HINTS), m.md_i32(hint)];
            self.body.attach(terminator, m.md_kind(HINTS), m.md_self_referring(&operands));
        }
        let closes_kept_loop = |&header: &Block| {
            self.blocks[header] <= self.blocks[block] && matches!(self.func[header].loop_hint, Some((Hint::Loop, _)))
        };
        if data.terminator.successors().iter().any(closes_kept_loop) {
            let name = m.md_string("llvm.loop.unroll.disable");
            let request = m.md_node([name]);
            self.body.attach(terminator, m.md_kind("llvm.loop"), m.md_self_referring(&[request]));
        }
    }
}
