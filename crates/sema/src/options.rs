//! The settings of a check, and which of them it has depended on.

use std::cell::Cell;

use hlslc_ir::{Stage, Target};
use hlslc_syntax::Version;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub target: Target,
    pub version: Version,
    /// `-Gec`: uniform globals may be written.
    pub compatibility: bool,
    /// Ray payloads must say which stages read and write their members.
    pub payload_qualifiers: bool,
}

/// What a check can ask of its options.
#[derive(Clone, Copy)]
pub(crate) enum Fact {
    Spirv,
    Native16Bit,
    Model6_6,
    Model6_9,
    Compatibility,
    PayloadQualifiers,
}

impl Options {
    /// A bit for each [`Fact`].
    fn facts(&self) -> u8 {
        let Options { target, compatibility, payload_qualifiers, .. } = *self;
        let bit = |fact: Fact, holds: bool| u8::from(holds) << fact as u8;
        bit(Fact::Spirv, target.is_spirv())
            | bit(Fact::Native16Bit, target.native_16bit)
            | bit(Fact::Model6_6, target.model.0 >= 6)
            | bit(Fact::Model6_9, target.model.0 >= 9)
            | bit(Fact::Compatibility, compatibility)
            | bit(Fact::PayloadQualifiers, payload_qualifiers)
    }
}

/// Options that remember what was asked of them. Most code asks nothing, so its check holds for every target.
///
/// Ask last in a condition, once the answer is known to matter.
#[derive(Clone)]
pub(crate) struct WatchedOptions {
    pub version: Version,
    facts: u8,
    stage: Stage,
    asked_facts: Cell<u8>,
    asked_stage: Cell<bool>,
}

impl WatchedOptions {
    pub fn new(options: &Options) -> Self {
        let (asked_facts, asked_stage) = Default::default();
        let (version, facts, stage) = (options.version, options.facts(), options.target.stage);
        WatchedOptions { version, facts, stage, asked_facts, asked_stage }
    }

    pub fn has(&self, fact: Fact) -> bool {
        self.asked_facts.update(|asked| asked | 1 << fact as u8);
        self.facts & 1 << fact as u8 != 0
    }

    pub fn stage(&self) -> Stage {
        self.asked_stage.set(true);
        self.stage
    }

    /// Whether `other` would have given the same answers so far.
    pub fn agree_with(&self, other: &Options) -> bool {
        self.version == other.version
            && (self.facts ^ other.facts()) & self.asked_facts.get() == 0
            && (self.stage == other.target.stage || !self.asked_stage.get())
    }

    pub fn change_to(&mut self, other: &Options) {
        debug_assert!(self.agree_with(other));
        (self.facts, self.stage) = (other.facts(), other.target.stage);
    }
}
