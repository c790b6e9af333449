//! Finding template arguments by matching types as written against types.

use hlslc_source::{Loc, Symbol};
use hlslc_syntax::ast::{self, Decl, Dimensions, Modifiers, TemplateArg, TemplateParam, TypeKind, TypeName};

use super::Checker;
use super::scope::{Entity, Overload, ScopeId};
use super::template::{Argument, Arguments, Template, TemplateId, canonical, specialized_path};
use crate::tree::FunctionId;
use crate::types::{Qualified, Shape, Type};

/// How a specialisation fits an instance.
pub(super) struct Fit {
    /// More is more specialised.
    pub rank: (u32, isize),
    /// For the specialisation's own parameters.
    pub arguments: Vec<Option<Argument>>,
}

struct Deduction<'a> {
    params: &'a [TemplateParam<'a>],
    found: Vec<Option<Argument>>,
    /// This many arguments were written out.
    explicit: usize,
    /// How many parts of the patterns were not bare parameters: more is more specialised.
    specificity: u32,
}

impl<'a> Deduction<'a> {
    fn new(params: &'a [TemplateParam<'a>], explicit: &[Argument]) -> Self {
        let mut found: Vec<_> = explicit.iter().copied().map(Some).collect();
        found.resize(params.len().max(explicit.len()), None);
        Deduction { params, found, explicit: explicit.len(), specificity: 0 }
    }

    fn position(&self, name: Symbol) -> Option<usize> {
        self.params.iter().position(|param| param.name.symbol == name)
    }

    /// False if the parameter already has another argument.
    fn settle(&mut self, index: usize, argument: Argument) -> bool {
        let is_literal = |ty: Qualified| ty.ty.scalar().is_some_and(|scalar| scalar.is_literal());
        match (self.found[index], argument) {
            _ if index < self.explicit => return true,
            (None, _) => {}
            (Some(Argument::Type(old)), Argument::Type(new)) if old.ty.concrete() == new.ty.concrete() => {
                self.specificity += 1;
                if !is_literal(old) {
                    return true;
                }
            }
            (Some(old), new) => return old == new,
        }
        self.found[index] = Some(argument);
        true
    }

    fn arguments(&self) -> Vec<Option<Argument>> {
        let concrete = |argument| match argument {
            Argument::Type(ty) => Argument::Type(Qualified { ty: ty.ty.concrete(), ..ty }),
            value => value,
        };
        self.found.iter().map(|argument| argument.map(concrete)).collect()
    }
}

impl<'a> Checker<'a> {
    /// Runs `work` without reporting. `None` if it would have reported an error.
    fn try_quietly<T>(&mut self, work: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let outer = self.trial.replace(false);
        let result = work(self).filter(|_| self.trial == Some(false));
        self.trial = outer;
        result
    }

