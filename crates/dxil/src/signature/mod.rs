//! An entry point's inputs and outputs as DXIL describes them.

mod packing;
mod semantics;
pub mod view_id;

use hlslc_ir::{
    AddressSpace, Context, EntryPoint, GlobalId, Interpolation, Rate, StageVariable, SystemValue, Type, TypeData, Value,
};
use hlslc_source::{Diagnostic, Diagnostics, Loc};
use rustc_hash::FxHashMap;
pub use semantics::{Point, Role, Table};
use semantics::{Scalar, first_model, required_shape};

use crate::Packing;
use crate::component::{ComponentType, component_type};
use crate::ops::DxOp;

const LONGEST_SEMANTIC: usize = 64;

type Checked<T> = Result<T, Box<Diagnostic>>;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Location {
    pub row: u32,
    pub column: u32,
}

/// Numbered as DXIL numbers them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum InterpolationMode {
    Undefined,
    Constant,
    Linear,
    Centroid,
    NoPerspective,
    NoPerspectiveCentroid,
    Sample,
    NoPerspectiveSample,
}

#[derive(Clone, Debug)]
pub struct Element {
    pub name: Box<str>,
    pub loc: Loc,
    pub point: Point,
    pub role: Role,
    /// `None` where the role is arbitrary, whatever the name.
    pub system_value: Option<SystemValue>,
    /// One for each row.
    pub indices: Vec<u32>,
    pub columns: u32,
    pub component: ComponentType,
    /// The data has 16 bits, and not just at least 16.
    pub is_narrow: bool,
    pub interpolation: InterpolationMode,
    pub stream: u32,
    pub location: Option<Location>,
    /// The columns that the code reads or writes, and those where it does so with a variable row.
    pub used: u8,
    pub indexed: u8,
}

impl Element {
    pub fn rows(&self) -> u32 {
        self.indices.len() as u32
    }

    pub fn kind(&self) -> u8 {
        self.system_value.map_or(0, |value| value as u8)
    }

    pub fn column_mask(&self) -> u8 {
        (1 << self.columns) - 1
    }
}

/// The signature and the first three operands of an operation on an element: its number, a row and a column.
pub fn element_access(op: DxOp, operands: &[Value]) -> Option<(Table, [Value; 3])> {
    use DxOp::*;
    let table = match op {
        LoadInput | EvalSnapped | EvalSampleIndex | EvalCentroid | AttributeAtVertex => Table::Input,
        StoreOutput | StoreVertexOutput | LoadOutputControlPoint => Table::Output,
        StorePatchConstant | StorePrimitiveOutput | LoadPatchConstant => Table::Patch,
        _ => return None,
    };
    Some((table, *operands.first_chunk()?))
}

/// How the code reaches a stage variable.
#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub point: Point,
    pub role: Role,
    pub system_value: Option<SystemValue>,
    /// The variable's element. Render targets have one for each row, from this on.
    pub element: u32,
    /// The outermost index picks a vertex or a primitive.
    pub is_arrayed: bool,
    pub is_precise: bool,
}

#[derive(Clone, Default, Debug)]
pub struct Interface {
    /// By [`Table`].
    pub tables: [Vec<Element>; 3],
    pub variables: FxHashMap<GlobalId, Access>,
}

impl std::ops::Index<Table> for Interface {
    type Output = [Element];

    fn index(&self, table: Table) -> &[Element] {
        &self.tables[table as usize]
    }
}

impl Interface {
    pub fn new(cx: &Context, entry: &EntryPoint, packing: Packing, diagnostics: &mut Diagnostics) -> Interface {
        let mut interface = Interface::default();
        let errors = diagnostics.error_count();
        for (position, variable) in entry.variables.iter().enumerate() {
            let added = check_unique(cx, entry, position).and_then(|()| interface.add(cx, entry, variable));
            added.unwrap_or_else(|problem| diagnostics.report(*problem));
        }
        if diagnostics.error_count() > errors {
            return interface;
        }
        for table in &mut interface.tables {
            packing::pack(table, packing);
            if let Some(element) = table.iter().find(|it| it.role.has_register() && it.location.is_none()) {
                let limit = match element.role {
                    Role::ClipCull => "clip and cull distances share two registers of four components".into(),
                    _ => format!("a signature has {} registers of four components", packing::ROWS),
                };
                let message = format!("there is no room for `{}` in the signature", element.name);
                diagnostics.report(Diagnostic::error(element.loc, message).help(limit));
            }
        }
        interface
    }

