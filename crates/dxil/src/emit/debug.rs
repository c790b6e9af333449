//! Debug information: a line table with inlined scopes, and the sources. No instruction is added for it.

use hlslc_bitcode::{self as bc, DebugKind, DebugLoc, MdId, Metadata};
use hlslc_ir::{FuncId, InlineSiteId};
use hlslc_source::Loc;
use rustc_hash::FxHashMap;

use super::Emitter;
use crate::DebugInfo;

const DW_LANG_C_PLUS_PLUS: u32 = 4;
const FLAG_PROTOTYPED: u32 = 1 << 8;
const FULL_DEBUG: u32 = 1;
/// What a linker does when two modules disagree about a flag.
const WARN: u32 = 2;

/// The nodes made so far.
pub struct Scopes<'a> {
    info: &'a DebugInfo<'a>,
    files: FxHashMap<&'a str, MdId>,
    /// Each with its file.
    subprograms: FxHashMap<FuncId, (MdId, MdId)>,
    subprogram_list: Vec<MdId>,
    /// By the function that the chain of calls starts in, and the site.
    sites: FxHashMap<(FuncId, InlineSiteId), MdId>,
    last: Option<(Loc, InlineSiteId, Option<DebugLoc>)>,
}

impl<'a> Scopes<'a> {
    pub fn new(info: &'a DebugInfo<'a>) -> Self {
        let (files, subprograms, subprogram_list, sites, last) = Default::default();
        Scopes { info, files, subprograms, subprogram_list, sites, last }
    }

    fn file(&mut self, module: &mut bc::Module, name: &'a str) -> MdId {
        *self.files.entry(name).or_insert_with(|| {
            let name = module.md_string(name);
            module.debug_node(DebugKind::File, &[("filename", name.into())])
        })
    }

    fn main_file(&self) -> &'a str {
        self.info.sources.files().next().map_or("", |file| &file.name)
    }
}

impl<'a> Emitter<'a> {
    /// The location of an instruction of `function`, if debug information is wanted and the source has one.
    pub(super) fn location(&mut self, function: FuncId, loc: Loc, site: InlineSiteId) -> Option<DebugLoc> {
        let mut scopes = self.scopes.take()?;
        // The scalars of one operation follow one another.
        let location = match scopes.last {
            Some((last_loc, last_site, location)) if (last_loc, last_site) == (loc, site) => location,
            _ => self.locate(&mut scopes, function, loc, site),
        };
        scopes.last = Some((loc, site, location));
        self.scopes = Some(scopes);
        location
    }

    pub(super) fn begin_scope(&mut self, function: FuncId) {
        if let Some(mut scopes) = self.scopes.take() {
            self.subprogram(&mut scopes, function);
            scopes.last = None;
            self.scopes = Some(scopes);
        }
    }

    fn locate(&mut self, scopes: &mut Scopes<'a>, outermost: FuncId, loc: Loc, site: InlineSiteId) -> Option<DebugLoc> {
        let position = scopes.info.sources.position(loc)?;
        let inlined = self.program.module.written_call(outermost, site);
        let (mut scope, home) = self.subprogram(scopes, inlined.map_or(outermost, |call| call.callee));
        let file = scopes.file(&mut self.module, position.name);
        if file != home {
            scope =
                self.module.debug_node(DebugKind::LexicalBlockFile, &[("scope", scope.into()), ("file", file.into())]);
        }
        let inlined_at = match (inlined, scopes.sites.get(&(outermost, site))) {
            (None, _) => None,
            (_, Some(&known)) => Some(known),
            (Some(call), None) => {
                let at = self.locate(scopes, outermost, call.call, call.parent)?;
                let fields = [
                    ("line", at.line.into()),
                    ("column", at.column.into()),
                    ("scope", at.scope.into()),
                    ("inlinedAt", at.inlined_at.into()),
                ];
                Some(
                    *scopes
                        .sites
                        .entry((outermost, site))
                        .or_insert(self.module.add_metadata(DebugKind::Location.node(true, &fields))),
                )
            }
        };
        // A column has 16 bits, and 0 means that it is not known.
        let column = u16::try_from(position.column).map_or(0, u32::from);
        Some(DebugLoc { line: position.line, column, scope, inlined_at })
    }

