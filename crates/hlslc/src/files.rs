//! Source text, and where included files come from.

use std::collections::HashMap;
use std::io::{self, Read};
use std::sync::{PoisonError, RwLock};

use hlslc_source::{Text, find_byte};
use hlslc_syntax::preprocess::SOURCE_SIZE_LIMIT;

/// The text of one file. Cloning it is cheap.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Source(pub(crate) Text);

impl Source {
    /// The text, without a byte order mark.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Like [`Source::from_bytes`], without a copy where the bytes are UTF-8.
    fn from_vec(bytes: Vec<u8>) -> Source {
        if bytes.iter().take(4).any(|&byte| byte == 0) {
            return Source::from_bytes(&bytes);
        }
        String::from_utf8(bytes).map_or_else(|error| Source::from_bytes(error.as_bytes()), Source::from)
    }

    /// Decodes UTF-8, or UTF-16 or UTF-32 where the first bytes show it. Bytes that are not valid, as in comments saved
    /// in a Windows code page, become U+FFFD.
    pub fn from_bytes(bytes: &[u8]) -> Source {
        let utf16 = |unit: fn([u8; 2]) -> u16| {
            let units = bytes.as_chunks().0.iter().map(|&pair| unit(pair));
            char::decode_utf16(units).map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER)).collect::<String>()
        };
        let utf32 = |unit: fn([u8; 4]) -> u32| {
            let units = bytes.as_chunks().0.iter().map(|&quad| char::from_u32(unit(quad)));
            units.map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER)).collect::<String>()
        };
        match bytes {
            [0xff, 0xfe, 0, 0, ..] | [1..=255, 0, 0, 0, 1..=255, ..] => utf32(u32::from_le_bytes).into(),
            [0, 0, 0xfe, 0xff, ..] => utf32(u32::from_be_bytes).into(),
            [0xff, 0xfe, ..] | [1..=255, 0, 1..=255, 0, ..] => utf16(u16::from_le_bytes).into(),
            [0xfe, 0xff, ..] | [0, 1..=255, 0, 1..=255, ..] => utf16(u16::from_be_bytes).into(),
            _ => String::from_utf8_lossy(bytes).into_owned().into(),
        }
    }
}

impl From<&str> for Source {
    fn from(text: &str) -> Source {
        text.to_owned().into()
    }
}

impl From<&String> for Source {
    fn from(text: &String) -> Source {
        text.as_str().into()
    }
}

impl From<String> for Source {
    fn from(mut text: String) -> Source {
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        // The lexer takes CRLF as it is, but not a carriage return alone. A fold has no exit, so it is vectorised.
        let is_lone = |(&byte, &next): (&u8, &u8)| (byte == b'\r') & (next != b'\n') & (next != b'\r');
        let rest = &text.as_bytes()[find_byte(b'\r', text.as_bytes()).unwrap_or(text.len())..];
        if rest.iter().zip(rest.get(1..).unwrap_or(&[])).fold(rest.ends_with(b"\r"), |any, pair| any | is_lone(pair)) {
            text = text.replace("\r\n", "\n").replace('\r', "\n");
        }
        Source(text.into())
    }
}

/// Supplies the files that `#include` names. A closure that does what [`Includes::read`] does is one too.
pub trait Includes {
    /// Called on the compiling thread for each place where a file might be, with `/` as the separator. After
    /// [`io::ErrorKind::NotFound`] the search goes on; any other error ends the compilation.
    fn read(&mut self, path: &str) -> io::Result<Source>;

    /// Called when no place had the file: the one path that differs from `path` only in letter case, if there is one.
    fn correct_case(&mut self, path: &str) -> Option<String> {
        let _ = path;
        None
    }
}

impl<F: FnMut(&str) -> io::Result<Source>> Includes for F {
    fn read(&mut self, path: &str) -> io::Result<Source> {
        self(path)
    }
}

/// Reads files from disk, each at most once. `&FileSystem` implements [`Includes`], and threads can share it.
///
/// It does not notice that a file has changed: make a new one for each build.
#[derive(Default, Debug)]
pub struct FileSystem {
    /// `None` for a path that has no file.
    cache: RwLock<HashMap<String, Option<Source>>>,
}

impl Includes for &FileSystem {
    fn read(&mut self, path: &str) -> io::Result<Source> {
        use io::ErrorKind::*;
        let cached = self.cache.read().unwrap_or_else(PoisonError::into_inner).get(path).cloned();
        let source = match cached {
            Some(source) => source,
            None => {
                let source = match read_limited(path) {
                    Ok(bytes) => Some(Source::from_vec(bytes)),
                    Err(error) if matches!(error.kind(), NotFound | NotADirectory | IsADirectory) => None,
                    Err(error) => return Err(error),
                };
                self.cache.write().unwrap_or_else(PoisonError::into_inner).insert(path.to_owned(), source.clone());
                source
            }
        };
        source.ok_or_else(|| io::Error::new(NotFound, "no such file"))
    }

    fn correct_case(&mut self, path: &str) -> Option<String> {
        let relative = path.trim_start_matches('/');
        let mut matches = vec![path[..path.len() - relative.len()].to_owned()];
        for part in relative.split('/').filter(|part| !part.is_empty()) {
            matches = matches.iter().flat_map(|folder| entries_like(folder, part)).collect();
        }
        matches.retain_mut(|path| path.pop().is_some() && std::path::Path::new(path).is_file());
        matches.pop().filter(|_| matches.is_empty())
    }
}

/// The paths, each ending in `/`, of what `folder` holds under `name` in any letter case.
fn entries_like(folder: &str, name: &str) -> Vec<String> {
    let entries = std::fs::read_dir(if folder.is_empty() { "." } else { folder });
    let Some(entries) = entries.ok().filter(|_| !matches!(name, "." | "..")) else {
        return vec![format!("{folder}{name}/")];
    };
    let names = entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok());
    let wanted = name.to_lowercase();
    names.filter(|other| other.to_lowercase() == wanted).map(|other| format!("{folder}{other}/")).collect()
}

/// Stops at the limit, since a path may name an endless device.
fn read_limited(path: &str) -> io::Result<Vec<u8>> {
    let too_large = || io::Error::other(format!("it is larger than {} MiB", SOURCE_SIZE_LIMIT >> 20));
    let file = std::fs::File::open(path)?;
    let size = usize::try_from(file.metadata()?.len()).ok().filter(|&size| size <= SOURCE_SIZE_LIMIT);
    let size = size.ok_or_else(too_large)?;
    let mut bytes = Vec::with_capacity(size);
    // A pipe has no size. Where there is one, stopping there saves asking for the end.
    let most = if size == 0 { SOURCE_SIZE_LIMIT + 1 } else { size };
    file.take(most as u64).read_to_end(&mut bytes)?;
    if bytes.len() > SOURCE_SIZE_LIMIT { Err(too_large()) } else { Ok(bytes) }
}

#[test]
fn encodings_agree() {
    let text = "\u{feff}float größe;\n";
    let forms: [Vec<u8>; 5] = [
        text.into(),
        text.replace('\n', "\r").into(),
        text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        text.chars().flat_map(|c| u32::from(c).to_le_bytes()).collect(),
    ];
    for bytes in forms {
        assert_eq!(Source::from_vec(bytes).as_str(), "float größe;\n");
    }
}
