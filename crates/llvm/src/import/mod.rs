//! The tree to IR: the module's target, globals, functions and entry points.
//!
//! Text with `!hlslc.target` is our own. It is already in the IR's forms, and is taken as it is.

mod body;
mod calls;
mod constants;
mod instructions;
mod math;
mod memory;
mod metadata;
mod resource_calls;
mod root_signature;
mod types;
mod vulkan_layout;

use hlslc_ir::{
    AddressSpace, Const, EntryPoint, ExternalId, Field, FuncId, Function, Global, GlobalId, Linkage, LlvmSpelling,
    Module, Param, Resource, ResourceId, ShaderModel, Stage, Target, Type, Value, WaveSize,
};
use hlslc_source::Loc;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::legalize::{self, Memory};
use crate::parse::ast::{self, Metadata, Opcode, OperandKind, Ty, TyData};
use crate::shapes::{Parts, ShapeId};
use crate::triple::{parse_triple, space_from_number, vulkan_minor};
use crate::{Foreign, Imported, ReadOptions, Result, error, error_with_help};

/// Where Clang puts push constants.
const PUSH_CONSTANT_SPACE: u32 = 13;

pub fn import<'a>(ast: &'a ast::Module<'a>, start: Loc, options: ReadOptions) -> Result<Imported> {
    let written = ast.triple.as_ref().map(|(triple, loc)| (&**triple, *loc));
    let Some((triple, loc)) = options.triple.map(|triple| (triple, Loc::NONE)).or(written) else {
        return error_with_help(
            start,
            "the module has no target",
            "add `target triple = \"dxil-pc-shadermodel6.6-compute\"`",
        );
    };
    let mut importer = Importer {
        ast,
        module: Module::new(parse_triple(triple).or_else(|message| error(loc, message))?),
        is_own: ast.metadata.contains_key("hlslc.target"),
        separates_resources: options.separates_resources,
        memory: Memory::default(),
        shape_ids: FxHashMap::default(),
        packed_shapes: FxHashMap::default(),
        declared_contents: FxHashMap::default(),
        type_changes: FxHashMap::default(),
        symbols: FxHashMap::default(),
        externals: FxHashMap::default(),
        depth: 0,
    };
    importer.target()?;
    importer.declare_globals()?;
    let functions = importer.declare_functions()?;
    importer.define_globals()?;
    importer.declare_resources()?;
    for &(id, source) in &functions {
        importer.describe_function(id, source)?;
    }
    for (id, source) in functions {
        body::import_body(&mut importer, id, source)?;
    }
    importer.entry_points(triple)?;
    if !importer.is_own {
        legalize::finish_resources(&mut importer.module, &importer.memory);
    }
    let reconverges = |source: &ast::Function| source.attributes.string("enable-maximal-reconvergence") == Some("true");
    let foreign =
        Foreign { vulkan_minor: vulkan_minor(triple), maximal_reconvergence: ast.functions.values().any(reconverges) };
    Ok(Imported { foreign: (!importer.is_own).then_some(foreign), module: importer.module })
}

/// What an `@name` stands for.
#[derive(Clone, Copy)]
enum Symbol {
    Global(GlobalId),
    Function(FuncId),
    /// A string, or one of our own opaque constants.
    Constant(Value),
    /// In our own text: the global that holds a resource's name.
    Resource(ResourceId),
    /// A member of a constant buffer, whose handle a global holds.
    BufferMember {
        handle: GlobalId,
        offset: u32,
    },
    PushConstants(ResourceId),
}

struct Importer<'a> {
    ast: &'a ast::Module<'a>,
    module: Module,
    is_own: bool,
    separates_resources: bool,
    memory: Memory,
    shape_ids: FxHashMap<Ty, ShapeId>,
    /// By the number of bits.
    packed_shapes: FxHashMap<u32, ShapeId>,
    /// For each handle type, what the text says that it holds.
    declared_contents: FxHashMap<Type, ShapeId>,
    /// From `!hlslc.types`.
    type_changes: FxHashMap<Ty, &'a Metadata<'a>>,
    symbols: FxHashMap<&'a str, Symbol>,
    /// By name, and the types of the operands and the result.
    externals: FxHashMap<(Box<str>, Vec<Type>), ExternalId>,
    depth: u32,
}

