//! Entry points: their execution modes, and the variables of their interfaces.

use hlslc_ir::{
    DenormMode, Domain, EntryPoint, GlobalId, Partitioning, Primitive, Stage, SystemValue, TessellatorOutput, Type,
};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use spirv::{Capability, Decoration, ExecutionMode as Mode, ExecutionModel, Op as Opcode, StorageClass};

use super::Emitter;
use super::features::NEVER;
use super::function::Needs;
use super::writer::{Id, Words, text};
use crate::interface::builtin_capability;

const AMD_TESTS: Option<&str> = Some("SPV_AMD_shader_early_and_late_fragment_tests");

/// The `[[vk::...]]` attributes of pixel shaders, and the extension that each needs.
const NAMED_MODES: &[(&str, Mode, Option<&str>)] = &[
    ("post_depth_coverage", Mode::PostDepthCoverage, None),
    ("depth_unchanged", Mode::DepthUnchanged, None),
    ("early_and_late_tests", Mode::EarlyAndLateFragmentTestsAMD, AMD_TESTS),
    ("stencil_ref_unchanged_front", Mode::StencilRefUnchangedFrontAMD, AMD_TESTS),
    ("stencil_ref_greater_equal_front", Mode::StencilRefGreaterFrontAMD, AMD_TESTS),
    ("stencil_ref_less_equal_front", Mode::StencilRefLessFrontAMD, AMD_TESTS),
    ("stencil_ref_unchanged_back", Mode::StencilRefUnchangedBackAMD, AMD_TESTS),
    ("stencil_ref_greater_equal_back", Mode::StencilRefGreaterBackAMD, AMD_TESTS),
    ("stencil_ref_less_equal_back", Mode::StencilRefLessBackAMD, AMD_TESTS),
];

/// The execution modes of one entry point, each once.
#[derive(Default)]
struct Modes(IndexSet<(bool, Words), FxBuildHasher>);

impl Modes {
    fn add(&mut self, mode: Mode, operands: &[u32]) {
        self.0.insert((false, [mode as u32].iter().chain(operands).copied().collect()));
    }
}

