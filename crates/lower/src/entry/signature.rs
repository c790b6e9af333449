//! A parameter or result to stage variables: one for each member that is no struct.

use hlslc_ir::{
    self as ir, AddressSpace, Context, Global, GlobalId, Interpolation, Rate, Stage, StageVariable, SystemValue,
};
use hlslc_sema::attributes::AttributeKind;
use hlslc_sema::tree::{Decorations, Function, Modifiers, Name};
use hlslc_sema::types::{Qualified, Shape, Type};

use crate::Unit;

/// Far more than any stage has room for.
const SCALAR_LIMIT: u64 = 4096;

const INTERPOLATIONS: [(Modifiers, Interpolation); 5] = [
    (Modifiers::LINEAR, Interpolation::LINEAR),
    (Modifiers::NO_INTERPOLATION, Interpolation::FLAT),
    (Modifiers::NO_PERSPECTIVE, Interpolation::NO_PERSPECTIVE),
    (Modifiers::CENTROID, Interpolation::CENTROID),
    (Modifiers::SAMPLE, Interpolation::SAMPLE),
];

const LEGACY_SEMANTICS: [(&str, Stage, AddressSpace, SystemValue); 4] = [
    ("POSITION", Stage::Vertex, AddressSpace::Output, SystemValue::Position),
    ("VPOS", Stage::Pixel, AddressSpace::Input, SystemValue::Position),
    ("COLOR", Stage::Pixel, AddressSpace::Output, SystemValue::Target),
    ("DEPTH", Stage::Pixel, AddressSpace::Output, SystemValue::Depth),
];

/// A parameter, a result or a member.
#[derive(Clone, Copy)]
pub(super) struct Declaration<'d> {
    pub name: Name,
    pub ty: Qualified,
    pub decorations: &'d Decorations<'d>,
}

/// Where a declaration's variables go.
#[derive(Clone, Copy)]
pub(super) struct Port {
    pub space: AddressSpace,
    pub rate: Rate,
    /// The length of the array that a rate of vertices or primitives puts around the declaration.
    pub copies: Option<u32>,
    pub stream: u32,
}

/// The walk over one declaration.
struct Walk<'w> {
    port: Port,
    variables: &'w mut Vec<StageVariable>,
    /// The variable of the next member. An array of structs comes back to the same ones.
    next: usize,
    /// Of the arrays around the current member.
    lengths: Vec<u32>,
    /// A struct's semantic, which overrides its members', and its next index.
    inherited: Option<(Name, u32)>,
}

/// `TEXCOORD3` is `TEXCOORD` and 3.
pub(super) fn split_semantic(text: &str) -> (&str, Option<u32>) {
    let name = text.trim_end_matches(|digit: char| digit.is_ascii_digit());
    (name, (name.len() < text.len()).then(|| text[name.len()..].parse().unwrap_or(u32::MAX)))
}

impl Unit<'_, '_> {
    /// Declares the variables, and gives a global of the declaration's whole type through which to reach them.
    pub(super) fn stage_global(
        &mut self,
        cx: &mut Context,
        variables: &mut Vec<StageVariable>,
        declaration: Declaration,
        port: Port,
    ) -> GlobalId {
        let (first, contents) = (variables.len(), self.program.contents(declaration.ty.ty));
        if !contents.fits_interfaces() || contents.numbers > SCALAR_LIMIT {
            let ty = self.program.describe(declaration.ty.ty);
            self.diagnostics.error(declaration.name.loc, format!("a shader's input or output cannot be `{ty}`"));
        } else {
            let lengths = port.copies.into_iter().collect();
            self.walk(cx, &mut Walk { port, variables, next: first, lengths, inherited: None }, declaration);
        }
        match &variables[first..] {
            [only] if !matches!(self.program.without_arrays(declaration.ty.ty), Type::Record(_)) => only.global,
            members => {
                let whole = self.stage_leaf(cx, declaration, port.space, port.copies.as_slice());
                cx.globals[whole].members = members.iter().map(|member| member.global).collect();
                whole
            }
        }
    }

    pub(super) fn stage_leaf(
        &mut self,
        cx: &mut Context,
        declaration: Declaration,
        space: AddressSpace,
        lengths: &[u32],
    ) -> GlobalId {
        let field = self.field(cx, self.text(declaration.name.symbol), declaration.ty);
        let ty = lengths.iter().rev().fold(field.ty, |element, &length| cx.types.array(element, length));
        cx.globals.push(Global::new(ir::Field { ty, ..field }, declaration.name.loc, space))
    }

