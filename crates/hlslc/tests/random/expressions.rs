//! Random expressions. None overflows a signed number, divides by zero or rounds a float, and the order of their
//! side effects does not matter.

use crate::program::{Generator, Variable};
use crate::types::Type;

/// Each capital stands for an expression: `U` a `uint`, `B` a `bool`, `V` one of the type in hand, `W` any vector,
/// `F` a small whole `float` and `K` a literal. `X` is like `V`, but the same each time.
const INTEGER: &[&str] = &[
    "(V + V)",
    "(V + V)",
    "(V - V)",
    "(V * V)",
    "(V & V)",
    "(V | V)",
    "(V ^ V)",
    "(V + K)",
    "(V - K)",
    "(V * K)",
    "(V & K)",
    "(V ^ K)",
    "(V | K)",
    "(~V)",
    "(0u - V)",
    "(V << (U & 31u))",
    "(V >> (V & 31u))",
    "(V >> 3u)",
    "(V << 5u)",
    "(V / (V | 1u))",
    "(V % (V | 1u))",
    "(V / 8u)",
    "(V % 4u)",
    "(V % 7u)",
    "min(V, V)",
    "max(V, V)",
    "clamp(V, 3u, 900u)",
    "mad(V, V, V)",
    "countbits(V)",
    "reversebits(V)",
    "firstbitlow(V)",
    "firstbithigh(V)",
    "asuint(asint(V) >> 2)",
    "asuint(min(asint(V), asint(V)))",
    "asuint(abs(asint(V) >> 1))",
    "(B ? V : V)",
    "asuint(asint(V) / asint((V & 63u) + 1u))",
    "select(V < V, V, V)",
    "(V << V)",
    "(V >> K)",
    "(V % (K | 1u))",
    "((V + X) - X)",
    "(X + (V - X))",
    "(X ^ (X ^ V))",
    "((X | V) & X)",
    "(((V & K) + (V & 15u)) >> 4u)",
    "(((V << 30u) >> 29u) & K)",
    "select((V & 7u) > K, V, X)",
    "select(asint(V >> 1u) <= asint(K), V, K)",
    "asuint(asint(V) % asint((V & 63u) + 1u))",
    "asuint(asint(V) / 4)",
    "asuint(sign(asint(V)))",
    "asuint(clamp(asint(V), -5, 70))",
];
const SCALAR: &[&str] = &[
    "uint(B)",
    "(B ? K : K)",
    "In[U % 16u]",
    "table[U % 5u]",
    "W.x",
    "W.y",
    "W[U & 1u]",
    "dot(W.xy, W.yx)",
    "asuint(int(F))",
    "note(U)",
    "uint((uint64_t(U) * U) >> 32)",
    "uint(int64_t(asint(U)) >> (U & 63u))",
    "uint((uint64_t(U) << 20) / (uint64_t(U) + 1))",
    "Raw.Load(lane * 32u + 4u)",
    "Raw.Load2(lane * 32u + (U & 4u)).y",
];
/// For [`Type::Sized`]. `T` is its name, and `S` that of its signed kin.
const SIZED: &[&str] = &[
    "(V + V)",
    "(V - V)",
    "(V * V)",
    "(V ^ V)",
    "(V + T(K))",
    "(V - T(K))",
    "(V * T(K))",
    "(V & T(asint(K)))",
    "(V | T(K))",
    "(~V)",
    "(V << V)",
    "(V << T(K))",
    "(V >> T(K))",
    "((V << T(9)) >> T(9))",
    "((V >> T(9)) << T(9))",
    "(V / (V | T(1)))",
    "(V % (T(K) | T(1)))",
    "(V % T(8))",
    "min(V, V)",
    "mad(V, V, V)",
    "reversebits(V)",
    "T(countbits(V))",
    "T(firstbitlow(V))",
    "T(firstbithigh(V))",
    "T(firstbithigh(S(V)))",
    "T(S(V) >> S(K))",
    "T(max(S(V), S(asint(K))))",
    "T(S(V) / S((V & T(63)) + T(1)))",
    "T(S(V) % S((V & T(63)) + T(1)))",
    "T(abs(S(V) >> S(1)))",
    "T(sign(S(V)))",
    "T(int16_t(V))",
    "T(uint16_t(V))",
    "T(S(F))",
    "(V >= T(K) ? V : V)",
    "(S(V) < S(asint(K)) ? V : T(K))",
    "dot(vector<T, 2>(V, V), vector<T, 2>(V, T(K)))",
];
const SIZED_LEAF: &[&str] = &["T(U)", "T(U)", "T(asint(U))", "T(B)", "T(asint(K))"];
const FROM_SIZED: &[&str] = &["uint(V)", "asuint(int(S(V)))", "uint(uint64_t(V) >> 9)", "uint(int64_t(S(V)) >> 32)"];
/// Statements.
const EFFECT: &[&str] = &[
    "keep(U);",
    "keep(U);",
    "put(Out, U);",
    "Raw.Store(lane * 32u + 4u, U);",
    "Raw.Store(lane * 32u + (U & 12u), U);",
    "Raw.Store2(lane * 32u, W.xy);",
    "{ uint old; Raw.InterlockedAdd(lane * 32u + 4u, U, old); keep(old); }",
    "InterlockedXor(Out[4 + lane], U);",
];
const WAVE: &[&str] =
    &["WaveActiveSum(U)", "WaveActiveMax(U)", "WavePrefixSum(U)", "WaveReadLaneFirst(U)", "WaveActiveCountBits(B)"];
