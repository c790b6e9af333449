//! Shader flags. The validator works them out again from the final code, and refuses one too many like one too few.

use hlslc_ir::barrier::{ALL_MEMORY, DEVICE_SCOPE, GROUP_MEMORY, GROUP_SCOPE, GROUP_SYNC, NODE_MEMORY, REORDER_SCOPE};
use hlslc_ir::{
    AddressSpace, CastOp, Context, Function, HandleFlags, Inst, Op, ResourceClass, ResourceKind, ShaderModel, Stage,
    SystemValue, Type, TypeData, Value,
};

use crate::Options;
use crate::bindings::Bindings;
use crate::ops::{DxOp, Stages};
use crate::signature::{Interface, Table};

macro_rules! flags {
    ($($name:ident = $bit:literal, $feature:literal, $model:literal;)*) => {
        bitflags::bitflags! {
            #[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
            pub struct Flags: u64 { $(const $name = 1 << $bit;)* }
        }

        /// Each flag, its bits in the `SFI0` part, and the shader model that it needs.
        const MEANINGS: &[(Flags, u64, u8)] = &[$((Flags::$name, $feature, $model),)*];
    };
}

flags! {
    UNOPTIMIZED = 0, 0, 0;
    DOUBLES = 2, 0x1, 0;
    EARLY_DEPTH_STENCIL = 3, 0, 0;
    RAW_BUFFERS = 4, 0, 0;
    LOW_PRECISION = 5, 0, 0;
    DOUBLE_EXTENSIONS = 6, 0x20, 0;
    MSAD = 7, 0x40, 0;
    ALL_RESOURCES_BOUND = 8, 0, 0;
    ARRAY_INDEX_BEFORE_GEOMETRY = 9, 0x2000, 0;
    INNER_COVERAGE = 10, 0x400, 0;
    STENCIL_REF = 11, 0x200, 0;
    TILED_RESOURCES = 12, 0x100, 0;
    TYPED_UAV_LOADS = 13, 0x800, 0;
    MANY_UAVS = 15, 0x8, 0;
    UAVS_IN_EVERY_STAGE = 16, 0x4, 0;
    RASTERIZER_ORDERED = 18, 0x1000, 0;
    WAVES = 19, 0x4000, 0;
    INT64 = 20, 0x8000, 0;
    VIEW_ID = 21, 0x1_0000, 1;
    BARYCENTRICS = 22, 0x2_0000, 1;
    NATIVE_16BIT = 23, 0, 0;
    SHADING_RATE = 24, 0x8_0000, 4;
    RAY_TRACING_1_1 = 25, 0x10_0000, 5;
    SAMPLER_FEEDBACK = 26, 0x20_0000, 5;
    ATOMIC64_TYPED = 27, 0x40_0000, 6;
    ATOMIC64_GROUP_SHARED = 28, 0x80_0000, 6;
    MESH_DERIVATIVES = 29, 0x100_0000, 6;
    RESOURCE_HEAP = 30, 0x200_0000, 6;
    SAMPLER_HEAP = 31, 0x400_0000, 6;
    ATOMIC64_HEAP = 32, 0x1000_0000, 6;
    NO_ALIASING = 33, 0, 0;
    ADVANCED_TEXTURES = 34, 0x2000_0000, 7;
    WRITABLE_MSAA = 35, 0x4000_0000, 7;
    COMPARE_WITH_GRADIENT_OR_BIAS = 37, 0x8000_0000, 8;
    COMMAND_INFO = 38, 0x1_0000_0000, 8;
    DERIVATIVES = 39, 0x100_0000_0000, 0;
    NEEDS_GROUP = 40, 0x200_0000_0000, 0;
}

impl Flags {
    /// What only describes a function of a library, and never a module.
    const LOCAL: Flags = Flags::DERIVATIVES.union(Flags::NEEDS_GROUP);

    pub fn features(self) -> u64 {
        let low_precision = match self.contains(Flags::NATIVE_16BIT) {
            _ if !self.contains(Flags::LOW_PRECISION) => 0,
            true => 0x4_0000,
            false => 0x10,
        };
        MEANINGS.iter().filter(|row| self.contains(row.0)).fold(low_precision, |features, row| features | row.1)
    }

    pub fn least_model(self) -> ShaderModel {
        let native = if self.contains(Flags::LOW_PRECISION | Flags::NATIVE_16BIT) { 2 } else { 0 };
        ShaderModel(MEANINGS.iter().filter(|row| self.contains(row.0)).fold(native, |model, row| model.max(row.2)))
    }

