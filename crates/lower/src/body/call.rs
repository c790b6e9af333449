//! Calls of the shader's own functions.

use hlslc_ir::{self as ir, Op, Value};
use hlslc_sema::attributes::AttributeKind;
use hlslc_sema::tree::{Expr, FunctionId, Modifiers, Storage, VariableId};
use hlslc_sema::types::Type;
use smallvec::SmallVec;

use super::Body;
use super::place::{Place, PlaceKind};

/// An argument that is copied back after the call.
struct Output<'e> {
    argument: &'e Expr<'e>,
    place: Place,
    copy: Place,
}

impl Body<'_, '_, '_> {
    pub(super) fn call(&mut self, id: FunctionId, args: &[Expr], expr: &Expr) -> Value {
        let function = &self.unit.program.functions[id];
        if let Some(instruction) = function.decorations.attributes.get(AttributeKind::VkExtInstruction) {
            return self.inline_instruction(id, instruction, args, expr);
        }
        let Some((op, has_wave_operations)) = self.unit.callee(self.b.cx, id, expr.loc) else {
            return self.undefined(expr.ty);
        };
        let (object, explicit) = args.split_at(args.len() - function.params.len());
        let mut operands: ir::Args = object.iter().map(|object| self.object_address(object)).collect();
        let mut outputs = SmallVec::<[Output; 2]>::new();
        let mut deferred = SmallVec::<[(usize, Modifiers); 8]>::new();
        for (argument, &param) in explicit.iter().zip(function.params) {
            if !self.unit.is_reference(param) {
                let is_deferred =
                    self.evaluates_backwards() && !matches!(argument.ty, Type::Array(_) | Type::Record(_));
                let modifiers = self.unit.program.variables[param].ty.modifiers;
                deferred.extend(is_deferred.then_some((operands.len(), modifiers)));
                operands.push(if is_deferred { self.b.cx.u32(0) } else { self.value_for(modifiers, argument) });
                continue;
            }
            let (place, declared) = (self.place(argument), self.unit.program.variables[param].ty);
            let is_shared = |root| {
                let references =
                    explicit.iter().zip(function.params).filter(|(_, param)| self.unit.is_reference(**param));
                references
                    .map(|(other, _)| other)
                    .chain(object)
                    .filter(|other| other.root_variable() == Some(root))
                    .count()
                    > 1
            };
            let root = argument.root_variable();
            let is_private = root.is_some_and(|root| self.is_private(root) && !is_shared(root));
            let is_atomic = self.unit.atomic_params.contains(&param);
            let needs_itself = is_atomic
                || declared.has(Modifiers::GROUPSHARED)
                || self.unit.is_ray_query(declared.ty)
                || self.is_mesh_output(root);
            self.unit.atomic_params.extend(root.filter(|_| is_atomic));
            operands.push(match place.kind {
                PlaceKind::Memory(address)
                    if (is_private && matches!(op, Op::Call(_)) || needs_itself) && place.ty == declared.ty =>
                {
                    address
                }
                PlaceKind::Texel(address) if is_atomic && place.ty == declared.ty => address,
                _ => {
                    let copy = self.copy_in(&place, declared.ty, declared.has(Modifiers::IN));
                    outputs.push(Output { argument, place, copy: Place::memory(copy, declared.ty) });
                    copy
                }
            });
        }
        for &(index, modifiers) in deferred.iter().rev() {
            operands[index] = self.value_for(modifiers, &args[index]);
        }
        self.b.loc = expr.loc;
        self.wave_operations += u32::from(has_wave_operations);
        let result = self.ir_type(expr.ty);
        let result = self.b.append(op, result, &operands);
        for Output { argument, place, copy } in outputs {
            let value = self.read(&copy);
            let value = self.convert(value, copy.ty, place.ty);
            let value = self.precise_if(self.modifiers_of(argument).contains(Modifiers::PRECISE), value);
            self.write(&place, value);
        }
        result
    }

    /// For DXIL, DXC evaluates a call's arguments from right to left, after those that it passes by address.
    /// Shaders depend on it unawares, as in `f(random(), random())`.
    pub fn evaluates_backwards(&self) -> bool {
        !self.b.cx.target.is_spirv()
    }

    /// Whether a callee could reach the variable only through its parameter.
    fn is_private(&self, id: VariableId) -> bool {
        let variable = &self.unit.program.variables[id];
        variable.storage == Storage::Local && !variable.ty.has(Modifiers::GROUPSHARED | Modifiers::PRECISE)
    }

    /// Each thread writes its own part of these, so they cannot be copied whole.
    fn is_mesh_output(&self, root: Option<VariableId>) -> bool {
        root.is_some_and(|root| self.unit.program.variables[root].ty.has(Modifiers::MESH))
    }

    fn copy_in(&mut self, place: &Place, ty: Type, is_input: bool) -> Value {
        if !is_input {
            let ty = self.ir_type(ty);
            return self.b.alloca(ty);
        }
        let value = self.read(place);
        let value = self.convert(value, place.ty, ty);
        self.temporary(value)
    }

    /// A method works on its object in place, unless that is read-only.
    fn object_address(&mut self, object: &Expr) -> Value {
        let place = self.place(object);
        match place.kind {
            PlaceKind::Memory(address) if !self.b.func.is_read_only(self.b.cx, address) => address,
            _ => self.copy_in(&place, place.ty, true),
        }
    }
}
