//! Rules about an entry point as a whole: its limits, and the outputs that it must write.

use hlslc_ir::{Domain, EntryPoint, Geometry, Mesh, Primitive, Stage, SystemValue, Tessellation, TessellatorOutput};
use hlslc_source::Diagnostics;

use super::describe;
use crate::program::Program;
use crate::signature::{Element, Interface, InterpolationMode, Point, Role, Table};

const KIB: u32 = 1024;

pub fn check(program: &Program, entry: &EntryPoint, interface: &Interface, diagnostics: &mut Diagnostics) {
    let mut checker = Checker { entry, interface, diagnostics };
    let (is_mesh, payload) = (entry.stage == Stage::Mesh, program.payload_bytes(entry)[0]);
    checker.at_most(
        "bytes of `groupshared` memory",
        program.group_shared_bytes(entry),
        if is_mesh { 28 } else { 32 } * KIB,
    );
    if is_mesh || entry.stage == Stage::Amplification {
        checker.at_most("bytes of payload", payload, 16 * KIB);
    }
    if let Some(threads) = entry.threads.filter(|_| entry.stage.has_thread_groups()) {
        checker.threads(threads);
    }
    let wave_model = entry.wave_size.map_or(0, |size| if size.max.is_some() { 8 } else { 6 });
    if program.cx().target.model.0 < wave_model {
        checker.error(format!("this `WaveSize` needs shader model 6.{wave_model} or later"));
    }
    entry.geometry.iter().for_each(|geometry| checker.geometry(geometry));
    entry.tessellation.iter().for_each(|tessellation| checker.tessellation(tessellation));
    entry.mesh.iter().for_each(|mesh| checker.mesh(mesh, payload));
    checker.outputs();
    checker.barycentrics();
}

struct Checker<'a> {
    entry: &'a EntryPoint,
    interface: &'a Interface,
    diagnostics: &'a mut Diagnostics,
}

impl Checker<'_> {
    fn error(&mut self, message: String) {
        self.diagnostics.error(self.entry.loc, message);
    }

    fn at_most(&mut self, what: &str, count: u32, limit: u32) {
        if count > limit {
            let (name, stage) = (&self.entry.name, describe(self.entry.stage));
            self.error(format!("`{name}` has {count} {what}, but {stage} may have at most {limit}"));
        }
    }

    fn scalars(&self, table: Table) -> u32 {
        self.interface[table].iter().map(|element| element.rows() * element.columns).sum()
    }

    fn threads(&mut self, [x, y, z]: [u32; 3]) {
        let is_compute = matches!(self.entry.stage, Stage::Compute | Stage::Node);
        let total = x.saturating_mul(y).saturating_mul(z);
        if total == 0 {
            self.error("a thread group needs at least one thread in each dimension".into());
        }
        self.at_most("threads in a group", total, if is_compute { 1024 } else { 128 });
        self.at_most("threads along z", z, if is_compute { 64 } else { 128 });
    }

    fn geometry(&mut self, geometry: &Geometry) {
        let per_stream = |stream| {
            let elements = self.interface[Table::Output].iter().filter(|element| element.stream == stream);
            elements.map(|element| element.rows() * element.columns).sum::<u32>()
        };
        let scalars = (0..4).map(per_stream).max().unwrap_or(0);
        self.at_most("output vertices", geometry.max_vertices, 1024);
        self.at_most("scalars in all its output vertices", geometry.max_vertices.saturating_mul(scalars), 1024);
        self.at_most("instances", geometry.instances, 32);
        if geometry.streams.is_empty() {
            self.error("a geometry shader needs an output stream".into());
        } else if geometry.streams.len() > 1 && geometry.streams.iter().any(|&stream| stream != Primitive::Point) {
            self.error("where there are several output streams, each must be a `PointStream`".into());
        }
    }

    fn tessellation(&mut self, tessellation: &Tessellation) {
        self.at_most("input control points", tessellation.input_control_points, 32);
        let counts = match tessellation.domain {
            Domain::Isoline => [2, 0],
            Domain::Triangle => [3, 1],
            Domain::Quad => [4, 2],
        };
        let Some(hull) = &tessellation.hull else { return };
        for (value, wanted) in [SystemValue::TessFactor, SystemValue::InsideTessFactor].into_iter().zip(counts) {
            let element = self.interface.find(Table::Patch, value);
            if element.map_or(0, Element::rows) != wanted {
                let message = format!("this domain needs `{}` to have {wanted} elements", value.name());
                self.diagnostics.error(element.map_or(self.entry.loc, |element| element.loc), message);
            }
        }
        self.at_most("output control points", hull.output_control_points, 32);
        self.at_most(
            "scalars in all its output control points",
            hull.output_control_points.min(32) * self.scalars(Table::Output),
            3968,
        );
        let fits_domain = match hull.output {
            TessellatorOutput::Point => true,
            TessellatorOutput::Line => tessellation.domain == Domain::Isoline,
            _ => tessellation.domain != Domain::Isoline,
        };
        if !fits_domain {
            self.error("the `outputtopology` does not fit the `domain`".into());
        }
        if hull.max_factor.is_some_and(|factor| !(1.0..=64.0).contains(&factor)) {
            self.error("`maxtessfactor` must be from 1 to 64".into());
        }
    }

    fn mesh(&mut self, mesh: &Mesh, payload: u32) {
        self.at_most("vertices", mesh.max_vertices, 256);
        self.at_most("primitives", mesh.max_primitives, 256);
        let registers = [Table::Output, Table::Patch].map(|table| self.interface.register_count(table, 0));
        self.at_most("registers for vertices and primitives together", registers[0] + registers[1], 32);
        // Room is set aside for 32 at a time.
        let bytes = |table, count: u32| 4 * self.scalars(table) * count.min(256).next_multiple_of(32);
        let output = bytes(Table::Output, mesh.max_vertices) + bytes(Table::Patch, mesh.max_primitives);
        self.at_most("bytes of output", output, 32 * KIB);
        self.at_most("bytes of output and payload together", output.saturating_add(payload), 47 * KIB);
    }

    fn outputs(&mut self) {
        let outputs = self.interface.tables.iter().flatten().filter(|element| !element.point.is_input());
        for element in outputs.filter(|element| !matches!(element.role, Role::Arbitrary | Role::Target)) {
            if element.used != element.column_mask() && element.point != Point::MeshPrimitiveOut {
                self.diagnostics.error(element.loc, format!("not all components of `{}` are written", element.name));
            }
        }
    }

    fn barycentrics(&mut self) {
        use InterpolationMode::{Centroid, Linear, Sample};
        let inputs = self.interface[Table::Input].iter();
        let found: Vec<&Element> = inputs.filter(|it| it.system_value == Some(SystemValue::Barycentrics)).collect();
        let has_perspective = |element: &Element| matches!(element.interpolation, Linear | Centroid | Sample);
        if let [first, second] = found[..]
            && has_perspective(first) == has_perspective(second)
        {
            self.diagnostics.error(second.loc, "of two `SV_Barycentrics` inputs, exactly one must be `noperspective`");
        }
    }
}
