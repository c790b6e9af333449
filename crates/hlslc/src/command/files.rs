//! Reading and writing, where `-` means a standard stream.

use std::fs;
use std::io::{self, Read, Write};
use std::path::PathBuf;

pub fn read(path: &str) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    let result = if path == "-" { io::stdin().read_to_end(&mut bytes).map(|_| bytes) } else { fs::read(path) };
    result.map_err(|error| format!("error: cannot read `{path}`: {error}"))
}

pub fn read_text(path: &str) -> Result<hlslc::Source, String> {
    read(path).map(|bytes| hlslc::Source::from_bytes(&bytes))
}

pub fn write(path: &str, bytes: &[u8]) -> Result<(), String> {
    write_all(&[(path, bytes)])
}

/// Writes each file beside its place, and moves them there only when all are whole.
pub fn write_all(files: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Result<(), String> {
    let failure = |path: &str, error| format!("error: cannot write `{path}`: {error}");
    let mut staged = Vec::new();
    for (index, (path, bytes)) in files.iter().enumerate() {
        let path = path.as_ref();
        staged.push(Staged::new(path, index, bytes.as_ref()).map_err(|error| failure(path, error))?);
    }
    for (staged, (path, bytes)) in staged.into_iter().zip(files) {
        let (path, bytes) = (path.as_ref(), bytes.as_ref());
        let result = match staged {
            Some(staged) => staged.commit(),
            None if path == "-" => io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()),
            None => fs::write(path, bytes),
        };
        match result {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => return Err(failure(path, error)),
            _ => {}
        }
    }
    Ok(())
}

/// A temporary file, removed unless it is committed.
struct Staged {
    temporary: Option<PathBuf>,
    target: PathBuf,
}

impl Staged {
    /// `None` for a stream or a device, which cannot be replaced.
    fn new(path: &str, index: usize, bytes: &[u8]) -> io::Result<Option<Staged>> {
        let target = match fs::symlink_metadata(path) {
            _ if path == "-" || path.starts_with("/dev/") && !path.starts_with("/dev/shm/") => return Ok(None),
            _ if cfg!(windows) && path.eq_ignore_ascii_case("nul") => return Ok(None),
            Ok(old) if old.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
            Ok(old) if old.is_symlink() && fs::metadata(path).is_ok_and(|end| end.is_file()) => fs::canonicalize(path)?,
            Ok(old) if !old.is_file() => return Ok(None),
            _ => PathBuf::from(path),
        };
        let temporary = target.with_added_extension(format!("{}-{index}.tmp", std::process::id()));
        let mut file = fs::File::create(&temporary)?;
        let staged = Staged { temporary: Some(temporary), target };
        file.write_all(bytes).map(|()| Some(staged))
    }

    fn commit(mut self) -> io::Result<()> {
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        if self.temporary.as_ref().is_some_and(|temporary| hlslc_process::exchange(temporary, &self.target)) {
            // The old file is now the one to remove.
            return Ok(());
        }
        self.temporary.iter().try_for_each(|temporary| fs::rename(temporary, &self.target))?;
        self.temporary = None;
        Ok(())
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        _ = self.temporary.take().map(fs::remove_file);
    }
}

/// Unlike `eprintln`, it does not panic when the stream is closed.
pub fn print_error(text: &str) {
    if !text.is_empty() {
        _ = io::stderr().write_all(format!("{}\n", text.trim_end()).as_bytes());
    }
}
