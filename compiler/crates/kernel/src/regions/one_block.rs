//! A call that is one block, whose steps move lanes to and from memory themselves.

use hotstub_ir::{BinaryOp, Condition, Node, Rule, Stamp};
use hotstub_lanes::{Operand, Order, State, Transfer};

use crate::writer::Writer;
use crate::{Mem, Reg, Shape, Source, Test, lane_bytes};

impl Writer<'_> {
    /// Gives the progress and the results.
    pub fn call_as_one_block(&mut self, (scratch, bytes): (Node, u32), count: Reg) -> (Reg, Vec<Reg>) {
        let (program, space) = (self.program, self.machine.scratch(bytes));
        self.emitted.scalars.insert(scratch, self.machine.address_of(space));
        let unchanged = [vec![self.machine.immediate(0)], self.first_state().concat()].concat();
        let (again, done) = (self.machine.label(&[count]), self.machine.label(&unchanged));
        self.open_scope();
        let count = self.machine.fall_into(again, &[count])[0];
        self.emitted.scalars.insert(program.frame.iteration, count);
        let ((), stopped) = self.catching(|it| it.steps(&program.regions.prologue));
        self.machine.begin_constants();
        self.steps(&program.regions.lanes);
        let lasts = program.states.iter().map(|state| match *state {
            State::Serial { next, .. } => self.scalar(next),
            _ => unreachable!("the verifier sees that it is a scalar"),
        });
        let values = Vec::from_iter([count].into_iter().chain(lasts));
        self.machine.end_constants();
        self.machine.jump(done, &values);
        if let Some(stopped) = stopped {
            self.machine.bind(stopped);
            self.machine.mark_cold();
            let half = self.machine.scalar_with(BinaryOp::Ushr, count, 1);
            self.machine.compare_and_jump(half, Test::NotEqual, Source::Constant(0), again, &[half]);
            self.machine.jump(done, &unchanged);
        }
        self.close_scope();
        let values = self.machine.bind(done);
        self.block.state = values[1..].iter().map(|&value| vec![value]).collect();
        (values[0], self.results())
    }

    pub(super) fn number_lanes(&mut self, numbers: Operand, lanes: u32) {
        self.block.lanes = lanes;
        let shape = self.shape(32);
        let parts = self.parts(32).map(|part| {
            let numbers = (part * shape.count..(part + 1) * shape.count).map(i64::from);
            self.machine.constant(lane_bytes(32, numbers), shape.register_bytes())
        });
        let held = vec![parts.collect()];
        self.bind([numbers].into_iter(), &held);
    }

    /// The lowest address of a part, or the address of each of its lanes.
    fn places_of(&mut self, transfer: &Transfer<Operand>, shape: Shape, part: u32) -> Vec<Mem> {
        let first = part * shape.count;
        match transfer.places[..] {
            [stream] => vec![self.lowest_address(stream, first, shape.count)],
            ref places => places[first as usize..][..shape.count as usize].iter().map(|&it| self.address(it)).collect(),
        }
    }

    fn in_memory_order(&mut self, transfer: &Transfer<Operand>, lanes: Reg, shape: Shape) -> Reg {
        if transfer.places[0].stride < 0 { self.machine.reverse_lanes(lanes, shape) } else { lanes }
    }

    pub(super) fn fetch(&mut self, transfer: &Transfer<Operand>) {
        let (elem, count) = (transfer.places[0].elem, transfer.values.len());
        let (shape, mut held) = (self.shape(elem.ty().bits()), vec![Vec::new(); count]);
        for part in self.parts(shape.bits) {
            let values = match self.places_of(transfer, shape, part)[..] {
                [lowest] => {
                    let lanes = self.machine.load_elements(lowest, elem, shape.count);
                    vec![self.in_memory_order(transfer, lanes, shape)]
                }
                ref places if count == 1 => {
                    let lanes = Vec::from_iter(places.iter().map(|&place| self.machine.load_elements(place, elem, 1)));
                    vec![self.machine.join(&lanes, shape.bits)]
                }
                ref places => {
                    self.findings.rules.insert(Rule::TransposedRows);
                    self.transpose(places, elem, count as u32)
                }
            };
            held.iter_mut().zip(values).for_each(|(parts, value)| parts.push(value.view(shape.register_bytes())));
        }
        self.bind(transfer.values.iter().copied(), &held);
    }

    pub(super) fn put(&mut self, transfer: &Transfer<Operand>, when: Option<Operand>) {
        let shape = self.shape(transfer.places[0].elem.ty().bits());
        for part in self.parts(shape.bits) {
            let values = Vec::from_iter(transfer.values.iter().map(|&value| match value {
                Operand::Lanes(lane) => self.value(lane, part),
                Operand::Shared(node) => {
                    let value = self.scalar(node);
                    self.machine.broadcast(shape.bits, value).view(shape.register_bytes())
                }
            }));
            let places = self.places_of(transfer, shape, part);
            match when {
                None => self.put_part(transfer, shape, &places, values),
                Some(Operand::Shared(when)) => self.only_if(when, |it| it.put_part(transfer, shape, &places, values)),
                Some(Operand::Lanes(flags)) => {
                    let flags = self.value(flags, part);
                    let [value, flags] = [values[0], flags].map(|it| self.in_memory_order(transfer, it, shape));
                    self.put_selected(places[0], shape, value, flags);
                }
            }
        }
    }

    /// A masked store is slow on some processors, and mostly has no lane.
    fn put_selected(&mut self, to: Mem, shape: Shape, value: Reg, flags: Reg) {
        self.findings.rules.insert(Rule::StoresUnderMask);
        let machine = &mut *self.machine;
        let zero = machine.splat(shape.bits, 0, shape.register_bytes());
        let mask = !machine.compare_lanes((Condition::Equal, Order::Signed), shape.bits, [zero, flags], false);
        let (any, skip) = (machine.test_any(mask, shape), machine.label(&[]));
        machine.jump_if(!any, skip, &[]);
        if machine.isa().has_masked_memory() {
            let mask = machine.exact_mask(mask, shape);
            machine.store_under(to, value, shape.bits, mask);
        } else {
            let (size, spilled) = (shape.bits / 8, machine.on_stack(value, shape));
            let (to, selected) = (machine.address_of(to), machine.mask_bits(mask, shape));
            machine.each_set_bit(selected, &[], |machine, _, lane| {
                let value = machine.load_scalar(spilled.indexed(lane, size), size, false);
                machine.store_scalar(Mem::at(to).indexed(lane, size), value.view(size));
                Vec::new()
            });
        }
        machine.fall_into(skip, &[]);
    }

    fn put_part(&mut self, transfer: &Transfer<Operand>, shape: Shape, places: &[Mem], mut values: Vec<Reg>) {
        let (elem, count) = (transfer.places[0].elem, values.len());
        if let [lowest] = *places {
            let (mut lanes, mut bits) = (self.in_memory_order(transfer, values[0], shape), shape.bits);
            while bits > elem.bits() {
                lanes = self.machine.truncate(lanes, None, bits, Stamp::signed(bits));
                bits /= 2;
            }
            return self.machine.store(lowest, lanes, shape.count * elem.size());
        } else if count > 1 {
            self.findings.rules.insert(Rule::TransposedStores);
            values = self.transposed_halves(values);
        }
        let (piece, quarter) = (Shape { count: count as u32, ..shape }, Shape { count: 128 / shape.bits, ..shape });
        for (first, places) in (0..).step_by(quarter.count as usize).zip(places.chunks(quarter.count as usize)) {
            let halves = Vec::from_iter(values.iter().map(|&value| self.machine.extract(value, quarter, first)));
            for (lane, &place) in places.iter().enumerate() {
                let own = if count > 1 { halves[lane] } else { self.machine.extract(halves[0], piece, lane as u32) };
                self.machine.store(place, own, piece.count * elem.size());
            }
        }
    }
}
