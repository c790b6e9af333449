//! The `Results` of a pipeline file.

use super::Pipeline;
use super::file::{DenormMode, Expectation, Rule};
use crate::{Error, Result, Scalar};

const DIFFERENCES_SHOWN: usize = 8;

impl Pipeline {
    /// A report on each result that does not hold.
    pub fn mismatches(&self) -> Result<Vec<String>> {
        let mut reports = Vec::new();
        for expectation in &self.file.results {
            let differences = self.differences(expectation)?;
            if let count @ 1.. = differences.len() {
                let more = if count > DIFFERENCES_SHOWN {
                    format!("\n  and {} more", count - DIFFERENCES_SHOWN)
                } else {
                    "".into()
                };
                let shown = differences[..count.min(DIFFERENCES_SHOWN)].join("\n  ");
                reports.push(format!("mismatch in `{}`:\n  {shown}{more}", expectation.result));
            }
        }
        Ok(reports)
    }

    fn differences(&self, expectation: &Expectation) -> Result<Vec<String>> {
        let ((actual, got), (expected, wanted)) =
            (self.buffer(&expectation.actual)?, self.buffer(&expectation.expected)?);
        let format = expected.format;
        let tolerance_is_given = match expectation.rule {
            Rule::Exact => None,
            Rule::Ulp => Some(expectation.ulps.is_some()),
            Rule::Epsilon => Some(expectation.epsilon.is_some()),
        };
        if tolerance_is_given.is_some_and(|given| !given || !format.scalar().is_float() || format != actual.format) {
            let needs = "two buffers of one float format, and its `ULPT` or `Epsilon`";
            return Err(Error::invalid(format!("the rule of `{}` needs {needs}", expectation.result)));
        }
        let sizes =
            |ids: std::ops::Range<usize>| Vec::from_iter(self.arrays[ids].iter().map(|array| array.bytes.len()));
        if sizes(got) != sizes(wanted.clone()) {
            return Ok(vec![format!("`{}` and `{}` differ in size", actual.name, expected.name)]);
        }
        let mut differences = Vec::new();
        for ((name, got), wanted) in self.named_elements(&actual.name).into_iter().zip(wanted) {
            let pairs = format.values(&self.arrays[got].bytes).zip(format.values(&self.arrays[wanted].bytes));
            for (index, (got, wanted)) in pairs.enumerate() {
                if !accepts(expectation, format.scalar(), got, wanted) {
                    differences.push(format!(
                        "{name}[{index}] is {}, expected {}",
                        format.show(got),
                        format.show(wanted)
                    ));
                }
            }
        }
        Ok(differences)
    }
}

fn accepts(expectation: &Expectation, ty: Scalar, got: u64, wanted: u64) -> bool {
    let (x, y) = (ty.decode(got), ty.decode(wanted));
    let sign = 1 << (ty.bits() - 1);
    let may_flush = ty != Scalar::F16 && expectation.denorm_mode.is_none_or(|mode| mode == DenormMode::Any);
    // Floats in the order of their values.
    let ordinal = |bits: u64| if bits & sign == 0 { bits | sign } else { ty.truncate(!bits) };
    match expectation.rule {
        Rule::Exact => got == wanted,
        _ if x.is_nan() || y.is_nan() => x.is_nan() == y.is_nan(),
        _ if x == y || (may_flush && ty.is_subnormal(wanted) && got == wanted & sign) => true,
        Rule::Epsilon => Some((x - y).abs()) < expectation.epsilon,
        Rule::Ulp if expectation.zero_tolerance > 0.0 && x.abs().min(y.abs()) <= expectation.zero_tolerance => {
            (x - y).abs() <= expectation.zero_tolerance
        }
        Rule::Ulp => Some(ordinal(got).abs_diff(ordinal(wanted))) <= expectation.ulps,
    }
}
