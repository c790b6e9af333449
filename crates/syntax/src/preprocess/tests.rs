use std::fmt::Write;

use expect_test::{Expect, expect};
use hlslc_source::{Style, Text, render};

use super::*;

const HEADERS: &[(&str, &str)] = &[
    ("once.h", "#pragma once\nonce"),
    ("guarded.h", "// comment\n#ifndef GUARD\n#define GUARD\nguarded\n#endif\n"),
    ("half.h", "#ifndef HALF\n#define HALF\nfirst\n#endif\nalways"),
    ("sub/outer.h", "#include \"inner.h\"\n#include \"once.h\"\n#include \"../once.h\""),
    ("sub/inner.h", "inner __INCLUDE_LEVEL__ __FILE__"),
    ("lib/inner.h", "library"),
    ("self.h", "#include \"self.h\"\n#include \"self.h\""),
];

struct Memory;

impl Files for Memory {
    fn read(&mut self, path: &str) -> Result<Option<Text>, String> {
        Ok(HEADERS.iter().find(|header| header.0 == path).map(|header| header.1.into()))
    }

    fn correct_case(&mut self, path: &str) -> Option<String> {
        HEADERS.iter().find(|header| header.0.eq_ignore_ascii_case(path)).map(|header| header.0.into())
    }

    fn built_in(&self, _: &str) -> Option<&'static str> {
        None
    }
}

/// The tokens with a space between each two, then the diagnostics.
fn run(source: &str, style: Style) -> String {
    let options = Options { defines: vec!["ONE", "TWO=2"], include_dirs: vec!["lib"], ..Options::default() };
    let (mut sources, mut diagnostics) = <(SourceMap, Diagnostics)>::default();
    let main = sources.add_file("main.hlsl".into(), source.into(), Loc::NONE).unwrap();
    let mut names = crate::symbols::new_names();
    let result = preprocess(main, &options, &mut Memory, &mut sources, &mut names, None, &mut diagnostics);
    let mut text = result.tokens.iter().map(|token| token.spelling(&names)).collect::<Vec<_>>().join(" ");
    text.truncate(text.trim_end().len());
    for diagnostic in diagnostics.as_slice() {
        write!(text, "\n{}", render(diagnostic, &sources, style).trim_end()).unwrap();
    }
    text
}

fn brief(source: &str) -> String {
    run(source, Style { hide_source: true, ..Style::default() })
}

fn check(source: &str, expected: Expect) {
    expected.assert_eq(&brief(source));
}

