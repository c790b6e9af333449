//! Phis that can have only one value.

use hlslc_ir::{Op, Value};
use smallvec::{SmallVec, smallvec};

use super::Sweep;

/// How many phis are searched for the one value that circles among them.
const MAX_WEB: usize = 24;

impl Sweep<'_> {
    pub(super) fn trivial_phi(&mut self, phi: Value) -> Option<Value> {
        let is_header = self.headers.last() == Some(&self.b.block);
        self.only_source(phi, 1).or_else(|| is_header.then(|| self.only_source(phi, MAX_WEB))?)
    }

    /// The operands along back edges have only now been simplified. Says whether another sweep would gain.
    pub(super) fn revisit_headers(&mut self) -> bool {
        let mut changed = false;
        for header in std::mem::take(&mut self.headers) {
            self.b.block = header;
            for phi in self.b.func.live_phis(header) {
                if let Some(source) = self.only_source(phi, 1).or_else(|| self.only_source(phi, MAX_WEB)) {
                    self.b.func.replace(phi, source);
                    changed = true;
                }
            }
        }
        changed
    }

    /// The one value that reaches `phi`, looking through at most `limit` phis of its own block and later ones.
    fn only_source(&mut self, phi: Value, limit: usize) -> Option<Value> {
        let (func, block) = (&*self.b.func, self.b.block);
        let mut web: SmallVec<[Value; MAX_WEB]> = smallvec![phi];
        let (mut source, mut has_undef, mut next) = (None, false, 0);
        while let Some(&member) = web.get(next) {
            next += 1;
            for (edge, &operand) in func[member].args.iter().enumerate() {
                let operand = func.resolve(operand);
                let comes_from_before =
                    || member == phi && !self.dominators.dominates(block, func[block].predecessors[edge]);
                if web.contains(&operand) || source == Some(operand) {
                } else if self.b.cx.is_undef(operand) {
                    has_undef = true;
                } else if web.len() < limit
                    && func.inst(operand).is_some_and(|inst| inst.op == Op::Phi)
                    && !comes_from_before()
                {
                    web.push(operand);
                } else if source.replace(operand).is_some() {
                    return None;
                }
            }
        }
        let Some(source) = source else { return Some(self.b.cx.undef(func[phi].ty)) };
        // Along an undefined edge the source may never have been computed.
        let is_available = || {
            let is_param = matches!(func[source].op, Op::Param(_));
            let home = self.block_of.get(source.index()).and_then(|home| home.expand());
            is_param || home.is_some_and(|home| home != block && self.dominators.dominates(home, block))
        };
        (!has_undef || source.is_const() || is_available()).then_some(source)
    }
}
