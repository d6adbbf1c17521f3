//! The head and the tail, which are loops over a block's lanes. Values go to and from the lanes by way of the stack.

use hotstub_ir::BinaryOp::{Add, And, Max, Min, Shl, Sub};
use hotstub_ir::{Elem, Node, Ty};
use hotstub_lanes::{Head, Operand, State, Tail};

use crate::writer::Writer;
use crate::{BitOp, Label, Mem, Reg, Source, Test};

/// A guess, for the estimate: a loop over selected lanes visits this share of them.
pub const SELECTED_SHARE: f64 = 0.25;

/// What the tail takes from the lanes: a place for each import, and the bits of the lanes that it runs for.
pub struct Imports {
    places: Vec<Mem>,
    selected: Option<Reg>,
}

fn element_for(ty: Ty) -> Elem {
    match ty {
        Ty::F32 => Elem::Float,
        Ty::F64 => Elem::Double,
        Ty::I64 | Ty::Ref => Elem::Long,
        Ty::I32 | Ty::Bool => Elem::Int,
    }
}

impl Writer<'_> {
    fn window(&mut self) -> [Reg; 2] {
        [(self.block.first, 0), (self.block.end, self.block.lanes)]
            .map(|(reg, whole)| reg.unwrap_or_else(|| self.machine.immediate(whole.into())))
    }

    fn set_iteration(&mut self, lane: Reg) -> Reg {
        let number = self.machine.scalar(Add, self.block.iteration, lane.into());
        self.emitted.scalars.insert(self.program.frame.iteration, number);
        number
    }

    /// Every lane gets exports that have been checked: a spare one those of the nearest lane that has an iteration.
    pub fn head(&mut self, head: &Head<Operand>) {
        let ([first, end], lanes) = (self.window(), self.block.lanes);
        self.exports = head.exports.iter().map(|_| self.machine.scratch(8 * lanes)).collect();
        let mut values = vec![self.machine.immediate(0), self.machine.scalar_with(Add, end, -1)];
        values.extend(head.least.iter().map(|_| self.machine.immediate(i64::MAX)));
        // Then come the lowest and the highest address so far, of each export that must be distinct.
        let ranges = values.len();
        values.extend(head.distinct.iter().flat_map(|_| [i64::MAX, 0]).map(|end| self.machine.immediate(end)));
        let (again, done) = (self.machine.label(&values), self.machine.label(&values));
        self.open_scope();
        self.repeated(lanes.into(), |it| {
            let mut values = it.machine.fall_into(again, &values);
            let (lane, last) = (values[0], values[1]);
            let meant = it.machine.scalar(Min, last, lane.into());
            let meant = if it.block.first.is_some() { it.machine.scalar(Max, meant, first.into()) } else { meant };
            it.set_iteration(meant);
            let ((), cut) = it.catching(|it| {
                it.steps(&head.steps);
                for (&(object, export), range) in head.distinct.iter().zip(values[ranges..].chunks(2)) {
                    it.require_new(object, export, [first, meant], range);
                }
            });
            for (position, &node) in head.exports.iter().enumerate() {
                let (value, size) = (it.scalar(node), it.program.graph.ty(node).bits() / 8);
                it.store_low_bytes(it.exports[position].indexed(lane, size), value, size);
            }
            let mut next = vec![it.machine.scalar_with(Add, lane, 1), last];
            for (&so_far, &(_, value)) in values[2..].iter().zip(&head.least) {
                let value = it.scalar(value);
                next.push(it.machine.scalar(Min, so_far, value.into()));
            }
            for (&(_, export), range) in head.distinct.iter().zip(values[ranges..].chunks(2)) {
                let object = it.scalar(head.exports[export]);
                next.extend(
                    [(Min, range[0]), (Max, range[1])].map(|(op, end)| it.machine.scalar(op, end, object.into())),
                );
            }
            it.machine.compare_and_jump(next[0], Test::Less, Source::Constant(lanes.into()), again, &next);
            it.machine.jump(done, &next);
            if let Some(cut) = cut {
                let no_block = it.give_up();
                it.machine.bind(cut);
                it.machine.mark_cold();
                it.machine.compare_and_jump(meant, Test::NotGreater, first, no_block, &[]);
                values[1] = it.machine.scalar_with(Add, meant, -1);
                it.machine.jump(again, &values);
            }
        });
        self.close_scope();
        let values = self.machine.bind(done);
        self.block.end = Some(self.machine.scalar_with(Add, values[1], 1));
        self.emitted.scalars.extend(head.least.iter().map(|&(variable, _)| variable).zip(values[2..].iter().copied()));
    }

    /// Gives up if an export is the object at a lane from `first` and before `lane`. Objects mostly lie in memory in
    /// the order of their list, and then each is outside the `range` of those before it.
    fn require_new(&mut self, object: Node, export: usize, [first, lane]: [Reg; 2], range: &[Reg]) {
        let (object, repeated) = (self.scalar(object), self.give_up());
        let (again, done) = (self.machine.label(&[first]), self.machine.label(&[]));
        self.machine.compare_and_jump(object, Test::Greater, range[1], done, &[]);
        self.machine.compare_and_jump(object, Test::Less, range[0], done, &[]);
        self.machine.compare_and_jump(first, Test::NotLess, lane, done, &[]);
        let other = self.machine.fall_into(again, &[first])[0];
        let earlier = self.machine.load_scalar(self.exports[export].indexed(other, 8), 8, false);
        self.machine.compare_and_jump(object, Test::Equal, earlier, repeated, &[]);
        let next = self.machine.scalar_with(Add, other, 1);
        self.machine.compare_and_jump(next, Test::Less, lane, again, &[next]);
        self.machine.fall_into(done, &[]);
    }

    pub fn imports(&mut self, tail: &Tail<Operand>) -> Imports {
        let places = tail
            .imports
            .iter()
            .map(|(_, from)| self.spill(from.lanes().expect("the tail has what lanes share")))
            .collect();
        let selected = tail.when.and_then(Operand::lanes).map(|when| self.selected_lanes(when));
        let has_spare_lanes = self.program.regions.head.is_some();
        Imports { places, selected: selected.map(|bits| if has_spare_lanes { self.in_window(bits) } else { bits }) }
    }

    /// Clears the bits of the lanes that only repeat an iteration. A block with a head has at most 32.
    fn in_window(&mut self, bits: Reg) -> Reg {
        let one = self.machine.immediate(1);
        let [first, end] = self.window().map(|lane| self.machine.scalar(Shl, one, lane.into()));
        let window = self.machine.scalar(Sub, end, first.into());
        self.machine.scalar(And, bits, window.into())
    }

    /// `finish` takes the usual values, once the lanes before one that stops are complete.
    pub fn tail(&mut self, tail: &Tail<Operand>, imports: &Imports, finish: Label) {
        let serial =
            Vec::from_iter(self.program.states.iter().enumerate().filter_map(|(position, state)| match *state {
                State::Serial { variable, next, .. } => Some((position, variable, next)),
                _ => None,
            }));
        let carried = Vec::from_iter(serial.iter().map(|it| self.apart_from_calls(self.block.state[it.0][0])));
        let [first, end] = self.window();
        // It counts lanes, or has a bit for each that is left.
        let values = Vec::from_iter([imports.selected.unwrap_or(first)].into_iter().chain(carried));
        let (again, done) = (self.machine.label(&values), self.machine.label(&values));
        imports
            .selected
            .into_iter()
            .for_each(|it| self.machine.compare_and_jump(it, Test::Equal, Source::Constant(0), done, &values));
        self.open_scope();
        self.repeated(f64::from(self.block.lanes) * imports.selected.map_or(1.0, |_| SELECTED_SHARE), |it| {
            let values = it.machine.fall_into(again, &values);
            let lane = imports.selected.map_or(values[0], |_| it.machine.bits(BitOp::TrailingZeros, values[0]));
            let number = it.set_iteration(lane);
            for (&(node, _), place) in tail.imports.iter().zip(&imports.places) {
                let elem = element_for(it.program.graph.ty(node));
                let value = it.load_element(place.indexed(lane, elem.size()), elem);
                it.emitted.scalars.insert(node, value);
            }
            it.emitted.scalars.extend(serial.iter().map(|it| it.1).zip(values[1..].iter().copied()));
            let ((), stop) = it.catching(|it| it.steps(&tail.steps));
            let mut next =
                Vec::from_iter([values[0]].into_iter().chain(serial.iter().map(|variable| it.scalar(variable.2))));
            if imports.selected.is_some() {
                next[0] = it.machine.bits(BitOp::ClearLowest, values[0]);
                it.machine.compare_and_jump(next[0], Test::NotEqual, Source::Constant(0), again, &next);
            } else if it.block.lanes > 1 {
                next[0] = it.machine.scalar_with(Add, lane, 1);
                let end = it.block.end.map_or(Source::Constant(it.block.lanes.into()), |_| end.into());
                it.machine.compare_and_jump(next[0], Test::Less, end, again, &next);
            }
            it.machine.jump(done, &next);
            if let Some(stop) = stop {
                it.machine.bind(stop);
                it.machine.mark_cold();
                it.machine.jump(finish, &[&[number], &values[1..]].concat());
            }
        });
        self.close_scope();
        let values = self.machine.bind(done);
        for (variable, &value) in serial.iter().zip(&values[1..]) {
            self.block.state[variable.0][0] = self.apart_from_calls(value);
        }
    }

    /// A variable that is live across a call would otherwise stay on the stack in the loop that updates it.
    fn apart_from_calls(&mut self, value: Reg) -> Reg {
        if self.program.calls_routines() { self.machine.copy(value) } else { value }
    }
}
