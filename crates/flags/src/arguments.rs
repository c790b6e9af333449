//! A command line, taken apart.

use crate::Flag;
use crate::table::{Form, Group, INITIALS, ROWS, Row};

/// Flags in the order given, with their values, and the arguments that are not flags.
#[derive(Clone, Default, PartialEq, Eq, Debug)]
pub struct Arguments {
    flags: Vec<(Flag, Vec<String>)>,
    pub inputs: Vec<String>,
}

impl Arguments {
    /// A flag starts with `-`, `--` or `/`. The error is a message for the user.
    pub fn parse(words: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, String> {
        let mut parsed = Arguments::default();
        let mut words = words.into_iter().map(|word| word.as_ref().to_owned());
        let mut unknown = None;
        // `/Data/blur.hlsl` also reads as `-D ata/blur.hlsl`. It is the input if nothing else is.
        let mut possible_input = None;
        while let Some(word) = words.next() {
            let body =
                word.strip_prefix("--").or_else(|| word.strip_prefix(['-', '/'])).filter(|body| !body.is_empty());
            let Some((row, name, rest)) = body.and_then(find) else {
                match word.as_str() {
                    "" => {}
                    "--" => parsed.inputs.extend(&mut words),
                    _ if body.is_none() || (word.starts_with('/') && word[1..].contains(['/', '.'])) => {
                        parsed.inputs.push(word);
                    }
                    _ => _ = unknown.get_or_insert(word),
                }
                continue;
            };
            if row.group == Group::Refused {
                return Err(format!("`-{name}` is not supported: {}", row.help));
            }
            let values =
                take_values(row.form, rest, &mut words).map_err(|values| format!("`-{name}` needs {values}"))?;
            if is_like_absolute_file(&word) {
                possible_input = Some((parsed.flags.len(), word));
            }
            parsed.flags.push((row.flag, values));
        }
        if let Some((index, word)) = possible_input.filter(|_| parsed.inputs.is_empty()) {
            parsed.flags.remove(index);
            parsed.inputs.push(word);
        }
        match unknown {
            Some(word) if !parsed.has(Flag::IgnoreUnknown) => Err(unknown_flag(&word)),
            _ => Ok(parsed),
        }
    }

    pub fn push(&mut self, flag: Flag, values: &[&str]) {
        self.flags.push((flag, values.iter().map(|&value| value.to_owned()).collect()));
    }

    pub fn append(&mut self, other: Arguments) {
        self.flags.extend(other.flags);
        self.inputs.extend(other.inputs);
    }

    pub fn remove(&mut self, flag: Flag) {
        self.flags.retain(|&(other, _)| other != flag);
    }

    /// Every flag with its values, in order.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (Flag, &[String])> {
        self.flags.iter().map(|(flag, values)| (*flag, values.as_slice()))
    }

    pub fn has(&self, flag: Flag) -> bool {
        self.last_of(&[flag]).is_some()
    }

    /// Which of several rival flags came last.
    pub fn last_of(&self, rivals: &[Flag]) -> Option<Flag> {
        self.iter().map(|(flag, _)| flag).rfind(|flag| rivals.contains(flag))
    }

    /// The value of the flag's last use.
    pub fn value(&self, flag: Flag) -> Option<&str> {
        self.values(flag).next_back()
    }

    /// The values of all the flag's uses.
    pub fn values(&self, flag: Flag) -> impl DoubleEndedIterator<Item = &str> {
        self.uses(flag).flatten().map(String::as_str)
    }

    /// The values of each use, for a flag that takes several.
    pub fn uses(&self, flag: Flag) -> impl DoubleEndedIterator<Item = &[String]> {
        self.iter().filter(move |&(other, _)| other == flag).map(|(_, values)| values)
    }

    /// Whether a `-Qstrip` flag removes the part of a DXIL container that has this tag.
    pub fn strips(&self, tag: [u8; 4]) -> bool {
        match &tag {
            b"ILDB" => self.has(Flag::StripDebug),
            b"STAT" => self.has(Flag::StripReflection),
            b"RTS0" => self.has(Flag::StripRootSignature),
            b"PRIV" => self.has(Flag::StripPrivate),
            _ => false,
        }
    }

    /// The flags in their usual spellings, without the inputs.
    pub fn to_words(&self) -> Vec<String> {
        let mut words = Vec::new();
        for (flag, values) in self.iter() {
            if flag.is_joined() {
                words.push(format!("-{}{}", flag.name(), values.concat()));
            } else {
                words.push(format!("-{}", flag.name()));
                words.extend_from_slice(values);
            }
        }
        words
    }
}

