//! The table of attributes, and their checked form.

use hlslc_source::Loc;

/// What an attribute may stand on.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Subject {
    Loop,
    If,
    Switch,
    OtherStatement,
    Function,
    /// Or a parameter, a field or a `cbuffer`.
    Variable,
    Record,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum ArgKind {
    Int,
    /// An integer that may be negative.
    Signed,
    Float,
    /// A `float4`, or a constant for none.
    Plane,
    Text,
    /// An identifier, which is kept as text.
    Name,
}

pub(crate) struct Definition {
    pub kind: AttributeKind,
    pub name: &'static str,
    pub args: &'static [ArgKind],
    pub required: usize,
    pub subjects: &'static [Subject],
}

macro_rules! attributes {
    ($($kind:ident $name:literal ($($arg:ident)* $(; $($optional:ident)*)?) $($subject:ident)*;)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        pub enum AttributeKind { $($kind,)* }

        /// Arguments after `;` are optional.
        pub(crate) static DEFINITIONS: &[Definition] = &[$(Definition {
            kind: AttributeKind::$kind,
            name: $name,
            args: &[$(ArgKind::$arg,)* $($(ArgKind::$optional,)*)?],
            required: <[ArgKind]>::len(&[$(ArgKind::$arg),*]),
            subjects: &[$(Subject::$subject),*],
        },)*];
    };
}

attributes! {
    Unroll "unroll" (; Int) Loop;
    Loop "loop" () Loop;
    FastOpt "fastopt" () Loop;
    AllowUavCondition "allow_uav_condition" () Loop;
    Branch "branch" () If Switch;
    Flatten "flatten" () If Switch;
    ForceCase "forcecase" () Switch;
    Call "call" () Switch;

    NumThreads "numthreads" (Int Int Int) Function;
    RootSignature "RootSignature" (Text) Function;
    Shader "shader" (Text) Function;
    WaveSize "WaveSize" (Int; Int Int) Function;
    EarlyDepthStencil "earlydepthstencil" () Function;
    WaveOpsIncludeHelperLanes "WaveOpsIncludeHelperLanes" () Function;
    Domain "domain" (Text) Function;
    Partitioning "partitioning" (Text) Function;
    OutputTopology "outputtopology" (Text) Function;
    OutputControlPoints "outputcontrolpoints" (Int) Function;
    PatchConstantFunction "patchconstantfunc" (Text) Function;
    ClipPlanes "clipplanes" (; Plane Plane Plane Plane Plane Plane) Function;
    MaxTessFactor "maxtessfactor" (Float) Function;
    MaxVertexCount "maxvertexcount" (Int) Function;
    Instance "instance" (Int) Function;
    NoInline "noinline" () Function;
    Experimental "experimental" (Text Text) Function;
    MaybeUnused "maybe_unused" () Variable Function Record;
    NoDiscard "nodiscard" () Function Record;
    RayPayload "raypayload" () Record;

    NodeLaunch "NodeLaunch" (Text) Function;
    NodeId "NodeID" (Text; Int) Function Variable;
    NodeIsProgramEntry "NodeIsProgramEntry" () Function;
    NodeLocalRootArguments "NodeLocalRootArgumentsTableIndex" (Signed) Function;
    NodeShareInputOf "NodeShareInputOf" (Text; Int) Function;
    NodeDispatchGrid "NodeDispatchGrid" (Int Int Int) Function;
    NodeMaxDispatchGrid "NodeMaxDispatchGrid" (Int Int Int) Function;
    NodeMaxRecursionDepth "NodeMaxRecursionDepth" (Int) Function;
    NodeTrackInputSharing "NodeTrackRWInputSharing" () Record;
    MaxRecords "MaxRecords" (Int) Variable;
    MaxRecordsSharedWith "MaxRecordsSharedWith" (Name) Variable;
    NodeArraySize "NodeArraySize" (Signed) Variable;
    AllowSparseNodes "AllowSparseNodes" () Variable;
    UnboundedSparseNodes "UnboundedSparseNodes" () Variable;

    VkBinding "vk::binding" (Int; Int) Variable;
    VkCounterBinding "vk::counter_binding" (Int) Variable;
    VkPushConstant "vk::push_constant" () Variable;
    VkConstantId "vk::constant_id" (Int) Variable;
    VkImageFormat "vk::image_format" (Text) Variable;
    VkInputAttachmentIndex "vk::input_attachment_index" (Int) Variable;
    VkCombinedImageSampler "vk::combinedImageSampler" () Variable;
    VkShaderRecordExt "vk::shader_record_ext" () Variable;
    VkShaderRecordNv "vk::shader_record_nv" () Variable;
    VkOffset "vk::offset" (Int) Variable;
    VkLocation "vk::location" (Int) Variable Function;
    VkIndex "vk::index" (Int) Variable Function;
    VkBuiltin "vk::builtin" (Text) Variable Function;
    VkAliasedPointer "vk::aliased_pointer" () Variable;
    VkExtInstruction "vk::ext_instruction" (Int; Text) Function;
    VkExtCapability "vk::ext_capability" (Int) Variable Function;
    VkExtExtension "vk::ext_extension" (Text) Variable Function;
    VkExtReference "vk::ext_reference" () Variable;
    VkExtLiteral "vk::ext_literal" () Variable;
    VkExtTypeOf "vk::ext_type_of" () Variable;
    VkExtBuiltinInput "vk::ext_builtin_input" (Int) Variable;
    VkExtBuiltinOutput "vk::ext_builtin_output" (Int) Variable;
    VkExtDecorate "vk::ext_decorate" (Int; Int Int Int Int) Variable Function;
    VkExtDecorateId "vk::ext_decorate_id" (Int; Int Int Int Int) Variable Function;
    VkExtDecorateString "vk::ext_decorate_string" (Int Text; Text Text Text) Variable Function;
    VkSpvExecutionMode "vk::spvexecutionmode" (Int) Function;
    VkPostDepthCoverage "vk::post_depth_coverage" () Function;
    VkEarlyAndLateTests "vk::early_and_late_tests" () Function;
    VkDepthUnchanged "vk::depth_unchanged" () Function;
    VkStencilUnchangedFront "vk::stencil_ref_unchanged_front" () Function;
    VkStencilGreaterEqualFront "vk::stencil_ref_greater_equal_front" () Function;
    VkStencilLessEqualFront "vk::stencil_ref_less_equal_front" () Function;
    VkStencilUnchangedBack "vk::stencil_ref_unchanged_back" () Function;
    VkStencilGreaterEqualBack "vk::stencil_ref_greater_equal_back" () Function;
    VkStencilLessEqualBack "vk::stencil_ref_less_equal_back" () Function;
}

