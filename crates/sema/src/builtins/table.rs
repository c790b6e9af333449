//! Finding the rows of a name, through an index that is made while compiling the compiler.

use super::Builtin;

const SLOTS: usize = 2048;

pub(crate) struct Table {
    /// Those of one name stand together.
    rows: &'static [Builtin],
    /// One more than the index of a row, in the first free slot from its name's.
    slots: [u16; SLOTS],
}

impl Table {
    pub const fn new(rows: &'static [Builtin]) -> Table {
        let (mut slots, mut row) = ([0; SLOTS], 0);
        while row < rows.len() {
            let mut slot = first_slot(rows[row].name);
            while slots[slot] != 0 {
                slot = (slot + 1) % SLOTS;
            }
            row += 1;
            slots[slot] = row as u16;
        }
        Table { rows, slots }
    }
}

impl std::ops::Deref for Table {
    type Target = [Builtin];

    fn deref(&self) -> &[Builtin] {
        self.rows
    }
}

/// The ends and the middle tell nearly all names apart.
const fn first_slot(name: &str) -> usize {
    let bytes @ &[first, .., last] = name.as_bytes() else { return 0 };
    let sample = u32::from_le_bytes([first, bytes[bytes.len() / 2], last, bytes.len() as u8]);
    (sample.wrapping_mul(0x9e37_79b1) >> (32 - SLOTS.ilog2())) as usize
}

/// The rows of a name.
pub(crate) fn overloads(table: &Table, name: &str) -> &'static [Builtin] {
    let slots = (first_slot(name)..).map(|slot| usize::from(table.slots[slot % SLOTS]));
    let first = slots.map_while(|slot| slot.checked_sub(1)).find(|&row| table.rows[row].name == name);
    let rest = &table.rows[first.unwrap_or(table.rows.len())..];
    &rest[..rest.iter().take_while(|row| row.name == name).count()]
}
