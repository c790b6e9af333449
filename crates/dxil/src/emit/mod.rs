//! Builds the LLVM 3.7 module: types, constants and globals here, code and metadata beside.

mod annotations;
mod body;
mod debug;
mod entry_points;
mod nodes;
mod payloads;
mod resources;
pub mod settings;
mod usage;

use cranelift_entity::SecondaryMap;
use hlslc_bitcode as bc;
use hlslc_ir::{
    AddressSpace, Const, Context, DenormMode, ExternalId, FuncId, GlobalId, Linkage, Param, Passing, Type, TypeData,
    Value,
};
use hlslc_source::Diagnostics;
use rustc_hash::FxHashSet;

use crate::DebugInfo;
use crate::abi::scalar_name;
use crate::program::{Code, Program};

const PRODUCER: &str = concat!("hlslc ", env!("CARGO_PKG_VERSION"));
const TRIPLE: &str = "dxil-ms-dx";
const LAYOUT: &str = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64";
const NATIVE_16BIT_LAYOUT: &str = "e-m:e-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64";
const GROUP_SHARED: u32 = 3;
const RECORD: u32 = 6;

pub fn emit(program: &Program, debug_info: Option<&DebugInfo>, diagnostics: &mut Diagnostics) -> bc::Module {
    let mut emitter = Emitter { scopes: debug_info.map(debug::Scopes::new), ..Emitter::new(program, diagnostics) };
    program.functions.iter().for_each(|code| emitter.declare(code));
    program.functions.iter().for_each(|code| body::define(&mut emitter, code));
    emitter.describe_module();
    if let Some(scopes) = emitter.scopes.take() {
        emitter.finish_debug_info(scopes);
    }
    emitter.module
}

/// The module of the `STAT` part: no code, and the members of the buffers.
pub fn emit_reflection(program: &Program, diagnostics: &mut Diagnostics) -> bc::Module {
    let annotations = Some(annotations::Annotations::new(program));
    let mut emitter = Emitter { annotations, ..Emitter::new(program, diagnostics) };
    program.functions.iter().for_each(|code| emitter.declare(code));
    emitter.describe_module();
    if let Some(annotations) = emitter.annotations.take() {
        emitter.finish_annotations(annotations);
    }
    let blocks = || {
        program
            .functions
            .iter()
            .flat_map(|code| code.blocks.iter().map(|&block| &program.module.functions[code.id][block]))
    };
    let branches = blocks().filter(|block| block.terminator.successors().len() > 1).count();
    let counters = [("branches", branches), ("insts", blocks().map(|block| block.insts.len() + 1).sum())];
    let m = &mut emitter.module;
    let counters = counters.map(|(name, count)| [m.md_string(name), m.md_i32(count as u32)]);
    let counters = m.md_node(counters.concat());
    m.add_named_metadata("dx.counters", &[counters]);
    emitter.module
}

/// Everything is made when it is first used, since the validator refuses what is not.
struct Emitter<'a> {
    program: &'a Program<'a>,
    cx: &'a Context,
    diagnostics: &'a mut Diagnostics,
    module: bc::Module,
    types: Vec<Option<bc::TypeId>>,
    constants: Vec<Option<bc::Value>>,
    globals: SecondaryMap<GlobalId, Option<bc::GlobalId>>,
    functions: SecondaryMap<FuncId, Option<bc::FuncId>>,
    externals: SecondaryMap<ExternalId, Option<bc::FuncId>>,
    /// Those that globals and functions have taken.
    names: FxHashSet<String>,
    scopes: Option<debug::Scopes<'a>>,
    annotations: Option<annotations::Annotations>,
}

impl<'a> Emitter<'a> {
    fn new(program: &'a Program<'a>, diagnostics: &'a mut Diagnostics) -> Self {
        let cx = program.cx();
        Emitter {
            program,
            cx,
            diagnostics,
            module: bc::Module::new(TRIPLE, if cx.target.native_16bit { NATIVE_16BIT_LAYOUT } else { LAYOUT }),
            types: vec![None; cx.types.count()],
            constants: vec![None; cx.constant_count()],
            globals: SecondaryMap::new(),
            functions: SecondaryMap::new(),
            externals: SecondaryMap::new(),
            names: program.functions.iter().map(|code| code.symbol.clone()).collect(),
            scopes: None,
            annotations: None,
        }
    }
}

