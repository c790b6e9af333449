//! Ray payload access qualifiers: which stages read and write each member of a `[raypayload]` struct.

use hlslc_source::Loc;

use super::Checker;
use crate::attributes::AttributeKind;
use crate::options::Fact;
use crate::tree::{Expr, ExprKind, Field, FunctionId, Name, Program};
use crate::types::{RecordId, Type};

/// In the order of their bits in [`Program::payload_access`].
const STAGES: [&str; 4] = ["caller", "closesthit", "miss", "anyhit"];
const CALLER: u16 = 0x1;
const ANY_HIT: u16 = 0x1000;
const ANY_STAGE: u16 = 0x1111;

/// For each stage, the stages that can read what it writes, and those that can have written what it reads.
const FLOWS: [[u16; 2]; 4] =
    [[ANY_STAGE, ANY_STAGE], [CALLER, CALLER | ANY_HIT], [CALLER, CALLER | ANY_HIT], [ANY_STAGE, CALLER | ANY_HIT]];

impl Program<'_> {
    pub fn is_ray_payload(&self, ty: Type) -> bool {
        matches!(ty, Type::Record(record) if self.records[record].attributes.has(AttributeKind::RayPayload))
    }

    /// As [`hlslc_ir::Field::payload_access`].
    pub fn payload_access(&self, field: &Field) -> u16 {
        self.stages_with(field, "read") | self.stages_with(field, "write") << 1
    }

    fn stages_with(&self, field: &Field, access: &str) -> u16 {
        let lists = field.decorations.payload_access.iter().filter(|(name, _)| &self.names[name.symbol] == access);
        let positions = lists.flat_map(|(_, stages)| stages.iter().filter_map(|stage| self.payload_stage(stage)));
        positions.fold(0, |stages, position| stages | 1 << (4 * position))
    }

    fn payload_stage(&self, name: &Name) -> Option<usize> {
        STAGES.iter().position(|&stage| stage == &self.names[name.symbol])
    }
}

impl<'a> Checker<'a> {
    pub(super) fn check_payload_members(&mut self, record: RecordId) {
        let is_payload = self.program.is_ray_payload(Type::Record(record));
        let needs_qualifiers = is_payload && self.options.has(Fact::PayloadQualifiers);
        for index in 0..self.program.records[record].fields.len() {
            let field = self.program.records[record].fields[index];
            let is_qualified = !field.decorations.payload_access.is_empty();
            if is_qualified && let Some((loc, problem)) = self.qualifier_problem(&field) {
                self.error(loc, problem);
            } else if needs_qualifiers && !field.is_base && is_qualified == self.program.is_ray_payload(field.ty.ty) {
                let problem = match is_qualified {
                    true => "is a payload itself, so its own members say who reads and writes them",
                    false => "needs `: read(...)` and `: write(...)`, like every member of a `[raypayload]`",
                };
                self.error(field.name.loc, format!("`{}` {problem}", self.text(field.name.symbol)));
            }
        }
    }

    fn qualifier_problem(&self, field: &Field) -> Option<(Loc, String)> {
        let (program, lists) = (&self.program, field.decorations.payload_access);
        for (position, (access, stages)) in lists.iter().enumerate() {
            let word = self.text(access.symbol);
            if lists[..position].iter().any(|(earlier, _)| earlier.symbol == access.symbol) {
                return Some((access.loc, format!("the member already has a `{word}` list")));
            }
            let is_read = word == "read";
            let partners = program.stages_with(field, if is_read { "write" } else { "read" });
            for stage in *stages {
                let (name, member) = (self.text(stage.symbol), self.text(field.name.symbol));
                let problem = match program.payload_stage(stage) {
                    None => format!("`{name}` has no access to a payload: expected one of {}", STAGES.join(", ")),
                    Some(stage) if FLOWS[stage][usize::from(is_read)] & partners != 0 => continue,
                    Some(_) if is_read => format!("`{name}` reads `{member}`, but no stage before it writes it"),
                    Some(_) => format!("`{name}` writes `{member}`, but no stage after it reads it"),
                };
                return Some((stage.loc, problem));
            }
        }
        None
    }

    /// Notes the payload of a ray that the current function traces.
    pub(super) fn note_traced_payload(&mut self, payload: &Expr) {
        if let ExprKind::Variable(variable) = payload.kind {
            self.traced_payloads.push(variable);
        }
    }

    /// Where qualifiers are on, the payloads that a shader takes and traces must have them.
    pub(super) fn check_shader_payloads(&mut self, id: FunctionId) {
        let (function, mut payloads) = (self.program.functions[id], std::mem::take(&mut self.traced_payloads));
        let shader = function.decorations.attributes.get(AttributeKind::Shader);
        let Some(shader) = shader.filter(|_| self.options.has(Fact::PayloadQualifiers)) else { return };
        payloads.extend(function.params.first().filter(|_| STAGES[1..].contains(&shader.text())));
        hlslc_ir::sort_by_key(&mut payloads, |&id| id);
        payloads.dedup();
        for payload in payloads {
            let (name, ty) = (self.program.variables[payload].name, self.program.variables[payload].ty.ty);
            if matches!(ty, Type::Record(_)) && !self.program.is_ray_payload(ty) {
                let message = format!("`{}` is used as a payload, so it needs `[raypayload]`", self.describe(ty));
                let help = "`-disable-payload-qualifiers` lifts this rule";
                self.report(hlslc_source::Diagnostic::error(name.loc, message).help(help));
            }
        }
    }
}
