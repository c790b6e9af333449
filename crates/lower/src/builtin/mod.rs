//! Intrinsic functions and methods. Most rows of their tables name an IR intrinsic; the others are spelt out here.

mod arithmetic;
mod atomic;
mod buffer;
mod matrix;
mod tessellation;

use hlslc_ir::{self as ir, Intrinsic, Terminator, TypeData, Value};
use hlslc_sema::builtins::{Lowering, Pattern, Special};
use hlslc_sema::tree::{BuiltinCall, Expr, ExprKind};
use hlslc_sema::types::Type;
use hlslc_source::Loc;
use smallvec::SmallVec;

use crate::body::Body;
use crate::body::place::Place;

/// A call with its object and its inputs evaluated.
pub(crate) struct Call<'e> {
    pub written: &'e BuiltinCall<'e>,
    pub object: Value,
    /// One for each argument; undefined for an output.
    pub inputs: SmallVec<[Value; 8]>,
    pub result: Type,
    pub loc: Loc,
}

impl<'e> Call<'e> {
    fn position(&self, name: &str) -> Option<usize> {
        let index = self.written.builtin.params.iter().position(|param| param.name == name)?;
        (!matches!(self.written.args[index].kind, ExprKind::Absent)).then_some(index)
    }

    /// The argument for the parameter of this name, if it was given.
    fn arg(&self, name: &str) -> Option<&'e Expr<'e>> {
        self.position(name).map(|index| &self.written.args[index])
    }

    fn input(&self, name: &str) -> Option<Value> {
        self.position(name).map(|index| self.inputs[index])
    }

    fn arg_type(&self, index: usize) -> Type {
        self.written.args[index].ty
    }
}

