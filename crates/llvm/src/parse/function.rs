//! Functions and instructions.

use hlslc_ir::{BinaryOp, CastOp, Predicate};
use hlslc_source::Loc;

use super::Parser;
use super::ast::{Block, Function, Inst, Name, Opcode, Operand, OperandKind, Ty, TyData};
use super::lexer::Kind;
use crate::{Result, error};

fn opcode(word: &str) -> Option<Opcode<'static>> {
    Some(match word {
        "fneg" => Opcode::FNeg,
        "icmp" | "fcmp" => Opcode::Known(false),
        "ptrtoint" => Opcode::PointerToInt,
        "freeze" | "addrspacecast" => Opcode::Copy,
        "select" => Opcode::Select,
        "phi" => Opcode::Phi,
        "extractelement" => Opcode::ExtractElement,
        "insertelement" => Opcode::InsertElement,
        "shufflevector" => Opcode::Shuffle,
        "extractvalue" => Opcode::ExtractValue(Vec::new()),
        "insertvalue" => Opcode::InsertValue(Vec::new()),
        "alloca" => Opcode::Alloca,
        "getelementptr" => Opcode::GetElementPtr,
        "load" => Opcode::Load,
        "store" => Opcode::Store,
        "atomicrmw" => Opcode::Atomic(""),
        "cmpxchg" => Opcode::CompareExchange,
        "call" | "tail" | "musttail" | "notail" => Opcode::Call { callee: "".into(), convergence_token: None },
        "br" => Opcode::Branch,
        "switch" => Opcode::Switch,
        "ret" => Opcode::Return,
        "unreachable" => Opcode::Unreachable,
        _ => return BinaryOp::from_name(word).map(Opcode::Binary).or(CastOp::from_name(word).map(Opcode::Cast)),
    })
}

pub fn is_opcode(word: &str) -> bool {
    opcode(word).is_some()
}

/// Gives unnamed parameters, blocks and results the numbers that LLVM does.
struct Numbering(u32);

impl Numbering {
    fn name<'a>(&mut self, written: Option<Name<'a>>) -> Name<'a> {
        let name = written.unwrap_or_else(|| self.0.to_string().into());
        self.0 = name.parse().map_or(self.0, |number: u32| number.saturating_add(1));
        name
    }
}

impl<'a> Parser<'a> {
    pub(super) fn function(&mut self) -> Result<()> {
        let is_definition = self.next() == Kind::Word("define");
        let mut attachments = self.function_attachments()?;
        let is_visible =
            !self.flags().iter().any(|word| matches!(*word, "internal" | "private" | "hidden" | "linkonce_odr"));
        let result = self.ty()?;
        let (loc, name) = (self.loc(), self.symbol()?);
        self.check_new_symbol(&name, loc)?;
        self.expect(b'(')?;
        let mut numbering = Numbering(0);
        let params = self.list(b')', |parser| {
            if parser.eat_word("...") {
                return Ok(None);
            }
            let ty = parser.ty()?;
            parser.skip_parameter_attributes();
            Ok(Some((ty, numbering.name(parser.local().ok()))))
        })?;
        let attributes = self.attributes(false)?;
        let mut blocks = Vec::new();
        if is_definition {
            attachments.append(&mut self.function_attachments()?);
            self.expect(b'{')?;
            while blocks.is_empty() || !self.eat(b'}') {
                blocks.push(self.block(&mut numbering)?);
            }
        }
        let params = params.into_iter().flatten().collect();
        self.module
            .functions
            .insert(name, Function { loc, is_visible, result, params, attributes, attachments, blocks });
        Ok(())
    }

