//! `[clipplanes]`: one more clip distance for each plane, from the position that the shader gives.

use hlslc_ir::{self as ir, AddressSpace, EntryPoint, Global, Intrinsic, Stage, StageVariable, SystemValue, Value};
use hlslc_sema::attributes::{Arg, Attribute};

use crate::body::Body;

impl Body<'_, '_, '_> {
    /// `written` has the address and the value of the result and of each `out` parameter.
    pub(super) fn clip_against(&mut self, entry: &mut EntryPoint, planes: &Attribute, written: &[(Value, Value)]) {
        let is_position = |variable: &StageVariable| {
            variable.system_value == Some(SystemValue::Position)
                && self.b.cx.globals[variable.global].space == AddressSpace::Output
        };
        let at = entry.variables.iter().position(is_position).filter(|_| entry.stage == Stage::Vertex);
        let position = at.and_then(|at| self.value_of_output(entry.variables[at].global, written));
        let float4 = self.b.cx.types.vector(ir::Type::F32, 4);
        let Some((at, position)) = at.zip(position).filter(|&(_, position)| self.b.type_of(position) == float4) else {
            let message = "`clipplanes` needs a vertex shader with a `float4` output called `SV_Position`";
            return self.unit.diagnostics.error(entry.loc, message);
        };
        let mut distances = Vec::new();
        for (index, plane) in (0..).zip(planes.args) {
            // A constant stands for no plane.
            let Arg::Plane(plane) = plane else { continue };
            let plane = self.value(plane);
            let distance = self.b.intrinsic(Intrinsic::FDot, ir::Type::F32, &[position, plane]);
            let field = ir::Field { name: format!("clip{index}").into(), ..ir::Field::unnamed(ir::Type::F32) };
            let global = self.b.cx.globals.push(Global::new(field, planes.loc, AddressSpace::Output));
            let address = self.b.cx.global_address(global);
            self.b.store(address, distance);
            distances.push(StageVariable {
                global,
                loc: planes.loc,
                semantic: SystemValue::ClipDistance.name().into(),
                indices: vec![index],
                system_value: Some(SystemValue::ClipDistance),
                interpolation: ir::Interpolation::empty(),
                ..entry.variables[at].clone()
            });
        }
        entry.variables.splice(at + 1..at + 1, distances);
    }

    fn value_of_output(&mut self, leaf: ir::GlobalId, written: &[(Value, Value)]) -> Option<Value> {
        written.iter().find_map(|&(address, value)| {
            let whole = self.b.cx.as_global(address)?;
            let member = self.b.cx.globals[whole].members.iter().position(|&member| member == leaf);
            self.nth_member(value, &mut member.or((whole == leaf).then_some(0))?)
        })
    }

    /// Counts the members that are no structs, depth first.
    fn nth_member(&mut self, value: Value, skipped: &mut usize) -> Option<Value> {
        let types = &self.b.cx.types;
        let ty = self.b.type_of(value);
        if types.as_struct(types.without_arrays(ty)).is_none() {
            let is_wanted = *skipped == 0;
            *skipped = skipped.wrapping_sub(1);
            return is_wanted.then_some(value);
        }
        let count = types.as_struct(ty).map_or(1, |record| record.fields.len() as u32);
        (0..count).find_map(|index| {
            let part = self.b.extract(value, index);
            self.nth_member(part, skipped)
        })
    }
}