impl Body<'_, '_, '_> {
    pub fn builtin(&mut self, written: &BuiltinCall, expr: &Expr) -> Value {
        // A hit object is a value, so changing it assigns a new one.
        if written.builtin.lowering == Lowering::Named(Intrinsic::ObjectWithTableIndex) {
            let (place, index) = (self.place(&written.object), self.value(&written.args[0]));
            let before = self.read(&place);
            self.b.loc = expr.loc;
            let after = self.b.math(Intrinsic::ObjectWithTableIndex, &[before, index]);
            self.write(&place, after);
            return after;
        }
        let object = match self.unit.is_ray_query(written.object.ty) {
            true => {
                let query = self.place(&written.object);
                self.address_of(&query)
            }
            false => self.value(&written.object),
        };
        let is_output = |index: usize| match written.builtin.params.get(index) {
            Some(param) => matches!(param.pattern, Pattern::Out(_) | Pattern::InOut(_)) || param.name == "payload",
            None => written.builtin.lowering == Lowering::Special(Special::Dimensions) && index > 0,
        };
        let (count, backwards) = (written.args.len(), self.evaluates_backwards());
        let mut inputs = SmallVec::from_elem(self.b.cx.undef(ir::Type::I32), count);
        for index in
            (0..count).map(|step| if backwards { count - 1 - step } else { step }).filter(|&index| !is_output(index))
        {
            inputs[index] = self.value(&written.args[index]);
        }
        let call = Call { written, object, inputs, result: expr.ty, loc: expr.loc };
        self.b.loc = expr.loc;
        match written.builtin.lowering {
            Lowering::Op(intrinsic) | Lowering::Geometric(intrinsic) => self.lanewise(intrinsic, &call),
            Lowering::ByKind(float, signed, unsigned) => {
                self.lanewise(self.by_kind(call.arg_type(0), [float, signed, unsigned]), &call)
            }
            Lowering::Named(intrinsic) => self.named(intrinsic, &call, 0, call.result),
            Lowering::NamedWith(intrinsic, constant) => self.named(intrinsic, &call, constant, call.result),
            Lowering::Transposed(intrinsic, constant) => {
                let matrix = self.named(intrinsic, &call, constant, matrix::transposed(call.result));
                self.transpose(matrix, call.result)
            }
            Lowering::Atomic(atomic) => self.atomic(atomic, &call),
            Lowering::Tessellation(patch, reduction) => self.tessellation_factors(patch, reduction, &call),
            Lowering::Special(special) => self.special(special, &call),
        }
    }

    fn lanewise(&mut self, intrinsic: Intrinsic, call: &Call) -> Value {
        self.wave_operations += u32::from(intrinsic.is_wave_operation());
        let result = self.ir_type(call.result);
        match intrinsic {
            Intrinsic::Pow if self.unit.options.multiplies_powers => {
                self.by_rows(result, &call.inputs, |b, _, operands| arithmetic::power(b, operands[0], operands[1]))
            }
            Intrinsic::WaveMatch => self.wave_match(call.inputs[0], result),
            Intrinsic::IgnoreHit | Intrinsic::AcceptHitAndEndSearch => {
                // Behind a branch, so that the rest of the expression still has a block to go in.
                let always = self.b.cx.bool(true);
                self.when(always, |body| {
                    body.b.intrinsic(intrinsic, result, &[]);
                    body.end_block(Terminator::Unreachable);
                });
                always
            }
            _ => self.by_rows(result, &call.inputs, |b, ty, operands| b.intrinsic(intrinsic, ty, operands)),
        }
    }

    fn wave_match(&mut self, value: Value, mask: ir::Type) -> Value {
        let is_matrix = matches!(self.b.cx.types[self.b.type_of(value)], TypeData::Matrix { .. });
        let rows = if is_matrix { self.b.parts(value) } else { ir::Args::from_slice(&[value]) };
        let masks: ir::Args = rows.iter().map(|&row| self.b.intrinsic(Intrinsic::WaveMatch, mask, &[row])).collect();
        masks[1..].iter().fold(masks[0], |all, &next| self.b.binary(ir::BinaryOp::And, all, next))
    }

    fn named(&mut self, intrinsic: Intrinsic, call: &Call, constant: i32, result: Type) -> Value {
        let payload = call.arg("payload").map(|payload| self.place(payload));
        let address = payload.as_ref().map(|payload| self.payload_address(intrinsic, payload));
        let operand = |(index, &name): (usize, &&str)| match name {
            "payload" => address.unwrap_or(call.object),
            _ => self.named_operand(name, index, call, constant),
        };
        let operands: SmallVec<[Value; 12]> = intrinsic.operands().iter().enumerate().map(operand).collect();
        self.b.loc = call.loc;
        let value = self.with_status(intrinsic, result, &operands, call);
        if let Some((payload, copy)) = payload.zip(address).filter(|_| intrinsic != Intrinsic::DispatchMesh) {
            let updated = self.read(&Place::memory(copy, payload.ty));
            self.write(&payload, updated);
        }
        value
    }

    /// A whole variable: a copy, unless a mesh's payload is group-shared.
    fn payload_address(&mut self, intrinsic: Intrinsic, payload: &Place) -> Value {
        if let crate::body::place::PlaceKind::Memory(address) = payload.kind
            && intrinsic == Intrinsic::DispatchMesh
            && self.b.cx.types[self.b.type_of(address)] == TypeData::Pointer(ir::AddressSpace::GroupShared)
        {
            return address;
        }
        let value = self.read(payload);
        self.temporary(value)
    }

    fn named_operand(&mut self, name: &str, index: usize, call: &Call, constant: i32) -> Value {
        const RAY_MEMBERS: [&str; 4] = ["origin", "t_min", "direction", "t_max"];
        let object = self.unit.program.as_object(call.written.object.ty);
        match (name, call.input(name)) {
            ("attributes", Some(value)) => self.temporary(value),
            ("offset", Some(first)) if call.arg("o2").is_some() => {
                let offsets: ir::Args =
                    [first].into_iter().chain(["o2", "o3", "o4"].iter().filter_map(|name| call.input(name))).collect();
                let ty = self.b.cx.types.array(self.b.type_of(first), 4);
                self.b.construct(ty, &offsets)
            }
            ("flags", Some(flags)) => {
                self.b.with_int(ir::BinaryOp::Or, flags, object.map_or(0, |query| query.constants[0].into()))
            }
            (_, Some(value)) => value,
            ("committed" | "clamped", _) => self.b.cx.bool(constant != 0),
            ("channel" | "step", _) => self.b.cx.u32(constant as u32),
            _ if index == 0 || name == "sampler" => call.object,
            _ => match call.input("ray").zip(RAY_MEMBERS.iter().position(|&member| member == name)) {
                Some((ray, member)) => self.b.extract(ray, member as u32),
                None => self.b.cx.undef(ir::Type::I32),
            },
        }
    }

    /// Emits a read, and gives its status to the `status` argument if there is one.
    fn with_status(&mut self, intrinsic: Intrinsic, result: Type, operands: &[Value], call: &Call) -> Value {
        let ty = self.ir_type(result);
        let Some(target) = call.arg("status") else { return self.b.intrinsic(intrinsic, ty, operands) };
        let pair = self.b.cx.types.tuple(&[ty, ir::Type::I32]);
        let pair = self.b.intrinsic(intrinsic, pair, operands);
        let status = self.b.extract(pair, 1);
        self.output(target, status, Type::UINT);
        self.b.extract(pair, 0)
    }

    fn special(&mut self, special: Special, call: &Call) -> Value {
        let (inputs, void) = (&call.inputs, ir::Type::VOID);
        match special {
            Special::Nothing => call.object,
            Special::Select => self.select(inputs[0], inputs[1], inputs[2]),
            Special::ExecutionMode | Special::ExecutionModeId => {
                self.execution_mode(inputs, special == Special::ExecutionModeId)
            }
            Special::Printf => self.b.intrinsic(Intrinsic::Printf, void, inputs),
            Special::Barrier if call.arg_type(0) == Type::UINT => {
                self.b.intrinsic(Intrinsic::BarrierByMemoryType, void, inputs)
            }
            Special::Barrier => self.b.intrinsic(Intrinsic::BarrierByHandle, void, inputs),
            Special::Mul | Special::Dot => self.multiply(call),
            Special::Transpose => self.transpose(inputs[0], call.result),
            Special::Determinant => self.determinant(inputs[0]),
            Special::Append if self.b.type_of(call.object) == ir::Type::I32 => self.on_stream(call, Some(inputs[0])),
            Special::RestartStrip => self.on_stream(call, None),
            Special::Append | Special::Consume => self.append_or_consume(call),
            Special::Dimensions => self.dimensions(call),
            Special::LoadTexel => self.load_from_mip(call),
            Special::LoadBuffer => self.load_buffer(call),
            Special::StoreBuffer => self.store_buffer(call),
            Special::PhysicalLoad | Special::PhysicalStore => self.physical_access(call),
            _ => self.arithmetic(special, call),
        }
    }

    /// Emits a vertex, or ends the strip. The stream's number is a constant once all is inlined.
    fn on_stream(&mut self, call: &Call, vertex: Option<Value>) -> Value {
        let streams = self.unit.streams.clone();
        if streams.is_empty() {
            return self.fail(call.loc, "only a geometry shader has streams", Type::Void);
        }
        for (number, &output) in (0..).zip(&streams) {
            if vertex.is_some_and(|vertex| self.b.type_of(vertex) != self.b.cx.globals[output].field.ty) {
                continue;
            }
            let (number, address) = (self.b.cx.u32(number), self.b.cx.global_address(output));
            let is_chosen = self.b.compare(ir::Predicate::Eq, call.object, number);
            self.when(is_chosen, |body| {
                let intrinsic = vertex
                    .map(|vertex| body.b.store(address, vertex))
                    .map_or(Intrinsic::EndPrimitive, |_| Intrinsic::EmitVertex);
                body.b.intrinsic(intrinsic, ir::Type::VOID, &[number]);
            });
        }
        call.object
    }
}
