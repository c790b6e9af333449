//! `cargo bench -p hlslc`: the time of each phase, how cost grows with size, and the ratio to other compilers.
//!
//! Every figure is of whole processes, and the best of several. `dxc` is looked for in `$DXC_BIN` and on the path, and
//! `glslangValidator` on the path.

mod workloads;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use wait4::Wait4;
use workloads::{HEADERS, WORKLOADS, Workload};

const HLSLC: &str = env!("CARGO_BIN_EXE_hlslc");
const ROUNDS: usize = 5;
const TARGETS: [(&str, &[&str]); 2] = [("DXIL", &[]), ("SPIR-V", &["-spirv", "-fspv-target-env=vulkan1.2"])];

struct Shader {
    name: String,
    path: PathBuf,
    profile: &'static str,
}

#[derive(Clone, Copy)]
struct Cost {
    milliseconds: f64,
    peak_bytes: u64,
}

fn main() {
    let examples = [("histogram.hlsl", "cs_6_6"), ("lighting.hlsl", "ps_6_0"), ("sort.hlsl", "cs_6_6")];
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples");
    let examples = examples.map(|(name, profile)| Shader { name: name.into(), path: folder.join(name), profile });
    let generated = WORKLOADS.iter().map(|workload| Shader::generate(workload, 1));
    let shaders: Vec<Shader> = examples.into_iter().chain(generated).collect();

    print_phases(&[&shaders[1], &Shader::generate(&HEADERS, 1)]);
    print_growth();
    print_ratios(&shaders);
}

impl Shader {
    fn generate(workload: &Workload, scale: usize) -> Shader {
        let name = format!("{} {}", workload.size * scale, workload.name);
        let path = scratch(&format!("{name}.hlsl"));
        std::fs::write(&path, (workload.source)(workload.size * scale)).expect("the scratch folder is writable");
        Shader { name, path, profile: "cs_6_0" }
    }

    /// For `dxc` or `hlslc`.
    fn command(&self, compiler: impl AsRef<Path>, flags: &[&str]) -> Command {
        let mut command = Command::new(compiler.as_ref());
        // Cargo puts our own `libdxcompiler` on this path, and `dxc` would load it.
        command.env_remove("LD_LIBRARY_PATH");
        command.args(["-T", self.profile]).args(flags).arg(&self.path).arg("-Fo").arg(scratch("output"));
        command
    }

    fn glslang_command(&self) -> Command {
        let stage = if self.profile.starts_with("ps") { "frag" } else { "comp" };
        let mut command = Command::new("glslangValidator");
        command.args(["-D", "--target-env", "vulkan1.2", "-e", "main", "-S", stage]);
        command.arg(&self.path).arg("-o").arg(scratch("output"));
        command
    }

    fn own_cost(&self, flags: &[&str]) -> Cost {
        measure(self.command(HLSLC, flags)).unwrap_or_else(|| panic!("hlslc does not compile `{}`", self.name))
    }
}

fn scratch(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(name)
}

/// `None` if the program is missing or fails.
fn measure(mut command: Command) -> Option<Cost> {
    command.stdout(Stdio::null()).stderr(Stdio::null());
    let mut run = |_| {
        let usage = command.spawn().ok()?.wait4().ok().filter(|usage| usage.status.success())?.rusage;
        Some(Cost { milliseconds: (usage.utime + usage.stime).as_secs_f64() * 1e3, peak_bytes: usage.maxrss })
    };
    // Some compilers take seconds on the larger shaders.
    let first = run(0)?;
    let rounds = if first.milliseconds > 500.0 { 1 } else { ROUNDS };
    let costs: Vec<Cost> = (1..rounds).map(run).chain([Some(first)]).collect::<Option<_>>()?;
    costs.into_iter().min_by(|a, b| a.milliseconds.total_cmp(&b.milliseconds))
}

fn print_phases(shaders: &[&Shader]) {
    for shader in shaders {
        for (target, flags) in TARGETS {
            let run = |_| shader.command(HLSLC, flags).arg("-ftime-report").output().expect("hlslc starts").stderr;
            // The total is last, and its digits are aligned.
            let reports = (0..ROUNDS).map(run).map(|report| String::from_utf8_lossy(&report).into_owned());
            let fastest = reports.min_by_key(|report| report.lines().last().map(str::to_owned));
            println!("Phases of {}, to {target}\n{}", shader.name, fastest.unwrap_or_default());
        }
    }
}

fn print_growth() {
    println!("{:26}{:>8}{:>10}{:>10}{:>8}{:>8}", "Ten times the size", "", "ms", "then", "time", "memory");
    for workload in WORKLOADS {
        let shaders = [1, 10].map(|scale| Shader::generate(workload, scale));
        for (target, flags) in TARGETS {
            // A shared machine's speed drifts, so the two take turns and the middle pair counts.
            let mut pairs = [(); ROUNDS].map(|()| shaders.each_ref().map(|shader| shader.own_cost(flags)));
            let growth = |[small, large]: &[Cost; 2]| large.milliseconds / small.milliseconds;
            pairs.sort_by(|a, b| growth(a).total_cmp(&growth(b)));
            let [small, large] = pairs[ROUNDS / 2];
            let (before, after) = (small.milliseconds, large.milliseconds);
            let (name, time, memory) =
                (&shaders[0].name, after / before, large.peak_bytes as f64 / small.peak_bytes as f64);
            println!("{name:26}{target:>8}{before:10.1}{after:10.1}{time:7.1}x{memory:7.1}x");
        }
    }
}

fn print_ratios(shaders: &[Shader]) {
    let dxc = std::env::var_os("DXC_BIN").map(PathBuf::from).unwrap_or_default().join("dxc");
    println!("\n{:26}{:>8}{:>10}{:>10}{:>10}", "Others' CPU time over ours", "", "ms", "DXC", "glslang");
    for shader in shaders {
        for (target, flags) in TARGETS {
            let own = shader.own_cost(flags).milliseconds;
            let ratio = |cost: Option<Cost>| cost.map_or("-".into(), |cost| format!("{:.1}x", cost.milliseconds / own));
            let dxc = ratio(measure(shader.command(&dxc, flags)));
            let glslang = ratio(flags.contains(&"-spirv").then(|| measure(shader.glslang_command())).flatten());
            println!("{:26}{target:>8}{own:10.1}{dxc:>10}{glslang:>10}", shader.name);
        }
    }
}