const BOOLEAN: &[&str] = &[
    "(U < U)",
    "(U >= U)",
    "(U == U)",
    "(U != K)",
    "(U > K)",
    "(K <= U)",
    "((U & 1u) == 0u)",
    "((U & 3u) != 1u)",
    "bool(U & 4u)",
    "(asint(U) < asint(U))",
    "(asint(U) >= 0)",
    "(!B)",
    "(B && B)",
    "(B || B)",
    "(B == B)",
    "(B ? B : B)",
    "any(W > K)",
    "all(W.xy != W.xy)",
    "(F < F)",
    "(!(F >= F))",
    "(B && note(U) > K)",
    "(B || note(U) > K)",
    "(B != (X == X))",
    "true",
    "false",
];
const FLOAT: &[&str] = &[
    "(F + F)",
    "(F - F)",
    "(-F)",
    "(F * 2.0)",
    "(F * -1.0)",
    "(F * 0.0)",
    "(F + 3.0)",
    "(4.0 - F)",
    "(F * 8.0 / 4.0)",
    "abs(F)",
    "min(F, F)",
    "saturate(F)",
    "clamp(F, 0.0, 1.0)",
    "mad(F, 2.0, F)",
    "(B ? F : F)",
    "float(B)",
    "lerp(F, F, float(B))",
    "(-(F - F))",
    "((4.0 - F) + 3.0)",
    "abs(-F)",
    "floor(F * 0.25)",
    "step(F, F)",
];

impl Generator {
    pub fn literal(&mut self) -> String {
        let number = match self.below(4) {
            0 => self.pick(&[0, 1, 1, 2, 31, 32, 255, 256, 1 << 31, u32::MAX]),
            1 => self.below(u32::MAX),
            _ => self.below(12),
        };
        format!("{number}u")
    }

    pub fn expression(&mut self, ty: &Type, depth: u32) -> String {
        let is_leaf = depth == 0 || self.one_in(4) || matches!(ty, Type::Array(..) | Type::Struct(..));
        if is_leaf
            && !self.one_in(8)
            && let Some(place) = self.place(ty, depth.saturating_sub(1), |_| true)
        {
            return place;
        }
        let pattern = match ty {
            Type::Uint if is_leaf => "K",
            Type::Bool if is_leaf => "((lane & K) == 0u)",
            Type::Uint if self.has_waves && self.one_in(6) => self.pick(WAVE),
            Type::Uint if self.one_in(4) => self.pick(SCALAR),
            Type::Uint if self.one_in(6) => {
                let (pattern, bits) = (self.pick(FROM_SIZED), self.pick(&[16, 64]));
                return self.fill(pattern, &Type::Sized(bits), depth);
            }
            Type::Uint => self.pick(INTEGER),
            Type::Bool => self.pick(BOOLEAN),
            Type::Sized(_) => self.pick(if is_leaf { SIZED_LEAF } else { SIZED }),
            Type::Vector(lanes) if !is_leaf && self.one_in(3) => return self.rearranged(*lanes, depth - 1),
            Type::Vector(_) if !is_leaf && !self.one_in(5) => self.pick(INTEGER),
            Type::Matrix(rows, columns) if !is_leaf && self.one_in(3) => {
                return format!("transpose({})", self.expression(&Type::Matrix(*columns, *rows), depth - 1));
            }
            Type::Matrix(..) if !is_leaf => self.pick(&["(V + V)", "(V * K)", "(B ? V : V)"]),
            Type::Vector(_) | Type::Matrix(..) => return format!("{ty}({})", self.list(ty, depth.saturating_sub(1))),
            Type::Struct(..) => return format!("(({ty}){})", self.literal()),
            Type::Array(..) => {
                return self.place(ty, 0, |_| true).expect("an array is only asked for where one is in scope");
            }
        };
        self.fill(pattern, ty, depth.saturating_sub(1))
    }

