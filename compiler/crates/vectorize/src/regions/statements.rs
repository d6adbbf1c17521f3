//! Walks over the statements, and makes steps of inner loops.

use hotstub_ir::{BinaryOp, Condition, Exit, Graph, Loop, Node, Op, Statement, Ty, UnaryOp};
use rustc_hash::{FxHashMap as HashMap, FxHashSet as HashSet};

use super::schedule::Schedule;
use super::{Planned, Planner, Setting, Task};
use crate::exits::as_ranges;
use crate::inner::counting::typical_trips;
use crate::needs::Needs;
use crate::steps::{Frame, Head, Regions, Repeat, Step, Sweep};
use crate::{Load, Plan};

/// How many lanes' operations take a cycle, and how many operations a division or a root counts as.
const LANES_PER_CYCLE: i64 = 8;
const SLOW_OPERATIONS: i64 = 8;
/// Enough for a routine that is called for each lane.
const ROUTINE_OPERATIONS: i64 = 128;

/// An inner loop that is being planned.
#[derive(Default)]
pub struct Scope {
    pub number: usize,
    pub steps: Vec<Step<Node>>,
    /// The cycles of a pass: for all lanes together, for each of them, and for each loop inside it that is paid in advance.
    pub shared_work: i64,
    pub lane_work: i64,
    inner_work: Vec<Node>,
}

fn operations(graph: &Graph, node: Node) -> i64 {
    match graph.op(node) {
        Op::Math(..) => ROUTINE_OPERATIONS,
        Op::Binary(BinaryOp::Div | BinaryOp::Rem, ..) | Op::Unary(UnaryOp::Sqrt, _) => SLOW_OPERATIONS,
        _ => 1,
    }
}

impl<'a> Planner<'a> {
    pub(super) fn new(
        graph: &'a mut Graph,
        body: &'a Loop,
        task: &'a Task<'a>,
        setting: &'a Setting,
        schedule: Schedule,
    ) -> Self {
        let [start, lanes] = [(); 2].map(|()| graph.new_variable(Ty::I64));
        let frame = Frame {
            arguments: HashMap::default(),
            iteration: graph.iteration(),
            start,
            lanes,
            closing_marks: Vec::new(),
            scratch: None,
        };
        Planner {
            checks: task.checks.clone(),
            head: Head { steps: Vec::new(), exports: Vec::new(), least: schedule.least, distinct: Vec::new() },
            analysis: schedule.analysis,
            graph,
            body,
            task,
            setting,
            frame,
            passed: Vec::new(),
            classes: Vec::new(),
            loads: HashMap::default(),
            stores: Vec::new(),
            stream_stores: Vec::new(),
            has_cursor: false,
            sites: Vec::new(),
            planned_sites: 0,
            used: Vec::new(),
            read_on_entry: Vec::new(),
            read: HashSet::default(),
            steps: Default::default(),
            commits: Vec::new(),
            open: Vec::new(),
            exits: Vec::new(),
            last_checks: Vec::new(),
        }
    }

    pub(super) fn run(mut self) -> Planned<Plan> {
        self.find_sites();
        if !self.body.loops.is_empty() {
            let each = self.used.iter().map(|&node| operations(self.graph, node)).sum();
            let work = self.graph.binary_with(BinaryOp::Mul, self.frame.lanes, each);
            let needs = self.needs(self.frame.iteration);
            self.push(if needs.has(Needs::ORDER) { needs } else { Needs::default() }, Step::Spend(work))?;
        }
        self.statements(&self.body.statements)?;
        self.group_stores()?;
        for (condition, kind) in std::mem::take(&mut self.last_checks) {
            self.check(condition, kind)?;
        }
        let (tail, serial) = self.finish_tail()?;
        let [prologue, head, lanes, _] = std::mem::take(&mut self.steps);
        let mut regions = Regions { prologue, head: None, lanes, tail };
        if self.setting.has_head {
            self.export_for_lanes(&regions)?;
            regions.head = Some(Head { steps: head, ..self.head.clone() });
        }
        self.assemble(regions, &serial)
    }

    pub(super) fn statements(&mut self, statements: &[Statement]) -> Planned {
        statements.iter().try_for_each(|statement| match *statement {
            Statement::Exit(exit) => self.exit(exit),
            Statement::Follow(object) => self.follow(object),
            Statement::Access(_) => self.next_access(),
            Statement::Read(..) | Statement::Write(_) => unreachable!("only a nest that is reordered has these"),
            Statement::Leave(condition, ref values) => {
                self.open
                    .last_mut()
                    .expect("only an inner loop is left")
                    .steps
                    .push(Step::Leave(condition, values.clone()));
                Ok(())
            }
            Statement::Loop(number) => self.inner_loop(number),
        })
    }

    /// In an inner loop, a test of counters is made for all passes and lanes at once.
    fn exit(&mut self, Exit { condition, kind }: Exit) -> Planned {
        let needs = self.needs(condition);
        if needs.has(Needs::ANY_LOOP) && !needs.has(Needs::ELEMENT) {
            if let Some(ranges) = as_ranges(self.graph, condition) {
                return self.statements(&ranges);
            }
            if let (test, true) = self.graph.without_not(condition)
                && let Op::Compare(Condition::Below, value, limit) = self.graph.op(test)
                && self.keep_below(value, limit)?
            {
                return Ok(());
            }
        }
        // The lanes do the arithmetic on data that a head would have to do for each of them.
        if self.setting.has_head && needs.has(Needs::LANE) && needs.has(Needs::ELEMENT) && self.body.loops.is_empty() {
            return self.push(needs | Needs::ORDER, Step::Stop(condition));
        }
        self.check(condition, kind)
    }

