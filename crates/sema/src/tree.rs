//! The typed tree.

use cranelift_entity::PrimaryMap;
use hlslc_ir::entity;
use hlslc_source::{Loc, Names, Symbol};
pub use hlslc_syntax::ast::{BinaryOp, Modifiers, Name, Register, UnaryOp};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::attributes::Attributes;
use crate::builtins::Builtin;
use crate::constant::Number;
use crate::inline_spirv::{InlineSpirv, InlineType, Pointee};
use crate::scalar::Scalar;
use crate::types::{Argument, Array, ArrayId, EnumId, Object, ObjectId, Qualified, RecordId, Shape, Type};

entity!(VariableId, "variable");
entity!(FunctionId, "function");

#[derive(Clone, Default)]
pub struct Program<'a> {
    pub names: Names,
    pub variables: PrimaryMap<VariableId, Variable<'a>>,
    pub functions: PrimaryMap<FunctionId, Function<'a>>,
    pub records: PrimaryMap<RecordId, Record<'a>>,
    pub enums: PrimaryMap<EnumId, Enum<'a>>,
    /// What the application supplies, in the order of its declarations.
    pub uniforms: Vec<Uniform<'a>>,
    pub inline_spirv: InlineSpirv<'a>,
    pub subobjects: Vec<hlslc_ir::Subobject>,
    pub(crate) arrays: IndexSet<Array, FxBuildHasher>,
    pub(crate) objects: IndexSet<Object, FxBuildHasher>,
}

impl<'a> Program<'a> {
    pub fn array(&self, ArrayId(index): ArrayId) -> Array {
        self.arrays[index as usize]
    }

    #[inline]
    pub fn as_object(&self, ty: Type) -> Option<&Object> {
        if let Type::Object(ObjectId(index)) = ty { Some(&self.objects[index as usize]) } else { None }
    }

    pub fn without_arrays(&self, mut ty: Type) -> Type {
        while let Type::Array(array) = ty {
            ty = self.array(array).element;
        }
        ty
    }

    /// An enum's underlying type; any other type itself.
    #[inline]
    pub fn underlying(&self, ty: Type) -> Type {
        if let Type::Enum(id) = ty { Type::of(self.enums[id].underlying) } else { ty }
    }

    /// What the type is made of.
    pub fn contents(&self, ty: Type) -> Contents {
        match ty {
            Type::Numeric(_, shape) => Contents {
                numbers: shape.count().into(),
                has_long_vector: matches!(shape, Shape::Vector(5..)),
                ..Contents::default()
            },
            Type::Enum(_) => Contents { numbers: 1, ..Contents::default() },
            Type::Object(_) if matches!(self.as_inline_type(ty), Some(InlineType::Spelt { size: 1.., .. })) => {
                Contents { numbers: 1, ..Contents::default() }
            }
            Type::Object(_) | Type::String => Contents { objects: 1, ..Contents::default() },
            Type::Record(record) => self.records[record].contents,
            Type::Array(array) => {
                let Array { element, length } = self.array(array);
                let (each, length) = (self.contents(element), u64::from(length.max(1)));
                let (numbers, objects) = (each.numbers.saturating_mul(length), each.objects.saturating_mul(length));
                Contents {
                    numbers,
                    objects,
                    members: each.members.saturating_mul(length),
                    depth: each.depth + 1,
                    ..each
                }
            }
            Type::Void | Type::Error => Contents::default(),
        }
    }

    pub fn base_of(&self, record: RecordId) -> Option<RecordId> {
        match self.records[record].fields.first() {
            Some(Field { is_base: true, ty: Qualified { ty: Type::Record(base), .. }, .. }) => Some(*base),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Default, Debug)]
pub struct Contents {
    pub numbers: u64,
    pub objects: u64,
    /// Members of structs, empty ones too.
    pub members: u64,
    /// Of arrays and structs within each other.
    pub depth: u32,
    /// Of more than four lanes. No interface to the application or to another stage can hold one.
    pub has_long_vector: bool,
}

impl Contents {
    /// Whether it can pass between stages.
    pub fn fits_interfaces(self) -> bool {
        self.objects == 0 && !self.has_long_vector
    }

    /// How many items an initialiser list needs.
    pub fn total(self) -> u64 {
        self.numbers.saturating_add(self.objects)
    }
}

#[derive(Clone)]
pub enum Uniform<'a> {
    Variable(VariableId),
    Block(Block<'a>),
}

/// A `cbuffer` or `tbuffer`.
#[derive(Clone)]
pub struct Block<'a> {
    pub name: Name,
    pub is_texture: bool,
    pub register: Option<Register>,
    pub attributes: Attributes<'a>,
    pub members: Vec<VariableId>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Storage {
    /// Or a parameter.
    Local,
    Static,
    /// A static declared in a function, and initialised when control first passes it.
    StaticLocal,
    GroupShared,
    Uniform,
}

#[derive(Clone, Debug)]
pub struct Variable<'a> {
    pub name: Name,
    pub ty: Qualified,
    pub storage: Storage,
    /// A parameter's is its default.
    pub initializer: Option<&'a Expr<'a>>,
    /// The scalars of a `const` variable whose value is known.
    pub constant: Option<&'a [Number]>,
    /// Something may change it after its declaration.
    pub is_written: bool,
    /// The initialiser must run even if the variable is never used.
    pub has_side_effects: bool,
    /// How many initialisers came before its own, which may stand apart from its declaration.
    pub order: u32,
    pub decorations: &'a Decorations<'a>,
}

