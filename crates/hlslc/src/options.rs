//! What to compile for.

use hlslc_flags::{Arguments, Flag};

use crate::Error;

/// An enum, and how each of its values is spelt in a flag.
macro_rules! spelt {
    ($(#[$doc:meta])* $name:ident { $($variant:ident $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        #[non_exhaustive]
        pub enum $name { $(#[doc = concat!("`", $text, "`")] $variant,)* }

        impl $name {
            fn spelling(self) -> &'static str {
                match self { $(Self::$variant => $text,)* }
            }
        }
    };
}

spelt! {
    /// The kind of shader. Ray tracing shaders and work graphs are libraries.
    Stage {
        Vertex "vs", Hull "hs", Domain "ds", Geometry "gs", Pixel "ps", Compute "cs", Amplification "as", Mesh "ms",
        Library "lib",
    }
}

spelt! {
    /// The newest features that a shader may use.
    ShaderModel {
        V6_0 "6_0", V6_1 "6_1", V6_2 "6_2", V6_3 "6_3", V6_4 "6_4", V6_5 "6_5", V6_6 "6_6", V6_7 "6_7", V6_8 "6_8",
        V6_9 "6_9",
    }
}

spelt! {
    /// An edition of HLSL.
    Language { V2016 "2016", V2017 "2017", V2018 "2018", V2021 "2021", V202x "202x", }
}

spelt! {
    /// The oldest Vulkan that must accept a SPIR-V module.
    Vulkan { V1_0 "vulkan1.0", V1_1 "vulkan1.1", V1_2 "vulkan1.2", V1_3 "vulkan1.3", }
}

/// The settings of a compilation. Each method stands for one of `dxc`'s flags, and [`Options::args`] takes the others.
///
/// Settings that conflict are reported by the compilation.
#[derive(Clone, PartialEq, Eq, Debug)]
#[must_use]
pub struct Options {
    pub(crate) args: Arguments,
}

impl Options {
    /// Optimised DXIL, from HLSL 2021 whose entry point is `main`.
    pub fn new(stage: Stage, model: ShaderModel) -> Self {
        let profile = format!("{}_{}", stage.spelling(), model.spelling());
        Options { args: Arguments::default() }.with(Flag::Profile, &profile)
    }

    /// Reads `dxc`'s flags. Inputs, and flags that only name a file to write such as `-Fo`, are left to the caller.
    pub fn from_args(args: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, Error> {
        Ok(Options { args: Arguments::parse(args).map_err(Error::new)? })
    }

    /// For the command, which has read its flags already. Not part of the stable interface.
    #[doc(hidden)]
    pub fn from_parsed(args: Arguments) -> Self {
        Options { args }
    }

    /// Adds flags, as [`Options::from_args`] reads them.
    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, Error> {
        self.args.append(Self::from_args(args)?.args);
        Ok(self)
    }

    /// `-E`: the function that is the shader.
    pub fn entry(self, name: &str) -> Self {
        self.with(Flag::Entry, name)
    }

    /// `-D`: defines a macro.
    pub fn define(self, name: &str, value: &str) -> Self {
        self.with(Flag::Define, &format!("{name}={value}"))
    }

    /// `-I`: adds a folder to those in which includes are looked for.
    pub fn include_dir(self, path: impl AsRef<std::path::Path>) -> Self {
        self.with(Flag::IncludeDir, &path.as_ref().to_string_lossy())
    }

    /// `-HV`: the edition of the language.
    pub fn language(self, language: Language) -> Self {
        self.with(Flag::LanguageVersion, language.spelling())
    }

    /// `-spirv`: produces SPIR-V in place of DXIL.
    pub fn spirv(self, vulkan: Vulkan) -> Self {
        self.switch(Flag::Spirv, true).with(Flag::SpvTargetEnv, vulkan.spelling())
    }

    /// `-O3` or `-Od`.
    pub fn optimize(self, enabled: bool) -> Self {
        self.switch(if enabled { Flag::O3 } else { Flag::Od }, true)
    }

    /// `-Zi -Qembed_debug`: puts line tables and the sources in the object.
    pub fn debug_info(self, enabled: bool) -> Self {
        self.switch(Flag::DebugInfo, enabled).switch(Flag::EmbedDebug, enabled)
    }

    /// `-enable-16bit-types`
    pub fn native_16bit_types(self, enabled: bool) -> Self {
        self.switch(Flag::Enable16BitTypes, enabled)
    }

    /// `-WX`
    pub fn warnings_are_errors(self, enabled: bool) -> Self {
        self.switch(Flag::WarningsAreErrors, enabled)
    }

    fn with(mut self, flag: Flag, value: &str) -> Self {
        self.args.push(flag, &[value]);
        self
    }

    fn switch(mut self, flag: Flag, enabled: bool) -> Self {
        self.args.remove(flag);
        if enabled {
            self.args.push(flag, &[]);
        }
        self
    }
}
