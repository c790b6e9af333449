//! `IDxcCompiler3`, and the two older compiler interfaces.

use std::panic::{AssertUnwindSafe, catch_unwind};

use hlslc::{Options, Output, Source};
use hlslc_flags::{Arguments, Flag};

use crate::arguments::{self, Define, Separate};
use crate::blob::{self, Blob};
use crate::com::*;
use crate::container;
use crate::includes::Handler;
use crate::result::{Kind, Outcome};
use crate::version;

pub struct Compiler;

class!(Compiler {
    [Guid::new(0x228b4687_5a6a_4730_900c_9702b2203f54)] => [compile, disassemble],
    [Guid::new(0x8c210bf3_011f_4422_8d70_6f9acb8db617), Guid::new(0xa005a9d9_b8bb_4594_b5c9_0e633bec4d37)] =>
        [compile_blob, preprocess_blob, disassemble_blob, compile_with_debug],
    [version::INFO, version::INFO2] =>
        [version::number::<Compiler>, version::flags::<Compiler>, version::commit::<Compiler>],
    [version::INFO3] => [version::text::<Compiler>],
});

/// A mistake in the shader or its flags is not a failure of the call, but the status of the result.
fn run(source: Source, words: &[String], handler: Option<Borrowed>, adjust: impl Fn(&mut Arguments)) -> Outcome {
    let mut args = match Arguments::parse(words) {
        Ok(args) => args,
        Err(message) => return Outcome::simple(Kind::OBJECT, Err(format!("error: {message}"))),
    };
    adjust(&mut args);
    let result = catch_unwind(AssertUnwindSafe(|| produce(source, &args, &Handler(handler))));
    describe(result.unwrap_or_else(|_| Err("error: internal compiler error".into())), &args)
}

fn lists_dependencies(args: &Arguments) -> bool {
    args.last_of(&[Flag::PrintDependencies, Flag::WriteDependencies, Flag::DependencyFile]).is_some()
}

fn produce(source: Source, args: &Arguments, handler: &Handler) -> std::result::Result<Output, String> {
    let name = args.inputs.last().map_or("hlsl.hlsl", String::as_str);
    let options = Options::from_args(args.to_words().into_iter().chain(lists_dependencies(args).then(|| "-P".into())));
    let output = options.and_then(|options| hlslc::compile_with_includes(name, source, &options, handler));
    let mut output = output.map_err(|error| error.to_string())?;
    if lists_dependencies(args) {
        output.object = args.make_rule(name, &output.includes).into();
    } else if !args.has(Flag::Preprocess) {
        for (flag, tag) in [(Flag::SetRootSignature, *b"RTS0"), (Flag::SetPrivate, *b"PRIV")] {
            let Some(path) = args.value(flag) else { continue };
            let file = handler.load(path).ok_or_else(|| format!("error: cannot read `{path}`"))?;
            output.object = container::attach(&output.object, tag, blob::bytes_of(&file))?;
        }
    }
    Ok(output)
}

fn describe(result: std::result::Result<Output, String>, args: &Arguments) -> Outcome {
    let is_wide = args.value(Flag::Encoding).is_some_and(|name| !name.eq_ignore_ascii_case("utf8"));
    let text = if is_wide { Blob::wide } else { Blob::utf8 };
    let (status, messages) = match &result {
        Ok(output) => (HResult::OK, output.diagnostics.iter().map(|diagnostic| format!("{diagnostic}\n")).collect()),
        Err(errors) => (HResult::FAIL, format!("{errors}\n")),
    };
    let output = result.unwrap_or_default();
    let mut outcome = Outcome::new(status);
    if args.has(Flag::Preprocess) {
        outcome.add(Kind::HLSL, text(&String::from_utf8_lossy(&output.object)), args.value(Flag::PreprocessFile));
    } else {
        let code_page = if lists_dependencies(args) { blob::UTF8_PAGE } else { blob::UNKNOWN_PAGE };
        outcome.add(Kind::OBJECT, Blob::copy(&output.object, code_page), args.value(Flag::Object));
    }
    outcome.add(Kind::ERRORS, text(&messages), args.value(Flag::ErrorFile));
    if let Some(pdb) = &output.pdb {
        outcome.add(Kind::PDB, Blob::binary(&pdb.bytes), Some(&pdb.name));
    }
    let binaries = [
        (Kind::HASH, output.hash.as_ref().map(|hash| &hash[..]), Flag::HashFile),
        (Kind::REFLECTION, output.reflection.as_deref(), Flag::ReflectionFile),
        (Kind::ROOT_SIGNATURE, output.root_signature.as_deref(), Flag::RootSignatureFile),
    ];
    for (kind, bytes, flag) in binaries {
        bytes.inspect(|bytes| outcome.add(kind, Blob::binary(bytes), args.value(flag)));
    }
    let includes = output.includes.iter().filter(|_| args.has(Flag::ShowIncludes));
    let remarks = includes.map(|path| format!("Opening file [{path}]\n")).collect::<String>() + &output.trace;
    let times = output.timings.iter().map(|(name, time)| format!("{name}: {time:.1?}\n")).collect();
    for (kind, report) in [(Kind::REMARKS, remarks), (Kind::TIME_REPORT, times)] {
        if !report.is_empty() {
            outcome.add(kind, text(&report), None);
        }
    }
    outcome
}

