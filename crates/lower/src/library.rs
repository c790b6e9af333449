//! A library's shaders and exported functions.

use hlslc_ir::{self as ir, Context, Effects, EntryPoint, External, Linkage, Op, Param, Passing, Terminator};
use hlslc_sema::attributes::AttributeKind;
use hlslc_sema::tree::{FunctionId, Modifiers};
use hlslc_source::Loc;

use crate::Unit;

impl Unit<'_, '_> {
    pub(crate) fn library(&mut self, cx: &mut Context) -> Vec<EntryPoint> {
        let (mut entry_points, exports) = (Vec::<EntryPoint>::new(), self.options.exports);
        let mut is_found = vec![false; exports.len()];
        for (id, function) in &self.program.functions {
            let name = self.text(function.name.symbol);
            let shader = function.decorations.attributes.get(AttributeKind::Shader);
            let is_visible =
                !function.result.has(Modifiers::STATIC | Modifiers::INLINE) && !function.is_template_instance;
            let is_exported = function.result.has(Modifiers::EXPORT)
                || is_visible && (self.options.external_linkage || !exports.is_empty());
            if function.body.is_none() || shader.is_none() && !is_exported {
                continue;
            }
            let mut names = if exports.is_empty() { vec![name] } else { Vec::new() };
            let mangled = if exports.iter().any(|(_, old)| old.contains('?')) {
                self.mangled_name(id, name)
            } else {
                String::new()
            };
            for (index, &(new, old)) in exports.iter().enumerate() {
                if old == name || old.trim_start_matches("\\01") == mangled {
                    names.push(if new == old { name } else { new });
                    is_found[index] = true;
                }
            }
            for name in names {
                match shader {
                    Some(_) if entry_points.iter().any(|other| &*other.name == name) => {
                        self.diagnostics.error(function.name.loc, format!("there is already a shader called `{name}`"));
                    }
                    Some(shader) => entry_points
                        .extend(self.stage_of(shader).and_then(|stage| self.entry_point(cx, id, name, stage))),
                    None => self.export(cx, id, name),
                }
            }
        }
        for (&(_, missing), _) in exports.iter().zip(is_found).filter(|(_, is_found)| !is_found) {
            self.diagnostics.error(Loc::NONE, format!("`-exports` names `{missing}`, but there is no such function"));
        }
        entry_points
    }

    /// How a function is called across libraries: DXIL passes structs and arrays by address, a result first.
    fn linked_signature(&mut self, cx: &mut Context, id: FunctionId) -> (ir::Type, Vec<Param>) {
        let (result, mut params) = (self.field(cx, "", self.program.functions[id].result), self.params(cx, id));
        let is_indirect = |ty| !cx.target.is_spirv() && (cx.types.is_aggregate(ty) || cx.types.as_handle(ty).is_some());
        for param in params.iter_mut().filter(|param| is_indirect(param.field.ty)) {
            param.passing = Passing::Reference;
        }
        if !is_indirect(result.ty) {
            return (result.ty, params);
        }
        params.insert(0, Param { field: result, passing: Passing::Reference });
        (ir::Type::VOID, params)
    }

    fn export(&mut self, cx: &mut Context, id: FunctionId, name: &str) {
        let function = &self.program.functions[id];
        self.is_in_export = true;
        let callee = self.callee(cx, id, function.name.loc);
        self.is_in_export = false;
        let Some((call, _)) = callee else { return };
        let (own_result, own_params) = (self.ir_type(cx, function.result.ty), self.params(cx, id));
        let ((result, params), initializer) = (self.linked_signature(cx, id), self.initializer(true));
        let mut wrapper = self.build(cx, name, function.name.loc, result, params, |body| {
            let (b, first) = (&mut body.b, usize::from(result != own_result));
            let argument = |(index, own): (usize, &Param)| match b.func.param(index) {
                address if b.func.params[index].passing != own.passing => b.load(own.field.ty, address),
                value => value,
            };
            let args: ir::Args = (first..).zip(&own_params).map(argument).collect();
            b.append(Op::Call(initializer), ir::Type::VOID, &[]);
            let value = b.append(call, own_result, &args);
            if result != own_result {
                b.store(b.func.param(0), value);
            }
            body.end_block(Terminator::Return((result != ir::Type::VOID).then_some(value)));
        });
        (wrapper.linkage, wrapper.mangled_name) = (Linkage::External, Some(self.mangled_name(id, name).into()));
        self.functions.push(wrapper);
    }

    /// The call of a function that another library defines.
    pub(crate) fn import(&mut self, cx: &mut Context, id: FunctionId) -> Op {
        let function = &self.program.functions[id];
        let (name, own_result, own_params) =
            (self.text(function.name.symbol), self.ir_type(cx, function.result.ty), self.params(cx, id));
        let (result, params) = self.linked_signature(cx, id);
        let external = External {
            name: self.mangled_name(id, name).into(),
            result,
            params: params.clone(),
            effects: Effects::Write,
        };
        let external = Op::External(cx.externals.push(external));
        let thunk = self.build(cx, name, function.name.loc, own_result, own_params, |body| {
            let returned = (result != own_result).then(|| body.b.alloca(own_result));
            let mut args: ir::Args = returned.into_iter().collect();
            for (index, linked) in params[args.len()..].iter().enumerate() {
                let (value, own) = (body.b.func.param(index), body.b.func.params[index].passing);
                args.push(if own == linked.passing { value } else { body.temporary(value) });
            }
            let value = body.b.append(external, result, &args);
            let value = returned.map_or(value, |address| body.b.load(own_result, address));
            body.end_block(Terminator::Return((own_result != ir::Type::VOID).then_some(value)));
        });
        Op::Call(self.functions.push(thunk))
    }
}