impl AttributeKind {
    pub fn name(self) -> &'static str {
        DEFINITIONS[self as usize].name
    }

    pub fn is_vulkan_execution_mode(self) -> bool {
        (Self::VkPostDepthCoverage as u8..=Self::VkStencilLessEqualBack as u8).contains(&(self as u8))
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Arg<'a> {
    Plane(&'a crate::tree::Expr<'a>),
    Int(u32),
    Float(f32),
    Text(&'a str),
}

#[derive(Clone, Copy, Debug)]
pub struct Attribute<'a> {
    pub kind: AttributeKind,
    pub args: &'a [Arg<'a>],
    pub loc: Loc,
}

impl<'a> Attribute<'a> {
    pub fn int(&self, index: usize) -> Option<u32> {
        if let Arg::Int(value) = *self.args.get(index)? { Some(value) } else { None }
    }

    pub(crate) fn has_arguments_of(&self, other: &Attribute) -> bool {
        let count = self.args.len();
        count == other.args.len() && self.text() == other.text() && (0..count).all(|at| self.int(at) == other.int(at))
    }

    /// The first argument, or nothing if that is no string.
    pub fn text(&self) -> &'a str {
        if let Some(Arg::Text(text)) = self.args.first() { text } else { "" }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Attributes<'a>(pub &'a [Attribute<'a>]);

impl<'a> Attributes<'a> {
    /// Of several, the last counts.
    pub fn get(self, kind: AttributeKind) -> Option<&'a Attribute<'a>> {
        self.0.iter().rfind(|attribute| attribute.kind == kind)
    }

    pub fn has(self, kind: AttributeKind) -> bool {
        self.get(kind).is_some()
    }

    /// The first argument of an attribute.
    pub fn int(self, kind: AttributeKind) -> Option<u32> {
        self.get(kind)?.int(0)
    }
}
