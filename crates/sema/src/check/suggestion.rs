//! Errors for unknown names, with what was probably meant.

use hlslc_source::{Diagnostic, Loc};
use hlslc_syntax::ast::Name;

use super::Checker;
use super::scope::ScopeId;
use crate::builtins::functions::FUNCTIONS;
use crate::builtins::{names, unsupported};

impl Checker<'_> {
    #[cold]
    pub(super) fn undeclared(&mut self, scope: Option<ScopeId>, name: Name) {
        let text = self.text(name.symbol);
        if let Some(error) = not_supported(text, name.loc) {
            return self.report(error);
        }
        let error = Diagnostic::error(
            name.loc,
            match scope.and_then(|scope| self.scopes.table[scope].path.last()) {
                Some(&owner) => format!("no member named `{text}` in `{}`", self.text(owner)),
                None => format!("`{text}` is not declared"),
            },
        );
        if self.trial.is_some() || self.diagnostics.error_count() > hlslc_source::Diagnostics::ERROR_LIMIT {
            return self.report(error);
        }
        let error = match text {
            "vk" => error.help("the `vk` namespace needs `-spirv`"),
            _ if names::numeric_type(text).is_some() => error.help("16-bit types need `-enable-16bit-types`"),
            _ => {
                let declared = self.scopes.visible_names(scope).into_iter().map(|symbol| self.text(symbol));
                let built_in =
                    FUNCTIONS.iter().map(|row| row.name).chain(names::OBJECTS.iter().map(|class| class.name));
                suggest(error, text, declared.chain(built_in.filter(|_| scope.is_none())))
            }
        };
        self.report(error);
    }
}

pub(super) fn not_supported(name: &str, loc: Loc) -> Option<Diagnostic> {
    unsupported::reason(name).map(|reason| Diagnostic::error(loc, format!("`{name}` is not supported: {reason}")))
}

/// Adds the nearest candidate to the error, if any is near.
pub(super) fn suggest<'t>(error: Diagnostic, wrong: &str, candidates: impl Iterator<Item = &'t str>) -> Diagnostic {
    let (most, wrong) = (wrong.len() / 3, wrong.to_ascii_lowercase());
    let near = candidates.filter(|candidate| wrong.len() < 100 && candidate.len().abs_diff(wrong.len()) <= most);
    let nearest =
        near.map(|candidate| (strsim::osa_distance(&wrong, &candidate.to_ascii_lowercase()), candidate)).min();
    match nearest {
        Some((distance, candidate)) if distance <= most => error.help(format!("did you mean `{candidate}`?")),
        _ => error,
    }
}
