//! Diagnostics as text: a first line that editors parse, then the source with its labels.

use std::fmt::Write;
use std::ops::Range;

use annotate_snippets::renderer::{AnsiColor, Style as Ansi};
use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};

use crate::{Diagnostic, FileId, Loc, Position, Severity, SourceMap};

/// A longer include or macro trail loses its middle.
const TRAIL_LIMIT: usize = 6;
/// Bytes of a very long line that are shown around its marks.
const MARGIN: usize = 200;

#[derive(Clone, Copy, Default, Debug)]
pub struct Style {
    pub color: bool,
    /// `file(line,column)`, as Visual Studio reads it.
    pub msvc: bool,
    pub hide_flag: bool,
    pub hide_source: bool,
}

/// Ends in a newline.
pub fn render(diagnostic: &Diagnostic, sources: &SourceMap, style: Style) -> String {
    let (severity, level, color) = match diagnostic.severity {
        Severity::Error => ("error", Level::ERROR, AnsiColor::BrightRed),
        Severity::Warning => ("warning", Level::WARNING, AnsiColor::Yellow),
        Severity::Note => ("note", Level::NOTE, AnsiColor::BrightGreen),
    };
    let (bold, colored) =
        if style.color { (Ansi::new().bold(), color.on_default().bold()) } else { Default::default() };
    let position = sources.position(diagnostic.loc);
    let place = match position {
        Some(at) if style.msvc => format!("{}({},{}): ", at.name, at.line, at.column),
        Some(at) => format!("{}:{}:{}: ", at.name, at.line, at.column),
        None => String::new(),
    };
    let message = diagnostic.message.replace(char::is_control, "\u{fffd}");
    let mut text = format!("{bold}{place}{bold:#}{colored}{severity}:{colored:#} {bold}{message}{bold:#}");
    if let Some(flag) = diagnostic.flag.filter(|flag| !flag.is_empty() && !style.hide_flag) {
        _ = write!(text, " [-W{flag}]");
    }
    text.push('\n');
    if style.hide_source {
        return text;
    }

    let snippets = snippets(diagnostic, sources);
    let notes = position.map(|at| include_trail(at.file, sources)).unwrap_or_default();
    let group = Group::with_level(level)
        .elements(snippets)
        .elements(notes.into_iter().map(|note| Level::NOTE.message(note)))
        .elements(diagnostic.help.as_ref().map(|help| Level::HELP.message(help)));
    if !group.is_empty() {
        let renderer = if style.color { Renderer::styled() } else { Renderer::plain() };
        text += renderer.render(&[group]).trim_end();
        text.push('\n');
    }
    text
}

struct Mark<'a> {
    at: Position<'a>,
    kind: AnnotationKind,
    label: Option<String>,
}

fn marks<'a>(diagnostic: &Diagnostic, sources: &'a SourceMap) -> Vec<Mark<'a>> {
    let mark = |loc, kind, label| Some(Mark { at: sources.position(loc)?, kind, label });
    let own = diagnostic.labels.iter().position(|label| label.loc == diagnostic.loc);
    let primary = mark(diagnostic.loc, AnnotationKind::Primary, own.map(|i| diagnostic.labels[i].message.clone()));
    let labels = diagnostic.labels.iter().enumerate().filter(|&(i, _)| Some(i) != own);
    let others =
        labels.map(|(_, label)| (label.loc, label.message.clone())).chain(macro_trail(diagnostic.loc, sources));
    primary
        .into_iter()
        .chain(others.filter_map(|(loc, label)| mark(loc, AnnotationKind::Context, Some(label))))
        .collect()
}

/// One snippet for each run of marks that lie close together.
fn snippets<'a>(diagnostic: &Diagnostic, sources: &'a SourceMap) -> Vec<Snippet<'a, Annotation<'a>>> {
    let near = |a: &Mark, b: &Mark| {
        a.at.file == b.at.file && a.at.line.abs_diff(b.at.line) <= 3 && a.at.offset.abs_diff(b.at.offset) < 1000
    };
    let marks = marks(diagnostic, sources);
    let main_file = sources.position(diagnostic.loc).map(|at| at.file);
    let snippet = |run: &[Mark<'a>]| {
        let text = &*sources.file(run[0].at.file).text;
        let first = run.iter().map(|mark| mark.at).min_by_key(|at| at.offset).unwrap_or(run[0].at);
        let last = run.iter().map(|mark| token_at(text, mark.at.offset).end).max().unwrap_or(0);
        let start = text.floor_char_boundary(first.offset as usize - (first.column as usize - 1).min(MARGIN));
        let line_end = text[last..].find(['\r', '\n']).map_or(text.len(), |length| last + length);
        let end = text.floor_char_boundary(line_end.min(last + MARGIN));
        let annotations = run.iter().map(|mark| {
            let token = token_at(text, mark.at.offset);
            mark.kind.span(token.start - start..token.end - start).label(mark.label.clone())
        });
        let is_first = std::ptr::eq(&run[0], &marks[0]) && main_file.is_some();
        let snippet = Snippet::source(&text[start..end]).line_start(first.line as usize).annotations(annotations);
        snippet.path((!is_first).then_some(first.name))
    };
    marks.chunk_by(near).map(snippet).collect()
}

/// The places in macro bodies that led to `loc`, outermost first.
fn macro_trail(mut loc: Loc, sources: &SourceMap) -> Vec<(Loc, String)> {
    let mut trail = Vec::new();
    while let Some(expansion) = sources.expansion(loc) {
        trail.push((sources.spelling(loc), expansion.site));
        loc = expansion.site;
    }
    trail.reverse();
    let describe = |(loc, site)| {
        let at = sources.position(sources.spelling(site))?;
        let text = &sources.file(at.file).text;
        Some((loc, format!("expanded from macro `{}`", &text[token_at(text, at.offset)])))
    };
    shorten(trail).into_iter().filter_map(describe).collect()
}

fn include_trail(file: FileId, sources: &SourceMap) -> Vec<String> {
    let includer = |file| sources.position(sources.file(file).included_from);
    let trail = shorten(std::iter::successors(includer(file), |at| includer(at.file)).collect());
    trail.iter().map(|at| format!("included from {}, line {}", at.name, at.line)).collect()
}

fn shorten<T>(mut trail: Vec<T>) -> Vec<T> {
    if trail.len() > TRAIL_LIMIT {
        trail.drain(TRAIL_LIMIT / 2..trail.len() - TRAIL_LIMIT / 2);
    }
    trail
}

/// The extent of a token of HLSL or LLVM text, near enough for underlining.
fn token_at(text: &str, offset: u32) -> Range<usize> {
    let start = text.floor_char_boundary(offset as usize);
    let rest = &text[start..text.floor_char_boundary(start + MARGIN)];
    let rest = rest.split(['\r', '\n']).next().unwrap_or(rest);
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let run =
        |from: usize, keep: &dyn Fn(char) -> bool| rest[from..].find(|c| !keep(c)).map_or(rest.len(), |n| from + n);
    let length = match rest.chars().next() {
        None => 0,
        Some('0'..='9' | '%' | '@') => run(1, &|c| is_word(c) || c == '.'),
        Some(quote @ ('"' | '\'')) => (run(1, &|c| c != quote) + 1).min(rest.len()),
        Some(first @ ('+' | '-' | '*' | '/' | '<' | '>' | '=' | '!' | '&' | '|' | '^' | ':')) => {
            run(1, &|c| c == first || c == '=')
        }
        Some(first) if is_word(first) => run(0, &is_word),
        Some(first) => first.len_utf8(),
    };
    start..start + length
}
