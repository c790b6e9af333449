//! Entry points: a wrapper that reads the stage's inputs, calls the shader's function and writes its outputs.

mod clip_planes;
mod node;
mod settings;
mod signature;
mod wrapper;

use hlslc_ir::{self as ir, Context, EntryPoint, Linkage, Stage};
use hlslc_sema::attributes::{Attribute, AttributeKind};
use hlslc_sema::tree::{Function, FunctionId};
use hlslc_source::{Diagnostic, Loc};

use self::wrapper::{Phase, Wrapper};
use crate::Unit;

impl<'a> Unit<'a, '_> {
    /// The functions of a name that have bodies and are no methods.
    fn definitions_named(&self, name: &str) -> Vec<FunctionId> {
        let symbol = self.program.names.find(name);
        let matches = |function: &Function| {
            Some(function.name.symbol) == symbol && function.body.is_some() && function.owner.is_none()
        };
        let all: Vec<FunctionId> =
            self.program.functions.iter().filter(|(_, function)| matches(function)).map(|(id, _)| id).collect();
        let depth = |id: &FunctionId| self.program.functions[*id].qualifiers.len();
        let outermost = all.iter().map(depth).min();
        all.iter().copied().filter(|id| Some(depth(id)) == outermost).collect()
    }

    pub(crate) fn named_entry_point(&mut self, cx: &mut Context, stage: Stage) -> Option<EntryPoint> {
        let name = self.options.entry;
        let error = match self.definitions_named(name)[..] {
            [id] => return self.entry_point(cx, id, name, stage),
            [] => Diagnostic::error(Loc::NONE, format!("the entry point `{name}` is not defined"))
                .help("name it with `-E`"),
            [first, second, ..] => {
                let [first, second] = [first, second].map(|id| self.program.functions[id].name.loc);
                Diagnostic::error(second, format!("the entry point `{name}` is overloaded"))
                    .label(first, "also defined here")
            }
        };
        self.diagnostics.report(error);
        None
    }

    pub(crate) fn stage_of(&mut self, shader: &Attribute) -> Option<Stage> {
        let stage = Stage::from_name(shader.text()).filter(|&stage| stage != Stage::Library);
        if stage.is_none() {
            self.diagnostics.error(shader.loc, format!("`{}` is not a shader stage", shader.text()));
        }
        stage
    }

    pub(crate) fn entry_point(
        &mut self,
        cx: &mut Context,
        id: FunctionId,
        name: &str,
        stage: Stage,
    ) -> Option<EntryPoint> {
        let function = &self.program.functions[id];
        let mut entry = EntryPoint::new(name.into(), function.name.loc, stage, self.functions.next_key());
        let errors_before = self.diagnostics.error_count();
        let patch_attribute =
            function.decorations.attributes.get(AttributeKind::PatchConstantFunction).filter(|_| stage == Stage::Hull);
        let patch = patch_attribute.and_then(|attribute| Some((attribute, self.patch_constant_function(attribute)?)));
        self.apply_attributes(&mut entry, function);
        if stage == Stage::Node {
            self.describe_node(cx, &mut entry, function);
        }
        if self.diagnostics.error_count() > errors_before {
            return None;
        }
        self.partitioning = entry.hull().map(|hull| hull.partitioning);
        let mut wrapper = Wrapper::new(entry);
        wrapper.entry.function = self.wrap(cx, &mut wrapper, id, name, Phase::Main);
        if let Some((attribute, patch_function)) = patch {
            if self.lowered.contains_key(&patch_function) && cx.target.stage != Stage::Library {
                self.diagnostics.error(
                    function.name.loc,
                    format!("the hull shader cannot call its patch constant function `{}`", attribute.text()),
                );
            }
            let wrapped = self.wrap(cx, &mut wrapper, patch_function, attribute.text(), Phase::PatchConstants);
            wrapper.entry.tessellation.as_mut()?.hull.as_mut()?.patch_constant_function = wrapped;
        }
        Some(wrapper.entry)
    }

    /// Of several overloads, the last that gives tessellation factors.
    fn patch_constant_function(&mut self, attribute: &Attribute) -> Option<FunctionId> {
        let candidates = self.definitions_named(attribute.text());
        let gives_factors = |id: &&FunctionId| self.mentions_tessellation_factor(&self.program.functions[**id]);
        let chosen = candidates.iter().rfind(gives_factors).or(candidates.last()).copied();
        if chosen.is_none() {
            self.diagnostics
                .error(attribute.loc, format!("the patch constant function `{}` is not defined", attribute.text()));
        }
        chosen
    }

    fn wrap(
        &mut self,
        cx: &mut Context,
        wrapper: &mut Wrapper,
        id: FunctionId,
        name: &str,
        phase: Phase,
    ) -> ir::FuncId {
        let (loc, stage) = (self.program.functions[id].name.loc, wrapper.entry.stage);
        let mut params = if stage.is_ray_tracing() { self.params(cx, id) } else { Vec::new() };
        params.iter_mut().for_each(|param| param.passing = ir::Passing::Reference);
        let mut function =
            self.build(cx, name, loc, ir::Type::VOID, params, |body| body.run_shader(wrapper, id, phase));
        function.linkage = Linkage::External;
        if stage.is_ray_tracing() || phase == Phase::PatchConstants {
            function.mangled_name = Some(self.mangled_name(id, name).into());
        }
        self.functions.push(function)
    }
}
