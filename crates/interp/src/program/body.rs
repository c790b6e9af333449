//! A function's instructions to steps.
//!
//! An instruction that only renames registers makes no step: `extractvalue`, most bitcasts, `alloca` and `phi`.

use hlslc_bitcode::dxil::OpCode;
use hlslc_bitcode::*;
use hlslc_source::Loc;
use rustc_hash::FxHashMap;

use super::order::{Order, Stop};
use super::values::{Decoder, ill_typed};
use super::{Action, Callee, Edge, Operand, Space, Step};
use crate::{Error, Result};

pub fn decode(decoder: &mut Decoder, id: FuncId) -> Result<()> {
    let function = &decoder.module[id];
    let Some(body) = &function.body else {
        return Err(Error::unsupported(format_args!("calling the external function {:?}", function.name)));
    };
    let (_, params) = decoder.module.signature(function.ty).ok_or_else(ill_typed)?;
    let params: Vec<_> = params.iter().map(|&ty| decoder.allocate(ty)).collect::<Result<_>>()?;
    let entry = decoder.program.steps.len();
    decoder.program.functions[id.index()] = Callee { entry, params: params.clone() };

    let order = Order::new(body)?;
    let results = vec![None; body.insts().len()];
    let mut this = BodyDecoder { decoder, function, body, order: &order, params, results, targets: Vec::new() };
    let mut starts = FxHashMap::default();
    for &stop in &order.stops {
        starts.insert(stop, this.decoder.program.steps.len());
        match stop {
            Stop::Block(block) => body.block_insts(block).try_for_each(|inst| this.inst(block, inst))?,
            Stop::LoopEnd(header) => {
                let action = Action::Branch([this.edge(Stop::Block(header), Vec::new())].into());
                let loc = this.decoder.program.steps.last().map_or(Loc::NONE, |step| step.loc);
                this.decoder.program.steps.push(Step { action, result: Operand::DISCARD, args: [].into(), loc });
            }
        }
    }
    for step in &mut this.decoder.program.steps[entry..] {
        if let Action::Branch(edges) = &mut step.action {
            edges.iter_mut().for_each(|edge| edge.target = starts[&this.targets[edge.target]]);
        }
    }
    Ok(())
}

struct BodyDecoder<'a, 'm> {
    decoder: &'a mut Decoder<'m>,
    function: &'m Function,
    body: &'m Body,
    order: &'a Order,
    params: Vec<Operand>,
    results: Vec<Option<Operand>>,
    /// Until all steps are laid out, an edge's target is an index into this.
    targets: Vec<Stop>,
}

impl BodyDecoder<'_, '_> {
    fn type_of(&self, value: Value) -> TypeId {
        self.decoder.module.type_of(value, self.function.ty, self.body)
    }

    fn operand(&mut self, value: Value) -> Result<Operand> {
        match value {
            Value::Arg(index) => Ok(self.params[index as usize]),
            Value::Inst(inst) if self.body[inst].ty == TypeId::VOID => Ok(Operand::DISCARD),
            Value::Inst(inst) => match self.results[inst.index()] {
                Some(known) => Ok(known),
                None => Ok(*self.results[inst.index()].insert(self.decoder.allocate(self.body[inst].ty)?)),
            },
            _ => self.decoder.constant(value),
        }
    }

    fn read(&mut self, value: Value) -> Result<Operand> {
        let operand = self.operand(value)?;
        self.decoder.program.usage[operand.range()].iter_mut().for_each(|usage| usage.is_read = true);
        Ok(operand)
    }

    /// Makes `inst` another name for the registers of `whole`, from the one at `skip`.
    fn alias(&mut self, inst: InstId, whole: Value, skip: u64) -> Result<()> {
        let (whole, shape) = (self.operand(whole)?, self.decoder.layouts.of(self.body[inst].ty));
        if skip.saturating_add(shape.scalars.max(1)) > whole.len.into() {
            return Err(ill_typed());
        }
        let part = Operand { at: whole.at + skip as u32, len: shape.scalars.max(1) as u32, ty: shape.first };
        self.decoder.program.usage[part.range()].iter_mut().for_each(|usage| usage.as_float |= part.ty.is_float());
        self.results[inst.index()] = Some(part);
        Ok(())
    }

    /// How many scalars of an aggregate come before the member at `path`.
    fn member(&self, aggregate: Value, path: &[Value]) -> Result<u64> {
        let step = |(before, ty): (u64, TypeId), &index: &Value| {
            let (place, member) = self.decoder.layouts.member(ty, self.decoder.module.as_scalar(index)?)?;
            Some((before.saturating_add(place.scalar), member))
        };
        Ok(path.iter().try_fold((0, self.type_of(aggregate)), step).ok_or_else(ill_typed)?.0)
    }

