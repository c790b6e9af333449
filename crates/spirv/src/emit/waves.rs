//! What the threads of a wave or a group do together.

use hlslc_ir::barrier::{DEVICE_SCOPE, GROUP_MEMORY, GROUP_SYNC, NODE_MEMORY, UAV_MEMORY};
use hlslc_ir::{Inst, Intrinsic, Stage, Type};
use spirv::{Capability, GroupOperation, MemorySemantics as Semantics, Op as Opcode, Scope};

use super::Emitter;
use super::writer::{Id, Words};

const DEVICE_MEMORY: Semantics = Semantics::UNIFORM_MEMORY.union(Semantics::IMAGE_MEMORY);

/// The instructions for integers, and for floats or booleans, and which lanes they combine.
fn reduction(intrinsic: Intrinsic) -> Option<([Opcode; 2], GroupOperation)> {
    use Intrinsic::*;
    let opcodes = match intrinsic {
        WaveSum | WaveUSum | WavePrefixSum | WavePrefixUSum | WaveMultiPrefixSum | WaveMultiPrefixUSum => {
            [Opcode::GroupNonUniformIAdd, Opcode::GroupNonUniformFAdd]
        }
        WaveProduct
        | WaveUProduct
        | WavePrefixProduct
        | WavePrefixUProduct
        | WaveMultiPrefixProduct
        | WaveMultiPrefixUProduct => [Opcode::GroupNonUniformIMul, Opcode::GroupNonUniformFMul],
        WaveMin => [Opcode::GroupNonUniformSMin, Opcode::GroupNonUniformFMin],
        WaveMax => [Opcode::GroupNonUniformSMax, Opcode::GroupNonUniformFMax],
        WaveUMin => [Opcode::GroupNonUniformUMin, Opcode::GroupNonUniformLogicalAnd],
        WaveUMax => [Opcode::GroupNonUniformUMax, Opcode::GroupNonUniformLogicalOr],
        WaveAnd | WaveMultiPrefixAnd => [Opcode::GroupNonUniformBitwiseAnd, Opcode::GroupNonUniformLogicalAnd],
        WaveOr | WaveMultiPrefixOr => [Opcode::GroupNonUniformBitwiseOr, Opcode::GroupNonUniformLogicalOr],
        WaveXor | WaveMultiPrefixXor => [Opcode::GroupNonUniformBitwiseXor, Opcode::GroupNonUniformLogicalXor],
        _ => return None,
    };
    let operation = match intrinsic {
        _ if intrinsic >= WaveMultiPrefixSum => GroupOperation::PartitionedExclusiveScanEXT,
        _ if intrinsic >= WavePrefixSum => GroupOperation::ExclusiveScan,
        _ => GroupOperation::Reduce,
    };
    Some((opcodes, operation))
}

