//! What the last build read and wrote, so that jobs whose files have not changed are skipped.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::time::SystemTime;

use crate::files;

/// A file's time of change and size.
type Stamp = (SystemTime, u64);
/// For each job's command line, its files as they were after it succeeded.
type Records = BTreeMap<String, Vec<(String, Stamp)>>;

pub struct State {
    path: PathBuf,
    started: SystemTime,
    compiler: Option<Stamp>,
    old: Records,
    new: Records,
    has_changed: bool,
    /// Many jobs share their headers.
    stamps: HashMap<String, Option<Stamp>>,
}

fn stamp(path: impl Into<PathBuf>) -> Option<Stamp> {
    let metadata = path.into().metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

impl State {
    /// A record that is missing, damaged or from another build of the compiler counts as empty.
    pub fn load(path: PathBuf) -> State {
        let compiler = std::env::current_exe().ok().and_then(stamp);
        let saved =
            std::fs::read(&path).ok().and_then(|bytes| serde_json::from_slice::<(Option<Stamp>, Records)>(&bytes).ok());
        let old = saved.filter(|(writer, _)| *writer == compiler).map(|(_, records)| records).unwrap_or_default();
        let (new, has_changed, stamps) = Default::default();
        State { path, started: SystemTime::now(), compiler, old, new, has_changed, stamps }
    }

    pub fn keep_if_current(&mut self, job: &str) -> bool {
        let Some(files) = self.old.remove(job) else { return false };
        let is_current = files.iter().all(|(path, old)| self.stamp(path) == Some(*old));
        if is_current {
            self.new.insert(job.to_owned(), files);
        }
        self.has_changed |= !is_current;
        is_current
    }

    pub fn record(&mut self, job: &str, read: &[String], written: &[String]) {
        let (started, now) = (self.started, SystemTime::now());
        // A source that changed during the build may have been read before that.
        let is_settled = |(time, _): &Stamp| !(started..=now).contains(time);
        let read = read.iter().map(|path| Some((path.clone(), self.stamp(path).filter(is_settled)?)));
        let written = written.iter().map(|path| Some((path.clone(), stamp(path)?)));
        if let Some(files) = read.chain(written).collect() {
            self.new.insert(job.to_owned(), files);
            self.has_changed = true;
        }
    }

    fn stamp(&mut self, path: &str) -> Option<Stamp> {
        *self.stamps.entry(path.to_owned()).or_insert_with(|| stamp(path))
    }

    pub fn save(self) -> Result<(), String> {
        if !self.has_changed && self.old.is_empty() {
            return Ok(());
        }
        _ = self.path.parent().map(std::fs::create_dir_all);
        let json = serde_json::to_vec(&(self.compiler, self.new)).map_err(|error| format!("error: {error}"))?;
        files::write(&self.path.to_string_lossy(), &json)
    }
}
