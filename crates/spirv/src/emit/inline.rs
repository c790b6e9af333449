//! The types, instructions, decorations and requirements that the source spells out itself.
//!
//! Whether they make a valid module is the author's affair.

use hlslc_ir::{
    Component, Const, Field, Inst, Intrinsic, Op, SpirvDecoration, SpirvOperand, SpirvType, Type, Value, spirv_form,
};
use rspirv::dr::Operand;
use rspirv::grammar::INSTRUCTION_TABLE;
use spirv::{Capability, ExecutionMode, Op as Opcode};

use super::types::{Stored, literal};
use super::writer::{Id, Words, text};
use super::{Emitter, Input};

/// These declare constants, and so belong outside functions.
const CONSTANT_OPCODES: std::ops::RangeInclusive<u32> = Opcode::ConstantTrue as u32..=Opcode::SpecConstantOp as u32;

fn with_sign(ty: Type, is_signed: bool) -> Stored {
    Stored { is_signed, ..Stored::value(ty) }
}

pub fn asks_for_memory_model(input: Input) -> bool {
    let is_request = |inst: &Inst| {
        inst.op == Op::Intrinsic(Intrinsic::SpirvRequire)
            && input.module.cx.as_u32(inst.args[0]) == Some(Capability::VulkanMemoryModel as u32)
    };
    input.instructions().any(|(_, _, inst)| is_request(inst))
}

impl<'a> Emitter<'a> {
    pub fn inline_type(&mut self, ty: &SpirvType) -> Id {
        let operands = self.inline_operands(&ty.operands);
        self.w.distinct_type(ty.opcode, &operands, 0).0
    }

    fn declared_type(&mut self, field: &Field) -> Id {
        match self.cx.types.as_handle(field.ty) {
            Some(handle) => self.opaque_type(handle, None),
            None => self.stored_type(with_sign(field.ty, field.component == Component::Signed)),
        }
    }

    fn inline_operands(&mut self, operands: &[SpirvOperand]) -> Words {
        let mut words = Words::new();
        for operand in operands {
            match *operand {
                SpirvOperand::Type(ref field) => words.push(self.declared_type(field)),
                SpirvOperand::Constant(ref field, bits) => {
                    let ty = self.declared_type(field);
                    words.push(self.scalar_constant(ty, field.ty, bits));
                }
                SpirvOperand::Literal(ref field, bits) => words.extend(literal(bits, self.cx.types.bits(field.ty))),
                SpirvOperand::Text(ref string) => words.extend(text(string)),
            }
        }
        words
    }

    pub fn inline_decorations(&mut self, target: Id, decorations: &[SpirvDecoration]) {
        self.decorate_part(target, None, decorations);
    }

    pub fn decorate_part(&mut self, target: Id, member: Option<u32>, decorations: &[SpirvDecoration]) {
        for decoration in decorations {
            let opcode = match decoration.operands.first() {
                Some(SpirvOperand::Text(_)) => {
                    self.require_extension("SPV_GOOGLE_hlsl_functionality1", 4);
                    if member.is_some() { Opcode::MemberDecorateString } else { Opcode::DecorateString }
                }
                Some(SpirvOperand::Constant(..)) if member.is_some() => {
                    self.error("`vk::ext_decorate_id` is not supported on a member");
                    continue;
                }
                Some(SpirvOperand::Constant(..)) => Opcode::DecorateId,
                _ if member.is_some() => Opcode::MemberDecorate,
                _ => Opcode::Decorate,
            };
            let operands = self.inline_operands(&decoration.operands);
            self.w.decorations.push(opcode, &[&[target], member.as_slice(), &[decoration.number], &operands]);
        }
    }

