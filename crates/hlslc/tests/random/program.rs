//! Random compute shaders whose results the language defines: every variable is initialised, every index is in
//! range, every loop ends, and a thread touches only its own part of shared memory.

use crate::types::Type;

pub const THREADS: u32 = 4;

/// Roughly how many statements a function may run, or be unrolled to.
const BUDGET: u32 = 400;

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    storage: Storage,
}

#[derive(Clone, Copy, PartialEq)]
enum Storage {
    Local,
    Global,
    ReadOnly,
}

#[derive(Clone)]
struct Function {
    result: Type,
    /// Each with `in`, `inout` or `out`.
    params: Vec<(&'static str, Type)>,
    cost: u32,
}

/// Where a statement stands.
#[derive(Clone, Copy, Default)]
struct Nest {
    depth: u32,
    /// How often it may run in one call.
    repeats: u32,
    can_break: bool,
    can_continue: bool,
}

#[derive(Default)]
pub struct Generator {
    random: fastrand::Rng,
    pub has_waves: bool,
    pub scope: Vec<Variable>,
    text: String,
    indent: usize,
    names: u32,
    structs: Vec<Type>,
    functions: Vec<Function>,
    /// Of the function being written, like `cost`.
    result: Option<Type>,
    cost: u32,
}

/// Which lanes meet at a wave operation is up to the driver, so only an interpreter can run such a program.
pub fn uses_waves(seed: u64) -> bool {
    seed % 4 == 3
}

pub fn generate(seed: u64) -> String {
    let mut generator =
        Generator { random: fastrand::Rng::with_seed(seed), has_waves: uses_waves(seed), ..Generator::default() };
    generator.program();
    generator.text
}

impl Generator {
    pub fn below(&mut self, bound: u32) -> u32 {
        self.random.u32(..bound)
    }

