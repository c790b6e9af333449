//! Attributes and annotations.

use hlslc_source::Diagnostic;
use hlslc_syntax::ast::{self, Annotation};
use hlslc_syntax::symbols;
use smallvec::SmallVec;

use super::Checker;
use super::suggestion::suggest;
use crate::attributes::{Arg, ArgKind, Attribute, AttributeKind, Attributes, DEFINITIONS, Subject};
use crate::options::Fact;
use crate::tree::{Decorations, ExprKind, Register};
use crate::types::Type;

const ATTRIBUTE_LIMIT: usize = 256;

impl<'a> Checker<'a> {
    #[inline]
    pub(super) fn attributes(&mut self, written: &'a [ast::Attribute<'a>], subject: Subject) -> Attributes<'a> {
        if written.is_empty() {
            return Attributes::default();
        }
        if let Some(excess) = written.get(ATTRIBUTE_LIMIT) {
            self.error(excess.name.loc, format!("a declaration can have at most {ATTRIBUTE_LIMIT} attributes"));
            return Attributes::default();
        }
        let checked: SmallVec<[_; 2]> =
            written.iter().filter_map(|attribute| self.attribute(attribute, subject)).collect();
        let checked = Attributes(self.slice(&checked));
        if checked.0.len() > 1 {
            self.check_repeats(checked);
        }
        checked
    }

    fn check_repeats(&mut self, attributes: Attributes<'a>) {
        for (index, first) in attributes.0.iter().enumerate().filter(|(_, it)| !it.kind.is_inline_spirv()) {
            let Some(next) = attributes.0[index + 1..].iter().find(|next| next.kind == first.kind) else { continue };
            let name = first.kind.name();
            let complaint = match first.kind {
                _ if first.has_arguments_of(next) => continue,
                AttributeKind::Experimental => continue,
                AttributeKind::Shader | AttributeKind::WaveSize => {
                    Diagnostic::error(first.loc, format!("the function has two different `{name}` attributes"))
                }
                _ => {
                    let note =
                        Diagnostic::note(first.loc, format!("this `{name}` has no effect, since another follows"));
                    Diagnostic { flag: Some("ignored-attributes"), ..note }
                }
            };
            self.report(complaint.label(next.loc, "the other one"));
        }
    }

    fn attribute(&mut self, written: &'a ast::Attribute<'a>, subject: Subject) -> Option<Attribute<'a>> {
        let loc = written.name.loc;
        let name = match written.namespace {
            Some(namespace) => format!("{}::{}", self.text(namespace), self.text(written.name.symbol)),
            None => self.text(written.name.symbol).into(),
        };
        let is_vulkan = written.namespace == Some(symbols::VK);
        if is_vulkan && !self.options.has(Fact::Spirv) {
            self.warn("ignored-attributes", loc, format!("`{name}` is ignored without `-spirv`"));
            return None;
        }
        let Some(definition) = DEFINITIONS.iter().find(|definition| definition.name.eq_ignore_ascii_case(&name)) else {
            let complaint = if name.starts_with("vk::ext_") {
                Diagnostic::error(loc, format!("the attribute `{name}` is not supported"))
            } else {
                Diagnostic::warning("unknown-attributes", loc, format!("unknown attribute `{name}` is ignored"))
            };
            self.report(suggest(complaint, &name, DEFINITIONS.iter().map(|definition| definition.name)));
            return None;
        };
        if !definition.subjects.contains(&subject) {
            let message = format!("`{name}` has no meaning here");
            match definition.subjects[0] {
                _ if matches!(subject, Subject::Loop | Subject::If | Subject::Switch | Subject::OtherStatement) => {
                    self.warn("misplaced-attributes", loc, message)
                }
                Subject::Loop | Subject::If | Subject::Switch | Subject::OtherStatement => {
                    self.warn("attribute-statement", loc, message)
                }
                _ => self.error(loc, message),
            }
            return None;
        }
        self.program.inline_spirv.is_used |= definition.kind.is_inline_spirv();
        let (least, most) = (definition.required, definition.args.len());
        if !(least..=most).contains(&written.args.len()) {
            let wanted = if least == most { least.to_string() } else { format!("{least} to {most}") };
            self.error(loc, format!("`{name}` takes {wanted} arguments, not {}", written.args.len()));
            return None;
        }
        let args = written.args.iter().zip(definition.args).map(|(arg, &kind)| self.attribute_arg(arg, kind));
        let args: SmallVec<[_; 3]> = args.collect::<Option<_>>()?;
        Some(Attribute { kind: definition.kind, args: self.slice(&args), loc })
    }

    fn attribute_arg(&mut self, written: &'a ast::Expr<'a>, kind: ArgKind) -> Option<Arg<'a>> {
        if let (ArgKind::Name, ast::ExprKind::Name(symbol)) = (kind, written.kind) {
            return Some(Arg::Text(self.arena.alloc_str(self.text(symbol))));
        }
        let arg = self.expression(written);
        let number = self.program.evaluate(&arg).filter(|numbers| numbers.len() == 1).map(|numbers| numbers[0]);
        let wanted = match (kind, arg.kind, number) {
            _ if arg.ty == Type::Error => return None,
            (ArgKind::Text, ExprKind::String(text), _) => return Some(Arg::Text(text)),
            (ArgKind::Float, _, Some(number)) => return Some(Arg::Float(number.as_float() as f32)),
            (ArgKind::Int, _, Some(number)) if number.as_int() >= 0 => return Some(Arg::Int(number.as_int() as u32)),
            (ArgKind::Plane, _, Some(_)) => return Some(Arg::Int(0)),
            (ArgKind::Plane, ..) if arg.ty == Type::vector(crate::scalar::Scalar::Float, 4) => {
                return Some(Arg::Plane(self.alloc(arg)));
            }
            (ArgKind::Plane, ..) => "a `float4`",
            (ArgKind::Signed, _, Some(number)) => return Some(Arg::Int(number.as_int() as u32)),
            (ArgKind::Signed, ..) => "a constant integer",
            (ArgKind::Name, ..) => "a name",
            (ArgKind::Text, ..) => "a string",
            (ArgKind::Float, ..) => "a constant number",
            (ArgKind::Int, ..) => "a constant integer that is not negative",
        };
        self.error(arg.loc, format!("expected {wanted} here"));
        None
    }

    #[inline]
    pub(super) fn decorations(
        &mut self,
        attributes: Attributes<'a>,
        annotations: &'a [Annotation<'a>],
    ) -> &'a Decorations<'a> {
        if attributes.0.is_empty() && annotations.is_empty() {
            return Decorations::NONE;
        }
        let mut all = Decorations { attributes, ..*Decorations::NONE };
        for &annotation in annotations {
            match annotation {
                Annotation::Semantic(name) => {
                    self.check_semantic(name);
                    all.semantic = Some(name);
                }
                Annotation::Register(mut register, offset) => {
                    if let (Some((_, number)), Some(offset)) = (&mut register.slot, offset)
                        && let Some(Arg::Int(offset)) = self.attribute_arg(offset, ArgKind::Int)
                    {
                        *number = number.saturating_add(offset);
                    }
                    self.add_register(&mut all, register);
                }
                Annotation::PackOffset(offset, loc) => {
                    if self.block.is_none()
                        || self.scopes.is_local()
                        || self.scopes.owner() != super::ScopeKind::Namespace
                    {
                        self.error(loc, "`packoffset` is only allowed on a member of a `cbuffer`");
                    }
                    all.offset = Some(offset);
                }
                Annotation::PayloadAccess(access, stages) => {
                    all.payload_access = self.slice(&[all.payload_access, &[(access, stages)]].concat());
                }
                Annotation::BitWidth(width) => self.error(width.loc, "only a struct's member can have a width in bits"),
            }
        }
        self.alloc(all)
    }

    fn check_semantic(&mut self, semantic: ast::Name) {
        const TARGET: &str = "SV_Target";
        let Some((name, index)) = self.text(semantic.symbol).split_at_checked(TARGET.len()) else { return };
        if name.eq_ignore_ascii_case(TARGET)
            && index.parse().is_ok_and(|index: u64| index > hlslc_ir::LAST_RENDER_TARGET.into())
        {
            self.error(
                semantic.loc,
                format!(
                    "there are only the render targets `SV_Target0` to `SV_Target{}`",
                    hlslc_ir::LAST_RENDER_TARGET
                ),
            );
        }
    }

    fn add_register(&mut self, all: &mut Decorations<'a>, register: Register) {
        let is_for_this_stage = |profile| self.text(profile).starts_with(self.options.stage().profile().unwrap_or(""));
        if !register.profile.is_none_or(is_for_this_stage) {
            return;
        }
        match (register.slot, all.register) {
            (Some(('c', row)), _) if self.block.is_none() => all.offset = Some(row.saturating_mul(16)),
            (Some(('c' | 'i', _)), _) => {}
            (Some((letter, _)), _) if !"bstu".contains(letter) => {
                self.error(register.loc, format!("`{letter}` is not a kind of register: use `b`, `s`, `t` or `u`"));
            }
            (_, Some(earlier)) if earlier.profile.is_some() && register.profile.is_none() => {}
            (Some((letter, number)), Some(Register { slot: Some(earlier), profile, .. }))
                if letter == earlier.0 && number != earlier.1 && profile == register.profile =>
            {
                self.error(register.loc, "the declaration has two different registers");
            }
            (_, earlier) => {
                all.other_registers = self.slice(&[earlier.as_slice(), all.other_registers].concat());
                all.register = Some(register);
            }
        }
    }
}
