//! `hlslc build`: many shaders in one process, on every core, with the work on each header shared.

mod config;
mod state;

use std::cell::Cell;
use std::io::{IsTerminal, Write};
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use hlslc::{Batch, FileSystem};
use hlslc_flags::Flag;

use crate::compile::{self, Done};
use crate::{FAILURE, Outcome, SUCCESS, arguments, files};
use config::Job;
use state::State;

const USAGE: &str = "\
Usage: hlslc build CONFIG [--out DIR] [--jobs N] [--force] [FLAGS]

Each line of CONFIG is a command line, with paths relative to CONFIG. `-D NAME={0,1}` makes one job for each value.

  --out DIR   the folder that outputs are relative to (default: that of CONFIG)
  --jobs N    how many shaders to compile at once, also `-jN` (default: one for each core)
  --force     compile shaders that are up to date too
  FLAGS       added to every line
";

thread_local! {
    /// For the report of a panic.
    pub static CURRENT_JOB: Cell<String> = const { Cell::new(String::new()) };
}

pub fn run(words: &[String]) -> Outcome {
    let (mut out, mut threads, mut force) = (None, std::thread::available_parallelism().ok(), false);
    let mut flags = Vec::new();
    let thread_count = |text: &str| text.parse().map(Some).or(Err("error: `--jobs` needs a number above 0"));
    let mut words = words.iter();
    while let Some(word) = words.next() {
        let mut value = || words.next().ok_or(format!("error: `{word}` needs a value"));
        match word.as_str() {
            "--out" => out = Some(Path::new(value()?)),
            "--jobs" | "-j" => threads = thread_count(value()?)?,
            _ if let Some(count) = word.strip_prefix("-j") => threads = thread_count(count)?,
            "--force" => force = true,
            "--help" | "-h" => return files::write("-", USAGE.as_bytes()).and(Ok(SUCCESS)),
            _ => flags.push(word.clone()),
        }
    }
    let mut common = arguments::parse(&flags)?;
    let [config] = <[String; 1]>::try_from(std::mem::take(&mut common.inputs)).or(Err(USAGE))?;
    let out = out.or(Path::new(&config).parent()).unwrap_or(Path::new(""));
    let mut jobs = config::read(&config, out, &common)?;

    let name = Path::new(&config).file_name().unwrap_or_default().to_string_lossy();
    let mut state = State::load(out.join(format!(".{name}.state")));
    let total = jobs.len();
    jobs.retain(|job| force || !state.keep_if_current(&job.key));
    let results = execute_all(&jobs, threads.map_or(1, NonZeroUsize::get));
    for (job, done) in &results {
        state.record(&job.key, &done.read, &done.written);
    }
    let (built, failed) = (results.len(), jobs.len() - results.len());
    files::print_error(&format!("{built} compiled, {} up to date, {failed} failed", total - jobs.len()));
    state.save()?;
    Ok(if failed == 0 { SUCCESS } else { FAILURE })
}

/// Gives the jobs that succeeded.
fn execute_all(jobs: &[Job], threads: usize) -> Vec<(&Job, Done)> {
    let (file_system, waiting) = (FileSystem::default(), Mutex::new(jobs));
    // Neighbours share most, so a thread takes many at once. Runs get shorter, so that the threads end together.
    let take_run = || {
        let waiting = &mut *waiting.lock().unwrap_or_else(PoisonError::into_inner);
        waiting.split_off(..waiting.len().div_ceil(threads).div_ceil(2)).filter(|run| !run.is_empty())
    };
    let shared =
        Mutex::new((Progress { done: 0, total: jobs.len(), is_shown: std::io::stderr().is_terminal() }, Vec::new()));
    let work = || {
        let mut batch = Batch::default();
        for job in std::iter::from_fn(take_run).flatten() {
            CURRENT_JOB.set(job.origin.clone());
            let result = execute(job, &file_system, &mut batch);
            let (progress, succeeded) = &mut *shared.lock().unwrap_or_else(PoisonError::into_inner);
            let messages = result.as_ref().map_or_else(|errors| errors, |done| &done.messages).trim_end();
            progress.advance((!messages.is_empty()).then(|| format!("{messages}\n{}", job.origin)));
            succeeded.extend(result.ok().map(|done| (job, done)));
        }
    };
    std::thread::scope(|scope| {
        (1..threads.min(jobs.len())).for_each(|_| _ = scope.spawn(work));
        work();
    });
    shared.into_inner().unwrap_or_else(PoisonError::into_inner).1
}

fn execute(job: &Job, file_system: &FileSystem, batch: &mut Batch) -> Result<Done, String> {
    for path in config::OUTPUTS.iter().filter_map(|&flag| job.args.value(flag)) {
        // A failure here is reported when the file is written.
        _ = std::fs::create_dir_all(&path[..path.rfind(['/', std::path::MAIN_SEPARATOR]).unwrap_or(0)]);
    }
    let mut done = compile::execute(job.args.clone(), file_system, Some(batch))?;
    done.written.extend(job.args.value(Flag::ErrorFile).map(str::to_owned));
    Ok(done)
}

struct Progress {
    done: usize,
    total: usize,
    is_shown: bool,
}

impl Progress {
    fn advance(&mut self, message: Option<String>) {
        const WIDTH: usize = 40;
        self.done += 1;
        let mut text = if self.is_shown { format!("\r{:1$}\r", "", WIDTH + 20) } else { String::new() };
        text.extend(message.map(|message| message + "\n"));
        if self.is_shown && self.done < self.total {
            text += &format!("[{:WIDTH$}] {}/{}", "=".repeat(self.done * WIDTH / self.total), self.done, self.total);
        }
        _ = std::io::stderr().write_all(text.as_bytes());
    }
}
