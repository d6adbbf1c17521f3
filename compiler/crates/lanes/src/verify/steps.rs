//! Checks the regions:
//!
//! - a scalar or a variable is used only where something has given it a value, and only the lanes' own steps have vectors;
//! - a loop's variable gets values of its own form and width;
//! - only the tail stores, and it does so after all steps that can stop;
//! - if a block can end at any lane, then only the tail stores or carries anything;
//! - in place of the last two, a call that is one block stops only in its prologue, which stores only to the stack.

use hotstub_ir::{Node, Op};
use rustc_hash::FxHashSet as HashSet;

use super::{Verdict, require};
use crate::{Lane, LaneOp, LaneProgram, Operand, State, Step, Tail};

/// What has a value at a step.
#[derive(Clone)]
struct Known<'a> {
    program: &'a LaneProgram,
    nodes: HashSet<Node>,
    lanes: HashSet<Lane>,
    has_lanes: bool,
}

pub fn verify(program: &LaneProgram) -> Verdict {
    let (frame, regions) = (&program.frame, &program.regions);
    let nodes = frame.arguments.keys().copied().chain([frame.start, frame.lanes]).collect();
    let mut known = Known { program, nodes, lanes: HashSet::default(), has_lanes: false };
    if let Some((scratch, _)) = frame.scratch {
        return verify_one_block(known, scratch);
    }
    known.steps(&regions.prologue, &[])?;
    if let Some(head) = &regions.head {
        let mut in_head = known.clone();
        in_head.nodes.insert(frame.iteration);
        in_head.steps(&head.steps, &[])?;
        let least = head.least.iter().map(|it| it.1);
        head.exports
            .iter()
            .copied()
            .chain(least)
            .chain(head.distinct.iter().map(|it| it.0))
            .try_for_each(|it| in_head.scalar(it))?;
        known.nodes.extend(head.least.iter().map(|it| it.0));
    }
    known.has_lanes = true;
    known.steps(&regions.lanes, &[])?;
    program.stores.iter().flat_map(|it| [it.stream.base, it.stream.index]).try_for_each(|node| known.scalar(node))?;
    let stored = program.stores.iter().flat_map(|store| store.roots());
    stored
        .chain(program.exit)
        .chain(program.states.iter().flat_map(State::roots))
        .try_for_each(|lane| known.lane(lane))?;

    let stores = |step: &Step<Operand>| match step {
        Step::Sweep(sweep) => program.sweeps[sweep.plan].stores_anything(),
        _ => matches!(step, Step::Write { .. }),
    };
    let in_tail = regions.tail.iter().flat_map(|tail| &tail.steps).filter(|step| stores(step)).count();
    require(
        regions.all_steps().into_iter().filter(|it| stores(it)).count() == in_tail,
        || "a store".into(),
        "is not the tail's",
    )?;
    let none = Tail { imports: Vec::new(), when: None, steps: Vec::new() };
    let tail = regions.tail.as_ref().unwrap_or(&none);
    tail.imports.iter().map(|import| import.1).chain(tail.when).try_for_each(|operand| known.operand(operand))?;
    known.nodes.extend(tail.imports.iter().map(|import| import.0).chain([frame.iteration]));
    let serial = program.states.iter().filter_map(|it| {
        if let State::Serial { variable, first, next } = *it { Some([variable, first, next]) } else { None }
    });
    known.nodes.extend(serial.clone().map(|it| it[0]));
    known.has_lanes = false;
    known.steps(&tail.steps, &[])?;
    serial.clone().flatten().try_for_each(|node| known.scalar(node))?;
    require(tail.steps.iter().is_sorted_by_key(stores), || "the tail".into(), "goes on after it has stored")?;
    let may_stop = tail.steps.iter().any(|it| !stores(it) && !matches!(it, Step::Read(..)));
    require(!may_stop || tail.when.is_none(), || "the tail".into(), "can stop, and yet skips lanes")?;
    let (ends_anywhere, is_alone) =
        (regions.head.is_some() || may_stop, program.stores.is_empty() && serial.count() == program.states.len());
    require(is_alone || !ends_anywhere, || "the tail".into(), "can stop after the lanes have had an effect")
}