/// The row with the longest spelling that fits, that spelling, and the text after it.
fn find(body: &str) -> Option<(&'static Row, &'static str, &str)> {
    let fits = |(row, name): (&'static Row, &'static str)| {
        // Many names start alike, and few end alike.
        (body.as_bytes().get(name.len() - 1) == name.as_bytes().last()).then_some(())?;
        let rest = body.strip_prefix(name)?;
        let fits = match row.form {
            Form::Switch => rest.trim().is_empty(),
            Form::Separate(_) => rest.is_empty() || rest.starts_with([' ', '\t', '=']),
            Form::Joined(_) | Form::Either(_) => true,
        };
        fits.then_some((row, name, rest))
    };
    let initial = 1u128.checked_shl(body.as_bytes()[0].into())?;
    let rows = ROWS.iter().zip(&INITIALS).filter(|&(_, initials)| initials & initial != 0);
    spellings(rows.map(|(row, _)| row)).filter_map(fits).max_by_key(|(_, name, _)| name.len())
}

fn spellings(rows: impl Iterator<Item = &'static Row>) -> impl Iterator<Item = (&'static Row, &'static str)> {
    rows.flat_map(|row| row.spellings.iter().map(move |&name| (row, name)))
}

/// `rest` is what shares an argument with the flag. The error names the values.
fn take_values(form: Form, rest: &str, words: &mut impl Iterator<Item = String>) -> Result<Vec<String>, &'static str> {
    let names = match form {
        Form::Switch => return Ok(Vec::new()),
        Form::Joined(_) => return Ok(vec![rest.to_owned()]),
        Form::Either(names) | Form::Separate(names) => names,
    };
    let count = names.split(' ').count();
    let rest = rest.strip_prefix('=').unwrap_or(rest).trim_start();
    let joined = rest.splitn(count, ' ').filter(|value| !value.is_empty()).map(str::to_owned);
    let values: Vec<_> = joined.chain(words).take(count).collect();
    if values.len() == count { Ok(values) } else { Err(names) }
}

fn is_like_absolute_file(word: &str) -> bool {
    let Some((folder, file)) = word.strip_prefix('/').and_then(|path| path.rsplit_once('/')) else { return false };
    let is_output = ["Fo", "Fc", "Fh", "Fe", "Fd", "Fi", "MF"].contains(&folder.split('/').next().unwrap_or(folder));
    !is_output && !word.contains('=') && file.trim_start_matches('.').contains('.')
}

fn unknown_flag(word: &str) -> String {
    let typed = word.trim_start_matches(['-', '/']);
    let typed = typed.split_inclusive('=').next().unwrap_or(typed).to_lowercase();
    let distances = spellings(ROWS.iter()).map(|(_, name)| (strsim::osa_distance(&typed, &name.to_lowercase()), name));
    match distances.min_by_key(|&(distance, _)| distance).filter(|&(distance, _)| distance <= typed.len() / 3) {
        Some((_, name)) => format!("unknown flag `{word}`; did you mean `-{name}`?"),
        None => format!("unknown flag `{word}`; see --help"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &str) -> String {
        match Arguments::parse(crate::split_line(line)) {
            Ok(parsed) => format!("{} <{}>", parsed.to_words().join("|"), parsed.inputs.join("|")),
            Err(message) => message,
        }
    }

    #[test]
    fn spellings_of_one_flag_agree() {
        assert_eq!(read(r#"/Tvs_6_0 "-HV 2021" -D A=1 -DB a.hlsl"#), "-T|vs_6_0|-HV|2021|-D|A=1|-D|B <a.hlsl>");
        assert_eq!(read(r#""-fvk-b-shift 1 all" -fvk-b-shift 1 all"#), "-fvk-b-shift|1|all|-fvk-b-shift|1|all <>");
        assert_eq!(read("-WX -Wno-x --help"), "-WX|-Wno-x|-help <>");
    }

    #[test]
    fn absolute_paths_are_not_flags() {
        assert_eq!(read("/Data/a.hlsl /I/usr/include /Fo/tmp/a.bin"), "-I|/usr/include|-Fo|/tmp/a.bin </Data/a.hlsl>");
        assert_eq!(read("/home/a.hlsl /Ilib/v1.2"), "-I|lib/v1.2 </home/a.hlsl>");
    }

    #[test]
    fn mistakes_are_explained() {
        assert_eq!(read("-sprirv"), "unknown flag `-sprirv`; did you mean `-spirv`?");
        assert_eq!(read("-fvk-t-shift 1"), "`-fvk-t-shift` needs SHIFT SPACE");
        assert_eq!(read("-link"), "`-link` is not supported: libraries cannot be linked");
        assert_eq!(read("-sprirv -Qunused-arguments"), "-Qunused-arguments <>");
    }
}
