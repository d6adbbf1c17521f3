//! Scalars, and the steps of regions.

use hotstub_ir::{Bits, Node, Op, UnaryOp, semantics};

use super::{Call, Halt, Run, interpret};
use crate::{Head, LaneOp, Operand, Repeat, State, Step, Sweep};

/// For each of some operands, its value in each lane.
type Values = Vec<Vec<i64>>;

impl Run<'_> {
    pub(super) fn bind(&mut self, node: Node, value: Bits) {
        self.scalars.insert(node, self.program.graph.ty(node).wrap(value));
        self.computed.clear();
    }

    pub(super) fn scalar(&mut self, node: Node) -> Bits {
        if let Some(&known) = self.scalars.get(&node).or(self.computed.get(&node)) {
            return known;
        }
        let (graph, ty) = (&self.program.graph, self.program.graph.ty(node));
        let value = match graph.op(node) {
            Op::Const(bits) => bits,
            Op::Unary(UnaryOp::Reinterpret, x) => ty.wrap(self.scalar(x)),
            Op::Unary(op, x) => semantics::unary(op, graph.ty(x), ty, self.scalar(x)),
            Op::Binary(op, x, y) => semantics::binary(op, ty, self.scalar(x), self.scalar(y)).unwrap_or(0),
            Op::Compare(condition, x, y) => {
                semantics::compare(condition, graph.ty(x), self.scalar(x), self.scalar(y)).into()
            }
            Op::Select(condition, x, y) => {
                let holds = self.scalar(condition) == 1;
                self.scalar(if holds { x } else { y })
            }
            Op::Fma(x, y, z) => semantics::fma(ty, self.scalar(x), self.scalar(y), self.scalar(z)),
            Op::Math(function, x, y) => graph.routine(function).apply(self.scalar(x), y.map(|y| self.scalar(y))),
            Op::Tabulated(table, x) => graph.tabulation(table).at(self.scalar(x)),
            op => unreachable!("the verifier sees that {op:?} has a value"),
        };
        self.computed.insert(node, value);
        value
    }

    /// What `run` gives a value is forgotten afterwards.
    fn for_lane<T>(&mut self, lane: u32, run: impl FnOnce(&mut Self) -> T) -> T {
        let (scalars, lanes) = (self.scalars.clone(), std::mem::replace(&mut self.lanes, 1));
        self.bind(self.program.frame.iteration, (self.start + lane).into());
        let result = run(self);
        (self.scalars, self.lanes) = (scalars, lanes);
        self.computed.clear();
        result
    }

    pub(super) fn head(&mut self, head: &Head<Operand>) -> Result<(), Halt> {
        let mut least = vec![i64::MAX; head.least.len()];
        self.exports.clear();
        for lane in 0..self.lanes {
            let outcome = self.for_lane(lane, |it| {
                it.steps(&head.steps)?;
                for &(object, export) in &head.distinct {
                    let object = it.scalar(object);
                    it.exports.iter().all(|earlier| earlier[export] != object).then_some(()).ok_or(Halt::Stopped)?;
                }
                least
                    .iter_mut()
                    .zip(&head.least)
                    .for_each(|(so_far, &(_, value))| *so_far = it.scalar(value).min(*so_far));
                Ok(head.exports.iter().map(|&node| it.scalar(node)).collect())
            });
            match outcome {
                Ok(exports) => self.exports.push(exports),
                Err(Halt::Stopped) if lane > 0 => break,
                Err(halt) => return Err(halt),
            }
        }
        self.lanes = self.exports.len() as u32;
        head.least.iter().zip(least).for_each(|(&(variable, _), value)| self.bind(variable, value));
        Ok(())
    }

    /// The tail of one lane.
    pub(super) fn visit(&mut self, lane: u32, imports: Vec<(Node, i64)>) -> Result<(), Halt> {
        let serial = self.program.states.iter().enumerate().filter_map(|(position, state)| match *state {
            State::Serial { variable, next, .. } => Some((position, variable, next)),
            _ => None,
        });
        self.for_lane(lane, |it| {
            imports.into_iter().for_each(|(node, value)| it.bind(node, value));
            serial.clone().for_each(|(position, variable, _)| it.bind(variable, it.states[position][0]));
            it.program.regions.tail.iter().try_for_each(|tail| it.steps(&tail.steps).map(drop))?;
            serial.for_each(|(position, _, next)| it.states[position][0] = it.scalar(next));
            Ok(())
        })
    }

    pub(super) fn values(&mut self, operands: impl Iterator<Item = Operand>) -> Values {
        let mut values = Vec::from_iter(operands.map(|operand| (operand, Vec::new())));
        for lane in 0..self.lanes {
            self.choose_lane(lane);
            values.iter_mut().for_each(|(operand, lanes)| lanes.push(self.operand(*operand)));
        }
        values.into_iter().map(|(_, lanes)| lanes).collect()
    }

    pub(super) fn assign(&mut self, variables: impl Iterator<Item = Operand>, values: Values) {
        for (variable, lanes) in variables.zip(values) {
            match variable.lanes().map(|lane| self.program.op(lane)) {
                Some(LaneOp::Variable(node) | LaneOp::MaskVariable(node)) => _ = self.vectors.insert(node, lanes),
                _ => self.bind(variable.shared().expect("a variable is a scalar or in lanes"), lanes[0]),
            }
        }
    }

    /// Gives the results if a step leaves its loop.
    pub(super) fn steps(&mut self, steps: &[Step<Operand>]) -> Result<Option<Values>, Halt> {
        for step in steps {
            match *step {
                Step::Stop(condition) if self.values([condition].into_iter())[0].contains(&1) => {
                    return Err(Halt::Stopped);
                }
                Step::Leave(condition, ref values) if !self.values([condition].into_iter())[0].contains(&0) => {
                    return Ok(Some(self.values(values.iter().copied())));
                }
                Step::Spend(work) => {
                    self.budget =
                        Some(self.budget - self.scalar(work)).filter(|&left| left >= 0).ok_or(Halt::Stopped)?;
                }
                Step::Read(node, from) => {
                    let value = self.read(from, 0);
                    self.bind(node, value);
                }
                Step::Let(node, value) => {
                    let value = self.scalar(value);
                    self.bind(node, value);
                }
                Step::Write { to, value, when } if self.scalar(when) == 1 => {
                    let (address, value) = (self.address(to), self.scalar(value));
                    self.write(address, to.elem.size(), value);
                }
                Step::Loop(ref repeat) => self.repeat(repeat)?,
                Step::Sweep(ref sweep) => self.sweep(sweep)?,
                Step::Widen(numbers, lanes) => {
                    self.lanes = lanes;
                    self.assign([numbers].into_iter(), vec![(0..lanes.into()).collect()]);
                }
                Step::Fetch(ref transfer) => self.fetch(transfer),
                Step::Arrange(variable, ref sources) => {
                    let values = self.values(sources.iter().map(|it| it.0));
                    let lanes = values.iter().zip(sources).map(|(lanes, it)| lanes[it.1 as usize]).collect();
                    self.assign([variable].into_iter(), vec![lanes]);
                }
                Step::Put(ref transfer, when) => self.put(transfer, when),
                Step::Stop(_) | Step::Leave(..) | Step::Write { .. } | Step::Compute(_) | Step::Prefetch(_) => {}
            }
        }
        Ok(None)
    }

    fn repeat(&mut self, repeat: &Repeat<Operand>) -> Result<(), Halt> {
        let (part, limit) =
            (|part: usize| repeat.phis.iter().map(move |phi| phi[part]), repeat.limit.map(|it| self.scalar(it)));
        let (mut values, mut results) = (self.values(part(1)), None);
        for pass in 0.. {
            self.assign(part(0), values);
            self.bind(repeat.counter, pass);
            results = if limit.is_some_and(|limit| limit <= pass) {
                Some(self.values(repeat.at_end.iter().copied()))
            } else {
                self.steps(&repeat.steps)?
            };
            if results.is_some() {
                break;
            }
            values = self.values(part(2));
        }
        self.assign(repeat.results.iter().copied(), results.unwrap_or_default());
        Ok(())
    }

    fn sweep(&mut self, sweep: &Sweep) -> Result<(), Halt> {
        let [arrays, scalars] =
            [&sweep.arrays, &sweep.scalars].map(|nodes| Vec::from_iter(nodes.iter().map(|&it| self.scalar(it))));
        let call = Call { arrays: &arrays, scalars: &scalars, count: self.scalar(sweep.count) as u32 };
        let outcome = interpret(&self.program.sweeps[sweep.plan], &call, self.memory).map_err(Halt::Broken)?;
        self.bind(sweep.progress, outcome.progress.into());
        sweep.results.iter().zip(outcome.results).for_each(|(&result, value)| self.bind(result, value));
        Ok(())
    }
}
