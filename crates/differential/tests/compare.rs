use hlslc_differential::{Verdict, compare};
use hlslc_interp::Shader;

fn compile(flag: &str) -> Vec<u8> {
    let options = hlslc::Options::from_args(["-T", "ps_6_6", "-Qstrip_reflect", flag]).unwrap();
    hlslc::compile("shade.hlsl", include_str!("shade.hlsl"), &options).unwrap().object
}

fn verdict(flag: &str) -> Verdict {
    let [reference, candidate] = ["-O3", flag].map(|flag| Shader::load(&compile(flag), "main").unwrap());
    compare(&reference, &candidate, 0..6)
}

#[test]
fn rounding_is_not_a_disagreement() {
    for flag in ["-Od", "-DROUNDED"] {
        assert!(matches!(verdict(flag), Verdict::Agree(1..)), "{flag}: {:?}", verdict(flag));
    }
}

#[test]
fn a_wrong_fold_is_caught() {
    for flag in ["-DWRONG=1", "-DWRONG=2"] {
        assert!(matches!(verdict(flag), Verdict::Disagree(_)), "{flag}: {:?}", verdict(flag));
    }
}

/// Flips one bit at a time. `FUZZ_ROUNDS` tries more of them.
#[test]
fn a_damaged_shader_never_panics_the_interpreter() {
    const PRIME_STRIDE: usize = 7919;
    let whole = compile("-O3");
    let rounds = std::env::var("FUZZ_ROUNDS").map_or(300, |rounds| rounds.parse().unwrap());
    let damaged = (0..rounds).filter_map(|round: usize| {
        let (mut bytes, bit) = (whole.clone(), round * PRIME_STRIDE % (8 * whole.len()));
        bytes[bit / 8] ^= 1 << (bit % 8);
        Shader::load(&bytes, "main").ok()
    });
    let reference = Shader::load(&whole, "main").unwrap();
    let caught = damaged.filter(|shader| matches!(compare(&reference, shader, 0..1), Verdict::Disagree(_))).count();
    assert!(caught > 0);
}
