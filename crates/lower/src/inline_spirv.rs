//! Inline SPIR-V: the `vk::ext_*` attributes, `vk::SpirvType` and `vk::BufferPointer`.

use hlslc_ir::{
    self as ir, AddressSpace, Builder, Const, Context, EntryPoint, Intrinsic, Rate, SpirvDecoration, SpirvOperand,
    SpirvType, StageVariable, TypeData, Value, spirv_form,
};
use hlslc_sema::attributes::{Arg, Attribute, AttributeKind, Attributes};
use hlslc_sema::inline_spirv::{InlineType, Pointee};
use hlslc_sema::tree::{Expr, FunctionId, VariableId};
use hlslc_sema::types::Type;
use hlslc_source::{Diagnostic, Loc};
use rustc_hash::FxHashSet;

use crate::body::Body;
use crate::body::place::{Place, PlaceKind};
use crate::{Binding, Unit};

/// What of it the lowered code has used.
#[derive(Default)]
pub(crate) struct Used {
    instructions: Vec<FunctionId>,
    builtins: Vec<StageVariable>,
    /// The places of the decorating attributes that have had their effect.
    applied: FxHashSet<Loc>,
}

/// `[[vk::ext_decorate]]` or one of its two relatives.
fn decoration(attribute: &Attribute) -> Option<SpirvDecoration> {
    let number = match attribute.kind {
        AttributeKind::VkExtDecorate | AttributeKind::VkExtDecorateString => SpirvOperand::Literal,
        AttributeKind::VkExtDecorateId => SpirvOperand::Constant,
        _ => return None,
    };
    let operand = |arg: &Arg| match *arg {
        Arg::Int(value) => number(ir::Field::unnamed(ir::Type::I32), value.into()),
        Arg::Float(value) => number(ir::Field::unnamed(ir::Type::F32), value.to_bits().into()),
        Arg::Text(text) => SpirvOperand::Text(text.into()),
        Arg::Plane(_) => unreachable!("only `clipplanes` takes a plane"),
    };
    Some(SpirvDecoration { number: attribute.int(0)?, operands: attribute.args[1..].iter().map(operand).collect() })
}

impl Used {
    /// The decorations among the attributes, which the caller puts to use.
    pub(crate) fn decorations(&mut self, attributes: Attributes) -> Vec<SpirvDecoration> {
        let apply = |attribute: &Attribute| decoration(attribute).inspect(|_| _ = self.applied.insert(attribute.loc));
        attributes.0.iter().filter_map(apply).collect()
    }
}

impl<'a> Unit<'a, '_> {
    pub(crate) fn inline_type(&mut self, cx: &mut Context, ty: &InlineType) -> ir::Type {
        let &InlineType::Spelt { opcode, size, align, ref operands } = ty else { return cx.types.tuple(&[]) };
        let operands = operands.iter().map(|&operand| match self.program.as_inline_type(operand.ty) {
            Some(&InlineType::Constant(ty, value)) => {
                SpirvOperand::Constant(self.field(cx, "", ty.into()), value as u64)
            }
            Some(&InlineType::Literal(ty, value)) => SpirvOperand::Literal(self.field(cx, "", ty.into()), value as u64),
            _ => SpirvOperand::Type(self.field(cx, "", operand)),
        });
        let operands = operands.collect();
        cx.types.intern(TypeData::Spirv(Box::new(SpirvType { opcode, operands, size, align })))
    }

    /// Binds a static that stands for a built-in variable, if this one does.
    pub(crate) fn bind_builtin(&mut self, cx: &mut Context, id: VariableId) -> bool {
        let attributes = self.program.variables[id].decorations.attributes;
        let kinds = [
            (AttributeKind::VkExtBuiltinInput, AddressSpace::Input),
            (AttributeKind::VkExtBuiltinOutput, AddressSpace::Output),
        ];
        let Some((number, space)) = kinds.into_iter().find_map(|(kind, space)| Some((attributes.int(kind)?, space)))
        else {
            return false;
        };
        let global = self.new_global(cx, id, space);
        let vulkan_decorations = self.inline_spirv.decorations(attributes);
        self.inline_spirv.builtins.push(StageVariable {
            vulkan_builtin: Some(number.to_string().into()),
            vulkan_decorations,
            ..StageVariable::new(global, cx.globals[global].loc, Rate::Single)
        });
        true
    }

    /// Gives each entry point the built-ins, capabilities and extensions of all that was lowered.
    pub(crate) fn finish_inline_spirv(&mut self, cx: &mut Context, entry_points: &mut [EntryPoint]) {
        if !self.program.inline_spirv.is_used {
            return;
        }
        let attributes: Vec<_> = self.attributes_in_use().into_iter().flat_map(|attributes| attributes.0).collect();
        for unused in
            attributes.iter().filter(|it| decoration(it).is_some() && !self.inline_spirv.applied.contains(&it.loc))
        {
            let message = format!("`{}` is not supported here, and is ignored", unused.kind.name());
            let help = "it works on uniforms, on members of structs, and on the inputs and outputs of an entry point";
            self.diagnostics.report(Diagnostic::warning("ignored-attributes", unused.loc, message).help(help));
        }
        let feature = |attribute: &Attribute| match attribute.kind {
            AttributeKind::VkExtCapability => Some((cx.u32(attribute.int(0)?), attribute.loc)),
            AttributeKind::VkExtExtension => Some((cx.intern(Const::String(attribute.text().into())), attribute.loc)),
            _ => None,
        };
        let mut features: Vec<_> = attributes.into_iter().filter_map(feature).collect();
        let mut seen = FxHashSet::default();
        features.retain(|&(feature, _)| seen.insert(feature));
        for func in self.functions.values_mut().filter(|func| func.linkage == ir::Linkage::External) {
            let rest = std::mem::take(&mut func[ir::Function::ENTRY].insts);
            let mut b = Builder::new(cx, func, ir::Function::ENTRY);
            for &(feature, loc) in &features {
                b.loc = loc;
                b.intrinsic(Intrinsic::SpirvRequire, ir::Type::VOID, &[feature]);
            }
            func[ir::Function::ENTRY].insts.extend(rest);
        }
        for entry in entry_points {
            entry.variables.extend_from_slice(&self.inline_spirv.builtins);
        }
    }

    fn attributes_in_use(&self) -> Vec<Attributes<'a>> {
        let (program, mut found) = (self.program, Vec::new());
        for &id in self.lowered.keys().chain(&self.inline_spirv.instructions) {
            let function = &program.functions[id];
            found.push(function.decorations.attributes);
            found.extend(function.params.iter().map(|&param| program.variables[param].decorations.attributes));
        }
        let bound = program.variables.iter().filter(|&(id, _)| !matches!(self.bindings[id], Binding::None));
        found.extend(bound.map(|(_, variable)| variable.decorations.attributes));
        for (_, record) in program.records.iter().filter(|&(id, _)| self.types.contains_key(&Type::Record(id))) {
            found.extend(record.fields.iter().map(|field| field.decorations.attributes));
        }
        let aliases = program.inline_spirv.aliases.iter();
        found.extend(aliases.filter(|(ty, _)| self.types.contains_key(ty)).map(|&(_, attributes)| attributes));
        found
    }

    fn form_of(&self, ty: Type) -> u8 {
        let scalar = self.program.underlying(self.program.without_arrays(ty)).scalar();
        if scalar.is_some_and(|scalar| scalar.is_integer() && scalar.is_signed()) {
            spirv_form::SIGNED
        } else {
            spirv_form::ID
        }
    }
}

