//! Calls: to functions, and to intrinsics under any of the names that LLVM has given them.

use hlslc_ir::{Const, Effects, External, Intrinsic, Op, Param, Type, Value};

use super::Symbol;
use super::body::{Body, Local};
use super::math::{Call, expansion};
use crate::legalize::{LoopToken, Raw};
use crate::parse::ast::{self, Inst};
use crate::{MAX_TYPE_BYTES, Result, error, error_with_help};

/// Intrinsics that tell an optimiser something, and do nothing. A shader cannot trap.
#[rustfmt::skip]
const HINTS: &[&str] = &[
    "llvm.assume", "llvm.dbg.", "llvm.donothing", "llvm.experimental.noalias.", "llvm.fake.use", "llvm.invariant.",
    "llvm.lifetime.", "llvm.sideeffect", "llvm.trap", "llvm.spv.assume", "llvm.spv.lifetime.",
];

/// Other names for the same operation.
const SYNONYMS: &[(&str, &str)] = &[
    ("llvm.rint", "llvm.roundeven"),
    ("llvm.nearbyint", "llvm.roundeven"),
    ("llvm.minimumnum", "llvm.minnum"),
    ("llvm.maximumnum", "llvm.maxnum"),
    ("llvm.memmove", "llvm.memcpy"),
    ("llvm.memcpy.inline", "llvm.memcpy"),
    ("llvm.memset.inline", "llvm.memset"),
    ("*.wave.active.sum", "*.wave.reduce.sum"),
    ("*.wave.active.usum", "*.wave.reduce.usum"),
    ("*.expect", "llvm.expect"),
    ("*.subgroup.max.size", "*.wave.get.lane.count"),
    ("*.subgroup.size", "*.wave.get.lane.count"),
    ("*.subgroup.local.invocation.id", "*.wave.getlaneindex"),
    ("*.subgroup.ballot", "*.wave.ballot"),
    ("*.subgroup.prefix.bit.count", "*.wave.prefix.bit.count"),
    ("*.pack.u8", "hlslc.pack"),
    ("*.pack.s8", "hlslc.pack"),
    ("*.pack.clamp.u8", "hlslc.pack.clamp.u8"),
    ("*.pack.clamp.s8", "hlslc.pack.clamp.s8"),
    ("*.handle.fromBinding", "*.resource.handlefrombinding"),
    ("*.typedBufferLoad", "*.resource.load.typedbuffer"),
    ("*.typedBufferLoad.checkbit", "*.resource.load.typedbuffer"),
    ("*.resource.loadchecked.typedbuffer", "*.resource.load.typedbuffer"),
    ("*.typedBufferStore", "*.resource.store.typedbuffer"),
    ("*.bufferUpdateCounter", "*.resource.updatecounter"),
    ("*.pushconstant.getpointer", "*.resource.getbasepointer"),
    ("__hlsl_wave_get_lane_index", "*.wave.getlaneindex"),
];

/// Whether a piece of a name, between dots, starts the types that the intrinsic is overloaded on.
fn is_type_suffix(piece: &str) -> bool {
    let after_letter = piece.get(1..).unwrap_or_default();
    let has_count = after_letter.starts_with(|first: char| first.is_ascii_digit());
    match piece.bytes().next() {
        Some(b'i' | b'f' | b'p') if has_count => ast::is_number(after_letter),
        Some(b'v' | b'a') if has_count => true,
        _ => matches!(piece, "tdx" | "tspirv" | "isVoid") || piece.starts_with("s_") || piece.starts_with("sl_"),
    }
}

/// A name as the IR's table has it: without its suffix, and with `*` for the target.
fn base_name(name: &str) -> String {
    let base = name.split('.').take_while(|piece| !is_type_suffix(piece)).collect::<Vec<_>>().join(".");
    let rest = ["llvm.dx.", "llvm.spv."].iter().find_map(|prefix| base.strip_prefix(prefix));
    let base = rest.map(|rest| format!("*.{rest}")).unwrap_or(base);
    SYNONYMS.iter().find(|row| row.0 == base).map_or(base, |row| row.1.into())
}

