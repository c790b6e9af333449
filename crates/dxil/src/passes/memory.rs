//! Leaves only memory of the shapes that DXIL allows, and only scalar loads and stores outside libraries.
//!
//! A variable that only its own shader sees is cut into pieces, one for each member: a scalar, or a flat array of them.
//! One whose address is handed on stays whole, and takes its [ABI type](crate::abi).

use hlslc_ir::{
    AddressSpace, Args, BinaryOp, Builder, Context, Field, FuncId, Function, Global, Inst, Module, Op, Passing, Stage,
    Step, Type, TypeData, Value,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::op_lower::is_on_query;
use super::unused::remove_leftovers;
use crate::build::Build;
use crate::ops::DxOp;
use crate::pipeline::{Backend, defined_functions};

type Path = SmallVec<[Step; 4]>;

/// A local variable or parameter of a function, or a global.
type Key = (Option<FuncId>, Value);

fn key(func: FuncId, root: Value) -> Key {
    ((!root.is_const()).then_some(func), root)
}

#[derive(Default)]
struct Variable {
    is_whole: bool,
    /// Lanes count as elements of a piece, and not as pieces: they are indexed by a variable.
    has_indexed_lanes: bool,
    /// The address of each piece, by the members and lanes that lead to it; of the whole, by none.
    pieces: FxHashMap<SmallVec<[u32; 4]>, Value>,
}

pub fn legalize_memory(module: &mut Module, backend: &mut Backend) {
    let mut variables = FxHashMap::default();
    let functions = defined_functions(module);
    let uses_memory: Vec<bool> =
        functions.iter().map(|&id| survey(&module.cx, &module.functions[id], id, &mut variables)).collect();
    let has_queries = module.cx.types.all().any(|ty| module.cx.types[ty] == TypeData::RayQuery);
    for (id, uses_memory) in functions.into_iter().zip(uses_memory) {
        let (cx, func) = (&mut module.cx, &mut module.functions[id]);
        if has_queries {
            retype_queries(cx, func);
        }
        if uses_memory {
            let mut pass = Memory { variables: &mut variables, backend, function: id };
            Builder::rewrite(cx, func, |b, value| pass.visit(b, value));
            remove_leftovers(cx, func, |func, value| matches!(func[value].op, Op::Element(_) | Op::Alloca(_)));
        }
        for param in func.params.iter_mut().filter(|param| param.passing == Passing::Reference) {
            param.field.ty = backend.abi.of(cx, param.field.ty);
        }
    }
}

/// A ray query is stored as an `i32`, so a choice between two is one between numbers.
fn retype_queries(cx: &mut Context, func: &mut Function) {
    for inst in func.insts.iter_mut().filter(|inst| matches!(inst.op, Op::Phi | Op::Select)) {
        if cx.types[inst.ty] == TypeData::RayQuery {
            inst.ty = Type::I32;
            inst.args.iter_mut().filter(|arg| arg.is_const()).for_each(|arg| *arg = cx.undef(Type::I32));
        }
    }
}

/// Whether an instruction's first operand is a pointer that it only reads or writes through.
fn accesses_first_operand(op: Op) -> bool {
    match op {
        Op::Load | Op::Store | Op::Atomic(_) | Op::CompareExchange => true,
        Op::Intrinsic(intrinsic) => is_on_query(intrinsic),
        _ => false,
    }
}

fn hands_on_pointers(op: Op) -> bool {
    matches!(op, Op::External(_) | Op::Call(_) | Op::Intrinsic(_)) && !accesses_first_operand(op)
}

/// Says whether the function has anything to do with memory. Most have not.
fn survey(cx: &Context, func: &Function, id: FuncId, variables: &mut FxHashMap<Key, Variable>) -> bool {
    let mut uses_memory = false;
    for value in func.placed_insts() {
        let Inst { op, args, .. } = &func[value];
        uses_memory |= matches!(op, Op::Element(_) | Op::Alloca(_)) || accesses_first_operand(*op);
        if let Op::Element(container) = *op
            && !args[1].is_const()
            && !cx.types.is_aggregate(container)
        {
            variables.entry(key(id, func.root(value))).or_default().has_indexed_lanes = true;
        } else if hands_on_pointers(*op) {
            for &pointer in args.iter().filter(|&&arg| cx.types.is_pointer(func.type_of(cx, arg))) {
                variables.entry(key(id, func.root(pointer))).or_default().is_whole = true;
                uses_memory = true;
            }
        }
    }
    uses_memory
}

struct Memory<'a, 'b> {
    variables: &'a mut FxHashMap<Key, Variable>,
    backend: &'a mut Backend<'b>,
    function: FuncId,
}

/// A variable as it was declared.
#[derive(Clone, Copy)]
struct Root {
    address: Value,
    ty: Type,
    row_major: bool,
    space: AddressSpace,
    is_parameter: bool,
}

impl Root {
    fn of(b: &Builder, address: Value) -> Option<Root> {
        let root = |field: &Field, space, is_parameter| {
            Some(Root { address, ty: field.ty, row_major: field.row_major, space, is_parameter })
        };
        if let Some(global) = b.cx.as_global(address).map(|global| &b.cx.globals[global]) {
            return root(&global.field, global.space, global.space == AddressSpace::Input);
        }
        match b.func.inst(address)?.op {
            Op::Alloca(ty) => root(&Field::unnamed(ty), AddressSpace::Private, false),
            Op::Param(index) => {
                let param = &b.func.params[index as usize];
                root(&param.field, AddressSpace::Private, true).filter(|_| param.passing == Passing::Reference)
            }
            _ => None,
        }
    }
}

impl Memory<'_, '_> {
    fn visit(&mut self, b: &mut Builder, value: Value) -> Option<Value> {
        let (op, ty) = (b.func[value].op, b.func[value].ty);
        if hands_on_pointers(op) {
            for i in 0..b.func[value].args.len() {
                let arg = b.func[value].args[i];
                if b.cx.types.is_pointer(b.type_of(arg))
                    && let Some((root, path)) = locate(b, arg)
                {
                    b.func[value].args[i] = self.pointer(b, root, &path);
                }
            }
            return None;
        }
        let pointer = *b.func[value].args.first().filter(|_| accesses_first_operand(op))?;
        let (root, mut path) = locate(b, pointer)?;
        if b.cx.types.as_handle(pointee(b.cx, root, &path)).is_some() {
            let message = "a resource cannot pass between a library's functions, in a static variable or a parameter";
            self.backend.diagnostics.error(b.loc, message);
        }
        match op {
            Op::Load => Some(self.load(b, root, &mut path, ty)),
            Op::Store => Some(self.store(b, root, &mut path, b.func[value].args[1])),
            _ => {
                descend(b, root, &mut path, Type::I32);
                b.func[value].args[0] = self.pointer(b, root, &path);
                None
            }
        }
    }

    /// `None` where one access moves the whole of a `ty`: a scalar, or a vector in a library's whole variable.
    fn parts_to_access(&self, cx: &Context, root: Root, path: &[Step], ty: Type) -> Option<u32> {
        let is_whole = || self.variables.get(&key(self.function, root.address)).is_some_and(|it| it.is_whole);
        let is_one_access = cx.target.stage == Stage::Library
            && cx.types.lanes(ty) > 1
            && pointee(cx, root, path) == ty
            && path.last().is_none_or(|step| cx.types.is_aggregate(step.container))
            && (root.is_parameter || is_whole());
        cx.types.part_count(ty).filter(|_| !is_one_access)
    }

    fn load(&mut self, b: &mut Builder, root: Root, path: &mut Path, ty: Type) -> Value {
        let (depth, container) = (path.len(), descend(b, root, path, ty));
        let loaded = if let Some(count) = self.parts_to_access(b.cx, root, path, ty) {
            let mut parts = Args::new();
            for index in 0..count {
                path.push(Step { container, index: b.u32(index) });
                parts.push(self.load(b, root, path, b.cx.types.part(ty, index)));
                path.pop();
            }
            b.construct(ty, &parts)
        } else {
            let pointer = self.pointer(b, root, path);
            let scalar = b.cx.types.scalar(ty);
            let stored_type = b.cx.types.with_scalar(ty, stored_scalar(b.cx, scalar));
            let stored = b.load(stored_type, pointer);
            if scalar == Type::BOOL { b.is_nonzero(stored) } else { stored }
        };
        path.truncate(depth);
        loaded
    }

    fn store(&mut self, b: &mut Builder, root: Root, path: &mut Path, value: Value) -> Value {
        let ty = b.type_of(value);
        let (depth, container) = (path.len(), descend(b, root, path, ty));
        if let Some(count) = self.parts_to_access(b.cx, root, path, ty) {
            for index in 0..count {
                path.push(Step { container, index: b.u32(index) });
                let part = b.part(value, index);
                self.store(b, root, path, part);
                path.pop();
            }
        } else if !b.cx.is_undef(value) {
            let scalar = stored_scalar(b.cx, b.cx.types.scalar(ty));
            let (stored, pointer) = (b.resize(value, scalar), self.pointer(b, root, path));
            b.store(pointer, stored);
        }
        path.truncate(depth);
        value
    }

    fn pointer(&mut self, b: &mut Builder, root: Root, path: &[Step]) -> Value {
        let variable = self.variables.entry(key(self.function, root.address)).or_default();
        if variable.is_whole || root.is_parameter {
            let (abi, loc) = (self.backend.abi.of(b.cx, root.ty), b.loc);
            let whole = *variable.pieces.entry(SmallVec::new()).or_insert_with(|| match root.space {
                AddressSpace::Input => {
                    let block = std::mem::replace(&mut b.block, Function::ENTRY);
                    let payload = self.backend.declarations.call(b, DxOp::GetMeshPayload, abi, &[]);
                    b.block = block;
                    payload
                }
                _ if root.is_parameter => root.address,
                _ => new_variable(b, root, "", abi, |_, _| {
                    let message = "an initialised global as a payload or an argument is not supported; pass a copy";
                    self.backend.diagnostics.error(loc, message);
                    None
                }),
            });
            return pointer_into_whole(b, whole, abi, root.row_major, path);
        }
        // Group-shared vectors stay together, as they were declared, since that decides which banks they lie in.
        let lanes_are_elements = variable.has_indexed_lanes || root.space == AddressSpace::GroupShared;
        let is_element = |cx: &Context, step: &Step| match cx.types[step.container] {
            TypeData::Struct(_) => false,
            TypeData::Array(..) => true,
            TypeData::Vector(_, 5..) => true,
            _ => lanes_are_elements,
        };
        let (mut members, mut index, mut length) = (SmallVec::new(), b.u32(0), None);
        for step in path {
            if is_element(b.cx, step) {
                let count = b.cx.types.part_count(step.container).unwrap_or(1);
                let within = b.resize(step.index, Type::I32);
                index = b.scale_and_add(index, count, within);
                length = Some(length.unwrap_or(1u32).saturating_mul(count));
            } else {
                members.push(b.cx.as_u32(step.index).unwrap_or(0));
            }
        }
        let scalar = stored_scalar(b.cx, pointee(b.cx, root, path));
        let ty = length.map_or(scalar, |length| b.cx.types.array(scalar, length));
        let piece = *variable.pieces.entry(members).or_insert_with_key(|members| {
            let suffix: String = members.iter().map(|member| format!(".{member}")).collect();
            new_variable(b, root, &suffix, ty, |cx, initializer| {
                let mut scalars = Vec::new();
                collect_initial(cx, initializer, path, &is_element, &mut scalars);
                Some(if length.is_some() { cx.composite(ty, &scalars) } else { scalars[0] })
            })
        });
        if length.is_some() { b.element(ty, piece, index) } else { piece }
    }
}

fn locate(b: &Builder, pointer: Value) -> Option<(Root, Path)> {
    let address = b.func.address(pointer);
    Some((Root::of(b, address.root)?, address.path))
}

fn pointee(cx: &Context, root: Root, path: &[Step]) -> Type {
    path.last().map_or(root.ty, |step| step.part_type(cx))
}

/// In LLVM text an address is also that of the first part. Follows first parts down to the shape of `wanted`.
fn descend(b: &mut Builder, root: Root, path: &mut Path, wanted: Type) -> Type {
    loop {
        let container = pointee(b.cx, root, path);
        let types = &b.cx.types;
        let has_shape = std::mem::discriminant(&types[container]) == std::mem::discriminant(&types[wanted]);
        if has_shape || types.part_count(container).is_none_or(|count| count == 0) {
            return container;
        }
        path.push(Step { container, index: b.u32(0) });
    }
}

fn stored_scalar(cx: &Context, scalar: Type) -> Type {
    if scalar == Type::BOOL || cx.types[scalar] == TypeData::RayQuery { Type::I32 } else { scalar }
}

/// A variable of type `ty` where `root` is. `initial` makes its initialiser from one that is not all alike.
fn new_variable(
    b: &mut Builder,
    root: Root,
    suffix: &str,
    ty: Type,
    initial: impl FnOnce(&mut Context, Value) -> Option<Value>,
) -> Value {
    let Some(old) = b.cx.as_global(root.address).map(|global| b.cx.globals[global].clone()) else {
        return b.alloca(ty);
    };
    let initializer = match old.initializer {
        Some(value) if b.cx.is_zero(value) => Some(b.cx.zero(ty)),
        Some(value) if !b.cx.is_undef(value) => initial(b.cx, value),
        _ => None,
    };
    let field = Field { name: format!("{}{suffix}", old.field.name).into(), ..Field::unnamed(ty) };
    let initializer = initializer.or(Some(b.cx.undef(ty)));
    let global = b.cx.globals.push(Global { field, initializer, ..old });
    b.cx.global_address(global)
}

/// Appends the scalars of `constant` that belong to the piece that `path` leads into.
fn collect_initial(
    cx: &mut Context,
    constant: Value,
    path: &[Step],
    is_element: &dyn Fn(&Context, &Step) -> bool,
    scalars: &mut Vec<Value>,
) {
    let Some((step, rest)) = path.split_first() else {
        let is_bool = cx.constant(constant).is_some_and(|constant| constant.ty() == Type::BOOL);
        return scalars.push(if is_bool { cx.u32(cx.as_u32(constant).unwrap_or(0)) } else { constant });
    };
    let indices = match cx.as_u32(step.index) {
        Some(member) if !is_element(cx, step) => member..member + 1,
        _ => 0..cx.types.part_count(step.container).unwrap_or(0),
    };
    for index in indices {
        let part = cx.constant_part(constant, index).unwrap_or(constant);
        collect_initial(cx, part, rest, is_element, scalars);
    }
}

fn pointer_into_whole(b: &mut Builder, mut pointer: Value, mut ty: Type, mut row_major: bool, path: &[Step]) -> Value {
    let mut enter = |b: &mut Builder, index: Value| {
        pointer = b.element(ty, pointer, index);
        ty = b.cx.types.part(ty, b.cx.as_u32(index).unwrap_or(0));
    };
    let mut steps = path.iter();
    while let Some(&Step { container, index }) = steps.next() {
        let TypeData::Matrix { row, rows } = b.cx.types[container] else {
            if let Some((record, member)) = b.cx.types.as_struct(container).zip(b.cx.as_u32(index)) {
                row_major = record.fields[member as usize].row_major;
            }
            enter(b, index);
            continue;
        };
        // The type has the matrix's shape, whatever the order of the scalars in it.
        let (zero, columns) = (b.u32(0), b.cx.types.lanes(row));
        enter(b, zero);
        match steps.next().map(|step| step.index) {
            Some(column) if !row_major => {
                let position = b.scale_and_add(column, rows, index);
                for op in [BinaryOp::UDiv, BinaryOp::URem] {
                    let index = b.with_int(op, position, columns.into());
                    enter(b, index);
                }
            }
            column => std::iter::once(index).chain(column).for_each(|index| enter(b, index)),
        }
    }
    pointer
}
