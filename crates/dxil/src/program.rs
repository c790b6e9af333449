//! The finished code, and all that the metadata and the container say about it.

use hlslc_ir::{
    AddressSpace, Block, Context, EntryPoint, ExternalId, FuncId, Function, GlobalId, Inst, Module, Op, ResourceClass,
    ResourceId, ShaderModel, Stage, Type, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Options;
use crate::abi::size_of;
use crate::bindings::{Bindings, has_texels, texel_lanes};
use crate::flags::{Flags, model_of, stages_of};
use crate::ops::{Declarations, DxOp, Stages, as_dx_op};
use crate::passes::op_lower::Handle;
use crate::pipeline::{Backend, defined_functions, entries_by_function};
use crate::signature::view_id::{DependencyTable, dependency_tables};
use crate::signature::{Interface, element_access};
use crate::symbols::symbol_type;

pub struct Program<'a> {
    pub module: Module,
    pub options: &'a Options,
    pub declarations: Declarations,
    pub bindings: Bindings,
    /// For each binding, the type that metadata gives it.
    pub symbol_types: Vec<Type>,
    /// In the order of the bitcode.
    pub functions: Vec<Code>,
    /// One for each entry point, like the next.
    pub interfaces: Vec<Interface>,
    pub root_signatures: Vec<Option<Vec<u8>>>,
    /// One for each subobject.
    pub subobject_signatures: Vec<Option<Vec<u8>>>,
    /// As in [`crate::abi::AbiTypes`].
    pub payloads: Vec<(Type, Vec<u16>)>,
    pub flags: Flags,
    /// Empty for a library.
    pub dependencies: Vec<DependencyTable>,
}

/// One function, and what it uses.
pub struct Code {
    pub id: FuncId,
    /// Its name in the bitcode.
    pub symbol: String,
    /// The position of the entry point that it is or belongs to.
    pub entry: Option<usize>,
    pub stage: Stage,
    /// In the order of the bitcode.
    pub blocks: Vec<Block>,
    pub handles: FxHashMap<Value, Handle>,
    pub flags: Flags,
    /// Where its operations may run, and from which shader model on.
    pub stages: Stages,
    pub model: ShaderModel,
    pub resources: Vec<ResourceId>,
    /// The functions of other libraries that it calls, in the order of their first calls.
    pub imports: Vec<ExternalId>,
    pub group_shared: Vec<GlobalId>,
    /// The bytes that it hands to a mesh shader.
    pub dispatched_payload: u32,
}

impl<'a> Program<'a> {
    pub fn new(mut module: Module, backend: Backend, options: &'a Options) -> Program<'a> {
        let Backend { diagnostics, declarations, mut abi, mut interfaces, mut bindings, mut handles, .. } = backend;
        let (mut functions, mut symbols) = (Vec::new(), FxHashSet::default());
        let entries = entries_by_function(&module);
        for id in defined_functions(&module) {
            let interface = entries[id].map(|entry| &mut interfaces[entry]);
            let mut code = Code::new(&module, id, entries[id], std::mem::take(&mut handles[id]));
            // Each hull shader has its own copy of a patch constant function that several share.
            if !symbols.insert(code.symbol.clone()) {
                code.symbol += &format!(".{}", functions.len());
            }
            functions.push(Survey { module: &module, options, bindings: &mut bindings, interface, code }.run());
        }
        let cx = &mut module.cx;
        let symbol_of = |binding: &crate::bindings::Binding| match binding.symbol {
            Some(global) if cx.target.model.0 < 6 => cx.globals[global].field.ty,
            _ => symbol_type(cx, &mut abi, binding),
        };
        let symbol_types = bindings.list.iter().map(symbol_of).collect();
        let flags = Flags::of_module(functions.iter().map(|code| code.flags).collect(), cx, &bindings, options);
        let dependencies = match (&module.entry_points[..], cx.target.stage) {
            (_, Stage::Library) => Vec::new(),
            (entries, stage) => {
                let code: Vec<&Function> = entries[0].functions().map(|id| &module.functions[id]).collect();
                dependency_tables(cx, &code, stage, &interfaces[0], flags.contains(Flags::VIEW_ID))
            }
        };
        let root_signature = |entry| crate::root_signature::compile(cx, entry, &bindings, options, diagnostics);
        let root_signatures = module.entry_points.iter().map(root_signature).collect();
        let signature_of = |subobject| crate::root_signature::of_subobject(subobject, options, diagnostics);
        let subobject_signatures = module.subobjects.iter().map(signature_of).collect();
        Program {
            module,
            options,
            declarations,
            bindings,
            symbol_types,
            functions,
            interfaces,
            root_signatures,
            subobject_signatures,
            payloads: abi.payloads,
            flags,
            dependencies,
        }
    }

    pub fn cx(&self) -> &Context {
        &self.module.cx
    }

    pub fn is_library(&self) -> bool {
        self.module.cx.target.stage == Stage::Library
    }

    pub fn code(&self, function: FuncId) -> &Code {
        &self.functions[self.functions.partition_point(|code| code.id < function)]
    }

    /// The position of the entry point that `function` is or belongs to.
    pub fn entry_of(&self, function: FuncId) -> Option<usize> {
        self.code(function).entry
    }

    pub fn group_shared_bytes(&self, entry: &EntryPoint) -> u32 {
        let size = |&global: &GlobalId| size_of(self.cx(), self.cx().globals[global].field.ty);
        self.code(entry.function).group_shared.iter().map(size).fold(0, u32::saturating_add)
    }

    /// The bytes of the payload that an entry point takes or hands on, and of its hit attributes.
    pub fn payload_bytes(&self, entry: &EntryPoint) -> [u32; 2] {
        let cx = self.cx();
        let params = &self.module.functions[entry.function].params;
        match (entry.stage, entry.mesh.as_ref().and_then(|mesh| mesh.payload)) {
            (Stage::Amplification, _) => [self.code(entry.function).dispatched_payload, 0],
            (_, Some(payload)) => [size_of(cx, cx.globals[payload].field.ty), 0],
            _ => [0, 1].map(|at| params.get(at).map_or(0, |param| size_of(cx, param.field.ty))),
        }
    }
}

impl Code {
    fn new(module: &Module, id: FuncId, entry: Option<usize>, handles: FxHashMap<Value, Handle>) -> Code {
        let func = &module.functions[id];
        let owner = entry.map(|entry| &module.entry_points[entry]);
        let symbol = match owner.filter(|entry| entry.function == id && module.cx.target.stage != Stage::Library) {
            Some(entry) => entry.name.to_string(),
            None => symbol_name(func.mangled_name.as_ref().unwrap_or(&func.name)),
        };
        let (stage, blocks) = (owner.map_or(module.cx.target.stage, |entry| entry.stage), func.reverse_postorder());
        let (flags, model, resources, imports, group_shared, dispatched_payload) = Default::default();
        let stages = Stages::ANY;
        Code {
            id,
            symbol,
            entry,
            stage,
            blocks,
            handles,
            flags,
            stages,
            model,
            resources,
            imports,
            group_shared,
            dispatched_payload,
        }
    }

