//! A function's blocks, phis and terminators, and the calls that are inlined into it.

use cranelift_entity::EntityRef;
use hlslc_ir::{
    Args, Block, Builder, FuncId, Function, Hint, InstFlags, Op, Param, Terminator, Type, Value, verify_instruction,
};
use hlslc_source::Loc;
use rustc_hash::FxHashMap;

use super::{Importer, Symbol};
use crate::integers::low_bits;
use crate::legalize::{self, Draft, Raw};
use crate::parse::ast::{self, Metadata, Opcode, Operand, OperandKind};
use crate::shapes::{Shape, ShapeId};
use crate::{MAX_NESTING, Result, check_size, error, error_with_help};

pub(super) fn import_body<'a>(importer: &mut Importer<'a>, id: FuncId, source: &'a ast::Function<'a>) -> Result<()> {
    let func = importer.module.functions[id].clone();
    let params: Vec<Value> = (0..func.params.len()).map(|index| func.param(index)).collect();
    let (draft, locals, callers) = Default::default();
    let (block, loc, flags) = (Function::ENTRY, source.loc, InstFlags::empty());
    let mut body = Body { importer, func, draft, locals, callers, block, loc, flags, entry_token: None };
    body.blocks(source, &params)?;
    let Body { mut func, draft, .. } = body;
    func.remove_unreachable_blocks();
    legalize::join_inserts(&importer.module.cx, &mut func);
    if !importer.is_own {
        legalize::legalize(
            &mut importer.module.cx,
            &mut func,
            draft,
            &mut importer.memory,
            importer.separates_resources,
        )?;
    }
    for index in 0..func.params.len() {
        func.insts[index].ty = Param::ty(&func.params[index]);
    }
    importer.module.functions[id] = func;
    Ok(())
}

/// What a `%name` stands for.
#[derive(Clone, Copy)]
pub(super) enum Local {
    Value(Value),
    /// The result of a `cmpxchg`, whose flag may never be wanted.
    Exchange {
        old: Value,
        expected: Value,
    },
    /// A convergence token, by its place in [`Draft::loop_tokens`] if it is a loop's.
    Token(Option<usize>),
}

pub(super) struct Body<'i, 'a> {
    pub importer: &'i mut Importer<'a>,
    pub func: Function,
    pub draft: Draft,
    /// Those of the function being read, which may be an inlined one.
    pub locals: FxHashMap<&'a str, Local>,
    callers: Vec<&'a str>,
    pub entry_token: Option<usize>,
    pub block: Block,
    pub loc: Loc,
    pub flags: InstFlags,
}

/// The blocks that return from an inlined function, and what they give.
type Returns = Vec<(Block, Option<Value>)>;