    /// For having a value of this type.
    pub fn of_type(cx: &Context, ty: Type) -> Flags {
        match ty {
            Type::I32 | Type::F32 | Type::BOOL => Flags::empty(),
            Type::F64 => Flags::DOUBLES,
            Type::I64 => Flags::INT64,
            Type::F16 | Type::I16 => Flags::LOW_PRECISION,
            _ if cx.types[ty] == TypeData::Pointer(AddressSpace::GroupShared) => Flags::NEEDS_GROUP,
            _ => Flags::empty(),
        }
    }

    /// For an instruction's types, and what it does with them.
    pub fn of_instruction(cx: &Context, func: &Function, inst: &Inst) -> Flags {
        use CastOp::{FpToSi, FpToUi, SiToFp, UiToFp};
        let of_operand = |&operand: &Value| Flags::of_type(cx, func.type_of(cx, operand));
        let flags = inst.args.iter().map(of_operand).fold(Flags::of_type(cx, inst.ty), Flags::union);
        match inst.op {
            Op::Binary(hlslc_ir::BinaryOp::FDiv) | Op::Cast(FpToSi | FpToUi | SiToFp | UiToFp) => {
                flags | Flags::DOUBLE_EXTENSIONS.only_if(flags.contains(Flags::DOUBLES))
            }
            Op::Atomic(_) | Op::CompareExchange => flags | Flags::ATOMIC64_GROUP_SHARED.only_if(inst.ty == Type::I64),
            // The validator passes over the instructions that take vectors apart and build them.
            Op::Construct => Flags::empty(),
            Op::Extract if !cx.types.is_aggregate(func.type_of(cx, inst.args[0])) => Flags::empty(),
            _ => flags,
        }
    }

    /// For an operation, leaving aside what its handle stands for.
    pub fn of_operation(cx: &Context, op: DxOp, operands: &[Value]) -> Flags {
        use DxOp::*;
        let has_variable_offset = texel_offsets(op, operands).iter().any(|offset| !offset.is_const());
        let has_clamp = || operands.last().is_some_and(|&clamp| !cx.is_undef(clamp) && cx.as_float(clamp) != Some(0.0));
        let own = match op {
            CheckAccessFullyMapped => Flags::TILED_RESOURCES,
            Sample | SampleBias | SampleGrad | SampleCmp | SampleCmpGrad | SampleCmpBias => {
                Flags::TILED_RESOURCES.only_if(has_clamp())
            }
            Msad => Flags::MSAD,
            Fma => Flags::DOUBLE_EXTENSIONS,
            InnerCoverage => Flags::INNER_COVERAGE,
            ViewID => Flags::VIEW_ID,
            AttributeAtVertex => Flags::BARYCENTRICS,
            AllocateRayQuery | AllocateRayQuery2 | GeometryIndex => Flags::RAY_TRACING_1_1,
            CreateHandleFromHeap if cx.is_zero(operands[1]) => Flags::RESOURCE_HEAP,
            CreateHandleFromHeap => Flags::SAMPLER_HEAP,
            TextureStoreSample => Flags::ADVANCED_TEXTURES | Flags::WRITABLE_MSAA,
            SampleCmpLevel | TextureGatherRaw => Flags::ADVANCED_TEXTURES,
            StartVertexLocation | StartInstanceLocation => Flags::COMMAND_INFO,
            WriteSamplerFeedback | WriteSamplerFeedbackBias | WriteSamplerFeedbackLevel | WriteSamplerFeedbackGrad => {
                Flags::SAMPLER_FEEDBACK
            }
            _ => Flags::NEEDS_GROUP.only_if(barrier_needs_group(cx, op, operands)),
        };
        own | Flags::WAVES.only_if(op.is_wave_operation())
            | Flags::DERIVATIVES.only_if(op.takes_derivatives())
            | Flags::ADVANCED_TEXTURES.only_if(has_variable_offset)
    }

    pub fn of_interface(stage: Stage, interface: &Interface, options: &Options) -> Flags {
        use SystemValue::*;
        let has_index =
            |table| interface.has(table, RenderTargetArrayIndex) || interface.has(table, ViewportArrayIndex);
        let takes_index = match stage {
            Stage::Geometry => has_index(Table::Input),
            Stage::Hull | Stage::Domain => has_index(Table::Input) && options.validator.0 >= 4,
            _ => false,
        };
        let gives_index = matches!(stage, Stage::Vertex | Stage::Hull | Stage::Domain) && has_index(Table::Output);
        Flags::ARRAY_INDEX_BEFORE_GEOMETRY.only_if(takes_index || gives_index)
            | Flags::SHADING_RATE
                .only_if(interface.has(Table::Input, ShadingRate) || interface.has(Table::Output, ShadingRate))
            | Flags::BARYCENTRICS.only_if(interface.has(Table::Input, Barycentrics))
            | Flags::STENCIL_REF.only_if(interface.has(Table::Output, StencilRef))
    }

