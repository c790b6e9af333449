//! From what LLVM's optimiser leaves, or Clang's `-O0`, to the IR's forms.
//!
//! A function arrives as a draft. Its addresses are byte offsets ([`byte_offset`]), and may pass through memory, phis
//! and selects. Its accesses may have any type, and its bindings may not yet be constants.

mod access;
mod bindings;
mod convergence;
mod merges;
mod paths;
mod promote;

use hlslc_ir::{Args, Block, Builder, Context, Dominators, Function, GlobalId, Op, ResourceId, Type, TypeData, Value};
use rustc_hash::FxHashMap;

use crate::shapes::{ShapeId, Shapes};
use crate::{Result, error_with_help};
pub use bindings::finish_resources;

/// What LLVM's text says of the module's memory.
#[derive(Default)]
pub struct Memory {
    pub shapes: Shapes,
    pub globals: FxHashMap<GlobalId, ShapeId>,
    /// What a handle of each type gives a pointer to.
    pub elements: FxHashMap<Type, ShapeId>,
    pub image_formats: FxHashMap<Type, &'static str>,
    /// The global that holds each string.
    pub string_globals: FxHashMap<Value, Box<str>>,
    bindings: FxHashMap<(bindings::Binding, Type), ResourceId>,
    counters: FxHashMap<ResourceId, bindings::Binding>,
}

/// What an instruction of a draft means, beyond its operation.
#[derive(Clone, Copy, PartialEq)]
pub enum Raw {
    /// A variable, load, store or atomic of this shape.
    Typed(ShapeId),
    /// A store whose second operand is the address of this many bytes.
    Copy(u32),
    /// A store of one byte to this many.
    Fill(u32),
    /// A handle, with LLVM's operands.
    Binding { is_implicit: bool },
    /// The handle of a buffer's counter: the buffer, then two numbers.
    Counter { is_implicit: bool },
}

pub struct LoopToken {
    pub header: Block,
    pub parent: Option<usize>,
}

#[derive(Default)]
pub struct Draft {
    pub raw: FxHashMap<Value, Raw>,
    pub loop_tokens: Vec<LoopToken>,
    /// Blocks with a convergent operation, and the token of the loop that it belongs to.
    pub convergent_blocks: Vec<(Block, usize)>,
}

pub fn legalize(
    cx: &mut Context,
    func: &mut Function,
    mut draft: Draft,
    memory: &mut Memory,
    separates_resources: bool,
) -> Result<()> {
    let dominators = Dominators::new(func);
    if let Some((from, _)) = dominators.irreducible_edge(func) {
        let message = "irreducible control flow: this branch is part of a loop with two entries";
        return error_with_help(func[from].loc, message, "LLVM's `fix-irreducible` pass gives each loop one header");
    }
    convergence::extend_loops(cx, func, &draft, &dominators);
    promote::promote_variables(cx, func, &draft)?;
    bindings::bind_resources(cx, func, &draft, memory)?;
    merges::split_merged_pointers(cx, func, &mut draft, separates_resources)?;
    access::type_accesses(cx, func, &draft, memory)
}

/// `pointer + index * stride`. A `bound` other than 0 promises that the index is below it.
pub fn byte_offset(b: &mut Builder, pointer: Value, index: Value, stride: u32, bound: u32) -> Value {
    let unit = b.cx.types.array(Type::I8, stride);
    let ty = b.cx.types.array(unit, bound);
    b.append(Op::Offset(ty), b.type_of(pointer), &[pointer, index])
}

/// The stride and the bound of a [`byte_offset`].
fn offset_unit(cx: &Context, ty: Type) -> (u32, u32) {
    let TypeData::Array(unit, bound) = cx.types[ty] else { return (0, 0) };
    (cx.types.part_count(unit).unwrap_or(0), bound)
}

/// Makes one `Construct` of each chain of `Insert`s that fills an undefined composite in order.
pub fn join_inserts(cx: &Context, func: &mut Function) {
    let mut uses = vec![0u32; func.insts.len()];
    let terminator_operands = func.blocks.values().filter_map(|block| block.terminator.operand());
    for used in func.placed_insts().flat_map(|value| func[value].args.clone()).chain(terminator_operands) {
        if !used.is_const() {
            uses[used.index()] += 1;
        }
    }
    let mut is_absorbed = vec![false; func.insts.len()];
    for last in func.placed_insts().collect::<Vec<_>>() {
        let (mut chain, mut link) = (Args::new(), last);
        let count = cx.types.part_count(func[last].ty).unwrap_or(0) as usize;
        while let Some([rest, _, index]) = func.operands_of(link, Op::Insert)
            && cx.as_u32(index).is_some_and(|index| index as usize + chain.len() + 1 == count)
            && (link == last || uses[link.index()] == 1)
        {
            chain.push(link);
            link = rest;
        }
        if count > 0 && chain.len() == count && cx.is_undef(link) {
            chain[1..].iter().for_each(|link| is_absorbed[link.index()] = true);
            (func[last].op, func[last].args) =
                (Op::Construct, chain.iter().rev().map(|&link| func[link].args[1]).collect());
        }
    }
    func.blocks.values_mut().for_each(|block| block.insts.retain(|value| !is_absorbed[value.index()]));
}