    fn subprogram(&mut self, scopes: &mut Scopes<'a>, id: FuncId) -> (MdId, MdId) {
        if let Some(&known) = scopes.subprograms.get(&id) {
            return known;
        }
        let (func, m) = (&self.program.module.functions[id], &mut self.module);
        let position = scopes.info.sources.position(func.loc);
        let (file, line) = position.map_or((scopes.main_file(), 0), |position| (position.name, position.line));
        let (file, signature) = (scopes.file(m, file), m.md_node([None]));
        let function = self.functions[id].map(|function| unshared(m, Metadata::Value(bc::Value::Function(function))));
        let mut string = |text: &str| unshared(m, Metadata::String(text.as_bytes().into()));
        let fields = [
            ("scope", file.into()),
            ("name", string(&func.name).into()),
            ("linkageName", func.mangled_name.as_deref().map(string).into()),
            ("file", file.into()),
            ("line", line.into()),
            ("type", m.debug_node(DebugKind::SubroutineType, &[("types", signature.into())]).into()),
            ("isDefinition", true.into()),
            ("scopeLine", line.into()),
            ("flags", FLAG_PROTOTYPED.into()),
            ("function", function.into()),
        ];
        let node = m.debug_node(DebugKind::Subprogram, &fields);
        scopes.subprogram_list.push(node);
        *scopes.subprograms.entry(id).or_insert((node, file))
    }

    pub(super) fn finish_debug_info(&mut self, mut scopes: Scopes<'a>) {
        let (m, info, main_file) = (&mut self.module, scopes.info, scopes.main_file());
        let nothing = m.md_node::<MdId>([]);
        let fields = [
            ("language", DW_LANG_C_PLUS_PLUS.into()),
            ("file", scopes.file(m, main_file).into()),
            ("producer", m.md_string(super::PRODUCER).into()),
            ("emissionKind", FULL_DEBUG.into()),
            ("enums", nothing.into()),
            ("subprograms", m.md_node(scopes.subprogram_list).into()),
        ];
        let unit = m.add_metadata(DebugKind::CompileUnit.node(true, &fields));
        m.add_named_metadata("llvm.dbg.cu", &[unit]);
        let flags = [("Dwarf Version", 4), ("Debug Info Version", 3)].map(|(name, number)| {
            let flag = [m.md_i32(WARN), m.md_string(name), m.md_i32(number)];
            m.md_node(flag)
        });
        m.add_named_metadata("llvm.module.flags", &flags);

        let contents: Vec<_> = info.files().map(|(name, text)| strings(m, [name, text])).collect();
        let defines = info.arguments.iter().filter(|(flag, _)| flag == "D").map(|(_, define)| define.as_str());
        let flags: Vec<_> = info.arguments.iter().map(|(flag, value)| (format!("-{flag}"), value)).collect();
        let words = flags.iter().flat_map(|(flag, value)| [flag.as_str(), value]).filter(|word| !word.is_empty());
        m.add_named_metadata("dx.source.contents", &contents);
        for (name, node) in
            [("defines", strings(m, defines)), ("mainFileName", strings(m, [main_file])), ("args", strings(m, words))]
        {
            m.add_named_metadata(&format!("dx.source.{name}"), &[node]);
        }
    }
}

/// Metadata is written in the order in which it is made. Were the rest of the module to share this, its order, and so
/// its hash, would depend on debug information.
fn unshared(module: &mut bc::Module, metadata: Metadata) -> MdId {
    let id = module.reserve_metadata();
    module.define_metadata(id, metadata);
    id
}

fn strings<'s>(module: &mut bc::Module, texts: impl IntoIterator<Item = &'s str>) -> MdId {
    let nodes: Vec<_> = texts.into_iter().map(|text| module.md_string(text)).collect();
    module.md_node(nodes)
}