    /// Of the module, given those of all its functions.
    pub fn of_module(functions: Flags, cx: &Context, bindings: &Bindings, options: &Options) -> Flags {
        const FEW_UAVS: u32 = 8;
        let uavs = || bindings.of_class(ResourceClass::Uav);
        let slots: u32 = uavs().map(|uav| if options.validator.0 < 6 { 1 } else { uav.count.min(FEW_UAVS + 1) }).sum();
        let is_early_stage = match cx.target.stage {
            Stage::Vertex | Stage::Hull | Stage::Domain | Stage::Geometry => true,
            stage => options.validator.0 < 8 && !matches!(stage, Stage::Compute | Stage::Pixel),
        };
        let is_ordered =
            |ty| cx.types.as_handle(ty).is_some_and(|it| it.flags.contains(HandleFlags::RASTERIZER_ORDERED));
        let is_raw = |kind| matches!(kind, ResourceKind::RawBuffer | ResourceKind::StructuredBuffer);
        functions.difference(Flags::LOCAL)
            | Flags::MANY_UAVS.only_if(slots > FEW_UAVS)
            | Flags::UAVS_IN_EVERY_STAGE.only_if(slots > 0 && is_early_stage)
            | Flags::RASTERIZER_ORDERED.only_if(uavs().any(|uav| is_ordered(uav.ty)))
            | Flags::RAW_BUFFERS.only_if(bindings.list.iter().any(|binding| is_raw(binding.kind)))
    }

    pub fn only_if(self, condition: bool) -> Flags {
        if condition { self } else { Flags::empty() }
    }
}

/// The offsets that must be small constants before shader model 6.7. A gather's need not be.
pub fn texel_offsets(op: DxOp, operands: &[Value]) -> &[Value] {
    use DxOp::*;
    match op {
        TextureLoad => &operands[5..8],
        Sample | SampleBias | SampleLevel | SampleGrad => &operands[6..9],
        SampleCmp | SampleCmpLevelZero | SampleCmpLevel | SampleCmpGrad | SampleCmpBias => &operands[6..9],
        _ => &[],
    }
}

pub fn barrier_needs_group(cx: &Context, op: DxOp, operands: &[Value]) -> bool {
    const DEVICE_FENCE: u32 = 2;
    let bits = |at: usize| cx.as_u32(operands[at]).unwrap_or(0);
    match op {
        DxOp::Barrier => bits(0) != DEVICE_FENCE,
        DxOp::BarrierByMemoryType if bits(0) != ALL_MEMORY && bits(0) & GROUP_MEMORY != 0 => true,
        DxOp::BarrierByMemoryType | DxOp::BarrierByMemoryHandle | DxOp::BarrierByNodeRecordHandle => {
            bits(1) & (GROUP_SYNC | GROUP_SCOPE) != 0
        }
        _ => false,
    }
}

/// The stages in which an operation with these operands may run.
pub fn stages_of(cx: &Context, op: DxOp, operands: &[Value]) -> Stages {
    let memory = || cx.as_u32(operands[0]).filter(|&memory| memory != ALL_MEMORY).unwrap_or(0);
    if barrier_reorders(cx, op, operands) {
        Stages::of(&[Stage::Library, Stage::RayGeneration])
    } else if op == DxOp::BarrierByMemoryType && memory() & NODE_MEMORY != 0 {
        Stages::of(&[Stage::Library, Stage::Node])
    } else if barrier_needs_group(cx, op, operands) {
        Stages::GROUPS.and(&[Stage::Library])
    } else {
        op.row().stages
    }
}

/// The least shader model of a library's function with this operation and these operands.
pub fn model_of(cx: &Context, op: DxOp, operands: &[Value], options: &Options) -> ShaderModel {
    let bits = |at: usize| cx.as_u32(operands[at]).unwrap_or(0);
    // Only such a barrier has an older form.
    let orders_memory =
        || bits(0) & !NODE_MEMORY != 0 && (bits(0) & GROUP_MEMORY != 0 || bits(1) & (GROUP_SCOPE | DEVICE_SCOPE) != 0);
    let has_old_form =
        || (bits(0) == ALL_MEMORY || bits(0) & NODE_MEMORY == 0) && (orders_memory() || bits(1) & GROUP_SYNC != 0);
    match op {
        _ if barrier_reorders(cx, op, operands) => ShaderModel(9),
        DxOp::BarrierByMemoryType if !has_old_form() => op.row().since,
        DxOp::AnnotateHandle if options.validator.0 == 6 => op.row().since,
        _ => op.since_when_linked(),
    }
}

fn barrier_reorders(cx: &Context, op: DxOp, operands: &[Value]) -> bool {
    matches!(op, DxOp::BarrierByMemoryType | DxOp::BarrierByMemoryHandle)
        && cx.as_u32(operands[1]).is_some_and(|semantics| semantics & REORDER_SCOPE != 0)
}