impl<'a> Emitter<'a> {
    /// The entry point that the current function belongs to.
    pub fn entry(&self) -> Option<&'a EntryPoint> {
        self.input.interface.entry_of[self.structure.function].map(|index| &self.input.module.entry_points[index])
    }

    pub fn describe_stage_variable(&mut self, global: GlobalId, id: Id) {
        if self.has_16bit_scalars(self.cx.globals[global].field.ty) {
            self.require(Capability::StorageInputOutput16);
        }
        let Some(variable) = &self.input.interface.variables[global] else {
            if self.mesh_payload_class(global).is_some() {
                self.w.decorate(id, Decoration::PerTaskNV, &[]);
            } else {
                self.error("this stage variable has neither a valid semantic nor a place of its own");
            }
            return;
        };
        if let Some(builtin) = variable.builtin {
            self.w.decorate(id, Decoration::BuiltIn, &[builtin as u32]);
            builtin_capability(builtin, self.stage, self.options)
                .into_iter()
                .for_each(|capability| self.require(capability));
        }
        for &(decoration, operand) in &variable.decorations {
            match decoration {
                Decoration::Sample => self.require(Capability::SampleRateShading),
                Decoration::PerVertexKHR => self.require(Capability::FragmentBarycentricKHR),
                Decoration::Stream => self.require(Capability::GeometryStreams),
                Decoration::Volatile if self.has_memory_model => continue,
                _ => {}
            }
            self.w.decorate(id, decoration, operand.as_slice());
        }
        self.inline_decorations(id, &variable.inline_decorations);
        if self.options.reflect && !variable.semantic.is_empty() {
            self.decorate_string(id, Decoration::UserSemantic, &variable.semantic);
        }
    }

    pub fn entry_point(&mut self, entry: &EntryPoint) {
        let Some(structure) = self.input.functions.iter().find(|it| it.function == entry.function) else { return };
        (self.structure, self.stage, self.loc) = (structure, entry.stage, entry.loc);
        let Some(model) = self.execution_model(entry.stage) else { return };
        self.body.needs = Needs::default();
        let (mut reached, mut next) = (vec![entry.function], 0);
        while let Some(&function) = reached.get(next) {
            let (own, all) = (&self.needs[function], &mut self.body.needs);
            all.variables.extend(&own.variables);
            all.derivatives |= own.derivatives;
            all.quads |= own.quads;
            all.interlock |= own.interlock;
            all.modes.extend_from_slice(&own.modes);
            let new: Vec<_> = own.callees.iter().filter(|callee| !reached.contains(callee)).collect();
            reached.extend(new);
            next += 1;
        }
        entry.node.iter().for_each(|node| self.describe_node(node));
        for &global in &self.input.interface.declared[entry.function] {
            self.global(global);
        }
        for resource in
            self.cx.resources.keys().filter(|_| self.options.preserve_bindings || self.options.preserve_interface)
        {
            let variable = self.preserve(resource);
            self.body.needs.variables.insert(variable);
        }
        let variables = &self.body.needs.variables;
        if variables.iter().filter(|variable| variable.class == StorageClass::PushConstant).count() > 1 {
            self.error("an entry point can use only one block of push constants");
        }
        let lists_all = self.options.version() >= 4;
        let listed = self
            .body
            .needs
            .variables
            .iter()
            .filter(|it| lists_all || matches!(it.class, StorageClass::Input | StorageClass::Output));
        let listed: Vec<_> = listed.map(|variable| variable.id).collect();
        let renamed = self.options.entry_point_name.as_deref().filter(|_| self.input.module.entry_points.len() == 1);
        let id = self.function_ids[entry.function];
        self.w
            .entry_points
            .push(Opcode::EntryPoint, &[&[model as u32, id], &text(renamed.unwrap_or(&entry.name)), &listed]);
        let mut modes = self.modes(entry).0;
        modes.extend(std::mem::take(&mut self.body.needs.modes));
        for (by_id, operands) in modes {
            self.w.modes.push(if by_id { Opcode::ExecutionModeId } else { Opcode::ExecutionMode }, &[&[id], &operands]);
        }
    }

    fn execution_model(&mut self, stage: Stage) -> Option<ExecutionModel> {
        let rays =
            if self.options.uses_nv_ray_tracing() { Capability::RayTracingNV } else { Capability::RayTracingKHR };
        let is_nv = self.options.uses_nv_mesh_shaders();
        let (model, capability) = match stage {
            Stage::Vertex => (ExecutionModel::Vertex, Capability::Shader),
            Stage::Pixel => (ExecutionModel::Fragment, Capability::Shader),
            Stage::Compute | Stage::Node => (ExecutionModel::GLCompute, Capability::Shader),
            Stage::Geometry => (ExecutionModel::Geometry, Capability::Geometry),
            Stage::Hull => (ExecutionModel::TessellationControl, Capability::Tessellation),
            Stage::Domain => (ExecutionModel::TessellationEvaluation, Capability::Tessellation),
            Stage::Mesh if is_nv => (ExecutionModel::MeshNV, Capability::MeshShadingNV),
            Stage::Amplification if is_nv => (ExecutionModel::TaskNV, Capability::MeshShadingNV),
            Stage::Mesh => (ExecutionModel::MeshEXT, Capability::MeshShadingEXT),
            Stage::Amplification => (ExecutionModel::TaskEXT, Capability::MeshShadingEXT),
            Stage::RayGeneration => (ExecutionModel::RayGenerationKHR, rays),
            Stage::Intersection => (ExecutionModel::IntersectionKHR, rays),
            Stage::AnyHit => (ExecutionModel::AnyHitKHR, rays),
            Stage::ClosestHit => (ExecutionModel::ClosestHitKHR, rays),
            Stage::Miss => (ExecutionModel::MissKHR, rays),
            Stage::Callable => (ExecutionModel::CallableKHR, rays),
            Stage::Library => {
                self.error(format!("{} shaders are not supported in SPIR-V", stage.name()));
                return None;
            }
        };
        self.require(capability);
        Some(model)
    }

    fn modes(&mut self, entry: &EntryPoint) -> Modes {
        let mut modes = Modes::default();
        if entry.stage.has_thread_groups() {
            let threads = entry.threads.unwrap_or([1; 3]);
            modes.add(Mode::LocalSize, &threads);
            // Without a mode, a quad is four threads in a row.
            let is_nv =
                matches!(entry.stage, Stage::Mesh | Stage::Amplification) && self.options.uses_nv_mesh_shaders();
            let has_square_quads =
                self.body.needs.quads && threads[..2].iter().all(|side| side.is_multiple_of(2)) && !is_nv;
            if self.body.needs.derivatives || has_square_quads {
                self.derivative_groups(threads, &mut modes);
            }
        }
        if entry.stage == Stage::Pixel {
            self.pixel_modes(entry, &mut modes);
        }
        primitive_modes(entry, &mut modes);
        if entry.wave_ops_include_helper_lanes && entry.stage == Stage::Pixel {
            self.require(Capability::QuadControlKHR);
            modes.add(Mode::RequireFullQuadsKHR, &[]);
        }
        if self.options.maximal_reconvergence || entry.wave_ops_include_helper_lanes {
            self.require_extension("SPV_KHR_maximal_reconvergence", NEVER);
            modes.add(Mode::MaximallyReconvergesKHR, &[]);
        }
        self.float_modes(&mut modes);
        modes
    }

    fn derivative_groups(&mut self, threads: [u32; 3], modes: &mut Modes) {
        let (mode, capability) = match threads {
            [x, 1, 1] if x % 4 == 0 => (Mode::DerivativeGroupLinearKHR, Capability::ComputeDerivativeGroupLinearKHR),
            [x, y, _] if x % 2 == 0 && y % 2 == 0 => {
                (Mode::DerivativeGroupQuadsKHR, Capability::ComputeDerivativeGroupQuadsKHR)
            }
            _ => {
                self.error("derivatives need a thread group that is a row of quads, or has an even width and height");
                return;
            }
        };
        let [nv, khr] = ["SPV_NV_compute_shader_derivatives", "SPV_KHR_compute_shader_derivatives"];
        self.require_extension(
            if self.options.names_extension(nv) && !self.options.names_extension(khr) { nv } else { khr },
            NEVER,
        );
        self.require(capability);
        modes.add(mode, &[]);
    }

    fn pixel_modes(&mut self, entry: &EntryPoint, modes: &mut Modes) {
        modes.add(Mode::OriginUpperLeft, &[]);
        let has = |value| entry.variables.iter().any(|variable| variable.system_value == Some(value));
        let (greater, less) = (has(SystemValue::DepthGreaterEqual), has(SystemValue::DepthLessEqual));
        let rows = [
            (entry.early_depth_stencil, Mode::EarlyFragmentTests),
            (has(SystemValue::Depth) || greater || less, Mode::DepthReplacing),
            (greater, Mode::DepthGreater),
            (less, Mode::DepthLess),
            (has(SystemValue::StencilRef), Mode::StencilRefReplacingEXT),
        ];
        rows.into_iter().filter(|row| row.0).for_each(|row| modes.add(row.1, &[]));
        for &(name, mode, extension) in
            NAMED_MODES.iter().filter(|row| entry.vulkan_modes.iter().any(|name| &**name == row.0))
        {
            extension.into_iter().for_each(|extension| self.require_extension(extension, NEVER));
            if mode == Mode::PostDepthCoverage {
                self.require(Capability::SampleMaskPostDepthCoverage);
            } else if name.starts_with("stencil") {
                self.require(Capability::StencilExportEXT);
            }
            modes.add(mode, &[]);
        }
        if self.body.needs.interlock {
            let (mode, capability) = if has(SystemValue::SampleIndex) {
                (Mode::SampleInterlockOrderedEXT, Capability::FragmentShaderSampleInterlockEXT)
            } else if has(SystemValue::ShadingRate) {
                (Mode::ShadingRateInterlockOrderedEXT, Capability::FragmentShaderShadingRateInterlockEXT)
            } else {
                (Mode::PixelInterlockOrderedEXT, Capability::FragmentShaderPixelInterlockEXT)
            };
            self.require(capability);
            modes.add(mode, &[]);
        }
    }

    fn float_modes(&mut self, modes: &mut Modes) {
        for ty in [Type::F16, Type::F32, Type::F64] {
            if self.cx.target.ieee_strict && self.value_types[ty.index()] != 0 {
                self.require(Capability::SignedZeroInfNanPreserve);
                modes.add(Mode::SignedZeroInfNanPreserve, &[self.cx.types.bits(ty)]);
            }
        }
        let (mode, capability) = match self.cx.target.denorm {
            Some(DenormMode::Preserve) => (Mode::DenormPreserve, Capability::DenormPreserve),
            Some(DenormMode::FlushToZero) => (Mode::DenormFlushToZero, Capability::DenormFlushToZero),
            Some(DenormMode::Any) | None => return,
        };
        self.require(capability);
        modes.add(mode, &[32]);
    }
}

