//! What becomes of each warning. Phases report every warning they see, and flags and pragmas are applied here.

use hlslc_flags::{Arguments, Flag};
use hlslc_source::{Diagnostic, Loc, Severity, SourceMap};
use hlslc_syntax::preprocess::{WarningAction, WarningPragma};

/// Shown only when asked for by name or by `-Wall`.
const OFF_BY_DEFAULT: &[&str] = &["unused-variable", "unknown-pragmas", "sign-conversion", "shadow"];
/// Errors, unless a flag says otherwise.
const ERRORS_BY_DEFAULT: &[&str] = &["return-type", "hlsl-availability", "hlsl-rayquery-flags"];

pub fn apply(diagnostics: &mut Vec<Diagnostic>, args: &Arguments, pragmas: &[WarningPragma], sources: &SourceMap) {
    if diagnostics.is_empty() {
        return;
    }
    let pragmas: Vec<_> = pragmas.iter().map(|pragma| (reading_order(pragma.loc, sources), pragma)).collect();
    diagnostics.retain_mut(|diagnostic| {
        let order = reading_order(diagnostic.loc, sources);
        let earlier = pragmas.iter().take_while(|(other, _)| *other < order).map(|&(_, pragma)| pragma);
        let name = diagnostic.flag.unwrap_or_default();
        let severity = match diagnostic.severity {
            Severity::Error => Some(Severity::Error),
            Severity::Warning => severity(name, args, pragma_in_force(name, earlier)),
            Severity::Note => severity(name, args, pragma_in_force(name, earlier)).and(Some(Severity::Note)),
        };
        severity.map(|severity| diagnostic.severity = severity).is_some()
    });
}

/// The `#include`s that lead to `loc`, then `loc`: these sort as the text is read.
fn reading_order(loc: Loc, sources: &SourceMap) -> Vec<Loc> {
    let includer = |&loc: &Loc| Some(sources.outside_macros(sources.file(sources.locate(loc)?.0).included_from));
    let mut path: Vec<_> = std::iter::successors(Some(sources.outside_macros(loc)), includer).collect();
    path.reverse();
    path
}

/// Whether `-W` and `group` mean the warning called `name`, as `conversion` covers `literal-conversion`.
fn covers(group: &str, name: &str) -> bool {
    group == name
        || (group == "conversion" && name.ends_with("-conversion"))
        || (group == "unused" && name.starts_with("unused-"))
        || ["all", "everything"].contains(&group)
}

fn pragma_in_force<'a>(name: &str, pragmas: impl Iterator<Item = &'a WarningPragma>) -> Option<WarningAction> {
    let (mut current, mut saved) = (None, Vec::new());
    for pragma in pragmas {
        match pragma.action {
            WarningAction::Push => saved.push(current),
            WarningAction::Pop => current = saved.pop().unwrap_or(current),
            action if covers(&pragma.name, name) => current = Some(action),
            _ => {}
        }
    }
    current
}

fn severity(name: &str, args: &Arguments, pragma: Option<WarningAction>) -> Option<Severity> {
    let mut enabled = !OFF_BY_DEFAULT.contains(&name);
    let mut all_are_errors = args.has(Flag::WarningsAreErrors);
    let mut is_error = ERRORS_BY_DEFAULT.contains(&name).then_some(true);
    for value in args.values(Flag::Warning) {
        let (positive, value) = value.strip_prefix("no-").map_or((true, value), |value| (false, value));
        match value.strip_prefix("error").map(|rest| rest.trim_start_matches(['=', '-'])) {
            Some("") => all_are_errors = positive,
            Some(group) if covers(group, name) => (is_error, enabled) = (Some(positive), enabled || positive),
            None if covers(value, name) => enabled = positive,
            _ => {}
        }
    }
    if let Some(action) = pragma {
        (enabled, is_error) = (action != WarningAction::Ignore, (action == WarningAction::Error).then_some(true));
    }
    match is_error {
        _ if !enabled => None,
        Some(true) => Some(Severity::Error),
        _ if args.has(Flag::NoWarnings) => None,
        None if all_are_errors => Some(Severity::Error),
        _ => Some(Severity::Warning),
    }
}
