//! The rule that `-M` and `-MD` ask for.

use std::path::Path;

use crate::{Arguments, Flag};

impl Arguments {
    /// The usual extension of what these flags produce.
    pub fn object_extension(&self) -> &'static str {
        if self.has(Flag::Spirv) { "spv" } else { "dxil" }
    }

    /// Says, as Make and Ninja read it, that the main output depends on `input` and `includes`.
    pub fn make_rule(&self, input: &str, includes: &[String]) -> String {
        let escape = |path: &str| {
            let path = if cfg!(windows) { path.replace('\\', "/") } else { path.replace(':', r"\:") };
            path.replace(' ', r"\ ").replace('#', r"\#").replace('$', "$$").replace(char::is_control, "?")
        };
        let outputs = [Flag::Object, Flag::Header, Flag::Listing, Flag::PreprocessFile];
        let default = Path::new(input).with_extension(self.object_extension());
        let target = outputs.into_iter().find_map(|flag| self.value(flag)).or(default.to_str()).unwrap_or(input);
        let sources: Vec<_> = [input].into_iter().chain(includes.iter().map(String::as_str)).map(escape).collect();
        format!("{}: {}\n", escape(target), sources.join(" \\\n  "))
    }
}

#[test]
fn paths_are_escaped() {
    let rule = Arguments::parse(["-Fh", "a b.h"]).unwrap().make_rule("#1.hlsl", &["$x.h".into()]);
    assert_eq!(rule, "a\\ b.h: \\#1.hlsl \\\n  $$x.h\n");
}
