//! Steps, and the inner loops that are made of them.

use hotstub_ir::Node;
use hotstub_vectorize::nest::{Passes, Repeat, Step, Sweep};
use iced_x86::ConditionCode::{e, g, l, le};
use iced_x86::Mnemonic::*;

use super::Emitter;
use super::rows::{PASSES_AT_ONCE, Unrolled};
use crate::machine::{Arg, Label, Mem, Reg};
use crate::simd::Mask;

/// Registers in one turn of a sweep's main loop.
const SWEPT_PARTS: u32 = 4;

/// A shorter sweep, in registers, loses more by stepping to an aligned address than by split cache lines.
const ALIGNED_FROM_PARTS: u32 = 24;

/// What a loop hands from pass to pass.
#[derive(Clone)]
struct Carried {
    /// The registers of each phi.
    phis: Vec<Vec<Reg>>,
    /// If lanes leave at different times: the results that each lane has left with, and for each part who has not.
    results: Vec<Vec<Reg>>,
    active: Vec<Reg>,
}

impl Carried {
    fn flatten(&self, position: Reg) -> Vec<Reg> {
        self.phis.iter().chain(&self.results).flatten().chain(&self.active).copied().chain([position]).collect()
    }

    /// The inverse of [`Carried::flatten`].
    fn refill(&mut self, values: &[Reg]) -> Reg {
        let places = self.phis.iter_mut().chain(&mut self.results).flatten().chain(&mut self.active);
        places.zip(values).for_each(|(place, &value)| *place = value);
        values[values.len() - 1]
    }
}

/// Where a loop ends. The label takes the results, and is made when their registers are first known.
struct Ending<'a> {
    repeat: &'a Repeat,
    label: Option<Label>,
}

