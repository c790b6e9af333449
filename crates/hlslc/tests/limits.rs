//! Just below each limit a shader compiles, and past it there is an error, even on a thread with little stack.

use hlslc::{Options, ShaderModel, Stage, Vulkan};

const STACK_BYTES: usize = 1 << 20;

fn shader(declarations: &str, body: &str) -> String {
    format!(
        "RWBuffer<uint> Out;\n{declarations}\n[numthreads(1, 1, 1)] void main() {{ uint x = Out[0]; {body} Out[0] = x; }}"
    )
}

fn nest(open: &str, inner: &str, close: &str, depth: usize) -> String {
    format!("{}{inner}{}", open.repeat(depth), close.repeat(depth))
}

/// `first`, and then `link` for each number up to `count`, with `@` for that number and `$` for the one before.
fn chain(first: &str, link: &str, count: usize) -> String {
    let link = |number: usize| link.replace('@', &number.to_string()).replace('$', &(number - 1).to_string());
    first.to_owned() + &(1..=count).map(link).collect::<String>()
}

/// The file named by a number includes the one before it.
fn compile(source: &str, options: &Options) -> Result<hlslc::Output, hlslc::Error> {
    let include = |name: &str| {
        let number: u32 = name.trim_matches(|c: char| !c.is_ascii_digit()).parse().map_err(std::io::Error::other)?;
        Ok(number.checked_sub(1).map_or(String::new(), |next| format!("#include \"{next}\"")).into())
    };
    let work = || hlslc::compile_with_includes("limit.hlsl", source, options, include);
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    std::thread::scope(|scope| thread.spawn_scoped(scope, work).unwrap().join().unwrap())
}

#[track_caller]
fn check([below, past]: [usize; 2], message: &str, source: impl Fn(usize) -> String) {
    let dxil = Options::new(Stage::Compute, ShaderModel::V6_0);
    for options in [&dxil, &dxil.clone().spirv(Vulkan::V1_1)] {
        assert_eq!(compile(&source(below), options).err().map(|error| error.to_string()), None);
    }
    let error = compile(&source(past), &dxil).err().map(|error| error.to_string()).unwrap_or_default();
    assert!(error.contains(message), "expected `{message}` in: {error:.500}");
}

#[test]
fn preprocessor() {
    check([198, 201], "nested more than 200", |depth| shader(&format!("#include \"{depth}\""), ""));
    check([255, 257], "nested more than 256", |depth| shader("#define F(a) a", &nest("F(", "x++;", ")", depth)));
}

#[test]
fn nesting() {
    let too_deep = "nested more than 1024";
    check([1010, 100_000], too_deep, |depth| shader("", &format!("x = {};", nest("~", "x", "", depth))));
    check([1010, 100_000], too_deep, |depth| shader("", &format!("x = {};", nest("x * ", "x", "", depth))));
    check([505, 100_000], too_deep, |depth| shader("", &format!("x = {};", nest("(", "x", ")", depth))));
    check([1010, 100_000], too_deep, |depth| shader("", &nest("{", "x++;", "}", depth)));
    check([1010, 100_000], too_deep, |depth| shader(&nest("namespace n {", "", "}", depth), ""));
    check([1000, 5000], "nested more than 4096", |depth| {
        let functions = chain("uint f0(uint a) { return a; }", "uint f@(uint a) { return f$(a) * a; }", depth);
        shader(&functions, &format!("x = f{depth}(x);"))
    });
}

#[test]
fn types() {
    check([254, 257], "nested more than 256", |depth| {
        let structs = chain("struct S0 { uint a; };", "struct S@ { S$ a; };", depth);
        shader(&structs, &format!("S{depth} s = (S{depth})x; x = (uint)s + 1;"))
    });
    let array = |start: &'static str| {
        move |length: usize| {
            let start = start.replace('@', &length.to_string());
            shader("", &format!("uint a[{length}] {start}; a[x] = 1; a[7] = 2; x = a[x + 1];"))
        }
    };
    check([1 << 24, (1 << 24) + 1], "the type is too large", array(""));
    check([1000, 1 << 24], "more than 2000000 instructions", array("= (uint[@])0"));
    check([1000, 1 << 24], "more than 4000000 expressions", array("= (uint[@])x"));
}

#[test]
fn templates() {
    check([250, 260], "more than 256 levels", |depth| {
        let templates = "template <uint N> uint f(uint a) { return f<N - 1>(a) * a; } \
                         template <> uint f<0>(uint a) { return a; }";
        shader(templates, &format!("x = f<{depth}>(x);"))
    });
}

#[test]
fn unrolling() {
    let count = |hint: &str, bound: &str| shader("", &format!("[{hint}] for (uint i = 0; i < {bound}; i++) x *= 3;"));
    check([65_536, 65_537], "more than 65536 iterations", |bound| count("unroll", &bound.to_string()));
    check([100, 65_537], "more than 65536 iterations", |cap| count(&format!("unroll({cap})"), "x"));
    check([64, 65], "more than 64 others", |depth| {
        shader("", &(chain("", "[unroll] for (uint i@ = 0; i@ < 1; i@++) ", depth) + "x++;"))
    });
}
