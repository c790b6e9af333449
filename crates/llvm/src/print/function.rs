//! Functions, their blocks and their instructions.

use std::fmt::Write;

use cranelift_entity::SecondaryMap;
use hlslc_ir::{
    Block, Coherence, Effects, FuncId, Function, Hint, Inst, InstFlags, Linkage, Op, Param, ResourceId, Terminator,
    Type, TypeData, Value,
};

use super::Printer;
use super::names::{Namespace, identifier};
use crate::changes::{changes, to_tree};

impl Printer<'_> {
    pub(super) fn function(&mut self, id: FuncId) -> String {
        let func = &self.module.functions[id];
        let mut order = func.reverse_postorder();
        if !func.block_names.is_empty() {
            hlslc_ir::sort_by_key(&mut order, |&id| id);
        }
        let (names, values, blocks, text) = Default::default();
        let mut body = Body { printer: self, func, names, values, blocks, text };
        body.name_locals(&order);
        body.header(id);
        order.iter().for_each(|&block| body.block(block));
        body.text + "}\n"
    }
}

struct Body<'p, 'm> {
    printer: &'p mut Printer<'m>,
    func: &'m Function,
    names: Namespace,
    /// Without their `%`, like `blocks`. Empty for what lies in no reachable block.
    values: Vec<String>,
    blocks: SecondaryMap<Block, String>,
    text: String,
}

impl Body<'_, '_> {
    fn name_locals(&mut self, order: &[Block]) {
        let (func, mut numbers) = (self.func, 0u32..);
        let mut name = |wanted: Option<&Box<str>>| match wanted {
            Some(wanted) => identifier(&self.names.claim(wanted)),
            None => numbers.next().unwrap_or_default().to_string(),
        };
        self.values = vec![String::new(); func.insts.len()];
        for index in 0..func.params.len() {
            self.values[index] = name(func.value_names.get(&func.param(index)));
        }
        for &block in order {
            self.blocks[block] = name(func.block_names.get(&block));
            for value in func[block].insts.iter().filter(|&&value| func[value].op != Op::Alias) {
                if func[*value].ty != Type::VOID {
                    self.values[value.index()] = name(func.value_names.get(value));
                }
            }
        }
    }

    fn header(&mut self, id: FuncId) {
        let (func, name) = (self.func, self.printer.functions[id].clone());
        let linkage = if func.linkage == Linkage::Internal { "internal " } else { "" };
        let params = (0..func.params.len()).map(|index| self.typed(func.param(index))).collect::<Vec<_>>().join(", ");
        _ = write!(self.text, "\ndefine {linkage}{} @{}({params})", self.printer.ty(func.result), identifier(&name));
        if let Some(entry) = self.printer.module.entry_points.iter().find(|entry| entry.function == id) {
            let threads =
                entry.threads.map_or_else(String::new, |[x, y, z]| format!("\"hlsl.numthreads\"=\"{x},{y},{z}\" "));
            let attributes = format!("convergent {threads}\"hlsl.shader\"=\"{}\"", entry.stage.name());
            _ = write!(self.text, " {}", self.printer.attribute_group(attributes));
        }
        let params = func.params.iter().map(|param| Param::by_value(param.ty())).collect();
        let base = Function { linkage: func.linkage, ..Function::new(name.into(), func.loc, func.result, params) };
        _ = writeln!(self.text, "{} {{", self.printer.attachment(" ", "hlslc.function", changes(func, &base)));
    }

    fn block(&mut self, block: Block) {
        let data = &self.func[block];
        if block != Function::ENTRY {
            _ = writeln!(self.text, "\n{}:", self.blocks[block]);
        } else if self.func.block_names.contains_key(&block) {
            _ = writeln!(self.text, "{}:", self.blocks[block]);
        }
        for &value in data.insts.iter().filter(|&&value| self.func[value].op != Op::Alias) {
            let inst = &self.func[value];
            let is_math = crate::has_fast_math_flags(&self.printer.types, inst.op, inst.ty);
            let fast = if is_math && !inst.flags.contains(InstFlags::PRECISE) { " fast" } else { "" };
            let operation = self.operation(block, inst, fast);
            let flags = if is_math { inst.flags - InstFlags::PRECISE } else { inst.flags };
            let flags = self.printer.attachment(", ", "hlslc.flags", (!flags.is_empty()).then(|| to_tree(&flags)));
            let result = if inst.ty == Type::VOID { String::new() } else { format!("{} = ", self.value(value)) };
            _ = writeln!(self.text, "  {result}{operation}{flags}");
        }
        let mut terminator = self.terminator(&data.terminator);
        if let Some(hint @ (Hint::Branch | Hint::Flatten)) = data.branch_hint {
            let node = format!("!{{!\"hlsl.controlflow.hint\", i32 {}}}", if hint == Hint::Branch { 1 } else { 2 });
            _ = write!(terminator, ", !hlsl.controlflow.hint {}", self.printer.numbered(node));
        }
        let hint = self.printer.attachment(", ", "hlslc.loop", data.loop_hint.map(|(hint, _)| to_tree(&hint)));
        _ = writeln!(self.text, "  {terminator}{hint}");
    }

