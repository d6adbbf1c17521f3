//! Turns a nest into the steps of one stage. A value is provided when something needs it, in the outermost loop in which
//! it has a value, together with the checks that make it safe.

mod access;
mod apart;
mod statements;

use std::collections::{BTreeSet, HashMap, HashSet};

use hotstub_ir::{BinaryOp, Graph, GuardKind, Nest, Node, Op, Rejection, Rule, Samples, Ty, UnaryOp};

use super::needs::{Analysis, Needs};
use super::overlap::Overlaps;
use super::plan::{Code, Ending, Entries, Place, Step};
use super::schedule::Schedule;
use crate::assemble::missing_operator;
use crate::checks::Checks;
use crate::memory::position_or_push;

pub use self::statements::lower;

/// What stays the same for all stages of a nest.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// Its graph has been taken out.
    pub nest: &'a Nest,
    pub analysis: &'a Analysis,
    pub schedule: &'a Schedule,
    pub samples: Option<Samples<'a>>,
    /// See [`NestPlan`](super::NestPlan).
    pub start: Node,
    pub progress: Node,
}

#[derive(Clone, Copy)]
pub struct Shape {
    pub iterations: u32,
    pub part_lanes: u32,
    pub ending: Ending,
    pub has_head: bool,
    pub has_tail: bool,
    /// Whether it gives up unless each least number of passes is that of every lane.
    pub has_even_trips: bool,
    /// Whether a trip has so many rows that they may not stay in the cache.
    pub has_many_rows: bool,
}

/// What the stages turned out to need.
#[derive(Default)]
pub struct Demands {
    pub checks: Checks,
    pub invariants: BTreeSet<Node>,
    /// Arrays that are read or written, with their element types.
    pub arrays: Vec<(Node, hotstub_ir::Elem)>,
    /// Checked objects, and what is read from them.
    pub followed: BTreeSet<Node>,
    pub widest_bits: u32,
    pub has_neighbours: bool,
    pub has_rows: bool,
    /// The most registers that a loop holds for each part.
    pub registers: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Prologue,
    Head,
    Lanes,
    Tail,
}

#[derive(Default)]
struct Scope {
    /// `None` for the phase itself.
    inner: Option<usize>,
    steps: Vec<Step>,
    work: i64,
    rows: Vec<Place>,
    /// Vectors that the loops inside it keep using.
    held_vectors: u32,
}

#[derive(Default)]
struct Draft {
    code: Code,
    /// Outermost first.
    scopes: Vec<Scope>,
    provided: HashSet<Node>,
    hoisted: HashSet<(Node, bool)>,
    located: HashMap<Node, Place>,
}

struct Lowering<'a> {
    graph: &'a mut Graph,
    context: Context<'a>,
    shape: Shape,
    demands: &'a mut Demands,
    overlaps: Overlaps,
    phase: Phase,
    drafts: [Draft; 4],
    /// The loop whose passes are in the lanes, in the tail.
    sweep: Option<usize>,
    tables: Vec<Entries>,
    least: Vec<(Node, Node)>,
    distinct: Vec<(Node, usize)>,
}

/// How far the lanes go on with their results, in operations.
const ARITHMETIC_DEPTH: u32 = 4;

type Lowered<T = ()> = Result<T, Rejection>;

fn reads_memory(op: Op) -> bool {
    matches!(op, Op::Read(..) | Op::Checked(..) | Op::Field(..) | Op::Length(..))
}

