//! The names that the front end knows by number.

use hlslc_source::{Names, Symbol};

macro_rules! symbols {
    ($($name:ident $text:literal)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Index { $($name,)* Count }

        $(pub const $name: Symbol = Symbol(Index::$name as u32);)*

        /// A name table in which the constants of this module hold.
        pub fn new_names() -> Names {
            Names::new(&[$($text,)*])
        }
    };
}

symbols! {
    EMPTY ""
    // Reserved words.
    BREAK "break" CASE "case" CBUFFER "cbuffer" CLASS "class" CONST "const" CONTINUE "continue" DEFAULT "default"
    DISCARD "discard" DO "do" ELSE "else" ENUM "enum" EXPORT "export" EXTERN "extern" FALSE "false" FOR "for"
    GROUPSHARED "groupshared" IF "if" IN "in" INLINE "inline" INOUT "inout" INTERFACE "interface"
    NAMESPACE "namespace" NOINTERPOLATION "nointerpolation" OPERATOR "operator" OUT "out" PACKOFFSET "packoffset"
    REGISTER "register" RETURN "return" ROW_MAJOR "row_major" COLUMN_MAJOR "column_major" SIZEOF "sizeof"
    SNORM "snorm" STATIC "static" STRUCT "struct" SWITCH "switch" TBUFFER "tbuffer" TEMPLATE "template" THIS "this"
    TRUE "true" TYPEDEF "typedef" TYPENAME "typename" UNIFORM "uniform" UNORM "unorm" UNSIGNED "unsigned"
    USING "using" VOLATILE "volatile" WHILE "while"
    // Words that are special in some places and ordinary names in others.
    AUTO "auto" CENTROID "centroid" CENTER "center" DECLTYPE "decltype" GNU_DECLTYPE "__decltype" GLOBALLYCOHERENT "globallycoherent"
    INDICES "indices" LINE "line" LINEADJ "lineadj" LINEAR "linear" NOPERSPECTIVE "noperspective" PAYLOAD "payload"
    POINT "point" PRECISE "precise" PRIMITIVES "primitives" REORDERCOHERENT "reordercoherent" SAMPLE "sample"
    SAMPLER_STATE "sampler_state" SHARED "shared" SIGNED "signed" STATIC_ASSERT "static_assert"
    C_STATIC_ASSERT "_Static_assert" STATIC_CAST "static_cast" TECHNIQUE "technique" TRIANGLE "triangle"
    TRIANGLEADJ "triangleadj" UNION "union" VERTICES "vertices" CONSTEXPR "constexpr" GOTO "goto" VOID "void"
    TECHNIQUE10 "technique10" TECHNIQUE11 "technique11" INT "int" VK "vk" DX "dx" STD "std"
}

/// Whether it is reserved, or special in some places.
pub fn is_keyword(symbol: Symbol) -> bool {
    (1..Index::Count as u32).contains(&symbol.0)
}

pub fn is_reserved(symbol: Symbol) -> bool {
    (BREAK..=WHILE).contains(&symbol)
}
