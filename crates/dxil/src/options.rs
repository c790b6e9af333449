//! What the caller chooses, beyond the module's own target.

use std::fmt;

use hlslc_source::SourceMap;

/// The `x` of validator version 1.x. It decides the layout of the container's parts and some rules for flags.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub struct ValidatorVersion(pub u8);

impl ValidatorVersion {
    pub const NEWEST: ValidatorVersion = ValidatorVersion(10);
}

impl fmt::Display for ValidatorVersion {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "1.{}", self.0)
    }
}

/// How signatures are packed.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Packing {
    /// In order, so that a stage may leave out the last elements of the one before it.
    PrefixStable,
    Optimized,
}

/// The hint for branches that have none of their own.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum FlowControl {
    Prefer,
    Avoid,
}

#[derive(Clone, Debug)]
pub struct Options {
    /// Without it, only the passes that legal code needs are run.
    pub optimize: bool,
    /// The module comes from LLVM text, where atomics are relaxed and undefined values may be stored.
    pub from_llvm: bool,
    pub validator: ValidatorVersion,
    pub packing: Packing,
    pub flow_control: Option<FlowControl>,
    pub all_resources_bound: bool,
    pub resources_may_alias: bool,
    /// The space for resources that name none. Without it, a library leaves them to the linker.
    pub auto_binding_space: Option<u32>,
    /// Unused resources keep the registers that they name from the others.
    pub reserve_unused_registers: bool,
    /// Only the `STAT` part names the resources, so that stripping it leaves no names.
    pub strip_names: bool,
    /// The `x` of root signature 1.x.
    pub root_signature_minor: u8,
}

impl Default for Options {
    fn default() -> Self {
        Options {
            optimize: true,
            from_llvm: false,
            validator: ValidatorVersion::NEWEST,
            packing: Packing::PrefixStable,
            flow_control: None,
            all_resources_bound: false,
            resources_may_alias: false,
            auto_binding_space: None,
            reserve_unused_registers: false,
            strip_names: false,
            root_signature_minor: 1,
        }
    }
}

/// What to say about the source. It never changes the code.
pub struct DebugInfo<'a> {
    pub sources: &'a SourceMap,
    /// Each flag, without its dash, and its value or nothing.
    pub arguments: Vec<(String, String)>,
    /// Without it there is no line table, and the PDB has only the sources and the flags.
    pub has_lines: bool,
    /// The container holds the debug module too.
    pub is_embedded: bool,
    /// The shader's hash covers the debug module, and so the sources.
    pub hashes_source: bool,
    /// By default the shader's hash, and `.pdb`.
    pub pdb_name: Option<&'a str>,
}

impl DebugInfo<'_> {
    /// The name and text of each file, once, starting with the main one.
    pub(crate) fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.sources.distinct_files().map(|file| (file.name.as_str(), &*file.text))
    }
}
