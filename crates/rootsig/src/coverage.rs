//! Whether a root signature gives a shader all that it binds.

use crate::*;

/// A resource that a shader uses.
#[derive(Clone, Copy, Debug)]
pub struct Binding {
    pub registers: Registers,
    /// A texture, a typed buffer or a buffer with a counter, which a root descriptor cannot describe.
    pub needs_table: bool,
}

impl RootSignature {
    /// On failure, gives the index of the first binding that is not served, and why. `stage` is `All` for a shader
    /// that is not part of a graphics pipeline.
    pub fn check_covers(&self, stage: Visibility, bindings: &[Binding]) -> Result<(), (usize, String)> {
        let mut visible = self.bound();
        visible.retain(|bound| [Visibility::All, stage].contains(&bound.visibility));
        let key = |registers: Registers| (registers.class, registers.space, registers.first);
        visible.sort_by_key(|bound| key(bound.registers));
        let deny = format!("DENY_{stage:?}_SHADER_ROOT_ACCESS").to_ascii_uppercase();
        let is_denied = keywords::ROOT_FLAGS.find(&deny).is_some_and(|flag| self.flags & flag != 0);

        for (index, &Binding { registers, needs_table }) in bindings.iter().enumerate() {
            // Of an unbounded array only the first register must be bound.
            let last = if registers.last() == u32::MAX { registers.first } else { registers.last() };
            let before = &visible[..visible.partition_point(|bound| key(bound.registers) <= key(registers))];
            let covers = |bound: &&Bound| {
                (bound.registers.class, bound.registers.space) == (registers.class, registers.space)
                    && last <= bound.registers.last()
            };
            let problem = match before.last().filter(covers) {
                None => format!("{registers} is not fully bound in the root signature"),
                Some(bound) if bound.is_root_descriptor && needs_table => format!(
                    "the root signature binds {registers} by a root descriptor, \
                     which can only be a raw or structured buffer without a counter"
                ),
                Some(_) if is_denied => format!("the shader uses {registers}, but the root signature has `{deny}`"),
                Some(_) => continue,
            };
            return Err((index, problem));
        }
        Ok(())
    }
}
