//! The SPIR-V back end, and the flags that only it reads.

use hlslc_flags::{Arguments, Flag};
use hlslc_ir::{Module, ResourceClass};
use hlslc_spirv::{Binding, BufferLayout, DebugInfo, Environment, IdStyle, Options, RegisterBinding, Shift};

use super::Job;
use super::settings::choice;

const SHIFTS: &[(Flag, ResourceClass)] = &[
    (Flag::VkBShift, ResourceClass::CBuffer),
    (Flag::VkSShift, ResourceClass::Sampler),
    (Flag::VkTShift, ResourceClass::Srv),
    (Flag::VkUShift, ResourceClass::Uav),
];

const LAYOUTS: &[(Flag, BufferLayout)] = &[
    (Flag::VkDxLayout, BufferLayout::Direct3D),
    (Flag::VkGlLayout, BufferLayout::OpenGl),
    (Flag::VkScalarLayout, BufferLayout::Scalar),
];

const DEBUG_KINDS: &[(&str, DebugInfo)] = &[
    ("tool", DebugInfo::None),
    ("file", DebugInfo::File),
    ("source", DebugInfo::Source),
    ("line", DebugInfo::Lines),
    ("vulkan", DebugInfo::File),
    ("vulkan-with-source", DebugInfo::Source),
    ("rich", DebugInfo::Lines),
    ("rich-with-source", DebugInfo::Lines),
];

pub fn compile(module: Module, job: &mut Job) -> Option<Vec<u8>> {
    match options(job.args, job.settings.optimize) {
        Ok(mut options) => {
            if let Some(foreign) = &job.foreign {
                follow_llvm(&mut options, foreign, job.args);
            }
            compile_with(module, &options, job)
        }
        Err(message) => job.fail(message),
    }
}

/// Another front end has laid out its buffers as Direct3D does, and says in its text what flags say for HLSL.
fn follow_llvm(options: &mut Options, foreign: &hlslc_llvm::Foreign, args: &Arguments) {
    options.layout = BufferLayout::Direct3D;
    options.maximal_reconvergence |= foreign.maximal_reconvergence;
    if !args.has(Flag::SpvTargetEnv) {
        let named = Environment::NAMES.iter().find(|row| row.0 == format!("vulkan1.{}", foreign.vulkan_minor));
        options.environment = named.map_or(Environment::Vulkan1_3, |row| row.1);
    }
}

fn compile_with(module: Module, options: &Options, job: &mut Job) -> Option<Vec<u8>> {
    let sources = std::mem::take(job.sources);
    let words = job
        .run_passes(|diagnostics, after_pass| hlslc_spirv::compile(module, options, &sources, diagnostics, after_pass));
    *job.sources = sources;
    Some(words?.into_iter().flat_map(u32::to_le_bytes).collect())
}

pub fn disassemble(object: &[u8]) -> Result<String, String> {
    hlslc_spirv::disassemble(object, IdStyle::Friendly)
}

fn options(args: &Arguments, optimize: bool) -> Result<Options, String> {
    if args.has(Flag::SpvDescriptorHeap) {
        return Err("`-fspv-use-descriptor-heap` is not supported; heaps are arrays of resources".into());
    }
    let mut layouts = LAYOUTS.iter().filter(|(flag, _)| args.has(*flag));
    if let Some(((first, _), (second, _))) = layouts.next().zip(layouts.next()) {
        return Err(format!("`-{}` and `-{}` cannot be used together", first.name(), second.name()));
    }
    let (shifts, register_bindings) = (shifts(args)?, register_bindings(args)?);
    if !shifts.is_empty() && !register_bindings.is_empty() {
        return Err("`-fvk-bind-register` cannot be used together with the flags that shift registers".into());
    }
    let records_flags = args.values(Flag::SpvDebug).any(|kind| kind == "tool");
    let default_set = args.value(Flag::AutoBindingSpace).map(|space| number(Flag::AutoBindingSpace, space));
    Ok(Options {
        optimize,
        environment: environment(args)?,
        extensions: args.values(Flag::SpvExtension).map(extension).collect::<Result<_, _>>()?,
        entry_point_name: args.value(Flag::SpvEntryPointName).map(String::from),
        debug_info: debug_info(args)?,
        debug_scopes: args.values(Flag::SpvDebug).any(|kind| kind.starts_with("vulkan")),
        command_line: records_flags.then(|| args.to_words().join(" ")),
        reflect: args.has(Flag::SpvReflect),
        maximal_reconvergence: args.has(Flag::SpvMaximalReconvergence),
        vulkan_memory_model: args.has(Flag::SpvVulkanMemoryModel),
        layout: layout(args),
        unknown_image_format: args.has(Flag::SpvUnknownImageFormat),
        flatten_resource_arrays: args.has(Flag::SpvFlattenResourceArrays),
        preserve_bindings: args.has(Flag::SpvPreserveBindings),
        default_set: default_set.transpose()?.unwrap_or(0),
        shifts,
        shift_all: args.has(Flag::VkAutoShiftBindings),
        register_bindings,
        globals_binding: last_binding(args, Flag::VkBindGlobals)?,
        resource_heap: last_binding(args, Flag::VkBindResourceHeap)?,
        sampler_heap: last_binding(args, Flag::VkBindSamplerHeap)?,
        counter_heap: last_binding(args, Flag::VkBindCounterHeap)?,
        preserve_interface: args.has(Flag::SpvPreserveInterface),
        alphabetical_locations: choice(args, Flag::VkStageIoOrder, &[("decl", false), ("alpha", true)])? == Some(true),
        pack_locations: args.has(Flag::PackOptimized),
        invert_y: args.has(Flag::VkInvertY),
        reciprocal_position_w: args.has(Flag::VkDxPositionW),
        subtract_base_instance: args.has(Flag::VkNonzeroBaseInstance),
        subtract_base_vertex: args.has(Flag::VkNonzeroBaseVertex),
    })
}

