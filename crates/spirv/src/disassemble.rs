//! SPIR-V assembly, in the syntax of `spirv-as`.

use std::fmt::Write;

use rspirv::binary::{Consumer, Disassemble, ParseAction, parse_bytes};
use rspirv::dr::{Instruction, ModuleHeader, Operand};
use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{GlslStd450Op, Op};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum IdStyle {
    /// `%v4float` and `%uint_1`, and whatever `OpName` says.
    Friendly,
    Numeric,
}

/// The parser trusts an instruction's length when it reads a string, and the operation in an `OpSpecConstantOp`.
fn is_safe_to_parse(bytes: &[u8]) -> bool {
    const HEADER_WORDS: usize = 5;
    const NO_OPERATIONS: [Op; 4] = [Op::Constant, Op::SpecConstant, Op::SpecConstantOp, Op::Switch];
    let (words, mut next) = (bytes.as_chunks().0, HEADER_WORDS);
    let word = |index: usize| words.get(index).map(|&word| u32::from_le_bytes(word));
    while let Some(first) = word(next) {
        let is_operation = first & 0xffff == Op::SpecConstantOp as u32;
        if is_operation && NO_OPERATIONS.iter().any(|&op| word(next + 3) == Some(op as u32)) {
            return false;
        }
        next += (first as usize >> 16).max(1);
    }
    next <= words.len()
}

/// The text of any compiler's module, or why it cannot be read.
pub fn disassemble(bytes: &[u8], style: IdStyle) -> Result<String, String> {
    if !is_safe_to_parse(bytes) {
        return Err("malformed SPIR-V: an instruction runs past the end, or holds another that it cannot".into());
    }
    let mut module = Listing::default();
    parse_bytes(bytes, &mut module).map_err(|error| format!("malformed SPIR-V: {error}"))?;
    let mut printer = Printer::default();
    for inst in module.instructions.iter().take_while(|inst| inst.class.opcode != Op::Function) {
        printer.definitions.extend(inst.result_id.map(|id| (id, inst)));
        if style == IdStyle::Friendly {
            printer.choose_name(inst);
        }
    }
    let mut text = String::from("; SPIR-V\n");
    if let Some(header) = &module.header {
        let (major, minor) = header.version();
        _ = writeln!(text, "; Version: {major}.{minor}\n; Bound: {}", header.bound);
    }
    for inst in &module.instructions {
        printer.instruction(inst, &mut text);
    }
    Ok(text)
}

/// Instructions in their order. `rspirv`'s own module refuses those that it has no section for.
#[derive(Default)]
struct Listing {
    header: Option<ModuleHeader>,
    instructions: Vec<Instruction>,
}

impl Consumer for Listing {
    fn initialize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn finalize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_header(&mut self, header: ModuleHeader) -> ParseAction {
        self.header = Some(header);
        ParseAction::Continue
    }

    fn consume_instruction(&mut self, instruction: Instruction) -> ParseAction {
        self.instructions.push(instruction);
        ParseAction::Continue
    }
}

#[derive(Default)]
struct Printer<'a> {
    definitions: FxHashMap<u32, &'a Instruction>,
    names: FxHashMap<u32, String>,
    taken: FxHashSet<String>,
}

