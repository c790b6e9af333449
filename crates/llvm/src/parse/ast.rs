//! LLVM text as it is written. Names are not resolved, and types are not checked.

use std::borrow::Cow;

use cranelift_entity::EntityRef;
use hlslc_ir::{BinaryOp, CastOp, Predicate};
use hlslc_source::Loc;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

/// A number, for what LLVM leaves unnamed.
pub type Name<'a> = Cow<'a, str>;

hlslc_ir::entity!(Ty, "ty");

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum TyData<'a> {
    Void,
    Int(u32),
    Float(u32),
    Pointer(u32),
    Vector(Ty, u32),
    Array(Ty, u32),
    Struct {
        is_packed: bool,
        members: Vec<Ty>,
    },
    Named(Name<'a>),
    Target {
        name: Name<'a>,
        types: Vec<Ty>,
        numbers: Vec<u32>,
    },
    /// `token`, `metadata` or `label`: nothing that a shader computes with.
    Marker,
}

#[derive(Clone, Debug)]
pub struct Operand<'a> {
    pub ty: Ty,
    pub loc: Loc,
    pub kind: OperandKind<'a>,
}

#[derive(Clone, Debug)]
pub enum OperandKind<'a> {
    Local(Name<'a>),
    Global(Name<'a>),
    /// An integer in two's complement, or a float in its type's format.
    Bits(u64),
    Zero,
    Undef,
    Poison,
    Aggregate(Vec<Operand<'a>>),
    Splat(Box<Operand<'a>>),
    Bytes(Cow<'a, [u8]>),
    Expression(Box<Inst<'a>>),
}

#[derive(Clone, Debug)]
pub enum Metadata<'a> {
    /// `null`, or a specialised node such as debug information.
    Null,
    String(Name<'a>),
    Value(Operand<'a>),
    Tuple(Vec<Metadata<'a>>),
    Numbered(&'a str),
}

pub type Attachments<'a> = Vec<(&'a str, Metadata<'a>)>;

#[derive(Clone, Debug)]
pub enum Opcode<'a> {
    Binary(BinaryOp),
    FNeg,
    Compare(Predicate),
    /// `fcmp true` or `fcmp false`.
    Known(bool),
    Cast(CastOp),
    PointerToInt,
    /// `freeze` or `addrspacecast`.
    Copy,
    Select,
    Phi,
    ExtractElement,
    InsertElement,
    Shuffle,
    ExtractValue(Vec<u32>),
    InsertValue(Vec<u32>),
    Alloca,
    GetElementPtr,
    Load,
    Store,
    Atomic(&'a str),
    CompareExchange,
    Call {
        callee: Name<'a>,
        convergence_token: Option<Name<'a>>,
    },
    Branch,
    Switch,
    Return,
    Unreachable,
}

#[derive(Clone, Debug)]
pub struct Inst<'a> {
    pub name: Option<Name<'a>>,
    pub loc: Loc,
    pub opcode: Opcode<'a>,
    /// The type that the instruction states apart from its operands; else that of its first operand.
    pub ty: Ty,
    pub operands: Vec<Operand<'a>>,
    pub labels: Vec<(Name<'a>, Loc)>,
    pub is_fast: bool,
    pub attachments: Attachments<'a>,
}

/// The last instruction, and no other, is a terminator.
#[derive(Debug)]
pub struct Block<'a> {
    pub name: Name<'a>,
    pub loc: Loc,
    pub insts: Vec<Inst<'a>>,
}

#[derive(Clone, Debug, Default)]
pub struct Attributes<'a> {
    pub strings: Vec<(Name<'a>, Name<'a>)>,
    pub groups: Vec<&'a str>,
}

#[derive(Debug)]
pub struct Function<'a> {
    pub loc: Loc,
    /// Whether other modules can call it.
    pub is_visible: bool,
    pub result: Ty,
    pub params: Vec<(Ty, Name<'a>)>,
    /// With those of its groups.
    pub attributes: Attributes<'a>,
    pub attachments: Attachments<'a>,
    /// None, for a declaration.
    pub blocks: Vec<Block<'a>>,
}

#[derive(Debug)]
pub struct Global<'a> {
    pub loc: Loc,
    pub ty: Ty,
    pub space: u32,
    pub is_constant: bool,
    pub initializer: Option<Operand<'a>>,
    pub attachments: Attachments<'a>,
}

#[derive(Default, Debug)]
pub struct Module<'a> {
    pub triple: Option<(Name<'a>, Loc)>,
    pub data_layout: Option<Name<'a>>,
    pub types: IndexSet<TyData<'a>, FxBuildHasher>,
    pub type_definitions: FxHashMap<Name<'a>, Ty>,
    pub globals: IndexMap<Name<'a>, Global<'a>, FxBuildHasher>,
    pub functions: IndexMap<Name<'a>, Function<'a>, FxBuildHasher>,
    /// Named and numbered.
    pub metadata: FxHashMap<&'a str, (Metadata<'a>, Loc)>,
}

impl<'a> Module<'a> {
    pub fn ty(&self, ty: Ty) -> &TyData<'a> {
        &self.types[ty.index()]
    }

    /// A named type's definition; any other type itself.
    pub fn definition(&self, ty: Ty) -> &TyData<'a> {
        match self.ty(ty) {
            named @ TyData::Named(name) => self.type_definitions.get(name).map_or(named, |&body| self.ty(body)),
            other => other,
        }
    }

    /// What a tuple holds, or nothing.
    pub fn items<'m>(&'m self, node: &'m Metadata<'a>) -> &'m [Metadata<'a>] {
        let node = match node {
            Metadata::Numbered(number) => self.metadata.get(number).map_or(node, |(node, _)| node),
            _ => node,
        };
        if let Metadata::Tuple(items) = node { items } else { &[] }
    }

    /// What each tuple of a named node holds, and where it is.
    pub fn named_tuples(&self, name: &str) -> impl Iterator<Item = (&[Metadata<'a>], Loc)> {
        self.metadata.get(name).into_iter().flat_map(move |(list, loc)| {
            self.items(list).iter().map(move |node| match node {
                Metadata::Numbered(number) => (self.items(node), self.metadata.get(number).map_or(*loc, |own| own.1)),
                _ => (self.items(node), *loc),
            })
        })
    }
}

impl<'a> Attributes<'a> {
    pub fn string(&self, key: &str) -> Option<&str> {
        self.strings.iter().find(|(name, _)| name == key).map(|(_, value)| &**value)
    }
}

impl<'a> Function<'a> {
    pub fn insts(&self) -> impl Iterator<Item = &Inst<'a>> {
        self.blocks.iter().flat_map(|block| &block.insts)
    }
}

impl Opcode<'_> {
    pub fn is_terminator(&self) -> bool {
        matches!(self, Opcode::Branch | Opcode::Switch | Opcode::Return | Opcode::Unreachable)
    }
}

pub fn attachment<'m, 'a>(attachments: &'m Attachments<'a>, name: &str) -> Option<&'m Metadata<'a>> {
    attachments.iter().find(|(kind, _)| *kind == name).map(|(_, node)| node)
}

pub fn is_number(name: &str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_digit())
}
