//! The text of a root signature. Each clause's arguments are rows of a table, in any order.

use hlslc_source::{Diagnostic, Diagnostics, Loc};

use crate::keywords::{self, Keywords};
use crate::*;

/// Parses and validates `text`. It is usually pasted together from macros, so errors all point at `loc`, and quote the
/// text near the mistake.
pub fn parse(
    text: &str,
    loc: Loc,
    version: Version,
    scope: Scope,
    diagnostics: &mut Diagnostics,
) -> Option<RootSignature> {
    let mut parser = Parser { text, at: 0, clause_start: 0, version, help: None };
    let error = |message: String| Diagnostic::error(loc, format!("invalid root signature: {message}"));
    let diagnostic = match parser.signature(scope).map(|signature| signature.validate().map(|()| signature)) {
        Ok(Ok(signature)) => return Some(signature),
        Ok(Err(message)) => error(message),
        Err(message) => Diagnostic { help: parser.help.take(), ..error(message).label(loc, parser.context()) },
    };
    diagnostics.report(diagnostic);
    None
}

type Fallible<T> = Result<T, String>;

#[derive(Clone, Copy)]
enum Form {
    Number,
    /// A number, or this word for the greatest one.
    NumberOr(&'static str),
    Float,
    Keyword(&'static Keywords),
    Flags(&'static Keywords),
    Filter,
}

/// An argument's name, its form, and its default if it has one.
type Argument = (&'static str, Form, Option<u32>);

const VISIBILITY: Argument = ("visibility", Form::Keyword(&keywords::VISIBILITIES), Some(0));
const SPACE: Argument = ("space", Form::Number, Some(0));
const CONSTANTS: [Argument; 3] = [("num32BitConstants", Form::Number, None), SPACE, VISIBILITY];
const DESCRIPTOR: [Argument; 3] = [("flags", Form::Flags(&keywords::DATA_FLAGS), Some(0)), SPACE, VISIBILITY];
const RANGE: [Argument; 4] = [
    ("numDescriptors", Form::NumberOr("unbounded"), Some(1)),
    ("flags", Form::Flags(&keywords::RANGE_FLAGS), Some(0)),
    ("offset", Form::NumberOr("DESCRIPTOR_RANGE_OFFSET_APPEND"), Some(APPEND)),
    SPACE,
];
/// In the order of the binary form.
const STATIC_SAMPLER: [Argument; 12] = [
    ("filter", Form::Filter, Some(0x55)),
    ("addressU", Form::Keyword(&keywords::ADDRESS_MODES), Some(1)),
    ("addressV", Form::Keyword(&keywords::ADDRESS_MODES), Some(1)),
    ("addressW", Form::Keyword(&keywords::ADDRESS_MODES), Some(1)),
    ("mipLODBias", Form::Float, Some(0)),
    ("maxAnisotropy", Form::Number, Some(16)),
    ("comparisonFunc", Form::Keyword(&keywords::COMPARISONS), Some(4)),
    ("borderColor", Form::Keyword(&keywords::BORDER_COLORS), Some(2)),
    ("minLOD", Form::Float, Some(0)),
    ("maxLOD", Form::Float, Some(f32::MAX.to_bits())),
    SPACE,
    VISIBILITY,
];

struct Parser<'a> {
    text: &'a str,
    at: usize,
    clause_start: usize,
    version: Version,
    help: Option<String>,
}

impl<'a> Parser<'a> {
    /// signature = (clause ("," clause)* ","?)?
    fn signature(&mut self, scope: Scope) -> Fallible<RootSignature> {
        let (mut flags, mut parameters, mut samplers) = (None, Vec::new(), Vec::new());
        while !self.peek().is_empty() {
            self.clause_start = self.at;
            let word = self.next();
            let class = class_named(word).filter(|&class| class != Class::Sampler);
            match (word.to_ascii_lowercase().as_str(), class) {
                ("rootflags", _) if flags.is_some() => return Err("`RootFlags` is given twice".into()),
                ("rootflags", _) => flags = Some(self.root_flags()?),
                ("rootconstants", _) => parameters.push(self.constants()?),
                ("descriptortable", _) => parameters.push(self.table()?),
                ("staticsampler", _) => samplers.push(self.static_sampler()?),
                (_, Some(class)) => parameters.push(self.descriptor(class)?),
                _ => {
                    let clauses =
                        ["RootFlags", "RootConstants", "CBV", "SRV", "UAV", "DescriptorTable", "StaticSampler"];
                    return self.not_one_of("a clause", word, clauses);
                }
            }
            if !self.peek().is_empty() {
                self.expect(",")?;
            }
        }
        let mut flags = flags.unwrap_or(0);
        match scope {
            Scope::Global if flags & keywords::LOCAL != 0 => {
                return Err("a global root signature cannot have the flag `LOCAL_ROOT_SIGNATURE`".into());
            }
            Scope::Local => flags |= keywords::LOCAL,
            _ => {}
        }
        Ok(RootSignature { version: self.version, flags, parameters, samplers })
    }

    fn root_flags(&mut self) -> Fallible<u32> {
        self.expect("(")?;
        let flags = self.flags(&keywords::ROOT_FLAGS)?;
        self.expect(")").map(|()| flags)
    }

    fn constants(&mut self) -> Fallible<Parameter> {
        let (first, [words, space, visibility]) = self.arguments(Class::Cbv, &CONSTANTS)?;
        let register = Registers { class: Class::Cbv, space, first, count: 1 };
        Ok(parameter(ParameterKind::Constants { register, words }, visibility))
    }

    fn descriptor(&mut self, class: Class) -> Fallible<Parameter> {
        let (first, [flags, space, visibility]) = self.arguments(class, &DESCRIPTOR)?;
        Ok(parameter(
            ParameterKind::Descriptor { register: Registers { class, space, first, count: 1 }, flags },
            visibility,
        ))
    }

    /// table = "(" (range | visibility) ("," (range | visibility))* ")"
    fn table(&mut self) -> Fallible<Parameter> {
        let (mut ranges, mut visibility) = (Vec::new(), [None]);
        self.list(|parser, word| match class_named(word) {
            Some(class) => {
                let (first, [count, flags, offset, space]) = parser.arguments(class, &RANGE)?;
                ranges.push(Range { registers: Registers { class, space, first, count }, flags, offset });
                Ok(())
            }
            None if word.eq_ignore_ascii_case(VISIBILITY.0) => parser.argument(word, &[VISIBILITY], &mut visibility),
            None => parser.not_one_of("a range", word, Class::ALL.map(Class::keyword)),
        })?;
        Ok(parameter(ParameterKind::Table(ranges), visibility[0].unwrap_or(0)))
    }

    fn static_sampler(&mut self) -> Fallible<StaticSampler> {
        let (register, [state @ .., space, visibility]) = self.arguments(Class::Sampler, &STATIC_SAMPLER)?;
        Ok(StaticSampler::from_words(state, register, space, Visibility::EACH[visibility as usize]))
    }

    /// Calls `item` with the first word of each item in parentheses.
    fn list(&mut self, mut item: impl FnMut(&mut Self, &'a str) -> Fallible<()>) -> Fallible<()> {
        self.expect("(")?;
        loop {
            let word = self.next();
            item(self, word)?;
            match self.next() {
                ")" => return Ok(()),
                "," => {}
                other => return Err(expected("`,` or `)`", other)),
            }
        }
    }

    /// Returns the register, and the value of each of `known`.
    fn arguments<const N: usize>(&mut self, class: Class, known: &[Argument; N]) -> Fallible<(u32, [u32; N])> {
        let (mut register, mut given) = (None, [None; N]);
        let wanted = format!("a register such as `{}0`", class.letter());
        self.list(|parser, word| match word.split_at_checked(1) {
            Some((letter @ ("t" | "u" | "b" | "s"), digits)) if digits.starts_with(|c: char| c.is_ascii_digit()) => {
                let number = digits.parse().ok().filter(|_| letter.starts_with(class.letter()));
                match register.replace(number.ok_or_else(|| expected(&wanted, word))?) {
                    Some(_) => Err("the register is given twice".into()),
                    None => Ok(()),
                }
            }
            _ => parser.argument(word, known, &mut given),
        })?;
        let mut values = [0; N];
        for ((value, given), (name, _, default)) in values.iter_mut().zip(given).zip(known) {
            *value = given.or(*default).ok_or_else(|| format!("`{name}` is missing"))?;
        }
        Ok((register.ok_or_else(|| format!("{wanted} is missing"))?, values))
    }

    /// argument = name "=" value
    fn argument(&mut self, word: &str, known: &[Argument], given: &mut [Option<u32>]) -> Fallible<()> {
        let Some(index) = known.iter().position(|argument| argument.0.eq_ignore_ascii_case(word)) else {
            return self.not_one_of("a register or an argument", word, known.iter().map(|argument| argument.0));
        };
        self.expect("=")?;
        match given[index].replace(self.value(known[index].1)?) {
            Some(_) => Err(format!("`{}` is given twice", known[index].0)),
            None => Ok(()),
        }
    }

    fn value(&mut self, form: Form) -> Fallible<u32> {
        match form {
            Form::Flags(_) if self.version == Version::V1_0 => Err("`flags` needs root signature version 1.1".into()),
            Form::Flags(flags) => self.flags(flags),
            Form::Keyword(keywords) => self.keyword(keywords),
            Form::NumberOr(greatest) if self.eat(greatest) => Ok(u32::MAX),
            Form::Number | Form::NumberOr(_) => {
                let word = self.next();
                word.parse().map_err(|_| expected("a number from 0 to 4294967295", word))
            }
            Form::Float => {
                let word = self.next();
                float(word).map(f32::to_bits).ok_or_else(|| expected("a number that fits a `float`", word))
            }
            Form::Filter => {
                let reduced =
                    |&(prefix, bits)| Some(Keywords { prefix, ..keywords::FILTERS }.find(self.peek())? | bits);
                let filter = keywords::REDUCTIONS.iter().find_map(reduced);
                self.keyword(&keywords::FILTERS).or_else(|message| filter.ok_or(message)).inspect(|_| self.help = None)
            }
        }
    }

    /// flags = "0" | keyword ("|" keyword)*
    fn flags(&mut self, flags: &Keywords) -> Fallible<u32> {
        if self.peek().parse() == Ok(0u32) {
            self.next();
            return Ok(0);
        }
        let mut bits = self.keyword(flags)?;
        while self.eat("|") {
            bits |= self.keyword(flags)?;
        }
        Ok(bits)
    }

    fn keyword(&mut self, keywords: &Keywords) -> Fallible<u32> {
        let word = self.next();
        let names = keywords.values.iter().map(|value| format!("{}{}", keywords.prefix, value.0));
        keywords.find(word).map_or_else(|| self.not_one_of(keywords.what, word, names), Ok)
    }

    fn not_one_of<T>(&mut self, what: &str, word: &str, names: impl IntoIterator<Item: fmt::Display>) -> Fallible<T> {
        let names: Vec<_> = names.into_iter().map(|name| format!("`{name}`")).collect();
        self.help = Some(format!("choose from {}", names.join(", ")));
        Err(expected(what, word))
    }

    fn expect(&mut self, wanted: &str) -> Fallible<()> {
        let word = self.next();
        if word == wanted { Ok(()) } else { Err(expected(&format!("`{wanted}`"), word)) }
    }

    fn eat(&mut self, wanted: &str) -> bool {
        self.peek().eq_ignore_ascii_case(wanted) && !self.next().is_empty()
    }

    /// A word, a number or one other character. Empty at the end.
    fn peek(&self) -> &'a str {
        let rest = self.text[self.at..].trim_start();
        let len = rest
            .bytes()
            .take_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'+' | b'-' | b'.'))
            .count();
        &rest[..rest.ceil_char_boundary(len.max(1))]
    }

    fn next(&mut self) -> &'a str {
        let word = self.peek();
        self.at = self.text.len() - self.text[self.at..].trim_start().len() + word.len();
        word
    }

    /// The end of the current clause, as far as it has been read.
    fn context(&self) -> String {
        const SHOWN: usize = 60;
        let start = self.text.ceil_char_boundary(self.clause_start.max(self.at.saturating_sub(SHOWN)));
        format!("at the end of `{}`", self.text[start..self.at].trim())
    }
}

fn class_named(word: &str) -> Option<Class> {
    Class::ALL.into_iter().find(|class| class.keyword().eq_ignore_ascii_case(word))
}

fn parameter(kind: ParameterKind, visibility: u32) -> Parameter {
    Parameter { kind, visibility: Visibility::EACH[visibility as usize] }
}

fn float(word: &str) -> Option<f32> {
    let number: f64 = word.strip_suffix(['f', 'F']).unwrap_or(word).parse().ok()?;
    // An integer has no negative zero.
    let number = if word.parse() == Ok(0i32) { 0.0 } else { number };
    (number.abs() <= f32::MAX.into()).then_some(number as f32)
}

fn expected(what: &str, found: &str) -> String {
    if found.is_empty() {
        format!("expected {what}, found the end")
    } else {
        format!("expected {what}, found `{found}`")
    }
}
