use std::fmt::Write;

use expect_test::expect_file;
use hlslc_rootsig::*;
use hlslc_source::{Diagnostics, Loc};

const CASES: &str = include_str!("signatures.txt");

fn compile(text: &str, version: Version) -> Result<RootSignature, String> {
    let mut diagnostics = Diagnostics::default();
    parse(text, Loc::NONE, version, Scope::Global, &mut diagnostics)
        .ok_or_else(|| diagnostics.into_vec().remove(0).message)
}

/// Each line of `signatures.txt` gives its words or its error, in each version.
#[test]
fn signatures() {
    let mut results = String::new();
    for text in CASES.lines() {
        let mut outcomes = Vec::from([Version::V1_0, Version::V1_1].map(|version| match compile(text, version) {
            Ok(signature) => {
                let bytes = signature.serialize();
                assert_eq!(RootSignature::deserialize(&bytes), Some(signature));
                format!("{:x?}", Vec::from_iter(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word))))
            }
            Err(message) => message,
        }));
        outcomes.dedup();
        writeln!(results, "{text}\n    {}", outcomes.join("\n    ")).unwrap();
    }
    expect_file!["signatures.expected"].assert_eq(&results);
}

#[test]
fn coverage() {
    let text = "RootFlags(DENY_HULL_SHADER_ROOT_ACCESS), SRV(t0), DescriptorTable(SRV(t1, numDescriptors = 2)), \
                SRV(t5, visibility = SHADER_VISIBILITY_PIXEL)";
    let signature = compile(text, Version::V1_1).unwrap();
    let covers = |stage, first, count, needs_table| {
        let registers = Registers { class: Class::Srv, space: 0, first, count };
        signature.check_covers(stage, &[Binding { registers, needs_table }]).is_ok()
    };
    assert!(covers(Visibility::All, 0, 1, false) && !covers(Visibility::All, 0, 1, true));
    assert!(covers(Visibility::All, 1, 2, true) && !covers(Visibility::All, 0, 2, false));
    assert!(covers(Visibility::All, 2, UNBOUNDED, true) && !covers(Visibility::All, 2, 2, true));
    assert!(covers(Visibility::Pixel, 5, 1, false) && !covers(Visibility::Vertex, 5, 1, false));
    assert!(!covers(Visibility::Hull, 0, 1, false));
}

#[test]
fn damaged_input_never_panics() {
    for text in CASES.lines() {
        for (at, _) in text.char_indices() {
            let spliced = [&text[..at], &text[text.ceil_char_boundary(at + 3)..]].concat();
            assert!(
                compile(&spliced, Version::V1_1).map_or_else(|message| !message.is_empty(), |s| s.validate().is_ok())
            );
        }
        let Ok(bytes) = compile(text, Version::V1_1).map(|signature| signature.serialize()) else { continue };
        for at in 0..bytes.len() {
            assert_eq!(RootSignature::deserialize(&bytes[..at]), None);
            let mut damaged = bytes.clone();
            damaged[at] ^= 0x81;
            RootSignature::deserialize(&damaged).map(|signature| signature.validate());
        }
    }
}
