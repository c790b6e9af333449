//! Reflection reads bytes from anywhere.

use hlslc::{Options, ShaderModel, Stage, Vulkan};

#[test]
fn damaged_objects_never_panic() {
    let pixel = Options::new(Stage::Pixel, ShaderModel::V6_0);
    let jobs = [
        (include_str!("cases/reflect/material.hlsl"), pixel.clone()),
        (include_str!("cases/reflect/material.hlsl"), pixel.spirv(Vulkan::V1_1)),
        (include_str!("cases/reflect/library.hlsl"), Options::new(Stage::Library, ShaderModel::V6_6)),
    ];
    let mut seed = 1u64;
    let mut below = |limit: usize| {
        seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (seed >> 33) as usize % limit
    };
    for (source, options) in jobs {
        let output = hlslc::compile("shader.hlsl", source, &options).unwrap();
        let object = output.reflection.unwrap_or(output.object);
        let mut still_read = 0;
        for _ in 0..1000 {
            let mut damaged = object.clone();
            damaged[below(object.len())] ^= 1 << below(8);
            still_read += usize::from(hlslc_reflect::reflect(&damaged).is_ok());
        }
        assert!((1..1000).contains(&still_read), "{still_read} were read");
    }
}
