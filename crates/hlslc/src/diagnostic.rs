//! Errors and warnings, as the library's users see them.

use std::fmt;

use hlslc_source::{SourceMap, Style};

/// How much a [`Diagnostic`] matters.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
#[non_exhaustive]
pub enum Severity {
    /// Never an error, even under `-WX`.
    Note,
    /// The shader compiles, but may not do what was meant.
    Warning,
    /// The shader does not compile.
    Error,
}

/// A place in a source file, after `#line`.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Location {
    /// The file's name.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// Counted in bytes, from 1.
    pub column: u32,
}

/// One message. It displays as the command prints it, with the source line.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Diagnostic {
    /// After `-W` flags and pragmas.
    pub severity: Severity,
    /// One line.
    pub message: String,
    /// Absent for a mistake in the options.
    pub location: Option<Location>,
    /// The name that `-Wno-` takes.
    pub warning: Option<&'static str>,
    text: String,
}

impl Diagnostic {
    pub(crate) fn new(inner: hlslc_source::Diagnostic, sources: &SourceMap, style: Style) -> Self {
        let text = hlslc_source::render(&inner, sources, style);
        let severity = match inner.severity {
            hlslc_source::Severity::Note => Severity::Note,
            hlslc_source::Severity::Warning => Severity::Warning,
            hlslc_source::Severity::Error => Severity::Error,
        };
        let position = sources.position(inner.loc);
        let location = position.map(|at| Location { file: at.name.to_owned(), line: at.line, column: at.column });
        Diagnostic { severity, message: inner.message, location, warning: inner.flag, text }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.text.trim_end())
    }
}

/// A failure. It displays as its diagnostics do.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Error {
    /// In the order found. At least one is an error.
    pub diagnostics: Vec<Diagnostic>,
}

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        let inner = hlslc_source::Diagnostic::error(hlslc_source::Loc::NONE, message);
        Error { diagnostics: vec![Diagnostic::new(inner, &SourceMap::default(), Style::default())] }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let texts: Vec<_> = self.diagnostics.iter().map(|diagnostic| diagnostic.text.trim_end()).collect();
        f.write_str(&texts.join("\n"))
    }
}

/// The same as `Display`, so that `unwrap` and `?` in a build script show the source lines.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