impl Emitter<'_> {
    pub fn wave_operation(&mut self, intrinsic: Intrinsic, inst: &Inst) -> Option<Id> {
        use Intrinsic::*;
        if !intrinsic.is_wave_operation() {
            return self.barrier_operation(intrinsic, inst);
        }
        let (ty, mut operands) = (self.ty(inst.ty), self.values(&inst.args));
        if intrinsic == WaveMatch {
            self.require(Capability::GroupNonUniformPartitionedEXT);
            return Some(self.op(Opcode::GroupNonUniformPartitionEXT, ty, &operands));
        }
        let subgroup = self.scope(Scope::Subgroup);
        let (opcode, capability) = match intrinsic {
            WaveIsFirstLane => (Opcode::GroupNonUniformElect, Capability::GroupNonUniform),
            WaveAny => (Opcode::GroupNonUniformAny, Capability::GroupNonUniformVote),
            WaveAll => (Opcode::GroupNonUniformAll, Capability::GroupNonUniformVote),
            WaveAllEqual => (Opcode::GroupNonUniformAllEqual, Capability::GroupNonUniformVote),
            WaveBallot => (Opcode::GroupNonUniformBallot, Capability::GroupNonUniformBallot),
            WaveReadLane => (Opcode::GroupNonUniformShuffle, Capability::GroupNonUniformShuffle),
            WaveReadFirstLane => (Opcode::GroupNonUniformBroadcastFirst, Capability::GroupNonUniformBallot),
            WaveCountBits | WavePrefixCountBits => {
                let mask = self.vector_type(Type::I32, 4);
                let ballot = self.op(Opcode::GroupNonUniformBallot, mask, &[subgroup, operands[0]]);
                let operation =
                    if intrinsic == WaveCountBits { GroupOperation::Reduce } else { GroupOperation::ExclusiveScan };
                operands = Words::from_slice(&[operation as u32, ballot]);
                (Opcode::GroupNonUniformBallotBitCount, Capability::GroupNonUniformBallot)
            }
            QuadReadLane if !inst.args[1].is_const() && self.options.version() < 5 => {
                return Some(self.error("before SPIR-V 1.5 the lane of a quad must be a constant"));
            }
            QuadReadLane => (Opcode::GroupNonUniformQuadBroadcast, Capability::GroupNonUniformQuad),
            QuadReadAcrossX | QuadReadAcrossY | QuadReadAcrossDiagonal => {
                operands.push(self.w.u32(intrinsic as u32 - QuadReadAcrossX as u32));
                (Opcode::GroupNonUniformQuadSwap, Capability::GroupNonUniformQuad)
            }
            _ => {
                let (opcodes, operation) = reduction(intrinsic)?;
                operands.insert(0, operation as u32);
                let is_integer = !self.cx.types.is_float(inst.ty) && self.cx.types.bits(inst.ty) > 1;
                let is_partitioned = operation == GroupOperation::PartitionedExclusiveScanEXT;
                let capability = if is_partitioned {
                    Capability::GroupNonUniformPartitionedEXT
                } else {
                    Capability::GroupNonUniformArithmetic
                };
                (opcodes[usize::from(!is_integer)], capability)
            }
        };
        self.require(capability);
        self.body.needs.quads |= capability == Capability::GroupNonUniformQuad;
        operands.insert(0, subgroup);
        Some(self.op(opcode, ty, &operands))
    }

    fn barrier_operation(&mut self, intrinsic: Intrinsic, inst: &Inst) -> Option<Id> {
        use Intrinsic::*;
        let (scope, memory) = match intrinsic {
            AllMemoryBarrier | AllMemoryBarrierSync => (Scope::Device, DEVICE_MEMORY | Semantics::WORKGROUP_MEMORY),
            DeviceMemoryBarrier | DeviceMemoryBarrierSync => (Scope::Device, DEVICE_MEMORY),
            GroupMemoryBarrier | GroupMemoryBarrierSync => (Scope::Workgroup, Semantics::WORKGROUP_MEMORY),
            BarrierByMemoryType | BarrierByHandle | NodeBarrier => return Some(self.flagged_barrier(intrinsic, inst)),
            _ => return None,
        };
        let syncs = matches!(intrinsic, AllMemoryBarrierSync | DeviceMemoryBarrierSync | GroupMemoryBarrierSync);
        Some(self.barrier(syncs, scope, memory))
    }

    fn flagged_barrier(&mut self, intrinsic: Intrinsic, inst: &Inst) -> Id {
        let kinds =
            if intrinsic != Intrinsic::BarrierByMemoryType { Some(UAV_MEMORY) } else { self.cx.as_u32(inst.args[0]) };
        let Some((kinds, flags)) = kinds.zip(self.cx.as_u32(inst.args[1])) else {
            return self.error("a barrier's flags must be constants");
        };
        let mut memory = Semantics::empty();
        memory.set(DEVICE_MEMORY, kinds & (UAV_MEMORY | NODE_MEMORY) != 0);
        memory.set(Semantics::WORKGROUP_MEMORY, kinds & GROUP_MEMORY != 0);
        let is_wide = flags & DEVICE_SCOPE != 0 || !self.stage.has_thread_groups();
        self.barrier(flags & GROUP_SYNC != 0, if is_wide { Scope::Device } else { Scope::Workgroup }, memory)
    }

    pub fn barrier(&mut self, syncs: bool, mut scope: Scope, mut memory: Semantics) -> Id {
        if self.stage == Stage::Hull && scope == Scope::Workgroup {
            // A patch's invocations share their outputs, which only Vulkan's memory model has a name for.
            let has_model = self.has_memory_model;
            (scope, memory) =
                if has_model { (scope, Semantics::OUTPUT_MEMORY) } else { (Scope::Invocation, Semantics::empty()) };
        } else if syncs || scope == Scope::Workgroup {
            self.require_stage(&[Stage::Compute, Stage::Mesh, Stage::Amplification], "a barrier for a thread group");
        }
        if !memory.is_empty() {
            memory |= Semantics::ACQUIRE_RELEASE;
            memory.set(Semantics::MAKE_AVAILABLE | Semantics::MAKE_VISIBLE, self.has_memory_model);
        }
        if syncs {
            let operands = [self.scope(Scope::Workgroup), self.scope(scope), self.w.u32(memory.bits())];
            self.statement(Opcode::ControlBarrier, &operands);
        } else if !memory.is_empty() {
            let operands = [self.scope(scope), self.w.u32(memory.bits())];
            self.statement(Opcode::MemoryBarrier, &operands);
        }
        0
    }
}