    fn terminator(&mut self, terminator: &Terminator) -> String {
        let labels: Vec<_> = terminator.successors().iter().map(|&to| format!("label %{}", self.blocks[to])).collect();
        match *terminator {
            Terminator::Jump(_) => format!("br {}", labels[0]),
            Terminator::Branch(condition, _) => format!("br {}, {}", self.typed(condition), labels.join(", ")),
            Terminator::Switch { value, ref cases, .. } => {
                let ty = self.type_of(value);
                let (unused, ty) = (64 - self.printer.types.bits(ty).clamp(1, 64), self.printer.ty(ty));
                let case = |(case, label)| format!("    {ty} {}, {label}\n", ((case << unused) as i64) >> unused);
                let cases: String = cases.iter().zip(&labels[1..]).map(case).collect();
                format!("switch {}, {} [\n{cases}  ]", self.typed(value), labels[0])
            }
            Terminator::Return(Some(value)) => format!("ret {}", self.typed(value)),
            Terminator::Return(None) => "ret void".into(),
            Terminator::Unreachable => "unreachable".into(),
        }
    }

    /// What follows the `=`. Any instructions that must go before it are written here.
    fn operation(&mut self, block: Block, inst: &Inst, fast: &str) -> String {
        let cx = &self.printer.module.cx;
        let result = self.printer.ty(inst.ty);
        let typed: Vec<String> = inst.args.iter().map(|&arg| self.typed(arg)).collect();
        let all = typed.join(", ");
        let is_vector = |ty| matches!(cx.types[ty], TypeData::Vector(..));
        let index = |value| cx.as_u32(self.func.resolve(value));
        match (inst.op, &inst.args[..]) {
            (Op::Phi, _) => {
                let mut incoming = Vec::new();
                for (&arg, &from) in inst.args.iter().zip(&self.func[block].predecessors) {
                    if !self.blocks[from].is_empty() {
                        incoming.push(format!("[ {}, %{} ]", self.value(arg), self.blocks[from]));
                    }
                }
                format!("phi {result} {}", incoming.join(", "))
            }
            (Op::Binary(op), &[_, b]) => format!("{}{fast} {}, {}", op.name(), typed[0], self.value(b)),
            (Op::FNeg, _) => format!("fneg{fast} {all}"),
            (Op::Compare(predicate), &[_, b]) => {
                let (opcode, predicate) = predicate.name().split_at("icmp".len());
                format!("{opcode}{fast}{predicate} {}, {}", typed[0], self.value(b))
            }
            (Op::Cast(op), _) => format!("{} {all} to {result}", op.name()),
            (Op::Select, _) => format!("select {all}"),
            (Op::Construct, [_, ..]) => self.construct(inst.ty, &typed),
            (Op::Extract, &[whole, _]) if is_vector(self.type_of(whole)) => format!("extractelement {all}"),
            (Op::Insert, _) if is_vector(inst.ty) => format!("insertelement {all}"),
            (Op::Extract | Op::Insert, &[whole, .., last])
                if let Some(index) =
                    index(last).filter(|&index| Some(index) < cx.types.part_count(self.type_of(whole))) =>
            {
                let opcode = if inst.op == Op::Extract { "extractvalue" } else { "insertvalue" };
                format!("{opcode} {}, {index}", typed[..typed.len() - 1].join(", "))
            }
            (Op::Alloca(ty), _) => format!("alloca {}", self.printer.ty(ty)),
            (Op::Element(ty), [_, _]) => {
                format!("getelementptr {}, {}, i32 0, {}", self.printer.ty(ty), typed[0], typed[1])
            }
            (Op::Offset(ty), _) => format!("getelementptr {}, {all}", self.printer.ty(ty)),
            (Op::Load, _) => format!("load {result}, {all}"),
            (Op::Store, [_, _]) => format!("store {}, {}", typed[1], typed[0]),
            (Op::Atomic(op), _) => format!("atomicrmw {} {all} monotonic", op.name()),
            (Op::CompareExchange, _) => {
                let pair = self.temporary("pair", &format!("cmpxchg {all} monotonic monotonic"));
                format!("extractvalue {{ {result}, i1 }} {pair}, 0")
            }
            (Op::Handle(resource), [_]) => self.handle(resource, inst.ty, &all),
            (Op::HeapHandle(Coherence::Group), _) => self.intrinsic("*.resource.handlefromheap", inst, fast, &all),
            (Op::Intrinsic(intrinsic), _) => self.intrinsic(intrinsic.name(), inst, fast, &all),
            (Op::Call(callee), _) => format!("call {result} @{}({all})", identifier(&self.printer.functions[callee])),
            (Op::External(callee), _) => {
                format!("call {result} @{}({all})", identifier(&self.printer.external(callee)))
            }
            (op, _) => {
                let meaning = self.printer.attachment(", ", "hlslc.op", Some(to_tree(&op)));
                self.intrinsic("hlslc.op", inst, fast, &all) + &meaning
            }
        }
    }

