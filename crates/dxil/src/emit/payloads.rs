//! The metadata that says which stages read and write each member of a ray payload.

use super::Emitter;

/// Of the list of structs, and of a member's access.
const TAG: u32 = 0;

impl Emitter<'_> {
    pub(super) fn describe_payloads(&mut self) {
        if self.program.payloads.is_empty() {
            return;
        }
        let mut list = vec![self.module.md_i32(TAG)];
        for (ty, accesses) in &self.program.payloads {
            let (ty, m) = (self.ty(*ty), &mut self.module);
            let members: Vec<_> = accesses.iter().map(|&access| m.md_i32s(&[TAG, access.into()])).collect();
            let subject = m.undef(ty);
            list.extend([m.md_value(subject), m.md_node(members)]);
        }
        let list = self.module.md_node(list);
        self.module.add_named_metadata("dx.dxrPayloadAnnotations", &[list]);
    }
}
