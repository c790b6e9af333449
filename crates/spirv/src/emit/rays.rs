//! Ray tracing stages and ray queries.

use hlslc_ir::{Inst, Intrinsic, Op, Stage, Type, Value};
use rustc_hash::FxHashMap;
use spirv::{Capability, Decoration, Op as Opcode, StorageClass};

use super::Emitter;
use super::places::Place;
use super::types::Stored;
use super::writer::{Id, Words};

/// `RAY_FLAG_SKIP_TRIANGLES` and `RAY_FLAG_SKIP_PROCEDURAL_PRIMITIVES`.
const CULLING_FLAGS: u32 = 0x300;

fn query_opcode(intrinsic: Intrinsic) -> Option<Opcode> {
    use Intrinsic::*;
    Some(match intrinsic {
        QueryTrace => Opcode::RayQueryInitializeKHR,
        QueryProceed => Opcode::RayQueryProceedKHR,
        QueryAbort => Opcode::RayQueryTerminateKHR,
        QueryCommitTriangle => Opcode::RayQueryConfirmIntersectionKHR,
        QueryCommitProcedural => Opcode::RayQueryGenerateIntersectionKHR,
        QueryRayFlags => Opcode::RayQueryGetRayFlagsKHR,
        QueryRayTMin => Opcode::RayQueryGetRayTMinKHR,
        QueryWorldRayOrigin => Opcode::RayQueryGetWorldRayOriginKHR,
        QueryWorldRayDirection => Opcode::RayQueryGetWorldRayDirectionKHR,
        QueryProceduralNonOpaque => Opcode::RayQueryGetIntersectionCandidateAABBOpaqueKHR,
        QueryHitType => Opcode::RayQueryGetIntersectionTypeKHR,
        QueryRayT => Opcode::RayQueryGetIntersectionTKHR,
        QueryObjectToWorld => Opcode::RayQueryGetIntersectionObjectToWorldKHR,
        QueryWorldToObject => Opcode::RayQueryGetIntersectionWorldToObjectKHR,
        QueryFrontFace => Opcode::RayQueryGetIntersectionFrontFaceKHR,
        QueryBarycentrics => Opcode::RayQueryGetIntersectionBarycentricsKHR,
        QueryInstanceIndex => Opcode::RayQueryGetIntersectionInstanceIdKHR,
        QueryInstanceId => Opcode::RayQueryGetIntersectionInstanceCustomIndexKHR,
        QueryGeometryIndex => Opcode::RayQueryGetIntersectionGeometryIndexKHR,
        QueryPrimitiveIndex => Opcode::RayQueryGetIntersectionPrimitiveIndexKHR,
        QueryHitGroupOffset => Opcode::RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR,
        QueryObjectRayOrigin => Opcode::RayQueryGetIntersectionObjectRayOriginKHR,
        QueryObjectRayDirection => Opcode::RayQueryGetIntersectionObjectRayDirectionKHR,
        _ => return None,
    })
}

fn carrier(op: Op) -> Option<StorageClass> {
    match op {
        Op::Intrinsic(Intrinsic::TraceRay) => Some(StorageClass::RayPayloadKHR),
        Op::Intrinsic(Intrinsic::CallShader) => Some(StorageClass::CallableDataKHR),
        _ => None,
    }
}

