//! The names of a DXIL library's functions: Microsoft's C++ scheme, as DXC applies it to HLSL.

use hlslc_sema::builtins::names::object_class_of;
use hlslc_sema::scalar::Scalar;
use hlslc_sema::tree::{FunctionId, Modifiers, Program, Record};
use hlslc_sema::types::{Argument, RecordId, Shape, Type};

use crate::Unit;

impl Unit<'_, '_> {
    pub(crate) fn mangled_name(&self, id: FunctionId, name: &str) -> String {
        let (program, function) = (self.program, &self.program.functions[id]);
        let mut mangler = Mangler { program, text: "?".into(), names: Vec::new() };
        mangler
            .path(std::iter::once(name).chain(function.qualifiers.iter().rev().map(|&symbol| &program.names[symbol])));
        mangler.text += if function.receiver.is_some() { "QAA" } else { "YA" };
        mangler.text += match function.result.ty {
            Type::Array(_) => "$$B",
            _ if function.result.has(Modifiers::CONST) => "?B",
            Type::Void | Type::Numeric(_, Shape::Scalar) => "",
            _ => "?A",
        };
        mangler.ty(function.result.ty);
        let mut earlier = Vec::new();
        for &param in function.params {
            let ty = program.variables[param].ty;
            let (is_out, is_const) = (ty.has(Modifiers::OUT), ty.has(Modifiers::CONST));
            let is_reference = is_out && matches!(ty.ty, Type::Numeric(..) | Type::Enum(_));
            if let Some(index) = earlier.iter().take(10).position(|&other| other == (ty.ty, is_out, is_const)) {
                mangler.text += &index.to_string();
                continue;
            }
            let start = mangler.text.len();
            mangler.text += if is_reference { "AIA" } else { "" };
            mangler.qualified(
                ty.ty,
                if is_const {
                    "$$CB"
                } else if is_out {
                    "$$CA"
                } else {
                    ""
                },
            );
            if mangler.text.len() - start > 1 {
                earlier.push((ty.ty, is_out, is_const));
            }
        }
        mangler.text + if function.params.is_empty() { "XZ" } else { "@Z" }
    }
}

struct Mangler<'p> {
    program: &'p Program<'p>,
    text: String,
    /// The first ten are referred to by a digit when they come again.
    names: Vec<String>,
}