#[test]
fn tokens() {
    check(
        "1.xx 1.5.yy 1.#INF 1e+3f 0xe+1 .5h a>>=b...'\"' größe",
        expect![[r#"1 . xx 1.5 . yy 1.#INF 1e+3f 0xe + 1 .5h a >>= b ... '"' größe"#]],
    );
    check("ab\\\ncd +\\ \r\n+ \"x\\\ny\" // gone \\\n gone\n/*/ */ z\u{a0}\0", expect![[r#"abcd ++ "xy" z"#]]);
}

#[test]
fn rescanning() {
    check("#define A A B\n#define B A\nA", expect!["A A"]);
    check("#define f(a) a*g\n#define g(a) f(a)\nf(2)(9)", expect!["2 * 9 * g"]);
    check(
        "#define F(x) [x]\n#define G F\nG\n(TWO) F + F(F(ONE)) F((a,b))",
        expect!["[ 2 ] F + [ [ 1 ] ] [ ( a , b ) ]"],
    );
    check("#define F(x) x\nF(\n#if 0\na\n#else\nb\n#endif\n)", expect!["b"]);
}

#[test]
fn pasting_and_stringifying() {
    check(
        "#define C(a,b) a##b\n#define X(a,b) C(a,b)\nC(x,TWO) X(x,TWO) C(,y) C(,) C(<,<) C(T,WO)",
        expect!["xTWO x2 y << 2"],
    );
    check("#define S(x) #x\nS( a  +b \"c\\n\" ) S()", expect![[r#""a +b \"c\\n\"" """#]]);
    check("#define V(f,...) f(0,##__VA_ARGS__)\nV(a) V(a,1,2)", expect!["a ( 0 ) a ( 0 , 1 , 2 )"]);
}

#[test]
fn conditions() {
    check("#if -1 > 0u && (2 || 1/0) && defined ONE && !defined(NO) && 'a' == 97 && true\nyes\n#endif", expect!["yes"]);
    check(
        "#if 0\n\"/*\"\n#if 1\n#else\n#endif\n/*\n#else\n*/ x \\\n#else\n/**/ #elif TWO\nyes\n#elif 1/0\n#endif",
        expect!["yes"],
    );
    check("#if __has_include(\"once.h\") && !__has_include(<no.h>)\n#line 70\n__LINE__\n#endif", expect!["70"]);
}

#[test]
fn includes() {
    let twice = |name| format!("#include \"{name}\"\n").repeat(2);
    check(&["once.h", "guarded.h", "half.h"].map(twice).concat(), expect!["once guarded first always always"]);
    check(
        "#include \"sub\\outer.h\"\n#define H <inner.h>\n#include H",
        expect![[r#"inner 2 "sub/inner.h" once library"#]],
    );
    check(
        "#include \"Once.H\"\n#include \"once.h\"",
        expect![[r#"
        once
        main.hlsl:1:10: note: `Once.H` is found only by ignoring letter case, as `once.h` [-Wnonportable-include-path]"#]],
    );
}

#[test]
fn pragmas() {
    check(
        "#define P(x) _Pragma(#x)\na P(pack_matrix(row_major)) b\n#pragma message(\"hi\")\n#pragma other",
        expect![[r#"
        a row_major b
        main.hlsl:3:1: note: hi [-W#pragma-messages]"#]],
    );
}

#[test]
fn mistakes() {
    check(
        "#define F(a,b) a##b\nF(1) F(+,-)\n#define F 1\n#if 1 +\n#endif\n#endif\n#error don't\n#if 1",
        expect![[r#"
        + -
        main.hlsl:2:1: error: too few arguments for macro `F`: it takes 2, not 1
        main.hlsl:2:6: error: pasting forms `+-`, which is not one token
        main.hlsl:3:9: warning: macro `F` redefined [-Wmacro-redefined]
        main.hlsl:4:8: error: expected a value in this `#if` expression
        main.hlsl:6:1: error: `#endif` without `#if`
        main.hlsl:7:1: error: don't
        main.hlsl:8:1: error: unterminated conditional: this has no `#endif`"#]],
    );
}

#[test]
fn an_error_shows_its_macros() {
    let source = "#define INNER(a) a ## +\n#define OUTER INNER(x)\n\n\n\n\nint i = OUTER;";
    expect![[r#"
        int i = x + ;
        main.hlsl:7:9: error: pasting forms `x+`, which is not one token
          |
        7 | int i = OUTER;
          |         ^^^^^
          |
         ::: main.hlsl:1:23
          |
        1 | #define INNER(a) a ## +
          |                       - expanded from macro `INNER`
        2 | #define OUTER INNER(x)
          |               ----- expanded from macro `OUTER`"#]]
    .assert_eq(&run(source, Style::default()));
}

#[test]
fn limits() {
    let last_line = |source: &str| brief(source).lines().last().unwrap().split_once("error: ").unwrap().1.to_owned();
    assert_eq!(last_line("#include \"self.h\""), "`#include` is nested more than 200 deep");
    let calls = format!("#define F(x) x\n{}{}", "F(".repeat(300), ")".repeat(300));
    assert_eq!(last_line(&calls), "macro calls are nested more than 256 deep");
    let doubling = format!("#define F(x) x x\n{}1{}", "F(".repeat(40), ")".repeat(40));
    assert_eq!(last_line(&doubling), "macros expand to more than 16777216 tokens");
}
