//! `ID3D12ShaderReflection`, `ID3D12LibraryReflection` and a library's functions.

mod buffers;
mod descriptions;

use std::ptr::null;
use std::rc::Rc;

use hlslc_reflect::{Parameter, Resource, ResourceKind, Shader, Stage};

use crate::com::*;
use buffers::{Buffer, INVALID_BUFFER, INVALID_VARIABLE, Part, Variable};
use descriptions::{BindingDesc, FunctionDesc, LibraryDesc, ParameterDesc, ShaderDesc, Strings};

pub fn create(bytes: &[u8]) -> Result<Ref> {
    let shader = hlslc_reflect::reflect_dxil(bytes).or(Err(HResult::INVALID_ARGUMENT))?;
    let mut strings = Strings::default();
    let has_members = |resource: &Resource| {
        matches!(
            resource.kind,
            ResourceKind::ConstantBuffer | ResourceKind::TextureBuffer | ResourceKind::StructuredBuffer
        )
    };
    let bindings = shader.resources.iter().map(|resource| Binding {
        name: resource.name.clone(),
        desc: BindingDesc::new(resource, &mut strings),
        buffer: has_members(resource).then(|| buffers::buffer(resource, &mut strings)),
    });
    let bindings: Vec<_> = bindings.collect();

    if shader.stage == Stage::Library {
        let function = |function: &hlslc_reflect::Function| {
            let scope = Scope::new(&bindings, &function.resources, &function.resources);
            let desc = Some(FunctionDesc::new(function, shader.version, scope.buffers.len(), &mut strings));
            Part { table: FUNCTION_TABLE.as_ptr(), desc, name: function.name.clone(), content: scope }
        };
        let functions = shader.functions.iter().map(function).collect();
        return Ok(Ref::new(Library { functions, _strings: strings }));
    }

    let all: Vec<_> = (0..bindings.len()).collect();
    // Constant buffers come first, then the writable views, then the others.
    let mut buffer_order = all.clone();
    buffer_order
        .sort_by_key(|&at| (shader.resources[at].kind != ResourceKind::ConstantBuffer, !shader.resources[at].writable));
    let scope = Scope::new(&bindings, &all, &buffer_order);
    let mut signature = |parameters: &[Parameter], is_input| {
        let describe = |parameter| ParameterDesc::new(parameter, is_input, shader.primitives.domain, &mut strings);
        parameters.iter().map(describe).collect()
    };
    let signatures = [
        signature(&shader.inputs, true),
        signature(&shader.outputs, false),
        // DXC reports these as outputs even where a domain shader reads them.
        signature(&shader.patch_constants, false),
    ];
    let desc = ShaderDesc::new(&shader, scope.buffers.len(), &mut strings);
    Ok(Ref::new(Single { shader, desc, scope, signatures, _strings: strings }))
}

#[derive(Clone)]
struct Binding {
    name: String,
    desc: BindingDesc,
    buffer: Option<Rc<Buffer>>,
}

/// The resources of a shader, or of one function of a library.
struct Scope {
    bindings: Vec<Binding>,
    buffers: Vec<Rc<Buffer>>,
}

impl Scope {
    fn new(all: &[Binding], binding_order: &[usize], buffer_order: &[usize]) -> Scope {
        let buffers = buffer_order.iter().filter_map(|&at| all[at].buffer.clone()).collect();
        Scope { bindings: binding_order.iter().map(|&at| all[at].clone()).collect(), buffers }
    }
}

/// The receiver of the methods that shaders and functions share.
trait HasScope {
    fn scope(&self) -> &Scope;
}

extern "system" fn buffer_by_index<T: HasScope>(this: T, index: u32) -> *const Buffer {
    this.scope().buffers.get(index as usize).map_or(INVALID_BUFFER, Rc::as_ptr)
}

extern "system" fn buffer_by_name<T: HasScope>(this: T, name: Text) -> *const Buffer {
    this.scope().buffers.iter().find(|buffer| name.get() == Some(&buffer.name)).map_or(INVALID_BUFFER, Rc::as_ptr)
}

extern "system" fn variable_by_name<T: HasScope>(this: T, name: Text) -> *const Variable {
    let mut variables = this.scope().buffers.iter().flat_map(|buffer| &buffer.content);
    variables.find(|variable| name.get() == Some(&variable.name)).unwrap_or(INVALID_VARIABLE)
}