impl<'a> Body<'_, 'a> {
    pub fn builder(&mut self) -> Builder<'_> {
        let builder = Builder::new(&mut self.importer.module.cx, &mut self.func, self.block);
        Builder { loc: self.loc, flags: self.flags, ..builder }
    }

    /// Appends an instruction as it is, and checks it.
    pub fn checked(&mut self, op: Op, ty: Type, args: &[Value]) -> Result<Value> {
        let value = self.builder().append(op, ty, args);
        verify_instruction(&self.importer.module, &self.func, value).map(|()| value)
    }

    /// Appends an instruction that legalisation will rewrite.
    pub fn raw(&mut self, op: Op, ty: Type, args: &[Value], raw: Raw) -> Value {
        let value = self.builder().append(op, ty, args);
        self.draft.raw.insert(value, raw);
        value
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.func.type_of(&self.importer.module.cx, value)
    }

    pub fn shape_id(&mut self, ty: ast::Ty) -> Result<ShapeId> {
        self.importer.shape(ty, self.loc)
    }

    pub fn shape(&mut self, ty: ast::Ty) -> Result<&Shape> {
        self.shape_id(ty).map(|id| &self.importer.memory.shapes[id])
    }

    pub fn values(&mut self, operands: &'a [Operand<'a>]) -> Result<Args> {
        operands.iter().map(|operand| self.value(operand)).collect()
    }

    pub fn value(&mut self, operand: &'a Operand<'a>) -> Result<Value> {
        let value = match &operand.kind {
            OperandKind::Local(name) => match self.locals.get(&**name) {
                Some(&Local::Value(value)) => value,
                Some(&Local::Exchange { old, expected }) => self.exchange_result(old, expected),
                Some(Local::Token(_)) => return error(operand.loc, format!("the token `%{name}` is not a value")),
                None => {
                    return error(operand.loc, format!("use of undefined value `%{name}`, or of one defined later"));
                }
            },
            OperandKind::Global(name) => match self.importer.symbols.get(&**name) {
                Some(&Symbol::BufferMember { handle, offset }) => self.buffer_member(handle, offset),
                Some(&Symbol::PushConstants(resource)) => self.push_constants(resource),
                _ => return self.importer.constant(operand),
            },
            OperandKind::Expression(inst) if matches!(inst.opcode, Opcode::GetElementPtr | Opcode::Copy) => {
                self.instruction(inst)?
            }
            _ => return self.importer.constant(operand),
        };
        self.check_type(value, operand.ty, operand.loc, "the value is defined with another type").map(|()| value)
    }

    pub fn check_type(&mut self, value: Value, stated: ast::Ty, loc: Loc, complaint: &str) -> Result<()> {
        let (actual, stated) = (self.type_of(value), self.importer.ir_type(stated, loc)?);
        let types = &self.importer.module.cx.types;
        if actual == stated || (types.is_pointer(actual) && types.is_pointer(stated)) {
            Ok(())
        } else {
            error(loc, complaint)
        }
    }

    fn define(&mut self, name: &'a str, local: Local) -> Result<()> {
        if let Local::Value(value) = local
            && !value.is_const()
            && !ast::is_number(name)
        {
            self.func.value_names.entry(value).or_insert_with(|| name.into());
        }
        match self.locals.insert(name, local) {
            Some(_) => error(self.loc, format!("redefinition of `%{name}`")),
            None => Ok(()),
        }
    }

    /// Reads a callee's blocks in place of a call.
    pub fn inline(
        &mut self,
        name: &'a str,
        callee: &'a ast::Function<'a>,
        args: &[Value],
        token: Option<usize>,
    ) -> Result<Value> {
        if self.callers.contains(&name) || self.callers.len() == MAX_NESTING as usize {
            return error_with_help(
                self.loc,
                format!("`{name}` is recursive, or its calls nest too deeply"),
                "a shader has no stack",
            );
        }
        if args.len() != callee.params.len() {
            return error(self.loc, format!("`{name}` takes {} arguments", callee.params.len()));
        }
        let saved = (std::mem::take(&mut self.locals), std::mem::replace(&mut self.entry_token, token), self.loc);
        self.callers.push(name);
        let returns = self.blocks(callee, args)?;
        self.callers.pop();
        (self.locals, self.entry_token, self.loc) = saved;

        let ty = self.importer.ir_type(callee.result, self.loc)?;
        let (undefined, after) = (self.importer.module.cx.undef(ty), self.func.add_block());
        for &(block, _) in &returns {
            self.func.terminate(block, Terminator::Jump(after));
        }
        self.block = after;
        Ok(match returns.into_iter().map(|(_, value)| value).collect::<Option<Args>>().as_deref() {
            None | Some([]) => undefined,
            Some(&[only]) => only,
            Some(results) => self.builder().phi(ty, results),
        })
    }

    /// Starts in the current block.
    fn blocks(&mut self, source: &'a ast::Function<'a>, args: &[Value]) -> Result<Returns> {
        for ((_, name), &arg) in source.params.iter().zip(args) {
            self.define(name, Local::Value(arg))?;
        }
        let successors = successors(source)?;
        let order = reverse_postorder(&successors);
        let mut firsts = vec![self.block; source.blocks.len()];
        let mut in_text_order = order.clone();
        in_text_order.sort_unstable();
        for index in in_text_order {
            if index > 0 {
                firsts[index] = self.func.add_block();
            }
            if !ast::is_number(&source.blocks[index].name) {
                self.func.block_names.entry(firsts[index]).or_insert_with(|| (*source.blocks[index].name).into());
            }
        }
        let (mut returns, mut label_of_last) = (Returns::new(), FxHashMap::default());
        let mut phis = Vec::new();
        for index in order {
            let block = &source.blocks[index];
            self.block = firsts[index];
            let phi_count = block.insts.iter().take_while(|inst| matches!(inst.opcode, Opcode::Phi)).count();
            for (position, inst) in block.insts.iter().enumerate() {
                self.begin(inst)?;
                let local = if inst.opcode.is_terminator() {
                    let targets: Vec<Block> = successors[index].iter().map(|&to| firsts[to]).collect();
                    self.terminator(inst, source.result, &targets, &mut returns)?;
                    self.hints(inst, firsts[index], &targets)?;
                    continue;
                } else if position < phi_count && index > 0 {
                    let ty = self.shape(inst.ty)?.ty;
                    let phi = self.builder().append(Op::Phi, ty, &[]);
                    phis.push((firsts[index], phi, inst));
                    Local::Value(phi)
                } else {
                    self.local(inst)?
                };
                inst.name.as_ref().map_or(Ok(()), |name| self.define(name, local))?;
            }
            label_of_last.insert(self.block, &*block.name);
        }
        phis.chunk_by(|a, b| a.0 == b.0).try_for_each(|phis| self.complete_phis(phis, &label_of_last))?;
        Ok(returns)
    }

    fn begin(&mut self, inst: &ast::Inst) -> Result<()> {
        self.loc = inst.loc;
        self.flags =
            self.importer.changed(InstFlags::empty(), ast::attachment(&inst.attachments, "hlslc.flags"), inst.loc)?;
        check_size(&self.func, inst.loc)
    }

    fn complete_phis(
        &mut self,
        phis: &[(Block, Value, &'a ast::Inst<'a>)],
        labels: &FxHashMap<Block, &str>,
    ) -> Result<()> {
        let block = phis[0].0;
        for (count, &(_, phi, inst)) in phis.iter().enumerate() {
            self.begin(inst)?;
            let positions: FxHashMap<&str, usize> = inst.labels.iter().map(|(label, _)| &**label).zip(0..).collect();
            let position = |from: &Block| positions.get(labels[from]).copied();
            if count == 0 {
                hlslc_ir::sort_by_key(&mut self.func[block].predecessors, position);
            }
            for from in self.func[block].predecessors.clone() {
                let Some(position) = position(&from) else {
                    return error(inst.loc, format!("the phi has no value for its predecessor `%{}`", labels[&from]));
                };
                self.block = from;
                let value = self.value(&inst.operands[position])?;
                self.func[phi].args.push(value);
            }
        }
        Ok(())
    }

    fn terminator(
        &mut self,
        inst: &'a ast::Inst<'a>,
        result: ast::Ty,
        targets: &[Block],
        returns: &mut Returns,
    ) -> Result<()> {
        let operand = inst.operands.first().map(|operand| self.value(operand)).transpose()?;
        let terminator = match (&inst.opcode, operand) {
            (Opcode::Return, _) if inst.ty != result => {
                return error(inst.loc, "the value must have the function's result type");
            }
            (Opcode::Return, value) if !self.callers.is_empty() => {
                returns.push((self.block, value));
                return Ok(());
            }
            (Opcode::Return, value) => Terminator::Return(value),
            (Opcode::Branch, None) => Terminator::Jump(targets[0]),
            (Opcode::Branch, Some(condition)) => Terminator::Branch(condition, [targets[0], targets[1]]),
            (Opcode::Switch, Some(value)) => {
                let mask = low_bits(self.shape(inst.ty)?.bits);
                let case = |operand: &Operand| match operand.kind {
                    OperandKind::Bits(bits) if operand.ty == inst.ty => Ok(bits & mask),
                    _ => error(operand.loc, "a case must be a constant of the type that is tested"),
                };
                Terminator::Switch {
                    value,
                    cases: inst.operands[1..].iter().map(case).collect::<Result<_>>()?,
                    targets: targets.into(),
                }
            }
            _ => Terminator::Unreachable,
        };
        self.builder().terminate(terminator);
        Ok(())
    }

    fn hints(&mut self, inst: &'a ast::Inst<'a>, first: Block, targets: &[Block]) -> Result<()> {
        let ast = self.importer.ast;
        let items = |name| ast::attachment(&inst.attachments, name).map_or(&[][..], |node| ast.items(node));
        self.func[self.block].branch_hint = match items("hlsl.controlflow.hint") {
            [_, Metadata::Value(Operand { kind: OperandKind::Bits(1), .. })] => Some(Hint::Branch),
            [_, Metadata::Value(Operand { kind: OperandKind::Bits(2), .. })] => Some(Hint::Flatten),
            _ => None,
        };
        let forbids_unrolling =
            |node| matches!(ast.items(node), [Metadata::String(word)] if word == "llvm.loop.unroll.disable");
        if items("llvm.loop").iter().any(forbids_unrolling)
            && let Some(&header) = targets.iter().filter(|to| to.index() <= first.index()).max()
        {
            self.func[header].loop_hint = Some((Hint::Loop, inst.loc));
        }
        if let Some(hint) = self.importer.changed(None, ast::attachment(&inst.attachments, "hlslc.loop"), inst.loc)? {
            self.func[first].loop_hint = Some((hint, inst.loc));
        }
        Ok(())
    }
}

