//! `#include`: where a file is looked for, and when it need not be read again.

use hlslc_source::{Diagnostic, FileId, Loc, Symbol, Text};
use rustc_hash::FxHashMap;

use super::Preprocessor;
use crate::lexer::Lexer;
use crate::token::{TokenFlags, TokenKind};

pub const INCLUDE_DEPTH_LIMIT: usize = 200;
/// Bytes of source, counting a file each time it is read.
pub const SOURCE_SIZE_LIMIT: usize = 128 << 20;
/// What reading even an empty file counts for, so that files cannot include each other without end.
const MINIMUM_FILE_COST: usize = 1024;

/// The preprocessor's view of the outside. Paths use `/`.
pub trait Files {
    /// `None` if there is no such file. Each path is asked for once.
    fn read(&mut self, path: &str) -> Result<Option<Text>, String>;

    /// The one existing file whose path differs from `path` only in letter case.
    fn correct_case(&mut self, path: &str) -> Option<String>;

    /// A header that comes with the compiler.
    fn built_in(&self, name: &str) -> Option<&'static str>;
}

struct Header {
    path: String,
    text: Text,
    is_once: bool,
    /// While this macro is defined the file holds nothing.
    guard: Option<Symbol>,
}

#[derive(Default)]
pub struct State {
    headers: Vec<Header>,
    /// Every path tried so far, simplified, and the header found there.
    tried: FxHashMap<String, Option<usize>>,
    /// The headers being read, innermost last.
    stack: Vec<usize>,
    first_token: Loc,
    bytes: usize,
}

impl State {
    pub fn depth(&self) -> usize {
        self.stack.len().saturating_sub(1)
    }

    pub fn note_first_token(&mut self, loc: Loc) {
        self.first_token = loc;
    }

    pub fn is_first_token(&self, loc: Loc) -> bool {
        self.first_token == loc
    }

    pub fn set_once(&mut self) {
        if let Some(&current) = self.stack.last() {
            self.headers[current].is_once = true;
        }
    }

    pub fn set_guard(&mut self, guard: Symbol) {
        if let Some(&current) = self.stack.last() {
            self.headers[current].guard = Some(guard);
        }
    }

    fn add(&mut self, path: String, text: Text) -> usize {
        self.tried.insert(simplify(&path), Some(self.headers.len()));
        self.headers.push(Header { path, text, is_once: false, guard: None });
        self.headers.len() - 1
    }
}

struct Request {
    name: String,
    is_angled: bool,
    loc: Loc,
}

