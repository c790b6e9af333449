//! Reading and writing, where `-` means a standard stream.

use std::io::{Read, Write};

pub fn read(path: &str) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    let result =
        if path == "-" { std::io::stdin().read_to_end(&mut bytes).map(|_| bytes) } else { std::fs::read(path) };
    result.map_err(|error| format!("error: cannot read `{path}`: {error}"))
}

pub fn write(path: &str, bytes: &[u8]) -> Result<(), String> {
    let result = if path == "-" { std::io::stdout().write_all(bytes) } else { std::fs::write(path, bytes) };
    result.map_err(|error| format!("error: cannot write `{path}`: {error}"))
}

/// Unlike `eprintln`, it does not panic when the stream is closed.
pub fn print_error(text: &str) {
    if !text.is_empty() {
        _ = std::io::stderr().write_all(format!("{}\n", text.trim_end()).as_bytes());
    }
}
