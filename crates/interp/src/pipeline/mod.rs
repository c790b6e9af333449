//! Pipeline files, in the format of LLVM's offload test suite: the data, how it is bound, and what it must become.

mod bind;
mod check;
mod file;
mod format;
mod scene;

use hlslc_bitcode::dxil::ShaderKind;
use hlslc_source::Diagnostic;
use rustc_hash::FxHashMap;

use self::file::{File, Stage};
use self::format::Format;
use crate::host::{Resource, Slot, View};
use crate::scalar::{read_bytes, write_bytes};
use crate::{Error, Host, Options, Result, Scalar, Shader};

/// Of all buffers together.
const MAX_BYTES: u64 = 1 << 28;
const MAX_ARRAY_SIZE: usize = 1 << 16;

pub struct Pipeline {
    file: File,
    /// The elements of every buffer, in order. A [`Memory`](crate::host::Memory)'s id is an index into this.
    arrays: Vec<Array>,
}

/// One element of a buffer: the whole of it, unless it has an `ArraySize`.
struct Array {
    /// An index into the file's buffers.
    buffer: usize,
    bytes: Vec<u8>,
    counter: u32,
}

impl Pipeline {
    pub fn parse(text: &str) -> Result<Pipeline> {
        // The reader that defines the format allows tabs, and empty items in a list.
        let file: File = serde_norway::from_str(&text.replace('\t', " ").replace(",,", ",")).map_err(Error::invalid)?;
        if !matches!(file.shaders[..], [file::Shader { stage: Stage::Compute, .. }]) {
            return Err(Error::unsupported("a pipeline that is not one compute shader"));
        }
        let (mut arrays, mut budget) = (Vec::new(), MAX_BYTES);
        for (index, buffer) in file.buffers.iter().enumerate() {
            let contents =
                contents(buffer, &mut budget).map_err(|why| Error::invalid(format!("`{}` {why}", buffer.name)))?;
            arrays.extend(contents.into_iter().map(|bytes| Array { buffer: index, bytes, counter: 0 }));
        }
        Ok(Pipeline { file, arrays })
    }

    /// The name of the compute shader's entry point.
    pub fn entry(&self) -> &str {
        &self.file.shaders[0].entry
    }

    pub fn has_results(&self) -> bool {
        !self.file.results.is_empty()
    }

    /// Dispatches the groups that the file asks for, and returns the sanitiser's warnings.
    pub fn run(&mut self, shader: &Shader, options: &Options) -> Result<Vec<Diagnostic>> {
        if shader.kind() != ShaderKind::Compute {
            return Err(Error::invalid("the shader is not a compute shader"));
        }
        let slots = bind::slots(self, shader.root_signature.as_ref())?;
        let groups = self.file.dispatch_parameters.dispatch_group_count.unwrap_or([1; 3]);
        crate::run(shader, &mut Device { slots, arrays: &mut self.arrays }, &Options { groups, ..*options })
    }

    /// One line for each writable buffer, and one for each counter.
    pub fn dump(&self) -> String {
        let mut text = String::new();
        for buffer in &self.file.buffers {
            let mut uses = self.file.resources().filter(|used| used.name == buffer.name && used.kind.is_writable());
            let Some(resource) = uses.next_back() else { continue };
            for (name, id) in self.named_elements(&buffer.name) {
                let Array { bytes, counter, .. } = &self.arrays[id];
                let values: Vec<_> = buffer.format.values(bytes).map(|bits| buffer.format.show(bits)).collect();
                text += &format!("{name} {:?}: {}\n", buffer.format, values.join(" "));
                if resource.has_counter {
                    text += &format!("{name} Counter: {counter}\n");
                }
            }
        }
        text
    }

    /// A buffer, and its indices into `arrays`.
    fn buffer(&self, name: &str) -> Result<(&file::Buffer, std::ops::Range<usize>)> {
        let index = self.file.buffers.iter().position(|buffer| buffer.name == name);
        let index = index.ok_or_else(|| Error::invalid(format!("there is no buffer named `{name}`")))?;
        let [start, end] = [index, index + 1].map(|bound| self.arrays.partition_point(|array| array.buffer < bound));
        Ok((&self.file.buffers[index], start..end))
    }

    fn named_elements(&self, name: &str) -> Vec<(String, usize)> {
        let ids = self.buffer(name).map_or(0..0, |(_, ids)| ids);
        let label = |id: usize| if ids.len() == 1 { name.into() } else { format!("{name}[{}]", id - ids.start) };
        ids.clone().map(|id| (label(id), id)).collect()
    }
}

/// The bytes of each element. An error continues a sentence that starts with the buffer's name.
fn contents(buffer: &file::Buffer, budget: &mut u64) -> Result<Vec<Vec<u8>>, String> {
    let (count, format): (usize, Format) = (buffer.array_size.unwrap_or(1), buffer.format);
    if !(1..=MAX_ARRAY_SIZE).contains(&count) || !(1..=4).contains(&buffer.channels.unwrap_or(1)) {
        return Err(format!("must have an `ArraySize` from 1 to {MAX_ARRAY_SIZE}, and from 1 to 4 `Channels`"));
    }
    match (&buffer.data, buffer.fill_size) {
        (Some(data), None) if count == 1 => Ok(vec![format.encode(data)?]),
        (Some(format::Data::List(elements)), None) if elements.len() == count => {
            elements.iter().map(|element| format.encode(element)).collect()
        }
        (Some(_), None) => Err(format!("needs {count} lists of `Data`")),
        (None, Some(size)) => {
            let left = budget.checked_sub(size.saturating_mul(count as u64));
            *budget = left.ok_or_else(|| format!("takes the buffers past {MAX_BYTES} bytes"))?;
            let value = buffer.fill_value.as_ref().map_or(Ok(vec![0]), |value| format.encode(value))?;
            Ok(vec![value.into_iter().cycle().take(size as usize).collect(); count])
        }
        _ => Err("needs either `Data` or `FillSize`".into()),
    }
}

struct Device<'a> {
    slots: FxHashMap<Slot, Resource>,
    arrays: &'a mut [Array],
}

impl Device<'_> {
    fn bytes(&mut self, memory: usize, offset: u64, ty: Scalar) -> &mut [u8] {
        &mut self.arrays[memory].bytes[offset as usize..][..ty.bytes() as usize]
    }
}

impl Host for Device<'_> {
    fn bind(&mut self, slot: Slot, _: View) -> Option<Resource> {
        self.slots.get(&slot).cloned()
    }

    fn load(&mut self, memory: usize, offset: u64, ty: Scalar) -> u64 {
        read_bytes(self.bytes(memory, offset, ty))
    }

    fn store(&mut self, memory: usize, offset: u64, ty: Scalar, bits: u64) {
        write_bytes(self.bytes(memory, offset, ty), bits);
    }

    fn counter(&mut self, memory: usize) -> &mut u32 {
        &mut self.arrays[memory].counter
    }
}
