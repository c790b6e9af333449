//! Locations. Every file and every macro expansion owns a range of one 32-bit space.

use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Where a token starts.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug, Default)]
pub struct Loc(pub u32);

impl Loc {
    pub const NONE: Loc = Loc(0);
    const FIRST_EXPANSION: u32 = 1 << 30;

    pub fn offset(self, bytes: u32) -> Loc {
        Loc(self.0 + bytes)
    }

    pub fn is_in_macro(self) -> bool {
        self.0 >= Self::FIRST_EXPANSION
    }
}

/// A location means nothing without its [`SourceMap`], so none is written.
impl Serialize for Loc {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_none()
    }
}

impl<'de> Deserialize<'de> for Loc {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Loc, D::Error> {
        Option::<()>::deserialize(deserializer).map(|_| Loc::NONE)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct FileId(pub u32);

/// A file's content. Cloning it is cheap, and so is comparing it with a clone.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Text(Arc<String>);

impl<T: Into<String>> From<T> for Text {
    fn from(text: T) -> Text {
        Text(Arc::new(text.into()))
    }
}

impl std::ops::Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

/// One inclusion of a file.
pub struct File {
    pub name: String,
    pub text: Text,
    pub start: Loc,
    pub included_from: Loc,
    line_starts: OnceLock<Vec<u32>>,
    line_directives: Vec<LineDirective>,
}

struct LineDirective {
    offset: u32,
    next_line: u32,
    name: Option<String>,
}

impl File {
    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let after_newlines = memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|at| at as u32 + 1);
            std::iter::once(0).chain(after_newlines).collect()
        })
    }

    fn line_index(&self, offset: u32) -> u32 {
        self.line_starts().partition_point(|&start| start <= offset) as u32 - 1
    }
}

/// One use of a macro. The tokens of its body lie at `start`, as far apart as they do at `body`.
#[derive(Clone, Copy)]
pub struct Expansion {
    pub start: Loc,
    pub body: Loc,
    /// The macro's name at the use.
    pub site: Loc,
}

/// A location as users count it: from 1, and after `#line`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Position<'a> {
    pub file: FileId,
    pub name: &'a str,
    pub line: u32,
    pub column: u32,
    /// Bytes from the start of the file.
    pub offset: u32,
}

/// One map can serve many compilations in turn. A file then keeps its locations, and so its tokens stay the same.
#[derive(Default)]
pub struct SourceMap {
    files: Vec<File>,
    /// The files of this compilation, in the order read.
    in_use: Vec<FileId>,
    /// Those of earlier compilations, by name.
    spare: FxHashMap<String, Vec<FileId>>,
    expansions: Vec<Expansion>,
    expanded_bytes: u32,
}

impl SourceMap {
    /// `None` when the files together outgrow the location space.
    pub fn add_file(&mut self, name: String, text: Text, included_from: Loc) -> Option<FileId> {
        let id = self.take_spare(&name, &text).or_else(|| self.new_file(name, text))?;
        self.files[id.0 as usize].included_from = included_from;
        self.in_use.push(id);
        Some(id)
    }

    fn take_spare(&mut self, name: &str, text: &Text) -> Option<FileId> {
        let spare = self.spare.get_mut(name)?;
        let has_text = |id: &FileId| self.files[id.0 as usize].text == *text;
        Some(spare.remove(spare.iter().rposition(has_text)?))
    }

    fn new_file(&mut self, name: String, text: Text) -> Option<FileId> {
        let start = Loc(self.file_bytes() + 1);
        if start.0 as usize + text.len() >= Loc::FIRST_EXPANSION as usize {
            return None;
        }
        let (included_from, line_starts, line_directives) = Default::default();
        self.files.push(File { name, text, start, included_from, line_starts, line_directives });
        Some(FileId(self.files.len() as u32 - 1))
    }

    fn file_bytes(&self) -> u32 {
        self.files.last().map_or(0, |last| last.start.0 + last.text.len() as u32)
    }

