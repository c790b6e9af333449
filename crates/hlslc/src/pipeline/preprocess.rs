//! The preprocessor's flags, and its way to the caller's files.

use std::io::ErrorKind;

use hlslc_flags::Flag;
use hlslc_source::{FileId, Text};
use hlslc_syntax::preprocess::{self, Files, Options, Preprocessed, Recordings};

use super::{Job, spirv};
use crate::Includes;

/// The headers that come with the compiler, by the name that `#include` gives.
const BUILT_IN_HEADERS: &[(&str, &str)] = &[
    ("dx/linalg.h", include_str!("../../include/dx/linalg.h")),
    ("enable_if", include_str!("../../include/enable_if")),
    ("type_traits", include_str!("../../include/type_traits")),
    ("vector_utils", include_str!("../../include/vector_utils")),
    ("vk/spirv.h", include_str!("../../include/vk/spirv.h")),
    ("vk/khr/cooperative_matrix.h", include_str!("../../include/vk/khr/cooperative_matrix.h")),
];

pub fn run(
    main: FileId,
    includes: &mut dyn Includes,
    recordings: Option<&mut Recordings>,
    job: &mut Job,
) -> Preprocessed {
    let (args, settings) = (job.args, &job.settings);
    let root_signature_entry = settings.root_signature_only.then_some(settings.entry);
    let options = Options {
        defines: args.values(Flag::Define).collect(),
        include_dirs: args.values(Flag::IncludeDir).collect(),
        version: settings.version,
        stage: settings.target.stage as u8,
        model: settings.target.model.0,
        native_16bit: settings.target.native_16bit,
        spirv: settings.target.is_spirv().then(|| spirv::environment(args).unwrap_or_default().version()),
        root_signature_macro: root_signature_entry.or(args.value(Flag::RootSignatureDefine)),
        ignore_line_directives: args.has(Flag::IgnoreLineDirectives),
        legacy_pasting: args.has(Flag::LegacyMacroExpansion),
        keep_pragmas: args.has(Flag::Preprocess),
    };
    let mut files = Recorder { includes, read: &mut job.output.includes };
    preprocess::preprocess(main, &options, &mut files, job.sources, job.names, recordings, &mut job.diagnostics)
}

struct Recorder<'a> {
    includes: &'a mut dyn Includes,
    read: &'a mut Vec<String>,
}

impl Files for Recorder<'_> {
    fn read(&mut self, path: &str) -> Result<Option<Text>, String> {
        match self.includes.read(path) {
            Ok(source) => {
                self.read.push(path.to_owned());
                Ok(Some(source.0))
            }
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(error.to_string()),
        }
    }

    fn correct_case(&mut self, path: &str) -> Option<String> {
        self.includes.correct_case(path)
    }

    fn built_in(&self, name: &str) -> Option<&'static str> {
        BUILT_IN_HEADERS.iter().find(|header| header.0 == name).map(|header| header.1)
    }
}
