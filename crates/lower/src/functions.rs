//! Functions, each lowered when it is first called.

use hlslc_ir::{self as ir, Builder, Context, Op, Param, Passing, Stage, Terminator};
use hlslc_sema::attributes::AttributeKind;
use hlslc_sema::tree::{FunctionId, Modifiers, VariableId};
use hlslc_sema::types::Type;
use hlslc_source::{Diagnostic, Loc};

use crate::body::Body;
use crate::{Binding, Unit};

#[derive(Clone, Copy)]
pub(crate) enum Lowered {
    InProgress,
    /// The operation that calls it.
    Done {
        call: Op,
        has_wave_operations: bool,
    },
}

impl<'a, 'u> Unit<'a, 'u> {
    /// Makes a function. It returns where `fill` leaves off, if that can be reached.
    pub(crate) fn build(
        &mut self,
        cx: &mut Context,
        name: &str,
        loc: Loc,
        result: ir::Type,
        params: Vec<Param>,
        fill: impl FnOnce(&mut Body<'a, 'u, '_>),
    ) -> ir::Function {
        let mut function = ir::Function::new(name.into(), loc, result, params);
        let mut body = Body::new(self, Builder { loc, ..Builder::new(cx, &mut function, ir::Function::ENTRY) });
        fill(&mut body);
        if body.is_reachable() {
            let value = (result != ir::Type::VOID).then(|| body.b.cx.undef(result));
            body.b.terminate(Terminator::Return(value));
        }
        function
    }

    pub(crate) fn is_reference(&self, param: VariableId) -> bool {
        let ty = self.program.variables[param].ty;
        let is_stream = self.program.as_object(ty.ty).is_some_and(|object| object.kind.stream_primitive().is_some());
        ty.has(Modifiers::OUT | Modifiers::GROUPSHARED) && !is_stream || self.is_ray_query(ty.ty)
    }

    /// A method's object comes first.
    pub(crate) fn params(&mut self, cx: &mut Context, id: FunctionId) -> Vec<Param> {
        let function = &self.program.functions[id];
        let mut params = Vec::with_capacity(function.params.len() + 1);
        if let Some(record) = function.receiver {
            params.push(Param {
                field: self.field(cx, "this", Type::Record(record).into()),
                passing: Passing::Reference,
            });
        }
        for &param in function.params {
            let passing = if self.is_reference(param) { Passing::Reference } else { Passing::Value };
            let variable = &self.program.variables[param];
            params.push(Param { field: self.field(cx, self.text(variable.name.symbol), variable.ty), passing });
        }
        params
    }

    /// How to call a function, and whether it has wave operations. `None` after an error.
    pub(crate) fn callee(&mut self, cx: &mut Context, id: FunctionId, site: Loc) -> Option<(Op, bool)> {
        let function = &self.program.functions[id];
        let (name, is_library) =
            (self.text(function.name.symbol), cx.target.stage == Stage::Library && !cx.target.is_spirv());
        let problem = match (self.lowered.get(&id), function.body) {
            (Some(&Lowered::Done { call, has_wave_operations }), _) => return Some((call, has_wave_operations)),
            (Some(Lowered::InProgress), _) => format!("`{name}` calls itself, and HLSL has no recursion"),
            (None, None) if !is_library || function.is_template_instance => {
                format!("`{name}` is declared but never defined")
            }
            (None, _) => {
                self.lowered.insert(id, Lowered::InProgress);
                let (call, has_wave_operations) = self.define(cx, id);
                self.lowered.insert(id, Lowered::Done { call, has_wave_operations });
                return Some((call, has_wave_operations));
            }
        };
        self.diagnostics.report(Diagnostic::error(function.name.loc, problem).label(site, "called here"));
        None
    }

    fn define(&mut self, cx: &mut Context, id: FunctionId) -> (Op, bool) {
        let function = &self.program.functions[id];
        let (result, params) = (self.ir_type(cx, function.result.ty), self.params(cx, id));
        let Some((statements, end)) = function.body else { return (self.import(cx, id), true) };
        if let Some(attribute) = function.decorations.attributes.get(AttributeKind::NoInline) {
            let note = Diagnostic::note(attribute.loc, "`noinline` has no effect: every call is inlined");
            self.diagnostics.report(Diagnostic { flag: Some("ignored-attributes"), ..note });
        }
        let mut has_wave_operations = false;
        let lowered = self.build(cx, self.text(function.name.symbol), function.name.loc, result, params, |body| {
            body.result = function.result.modifiers;
            for (index, &param) in (usize::from(function.receiver.is_some())..).zip(function.params) {
                let value = body.b.func.param(index);
                if body.unit.is_reference(param) {
                    body.unit.bindings[param] = Binding::Address(value);
                } else {
                    body.bind_local(param, Some(value));
                }
            }
            body.statements(statements);
            body.b.loc = end;
            body.note_unset_resources();
            has_wave_operations = body.wave_operations > 0;
        });
        (Op::Call(self.functions.push(lowered)), has_wave_operations)
    }
}
