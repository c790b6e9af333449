//! Gives registers to constants, and memory to variables.

use hlslc_bitcode::*;
use rustc_hash::FxHashMap;

use super::layout::Layouts;
use super::sources::Sources;
use super::{Fields, Object, Operand, Pointer, Program, Space, Usage};
use crate::scalar::write_bytes;
use crate::{Error, Result};

const MAX_REGISTERS: u64 = 1 << 17;
/// For each address space.
const MAX_MEMORY: u64 = 1 << 19;
const SHARED_ADDRESS_SPACE: u32 = 3;

pub struct Decoder<'a> {
    pub module: &'a Module,
    pub layouts: Layouts<'a>,
    pub sources: Sources,
    pub program: Program,
    /// Functions still to be decoded.
    pub called: Vec<FuncId>,
    constants: FxHashMap<Value, Operand>,
    globals: FxHashMap<GlobalId, Pointer>,
}

pub fn ill_typed() -> Error {
    Error::invalid("the module is ill-typed")
}

impl<'a> Decoder<'a> {
    pub fn new(module: &'a Module, program: Program) -> Self {
        let (layouts, sources) = (Layouts::new(module), Sources::new(module));
        let (constants, globals) = Default::default();
        Decoder { module, layouts, sources, program, called: Vec::new(), constants, globals }
    }

    pub fn allocate(&mut self, ty: TypeId) -> Result<Operand> {
        let (shape, at) = (self.layouts.of(ty), self.program.registers.len());
        if shape.scalars.max(1) > MAX_REGISTERS - at as u64 {
            return Err(Error::unsupported(format_args!("a shader with more than {MAX_REGISTERS} scalar values")));
        }
        let operand = Operand { at: at as u32, len: shape.scalars.max(1) as u32, ty: shape.first };
        self.program.registers.resize(operand.range().end, 0);
        self.program.usage.resize(operand.range().end, Usage::default());
        Ok(operand)
    }

    /// Makes a variable that holds a `ty`.
    pub fn object(&mut self, name: String, ty: TypeId, space: Space) -> Result<Pointer> {
        let (image, bytes) = (&mut self.program.images[space as usize], self.layouts.of(ty).bytes);
        let start = image.len().next_multiple_of(8);
        if bytes > MAX_MEMORY - start as u64 {
            return Err(Error::unsupported(format_args!("having more than {MAX_MEMORY} bytes of variables")));
        }
        image.resize(start + bytes as usize, 0);
        self.program.objects.push(Object { name, space, start, bytes });
        Ok(Pointer { object: self.program.objects.len() as u32 - 1, offset: 0 })
    }

    /// `ty` must be that of a value or a variable that has been given its place, which bounds its size.
    pub fn fields(&self, ty: TypeId) -> Fields {
        let mut fields = Vec::new();
        self.layouts.fields(ty, 0, &mut fields);
        fields.into()
    }

    /// The registers of a value that is not local.
    pub fn constant(&mut self, value: Value) -> Result<Operand> {
        if let Some(&known) = self.constants.get(&value) {
            return Ok(known);
        }
        let operand = self.allocate(self.module.global_type(value).ok_or_else(ill_typed)?)?;
        let scalars = self.scalars(value, true)?;
        self.program.registers[operand.range()].iter_mut().zip(scalars).for_each(|(register, bits)| *register = bits);
        self.constants.insert(value, operand);
        Ok(operand)
    }

    /// Trailing zeros may be left out.
    fn scalars(&mut self, value: Value, allow_pointers: bool) -> Result<Vec<u64>> {
        let module = self.module;
        let Some(kind) = module.as_constant(value) else {
            return match value {
                Value::Global(id) if allow_pointers => Ok(vec![self.global(id)?.to_bits()]),
                _ => Err(Error::unsupported("using a function or a variable's address as data")),
            };
        };
        Ok(match kind {
            ConstantKind::Undef | ConstantKind::Zero => Vec::new(),
            ConstantKind::Scalar(bits) => vec![*bits],
            ConstantKind::Data(elements) => elements.to_vec(),
            ConstantKind::Aggregate(members) => {
                let mut all = Vec::new();
                for &member in members {
                    let count = self.layouts.of(module.global_type(member).ok_or_else(ill_typed)?).scalars;
                    let end =
                        count.checked_add(all.len() as u64).filter(|&end| end <= MAX_MEMORY).ok_or_else(ill_typed)?;
                    all.extend(self.scalars(member, allow_pointers)?);
                    all.resize(end as usize, 0);
                }
                all
            }
            ConstantKind::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast, inner) => {
                self.scalars(*inner, allow_pointers)?
            }
            ConstantKind::Cast(op, _) => return Err(Error::unsupported(format_args!("a constant `{}`", op.name()))),
            ConstantKind::Gep { operands, .. } => {
                let base = Pointer::from_bits(self.scalars(operands[0], allow_pointers)?.first().copied().unwrap_or(0));
                let (offset, _) = self.gep(module.global_type(operands[0]).ok_or_else(ill_typed)?, &operands[1..])?;
                vec![base.advance(offset).to_bits()]
            }
        })
    }

    /// The constant part of a GEP's offset, and each other index with its stride.
    pub fn gep(&self, base: TypeId, indices: &[Value]) -> Result<(i64, Vec<(Value, i64)>)> {
        let (mut ty, _) = self.module.pointee(base).ok_or_else(ill_typed)?;
        let (mut offset, mut variable) = (0i64, Vec::new());
        for (position, &index) in indices.iter().enumerate() {
            let constant = self.module.as_scalar(index);
            if position > 0 {
                let is_struct = matches!(self.module[ty], Type::Struct { .. });
                let (place, member) = self.layouts.member(ty, constant.unwrap_or(0)).ok_or_else(ill_typed)?;
                ty = member;
                if is_struct {
                    offset = offset.saturating_add_unsigned(place.byte);
                    continue;
                }
            }
            let stride = self.layouts.of(ty).bytes.min(i32::MAX as u64) as i64;
            match constant.zip(self.module.global_type(index)) {
                Some((bits, ty)) => {
                    offset = offset.saturating_add(self.layouts.of(ty).first.signed(bits).saturating_mul(stride))
                }
                None => variable.push((index, stride)),
            }
        }
        Ok((offset, variable))
    }

    fn global(&mut self, id: GlobalId) -> Result<Pointer> {
        if let Some(&known) = self.globals.get(&id) {
            return Ok(known);
        }
        let global = &self.module[id];
        let (ty, address_space) = self.module.pointee(global.ty).ok_or_else(ill_typed)?;
        let space = match address_space {
            SHARED_ADDRESS_SPACE => Space::Shared,
            _ if global.constant => Space::Constant,
            _ => Space::Private,
        };
        if global.initializer.is_none() && space == Space::Constant {
            return Err(Error::unsupported("a resource in a library"));
        }
        let pointer = self.object(format!("`{}`", source_name(&global.name)), ty, space)?;
        self.globals.insert(id, pointer);
        if let Some(initializer) = global.initializer {
            let start = self.program.objects[pointer.object as usize].start;
            for ((offset, ty), bits) in self.fields(ty).into_iter().zip(self.scalars(initializer, false)?) {
                write_bytes(
                    &mut self.program.images[space as usize][start + offset as usize..][..ty.bytes() as usize],
                    bits,
                );
            }
        }
        Ok(pointer)
    }
}

/// Undoes mangling, as in `\x01?name@@3PAMA.1dim`.
fn source_name(symbol: &str) -> &str {
    symbol.trim_start_matches(['\u{1}', '?']).split('@').next().unwrap_or(symbol)
}
