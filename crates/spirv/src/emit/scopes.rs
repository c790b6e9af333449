//! `NonSemantic.Shader.DebugInfo.100`: sources, functions, inlined calls and lines. It describes no variables or types.

use hlslc_ir::{FuncId, InlineSiteId, Type};
use hlslc_source::Loc;
use rustc_hash::FxHashMap;
use spirv::{Op as Opcode, SourceLanguage};

use super::Emitter;
use super::debug::pieces;
use super::writer::{Id, Words};
use crate::DebugInfo;

#[derive(Clone, Copy)]
enum Debug {
    CompilationUnit = 1,
    TypeFunction = 8,
    Function = 20,
    Scope = 23,
    InlinedAt = 25,
    Source = 35,
    FunctionDefinition = 101,
    SourceContinued = 102,
    Line = 103,
    EntryPoint = 107,
}

const FORMAT_VERSION: u32 = 1;
const DWARF_VERSION: u32 = 4;
const FLAG_PUBLIC: u32 = 3;

#[derive(Default)]
pub struct Declared<'a> {
    unit: Option<Id>,
    sources: FxHashMap<&'a str, Id>,
    functions: FxHashMap<FuncId, Id>,
    /// By the function that the chain of calls starts in, and the site.
    sites: FxHashMap<(FuncId, InlineSiteId), Id>,
    /// Of the last `DebugScope`.
    site: InlineSiteId,
}

impl<'a> Emitter<'a> {
    /// Starts the code of the current function.
    pub fn describe_function(&mut self) {
        self.require_extension("SPV_KHR_non_semantic_info", 6);
        let function = self.structure.function;
        let scope = self.debug_function(function);
        self.mark(Debug::FunctionDefinition, &[scope, self.function_ids[function]]);
        if self.input.module.entry_points.iter().any(|entry| entry.function == function) {
            let flags = self.options.command_line.as_deref().unwrap_or("");
            let operands = [scope, self.debug_unit(), self.w.string("hlslc"), self.w.string(flags)];
            self.declare_debug(Debug::EntryPoint, &operands);
        }
    }

    pub fn mark_scope(&mut self, loc: Loc, site: InlineSiteId) {
        let Some(position) = self.sources.position(loc) else { return };
        let source = self.debug_source(position.name);
        let earlier = self.body.line.replace((position.name, source, position.line));
        let is_new_scope = std::mem::replace(&mut self.scopes.site, site) != site || earlier.is_none();
        if is_new_scope {
            let operands = self.scope_of(site);
            self.mark(Debug::Scope, &operands);
        }
        if is_new_scope || earlier != self.body.line {
            let [line, column] = [position.line, position.column].map(|number| self.w.u32(number));
            self.mark(Debug::Line, &[source, line, line, column, column]);
        }
    }

    /// The function that the code was written in, and then the call that it was inlined through, if any.
    fn scope_of(&mut self, site: InlineSiteId) -> Words {
        let outermost = self.structure.function;
        let Some(call) = self.input.module.written_call(outermost, site) else {
            return Words::from_slice(&[self.debug_function(outermost)]);
        };
        let inlined_at = self.scopes.sites.get(&(outermost, site)).copied().unwrap_or_else(|| {
            let mut operands = self.scope_of(call.parent);
            operands.insert(0, self.w.u32(self.sources.position(call.call).map_or(0, |position| position.line)));
            let id = self.declare_debug(Debug::InlinedAt, &operands);
            *self.scopes.sites.entry((outermost, site)).or_insert(id)
        });
        Words::from_slice(&[self.debug_function(call.callee), inlined_at])
    }

    fn debug_function(&mut self, id: FuncId) -> Id {
        if let Some(&known) = self.scopes.functions.get(&id) {
            return known;
        }
        let func = &self.input.module.functions[id];
        let (file, line, column) =
            self.sources.position(func.loc).map_or((self.main_file(), 1, 1), |at| (at.name, at.line, at.column));
        let [line, column, flags] = [line, column, FLAG_PUBLIC].map(|number| self.w.u32(number));
        let (name, unit, source, void) =
            (self.w.string(&func.name), self.debug_unit(), self.debug_source(file), self.ty(Type::VOID));
        let ty = self.declare_debug(Debug::TypeFunction, &[flags, void]);
        let function = self.declare_debug(Debug::Function, &[name, ty, source, line, column, unit, name, flags, line]);
        *self.scopes.functions.entry(id).or_insert(function)
    }

    fn main_file(&self) -> &'a str {
        self.sources.files().next().map_or("", |file| &file.name)
    }

    /// Every file is declared with it, so that a debugger can compile the shader again.
    fn debug_unit(&mut self) -> Id {
        self.scopes.unit.unwrap_or_else(|| {
            self.sources.files().for_each(|file| _ = self.debug_source(&file.name));
            let numbers = [FORMAT_VERSION, DWARF_VERSION, SourceLanguage::HLSL as u32];
            let ([format, dwarf, language], source) =
                (numbers.map(|it| self.w.u32(it)), self.debug_source(self.main_file()));
            let unit = self.declare_debug(Debug::CompilationUnit, &[format, dwarf, source, language]);
            *self.scopes.unit.insert(unit)
        })
    }

    fn debug_source(&mut self, name: &'a str) -> Id {
        if let Some(&known) = self.scopes.sources.get(name) {
            return known;
        }
        let has_text = self.options.debug_info >= DebugInfo::Source;
        let file = self.sources.files().find(|file| has_text && *file.name == *name);
        let texts = [name].into_iter().chain(pieces(file.map_or("", |file| &file.text)));
        let strings: Vec<Id> = texts.map(|text| self.w.string(text)).collect();
        let (first, rest) = strings.split_at(strings.len().min(2));
        let source = self.declare_debug(Debug::Source, first);
        rest.iter().for_each(|&piece| _ = self.declare_debug(Debug::SourceContinued, &[piece]));
        *self.scopes.sources.entry(name).or_insert(source)
    }

    fn debug_header(&mut self, kind: Debug) -> [Id; 4] {
        [self.ty(Type::VOID), self.w.fresh(), self.w.import("NonSemantic.Shader.DebugInfo.100"), kind as u32]
    }

    fn declare_debug(&mut self, kind: Debug, operands: &[Id]) -> Id {
        let header = self.debug_header(kind);
        self.w.globals.push(Opcode::ExtInst, &[&header, operands]);
        header[1]
    }

    fn mark(&mut self, kind: Debug, operands: &[Id]) {
        let header = self.debug_header(kind);
        self.body.code.push(Opcode::ExtInst, &[&header, operands]);
    }
}
