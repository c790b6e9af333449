//! Constant buffers, their variables and their types.
//!
//! These interfaces count no references: the objects live as long as the reflection that owns them. A failed lookup gives
//! an invalid object, whose `GetDesc` fails, so that clients can chain calls.

use std::ffi::c_char;
use std::ptr::null;
use std::rc::Rc;

use hlslc_reflect::{Member, Resource, ResourceKind};

use super::descriptions::{BufferDesc, Strings, TypeDesc, VariableDesc};
use crate::com::*;

/// An object with no `IUnknown`. `desc` is `None` in the invalid one.
#[repr(C)]
pub struct Part<Desc, Content> {
    pub table: *const *const (),
    pub desc: Option<Desc>,
    pub name: String,
    pub content: Content,
}

pub extern "system" fn desc<Desc: Copy, Content>(this: &Part<Desc, Content>, out: Out<Desc>) -> HResult {
    guard(|| out.set(this.desc.ok_or(HResult::FAIL)?))
}

pub type Buffer = Part<BufferDesc, Vec<Variable>>;
pub type Variable = Part<VariableDesc, Placed>;
pub type Type = Part<TypeDesc, Members>;

/// A variable's type and buffer.
pub struct Placed(Type, *const Buffer);

/// With each one's name.
pub struct Members(Vec<(*const c_char, Type)>);

const BUFFER_TABLE: Table = table![desc::<BufferDesc, Vec<Variable>>, variable_by_index, variable_by_name];
const VARIABLE_TABLE: Table = table![desc::<VariableDesc, Placed>, type_of, buffer_of, interface_slot];
const TYPE_TABLE: Table = table![
    desc::<TypeDesc, Members>,
    member_by_index,
    member_by_name,
    member_name,
    is_related,
    no_type,
    no_type,
    interface_count,
    interface_by_index,
    is_related,
    is_related,
];

pub const fn invalid<Desc, Content>(table: Table, content: Content) -> Part<Desc, Content> {
    Part { table: table.as_ptr(), desc: None, name: String::new(), content }
}

const INVALID_TYPE: &Type = &invalid(TYPE_TABLE, Members(Vec::new()));
pub const INVALID_BUFFER: &Buffer = &invalid(BUFFER_TABLE, Vec::new());
pub const INVALID_VARIABLE: &Variable =
    &invalid(VARIABLE_TABLE, Placed(invalid(TYPE_TABLE, Members(Vec::new())), INVALID_BUFFER));

pub fn buffer(resource: &Resource, strings: &mut Strings) -> Rc<Buffer> {
    let is_structured = resource.kind == ResourceKind::StructuredBuffer;
    let name = resource.name.clone() + &"[0]".repeat(if is_structured { resource.dimensions } else { 0 });
    Rc::new_cyclic(|buffer| {
        let desc = Some(BufferDesc::new(resource, &name, strings));
        let variable = |member: &Member| {
            let mut ty = describe_type(member, strings);
            if let Some(desc) = &mut ty.desc {
                // The offset is the variable's. The content of `ConstantBuffer<T> name[n]` counts as an array of one.
                desc.offset = 0;
                desc.elements = if !is_structured && resource.dimensions > 0 { 1 } else { desc.elements };
            }
            let desc = Some(VariableDesc::new(member, resource, strings));
            Part {
                table: VARIABLE_TABLE.as_ptr(),
                desc,
                name: member.name.clone(),
                content: Placed(ty, buffer.as_ptr()),
            }
        };
        Part { table: BUFFER_TABLE.as_ptr(), desc, name, content: resource.members.iter().map(variable).collect() }
    })
}

fn describe_type(member: &Member, strings: &mut Strings) -> Type {
    let members =
        member.members.iter().map(|inner| (strings.keep(&inner.name), describe_type(inner, strings))).collect();
    let desc = Some(TypeDesc::new(member, strings));
    Part { table: TYPE_TABLE.as_ptr(), desc, name: member.name.clone(), content: Members(members) }
}

extern "system" fn variable_by_index(this: &Buffer, index: u32) -> &Variable {
    this.content.get(index as usize).unwrap_or(INVALID_VARIABLE)
}

extern "system" fn variable_by_name(this: &Buffer, name: Text) -> &Variable {
    this.content.iter().find(|variable| name.get() == Some(&variable.name)).unwrap_or(INVALID_VARIABLE)
}

extern "system" fn type_of(this: &Variable) -> &Type {
    &this.content.0
}

extern "system" fn buffer_of(this: &Variable) -> *const Buffer {
    this.content.1
}

extern "system" fn interface_slot(_: &Variable, _index: u32) -> u32 {
    u32::MAX
}

extern "system" fn member_by_index(this: &Type, index: u32) -> &Type {
    this.content.0.get(index as usize).map_or(INVALID_TYPE, |member| &member.1)
}

extern "system" fn member_by_name(this: &Type, name: Text) -> &Type {
    this.content.0.iter().map(|member| &member.1).find(|ty| name.get() == Some(&ty.name)).unwrap_or(INVALID_TYPE)
}

extern "system" fn member_name(this: &Type, index: u32) -> *const c_char {
    this.content.0.get(index as usize).map_or(null(), |member| member.0)
}

// The rest serve the classes and interfaces of shader model 5, which DXIL lacks.

extern "system" fn is_related(this: &Type, other: *const Type) -> HResult {
    if std::ptr::eq(this, other) { HResult::OK } else { HResult::FALSE }
}

extern "system" fn no_type(_: &Type) -> *const Type {
    null()
}

extern "system" fn interface_count(_: &Type) -> u32 {
    0
}

extern "system" fn interface_by_index(_: &Type, _index: u32) -> *const Type {
    null()
}
