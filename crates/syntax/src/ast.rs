//! The untyped tree. Nodes live in one arena and are plain data.
//!
//! The kinds of the commonest nodes have wide tags, so that they are copied in whole words.

use hlslc_source::{Loc, Symbol};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Name {
    pub symbol: Symbol,
    pub loc: Loc,
}

/// `a::b<T>::c`
#[derive(Clone, Copy, Debug)]
pub struct Path<'a> {
    /// Starts with `::`.
    pub is_global: bool,
    pub qualifiers: &'a [Segment<'a>],
    pub last: Segment<'a>,
}

impl Path<'_> {
    pub fn is_qualified(&self) -> bool {
        self.is_global || !self.qualifiers.is_empty()
    }

    /// The symbol of a path that is just a name.
    pub fn as_symbol(&self) -> Option<Symbol> {
        (!self.is_qualified() && self.last.args.is_none()).then_some(self.last.name.symbol)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Segment<'a> {
    pub name: Name,
    pub args: Option<&'a [TemplateArg<'a>]>,
}

#[derive(Clone, Copy, Debug)]
pub enum TemplateArg<'a> {
    /// Also a bare name, which may turn out to be a constant.
    Type(&'a TypeName<'a>),
    Value(&'a Expr<'a>),
}

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
    pub struct Modifiers: u64 {
        const CONST = 1;
        const STATIC = 1 << 1;
        const EXTERN = 1 << 2;
        const UNIFORM = 1 << 3;
        const GROUPSHARED = 1 << 4;
        const SHARED = 1 << 5;
        const VOLATILE = 1 << 6;
        const PRECISE = 1 << 7;
        const INLINE = 1 << 8;
        const EXPORT = 1 << 9;
        const TYPEDEF = 1 << 10;
        const IN = 1 << 11;
        const OUT = 1 << 12;
        const ROW_MAJOR = 1 << 13;
        const COLUMN_MAJOR = 1 << 14;
        const SNORM = 1 << 15;
        const UNORM = 1 << 16;
        const UNSIGNED = 1 << 17;
        const GLOBALLY_COHERENT = 1 << 18;
        const REORDER_COHERENT = 1 << 19;
        const LINEAR = 1 << 20;
        const CENTROID = 1 << 21;
        const CENTER = 1 << 22;
        const NO_INTERPOLATION = 1 << 23;
        const NO_PERSPECTIVE = 1 << 24;
        const SAMPLE = 1 << 25;
        const POINT = 1 << 26;
        const LINE = 1 << 27;
        const TRIANGLE = 1 << 28;
        const LINE_ADJ = 1 << 29;
        const TRIANGLE_ADJ = 1 << 30;
        const VERTICES = 1 << 31;
        const PRIMITIVES = 1 << 32;
        const INDICES = 1 << 33;
        const PAYLOAD = 1 << 34;

        const MATRIX_ORDER = Self::ROW_MAJOR.bits() | Self::COLUMN_MAJOR.bits();
        const NORMALIZED = Self::SNORM.bits() | Self::UNORM.bits();
        const COHERENCE = Self::GLOBALLY_COHERENT.bits() | Self::REORDER_COHERENT.bits();
        const INTERPOLATION = 0b11_1111 << 20;
        const PRIMITIVE = 0b1_1111 << 26;
        const MESH = 0b1111 << 31;
    }
}

/// A type as written, with the modifiers around it.
#[derive(Clone, Copy, Debug)]
pub struct TypeName<'a> {
    pub kind: TypeKind<'a>,
    pub modifiers: Modifiers,
    /// What `#pragma pack_matrix` says here.
    pub pragma_row_major: Option<bool>,
    /// Only where no name follows, as in a cast.
    pub dimensions: Dimensions<'a>,
    pub loc: Loc,
}

#[derive(Clone, Copy, Debug)]
#[repr(u64)]
pub enum TypeKind<'a> {
    Named(Path<'a>),
    Record(&'a Record<'a>),
    Enum(&'a Enum<'a>),
    Decltype(&'a Expr<'a>),
    Auto,
}

/// Outermost first; `None` for `[]`.
pub type Dimensions<'a> = &'a [Option<Expr<'a>>];

#[derive(Clone, Copy, Debug)]
pub struct Expr<'a> {
    pub kind: ExprKind<'a>,
    /// Of the operator, if there is one.
    pub loc: Loc,
}

