//! The operations of pixel, geometry and mesh shaders, and Vulkan's own.

use hlslc_ir::{AddressSpace, Field, GlobalId, Inst, Intrinsic, Op, Stage, Type};
use spirv::{Capability, Decoration, GlslStd450Op as Glsl, MemorySemantics, Op as Opcode, Scope, StorageClass};

use super::Emitter;
use super::features::NEVER;
use super::places::Place;
use super::types::Stored;
use super::writer::Id;

impl Emitter<'_> {
    pub fn use_derivatives(&mut self, what: &str) {
        self.require_stage(&[Stage::Pixel, Stage::Compute, Stage::Mesh, Stage::Amplification], what);
        self.body.needs.derivatives = true;
    }

    pub fn stage_operation(&mut self, intrinsic: Intrinsic, inst: &Inst) -> Option<Id> {
        use Intrinsic::*;
        Some(match intrinsic {
            Ddx => self.derivative(Opcode::DPdx, inst),
            Ddy => self.derivative(Opcode::DPdy, inst),
            Fwidth => self.derivative(Opcode::Fwidth, inst),
            DdxCoarse => self.derivative(Opcode::DPdxCoarse, inst),
            DdyCoarse => self.derivative(Opcode::DPdyCoarse, inst),
            DdxFine => self.derivative(Opcode::DPdxFine, inst),
            DdyFine => self.derivative(Opcode::DPdyFine, inst),
            EvaluateCentroid => self.interpolate(Glsl::InterpolateAtCentroid, inst),
            EvaluateAtSample => self.interpolate(Glsl::InterpolateAtSample, inst),
            EvaluateSnapped => self.interpolate(Glsl::InterpolateAtOffset, inst),
            Discard => {
                self.require_stage(&[Stage::Pixel], "`discard`");
                if !self.options.demotes() {
                    return Some(self.end_invocation(Opcode::Kill, &[]));
                }
                self.require(Capability::DemoteToHelperInvocation);
                self.statement(Opcode::DemoteToHelperInvocation, &[])
            }
            IsHelperLane => {
                self.features.add_extension("SPV_EXT_demote_to_helper_invocation");
                self.require(Capability::DemoteToHelperInvocation);
                self.plain(Opcode::IsHelperInvocationEXT, inst.ty, &[])
            }
            EmitVertex => self.emit_to_stream([Opcode::EmitVertex, Opcode::EmitStreamVertex], inst),
            EndPrimitive => self.emit_to_stream([Opcode::EndPrimitive, Opcode::EndStreamPrimitive], inst),
            SetMeshOutputCounts => {
                self.require_stage(&[Stage::Mesh], "`SetMeshOutputCounts`");
                let counts = self.values(&inst.args);
                self.statement(Opcode::SetMeshOutputsEXT, &counts)
            }
            DispatchMesh => self.dispatch_mesh(inst),
            ReadClock => {
                self.require(Capability::ShaderClockKHR);
                self.plain(Opcode::ReadClockKHR, inst.ty, &inst.args)
            }
            Printf => {
                const DEBUG_PRINTF: u32 = 1;
                self.require_extension("SPV_KHR_non_semantic_info", 6);
                let (void, mut operands) = (self.ty(Type::VOID), self.values(&inst.args));
                operands.insert_from_slice(0, &[self.w.import("NonSemantic.DebugPrintf"), DEBUG_PRINTF]);
                self.op(Opcode::ExtInst, void, &operands)
            }
            _ => return None,
        })
    }

    pub fn end_invocation(&mut self, opcode: Opcode, operands: &[Id]) -> Id {
        self.body.has_ended = true;
        self.statement(opcode, operands)
    }

    fn derivative(&mut self, opcode: Opcode, inst: &Inst) -> Id {
        self.use_derivatives("a derivative");
        if !matches!(opcode, Opcode::DPdx | Opcode::DPdy | Opcode::Fwidth) {
            self.require(Capability::DerivativeControl);
        }
        self.plain(opcode, inst.ty, &inst.args)
    }

    fn interpolate(&mut self, function: Glsl, inst: &Inst) -> Id {
        self.require_stage(&[Stage::Pixel], "evaluating an attribute");
        if self.cx.types.bits(inst.ty) != 32 {
            return self.error("Vulkan can only evaluate 32-bit inputs");
        }
        self.require(Capability::InterpolationFunction);
        let (ty, input, mut operands) =
            (self.ty(inst.ty), self.place(inst.args[0], inst.ty), self.values(&inst.args[1..]));
        operands.insert(0, self.chain(&input));
        self.glsl(function, ty, &operands)
    }

    fn emit_to_stream(&mut self, [only, chosen]: [Opcode; 2], inst: &Inst) -> Id {
        self.require_stage(&[Stage::Geometry], "a stream");
        let has_streams = self.entry().and_then(|entry| entry.geometry.as_ref()).is_some_and(|it| it.streams.len() > 1);
        if !has_streams {
            return self.statement(only, &[]);
        }
        self.require(Capability::GeometryStreams);
        let stream = self.values(&inst.args);
        self.statement(chosen, &stream)
    }

    /// The class of a global that an amplification shader hands to a mesh shader.
    pub fn mesh_payload_class(&self, global: GlobalId) -> Option<StorageClass> {
        let is_nv = || self.options.uses_nv_mesh_shaders();
        match self.stage {
            Stage::Mesh if self.entry()?.mesh.as_ref()?.payload == Some(global) => {
                Some(if is_nv() { StorageClass::Input } else { StorageClass::TaskPayloadWorkgroupEXT })
            }
            Stage::Amplification if !is_nv() && self.cx.globals[global].space == AddressSpace::GroupShared => {
                let is_sent = self.body.payload.is_some_and(|payload| self.cx.as_global(payload) == Some(global));
                is_sent.then_some(StorageClass::TaskPayloadWorkgroupEXT)
            }
            _ => None,
        }
    }

    /// The address that `DispatchMesh` is given, if it is always the same.
    pub fn find_payload(&self) -> Option<hlslc_ir::Value> {
        let insts = self.func.placed_insts().map(|value| &self.func[value]);
        let dispatches = insts.filter(|inst| inst.op == Op::Intrinsic(Intrinsic::DispatchMesh));
        let mut payloads = (self.stage == Stage::Amplification).then_some(dispatches)?.map(|inst| inst.args[3]);
        payloads.next().filter(|&first| payloads.all(|other| other == first))
    }

    fn dispatch_mesh(&mut self, inst: &Inst) -> Id {
        self.require_stage(&[Stage::Amplification], "`DispatchMesh`");
        let (mut operands, payload) = (self.values(&inst.args[..3]), self.place(inst.args[3], Type::VOID));
        self.barrier(true, Scope::Workgroup, MemorySemantics::WORKGROUP_MEMORY);
        if self.options.uses_nv_mesh_shaders() {
            let stored = Stored::in_buffer(&Field::unnamed(payload.stored.ty), self.options.layout.storage_rules());
            let pointee = self.stored_type(stored);
            let (variable, contents) = (self.new_variable(StorageClass::Output, pointee), self.load_from(&payload));
            self.require_extension("SPV_NV_mesh_shader", NEVER);
            self.w.decorate(variable.id, Decoration::PerTaskNV, &[]);
            self.store_to(&Place::new(variable, stored), contents);
            return self.end_invocation(Opcode::Return, &[]);
        }
        let class = StorageClass::TaskPayloadWorkgroupEXT;
        operands.push(if payload.variable.class == class {
            payload.variable.id
        } else {
            self.post(&payload, class).variable.id
        });
        self.end_invocation(Opcode::EmitMeshTasksEXT, &operands)
    }
}
