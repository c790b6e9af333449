//! Turns debug locations back into places in the embedded source files.

use hlslc_bitcode::{DebugLoc, Module};
use hlslc_source::{Loc, SourceMap};

pub struct Sources {
    pub map: SourceMap,
    /// For each file, the offset of each line, and then its length.
    lines: Vec<Vec<u32>>,
}

impl Sources {
    pub fn new(module: &Module) -> Sources {
        let mut sources = Sources { map: SourceMap::default(), lines: Vec::new() };
        for file in module.named("dx.source.contents").iter().map(|&id| module.view(id)) {
            let (name, text) = (file.at(0).str(), file.at(1).str());
            if sources.map.add_file(name.into(), text.into(), Loc::NONE).is_some() {
                let starts = text.match_indices('\n').map(|(at, _)| at + 1);
                sources.lines.push([0].into_iter().chain(starts).chain([text.len()]).map(|at| at as u32).collect());
            }
        }
        sources
    }

    pub fn locate(&self, module: &Module, location: DebugLoc) -> Option<Loc> {
        let name = module.view(location.scope).field("file").field("filename").str();
        let plain = |name| str::trim_start_matches(name, "./");
        let (file, lines) = self.map.files().zip(&self.lines).find(|(file, _)| plain(&file.name) == plain(name))?;
        let &[start, end] = lines.get(location.line.checked_sub(1)? as usize..)?.first_chunk()?;
        let offset = start.saturating_add(location.column.saturating_sub(1)).min(end);
        Some(file.start.offset(file.text.floor_char_boundary(offset as usize) as u32))
    }
}
