use std::path::Path;

use hlslc::{Options, ShaderModel, Stage, Vulkan};

const SOURCE: &str = "shaders/square.hlsl";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed={SOURCE}");
    let dxil = Options::new(Stage::Compute, ShaderModel::V6_0).define("GROUP_SIZE", "64");
    let spirv = dxil.clone().spirv(Vulkan::V1_1);
    for (options, file) in [(dxil, "square.dxil"), (spirv, "square.spv")] {
        let output = hlslc::compile_file(SOURCE, &options)?;
        for path in &output.includes {
            println!("cargo::rerun-if-changed={path}");
        }
        for warning in &output.diagnostics {
            warning.to_string().lines().for_each(|line| println!("cargo::warning={line}"));
        }
        std::fs::write(Path::new(&std::env::var("OUT_DIR")?).join(file), output.object)?;
    }
    Ok(())
}
