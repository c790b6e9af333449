//! Types and operands.

use cranelift_entity::EntityRef;
use half::f16;

use super::Parser;
use super::ast::{Operand, OperandKind, Ty, TyData};
use super::function::is_opcode;
use super::lexer::Kind;
use crate::{Result, error};

/// The width in `i32`, or in `b32`, LLVM's type for raw bytes.
fn integer_width(word: &str) -> Option<u32> {
    word.strip_prefix(['i', 'b'])?.parse().ok().filter(|&bits| bits > 0)
}

fn simple_type(word: &str) -> Option<TyData<'static>> {
    Some(match word {
        "void" => TyData::Void,
        "half" => TyData::Float(16),
        "float" => TyData::Float(32),
        "double" => TyData::Float(64),
        "ptr" => TyData::Pointer(0),
        "token" | "metadata" | "label" => TyData::Marker,
        _ => TyData::Int(integer_width(word)?),
    })
}

fn is_value_word(word: &str) -> bool {
    matches!(word, "true" | "false" | "null" | "none" | "undef" | "poison" | "zeroinitializer" | "splat" | "c")
        || word.starts_with(|first: char| first.is_ascii_digit() || first == '-' || first == '+')
        || word.get(1..3) == Some("0x")
        || is_opcode(word)
}

impl<'a> Parser<'a> {
    pub(super) fn intern(&mut self, data: TyData<'a>) -> Ty {
        Ty::new(self.module.types.insert_full(data).0)
    }

    pub(super) fn is_at_type(&self) -> bool {
        match *self.peek() {
            Kind::Word(word) => word == "target" || simple_type(word).is_some(),
            Kind::Local(_) | Kind::Punctuation(b'<' | b'[' | b'{') => true,
            _ => false,
        }
    }

    pub(super) fn address_space(&mut self) -> Result<u32> {
        if !self.eat_word("addrspace") {
            return Ok(0);
        }
        self.expect(b'(')?;
        let number = self.number()?;
        self.expect(b')').map(|()| number)
    }

    pub(super) fn ty(&mut self) -> Result<Ty> {
        let mut data = self.nested(Self::type_data)?;
        // Older LLVM writes what a pointer points to.
        while self.is_at(b'*') || (*self.peek() == Kind::Word("addrspace") && self.is_typed_pointer()) {
            data = TyData::Pointer(self.address_space()?);
            self.expect(b'*')?;
        }
        Ok(self.intern(data))
    }

    fn is_typed_pointer(&self) -> bool {
        self.tokens.get(self.at + 4).is_some_and(|token| token.kind == Kind::Punctuation(b'*'))
    }

