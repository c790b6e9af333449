//! The binary form: 32-bit words, with offsets in bytes from the start.

use crate::*;

const HEADER_WORDS: usize = 6;
const PARAMETER_WORDS: usize = 3;
const SAMPLER_WORDS: usize = 13;

const TABLE: u32 = 0;
const CONSTANTS: u32 = 1;
/// The parameter types of root descriptors.
const DESCRIPTORS: [(u32, Class); 3] = [(2, Class::Cbv), (3, Class::Srv), (4, Class::Uav)];

impl StaticSampler {
    pub(crate) fn from_words(state: [u32; 10], first: u32, space: u32, visibility: Visibility) -> StaticSampler {
        let [filter, u, v, w, lod_bias, max_anisotropy, comparison, border_color, min_lod, max_lod] = state;
        let [lod_bias, min_lod, max_lod] = [lod_bias, min_lod, max_lod].map(f32::from_bits);
        let (address, register) = ([u, v, w], Registers { class: Class::Sampler, space, first, count: 1 });
        Self {
            filter,
            address,
            lod_bias,
            max_anisotropy,
            comparison,
            border_color,
            min_lod,
            max_lod,
            register,
            visibility,
        }
    }

    fn write(&self, words: &mut Vec<u32>) {
        words.push(self.filter);
        words.extend(self.address);
        words.extend([self.lod_bias.to_bits(), self.max_anisotropy, self.comparison, self.border_color]);
        words.extend([self.min_lod.to_bits(), self.max_lod.to_bits()]);
        words.extend([self.register.first, self.register.space, self.visibility as u32]);
    }
}

impl RootSignature {
    pub fn serialize(&self) -> Vec<u8> {
        let end = |words: &Vec<u32>| 4 * words.len() as u32;
        let if_versioned = |flags| (self.version != Version::V1_0).then_some(flags);
        let mut words = vec![0; HEADER_WORDS + PARAMETER_WORDS * self.parameters.len()];
        for (index, parameter) in self.parameters.iter().enumerate() {
            let payload = end(&words);
            let code = match parameter.kind {
                ParameterKind::Table(ref ranges) => {
                    words.extend([ranges.len() as u32, payload + 8]);
                    for &Range { registers: Registers { class, space, first, count }, flags, offset } in ranges {
                        words.extend([class as u32, count, first, space].into_iter().chain(if_versioned(flags)));
                        words.push(offset);
                    }
                    TABLE
                }
                ParameterKind::Constants { register, words: count } => {
                    words.extend([register.first, register.space, count]);
                    CONSTANTS
                }
                ParameterKind::Descriptor { register, flags } => {
                    words.extend([register.first, register.space].into_iter().chain(if_versioned(flags)));
                    DESCRIPTORS
                        .iter()
                        .find(|row| row.1 == register.class)
                        .expect("a sampler is not a root descriptor")
                        .0
                }
            };
            let row = [code, parameter.visibility as u32, payload];
            words[HEADER_WORDS + PARAMETER_WORDS * index..][..PARAMETER_WORDS].copy_from_slice(&row);
        }
        let (parameters, samplers) = (self.parameters.len() as u32, self.samplers.len() as u32);
        let header = [self.version as u32, parameters, 4 * HEADER_WORDS as u32, samplers, end(&words), self.flags];
        words[..HEADER_WORDS].copy_from_slice(&header);
        self.samplers.iter().for_each(|sampler| sampler.write(&mut words));
        words.into_iter().flat_map(u32::to_le_bytes).collect()
    }

    /// `None` if `bytes` are not a root signature of a known version.
    pub fn deserialize(bytes: &[u8]) -> Option<RootSignature> {
        let mut reader = Reader { bytes, version: Version::V1_1, unread_words: bytes.len() / 4 };
        let [version, parameter_count, parameters_at, sampler_count, samplers_at, flags] = reader.words(0)?;
        reader.version = [Version::V1_0, Version::V1_1].into_iter().find(|&known| known as u32 == version)?;
        let parameters = rows(parameters_at, parameter_count, PARAMETER_WORDS).map(|at| reader.parameter(at));
        let parameters = parameters.collect::<Option<_>>()?;
        let samplers = rows(samplers_at, sampler_count, SAMPLER_WORDS).map(|at| {
            let [state @ .., first, space, visibility] = reader.words::<SAMPLER_WORDS>(at)?;
            Some(StaticSampler::from_words(state, first, space, *Visibility::EACH.get(visibility as usize)?))
        });
        let samplers = samplers.collect::<Option<_>>()?;
        Some(RootSignature { version: reader.version, flags, parameters, samplers })
    }
}

/// The offset of each of `count` rows.
fn rows(start: u32, count: u32, row_words: usize) -> impl Iterator<Item = usize> {
    (start as usize..).step_by(4 * row_words).take(count as usize)
}

struct Reader<'a> {
    bytes: &'a [u8],
    version: Version,
    /// Stops tables that share their ranges from multiplying the input.
    unread_words: usize,
}

impl Reader<'_> {
    fn words<const N: usize>(&mut self, at: usize) -> Option<[u32; N]> {
        self.unread_words = self.unread_words.checked_sub(N)?;
        Some(self.bytes.get(at..)?.as_chunks().0.first_chunk()?.map(u32::from_le_bytes))
    }

    fn flags(&mut self, at: usize) -> Option<u32> {
        if self.version == Version::V1_0 { Some(0) } else { self.words(at).map(|[flags]| flags) }
    }

    fn parameter(&mut self, at: usize) -> Option<Parameter> {
        let [code, visibility, payload] = self.words(at)?;
        let payload = payload as usize;
        let kind = match code {
            TABLE => {
                let [count, start] = self.words(payload)?;
                let row_words = if self.version == Version::V1_0 { 5 } else { 6 };
                let ranges = rows(start, count, row_words).map(|at| {
                    let [class, count, first, space] = self.words(at)?;
                    let registers = Registers { class: *Class::ALL.get(class as usize)?, space, first, count };
                    let [offset] = self.words(at + 4 * (row_words - 1))?;
                    Some(Range { registers, flags: self.flags(at + 16)?, offset })
                });
                ParameterKind::Table(ranges.collect::<Option<_>>()?)
            }
            CONSTANTS => {
                let [first, space, words] = self.words(payload)?;
                ParameterKind::Constants { register: Registers { class: Class::Cbv, space, first, count: 1 }, words }
            }
            _ => {
                let class = DESCRIPTORS.iter().find(|row| row.0 == code)?.1;
                let [first, space] = self.words(payload)?;
                let register = Registers { class, space, first, count: 1 };
                ParameterKind::Descriptor { register, flags: self.flags(payload + 8)? }
            }
        };
        Some(Parameter { kind, visibility: *Visibility::EACH.get(visibility as usize)? })
    }
}