    /// The instance of a function template for these argument types, or why there is none.
    pub(super) fn deduce_function(
        &mut self,
        id: TemplateId,
        explicit: &[Argument],
        types: &[Type],
        result: Option<Type>,
        loc: Loc,
    ) -> Result<FunctionId, &'static str> {
        let Template { written, scope, .. } = self.templates.table[id];
        let Decl::Function(function) = written.decl else { return Err("it is not a function") };
        let mut deduction = Deduction::new(written.params, &canonical(explicit));
        let matches = self.try_quietly(|this| {
            this.within(scope, |this| {
                let mut pairs = function.params.iter().zip(types);
                let all = pairs.all(|(param, &ty)| {
                    this.unify(&mut deduction, &param.ty, param.declarators[0].dimensions, ty.into())
                });
                (all && result.is_none_or(|ty| this.unify(&mut deduction, &function.result, &[], ty.into())))
                    .then_some(())
            })
        });
        matches.ok_or("the arguments do not fit its parameters, or disagree about a template argument")?;
        match self.try_quietly(|this| this.instantiate_with_defaults(id, &deduction.arguments(), loc)) {
            Some(Entity::Functions(&[Overload::Function(instance)], _)) => Ok(instance),
            _ if deduction
                .found
                .iter()
                .zip(written.params)
                .any(|(found, param)| found.is_none() && param.default.is_none()) =>
            {
                Err("a template argument cannot be deduced")
            }
            _ => Err("its declaration is not valid for these template arguments"),
        }
    }

    /// Ranks function templates that fit a call equally well.
    pub(super) fn specificity(&self, id: TemplateId) -> u32 {
        let written = self.templates.table[id].written;
        let Decl::Function(function) = written.decl else { return 0 };
        let (mut seen, mut score) = (Vec::new(), 0);
        for param in function.params {
            let bare = if let TypeKind::Named(path) = param.ty.kind { path.as_symbol() } else { None };
            let is_new_parameter =
                bare.is_some_and(|name| written.params.iter().any(|p| p.name.symbol == name) && !seen.contains(&name));
            seen.extend(bare);
            score += u32::from(!is_new_parameter) + param.declarators[0].dimensions.len() as u32;
        }
        (score << 8) + 255u32.saturating_sub(written.params.len() as u32)
    }

    /// The definition that an instance of a struct or variable uses, and the scope of its parameters.
    pub(super) fn best_specialization(
        &mut self,
        id: TemplateId,
        arguments: &[Argument],
        loc: Loc,
    ) -> Option<(ast::Template<'a>, ScopeId)> {
        let Template { written: primary, scope: outer, .. } = self.templates.table[id];
        let (written, given) = match self.specialization_for(id, arguments, loc) {
            Some((written, fit)) => (*written, fit.arguments),
            None => (primary, arguments.iter().copied().map(Some).collect()),
        };
        Some((written, self.bind_parameters(outer, written.params, &given, loc)?.0))
    }

    /// `None` where the primary template serves.
    pub(super) fn specialization_for(
        &mut self,
        id: TemplateId,
        arguments: &[Argument],
        loc: Loc,
    ) -> Option<(&'a ast::Template<'a>, Fit)> {
        if let Some(&written) = self.templates.explicit_specializations.get(&(id, canonical(arguments))) {
            return Some((written, Fit { rank: (u32::MAX, 0), arguments: Vec::new() }));
        }
        let mut best: Option<(_, Fit)> = None;
        for index in 0..self.templates.table[id].specializations.len() {
            let written = self.templates.table[id].specializations[index];
            let fit = self.fit(id, written.params, specialized_path(written)?.last.args?, arguments, loc);
            if let Some(fit) = fit.filter(|fit| best.as_ref().is_none_or(|(_, best)| fit.rank > best.rank)) {
                best = Some((written, fit));
            }
        }
        best
    }

    /// Matches an instance's arguments against the `patterns` of a partial specialisation with these parameters.
    pub(super) fn fit(
        &mut self,
        id: TemplateId,
        params: &'a [TemplateParam<'a>],
        patterns: &'a [TemplateArg<'a>],
        arguments: &[Argument],
        loc: Loc,
    ) -> Option<Fit> {
        let (outer, mut deduction) = (self.templates.table[id].scope, Deduction::new(params, &[]));
        self.try_quietly(|this| {
            this.within(outer, |this| this.unify_all(&mut deduction, patterns, arguments)).then_some(())?;
            let (scope, _) = this.bind_parameters(outer, params, &deduction.arguments(), loc)?;
            let spelt = this.within(scope, |this| this.complete_arguments(id, patterns, loc))?;
            (canonical(&spelt) == canonical(arguments)).then_some(())
        })?;
        Some(Fit { rank: (deduction.specificity, -(params.len() as isize)), arguments: deduction.arguments() })
    }

    fn unify_all(
        &mut self,
        deduction: &mut Deduction<'a>,
        patterns: &'a [TemplateArg<'a>],
        actual: &[Argument],
    ) -> bool {
        patterns.iter().zip(actual).all(|(&pattern, &actual)| match (pattern, actual) {
            (TemplateArg::Type(pattern), Argument::Type(ty)) => self.unify(deduction, pattern, pattern.dimensions, ty),
            (TemplateArg::Type(TypeName { kind: TypeKind::Named(path), .. }), value) => {
                unify_name(deduction, path.as_symbol(), value)
            }
            _ => unify_name(deduction, None, actual),
        })
    }

    /// Learns what the pattern says of the parameters. What names none of them matches here, and is checked later.
    fn unify(
        &mut self,
        deduction: &mut Deduction<'a>,
        pattern: &'a TypeName<'a>,
        dimensions: Dimensions<'a>,
        mut actual: Qualified,
    ) -> bool {
        for dimension in dimensions {
            let Type::Array(array) = actual.ty else { return false };
            let array = self.program.array(array);
            let name = dimension
                .and_then(|length| if let ast::ExprKind::Name(name) = length.kind { Some(name) } else { None });
            if !unify_name(deduction, name, Argument::Value(array.length.into())) {
                return false;
            }
            (actual.ty, deduction.specificity) = (array.element, deduction.specificity + 1);
        }
        if pattern.modifiers.contains(Modifiers::CONST) {
            actual.modifiers -= Modifiers::CONST;
            deduction.specificity += 1;
        }
        let TypeKind::Named(path) = &pattern.kind else { return true };
        let Some(patterns) = path.last.args else {
            return unify_name(deduction, path.as_symbol(), Argument::Type(actual));
        };
        deduction.specificity += 1;
        if let Some(index) = deduction.position(path.last.name.symbol).filter(|_| !path.is_qualified()) {
            let Type::Record(record) = actual.ty else { return false };
            return self.record_states[record]
                .template
                .is_some_and(|id| deduction.settle(index, Argument::Template(id)))
                && self.unify_all(deduction, patterns, self.program.records[record].arguments);
        }
        let Some(entity) = self.try_quietly(|this| this.resolve(path)) else { return true };
        match self.arguments_of(self.as_template(entity), actual.ty) {
            Some(arguments) => self.unify_all(deduction, patterns, &arguments),
            None => true,
        }
    }

    /// The arguments with which the template makes this type, or a base of it.
    fn arguments_of(&self, template: Entity, ty: Type) -> Option<Arguments> {
        let of = |scalar| Argument::Type(Type::of(scalar).into());
        Some(match (template, ty) {
            (Entity::Vector, Type::Numeric(scalar, Shape::Vector(lanes))) => {
                Arguments::from_slice(&[of(scalar), Argument::Value(lanes.into())])
            }
            (Entity::Matrix, Type::Numeric(scalar, Shape::Matrix(rows, columns))) => {
                Arguments::from_slice(&[of(scalar), Argument::Value(rows.into()), Argument::Value(columns.into())])
            }
            (Entity::Vulkan(_), _) => self.pointer_arguments(ty)?,
            (Entity::Object(class), _) => {
                let object = self.program.as_object(ty).filter(|object| object.kind == class.kind)?;
                let element = Some(Argument::Type(object.element)).filter(|_| object.element.ty != Type::Void);
                element.into_iter().chain(object.constants.map(|constant| Argument::Value(constant.into()))).collect()
            }
            (Entity::Template(id), Type::Record(record)) => match self.record_states[record].template {
                Some(origin) if origin == id => Arguments::from_slice(self.program.records[record].arguments),
                _ => self.arguments_of(template, Type::Record(self.program.base_of(record)?))?,
            },
            _ => return None,
        })
    }
}

fn unify_name(deduction: &mut Deduction, name: Option<Symbol>, actual: Argument) -> bool {
    match name.and_then(|name| deduction.position(name)) {
        Some(index) => deduction.settle(index, actual),
        None => {
            deduction.specificity += 1;
            true
        }
    }
}
