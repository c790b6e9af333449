//! Numbers the variables that are no built-ins, as DXC does, so that stages from the two compilers link.

use hlslc_ir::{AddressSpace, GlobalId, Interpolation, Stage, StageVariable, SystemValue, Type, TypeData, Types};
use hlslc_source::Diagnostic;
use rustc_hash::FxHashMap;
use spirv::Decoration;

use super::{Connector, inline_decoration, spelling, value_type};

/// Far more than any device has.
const MOST_LOCATIONS: u32 = 4096;

/// How many locations a type takes, and how many 32-bit components of each.
fn footprint(types: &Types, ty: Type) -> (u32, u32) {
    let repeat = |part, count: u32| {
        let (locations, components) = footprint(types, part);
        (count.saturating_mul(locations), components)
    };
    let lanes = match types[ty] {
        TypeData::Array(element, length) => return repeat(element, length),
        TypeData::Matrix { row, rows } if types.lanes(row) > 1 => return repeat(row, rows),
        TypeData::Matrix { rows, .. } => rows,
        _ => types.lanes(ty),
    };
    let components = lanes * types.bits(ty).div_ceil(32);
    (components.div_ceil(4), components.min(4))
}

fn explicit_location(variable: &StageVariable) -> Option<u32> {
    variable.vulkan_location.or_else(|| inline_decoration(variable, Decoration::Location))
}

impl Connector<'_> {
    pub(super) fn assign_locations(&mut self, mut side: Vec<(&StageVariable, GlobalId)>, space: AddressSpace) {
        let is_explicit = side.iter().any(|(variable, _)| explicit_location(variable).is_some());
        let (stage, is_input) = (self.entry.stage, space == AddressSpace::Input);
        let packs = self.options.pack_locations
            && !self.options.alphabetical_locations
            && stage != if is_input { Stage::Vertex } else { Stage::Pixel };
        // Hull and domain shaders list the same variables in different orders.
        if self.options.alphabetical_locations || !packs && stage == if is_input { Stage::Domain } else { Stage::Hull }
        {
            hlslc_ir::sort_by_key(&mut side, |(variable, _)| spelling(variable));
        }
        let (mut rows, mut users) = (Rows::default(), FxHashMap::default());
        for (variable, global) in side {
            let ty = value_type(self.cx, variable);
            let (count, components) = footprint(&self.cx.types, ty);
            if count.saturating_add(rows.0.len() as u32) > MOST_LOCATIONS {
                return self
                    .diagnostics
                    .error(variable.loc, format!("more than {MOST_LOCATIONS} locations are needed"));
            }
            let (location, component) = match explicit_location(variable) {
                Some(location) => (location, 0),
                None if is_explicit => {
                    let message =
                        format!("`{}` needs `[[vk::location]]`, since others beside it have one", spelling(variable));
                    return self.diagnostics.error(variable.loc, message);
                }
                None if variable.system_value == Some(SystemValue::Target) => {
                    (*variable.indices.first().unwrap_or(&0), 0)
                }
                None => {
                    let scalar = self.cx.types.scalar(self.cx.types.without_arrays(ty));
                    let is_matrix = matches!(self.cx.types[self.cx.types.without_arrays(ty)], TypeData::Matrix { .. });
                    rows.place(
                        count,
                        if packs && !is_matrix { components } else { 4 },
                        (scalar, variable.interpolation),
                    )
                }
            };
            for row in (0..count).map(|row| location.wrapping_add(row)) {
                if let Some(other) = users.insert((row, component, variable.vulkan_index.unwrap_or(0)), variable.loc) {
                    let error = Diagnostic::error(variable.loc, format!("location {row} is used twice"));
                    return self.diagnostics.report(error.label(other, "it is first used here"));
                }
            }
            self.interface.decorate(global, Decoration::Location, Some(location));
            if component != 0 {
                self.interface.decorate(global, Decoration::Component, Some(component));
            }
        }
    }
}

/// Variables share a location only if they agree in this.
type Kind = (Type, Interpolation);

/// For each location so far: the components taken, and by what.
#[derive(Default)]
struct Rows(Vec<(u32, Kind)>);

impl Rows {
    fn place(&mut self, count: u32, components: u32, kind: Kind) -> (u32, u32) {
        let count = count.max(1) as usize;
        let first_free = |rows: &[(u32, Kind)]| {
            let taken = rows.iter().map(|row| row.0).max()?;
            (taken + components <= 4 && rows.iter().all(|row| row.1 == kind)).then_some(taken)
        };
        let mut gaps = self.0.windows(count).enumerate().filter_map(|(start, rows)| Some((start, first_free(rows)?)));
        let (start, component) = if components < 4 { gaps.next() } else { None }.unwrap_or((self.0.len(), 0));
        self.0.resize(self.0.len().max(start + count), (0, kind));
        self.0[start..start + count].fill((component + components, kind));
        (start as u32, component)
    }
}