    fn construct(&mut self, ty: Type, parts: &[String]) -> String {
        let is_vector = matches!(self.printer.types[ty], TypeData::Vector(..));
        let (opcode, index_type) = if is_vector { ("insertelement", "i32 ") } else { ("insertvalue", "") };
        let (ty, mut operation) = (self.printer.ty(ty), String::new());
        for (index, part) in parts.iter().enumerate() {
            let before = if index == 0 { "poison".into() } else { self.temporary("part", &operation) };
            operation = format!("{opcode} {ty} {before}, {part}, {index_type}{index}");
        }
        operation
    }

    fn handle(&mut self, id: ResourceId, ty: Type, index: &str) -> String {
        let resource = &self.printer.module.cx.resources[id];
        let (space, register) = match self.printer.module.cx.target.is_spirv() {
            true => (resource.vulkan.set.or(resource.space), resource.vulkan.binding.or(resource.register)),
            false => (resource.space, resource.register),
        };
        let order = resource.spelling.as_ref().map_or(id.as_u32(), |spelling| spelling.order);
        let (name, first, second) = match register {
            Some(register) => ("*.resource.handlefrombinding", space.unwrap_or(0), register),
            None => ("*.resource.handlefromimplicitbinding", order, space.unwrap_or(0)),
        };
        let length = self.printer.types.flat_length(resource.ty);
        let range = if length == 0 { -1 } else { i64::from(length) };
        let name = self.printer.overloaded(name, ty, &[]);
        self.printer.declare(&name, ty, &[Type::I32, Type::I32, Type::I32, Type::I32, Type::PTR], Effects::Pure, "");
        let (ty, name, text) = (self.printer.ty(ty), identifier(&name), &self.printer.resource_names[&id]);
        format!("call {ty} @{name}(i32 {first}, i32 {second}, i32 {range}, {index}, ptr {text})")
    }

    fn intrinsic(&mut self, name: &str, inst: &Inst, fast: &str, operands: &str) -> String {
        let types: Vec<Type> = inst.args.iter().map(|&arg| self.type_of(arg)).collect();
        let name = self.printer.overloaded(name, inst.ty, &types);
        self.printer.declare(&name, inst.ty, &types, inst.op.effects(&self.printer.module.cx), "");
        format!("call{fast} {} @{}({operands})", self.printer.ty(inst.ty), identifier(&name))
    }

    fn temporary(&mut self, name: &str, operation: &str) -> String {
        let name = format!("%{}", self.names.claim(name));
        _ = writeln!(self.text, "  {name} = {operation}");
        name
    }

    fn type_of(&self, value: Value) -> Type {
        self.func.type_of(&self.printer.module.cx, self.func.resolve(value))
    }

    fn typed(&mut self, value: Value) -> String {
        format!("{} {}", self.printer.ty(self.type_of(value)), self.value(value))
    }

    fn value(&mut self, value: Value) -> String {
        match self.func.resolve(value) {
            constant if constant.is_const() => self.printer.constant(constant),
            unplaced if self.values[unplaced.index()].is_empty() => format!("%unplaced.{unplaced:?}"),
            value => format!("%{}", self.values[value.index()]),
        }
    }
}