    pub fn find(&self, table: Table, value: SystemValue) -> Option<&Element> {
        self[table].iter().find(|element| element.system_value == Some(value))
    }

    pub fn has(&self, table: Table, value: SystemValue) -> bool {
        self.find(table, value).is_some()
    }

    /// One more than the last scalar in use, counting four to a register.
    pub fn scalar_count(&self, table: Table, stream: u32) -> u32 {
        let end = |it: &Element| it.location.map(|at| (at.row + it.rows() - 1) * 4 + at.column + it.columns);
        self[table].iter().filter(|element| element.stream == stream).filter_map(end).max().unwrap_or(0)
    }

    pub fn register_count(&self, table: Table, stream: u32) -> u32 {
        self.scalar_count(table, stream).div_ceil(4)
    }

    fn add(&mut self, cx: &Context, entry: &EntryPoint, variable: &StageVariable) -> Checked<()> {
        let global = &cx.globals[variable.global];
        let point = Point::new(entry.stage, global.space, variable.rate);
        let role = role_of(cx, entry, variable, point)?;
        let system_value = variable.system_value.filter(|_| role != Role::Arbitrary);
        let table = &mut self.tables[point.table() as usize];
        let is_arrayed = matches!(variable.rate, Rate::Vertex | Rate::Primitive);
        let access =
            Access { point, role, system_value, element: table.len() as u32, is_arrayed, is_precise: variable.precise };
        self.variables.insert(variable.global, access);
        if role == Role::Operation {
            return Ok(());
        }
        let ty = cx.types.without_arrays(global.field.ty);
        let columns = match cx.types[ty] {
            TypeData::Matrix { row, .. } if global.field.row_major => cx.types.lanes(row),
            TypeData::Matrix { rows, .. } => rows,
            _ => cx.types.lanes(ty),
        };
        let scalar = cx.types.scalar(ty);
        let component = match component_type(scalar, global.field.component) {
            ComponentType::I1 if system_value == Some(SystemValue::IsFrontFace) => ComponentType::U32,
            component => component,
        };
        let element = Element {
            name: system_value.map_or(variable.semantic.clone(), |value| value.name().into()),
            loc: variable.loc,
            point,
            role,
            system_value,
            indices: variable.indices.clone(),
            columns,
            component,
            is_narrow: cx.types.bits(scalar) == 16 && cx.target.native_16bit,
            interpolation: interpolation_of(variable, point, system_value, component)?,
            stream: variable.stream,
            location: None,
            used: 0,
            indexed: 0,
        };
        check_type(cx, &element, scalar)?;
        match role {
            Role::Target => {
                table.extend(element.indices.iter().map(|&i| Element { indices: vec![i], ..element.clone() }))
            }
            _ => table.push(element),
        }
        Ok(())
    }
}

fn error<T>(loc: Loc, message: String) -> Checked<T> {
    Err(Box::new(Diagnostic::error(loc, message)))
}

/// For what is only wrong in this entry point: the same struct may serve another.
fn at_entry(entry: &EntryPoint, variable: &StageVariable, message: String) -> Box<Diagnostic> {
    Box::new(Diagnostic::error(entry.loc, message).label(variable.loc, "declared here"))
}

fn role_of(cx: &Context, entry: &EntryPoint, variable: &StageVariable, point: Point) -> Checked<Role> {
    let (name, loc) = (&variable.semantic, variable.loc);
    let direction = if cx.globals[variable.global].space == AddressSpace::Input { "input" } else { "output" };
    let misfit = |message| Err(at_entry(entry, variable, message));
    if name.is_empty() {
        return misfit(format!("an {direction} of `{}` has no semantic", entry.name));
    }
    if name.len() > LONGEST_SEMANTIC {
        return error(loc, format!("a semantic may have at most {LONGEST_SEMANTIC} characters"));
    }
    if variable.system_value.is_none() && name.get(..3).is_some_and(|start| start.eq_ignore_ascii_case("SV_")) {
        return error(loc, format!("`{name}` is not a system value, and only those may start with `SV_`"));
    }
    if let Some(model) = variable.system_value.map(first_model).filter(|&model| model > cx.target.model) {
        return misfit(format!("`{name}` needs shader model {model} or later"));
    }
    let stage = crate::validate::describe(entry.stage);
    match point.role(variable.system_value) {
        Some(role) => Ok(role),
        None => misfit(format!("semantic `{name}` is not valid for this {direction} of {stage}")),
    }
}

