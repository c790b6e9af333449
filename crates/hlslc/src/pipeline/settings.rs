//! The flags that several phases share, checked and given types. A back end reads its own flags itself.

use std::borrow::Cow;

use hlslc_flags::{Arguments, Flag};
use hlslc_ir::{DenormMode, ShaderModel, Stage, Target, TargetKind};
use hlslc_source::Style;
use hlslc_syntax::Version;

const NEWEST_MODEL: ShaderModel = ShaderModel(9);

pub struct Settings<'a> {
    /// Without `-T`, and for a `rootsig_*` profile, a library of the newest model. LLVM IR brings its own.
    pub target: Target,
    pub entry: &'a str,
    pub version: Version,
    /// False under `-Od` and `-O0`.
    pub optimize: bool,
    pub row_major: bool,
    /// `-Gec`
    pub compatibility: bool,
    /// `-default-linkage`, if given: whether it is `external`.
    pub external_linkage: Option<bool>,
    pub exports: Vec<Export<'a>>,
    pub payload_qualifiers: bool,
    /// The `x` of root signature 1.x.
    pub root_signature_minor: u8,
    /// The profile is `rootsig_*`: the entry point names a macro, and the result is the root signature alone.
    pub root_signature_only: bool,
}

/// One name that `-exports` gives to a function.
pub struct Export<'a> {
    pub name: &'a str,
    pub function: &'a str,
}

const ROOT_SIGNATURE_PROFILES: &[(&str, u8)] = &[("rootsig_1_0", 0), ("rootsig_1_1", 1)];

const RIVALS: &[(Flag, Flag)] = &[
    (Flag::RowMajor, Flag::ColumnMajor),
    (Flag::AvoidFlowControl, Flag::PreferFlowControl),
    (Flag::PackPrefixStable, Flag::PackOptimized),
    (Flag::StripPrivate, Flag::SetPrivate),
    (Flag::DebugInfo, Flag::SourceOnlyDebug),
    (Flag::HashSource, Flag::HashBinary),
    (Flag::Spirv, Flag::ReflectionFile),
    (Flag::Spirv, Flag::RootSignatureFile),
    (Flag::Spirv, Flag::DebugFile),
];

impl<'a> Settings<'a> {
    pub fn new(args: &'a Arguments, is_llvm: bool) -> Result<Self, String> {
        if let Some((a, b)) = RIVALS.iter().find(|(a, b)| args.has(*a) && args.has(*b)) {
            return Err(format!("`-{}` and `-{}` cannot be used together", a.name(), b.name()));
        }
        let profile = args.value(Flag::Profile);
        if profile.is_none() && !is_llvm && !args.has(Flag::Preprocess) {
            return Err("no target profile; give one such as `-T ps_6_0`".into());
        }
        let root_signature_profile = ROOT_SIGNATURE_PROFILES.iter().find(|(name, _)| Some(*name) == profile);
        let (stage, model) = match profile.filter(|_| root_signature_profile.is_none()) {
            Some(profile) => parse_profile(profile, args.has(Flag::SkipValidation))?,
            None => (Stage::Library, NEWEST_MODEL),
        };
        let kind = if args.has(Flag::Spirv) { TargetKind::Spirv } else { TargetKind::Dxil };
        let denorms = [("any", DenormMode::Any), ("preserve", DenormMode::Preserve), ("ftz", DenormMode::FlushToZero)];
        let version = version(args)?;
        let target = Target {
            native_16bit: args.has(Flag::Enable16BitTypes),
            ieee_strict: args.has(Flag::IeeeStrict),
            unroll_may_fail: version == Version::V2016,
            denorm: choice(args, Flag::Denorm, &denorms)?,
            ..Target::new(kind, stage, model)
        };
        let level = args.last_of(&[Flag::Od, Flag::O0, Flag::O1, Flag::O2, Flag::O3]);
        let forced_root_signature = choice(args, Flag::RootSignatureVersion, ROOT_SIGNATURE_PROFILES)?;
        let settings = Settings {
            target,
            entry: args.value(Flag::Entry).unwrap_or("main"),
            version,
            optimize: !matches!(level, Some(Flag::Od | Flag::O0)),
            row_major: args.has(Flag::RowMajor),
            compatibility: args.has(Flag::Compatibility),
            external_linkage: choice(args, Flag::DefaultLinkage, &[("internal", false), ("external", true)])?,
            exports: args.values(Flag::Exports).flat_map(exports).collect(),
            payload_qualifiers: !target.is_spirv()
                && !args.has(Flag::DisablePayloadQualifiers)
                && (args.has(Flag::EnablePayloadQualifiers) || model >= ShaderModel(7)),
            root_signature_minor: root_signature_profile.map(|row| row.1).or(forced_root_signature).unwrap_or(1),
            root_signature_only: root_signature_profile.is_some(),
        };
        settings.check_requirements(args)?;
        Ok(settings)
    }

