//! `RDAT`: a library's resources and functions. The order in which strings and arrays are added is part of the format.

use hlslc_ir::{Coherence, EntryPoint, ExternalId, HandleFlags, ResourceClass, ShaderModel, Stage};
use rustc_hash::FxHashMap;

use super::Bytes;
use crate::bindings::Binding;
use crate::emit::settings;
use crate::flags::Flags;
use crate::ops::Stages;
use crate::program::{Code, Program, symbol_name};

const VERSION: u32 = 0x10;
const NONE: u32 = u32::MAX;

/// The kinds of the part's own parts.
mod kind {
    pub const STRINGS: u32 = 1;
    pub const ARRAYS: u32 = 2;
    pub const RESOURCES: u32 = 3;
    pub const FUNCTIONS: u32 = 4;
}

pub fn write(program: &Program) -> Vec<u8> {
    let mut pools = Pools::default();
    pools.string("");
    let bindings: Vec<&Binding> = program.bindings.in_runtime_order().collect();
    let resources: Vec<Vec<u32>> = bindings.iter().map(|binding| resource(program, binding, &mut pools)).collect();
    // In the order of their declarations, which is that of their first calls.
    let mut imports: Vec<(ExternalId, u32)> = Vec::new();
    for &import in program.functions.iter().flat_map(|code| &code.imports) {
        if imports.iter().all(|known| known.0 != import) {
            imports.push((import, pools.string(&symbol_name(&program.cx().externals[import].name))));
        }
    }
    let positions: FxHashMap<_, u32> = bindings.iter().map(|binding| binding.resource).zip(0..).collect();
    let record = |code: &Code| {
        let mut used: Vec<u32> = code.resources.iter().filter_map(|id| positions.get(id).copied()).collect();
        used.sort_unstable();
        let called = imports.iter().filter(|import| code.imports.contains(&import.0));
        function(program, code, [used, called.map(|it| it.1).collect()], &mut pools)
    };
    let functions: Vec<Vec<u32>> = program.functions.iter().map(record).collect();
    let subobjects = super::subobjects::write(program, &mut pools);

    let mut parts = vec![
        (kind::STRINGS, pools.strings),
        (kind::RESOURCES, table(&resources)),
        (kind::FUNCTIONS, table(&functions)),
        (kind::ARRAYS, pools.arrays),
    ];
    parts.extend(subobjects.into_iter().chain(pools.nodes.into_parts()));
    parts.retain(|(_, contents)| contents.size() > 0);
    let (mut header, mut rest) = (Bytes::default(), Bytes::default());
    header.words([VERSION, parts.len() as u32]);
    let start = header.size() + 4 * parts.len() as u32;
    for (kind, mut contents) in parts {
        header.words([start + rest.size()]);
        rest.words([kind, contents.align().size()]).bytes(&contents.0);
    }
    header.bytes(&rest.0);
    header.0
}

/// Strings and arrays, each stored once.
#[derive(Default)]
pub(super) struct Pools {
    pub nodes: super::node_tables::NodeTables,
    strings: Bytes,
    string_offsets: FxHashMap<String, u32>,
    arrays: Bytes,
    array_offsets: FxHashMap<Vec<u32>, u32>,
}

impl Pools {
    pub fn string(&mut self, text: &str) -> u32 {
        *self.string_offsets.entry(text.into()).or_insert_with(|| self.strings.string(text))
    }

    /// Gives an offset in words.
    pub fn array(&mut self, words: Vec<u32>) -> u32 {
        *self.array_offsets.entry(words).or_insert_with_key(|words| {
            let start = self.arrays.size() / 4;
            self.arrays.words([words.len() as u32]).words(words.iter().copied());
            start
        })
    }
}

pub(super) fn table(records: &[Vec<u32>]) -> Bytes {
    let mut table = Bytes::default();
    if let Some(first) = records.first() {
        table.words([records.len() as u32, 4 * first.len() as u32]).words(records.iter().flatten().copied());
    }
    table
}