    fn inst(&mut self, block: BlockId, inst: InstId) -> Result<()> {
        let (module, operands) = (self.decoder.module, self.body.operands(inst));
        let Inst { op, ty, .. } = self.body[inst];
        let scalars = |ty| self.decoder.layouts.of(ty).scalars;
        let mut args = operands.to_vec();
        let action = match op {
            Op::Phi | Op::Fence(_) => return Ok(()),
            Op::ExtractValue => return self.alias(inst, operands[0], self.member(operands[0], &operands[1..])?),
            Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast) if scalars(ty) == scalars(self.type_of(operands[0])) => {
                return self.alias(inst, operands[0], 0);
            }
            Op::Alloca { .. } => {
                let (content, _) = module.pointee(ty).ok_or_else(ill_typed)?;
                let pointer = self.decoder.object("a local array".into(), content, Space::Private)?;
                let result = self.operand(inst.into())?;
                self.decoder.program.registers[result.at as usize] = pointer.to_bits();
                return Ok(());
            }
            Op::Binary(op, _) => Action::Binary(op),
            Op::Cast(op) => Action::Cast(op),
            Op::Compare(predicate, _) => Action::Compare(predicate),
            Op::Select => Action::Select,
            Op::ExtractElement => Action::ExtractElement,
            Op::InsertElement => Action::InsertElement,
            Op::ShuffleVector => Action::ShuffleVector,
            Op::InsertValue => Action::InsertValue(self.member(operands[0], &operands[2..])? as u32),
            Op::Gep { .. } => {
                let (offset, variable) = self.decoder.gep(self.type_of(operands[0]), &operands[1..])?;
                args.splice(1.., variable.iter().map(|&(index, _)| index));
                Action::Gep { offset, strides: variable.iter().map(|&(_, stride)| stride).collect() }
            }
            Op::Load { .. } => Action::Load(self.operand(inst.into()).map(|_| self.decoder.fields(ty))?),
            Op::Store { .. } => {
                Action::Store(self.operand(operands[1]).map(|_| self.decoder.fields(self.type_of(operands[1])))?)
            }
            Op::AtomicRmw(op, _) => Action::AtomicRmw(op),
            Op::CmpXchg(_) => Action::CmpXchg,
            Op::Call(_) => match self.call(&mut args)? {
                Some(action) => action,
                None => return Ok(()),
            },
            Op::Ret => Action::Ret,
            Op::Unreachable => Action::Unreachable,
            Op::Br | Op::Switch => {
                let mut targets: Vec<_> = self.body.successors(block).collect();
                // The default of a switch, and the true side of a branch, go last.
                targets.rotate_left(1);
                args.retain(|operand| !matches!(operand, Value::Block(_)));
                Action::Branch(targets.into_iter().map(|to| self.edge_between(block, to)).collect::<Result<_>>()?)
            }
        };
        let args = args.into_iter().map(|value| self.read(value)).collect::<Result<_>>()?;
        let result = self.operand(inst.into())?;
        let loc = self.body.location(inst).and_then(|at| self.decoder.sources.locate(module, at)).unwrap_or(Loc::NONE);
        self.decoder.program.steps.push(Step { action, result, args, loc });
        Ok(())
    }

    /// Leaves only the step's arguments in `operands`. `None` for a call that does nothing.
    fn call(&mut self, operands: &mut Vec<Value>) -> Result<Option<Action>> {
        let module = self.decoder.module;
        let Value::Function(callee) = operands.remove(0) else { return Err(ill_typed()) };
        let name = &module[callee].name;
        if ["llvm.dbg.", "llvm.lifetime."].iter().any(|prefix| name.starts_with(prefix)) {
            return Ok(None);
        }
        if !name.starts_with("dx.op.") || operands.is_empty() {
            self.decoder.called.push(callee);
            return Ok(Some(Action::Call(callee.index())));
        }
        let code = module.as_scalar(operands.remove(0)).ok_or_else(ill_typed)?;
        let op =
            OpCode::from_code(code).ok_or_else(|| Error::unsupported(format_args!("the DXIL operation {code}")))?;
        Ok(Some(Action::Dx(op)))
    }

    fn edge_between(&mut self, from: BlockId, to: BlockId) -> Result<Edge> {
        let body = self.body;
        let mut copies = Vec::new();
        for phi in body.block_insts(to).take_while(|&inst| body[inst].op == Op::Phi) {
            let incoming = body.operands(phi).as_chunks().0.iter().find(|[_, block]| *block == from.into());
            let (source, result) = (self.read(incoming.ok_or_else(ill_typed)?[0])?, self.operand(phi.into())?);
            copies.extend((result.at..result.at + result.len).zip(source.at..source.at + source.len));
        }
        Ok(self.edge(self.order.destination(from, to), copies))
    }

    fn edge(&mut self, target: Stop, copies: Vec<(u32, u32)>) -> Edge {
        self.targets.push(target);
        Edge { target: self.targets.len() - 1, copies: copies.into() }
    }
}
