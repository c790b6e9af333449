//! What a compilation produces.

use std::time::Duration;

use crate::Diagnostic;

/// A compiled shader, and what came with it.
#[derive(Clone, Default, Debug)]
#[non_exhaustive]
pub struct Output {
    /// A DXIL container or a SPIR-V module; text under `-P` or `-emit-llvm`.
    pub object: Vec<u8>,
    /// Warnings and notes.
    pub diagnostics: Vec<Diagnostic>,
    /// Every file that was included, once each, in the order read.
    pub includes: Vec<String>,
    /// For DXIL, what `-Fre` writes and `IDxcUtils::CreateReflection` reads, even under `-Qstrip_reflect`.
    pub reflection: Option<Vec<u8>>,
    /// For DXIL with a root signature, a container that holds only that, even under `-Qstrip_rootsignature`.
    pub root_signature: Option<Vec<u8>>,
    /// For DXIL, a `DxcShaderHash`: four bytes of flags, then the digest by which tools know the shader.
    pub hash: Option<[u8; 20]>,
    /// For DXIL under `-Zi` or `-Zs`.
    pub pdb: Option<Pdb>,
    /// What `-print-after-all` prints.
    pub trace: String,
    /// Under `-ftime-report`, how long each phase took.
    pub timings: Vec<(&'static str, Duration)>,
}

/// Debug information, as a file of its own.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Pdb {
    /// The name under which the shader tells debuggers to look for it.
    pub name: String,
    /// The file's content.
    pub bytes: Vec<u8>,
}