/// What a declaration may carry besides its type.
#[derive(Clone, Copy, Debug)]
pub struct Decorations<'a> {
    pub attributes: Attributes<'a>,
    pub semantic: Option<Name>,
    pub register: Option<Register>,
    /// Those before the last: a struct of resources may have one of each class.
    pub other_registers: &'a [Register],
    /// In bytes, from `packoffset` or `register(c)`.
    pub offset: Option<u32>,
    /// `read` or `write`, and the stages.
    pub payload_access: &'a [(Name, &'a [Name])],
}

impl Decorations<'_> {
    pub const NONE: &'static Decorations<'static> = &Decorations {
        attributes: Attributes(&[]),
        semantic: None,
        register: None,
        other_registers: &[],
        offset: None,
        payload_access: &[],
    };
}

#[derive(Clone, Copy)]
pub struct Function<'a> {
    pub name: Name,
    /// The namespaces and structs around it, outermost first.
    pub qualifiers: &'a [Symbol],
    pub result: Qualified,
    pub params: &'a [VariableId],
    /// The struct that it is a member of.
    pub owner: Option<RecordId>,
    /// The type of `this`.
    pub receiver: Option<RecordId>,
    pub is_const: bool,
    /// Of the function and its result.
    pub decorations: &'a Decorations<'a>,
    /// With the place of the closing brace.
    pub body: Option<(&'a [Stmt<'a>], Loc)>,
    pub is_template_instance: bool,
}

#[derive(Clone)]
pub struct Record<'a> {
    /// With its namespaces and template arguments.
    pub name: &'a str,
    /// The struct that it is declared in.
    pub outer: Option<RecordId>,
    /// Of a template's instance.
    pub arguments: &'a [Argument],
    pub loc: Loc,
    pub is_class: bool,
    pub attributes: Attributes<'a>,
    /// A base class comes first.
    pub fields: Vec<Field<'a>>,
    pub contents: Contents,
}

#[derive(Clone, Copy, Debug)]
pub struct Field<'a> {
    pub name: Name,
    pub ty: Qualified,
    pub is_base: bool,
    /// The member in memory. Neighbouring bit-fields share one.
    pub slot: u32,
    pub bits: Option<BitRange>,
    pub decorations: &'a Decorations<'a>,
}

impl Field<'_> {
    /// The type of the member in memory that this field starts, if it starts one.
    pub fn slot_type(&self) -> Option<Qualified> {
        self.bits.map_or(Some(self.ty), |bits| (bits.start == 0).then(|| Type::of(bits.word).into()))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct BitRange {
    pub start: u8,
    pub width: u8,
    /// The type of the member in memory.
    pub word: Scalar,
    pub is_signed: bool,
}

#[derive(Clone)]
pub struct Enum<'a> {
    pub name: &'a str,
    pub underlying: Scalar,
    pub is_scoped: bool,
    /// It names no underlying type and has no negative value, so its bit-fields have no sign.
    pub is_natural: bool,
    /// For a `vk::BufferPointer`.
    pub pointee: Option<Pointee>,
}

#[derive(Clone, Copy, Debug)]
pub struct Expr<'a> {
    pub kind: ExprKind<'a>,
    pub ty: Type,
    pub loc: Loc,
}

impl Expr<'_> {
    /// The variable that a place lies in.
    pub fn root_variable(&self) -> Option<VariableId> {
        let mut place = self;
        loop {
            match place.kind {
                ExprKind::Variable(id) => return Some(id),
                ExprKind::Field(base, _) | ExprKind::Index([base, _]) | ExprKind::Swizzle(base, _) => place = base,
                _ => return None,
            }
        }
    }

    /// The least and the greatest of 0 and the constants that a `literal int` is computed from.
    pub(crate) fn literal_range(&self) -> (i64, i64) {
        let operands = match self.kind {
            _ if self.ty.scalar() != Some(Scalar::LiteralInt) => &[],
            ExprKind::Constant(number) => return (number.as_int().min(0), number.as_int().max(0)),
            ExprKind::Unary(_, operand) | ExprKind::Convert(operand) | ExprKind::Swizzle(operand, _) => {
                std::slice::from_ref(operand)
            }
            ExprKind::Binary(_, operands) => operands,
            ExprKind::Conditional(operands) | ExprKind::Select(operands) => operands,
            ExprKind::Builtin(call) => call.args,
            _ => &[],
        };
        literal_range(operands)
    }
}