fn resource(program: &Program, binding: &Binding, pools: &mut Pools) -> Vec<u32> {
    let resource = &program.cx().resources[binding.resource];
    let handle = program.cx().types.as_handle(binding.ty);
    let flags = [
        resource.coherence == Coherence::Global,
        binding.has_counter,
        handle.is_some_and(|handle| handle.flags.contains(HandleFlags::RASTERIZER_ORDERED)),
        false,
        binding.has_atomic64,
        resource.coherence == Coherence::Reorder,
    ];
    let flags = flags
        .into_iter()
        .rev()
        .fold(0, |bits, flag| bits << 1 | u32::from(flag && binding.class == ResourceClass::Uav));
    let Binding { class, kind, id, space, lower, .. } = *binding;
    vec![class as u32, kind as u32, id, space, lower, binding.upper(), pools.string(&resource.name), flags]
}

/// `uses` are the function's resources, and the names of the functions that it imports.
fn function(program: &Program, code: &Code, uses: [Vec<u32>; 2], pools: &mut Pools) -> Vec<u32> {
    let entry = code.entry.map(|entry| &program.module.entry_points[entry]).filter(|entry| entry.function == code.id);
    let stage = entry.map_or(Stage::Library, |entry| entry.stage);
    let plain = code.symbol.strip_prefix("\x01?").map_or(&*code.symbol, |rest| rest.split('@').next().unwrap_or(rest));
    let mut record = vec![pools.string(&code.symbol), pools.string(plain)];
    record.extend(uses.map(|list| if list.is_empty() { NONE } else { pools.array(list) }));
    record.push(stage as u32);
    record.extend(entry.filter(|_| stage.is_ray_tracing()).map_or([0; 2], |entry| program.payload_bytes(entry)));
    let (features, model) = (code.flags.features(), least_model(program, code, entry));
    record.extend([features as u32, (features >> 32) as u32, stage_mask(program, code, stage)]);
    record.push((stage as u32) << 16 | 6 << 4 | u32::from(model.0));
    if program.options.validator.0 >= 8 {
        let [least, most] = entry.and_then(|entry| entry.wave_size).map_or([0; 2], settings::lane_range);
        let node = entry.and_then(|entry| Some((entry, entry.node.as_deref()?)));
        let is_program_entry = node.is_some_and(|(_, node)| node.is_program_entry);
        record.push(least | most << 8 | u32::from(is_program_entry) << 16);
        record.push(node.map_or(NONE, |(entry, node)| pools.node(program, entry, node)));
    }
    record
}

fn stage_mask(program: &Program, code: &Code, stage: Stage) -> u32 {
    let validator = program.options.validator.0;
    let newest = match validator {
        ..5 => Stage::Callable,
        5..8 => Stage::Amplification,
        _ => Stage::Node,
    };
    let possible = if stage == Stage::Library { (2 << newest as u32) - 1 } else { 1 << stage as u32 };
    // Older validators know derivatives only in pixel shaders.
    let func = &program.module.functions[code.id];
    let takes_derivatives =
        |value| crate::ops::as_dx_op(program.cx(), &func[value]).is_some_and(|it| it.0.takes_derivatives());
    let excluded = Stages::of(&[Stage::Compute, Stage::Mesh, Stage::Amplification]).0;
    let excluded = if validator < 8 && code.insts(func).any(takes_derivatives) { excluded } else { 0 };
    u32::from(code.stages.0 & !excluded) & possible
}

fn least_model(program: &Program, code: &Code, entry: Option<&EntryPoint>) -> ShaderModel {
    if program.options.validator.0 < 8 {
        let known = Flags::LOW_PRECISION | Flags::NATIVE_16BIT | Flags::BARYCENTRICS | Flags::VIEW_ID;
        return code.model.max((code.flags & known).least_model());
    }
    let by_entry = entry.map_or(0, |entry| match (entry.stage, entry.wave_size) {
        (Stage::Node, _) => 8,
        (_, Some(size)) if size.max.is_some() => 8,
        (_, Some(_)) => 6,
        (stage, _) if stage.has_thread_groups() && code.flags.contains(Flags::DERIVATIVES) => 6,
        (Stage::Mesh | Stage::Amplification, _) => 5,
        (stage, _) if stage.is_ray_tracing() => 3,
        _ => 0,
    });
    code.model.max(code.flags.least_model()).max(ShaderModel(by_entry))
}
