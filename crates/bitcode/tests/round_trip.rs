//! One module with every kind of entity goes through the writer, the container, the reader and the printer.

use expect_test::expect_file;
use hlslc_bitcode::container::{Builder, Container, Hash, ProgramVersion};
use hlslc_bitcode::*;

fn sample() -> Module {
    let mut m = Module::new("dxil-ms-dx", "e-m:e-p:32:32");
    let [zero, one, minus_one] = [0, 1, u32::MAX].map(|value| m.i32(value));
    let floats = m.array_type(TypeId::F32, 2);
    let shared = m.add_global("\u{1}?shared@@3PAMA", floats, 3);
    m[shared].align = 4;
    for (name, element, bits) in
        [("table", TypeId::F32, [0x3F00_0000, 0x3DCC_CCCD]), ("halves", TypeId::F16, [0x3C00, 0])]
    {
        let ty = m.array_type(element, 2);
        let global = m.add_global(name, ty, 0);
        m[global].initializer = Some(m.constant(ty, ConstantKind::Data(bits.into())));
        (m[global].linkage, m[global].constant, m[global].unnamed_addr) = (Linkage::Internal, true, true);
    }
    let [float_pointer, int_pointer] = [TypeId::F32, TypeId::I32].map(|ty| m.pointer_type(ty, 3));
    let second = m.constant(
        float_pointer,
        ConstantKind::Gep { inbounds: true, operands: [Value::Global(shared), zero, one].into() },
    );
    let second_as_int = m.constant(int_pointer, ConstantKind::Cast(CastOp::Bitcast, second));

    let pure = m.function_attributes(&[AttributeKind::NoUnwind, AttributeKind::ReadNone]);
    let unary_ty = m.function_type(TypeId::F32, &[TypeId::I32, TypeId::F32]);
    let unary = m.add_function("dx.op.unary.f32", unary_ty, pure);
    let debug_ty = m.function_type(TypeId::VOID, &[TypeId::METADATA, TypeId::I64, TypeId::METADATA, TypeId::METADATA]);
    let debug_value = m.add_function("llvm.dbg.value", debug_ty, pure);
    let attributes = m.attributes(vec![
        AttributeGroup {
            slot: AttributeSlot::Param(0),
            attributes: vec![Attribute::Int(AttributeKind::Dereferenceable, 4)],
        },
        AttributeGroup {
            slot: AttributeSlot::Function,
            attributes: vec![Attribute::String("mode".into(), "ftz".into())],
        },
    ]);
    let payload = m.named_struct("struct.Payload<1>", &[TypeId::I32]);
    let payload_pointer = m.pointer_type(payload, 0);
    let main_ty = m.function_type(TypeId::VOID, &[payload_pointer]);
    let main = m.add_function("main", main_ty, attributes);

    let (name, main_value) = (m.md_string("a.hlsl"), m.md_value(Value::Function(main)));
    let file = m.debug_node(DebugKind::File, &[("filename", name.into())]);
    let scope = m.debug_node(DebugKind::Subprogram, &[("file", file.into()), ("function", main_value.into())]);
    let variable = m.debug_node(DebugKind::LocalVariable, &[("tag", 0x100.into()), ("scope", scope.into())]);
    let site = m.debug_node(DebugKind::Location, &[("line", 9.into()), ("scope", scope.into())]);
    let piece =
        m.add_metadata(Metadata::Debug { distinct: false, kind: DebugKind::Expression, fields: [0x9D, 0, 32].into() });
    let least = m.md_i64(1 << 63);
    let entry_point = m.md_node([Some(main_value), None, Some(least)]);
    m.add_named_metadata("dx.entryPoints", &[entry_point]);
    m.md_string("unused");

    let mut b = Body::default();
    let [entry, late, early, exit, never] = std::array::from_fn(|_| b.new_block());
    let (int_slot_ty, vector_ty) = (m.pointer_type(TypeId::I32, 0), m.vector_type(TypeId::I32, 2));
    b.begin_block(entry);
    let slot = b.push(Op::Alloca { align: 4 }, int_slot_ty, &[one]).into();
    let field = b.push(Op::Gep { inbounds: true }, int_slot_ty, &[Value::Arg(0), zero, zero]).into();
    let loaded = b.push(Op::Load { align: 4, volatile: false }, TypeId::I32, &[field]).into();
    b.push(Op::Store { align: 0, volatile: true }, TypeId::VOID, &[slot, loaded]);
    b.push(Op::Switch, TypeId::VOID, &[loaded, early.into(), minus_one, never.into()]);

    // This block comes before the one that dominates it, so its operands are forward references.
    b.begin_block(late);
    let select = b.push(Op::Select, TypeId::F32, &[zero; 3]);
    b.push(Op::Br, TypeId::VOID, &[m.i1(true), early.into(), exit.into()]);

    b.begin_block(early);
    let phi = b.push(Op::Phi, TypeId::F32, &[m.f32(-0.0), entry.into(), select.into(), late.into()]).into();
    b.set_location(Some(DebugLoc { line: 3, column: 7, scope, inlined_at: Some(site) }));
    let described = [m.md_value(phi), variable, piece].map(Value::Metadata);
    b.call(TypeId::VOID, debug_value, &[described[0], m.i64(0), described[1], described[2]]);
    let sine = b.call(TypeId::F32, unary, &[m.i32(13), phi]);
    b.set_location(None);
    b.attach(sine, m.md_kind("dx.precise"), m.md_i32s(&[1]));
    let sum = b.push(Op::Binary(BinaryOp::FAdd, Flags::FAST), TypeId::F32, &[sine.into(), m.f32(1e10)]).into();
    let less = b.push(Op::Compare(Predicate::FOlt, Flags::FAST), TypeId::I1, &[sum, phi]).into();
    b.operands_mut(select).copy_from_slice(&[less, sum, phi]);
    let branch = b.push(Op::Br, TypeId::VOID, &[late.into()]);
    b.attach(branch, m.md_kind("llvm.loop"), m.md_self_referring(&[]));

    b.begin_block(exit);
    let int = b.push(Op::Cast(CastOp::FpToSi), TypeId::I32, &[sum]).into();
    let int = b.push(Op::Binary(BinaryOp::Shl, Flags::NSW), TypeId::I32, &[int, one]).into();
    let old = b.push(Op::AtomicRmw(RmwOp::UMax, Ordering::SeqCst), TypeId::I32, &[second_as_int, int]).into();
    let pair_ty = m.literal_struct(&[TypeId::I32, TypeId::I1]);
    let pair = b.push(Op::CmpXchg(Ordering::SeqCst), pair_ty, &[second_as_int, old, one]).into();
    let pair = b.push(Op::InsertValue, pair_ty, &[pair, less, one]).into();
    let first = b.push(Op::ExtractValue, TypeId::I32, &[pair, zero]).into();
    let vector = b.push(Op::InsertElement, vector_ty, &[m.undef(vector_ty), first, one]).into();
    let vector =
        b.push(Op::ShuffleVector, vector_ty, &[vector, m.zero(vector_ty), m.aggregate(vector_ty, &[one, zero])]);
    b.push(Op::ExtractElement, TypeId::I32, &[vector.into(), zero]);
    b.push(Op::Fence(Ordering::AcqRel), TypeId::VOID, &[]);
    b.push(Op::Ret, TypeId::VOID, &[]);
    b.begin_block(never);
    b.push(Op::Unreachable, TypeId::VOID, &[]);

    for (value, name) in [(Value::Arg(0), "payload"), (sum, "the sum"), (exit.into(), "exit")] {
        b.set_name(value, name);
    }
    m[main].body = Some(b);
    m
}

