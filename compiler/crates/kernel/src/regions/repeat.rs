//! Inner loops.

use hotstub_ir::{BinaryOp, Node, Op, Rule};
use hotstub_lanes::{Combiner, LaneOp, Operand, Repeat, State, Step};

use crate::writer::{Emitted, Writer};
use crate::{Label, Mask, Reg, Test};

/// As many as 16 bytes have `int`s.
pub const PASSES_AT_ONCE: u32 = 4;
const MAX_UNROLLED_PASSES: i64 = 16;
/// A guess, for the estimate.
const USUAL_PASSES: u32 = 64;

/// Several passes of a loop in one turn, all of which are known to be in bounds.
#[derive(Clone, Copy)]
pub struct Turn {
    pub position: Node,
    /// Its value in the turn's first pass.
    pub first: Reg,
    pub pass: u32,
}

/// The registers of each of some variables.
type Held = Vec<Vec<Reg>>;

fn refill(held: &mut Held, values: &[Reg]) {
    held.iter_mut().flatten().zip(values).for_each(|(place, &value)| *place = value);
}

impl Writer<'_> {
    /// One part of each after another, which keeps few values alive.
    pub(super) fn registers(&mut self, values: impl Iterator<Item = Operand>) -> Held {
        let parts = |it: &Self, value: Operand| value.lanes().map_or(1, |lane| it.parts(it.program.bits(lane)).end);
        let mut held = Vec::from_iter(values.map(|value| (value, parts(self, value), Vec::new())));
        let most = held.iter().map(|it| it.1).max().unwrap_or(0);
        for done in 1..=most {
            for (value, _, registers) in
                held.iter_mut().filter(|(_, parts, so_far)| (so_far.len() as u32) * most < done * *parts)
            {
                let part = registers.len() as u32;
                registers.push(match *value {
                    Operand::Shared(node) => self.scalar(node),
                    Operand::Lanes(lane) if self.program.op(lane).is_mask() => {
                        let mask = self.mask(lane, part);
                        self.machine.exact_mask(mask, self.shape_of(lane))
                    }
                    Operand::Lanes(lane) => self.value(lane, part),
                });
            }
        }
        held.into_iter().map(|it| it.2).collect()
    }

    pub(super) fn bind(&mut self, variables: impl Iterator<Item = Operand>, held: &Held) {
        for (variable, registers) in variables.zip(held) {
            let parts = (0..).zip(registers.iter().copied());
            match variable {
                Operand::Shared(node) => _ = self.emitted.scalars.insert(node, registers[0]),
                Operand::Lanes(lane) if self.program.op(lane).is_mask() => {
                    self.emitted
                        .masks
                        .extend(parts.map(|(part, reg)| ((lane, part), Mask { reg, is_inverted: false })));
                }
                Operand::Lanes(lane) => self.emitted.values.extend(parts.map(|(part, reg)| ((lane, part), reg))),
            }
        }
    }

    /// If all that a loop does is to add up the sums of a sweep, those can stay in lanes until it ends.
    fn running_sum(&self, repeat: &Repeat<Operand>) -> Option<Combiner> {
        let (graph, (Step::Sweep(sweep), checks)) = (&self.program.graph, repeat.steps.split_last()?) else {
            return None;
        };
        let [State::Reduce { combiner, .. }] = self.program.sweeps[sweep.plan].states[..] else { return None };
        let [[Operand::Shared(variable), _, Operand::Shared(next)]] = repeat.phis[..] else { return None };
        let used = repeat
            .steps
            .iter()
            .flat_map(|it| it.scalars().into_iter().chain(it.values().into_iter().filter_map(Operand::shared)));
        let adds = [[variable, sweep.results[0]], [sweep.results[0], variable]]
            .map(|[x, y]| Op::Binary(BinaryOp::Add, x, y))
            .contains(&graph.op(next));
        let is_alone = checks.iter().all(|it| !matches!(it, Step::Leave(..) | Step::Loop(_) | Step::Sweep(_)))
            && !graph.reachable(used).contains(&variable);
        let is_whole = combiner.op == BinaryOp::Add && combiner.bits == graph.ty(variable).bits();
        (adds && is_alone && is_whole).then_some(combiner)
    }

    fn has_short_sweep(&self, repeat: &Repeat<Operand>) -> bool {
        let is_short =
            |count| self.program.graph.as_constant(count).is_some_and(|it| it <= self.machine.vector_bytes().into());
        matches!(&repeat.steps[..], [Step::Sweep(sweep)] if is_short(sweep.count))
    }

    pub(super) fn repeat(&mut self, repeat: &Repeat<Operand>) {
        // After its variables come the lanes of a running sum, and the position.
        let (mut held, sum) = (self.registers(repeat.phis.iter().map(|phi| phi[1])), self.running_sum(repeat));
        held.push(Vec::from_iter(sum.map(|it| self.machine.splat(it.bits, 0, self.machine.vector_bytes()))));
        held.push(vec![self.machine.immediate(0)]);
        let (limit, mut end) = (repeat.limit.map(|limit| self.scalar(limit)), None);
        let passes = repeat.typical_passes.unwrap_or(USUAL_PASSES);
        let rows = self.program.lanes().find_map(|lane| match self.program.op(lane) {
            LaneOp::Rows { export, stream }
                if stream.index == repeat.position && stream.scale == stream.elem.size() as i32 =>
            {
                Some((export, stream))
            }
            _ => None,
        });
        let ahead = rows.zip(limit).and_then(|(rows, limit)| self.next_rows(rows, limit));
        self.open_scope();
        if let Some(limit) = limit {
            // With its position a constant in each pass, a short loop around a sweep needs few addresses computed.
            let is_short = |&count: &i64| sum.is_some() && count <= MAX_UNROLLED_PASSES && self.has_short_sweep(repeat);
            let unrolled = repeat.limit.and_then(|limit| self.program.graph.as_constant(limit)).filter(is_short);
            unrolled.into_iter().for_each(|count| self.passes(repeat, count as u32, &mut held, &mut end));
            for at_once in rows.map(|_| PASSES_AT_ONCE).into_iter().chain([1]).filter(|_| unrolled.is_none()) {
                let values = held.concat();
                let (last, done) =
                    (self.machine.scalar_with(BinaryOp::Sub, limit, at_once), self.machine.label(&values));
                self.machine.compare_and_jump(values[values.len() - 1], Test::Greater, last, done, &values);
                let turns = if at_once == 1 && rows.is_some() { passes % PASSES_AT_ONCE } else { passes / at_once };
                let again = self.repeated(turns.into(), |it| {
                    it.turn(repeat, at_once, ahead.filter(|_| at_once > 1), &mut held, &mut end)
                });
                let values = held.concat();
                self.machine.compare_and_jump(values[values.len() - 1], Test::NotGreater, last, again, &values);
                refill(&mut held, &self.machine.fall_into(done, &values));
            }
            self.emitted = Emitted::default();
            if let Some(sum) = sum {
                self.findings.rules.insert(Rule::SumInLanesOverLevels);
                let total = self.reduced(sum, held[1][0]);
                held[0][0] = self.machine.scalar(BinaryOp::Add, held[0][0], total.into());
            }
            self.bind(repeat.phis.iter().map(|phi| phi[0]), &held);
            self.end_loop(&repeat.at_end, &mut end);
        } else {
            let again = self.repeated(passes.into(), |it| it.turn(repeat, 1, None, &mut held, &mut end));
            self.machine.jump(again, &held.concat());
        }
        self.close_scope();
        let (label, mut results) = end.expect("a loop has a way out");
        refill(&mut results, &self.machine.bind(label));
        self.bind(repeat.results.iter().copied(), &results);
    }

    /// Makes some passes from a new label, which it returns.
    fn turn(
        &mut self,
        repeat: &Repeat<Operand>,
        passes: u32,
        ahead: Option<(Reg, u32)>,
        held: &mut Held,
        end: &mut Option<(Label, Held)>,
    ) -> Label {
        let again = self.machine.label(&held.concat());
        let values = self.machine.fall_into(again, &held.concat());
        refill(held, &values);
        if !repeat.steps.iter().any(|step| matches!(step, Step::Loop(_)))
            && repeat.phis.iter().any(|phi| phi[0].lanes().is_some())
        {
            self.machine.align();
        }
        ahead.into_iter().for_each(|ahead| self.prefetch(ahead, values[values.len() - 1]));
        self.passes(repeat, passes, held, end);
        again
    }

    fn passes(&mut self, repeat: &Repeat<Operand>, passes: u32, held: &mut Held, end: &mut Option<(Label, Held)>) {
        let (first, outer) = (held[held.len() - 1][0], self.turn);
        self.emitted = Emitted::default();
        for pass in 0..passes {
            self.turn = if passes > 1 { Some(Turn { position: repeat.position, first, pass }) } else { outer };
            let columns = std::mem::take(&mut self.emitted).columns;
            self.emitted.columns = columns;
            let number = if pass == 0 { first } else { self.machine.scalar_with(BinaryOp::Add, first, pass) };
            self.emitted.scalars.extend([(repeat.counter, number), (repeat.position, number)]);
            self.bind(repeat.phis.iter().map(|phi| phi[0]), held);
            let mut sum = held[repeat.phis.len()].clone();
            for step in &repeat.steps {
                if let (Step::Sweep(sweep), false) = (step, sum.is_empty()) {
                    sum = self.sweep(sweep, Some(&sum));
                    self.emitted.scalars.insert(sweep.results[0], self.machine.immediate(0));
                    continue;
                }
                let Step::Leave(condition, values) = step else {
                    self.step(step);
                    continue;
                };
                // What both ways need comes first, so that this pass's masks are dead once the next one's are made.
                self.registers(values.iter().copied().filter(|&value| repeat.phis.iter().any(|phi| phi[2] == value)));
                let leaves = match *condition {
                    Operand::Lanes(mask) => !self.test_any(mask, true),
                    Operand::Shared(condition) => self.test(condition),
                };
                let rest = self.machine.side_path(leaves);
                self.on_side_path(|it| it.end_loop(values, end));
                self.machine.bind(rest);
            }
            *held = self.registers(repeat.phis.iter().map(|phi| phi[2]));
            held.push(sum);
        }
        self.turn = outer;
        held.push(vec![self.machine.scalar_with(BinaryOp::Add, first, passes)]);
    }

    /// The label takes the results, and is made when their registers are first known.
    fn end_loop(&mut self, results: &[Operand], end: &mut Option<(Label, Held)>) {
        let results = self.registers(results.iter().copied());
        let values = results.concat();
        let label = end.get_or_insert_with(|| (self.machine.label(&values), results)).0;
        self.machine.jump(label, &values);
    }
}