    /// The instructions, in the order of the bitcode.
    pub fn insts<'a>(&'a self, func: &'a Function) -> impl Iterator<Item = Value> {
        self.blocks.iter().flat_map(|&block| func[block].insts.iter().copied())
    }
}

/// A mangled name starts with a byte that tells LLVM to mangle it no further.
pub fn symbol_name(name: &str) -> String {
    if name.starts_with('?') { format!("\x01{name}") } else { name.into() }
}

fn add_once<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}

/// One walk over a function.
struct Survey<'a> {
    module: &'a Module,
    options: &'a Options,
    bindings: &'a mut Bindings,
    interface: Option<&'a mut Interface>,
    code: Code,
}

impl Survey<'_> {
    fn run(mut self) -> Code {
        let (cx, func) = (&self.module.cx, &self.module.functions[self.code.id]);
        for block in self.code.blocks.clone() {
            func[block].insts.iter().for_each(|&value| self.instruction(func, value));
            let operand = func[block].terminator.operand();
            self.code.flags |= operand.map(|operand| Flags::of_type(cx, func.type_of(cx, operand))).unwrap_or_default();
        }
        hlslc_ir::sort_by_key(&mut self.code.resources, |&id| id);
        self.code.resources.dedup();
        self.finish_flags();
        self.code
    }

    fn instruction(&mut self, func: &Function, value: Value) {
        let (cx, inst) = (&self.module.cx, &func[value]);
        let operation = as_dx_op(cx, inst);
        if let (Op::External(import), None) = (inst.op, operation) {
            return add_once(&mut self.code.imports, import);
        }
        let flags = Flags::of_instruction(cx, func, inst);
        self.code.flags |= flags;
        for global in inst.args.iter().filter(|_| flags.contains(Flags::NEEDS_GROUP)).filter_map(|&it| cx.as_global(it))
        {
            if cx.globals[global].space == AddressSpace::GroupShared {
                add_once(&mut self.code.group_shared, global);
            }
        }
        if let Some((op, operands)) = operation {
            self.operation(func, op, operands);
            self.resource_use(value, inst, op, operands);
        }
    }

    fn operation(&mut self, func: &Function, op: DxOp, operands: &[Value]) {
        use DxOp::*;
        let (cx, code) = (&self.module.cx, &mut self.code);
        let mut flags = Flags::of_operation(cx, op, operands);
        if op != CheckAccessFullyMapped && self.options.validator.0 < 8 {
            flags -= Flags::TILED_RESOURCES;
        }
        code.flags |= flags;
        // The validator lets the last of these operations decide.
        if matches!(op, Sample | SampleBias | SampleGrad | SampleCmp | SampleCmpGrad | SampleCmpBias) {
            code.flags.set(Flags::COMPARE_WITH_GRADIENT_OR_BIAS, matches!(op, SampleCmpGrad | SampleCmpBias));
        }
        code.stages.0 &= stages_of(cx, op, operands).0;
        code.model = code.model.max(model_of(cx, op, operands, self.options));
        if op == DispatchMesh {
            code.dispatched_payload = func.pointee_type(cx, operands[3]).map_or(0, |ty| size_of(cx, ty));
        }
        let counts_as_use =
            !matches!(op, LoadOutputControlPoint | EvalSnapped | EvalSampleIndex | EvalCentroid | AttributeAtVertex);
        if let Some((table, [id, row, column])) = element_access(op, operands)
            && let Some(((interface, id), column)) = self.interface.as_mut().zip(cx.as_u32(id)).zip(cx.as_u32(column))
            && let Some(element) = interface.tables[table as usize].get_mut(id as usize)
        {
            element.used |= u8::from(counts_as_use) << (column % 4);
            element.indexed |= u8::from(!row.is_const()) << (column % 4);
        }
    }

    fn resource_use(&mut self, value: Value, inst: &Inst, op: DxOp, operands: &[Value]) {
        let (cx, code) = (&self.module.cx, &mut self.code);
        let is_wide_atomic = matches!(op, DxOp::AtomicBinOp | DxOp::AtomicCompareExchange) && inst.ty == Type::I64;
        let is_load = matches!(op, DxOp::TextureLoad | DxOp::BufferLoad);
        let handle = match op {
            DxOp::CreateHandle | DxOp::CreateHandleForLib | DxOp::AnnotateHandle => value,
            _ if is_wide_atomic || is_load => operands[0],
            _ => return,
        };
        let Some(&Handle { ty, resource }) = code.handles.get(&handle) else { return };
        code.resources.extend(resource.filter(|_| handle == value));
        let Some(handle) = cx.types.as_handle(ty).filter(|handle| handle.is_writable()) else { return };
        // The validator does not trace an element of a library's array back to its resource.
        let traced = resource.filter(|&id| cx.target.stage != Stage::Library || cx.resources[id].ty == ty);
        let (is_typed, is_known) = (has_texels(handle.kind), traced.is_some() || cx.target.model.0 >= 6);
        let has_channels = is_typed && texel_lanes(cx, handle) > 1 || self.options.validator.0 == 0;
        code.flags |= Flags::NO_ALIASING
            | Flags::WRITABLE_MSAA.only_if(handle.kind.is_multisampled() && self.options.validator.0 >= 8)
            | Flags::TYPED_UAV_LOADS.only_if(is_load && is_known && has_channels)
            | Flags::ATOMIC64_TYPED.only_if(is_wide_atomic && is_typed)
            | Flags::ATOMIC64_HEAP.only_if(is_wide_atomic && traced.is_none());
        if is_wide_atomic {
            code.model = code.model.max(ShaderModel(6));
            traced.into_iter().for_each(|resource| self.bindings[resource].has_atomic64 = true);
        }
    }

    /// Adds the flags that come from outside the code, and drops those that the validator does not know.
    fn finish_flags(&mut self) {
        let (target, options, validator) = (self.module.cx.target, self.options, self.options.validator.0);
        let (stage, flags) = (self.code.stage, &mut self.code.flags);
        let is_entry = self.code.entry.is_some_and(|entry| self.module.entry_points[entry].function == self.code.id);
        if let Some(interface) = self.interface.as_ref().filter(|_| is_entry) {
            *flags |= Flags::of_interface(stage, interface, options);
        }
        let is_mesh = matches!(if validator < 8 { target.stage } else { stage }, Stage::Mesh | Stage::Amplification);
        *flags |= Flags::MESH_DERIVATIVES.only_if(is_mesh && flags.contains(Flags::DERIVATIVES))
            | Flags::NATIVE_16BIT.only_if(target.native_16bit)
            | Flags::UNOPTIMIZED.only_if(!options.optimize)
            | Flags::ALL_RESOURCES_BOUND.only_if(options.all_resources_bound);
        if validator < 8 {
            let uavs = || self.bindings.of_class(ResourceClass::Uav);
            *flags |= Flags::WRITABLE_MSAA.only_if(uavs().any(|uav| uav.kind.is_multisampled()));
            flags.set(Flags::NO_ALIASING, uavs().next().is_some());
            *flags -= Flags::DERIVATIVES | Flags::NEEDS_GROUP;
        }
        *flags -= Flags::NO_ALIASING.only_if(target.model.0 < 7 || options.resources_may_alias)
            | Flags::SAMPLER_FEEDBACK.only_if(validator < 9)
            | Flags::BARYCENTRICS.only_if(validator < 6);
    }
}
