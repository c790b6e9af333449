//! Static and group-shared variables, made when they are first used.

use std::collections::BTreeSet;

use hlslc_ir::{self as ir, AddressSpace, Builder, Context, FuncId, Global, GlobalId, Op, Terminator, Value};
use hlslc_sema::tree::{ExprKind, Storage, VariableId};
use hlslc_sema::types::Type;
use hlslc_source::Loc;

use crate::body::Body;
use crate::body::place::Place;
use crate::{Binding, Unit, types};

/// Statics whose values are not constants are set when a shader starts.
#[derive(Default)]
pub(crate) struct Initializers {
    /// A function that sets each.
    each: Vec<(VariableId, FuncId)>,
    /// The function that entry points call first, and the one for exports, which sets only those that never change.
    callers: [Option<FuncId>; 2],
    /// The static resources that exported functions use, though they are not `const`.
    pub loose_in_exports: BTreeSet<VariableId>,
}

impl Unit<'_, '_> {
    pub(crate) fn new_global(&mut self, cx: &mut Context, id: VariableId, space: AddressSpace) -> GlobalId {
        let variable = &self.program.variables[id];
        let field = self.field(cx, self.text(variable.name.symbol), variable.ty);
        let global = cx.globals.push(Global::new(field, variable.name.loc, space));
        self.bindings[id] = Binding::Address(cx.global_address(global));
        global
    }

    /// Binds a variable that no running function has declared.
    pub(crate) fn bind_global(&mut self, cx: &mut Context, id: VariableId) {
        if self.bind_builtin(cx, id) {
            return;
        }
        let variable = &self.program.variables[id];
        let ty = self.ir_type(cx, variable.ty.ty);
        if let Some(numbers) = variable.constant {
            self.bindings[id] = Binding::Value(types::constant(cx, ty, numbers));
        } else if cx.target.stage == ir::Stage::Library && self.is_resource_alias(id) {
            self.bindings[id] = Binding::Initializer;
        } else if variable.storage == Storage::GroupShared {
            self.new_global(cx, id, AddressSpace::GroupShared);
        } else {
            let global = self.new_global(cx, id, AddressSpace::Private);
            self.initialize_global(cx, id, global);
        }
    }

    /// A static that always names the same resources.
    fn is_resource_alias(&self, id: VariableId) -> bool {
        let variable = &self.program.variables[id];
        let is_resource = self
            .program
            .as_object(self.program.without_arrays(variable.ty.ty))
            .is_some_and(|object| object.resource().is_some());
        is_resource && variable.initializer.is_some() && !variable.is_written && !variable.has_side_effects
    }

    fn initialize_global(&mut self, cx: &mut Context, id: VariableId, global: GlobalId) {
        let (variable, address) = (&self.program.variables[id], cx.global_address(global));
        let mut constant = None;
        let setter = self.build(cx, "", variable.name.loc, ir::Type::VOID, Vec::new(), |body| {
            let value = match variable.initializer {
                Some(initializer) if !matches!(initializer.kind, ExprKind::Absent) => {
                    body.initial_value(variable.ty, initializer)
                }
                _ if body.unit.holds_queries(variable.ty.ty) => {
                    return body.allocate_queries(Place::memory(address, variable.ty.ty));
                }
                _ => body.default_value(variable.ty.ty),
            };
            constant = Some(value).filter(|value| value.is_const() && !variable.has_side_effects);
            body.b.store(address, value);
        });
        match constant {
            Some(value) if !variable.is_written => self.bindings[id] = Binding::Value(value),
            Some(value) => cx.globals[global].initializer = Some(value),
            None => self.initializers.each.push((id, self.functions.push(setter))),
        }
    }

    /// The function that sets the statics. Its body is made last, when all are known.
    pub(crate) fn initializer(&mut self, is_for_export: bool) -> FuncId {
        let declare = || self.functions.push(ir::Function::new("".into(), Loc::NONE, ir::Type::VOID, Vec::new()));
        *self.initializers.callers[usize::from(is_for_export)].get_or_insert_with(declare)
    }