impl<'a> Importer<'a> {
    fn target(&mut self) -> Result<()> {
        let ast = self.ast;
        let is_native_flag = |item: &Metadata| matches!(item, Metadata::String(key) if key == "dx.nativelowprec");
        let has_flag = ast.named_tuples("llvm.module.flags").any(|(items, _)| items.iter().any(is_native_flag));
        let mut target: Target = self.module.cx.target;
        target.native_16bit = !self.is_own && (has_flag || target.model >= ShaderModel(2));
        for (items, loc) in ast.named_tuples("hlslc.target") {
            target = self.changed(target, items.first(), loc)?;
        }
        self.module.cx.target = target;
        for (items, loc) in ast.named_tuples("hlslc.subobjects") {
            let subobject = self.changed(None::<hlslc_ir::Subobject>, items.first(), loc)?;
            self.module.subobjects.extend(subobject);
        }
        for (items, _) in ast.named_tuples("hlslc.types") {
            if let [Metadata::Value(subject), changes] = items {
                self.type_changes.insert(subject.ty, changes);
            }
        }
        Ok(())
    }

    fn declare_globals(&mut self) -> Result<()> {
        let ast = self.ast;
        let members: FxHashSet<&str> =
            ast.named_tuples("hlsl.cbs").flat_map(|(items, _)| items.iter().skip(1).filter_map(global_name)).collect();
        for (name, source) in &ast.globals {
            if name.starts_with("llvm.") || members.contains(&**name) {
                continue;
            }
            let symbol = if let Some(text) = self.text_of(source) {
                let constant = self.module.cx.intern(Const::String(text.into()));
                self.memory.string_globals.entry(constant).or_insert_with(|| (**name).into());
                Symbol::Constant(constant)
            } else if let Some(node) = ast::attachment(&source.attachments, "hlslc.constant") {
                let constant = self.changed(Const::String("".into()), Some(node), source.loc)?;
                if matches!(constant, Const::Scalar(..) | Const::Composite(..) | Const::Global(..)) {
                    return error(source.loc, "this constant must be written as LLVM writes it");
                }
                Symbol::Constant(self.module.cx.intern(constant))
            } else if source.space == PUSH_CONSTANT_SPACE {
                Symbol::PushConstants(self.push_constants(name, source)?)
            } else {
                Symbol::Global(self.declare_global(name, source)?)
            };
            self.symbols.insert(name, symbol);
        }
        ast.named_tuples("hlsl.cbs").try_for_each(|(items, loc)| self.buffer_members(items, loc))
    }

