//! The metadata of entry points: signatures and settings.

use hlslc_bitcode::dxil::tags::entry as tag;
use hlslc_bitcode::{MdId, TypeId};
use hlslc_ir::{EntryPoint, Stage};

use super::{Emitter, settings};
use crate::flags::Flags;
use crate::signature::{Element, Interface};

type Properties = Vec<(u32, MdId)>;

impl Emitter<'_> {
    /// A library's list starts with a tuple for the module, and goes on by name.
    pub(super) fn entry_points(&mut self, resources: Option<MdId>) -> Vec<MdId> {
        let (program, entries) = (self.program, &self.program.module.entry_points);
        if !program.is_library() {
            return vec![self.entry_point(0, program.flags, resources)];
        }
        let mut properties = self.flag_properties(program.flags);
        properties
            .extend(program.options.auto_binding_space.map(|it| (tag::AUTO_BINDING_SPACE, self.module.md_i32s(&[it]))));
        let own = [None, Some(self.module.md_string("")), None, resources, self.tagged(properties)];
        let own = self.module.md_node(own);
        let mut order: Vec<usize> = (0..entries.len()).collect();
        hlslc_ir::sort_by_key(&mut order, |&position| &program.code(entries[position].function).symbol);
        std::iter::once(own).chain(order.into_iter().map(|at| self.entry_point(at, Flags::empty(), None))).collect()
    }

    fn flag_properties(&mut self, flags: Flags) -> Properties {
        (!flags.is_empty()).then(|| (tag::FLAGS, self.module.md_i64(flags.bits()))).into_iter().collect()
    }

    fn entry_point(&mut self, position: usize, flags: Flags, resources: Option<MdId>) -> MdId {
        let (program, entry) = (self.program, &self.program.module.entry_points[position]);
        let is_early = entry.early_depth_stencil && entry.stage == Stage::Pixel;
        let mut properties = self.flag_properties(flags | Flags::EARLY_DEPTH_STENCIL.only_if(is_early));
        properties.extend(program.is_library().then(|| (tag::STAGE, self.module.md_i32(entry.stage as u32))));
        properties.extend(entry.node.iter().flat_map(|node| self.node_properties(node)));
        self.stage_properties(entry, &mut properties);
        if program.is_library() {
            properties.push((tag::AUTO_BINDING_SPACE, self.module.md_i32s(&[0])));
            if let Some(bytes) = program.root_signatures[position].as_ref().filter(|_| program.options.validator.0 > 6)
            {
                let node = self.data_node(TypeId::I8, bytes.iter().map(|&byte| byte.into()).collect());
                properties.push((tag::ROOT_SIGNATURE, node));
            }
        }
        let tuple = [
            self.function_node(entry.function),
            Some(self.module.md_string(&program.code(entry.function).symbol)),
            self.signatures(&program.interfaces[position]),
            resources,
            self.tagged(properties),
        ];
        self.module.md_node(tuple)
    }

    fn stage_properties(&mut self, entry: &EntryPoint, properties: &mut Properties) {
        let [payload, attributes] = self.program.payload_bytes(entry);
        let hull = entry.hull();
        let patch_function = hull.and_then(|hull| self.function_node(hull.patch_constant_function));
        let m = &mut self.module;
        let threads = m.md_i32s(&entry.threads.unwrap_or([1; 3]));
        let mut with_numbers = |first: Option<MdId>, numbers: &[u32], last: Option<f32>| {
            let mut operands: Vec<MdId> = first.into_iter().chain(numbers.iter().map(|&it| m.md_i32(it))).collect();
            operands.extend(last.map(|last| m.md_f32(last)));
            m.md_node(operands)
        };
        if let Some(it) = &entry.geometry {
            let (input, output) = (settings::input_primitive(it), settings::output_topology(it));
            let numbers = [input, it.max_vertices, settings::stream_mask(it), output, it.instances];
            properties.push((tag::GEOMETRY, with_numbers(None, &numbers, None)));
        }
        if let Some(it) = &entry.tessellation {
            let (domain, points) = (settings::domain(it.domain), it.input_control_points);
            properties.push(match hull {
                Some(hull) => {
                    let (partitioning, output) = (settings::partitioning(hull), settings::tessellator_output(hull));
                    let numbers = [points, hull.output_control_points, domain, partitioning, output];
                    (tag::HULL, with_numbers(patch_function, &numbers, hull.max_factor.or(Some(64.0))))
                }
                None => (tag::DOMAIN, with_numbers(None, &[domain, points], None)),
            });
        }
        if let Some(it) = &entry.mesh {
            let numbers = [it.max_vertices, it.max_primitives, settings::mesh_topology(it), payload];
            properties.push((tag::MESH, with_numbers(Some(threads), &numbers, None)));
        }
        match entry.stage {
            Stage::Amplification => {
                properties.push((tag::AMPLIFICATION, with_numbers(Some(threads), &[payload], None)))
            }
            Stage::Miss | Stage::Callable => properties.push((tag::PAYLOAD_SIZE, m.md_i32(payload))),
            Stage::AnyHit | Stage::ClosestHit => {
                properties
                    .extend([(tag::PAYLOAD_SIZE, m.md_i32(payload)), (tag::ATTRIBUTE_SIZE, m.md_i32(attributes))]);
            }
            Stage::Compute | Stage::Node => {
                properties.push((tag::THREADS, threads));
                properties.extend(entry.wave_size.map(|size| match self.cx.target.model.0 {
                    ..8 => (tag::WAVE_SIZE, m.md_i32s(&[size.min])),
                    _ => (
                        tag::WAVE_SIZE_RANGE,
                        m.md_i32s(&[size.min, size.max.unwrap_or(0), size.preferred.unwrap_or(0)]),
                    ),
                }));
            }
            _ => {}
        }
    }

    fn signatures(&mut self, interface: &Interface) -> Option<MdId> {
        let tables = interface.tables.each_ref().map(|table| {
            let elements = (0..).zip(table).map(|(id, element)| self.element(id, element)).collect();
            self.list(elements)
        });
        tables.iter().any(Option::is_some).then(|| self.module.md_node(tables))
    }

    fn element(&mut self, id: u32, element: &Element) -> MdId {
        let used = if self.program.options.validator.0 >= 5 { element.used } else { 0 };
        let extras = [(0, element.stream), (2, element.indexed.into()), (3, used.into())];
        let extras: Properties =
            extras.into_iter().filter(|it| it.1 != 0).map(|it| (it.0, self.module.md_i32(it.1))).collect();
        let (extras, m) = (self.tagged(extras), &mut self.module);
        let fields = [
            m.md_i32(id),
            m.md_string(&element.name),
            m.md_i8(element.component as u8),
            m.md_i8(element.kind()),
            m.md_i32s(&element.indices),
            m.md_i8(element.interpolation as u8),
            m.md_i32(element.rows()),
            m.md_i8(element.columns as u8),
            m.md_i32(element.location.map_or(u32::MAX, |at| at.row)),
            m.md_i8(element.location.map_or(u8::MAX, |at| at.column as u8)),
        ];
        m.md_node(fields.into_iter().map(Some).chain([extras]))
    }

    pub(super) fn view_id_state(&mut self) -> Option<MdId> {
        let tables = &self.program.dependencies;
        let mut words = vec![tables.first()?.input_scalars];
        for (position, table) in tables.iter().enumerate() {
            // Each table is preceded by the count that those before it have not given.
            let is_from_patch = self.cx.target.stage == Stage::Domain && position == 1;
            words.push(if is_from_patch { table.input_scalars } else { table.output_scalars });
            words.extend(table.view_mask.iter().chain(&table.masks));
        }
        let is_wanted = self.program.options.validator.0 >= 1 && words.iter().any(|&word| word != 0);
        is_wanted.then(|| self.data_node(TypeId::I32, words.into_iter().map(u64::from).collect()))
    }
}
