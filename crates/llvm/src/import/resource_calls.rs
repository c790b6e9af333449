//! The `llvm.dx.resource.*` and `llvm.spv.resource.*` intrinsics.

use hlslc_ir::Intrinsic::{self, *};
use hlslc_ir::{Args, Coherence, Effects, HandleType, InstFlags, Op, ResourceId, ResourceKind, Type, Value};

use super::Symbol;
use super::body::Body;
use crate::integers::sign_extend;
use crate::legalize::Raw;
use crate::parse::ast::{Inst, OperandKind};
use crate::{Result, error};

/// LLVM's name, the operation, and the operands that LLVM has after the handles. A `.clamp` form adds `clamp`.
#[rustfmt::skip]
const TEXTURE_READS: &[(&str, Intrinsic, &[&str])] = &[
    ("sample", Sample, &["coordinates", "offset"]),
    ("samplebias", SampleBias, &["coordinates", "bias", "offset"]),
    ("samplelevel", SampleLevel, &["coordinates", "level", "offset"]),
    ("samplegrad", SampleGrad, &["coordinates", "ddx", "ddy", "offset"]),
    ("samplecmp", SampleCmp, &["coordinates", "reference", "offset"]),
    ("samplecmplevelzero", SampleCmpLevelZero, &["coordinates", "reference", "offset"]),
    ("gather", Gather, &["coordinates", "channel", "offset"]),
    ("gather.cmp", GatherCmp, &["coordinates", "reference", "channel", "offset"]),
    ("gather.cmp", GatherCmp, &["coordinates", "reference", "offset"]),
    ("calculate.lod", CalculateLod, &["coordinates"]),
    ("calculate.lod.unclamped", CalculateLod, &["coordinates"]),
    ("load.level", LoadTexel, &["coordinates", "level", "offset"]),
    ("load.ms", LoadTexel, &["coordinates", "level", "offset"]),
    ("load.typedbuffer", LoadTexel, &["coordinates"]),
];

/// What `dxil-resource-access` gives and `dxil-op-lower` takes, with the number of operands.
#[rustfmt::skip]
const DIRECTX_ACCESSES: &[(&str, usize)] = &[
    ("load.typedbuffer", 2), ("load.rawbuffer", 3), ("store.typedbuffer", 3), ("store.rawbuffer", 4), ("store.texture", 3),
    ("load.cbufferrow.2", 2), ("load.cbufferrow.4", 2), ("load.cbufferrow.8", 2), ("atomic.binop", 5),
    ("atomic.compare.exchange", 5),
];