impl<'a> Body<'_, 'a> {
    pub(super) fn call(&mut self, inst: &'a Inst<'a>, callee: &'a str, token: Option<&str>) -> Result<Local> {
        let token =
            if let Some(&Local::Token(token)) = token.and_then(|name| self.locals.get(name)) { token } else { None };
        match callee.strip_prefix("llvm.experimental.convergence.") {
            Some("entry") => return Ok(Local::Token(self.entry_token)),
            Some("loop") => {
                self.draft.loop_tokens.push(LoopToken { header: self.block, parent: token });
                return Ok(Local::Token(Some(self.draft.loop_tokens.len() - 1)));
            }
            Some(_) => return Ok(Local::Token(None)),
            None if HINTS.iter().any(|hint| callee.starts_with(hint)) => {
                let ty = self.shape(inst.ty)?.ty;
                return Ok(Local::Value(self.importer.module.cx.undef(ty)));
            }
            None => {}
        }
        let source = self.importer.ast.functions.get(callee);
        let (block, first_new) = (self.block, self.func.insts.len());
        let value = match (source, self.importer.symbols.get(callee)) {
            (Some(source), _) if self.importer.must_inline(source) => {
                let args = self.values(&inst.operands)?;
                return self.inline(callee, source, &args, token).map(Local::Value);
            }
            (_, Some(&Symbol::Function(id))) => self.checked_call(inst, Op::Call(id))?,
            _ if ["llvm.", "hlslc.", "__hlsl_"].iter().any(|prefix| callee.starts_with(prefix)) => {
                self.intrinsic(inst, callee)?
            }
            _ if callee.contains("__spirv_SpecConstant") => self.specialization(inst)?,
            (Some(source), _) => self.external_call(inst, callee, source)?,
            (None, _) => return error(inst.loc, format!("use of undefined function `@{callee}`")),
        };
        let is_convergent = |op| match op {
            Op::Intrinsic(intrinsic) => {
                intrinsic.effects() == Effects::Convergent || intrinsic.name().contains("barrier")
            }
            _ => matches!(op, Op::Call(_) | Op::External(_)),
        };
        if self.func.insts[first_new..].iter().any(|new| is_convergent(new.op)) {
            self.draft.convergent_blocks.extend(token.map(|token| (block, token)));
        }
        self.check_type(value, inst.ty, inst.loc, &format!("`{callee}` does not give this type"))?;
        Ok(Local::Value(value))
    }

    fn checked_call(&mut self, inst: &'a Inst<'a>, op: Op) -> Result<Value> {
        let (args, ty) = (self.values(&inst.operands)?, self.shape(inst.ty)?.ty);
        self.checked(op, ty, &args)
    }

    fn external_call(&mut self, inst: &'a Inst<'a>, name: &str, source: &'a ast::Function<'a>) -> Result<Value> {
        let types = source.params.iter().map(|&(ty, _)| ty).chain([source.result]);
        let types = types.map(|ty| self.importer.ir_type(ty, source.loc)).collect::<Result<_>>()?;
        let op = self.external(name, types, Effects::Write, ast::attachment(&source.attachments, "hlslc.external"))?;
        self.checked_call(inst, op)
    }

    /// `types` are those of the operands, then that of the result.
    pub(super) fn external(
        &mut self,
        name: &str,
        types: Vec<Type>,
        effects: Effects,
        changes: Option<&ast::Metadata>,
    ) -> Result<Op> {
        let key = (name.into(), types);
        if !self.importer.externals.contains_key(&key) {
            let (params, result) = key.1.split_at(key.1.len() - 1);
            let params = params.iter().map(|&ty| Param::by_value(ty)).collect();
            let base = External { name: name.into(), result: result[0], params, effects };
            let external = self.importer.changed(base, changes, self.loc)?;
            self.importer.externals.insert(key.clone(), self.importer.module.cx.externals.push(external));
        }
        Ok(Op::External(self.importer.externals[&key]))
    }

    fn specialization(&mut self, inst: &'a Inst<'a>) -> Result<Value> {
        let args = self.values(&inst.operands)?;
        let cx = &mut self.importer.module.cx;
        match args[..] {
            [id, default] if let (Some(id), Some(&Const::Scalar(ty, _))) = (cx.as_u32(id), cx.constant(default)) => {
                Ok(cx.intern(Const::Specialization { ty, id, default, name: "".into() }))
            }
            _ => error(inst.loc, "a specialisation constant needs a constant id and a constant default"),
        }
    }

    fn intrinsic(&mut self, inst: &'a Inst<'a>, callee: &str) -> Result<Value> {
        let name = base_name(callee);
        if name.starts_with("*.resource.")
            && let Some(value) = self.resource_call(inst, &name["*.resource.".len()..])?
        {
            return Ok(value);
        }
        if let Some(meaning) = ast::attachment(&inst.attachments, "hlslc.op") {
            let op = self.importer.changed(Op::Alias, Some(meaning), inst.loc)?;
            return if matches!(op, Op::Phi | Op::Offset(_)) {
                error(inst.loc, "invalid `!hlslc.op`")
            } else {
                self.checked_call(inst, op)
            };
        }
        let (args, ty, widths) = (self.values(&inst.operands)?, self.shape(inst.ty)?.ty, self.widths(inst)?);
        if let Some(value) = self.memory_intrinsic(inst, &name, &args)? {
            return Ok(value);
        }
        let direct =
            Intrinsic::ALL.iter().find(|intrinsic| intrinsic.name() == name).map(|&found| Op::Intrinsic(found));
        let expansion = expansion(&name).filter(|_| direct.is_none() || !self.importer.is_own);
        let each = |body: &mut Self, ty, args: &[Value]| {
            body.note_precision(inst, Op::FNeg, ty);
            match (expansion, direct) {
                (Some(expansion), _) => {
                    let call = Call { args, result: ty, bits: widths.operand, result_bits: widths.result };
                    let value = expansion.expand(&mut body.builder(), &call);
                    value.map_or_else(|| error(inst.loc, format!("`{callee}` does not take these operands")), Ok)
                }
                (None, Some(op)) => body.operation(op, ty, args, widths),
                (None, None) => {
                    let help = "docs/llvm-ir.md lists the intrinsics that are supported";
                    let is_stage_io = matches!(&*name, "*.load.input" | "*.store.output");
                    let problem =
                        if is_stage_io { "stage inputs and outputs are not supported:" } else { "unknown intrinsic" };
                    error_with_help(inst.loc, format!("{problem} `{callee}`"), help)
                }
            }
        };
        let is_lanewise = widths.result != 0 && !name.starts_with("llvm.matrix.");
        if is_lanewise { self.by_lanes(ty, &args, each) } else { each(self, ty, &args) }
    }

    fn memory_intrinsic(&mut self, inst: &Inst, name: &str, args: &[Value]) -> Result<Option<Value>> {
        Ok(Some(match (name, args) {
            ("llvm.memcpy" | "llvm.memset", &[to, from, length, ..]) => {
                let Some(length) = self
                    .importer
                    .module
                    .cx
                    .as_u32(length)
                    .filter(|&length| length <= MAX_TYPE_BYTES && !self.importer.is_own)
                else {
                    return error(
                        inst.loc,
                        format!("`{name}` needs a constant length, of at most {MAX_TYPE_BYTES} bytes"),
                    );
                };
                let is_copy = name == "llvm.memcpy";
                self.check_pointer(to)?;
                if is_copy {
                    self.check_pointer(from)?;
                } else if self.type_of(from) != Type::I32 {
                    return error(inst.loc, "`llvm.memset` needs an `i8`");
                }
                self.raw(
                    Op::Store,
                    Type::VOID,
                    &[to, from],
                    if is_copy { Raw::Copy(length) } else { Raw::Fill(length) },
                )
            }
            (_, &[pointer, value]) if let Some(operation) = name.strip_prefix("*.interlocked.") => {
                let operation = match operation {
                    "exchange" => "xchg",
                    "smin" | "smax" => &operation[1..],
                    _ => operation,
                };
                self.atomic(operation, inst.operands[1].ty, pointer, value)?
            }
            ("*.interlocked.compare.exchange", [_, _, _]) => {
                self.access(Op::CompareExchange, inst.operands[1].ty, args)?
            }
            _ => return Ok(None),
        }))
    }
}
