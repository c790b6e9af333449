//! The command: compares two DXIL files, or two compilers on a list of jobs.

use std::collections::BTreeMap;
use std::error::Error;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use clap::Parser;
use hlslc_differential::{Verdict, compare};
use hlslc_interp::Shader;

/// Runs two builds of a shader on the same seeded inputs, and compares what they write.
#[derive(Parser)]
struct Arguments {
    /// The DXIL to trust; with --jobs, the compiler to trust
    reference: PathBuf,
    /// The DXIL to check; with --jobs, the compiler to check
    candidate: PathBuf,
    /// A job on each line: {"id": "...", "repo": "FOLDER", "shaders": [{"file": "...", "args": ["-T", ...]}]}
    #[arg(long)]
    jobs: Option<PathBuf>,
    /// The folder that holds each job's "repo"
    #[arg(long, default_value = ".")]
    root: PathBuf,
    /// Where the jobs' DXIL goes. The reference's is used again by later runs
    #[arg(long, default_value = "target/differential")]
    work: PathBuf,
    /// Only the jobs whose id contains one of these
    #[arg(long = "match")]
    patterns: Vec<String>,
    /// One more flag for the candidate compiler
    #[arg(long, allow_hyphen_values = true)]
    with: Vec<String>,
    /// How many sets of inputs to try
    #[arg(long, default_value_t = 4)]
    seeds: u64,
    #[arg(long, default_value_t = 0)]
    first_seed: u64,
}

#[derive(serde::Deserialize)]
struct Job {
    id: String,
    #[serde(default)]
    repo: String,
    shaders: Vec<Source>,
}

#[derive(serde::Deserialize, Hash)]
struct Source {
    file: String,
    args: Vec<String>,
}

type Fallible<T> = Result<T, Box<dyn Error>>;

fn main() -> Fallible<ExitCode> {
    let arguments = Arguments::parse();
    let mut tally = BTreeMap::new();
    let mut record = |name: &str, verdict| {
        let (kind, detail) = match verdict {
            Verdict::Agree(values) => ("agree", format!("{values} values")),
            Verdict::Disagree(report) => ("disagree", report),
            Verdict::Inconclusive(reason) => ("inconclusive", reason),
        };
        println!("{kind}: {name}: {detail}");
        *tally.entry(kind).or_insert(0) += 1;
    };
    match &arguments.jobs {
        None => record("the shader", arguments.compare_files(&arguments.reference, &arguments.candidate)?),
        Some(path) => {
            std::fs::create_dir_all(&arguments.work)?;
            for line in std::fs::read_to_string(path)?.lines().filter(|line| !line.trim().is_empty()) {
                let job: Job = serde_json::from_str(line)?;
                let is_wanted = arguments.patterns.is_empty() || arguments.patterns.iter().any(|p| job.id.contains(p));
                for source in job.shaders.iter().filter(|source| is_wanted && source.can_run()) {
                    let verdict = arguments.compare_compilers(&job, source);
                    record(&job.id, verdict.unwrap_or_else(|error| Verdict::Inconclusive(error.to_string())));
                }
            }
        }
    }
    println!("{}", Vec::from_iter(tally.iter().map(|(kind, count)| format!("{count} {kind}"))).join(", "));
    Ok(ExitCode::from(u8::from(tally.contains_key("disagree"))))
}

impl Source {
    fn can_run(&self) -> bool {
        let names_stage = |arg: &String| ["cs_6_", "vs_6_", "ps_6_"].iter().any(|stage| arg.contains(stage));
        self.args.iter().any(names_stage) && !self.args.iter().any(|arg| arg == "-spirv")
    }
}

impl Arguments {
    fn compare_files(&self, reference: &Path, candidate: &Path) -> Fallible<Verdict> {
        let load = |path| -> Fallible<Shader> { Ok(Shader::load(&std::fs::read(path)?, "").map_err(|e| e.message)?) };
        Ok(compare(&load(reference)?, &load(candidate)?, self.first_seed..self.first_seed + self.seeds))
    }

    fn compare_compilers(&self, job: &Job, source: &Source) -> Fallible<Verdict> {
        let mut hasher = DefaultHasher::new();
        (&self.reference, &job.repo, source).hash(&mut hasher);
        let stem = self.work.canonicalize()?.join(format!("{:016x}", hasher.finish()));
        let [reference, candidate] = ["reference.dxil", "candidate.dxil"].map(|ending| stem.with_extension(ending));
        let compile = |compiler: &Path, flags: &[String], output: &Path| -> Fallible<()> {
            // A bare name is looked for on the path.
            let mut command = Command::new(compiler.canonicalize().unwrap_or(compiler.into()));
            // Cargo puts our own `libdxcompiler` on this path, and `dxc` would load it.
            command.env_remove("LD_LIBRARY_PATH");
            command.args(&source.args).args(flags).arg(&source.file).arg("-Fo").arg(output);
            let result = command.current_dir(self.root.join(&job.repo)).output()?;
            let errors = String::from_utf8_lossy(&result.stderr);
            let reason = errors.lines().find(|line| line.contains("error")).unwrap_or("no reason given");
            if result.status.success() { Ok(()) } else { Err(format!("does not compile: {reason}").into()) }
        };
        if !reference.exists() {
            compile(&self.reference, &[], &reference)?;
        }
        compile(&self.candidate, &self.with, &candidate)?;
        Ok(match self.compare_files(&reference, &candidate)? {
            Verdict::Disagree(report) => Verdict::Disagree(format!("{report}\n    files: {}.*.dxil", stem.display())),
            verdict => verdict,
        })
    }
}
