//! Local resource variables that some path reads before it has set them.
//!
//! Such a variable stands for the resource that the other paths give it. The paths are not checked against each other's
//! conditions, so this gives a note, which no flag makes an error.

use hlslc_ir::{Block, Op, Value};
use hlslc_sema::tree::VariableId;
use hlslc_source::Diagnostic;
use rustc_hash::FxHashSet;

use super::Body;
use crate::Binding;

impl Body<'_, '_, '_> {
    pub fn note_unset_resources(&mut self) {
        for (id, block) in std::mem::take(&mut self.unset_resources) {
            let Some(read) = self.read_while_unset(id, block) else { continue };
            let name = self.unit.program.variables[id].name;
            let message = format!("the resource `{}` may not be set when it is used here", self.unit.text(name.symbol));
            let note = Diagnostic::note(self.b.func[read].loc, message).label(name.loc, "declared without a value");
            self.unit.diagnostics.report(Diagnostic { flag: Some("sometimes-uninitialized"), ..note });
        }
    }

    fn read_while_unset(&self, id: VariableId, declared_in: Block) -> Option<Value> {
        let Binding::Address(address) = self.unit.bindings[id] else { return None };
        let (func, mut pending, mut seen) = (&*self.b.func, vec![declared_in], FxHashSet::default());
        while let Some(block) = pending.pop() {
            match func[block].insts.iter().find(|&&value| func[value].args.contains(&address)) {
                Some(&access) if func[access].op == Op::Load => return Some(access),
                Some(_) => {}
                None => pending.extend(func[block].terminator.successors().iter().filter(|&&next| seen.insert(next))),
            }
        }
        None
    }
}