/// Compares one variable with those before it.
fn check_unique(cx: &Context, entry: &EntryPoint, position: usize) -> Checked<()> {
    use SystemValue::{Coverage, Depth, DepthGreaterEqual, DepthLessEqual, InnerCoverage};
    const EXCLUSIVE: [&[SystemValue]; 2] = [&[Depth, DepthLessEqual, DepthGreaterEqual], &[Coverage, InnerCoverage]];
    let place = |it: &StageVariable| (Point::new(entry.stage, cx.globals[it.global].space, it.rate), it.stream);
    let variable = &entry.variables[position];
    let name = &variable.semantic;
    for earlier in
        entry.variables[..position].iter().filter(|earlier| !name.is_empty() && place(earlier) == place(variable))
    {
        let has_both = |set: &&[SystemValue]| {
            [earlier, variable].iter().all(|it| it.system_value.is_some_and(|value| set.contains(&value)))
        };
        let message = if earlier.semantic.eq_ignore_ascii_case(name) {
            let Some(index) = variable.indices.iter().find(|index| earlier.indices.contains(index)) else { continue };
            format!("semantic `{name}{index}` is used twice")
        } else if EXCLUSIVE.iter().any(has_both) {
            format!("`{name}` and `{}` cannot be used together", earlier.semantic)
        } else {
            continue;
        };
        return Err(Box::new(at_entry(entry, variable, message).label(earlier.loc, "first used here")));
    }
    Ok(())
}

fn interpolation_of(
    variable: &StageVariable,
    point: Point,
    system_value: Option<SystemValue>,
    component: ComponentType,
) -> Checked<InterpolationMode> {
    use InterpolationMode::*;
    let (written, name) = (variable.interpolation, &variable.semantic);
    if !point.is_interpolated() {
        return Ok(Undefined);
    }
    let is_float = component >= ComponentType::F16;
    let must_be_flat = !is_float || point == Point::MeshPrimitiveOut;
    // As in DXC, `snorm` and `unorm` are flat unless something else is written.
    let is_flat_by_default = must_be_flat || component >= ComponentType::SNormF16;
    if written.contains(Interpolation::FLAT) || is_flat_by_default && written.is_empty() {
        if system_value == Some(SystemValue::Barycentrics) {
            return error(variable.loc, format!("`{name}` cannot be `nointerpolation`"));
        }
        return Ok(Constant);
    }
    if must_be_flat {
        let kind = if is_float { "belongs to a primitive" } else { "is an integer" };
        return error(variable.loc, format!("`{name}` {kind}, so it can only be `nointerpolation`"));
    }
    let is_screen_space =
        written.contains(Interpolation::NO_PERSPECTIVE) || system_value == Some(SystemValue::Position);
    let modes = match written {
        _ if written.contains(Interpolation::SAMPLE) => [Sample, NoPerspectiveSample],
        _ if written.contains(Interpolation::CENTROID) => [Centroid, NoPerspectiveCentroid],
        _ => [Linear, NoPerspective],
    };
    Ok(modes[usize::from(is_screen_space)])
}

fn check_type(cx: &Context, element: &Element, scalar: Type) -> Checked<()> {
    use ComponentType::{I1, I32, U16, U32};
    let (name, loc) = (&element.name, element.loc);
    if !matches!(cx.types.bits(scalar), 1..=32) || element.columns > 4 || element.indices.is_empty() {
        return error(loc, format!("`{name}` must be made of scalars of at most 32 bits, at most four to a vector"));
    }
    let Some(shape) = element.system_value.map(required_shape) else { return Ok(()) };
    let has_scalar = match shape.scalar {
        Scalar::Any => true,
        Scalar::Float => cx.types.is_float(scalar),
        Scalar::Unsigned => matches!(element.component, U16 | U32),
        Scalar::Integer => matches!(element.component, I32 | U32),
        Scalar::Bool => element.component == I1,
    };
    if !has_scalar
        || shape.columns.is_some_and(|count| count != element.columns)
        || element.rows() > 1 && !shape.is_array
    {
        return error(loc, format!("`{name}` must be {}", shape.name));
    }
    let index = element.indices[if element.role == Role::Target { element.indices.len() - 1 } else { 0 }];
    if index > shape.last_index {
        return error(loc, format!("`{name}` has index {index}, but the highest is {}", shape.last_index));
    }
    Ok(())
}
