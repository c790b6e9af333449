//! A library's shaders and exported functions.

use hlslc_ir::{self as ir, Context, EntryPoint, Linkage, Op, Terminator};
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
            let is_visible = !function.result.has(Modifiers::STATIC) && !function.is_template_instance;
            let is_exported = function.result.has(Modifiers::EXPORT) || is_visible && (self.options.external_linkage || !exports.is_empty());
            if function.body.is_none() || shader.is_none() && !is_exported {
                continue;
            }
            let mut names = if exports.is_empty() { vec![name] } else { Vec::new() };
            for (index, &(new, old)) in exports.iter().enumerate() {
                if old == name || old == &self.mangled_name(id, name)[1..] {
                    names.push(if new == old { name } else { new });
                    is_found[index] = true;
                }
            }
            for name in names {
                match shader {
                    Some(_) if entry_points.iter().any(|other| &*other.name == name) => {
                        self.diagnostics.error(function.name.loc, format!("there is already a shader called `{name}`"));
                    }
                    Some(shader) => entry_points.extend(self.stage_of(shader).and_then(|stage| self.entry_point(cx, id, name, stage))),
                    None => self.export(cx, id, name),
                }
            }
        }
        for (&(_, missing), _) in exports.iter().zip(is_found).filter(|(_, is_found)| !is_found) {
            self.diagnostics.error(Loc::NONE, format!("`-exports` names `{missing}`, but there is no such function"));
        }
        entry_points
    }

    fn export(&mut self, cx: &mut Context, id: FunctionId, name: &str) {
        let function = &self.program.functions[id];
        let Some((call, _)) = self.callee(cx, id, function.name.loc) else { return };
        let (result, params, initializer) = (self.ir_type(cx, function.result.ty), self.params(cx, id), self.initializer(true));
        let mut wrapper = self.build(cx, name, function.name.loc, result, params, |body| {
            let args: ir::Args = (0..body.b.func.params.len()).map(|index| body.b.func.param(index)).collect();
            body.b.append(Op::Call(initializer), ir::Type::VOID, &[]);
            let value = body.b.append(call, result, &args);
            body.end_block(Terminator::Return((result != ir::Type::VOID).then_some(value)));
        });
        (wrapper.linkage, wrapper.mangled_name) = (Linkage::External, Some(self.mangled_name(id, name).into()));
        self.functions.push(wrapper);
    }
}
