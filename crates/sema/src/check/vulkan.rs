//! Where the `vk::` attributes of a variable can have their effect. Elsewhere they would be lost without a word.

use super::Checker;
use crate::attributes::{Attribute, AttributeKind as Kind};
use crate::scalar::Scalar;
use crate::tree::{Modifiers, Storage, Variable, VariableId};
use crate::types::Type;

impl Checker<'_> {
    pub(super) fn check_vulkan_attributes(&mut self, id: VariableId) {
        let attributes = self.program.variables[id].decorations.attributes;
        for attribute in attributes.0 {
            if let Some(needed) = self.unmet_need(attribute, &self.program.variables[id]) {
                self.error(attribute.loc, format!("`{}` needs {needed}", attribute.kind.name()));
            }
        }
    }

    fn unmet_need(&self, attribute: &Attribute, variable: &Variable) -> Option<&'static str> {
        let (Variable { ty, storage, decorations, .. }, program) = (variable, &self.program);
        let has = |kind| decorations.attributes.has(kind);
        let is_own_buffer = has(Kind::VkPushConstant) || has(Kind::VkShaderRecordExt) || has(Kind::VkShaderRecordNv);
        let object = program.as_object(program.without_arrays(ty.ty));
        Some(match attribute.kind {
            _ if ty.ty == Type::Error => return None,
            Kind::VkBinding if is_own_buffer => "a descriptor, and push constants and shader records have none",
            Kind::VkBinding
                if *storage == Storage::Uniform && self.block.is_none() && program.contents(ty.ty).objects == 0 =>
            {
                "a resource: this variable is a member of `$Globals`, which `-fvk-bind-globals` binds"
            }
            Kind::VkPushConstant | Kind::VkShaderRecordExt | Kind::VkShaderRecordNv
                if !matches!(ty.ty, Type::Record(_)) && !object.is_some_and(|object| object.is_view()) =>
            {
                "a struct or a `ConstantBuffer`"
            }
            Kind::VkConstantId | Kind::VkPushConstant | Kind::VkShaderRecordExt | Kind::VkShaderRecordNv
                if *storage != Storage::Uniform =>
            {
                "a global that is not `static`"
            }
            // DXC lets an array of images pass.
            Kind::VkImageFormat if !holds_format(program.as_object(ty.ty)?.element.ty.scalar()?, attribute.text()) => {
                "a format of the same kind as the texel: float, signed or unsigned, and of 64 bits or not"
            }
            Kind::VkExtBuiltinInput | Kind::VkExtBuiltinOutput if !ty.has(Modifiers::STATIC) => "a `static` variable",
            Kind::VkExtBuiltinInput if !ty.has(Modifiers::CONST) || has(Kind::VkExtBuiltinOutput) => {
                "a `const` variable that is no output"
            }
            _ => return None,
        })
    }
}

fn holds_format(texel: Scalar, format: &str) -> bool {
    let format = format.to_ascii_lowercase();
    let is_of_kind = match format.strip_suffix('i') {
        Some(rest) => texel.is_integer() && texel.is_signed() != rest.ends_with('u'),
        None => texel.is_float(),
    };
    format == "unknown" || is_of_kind && format.contains("64") == (texel.bits() == 64)
}