impl Emitter<'_> {
    /// The locals that can themselves be payloads, and so need no copying.
    pub fn find_carried(&self) -> FxHashMap<Value, StorageClass> {
        let carried = |value: Value| {
            let (class, payload) = (carrier(self.func[value].op)?, *self.func[value].args.last()?);
            matches!(self.func.inst(payload)?.op, Op::Alloca(_)).then_some((payload, class))
        };
        if self.stage.is_ray_tracing() {
            self.func.placed_insts().filter_map(carried).collect()
        } else {
            FxHashMap::default()
        }
    }

    /// Copies a value to the variable of its type that another stage will see.
    pub fn post(&mut self, source: &Place, class: StorageClass) -> Place {
        let ty = source.stored.ty;
        let variable = self.mailboxes.get(&(class, ty)).copied().unwrap_or_else(|| {
            let pointee = self.ty(ty);
            let variable = self.new_variable(class, pointee);
            self.mailboxes.insert((class, ty), variable);
            variable
        });
        if self.body.needs.variables.iter().any(|other| other.class == class && *other != variable)
            && matches!(class, StorageClass::HitAttributeKHR | StorageClass::TaskPayloadWorkgroupEXT)
        {
            self.error("Vulkan lets a shader hand on values of only one type");
        }
        self.body.needs.variables.insert(variable);
        let (mailbox, contents) = (Place::new(variable, Stored::value(ty)), self.load_from(source));
        self.store_to(&mailbox, contents);
        mailbox
    }

    pub fn ray_operation(&mut self, intrinsic: Intrinsic, inst: &Inst) -> Option<Id> {
        let is_nv = self.options.uses_nv_ray_tracing();
        Some(match intrinsic {
            Intrinsic::TraceRay => {
                self.require_stage(&[Stage::RayGeneration, Stage::ClosestHit, Stage::Miss], "`TraceRay`");
                let mut operands = Words::from_slice(&[self.scene(inst.args[0], inst.args[1])]);
                operands.extend(self.values(&inst.args[1..10]));
                self.call_with_payload(if is_nv { Opcode::TraceNV } else { Opcode::TraceRayKHR }, operands, inst)
            }
            Intrinsic::CallShader => {
                self.require_stage(
                    &[Stage::RayGeneration, Stage::ClosestHit, Stage::Miss, Stage::Callable],
                    "`CallShader`",
                );
                let operands = self.values(&inst.args[..1]);
                self.call_with_payload(
                    if is_nv { Opcode::ExecuteCallableNV } else { Opcode::ExecuteCallableKHR },
                    operands,
                    inst,
                )
            }
            Intrinsic::ReportHit => {
                self.require_stage(&[Stage::Intersection], "`ReportHit`");
                let attributes = self.place(inst.args[2], Type::VOID);
                self.post(&attributes, StorageClass::HitAttributeKHR);
                self.plain(Opcode::ReportIntersectionKHR, Type::BOOL, &inst.args[..2])
            }
            Intrinsic::IgnoreHit => self.end_hit([Opcode::IgnoreIntersectionKHR, Opcode::IgnoreIntersectionNV]),
            Intrinsic::AcceptHitAndEndSearch => self.end_hit([Opcode::TerminateRayKHR, Opcode::TerminateRayNV]),
            Intrinsic::QueryAllocate => 0,
            _ => self.query_operation(query_opcode(intrinsic)?, intrinsic, inst),
        })
    }

    fn scene(&mut self, handle: Value, flags: Value) -> Id {
        if self.cx.as_u32(flags).is_some_and(|flags| flags & CULLING_FLAGS != 0) {
            self.require(Capability::RayTraversalPrimitiveCullingKHR);
        }
        self.opaque_value(handle)
    }

    fn call_with_payload(&mut self, opcode: Opcode, mut operands: Words, inst: &Inst) -> Id {
        let class = carrier(inst.op).unwrap_or(StorageClass::RayPayloadKHR);
        let payload = self.place(inst.args[inst.args.len() - 1], Type::VOID);
        let copy = (payload.variable.class != class || !payload.indices.is_empty()).then(|| self.post(&payload, class));
        let mut sent = copy.as_ref().unwrap_or(&payload).variable.id;
        if self.options.uses_nv_ray_tracing() {
            // That extension names a payload by its location.
            let next = self.ray_locations.len() as u32;
            let location = *self.ray_locations.entry(sent).or_insert(next);
            if location == next {
                self.w.decorate(sent, Decoration::Location, &[location]);
            }
            sent = self.w.u32(location);
        }
        operands.push(sent);
        self.statement(opcode, &operands);
        copy.map_or(0, |copy| {
            let returned = self.load_from(&copy);
            self.store_to(&payload, returned)
        })
    }

    fn end_hit(&mut self, [khr, nv]: [Opcode; 2]) -> Id {
        self.require_stage(&[Stage::AnyHit], "ignoring or accepting a hit");
        if !self.options.uses_nv_ray_tracing() {
            return self.end_invocation(khr, &[]);
        }
        self.statement(nv, &[]);
        self.end_invocation(Opcode::Return, &[])
    }

    fn query_operation(&mut self, opcode: Opcode, intrinsic: Intrinsic, inst: &Inst) -> Id {
        let query = self.place(inst.args[0], Type::VOID);
        let mut operands = Words::from_slice(&[self.chain(&query)]);
        match intrinsic.operands().get(1) {
            Some(&"committed") => operands.push(self.w.u32((!self.cx.is_zero(inst.args[1])).into())),
            Some(&"scene") => {
                operands.push(self.scene(inst.args[1], inst.args[2]));
                operands.extend(self.values(&inst.args[2..]));
            }
            _ => operands.extend(self.values(&inst.args[1..])),
        }
        if inst.ty == Type::VOID {
            return self.statement(opcode, &operands);
        }
        let ty = self.ty(inst.ty);
        let (own_type, conversion) = match intrinsic {
            Intrinsic::QueryProceduralNonOpaque => (ty, Opcode::LogicalNot),
            Intrinsic::QueryObjectToWorld | Intrinsic::QueryWorldToObject => {
                let column = self.vector_type(Type::F32, 3);
                (self.w.ty(Opcode::TypeMatrix, &[column, 4]), Opcode::Transpose)
            }
            _ => return self.op(opcode, ty, &operands),
        };
        let answer = self.op(opcode, own_type, &operands);
        self.op(conversion, ty, &[answer])
    }
}