    /// Statics that nothing names must still be set if that has an effect.
    pub(crate) fn finish_initializers(&mut self, cx: &mut Context) {
        for (id, variable) in &self.program.variables {
            if variable.has_side_effects
                && variable.storage == Storage::Static
                && matches!(self.bindings[id], Binding::None)
            {
                self.bind_global(cx, id);
            }
        }
        let Initializers { mut each, callers, loose_in_exports } = std::mem::take(&mut self.initializers);
        for id in loose_in_exports {
            let message = "a static resource that an exported function uses must be `const`";
            self.diagnostics.error(self.program.variables[id].name.loc, message);
        }
        hlslc_ir::sort_by_key(&mut each, |&(id, _)| (self.program.variables[id].order, id));
        for (caller, is_for_export) in callers.into_iter().zip([false, true]) {
            let Some(caller) = caller else { continue };
            let mut b = Builder::new(cx, &mut self.functions[caller], ir::Function::ENTRY);
            for &(id, setter) in &each {
                let variable = &self.program.variables[id];
                b.loc = variable.name.loc;
                if is_for_export && self.program.contents(variable.ty.ty).objects > 0 {
                    self.diagnostics.error(
                        variable.name.loc,
                        "a library that exports functions cannot keep resources in a static that changes",
                    );
                } else if !is_for_export || !variable.is_written {
                    b.append(Op::Call(setter), ir::Type::VOID, &[]);
                } else if callers[0].is_none() {
                    let message = "in a library without shaders, a static that changes must start as a constant";
                    self.diagnostics.error(variable.name.loc, message);
                }
            }
            b.terminate(Terminator::Return(None));
        }
    }
}

impl Body<'_, '_, '_> {
    /// A static without an initialiser starts at zero.
    fn default_value(&mut self, ty: Type) -> Value {
        let lowered = self.ir_type(ty);
        if self.unit.program.contents(ty).objects > 0 { self.b.cx.undef(lowered) } else { self.b.cx.zero(lowered) }
    }

    /// A static declared in a function is set the first time that control passes it, which may be never.
    pub(crate) fn declare_static(&mut self, id: VariableId) {
        let variable = &self.unit.program.variables[id];
        let known = variable.initializer.is_none_or(|value| self.unit.program.evaluate(value).is_some());
        let Some(initializer) = variable.initializer.filter(|_| !known) else { return };
        let global = self.unit.new_global(self.b.cx, id, AddressSpace::Private);
        self.b.cx.globals[global].initializer = Some(self.default_value(variable.ty.ty));
        if !self.is_reachable() {
            return;
        }
        let unset = Global {
            initializer: Some(self.b.cx.bool(true)),
            ..Global::new(ir::Field::unnamed(ir::Type::BOOL), variable.name.loc, AddressSpace::Private)
        };
        let unset = self.b.cx.globals.push(unset);
        let (address, unset) = (self.b.cx.global_address(global), self.b.cx.global_address(unset));
        let is_first = self.b.load(ir::Type::BOOL, unset);
        self.when(is_first, |body| {
            let (value, no) = (body.initial_value(variable.ty, initializer), body.b.cx.bool(false));
            body.b.store(address, value);
            body.b.store(unset, no);
        });
    }

    /// With `-Gec` a shader may write a uniform, and so works on a copy.
    pub(crate) fn copy_uniform(&mut self, id: VariableId, home: u32) {
        let variable = &self.unit.program.variables[id];
        let global = self.unit.new_global(self.b.cx, id, AddressSpace::Private);
        let setter = self.unit.build(self.b.cx, "", variable.name.loc, ir::Type::VOID, Vec::new(), |body| {
            let original = body.uniform(home, variable.ty.ty, variable.name.loc);
            let (value, address) = (body.read(&original), body.b.cx.global_address(global));
            body.b.store(address, value);
        });
        self.unit.initializers.each.push((id, self.unit.functions.push(setter)));
    }
}
