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
    /// What `-print-after-all` prints.
    pub trace: String,
    /// Under `-ftime-report`, how long each phase took.
    pub timings: Vec<(&'static str, Duration)>,
}
