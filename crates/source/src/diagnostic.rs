//! Errors and warnings, as data.

use crate::Loc;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Severity {
    Note,
    Warning,
    Error,
}

#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Label {
    pub loc: Loc,
    pub message: String,
}

/// A message starts in lower case, has no full stop, and puts the user's words in backticks.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Diagnostic {
    pub severity: Severity,
    pub loc: Loc,
    pub message: String,
    /// A warning's name under `-W`.
    pub flag: Option<&'static str>,
    pub labels: Vec<Label>,
    pub help: Option<String>,
}

impl Diagnostic {
    fn new(severity: Severity, flag: Option<&'static str>, loc: Loc, message: String) -> Self {
        Diagnostic { severity, loc, message, flag, labels: Vec::new(), help: None }
    }

    #[cold]
    pub fn error(loc: Loc, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, None, loc, message.into())
    }

    #[cold]
    pub fn warning(flag: &'static str, loc: Loc, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, Some(flag), loc, message.into())
    }

    #[cold]
    pub fn note(loc: Loc, message: impl Into<String>) -> Self {
        Self::new(Severity::Note, None, loc, message.into())
    }

    pub fn label(mut self, loc: Loc, message: impl Into<String>) -> Self {
        self.labels.push(Label { loc, message: message.into() });
        self
    }

    pub fn help(mut self, message: impl Into<String>) -> Self {
        self.help = Some(message.into());
        self
    }
}

/// What one compilation has to say. Phases report here and go on.
#[derive(Clone, Default, Debug)]
pub struct Diagnostics {
    list: Vec<Diagnostic>,
    errors: usize,
    warnings: usize,
}

impl Diagnostics {
    /// Errors past this many are counted but not kept; so are warnings, past ten times as many.
    pub const ERROR_LIMIT: usize = 100;

    /// Drops a repeat: unrolling, inlining and templates show one mistake many times.
    #[cold]
    pub fn report(&mut self, diagnostic: Diagnostic) {
        let (count, limit) = match diagnostic.severity {
            Severity::Error => (&mut self.errors, Self::ERROR_LIMIT),
            _ => (&mut self.warnings, 10 * Self::ERROR_LIMIT),
        };
        *count += 1;
        let repeats = |old: &Diagnostic| old.loc == diagnostic.loc && old.message == diagnostic.message;
        if *count <= limit && !self.list.iter().any(repeats) {
            self.list.push(diagnostic);
        }
    }

    #[cold]
    pub fn error(&mut self, loc: Loc, message: impl Into<String>) {
        self.report(Diagnostic::error(loc, message));
    }

    pub fn append(&mut self, other: Diagnostics) {
        other.list.into_iter().for_each(|diagnostic| self.report(diagnostic));
    }

    pub fn error_count(&self) -> usize {
        self.errors
    }

    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    pub fn as_slice(&self) -> &[Diagnostic] {
        &self.list
    }

    pub fn as_mut_slice(&mut self) -> &mut [Diagnostic] {
        &mut self.list
    }

    pub fn into_vec(self) -> Vec<Diagnostic> {
        self.list
    }
}