fn verify_one_block(mut known: Known<'_>, scratch: Node) -> Verdict {
    let LaneProgram { graph, frame, regions, states, .. } = known.program;
    known.nodes.extend([scratch, frame.iteration]);
    known.steps(&regions.prologue, &[])?;
    known.has_lanes = true;
    known.steps(&regions.lanes, &[])?;
    for state in states {
        let &State::Serial { next, .. } = state else { return require(false, || "a state".into(), "is in lanes") };
        known.scalar(next)?;
    }
    let stores = |step: &&Step<Operand>| matches!(step, Step::Write { to, .. } if !graph.depends_on(to.base, scratch));
    require(!Step::flatten(&regions.prologue).iter().any(stores), || "the prologue".into(), "stores")?;
    let stops = Step::flatten(&regions.lanes).into_iter().any(|step| matches!(step, Step::Stop(_) | Step::Spend(_)));
    require(!stops, || "the block".into(), "can stop after its prologue")
}

impl Known<'_> {
    fn scalar(&mut self, node: Node) -> Verdict {
        if !self.nodes.insert(node) {
            return Ok(());
        }
        let op = self.program.graph.op(node);
        let is_computed = matches!(
            op,
            Op::Const(_)
                | Op::Unary(..)
                | Op::Binary(..)
                | Op::Compare(..)
                | Op::Select(..)
                | Op::Fma(..)
                | Op::Math(..)
                | Op::Tabulated(..)
        );
        require(is_computed, || self.program.graph.name(node), "has no value where it is used")?;
        op.operands().try_for_each(|operand| self.scalar(operand))
    }

    fn lane(&mut self, lane: Lane) -> Verdict {
        if !self.lanes.insert(lane) {
            return Ok(());
        }
        let op = self.program.op(lane);
        require(
            !matches!(op, LaneOp::Variable(_) | LaneOp::MaskVariable(_)),
            || self.program.name(lane),
            "has no value where it is used",
        )?;
        op.scalars().into_iter().try_for_each(|node| self.scalar(node))?;
        op.operands().into_iter().try_for_each(|operand| self.lane(operand))
    }

    fn operand(&mut self, operand: Operand) -> Verdict {
        match operand {
            Operand::Shared(node) => self.scalar(node),
            Operand::Lanes(lane) => {
                require(self.has_lanes, || self.program.name(lane), "is used by scalar code").and(self.lane(lane))
            }
        }
    }

    fn define(&mut self, variables: impl Iterator<Item = Operand> + Clone) {
        self.nodes.extend(variables.clone().filter_map(Operand::shared));
        self.lanes.extend(variables.filter_map(Operand::lanes));
    }

    fn assign(&mut self, variable: Operand, value: Operand) -> Verdict {
        let form = |operand| match operand {
            Operand::Shared(node) => Ok(self.program.graph.ty(node)),
            Operand::Lanes(lane) => Err((self.program.bits(lane), self.program.op(lane).is_mask())),
        };
        require(form(variable) == form(value), || format!("{variable:?}"), "gets a value of another form")?;
        self.operand(value)
    }

    fn steps(&mut self, steps: &[Step<Operand>], results: &[Operand]) -> Verdict {
        for step in steps {
            step.scalars().into_iter().try_for_each(|node| self.scalar(node))?;
            match *step {
                Step::Stop(condition) => self.operand(condition)?,
                Step::Read(node, _) | Step::Let(node, _) => _ = self.nodes.insert(node),
                Step::Leave(condition, ref values) => {
                    self.operand(condition)?;
                    results.iter().zip(values).try_for_each(|(&result, &value)| self.assign(result, value))?;
                }
                Step::Sweep(ref sweep) => self.nodes.extend(sweep.results.iter().chain([&sweep.progress])),
                Step::Loop(ref repeat) => {
                    repeat.phis.iter().try_for_each(|&[variable, first, _]| self.assign(variable, first))?;
                    let mut inside = self.clone();
                    inside.define(repeat.phis.iter().map(|phi| phi[0]));
                    repeat
                        .results
                        .iter()
                        .zip(&repeat.at_end)
                        .try_for_each(|(&result, &value)| inside.assign(result, value))?;
                    inside.nodes.insert(repeat.counter);
                    inside.steps(&repeat.steps, &repeat.results)?;
                    repeat.phis.iter().try_for_each(|&[variable, _, next]| inside.assign(variable, next))?;
                    self.define(repeat.results.iter().copied());
                }
                Step::Widen(numbers, _) => self.define([numbers].into_iter()),
                Step::Fetch(ref it) => self.define(it.values.iter().copied()),
                Step::Arrange(variable, ref sources) => {
                    sources.iter().try_for_each(|&(value, _)| self.operand(value))?;
                    self.define([variable].into_iter());
                }
                Step::Put(..) | Step::Compute(_) => step.values().into_iter().try_for_each(|it| self.operand(it))?,
                Step::Spend(_) | Step::Write { .. } | Step::Prefetch(_) => {}
            }
        }
        Ok(())
    }
}
