//! The templates of the `vk` namespace that spell SPIR-V types and device pointers.

use hlslc_source::{Diagnostic, Loc};
use hlslc_syntax::ast::{self, Name};

use super::Checker;
use super::scope::ScopeKind;
use super::template::{Argument, Arguments};
use crate::attributes::Subject;
use crate::builtins::names::VulkanTemplate;
use crate::inline_spirv::{InlineType, Pointee};
use crate::options::Fact;
use crate::scalar::Scalar;
use crate::tree::{Enum, Expr, ExprKind};
use crate::types::{Object, ObjectKind, Qualified, Type};

impl<'a> Checker<'a> {
    pub(super) fn vulkan_template(
        &mut self,
        template: VulkanTemplate,
        args: &[Argument],
        loc: Loc,
    ) -> Option<Qualified> {
        let ty = self.vulkan_instance(template, args);
        if ty.is_none() {
            let wanted = match template {
                VulkanTemplate::BufferPointer => "a type, and perhaps an alignment that is a power of two",
                VulkanTemplate::PointerCast { .. } => "a pointer in parentheses: it is no type",
                VulkanTemplate::Type => "an opcode, a size, an alignment, and then types",
                VulkanTemplate::OpaqueType => "an opcode, and then types",
                VulkanTemplate::Constant => "an integer type and a constant",
                VulkanTemplate::Literal => "a `vk::integral_constant`",
                VulkanTemplate::ResultId => "a type",
            };
            self.error(loc, format!("this template takes {wanted}"));
        }
        ty
    }

    fn vulkan_instance(&mut self, template: VulkanTemplate, args: &[Argument]) -> Option<Qualified> {
        use Argument::{Type as Of, Value};
        let spelt = |[opcode, size, align]: [i64; 3], operands: &[Argument]| {
            let operands =
                operands.iter().map(|&it| if let Of(ty) = it { Some(ty) } else { None }).collect::<Option<_>>()?;
            let (opcode, size, align) =
                (u16::try_from(opcode).ok()?.into(), size.try_into().ok()?, align.try_into().ok()?);
            Some(InlineType::Spelt { opcode, size, align, operands })
        };
        let inline = match (template, args) {
            (VulkanTemplate::ResultId, &[Of(ty)]) => return Some(ty),
            (VulkanTemplate::BufferPointer, &[Of(ty)]) => {
                return Some(self.buffer_pointer(Pointee { ty, alignment: 0 }));
            }
            (VulkanTemplate::BufferPointer, &[Of(ty), Value(alignment)]) => {
                let alignment = u32::try_from(alignment).ok().filter(|alignment| alignment.count_ones() <= 1)?;
                return Some(self.buffer_pointer(Pointee { ty, alignment }));
            }
            (VulkanTemplate::Type, &[Value(opcode), Value(size), Value(align), ref rest @ ..]) => {
                spelt([opcode, size, align], rest)?
            }
            (VulkanTemplate::OpaqueType, &[Value(opcode), ref rest @ ..]) => spelt([opcode, 0, 0], rest)?,
            (VulkanTemplate::Constant, &[Of(ty), Value(value)]) => {
                let scalar = self.program.underlying(ty.ty).scalar().filter(|scalar| !scalar.is_float())?;
                InlineType::Constant(Type::of(scalar), value)
            }
            (VulkanTemplate::Literal, &[Of(constant)]) => match *self.program.as_inline_type(constant.ty)? {
                InlineType::Constant(ty, value) => InlineType::Literal(ty, value),
                _ => return None,
            },
            _ => return None,
        };
        let index = self.program.inline_spirv.types.insert_full(inline).0 as u32;
        let object = Object { kind: ObjectKind::InlineSpirv, element: Type::Void.into(), constants: [index, 0] };
        Some(self.object_type(object).into())
    }

    fn buffer_pointer(&mut self, pointee: Pointee) -> Qualified {
        let known = self.program.enums.iter().find(|(_, other)| other.pointee == Some(pointee)).map(|(id, _)| id);
        let id = known.unwrap_or_else(|| {
            let alignment = if pointee.alignment > 0 { format!(", {}", pointee.alignment) } else { String::new() };
            let name = self.arena.alloc_str(&format!("vk::BufferPointer<{}{alignment}>", self.describe(pointee.ty.ty)));
            let scope = self.new_scope(ScopeKind::Bindings, None);
            self.enum_scopes.push(scope);
            self.program.enums.push(Enum {
                name,
                underlying: Scalar::UInt64,
                is_scoped: true,
                is_natural: false,
                pointee: Some(pointee),
            })
        });
        Type::Enum(id).into()
    }

    /// `vk::static_pointer_cast<T, A>(pointer)`, or `vk::reinterpret_pointer_cast`.
    pub(super) fn pointer_cast(
        &mut self,
        is_static: bool,
        callee: &ast::Segment<'a>,
        args: &[Expr<'a>],
    ) -> Option<Expr<'a>> {
        let (written, loc) = (self.template_arguments(callee.args.unwrap_or(&[]))?, callee.name.loc);
        let (&[pointer], Some(from)) = (args, args.first().and_then(|pointer| self.program.pointee(pointer.ty))) else {
            return Some(self.fail(loc, "the cast takes one `vk::BufferPointer`"));
        };
        let named = self.vulkan_template(VulkanTemplate::BufferPointer, &written, loc)?;
        let to = self.program.pointee(named.ty)?;
        self.complete(from.ty.ty, loc);
        let is_base =
            matches!((from.ty.ty, to.ty.ty), (Type::Record(a), Type::Record(b)) if self.bases_between(a, b).is_some());
        if is_static && from.ty.ty != to.ty.ty && !is_base {
            let message = format!("`{}` is not a base of `{}`", self.describe(to.ty.ty), self.describe(from.ty.ty));
            self.report(Diagnostic::error(loc, message).help("`vk::reinterpret_pointer_cast` takes any type"));
        } else if to.alignment > from.alignment {
            self.error(loc, "a cast cannot raise a pointer's alignment");
        }
        let alignment = if to.alignment == 0 { from.alignment } else { to.alignment };
        let ty = self.buffer_pointer(Pointee { alignment, ..to }).ty;
        Some(self.converted(pointer, ty))
    }

    /// What deduction learns from a `vk::BufferPointer`.
    pub(super) fn pointer_arguments(&self, ty: Type) -> Option<Arguments> {
        let Pointee { ty, alignment } = self.program.pointee(ty)?;
        Some(Arguments::from_slice(&[Argument::Type(ty), Argument::Value(alignment.into())]))
    }

    /// `pointer.Get()`, if that is what the call is.
    pub(super) fn dereference(&mut self, pointer: Expr<'a>, method: Name, args: &[Expr]) -> Option<Expr<'a>> {
        let ty =
            self.program.pointee(pointer.ty).filter(|_| self.text(method.symbol) == "Get" && args.is_empty())?.ty.ty;
        if !self.complete(ty, method.loc) || ty == Type::Void || self.program.contents(ty).objects > 0 {
            return Some(self.fail(method.loc, format!("a buffer cannot hold `{}`", self.describe(ty))));
        }
        Some(Expr { kind: ExprKind::Contents(self.alloc(pointer)), ty, loc: method.loc })
    }

    /// Only inline SPIR-V has attributes for the name of a type.
    pub(super) fn alias_attributes(&mut self, ty: Type, written: &'a [ast::Attribute<'a>]) {
        if !written.is_empty() && self.options.has(Fact::Spirv) {
            let attributes = self.attributes(written, Subject::Variable);
            self.program.inline_spirv.aliases.push((ty, attributes));
        }
    }
}
