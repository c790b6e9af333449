//! `!dx.rootsignatures` back to the text that HLSL has, which is how the IR holds a root signature.

use hlslc_rootsig::keywords::{
    ADDRESS_MODES, BORDER_COLORS, COMPARISONS, FILTERS, Keywords, RANGE_FLAGS, REDUCTION_BITS, REDUCTIONS, ROOT_FLAGS,
    VISIBILITIES,
};

use crate::parse::ast::{Metadata, Module, Operand, OperandKind};
use Spelling::*;

enum Spelling {
    /// With its letter. It is the one argument without a name.
    Register(char),
    Number,
    /// A number, or this word for -1.
    NumberOr(&'static str),
    Float,
    OneOf(&'static Keywords),
    Flags(&'static Keywords),
    Filter,
}

type Arguments = Vec<(&'static str, Spelling)>;

/// An element's name in the text, and the numbers that the metadata has after its own name.
fn element(name: &str) -> Option<(&str, Arguments)> {
    let keyword = name.strip_prefix("Root").filter(|class| class.len() == 3).unwrap_or(name);
    let letter = match keyword {
        "SRV" => 't',
        "UAV" => 'u',
        "Sampler" | "StaticSampler" => 's',
        _ => 'b',
    };
    let (register, space) = (("", Register(letter)), ("space=", Number));
    let (visibility, flags) = (("visibility=", OneOf(&VISIBILITIES)), ("flags=", Flags(&RANGE_FLAGS)));
    let arguments = match name {
        "RootFlags" => vec![("", Flags(&ROOT_FLAGS))],
        "RootConstants" => vec![visibility, register, space, ("num32BitConstants=", Number)],
        "RootCBV" | "RootSRV" | "RootUAV" => vec![visibility, register, space, flags],
        "DescriptorTable" => vec![visibility],
        "CBV" | "SRV" | "UAV" | "Sampler" => {
            let offset = ("offset=", NumberOr("DESCRIPTOR_RANGE_OFFSET_APPEND"));
            vec![("numDescriptors=", NumberOr("unbounded")), register, space, offset, flags]
        }
        "StaticSampler" => vec![
            ("filter=", Filter),
            ("addressU=", OneOf(&ADDRESS_MODES)),
            ("addressV=", OneOf(&ADDRESS_MODES)),
            ("addressW=", OneOf(&ADDRESS_MODES)),
            ("mipLODBias=", Float),
            ("maxAnisotropy=", Number),
            ("comparisonFunc=", OneOf(&COMPARISONS)),
            ("borderColor=", OneOf(&BORDER_COLORS)),
            ("minLOD=", Float),
            ("maxLOD=", Float),
            register,
            space,
            visibility,
        ],
        _ => return None,
    };
    Some((keyword, arguments))
}

/// `None` if the list has anything that root signature 1.1 lacks.
pub fn text(ast: &Module, list: &Metadata) -> Option<String> {
    let elements = ast.items(list).iter().map(|node| element_text(ast, node, true));
    Some(elements.collect::<Option<Vec<_>>>()?.join(", "))
}

fn element_text(ast: &Module, node: &Metadata, may_be_table: bool) -> Option<String> {
    let [Metadata::String(name), operands @ ..] = ast.items(node) else { return None };
    let (keyword, arguments) = element(name)?;
    let (numbers, rest) = operands.split_at_checked(arguments.len())?;
    let mut parts = Vec::new();
    for extra in rest {
        match name == "DescriptorTable" && may_be_table {
            true => parts.push(element_text(ast, extra, false)?),
            false => drop(number(extra).filter(|&flags| flags == 0)?),
        }
    }
    for ((label, spelling), operand) in arguments.iter().zip(numbers) {
        let part = format!("{label}{}", spelling.spell(number(operand)?)?);
        parts.insert(if label.is_empty() { 0 } else { parts.len() }, part);
    }
    Some(format!("{keyword}({})", parts.join(", ")))
}

fn number(item: &Metadata) -> Option<u32> {
    if let Metadata::Value(Operand { kind: OperandKind::Bits(bits), .. }) = item { Some(*bits as u32) } else { None }
}

impl Spelling {
    fn spell(&self, number: u32) -> Option<String> {
        let name = |keywords: &Keywords, number| keywords.values.iter().find(|row| row.1 == number).map(|row| row.0);
        Some(match *self {
            Register(letter) => format!("{letter}{number}"),
            NumberOr(word) if number == u32::MAX => word.into(),
            Number | NumberOr(_) => number.to_string(),
            Float => format!("{:e}", f64::from(f32::from_bits(number))),
            OneOf(keywords) => format!("{}{}", keywords.prefix, name(keywords, number)?),
            Flags(_) if number == 0 => "0".into(),
            Flags(keywords) => {
                let bits = (0..32).map(|shift| 1 << shift).filter(|bit| number & bit != 0);
                bits.map(|bit| name(keywords, bit)).collect::<Option<Vec<_>>>()?.join(" | ")
            }
            Filter => {
                let (prefix, _) = REDUCTIONS.iter().find(|row| row.1 == number & REDUCTION_BITS)?;
                format!("{prefix}{}", name(&FILTERS, number & !REDUCTION_BITS)?)
            }
        })
    }
}
