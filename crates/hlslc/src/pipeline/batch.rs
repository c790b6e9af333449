//! What one compilation leaves for the next.

use hlslc_source::{Names, SourceMap};
use hlslc_syntax::preprocess::Recordings;

use super::checkpoints::Checkpoints;
use crate::stack::DeepStack;
use crate::{Error, Includes, Options, Output, Source};

/// Of recorded tokens, and of source text. Past either, a batch forgets everything.
const TOKEN_LIMIT: usize = 4 << 20;
const SOURCE_LIMIT: usize = 64 << 20;

/// Compiles shaders in turn, and does the work on the headers that they share only once.
///
/// Each result is the one that [`compile_with_includes`](crate::compile_with_includes) gives, also where a file has
/// changed in between. Give each thread a batch of its own.
#[derive(Default)]
pub struct Batch {
    /// Absent while in use, so that a panic leaves nothing half done.
    memory: Option<(Workspace, Caches)>,
}

/// What every compilation needs. Tokens refer to `sources` and `names`.
pub struct Workspace {
    pub sources: SourceMap,
    pub names: Names,
    pub stack: DeepStack,
}

impl Default for Workspace {
    fn default() -> Self {
        Workspace {
            sources: SourceMap::default(),
            names: hlslc_syntax::symbols::new_names(),
            stack: DeepStack::default(),
        }
    }
}

#[derive(Default)]
pub struct Caches {
    pub recordings: Recordings,
    pub checkpoints: Checkpoints,
}

impl Batch {
    /// Takes what [`compile_with_includes`](crate::compile_with_includes) takes.
    pub fn compile(
        &mut self,
        name: &str,
        source: impl Into<Source>,
        options: &Options,
        mut includes: impl Includes,
    ) -> Result<Output, Error> {
        let (mut workspace, mut caches) = self.memory.take().unwrap_or_default();
        let result = super::run(name, source.into(), &options.args, &mut includes, &mut workspace, Some(&mut caches));
        workspace.sources.release_files();
        if caches.recordings.token_count() <= TOKEN_LIMIT && workspace.sources.size() <= SOURCE_LIMIT {
            self.memory = Some((workspace, caches));
        }
        result
    }
}

impl std::fmt::Debug for Batch {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Batch").finish_non_exhaustive()
    }
}