    fn walk(&mut self, cx: &mut Context, walk: &mut Walk, declaration: Declaration) {
        let ty = declaration.ty;
        if !matches!(self.program.without_arrays(ty.ty), Type::Record(_)) {
            return self.walk_leaf(cx, walk, declaration);
        }
        let own = declaration.decorations.semantic.filter(|_| walk.inherited.is_none());
        if let Some(semantic) = own {
            walk.inherited = Some((semantic, split_semantic(self.text(semantic.symbol)).1.unwrap_or(0)));
        }
        match ty.ty {
            Type::Array(array) => {
                let (array, first) = (self.program.array(array), walk.next);
                walk.lengths.push(array.length);
                for _ in 0..array.length.min(SCALAR_LIMIT as u32) {
                    walk.next = first;
                    self.walk(cx, walk, Declaration { ty: Qualified { ty: array.element, ..ty }, ..declaration });
                }
                walk.lengths.pop();
            }
            Type::Record(record) => {
                for field in self.slots(record) {
                    let inherited = if field.ty.has(Modifiers::INTERPOLATION) {
                        Modifiers::PRECISE
                    } else {
                        Modifiers::PRECISE | Modifiers::INTERPOLATION
                    };
                    let ty = Qualified { modifiers: field.ty.modifiers | ty.modifiers & inherited, ..field.ty };
                    self.walk(cx, walk, Declaration { name: field.name, ty, decorations: field.decorations });
                }
            }
            _ => {}
        }
        if own.is_some() {
            walk.inherited = None;
        }
    }

    fn walk_leaf(&mut self, cx: &mut Context, walk: &mut Walk, declaration: Declaration) {
        let Declaration { name, ty, decorations } = declaration;
        let written = walk.inherited.map(|(semantic, _)| semantic).or(decorations.semantic);
        let (semantic, index) = written.map_or(("", None), |semantic| split_semantic(self.text(semantic.symbol)));
        let semantic = self.modern_semantic(semantic, walk.port.space);
        if walk.next == walk.variables.len() {
            let attributes = decorations.attributes;
            if written.is_none()
                && !attributes.has(AttributeKind::VkBuiltin)
                && !attributes.has(AttributeKind::VkExtDecorate)
            {
                let direction = if walk.port.space == AddressSpace::Input { "input" } else { "output" };
                self.diagnostics
                    .error(name.loc, format!("the shader's {direction} `{}` needs a semantic", self.text(name.symbol)));
            }
            if let Some(index) = attributes.get(AttributeKind::VkIndex)
                && SystemValue::from_semantic(semantic) != Some(SystemValue::Target)
            {
                self.diagnostics.error(index.loc, "`vk::index` needs a render target");
            }
            walk.variables.push(StageVariable {
                global: self.stage_leaf(cx, declaration, walk.port.space, &walk.lengths),
                loc: written.map_or(name.loc, |semantic| semantic.loc),
                semantic: semantic.into(),
                indices: Vec::new(),
                index_is_written: index.is_some() || walk.inherited.is_some(),
                system_value: SystemValue::from_semantic(semantic),
                rate: walk.port.rate,
                interpolation: INTERPOLATIONS
                    .into_iter()
                    .filter(|&(modifier, _)| ty.has(modifier))
                    .map(|(_, mode)| mode)
                    .collect(),
                precise: ty.has(Modifiers::PRECISE),
                stream: walk.port.stream,
                vulkan_location: attributes.int(AttributeKind::VkLocation),
                vulkan_decorations: self.inline_spirv.decorations(attributes),
                vulkan_index: attributes.int(AttributeKind::VkIndex),
                vulkan_builtin: attributes.get(AttributeKind::VkBuiltin).map(|builtin| builtin.text().into()),
            });
        }
        let (rows, indices) = (self.rows(ty), &mut walk.variables[walk.next].indices);
        let first = match &mut walk.inherited {
            Some((_, next)) => std::mem::replace(next, next.saturating_add(rows)),
            None => index.unwrap_or(0).saturating_add(indices.len() as u32),
        };
        indices.extend((0..rows).map(|row| first.saturating_add(row)));
        walk.next += 1;
    }

    fn modern_semantic<'s>(&self, semantic: &'s str, space: AddressSpace) -> &'s str {
        let is_meant = |&&(old, stage, own_space, _): &&(&str, Stage, AddressSpace, SystemValue)| {
            self.options.compatibility
                && (stage, own_space) == (self.options.target.stage, space)
                && old.eq_ignore_ascii_case(semantic)
        };
        LEGACY_SEMANTICS.iter().find(is_meant).map_or(semantic, |&(.., value)| value.name())
    }

    /// How many rows of a signature a type takes.
    fn rows(&self, ty: Qualified) -> u32 {
        match ty.ty {
            Type::Array(array) => {
                self.program.array(array).length * self.rows(Qualified { ty: self.program.array(array).element, ..ty })
            }
            Type::Numeric(_, Shape::Matrix(rows, columns)) => if self.is_row_major(ty) { rows } else { columns }.into(),
            _ => 1,
        }
    }

    pub(super) fn mentions_tessellation_factor(&self, function: &Function) -> bool {
        let outputs = function
            .params
            .iter()
            .map(|&param| &self.program.variables[param])
            .filter(|param| param.ty.has(Modifiers::OUT));
        let mut pending: Vec<_> = outputs
            .map(|param| (param.ty.ty, param.decorations))
            .chain([(function.result.ty, function.decorations)])
            .collect();
        for _ in 0..SCALAR_LIMIT {
            let Some((ty, decorations)) = pending.pop() else { break };
            let semantic = decorations.semantic.map_or("", |semantic| split_semantic(self.text(semantic.symbol)).0);
            if SystemValue::from_semantic(semantic) == Some(SystemValue::TessFactor) {
                return true;
            }
            if let Type::Record(record) = self.program.without_arrays(ty) {
                pending.extend(self.slots(record).map(|field| (field.ty.ty, field.decorations)));
            }
        }
        false
    }
}