    fn check_requirements(&self, args: &Arguments) -> Result<(), String> {
        let Target { model, stage, .. } = self.target;
        let has_debug_info = args.has(Flag::DebugInfo) || args.has(Flag::SourceOnlyDebug);
        let requirements = [
            (Flag::Denorm, model >= ShaderModel(2), "shader model 6.2 or later"),
            (Flag::Enable16BitTypes, model >= ShaderModel(2), "shader model 6.2 or later"),
            (Flag::Enable16BitTypes, self.version >= Version::V2018, "`-HV 2018` or later"),
            (Flag::Compatibility, self.version == Version::V2016, "`-HV 2016`"),
            (Flag::EnablePayloadQualifiers, model >= ShaderModel(6), "shader model 6.6 or later"),
            (Flag::Exports, stage == Stage::Library, "a library profile"),
            (Flag::ExportShadersOnly, stage == Stage::Library, "a library profile"),
            (Flag::DefaultLinkage, stage == Stage::Library, "a library profile"),
            (Flag::HeaderVariable, args.has(Flag::Header), "`-Fh`"),
            (Flag::EmbedDebug, args.has(Flag::DebugInfo) || self.target.is_spirv(), "`-Zi`"),
            (Flag::HashSource, has_debug_info, "`-Zi` or `-Zs`"),
        ];
        match requirements.iter().find(|(flag, met, _)| !met && args.has(*flag)) {
            Some((flag, _, needed)) => Err(format!("`-{}` needs {needed}", flag.name())),
            None => Ok(()),
        }
    }
}

/// The meaning of a flag's value, if the flag is given.
pub fn choice<T: Copy>(args: &Arguments, flag: Flag, choices: &[(&str, T)]) -> Result<Option<T>, String> {
    let Some(value) = args.value(flag) else { return Ok(None) };
    let found = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(value));
    found.map(|&(_, meaning)| Some(meaning)).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|&(name, _)| name).collect();
        format!("`{value}` is not a value of `-{}`; choose from {}", flag.name(), names.join(", "))
    })
}

fn parse_profile(profile: &str, skip_validation: bool) -> Result<(Stage, ShaderModel), String> {
    let invalid = || format!("invalid profile `{profile}`; profiles look like vs_6_0, cs_6_6 or lib_6_8");
    let (prefix, version) = profile.split_once('_').ok_or_else(invalid)?;
    let stage = *Stage::ALL.iter().find(|stage| stage.profile() == Some(prefix)).ok_or_else(invalid)?;
    let model = match version.split_once('_').ok_or_else(invalid)? {
        // As in DXC, the profiles of Direct3D 10 and 11 stand for 6.0.
        ("4" | "5", "0" | "1") => ShaderModel(0),
        ("6", "x") if stage == Stage::Library => return Err("`lib_6_x` is not supported: it needs a linker".into()),
        ("6", minor) => ShaderModel(minor.parse().map_err(|_| invalid())?),
        _ => return Err(invalid()),
    };
    let oldest = ShaderModel(match stage {
        Stage::Mesh | Stage::Amplification => 5,
        Stage::Library if skip_validation => 1,
        Stage::Library => 3,
        _ => 0,
    });
    if !(oldest..=NEWEST_MODEL).contains(&model) {
        return Err(format!("`{profile}` is not supported; `{prefix}` has shader models {oldest} to {NEWEST_MODEL}"));
    }
    Ok((stage, model))
}

fn version(args: &Arguments) -> Result<Version, String> {
    use Version::*;
    let versions = [("2016", V2016), ("2017", V2017), ("2018", V2018), ("2021", V2021), ("202x", V202x)];
    let default = if args.has(Flag::Compatibility) { V2016 } else { Version::default() };
    Ok(choice(args, Flag::LanguageVersion, &versions)?.unwrap_or(default))
}

/// Reads `a;b,c=d`: `a` under its own name, and `d` as both `b` and `c`.
fn exports(list: &str) -> impl Iterator<Item = Export<'_>> {
    list.split(';').filter(|item| !item.is_empty()).flat_map(|item| {
        let first = item.split(',').next().unwrap_or(item);
        let (names, function) = item.split_once('=').unwrap_or((item, first));
        names.split(',').map(move |name| Export { name, function })
    })
}

/// The flags as the phases see them, and as debug information records them.
pub fn effective(args: &Arguments) -> Cow<'_, Arguments> {
    let mut args = Cow::Borrowed(args);
    // The command asks for colour on a terminal, and that must not change the object.
    if args.has(Flag::Color) {
        args.to_mut().remove(Flag::Color);
    }
    // Before shader model 5.1 an unused resource kept its register.
    if args.value(Flag::Profile).is_some_and(|profile| profile.contains("_4_") || profile.ends_with("_5_0")) {
        args.to_mut().push(Flag::LegacyResourceReservation, &[]);
    }
    args
}

pub fn style(args: &Arguments) -> Result<Style, String> {
    let formats = [("clang", false), ("vi", false), ("msvc", true), ("msvc-fallback", true)];
    Ok(Style {
        color: args.last_of(&[Flag::Color, Flag::NoColor]) == Some(Flag::Color),
        msvc: choice(args, Flag::DiagnosticsFormat, &formats)?.unwrap_or(false),
        hide_flag: args.last_of(&[Flag::ShowOption, Flag::NoShowOption]) == Some(Flag::NoShowOption),
        hide_source: args.has(Flag::NoCaret),
    })
}
