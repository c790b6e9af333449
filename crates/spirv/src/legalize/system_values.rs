//! The operations that read a built-in variable.

use hlslc_ir::{AddressSpace, Builder, Field, Global, Inst, Intrinsic, Op, Stage, Type, Value};
use smallvec::smallvec;
use spirv::BuiltIn;

use super::Legalizer;

const GROUPS: &[Stage] = &[Stage::Compute, Stage::Mesh, Stage::Amplification, Stage::Node];
const RAYS: &[Stage] =
    &[Stage::RayGeneration, Stage::Callable, Stage::Miss, Stage::Intersection, Stage::AnyHit, Stage::ClosestHit];
const WITH_RAY: &[Stage] = RAYS.split_at(2).1;
const WITH_OBJECT: &[Stage] = RAYS.split_at(3).1;
const WITH_HIT: &[Stage] = RAYS.split_at(4).1;

fn builtin_for(intrinsic: Intrinsic) -> Option<(BuiltIn, &'static [Stage])> {
    use Intrinsic::*;
    Some(match intrinsic {
        ThreadId => (BuiltIn::GlobalInvocationId, GROUPS),
        GroupId => (BuiltIn::WorkgroupId, GROUPS),
        ThreadIdInGroup => (BuiltIn::LocalInvocationId, GROUPS),
        FlattenedThreadIdInGroup => (BuiltIn::LocalInvocationIndex, GROUPS),
        RemainingRecursionLevels => (BuiltIn::RemainingRecursionLevelsAMDX, &[Stage::Node]),
        WaveLaneCount => (BuiltIn::SubgroupSize, Stage::ALL),
        WaveLaneIndex => (BuiltIn::SubgroupLocalInvocationId, Stage::ALL),
        IsHelperLane => (BuiltIn::HelperInvocation, Stage::ALL),
        OutputControlPointId => (BuiltIn::InvocationId, &[Stage::Hull]),
        DispatchRaysIndex => (BuiltIn::LaunchIdKHR, RAYS),
        DispatchRaysDimensions => (BuiltIn::LaunchSizeKHR, RAYS),
        WorldRayOrigin => (BuiltIn::WorldRayOriginKHR, WITH_RAY),
        WorldRayDirection => (BuiltIn::WorldRayDirectionKHR, WITH_RAY),
        RayTMin => (BuiltIn::RayTminKHR, WITH_RAY),
        RayTCurrent => (BuiltIn::RayTmaxKHR, WITH_RAY),
        RayFlags => (BuiltIn::IncomingRayFlagsKHR, WITH_RAY),
        ObjectRayOrigin => (BuiltIn::ObjectRayOriginKHR, WITH_OBJECT),
        ObjectRayDirection => (BuiltIn::ObjectRayDirectionKHR, WITH_OBJECT),
        ObjectToWorld => (BuiltIn::ObjectToWorldKHR, WITH_OBJECT),
        WorldToObject => (BuiltIn::WorldToObjectKHR, WITH_OBJECT),
        InstanceIndex => (BuiltIn::InstanceId, WITH_OBJECT),
        InstanceId => (BuiltIn::InstanceCustomIndexKHR, WITH_OBJECT),
        GeometryIndex => (BuiltIn::RayGeometryIndexKHR, WITH_OBJECT),
        PrimitiveIndex => (BuiltIn::PrimitiveId, WITH_OBJECT),
        HitKind => (BuiltIn::HitKindKHR, WITH_HIT),
        _ => return None,
    })
}

impl Legalizer<'_> {
    pub(super) fn system_value(&mut self, b: &mut Builder, intrinsic: Intrinsic, value: Value) -> Option<Value> {
        if intrinsic == Intrinsic::SetMeshOutputCounts && self.options.uses_nv_mesh_shaders() {
            return Some(self.store_builtin(b, BuiltIn::PrimitiveCountNV, b.func[value].args[1]));
        }
        let ((builtin, stages), stage) = (builtin_for(intrinsic)?, self.owner.stage);
        if stage != Stage::Library && !stages.contains(&stage) {
            self.diagnostics.error(b.loc, format!("a {} shader cannot read the built-in `{builtin:?}`", stage.name()));
        }
        let builtin = match builtin {
            BuiltIn::HelperInvocation if stage != Stage::Pixel => return Some(b.cx.bool(false)),
            // Until then an instruction asks.
            BuiltIn::HelperInvocation if self.options.version() < 6 => return None,
            BuiltIn::RayTmaxKHR if self.options.uses_nv_ray_tracing() && WITH_HIT.contains(&stage) => BuiltIn::HitTNV,
            _ => builtin,
        };
        let loaded = self.load_builtin(b, builtin);
        Some(match b.func[value].args.first() {
            Some(&axis) => b.extract_dynamic(loaded, axis),
            None if b.type_of(loaded) != b.type_of(value) => {
                b.intrinsic(Intrinsic::Transpose, b.type_of(value), &[loaded])
            }
            None => loaded,
        })
    }

    fn load_builtin(&mut self, b: &mut Builder, builtin: BuiltIn) -> Value {
        let global = self.interface.builtin_input(b.cx, self.owner, builtin, b.loc);
        let (address, ty) = (b.cx.global_address(global), b.cx.globals[global].field.ty);
        if self.owner.stage.is_ray_tracing() || builtin == BuiltIn::HelperInvocation {
            return b.load(ty, address);
        }
        self.invariants.iter().copied().find(|&load| b.func[load].args[0] == address).unwrap_or_else(|| {
            let load = b.func.add_inst(Inst::new(Op::Load, ty, smallvec![address], b.loc));
            self.invariants.push(load);
            load
        })
    }

    pub(super) fn store_builtin(&mut self, b: &mut Builder, builtin: BuiltIn, number: Value) -> Value {
        let output = Global::new(Field::unnamed(Type::I32), b.loc, AddressSpace::Output);
        let global = self.interface.builtin(b.cx, self.owner, builtin, output);
        let address = b.cx.global_address(global);
        b.store(address, number)
    }
}