pub fn environment(args: &Arguments) -> Result<Environment, String> {
    Ok(choice(args, Flag::SpvTargetEnv, Environment::NAMES)?.unwrap_or_default())
}

pub fn layout(args: &Arguments) -> BufferLayout {
    LAYOUTS.iter().find(|row| args.has(row.0)).map(|row| row.1).unwrap_or_default()
}

fn number(flag: Flag, text: &str) -> Result<u32, String> {
    text.parse().map_err(|_| format!("`-{}` needs a number that is not negative, not `{text}`", flag.name()))
}

fn extension(name: &str) -> Result<String, String> {
    if name == "KHR" || name.starts_with("SPV_") {
        return Ok(name.into());
    }
    Err(format!("`{name}` is not a SPIR-V extension; give a name such as `SPV_KHR_ray_query`, or `KHR`"))
}

fn debug_info(args: &Arguments) -> Result<DebugInfo, String> {
    let level = |kind: &str| match DEBUG_KINDS.iter().find(|row| row.0 == kind) {
        Some(&(_, level)) => Ok(level),
        None => Err(format!(
            "`-fspv-debug={kind}` is not supported; choose from file, source, line, tool, vulkan, vulkan-with-source"
        )),
    };
    let levels = args.values(Flag::SpvDebug).map(level).collect::<Result<Vec<_>, _>>()?;
    Ok(levels.into_iter().max().unwrap_or(if args.has(Flag::DebugInfo) { DebugInfo::Lines } else { DebugInfo::None }))
}

fn shifts(args: &Arguments) -> Result<Vec<Shift>, String> {
    let uses = SHIFTS.iter().flat_map(|&(flag, class)| args.uses(flag).map(move |values| (flag, class, values)));
    let shift = |(flag, class, values): (_, _, &[String])| {
        let space = if values[1] == "all" { None } else { Some(number(flag, &values[1])?) };
        Ok(Shift { class, space, amount: number(flag, &values[0])? })
    };
    uses.map(shift).collect()
}

/// From a binding's number, then its set.
fn binding(flag: Flag, values: &[String]) -> Result<Binding, String> {
    Ok(Binding { number: number(flag, &values[0])?, set: number(flag, &values[1])? })
}

fn last_binding(args: &Arguments, flag: Flag) -> Result<Option<Binding>, String> {
    args.uses(flag).next_back().map(|values| binding(flag, values)).transpose()
}

fn register_bindings(args: &Arguments) -> Result<Vec<RegisterBinding>, String> {
    let flag = Flag::VkBindRegister;
    let row = |values: &[String]| {
        let split =
            |&(_, class): &(Flag, ResourceClass)| Some((class, values[0].strip_prefix(class.register_letter())?));
        let (class, register) =
            SHIFTS.iter().find_map(split).ok_or_else(|| format!("`{}` is not a register", values[0]))?;
        let (register, space) = (number(flag, register)?, number(flag, &values[1])?);
        Ok(RegisterBinding { class, register, space, binding: binding(flag, &values[2..])? })
    };
    args.uses(flag).map(row).collect()
}
