//! A batch gives what single compilations give, whatever came before.

use std::io;

use hlslc::{Batch, Error, Options, Output, Source};

const HEADER: &str = r#"
#pragma once
#pragma pack_matrix(row_major)
#define JOIN2(a, b) a##b
#define JOIN(a, b) JOIN2(a, b)
cbuffer Frame { float4x3 view; float time; };
template <typename T> T twice(T x) { return x + x; }
float2 narrowed(float3 v) { return v; }
float gain1() { return 1; }
float gainTINT() { return 7; }
#line 100
FILLER
#if 1
float line_number() { return __LINE__ + __COUNTER__; }
#endif
float tint() { return JOIN(gain, TINT)(); }
#ifdef EXTRA
float extra(float x) { return EXTRA; }
#endif
FILLER2
cbuffer Staged : register(ps, b3) : register(vs, b5) { float4 offset; };
"#;

const SHADER: &str = r#"
#include "common.h"
cbuffer Object { float4x3 world; };
float4 main(float4 p : P) : SV_Target { return float4(mul(p, view) + mul(p, world), twice(time) * tint()); }
float4 other() : OUTPUT { return offset + line_number() + pad_a0(time) + pad_b9(time); }
"#;

/// Enough functions to be worth a checkpoint.
fn filler(prefix: &str, factor: u32) -> String {
    (0..20).map(|i| format!("float {prefix}{i}(float x) {{ return x * {factor} + {i}; }}\n")).collect()
}

fn summary(result: Result<Output, Error>) -> Result<impl PartialEq + std::fmt::Debug, String> {
    let warnings = |output: &Output| output.diagnostics.iter().map(ToString::to_string).collect::<Vec<_>>();
    result.map(|output| (output.object.clone(), warnings(&output), output.includes)).map_err(|error| error.to_string())
}

#[test]
fn results_do_not_depend_on_earlier_jobs() {
    let choices: [&[&str]; 5] = [
        &["-Tps_6_0 -Emain", "-Tps_6_0 -Eother -DOUTPUT=SV_Target", "-Tvs_6_0 -Eother"],
        &["-DUNUSED", "-DTINT=1", "-DTINT=missing"],
        &["-O3", "-DEXTRA=x*x", "-DEXTRA=(", "-Dtime=clock"],
        &["-O3", "-spirv", "-Zi -Qembed_debug", "-spirv -Zi", "-P"],
        &["-HV 2021", "-HV 202x"],
    ];
    let (mut batch, mut compiled) = (Batch::default(), 0);
    for round in 0..240 {
        let mut digits = round * 7;
        let flags = choices.map(|list| {
            let choice = list[digits % list.len()];
            digits /= list.len();
            choice
        });
        let options = Options::from_args(flags.join(" ").split(' ')).unwrap();
        // The header is edited half way, and its includer has it on one of two lines.
        let header = HEADER.replace("FILLER2", &filler("pad_b", 2 + round as u32 / 120));
        let header = header.replace("FILLER", &filler("pad_a", 2));
        let includes = |_: &str| io::Result::Ok(Source::from(&header));
        let (name, shader) = if round % 5 == 0 { ("a.hlsl", SHADER) } else { ("b.hlsl", SHADER.trim_start()) };

        let alone = summary(hlslc::compile_with_includes(name, shader, &options, includes));
        assert_eq!(summary(batch.compile(name, shader, &options, includes)), alone, "{flags:?}");
        compiled += usize::from(alone.is_ok());
    }
    assert!((100..240).contains(&compiled), "{compiled}");
}

/// Each is checked differently under one of the options below, though its tokens are the same.
const DEPENDENT: &[&str] = &[
    "[[vk::binding(7)]] Texture2D image; float probe() { return image[uint2(0, 0)].x; }",
    "Texture2D image : register(u0); float probe() { return image[uint2(0, 0)].x; }",
    "StructuredBuffer<row_major float2x3> rows; float probe() { return rows[0][1].x; }",
    "float probe() { return vk::RawBufferLoad<float>(0); }",
    "half gain; float probe() { return gain * 2.5h; }",
    "float probe() { return sizeof(min16float); }",
    "float probe() { vector<float, 5> v = 1; return v[4]; }",
    "static float ResourceDescriptorHeap = 2; float probe() { return ResourceDescriptorHeap; }",
    "float gain; float probe() { gain = 3; return gain; }",
    "cbuffer Staged : register(ps, b3) : register(vs, b5) { float gain; }; float probe() { return gain; }",
    "struct [raypayload] Payload { float x; }; float probe() { return 1; }",
];

#[test]
fn a_check_is_shared_only_between_options_that_agree_on_it() {
    let targets = [
        "-Tps_6_2",
        "-Tps_6_2 -spirv",
        "-Tvs_6_2",
        "-Tps_6_2 -enable-16bit-types",
        "-Tps_6_6",
        "-Tps_6_7",
        "-Tps_6_9",
        "-Tps_6_2 -HV 2016",
        "-Tps_6_2 -HV 2016 -Gec",
    ];
    let ending = "float4 pixel() : SV_Target { return probe(); } float4 vertex() : SV_Position { return probe(); }";
    for dependent in DEPENDENT {
        let shader = [&filler("before", 2), *dependent, &filler("after", 2), ending].join("\n");
        let no_files = |_: &str| io::Result::Err(io::ErrorKind::NotFound.into());
        for first in targets {
            let mut batch = Batch::default();
            for flags in [first].into_iter().chain(targets) {
                let entry = if flags.contains("vs_") { "vertex" } else { "pixel" };
                let options = Options::from_args(flags.split(' ')).unwrap().entry(entry);
                let alone = summary(hlslc::compile("a.hlsl", &shader, &options));
                assert_eq!(
                    summary(batch.compile("a.hlsl", &shader, &options, no_files)),
                    alone,
                    "{flags}: {dependent}"
                );
            }
        }
    }
}
