//! `OpSource` and `OpLine`. They never change the code.

use hlslc_ir::InlineSiteId;
use hlslc_source::Loc;
use spirv::{Op as Opcode, SourceLanguage};

use super::Emitter;
use super::writer::text;
use crate::DebugInfo;

/// What is left of an instruction's 65535 words, in bytes.
const LONGEST_PIECE: usize = 4 * 65530;

/// A text in parts that each fit an instruction.
pub fn pieces(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let piece;
        (piece, rest) = rest.split_at(rest.floor_char_boundary(LONGEST_PIECE));
        Some(piece).filter(|piece| !piece.is_empty())
    })
}

impl Emitter<'_> {
    pub fn describe_sources(&mut self) {
        let level = self.options.debug_info;
        let language = [SourceLanguage::HLSL as u32, 600 + 10 * u32::from(self.cx.target.model.0)];
        let file_count = match level {
            _ if self.options.debug_scopes => 0,
            DebugInfo::None => 0,
            DebugInfo::File => 1,
            DebugInfo::Source | DebugInfo::Lines => usize::MAX,
        };
        for file in self.sources.distinct_files().take(file_count) {
            let name = self.w.string(&file.name);
            if level < DebugInfo::Source {
                self.w.sources.push(Opcode::Source, &[&language, &[name]]);
                continue;
            }
            let mut pieces = pieces(&file.text);
            self.w.sources.push(Opcode::Source, &[&language, &[name], &text(pieces.next().unwrap_or(""))]);
            pieces.for_each(|piece| self.w.sources.push(Opcode::SourceContinued, &[&text(piece)]));
        }
        if self.w.sources.words.is_empty() {
            self.w.sources.push(Opcode::Source, &[&language]);
        }
        if let Some(flags) = self.options.command_line.as_ref().filter(|_| self.options.version() >= 1) {
            self.w.processes.push(Opcode::ModuleProcessed, &[&text(&format!("dxc-cl-option: {flags}"))]);
        }
    }

    /// Says where what is written next comes from.
    #[inline]
    pub fn set_loc(&mut self, loc: Loc, site: InlineSiteId) {
        if loc != Loc::NONE {
            self.loc = loc;
        }
        if self.options.debug_scopes {
            self.mark_scope(loc, site);
        } else if self.options.debug_info == DebugInfo::Lines {
            self.mark_line(loc);
        }
    }

    fn mark_line(&mut self, loc: Loc) {
        let Some(position) = self.sources.position(loc) else { return };
        let last_file = self.body.line.map(|(name, id, _)| (name, id)).filter(|&(name, _)| name == position.name);
        let file = last_file.map_or_else(|| self.w.string(position.name), |(_, id)| id);
        if self.body.line.replace((position.name, file, position.line)) != Some((position.name, file, position.line)) {
            self.statement(Opcode::Line, &[file, position.line, position.column]);
        }
    }
}
