//! Runs two builds of one compute, vertex or pixel shader on the same seeded inputs, and compares what they write.
//!
//! Inputs are invented when they are first read, to suit the type that they are read as, so any shader runs with no
//! description of its data. A difference is put down to rounding if it is tiny, or if rounding at random moves the value
//! about as far.

mod inputs;
mod world;

use hlslc_interp::{Error, ErrorKind, Options, Scalar, Shader};

use crate::inputs::Inputs;
use crate::world::{Output, World};

const GROUPS: [u32; 3] = [2, 1, 1];
const STEP_LIMIT: u64 = 4_000_000;
/// How many times more steps the candidate may take.
const CANDIDATE_SLACK: u64 = 8;
const SPARE_SEEDS: u64 = 9;
const RANDOM_ROUNDINGS: u64 = 8;
/// A difference may be this many times the spread under random rounding.
const SPREAD_SLACK: f64 = 8.0;
const DIFFERENCES_SHOWN: usize = 4;

#[derive(Debug, PartialEq)]
pub enum Verdict {
    /// On this many values, over all seeds.
    Agree(usize),
    Disagree(String),
    /// On every seed the reference wrote nothing, did not finish, or indexed an array out of bounds.
    Inconclusive(String),
}

/// Goes on past `seeds`, up to a limit, while no seed has been conclusive.
pub fn compare(reference: &Shader, candidate: &Shader, seeds: std::ops::Range<u64>) -> Verdict {
    let (mut agreed, mut excuse) = (0, String::from("nothing is written"));
    for seed in seeds.start..seeds.end + SPARE_SEEDS {
        if seed >= seeds.end && agreed > 0 {
            break;
        }
        match compare_once(reference, candidate, seed) {
            Verdict::Agree(values) => agreed += values,
            Verdict::Disagree(report) => return Verdict::Disagree(format!("seed {seed}: {report}")),
            Verdict::Inconclusive(reason) => excuse = reason,
        }
    }
    if agreed > 0 { Verdict::Agree(agreed) } else { Verdict::Inconclusive(excuse) }
}

fn compare_once(reference: &Shader, candidate: &Shader, seed: u64) -> Verdict {
    let inputs = Inputs::new(seed);
    let options = Options { groups: GROUPS, step_limit: STEP_LIMIT, sanitize: false, ..Options::default() };
    let lenient = Options { step_limit: CANDIDATE_SLACK * STEP_LIMIT, ..options };
    let run = |shader, options: &Options| -> Result<World, Error> {
        let mut world = World::new(&inputs);
        hlslc_interp::run(shader, &mut world, options).map(|_| world)
    };
    let expected = match run(reference, &options) {
        Ok(world) => world,
        Err(error) => return Verdict::Inconclusive(error.message),
    };
    let got = match run(candidate, &lenient) {
        Ok(world) => world,
        Err(error) if error.kind == ErrorKind::Unsupported => return Verdict::Inconclusive(error.message),
        Err(error) => return Verdict::Disagree(format!("only the candidate fails: {}", error.message)),
    };

    let mut outputs = got.outputs();
    outputs.extend(expected.outputs());
    let total = outputs.len();
    let difference = |(output, ty)| Difference::new(output, ty, &expected, &got);
    let mut differences: Vec<_> = outputs.into_iter().filter_map(difference).collect();
    for rounding in 0..RANDOM_ROUNDINGS {
        if differences.is_empty() {
            break;
        }
        let (shader, usual) = if rounding % 2 == 0 { (reference, &expected) } else { (candidate, &got) };
        if let Ok(shaken) = run(shader, &Options { random_rounding: Some(rounding), ..lenient }) {
            differences.retain(|difference| !difference.is_explained_by(usual, &shaken));
        }
    }
    if differences.is_empty() {
        return Verdict::Agree(total);
    }

    let sanitize = |shader| hlslc_interp::run(shader, &mut World::new(&inputs), &Options { sanitize: true, ..lenient });
    let warnings = [reference, candidate].map(|shader| sanitize(shader).unwrap_or_default());
    if let Some(undefined) = warnings[0].iter().find(|warning| warning.flag == Some("out-of-bounds")) {
        return Verdict::Inconclusive(undefined.message.clone());
    }
    let mut report = format!("{} of {total} values differ", differences.len());
    report.extend(differences.iter().take(DIFFERENCES_SHOWN).map(|difference| format!("\n    {difference}")));
    for (side, warnings) in ["reference", "candidate"].into_iter().zip(warnings) {
        report.extend(warnings.iter().map(|warning| format!("\n    in the {side}: {}", warning.message)));
    }
    Verdict::Disagree(report)
}

struct Difference {
    output: Output,
    ty: Scalar,
    /// `None` for a stage output that is not written.
    expected: Option<u64>,
    got: Option<u64>,
}

impl Difference {
    /// `None` if the two agree, or nearly.
    fn new(output: Output, ty: Scalar, expected: &World, got: &World) -> Option<Difference> {
        let (expected, got) = (expected.value(&output, ty), got.value(&output, ty));
        // Raw buffers take floats as integers.
        let looks_like_float =
            |bits: Option<u64>| bits.is_some_and(|bits| (1e-9..1e9).contains(&Scalar::F32.decode(bits).abs()));
        let ty = if ty == Scalar::I32
            && looks_like_float(expected)
            && looks_like_float(got)
            && matches!(output, Output::Raw(..))
        {
            Scalar::F32
        } else {
            ty
        };
        let this = Difference { output, ty, expected, got };
        let is_half = |x| Scalar::F16.decode(Scalar::F16.encode(x)) == x;
        let tolerance = |x, y| if is_half(x) && is_half(y) { 2e-3 } else { 1e-5 };
        let is_close = match this.floats(expected, got) {
            // Fast math lets a compiler assume that there is no NaN or infinity.
            Some((x, y)) => !x.is_finite() || (x - y).abs() <= tolerance(x, y) * x.abs().max(1e-2),
            // An output that is never written is undefined.
            None => expected.is_none() || expected == got,
        };
        (!is_close).then_some(this)
    }

    fn floats(&self, a: Option<u64>, b: Option<u64>) -> Option<(f64, f64)> {
        self.ty.is_float().then_some((self.ty.decode(a?), self.ty.decode(b?)))
    }

    fn is_explained_by(&self, usual: &World, shaken: &World) -> bool {
        let [usual, shaken] = [usual, shaken].map(|world| world.value(&self.output, self.ty));
        match self.floats(usual, shaken).zip(self.floats(self.expected, self.got)) {
            Some(((a, b), (x, y))) => a.is_finite() != b.is_finite() || (x - y).abs() <= SPREAD_SLACK * (a - b).abs(),
            None => usual != shaken,
        }
    }
}

impl std::fmt::Display for Difference {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let show = |bits: Option<u64>| match bits {
            Some(bits) if self.ty.is_float() => format!("{:?}", self.ty.decode(bits) as f32),
            Some(bits) => format!("{bits:#x}"),
            None => "not written".into(),
        };
        write!(f, "{} is {}, expected {}", self.output, show(self.got), show(self.expected))
    }
}
