//! `IDxcResult` and `IDxcOperationResult`.

use crate::blob::Blob;
use crate::com::*;

/// `DXC_OUT_KIND`
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Kind(u32);

impl Kind {
    const NONE: Kind = Kind(0);
    pub const OBJECT: Kind = Kind(1);
    pub const ERRORS: Kind = Kind(2);
    pub const PDB: Kind = Kind(3);
    pub const HASH: Kind = Kind(4);
    pub const DISASSEMBLY: Kind = Kind(5);
    pub const HLSL: Kind = Kind(6);
    pub const REFLECTION: Kind = Kind(8);
    pub const ROOT_SIGNATURE: Kind = Kind(9);
    pub const REMARKS: Kind = Kind(11);
    pub const TIME_REPORT: Kind = Kind(12);
}

pub struct Item {
    kind: Kind,
    pub blob: Ref,
    /// The file that the flags name for it.
    pub name: Option<String>,
}

/// The first item is the primary one. Clients count on it, and on the errors, even when they are empty.
pub struct Outcome {
    status: HResult,
    items: Vec<Item>,
}

class!(Outcome {
    [Guid::new(0xcedb484a_d4e9_445a_b991_ca21ca157dc2), Guid::new(0x58346cda_dde7_4497_9461_6f87af5e0659)] =>
        [status, result, errors, has_output, output, output_count, output_kind, primary_kind],
});

impl Outcome {
    pub fn new(status: HResult) -> Outcome {
        Outcome { status, items: Vec::new() }
    }

    /// A result that has only its primary item, or an error.
    pub fn simple(kind: Kind, result: std::result::Result<Ref, String>) -> Outcome {
        let mut outcome = Outcome::new(if result.is_ok() { HResult::OK } else { HResult::FAIL });
        let errors = Blob::utf8(&result.as_ref().err().map(|message| format!("{message}\n")).unwrap_or_default());
        outcome.add(kind, result.unwrap_or_else(|_| Blob::utf8("")), None);
        outcome.add(Kind::ERRORS, errors, None);
        outcome
    }

    pub fn add(&mut self, kind: Kind, blob: Ref, name: Option<&str>) {
        self.items.push(Item { kind, blob, name: name.map(str::to_owned) });
    }

    pub fn find(&self, kind: Kind) -> Result<&Item> {
        self.items.iter().find(|item| item.kind == kind).ok_or(HResult::INVALID_ARGUMENT)
    }
}

extern "system" fn status(this: This<Outcome>, out: Out<HResult>) -> HResult {
    guard(|| out.set(this.status))
}

extern "system" fn result(this: This<Outcome>, out: Out<Option<Ref>>) -> HResult {
    give(out, || Ok(this.items[0].blob.clone()))
}

extern "system" fn errors(this: This<Outcome>, out: Out<Option<Ref>>) -> HResult {
    give(out, || Ok(this.find(Kind::ERRORS)?.blob.clone()))
}

extern "system" fn has_output(this: This<Outcome>, kind: Kind) -> u32 {
    this.find(kind).is_ok().into()
}

extern "system" fn output(
    this: This<Outcome>,
    kind: Kind,
    iid: Option<&Guid>,
    out: Out<Option<Ref>>,
    name: Out<Option<Ref>>,
) -> HResult {
    // The name is optional.
    _ = name.set(None);
    give(out, || {
        let item = this.find(kind)?;
        let blob = item.blob.query(iid)?;
        _ = name.set(item.name.as_deref().map(Blob::wide));
        Ok(blob)
    })
}

extern "system" fn output_count(this: This<Outcome>) -> u32 {
    this.items.len() as u32
}

extern "system" fn output_kind(this: This<Outcome>, index: u32) -> Kind {
    this.items.get(index as usize).map_or(Kind::NONE, |item| item.kind)
}

extern "system" fn primary_kind(this: This<Outcome>) -> Kind {
    output_kind(this, 0)
}