#[derive(Clone, Copy, Debug)]
#[repr(u64)]
pub enum ExprKind<'a> {
    Int {
        value: u64,
        is_unsigned: bool,
        longs: u8,
        is_decimal: bool,
    },
    Float(f64, FloatSuffix),
    Bool(bool),
    Char(u8),
    String(&'a str),
    Name(Symbol),
    Path(&'a Path<'a>),
    This,
    Unary(UnaryOp, &'a Expr<'a>),
    Step {
        operand: &'a Expr<'a>,
        op: BinaryOp,
        is_postfix: bool,
    },
    Binary(BinaryOp, &'a [Expr<'a>; 2]),
    Assign(Option<BinaryOp>, &'a [Expr<'a>; 2]),
    Comma(&'a [Expr<'a>; 2]),
    Conditional(&'a [Expr<'a>; 3]),
    Index(&'a [Expr<'a>; 2]),
    Member(&'a Expr<'a>, Symbol),
    /// A member named with a qualifier or with template arguments.
    MemberPath(&'a Expr<'a>, &'a Path<'a>),
    /// The callee, which may name a type, and then the arguments.
    Call(&'a [Expr<'a>]),
    Cast(&'a TypeName<'a>, &'a Expr<'a>),
    /// A callee that can only be a type, such as `unsigned int`.
    Type(&'a TypeName<'a>),
    SizeOf(&'a TemplateArg<'a>),
    List(&'a [Expr<'a>]),
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum FloatSuffix {
    None,
    Half,
    Float,
    Double,
    /// `f16`, `f32` or `f64`.
    Sized(u8),
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum UnaryOp {
    Plus,
    Minus,
    Not,
    Complement,
}

impl UnaryOp {
    pub fn spelling(self) -> &'static str {
        ["+", "-", "!", "~"][self as usize]
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Shl,
    Shr,
    BitAnd,
    BitOr,
    BitXor,
    Less,
    Greater,
    LessEq,
    GreaterEq,
    Eq,
    Ne,
    And,
    Or,
}

impl BinaryOp {
    pub fn spelling(self) -> &'static str {
        ["+", "-", "*", "/", "%", "<<", ">>", "&", "|", "^", "<", ">", "<=", ">=", "==", "!=", "&&", "||"]
            [self as usize]
    }

    pub fn is_shift(self) -> bool {
        matches!(self, Self::Shl | Self::Shr)
    }

    pub fn is_bitwise(self) -> bool {
        (Self::BitAnd..=Self::BitXor).contains(&self)
    }

    pub fn is_comparison(self) -> bool {
        (Self::Less..=Self::Ne).contains(&self)
    }

    pub fn is_logical(self) -> bool {
        self >= Self::And
    }
}

/// `[name(args)]` or `[[namespace::name(args)]]`.
#[derive(Clone, Copy, Debug)]
pub struct Attribute<'a> {
    pub namespace: Option<Symbol>,
    pub name: Name,
    pub args: &'a [Expr<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct Stmt<'a> {
    pub kind: StmtKind<'a>,
    pub loc: Loc,
}

#[derive(Clone, Copy, Debug)]
#[repr(u64)]
pub enum StmtKind<'a> {
    Empty,
    Expr(&'a Expr<'a>),
    Decl(Decl<'a>),
    Block(&'a [Stmt<'a>]),
    Attributed(&'a [Attribute<'a>], &'a Stmt<'a>),
    If(&'a If<'a>),
    Loop(&'a Loop<'a>),
    Switch(&'a Condition<'a>, &'a Stmt<'a>),
    /// `case` or `default`. It is a statement of its own.
    Label(Option<&'a Expr<'a>>),
    Break,
    Continue,
    Discard,
    Return(Option<&'a Expr<'a>>),
}

/// An expression, perhaps after the declaration that it names, as in `if (int x = f())`.
#[derive(Clone, Copy, Debug)]
pub struct Condition<'a> {
    pub declaration: Option<&'a Declaration<'a>>,
    pub value: Expr<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct If<'a> {
    pub condition: Condition<'a>,
    pub then: Stmt<'a>,
    pub otherwise: Option<Stmt<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Loop<'a> {
    pub init: Option<Stmt<'a>>,
    pub condition: Option<Condition<'a>>,
    pub step: Option<Expr<'a>>,
    pub body: Stmt<'a>,
    /// False for `do`.
    pub tests_first: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Decl<'a> {
    /// Variables, fields or typedefs; or just a struct or an enum.
    Variables(&'a Declaration<'a>),
    Function(&'a Function<'a>),
    Buffer(&'a Buffer<'a>),
    Namespace(&'a Namespace<'a>),
    Template(&'a Template<'a>),
    Alias(&'a Alias<'a>),
    Using(&'a Path<'a>),
    UsingNamespace(&'a Path<'a>),
    StaticAssert(&'a [Expr<'a>]),
}

