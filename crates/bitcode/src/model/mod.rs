//! The in-memory form of a module.

/// Declares indices, each into one table of a module or a body.
macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident),* $(,)?) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
        pub struct $name(pub u32);

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

/// Declares an enum from rows of variant, code in the bitcode, and spelling (by default, the variant's name).
macro_rules! coded {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $code:literal),* $(,)? }) => {
        coded!($(#[$doc])* $name { $($variant = $code stringify!($variant)),* });
    };
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $code:literal $text:expr),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
        pub enum $name {
            $($variant = $code),*
        }

        impl $name {
            pub fn from_code(code: u64) -> Option<Self> {
                match code {
                    $($code => Some(Self::$variant),)*
                    _ => None,
                }
            }

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text),*
                }
            }
        }
    };
}

mod attribute;
mod body;
mod constant;
mod debug;
mod metadata;
mod module;
mod op;
mod types;

pub use attribute::*;
pub use body::*;
pub use constant::*;
pub use debug::*;
pub use metadata::*;
pub use module::*;
pub use op::*;
pub use types::*;

ids!(TypeId, ConstId, GlobalId, FuncId, MdId, InstId, BlockId, AttributesId);
ids!(
    /// The name of an attachment, such as `dx.precise`.
    MdKind
);

type Interner<T> = indexmap::IndexSet<T, rustc_hash::FxBuildHasher>;

/// Anything that can be an operand. `Arg`, `Inst` and `Block` belong to the body that holds the operand.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Value {
    Const(ConstId),
    Global(GlobalId),
    Function(FuncId),
    Arg(u32),
    Inst(InstId),
    Block(BlockId),
    /// An argument of type `metadata`, as `llvm.dbg.value` takes.
    Metadata(MdId),
}

impl Value {
    pub fn is_local(self) -> bool {
        matches!(self, Value::Arg(_) | Value::Inst(_) | Value::Block(_))
    }
}