fn literal_range(operands: &[Expr]) -> (i64, i64) {
    operands.iter().map(Expr::literal_range).fold((0, 0), |all, next| (all.0.min(next.0), all.1.max(next.1)))
}

/// The narrowest type for these operands' literals, if `int` cannot hold them. One that is no constant has 32 bits
/// otherwise.
pub(crate) fn wide_literal_type(operands: &[Expr]) -> Option<Scalar> {
    let (least, greatest) = literal_range(operands);
    Scalar::wider_than_int(least, greatest)
}

/// An expression that names storage is read or written as its parent requires.
#[derive(Clone, Copy, Debug)]
pub enum ExprKind<'a> {
    /// Of a scalar or an enum.
    Constant(Number),
    String(&'a str),
    Variable(VariableId),
    This,
    /// An optional argument that is not given, or the object of a function that has none.
    Absent,
    /// By its index in [`Record::fields`].
    Field(&'a Expr<'a>, u32),
    /// Into an array, a patch, a vector or a matrix.
    Index(&'a [Expr<'a>; 2]),
    Swizzle(&'a Expr<'a>, Lanes),
    /// `resource[index]`
    Element(&'a [Expr<'a>; 2]),
    /// `texture.mips[level][index]` or `texture.sample[sample][index]`
    Subresource(&'a [Expr<'a>; 3]),
    /// The struct in a `ConstantBuffer<T>`, or what a `vk::BufferPointer` points to.
    Contents(&'a Expr<'a>),
    /// `heap[index]`, once it has the type of a resource.
    HeapEntry(&'a Expr<'a>),
    Unary(UnaryOp, &'a Expr<'a>),
    /// The operands have one type. `&&` and `||` evaluate both.
    Binary(BinaryOp, &'a [Expr<'a>; 2]),
    /// Evaluates only the chosen operand.
    Conditional(&'a [Expr<'a>; 3]),
    /// Evaluates all three, and chooses lane by lane.
    Select(&'a [Expr<'a>; 3]),
    Assign(&'a [Expr<'a>; 2]),
    /// `a += b` or `a++`. The operation has the type of the second operand.
    Update {
        op: BinaryOp,
        operands: &'a [Expr<'a>; 2],
        gives_old_value: bool,
    },
    Comma(&'a [Expr<'a>; 2]),
    /// Numbers splat, truncate or reshape. Anything else goes scalar by scalar, dropping those left over.
    Convert(&'a Expr<'a>),
    /// From the scalars and objects of the items, in order.
    Construct(&'a [Expr<'a>]),
    /// A method's first argument is its object. An `out` argument keeps its own type.
    Call(FunctionId, &'a [Expr<'a>]),
    Builtin(&'a BuiltinCall<'a>),
}

/// Indices of a vector's lanes, or of a matrix's scalars row by row.
#[derive(Clone, Copy, Debug)]
pub struct Lanes {
    pub(crate) indices: [u8; 4],
    pub(crate) count: u8,
}

impl Lanes {
    pub fn as_slice(&self) -> &[u8] {
        &self.indices[..self.count.into()]
    }
}

#[derive(Clone, Copy, Debug)]
pub struct BuiltinCall<'a> {
    pub builtin: &'static Builtin,
    pub object: Expr<'a>,
    /// One for each parameter. An `out` argument keeps its own type.
    pub args: &'a [Expr<'a>],
}

pub type Exprs<'a> = SmallVec<[Expr<'a>; 6]>;

#[derive(Clone, Copy, Debug)]
pub enum Stmt<'a> {
    Expr(&'a Expr<'a>),
    Declare(VariableId),
    If(&'a If<'a>),
    Loop(&'a Loop<'a>),
    Switch(&'a Switch<'a>),
    Break(Loc),
    Continue(Loc),
    Discard(Loc),
    Return(Option<&'a Expr<'a>>, Loc),
}

#[derive(Clone, Copy, Debug)]
pub struct If<'a> {
    pub condition: Expr<'a>,
    pub then: &'a [Stmt<'a>],
    pub otherwise: &'a [Stmt<'a>],
    pub attributes: Attributes<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct Loop<'a> {
    /// Declares the condition's variable, on each iteration.
    pub prelude: &'a [Stmt<'a>],
    pub condition: Option<Expr<'a>>,
    pub body: &'a [Stmt<'a>],
    pub step: Option<Expr<'a>>,
    pub tests_first: bool,
    pub attributes: Attributes<'a>,
    pub loc: Loc,
}

#[derive(Clone, Copy, Debug)]
pub struct Switch<'a> {
    pub value: Expr<'a>,
    /// Each falls into the next.
    pub sections: &'a [Section<'a>],
    pub attributes: Attributes<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct Section<'a> {
    pub cases: &'a [i64],
    pub is_default: bool,
    pub body: &'a [Stmt<'a>],
}
