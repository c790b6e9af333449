//! The flags' part of `--help`.

use std::fmt::Write;

use crate::table::{Form, Group, ROWS, Row};

const COLUMN: usize = 34;
const WIDTH: usize = 110;

pub fn help() -> String {
    let mut text = String::new();
    for rows in ROWS.chunk_by(|a, b| a.group == b.group) {
        _ = writeln!(text, "\n{}:", title(rows[0].group));
        for row in rows {
            let mut line = String::from(" ");
            for usage in usages(row) {
                if line.len() + usage.len() > WIDTH {
                    _ = writeln!(text, "{}", std::mem::replace(&mut line, " ".into()));
                }
                _ = write!(line, " {usage}");
            }
            if line.len() >= COLUMN - 1 {
                _ = writeln!(text, "{}", std::mem::take(&mut line));
            }
            _ = writeln!(text, "{line:COLUMN$}{}", row.help);
        }
    }
    text
}

fn usages(row: &Row) -> impl Iterator<Item = String> {
    row.spellings.iter().enumerate().map(|(index, name)| match row.form {
        Form::Joined(values) => format!("-{name}{values}"),
        _ if index + 1 < row.spellings.len() => format!("-{name},"),
        Form::Switch => format!("-{name}"),
        Form::Either(values) | Form::Separate(values) => format!("-{name} {values}"),
    })
}

fn title(group: Group) -> &'static str {
    match group {
        Group::Input => "Input",
        Group::Language => "Language",
        Group::Code => "Code generation",
        Group::Output => "Output",
        Group::Diagnostics => "Diagnostics",
        Group::Debug => "Debug information",
        Group::Container => "DXIL containers",
        Group::Spirv => "SPIR-V",
        Group::Other => "Other",
        Group::NoEffect => "Accepted, with no effect",
        Group::Refused => "Refused",
    }
}
