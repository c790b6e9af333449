//! The shared library, used through `hassle-rs` as its own users use it.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};

use hassle_rs::{Dxc, DxcIncludeHandler, DxcOperationResult, Dxil};

const SHADER: &str = "\
#include \"size.hlsli\"
RWStructuredBuffer<uint> counts;
[numthreads(WIDTH, HEIGHT, 1)]
void count(uint index : SV_GroupIndex) { counts[index] = index; }
";

fn library_path() -> std::path::PathBuf {
    std::env::current_exe().unwrap().with_file_name(format!("{DLL_PREFIX}dxcompiler{DLL_SUFFIX}"))
}

fn load() -> Dxc {
    Dxc::new(Some(library_path())).unwrap()
}

/// Has one header, and records what it is asked for.
#[derive(Default)]
struct Headers(Vec<String>);

impl DxcIncludeHandler for Headers {
    fn load_source(&mut self, path: String) -> Option<String> {
        let is_known = path == "./include/size.hlsli";
        self.0.push(path);
        is_known.then(|| "#define HEIGHT 2\n".into())
    }
}

fn messages(dxc: &Dxc, result: &DxcOperationResult) -> String {
    dxc.create_library().unwrap().get_blob_as_string(&result.get_error_buffer().unwrap().into()).unwrap()
}

/// Gives the result whether or not the shader compiled.
fn compile(dxc: &Dxc, source: &str, args: &[&str], headers: &mut Headers, width: u32) -> DxcOperationResult {
    let blob = dxc.create_library().unwrap().create_blob_with_encoding_from_str(source).unwrap();
    let (compiler, width) = (dxc.create_compiler().unwrap(), width.to_string());
    let result =
        compiler.compile(&blob, "count.hlsl", "count", "cs_6_0", args, Some(headers), &[("WIDTH", Some(&width))]);
    result.unwrap_or_else(|(result, _)| result)
}

#[test]
fn eight_threads_compile_and_reflect() {
    std::thread::scope(|scope| {
        for width in 1..=8 {
            scope.spawn(move || {
                let (dxc, mut headers) = (load(), Headers::default());
                let result = compile(&dxc, SHADER, &["-I", "include"], &mut headers, width);
                assert_eq!(messages(&dxc, &result), "");
                assert_eq!(headers.0, ["./size.hlsli", "./include/size.hlsli"]);
                let reflection = dxc.create_reflector().unwrap().reflect(result.get_result().unwrap()).unwrap();
                assert_eq!(reflection.thread_group_size(), [width, 2, 1]);
            });
        }
    });
}

#[test]
fn a_failure_has_errors_and_an_empty_object() {
    let dxc = load();
    for (args, start) in
        [(&[][..], "count.hlsl:1:10: error: `size.hlsli` file not found"), (&["-nonsense"], "error: unknown")]
    {
        let result = compile(&dxc, SHADER, args, &mut Headers::default(), 1);
        assert_ne!(result.get_status().unwrap(), 0);
        assert!(messages(&dxc, &result).starts_with(start));
        assert!(result.get_result().unwrap().as_slice::<u8>().is_empty());
    }
}

#[test]
fn text_comes_back_as_utf8() {
    let dxc = load();
    let (compiler, library) = (dxc.create_compiler().unwrap(), dxc.create_library().unwrap());
    let object = compile(&dxc, SHADER, &["-Iinclude"], &mut Headers::default(), 1).get_result().unwrap();
    let listing = library.get_blob_as_string(&compiler.disassemble(&object).unwrap().into()).unwrap();
    assert!(listing.contains("define void @count()"));

    let source = library.create_blob_with_encoding_from_str("float größe = N;").unwrap();
    let result = compiler.preprocess(&source, "a.hlsl", &[], None, &[("N", Some("3"))]).ok().unwrap();
    let text = library.get_blob_as_string(&result.get_result().unwrap()).unwrap();
    assert_eq!(text, "#line 1 \"a.hlsl\"\nfloat größe = 3;\n\0");
}

#[test]
fn the_small_stack_of_a_caller_is_enough() {
    let source = format!("[numthreads(1, 1, 1)] void count() {{ int i = {}1{}; }}", "(".repeat(9999), ")".repeat(9999));
    let run = move || {
        let dxc = load();
        messages(&dxc, &compile(&dxc, &source, &[], &mut Headers::default(), 1))
    };
    let errors = std::thread::Builder::new().stack_size(256 << 10).spawn(run).unwrap().join().unwrap();
    assert!(errors.contains("nest"), "{errors}");
}

#[test]
fn the_validator_passes_only_what_was_validated() {
    let (dxc, dxil) = (load(), Dxil::new(Some(library_path())).unwrap());
    let (validator, library) = (dxil.create_validator().unwrap(), dxc.create_library().unwrap());
    let result = compile(&dxc, SHADER, &["-Iinclude", "-Vd"], &mut Headers::default(), 1);
    let signed: Vec<u8> = result.get_result().unwrap().to_vec();
    let validate = |bytes: &[u8]| match validator.validate(library.create_blob_with_encoding(bytes).unwrap().into()) {
        Ok(blob) => Ok(blob.to_vec::<u8>()),
        Err((result, _)) => Err(messages(&dxc, &result)),
    };
    assert_eq!(validator.version().unwrap(), (1, 9));
    assert_eq!(validate(&signed).as_ref(), Ok(&signed));

    let (mut unsigned, mut changed) = (signed.clone(), signed);
    unsigned[4..20].fill(0);
    *changed.last_mut().unwrap() ^= 1;
    assert!(validate(&unsigned).unwrap_err().contains("not supported"));
    assert!(validate(&changed).unwrap_err().contains("hash"));
}
