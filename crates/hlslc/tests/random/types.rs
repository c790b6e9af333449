//! The types of a random program.

use std::fmt;

#[derive(Clone, PartialEq)]
pub enum Type {
    Uint,
    Bool,
    /// An unsigned integer of 16 or 64 bits. No variable has this type.
    Sized(u32),
    Vector(u32),
    Matrix(u32, u32),
    Array(Box<Type>, u32),
    /// Its number and its members.
    Struct(usize, Vec<Type>),
}

impl Type {
    /// As in `uint2 name[3]`.
    pub fn declare(&self, name: &str) -> String {
        match self {
            Type::Array(element, length) => element.declare(&format!("{name}[{length}]")),
            _ => format!("{self} {name}"),
        }
    }

    /// The type of each lane, row, element or member.
    pub fn parts(&self) -> Vec<Type> {
        match self {
            Type::Uint | Type::Bool | Type::Sized(_) => Vec::new(),
            Type::Vector(lanes) => vec![Type::Uint; *lanes as usize],
            Type::Matrix(rows, columns) => vec![Type::Vector(*columns); *rows as usize],
            Type::Array(element, length) => vec![(**element).clone(); *length as usize],
            Type::Struct(_, members) => members.clone(),
        }
    }

    pub fn contains(&self, wanted: &Type) -> bool {
        self == wanted || self.parts().iter().any(|part| part.contains(wanted))
    }

    /// An expression for each scalar of the variable `name`.
    pub fn scalars(&self, name: &str) -> Vec<String> {
        let part_name =
            |index| if let Type::Struct(..) = self { format!("{name}.m{index}") } else { format!("{name}[{index}]") };
        match self {
            Type::Uint | Type::Bool => vec![name.to_owned()],
            _ => self.parts().iter().enumerate().flat_map(|(index, part)| part.scalars(&part_name(index))).collect(),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Type::Uint => write!(f, "uint"),
            Type::Bool => write!(f, "bool"),
            Type::Sized(bits) => write!(f, "uint{bits}_t"),
            Type::Vector(lanes) => write!(f, "uint{lanes}"),
            Type::Matrix(rows, columns) => write!(f, "uint{rows}x{columns}"),
            Type::Array(element, length) => write!(f, "{element}[{length}]"),
            Type::Struct(number, _) => write!(f, "S{number}"),
        }
    }
}