    /// The text of a global that holds a C string, as opposed to a table of bytes.
    fn text_of(&self, source: &'a ast::Global<'a>) -> Option<&'a str> {
        let text = match &source.initializer.as_ref().filter(|_| source.is_constant)?.kind {
            OperandKind::Bytes(bytes) => str::from_utf8(bytes.strip_suffix(b"\0")?).ok()?,
            _ => return None,
        };
        (self.is_own || !text.contains(char::is_control)).then_some(text)
    }

    fn declare_global(&mut self, name: &str, source: &ast::Global) -> Result<GlobalId> {
        let (shape, space) = (self.memory_shape(source.ty, source.loc)?, space_from_number(source.space));
        if !self.is_own && !matches!(space, AddressSpace::Private | AddressSpace::GroupShared) {
            return error(source.loc, format!("a variable in address space {} is not supported", source.space));
        }
        let field = Field { name: name.into(), ..Field::unnamed(self.memory.shapes[shape].ty) };
        let global = Global { is_constant: source.is_constant, ..Global::new(field, source.loc, space) };
        let id = self.module.cx.globals.push(global);
        self.memory.globals.insert(id, shape);
        Ok(id)
    }

    /// `!{ptr @handle, ptr addrspace(2) @member, ...}`, with `null` for a member that is not used.
    fn buffer_members(&mut self, items: &'a [Metadata<'a>], loc: Loc) -> Result<()> {
        let Some(&Symbol::Global(handle)) = items.first().and_then(|item| self.symbols.get(global_name(item)?)) else {
            return Ok(());
        };
        let contents = self.declared_contents.get(&self.module.cx.globals[handle].field.ty);
        let Some(Parts::Fields(fields)) = contents.map(|&shape| &self.memory.shapes[shape].parts) else {
            return error(loc, "`!hlsl.cbs` must name the handle of a constant buffer");
        };
        for (member, &(offset, _)) in items[1..].iter().zip(fields) {
            self.symbols.extend(global_name(member).map(|name| (name, Symbol::BufferMember { handle, offset })));
        }
        Ok(())
    }

    fn define_globals(&mut self) -> Result<()> {
        for (name, source) in &self.ast.globals {
            let Some(&Symbol::Global(id)) = self.symbols.get(&**name) else { continue };
            let base = self.module.cx.globals[id].clone();
            let (ty, space, loc) = (base.field.ty, base.space, source.loc);
            let global = self.changed(base, ast::attachment(&source.attachments, "hlslc.global"), loc)?;
            let written = source
                .initializer
                .as_ref()
                .filter(|value| !matches!(value.kind, OperandKind::Undef | OperandKind::Poison));
            // Group-shared memory starts undefined, though LLVM's syntax gives it an initialiser.
            let written =
                written.filter(|value| space != AddressSpace::GroupShared || !matches!(value.kind, OperandKind::Zero));
            let initializer = written.map(|value| self.constant(value)).transpose()?;
            self.module.cx.globals[id] =
                Global { loc, space, initializer, field: Field { ty, ..global.field }, ..global };
        }
        Ok(())
    }

    /// `!{ptr @name, type poison, changes}`
    fn declare_resources(&mut self) -> Result<()> {
        for (items, loc) in self.ast.named_tuples("hlslc.resources") {
            let (Some(global), Some(Metadata::Value(typed))) = (items.first().and_then(global_name), items.get(1))
            else {
                return error(loc, "a resource needs a name and a type");
            };
            let name = self.ast.globals.get(global).and_then(|source| self.text_of(source)).unwrap_or(global);
            let base = Resource::new(name.into(), loc, self.ir_type(typed.ty, loc)?);
            let order = self.module.cx.resources.len() as u32;
            let spelling = Some(Box::new(LlvmSpelling { name_global: Some(global.into()), order }));
            let resource = Resource { loc, spelling, ..self.changed(base, items.get(2), loc)? };
            let types = &self.module.cx.types;
            if types.as_handle(types.without_arrays(resource.ty)).is_none() {
                return error(loc, "a resource's type must be a handle, or an array of handles");
            }
            self.symbols.insert(global, Symbol::Resource(self.module.cx.resources.push(resource)));
        }
        Ok(())
    }

    /// Whether calls to a function must be inlined as they are read, because what its pointers point to, or which
    /// resource it binds, shows only at the call.
    fn must_inline(&self, source: &ast::Function) -> bool {
        let is_pointer = |ty| matches!(self.ast.ty(ty), TyData::Pointer(_));
        let binds_parameter = |inst: &ast::Inst| {
            matches!(&inst.opcode, Opcode::Call { callee, .. } if callee.contains("binding"))
                && inst.operands.iter().take(3).any(|operand| matches!(operand.kind, OperandKind::Local(_)))
        };
        !self.is_own
            && !source.blocks.is_empty()
            && (is_pointer(source.result)
                || source.params.iter().any(|&(ty, _)| is_pointer(ty))
                || (!source.params.is_empty() && source.insts().any(binds_parameter)))
    }

    fn declare_functions(&mut self) -> Result<Vec<(FuncId, &'a ast::Function<'a>)>> {
        let is_entry = |source: &ast::Function| source.attributes.string("hlsl.shader").is_some();
        let has_exports =
            self.is_own || self.module.cx.target.stage == Stage::Library || !self.ast.functions.values().any(is_entry);
        let mut declared = Vec::new();
        for (name, source) in self.ast.functions.iter().filter(|(_, source)| !source.blocks.is_empty()) {
            let is_external = is_entry(source) || (has_exports && source.is_visible);
            if !is_external && self.must_inline(source) {
                continue;
            }
            let param = |&(ty, _): &(Ty, _)| Ok(Param::by_value(self.ir_type(ty, source.loc)?));
            let params = source.params.iter().map(param).collect::<Result<_>>()?;
            let mut func = Function::new((**name).into(), source.loc, self.ir_type(source.result, source.loc)?, params);
            func.linkage = if is_external { Linkage::External } else { Linkage::Internal };
            let id = self.module.functions.push(func);
            self.symbols.insert(name, Symbol::Function(id));
            declared.push((id, source));
        }
        Ok(declared)
    }

    fn describe_function(&mut self, id: FuncId, source: &'a ast::Function<'a>) -> Result<()> {
        let Some(changes) = ast::attachment(&source.attachments, "hlslc.function") else { return Ok(()) };
        let base = self.module.functions[id].clone();
        let (insts, blocks, loc) = (base.insts.clone(), base.blocks.clone(), base.loc);
        let func = Function { insts, blocks, loc, ..self.changed(base, Some(changes), loc)? };
        if !func.params.iter().map(Param::ty).eq(func.insts.iter().map(|param| param.ty)) {
            return error(loc, "`!hlslc.function` does not agree with the function's parameters");
        }
        self.module.functions[id] = func;
        Ok(())
    }

    fn entry_points(&mut self, triple: &str) -> Result<()> {
        let described: FxHashMap<_, _> = self
            .ast
            .named_tuples("hlslc.entries")
            .map(|(items, _)| (items.first().and_then(global_name), items))
            .collect();
        for (name, source) in &self.ast.functions {
            let (Some(stage), Some(&Symbol::Function(id))) =
                (source.attributes.string("hlsl.shader"), self.symbols.get(&**name))
            else {
                continue;
            };
            let loc = source.loc;
            let Some(stage) = Stage::from_name(stage).filter(|&stage| stage != Stage::Library) else {
                return error(loc, format!("`{stage}` is not a shader stage"));
            };
            let nonzero = |size: u32| (size != 0).then_some(size);
            let wave_size = three_numbers(source, "hlsl.wavesize")?;
            let base = EntryPoint {
                threads: three_numbers(source, "hlsl.numthreads")?,
                wave_size: wave_size.map(|[min, max, best]| WaveSize {
                    min,
                    max: nonzero(max),
                    preferred: nonzero(best),
                }),
                ..EntryPoint::new((**name).into(), loc, stage, id)
            };
            let changes = described.get(&Some(name)).and_then(|items| items.get(1));
            let mut entry = EntryPoint { loc, ..self.changed(base, changes, loc)? };
            entry.variables.iter_mut().for_each(|variable| variable.loc = self.module.cx.globals[variable.global].loc);
            for (items, loc) in self.ast.named_tuples("dx.rootsignatures") {
                if let [function, elements, ..] = items
                    && global_name(function) == Some(name)
                {
                    let Some(text) = root_signature::text(self.ast, elements) else {
                        return error(loc, "this is not a root signature of version 1.0 or 1.1");
                    };
                    entry.root_signature = Some((text, loc));
                }
            }
            self.module.entry_points.push(entry);
        }
        if let [only] = &self.module.entry_points[..]
            && self.module.cx.target.stage == Stage::Library
            && !triple.ends_with(Stage::Library.name())
            && only.stage.profile().is_some()
        {
            self.module.cx.target.stage = only.stage;
        }
        Ok(())
    }
}

fn global_name<'a>(item: &'a Metadata<'a>) -> Option<&'a str> {
    if let Metadata::Value(ast::Operand { kind: OperandKind::Global(name), .. }) = item { Some(name) } else { None }
}

fn three_numbers(source: &ast::Function, attribute: &str) -> Result<Option<[u32; 3]>> {
    let Some(text) = source.attributes.string(attribute) else { return Ok(None) };
    let numbers: Option<Vec<u32>> = text.split(',').map(|number| number.trim().parse().ok()).collect();
    match numbers.and_then(|numbers| numbers.try_into().ok()) {
        None => error(source.loc, format!("`{attribute}` must be three numbers, such as \"8,8,1\"")),
        numbers => Ok(numbers),
    }
}