/// The modes of the stages that take or make primitives.
fn primitive_modes(entry: &EntryPoint, modes: &mut Modes) {
    if let Some(geometry) = &entry.geometry {
        let inputs = [
            Mode::InputPoints,
            Mode::InputLines,
            Mode::Triangles,
            Mode::InputLinesAdjacency,
            Mode::InputTrianglesAdjacency,
        ];
        modes.add(Mode::OutputVertices, &[geometry.max_vertices]);
        modes.add(Mode::Invocations, &[geometry.instances.max(1)]);
        modes.add(inputs[geometry.input as usize], &[]);
        let output = match geometry.streams.first() {
            Some(Primitive::Line) => Mode::OutputLineStrip,
            Some(Primitive::Triangle) => Mode::OutputTriangleStrip,
            _ => Mode::OutputPoints,
        };
        modes.add(output, &[]);
    }
    if let Some(tessellation) = &entry.tessellation {
        let domain = match tessellation.domain {
            Domain::Isoline => Mode::Isolines,
            Domain::Triangle => Mode::Triangles,
            Domain::Quad => Mode::Quads,
        };
        modes.add(domain, &[]);
    }
    if let Some(hull) = entry.hull() {
        let spacing = match hull.partitioning {
            Partitioning::Integer | Partitioning::Pow2 => Mode::SpacingEqual,
            Partitioning::FractionalOdd => Mode::SpacingFractionalOdd,
            Partitioning::FractionalEven => Mode::SpacingFractionalEven,
        };
        modes.add(spacing, &[]);
        match hull.output {
            TessellatorOutput::Point => modes.add(Mode::PointMode, &[]),
            TessellatorOutput::Line => {}
            TessellatorOutput::TriangleCw => modes.add(Mode::VertexOrderCw, &[]),
            TessellatorOutput::TriangleCcw => modes.add(Mode::VertexOrderCcw, &[]),
        }
        modes.add(Mode::OutputVertices, &[hull.output_control_points.max(1)]);
    }
    if let Some(mesh) = &entry.mesh {
        let output = match mesh.topology {
            Primitive::Point => Mode::OutputPoints,
            Primitive::Line => Mode::OutputLinesEXT,
            _ => Mode::OutputTrianglesEXT,
        };
        modes.add(output, &[]);
        modes.add(Mode::OutputVertices, &[mesh.max_vertices.max(1)]);
        modes.add(Mode::OutputPrimitivesEXT, &[mesh.max_primitives.max(1)]);
    }
}
