//! Puts a vector together from scalars and from lanes of others, or takes a scalar out of one.

use hotstub_lanes::Operand;

use crate::writer::Writer;
use crate::{Reg, Shape, lane_bytes};

type Source = (Operand, u32);

impl Writer<'_> {
    pub(super) fn arrange(&mut self, variable: Operand, sources: &[Source]) {
        let registers = match variable {
            Operand::Lanes(lane) => {
                let shape = self.shape_of(lane);
                sources
                    .chunks(shape.count as usize)
                    .map(|part| self.arranged(part, shape).view(shape.register_bytes()))
                    .collect()
            }
            Operand::Shared(node) => {
                let value = self.lane_in_front(sources[0]);
                vec![if self.program.graph.ty(node).is_float() { value } else { self.machine.first_lane(value) }]
            }
        };
        self.bind([variable].into_iter(), &vec![registers]);
    }

    fn arranged(&mut self, sources: &[Source], shape: Shape) -> Reg {
        let constant = |it: &Source| self.program.graph.as_constant(it.0.shared()?);
        if let Some(constants) = sources.iter().map(constant).collect::<Option<Vec<_>>>() {
            return self.machine.constant(lane_bytes(shape.bits, constants), shape.register_bytes());
        }
        let register_of = |&(value, lane): &Source| Some((value.lanes()?, lane / shape.count));
        match register_of(&sources[0]).filter(|&first| sources.iter().all(|it| register_of(it) == Some(first))) {
            Some((value, part)) => {
                let value = self.value(value, part).view(shape.register_bytes());
                self.machine.permute(value, shape.bits, &Vec::from_iter(sources.iter().map(|it| it.1 % shape.count)))
            }
            None => {
                let lanes = Vec::from_iter(sources.iter().map(|&it| self.lane_in_front(it)));
                self.machine.join(&lanes, shape.bits)
            }
        }
    }

    fn lane_in_front(&mut self, (value, lane): Source) -> Reg {
        match value {
            Operand::Shared(node) => self.in_first_lane(node),
            Operand::Lanes(value) => {
                let shape = self.shape_of(value);
                let register = self.value(value, lane / shape.count);
                self.machine.extract(register, Shape { count: 1, ..shape }, lane % shape.count)
            }
        }
    }
}