extern "system" fn binding_by_index<T: HasScope>(this: T, index: u32, out: Out<BindingDesc>) -> HResult {
    guard(|| out.set(this.scope().bindings.get(index as usize).ok_or(HResult::INVALID_ARGUMENT)?.desc))
}

extern "system" fn binding_by_name<T: HasScope>(this: T, name: Text, out: Out<BindingDesc>) -> HResult {
    let binding = this.scope().bindings.iter().find(|binding| name.get() == Some(&binding.name));
    guard(|| out.set(binding.ok_or(HResult::NOT_FOUND)?.desc))
}

struct Single {
    shader: Shader,
    desc: ShaderDesc,
    scope: Scope,
    /// Inputs, outputs and patch constants.
    signatures: [Vec<ParameterDesc>; 3],
    _strings: Strings,
}

impl HasScope for This<Single> {
    fn scope(&self) -> &Scope {
        &self.scope
    }
}

class!(Single {
    [Guid::new(0x5a58797d_a72c_478d_8ba2_efc6b0efe88e)] => [
        shader_desc, buffer_by_index::<This<Single>>, buffer_by_name::<This<Single>>, binding_by_index::<This<Single>>,
        parameter::<0>, parameter::<1>, parameter::<2>, variable_by_name::<This<Single>>,
        binding_by_name::<This<Single>>, zero, zero, zero, zero, input_primitive, is_per_sample, zero, feature_level,
        thread_group_size, requirements,
    ],
});

extern "system" fn shader_desc(this: This<Single>, out: Out<ShaderDesc>) -> HResult {
    guard(|| out.set(this.desc))
}

extern "system" fn parameter<const LIST: usize>(this: This<Single>, index: u32, out: Out<ParameterDesc>) -> HResult {
    guard(|| out.set(*this.signatures[LIST].get(index as usize).ok_or(HResult::INVALID_ARGUMENT)?))
}

/// Counts of things that only shader model 5 has.
extern "system" fn zero(_: This<Single>) -> u32 {
    0
}

extern "system" fn input_primitive(this: This<Single>) -> u32 {
    this.shader.primitives.input
}

extern "system" fn is_per_sample(this: This<Single>) -> u32 {
    this.shader.inputs.iter().any(|input| input.per_sample && this.shader.stage == Stage::Pixel).into()
}

extern "system" fn feature_level(_: This<Single>, out: Out<u32>) -> HResult {
    const LEVEL_12_0: u32 = 0xc000;
    guard(|| out.set(LEVEL_12_0))
}

extern "system" fn thread_group_size(this: This<Single>, x: Out<u32>, y: Out<u32>, z: Out<u32>) -> u32 {
    let threads = this.shader.threads.unwrap_or_default();
    // Each is optional.
    _ = (x.set(threads[0]), y.set(threads[1]), z.set(threads[2]));
    threads.into_iter().fold(1, u32::wrapping_mul)
}

extern "system" fn requirements(this: This<Single>) -> u64 {
    this.shader.requirements
}

struct Library {
    functions: Vec<Function>,
    _strings: Strings,
}

class!(Library { [Guid::new(0x8e349d19_54db_4a56_9dc9_119d87bdb804)] => [library_desc, function_by_index], });

type Function = Part<FunctionDesc, Scope>;

impl HasScope for &Function {
    fn scope(&self) -> &Scope {
        &self.content
    }
}

const FUNCTION_TABLE: Table = table![
    buffers::desc::<FunctionDesc, Scope>,
    buffer_by_index::<&Function>,
    buffer_by_name::<&Function>,
    binding_by_index::<&Function>,
    variable_by_name::<&Function>,
    binding_by_name::<&Function>,
    function_parameter,
];

extern "system" fn library_desc(this: This<Library>, out: Out<LibraryDesc>) -> HResult {
    guard(|| out.set(LibraryDesc { creator: null(), flags: 0, functions: this.functions.len() as u32 }))
}

extern "system" fn function_by_index(this: This<Library>, index: u32) -> *const Function {
    const INVALID: &Function = &buffers::invalid(FUNCTION_TABLE, Scope { bindings: Vec::new(), buffers: Vec::new() });
    this.functions.get(index as usize).unwrap_or(INVALID)
}

/// As in DXC, parameters are not described.
extern "system" fn function_parameter(_: &Function, _index: u32) -> *const Part<(), ()> {
    const INVALID: &Part<(), ()> = &buffers::invalid(table![buffers::desc::<(), ()>], ());
    INVALID
}
