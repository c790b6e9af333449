//! The rules that Direct3D sets for a root signature by itself.

use crate::keywords::{self, DATA_FLAGS, RANGE_FLAGS};
use crate::*;

const FIRST_RESERVED_SPACE: u32 = 0xFFFF_FFF0;
/// A root flag that has no name in the grammar.
const LOW_TIER_CONSTANT_BUFFER_LIMIT: u32 = 1 << 31;

/// Returns the message unless the rule holds.
macro_rules! require {
    ($rule:expr, $($message:tt)*) => {
        if !$rule {
            return Err(format!($($message)*));
        }
    };
}

impl RootSignature {
    /// The first rule that is broken.
    pub fn validate(&self) -> Result<(), String> {
        let known = keywords::ROOT_FLAGS.all_bits() | LOW_TIER_CONSTANT_BUFFER_LIMIT;
        require!(self.flags & !known == 0, "the root flags {:#x} are unknown", self.flags & !known);
        for parameter in &self.parameters {
            match parameter.kind {
                ParameterKind::Table(ref ranges) => table(ranges)?,
                ParameterKind::Descriptor { register, flags: bits } => flags(register, bits, DATA_FLAGS.all_bits())?,
                ParameterKind::Constants { .. } => {}
            }
        }
        self.samplers.iter().try_for_each(static_sampler)?;
        no_overlap(self.bound())
    }
}

fn table(ranges: &[Range]) -> Result<(), String> {
    const SLOTS: u64 = 1 << 32;
    let is_sampler = |range: &Range| range.registers.class == Class::Sampler;
    let mut end = 0;
    for range @ &Range { registers, offset, .. } in ranges {
        require!(
            is_sampler(range) == is_sampler(&ranges[0]),
            "a table cannot mix samplers with other descriptors, as that of {registers} does"
        );
        require!(registers.count != 0, "the range at {registers} has no descriptors");
        let start = if offset == APPEND { end } else { offset.into() };
        require!(start < SLOTS, "{registers} follows an unbounded range, so it needs an `offset`");
        end = SLOTS;
        if registers.count != UNBOUNDED {
            let count = u64::from(registers.count);
            end = start + count;
            require!(u64::from(registers.first) + count <= SLOTS, "the range {registers} overflows the registers");
            require!(end <= SLOTS, "the range {registers} overflows its table");
        }
        flags(registers, range.flags, RANGE_FLAGS.all_bits())?;
    }
    Ok(())
}

fn flags(registers: Registers, flags: u32, known: u32) -> Result<(), String> {
    let data = flags & DATA_FLAGS.all_bits();
    require!(flags & !known == 0, "{registers} has the unknown flags {:#x}", flags & !known);
    require!(
        data == 0 || registers.class != Class::Sampler,
        "the sampler range {registers} cannot have a `DATA_*` flag"
    );
    require!(data.count_ones() <= 1, "{registers} has more than one `DATA_*` flag");
    require!(
        data != keywords::DATA_STATIC || flags & keywords::DESCRIPTORS_VOLATILE == 0,
        "{registers} cannot have both `DESCRIPTORS_VOLATILE` and `DATA_STATIC`"
    );
    Ok(())
}

fn static_sampler(sampler: &StaticSampler) -> Result<(), String> {
    let StaticSampler { register, filter, comparison, .. } = *sampler;
    require!(keywords::FILTERS.has_value(filter & !keywords::REDUCTION_BITS), "{register} has an unknown filter");
    require!(
        sampler.address.iter().all(|&mode| keywords::ADDRESS_MODES.has_value(mode)),
        "{register} has an unknown address mode"
    );
    require!((-16.0..=15.99).contains(&sampler.lod_bias), "the `mipLODBias` of {register} must be from -16 to 15.99");
    require!(sampler.max_anisotropy <= 16, "the `maxAnisotropy` of {register} must be at most 16");
    require!(
        filter & keywords::REDUCTION_BITS != keywords::COMPARISON_FILTER || (1..=8).contains(&comparison),
        "{register} has a comparison filter, so it needs a `comparisonFunc`"
    );
    require!(!sampler.min_lod.is_nan() && !sampler.max_lod.is_nan(), "a level of detail of {register} is not a number");
    Ok(())
}

fn no_overlap(mut bound: Vec<Bound>) -> Result<(), String> {
    bound.sort_by_key(|bound| (bound.registers.class, bound.registers.space, bound.registers.first));
    for Bound { registers, .. } in &bound {
        require!(registers.space < FIRST_RESERVED_SPACE, "{registers} is reserved for the system");
    }
    for stage in Visibility::EACH {
        let seen =
            bound.iter().filter(|bound| [Visibility::All, stage].contains(&bound.visibility)).map(|b| b.registers);
        for (a, b) in seen.clone().zip(seen.skip(1)) {
            require!((a.class, a.space) != (b.class, b.space) || a.last() < b.first, "{b} overlaps with {a}");
        }
    }
    Ok(())
}