impl Printer<'_> {
    fn name(&self, id: u32) -> String {
        self.names.get(&id).cloned().unwrap_or_else(|| id.to_string())
    }

    fn choose_name(&mut self, inst: &Instruction) {
        let Some((id, wanted)) = self.suggest_name(inst).filter(|(id, _)| !self.names.contains_key(id)) else { return };
        let mut stem: String = wanted.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
        if stem.bytes().all(|byte| byte.is_ascii_digit()) {
            stem.insert(0, '_');
        }
        let mut name = stem.clone();
        while !self.taken.insert(name.clone()) {
            name = format!("{}_{id}", if name == stem { &stem } else { &name });
        }
        self.names.insert(id, name);
    }

    fn suggest_name(&self, inst: &Instruction) -> Option<(u32, String)> {
        use Operand::{BuiltIn, IdRef, LiteralBit32, LiteralString, StorageClass};
        let sized = |width, names: [&str; 4]| names[[8, 16, 32].iter().position(|&w| w == width).unwrap_or(3)].into();
        let name = match (inst.class.opcode, &inst.operands[..]) {
            (Op::Name, [IdRef(id), LiteralString(name)]) => return Some((*id, name.clone())),
            (Op::Decorate, [IdRef(id), _, BuiltIn(builtin)]) => return Some((*id, format!("gl_{builtin:?}"))),
            (Op::TypeVoid, _) => "void".into(),
            (Op::TypeBool, _) => "bool".into(),
            (Op::TypeInt, &[LiteralBit32(width), LiteralBit32(0)]) => {
                sized(width, ["uchar", "ushort", "uint", "ulong"])
            }
            (Op::TypeInt, &[LiteralBit32(width), _]) => sized(width, ["char", "short", "int", "long"]),
            (Op::TypeFloat, &[LiteralBit32(width), ..]) => sized(width, ["fp8", "half", "float", "double"]),
            (Op::TypeVector, &[IdRef(part), LiteralBit32(count)]) => format!("v{count}{}", self.name(part)),
            (Op::TypeMatrix, &[IdRef(part), LiteralBit32(count)]) => format!("mat{count}{}", self.name(part)),
            (Op::TypeArray, &[IdRef(part), IdRef(count)]) => format!("_arr_{}_{}", self.name(part), self.name(count)),
            (Op::TypeRuntimeArray, &[IdRef(part)]) => format!("_runtimearr_{}", self.name(part)),
            (Op::TypePointer, &[StorageClass(class), IdRef(to)]) => format!("_ptr_{class:?}_{}", self.name(to)),
            (Op::ConstantTrue, _) => "true".into(),
            (Op::ConstantFalse, _) => "false".into(),
            (Op::Constant, [number]) => {
                format!("{}_{}", self.name(inst.result_type?), self.number(inst, number)?.replace('-', "n"))
            }
            _ => return None,
        };
        // Names built from names could otherwise double at each step.
        const LONGEST_NAME: usize = 200;
        Some((inst.result_id?, name)).filter(|(_, name)| name.len() <= LONGEST_NAME)
    }

    /// The literal of a constant, as its type reads it.
    fn number(&self, constant: &Instruction, literal: &Operand) -> Option<String> {
        let bits = match *literal {
            Operand::LiteralBit32(bits) => bits.into(),
            Operand::LiteralBit64(bits) => bits,
            _ => return None,
        };
        let ty = self.definitions.get(&constant.result_type?)?;
        let Operand::LiteralBit32(width @ 1..=64) = *ty.operands.first()? else { return None };
        Some(match (ty.class.opcode, ty.operands.get(1)) {
            (Op::TypeFloat, None) => float(bits, width),
            (Op::TypeInt, Some(Operand::LiteralBit32(1))) => {
                ((bits << (64 - width)) as i64 >> (64 - width)).to_string()
            }
            _ => bits.to_string(),
        })
    }

    fn instruction(&self, inst: &Instruction, text: &mut String) {
        let result = inst.result_id.map_or(String::new(), |id| format!("%{} =", self.name(id)));
        _ = write!(text, "{result:>14} Op{}", inst.class.opname);
        if let Some(ty) = inst.result_type {
            _ = write!(text, " %{}", self.name(ty));
        }
        for operand in &inst.operands {
            _ = write!(text, " {}", self.operand(inst, operand).unwrap_or_else(|| operand.disassemble()));
        }
        text.push('\n');
    }

    /// `None` where the plain spelling will do.
    fn operand(&self, inst: &Instruction, operand: &Operand) -> Option<String> {
        match operand {
            Operand::LiteralString(text) => Some(format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))),
            Operand::LiteralExtInstInteger(number) => {
                let set = self.definitions.get(&inst.operands.first()?.id_ref_any()?)?;
                let is_glsl = matches!(set.operands.first()?, Operand::LiteralString(name) if name == "GLSL.std.450");
                GlslStd450Op::from_u32(*number).filter(|_| is_glsl).map(|op| format!("{op:?}"))
            }
            _ if matches!(inst.class.opcode, Op::Constant | Op::SpecConstant) => self.number(inst, operand),
            _ => operand.id_ref_any().map(|id| format!("%{}", self.name(id))),
        }
    }
}

fn float(bits: u64, width: u32) -> String {
    let (number, fraction_bits) = match width {
        16 => (half::f16::from_bits(bits as u16).to_f64(), 10),
        32 => (f32::from_bits(bits as u32).into(), 23),
        64 => (f64::from_bits(bits), 52),
        _ => return bits.to_string(),
    };
    if !number.is_finite() {
        // The assembler reads infinities and NaNs as hexadecimal floats with an exponent one too large.
        let fraction = format!("{:013x}", (bits << (52 - fraction_bits)) & ((1 << 52) - 1));
        let sign = if bits >> (width - 1) == 1 { "-" } else { "" };
        let mantissa = format!("1.{fraction}");
        return format!(
            "{sign}0x{}p+{}",
            mantissa.trim_end_matches('0').trim_end_matches('.'),
            1 << (width - fraction_bits - 2)
        );
    }
    let text = if width == 64 { format!("{number:?}") } else { format!("{:?}", number as f32) };
    text.strip_suffix(".0").unwrap_or(&text).to_owned()
}
