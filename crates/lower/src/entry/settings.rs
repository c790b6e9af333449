//! The attributes of an entry point.

use hlslc_ir::{
    Domain, EntryPoint, Geometry, Hull, Mesh, Partitioning, Primitive, Stage, Tessellation, TessellatorOutput, WaveSize,
};
use hlslc_sema::attributes::{Arg, Attribute, AttributeKind as Kind};
use hlslc_sema::tree::Function;

use crate::Unit;

/// The stages that take an attribute, and whether they need it.
const RULES: &[(Kind, &[Stage], bool)] = &[
    (Kind::NumThreads, &[Stage::Compute, Stage::Mesh, Stage::Amplification], true),
    (Kind::Domain, &[Stage::Hull, Stage::Domain], true),
    (Kind::Partitioning, &[Stage::Hull], true),
    (Kind::OutputTopology, &[Stage::Hull, Stage::Mesh], true),
    (Kind::OutputControlPoints, &[Stage::Hull], true),
    (Kind::PatchConstantFunction, &[Stage::Hull], true),
    (Kind::MaxVertexCount, &[Stage::Geometry], true),
    (Kind::MaxTessFactor, &[Stage::Hull], false),
    (Kind::Instance, &[Stage::Geometry], false),
    (Kind::EarlyDepthStencil, &[Stage::Pixel], false),
    (Kind::WaveSize, &[Stage::Compute, Stage::Node], false),
    (Kind::NodeLaunch, &[Stage::Node], false),
    (Kind::NodeId, &[Stage::Node], false),
    (Kind::NodeIsProgramEntry, &[Stage::Node], false),
    (Kind::NodeLocalRootArguments, &[Stage::Node], false),
    (Kind::NodeShareInputOf, &[Stage::Node], false),
    (Kind::NodeDispatchGrid, &[Stage::Node], false),
    (Kind::NodeMaxDispatchGrid, &[Stage::Node], false),
    (Kind::NodeMaxRecursionDepth, &[Stage::Node], false),
];

const DOMAINS: &[(&str, Domain)] = &[("isoline", Domain::Isoline), ("tri", Domain::Triangle), ("quad", Domain::Quad)];
const MESH_TOPOLOGIES: &[(&str, Primitive)] =
    &[("line", Primitive::Line), ("triangle", Primitive::Triangle), ("point", Primitive::Point)];
const PARTITIONINGS: &[(&str, Partitioning)] = &[
    ("integer", Partitioning::Integer),
    ("pow2", Partitioning::Pow2),
    ("fractional_odd", Partitioning::FractionalOdd),
    ("fractional_even", Partitioning::FractionalEven),
];
const TESSELLATOR_OUTPUTS: &[(&str, TessellatorOutput)] = &[
    ("point", TessellatorOutput::Point),
    ("line", TessellatorOutput::Line),
    ("triangle_cw", TessellatorOutput::TriangleCw),
    ("triangle_ccw", TessellatorOutput::TriangleCcw),
];

