//! Ray tracing, ray queries, hit objects, and the other operations that hand on a payload.

use hlslc_ir::Intrinsic::*;
use hlslc_ir::{Args, Builder, Intrinsic, Type, TypeData, Value};

use super::Lowering;
use crate::build::Build;
use crate::ops::DxOp;

/// The operation for an intrinsic; or the two for a query's candidate and committed hit.
fn ray_operation(intrinsic: Intrinsic) -> Option<&'static [DxOp]> {
    macro_rules! table {
        ($($intrinsic:ident => $($op:ident)/+,)*) => {
            match intrinsic {
                $($intrinsic => Some(&[$(DxOp::$op),+]),)*
                _ => None,
            }
        };
    }
    table! {
        TraceRay => TraceRay, ReportHit => ReportHit, CallShader => CallShader, DispatchMesh => DispatchMesh,
        IgnoreHit => IgnoreHit, AcceptHitAndEndSearch => AcceptHitAndEndSearch,
        DispatchRaysIndex => DispatchRaysIndex, DispatchRaysDimensions => DispatchRaysDimensions,
        WorldRayOrigin => WorldRayOrigin, WorldRayDirection => WorldRayDirection,
        ObjectRayOrigin => ObjectRayOrigin, ObjectRayDirection => ObjectRayDirection,
        ObjectToWorld => ObjectToWorld, WorldToObject => WorldToObject,
        RayTMin => RayTMin, RayTCurrent => RayTCurrent, RayFlags => RayFlags, HitKind => HitKind,
        InstanceIndex => InstanceIndex, InstanceId => InstanceID,
        GeometryIndex => GeometryIndex, PrimitiveIndex => PrimitiveIndex,

        ObjectMakeNop => HitObjectMakeNop, ObjectMakeMiss => HitObjectMakeMiss, ObjectTrace => HitObjectTraceRay,
        ObjectFromQuery => HitObjectFromRayQuery, ObjectFromQueryWithAttributes => HitObjectFromRayQueryWithAttrs,
        ObjectWithTableIndex => HitObjectSetTableIndex, ObjectRootConstant => HitObjectRootConstant,
        ObjectInvoke => HitObjectInvoke, ObjectAttributes => HitObjectAttributes,
        ObjectGetIsMiss => HitObjectIsMiss,
        ObjectGetIsHit => HitObjectIsHit,
        ObjectGetIsNop => HitObjectIsNop,
        ObjectGetRayFlags => HitObjectRayFlags,
        ObjectGetRayTMin => HitObjectRayTMin,
        ObjectGetRayTCurrent => HitObjectRayTCurrent,
        ObjectGetWorldRayOrigin => HitObjectWorldRayOrigin,
        ObjectGetWorldRayDirection => HitObjectWorldRayDirection,
        ObjectGetObjectRayOrigin => HitObjectObjectRayOrigin,
        ObjectGetObjectRayDirection => HitObjectObjectRayDirection,
        ObjectGetObjectToWorld => HitObjectObjectToWorld,
        ObjectGetWorldToObject => HitObjectWorldToObject,
        ObjectGetGeometryIndex => HitObjectGeometryIndex,
        ObjectGetInstanceIndex => HitObjectInstanceIndex,
        ObjectGetInstanceId => HitObjectInstanceId,
        ObjectGetPrimitiveIndex => HitObjectPrimitiveIndex,
        ObjectGetHitKind => HitObjectHitKind,
        ObjectGetTableIndex => HitObjectTableIndex,

        QueryTrace => QueryTraceRayInline, QueryProceed => QueryProceed, QueryAbort => QueryAbort,
        QueryCommitTriangle => QueryCommitNonOpaqueTriangleHit, QueryCommitProcedural => QueryCommitProceduralHit,
        QueryRayFlags => QueryRayFlags, QueryRayTMin => QueryRayTMin,
        QueryWorldRayOrigin => QueryWorldRayOrigin, QueryWorldRayDirection => QueryWorldRayDirection,
        QueryProceduralNonOpaque => QueryCandidateProceduralNonOpaque,
        QueryHitType => QueryCandidateType / QueryCommittedStatus,
        QueryRayT => QueryCandidateTriangleRayT / QueryCommittedRayT,
        QueryObjectToWorld => QueryCandidateObjectToWorld / QueryCommittedObjectToWorld,
        QueryWorldToObject => QueryCandidateWorldToObject / QueryCommittedWorldToObject,
        QueryFrontFace => QueryCandidateTriangleFrontFace / QueryCommittedTriangleFrontFace,
        QueryBarycentrics => QueryCandidateTriangleBarycentrics / QueryCommittedTriangleBarycentrics,
        QueryInstanceIndex => QueryCandidateInstanceIndex / QueryCommittedInstanceIndex,
        QueryInstanceId => QueryCandidateInstanceID / QueryCommittedInstanceID,
        QueryGeometryIndex => QueryCandidateGeometryIndex / QueryCommittedGeometryIndex,
        QueryPrimitiveIndex => QueryCandidatePrimitiveIndex / QueryCommittedPrimitiveIndex,
        QueryHitGroupOffset => QueryCandidateHitGroupOffset / QueryCommittedHitGroupOffset,
        QueryObjectRayOrigin => QueryCandidateObjectRayOrigin / QueryCommittedObjectRayOrigin,
        QueryObjectRayDirection => QueryCandidateObjectRayDirection / QueryCommittedObjectRayDirection,
    }
}

