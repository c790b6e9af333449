//! A whole shader or library.

use cranelift_entity::PrimaryMap;
use hlslc_source::Loc;
use serde::{Deserialize, Serialize};

use crate::{AddressSpace, Context, EntryPoint, Field, Function, Target, Value};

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
}