/// For each block, the positions of its targets.
fn successors(source: &ast::Function) -> Result<Vec<Vec<usize>>> {
    let mut positions = FxHashMap::default();
    for (index, block) in source.blocks.iter().enumerate() {
        if positions.insert(&*block.name, index).is_some() {
            return error(block.loc, format!("redefinition of the label `{}`", block.name));
        }
    }
    let position = |(label, loc): &(ast::Name, Loc)| match positions.get(&**label) {
        Some(0) => error(*loc, "the entry block must not be branched to"),
        Some(&index) => Ok(index),
        None => error(*loc, format!("use of undefined label `%{label}`")),
    };
    source
        .blocks
        .iter()
        .map(|block| block.insts.last().into_iter().flat_map(|inst| &inst.labels).map(position).collect())
        .collect()
}

/// In this order each value is read before its uses, but for those in phis.
fn reverse_postorder(successors: &[Vec<usize>]) -> Vec<usize> {
    let (mut seen, mut order) = (vec![false; successors.len()], Vec::new());
    let mut stack = vec![(0, successors[0].iter())];
    while let Some((block, rest)) = stack.last_mut() {
        match rest.rfind(|&&next| !std::mem::replace(&mut seen[next], true)) {
            Some(&next) => stack.push((next, successors[next].iter())),
            None => {
                order.push(*block);
                stack.pop();
            }
        }
    }
    order.reverse();
    order
}