impl Emitter<'_> {
    /// A pointer's pointee is not part of its type in the IR, so this gives `i8*` for all.
    fn ty(&mut self, ty: Type) -> bc::TypeId {
        if let Some(known) = self.types[ty.index()] {
            return known;
        }
        let made = match self.cx.types[ty] {
            TypeData::Int(bits) => self.module.int_type(bits.into()),
            TypeData::Float(16) => bc::TypeId::F16,
            TypeData::Float(32) => bc::TypeId::F32,
            TypeData::Float(_) => bc::TypeId::F64,
            TypeData::Pointer(_) => self.module.pointer_type(bc::TypeId::I8, 0),
            TypeData::Vector(scalar, lanes) => {
                let scalar = self.ty(scalar);
                self.module.vector_type(scalar, lanes)
            }
            TypeData::Array(element, length) => {
                let element = self.ty(element);
                self.module.array_type(element, length.into())
            }
            TypeData::Matrix { row, rows } => {
                let (scalar, columns) = (scalar_name(self.cx.types.scalar(row)), self.cx.types.lanes(row));
                let row = self.ty(row);
                let contents = self.module.array_type(row, rows.into());
                let name = format!("class.matrix.{scalar}.{rows}.{columns}");
                self.module.named_struct(&if scalar == "bool" { name + ".value" } else { name }, &[contents])
            }
            TypeData::Struct(ref record) => {
                let fields: Vec<_> = record.fields.iter().map(|field| self.ty(field.ty)).collect();
                match &*record.name {
                    "" => self.module.literal_struct(&fields),
                    name => self.module.named_struct(name, &fields),
                }
            }
            TypeData::Handle(_) | TypeData::RayQuery | TypeData::Spirv(_) => bc::TypeId::I32,
            TypeData::HitObject => {
                let contents = self.module.pointer_type(bc::TypeId::I8, 0);
                self.module.named_struct("dx.types.HitObject", &[contents])
            }
            TypeData::Void => bc::TypeId::VOID,
        };
        *self.types[ty.index()].insert(made)
    }

    fn pointer_to(&mut self, pointee: Type, space: u32) -> bc::TypeId {
        let pointee = self.ty(pointee);
        self.module.pointer_type(pointee, space)
    }

    fn alignment(&self, ty: Type) -> u32 {
        let types = &self.cx.types;
        match types.bits(types.without_arrays(ty)) {
            16 => 2,
            64 => 8,
            _ if types.as_struct(ty).is_some() => {
                hlslc_ir::layout::Rules::Scalar.layout(self.cx, ty, true).align.max(4)
            }
            _ => 4,
        }
    }

    fn constant(&mut self, value: Value) -> bc::Value {
        if let Some(known) = self.constants[value.index()] {
            return known;
        }
        let constant = self.cx.constant(value).expect("only constants are passed");
        let ty = self.ty(constant.ty());
        let made = match *constant {
            Const::Scalar(_, bits) => self.module.scalar(ty, bits),
            Const::Zero(_) | Const::String(_) => self.module.zero(ty),
            Const::Undef(_) | Const::Poison(_) => self.module.undef(ty),
            Const::Global(_, global) => bc::Value::Global(self.global(global)),
            Const::Specialization { default, .. } => self.constant(default),
            Const::Composite(composite, ref parts) => self.composite(composite, ty, parts),
        };
        *self.constants[value.index()].insert(made)
    }

    fn composite(&mut self, composite: Type, ty: bc::TypeId, parts: &[Value]) -> bc::Value {
        let bits: Option<Box<[u64]>> = parts.iter().map(|&part| self.cx.as_bits(part)).collect();
        // Bitcode has no packed form for `half` or `i1`.
        if let (TypeData::Array(element, _), Some(bits)) = (&self.cx.types[composite], bits)
            && !matches!(*element, Type::F16 | Type::BOOL)
        {
            return self.module.constant(ty, bc::ConstantKind::Data(bits));
        }
        let mut parts: Vec<_> = parts.iter().map(|&part| self.constant(part)).collect();
        if let (TypeData::Matrix { .. }, Some(rows)) = (&self.cx.types[composite], self.module.member_type(ty, 0)) {
            parts = vec![self.module.aggregate(rows, &parts)];
        }
        self.module.aggregate(ty, &parts)
    }

    fn global(&mut self, id: GlobalId) -> bc::GlobalId {
        if let Some(known) = self.globals[id] {
            return known;
        }
        let global = &self.cx.globals[id];
        let is_shared = global.space == AddressSpace::GroupShared;
        let base = if global.field.name.is_empty() { "global" } else { &global.field.name };
        let numbered = (self.names.len()..).map(|number| format!("{base}.{number}"));
        let name = std::iter::once(base.into()).chain(numbered).find(|name: &String| self.names.insert(name.clone()));
        let content = self.ty(global.field.ty);
        let made = self.module.add_global(&name.unwrap_or_default(), content, if is_shared { GROUP_SHARED } else { 0 });
        let initializer = match global.initializer {
            _ if is_shared => Some(self.module.undef(content)),
            initializer => initializer.map(|value| self.constant(value)),
        };
        let (align, is_internal) = (self.alignment(global.field.ty), initializer.is_some() && !is_shared);
        let made_global = &mut self.module[made];
        (made_global.initializer, made_global.constant, made_global.align) = (initializer, global.is_constant, align);
        made_global.linkage = if is_internal { bc::Linkage::Internal } else { bc::Linkage::External };
        *self.globals[id].insert(made)
    }

    fn param_type(&mut self, param: &Param) -> bc::TypeId {
        if param.passing == Passing::Reference { self.pointer_to(param.field.ty, 0) } else { self.ty(param.field.ty) }
    }

    fn declare(&mut self, code: &Code) {
        let func = &self.program.module.functions[code.id];
        let params: Vec<_> = func.params.iter().map(|param| self.param_type(param)).collect();
        let result = self.ty(func.result);
        let ty = self.module.function_type(result, &params);
        let entry = self.program.entry_of(code.id).map(|entry| &self.program.module.entry_points[entry]);
        let denorm = self.cx.target.denorm.map(|mode| match mode {
            DenormMode::Any => "any",
            DenormMode::Preserve => "preserve",
            DenormMode::FlushToZero => "ftz",
        });
        let mut attributes = Vec::new();
        attributes.extend(self.program.is_library().then_some(bc::Attribute::Flag(bc::AttributeKind::NoUnwind)));
        attributes.extend(denorm.map(|mode| bc::Attribute::String("fp32-denorm-mode".into(), mode.into())));
        if entry.is_some_and(|entry| entry.wave_ops_include_helper_lanes) {
            attributes.push(bc::Attribute::String("waveops-include-helper-lanes".into(), "".into()));
        }
        let attributes =
            self.module.attributes(vec![bc::AttributeGroup { slot: bc::AttributeSlot::Function, attributes }]);
        let id = self.module.add_function(&code.symbol, ty, attributes);
        if func.linkage == Linkage::Internal {
            self.module[id].linkage = bc::Linkage::Internal;
        }
        self.functions[code.id] = Some(id);
    }

    fn function_node(&mut self, function: FuncId) -> Option<bc::MdId> {
        self.functions[function].map(|id| self.module.md_value(bc::Value::Function(id)))
    }

    /// A list of tags, each followed by its value; `None` if it is empty.
    fn tagged(&mut self, pairs: impl IntoIterator<Item = (u32, bc::MdId)>) -> Option<bc::MdId> {
        let list: Vec<_> = pairs.into_iter().flat_map(|(tag, value)| [self.module.md_i32(tag), value]).collect();
        self.list(list)
    }

    fn list(&mut self, nodes: Vec<bc::MdId>) -> Option<bc::MdId> {
        (!nodes.is_empty()).then(|| self.module.md_node(nodes))
    }

    /// A node that holds one constant array.
    fn data_node(&mut self, element: bc::TypeId, data: Box<[u64]>) -> bc::MdId {
        let ty = self.module.array_type(element, data.len() as u64);
        let array = self.module.constant(ty, bc::ConstantKind::Data(data));
        let array = self.module.md_value(array);
        self.module.md_node([array])
    }

    fn describe_module(&mut self) {
        let (target, m) = (self.cx.target, &mut self.module);
        let (model, validator) = (target.model.0.into(), self.program.options.validator.0.into());
        let ident = [m.md_string(PRODUCER)];
        let profile = [m.md_string(target.stage.profile().unwrap_or("lib")), m.md_i32(6), m.md_i32(model)];
        let mut named = vec![
            ("llvm.ident", m.md_node(ident)),
            ("dx.version", m.md_i32s(&[1, model])),
            ("dx.valver", m.md_i32s(&[1, validator])),
            ("dx.shaderModel", m.md_node(profile)),
        ];
        let resources = self.resources();
        named.extend(resources.map(|node| ("dx.resources", node)));
        named.extend(self.view_id_state().map(|node| ("dx.viewIdState", node)));
        named.into_iter().for_each(|(name, node)| self.module.add_named_metadata(name, &[node]));
        self.describe_payloads();
        let entry_points = self.entry_points(resources);
        self.module.add_named_metadata("dx.entryPoints", &entry_points);
    }
}