impl Body<'_, '_, '_> {
    /// A call of a function that is one SPIR-V instruction.
    pub(crate) fn inline_instruction(
        &mut self,
        id: FunctionId,
        instruction: &Attribute,
        args: &[Expr],
        call: &Expr,
    ) -> Value {
        let program = self.unit.program;
        let params = program.functions[id].params;
        let (mut forms, mut operands) = (String::from(char::from(self.unit.form_of(call.ty))), Vec::new());
        for (argument, &param) in args[args.len() - params.len()..].iter().zip(params) {
            let (ty, has) =
                (program.variables[param].ty.ty, |kind| program.variables[param].decorations.attributes.has(kind));
            let by_address = has(AttributeKind::VkExtReference) || self.unit.is_reference(param);
            let is_resource = program.as_object(ty).is_some_and(|object| object.resource().is_some());
            operands.push(if by_address && !is_resource {
                self.referenced(argument, ty)
            } else {
                self.value(argument)
            });
            forms.push(char::from(match (has(AttributeKind::VkExtLiteral), has(AttributeKind::VkExtTypeOf)) {
                (true, _) => spirv_form::LITERAL,
                (_, true) => spirv_form::TYPE,
                _ => self.unit.form_of(ty),
            }));
        }
        self.unit.inline_spirv.instructions.push(id);
        // Nothing is known of it, so it may well show which lanes are active.
        self.wave_operations += 1;
        let set = if let Some(&Arg::Text(set)) = instruction.args.get(1) { set } else { "" };
        let [set, forms] = [set, &forms].map(|text| self.b.cx.intern(Const::String(text.into())));
        operands.splice(..0, [self.b.cx.u32(instruction.int(0).unwrap_or(0)), set, forms]);
        self.b.loc = call.loc;
        let result = self.ir_type(call.ty);
        self.b.append(ir::Op::Intrinsic(Intrinsic::SpirvInstruction), result, &operands)
    }

    fn referenced(&mut self, argument: &Expr, ty: Type) -> Value {
        let place = self.place(argument);
        match place.kind {
            PlaceKind::Memory(address) | PlaceKind::Texel(address) if place.ty == ty => address,
            PlaceKind::Value(value) if place.ty == ty => self.temporary(value),
            _ => {
                let message =
                    "this argument is passed by its address, so it must be a variable of just the parameter's type";
                let nothing = self.fail(argument.loc, message, ty);
                self.temporary(nothing)
            }
        }
    }

    pub(crate) fn declared_execution_modes(&mut self, attributes: Attributes) {
        let modes = attributes.0.iter().filter(|attribute| attribute.kind == AttributeKind::VkSpvExecutionMode);
        for mode in modes.filter_map(|attribute| attribute.int(0)) {
            let mode = self.b.cx.u32(mode);
            self.execution_mode(&[mode], false);
        }
    }

    pub(crate) fn execution_mode(&mut self, inputs: &[Value], by_id: bool) -> Value {
        let mut operands: ir::Args = inputs.iter().copied().filter(|&input| !self.b.cx.is_undef(input)).collect();
        operands.insert(operands.len().min(1), self.b.cx.bool(by_id));
        self.b.intrinsic(Intrinsic::SpirvExecutionMode, ir::Type::VOID, &operands)
    }

    /// `pointer.Get()`
    pub(crate) fn pointee(&mut self, pointer: &Expr, pointee: Pointee) -> Place {
        let operands = [self.value(pointer), self.b.cx.u32(pointee.alignment)];
        let ty = self.b.cx.types.pointer(AddressSpace::Physical);
        Place::memory(self.b.intrinsic(Intrinsic::PhysicalPointer, ty, &operands), pointee.ty.ty)
    }
}