    pub fn one_in(&mut self, chances: u32) -> bool {
        self.below(chances) == 0
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u32) as usize].clone()
    }

    fn line(&mut self, line: impl AsRef<str>) {
        let line = line.as_ref();
        self.indent -= usize::from(line.starts_with('}'));
        self.text += &format!("{}{line}\n", "  ".repeat(self.indent));
        self.indent += usize::from(line.ends_with('{'));
    }

    fn name(&mut self, prefix: char) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn add_variable(&mut self, name: &str, ty: &Type, storage: Storage) {
        self.scope.push(Variable { name: name.to_owned(), ty: ty.clone(), storage });
    }

    fn random_type(&mut self, allows_array: bool) -> Type {
        loop {
            let ty = match self.below(12) {
                0 => Type::Bool,
                1..=3 => Type::Vector(2 + self.below(3)),
                4 => Type::Matrix(2 + self.below(2), 2 + self.below(2)),
                5 | 6 if allows_array => Type::Array(Box::new(self.random_type(true)), 1 + self.below(4)),
                7 | 8 if !self.structs.is_empty() => self.pick(&self.structs.clone()),
                _ => Type::Uint,
            };
            if ty.scalars("").len() <= 16 {
                return ty;
            }
        }
    }

    fn program(&mut self) {
        self.line("StructuredBuffer<uint> In : register(t0);");
        self.line("RWStructuredBuffer<uint> Out : register(u1);");
        self.line("RWByteAddressBuffer Raw : register(u2);");
        self.line("static const uint table[5] = { 7, 1, 4000000000, 0, 93 };");
        self.line("static uint lane, digest, tally;");
        self.line(format!("groupshared uint posted[{THREADS}];"));
        self.line("uint note(uint value) { tally += value | 1u; return value; }");
        self.line("void put(RWStructuredBuffer<uint> to, uint value) { to[4 + lane] ^= value; }");
        self.line("void keep(uint value) { digest = digest * 31u + value; }");
        self.add_variable("lane", &Type::Uint, Storage::ReadOnly);
        for number in 0..self.below(3) as usize {
            let members: Vec<_> = (0..1 + self.below(3)).map(|_| self.random_type(true)).collect();
            let declarations = members.iter().enumerate().map(|(index, ty)| ty.declare(&format!("m{index}")) + "; ");
            let ty = Type::Struct(number, members.clone());
            let scalars = ty.scalars("this");
            let (read, written) = (self.pick(&scalars), self.pick(&scalars));
            let method = format!("uint swap(uint value) {{ uint old = {read}; {written} = value; return old; }}");
            self.line(format!("struct S{number} {{ {}{method} }};", declarations.collect::<String>()));
            self.structs.push(ty);
        }
        for _ in 0..self.below(3) {
            let (name, ty) = (self.name('g'), self.random_type(true));
            let values: Vec<_> = ty.scalars("").iter().map(|_| self.literal()).collect();
            self.line(format!("static {} = {{ {} }};", ty.declare(&name), values.join(", ")));
            self.add_variable(&name, &ty, Storage::Global);
        }
        let shared = self.random_type(true);
        self.line(format!("groupshared {};", shared.declare(&format!("memory[{THREADS}]"))));
        self.add_variable("memory[lane]", &shared, Storage::Global);
        self.add_variable(&format!("Out[{THREADS} + lane]"), &Type::Uint, Storage::Global);
        (0..self.below(4)).for_each(|_| self.function());

        self.line(format!("[numthreads({THREADS}, 1, 1)] void main(uint index : SV_GroupIndex) {{"));
        self.line("lane = index;");
        shared.scalars("memory[lane]").iter().for_each(|scalar| self.line(format!("{scalar} = In[lane + 4];")));
        self.line("uint seed = In[lane];");
        self.add_variable("seed", &Type::Uint, Storage::Local);
        (self.result, self.cost) = (None, 0);
        for _ in 0..4 + self.below(8) {
            self.statement(Nest { repeats: 1, ..Nest::default() });
            if self.one_in(12) {
                self.exchange();
            }
        }
        self.keep_from(0);
        self.line("Out[lane] = digest + tally;");
        self.line("}");
    }

    /// Each thread reads what its neighbour posts.
    fn exchange(&mut self) {
        const BARRIER: &str = "GroupMemoryBarrierWithGroupSync();";
        let value = self.expression(&Type::Uint, 1);
        self.line(format!("posted[lane] = {value}; {BARRIER} keep(posted[lane ^ 1u]); {BARRIER}"));
    }

    /// Makes most of the newest variables count. The others are dead code.
    fn keep_from(&mut self, first: usize) {
        for position in first..self.scope.len() {
            let mut scalars = self.scope[position].ty.scalars(&self.scope[position].name);
            scalars.retain(|_| !self.one_in(4));
            self.line(scalars.iter().map(|scalar| format!("keep({scalar}); ")).collect::<String>());
        }
    }

    fn function(&mut self) {
        let (outer, result) = (self.scope.len(), self.random_type(false));
        let params: Vec<_> =
            (0..self.below(4)).map(|_| (self.pick(&["in", "in", "inout", "out"]), self.random_type(true))).collect();
        let names: Vec<_> = params.iter().map(|_| self.name('p')).collect();
        let list: Vec<_> =
            params.iter().zip(&names).map(|((mode, ty), name)| format!("{mode} {}", ty.declare(name))).collect();
        self.line(format!("{result} f{}({}) {{", self.functions.len(), list.join(", ")));
        for ((mode, ty), name) in params.iter().zip(&names) {
            for scalar in ty.scalars(name).iter().filter(|_| *mode == "out") {
                let value = self.expression(&Type::Uint, 0);
                self.line(format!("{scalar} = {value};"));
            }
            self.add_variable(name, ty, Storage::Local);
        }
        (self.result, self.cost) = (Some(result.clone()), 0);
        (0..1 + self.below(5)).for_each(|_| self.statement(Nest { repeats: 1, depth: 1, ..Nest::default() }));
        let value = self.expression(&result, 2);
        self.line(format!("return {value};"));
        self.line("}");
        self.scope.truncate(outer);
        self.functions.push(Function { result, params, cost: self.cost });
    }

    /// `opening` ends in a brace, and `closing` starts with one.
    fn block(&mut self, opening: &str, nest: Nest, closing: &str) {
        let outer = self.scope.len();
        let nest = Nest { depth: nest.depth + 1, ..nest };
        self.line(opening);
        (0..self.below(4)).for_each(|_| self.statement(nest));
        self.keep_from(outer);
        if !opening.starts_with("for") && self.one_in(3) {
            self.jump(nest);
        }
        self.scope.truncate(outer);
        self.line(closing);
    }

    fn jump(&mut self, nest: Nest) {
        match (self.below(3), self.result.clone()) {
            (0, _) if nest.can_break => self.line("break;"),
            (1, _) if nest.can_continue => self.line("continue;"),
            (2, Some(result)) => {
                let value = self.expression(&result, 1);
                self.line(format!("return {value};"));
            }
            _ => {}
        }
    }

    fn statement(&mut self, nest: Nest) {
        self.cost += nest.repeats;
        match self.below(if nest.depth < 4 && self.cost < BUDGET { 19 } else { 10 }) {
            0..=2 => self.declaration(),
            3..=6 => self.assignment(),
            7 | 8 => {
                let effect = self.effect();
                self.line(effect);
            }
            9 => self.update(),
            10..=12 => self.branch(nest),
            13 | 14 => self.repeat(nest),
            15 if self.one_in(3) => self.count_through_zero(),
            15 => self.count_from_base(nest),
            16 => self.switch(nest),
            17 if self.one_in(2) => self.outlive_copy(nest),
            _ => self.call(nest),
        }
    }

    fn declaration(&mut self) {
        let ty = self.random_type(true);
        self.declare(&ty);
    }

    fn declare(&mut self, ty: &Type) -> String {
        let is_listed = matches!(ty, Type::Array(..) | Type::Struct(..));
        let copied = self.place(ty, 1, |_| true).filter(|_| is_listed && self.one_in(2));
        let value = copied
            .unwrap_or_else(|| if is_listed { format!("{{ {} }}", self.list(ty, 1)) } else { self.expression(ty, 3) });
        let name = self.name('v');
        self.line(format!("{} = {value};", ty.declare(&name)));
        self.add_variable(&name, ty, Storage::Local);
        name
    }

    fn assignment(&mut self) {
        let mut ty = self.pick(&self.scope.clone()).ty;
        while !ty.parts().is_empty() && !self.one_in(3) {
            ty = self.pick(&ty.parts());
        }
        let Some(mut target) = self.place(&ty, 2, |variable| variable.storage != Storage::ReadOnly) else { return };
        if matches!(ty, Type::Vector(3..)) && self.one_in(3) {
            (target, ty) = (target + self.pick(&[".xy", ".zx", ".yz"]), Type::Vector(2));
        }
        let is_integer = matches!(ty, Type::Uint | Type::Vector(_));
        let operator = if is_integer { self.pick(&["=", "=", "+=", "^=", "*=", "-="]) } else { "=" };
        let value = self.expression(&ty, 3);
        self.line(format!("{target} {operator} {value};"));
    }

    /// Changes a variable in the middle of an expression.
    fn update(&mut self) {
        let is_writable = |variable: &Variable| variable.storage != Storage::ReadOnly;
        let value = self.name('v');
        let operand = self.expression(&Type::Uint, 1);
        self.line(format!("uint {value} = {operand};"));
        let record = self.structs.last().cloned().filter(|_| self.one_in(2));
        if let Some(object) = record.and_then(|ty| self.place(&ty, 1, is_writable)) {
            self.line(format!("keep({object}.swap({value}));"));
        } else if let Some(target) = self.place(&Type::Uint, 1, is_writable) {
            let form = self.pick(&["P++", "--P", "P >>= N", "P = N", "(N & 1u) != 0u && P++ > N", "N > 9u ? P-- : N"]);
            self.line(format!("keep({});", form.replace('N', &value).replace('P', &target)));
        }
    }

    /// A loop whose length is known although its bounds are not. It ends even if the counter wraps around.
    fn count_from_base(&mut self, nest: Nest) {
        const HEADS: [&str; 8] = [
            "uint I = B; I < B + N; I++",
            "uint I = B - 1u; I <= B + N; I++",
            "uint I = B - 1u; I < B; I--",
            "uint I = B + N; I > B; I -= 2u",
            "uint I = B + N; I >= B; I--",
            "uint I = B; I != B + N; I++",
            "uint I = B; I < B - N; I++",
            "uint I = N; I < 99u; I = I * 3u + 1u",
        ];
        let (base, counter, passes, most) = (self.name('v'), self.name('i'), self.name('i'), 1 + self.below(4));
        let value = self.expression(&Type::Uint, 0);
        let head = self.pick(&HEADS).replace('I', &counter).replace('B', &base);
        let head = head.replace('N', &format!("{}u", 1 + self.below(4)));
        self.line(format!("uint {base} = {value}, {passes} = 0;"));
        self.line(format!("for ({head}) {{"));
        let [first, last] = self.pick(&[[true, false], [false, true]]);
        let guard = |is_here| if is_here { format!("if (++{passes} > {most}u) break;") } else { String::new() };
        self.line(format!("{} keep({counter});", guard(first)));
        if self.one_in(2) {
            let nest = Nest { repeats: nest.repeats * most, can_break: true, can_continue: first, ..nest };
            self.block("{", nest, "}");
        }
        self.line(guard(last));
        self.line("}");
    }

    /// A loop with a signed counter of any width, and one of two bounds.
    fn count_through_zero(&mut self) {
        let (ty, bound, counter) = (self.pick(&["int16_t", "int", "int64_t"]), self.name('v'), self.name('i'));
        let (start, low, high) = (self.random.i32(-3..3), self.below(3), self.below(4));
        let (hint, test) = (self.pick(&["", "[unroll] ", "[unroll(8)] "]), self.pick(&["<", "<="]));
        self.line(format!("{ty} {bound} = In[lane] > In[3] ? {ty}({low}) : {ty}({high});"));
        self.line(format!("{hint}for ({ty} {counter} = {start}; {counter} {test} {bound}; {counter}++) {{"));
        self.line(format!("keep(asuint(int({counter})));"));
        self.line("}");
    }

    /// Reads the copy of an array after a loop or branch that may change the original.
    fn outlive_copy(&mut self, nest: Nest) {
        let (ty, copy) = (Type::Array(Box::new(Type::Uint), 3), self.name('c'));
        let original = self.declare(&ty);
        self.line(format!("{original}[lane % 3u] += 1u; {} = {original};", ty.declare(&copy)));
        if self.one_in(3) {
            self.branch(nest)
        } else {
            self.repeat(nest)
        }
        self.line(format!("keep({copy}[lane % 3u]);"));
    }

    fn branch(&mut self, nest: Nest) {
        let (hint, condition) = (self.pick(&["", "", "", "[branch] ", "[flatten] "]), self.expression(&Type::Bool, 2));
        self.block(&format!("{hint}if ({condition}) {{"), nest, "}");
        if self.one_in(2) {
            self.block("else {", nest, "}");
        }
    }

    fn repeat(&mut self, nest: Nest) {
        let (counter, trips, outer) = (self.name('i'), 1 + self.below(4), self.scope.len());
        let nest = Nest { repeats: nest.repeats * trips, can_break: true, can_continue: true, ..nest };
        let (hint, bound) = match self.below(4) {
            0 => (self.pick(&["", "[loop] ", "[unroll(4)] "]), format!("({} & 3u)", self.expression(&Type::Uint, 1))),
            _ => (self.pick(&["", "[loop] ", "[unroll] "]), format!("{trips}u")),
        };
        let (opening, closing) = match self.below(7) {
            3 => (format!("for (;;) {{ if ({counter}++ >= {bound}) break; {{"), "} }".to_owned()),
            0 => (format!("{hint}while ({counter}++ < {bound}) {{"), "}".to_owned()),
            1 => (format!("{hint}do {{"), format!("}} while (++{counter} < {bound});")),
            2 => (format!("{hint}for ({counter} = {trips}u; {counter} > 0u; {counter}--) {{"), "}".to_owned()),
            _ => (format!("{hint}for (; {counter} < {bound}; {counter}++) {{"), "}".to_owned()),
        };
        self.line(format!("uint {counter} = 0;"));
        self.add_variable(&counter, &Type::Uint, Storage::ReadOnly);
        self.block(&opening, nest, &closing);
        if self.one_in(2) {
            self.scope.truncate(outer);
        }
    }

    fn switch(&mut self, nest: Nest) {
        let selector = self.expression(&Type::Uint, 2);
        self.line(format!("switch ({selector} % 5u) {{"));
        let mut labels = vec!["case 0:", "case 1: case 4:", "case 2:", "default:"];
        while !labels.is_empty() && !self.one_in(5) {
            let index = self.below(labels.len() as u32) as usize;
            let label = labels.swap_remove(index);
            // Whether lanes that fall through meet the others is not defined.
            let closing = if !self.has_waves && self.one_in(4) { "}" } else { "} break;" };
            self.block(&format!("{label} {{"), Nest { can_break: true, ..nest }, closing);
        }
        self.line("case 9: break;");
        self.line("}");
    }

    fn call(&mut self, nest: Nest) {
        let number = self.below(self.functions.len().max(1) as u32) as usize;
        let Some(callee) = self.functions.get(number).cloned().filter(|callee| callee.cost * nest.repeats < BUDGET)
        else {
            return self.assignment();
        };
        self.cost += callee.cost * nest.repeats;
        let mut args: Vec<String> = Vec::new();
        for (mode, ty) in &callee.params {
            // The order in which overlapping arguments are written back is not defined.
            let is_free = |variable: &Variable| {
                variable.storage == Storage::Local && !args.iter().any(|arg| arg.contains(&variable.name))
            };
            let is_value = *mode == "in" && !matches!(ty, Type::Array(..));
            let arg = if is_value { Some(self.expression(ty, 2)) } else { self.place(ty, 0, is_free) };
            args.push(arg.unwrap_or_else(|| self.declare(ty)));
        }
        let name = self.name('v');
        self.line(format!("{} = f{number}({});", callee.result.declare(&name), args.join(", ")));
        self.add_variable(&name, &callee.result, Storage::Local);
    }
}
