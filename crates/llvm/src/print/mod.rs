//! A module as LLVM text. It copes with any stage of the pipeline, and with IR that the verifier would refuse.

mod constants;
mod function;
mod metadata;
mod names;
mod types;

use std::fmt::Write;

use cranelift_entity::{EntityRef, SecondaryMap};
use hlslc_ir::{
    Effects, EntryPoint, ExternalId, Field, FuncId, Function, Global, GlobalId, Linkage, Module, Op, Param, Resource,
    ResourceId, Terminator, Type, Types,
};
use hlslc_source::Loc;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::changes::changes;
use crate::triple::{parse_triple, space_number, triple};
use names::{Namespace, identifier, quoted};

/// The text reads back to the same module, but for source locations.
pub fn print(module: &Module) -> String {
    let mut printer = Printer {
        module,
        types: module.cx.types.clone(),
        spellings: Default::default(),
        type_names: Namespace::default(),
        symbols: Namespace::default(),
        functions: SecondaryMap::new(),
        globals: SecondaryMap::new(),
        resource_names: Default::default(),
        externals: Default::default(),
        constants: Default::default(),
        declarations: Default::default(),
        attributes: Default::default(),
        nodes: Default::default(),
        named_nodes: Default::default(),
        type_section: String::new(),
        global_section: String::new(),
    };
    printer.name_symbols();
    module.cx.globals.keys().for_each(|global| printer.global(global));
    module.cx.resources.keys().for_each(|resource| printer.resource(resource));
    let bodies: String = printed_functions(module).into_iter().map(|id| printer.function(id)).collect();
    module.entry_points.iter().for_each(|entry| printer.entry_point(entry));
    for subobject in &module.subobjects {
        printer.describe("hlslc.subobjects", "", changes(&Some(subobject), &None));
    }
    printer.finish(&bodies)
}

/// All but those that inlining has emptied.
fn printed_functions(module: &Module) -> Vec<FuncId> {
    let has_body = |func: &Function| {
        let entry = &func[Function::ENTRY];
        func.linkage == Linkage::External || !entry.insts.is_empty() || entry.terminator != Terminator::Unreachable
    };
    let mut is_printed: Vec<bool> = module.functions.values().map(has_body).collect();
    for func in module.functions.values() {
        for value in func.placed_insts() {
            if let Op::Call(callee) = func[value].op {
                is_printed[callee.index()] = true;
            }
        }
    }
    module.functions.keys().filter(|id| is_printed[id.index()]).collect()
}

/// Each thing is defined when it is first spelt, and the sections are joined at the end.
struct Printer<'m> {
    module: &'m Module,
    /// A copy, in which to make the types that a reader would.
    types: Types,
    spellings: FxHashMap<Type, String>,
    type_names: Namespace,
    symbols: Namespace,
    functions: SecondaryMap<FuncId, String>,
    globals: SecondaryMap<GlobalId, String>,
    resource_names: FxHashMap<ResourceId, String>,
    externals: FxHashMap<ExternalId, String>,
    /// Those that need a global of their own.
    constants: FxHashMap<hlslc_ir::Value, String>,
    declarations: IndexMap<String, String, FxBuildHasher>,
    attributes: IndexSet<String, FxBuildHasher>,
    nodes: IndexSet<String, FxBuildHasher>,
    named_nodes: IndexMap<&'static str, Vec<String>, FxBuildHasher>,
    type_section: String,
    global_section: String,
}

