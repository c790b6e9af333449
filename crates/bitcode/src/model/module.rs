//! The module, its globals and its functions.

use std::ops::{Index, IndexMut};

use super::metadata::MetadataIndex;
use super::types::PRIMITIVE_TYPES;
use super::*;

coded!(Linkage {
    External = 0 "external", Appending = 2 "appending", Internal = 3 "internal", ExternWeak = 7 "extern_weak",
    Common = 8 "common", Private = 9 "private", AvailableExternally = 12 "available_externally",
    Weak = 16 "weak", WeakOdr = 17 "weak_odr", LinkOnce = 18 "linkonce", LinkOnceOdr = 19 "linkonce_odr",
});

#[derive(Clone, Debug)]
pub struct Global {
    pub name: String,
    /// The pointer that the global is, which gives its content's type and its address space.
    pub ty: TypeId,
    pub linkage: Linkage,
    pub constant: bool,
    pub unnamed_addr: bool,
    /// In bytes, or 0.
    pub align: u32,
    pub initializer: Option<Value>,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    /// The function type.
    pub ty: TypeId,
    /// A pointer to `ty`: the type of the function as a value.
    pub pointer_ty: TypeId,
    pub linkage: Linkage,
    pub attributes: AttributesId,
    /// `None` for a declaration.
    pub body: Option<Body>,
}

/// Index it with any id but a body's. Every global and function is written, used or not.
#[derive(Clone, Debug)]
pub struct Module {
    pub triple: String,
    pub data_layout: String,
    pub globals: Vec<Global>,
    pub functions: Vec<Function>,
    pub named_metadata: Vec<NamedMetadata>,
    pub(super) types: Interner<Type>,
    pub(super) constants: Interner<Constant>,
    pub(crate) attribute_lists: Interner<Vec<AttributeGroup>>,
    pub(super) metadata: Vec<Metadata>,
    pub(super) metadata_index: MetadataIndex,
    /// Most of reflection is a few numbers, over and over.
    pub(super) metadata_numbers: rustc_hash::FxHashMap<u32, MdId>,
    pub(super) custom_md_kinds: Vec<String>,
}

impl Module {
    pub fn new(triple: &str, data_layout: &str) -> Module {
        const TYPICAL_TYPES: usize = 56;
        const TYPICAL_CONSTANTS: usize = 224;
        let mut types = Interner::with_capacity_and_hasher(TYPICAL_TYPES, Default::default());
        types.extend(PRIMITIVE_TYPES);
        Module {
            triple: triple.into(),
            data_layout: data_layout.into(),
            globals: Vec::new(),
            functions: Vec::new(),
            named_metadata: Vec::new(),
            types,
            constants: Interner::with_capacity_and_hasher(TYPICAL_CONSTANTS, Default::default()),
            attribute_lists: Interner::from_iter([Vec::new()]),
            metadata: Vec::new(),
            metadata_index: MetadataIndex::default(),
            metadata_numbers: Default::default(),
            custom_md_kinds: Vec::new(),
        }
    }

    /// An external, mutable global holding a `content`. Set the rest through `module[id]`.
    pub fn add_global(&mut self, name: &str, content: TypeId, space: u32) -> GlobalId {
        let ty = self.pointer_type(content, space);
        self.globals.push(Global {
            name: name.into(),
            ty,
            linkage: Linkage::External,
            constant: false,
            unnamed_addr: false,
            align: 0,
            initializer: None,
        });
        GlobalId(self.globals.len() as u32 - 1)
    }

    /// An external declaration. Define it by setting `module[id].body`.
    pub fn add_function(&mut self, name: &str, ty: TypeId, attributes: AttributesId) -> FuncId {
        let pointer_ty = self.pointer_type(ty, 0);
        let linkage = Linkage::External;
        self.functions.push(Function { name: name.into(), ty, pointer_ty, linkage, attributes, body: None });
        FuncId(self.functions.len() as u32 - 1)
    }

    /// The type of a value that is not local.
    pub fn global_type(&self, value: Value) -> Option<TypeId> {
        match value {
            Value::Const(id) => Some(self[id].ty),
            Value::Global(id) => Some(self[id].ty),
            Value::Function(id) => Some(self[id].pointer_ty),
            Value::Metadata(_) => Some(TypeId::METADATA),
            Value::Arg(_) | Value::Inst(_) | Value::Block(_) => None,
        }
    }

    /// The type of an operand in `body`, which belongs to a function of type `function_ty`.
    #[inline]
    pub fn type_of(&self, value: Value, function_ty: TypeId, body: &Body) -> TypeId {
        match value {
            Value::Inst(inst) => body[inst].ty,
            Value::Arg(index) => self.signature(function_ty).expect("a function type").1[index as usize],
            other => self.global_type(other).unwrap_or(TypeId::LABEL),
        }
    }

    /// The type of a GEP, or `None` if `indices` do not fit the base's type.
    pub fn gep_type(&mut self, base: TypeId, indices: &[Value]) -> Option<TypeId> {
        let (mut ty, space) = self.pointee(base)?;
        for &index in indices.iter().skip(1) {
            ty = self.member_type(ty, self.as_scalar(index).unwrap_or(u64::MAX))?;
        }
        Some(self.pointer_type(ty, space))
    }
}

macro_rules! tables {
    ($($id:ident => $table:ident: $item:ty),*) => {$(
        impl Index<$id> for Module {
            type Output = $item;

            #[inline]
            fn index(&self, id: $id) -> &$item {
                &self.$table[id.index()]
            }
        }
    )*};
}

tables!(
    TypeId => types: Type,
    ConstId => constants: Constant,
    GlobalId => globals: Global,
    FuncId => functions: Function,
    MdId => metadata: Metadata,
    AttributesId => attribute_lists: Vec<AttributeGroup>
);

impl IndexMut<GlobalId> for Module {
    fn index_mut(&mut self, id: GlobalId) -> &mut Global {
        &mut self.globals[id.index()]
    }
}

impl IndexMut<FuncId> for Module {
    fn index_mut(&mut self, id: FuncId) -> &mut Function {
        &mut self.functions[id.index()]
    }
}