extern "system" fn compile(
    _: This<Compiler>,
    source: Option<&Buffer>,
    words: Array<WideText>,
    count: u32,
    handler: Option<Borrowed>,
    iid: Option<&Guid>,
    out: Out<Option<Ref>>,
) -> HResult {
    give(out, || {
        let source = source.ok_or(HResult::INVALID_ARGUMENT)?;
        // SAFETY: the two arguments belong together.
        let words = unsafe { arguments::words(&words, count) }?;
        Ref::new(run(blob::decode(source.bytes()?, source.code_page), &words, handler, |_| {})).query(iid)
    })
}

extern "system" fn disassemble(
    _: This<Compiler>,
    object: Option<&Buffer>,
    iid: Option<&Guid>,
    out: Out<Option<Ref>>,
) -> HResult {
    give(out, || {
        let text = hlslc::disassemble(object.ok_or(HResult::INVALID_ARGUMENT)?.bytes()?);
        let text = text.map(|text| Blob::utf8(&text)).map_err(|error| error.to_string());
        Ref::new(Outcome::simple(Kind::DISASSEMBLY, text)).query(iid)
    })
}

fn run_blob(
    source: Option<Borrowed>,
    separate: Separate,
    handler: Option<Borrowed>,
    adjust: impl Fn(&mut Arguments),
) -> Result<Outcome> {
    let source = blob::text_of(&*source.ok_or(HResult::INVALID_ARGUMENT)?);
    // The name is only a label, and may look like a flag.
    let name = separate.name.clone().filter(|name| !name.is_empty());
    Ok(run(source, &Separate { name: None, ..separate }.to_words()?, handler, |args| {
        args.inputs.extend(name.clone());
        adjust(args);
    }))
}

extern "system" fn compile_blob(
    _: This<Compiler>,
    source: Option<Borrowed>,
    name: WideText,
    entry: WideText,
    profile: WideText,
    words: Array<WideText>,
    word_count: u32,
    defines: Array<Define>,
    define_count: u32,
    handler: Option<Borrowed>,
    out: Out<Option<Ref>>,
) -> HResult {
    // This method has nowhere to put a PDB.
    let embed_debug_info = |args: &mut Arguments| {
        if args.has(Flag::DebugInfo) && !args.has(Flag::StripDebug) {
            args.push(Flag::EmbedDebug, &[]);
        }
    };
    give(out, || {
        let (words, defines) = ((words, word_count), (defines, define_count));
        let separate = Separate { name: name.get(), entry: entry.get(), profile: profile.get(), words, defines };
        run_blob(source, separate, handler, embed_debug_info).map(Ref::new)
    })
}

extern "system" fn compile_with_debug(
    _: This<Compiler>,
    source: Option<Borrowed>,
    name: WideText,
    entry: WideText,
    profile: WideText,
    words: Array<WideText>,
    word_count: u32,
    defines: Array<Define>,
    define_count: u32,
    handler: Option<Borrowed>,
    out: Out<Option<Ref>>,
    pdb_name: Out<*mut WideChar>,
    pdb: Out<Option<Ref>>,
) -> HResult {
    // Both are optional.
    _ = (pdb_name.set(std::ptr::null_mut()), pdb.set(None));
    give(out, || {
        let (words, defines) = ((words, word_count), (defines, define_count));
        let separate = Separate { name: name.get(), entry: entry.get(), profile: profile.get(), words, defines };
        let outcome = run_blob(source, separate, handler, |_| {})?;
        if let Ok(item) = outcome.find(Kind::PDB) {
            _ = pdb.set(Some(item.blob.clone()));
            if pdb_name.set(std::ptr::null_mut()).is_ok() {
                pdb_name.set(hand_over(&to_wide(item.name.as_deref().unwrap_or_default()))?)?;
            }
        }
        Ok(Ref::new(outcome))
    })
}

extern "system" fn preprocess_blob(
    _: This<Compiler>,
    source: Option<Borrowed>,
    name: WideText,
    words: Array<WideText>,
    word_count: u32,
    defines: Array<Define>,
    define_count: u32,
    handler: Option<Borrowed>,
    out: Out<Option<Ref>>,
) -> HResult {
    give(out, || {
        let (words, defines) = ((words, word_count), (defines, define_count));
        let separate = Separate { name: name.get(), entry: None, profile: None, words, defines };
        run_blob(source, separate, handler, |args| args.push(Flag::Preprocess, &[])).map(Ref::new)
    })
}

extern "system" fn disassemble_blob(_: This<Compiler>, object: Option<Borrowed>, out: Out<Option<Ref>>) -> HResult {
    give(out, || {
        let text = hlslc::disassemble(blob::bytes_of(&*object.ok_or(HResult::INVALID_ARGUMENT)?));
        text.map(|text| Blob::utf8(&text)).or(Err(HResult::INVALID_CONTAINER))
    })
}
