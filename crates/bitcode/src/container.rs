//! The DXBC container: tagged parts behind a header that holds the validator's hash.

use md5::Digest;

use crate::Error;

pub type Tag = [u8; 4];

const MAGIC: &Tag = b"DXBC";
const HASH_RANGE: std::ops::Range<usize> = 4..20;
const HEADER_BYTES: usize = 32;
const PART_HEADER_BYTES: usize = 8;

/// What a container's header says of its validity.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Hash {
    /// The validator's hash of the content.
    Validated,
    /// Asks the runtime to load the shader unchecked.
    Bypass,
    /// Marks a preview shader model.
    Preview,
    /// Zeros, which the runtime refuses.
    None,
}

/// The shader model and stage in the header of a `DXIL`, `ILDB` or `STAT` part.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct ProgramVersion {
    pub kind: u32,
    pub major: u32,
    pub minor: u32,
}

#[derive(Default)]
pub struct Builder {
    /// The parts with their headers.
    content: Vec<u8>,
    offsets: Vec<usize>,
}

impl Builder {
    pub fn new() -> Builder {
        Builder::default()
    }

    /// Adds `data` as it is: where its length must be a multiple of four, the caller pads it.
    pub fn add(&mut self, tag: Tag, data: &[u8]) {
        self.add_with_header(tag, &[], data);
    }

    pub fn add_program(&mut self, tag: Tag, ProgramVersion { kind, major, minor }: ProgramVersion, bitcode: &[u8]) {
        let bytes = bitcode.len() as u32;
        let magic = u32::from_le_bytes(*b"DXIL");
        let header = [kind << 16 | major << 4 | minor, 6 + bytes / 4, magic, 0x100 + minor, 16, bytes];
        self.add_with_header(tag, &header, bitcode);
    }

    /// The `HASH` part. `includes_source` says that `digest` is of the module with debug information.
    pub fn add_shader_hash(&mut self, digest: [u8; 16], includes_source: bool) {
        self.add_with_header(*b"HASH", &[includes_source.into()], &digest);
    }

    fn add_with_header(&mut self, tag: Tag, header: &[u32], data: &[u8]) {
        self.offsets.push(self.content.len());
        self.content.extend(tag);
        put_words(&mut self.content, [(4 * header.len() + data.len()) as u32]);
        put_words(&mut self.content, header.iter().copied());
        self.content.extend_from_slice(data);
    }

    pub fn finish(self, hash: Hash) -> Vec<u8> {
        let start = HEADER_BYTES + 4 * self.offsets.len();
        let size = start + self.content.len();
        let mut bytes = Vec::with_capacity(size);
        bytes.extend(MAGIC);
        bytes.resize(HASH_RANGE.end, 0);
        put_words(&mut bytes, [1, size as u32, self.offsets.len() as u32]);
        put_words(&mut bytes, self.offsets.iter().map(|offset| (start + offset) as u32));
        bytes.extend_from_slice(&self.content);
        let digest = match hash {
            Hash::Validated => validator_hash(&bytes[HASH_RANGE.end..]),
            Hash::Bypass => [1; 16],
            Hash::Preview => [2; 16],
            Hash::None => [0; 16],
        };
        bytes[HASH_RANGE].copy_from_slice(&digest);
        bytes
    }
}

fn put_words(bytes: &mut Vec<u8>, words: impl IntoIterator<Item = u32>) {
    bytes.extend(words.into_iter().flat_map(u32::to_le_bytes));
}

/// The little-endian word at `offset`, if all of it is there.
pub fn word_at(bytes: &[u8], offset: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(offset..)?.first_chunk()?))
}

/// The digest in the `HASH` part and in a PDB's default name.
pub fn shader_hash(bitcode: &[u8]) -> [u8; 16] {
    md5::Md5::digest(bitcode).into()
}