    pub fn effect(&mut self) -> String {
        let pattern = self.pick(EFFECT);
        self.fill(pattern, &Type::Uint, 2)
    }

    /// The contents of an initialiser list.
    pub fn list(&mut self, ty: &Type, depth: u32) -> String {
        let item = |part: &Type| match part {
            Type::Array(..) | Type::Struct(..) => self.list(part, 0),
            _ => self.expression(part, depth),
        };
        ty.parts().iter().map(item).collect::<Vec<_>>().join(", ")
    }

    fn rearranged(&mut self, lanes: u32, depth: u32) -> String {
        let source = 2 + self.below(3);
        let vector = self.expression(&Type::Vector(source), depth);
        if self.one_in(4) {
            return format!("mul({vector}, {})", self.expression(&Type::Matrix(source, lanes), 0));
        }
        let swizzle: String = (0..lanes).map(|_| self.pick(&['x', 'y', 'z', 'w'][..source as usize])).collect();
        format!("{vector}.{swizzle}")
    }

    fn fill(&mut self, pattern: &str, ty: &Type, depth: u32) -> String {
        let (mut text, mut repeated, letters) = (String::new(), None, pattern.as_bytes());
        for (position, &letter) in letters.iter().enumerate() {
            let is_in_word = letters.get(position + 1).is_some_and(u8::is_ascii_alphabetic);
            text += &match letter {
                _ if is_in_word => char::from(letter).to_string(),
                b'U' => self.expression(&Type::Uint, depth),
                b'B' => self.expression(&Type::Bool, depth),
                b'V' => self.expression(ty, depth),
                b'X' => repeated.get_or_insert_with(|| self.expression(ty, depth)).clone(),
                b'W' => {
                    let lanes = 2 + self.below(3);
                    self.expression(&Type::Vector(lanes), depth)
                }
                b'F' => {
                    let pattern = if depth == 0 { "float(U & 255u)" } else { self.pick(FLOAT) };
                    self.fill(pattern, ty, depth.saturating_sub(1))
                }
                b'T' => ty.to_string(),
                b'S' => ty.to_string().replace("uint", "int"),
                b'K' => format!("({})", self.literal()),
                _ => char::from(letter).to_string(),
            };
        }
        text
    }

    /// A variable, or a part of one, of the given type.
    pub fn place(&mut self, wanted: &Type, depth: u32, is_allowed: impl Fn(&Variable) -> bool) -> Option<String> {
        let candidates: Vec<_> = self
            .scope
            .iter()
            .filter(|variable| variable.ty.contains(wanted) && is_allowed(variable))
            .cloned()
            .collect();
        // Recent variables more often than not, so that values flow.
        let recent = if self.one_in(2) { candidates.len().saturating_sub(3) } else { 0 };
        let Variable { name: mut text, mut ty, .. } =
            (!candidates.is_empty()).then(|| self.pick(&candidates[recent..]))?;
        while ty != *wanted {
            let parts = ty.parts();
            let fitting: Vec<_> = (0..parts.len()).filter(|&index| parts[index].contains(wanted)).collect();
            let index = self.pick(&fitting);
            text += &match ty {
                Type::Struct(..) => format!(".m{index}"),
                _ if depth > 0 && self.one_in(2) => format!("[{} % {}u]", self.index(depth - 1), parts.len()),
                Type::Vector(_) => format!(".{}", ["x", "y", "z", "w"][index]),
                _ => format!("[{index}]"),
            };
            ty = parts[index].clone();
        }
        Some(text)
    }

    fn index(&mut self, depth: u32) -> String {
        let counter = self.place(&Type::Uint, 0, |variable| variable.name.starts_with('i')).filter(|_| !self.one_in(3));
        counter.unwrap_or_else(|| self.expression(&Type::Uint, depth))
    }
}
