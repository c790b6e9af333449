//! The parts of the container. The validator builds most of them again from the bitcode, and compares bytes.

mod node_tables;
mod pdb;
mod pipeline_state;
mod runtime_data;
mod signature;
mod source_info;
mod subobjects;

use hlslc_bitcode::container::{Builder, Hash, ProgramVersion, shader_hash};
use hlslc_bitcode::{Keep, Module, write};

use crate::program::Program;
use crate::signature::Table;
use crate::{DebugInfo, Output};

pub fn assemble(program: &Program, module: &Module, reflection: &Module, debug_info: Option<&DebugInfo>) -> Output {
    let (target, validator) = (program.cx().target, program.options.validator.0);
    let mut container = Builder::new();
    container.add(*b"SFI0", &program.flags.features().to_le_bytes());
    if program.is_library() {
        if validator >= 8 {
            container.add(*b"VERS", &compiler_version());
        }
        container.add(*b"RDAT", &runtime_data::write(program));
    } else {
        for (tag, table) in [(b"ISG1", Table::Input), (b"OSG1", Table::Output), (b"PSG1", Table::Patch)] {
            let elements = &program.interfaces[0][table];
            if table != Table::Patch || !elements.is_empty() {
                container.add(*tag, &signature::write(program, elements));
            }
        }
        container.add(*b"PSV0", &pipeline_state::write(program));
        program.root_signatures[0].iter().for_each(|bytes| container.add(*b"RTS0", bytes));
    }
    let version = ProgramVersion { kind: target.stage as u32, major: 6, minor: target.model.0.into() };
    let (bitcode, reflection) = (write(module, Keep { debug_info: false, ..Keep::ALL }), write(reflection, Keep::ALL));
    let debug_bitcode =
        debug_info.filter(|info| info.has_lines || info.hashes_source).map(|_| write(module, Keep::ALL));
    let hashes_source = debug_info.is_some_and(|info| info.hashes_source);
    let hash = shader_hash(debug_bitcode.as_ref().filter(|_| hashes_source).unwrap_or(&bitcode));
    let debug_bitcode = debug_bitcode.filter(|_| debug_info.is_some_and(|info| info.has_lines));
    let pdb_name = debug_info
        .map(|info| info.pdb_name.map_or_else(|| format!("{:032x}.pdb", u128::from_be_bytes(hash)), String::from));

    let add_common_parts = |container: &mut Builder, has_debug_module: bool| {
        debug_bitcode
            .iter()
            .filter(|_| has_debug_module)
            .for_each(|code| container.add_program(*b"ILDB", version, code));
        container.add_program(*b"STAT", version, &reflection);
        if let Some(name) = &pdb_name {
            let mut part = Bytes::default();
            part.words([(name.len() as u32) << 16]).string(name);
            container.add(*b"ILDN", &part.align().0);
        }
        if validator >= 5 {
            container.add_shader_hash(hash, hashes_source);
        }
    };
    add_common_parts(&mut container, debug_info.is_some_and(|info| info.is_embedded));
    container.add_program(*b"DXIL", version, &bitcode);
    let pdb = debug_info.map(|info| {
        let mut contents = Builder::new();
        if !info.has_lines {
            contents.add(*b"SRCI", &source_info::write(info));
        }
        add_common_parts(&mut contents, true);
        pdb::write(&contents.finish(Hash::None), hash)
    });
    Output { container: container.finish(Hash::Validated), pdb: pdb_name.zip(pdb) }
}

/// Major and minor version, flags, a count of commits, and two strings: a commit, which is left empty, and a name.
fn compiler_version() -> Vec<u8> {
    const STRINGS: &str = concat!("\0hlslc ", env!("CARGO_PKG_VERSION"), "\0");
    let number = |text: &str| text.parse::<u32>().unwrap_or(0);
    let version = number(env!("CARGO_PKG_VERSION_MAJOR")) | number(env!("CARGO_PKG_VERSION_MINOR")) << 16;
    let mut part = Bytes::default();
    part.words([version, 0, 0, STRINGS.len() as u32]).bytes(STRINGS.as_bytes()).align();
    part.0
}

/// Little-endian data.
#[derive(Default)]
struct Bytes(Vec<u8>);

impl Bytes {
    fn words(&mut self, words: impl IntoIterator<Item = u32>) -> &mut Self {
        self.0.extend(words.into_iter().flat_map(u32::to_le_bytes));
        self
    }

    fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.extend_from_slice(bytes);
        self
    }

    /// Appends the text and a NUL, and gives where it starts.
    fn string(&mut self, text: &str) -> u32 {
        let start = self.size();
        self.bytes(text.as_bytes()).bytes(&[0]);
        start
    }

    fn align(&mut self) -> &mut Self {
        self.0.resize(self.0.len().next_multiple_of(4), 0);
        self
    }

    fn size(&self) -> u32 {
        self.0.len() as u32
    }
}
