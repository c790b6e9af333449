//! Compute shaders of any size, each large in one way.

pub struct Workload {
    pub name: &'static str,
    /// A size that takes a few milliseconds, so that starting the process is a small part.
    pub size: usize,
    pub source: fn(usize) -> String,
}

/// Real shaders are mostly headers that they do not use.
pub const HEADERS: Workload = Workload {
    name: "unused functions",
    size: 1000,
    source: |size| shader(&repeat(size, FUNCTION), "x = shade0(x.xxx, 2);"),
};

pub const WORKLOADS: &[Workload] = &[
    HEADERS,
    Workload {
        name: "functions",
        size: 100,
        source: |size| shader(&repeat(size, FUNCTION), &repeat(size, "x = shade@(x.xxx + id, 2);")),
    },
    Workload {
        name: "statements",
        size: 1000,
        source: |size| shader("", &repeat(size, "x = sin(x) * @ + data[id + @];")),
    },
    Workload {
        name: "branches",
        size: 500,
        source: |size| shader("", &repeat(size, "if (x > @) { data[@] = x; } else { x = sin(x); }")),
    },
    Workload {
        name: "loops",
        size: 200,
        source: |size| shader("", &repeat(size, "for (uint i@ = 0; i@ < id; ++i@) { x += data[i@ + @]; }")),
    },
    Workload {
        name: "resources",
        size: 500,
        source: |size| shader(&repeat(size, "Texture2D<float> map@;"), &repeat(size, "x += map@[id.xx];")),
    },
    Workload {
        name: "unrolled iterations",
        size: 1000,
        source: |size| {
            shader("", &format!("[unroll({size})] for (uint i = 0; i < {size}; ++i) {{ x = sin(x) + data[i]; }}"))
        },
    },
];

const FUNCTION: &str = "
float shade@(float3 normal, float power) {
    float facing = saturate(dot(normalize(normal), float3(0.2, @, 0.7)));
    return facing > 0.5 ? pow(facing, power) : lerp(facing, 1, 0.25);
}";

/// `count` copies of `text`, with the copy's number for each `@`.
fn repeat(count: usize, text: &str) -> String {
    (0..count).map(|number| text.replace('@', &number.to_string()) + "\n").collect()
}

fn shader(declarations: &str, statements: &str) -> String {
    format!(
        "RWStructuredBuffer<float> data;
{declarations}
[numthreads(64, 1, 1)] void main(uint id : SV_DispatchThreadID) {{
float x = data[id];
{statements}
data[id] = x;
}}
"
    )
}