impl Unit<'_, '_> {
    pub(super) fn apply_attributes(&mut self, entry: &mut EntryPoint, function: &Function) -> Option<()> {
        let (attributes, stage) = (function.decorations.attributes, entry.stage);
        if let Some(shader) = attributes
            .get(Kind::Shader)
            .filter(|&shader| self.stage_of(shader).is_some_and(|declared| declared != stage))
        {
            self.diagnostics.error(shader.loc, format!("the function is compiled as a {} shader", stage.name()));
            return None;
        }
        for &(kind, stages, is_needed) in RULES {
            match (attributes.get(kind), stages.contains(&stage)) {
                // That depends on how the node is launched.
                _ if kind == Kind::NumThreads && stage == Stage::Node => {}
                (None, true) if is_needed => {
                    self.diagnostics
                        .error(entry.loc, format!("a {} shader needs the attribute `{}`", stage.name(), kind.name()));
                }
                (Some(misplaced), false) if !self.options.target.is_spirv() => {
                    self.diagnostics.error(
                        misplaced.loc,
                        format!("a {} shader cannot have the attribute `{}`", stage.name(), kind.name()),
                    );
                }
                _ => {}
            }
        }
        let own_root_signature = attributes.get(Kind::RootSignature).map(|text| (text.text().into(), text.loc));
        if let Some((_, loc)) = own_root_signature.as_ref().filter(|_| stage.is_ray_tracing()) {
            self.diagnostics
                .error(*loc, "a ray tracing shader takes its root signatures from subobjects, not from an attribute");
        }
        entry.root_signature = self.options.root_signature.clone().or(own_root_signature);
        entry.early_depth_stencil = attributes.has(Kind::EarlyDepthStencil);
        entry.wave_ops_include_helper_lanes = attributes.has(Kind::WaveOpsIncludeHelperLanes);
        let modes = attributes.0.iter().filter(|attribute| attribute.kind.is_vulkan_execution_mode());
        entry.vulkan_modes = modes.map(|mode| mode.kind.name().trim_start_matches("vk::").into()).collect();
        entry.wave_size = attributes.get(Kind::WaveSize).and_then(|size| self.wave_size(size));
        if stage.has_thread_groups() {
            entry.threads =
                attributes.get(Kind::NumThreads).map(|threads| [0, 1, 2].map(|axis| threads.int(axis).unwrap_or(1)));
        }
        match stage {
            Stage::Geometry => {
                let (max_vertices, instances) =
                    (attributes.int(Kind::MaxVertexCount)?, attributes.int(Kind::Instance).unwrap_or(1));
                entry.geometry = Some(Geometry {
                    input: Primitive::Point,
                    input_patch: None,
                    streams: Vec::new(),
                    max_vertices,
                    instances,
                });
            }
            Stage::Mesh => {
                let topology = self.choice(attributes.get(Kind::OutputTopology)?, MESH_TOPOLOGIES)?;
                entry.mesh = Some(Mesh { topology, max_vertices: 0, max_primitives: 0, indices: None, payload: None });
            }
            Stage::Hull | Stage::Domain => {
                let domain = self.choice(attributes.get(Kind::Domain)?, DOMAINS)?;
                let hull = if stage == Stage::Hull { Some(self.hull(entry, function)?) } else { None };
                // Until a patch parameter says otherwise.
                let input_control_points = hull.is_some().into();
                entry.tessellation = Some(Tessellation { domain, input_control_points, hull });
            }
            _ => {}
        }
        Some(())
    }

    fn hull(&mut self, entry: &EntryPoint, function: &Function) -> Option<Hull> {
        let attributes = function.decorations.attributes;
        Some(Hull {
            output_control_points: attributes.int(Kind::OutputControlPoints)?,
            partitioning: self.choice(attributes.get(Kind::Partitioning)?, PARTITIONINGS)?,
            output: self.choice(attributes.get(Kind::OutputTopology)?, TESSELLATOR_OUTPUTS)?,
            max_factor: attributes
                .get(Kind::MaxTessFactor)
                .and_then(|max| if let [Arg::Float(max)] = max.args { Some(*max) } else { None }),
            patch_constant_function: entry.function,
        })
    }

    fn choice<T: Copy>(&mut self, attribute: &Attribute, choices: &[(&str, T)]) -> Option<T> {
        let found = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(attribute.text()));
        if found.is_none() {
            let names: Vec<&str> = choices.iter().map(|&(name, _)| name).collect();
            self.diagnostics
                .error(attribute.loc, format!("`{}` must be one of: {}", attribute.kind.name(), names.join(", ")));
        }
        found.map(|&(_, choice)| choice)
    }

    fn wave_size(&mut self, attribute: &Attribute) -> Option<WaveSize> {
        let size = WaveSize { min: attribute.int(0)?, max: attribute.int(1), preferred: attribute.int(2) };
        let (range, model) = (size.min..=size.max.unwrap_or(size.min), self.options.target.model.0);
        let problem = match size {
            _ if !(0..3)
                .filter_map(|index| attribute.int(index))
                .all(|lanes| lanes.is_power_of_two() && (4..=128).contains(&lanes)) =>
            {
                "a wave size is a power of two from 4 to 128"
            }
            _ if range.is_empty() => "the smallest wave size is greater than the largest",
            WaveSize { preferred: Some(preferred), .. } if !range.contains(&preferred) => {
                "the preferred wave size is outside the range"
            }
            WaveSize { max: Some(_), .. } if model < 8 => "a range of wave sizes needs shader model 6.8",
            _ if model < 6 => "`WaveSize` needs shader model 6.6",
            _ => {
                return Some(if size.max == Some(size.min) {
                    WaveSize { max: None, preferred: None, ..size }
                } else {
                    size
                });
            }
        };
        self.diagnostics.error(attribute.loc, problem);
        None
    }
}
