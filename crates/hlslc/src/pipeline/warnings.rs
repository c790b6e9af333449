//! What becomes of each warning. Phases report every warning they see, and the flags are applied here.

use hlslc_flags::{Arguments, Flag};
use hlslc_source::{Diagnostic, Severity};

/// Shown only when asked for by name or by `-Wall`.
const OFF_BY_DEFAULT: &[&str] = &["unused-variable", "unknown-pragmas", "sign-conversion", "shadow"];
/// Errors, unless a flag says otherwise.
const ERRORS_BY_DEFAULT: &[&str] = &["hlsl-availability", "hlsl-rayquery-flags"];

pub fn apply(args: &Arguments, mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    diagnostics.retain_mut(|diagnostic| {
        let severity = match diagnostic.severity {
            Severity::Error => Some(Severity::Error),
            Severity::Note => (!args.has(Flag::NoWarnings)).then_some(Severity::Note),
            Severity::Warning => severity(args, diagnostic.flag.unwrap_or_default()),
        };
        severity.map(|severity| diagnostic.severity = severity).is_some()
    });
    diagnostics
}

fn severity(args: &Arguments, name: &str) -> Option<Severity> {
    let mut enabled = !OFF_BY_DEFAULT.contains(&name);
    let mut all_are_errors = args.has(Flag::WarningsAreErrors);
    let mut is_error = ERRORS_BY_DEFAULT.contains(&name).then_some(true);
    for value in args.values(Flag::Warning) {
        let (positive, value) = value.strip_prefix("no-").map_or((true, value), |value| (false, value));
        match value.strip_prefix("error").map(|rest| rest.trim_start_matches(['=', '-'])) {
            Some("") => all_are_errors = positive,
            Some(group) if group == name => (is_error, enabled) = (Some(positive), enabled || positive),
            None if [name, "all", "everything"].contains(&value) => enabled = positive,
            _ => {}
        }
    }
    match is_error {
        _ if !enabled => None,
        Some(true) => Some(Severity::Error),
        _ if args.has(Flag::NoWarnings) => None,
        None if all_are_errors => Some(Severity::Error),
        _ => Some(Severity::Warning),
    }
}