#[derive(Clone, Copy, Debug)]
pub struct Declaration<'a> {
    pub attributes: &'a [Attribute<'a>],
    pub ty: TypeName<'a>,
    pub declarators: &'a [Declarator<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct Declarator<'a> {
    /// The empty symbol for a parameter without a name.
    pub name: Name,
    /// If there is more to the name, as in `S::member` or `specialised<int>`.
    pub path: Option<&'a Path<'a>>,
    pub dimensions: Dimensions<'a>,
    pub annotations: &'a [Annotation<'a>],
    pub initializer: Option<&'a Expr<'a>>,
}

impl<'a> Declarator<'a> {
    pub fn qualifiers(&self) -> &'a [Segment<'a>] {
        self.path.map_or(&[], |path| path.qualifiers)
    }
}

/// What follows a colon in a declarator.
#[derive(Clone, Copy, Debug)]
pub enum Annotation<'a> {
    Semantic(Name),
    /// With the `n` of `t0[n]`.
    Register(Register, Option<&'a Expr<'a>>),
    /// In bytes.
    PackOffset(u32, Loc),
    BitWidth(&'a Expr<'a>),
    /// `read(...)` or `write(...)` on a ray payload's member.
    PayloadAccess(Name, &'a [Name]),
}

#[derive(Clone, Copy, Debug)]
pub struct Register {
    pub profile: Option<Symbol>,
    /// In lower case, with the number.
    pub slot: Option<(char, u32)>,
    pub space: Option<u32>,
    pub loc: Loc,
}

#[derive(Clone, Copy, Debug)]
pub struct Function<'a> {
    pub attributes: &'a [Attribute<'a>],
    pub result: TypeName<'a>,
    /// An operator is called `operator+` and so on; a conversion is called `operator`.
    pub path: Path<'a>,
    /// Each has one declarator.
    pub params: &'a [Declaration<'a>],
    pub result_dimensions: Dimensions<'a>,
    pub annotations: &'a [Annotation<'a>],
    pub is_const: bool,
    /// With the place of the closing brace.
    pub body: Option<(&'a [Stmt<'a>], Loc)>,
}

#[derive(Clone, Copy, Debug)]
pub struct Record<'a> {
    pub attributes: &'a [Attribute<'a>],
    /// Template arguments make it a specialisation.
    pub path: Option<Path<'a>>,
    pub bases: &'a [Path<'a>],
    pub members: Option<&'a [Decl<'a>]>,
    pub keyword: Symbol,
    pub loc: Loc,
}

#[derive(Clone, Copy, Debug)]
pub struct Enum<'a> {
    pub name: Option<Name>,
    pub is_scoped: bool,
    pub underlying: Option<TypeName<'a>>,
    pub enumerators: Option<&'a [(Name, Option<Expr<'a>>)]>,
    pub loc: Loc,
}

/// A `cbuffer` or `tbuffer` block.
#[derive(Clone, Copy, Debug)]
pub struct Buffer<'a> {
    pub attributes: &'a [Attribute<'a>],
    pub is_texture: bool,
    pub name: Name,
    pub annotations: &'a [Annotation<'a>],
    pub members: &'a [Decl<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct Namespace<'a> {
    pub name: Option<Name>,
    pub members: &'a [Decl<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct Template<'a> {
    pub params: &'a [TemplateParam<'a>],
    pub decl: Decl<'a>,
    pub loc: Loc,
}

#[derive(Clone, Copy, Debug)]
pub struct TemplateParam<'a> {
    pub name: Name,
    pub kind: ParamKind<'a>,
    pub default: Option<TemplateArg<'a>>,
}

/// What a template's parameter stands for.
#[derive(Clone, Copy, Debug)]
pub enum ParamKind<'a> {
    Type,
    Value(&'a TypeName<'a>),
    Template,
}

/// `using Name = Type;`
#[derive(Clone, Copy, Debug)]
pub struct Alias<'a> {
    pub name: Name,
    pub attributes: &'a [Attribute<'a>],
    pub ty: TypeName<'a>,
}