fn contain(bitcode: &[u8]) -> Vec<u8> {
    let mut builder = Builder::new();
    builder.add(*b"SFI0", &1u64.to_le_bytes());
    builder.add_shader_hash(container::shader_hash(bitcode), false);
    builder.add_program(*b"DXIL", ProgramVersion { kind: 6, major: 6, minor: 3 }, bitcode);
    builder.finish(Hash::Validated)
}

#[test]
fn reading_gives_back_what_was_written() {
    let module = sample();
    let text = print(&read(&write(&module, Keep::ALL)).unwrap());
    assert_eq!(text, print(&module));
    expect_file!["round_trip.ll"].assert_eq(&text);
}

#[test]
fn stripping_drops_only_what_is_asked() {
    let text = |keep| print(&read(&write(&sample(), keep)).unwrap());
    let stripped = text(Keep { debug_info: false, local_names: false, bodies: true });
    assert!(!stripped.contains("dbg") && !stripped.contains("!DI") && !stripped.contains("the sum"));
    assert!(stripped.lines().any(|line| line.contains("call float") && line.contains("!dx.precise")));
    assert!(text(Keep { bodies: false, ..Keep::ALL }).contains("declare void @main("));
}

#[test]
fn a_container_gives_back_its_parts_and_notices_a_change() {
    let bitcode = write(&sample(), Keep::ALL);
    let mut bytes = contain(&bitcode);
    let container = Container::parse(&bytes).unwrap();
    assert_eq!(container.program(*b"DXIL"), Some((ProgramVersion { kind: 6, major: 6, minor: 3 }, &bitcode[..])));
    assert_eq!(container.hash(), Some(Hash::Validated));
    *bytes.last_mut().unwrap() ^= 1;
    assert_eq!(Container::parse(&bytes).unwrap().hash(), None);
}

#[test]
fn truncated_input_is_refused() {
    let whole = contain(&write(&sample(), Keep::ALL));
    assert!((0..whole.len()).all(|len| disassemble(&whole[..len]).is_err()));
}
