//! Arrays of structs as structs of arrays: one variable for each member that is no struct.
//! Both passes need aggregates split first, so that every access is to one member.

use hlslc_ir::{Builder, Context, Function, Module, Op, Step, Type, TypeData, Types, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Moves every access from a stage parameter to its `members`.
pub(crate) fn use_stage_members(module: &mut Module) {
    if module.cx.globals.values().all(|global| global.members.is_empty()) {
        return;
    }
    for func in module.functions.values_mut() {
        let is_split = |cx: &Context, root| cx.as_global(root).is_some_and(|id| !cx.globals[id].members.is_empty());
        move_accesses(&mut module.cx, func, is_split, |b, root, member| {
            let member = b.cx.globals[b.cx.as_global(root)?].members[member.number];
            Some((b.cx.global_address(member), b.cx.globals[member].field.ty))
        });
    }
}

/// Splits the local arrays of structs that are only loaded and stored, so that unread members can go.
pub(crate) fn split_struct_arrays(cx: &mut Context, func: &mut Function) {
    let holds_structs =
        |ty| cx.types.as_struct(ty).is_none() && cx.types.as_struct(cx.types.without_arrays(ty)).is_some();
    let mut arrays = func[Function::ENTRY].insts.clone();
    arrays.retain(|&value| matches!(func[value].op, Op::Alloca(ty) if holds_structs(ty)));
    if arrays.is_empty() {
        return;
    }
    let mut is_split = vec![false; func.insts.len()];
    arrays.iter().for_each(|array| is_split[array.index()] = true);
    for inst in func.placed_insts().map(|value| &func[value]) {
        let accessed = usize::from(matches!(inst.op, Op::Load | Op::Store | Op::Element(_)));
        for root in inst.args[accessed..].iter().map(|&arg| func.root(arg)).filter(|root| !root.is_const()) {
            is_split[root.index()] = false;
        }
    }
    let mut locals = FxHashMap::default();
    let is_split = |_: &Context, root: Value| !root.is_const() && is_split.get(root.index()) == Some(&true);
    move_accesses(cx, func, is_split, |b, root, member| {
        Some(*locals.entry((root, member.number)).or_insert_with(|| {
            let lengths = member.outer_lengths.iter().rev();
            let ty = lengths.fold(member.ty, |element, &length| b.cx.types.array(element, length));
            let local = b.func.add_inst(hlslc_ir::Inst { op: Op::Alloca(ty), ..b.func[root].clone() });
            (local, ty)
        }))
    });
    let mut locals: Vec<Value> = locals.into_values().map(|(local, _)| local).collect();
    locals.sort_unstable();
    func[Function::ENTRY].insts.splice(..0, locals);
}

/// By struct: the number of the first member in each field.
type FirstNumbers = FxHashMap<Type, Vec<usize>>;

/// Where a path through structs leads.
struct Member {
    /// Depth first.
    number: usize,
    ty: Type,
    /// Of the arrays around the structs.
    outer_lengths: SmallVec<[u32; 4]>,
    /// The path, less its steps into structs.
    indices: SmallVec<[Value; 4]>,
}

impl Member {
    /// `None` while the path has not left the structs behind.
    fn at(cx: &Context, numbers: &mut FirstNumbers, path: &[Step]) -> Option<Member> {
        let last = path.iter().rposition(|step| cx.types.as_struct(step.container).is_some())?;
        let mut member = Member { number: 0, ty: Type::VOID, outer_lengths: SmallVec::new(), indices: SmallVec::new() };
        for (position, step) in path.iter().enumerate() {
            if let TypeData::Struct(record) = &cx.types[step.container] {
                let numbers = numbers.entry(step.container).or_insert_with(|| {
                    let counts = record.fields.iter().map(|field| member_count(&cx.types, field.ty));
                    counts.scan(0, |next, count| Some(std::mem::replace(next, *next + count))).collect()
                });
                let field = cx.as_u32(step.index)? as usize;
                member.number += numbers[field];
                member.ty = record.fields[field].ty;
            } else {
                member.outer_lengths.extend(cx.types.part_count(step.container).filter(|_| position < last));
                member.indices.push(step.index);
            }
        }
        cx.types.as_struct(cx.types.without_arrays(member.ty)).is_none().then_some(member)
    }
}

fn member_count(types: &Types, ty: Type) -> usize {
    let record = types.as_struct(types.without_arrays(ty));
    record.map_or(1, |record| record.fields.iter().map(|field| member_count(types, field.ty)).sum())
}

/// `variable` gives the address and type of the variable for a member of a root. The old pointers are removed.
fn move_accesses(
    cx: &mut Context,
    func: &mut Function,
    is_split: impl Fn(&Context, Value) -> bool,
    mut variable: impl FnMut(&mut Builder, Value, &Member) -> Option<(Value, Type)>,
) {
    let (mut stale, mut numbers) = (Vec::new(), FirstNumbers::default());
    Builder::rewrite(cx, func, |b, value| {
        if is_split(b.cx, b.func.root(value)) {
            stale.push(value);
            return None;
        }
        for position in 0..b.func[value].args.len() {
            let pointer = b.func[value].args[position];
            if is_split(b.cx, b.func.root(pointer)) {
                let address = b.func.address(pointer);
                let member = Member::at(b.cx, &mut numbers, &address.path)?;
                let (mut pointer, mut ty) = variable(b, address.root, &member)?;
                for &index in &member.indices {
                    pointer = b.element(ty, pointer, index);
                    // LLVM input can give a member a type without parts, which the verifier then reports.
                    if b.cx.types.part_count(ty).is_some_and(|count| count > 0) {
                        ty = b.cx.types.part(ty, 0);
                    }
                }
                b.func[value].args[position] = pointer;
            }
        }
        None
    });
    crate::dead_code::remove_unused(func, stale);
}
