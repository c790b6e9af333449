//! `ISG1`, `OSG1` and `PSG1`: a record for each row of each element, then the names.

use hlslc_ir::{Domain, SystemValue};

use super::Bytes;
use crate::component::ComponentType;
use crate::program::Program;
use crate::signature::Element;

const HEADER_SIZE: u32 = 8;
const RECORD_SIZE: u32 = 32;

pub fn write(program: &Program, elements: &[Element]) -> Vec<u8> {
    let validator = program.options.validator.0;
    let domain = program.module.entry_points[0].tessellation.as_ref().map(|tessellation| tessellation.domain);
    let count: u32 = elements.iter().map(Element::rows).sum();
    let (mut names, mut name_offsets, mut records) = (Bytes::default(), Vec::new(), Vec::new());
    for (position, element) in elements.iter().enumerate() {
        let shares_name =
            |other: &Element| other.name == element.name && (validator >= 7 || element.system_value.is_some());
        let name = match elements[..position].iter().position(shares_name) {
            Some(earlier) => name_offsets[earlier],
            None => HEADER_SIZE + count * RECORD_SIZE + names.string(&element.name),
        };
        name_offsets.push(name);
        let shift = element.location.map_or(0, |at| at.column);
        let (mask, used) = (element.column_mask() << shift, element.used << shift);
        // The components that an input always reads, or that an output never writes.
        let usage = match (element.point.is_input(), validator >= 5) {
            (true, true) => used,
            (true, false) => 0,
            (false, true) => !used & 15,
            (false, false) => !mask,
        };
        let masks = u32::from_le_bytes([mask, usage, 0, 0]);
        let precision = if program.cx().target.native_16bit { 0 } else { minimum_precision(element.component) };
        for (row, &index) in (0..).zip(&element.indices) {
            let register = element.location.map_or(u32::MAX, |at| at.row + row);
            let kind = element.system_value.map_or(0, |value| system_value_code(value, domain, row));
            records.push([
                element.stream,
                name,
                index,
                kind,
                component_code(program, element.component),
                register,
                masks,
                precision,
            ]);
        }
    }
    sort_as_validator(&mut records, |record| (record[0], record[5], record[1]));
    let mut part = Bytes::default();
    part.words([count, HEADER_SIZE]).words(records.into_iter().flatten()).bytes(&names.0);
    if validator >= 7 {
        part.align();
    }
    part.0
}

/// The validator compares bytes, yet sorts with a quicksort that leaves rows with equal keys in no stated order. This
/// makes the same swaps: around a median of three, down to runs of sixteen, which are sorted stably.
fn sort_as_validator<T, K: Ord>(items: &mut [T], key: fn(&T) -> K) {
    const SHORT_RUN: usize = 16;
    if items.len() <= SHORT_RUN {
        return hlslc_ir::sort_by_key(items, key);
    }
    let (first, middle, last) = (1, items.len() / 2, items.len() - 1);
    let is_less = |a: usize, b: usize| key(&items[a]) < key(&items[b]);
    let (low, high) = if is_less(first, middle) { (first, middle) } else { (middle, first) };
    let median = [high, last, low][if is_less(high, last) {
        0
    } else if is_less(low, last) {
        1
    } else {
        2
    }];
    items.swap(0, median);
    let (pivot, mut left, mut right) = (key(&items[0]), 1, items.len());
    loop {
        left += items[left..].iter().take_while(|item| key(item) < pivot).count();
        right -= 1 + items[..right].iter().rev().take_while(|item| pivot < key(item)).count();
        if left >= right {
            break;
        }
        items.swap(left, right);
        left += 1;
    }
    let (before, after) = items.split_at_mut(left);
    sort_as_validator(before, key);
    sort_as_validator(after, key);
}

pub fn component_code(program: &Program, component: ComponentType) -> u32 {
    match component {
        ComponentType::I1 => (program.options.validator.0 >= 5).into(),
        ComponentType::U32 => 1,
        ComponentType::I32 => 2,
        ComponentType::F32 => 3,
        ComponentType::U16 => 4,
        ComponentType::I16 => 5,
        ComponentType::F16 => 6,
        _ => 0,
    }
}

fn minimum_precision(component: ComponentType) -> u32 {
    match component {
        ComponentType::F16 => 1,
        ComponentType::I16 => 4,
        ComponentType::U16 => 5,
        _ => 0,
    }
}

/// A `D3D_NAME`.
fn system_value_code(value: SystemValue, domain: Option<Domain>, row: u32) -> u32 {
    use SystemValue::*;
    match (value, domain) {
        (Position, _) => 1,
        (ClipDistance, _) => 2,
        (CullDistance, _) => 3,
        (RenderTargetArrayIndex, _) => 4,
        (ViewportArrayIndex, _) => 5,
        (VertexID, _) => 6,
        (PrimitiveID, _) => 7,
        (InstanceID, _) => 8,
        (IsFrontFace, _) => 9,
        (SampleIndex, _) => 10,
        (TessFactor, Some(Domain::Quad)) => 11,
        (InsideTessFactor, Some(Domain::Quad)) => 12,
        (TessFactor, Some(Domain::Triangle)) => 13,
        (InsideTessFactor, Some(Domain::Triangle)) => 14,
        (TessFactor, _) if row > 0 => 15,
        (TessFactor, _) => 16,
        (Barycentrics, _) => 23,
        (ShadingRate, _) => 24,
        (CullPrimitive, _) => 25,
        (Target, _) => 64,
        (Depth, _) => 65,
        (Coverage, _) => 66,
        (DepthGreaterEqual, _) => 67,
        (DepthLessEqual, _) => 68,
        (StencilRef, _) => 69,
        _ => 0,
    }
}