impl Emitter<'_> {
    pub(super) fn steps(&mut self, steps: &[Step]) {
        steps.iter().for_each(|step| self.step(step));
    }

    fn step(&mut self, step: &Step) {
        match *step {
            Step::Check(condition) if self.is_vector(condition) => {
                let masks = Vec::from_iter((0..self.parts).map(|part| self.mask(condition, self.widest_bits(), part)));
                let (any, label) = (self.test_any(&masks), self.give_up());
                self.simd.code.jump_if(any, label, &[]);
            }
            Step::Check(condition) => {
                let label = self.give_up();
                self.jump_when(condition, true, label);
            }
            Step::CheckIf(first, ref others) => {
                let (skip, label) = (self.simd.code.label(&[]), self.give_up());
                self.scoped(|it| {
                    it.jump_when(first, false, skip);
                    others.iter().for_each(|&condition| it.jump_when(condition, true, label));
                });
                self.simd.code.fall_into(skip, &[]);
            }
            Step::Compute(node) => _ = self.scalar(node),
            Step::Spread(node) => self.spread_for_loop(node),
            Step::Point(place) => self.point(place),
            Step::Spend(work) => {
                let (work, label, budget) = (self.operand(work), self.give_up(), self.get(self.budget));
                let left = self.simd.code.update(Sub, budget, &[work]);
                self.simd.code.compare_and_jump(left, l, Arg::Imm(0), label, &[]);
                self.simd.code.effect(Mov, &[self.budget.into(), left.into()]);
            }
            Step::Loop(ref repeat) => self.repeat(repeat),
            Step::Leave(..) => unreachable!("a loop handles its own ways out"),
        }
    }

    /// The registers of a value, in the form that `variable` has.
    fn registers_for(&mut self, variable: Node, value: Node) -> Vec<Reg> {
        if self.is_vector(variable) {
            (0..self.parts).map(|part| self.vector(value, part)).collect()
        } else {
            vec![self.scalar(value)]
        }
    }

    fn bind(&mut self, variable: Node, registers: &[Reg]) {
        if self.is_vector(variable) {
            self.known.vectors.extend((0..).zip(registers).map(|(part, &reg)| ((variable, part), reg)));
        } else {
            self.known.scalars.insert(variable, registers[0]);
        }
    }

    fn repeat(&mut self, repeat: &Repeat) {
        let phis = repeat.phis.iter().map(|phi| self.registers_for(phi.node, phi.first)).collect();
        let mut carried = Carried { phis, results: Vec::new(), active: Vec::new() };
        if let Some(entered) = repeat.entered {
            for &result in &repeat.results {
                let bits = self.graph.ty(result).bits();
                let nothing = self.simd.splat(bits, 0, self.shape(bits).register_bytes());
                carried.results.push(vec![nothing; self.parts as usize]);
            }
            for part in 0..self.parts {
                let (bits, mask) = (self.widest_bits(), self.mask(entered, self.widest_bits(), part));
                carried.active.push(self.simd.exact_mask(mask, self.shape(bits)));
            }
        }
        let (mut ending, mut position) = (Ending { repeat, label: None }, self.simd.code.immediate(0));
        self.scoped(|it| {
            let Some(limit) = repeat.passes.limit else {
                let again = it.simd.code.label(&carried.flatten(position));
                let next = it.turn(again, 1, None, &mut carried, position, &mut ending);
                return it.simd.code.jump(again, &next);
            };
            it.hold_rows(&repeat.rows);
            for passes in (!repeat.rows.is_empty()).then_some(PASSES_AT_ONCE).into_iter().chain([1]) {
                let values = carried.flatten(position);
                let (limit, again, done) = (it.scalar(limit), it.simd.code.label(&values), it.simd.code.label(&values));
                let last = it.offset(limit, -i64::from(passes));
                let ahead = (passes > 1 && repeat.prefetches).then(|| it.next_rows(&repeat.rows, limit)).flatten();
                it.simd.code.compare_and_jump(position, g, last.into(), done, &values);
                let next = it.turn(again, passes, ahead, &mut carried, position, &mut ending);
                it.simd.code.compare_and_jump(next[next.len() - 1], le, last.into(), again, &next);
                position = carried.refill(&it.simd.code.fall_into(done, &next));
            }
            repeat.phis.iter().zip(&carried.phis).for_each(|(phi, registers)| it.bind(phi.node, registers));
            let results = it.results(repeat, &repeat.at_end, &carried);
            it.end_loop(&mut ending, &results);
        });
        let mut values = self.simd.code.bind(ending.label.expect("a loop has a way out")).into_iter();
        for &result in &repeat.results {
            let registers =
                Vec::from_iter(values.by_ref().take(if self.is_vector(result) { self.parts as usize } else { 1 }));
            self.bind(result, &registers);
        }
    }

    /// Goes on at `again` with some passes, and returns the values for the next turn.
    fn turn(
        &mut self,
        again: Label,
        passes: u32,
        ahead: Option<(Reg, u32)>,
        carried: &mut Carried,
        position: Reg,
        ending: &mut Ending,
    ) -> Vec<Reg> {
        let repeat = ending.repeat;
        let position = carried.refill(&self.simd.code.fall_into(again, &carried.flatten(position)));
        self.simd.code.block().is_aligned =
            !repeat.steps.iter().any(|step| matches!(step, Step::Loop(_))) && self.across.is_some();
        let outer = std::mem::replace(
            &mut self.unrolled,
            (passes > 1).then(|| Unrolled::new(repeat.passes.position, position)),
        );
        ahead.into_iter().for_each(|ahead| self.prefetch(ahead, position));
        for pass in 0..passes {
            self.unrolled.iter_mut().for_each(|unrolled| unrolled.pass = pass);
            self.scoped(|it| {
                let number = if pass == 0 { position } else { it.offset(position, pass) };
                it.count(repeat.passes, number);
                repeat.phis.iter().zip(&carried.phis).for_each(|(phi, registers)| it.bind(phi.node, registers));
                for step in &repeat.steps {
                    match step {
                        Step::Leave(condition, values) => it.leave(*condition, values, carried, ending),
                        _ => it.step(step),
                    }
                }
                it.advance(repeat, carried);
            });
        }
        self.unrolled = outer;
        carried.flatten(self.simd.code.update(Add, position, &[Arg::Imm(passes.into())]))
    }

    fn count(&mut self, passes: Passes, number: Reg) {
        self.known.scalars.extend([(passes.counter, number), (passes.position, number)]);
    }

    /// One part after another, which keeps few values alive.
    fn advance(&mut self, repeat: &Repeat, carried: &mut Carried) {
        for part in 0..self.parts {
            for (phi, registers) in repeat.phis.iter().zip(&mut carried.phis) {
                if self.is_vector(phi.node) {
                    registers[part as usize] = self.vector(phi.next, part);
                } else if part == 0 {
                    registers[0] = self.scalar(phi.next);
                }
            }
        }
    }

    /// These values for the lanes that are still in the loop, and for the others what they left with.
    fn results(&mut self, repeat: &Repeat, values: &[Node], carried: &Carried) -> Vec<Vec<Reg>> {
        let given = repeat.results.iter().zip(values).map(|(&result, &value)| self.registers_for(result, value));
        let mut results = Vec::from_iter(given);
        for ((given, earlier), &result) in results.iter_mut().zip(&carried.results).zip(&repeat.results) {
            for ((given, &earlier), &active) in given.iter_mut().zip(earlier).zip(&carried.active) {
                let bits = self.graph.ty(result).bits();
                let active = self.resize(Mask { reg: active, is_inverted: false }, self.widest_bits(), bits);
                *given = self.simd.select(bits, active, *given, earlier);
            }
        }
        results
    }

    fn end_loop(&mut self, ending: &mut Ending, results: &[Vec<Reg>]) {
        let values = results.concat();
        let label = *ending.label.get_or_insert_with(|| self.simd.code.label(&values));
        self.simd.code.jump(label, &values);
    }

    fn leave(&mut self, condition: Node, values: &[Node], carried: &mut Carried, ending: &mut Ending) {
        let repeat = ending.repeat;
        let rest = if self.is_vector(condition) {
            carried.results = self.results(repeat, values, carried);
            let mut staying = Vec::new();
            for (part, active) in (0..).zip(&mut carried.active) {
                let leaves = self.mask(condition, self.widest_bits(), part);
                staying.push(self.simd.both(Mask { reg: *active, is_inverted: false }, !leaves));
                *active = staying[part as usize].reg;
            }
            let any = self.test_any(&staying);
            let rest = self.simd.code.side_path(super::scalar::opposite(any));
            self.end_loop(ending, &carried.results);
            rest
        } else {
            let holds = self.test(condition);
            let rest = self.simd.code.side_path(holds);
            // Columns outlast a scope, but those of a side path must not.
            let unrolled = self.unrolled.clone();
            let results = self.scoped(|it| it.results(repeat, values, carried));
            self.unrolled = unrolled;
            self.end_loop(ending, &results);
            rest
        };
        self.simd.code.bind(rest);
    }

    pub(super) fn sweep(&mut self, sweep: &Sweep) {
        let limit = self.scalar(sweep.passes.limit.expect("a sweep is counted"));
        let (zero, lanes) = (self.simd.code.immediate(0), self.plan.part_lanes);
        let aligned = self.simd.code.label(&[zero]);
        self.simd.code.compare_and_jump(limit, l, Arg::Imm((ALIGNED_FROM_PARTS * lanes).into()), aligned, &[zero]);
        let position = self.scoped(|it| {
            let place = sweep.writes[0].place;
            let size = place.elem.map_or(8, |elem| elem.size());
            it.count(sweep.passes, zero);
            let first = it.address(place);
            let code = &mut it.simd.code;
            let address = code.address_of(first);
            let distance = code.update(Neg, address, &[]);
            let bytes = code.update(And, distance, &[Arg::Imm((size * lanes - 1).into())]);
            let head = code.update(Shr, bytes, &[Arg::Imm(size.ilog2().into())]);
            it.sweep_in_steps(sweep, zero, head, 0)
        });
        let position = self.simd.code.fall_into(aligned, &[position])[0];
        [SWEPT_PARTS, 1, 0]
            .into_iter()
            .fold(position, |position, parts| self.sweep_in_steps(sweep, position, limit, parts));
    }

    /// No parts means one element at a time. Returns the position that it comes to.
    fn sweep_in_steps(&mut self, sweep: &Sweep, position: Reg, limit: Reg, parts: u32) -> Reg {
        let step = (parts * self.plan.part_lanes).max(1);
        let last = self.simd.code.address_of(Mem::at(limit).plus(-i64::from(step)));
        let (again, done) = (self.simd.code.label(&[position]), self.simd.code.label(&[position]));
        self.simd.code.compare_and_jump(position, g, last.into(), done, &[position]);
        let position = self.simd.code.fall_into(again, &[position])[0];
        self.scoped(|it| {
            it.count(sweep.passes, position);
            if parts == 0 {
                return it.write_scalars(&sweep.writes);
            }
            (it.parts, it.across) = (parts, Some((sweep.passes.counter, position)));
            it.write_lanes(&sweep.writes);
            (it.parts, it.across) = (1, None);
        });
        let next = self.simd.code.update(Add, position, &[Arg::Imm(step.into())]);
        self.simd.code.compare_and_jump(next, le, last.into(), again, &[next]);
        self.simd.code.fall_into(done, &[next])[0]
    }

    pub(super) fn give_up_if_null(&mut self, reference: Reg) {
        let label = self.give_up();
        self.simd.code.effect(Test, &[reference.into(), reference.into()]);
        self.simd.code.jump_if(e, label, &[]);
    }
}