    fn function_attachments(&mut self) -> Result<super::ast::Attachments<'a>> {
        let mut attachments = Vec::new();
        while let Kind::Metadata(kind) = *self.peek() {
            self.next();
            attachments.push((kind, self.metadata()?));
        }
        Ok(attachments)
    }

    fn symbol(&mut self) -> Result<Name<'a>> {
        self.take("a function's name", |kind| if let Kind::Global(name) = kind { Some(name) } else { None })
    }

    fn local(&mut self) -> Result<Name<'a>> {
        self.take("a name that starts with `%`", |kind| if let Kind::Local(name) = kind { Some(name) } else { None })
    }

    /// The words that come before a type.
    fn flags(&mut self) -> Vec<&'a str> {
        let mut words = Vec::new();
        while let Kind::Word(word) = *self.peek()
            && !self.is_at_type()
        {
            words.push(word);
            if *self.peek_second() == Kind::Punctuation(b'(') && matches!(word, "inbounds" | "nuw" | "nsw" | "nusw") {
                self.next();
            } else {
                self.skip_attribute();
            }
        }
        words
    }

    fn block(&mut self, numbering: &mut Numbering) -> Result<Block<'a>> {
        let loc = self.loc();
        let label = self.take("a label", |kind| if let Kind::Label(name) = kind { Some(name) } else { None });
        let mut block = Block { name: numbering.name(label.ok()), loc, insts: Vec::new() };
        while !block.insts.last().is_some_and(|inst| inst.opcode.is_terminator()) {
            if matches!(self.peek(), Kind::Hash(_)) {
                self.skip_attribute();
                continue;
            }
            let loc = self.loc();
            let name = if matches!(self.peek(), Kind::Local(_)) { Some(self.local()?) } else { None };
            if name.is_some() {
                self.expect(b'=')?;
            }
            let mut inst = self.instruction(false)?;
            (inst.loc, inst.attachments) = (loc, self.trailer()?);
            let is_void = matches!(inst.opcode, Opcode::Call { .. }) && *self.module.ty(inst.ty) == TyData::Void;
            match is_void || inst.opcode.is_terminator() || matches!(inst.opcode, Opcode::Store) {
                true if name.is_some() => return error(loc, "an instruction without a result cannot have a name"),
                true => {}
                false => inst.name = Some(numbering.name(name)),
            }
            block.insts.push(inst);
        }
        Ok(block)
    }

    /// A constant expression: an instruction with its operands in parentheses.
    pub(super) fn expression(&mut self) -> Result<Inst<'a>> {
        let inst = self.instruction(true)?;
        match inst.opcode {
            Opcode::GetElementPtr | Opcode::Cast(_) | Opcode::Copy | Opcode::PointerToInt => Ok(inst),
            _ => error(inst.loc, "this constant expression is not supported"),
        }
    }

    fn instruction(&mut self, is_expression: bool) -> Result<Inst<'a>> {
        let (loc, word) = (self.loc(), self.word("an instruction, or a terminator to end the block")?);
        let Some(opcode) = opcode(word) else {
            return error(loc, format!("`{word}` is not an instruction that a shader can use"));
        };
        let has_flags = !(opcode.is_terminator() || is_expression && self.is_at(b'('));
        let flags = if has_flags { self.flags() } else { Vec::new() };
        let is_fast = flags.iter().any(|flag| matches!(*flag, "fast" | "reassoc"));
        let (ty, operands, labels, attachments) = (self.intern(TyData::Void), Vec::new(), Vec::new(), Vec::new());
        let mut inst = Inst { name: None, loc, opcode, ty, operands, labels, is_fast, attachments };
        let last_flag = flags.last().copied().unwrap_or_default();
        match inst.opcode {
            Opcode::Atomic(_) => inst.opcode = Opcode::Atomic(last_flag),
            Opcode::Known(_) if word == "fcmp" && matches!(last_flag, "true" | "false") => {
                inst.opcode = Opcode::Known(last_flag == "true");
            }
            Opcode::Known(_) => match Predicate::from_name(&format!("{word} {last_flag}")) {
                Some(predicate) => inst.opcode = Opcode::Compare(predicate),
                None => return error(loc, format!("`{last_flag}` is not a predicate of `{word}`")),
            },
            _ => {}
        }
        if is_expression {
            self.expect(b'(')?;
        }
        self.operands(&mut inst)?;
        if is_expression {
            self.expect(b')')?;
        }
        Ok(inst)
    }

    fn operands(&mut self, inst: &mut Inst<'a>) -> Result<()> {
        match inst.opcode {
            Opcode::Binary(_) | Opcode::Compare(_) | Opcode::Known(_) => {
                self.typed_operands(inst, 1)?;
                self.expect(b',')?;
                inst.operands.push(self.value(inst.ty)?);
            }
            Opcode::FNeg | Opcode::Cast(_) | Opcode::PointerToInt | Opcode::Copy => {
                self.typed_operands(inst, 1)?;
                if matches!(inst.opcode, Opcode::Cast(_) | Opcode::PointerToInt) || *self.peek() == Kind::Word("to") {
                    self.expect_word("to")?;
                    inst.ty = self.ty()?;
                }
            }
            Opcode::Select | Opcode::InsertElement | Opcode::Shuffle | Opcode::CompareExchange => {
                self.typed_operands(inst, 3)?
            }
            Opcode::ExtractElement | Opcode::Store | Opcode::Atomic(_) => self.typed_operands(inst, 2)?,
            Opcode::ExtractValue(_) => {
                self.typed_operands(inst, 1)?;
                inst.opcode = Opcode::ExtractValue(self.indices()?);
            }
            Opcode::InsertValue(_) => {
                self.typed_operands(inst, 2)?;
                inst.opcode = Opcode::InsertValue(self.indices()?);
            }
            Opcode::Alloca | Opcode::GetElementPtr | Opcode::Load => {
                inst.ty = self.ty()?;
                while self.eat_comma_before(Self::is_at_type) {
                    inst.operands.push(self.operand()?);
                }
                if inst.operands.is_empty() && !matches!(inst.opcode, Opcode::Alloca) {
                    return self.expected("`,` and a pointer");
                }
            }
            Opcode::Phi => self.phi(inst)?,
            Opcode::Call { .. } => self.call(inst)?,
            Opcode::Branch | Opcode::Switch => self.branch(inst)?,
            Opcode::Return if self.eat_word("void") => {}
            Opcode::Return => self.typed_operands(inst, 1)?,
            Opcode::Unreachable => {}
        }
        if matches!(inst.opcode, Opcode::Load | Opcode::Store | Opcode::Atomic(_) | Opcode::CompareExchange) {
            self.skip_orderings();
        }
        Ok(())
    }

    fn skip_orderings(&mut self) {
        while let Kind::Word("syncscope" | "unordered" | "monotonic" | "acquire" | "release" | "acq_rel" | "seq_cst") =
            self.peek()
        {
            self.skip_attribute();
        }
    }

    fn eat_comma_before(&mut self, follows: impl Fn(&Self) -> bool) -> bool {
        let start = self.at;
        if !(self.eat(b',') && follows(self)) {
            self.at = start;
        }
        self.at != start
    }

    fn typed_operands(&mut self, inst: &mut Inst<'a>, count: usize) -> Result<()> {
        for index in 0..count {
            if index > 0 {
                self.expect(b',')?;
            }
            inst.operands.push(self.operand()?);
        }
        inst.ty = inst.operands[0].ty;
        Ok(())
    }

    fn indices(&mut self) -> Result<Vec<u32>> {
        self.expect(b',')?;
        let mut indices = vec![self.number()?];
        while self.eat_comma_before(|parser| matches!(parser.peek(), Kind::Word(_))) {
            indices.push(self.number()?);
        }
        Ok(indices)
    }

    /// `type [value, %block], ...`
    fn phi(&mut self, inst: &mut Inst<'a>) -> Result<()> {
        inst.ty = self.ty()?;
        while inst.operands.is_empty() || self.eat_comma_before(|parser| parser.is_at(b'[')) {
            self.expect(b'[')?;
            inst.operands.push(self.value(inst.ty)?);
            self.expect(b',')?;
            inst.labels.push(self.block_name()?);
            self.expect(b']')?;
        }
        Ok(())
    }

    fn block_name(&mut self) -> Result<(Name<'a>, Loc)> {
        let loc = self.loc();
        Ok((self.local()?, loc))
    }

    fn label(&mut self, inst: &mut Inst<'a>) -> Result<()> {
        self.expect_word("label")?;
        inst.labels.push(self.block_name()?);
        Ok(())
    }

    /// `label %a` | `i1 %c, label %a, label %b` | `i32 %v, label %default [ (i32 1, label %a)* ]`
    fn branch(&mut self, inst: &mut Inst<'a>) -> Result<()> {
        let is_switch = matches!(inst.opcode, Opcode::Switch);
        if !is_switch && *self.peek() == Kind::Word("label") {
            return self.label(inst);
        }
        self.typed_operands(inst, 1)?;
        self.expect(b',')?;
        self.label(inst)?;
        if !is_switch {
            self.expect(b',')?;
            return self.label(inst);
        }
        self.expect(b'[')?;
        while !self.eat(b']') {
            inst.operands.push(self.operand()?);
            self.expect(b',')?;
            self.label(inst)?;
        }
        Ok(())
    }

    /// `type [(signature)] @callee(arguments) attributes [bundles]`
    fn call(&mut self, inst: &mut Inst<'a>) -> Result<()> {
        inst.ty = self.ty()?;
        if self.eat(b'(') {
            self.list(b')', |parser| if parser.eat_word("...") { Ok(()) } else { parser.ty().map(drop) })?;
        }
        let callee = self.symbol()?;
        self.expect(b'(')?;
        inst.operands = self.list(b')', Self::argument)?;
        self.attributes(false)?;
        let mut convergence_token = None;
        if self.eat(b'[') {
            self.list(b']', |parser| {
                let tag = parser.string()?;
                parser.expect(b'(')?;
                if let [Operand { kind: OperandKind::Local(token), .. }] = &parser.list(b')', Self::argument)?[..]
                    && tag == "convergencectrl"
                {
                    convergence_token = Some(token.clone());
                }
                Ok(())
            })?;
        }
        inst.opcode = Opcode::Call { callee, convergence_token };
        Ok(())
    }

    fn argument(&mut self) -> Result<Operand<'a>> {
        let (loc, is_metadata) = (self.loc(), *self.peek() == Kind::Word("metadata"));
        let ty: Ty = self.ty()?;
        if is_metadata {
            return self.metadata().map(|_| Operand { ty, loc, kind: OperandKind::Undef });
        }
        self.skip_parameter_attributes();
        self.value(ty)
    }
}
