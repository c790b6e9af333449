//! A build's list of command lines, expanded to one job for each permutation.

use std::collections::HashMap;
use std::path::Path;

use hlslc_flags::{Arguments, Flag};

use crate::files;

const PERMUTATION_LIMIT: usize = 1 << 18;

pub const OUTPUTS: &[Flag] = &[
    Flag::Object,
    Flag::Header,
    Flag::Listing,
    Flag::ErrorFile,
    Flag::DebugFile,
    Flag::ReflectionFile,
    Flag::RootSignatureFile,
    Flag::HashFile,
    Flag::PreprocessFile,
    Flag::DependencyFile,
];

pub struct Job {
    pub args: Arguments,
    /// The whole command line, which is what the job's result depends on apart from files.
    pub key: String,
    /// A note that says which line and permutation this is.
    pub origin: String,
}

/// A macro's name and one of its values.
type Choice<'a> = (&'a str, &'a str);

/// Reports every wrong line.
pub fn read(config: &str, out: &Path, common: &Arguments) -> Result<Vec<Job>, String> {
    let text = files::read_text(config)?;
    let folder = Path::new(config).parent().unwrap_or(Path::new(""));
    let mut reader = Reader { config, folder, out, common, jobs: Vec::new(), writers: HashMap::new() };
    let mut errors = String::new();
    for (number, line) in (1..).zip(text.as_str().lines()) {
        if let Err(message) = reader.line(number, line) {
            errors += &format!("{config}:{number}:1: error: {message}\n");
        }
    }
    if errors.is_empty() { Ok(reader.jobs) } else { Err(errors) }
}

struct Reader<'a> {
    config: &'a str,
    folder: &'a Path,
    out: &'a Path,
    common: &'a Arguments,
    jobs: Vec<Job>,
    /// The line that writes each output.
    writers: HashMap<String, usize>,
}

impl Reader<'_> {
    fn line(&mut self, number: usize, line: &str) -> Result<(), String> {
        let mut words = hlslc_flags::split_line(line);
        words.truncate(words.iter().position(|word| word.starts_with('#') || word == "//").unwrap_or(usize::MAX));
        if words.is_empty() || line.trim_start().starts_with("//") {
            return Ok(());
        }
        let mut row = Arguments::parse(words)?;
        let [input] = row.inputs.as_slice() else { return Err("expected one input file".into()) };
        let input = input.replace('\\', "/");
        if row.last_of(&[Flag::Object, Flag::Header, Flag::Listing, Flag::PreprocessFile]).is_none() {
            row.push(Flag::Object, &[&self.default_output(&input, &row)]);
        }
        for choices in permutations(&row)? {
            let mut args = self.common.clone();
            for (flag, values) in row.iter() {
                let values: Vec<_> = values.iter().map(|value| self.resolve(flag, value, &choices)).collect();
                args.push(flag, &values.iter().map(String::as_str).collect::<Vec<_>>());
            }
            args.inputs.push(join(self.folder, &input));
            for path in OUTPUTS.iter().filter_map(|&flag| args.value(flag)).filter(|path| !path.ends_with('/')) {
                if let Some(other) = self.writers.insert(path.to_owned(), number) {
                    return Err(format!("`{path}` is also written by line {other}; give another name with `-Fo`"));
                }
            }
            let defines: String = choices.iter().map(|(name, value)| format!(" -D {name}={value}")).collect();
            let origin = format!("{}:{number}:1: note: in the job for `{input}{defines}`", self.config);
            let key = [args.to_words(), args.inputs.clone()].concat().join("\n");
            self.jobs.push(Job { args, key, origin });
        }
        Ok(())
    }

    /// The source's path, with the entry point unless that is `main`.
    fn default_output(&self, input: &str, row: &Arguments) -> String {
        let parts = Path::new(input).with_extension("");
        let parts = parts.components().filter(|part| matches!(part, std::path::Component::Normal(_)));
        let stem = parts.map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/");
        let entry = row.value(Flag::Entry).filter(|&entry| entry != "main").map(|entry| format!("_{entry}"));
        let extension = if row.has(Flag::Spirv) { row } else { self.common }.object_extension();
        format!("{stem}{}.{extension}", entry.unwrap_or_default())
    }

    /// A flag's value in one permutation.
    fn resolve(&self, flag: Flag, value: &str, choices: &[Choice]) -> String {
        let fill =
            || choices.iter().fold(value.to_owned(), |text, (name, value)| text.replace(&format!("{{{name}}}"), value));
        match flag {
            Flag::Define => {
                let choice = alternatives(value).and_then(|(name, _)| choices.iter().find(|choice| choice.0 == name));
                choice.map_or_else(|| value.to_owned(), |(name, value)| format!("{name}={value}"))
            }
            Flag::IncludeDir | Flag::SetPrivate | Flag::SetRootSignature | Flag::VerifyRootSignature => {
                join(self.folder, value)
            }
            Flag::HeaderVariable => fill(),
            _ if OUTPUTS.contains(&flag) => {
                let mut path = fill();
                if !path.ends_with(['/', '\\']) {
                    let unnamed = choices.iter().filter(|(name, _)| !value.contains(&format!("{{{name}}}")));
                    let suffix: String = unnamed.map(|(name, value)| format!("_{name}_{value}")).collect();
                    let stem_end = path.len() - Path::new(&path).extension().map_or(0, |extension| extension.len() + 1);
                    path.insert_str(
                        path.floor_char_boundary(stem_end),
                        &suffix.replace(|c: char| !c.is_alphanumeric() && c != '-', "_"),
                    );
                }
                join(self.out, &path)
            }
            _ => value.to_owned(),
        }
    }
}

fn join(folder: &Path, path: &str) -> String {
    folder.join(path.replace('\\', "/")).to_string_lossy().into_owned()
}

/// Splits `NAME={a,b}`.
fn alternatives(define: &str) -> Option<(&str, &str)> {
    let (name, value) = define.split_once('=')?;
    Some((name, value.strip_prefix('{')?.strip_suffix('}')?))
}

fn permutations(row: &Arguments) -> Result<Vec<Vec<Choice<'_>>>, String> {
    let mut all = vec![Vec::new()];
    for (name, values) in row.values(Flag::Define).filter_map(alternatives) {
        let choices: Vec<Choice> = values.split(',').map(|value| (name, value.trim())).collect();
        if all.len() * choices.len() > PERMUTATION_LIMIT {
            return Err(format!("this line has more than {PERMUTATION_LIMIT} permutations"));
        }
        all = all
            .iter()
            .flat_map(|earlier| choices.iter().map(|&choice| [earlier.as_slice(), &[choice]].concat()))
            .collect();
    }
    Ok(all)
}
