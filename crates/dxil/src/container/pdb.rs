//! A shader's PDB: a multi-stream file whose one real stream is a container.

use super::Bytes;

const MAGIC: &[u8; 32] = b"Microsoft C/C++ MSF 7.00\r\n\x1aDS\0\0\0";
const BLOCK_BYTES: usize = 512;
/// The header has block 0, and the two maps of free blocks follow it.
const FIRST_FREE_BLOCK: usize = 3;
const VERSION_VC70: u32 = 20_000_404;

pub fn write(container: &[u8], hash: [u8; 16]) -> Vec<u8> {
    let mut identity = Bytes::default();
    // After the identity, an empty table of named streams.
    identity.words([VERSION_VC70, 0, 1]).bytes(&hash).words([0, 0, 1, 0, 0, 0, 0]);
    // The empty ones are the old directory, and the type, debug and id streams of native code.
    let streams: [&[u8]; 6] = [&[], &identity.0, &[], &[], &[], container];

    // First the list of the directory's blocks, then the directory, then the streams.
    let blocks = |bytes: usize| bytes.div_ceil(BLOCK_BYTES);
    let stream_blocks: usize = streams.iter().map(|stream| blocks(stream.len())).sum();
    let directory_bytes = 4 * (1 + streams.len() + stream_blocks);
    let directory_start = FIRST_FREE_BLOCK + blocks(4 * blocks(directory_bytes));
    let streams_start = directory_start + blocks(directory_bytes);
    let end = streams_start + stream_blocks;

    let mut file = Bytes::default();
    let section = |file: &mut Bytes, block: usize, words: &mut dyn Iterator<Item = usize>| {
        file.0.resize(file.0.len().max(block * BLOCK_BYTES), 0);
        file.words(words.map(|word| word as u32));
    };
    section(file.bytes(MAGIC), 0, &mut [BLOCK_BYTES, 1, end, directory_bytes, 0, FIRST_FREE_BLOCK].into_iter());
    section(&mut file, FIRST_FREE_BLOCK, &mut (directory_start..streams_start));
    let sizes = streams.iter().map(|stream| stream.len());
    section(&mut file, directory_start, &mut [streams.len()].into_iter().chain(sizes).chain(streams_start..end));
    for stream in streams.into_iter().chain([&[][..]]) {
        file.0.resize(file.0.len().next_multiple_of(BLOCK_BYTES), 0);
        file.bytes(stream);
    }
    file.0
}
