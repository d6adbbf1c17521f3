//! Gives each statement of a nest to a phase.

use hotstub_ir::{BinaryOp, Condition, Graph, GuardKind, Node, Rejection, Rule, Statement, Touch, Ty};

use super::{Context, Demands, Draft, Lowered, Lowering, Phase, Scope, Shape};
use crate::nest::needs::Needs;
use crate::nest::overlap::Overlaps;
use crate::nest::plan::{Across, Code, Ending, Head, Passes, Repeat, Stage, Step, Sweep, Write};
use crate::nest::schedule::is_sweep;

const MAX_VALUES: usize = 600;

pub fn lower(graph: &mut Graph, context: Context<'_>, shape: Shape, demands: &mut Demands) -> Lowered<Stage> {
    let mut lowering = Lowering {
        overlaps: Overlaps::of(graph, context.nest, context.analysis),
        graph,
        context,
        shape,
        demands,
        phase: Phase::Lanes,
        drafts: std::array::from_fn(|_| Draft { scopes: vec![Scope::default()], ..Draft::default() }),
        sweep: None,
        tables: Vec::new(),
        least: context.schedule.least.clone(),
        distinct: Vec::new(),
    };
    lowering.body()?;
    if lowering.drafts.iter().map(|draft| draft.provided.len()).sum::<usize>() > MAX_VALUES {
        return Err(Rejection::TooLarge { what: "operations in a nest", limit: MAX_VALUES });
    }
    let Lowering { drafts, tables, least, distinct, .. } = lowering;
    let has_lanes = !context.schedule.in_lanes.is_empty();
    let repeats = if has_lanes { shape.iterations.into() } else { 1 };
    let work = drafts.iter().zip([1, repeats, 1, repeats]).map(|(draft, times)| draft.scopes[0].work * times).sum();
    let [prologue, head, lanes, tail] = drafts.map(|mut it| Code { steps: it.scopes.remove(0).steps, ..it.code });
    Ok(Stage {
        iterations: shape.iterations,
        ending: shape.ending,
        work,
        prologue,
        head: shape.has_head.then_some(Head { code: head, least, distinct }),
        lanes: has_lanes.then_some(lanes),
        tail: shape.has_tail.then_some(tail),
        next: context.nest.phis.iter().map(|phi| phi.next).collect(),
        tables,
    })
}