impl Printer<'_> {
    fn name_symbols(&mut self) {
        let mut functions = printed_functions(self.module);
        hlslc_ir::sort_by_key(&mut functions, |&id| self.module.functions[id].linkage != Linkage::External);
        for id in functions {
            self.functions[id] = self.symbols.claim(&self.module.functions[id].name);
        }
        for (id, global) in &self.module.cx.globals {
            self.globals[id] = self.symbols.claim(&global.field.name);
        }
    }

    fn global(&mut self, id: GlobalId) {
        let global = &self.module.cx.globals[id];
        let (name, ty) = (self.globals[id].clone(), global.field.ty);
        let number = space_number(global.space, &self.module.cx.target);
        let space = if number == 0 { String::new() } else { format!("addrspace({number}) ") };
        let kind = if global.is_constant { "constant" } else { "global" };
        let contents = match global.initializer {
            Some(value) => self.typed_constant(value),
            None => format!("{} undef", self.ty(ty)),
        };
        let field = Field { name: name.as_str().into(), ..Field::unnamed(ty) };
        let base = Global { is_constant: global.is_constant, ..Global::new(field, Loc::NONE, global.space) };
        let extra = self.attachment(", ", "hlslc.global", changes(global, &base));
        _ = writeln!(self.global_section, "@{} = internal {space}{kind} {contents}{extra}", identifier(&name));
    }

    /// A resource is known by the global that holds its name.
    fn resource(&mut self, id: ResourceId) {
        let resource = &self.module.cx.resources[id];
        let wanted = resource.spelling.as_ref().and_then(|spelling| spelling.name_global.clone());
        let name = self.string(&wanted.map_or_else(|| format!("{}.str", resource.name), String::from), &resource.name);
        let changes = changes(resource, &Resource::new(resource.name.clone(), Loc::NONE, resource.ty));
        let subject = format!("ptr {name}, {} poison", self.ty(resource.ty));
        self.describe("hlslc.resources", &subject, changes);
        self.resource_names.insert(id, name);
    }

    fn entry_point(&mut self, entry: &EntryPoint) {
        let name = self.functions[entry.function].as_str();
        let base = EntryPoint {
            threads: entry.threads,
            ..EntryPoint::new(name.into(), Loc::NONE, entry.stage, entry.function)
        };
        self.describe("hlslc.entries", &format!("ptr @{}", identifier(name)), changes(entry, &base));
    }

    /// Defines a global that holds `text`, and gives its symbol.
    fn string(&mut self, name: &str, text: &str) -> String {
        let symbol = format!("@{}", identifier(&self.symbols.claim(name)));
        let (length, text) = (text.len() + 1, quoted(&format!("{text}\0")));
        _ = writeln!(self.global_section, "{symbol} = private unnamed_addr constant [{length} x i8] c{text}");
        symbol
    }

    fn attribute_group(&mut self, attributes: String) -> String {
        format!("#{}", self.attributes.insert_full(attributes).0)
    }

    fn declare(&mut self, name: &str, result: Type, params: &[Type], effects: Effects, attachment: &str) {
        if self.declarations.contains_key(name) {
            return;
        }
        let group = self.attribute_group(
            match effects {
                Effects::Pure => "nounwind memory(none)",
                Effects::Read => "nounwind memory(read)",
                Effects::Write if !name.contains("barrier") => "nounwind",
                Effects::Write | Effects::Convergent => "convergent nounwind",
            }
            .into(),
        );
        let (result, params) = (self.ty(result), self.type_list(params.iter().copied()));
        let text = format!("declare{attachment} {result} @{}({params}) {group}\n", identifier(name));
        self.declarations.insert(name.into(), text);
    }

    /// Declares an external function, and gives its name.
    fn external(&mut self, id: ExternalId) -> String {
        if let Some(name) = self.externals.get(&id) {
            return name.clone();
        }
        let external = &self.module.cx.externals[id];
        let params: Vec<_> = external.params.iter().map(Param::ty).collect();
        let (mut name, mut attachment) = (self.overloaded(&external.name, external.result, &params), String::new());
        if !name.starts_with("llvm.") {
            name = self.symbols.claim(&external.name);
            let (params, effects) = (params.iter().map(|&ty| Param::by_value(ty)).collect(), Effects::Write);
            let base = hlslc_ir::External { name: name.as_str().into(), result: external.result, params, effects };
            attachment = self.attachment(" ", "hlslc.external", changes(external, &base));
        }
        self.declare(&name, external.result, &params, external.effects, &attachment);
        self.externals.insert(id, name.clone());
        name
    }

    fn finish(mut self, bodies: &str) -> String {
        let target = &self.module.cx.target;
        let triple = triple(target);
        let base = parse_triple(&triple).unwrap_or(*target);
        self.describe("hlslc.target", "", changes(target, &base));

        let declarations = self.declarations.values().map(String::as_str).collect();
        let attributes =
            self.attributes.iter().enumerate().map(|(i, text)| format!("attributes #{i} = {{ {text} }}\n"));
        let named = self.named_nodes.iter().map(|(name, nodes)| format!("!{name} = !{{{}}}\n", nodes.join(", ")));
        let nodes = self.nodes.iter().enumerate().map(|(i, text)| format!("!{i} = {text}\n"));
        let sections = [
            format!("target triple = \"{triple}\"\n"),
            self.type_section,
            self.global_section,
            bodies.trim_start().into(),
            declarations,
            attributes.collect(),
            named.collect(),
            nodes.collect(),
        ];
        sections.into_iter().filter(|section| !section.is_empty()).collect::<Vec<_>>().join("\n")
    }
}
