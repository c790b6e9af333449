//! Debug information sits beside the code, and never changes it.

use hlslc::{Options, Output};
use hlslc_bitcode::container::Container;

fn compile(flags: &str) -> Output {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases/debug-info/inlined.hlsl");
    hlslc::compile_file(path, &Options::from_args(format!("-T cs_6_6 {flags}").split_whitespace()).unwrap()).unwrap()
}

fn part(output: &Output, tag: &[u8; 4]) -> Option<Vec<u8>> {
    Container::parse(&output.object).unwrap().part(*tag).map(Vec::from)
}

#[test]
fn the_code_is_the_same() {
    let plain = compile("");
    for flags in ["-Zi", "-Zi -Qembed_debug", "-Zs"] {
        let output = compile(flags);
        assert_eq!((part(&output, b"DXIL"), output.hash), (part(&plain, b"DXIL"), plain.hash), "{flags}");
        assert_eq!(part(&output, b"ILDB").is_some(), flags.contains("embed"), "{flags}");
    }
    assert_ne!(compile("-Zi -Zss").hash, plain.hash);
}

/// LLVM 3.7 cannot read a reference to a string that comes later.
#[test]
fn strings_come_before_their_uses() {
    let module = hlslc_bitcode::load(&compile("-Zi -Qembed_debug").object).unwrap();
    let subprograms = module.view(module.named("llvm.dbg.cu")[0]).field("subprograms");
    assert_eq!(
        subprograms.operands().map(|node| node.field("name").str()).collect::<Vec<_>>(),
        ["main", "wave", "shade"]
    );
    for node in subprograms.operands() {
        assert!(node.field("name").id.unwrap().index() < node.id.unwrap().index());
    }
}

#[test]
fn the_container_names_its_pdb() {
    let output = compile("-Zs -Fd shade.pdb");
    assert_eq!(part(&output, b"ILDN").unwrap(), b"\0\0\x09\0shade.pdb\0\0\0");
    let pdb = output.pdb.unwrap();
    assert_eq!(pdb.name, "shade.pdb");
    assert!(pdb.bytes.starts_with(b"Microsoft C/C++ MSF 7.00") && pdb.bytes.len().is_multiple_of(512));
    assert!(pdb.bytes.windows(14).any(|text| text == b"return sin(x);"));
}