    fn string_of(&self, value: Value) -> Option<&'a str> {
        if let Const::String(string) = self.cx.constant(value)? { Some(string) } else { None }
    }

    pub fn inline_operation(&mut self, intrinsic: Intrinsic, inst: &Inst) -> Option<Id> {
        match intrinsic {
            Intrinsic::SpirvRequire => match self.string_of(inst.args[0]) {
                Some(extension) => _ = self.features.add_extension(extension),
                None => self.inline_capability(self.cx.as_u32(inst.args[0])?),
            },
            Intrinsic::SpirvExecutionMode => {
                let (by_id, mut operands) = (!self.cx.is_zero(inst.args[1]), self.inline_literal(inst.args[0]));
                for &operand in &inst.args[2..] {
                    if by_id && !operand.is_const() {
                        self.error("an execution mode's operands must be constants");
                    }
                    operands.extend(if by_id { self.values(&[operand]) } else { self.inline_literal(operand) });
                }
                let mode = operands.first().and_then(|&number| ExecutionMode::from_u32(number));
                self.require_any(
                    &mode.map(|mode| Operand::ExecutionMode(mode).required_capabilities()).unwrap_or_default(),
                );
                self.body.needs.modes.push((by_id, operands));
            }
            Intrinsic::SpirvInstruction => return self.inline_instruction(inst),
            _ => return None,
        }
        Some(0)
    }

    fn inline_capability(&mut self, number: u32) {
        match Capability::from_u32(number) {
            Some(known) => self.require(known),
            None => _ = self.features.add_capability(number),
        }
    }

    /// Declares the first capability that a shader can have, unless the source has asked for one of them.
    fn require_any(&mut self, choices: &[Capability]) {
        let suits_shaders =
            |choice: &&Capability| !matches!(choice, Capability::Kernel | Capability::Addresses | Capability::Matrix);
        if let Some(&first) = choices.iter().find(suits_shaders)
            && !choices.iter().any(|&choice| self.features.has(choice))
        {
            self.require(first);
        }
    }

    fn inline_literal(&mut self, value: Value) -> Words {
        let ty = self.type_of(value);
        match self.cx.constant(value) {
            Some(Const::String(string)) => text(string),
            Some(&Const::Scalar(_, bits)) => literal(bits, self.cx.types.bits(ty)),
            Some(Const::Composite(_, parts)) => parts.iter().flat_map(|&part| self.inline_literal(part)).collect(),
            Some(Const::Zero(_)) if self.is_short_vector(ty) => {
                literal(0, self.cx.types.bits(ty)).repeat(self.cx.types.lanes(ty) as usize).into()
            }
            _ => Words::from_slice(&[self.error("a literal operand must be a constant")]),
        }
    }

    fn inline_instruction(&mut self, inst: &Inst) -> Option<Id> {
        let (mut opcode, set) = (self.cx.as_u32(inst.args[0])?, self.string_of(inst.args[1])?);
        let (&result_form, forms) = self.string_of(inst.args[2])?.as_bytes().split_first()?;
        let mut operands = Words::new();
        if !set.is_empty() {
            operands.extend([self.w.import(set), std::mem::replace(&mut opcode, Opcode::ExtInst as u32)]);
        } else if opcode > u16::MAX.into() {
            return Some(self.error(format!("{opcode} is too large for an opcode")));
        } else if let Some(known) = INSTRUCTION_TABLE.lookup_opcode(opcode) {
            self.require_any(known.capabilities);
        }
        for (&form, &operand) in forms.iter().zip(&inst.args[3..]) {
            match form {
                spirv_form::LITERAL => operands.extend(self.inline_literal(operand)),
                spirv_form::TYPE => operands.push(self.ty(self.type_of(operand))),
                _ => operands.push(self.inline_id(operand, form == spirv_form::SIGNED)),
            }
        }
        if inst.ty == Type::VOID && set.is_empty() {
            self.body.code.push_raw(opcode, &[&operands]);
            return Some(0);
        }
        let (ty, id) = (self.stored_type(with_sign(inst.ty, result_form == spirv_form::SIGNED)), self.w.fresh());
        let section = if CONSTANT_OPCODES.contains(&opcode) { &mut self.w.globals } else { &mut self.body.code };
        section.push_raw(opcode, &[&[ty, id], &operands]);
        let own_type = self.ty(inst.ty);
        Some(self.bitcast(id, ty, own_type))
    }

    fn inline_id(&mut self, operand: Value, is_signed: bool) -> Id {
        let ty = self.type_of(operand);
        if self.cx.types.as_handle(ty).is_some() {
            return self.opaque_value(operand);
        }
        if self.cx.types.is_pointer(ty) && self.string_of(operand).is_none() {
            return self.address_of(operand);
        }
        if !is_signed {
            return self.value(operand);
        }
        // Scopes and the like must stay constants.
        if self.is_literal(operand) {
            return self.signed_constant(operand);
        }
        let (id, from, to) = (self.value(operand), self.ty(ty), self.stored_type(with_sign(ty, true)));
        self.bitcast(id, from, to)
    }
}