impl Lowering<'_> {
    fn needs(&self, node: Node) -> Needs {
        self.context.analysis.of(self.graph, node)
    }

    fn needs_of(&self, nodes: impl IntoIterator<Item = Node>) -> Needs {
        self.context.analysis.of_all(self.graph, nodes)
    }

    fn draft(&mut self) -> &mut Draft {
        &mut self.drafts[self.phase as usize]
    }

    fn in_phase<T>(&mut self, phase: Phase, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.phase, phase);
        let result = lower(self);
        self.phase = outer;
        result
    }

    /// The position of the outermost scope in which such a value is known.
    fn depth(&self, needs: Needs) -> usize {
        let scopes = &self.drafts[self.phase as usize].scopes;
        scopes.iter().rposition(|scope| scope.inner.is_some_and(|it| needs.has(Needs::inside(it)))).unwrap_or(0)
    }

    fn innermost(&self) -> usize {
        self.drafts[self.phase as usize].scopes.len() - 1
    }

    fn push(&mut self, depth: usize, step: Step) {
        self.draft().scopes[depth].steps.push(step);
    }

    fn is_vector(&self, node: Node) -> bool {
        match (self.phase, self.sweep) {
            (Phase::Lanes, _) => self.needs(node).has(Needs::LANE),
            (Phase::Tail, Some(sweep)) => self.needs(node).has(Needs::inside(sweep)),
            _ => false,
        }
    }

    fn parts(&self) -> i64 {
        (self.shape.iterations / self.shape.part_lanes).max(1).into()
    }

    /// Provides a value for a user at some depth, which may want it in every lane.
    fn need(&mut self, node: Node, user_depth: usize, as_vector: bool) -> Lowered {
        self.provide(node)?;
        if as_vector && self.graph.ty(node) != Ty::Bool {
            self.demands.widest_bits = self.demands.widest_bits.max(self.graph.ty(node).bits());
        }
        let depth = self.depth(self.needs(node));
        let is_argument = self.graph.ty(node) == Ty::Ref && !self.graph.varies(node) && !as_vector;
        if !is_argument
            && depth < user_depth
            && self.graph.as_constant(node).is_none()
            && self.draft().hoisted.insert((node, as_vector))
        {
            self.draft().scopes[depth].held_vectors += u32::from(self.is_vector(node));
            self.push(depth, if as_vector { Step::Spread(node) } else { Step::Compute(node) });
        }
        Ok(())
    }

    /// For a user in the innermost scope, which is as much a vector as the value.
    fn need_here(&mut self, node: Node) -> Lowered {
        self.need(node, self.innermost(), self.is_vector(node))
    }

    fn provide(&mut self, node: Node) -> Lowered {
        if !self.graph.varies(node) {
            self.demands.invariants.extend(self.graph.as_constant(node).is_none().then_some(node));
            return Ok(());
        }
        if !self.draft().provided.insert(node) {
            return Ok(());
        }
        let is_vector = self.is_vector(node);
        self.draft().code.vectors.extend(is_vector.then_some(node));
        if self.take_from_earlier_phase(node)? {
            return Ok(());
        }
        let (op, depth) = (self.graph.op(node), self.depth(self.needs(node)));
        if let Some(what) = missing_operator(self.graph, node) {
            return Err(Rejection::NoVectorForm { what: what.to_owned() });
        }
        let is_slow = matches!(op, Op::Binary(BinaryOp::Div, ..) | Op::Unary(UnaryOp::Sqrt, _));
        self.draft().scopes[depth].work += if is_vector { self.parts() } else { 1 } * if is_slow { 8 } else { 1 };
        match op {
            Op::Read(..) | Op::Element(..) if !is_vector || matches!(op, Op::Read(..)) => {
                let place = self.locate(node)?;
                self.draft().code.places.insert(node, place);
            }
            Op::Element(..) | Op::Checked(..) | Op::Field(..) | Op::Length(..) if is_vector => {
                return Err(Rejection::VaryingObject);
            }
            // Its index has turned out not to vary, and the entry checks no class for the kernel.
            Op::Checked(reference, _) if !self.graph.varies(reference) => return Err(Rejection::VaryingObject),
            _ => op.operands().try_for_each(|operand| self.need(operand, depth, is_vector))?,
        }
        if matches!(op, Op::Checked(..) | Op::Field(..) | Op::Length(..)) {
            self.graph.record(Rule::FollowedReference);
            self.demands.followed.insert(node);
        }
        // Once, since another thread may write it, and at once, since this one may.
        if reads_memory(op) && !is_vector && !self.is_unchecked_reference(node) {
            self.push(depth, Step::Compute(node));
        }
        Ok(())
    }

    /// It is only ever the operand of a checked object, which reads it.
    fn is_unchecked_reference(&self, node: Node) -> bool {
        self.graph.ty(node) == Ty::Ref && !matches!(self.graph.op(node), Op::Checked(..))
    }

    /// Says whether the value comes from there.
    fn take_from_earlier_phase(&mut self, node: Node) -> Lowered<bool> {
        let (needs, op) = (self.needs(node), self.graph.op(node));
        let was_read_in = |phase: Phase| reads_memory(op) && self.drafts[phase as usize].provided.contains(&node);
        let source = match (self.phase, needs.has(Needs::LANE)) {
            _ if needs.has(Needs::ANY_LOOP) || self.is_unchecked_reference(node) => return Ok(false),
            (Phase::Head | Phase::Lanes, false) if reads_memory(op) && !needs.has(Needs::LATE) => {
                return self.in_phase(Phase::Prologue, |it| it.provide(node)).map(|()| true);
            }
            (Phase::Tail, false) => return Ok(was_read_in(Phase::Prologue) || was_read_in(Phase::Lanes)),
            (Phase::Lanes, true) if self.shape.has_head && !needs.has(Needs::LATE) => Phase::Head,
            (Phase::Tail, true) if was_read_in(Phase::Head) => Phase::Head,
            (Phase::Tail, true) if was_read_in(Phase::Lanes) || self.comes_of_lane_results(node, ARITHMETIC_DEPTH) => {
                Phase::Lanes
            }
            _ => return Ok(false),
        };
        let table = self.in_phase(source, |it| it.export(Entries::Values(node)))?;
        self.draft().code.imports.insert(node, table);
        Ok(true)
    }

    /// Whether it is a result of the lanes, or a little floating-point arithmetic on those that fits their registers.
    fn comes_of_lane_results(&self, node: Node, depth: u32) -> bool {
        let Context { nest, schedule, .. } = self.context;
        let (op, ty) = (self.graph.op(node), self.graph.ty(node));
        let is_arithmetic =
            matches!(op, Op::Unary(..) | Op::Binary(..)) && ty.is_float() && ty.bits() <= self.demands.widest_bits;
        let fits = |operand| {
            self.graph.ty(operand) == ty
                && (!self.graph.varies(operand) || self.comes_of_lane_results(operand, depth - 1))
        };
        schedule.in_lanes.iter().any(|&inner| nest.loops[inner].results.contains(&node))
            || is_arithmetic && depth > 0 && op.operands().all(fits)
    }

    /// The table that the current phase fills with these.
    fn export(&mut self, entries: Entries) -> Lowered<usize> {
        let nodes = match entries {
            Entries::Values(node) => vec![node],
            Entries::Addresses(array, _, index) => vec![array, index],
        };
        nodes.into_iter().try_for_each(|node| self.need(node, 0, self.is_vector(node)))?;
        let table = position_or_push(&mut self.tables, entries);
        position_or_push(&mut self.draft().code.exports, table);
        Ok(table)
    }

    /// A variable for the least that a `long` is in any lane.
    fn least(&mut self, value: Node) -> Lowered<Node> {
        if self.graph.as_constant(value).is_some() {
            return Ok(value);
        }
        if let Some(&(known, _)) = self.least.iter().find(|&&(_, of)| of == value) {
            return Ok(known);
        }
        self.in_phase(Phase::Head, |it| it.need(value, 0, false))?;
        let variable = self.graph.make(Ty::I64, Op::Phi(self.context.nest.variable_count + self.least.len() as u16));
        self.least.push((variable, value));
        Ok(variable)
    }

    /// Gives up, as early as it can, wherever the condition holds.
    fn check(&mut self, condition: Node, kind: GuardKind) -> Lowered {
        if self.graph.as_constant(condition) == Some(1) {
            return Err(Rejection::NeverRepeats);
        }
        if !self.graph.varies(condition) {
            let passes = self.graph.not(condition);
            self.demands.checks.guard(self.graph, passes, kind);
            return Ok(());
        }
        let needs = self.needs(condition);
        let is_for_head = needs.has(Needs::LANE) && !needs.has(Needs::ANY_LOOP | Needs::LATE);
        match self.phase {
            Phase::Prologue | Phase::Lanes if is_for_head && self.shape.has_head => {
                return self.in_phase(Phase::Head, |it| it.check(condition, kind));
            }
            Phase::Prologue if needs.has(Needs::LANE) => return Err(Rejection::VaryingObject),
            Phase::Tail if self.is_vector(condition) => {
                let what = "an inner loop that stores has an index or a test that depends on its data; split that loop";
                return Err(Rejection::InnerLoop { what });
            }
            _ => {}
        }
        let depth = self.depth(needs);
        self.need(condition, depth, self.is_vector(condition))?;
        let steps = &mut self.draft().scopes[depth].steps;
        if !steps.iter().any(|step| matches!(step, Step::Check(known) if *known == condition)) {
            steps.push(Step::Check(condition));
        }
        Ok(())
    }

    /// True in place of an invariant condition that the first sample meets, which a guard then requires.
    fn as_sampled(&mut self, condition: Node) -> Node {
        let samples = self.context.samples.filter(|samples| samples.speculate && !self.graph.varies(condition));
        if samples.and_then(|samples| samples.first(self.graph, condition)) != Some(1) {
            return condition;
        }
        self.demands.checks.guard(self.graph, condition, GuardKind::Shape);
        self.graph.boolean(true)
    }

    /// Checks that matter only if a loop `runs`. All lanes share them.
    fn check_if(&mut self, runs: Node, conditions: &[Node]) -> Lowered {
        let runs = self.as_sampled(runs);
        let mut varying = Vec::new();
        for &condition in conditions {
            let both = self.graph.and(runs, condition);
            if both == condition || !self.graph.varies(both) {
                self.check(both, GuardKind::Safety)?;
            } else {
                varying.push(condition);
            }
        }
        if !varying.is_empty() {
            let depth = self.depth(self.needs(runs) | self.needs_of(varying.iter().copied()));
            varying.iter().chain([&runs]).try_for_each(|&node| self.need(node, depth, false))?;
            self.push(depth, Step::CheckIf(runs, varying));
        }
        Ok(())
    }
}
