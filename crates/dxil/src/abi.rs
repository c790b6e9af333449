//! The types of memory that other shaders see: payloads, attributes and the parameters of a library's functions.

use hlslc_ir::layout::Rules;
use hlslc_ir::{Context, Stage, Type, TypeData};
use rustc_hash::FxHashMap;

use crate::ops::named_struct;

/// Gives structs the names that they have in the bitcode, where no two may share one.
#[derive(Default)]
pub struct AbiTypes {
    known: FxHashMap<Type, Type>,
    name_counts: FxHashMap<String, u32>,
    /// The structs that have access qualifiers, and those of each member.
    pub payloads: Vec<(Type, Vec<u16>)>,
}

impl AbiTypes {
    /// `i1` becomes `i32`. Only a library has vectors; elsewhere they are arrays.
    pub fn of(&mut self, cx: &mut Context, ty: Type) -> Type {
        if let Some(&known) = self.known.get(&ty) {
            return known;
        }
        let abi = match cx.types[ty].clone() {
            TypeData::Int(1) | TypeData::RayQuery => Type::I32,
            TypeData::Vector(scalar, lanes) if cx.target.stage == Stage::Library => {
                let scalar = self.of(cx, scalar);
                cx.types.vector(scalar, lanes)
            }
            TypeData::Vector(part, count) | TypeData::Array(part, count) => {
                let part = self.of(cx, part);
                cx.types.array(part, count)
            }
            TypeData::Matrix { row, rows } => {
                let name = format!("class.matrix.{}.{rows}.{}", scalar_name(cx.types.scalar(row)), cx.types.lanes(row));
                let row = self.of(cx, row);
                let rows = cx.types.array(row, rows);
                named_struct(cx, &name, &[rows])
            }
            TypeData::Struct(record) => {
                let members: Vec<Type> = record.fields.iter().map(|field| self.of(cx, field.ty)).collect();
                let name = record.name.strip_prefix("struct.").unwrap_or(&record.name);
                self.unique_struct(cx, format!("struct.{}", if name.is_empty() { "anon" } else { name }), &members)
            }
            _ => ty,
        };
        let members = cx.types.as_struct(ty).into_iter().flat_map(|record| &record.fields);
        let accesses: Vec<u16> = members.filter_map(|member| member.payload_access).collect();
        self.payloads.extend((!accesses.is_empty()).then_some((abi, accesses)));
        self.known.insert(ty, abi);
        self.known.insert(abi, abi);
        abi
    }

    /// A struct called `name`, with a number after it if that is taken.
    pub fn unique_struct(&mut self, cx: &mut Context, name: String, members: &[Type]) -> Type {
        let count = self.name_counts.entry(name.clone()).or_default();
        *count += 1;
        named_struct(cx, &if *count == 1 { name } else { format!("{name}.{}", *count - 2) }, members)
    }
}

pub fn scalar_name(scalar: Type) -> &'static str {
    match scalar {
        Type::BOOL => "bool",
        Type::I16 => "short",
        Type::I64 => "long long",
        Type::F16 => "half",
        Type::F32 => "float",
        Type::F64 => "double",
        _ => "int",
    }
}

/// The bytes that `ty` takes in a payload or in group-shared memory.
pub fn size_of(cx: &Context, ty: Type) -> u32 {
    Rules::Scalar.layout(cx, ty, true).size
}
