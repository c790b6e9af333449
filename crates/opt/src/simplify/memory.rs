//! What a read sees. Each write makes a new state of memory, and a read looks back past those that cannot matter.

use cranelift_entity::EntityRef;
use hlslc_ir::{AddressSpace, Block, Context, Function, Intrinsic, Op, Type, TypeData, Value};

/// How many writes a read or a store looks back past.
const MAX_LOOK_BACK: usize = 32;

/// The state of what is never written.
const CONSTANT: u32 = 0;

#[derive(Clone, Copy)]
enum Change {
    /// The start of a loop, a meeting of different states, or a write that was given a pointer.
    Unknown,
    /// A write that cannot reach a local.
    Outside,
    Store {
        store: Value,
        pointer: Value,
        root: Value,
        value: Value,
    },
}

pub(super) enum Seen {
    Stored(Value),
    State(u32),
}

pub(super) struct Memory {
    /// By state: how it differs from the state before, and that state.
    states: Vec<(Change, u32)>,
    current: u32,
    /// The stores of later states lie in this block, and nothing has read them.
    unread_after: u32,
    /// By block.
    at_end: Vec<u32>,
    /// An overwritten store is left in its block as an alias.
    pub has_dropped_store: bool,
}

impl Memory {
    pub fn new(func: &Function) -> Self {
        let states = vec![(Change::Unknown, CONSTANT)];
        Memory {
            states,
            current: CONSTANT,
            unread_after: CONSTANT,
            at_end: vec![CONSTANT; func.blocks.len()],
            has_dropped_store: false,
        }
    }

    pub fn enter(&mut self, func: &Function, block: Block, is_header: bool) {
        let mut incoming = func[block].predecessors.iter().map(|from| self.at_end[from.index()]);
        match incoming.next() {
            Some(first) if !is_header && incoming.all(|state| state == first) => self.current = first,
            _ => self.change(Change::Unknown),
        }
        self.unread_after = self.states.len() as u32 - 1;
    }

    pub fn leave(&mut self, block: Block) {
        self.at_end[block.index()] = self.current;
    }

    fn change(&mut self, change: Change) {
        self.states.push((change, self.current));
        self.current = self.states.len() as u32 - 1;
    }

    /// The latest state whose change `matters`.
    fn look_back(&self, mut matters: impl FnMut(u32, Change) -> bool) -> (u32, Change) {
        let mut state = self.current;
        for _ in 0..MAX_LOOK_BACK {
            let (change, before) = self.states[state as usize];
            if matters(state, change) {
                break;
            }
            state = before;
        }
        (state, self.states[state as usize].0)
    }

    pub fn write(&mut self, cx: &mut Context, func: &mut Function, write: Value) {
        let Some([pointer, value]) = func.operands_of(write, Op::Store) else {
            let has_pointer = func[write].args.iter().any(|&arg| cx.types.is_pointer(func.type_of(cx, arg)));
            self.change(if has_pointer { Change::Unknown } else { Change::Outside });
            self.unread_after = self.current;
            return;
        };
        let root = func.root(pointer);
        let is_same = |change| matches!(change, Change::Store { pointer: other, .. } if other == pointer);
        let (state, earlier) = self.look_back(|state, change| state <= self.unread_after || is_same(change));
        if let Change::Store { store, value: old, .. } = earlier
            && state > self.unread_after
            && is_same(earlier)
            && func.type_of(cx, old) == func.type_of(cx, value)
            && place(cx, func, root).is_exact()
        {
            func.replace(store, cx.undef(Type::VOID));
            self.has_dropped_store = true;
        }
        self.change(Change::Store { store: write, pointer, root, value });
    }

    pub fn read(&mut self, cx: &Context, func: &Function, read: Value) -> Seen {
        let inst = &func[read];
        let source = inst.args.first().map(|&source| (source, &cx.types[func.type_of(cx, source)]));
        let pointer = match source {
            Some((_, TypeData::Handle(handle))) if !handle.is_writable() => return Seen::State(CONSTANT),
            Some((pointer, TypeData::Pointer(_))) if func.is_read_only(cx, pointer) => return Seen::State(CONSTANT),
            Some((pointer, _)) if inst.op == Op::Load => pointer,
            _ => {
                self.unread_after = self.states.len() as u32 - 1;
                return Seen::State(self.current);
            }
        };
        let root = func.root(pointer);
        let own = place(cx, func, root);
        let (state, change) = self.look_back(|_, change| match change {
            Change::Unknown => true,
            Change::Outside => own != Place::Local,
            Change::Store { pointer: other, root: same, .. } if same == root => paths_overlap(cx, func, pointer, other),
            Change::Store { root: other, .. } => own.may_overlap(place(cx, func, other)),
        });
        match change {
            Change::Store { pointer: same, value, .. }
                if same == pointer && own.is_exact() && func.type_of(cx, value) == inst.ty =>
            {
                Seen::Stored(value)
            }
            _ => {
                self.unread_after = self.unread_after.max(state);
                Seen::State(state)
            }
        }
    }

    /// For a convergent instruction: a `discard` changes the lanes, and a store may change a sampled resource.
    pub fn lanes_state(&self, cx: &Context, func: &Function, value: Value) -> u32 {
        let is_handle =
            |arg: &Value| cx.types.as_handle(func.type_of(cx, *arg)).is_some_and(|handle| !handle.is_writable());
        if func[value].args.first().is_some_and(is_handle) {
            return CONSTANT;
        }
        self.look_back(|_, change| !matches!(change, Change::Store { .. })).0
    }
}

/// What kind of memory the root of an address is.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Local,
    Global(AddressSpace),
    /// Two resources may be views of the same memory.
    Resource,
    Parameter,
    Unknown,
}

fn place(cx: &Context, func: &Function, root: Value) -> Place {
    match func.inst(root).map(|inst| inst.op) {
        None => cx.as_global(root).map_or(Place::Unknown, |global| Place::Global(cx.globals[global].space)),
        Some(Op::Alloca(_)) => Place::Local,
        Some(Op::Intrinsic(Intrinsic::ResourcePointer | Intrinsic::BasePointer)) => Place::Resource,
        Some(Op::Param(_)) => Place::Parameter,
        Some(_) => Place::Unknown,
    }
}

impl Place {
    /// Whether it gives back just what was stored. A resource converts texels, and drops what is out of bounds.
    fn is_exact(self) -> bool {
        matches!(self, Place::Local | Place::Parameter | Place::Global(_))
    }

    /// Of two different roots.
    fn may_overlap(self, other: Place) -> bool {
        use Place::*;
        match (self, other) {
            (Unknown, _) | (_, Unknown) => true,
            (Local, _) | (_, Local) => false,
            (Parameter, _) | (_, Parameter) | (Resource, Resource) => true,
            (Global(_), _) | (_, Global(_)) => false,
        }
    }
}

/// Of two pointers with one root.
fn paths_overlap(cx: &Context, func: &Function, a: Value, b: Value) -> bool {
    if a == b {
        return true;
    }
    let (a, b) = (func.address(a), func.address(b));
    let mut steps = a.path.iter().zip(&b.path).take_while(|(a, b)| a.container == b.container);
    !steps.any(|(a, b)| cx.as_bits(a.index).zip(cx.as_bits(b.index)).is_some_and(|(a, b)| a != b))
}