    /// How many locations have been given out.
    pub fn size(&self) -> usize {
        self.file_bytes() as usize + self.expanded_bytes as usize
    }

    /// Makes way for the next compilation.
    pub fn release_files(&mut self) {
        for id in self.in_use.drain(..).rev() {
            let file = &mut self.files[id.0 as usize];
            file.line_directives.clear();
            self.spare.entry(file.name.clone()).or_default().push(id);
        }
    }

    /// Reserves locations for a macro body of `bytes`. `None` when the location space is used up.
    pub fn add_expansion(&mut self, body: Loc, bytes: u32, site: Loc) -> Option<Loc> {
        let start = Loc(Loc::FIRST_EXPANSION + self.expanded_bytes);
        self.expanded_bytes = start.0.checked_add(bytes)?.checked_add(1)? - Loc::FIRST_EXPANSION;
        self.expansions.push(Expansion { start, body, site });
        Some(start)
    }

    /// Records a `#line` that ends at `at`.
    pub fn add_line_directive(&mut self, at: Loc, next_line: u32, name: Option<String>) {
        let Some((id, offset)) = self.locate(at) else { return };
        let directives = &mut self.files[id.0 as usize].line_directives;
        let name = name.or_else(|| directives.last()?.name.clone());
        directives.push(LineDirective { offset, next_line, name });
    }

    pub fn file(&self, id: FileId) -> &File {
        &self.files[id.0 as usize]
    }

    /// This compilation's, starting with the main one.
    pub fn files(&self) -> impl Iterator<Item = &File> {
        self.in_use.iter().map(|&id| self.file(id))
    }

    /// What debug information embeds: each of the user's files, once.
    pub fn distinct_files(&self) -> impl Iterator<Item = &File> {
        let mut seen = FxHashSet::default();
        self.files().filter(move |&file| (seen.is_empty() || !file.name.starts_with('<')) && seen.insert(&file.name))
    }

    pub fn expansion(&self, loc: Loc) -> Option<Expansion> {
        loc.is_in_macro().then(|| self.expansions[self.expansions.partition_point(|e| e.start <= loc) - 1])
    }

    /// The place in a file whose text led to `loc`: itself, or the outermost macro use.
    pub fn outside_macros(&self, mut loc: Loc) -> Loc {
        while let Some(expansion) = self.expansion(loc) {
            loc = expansion.site;
        }
        loc
    }

    /// The place in a file where the token at `loc` is written: itself, or a place in a macro's body.
    pub fn spelling(&self, mut loc: Loc) -> Loc {
        while let Some(expansion) = self.expansion(loc) {
            loc = expansion.body.offset(loc.0 - expansion.start.0);
        }
        loc
    }

    /// The text from `loc`, which is in a file, to that file's end.
    pub fn text_from(&self, loc: Loc) -> &str {
        self.locate(loc).map_or("", |(id, offset)| &self.file(id).text[offset as usize..])
    }

    pub fn position(&self, loc: Loc) -> Option<Position<'_>> {
        let (id, offset) = self.locate(loc)?;
        let file = self.file(id);
        let index = file.line_index(offset);
        let column = offset - file.line_starts()[index as usize] + 1;
        let earlier = &file.line_directives[..file.line_directives.partition_point(|d| d.offset < offset)];
        let (name, line) = match earlier.last() {
            Some(directive) => {
                let lines_since = (index - file.line_index(directive.offset)).saturating_sub(1);
                (directive.name.as_ref().unwrap_or(&file.name), directive.next_line.saturating_add(lines_since))
            }
            None => (&file.name, index + 1),
        };
        Some(Position { file: id, name, line, column, offset })
    }

    /// The file and the offset in it, without the cost of counting lines.
    pub fn locate(&self, loc: Loc) -> Option<(FileId, u32)> {
        let loc = self.outside_macros(loc);
        let index = self.files.partition_point(|file| file.start <= loc).checked_sub(1)?;
        let file = &self.files[index];
        Some((FileId(index as u32), (loc.0 - file.start.0).min(file.text.len() as u32)))
    }
}