impl Lowering<'_, '_> {
    pub(super) fn ray(&mut self, b: &mut Builder, intrinsic: Intrinsic, ty: Type, args: &[Value]) -> Option<Value> {
        if let (ReorderThread, &[hit, hint, bits]) = (intrinsic, args) {
            let hit = if b.cx.is_undef(hit) { self.call(b, DxOp::HitObjectMakeNop, Type::VOID, &[]) } else { hit };
            let [hint, bits] = [hint, bits].map(|operand| if b.cx.is_undef(operand) { b.u32(0) } else { operand });
            return Some(self.call(b, DxOp::MaybeReorderThread, Type::VOID, &[hit, hint, bits]));
        }
        let (op, args) = match *ray_operation(intrinsic)? {
            [candidate, committed] => (if b.cx.is_zero(args[1]) { candidate } else { committed }, &args[..1]),
            ref one => (one[0], args),
        };
        let mut overload = if op.has_overload(Type::VOID) { Type::VOID } else { b.cx.types.scalar(ty) };
        let mut operands = Args::new();
        for &arg in args {
            match b.cx.types[b.type_of(arg)] {
                TypeData::Pointer(_) => {
                    overload = b.func.pointee_type(b.cx, arg)?;
                    if b.cx.types.as_struct(overload).is_none() {
                        self.error(b, "a payload or a set of attributes must be a struct");
                        return Some(b.cx.undef(ty));
                    }
                    operands.push(arg);
                }
                TypeData::Vector(..) => operands.extend(b.scalars(arg)),
                _ => operands.push(arg),
            }
        }
        let (rows, columns) = match b.cx.types[ty] {
            TypeData::Matrix { row, rows } => (Some(rows), b.cx.types.lanes(row)),
            TypeData::Vector(_, lanes) => (None, lanes),
            _ => return Some(self.call(b, op, overload, &operands)),
        };
        let mut scalars = Args::new();
        for at in 0..rows.unwrap_or(1) * columns {
            let mut operands = operands.clone();
            operands.extend(rows.map(|_| b.u32(at / columns)));
            operands.push(if op > DxOp::MaybeReorderThread { b.u32(at % columns) } else { b.i8(at % columns) });
            scalars.push(self.call(b, op, overload, &operands));
        }
        Some(b.assemble(ty, &mut scalars.into_iter()))
    }
}