    fn type_data(&mut self) -> Result<TyData<'a>> {
        if !self.is_at_type() {
            return self.expected("a type");
        }
        Ok(match self.next() {
            Kind::Local(name) => TyData::Named(name),
            Kind::Word("ptr") => TyData::Pointer(self.address_space()?),
            Kind::Word(word) => simple_type(word).map_or_else(|| self.target_type(), Ok)?,
            Kind::Punctuation(b'{') => TyData::Struct { is_packed: false, members: self.list(b'}', Self::ty)? },
            Kind::Punctuation(b'<') if self.eat(b'{') => {
                let members = self.list(b'}', Self::ty)?;
                self.expect(b'>')?;
                TyData::Struct { is_packed: true, members }
            }
            opening => {
                let count = self.number()?;
                self.expect_word("x")?;
                let (element, is_vector) = (self.ty()?, opening == Kind::Punctuation(b'<'));
                self.expect(if is_vector { b'>' } else { b']' })?;
                if is_vector { TyData::Vector(element, count) } else { TyData::Array(element, count) }
            }
        })
    }

    /// `("name" (, type)* (, number)*)`
    fn target_type(&mut self) -> Result<TyData<'a>> {
        self.expect(b'(')?;
        let (name, mut types, mut numbers) = (self.string()?, Vec::new(), Vec::new());
        while self.eat(b',') {
            if self.is_at_type() { types.push(self.ty()?) } else { numbers.push(self.number()?) }
        }
        self.expect(b')')?;
        Ok(TyData::Target { name, types, numbers })
    }

    /// Those of a parameter, such as `noundef align 4`.
    pub(super) fn skip_parameter_attributes(&mut self) {
        loop {
            match *self.peek() {
                Kind::Word("align") if *self.peek_second() != Kind::Punctuation(b'(') => {
                    self.next();
                    self.next();
                }
                Kind::Word(word) if !is_value_word(word) => self.skip_attribute(),
                _ => return,
            }
        }
    }

    /// `type value`
    pub(super) fn operand(&mut self) -> Result<Operand<'a>> {
        let ty = self.ty()?;
        self.value(ty)
    }

    pub(super) fn value(&mut self, ty: Ty) -> Result<Operand<'a>> {
        let loc = self.loc();
        let kind = match *self.peek() {
            Kind::Word(word) if is_opcode(word) => OperandKind::Expression(Box::new(self.nested(Self::expression)?)),
            Kind::Word(word) if is_value_word(word) => self.word_value(ty)?,
            Kind::Punctuation(b'<' | b'[' | b'{') => OperandKind::Aggregate(self.nested(Self::aggregate)?),
            _ => self.take("a value", |kind| match kind {
                Kind::Local(name) => Some(OperandKind::Local(name)),
                Kind::Global(name) => Some(OperandKind::Global(name)),
                _ => None,
            })?,
        };
        Ok(Operand { ty, loc, kind })
    }

    fn aggregate(&mut self) -> Result<Vec<Operand<'a>>> {
        match self.next() {
            Kind::Punctuation(b'[') => self.list(b']', Self::operand),
            Kind::Punctuation(b'{') => self.list(b'}', Self::operand),
            _ if self.eat(b'{') => {
                let members = self.list(b'}', Self::operand)?;
                self.expect(b'>').map(|()| members)
            }
            _ => self.list(b'>', Self::operand),
        }
    }

    fn word_value(&mut self, ty: Ty) -> Result<OperandKind<'a>> {
        let (loc, word) = (self.loc(), self.word("a value")?);
        let bits = match (word, self.module.ty(ty).clone()) {
            ("undef" | "none", _) => return Ok(OperandKind::Undef),
            ("poison", _) => return Ok(OperandKind::Poison),
            ("zeroinitializer", _) | ("null", TyData::Pointer(_)) => return Ok(OperandKind::Zero),
            ("c", _) => return Ok(OperandKind::Bytes(self.bytes()?)),
            ("splat", _) => {
                self.expect(b'(')?;
                let lane = self.nested(Self::operand)?;
                return self.expect(b')').map(|()| OperandKind::Splat(Box::new(lane)));
            }
            ("true" | "false", TyData::Int(1)) => Some((word == "true").into()),
            (_, TyData::Int(_)) => match word.get(..3) {
                Some("u0x" | "s0x") => u64::from_str_radix(&word[3..], 16).ok(),
                _ => word.parse::<i128>().ok().map(|number| number as u64),
            },
            (_, TyData::Float(width)) if word.ends_with("nan") && self.eat(b'(') => {
                let payload = hexadecimal(self.word("a payload")?, "0x");
                self.expect(b')')?;
                payload.map(|payload| nan(word, payload, width))
            }
            (_, TyData::Float(width)) => float(word, width),
            _ => None,
        };
        bits.map_or_else(
            || error(loc, format!("`{word}` is not a constant of this type")),
            |bits| Ok(OperandKind::Bits(bits)),
        )
    }
}

fn hexadecimal(word: &str, prefix: &str) -> Option<u64> {
    u64::from_str_radix(word.strip_prefix(prefix)?, 16).ok()
}

fn fraction_bits(width: u32) -> u32 {
    match width {
        16 => 10,
        32 => 23,
        _ => 52,
    }
}

/// `+qnan`, `-nan(payload)` or `+snan(payload)`.
fn nan(word: &str, payload: u64, width: u32) -> u64 {
    let (sign, fraction) = (1 << (width - 1), fraction_bits(width));
    let quiet = u64::from(!word.ends_with("snan")) << (fraction - 1);
    (u64::from(word.starts_with('-')) * sign) | ((sign - 1) >> fraction << fraction) | quiet | payload & (sign - 1)
}

fn float(word: &str, width: u32) -> Option<u64> {
    if let Some(bits) = hexadecimal(word, "f0x").or_else(|| hexadecimal(word, "0xH")) {
        return Some(bits);
    }
    // Plain hexadecimal gives a double's bits, whatever the type.
    let double = hexadecimal(word, "0x").map(f64::from_bits);
    Some(match (double, width) {
        _ if word.ends_with("nan") => nan(word, 0, width),
        (Some(number), 16 | 32) if number.is_nan() => {
            let payload = (number.to_bits() & ((1 << 52) - 1)) >> (52 - fraction_bits(width));
            nan(if number.is_sign_negative() { "-snan" } else { "+snan" }, payload.max(1), width)
        }
        (None, 32) => word.parse::<f32>().ok()?.to_bits().into(),
        (Some(number), 32) => (number as f32).to_bits().into(),
        (_, 16) => f16::from_f64(double.or_else(|| word.parse().ok())?).to_bits().into(),
        _ => double.or_else(|| word.parse().ok())?.to_bits(),
    })
}
