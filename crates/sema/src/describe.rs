//! Types and functions as users write them.

use crate::builtins::names::object_class_of;
use crate::tree::{FunctionId, Modifiers, Program};
use crate::types::{ObjectKind, Shape, Type};

impl Program<'_> {
    pub fn describe(&self, ty: Type) -> String {
        match ty {
            Type::Error => "?".into(),
            Type::Void => "void".into(),
            Type::String => "string".into(),
            Type::Numeric(scalar, Shape::Scalar) => scalar.name().into(),
            Type::Numeric(scalar, Shape::Vector(lanes @ 1..=4)) => format!("{}{lanes}", scalar.concrete().name()),
            Type::Numeric(scalar, Shape::Vector(lanes)) => format!("vector<{}, {lanes}>", scalar.name()),
            Type::Numeric(scalar, Shape::Matrix(rows, columns)) => {
                format!("{}{rows}x{columns}", scalar.concrete().name())
            }
            Type::Record(record) => self.records[record].name.into(),
            Type::Enum(id) => self.enums[id].name.into(),
            Type::Array(_) => {
                let (mut text, mut rest) = (self.describe(self.without_arrays(ty)), ty);
                while let Type::Array(array) = rest {
                    let array = self.array(array);
                    text += &if array.length == 0 { "[]".into() } else { format!("[{}]", array.length) };
                    rest = array.element;
                }
                text
            }
            Type::Object(_) if let Some(inline) = self.as_inline_type(ty) => self.describe_inline_type(inline),
            Type::Object(id) => {
                let object = &self.objects[id.0 as usize];
                let name = match object_class_of(object.kind) {
                    Some(class) => class.name,
                    None if object.kind == ObjectKind::Effect => "effect object",
                    None => "descriptor heap",
                };
                match object.element.ty {
                    Type::Void => name.into(),
                    element if object.kind.is_patch() => {
                        format!("{name}<{}, {}>", self.describe(element), object.constants[0])
                    }
                    element => format!("{name}<{}>", self.describe(element)),
                }
            }
        }
    }

    pub fn describe_function(&self, id: FunctionId) -> String {
        let function = &self.functions[id];
        let params = function.params.iter().map(|&param| {
            let ty = self.variables[param].ty;
            let direction = match (ty.has(Modifiers::IN), ty.has(Modifiers::OUT)) {
                (true, true) => "inout ",
                (false, true) => "out ",
                _ => "",
            };
            format!("{direction}{}", self.describe(ty.ty))
        });
        format!("{}({})", &self.names[function.name.symbol], params.collect::<Vec<_>>().join(", "))
    }
}