impl Lowering<'_> {
    fn body(&mut self) -> Lowered {
        let Context { nest, schedule, .. } = self.context;
        let is_in_lanes = |it: &&Statement| matches!(it, Statement::Loop(inner) if schedule.in_lanes.contains(inner));
        let (in_lanes, others): (Vec<&Statement>, Vec<&Statement>) = nest.body.iter().partition(is_in_lanes);
        // The head has the objects at hand, and a lane that fails there does not take the others with it.
        let (in_head, last): (Vec<&Statement>, Vec<&Statement>) = others.into_iter().partition(|statement| {
            let is_check = matches!(statement, Statement::Exit(_) | Statement::Within(..) | Statement::Follow(_));
            self.shape.has_head && is_check && !self.needs_of(statement.nodes()).has(Needs::LATE | Needs::ELEMENT)
        });
        self.phase = Phase::Head;
        in_head.into_iter().try_for_each(|statement| self.statement(statement))?;
        schedule.least.iter().try_for_each(|&(_, value)| self.need(value, 0, false))?;
        self.phase = Phase::Lanes;
        for &(least, trips) in schedule.least.iter().filter(|_| self.shape.has_even_trips).collect::<Vec<_>>() {
            let negated = self.graph.negate(trips);
            let negated = self.least(negated)?;
            let greatest = self.graph.negate(negated);
            let differ = self.graph.compare(Condition::Less, least, greatest);
            self.check(differ, GuardKind::Safety)?;
        }
        in_lanes.into_iter().try_for_each(|statement| self.statement(statement))?;

        self.phase = if self.shape.has_tail { Phase::Tail } else { Phase::Lanes };
        let (stores, others): (Vec<&Statement>, Vec<&Statement>) =
            last.into_iter().partition(|it| matches!(it, Statement::Touch(Touch { stored: Some(_), .. })));
        others.into_iter().chain(stores).try_for_each(|statement| self.statement(statement))?;
        nest.phis.iter().try_for_each(|phi| self.need_here(phi.next).and_then(|()| self.provide(phi.first)))?;
        match (self.shape.has_tail, schedule.in_lanes.is_empty()) {
            (true, false) => self.graph.record(Rule::OrderedTail),
            (false, _) => self.graph.record(Rule::StoresInLanes),
            _ => {}
        }
        Ok(())
    }

    fn statement(&mut self, statement: &Statement) -> Lowered {
        match *statement {
            Statement::Exit(exit) => self.check(exit.condition, exit.kind),
            Statement::Within(value, length) => self.check_within(value, length),
            Statement::Follow(checked) | Statement::Touch(Touch { element: checked, stored: None, .. }) => {
                let is_done = self.drafts[..self.phase as usize].iter().any(|draft| draft.provided.contains(&checked));
                if is_done { Ok(()) } else { self.provide(checked) }
            }
            Statement::Touch(touch @ Touch { stored: Some(value), .. }) => self.store(touch, value),
            Statement::Leave(..) => unreachable!("only a loop is left"),
            Statement::Loop(number) if is_sweep(&self.context.nest.loops[number]) => self.sweep(number),
            Statement::Loop(number) => self.repeat(number),
        }
    }

    fn store(&mut self, touch: Touch, value: Node) -> Lowered {
        let (place, mut when) = (self.locate(touch.element)?, self.as_sampled(touch.when));
        let in_lanes = self.phase == Phase::Lanes || self.sweep.is_some();
        if in_lanes && place.lanes != Across::Neighbours {
            return Err(Rejection::ScatteredStore { array: self.graph.source_name(place.array) });
        }
        if self.phase == Phase::Lanes && self.shape.ending == Ending::Overlapping {
            let iteration = self.graph.iteration();
            let is_complete = self.graph.compare(Condition::Less, iteration, self.context.progress);
            let is_new = self.graph.not(is_complete);
            when = self.graph.and(when, is_new);
        }
        [value, when].into_iter().try_for_each(|node| self.need(node, self.innermost(), in_lanes))?;
        self.draft().code.writes.push(Write { place, value, when });
        Ok(())
    }

    fn passes(&mut self, number: usize) -> Lowered<Passes> {
        let inner = &self.context.nest.loops[number];
        let limit = inner.trips.map(|trips| self.graph.convert(Ty::I64, trips));
        limit.map_or(Ok(()), |limit| self.need_here(limit))?;
        Ok(Passes { counter: inner.counter, position: self.position(number), limit })
    }

    fn open(&mut self, number: usize) {
        self.draft().scopes.push(Scope { inner: Some(number), ..Scope::default() });
    }

    fn close(&mut self) -> Scope {
        self.draft().scopes.pop().expect("a loop is open")
    }

    /// For a whole loop at once.
    fn spend(&mut self, limit: Node, work: i64) -> Lowered {
        let amount = self.graph.binary_with(BinaryOp::Mul, limit, work.max(1));
        self.need_here(amount)?;
        self.push(self.innermost(), Step::Spend(amount));
        Ok(())
    }

    fn sweep(&mut self, number: usize) -> Lowered {
        self.graph.record(Rule::Sweep);
        let (passes, earlier) = (self.passes(number)?, self.draft().code.writes.len());
        self.sweep = Some(number);
        self.open(number);
        self.context.nest.loops[number].body.iter().try_for_each(|statement| self.statement(statement))?;
        let scope = self.close();
        self.sweep = None;
        debug_assert!(scope.steps.is_empty(), "nothing in a sweep can fail");
        let code = &mut self.draft().code;
        let writes = code.writes.split_off(earlier);
        code.sweeps.push(Sweep { passes, writes });
        passes.limit.map_or(Ok(()), |limit| self.spend(limit, scope.work / 2))
    }

    fn repeat(&mut self, number: usize) -> Lowered {
        let inner = &self.context.nest.loops[number];
        let passes = self.passes(number)?;
        let is_masked = inner.leaves().any(|(condition, _)| self.is_vector(condition))
            || inner.leaves().next().is_some() && self.is_vector(inner.entered);
        let entered = is_masked.then_some(inner.entered);
        let around = self.innermost();
        entered.map_or(Ok(()), |entered| self.need(entered, around, true))?;
        inner.phis.iter().try_for_each(|phi| self.need(phi.first, around, self.is_vector(phi.node)))?;
        inner.results.iter().try_for_each(|&result| self.provide(result))?;
        let held = self.draft().scopes.iter().map(|scope| scope.held_vectors).sum::<u32>();

        self.open(number);
        inner.phis.iter().try_for_each(|phi| self.provide(phi.node))?;
        let give = |it: &mut Self, values: &[Node]| {
            values
                .iter()
                .zip(&inner.results)
                .try_for_each(|(&value, &result)| it.need(value, around + 1, it.is_vector(result)))
        };
        for statement in &inner.body {
            if let Statement::Leave(condition, values) = statement {
                self.need(*condition, around + 1, self.is_vector(*condition))?;
                give(self, values)?;
                self.push(around + 1, Step::Leave(*condition, values.clone()));
            } else {
                self.statement(statement)?;
            }
        }
        inner.phis.iter().try_for_each(|phi| self.need(phi.next, around + 1, self.is_vector(phi.node)))?;
        give(self, &inner.at_end)?;
        let Scope { mut steps, work, rows, .. } = self.close();

        let carried = inner.phis.iter().filter(|phi| self.is_vector(phi.node)).count() as u32;
        let captured = if is_masked { self.graph.by(Rule::MaskedInnerLoop, 1 + inner.results.len() as u32) } else { 0 };
        let hoisted = self.draft().scopes.iter().map(|scope| scope.held_vectors).sum::<u32>() - held;
        self.demands.registers = self.demands.registers.max(carried + captured + hoisted);
        match passes.limit.filter(|_| inner.leaves().next().is_none()) {
            Some(limit) => self.spend(limit, work)?,
            None => steps.insert(0, Step::Spend(self.graph.long(work.max(1)))),
        }
        let prefetches = self.shape.has_many_rows;
        let (phis, results, at_end) = (inner.phis.clone(), inner.results.clone(), inner.at_end.clone());
        self.push(
            around,
            Step::Loop(Box::new(Repeat { passes, entered, phis, steps, results, at_end, rows, prefetches })),
        );
        Ok(())
    }
}