/// MD5, but for where the last block holds the length.
fn validator_hash(bytes: &[u8]) -> [u8; 16] {
    let mut state = [0x6745_2301, 0xEFCD_AB89, 0x98BA_DCFE, 0x1032_5476];
    let (blocks, tail) = bytes.as_chunks::<64>();
    md5::block_api::compress(&mut state, blocks);

    let bits = (bytes.len() as u32).wrapping_mul(8);
    let mut last = Vec::with_capacity(128);
    if tail.len() < 56 {
        put_words(&mut last, [bits]);
        last.extend(tail.iter().chain(&[0x80]));
        last.resize(60, 0);
    } else {
        last.extend(tail.iter().chain(&[0x80]));
        last.resize(64, 0);
        put_words(&mut last, [bits]);
        last.resize(124, 0);
    }
    put_words(&mut last, [(bytes.len() as u32) << 1 | 1]);
    md5::block_api::compress(&mut state, last.as_chunks().0);
    std::array::from_fn(|index| state[index / 4].to_le_bytes()[index % 4])
}

pub fn is_container(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC)
}

pub struct Container<'a> {
    bytes: &'a [u8],
    pub parts: Vec<(Tag, &'a [u8])>,
}

impl<'a> Container<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Container<'a>, Error> {
        let error = |offset, message: &str| Error { offset, message: message.into() };
        if !is_container(bytes) {
            return Err(error(0, "not a DXBC container"));
        }
        let whole = word_at(bytes, 24).and_then(|size| bytes.get(..size as usize));
        let (bytes, count) = whole
            .and_then(|whole| Some((whole, word_at(whole, 28)? as usize)))
            .ok_or_else(|| error(bytes.len(), "the container is cut short"))?;
        let part_at = |entry| {
            let part = bytes.get(word_at(bytes, entry)? as usize..)?;
            Some((*part.first_chunk()?, part.get(PART_HEADER_BYTES..)?.get(..word_at(part, 4)? as usize)?))
        };
        let entries = (HEADER_BYTES..).step_by(4).take(count);
        let parts =
            entries.map(|entry| part_at(entry).ok_or_else(|| error(entry, "a part lies outside the container")));
        Ok(Container { bytes, parts: parts.collect::<Result<_, _>>()? })
    }

    pub fn part(&self, tag: Tag) -> Option<&'a [u8]> {
        self.parts.iter().find(|part| part.0 == tag).map(|part| part.1)
    }

    /// A container of `parts` as they now are, with the same kind of hash as before.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut builder = Builder::new();
        self.parts.iter().for_each(|&(tag, data)| builder.add(tag, data));
        builder.finish(self.hash().unwrap_or(Hash::None))
    }

    /// The header and bitcode of a `DXIL`, `ILDB` or `STAT` part.
    pub fn program(&self, tag: Tag) -> Option<(ProgramVersion, &'a [u8])> {
        parse_program(self.part(tag)?)
    }

    /// `None` if the header's hash is not that of the content, nor one of the special values.
    pub fn hash(&self) -> Option<Hash> {
        match &self.bytes[HASH_RANGE] {
            digest if digest == [0; 16] => Some(Hash::None),
            digest if digest == [1; 16] => Some(Hash::Bypass),
            digest if digest == [2; 16] => Some(Hash::Preview),
            digest => (digest == validator_hash(&self.bytes[HASH_RANGE.end..])).then_some(Hash::Validated),
        }
    }
}

/// Splits the data of a `DXIL`, `ILDB` or `STAT` part.
pub fn parse_program(part: &[u8]) -> Option<(ProgramVersion, &[u8])> {
    let version = word_at(part, 0)?;
    let header = part.get(8..).filter(|header| header.starts_with(b"DXIL"))?;
    let bitcode = header.get(word_at(header, 8)? as usize..)?.get(..word_at(header, 12)? as usize)?;
    Some((ProgramVersion { kind: version >> 16, major: version >> 4 & 15, minor: version & 15 }, bitcode))
}
