//! Text to a tree. Attributes and flags that change no result are skipped, so that newer ones do no harm.

pub mod ast;
mod function;
mod lexer;
mod values;

use std::borrow::Cow;

use hlslc_source::Loc;
use rustc_hash::FxHashMap;

use crate::{MAX_NESTING, Result, error};
use ast::{Attachments, Attributes, Global, Metadata, Module, Name, TyData};
use lexer::{Kind, Token, into_text};

pub fn parse(text: &str, start: Loc) -> Result<Module<'_>> {
    let tokens = lexer::tokens(text, start)?;
    let mut parser = Parser { tokens, at: 0, depth: 0, module: Module::default(), groups: FxHashMap::default() };
    while *parser.peek() != Kind::End {
        parser.item()?;
    }
    for function in parser.module.functions.values_mut() {
        for group in function.attributes.groups.iter().filter_map(|number| parser.groups.get(number)) {
            function.attributes.strings.extend_from_slice(&group.strings);
        }
    }
    Ok(parser.module)
}

struct Parser<'a> {
    tokens: Vec<Token<'a>>,
    at: usize,
    depth: u32,
    module: Module<'a>,
    groups: FxHashMap<&'a str, Attributes<'a>>,
}

impl<'a> Parser<'a> {
    fn peek(&self) -> &Kind<'a> {
        &self.tokens[self.at].kind
    }

    fn peek_second(&self) -> &Kind<'a> {
        &self.tokens[(self.at + 1).min(self.tokens.len() - 1)].kind
    }

    fn loc(&self) -> Loc {
        self.tokens[self.at].loc
    }

    fn is_on_same_line(&self) -> bool {
        !self.tokens[self.at].starts_line
    }

    fn next(&mut self) -> Kind<'a> {
        let kind = self.peek().clone();
        self.at += usize::from(kind != Kind::End);
        kind
    }

    fn is_at(&self, punctuation: u8) -> bool {
        *self.peek() == Kind::Punctuation(punctuation)
    }

    fn eat(&mut self, punctuation: u8) -> bool {
        let is_next = self.is_at(punctuation);
        if is_next {
            self.at += 1;
        }
        is_next
    }

    fn eat_word(&mut self, word: &str) -> bool {
        let is_next = matches!(self.peek(), Kind::Word(next) if *next == word);
        if is_next {
            self.at += 1;
        }
        is_next
    }

    fn expected<T>(&self, what: &str) -> Result<T> {
        let found = match self.peek() {
            Kind::Word(word) => format!("`{word}`"),
            Kind::Local(name) => format!("`%{name}`"),
            Kind::Global(name) => format!("`@{name}`"),
            Kind::Metadata(name) => format!("`!{name}`"),
            Kind::Hash(name) => format!("`#{name}`"),
            Kind::Label(name) => format!("the label `{name}`"),
            Kind::String(_) => "a string".into(),
            Kind::Punctuation(byte) => format!("`{}`", char::from(*byte)),
            Kind::End => "the end of the file".into(),
        };
        error(self.loc(), format!("expected {what}, found {found}"))
    }

    fn expect(&mut self, punctuation: u8) -> Result<()> {
        if self.eat(punctuation) { Ok(()) } else { self.expected(&format!("`{}`", char::from(punctuation))) }
    }

    fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { self.expected(&format!("`{word}`")) }
    }

    /// Takes the next token if `pick` makes something of it.
    fn take<T>(&mut self, what: &str, pick: impl FnOnce(Kind<'a>) -> Option<T>) -> Result<T> {
        let picked = pick(self.peek().clone()).map_or_else(|| self.expected(what), Ok)?;
        self.at += 1;
        Ok(picked)
    }

    fn word(&mut self, what: &str) -> Result<&'a str> {
        self.take(what, |kind| if let Kind::Word(word) = kind { Some(word) } else { None })
    }

    fn number(&mut self) -> Result<u32> {
        self.take("a 32-bit number", |kind| if let Kind::Word(word) = kind { word.parse().ok() } else { None })
    }

    fn bytes(&mut self) -> Result<Cow<'a, [u8]>> {
        self.take("a string", |kind| if let Kind::String(bytes) = kind { Some(bytes) } else { None })
    }

    fn string(&mut self) -> Result<Name<'a>> {
        self.bytes().map(into_text)
    }

    /// Items between commas, up to and including `close`.
    fn list<T>(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() && !self.eat(b',') {
                return self.expected(&format!("`,` or `{}`", char::from(close)));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_NESTING {
            return error(self.loc(), format!("this is nested more than {MAX_NESTING} deep"));
        }
        self.depth += 1;
        let result = inner(self);
        self.depth -= 1;
        result
    }

    /// Skips a token, and any parentheses after it.
    fn skip_attribute(&mut self) {
        self.next();
        let mut depth = u32::from(self.eat(b'('));
        while depth > 0 {
            match self.next() {
                Kind::Punctuation(b'(') => depth += 1,
                Kind::Punctuation(b')') => depth -= 1,
                Kind::End => return,
                _ => {}
            }
        }
    }

    fn skip_line(&mut self) {
        self.next();
        while self.is_on_same_line() {
            self.next();
        }
    }

    fn item(&mut self) -> Result<()> {
        let loc = self.loc();
        match self.peek().clone() {
            Kind::Word("target") => {
                self.next();
                let property = self.word("`triple` or `datalayout`")?;
                self.expect(b'=')?;
                let (loc, text) = (self.loc(), self.string()?);
                match property {
                    "triple" => self.module.triple = Some((text, loc)),
                    _ => self.module.data_layout = Some(text),
                }
            }
            Kind::Word(word) if word == "source_filename" || word.starts_with('$') || word.starts_with("uselist") => {
                self.skip_line();
            }
            Kind::Word("define" | "declare") => self.function()?,
            Kind::Word("attributes") => {
                self.next();
                let number =
                    self.take("`#`", |kind| if let Kind::Hash(number) = kind { Some(number) } else { None })?;
                self.expect(b'=')?;
                self.expect(b'{')?;
                let attributes = self.attributes(true)?;
                self.groups.insert(number, attributes);
                self.expect(b'}')?;
            }
            Kind::Local(name) => {
                self.next();
                self.expect(b'=')?;
                self.expect_word("type")?;
                let empty = TyData::Struct { is_packed: false, members: Vec::new() };
                let ty = if self.eat_word("opaque") { self.intern(empty) } else { self.ty()? };
                if self.module.type_definitions.insert(name.clone(), ty).is_some() {
                    return error(loc, format!("redefinition of `%{name}`"));
                }
            }
            Kind::Global(name) => {
                self.next();
                let global = self.global(loc)?;
                self.check_new_symbol(&name, loc)?;
                self.module.globals.insert(name, global);
            }
            Kind::Metadata(name) => {
                self.next();
                self.expect(b'=')?;
                let node = self.metadata()?;
                self.module.metadata.insert(name, (node, loc));
            }
            _ => return self.expected("a definition or a declaration"),
        }
        Ok(())
    }

    fn check_new_symbol(&self, name: &str, loc: Loc) -> Result<()> {
        let is_taken = self.module.globals.contains_key(name) || self.module.functions.contains_key(name);
        if is_taken { error(loc, format!("redefinition of `@{name}`")) } else { Ok(()) }
    }

    /// `= flags... (global | constant) type [initialiser] (, property)*`
    fn global(&mut self, loc: Loc) -> Result<Global<'a>> {
        self.expect(b'=')?;
        let (mut space, mut is_external) = (0, false);
        let is_constant = loop {
            match *self.peek() {
                Kind::Word(word @ ("global" | "constant")) => break word == "constant",
                Kind::Word("addrspace") => space = self.address_space()?,
                Kind::Word(word) if !self.is_at_type() => {
                    is_external |= word.starts_with("extern") && word != "externally_initialized";
                    self.skip_attribute();
                }
                _ => return self.expected("`global` or `constant`"),
            }
        };
        self.next();
        let ty = self.ty()?;
        let initializer = if is_external { None } else { Some(self.value(ty)?) };
        let attachments = self.trailer()?;
        self.attributes(false)?;
        Ok(Global { loc, ty, space, is_constant, initializer, attachments })
    }

    /// `(, align 4 | , section "name" | , !kind !node)*`
    fn trailer(&mut self) -> Result<Attachments<'a>> {
        let mut attachments = Vec::new();
        while self.eat(b',') {
            match *self.peek() {
                Kind::Metadata(kind) => {
                    self.next();
                    attachments.push((kind, self.metadata()?));
                }
                Kind::Word(word) if !self.is_at_type() => {
                    self.skip_attribute();
                    if matches!(word, "align" | "section" | "partition" | "code_model") {
                        self.next();
                    }
                }
                _ => return self.expected("`align` or metadata"),
            }
        }
        Ok(attachments)
    }

    /// Those of a function or a call, which end with the line; or those of a group.
    fn attributes(&mut self, is_group: bool) -> Result<Attributes<'a>> {
        let mut attributes = Attributes::default();
        while is_group || self.is_on_same_line() {
            match *self.peek() {
                Kind::Hash(number) => {
                    attributes.groups.push(number);
                    self.next();
                }
                Kind::String(_) => {
                    let key = self.string()?;
                    attributes.strings.push((key, if self.eat(b'=') { self.string()? } else { "".into() }));
                }
                Kind::Word(word) if !function::is_opcode(word) => {
                    self.skip_attribute();
                    self.eat(b'=');
                }
                _ => break,
            }
        }
        Ok(attributes)
    }

    fn metadata(&mut self) -> Result<Metadata<'a>> {
        self.eat_word("distinct");
        Ok(match self.peek().clone() {
            Kind::Metadata(number) if ast::is_number(number) => {
                self.next();
                Metadata::Numbered(number)
            }
            Kind::Metadata(_) | Kind::Word("null") => {
                self.skip_attribute();
                Metadata::Null
            }
            _ if !self.eat(b'!') => Metadata::Value(self.nested(Self::operand)?),
            _ if self.eat(b'{') => Metadata::Tuple(self.nested(|parser| parser.list(b'}', Self::metadata))?),
            _ => Metadata::String(self.string()?),
        })
    }
}
