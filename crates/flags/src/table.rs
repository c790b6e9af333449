//! Every flag. A row is `Name "spelling other-spelling" Form("VALUES") "what it does";`.

/// How a flag takes its values.
#[derive(Clone, Copy)]
pub(crate) enum Form {
    Switch,
    /// `-Wall`
    Joined(&'static str),
    /// `-DX` or `-D X`
    Either(&'static str),
    /// `-fvk-b-shift 10 0`: one argument for each word.
    Separate(&'static str),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Group {
    Input,
    Language,
    Code,
    Output,
    Diagnostics,
    Debug,
    Container,
    Spirv,
    Other,
    NoEffect,
    Refused,
}

pub(crate) struct Row {
    pub flag: Flag,
    pub spellings: &'static [&'static str],
    pub form: Form,
    pub group: Group,
    pub help: &'static str,
}

macro_rules! flags {
    ($($group:ident { $($flag:ident $($spelling:literal)|+ $form:ident $(($values:literal))? $help:literal;)* })*) => {
        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        pub enum Flag { $($(#[doc = $help] $flag,)*)* }

        /// Indexed by [`Flag`].
        pub(crate) static ROWS: &[Row] = &[$($(Row {
            flag: Flag::$flag,
            spellings: &[$($spelling),+],
            form: Form::$form $(($values))?,
            group: Group::$group,
            help: $help,
        },)*)*];

        /// For each row, a bit for each byte that one of its spellings starts with.
        pub(crate) static INITIALS: [u128; ROWS.len()] = [$($($(1 << $spelling.as_bytes()[0])|+,)*)*];
    };
}

impl Flag {
    /// Whether its value must follow it in the same word.
    pub fn is_joined(self) -> bool {
        matches!(self.row().form, Form::Joined(_))
    }

    /// The usual spelling, without its dash.
    pub fn name(self) -> &'static str {
        self.row().spellings[0]
    }

    pub fn is_for_spirv(self) -> bool {
        self.row().group == Group::Spirv
    }

    pub(crate) fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }
}

flags! {
    Input {
        Profile "T" Either("PROFILE") "stage and shader model, such as cs_6_6, lib_6_8 or rootsig_1_1";
        Entry "E" Either("NAME") "entry point (default: main)";
        Define "D" Either("NAME[=VALUE]") "define a macro";
        IncludeDir "I" Either("DIR") "search DIR for included files";
        IgnoreLineDirectives "ignore-line-directives" Switch "ignore #line";
        LegacyMacroExpansion "flegacy-macro-expansion" Switch "expand the operands of ## first, as FXC does";
    }
    Language {
        LanguageVersion "HV" Separate("YEAR") "HLSL 2016, 2017, 2018, 2021 (default) or 202x";
        Enable16BitTypes "enable-16bit-types" Switch "true 16-bit types in place of minimum precision";
        RowMajor "Zpr" Switch "matrices are row-major by default";
        ColumnMajor "Zpc" Switch "matrices are column-major by default";
        Compatibility "Gec" Switch "accept HLSL from before Direct3D 10; implies -HV 2016";
        EnablePayloadQualifiers "enable-payload-qualifiers" Switch "payload access qualifiers (default from 6.7)";
        DisablePayloadQualifiers "disable-payload-qualifiers" Switch "ignore payload access qualifiers";
        DefaultLinkage "default-linkage" Separate("internal|external") "linkage of a library's plain functions";
        Exports "exports" Separate("LIST") "export only these: `name;new=old;...`";
        ExportShadersOnly "export-shaders-only" Switch "export only a library's entry points";
        RootSignatureDefine "rootsig-define" Separate("MACRO") "take the root signature from a macro";
        RootSignatureVersion "force-rootsig-ver" | "force_rootsig_ver" Either("PROFILE") "rootsig_1_0 or rootsig_1_1";
    }
    Code {
        Od "Od" Switch "run only the passes that legal code needs";
        O0 "O0" Switch "the same as -Od";
        O1 "O1" Switch "optimise";
        O2 "O2" Switch "optimise";
        O3 "O3" Switch "optimise (default)";
        IeeeStrict "Gis" Switch "treat every floating-point operation as precise";
        Denorm "denorm" Either("any|preserve|ftz") "how 32-bit denormals are handled";
        AvoidFlowControl "Gfa" Switch "hint that branches should be flattened";
        PreferFlowControl "Gfp" Switch "hint that branches should be kept";
        AllResourcesBound "all-resources-bound" | "all_resources_bound" Switch "promise that every resource is bound";
        ResourcesMayAlias "res-may-alias" | "res_may_alias" Switch "assume that UAVs may overlap";
        AutoBindingSpace "auto-binding-space" Separate("SPACE") "space for resources that name no register";
        LegacyResourceReservation "flegacy-resource-reservation" Switch "unused resources keep their registers";
        PackPrefixStable "pack-prefix-stable" | "pack_prefix_stable" Switch "pack signatures in order (default)";
        PackOptimized "pack-optimized" | "pack_optimized" Switch "pack signatures tightly";
        ValidatorVersion "validator-version" Separate("MAJOR.MINOR") "write the container for this validator";
        SkipValidation "Vd" Switch "allow the profiles that no validator accepts";
    }
    Output {
        Object "Fo" Either("FILE") "write the compiled shader";
        Listing "Fc" Either("FILE") "write the disassembly";
        Header "Fh" Either("FILE") "write the compiled shader as a C array";
        HeaderVariable "Vn" Either("NAME") "name of that array (default: g_ and the entry point)";
        ErrorFile "Fe" Either("FILE") "write errors and warnings to a file";
        ReflectionFile "Fre" Separate("FILE") "write the reflection data";
        RootSignatureFile "Frs" Separate("FILE") "write the root signature";
        HashFile "Fsh" Separate("FILE") "write the shader's hash";
        Preprocess "P" Switch "only preprocess, to the input's name with .i";
        PreprocessFile "Fi" Either("FILE") "where -P writes";
        PrintDependencies "M" Switch "only print a Make rule of the files read";
        WriteDependencies "MD" Switch "compile, and write that rule too";
        DependencyFile "MF" Either("FILE") "where -MD writes; implies it";
        ShowIncludes "H" | "Vi" Switch "list the included files";
        EmitLlvm "emit-llvm" Switch "produce LLVM IR text, before any pass";
        Passes "passes=" Joined("A,B") "with -emit-llvm: run these passes first; see `hlslc opt --help`";
        ReadLlvm "read-llvm" Switch "the input is LLVM IR text, though its name does not end in .ll";
        Triple "mtriple=" Joined("TRIPLE") "replace the target triple of LLVM IR input";
        Encoding "encoding" Separate("utf8|utf16|utf32|wide") "encoding of the library's text outputs";
    }
    Diagnostics {
        Warning "W" Joined("NAME") "also -Wno-NAME, -Werror=NAME, -Wno-error=NAME and -Wall";
        WarningsAreErrors "WX" Switch "treat warnings as errors";
        NoWarnings "no-warnings" | "w" Switch "print no warnings or notes";
        DiagnosticsFormat "fdiagnostics-format=" Joined("clang|msvc") "how a place in a file is written";
        Color "fdiagnostics-color" | "fcolor-diagnostics" Switch "use colour even when not on a terminal";
        NoColor "fno-diagnostics-color" | "fno-color-diagnostics" Switch "never use colour";
        ShowOption "fdiagnostics-show-option" Switch "name each warning's flag (default)";
        NoShowOption "fno-diagnostics-show-option" Switch "do not name it";
        NoCaret "fno-caret-diagnostics" Switch "print only the first line of each diagnostic";
    }
    Debug {
        DebugInfo "Zi" Switch "produce debug information";
        SourceOnlyDebug "Zs" Switch "produce a PDB with only the sources and flags";
        EmbedDebug "Qembed_debug" Switch "keep debug information in the container";
        DebugFile "Fd" Either("FILE|DIR/") "write the PDB";
        HashSource "Zss" Switch "the shader's hash covers its source";
        HashBinary "Zsb" Switch "the shader's hash covers only its code (default)";
    }
    Container {
        DumpBinary "dumpbin" Switch "the input is a compiled shader";
        StripDebug "Qstrip_debug" Switch "leave out debug information";
        StripReflection "Qstrip_reflect" Switch "leave out reflection data";
        StripRootSignature "Qstrip_rootsignature" Switch "leave out the root signature";
        StripPrivate "Qstrip_priv" Switch "leave out private data";
        SetPrivate "setprivate" Either("FILE") "add a file as private data";
        GetPrivate "getprivate" Either("FILE") "write the private data";
        SetRootSignature "setrootsignature" Either("FILE") "check against a compiled root signature, and attach it";
        VerifyRootSignature "verifyrootsignature" Either("FILE") "only check against it";
        ExtractRootSignature "extractrootsignature" Switch "-Fo gets only the root signature";
    }
    Spirv {
        Spirv "spirv" Switch "produce SPIR-V for Vulkan";
        SpvTargetEnv "fspv-target-env=" Joined("ENV") "vulkan1.0 (default) to vulkan1.3, vulkan1.1spirv1.4, universal1.5";
        SpvExtension "fspv-extension=" Joined("NAME") "allow only the extensions so named";
        SpvEntryPointName "fspv-entrypoint-name=" Joined("NAME") "rename the entry point";
        SpvDebug "fspv-debug=" Joined("KIND") "which debug information to produce";
        SpvReflect "fspv-reflect" Switch "record semantics and HLSL types as decorations";
        SpvFlattenResourceArrays "fspv-flatten-resource-arrays" Switch "one binding for each element of an array";
        SpvPreserveBindings "fspv-preserve-bindings" Switch "keep unused resources";
        SpvPreserveInterface "fspv-preserve-interface" Switch "keep unused inputs and outputs";
        SpvMaximalReconvergence "fspv-enable-maximal-reconvergence" Switch "ask for maximal reconvergence";
        SpvVulkanMemoryModel "fspv-use-vulkan-memory-model" Switch "use the Vulkan memory model";
        SpvUnknownImageFormat "fspv-use-unknown-image-format" Switch "do not infer storage images' formats";
        SpvLegacyMatrixOrder "fspv-use-legacy-buffer-matrix-order" Switch "raw buffers hold matrices row-major";
        SpvEmulatedHeap "fspv-use-emulated-heap" Switch "descriptor heaps are arrays of resources (default)";
        SpvDescriptorHeap "fspv-use-descriptor-heap" Switch "descriptor heaps use SPV_EXT_descriptor_heap";
        VkBShift "fvk-b-shift" Separate("SHIFT SPACE") "add SHIFT to the bindings of b registers; SPACE may be `all`";
        VkSShift "fvk-s-shift" Separate("SHIFT SPACE") "the same for s registers";
        VkTShift "fvk-t-shift" Separate("SHIFT SPACE") "the same for t registers";
        VkUShift "fvk-u-shift" Separate("SHIFT SPACE") "the same for u registers";
        VkAutoShiftBindings "fvk-auto-shift-bindings" Switch "shift resources that name no register too";
        VkBindRegister "fvk-bind-register" | "vkbr" Separate("REGISTER SPACE BINDING SET") "bind one register";
        VkBindGlobals "fvk-bind-globals" Separate("BINDING SET") "bind $Globals";
        VkBindResourceHeap "fvk-bind-resource-heap" Separate("BINDING SET") "bind ResourceDescriptorHeap";
        VkBindSamplerHeap "fvk-bind-sampler-heap" Separate("BINDING SET") "bind SamplerDescriptorHeap";
        VkBindCounterHeap "fvk-bind-counter-heap" Separate("BINDING SET") "bind the heap's counters";
        VkDxLayout "fvk-use-dx-layout" Switch "lay buffers out as Direct3D does";
        VkGlLayout "fvk-use-gl-layout" Switch "lay buffers out by std140 and std430";
        VkScalarLayout "fvk-use-scalar-layout" Switch "lay buffers out with scalar alignment";
        VkInvertY "fvk-invert-y" Switch "negate SV_Position.y before rasterising";
        VkDxPositionW "fvk-use-dx-position-w" Switch "a pixel shader reads SV_Position.w as in Direct3D";
        VkNonzeroBaseInstance "fvk-support-nonzero-base-instance" Switch "SV_InstanceID counts from the base instance";
        VkNonzeroBaseVertex "fvk-support-nonzero-base-vertex" Switch "SV_VertexID counts from the base vertex";
        VkStageIoOrder "fvk-stage-io-order=" Joined("decl|alpha") "order in which locations are assigned";
    }
    Other {
        Help "help" | "?" | "h" | "help-hidden" Switch "print this text";
        Version "version" Switch "print the version";
        TimeReport "ftime-report" Switch "print the time that each phase took";
        PrintAfterAll "print-after-all" Switch "print the IR after each pass";
        IgnoreUnknown "Qunused-arguments" Switch "ignore unknown flags";
    }
    NoEffect {
        Banner "nologo" | "v" | "verbose" Switch "there is no banner";
        Strict "Ges" Switch "legacy syntax is refused unless -Gec allows it";
        SourceInDebugModule "Qsource_in_debug_module" Switch "the PDB has one form";
        ListingStyle "Cc" | "Ni" | "No" | "Lx" Switch "the disassembly has one style";
        Lifetimes "enable-lifetime-markers" | "disable-lifetime-markers" | "force-zero-store-lifetimes" Switch
            "no lifetime markers are written";
        FiniteMath "ffinite-math-only" | "fno-finite-math-only" Switch "-Gis and `precise` decide this";
        TuningSwitch "fnew-inlining-behavior" | "fdisable-loc-tracking" | "disable-exception-handling"
            | "ignore-opt-semdefs" | "fspv-reduce-load-size" | "fspv-fix-func-call-arguments" Switch
            "these tune DXC's own passes";
        TuningValue "opt-enable" | "opt-disable" | "memdep-block-scan-limit" | "ignore-semdef" | "override-semdef"
            | "fspv-max-id" Separate("VALUE") "these tune DXC's own passes";
        OptSelect "opt-select" Separate("NAME VALUE") "this tunes DXC's own passes";
        TuningJoined "Oconfig=" | "ftime-trace-granularity=" Joined("VALUE") "these tune DXC's own passes";
        Legacy "no-legacy-cbuf-layout" | "not_use_legacy_cbuf_load" | "enable_unbounded_descriptor_tables" Switch
            "DXC ignores these too";
        ReflectionInDxil "Qkeep_reflect_in_dxil" | "Qstrip_reflect_from_dxil" Switch "reflection has its own part";
    }
    Refused {
        Internals "ast-dump" | "ast-dump-implicit" | "fcgl" | "Odump" | "print-before-all" | "fspv-print-all"
            | "skip-serialization" | "preserve-intermediate-values" | "verify" Switch
            "it exposes DXC's internals; see -emit-llvm and -print-after-all";
        PrintPass "print-before" | "print-after" Separate("PASS") "it names DXC's passes; use -print-after-all";
        TimeTrace "ftime-trace" Joined("[=FILE]") "use -ftime-report";
        OldPreprocess "Po" Switch "use -P -Fi FILE";
        Rewriter "decl-global-cb" | "extract-entry-uniforms" | "global-extern-by-default" | "keep-user-macro"
            | "line-directive" | "remove-unused-functions" | "remove-unused-globals" | "skip-fn-body" | "skip-static"
            | "unchanged" Switch "it belongs to DXC's rewriter";
        Link "link" Switch "libraries cannot be linked";
        Recompile "recompile" Switch "compile from the source";
        Metal "metal" Switch "the targets are DXIL and SPIR-V";
        External "external" | "external-fn" Separate("NAME") "no other compiler is loaded";
        BindingTable "import-binding-table" | "binding-table-define" Separate("TABLE") "use `register`";
        PreciseOutput "precise-output" Separate("SEMANTIC") "mark the output `precise`";
        PdbInPrivate "Qpdb_in_private" Switch "use -Qembed_debug or -Fd";
        Templates "shtemplate" | "mergeUAVs" | "matchUAVs" Either("FILE") "it belongs to FXC";
    }
}
