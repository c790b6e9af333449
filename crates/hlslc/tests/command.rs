//! What the command does with files.

use std::path::{Path, PathBuf};
use std::process::Command;

const SHADER: &str = "#include \"gain.h\"\nfloat4 main(float4 c : COLOR) : SV_Target { return c * GAIN; }\n";

/// A new folder in which the command runs.
struct Folder(PathBuf);

impl Folder {
    fn new(name: &str) -> Folder {
        let folder = Folder(Path::new(env!("CARGO_TARGET_TMPDIR")).join("command").join(name));
        _ = std::fs::remove_dir_all(&folder.0);
        std::fs::create_dir_all(&folder.0).unwrap();
        folder.write("tint.hlsl", SHADER);
        folder.write("gain.h", "#ifndef GAIN\n#define GAIN 2\n#endif\n");
        folder
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.0.join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.0.join(name)).unwrap()
    }

    fn list(&self, name: &str) -> Vec<String> {
        let entries = self.0.join(name).read_dir().unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Standard error, as success or failure.
    fn run(&self, line: &str) -> Result<String, String> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_hlslc"));
        let output = command.args(hlslc_flags::split_line(line)).current_dir(&self.0).output().unwrap();
        let messages = String::from_utf8(output.stderr).unwrap().replace('\\', "/");
        if output.status.success() { Ok(messages) } else { Err(messages) }
    }
}

#[test]
fn one_run_writes_the_object_and_its_depfile() {
    let folder = Folder::new("depfile");
    folder.write("flags.rsp", "/Tps_6_0\n\"-HV 2021\" -Fo \"the tint.dxil\"\n");
    folder.run("@flags.rsp tint.hlsl -MD -MF tint.d -Fh tint.h -Vn TINT").unwrap();
    assert!(folder.read("the tint.dxil").starts_with(b"DXBC"));
    assert_eq!(folder.read("tint.d"), b"the\\ tint.dxil: tint.hlsl \\\n  gain.h\n");
    assert!(folder.read("tint.h").starts_with(b"const unsigned char TINT[] = {\n  0x44, 0x58, 0x42, 0x43,"));
}

#[test]
fn a_failed_run_leaves_the_old_outputs() {
    let folder = Folder::new("failure");
    folder.write("tint.dxil", "old");
    folder.run("-T ps_6_0 tint.hlsl -Fo tint.dxil -D GAIN=missing").unwrap_err();
    folder.run("-T ps_6_0 tint.hlsl -Fo tint.dxil -MF missing/tint.d").unwrap_err();
    folder.run("-T ps_6_0 tint.hlsl -Fo tint.hlsl").unwrap_err();
    assert_eq!(folder.read("tint.dxil"), b"old");
    assert_eq!(folder.list(""), ["gain.h", "tint.dxil", "tint.hlsl"]);
}

#[test]
fn parts_can_be_taken_off_and_put_back() {
    let folder = Folder::new("parts");
    let has = |name, tag: &[u8]| folder.read(name).windows(4).any(|window| window == tag);
    folder.write("note.txt", "private");
    folder
        .run(r#"-T ps_6_0 tint.hlsl -D "RS=\"CBV(b0)\"" -rootsig-define RS -Qstrip_rootsignature -Frs rs -Fo a"#)
        .unwrap();
    folder.run("-dumpbin a -setrootsignature rs -setprivate note.txt -Fo b").unwrap();
    folder.run("-dumpbin b -getprivate copy.txt").unwrap();
    assert_eq!([has("a", b"RTS0"), has("b", b"RTS0")], [false, true]);
    assert_eq!(folder.read("copy.txt"), b"private");

    folder.write("gain.h", "cbuffer Tint : register(b1) { float GAIN; }");
    let errors = folder.run("-T ps_6_0 tint.hlsl -setrootsignature rs -Fo c").unwrap_err();
    assert!(errors.contains("b1"), "{errors}");
}

#[test]
fn a_build_compiles_only_what_changed() {
    let folder = Folder::new("build");
    folder.write("flat.hlsl", "float4 flat() : SV_Target { return 1; }");
    folder.write(
        "shaders.cfg",
        "# Comment\ntint.hlsl -T ps_6_0 -D GAIN={1,2} -D UNUSED={a}\nflat.hlsl -T ps_6_0 -E flat\n",
    );
    let build = || folder.run("build shaders.cfg --out out");
    assert_eq!(build().unwrap(), "3 compiled, 0 up to date, 0 failed\n");
    let outputs = [".shaders.cfg.state", "flat_flat.dxil", "tint_GAIN_1_UNUSED_a.dxil", "tint_GAIN_2_UNUSED_a.dxil"];
    assert_eq!(folder.list("out"), outputs);
    assert_eq!(build().unwrap(), "0 compiled, 3 up to date, 0 failed\n");

    folder.write("gain.h", "#error broken\n");
    let errors = build().unwrap_err();
    assert!(errors.contains("shaders.cfg:2:1: note: in the job for `tint.hlsl -D GAIN=2 -D UNUSED=a`"), "{errors}");
    assert!(errors.ends_with("0 compiled, 1 up to date, 2 failed\n"), "{errors}");

    folder.write("gain.h", "");
    std::fs::remove_file(folder.0.join("out/flat_flat.dxil")).unwrap();
    assert_eq!(build().unwrap(), "3 compiled, 0 up to date, 0 failed\n");

    for threads in ["-j1", "--jobs 7"] {
        let forced = folder.run(&format!("build shaders.cfg --out out --force {threads}"));
        assert_eq!(forced.unwrap(), "3 compiled, 0 up to date, 0 failed\n");
    }
}

#[test]
fn a_build_keeps_debug_information_as_one_run_does() {
    let folder = Folder::new("debug");
    folder.write("shaders.cfg", "tint.hlsl -T ps_6_0\n");
    folder.run("build shaders.cfg -Zi").unwrap();
    assert!(folder.read("tint.dxil").windows(4).any(|window| window == b"ILDB"));
}

#[test]
fn a_build_refuses_two_jobs_with_one_output() {
    let folder = Folder::new("clash");
    folder.write("shaders.cfg", "tint.hlsl -T ps_6_0\ntint.hlsl -T ps_6_6\n");
    let errors = folder.run("build shaders.cfg").unwrap_err();
    assert_eq!(errors, "shaders.cfg:2:1: error: `tint.dxil` is also written by line 1; give another name with `-Fo`\n");
}