    fn inner_loop(&mut self, number: usize) -> Planned {
        let inner = &self.body.loops[number];
        self.open.push(Scope { number, ..Scope::default() });
        self.statements(&inner.statements)?;
        let mut scope = self.open.pop().expect("it was opened");
        let work = self.work_of_a_pass(&scope);
        let limit = inner.trips.map(|trips| self.graph.convert(Ty::I64, trips));
        // It stays inside the loop around it, and in the region of its counter.
        let around = self.open.last().map_or(Needs::BLOCK, |scope| Needs::inside(scope.number));
        let is_in_tail = self.needs(inner.counter).has(Needs::ORDER);
        let place = if is_in_tail { around | Needs::ORDER } else { around };
        match limit.filter(|_| !inner.may_leave()) {
            Some(limit) => self.spend(limit, work, place)?,
            None => scope.steps.insert(0, Step::Spend(work)),
        }
        let swept = self.task.sweeps.iter().enumerate().find(|(_, it)| it.number == number);
        if let (Some((plan, swept)), Some(count)) = (swept, limit) {
            let (arrays, progress) =
                (swept.arrays.iter().zip(&swept.plan.entry.arrays), self.graph.new_variable(Ty::I64));
            let arrays = arrays
                .map(|(&array, &(_, elem))| self.first_element(array, Some(elem)))
                .collect::<Planned<Vec<_>>>()?;
            let arrays =
                arrays.into_iter().map(|(base, offset)| self.graph.binary_with(BinaryOp::Add, base, offset.into()));
            let (arrays, scalars, results) = (arrays.collect(), swept.scalars.clone(), inner.results.clone());
            let step = Step::Sweep(Box::new(Sweep { plan, arrays, scalars, count, progress, results }));
            if inner.stores() {
                self.commits.push(step);
                return Ok(());
            }
            self.push(place | self.needs_of(step.scalars()), step)?;
            let has_stopped = swept.plan.may_stop().then(|| self.graph.compare(Condition::Less, progress, count));
            return has_stopped.map_or(Ok(()), |it| self.push(place, Step::Stop(it)));
        }
        let variables = inner.phis.iter().map(|phi| phi.node).chain(inner.results.iter().copied());
        let vectors = Vec::from_iter(variables.filter(|&it| !is_in_tail && self.needs(it).has(Needs::LANE)));
        self.loads.extend(vectors.into_iter().map(|variable| (variable, Load::Variable)));
        let repeat = Repeat {
            counter: inner.counter,
            position: self.graph.convert(Ty::I64, inner.counter),
            limit,
            typical_passes: inner.trips.and_then(|trips| typical_trips(self.graph, trips, self.task.samples)),
            phis: inner.phis.iter().map(|phi| [phi.node, phi.first, phi.next]).collect(),
            steps: scope.steps,
            results: inner.results.clone(),
            at_end: inner.at_end.clone(),
        };
        let needs = self.analysis.of_loop(self.graph, self.body, number);
        self.push(
            place | if is_in_tail { needs.outside_loops() } else { Needs::default() },
            Step::Loop(Box::new(repeat)),
        )
    }

    fn work_of_a_pass(&mut self, scope: &Scope) -> Node {
        let inner = &self.body.loops[scope.number];
        let is_sweep = self.task.sweeps.iter().any(|it| it.number == scope.number);
        let (mut shared, mut in_lanes) = (0, 0);
        for node in self.graph.reachable(inner.nodes()) {
            let needs = self.needs(node);
            let is_vector = is_sweep || needs.has(Needs::LANE) && !needs.has(Needs::ORDER);
            *if is_vector { &mut in_lanes } else { &mut shared } +=
                i64::from(needs.has(Needs::inside(scope.number))) * operations(self.graph, node);
        }
        let lanes = if is_sweep { self.graph.long(1) } else { self.frame.lanes };
        let work = self.graph.binary_with(BinaryOp::Mul, lanes, scope.lane_work + in_lanes / LANES_PER_CYCLE);
        let work = self.graph.binary_with(BinaryOp::Add, work, 1 + scope.shared_work + shared);
        scope.inner_work.iter().fold(work, |work, &inner| self.graph.binary(BinaryOp::Add, work, inner))
    }

    /// For a whole loop at once, and as part of the loop around it if that does not change the amount.
    fn spend(&mut self, limit: Node, work: Node, place: Needs) -> Planned {
        let amount = self.graph.binary(BinaryOp::Mul, limit, work);
        if self.open.last().is_none_or(|around| self.needs(amount).has(Needs::inside(around.number))) {
            return self.push(place | self.needs(limit), Step::Spend(amount));
        }
        let amount = self.graph.binary_with(BinaryOp::Min, amount, Frame::WORK_TO_GIVE_UP + 1);
        self.open.last_mut().into_iter().for_each(|around| around.inner_work.push(amount));
        Ok(())
    }
}