impl Preprocessor<'_> {
    pub(super) fn enter_main(&mut self, main: FileId) {
        let file = self.sources.file(main);
        let header = self.includes.add(file.name.replace('\\', "/"), file.text.clone());
        self.includes.stack.push(header);
        self.run_file(main);
    }

    pub(super) fn add_file(&mut self, name: String, text: Text, included_from: Loc) -> Option<FileId> {
        self.includes.bytes += text.len().max(MINIMUM_FILE_COST);
        let file =
            self.sources.add_file(name, text, included_from).filter(|_| self.includes.bytes <= SOURCE_SIZE_LIMIT);
        if file.is_none() {
            self.stop(included_from, format!("the included files come to more than {} MiB", SOURCE_SIZE_LIMIT >> 20));
        }
        file
    }

    pub(super) fn include(&mut self, lexer: &mut Lexer) -> Option<()> {
        let request = self.request(lexer)?;
        self.discard_pending();
        self.expect_line_end("include", lexer);
        if self.expansion.depth > 0 {
            return self.fail(request.loc, "`#include` cannot be used among a macro's arguments");
        }
        let Some(index) = self.search(&request) else {
            let help = "includes are looked for beside the including files, then in the `-I` folders";
            self.report(Diagnostic::error(request.loc, format!("`{}` file not found", request.name)).help(help));
            self.stopped = true;
            return None;
        };
        let header = &self.includes.headers[index];
        if header.is_once || header.guard.is_some_and(|guard| self.macros.is_defined(guard)) {
            return Some(());
        }
        if self.includes.depth() == INCLUDE_DEPTH_LIMIT {
            self.stop(request.loc, format!("`#include` is nested more than {INCLUDE_DEPTH_LIMIT} deep"));
            return None;
        }
        let file = self.add_file(header.path.clone(), header.text.clone(), request.loc)?;
        self.includes.stack.push(index);
        self.run_file(file);
        self.includes.stack.pop();
        Some(())
    }

    pub(super) fn has_include(&mut self, lexer: &mut Lexer) -> Option<bool> {
        let request = self.request_from_tokens(lexer)?;
        Some(self.search(&request).is_some())
    }

    fn request(&mut self, lexer: &mut Lexer) -> Option<Request> {
        lexer.peek_byte();
        let loc = lexer.loc();
        match lexer.header_name() {
            Some(text) => Some(Request::new(text, loc)),
            None => self.request_from_tokens(lexer),
        }
    }

    fn request_from_tokens(&mut self, lexer: &mut Lexer) -> Option<Request> {
        let first = self.next_expanded(lexer);
        let mut text = first.spelling(&self.names).to_owned();
        let mut last = first;
        while first.kind == TokenKind::Less && !matches!(last.kind, TokenKind::Greater | TokenKind::End) {
            last = self.next_expanded(lexer);
            if last.flags.contains(TokenFlags::AFTER_SPACE) && text.len() > 1 {
                text.push(' ');
            }
            text += last.spelling(&self.names);
        }
        match (first.kind, last.kind) {
            (TokenKind::String, _) | (TokenKind::Less, TokenKind::Greater) => Some(Request::new(&text, first.loc)),
            _ => {
                self.stop(first.loc, "expected \"FILE\" or <FILE>");
                None
            }
        }
    }

    /// Every exact candidate comes before any that differs in letter case.
    fn search(&mut self, request: &Request) -> Option<usize> {
        let candidates = self.candidates(request);
        if let Some(found) = candidates.iter().find_map(|path| self.open(path, request.loc)) {
            return Some(found);
        }
        if let Some(text) = self.files.built_in(&request.name) {
            let path = format!("<built-in>/{}", request.name);
            return self
                .includes
                .tried
                .get(&path)
                .copied()
                .flatten()
                .or_else(|| Some(self.includes.add(path, text.into())));
        }
        let path = candidates.iter().find_map(|path| self.files.correct_case(path))?;
        let message = format!("`{}` is found only by ignoring letter case, as `{path}`", request.name);
        self.report(Diagnostic { flag: Some("nonportable-include-path"), ..Diagnostic::note(request.loc, message) });
        self.open(&path, request.loc)
    }

    /// As in Microsoft's compilers, a quoted name is looked for beside every file that is being read.
    fn candidates(&self, request: &Request) -> Vec<String> {
        let name = &request.name;
        if name.starts_with('/') || name.get(1..3) == Some(":/") {
            return vec![name.clone()];
        }
        let paths = self.includes.stack.iter().rev().map(|&index| self.includes.headers[index].path.as_str());
        let beside =
            paths.filter(|path| !path.starts_with('<')).map(|path| &path[..path.rfind('/').map_or(0, |at| at + 1)]);
        let join = |dir: &str| {
            let dir = dir.replace('\\', "/");
            let dir = if dir == "." { "" } else { dir.strip_prefix("./").unwrap_or(&dir) };
            [dir, if dir.is_empty() || dir.ends_with('/') { "" } else { "/" }, name].concat()
        };
        let mut candidates: Vec<_> = beside.map(join).collect();
        let near = candidates.len();
        candidates.extend(self.options.include_dirs.iter().copied().map(join));
        if request.is_angled {
            candidates.rotate_left(near);
        }
        candidates
    }

    fn open(&mut self, path: &str, loc: Loc) -> Option<usize> {
        let key = simplify(path);
        if let Some(&known) = self.includes.tried.get(&key) {
            return known;
        }
        // `missing/../a.h` exists on Windows, whereas `link/../a.h` can only be resolved by the system.
        for path in std::iter::once(path).chain(path.contains("../").then_some(key.as_str()).filter(|&key| key != path))
        {
            match self.files.read(path) {
                Ok(Some(text)) => return Some(self.includes.add(path.to_owned(), text)),
                Ok(None) => {}
                Err(reason) => self.stop(loc, format!("cannot read `{path}`: {reason}")),
            }
        }
        self.includes.tried.insert(key, None);
        None
    }
}

impl Request {
    /// `text` has its delimiters.
    fn new(text: &str, loc: Loc) -> Self {
        let name = text[1..text.len() - 1].replace('\\', "/");
        let name = name.strip_prefix("./").map_or_else(|| name.clone(), |rest| rest.trim_start_matches('/').to_owned());
        Request { name, is_angled: text.starts_with('<'), loc }
    }
}

/// Removes `.`, `x/..` and doubled slashes, so that the ways to name a file agree.
fn simplify(path: &str) -> String {
    let relative = path.trim_start_matches('/');
    let mut parts = Vec::new();
    for part in relative.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part != ".." || parts.pop_if(|last| *last != "..").is_none() {
            parts.push(part);
        }
    }
    path[..path.len() - relative.len()].to_owned() + &parts.join("/")
}
