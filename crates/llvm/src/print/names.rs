//! Unique names, and quoting.

use std::fmt::Write;

use rustc_hash::FxHashMap;

/// For each name in use, the last suffix tried after it.
#[derive(Default)]
pub struct Namespace(FxHashMap<String, u32>);

impl Namespace {
    /// `wanted`, or the nearest free name. Never a number, since LLVM's numbers must count up.
    pub fn claim(&mut self, wanted: &str) -> String {
        let stem =
            if wanted.bytes().all(|byte| byte.is_ascii_digit()) { format!("anon{wanted}") } else { wanted.into() };
        let mut name = stem.clone();
        while self.0.contains_key(&name) {
            let suffix = self.0.entry(stem.clone()).or_default();
            *suffix += 1;
            name = format!("{stem}.{suffix}");
        }
        self.0.insert(name.clone(), 0);
        name
    }
}

pub fn identifier(name: &str) -> String {
    let is_plain = name.bytes().all(crate::is_name_byte) && !name.starts_with(|first: char| first.is_ascii_digit());
    if is_plain { name.into() } else { quoted(name) }
}

pub fn quoted(text: &str) -> String {
    let mut result = String::from('"');
    for byte in text.bytes() {
        match byte {
            b' '..=b'~' if byte != b'"' && byte != b'\\' => result.push(byte.into()),
            _ => _ = write!(result, "\\{byte:02X}"),
        }
    }
    result + "\""
}