impl<'a> Body<'_, 'a> {
    /// `None` for a name that is not one of these.
    pub(super) fn resource_call(&mut self, inst: &'a Inst<'a>, name: &str) -> Result<Option<Value>> {
        let ty = self.shape(inst.ty)?.ty;
        match name {
            "nonuniformindex" => return Ok(None),
            "handlefrombinding" | "handlefromimplicitbinding" => {
                return self.binding(inst, ty, name.contains("implicit")).map(Some);
            }
            _ => {}
        }
        let args = self.values(&inst.operands)?;
        if name == "handlefromheap" {
            return self.checked(Op::HeapHandle(Coherence::Group), ty, &args).map(Some);
        }
        let handle = args.first().and_then(|&first| self.importer.module.cx.types.as_handle(self.type_of(first)));
        let Some(handle) = handle.cloned() else {
            return error(inst.loc, "the first operand must be a resource handle");
        };
        let (is_own, is_spirv) = (self.importer.is_own, self.importer.module.cx.target.is_spirv());
        Ok(Some(match (name, &args[..]) {
            ("getpointer", &[buffer, index]) if handle.kind == ResourceKind::CBuffer && !is_own => {
                let index = self.index(index, inst.operands[1].ty)?;
                self.constant_buffer_pointer(buffer, index)?
            }
            ("getpointer", _) => self.resource_pointer(ResourcePointer, &args)?,
            ("getbasepointer", _) => self.resource_pointer(BasePointer, &args)?,
            ("updatecounter", &[buffer, step]) => {
                let step = sign_extend(&mut self.builder(), step, 8);
                self.checked(Op::Intrinsic(UpdateCounter), Type::I32, &[buffer, step])?
            }
            ("counterhandlefrombinding" | "counterhandlefromimplicitbinding", [_, _, _]) if !is_own => {
                self.raw(Op::Intrinsic(Precise), ty, &args, Raw::Counter { is_implicit: name.contains("implicit") })
            }
            ("atomic.binop" | "atomic.compare.exchange", [_, _, _, _, _, _]) if !is_spirv => {
                let args = self.with_two_coordinates(handle.kind, &args, if name == "atomic.binop" { 2 } else { 1 })?;
                self.directx_access(name, ty, &args)?
            }
            _ if !is_spirv && DIRECTX_ACCESSES.contains(&(name, args.len())) => self.directx_access(name, ty, &args)?,
            ("store.typedbuffer" | "store.texture", &[image, index, texel])
                if self.importer.module.cx.types.bits(self.type_of(texel)) > 0 =>
            {
                let pointer = self.resource_pointer(ResourcePointer, &[image, index])?;
                let texel = self.with_lane_count(texel, self.importer.module.cx.types.lanes(handle.element.ty));
                self.checked(Op::Store, Type::VOID, &[pointer, texel])?
            }
            (_, [image, level @ ..]) if let Some(form) = name.strip_prefix("getdimensions.") => {
                self.dimensions(form, &handle, *image, level.first().copied())?
            }
            _ => return self.texture_read(inst, name, &handle, ty, &args),
        }))
    }

    /// `(space, register, count, index, ...)`, or `(order, space, count, index, ...)` for an implicit binding.
    /// LLVM has followed these with a non-uniform flag, a name, or both.
    fn binding(&mut self, inst: &'a Inst<'a>, ty: Type, is_implicit: bool) -> Result<Value> {
        if inst.operands.len() < 4 {
            return error(inst.loc, "a binding needs four numbers and a name");
        }
        if self.importer.is_own {
            let name = inst
                .operands
                .last()
                .and_then(|last| if let OperandKind::Global(name) = &last.kind { Some(name) } else { None });
            let Some(&Symbol::Resource(resource)) = name.and_then(|name| self.importer.symbols.get(&**name)) else {
                return error(inst.loc, "the last operand must be a name that `!hlslc.resources` lists");
            };
            let index = self.value(&inst.operands[3])?;
            return self.checked(Op::Handle(resource), ty, &[index]);
        }
        let args = self.values(&inst.operands)?;
        let cx = &self.importer.module.cx;
        if cx.types.as_handle(ty).is_none() || args[..4].iter().any(|&number| self.type_of(number) != Type::I32) {
            return error(inst.loc, "a binding takes four `i32` numbers, and gives a resource handle");
        }
        if args[4..].iter().any(|&flag| self.type_of(flag) == Type::BOOL && !cx.is_zero(flag)) {
            self.flags |= InstFlags::NON_UNIFORM;
        }
        Ok(self.raw(Op::Handle(ResourceId::from_u32(0)), ty, &args, Raw::Binding { is_implicit }))
    }

    /// LLVM's newer atomics have three coordinates, from `first` on. The older ones give a texture's as one vector.
    fn with_two_coordinates(&mut self, kind: ResourceKind, args: &[Value], first: usize) -> Result<Args> {
        let (mut args, count) = (Args::from_slice(args), kind.coordinates());
        if count > 1 {
            let ty = self.importer.module.cx.types.vector(Type::I32, count);
            args[first] = self.checked(Op::Construct, ty, &args[first..first + count.min(3) as usize])?;
        }
        args.remove(first + 2);
        Ok(args)
    }

    fn directx_access(&mut self, name: &str, ty: Type, args: &[Value]) -> Result<Value> {
        let effects = match name {
            _ if name.starts_with("load.cbufferrow") => Effects::Pure,
            _ if name.starts_with("load") => Effects::Read,
            _ => Effects::Write,
        };
        let types = args.iter().map(|&arg| self.type_of(arg)).chain([ty]).collect();
        let op = self.external(&format!("llvm.dx.resource.{name}"), types, effects, None)?;
        self.checked(op, ty, args)
    }

    /// The extents, then the number of levels or of samples if the form has one.
    fn dimensions(&mut self, form: &str, handle: &HandleType, image: Value, level: Option<Value>) -> Result<Value> {
        let count =
            if handle.kind.is_cube() { handle.kind.coordinates() - 1 } else { handle.kind.coordinates().max(1) };
        let cx = &mut self.importer.module.cx;
        let (ty, level) = (cx.types.vector(Type::I32, count), level.unwrap_or_else(|| cx.undef(Type::I32)));
        let size = self.checked(Op::Intrinsic(ResourceSize), ty, &[image, level])?;
        let mut lanes = self.builder().parts(size);
        match form.split_once('.') {
            Some(("levels", _)) => lanes.push(self.checked(Op::Intrinsic(MipCount), Type::I32, &[image, level])?),
            Some(("ms", _)) => lanes.push(self.checked(Op::Intrinsic(SampleCount), Type::I32, &[image])?),
            _ => {}
        }
        Ok(self.builder().vector(&lanes))
    }

    fn texture_read(
        &mut self,
        inst: &Inst,
        name: &str,
        handle: &HandleType,
        ty: Type,
        args: &[Value],
    ) -> Result<Option<Value>> {
        let (base, clamp) = name.strip_suffix(".clamp").map_or((name, None), |base| (base, Some("clamp")));
        let handles = if base.starts_with("load") { &["handle"][..] } else { &["texture", "sampler"] };
        let operand_count = |row: &(&str, Intrinsic, &[&str])| handles.len() + row.2.len() + clamp.iter().len();
        let mut rows = TEXTURE_READS.iter().filter(|row| row.0 == base).peekable();
        if rows.peek().is_none() {
            return Ok(None);
        }
        let Some(&(_, intrinsic, names)) = rows.find(|row| operand_count(row) == args.len()) else {
            return error(inst.loc, format!("`{name}` has the wrong number of operands"));
        };
        let written = |wanted: &str| {
            handles.iter().chain(names).chain(&clamp).position(|&name| name == wanted).map(|at| args[at])
        };
        let cx = &mut self.importer.module.cx;
        let has_levels = !handle.is_writable() || handle.kind.is_multisampled();
        let operand = |&name: &&str| match (name, written(name)) {
            ("offset", Some(offset)) if cx.is_zero(offset) => cx.undef(Type::I32),
            ("level", Some(_)) if !has_levels => cx.undef(Type::I32),
            (_, Some(value)) => value,
            ("clamped", None) => cx.bool(base == "calculate.lod"),
            ("channel", None) => cx.u32(0),
            ("clamp", None) => cx.undef(Type::F32),
            _ => cx.undef(Type::I32),
        };
        let operands: Args = intrinsic.operands().iter().map(operand).collect();
        let result = match intrinsic {
            SampleCmp | SampleCmpLevelZero | CalculateLod => Type::F32,
            Gather | GatherCmp => cx.types.vector(cx.types.scalar(handle.element.ty), 4),
            _ => handle.element.ty,
        };
        if cx.types.bits(result) == 0 {
            return error(inst.loc, "the resource has no texels");
        }
        let lanes = cx.types.lanes(ty);
        let value = self.checked(Op::Intrinsic(intrinsic), result, &operands)?;
        Ok(Some(self.with_lane_count(value, lanes)))
    }

    /// An image's type does not say how many lanes its texels have, so a call may use more or fewer.
    fn with_lane_count(&mut self, value: Value, count: u32) -> Value {
        let mut b = self.builder();
        if b.cx.types.lanes(b.type_of(value)) == count {
            return value;
        }
        let mut lanes = b.parts(value);
        lanes.resize(count as usize, b.cx.zero(b.type_of(lanes[0])));
        b.vector(&lanes)
    }
}
