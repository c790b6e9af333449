//! A whole shader or library.

use cranelift_entity::PrimaryMap;
use hlslc_source::Loc;
use serde::{Deserialize, Serialize};

use crate::{AddressSpace, Context, EntryPoint, Field, Function, InlineSite, InlineSiteId, Target, Value};

crate::entity!(FuncId, "function");
crate::entity!(GlobalId, "global");

#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Global {
    pub field: Field,
    pub loc: Loc,
    pub space: AddressSpace,
    /// A constant. Without one the contents start undefined.
    #[serde(skip)]
    pub initializer: Option<Value>,
    pub is_constant: bool,
    /// For a stage parameter that contains structs: one global for each member that is no struct, depth first, with
    /// the arrays around the structs wrapped around it. The optimiser moves every access to these.
    pub members: Vec<GlobalId>,
}

impl Global {
    pub fn new(field: Field, loc: Loc, space: AddressSpace) -> Self {
        Global { field, loc, space, initializer: None, is_constant: false, members: Vec::new() }
    }
}

#[derive(Clone)]
pub struct Module {
    /// Apart from the functions, so that a pass can change one of them and this.
    pub cx: Context,
    pub functions: PrimaryMap<FuncId, Function>,
    pub entry_points: Vec<EntryPoint>,
    pub subobjects: Vec<crate::Subobject>,
}

impl Module {
    pub fn new(target: Target) -> Self {
        Module {
            cx: Context::new(target),
            functions: PrimaryMap::new(),
            entry_points: Vec::new(),
            subobjects: Vec::new(),
        }
    }

    /// The inlined call that `site` stands for, if the source has one. An entry point's code is inlined into
    /// `outermost`, a function that reads its inputs, and the source has only one of those two.
    pub fn written_call(&self, outermost: FuncId, site: InlineSiteId) -> Option<InlineSite> {
        let call = self.cx.inline_sites[site.0.checked_sub(1)? as usize];
        let is_wrapped =
            call.parent == InlineSiteId::NONE && self.functions[call.callee].loc == self.functions[outermost].loc;
        let caller =
            call.parent.0.checked_sub(1).map_or(outermost, |index| self.cx.inline_sites[index as usize].callee);
        let loc = if call.call == Loc::NONE { self.functions[caller].loc } else { call.call };
        (!is_wrapped).then_some(InlineSite { call: loc, ..call })
    }
}
