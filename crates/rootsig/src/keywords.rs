//! The named values of the grammar, which are matched in any letter case.

pub struct Keywords {
    /// What they are, for messages.
    pub what: &'static str,
    pub prefix: &'static str,
    pub values: &'static [(&'static str, u32)],
}

impl Keywords {
    pub fn find(&self, word: &str) -> Option<u32> {
        let name = strip_prefix(word, self.prefix)?;
        self.values.iter().find(|value| value.0.eq_ignore_ascii_case(name)).map(|value| value.1)
    }

    pub fn has_value(&self, value: u32) -> bool {
        self.values.iter().any(|known| known.1 == value)
    }

    pub fn all_bits(&self) -> u32 {
        self.values.iter().fold(0, |bits, value| bits | value.1)
    }
}

pub fn strip_prefix<'a>(word: &'a str, prefix: &str) -> Option<&'a str> {
    word.split_at_checked(prefix.len()).filter(|(start, _)| start.eq_ignore_ascii_case(prefix)).map(|(_, rest)| rest)
}

pub const LOCAL: u32 = 0x80;

pub const ROOT_FLAGS: Keywords = Keywords {
    what: "a root flag",
    prefix: "",
    values: &[
        ("ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT", 0x1),
        ("DENY_VERTEX_SHADER_ROOT_ACCESS", 0x2),
        ("DENY_HULL_SHADER_ROOT_ACCESS", 0x4),
        ("DENY_DOMAIN_SHADER_ROOT_ACCESS", 0x8),
        ("DENY_GEOMETRY_SHADER_ROOT_ACCESS", 0x10),
        ("DENY_PIXEL_SHADER_ROOT_ACCESS", 0x20),
        ("ALLOW_STREAM_OUTPUT", 0x40),
        ("LOCAL_ROOT_SIGNATURE", LOCAL),
        ("DENY_AMPLIFICATION_SHADER_ROOT_ACCESS", 0x100),
        ("DENY_MESH_SHADER_ROOT_ACCESS", 0x200),
        ("CBV_SRV_UAV_HEAP_DIRECTLY_INDEXED", 0x400),
        ("SAMPLER_HEAP_DIRECTLY_INDEXED", 0x800),
    ],
};

pub const DESCRIPTORS_VOLATILE: u32 = 0x1;
pub const DATA_STATIC: u32 = 0x8;

pub const RANGE_FLAGS: Keywords = Keywords {
    what: "a range flag",
    prefix: "",
    values: &[
        ("DATA_VOLATILE", 0x2),
        ("DATA_STATIC_WHILE_SET_AT_EXECUTE", 0x4),
        ("DATA_STATIC", DATA_STATIC),
        ("DESCRIPTORS_VOLATILE", DESCRIPTORS_VOLATILE),
        ("DESCRIPTORS_STATIC_KEEPING_BUFFER_BOUNDS_CHECKS", 0x10000),
    ],
};

pub const DATA_FLAGS: Keywords =
    Keywords { what: "a root descriptor flag", prefix: "", values: RANGE_FLAGS.values.split_at(3).0 };

#[rustfmt::skip]
pub const VISIBILITIES: Keywords = Keywords {
    what: "a visibility",
    prefix: "SHADER_VISIBILITY_",
    values: &[
        ("ALL", 0), ("VERTEX", 1), ("HULL", 2), ("DOMAIN", 3), ("GEOMETRY", 4), ("PIXEL", 5), ("AMPLIFICATION", 6),
        ("MESH", 7),
    ],
};

/// A filter's name may have one of [`REDUCTIONS`] after the prefix.
pub const FILTERS: Keywords = Keywords {
    what: "a filter",
    prefix: "FILTER_",
    values: &[
        ("MIN_MAG_MIP_POINT", 0x00),
        ("MIN_MAG_POINT_MIP_LINEAR", 0x01),
        ("MIN_POINT_MAG_LINEAR_MIP_POINT", 0x04),
        ("MIN_POINT_MAG_MIP_LINEAR", 0x05),
        ("MIN_LINEAR_MAG_MIP_POINT", 0x10),
        ("MIN_LINEAR_MAG_POINT_MIP_LINEAR", 0x11),
        ("MIN_MAG_LINEAR_MIP_POINT", 0x14),
        ("MIN_MAG_MIP_LINEAR", 0x15),
        ("ANISOTROPIC", 0x55),
    ],
};

pub const COMPARISON_FILTER: u32 = 0x80;
pub const REDUCTION_BITS: u32 = 0x180;
pub const REDUCTIONS: [(&str, u32); 4] =
    [("FILTER_", 0), ("FILTER_COMPARISON_", COMPARISON_FILTER), ("FILTER_MINIMUM_", 0x100), ("FILTER_MAXIMUM_", 0x180)];

pub const ADDRESS_MODES: Keywords = Keywords {
    what: "an address mode",
    prefix: "TEXTURE_ADDRESS_",
    values: &[("WRAP", 1), ("MIRROR", 2), ("CLAMP", 3), ("BORDER", 4), ("MIRROR_ONCE", 5)],
};

#[rustfmt::skip]
pub const COMPARISONS: Keywords = Keywords {
    what: "a comparison",
    prefix: "COMPARISON_",
    values: &[
        ("NONE", 0), ("NEVER", 1), ("LESS", 2), ("EQUAL", 3), ("LESS_EQUAL", 4), ("GREATER", 5), ("NOT_EQUAL", 6),
        ("GREATER_EQUAL", 7), ("ALWAYS", 8),
    ],
};

#[rustfmt::skip]
pub const BORDER_COLORS: Keywords = Keywords {
    what: "a border colour",
    prefix: "STATIC_BORDER_COLOR_",
    values: &[
        ("TRANSPARENT_BLACK", 0), ("OPAQUE_BLACK", 1), ("OPAQUE_WHITE", 2), ("OPAQUE_BLACK_UINT", 3),
        ("OPAQUE_WHITE_UINT", 4),
    ],
};