impl Mangler<'_> {
    /// Innermost first.
    fn path<'n>(&mut self, names: impl IntoIterator<Item = &'n str>) {
        names.into_iter().for_each(|name| self.name(name));
        self.text.push('@');
    }

    fn name(&mut self, name: &str) {
        match self.names.iter().take(10).position(|earlier| earlier == name) {
            Some(index) => self.text += &index.to_string(),
            None => {
                self.text += name;
                self.text.push('@');
                self.names.push(name.into());
            }
        }
    }

    fn record_path(&mut self, record: RecordId) {
        let Record { name, outer, arguments, .. } = self.program.records[record];
        let within_outer =
            outer.and_then(|outer| name.strip_prefix(self.program.records[outer].name)?.strip_prefix("::"));
        let mut names = within_outer.unwrap_or(name).split('<').next().unwrap_or(name).rsplit("::");
        match names.next().unwrap_or(name) {
            own if arguments.is_empty() => self.name(own),
            own => self.instance(own, arguments.iter().copied()),
        }
        match outer {
            Some(outer) => self.record_path(outer),
            None => self.path(names),
        }
    }

    /// The arguments have a list of earlier names of their own.
    fn instance(&mut self, template: &str, arguments: impl Iterator<Item = Argument>) {
        let mut inner = Mangler { program: self.program, text: format!("?${template}@"), names: vec![template.into()] };
        for argument in arguments {
            match argument {
                Argument::Type(ty) => {
                    inner.text += if matches!(ty.ty, Type::Array(_)) { "$$B" } else { "" };
                    inner.ty(ty.ty);
                }
                // DXC spells out the template's name. This tells the instances apart, but does not link with its output.
                Argument::Template(id) => inner.text += &format!("Utemplate{}@@", id.as_u32()),
                Argument::Value(value) => {
                    inner.text += if value < 0 { "$0?" } else { "$0" };
                    inner.number(value.unsigned_abs());
                }
            }
        }
        self.name(&inner.text);
    }

    fn number(&mut self, number: u64) {
        match number {
            1..=10 => self.text += &(number - 1).to_string(),
            _ => {
                let letter = |digit: char| char::from(b'A' + digit.to_digit(16).unwrap_or(0) as u8);
                self.text.extend(format!("{number:x}").chars().map(letter).chain(['@']));
            }
        }
    }

    fn class(&mut self, template: &str, element: Type, constants: &[u32]) {
        let constants = constants.iter().map(|&constant| Argument::Value(constant.into()));
        self.text.push('V');
        self.instance(template, [Argument::Type(element.into())].into_iter().chain(constants));
        self.text.push('@');
    }

    fn ty(&mut self, ty: Type) {
        self.qualified(ty, "");
    }

    /// Only an array shows its `qualifier`, on its elements.
    fn qualified(&mut self, ty: Type, qualifier: &str) {
        match ty {
            Type::Numeric(scalar, Shape::Scalar) => self.text += scalar_code(scalar),
            Type::Numeric(scalar, Shape::Vector(lanes)) => self.class("vector", Type::of(scalar), &[lanes.into()]),
            Type::Numeric(scalar, Shape::Matrix(rows, columns)) => {
                self.class("matrix", Type::of(scalar), &[rows.into(), columns.into()])
            }
            Type::Record(record) => {
                self.text.push(if self.program.records[record].is_class { 'V' } else { 'U' });
                self.record_path(record);
            }
            Type::Enum(id) => {
                self.text += "W4";
                self.path(self.program.enums[id].name.rsplit("::"));
            }
            Type::Array(_) => {
                let arrays =
                    |ty: Type| if let Type::Array(array) = ty { Some(self.program.array(array)) } else { None };
                let lengths: Vec<u32> = std::iter::successors(arrays(ty), |array| arrays(array.element))
                    .map(|array| array.length)
                    .collect();
                self.text.push('Y');
                for number in std::iter::once(lengths.len() as u32).chain(lengths) {
                    self.number(number.into());
                }
                self.text += qualifier;
                self.ty(self.program.without_arrays(ty));
            }
            _ => match self.program.as_object(ty).and_then(|object| Some((object, object_class_of(object.kind)?.name)))
            {
                Some((object, name)) if object.element.ty == Type::Void => {
                    self.text.push('U');
                    self.path([name]);
                }
                Some((object, name)) => {
                    let has_count =
                        object.kind.is_patch() || object.resource().is_some_and(|(kind, _)| kind.is_multisampled());
                    self.class(name, object.element.ty, &object.constants[..usize::from(has_count)]);
                }
                None => self.text.push('X'),
            },
        }
    }
}

fn scalar_code(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Bool => "_N",
        Scalar::Int16 => "F",
        Scalar::UInt16 => "G",
        Scalar::Int | Scalar::LiteralInt => "H",
        Scalar::UInt => "I",
        Scalar::Int64 => "_J",
        Scalar::UInt64 => "_K",
        Scalar::Float | Scalar::LiteralFloat => "M",
        Scalar::Double => "N",
        Scalar::Float16 => "$f16@",
        Scalar::Half => "$halff@",
        Scalar::Min10Float => "$min10f@",
        Scalar::Min16Float => "$min16f@",
        Scalar::Min12Int => "$min12i@",
        Scalar::Min16Int => "$min16i@",
        Scalar::Min16UInt => "$min16ui@",
        Scalar::PackedS8 => "$i8_4pk@",
        Scalar::PackedU8 => "$ui8_4pk@",
    }
}
