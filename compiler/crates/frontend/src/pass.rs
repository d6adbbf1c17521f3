//! One abstract run through the loop's body and the methods that it calls.

use std::collections::{BTreeMap, BTreeSet};

use hotstub_classfile::{Code, Instruction, dotted};
use hotstub_ir::{
    Address, BinaryOp, Bits, ClassId, Condition, Exit, Graph, GuardKind, Node, Op, Phi, Rejection, Samples, Statement,
    Ty,
};
use hotstub_program::{FoundMethod, Program};
use rustc_hash::FxHashMap as HashMap;

use crate::context::{Assumptions, Context};
use crate::flow::{Flow, Step};
use crate::path::Path;
use crate::state::{FieldKey, Slot, State, malformed};
use crate::tree::Tree;
use crate::{Edge, LoopSite};

#[derive(Clone, Default)]
pub struct Findings {
    pub tree: Tree,
    pub keep_alive: Vec<Node>,
    pub closing_marks: Vec<(Node, i32)>,
    pub inlined: BTreeSet<ClassId>,
    /// A hoisted callee whose answer holds only while nothing is written.
    pub hoisted_reader: Option<String>,
    /// The callees at whose loops or recursion paths have ended.
    pub repeating: Vec<FoundMethod>,
    pub fields: Vec<FieldKey>,
    /// Fields that change although they were assumed not to.
    pub newly_written: Vec<FieldKey>,
    /// Every branch that the pass took.
    pub edges: BTreeSet<Edge>,
    pub branches: Vec<Edge>,
    pub saw_invariant_branch: bool,
    /// How often the samples ruled out one side of a branch.
    pub followed_samples: usize,
    /// The passes through inner loops that have been unrolled.
    pub unrolled: usize,
    /// Whether a path ended because it repeats.
    pub ended_at_loop: bool,
    /// Elements at invariant indices that were taken to stay as they are.
    pub fixed_elements: Vec<Address>,
    /// Invariants with the constants that guards hold them to.
    pinned: Vec<(Node, Node)>,
    /// Why paths ended.
    obstacles: Vec<Obstacle>,
}

#[derive(Clone)]
struct Obstacle {
    /// In the loop's method.
    bci: u32,
    /// On a path that throws, which would be an exit without the obstacle too.
    is_harmless: bool,
    reason: Rejection,
}

impl Findings {
    /// How many paths have ended at something that a stub cannot do, other than on their way to a `throw`.
    pub fn harmful_obstacles(&self) -> usize {
        self.obstacles.iter().filter(|obstacle| !obstacle.is_harmless).count()
    }

    /// Whether a path has ended at an object that the pass did not follow.
    pub fn needs_objects(&self) -> bool {
        self.obstacles.iter().any(|it| !it.is_harmless && it.reason == Rejection::VaryingObject)
    }

    /// Why no path reached the back edge. The obstacle furthest into the body is the one on its main path.
    pub fn obstacle(&self) -> Rejection {
        let furthest = self.obstacles.iter().max_by_key(|it| (!it.is_harmless, it.reason.may_pass_later(), it.bci));
        furthest.map_or(Rejection::NeverRepeats, |obstacle| obstacle.reason.clone())
    }
}

pub struct Pass<'a> {
    pub graph: &'a mut Graph,
    pub site: &'a LoopSite,
    pub program: &'a dyn Program,
    pub samples: Option<Samples<'a>>,
    pub assumed: &'a Assumptions,
    pub phis: &'a [Phi],
    pub findings: Findings,
    /// The offset of each call that is being inlined, outermost first.
    pub calls: Vec<u32>,
    /// The loop's method and then theirs, each with the objects that it was given.
    pub methods: Vec<(FoundMethod, Vec<Slot>)>,
    pub context: &'a Context<'a>,
    /// For a reference that varies, one object that it has stood for.
    pub examples: HashMap<Node, Bits>,
}

/// A method being run, and the states that wait at its instructions.
pub struct Frame<'a> {
    pub method: &'a FoundMethod,
    flow: &'a Flow,
    /// How its first instruction is reached.
    entry: Path,
    position: usize,
    waiting: BTreeMap<usize, Vec<State>>,
    /// At the back edge, or returned with the result on the stack.
    finished: Vec<State>,
    /// Set for one pass through an inner loop, whose back edges then lead to `finished`.
    round: Option<Round<'a>>,
}

impl Frame<'_> {
    pub fn leaves_inner_loop(&self, target: u32) -> bool {
        self.round.as_ref().is_some_and(|round| self.flow.position(target).is_none_or(|it| !round.members[it]))
    }
}

struct Round<'a> {
    header: usize,
    members: &'a [bool],
    is_kept: bool,
    left: Vec<(u32, State)>,
}

/// How one pass through an inner loop ends.
pub struct RoundEnd {
    pub latch: Option<State>,
    /// With where each goes.
    pub left: Vec<(u32, State)>,
}

fn code_of(method: &FoundMethod) -> Result<&Code, Rejection> {
    method.method().code.as_ref().ok_or_else(|| malformed(format!("{method} has no code")))
}

impl<'a> Pass<'a> {
    pub fn new(graph: &'a mut Graph, context: &'a Context<'a>, assumed: &'a Assumptions, phis: &'a [Phi]) -> Pass<'a> {
        let &Context { site, program, samples, .. } = context;
        let tree = Tree { variable_count: phis.len() as u16, ..Tree::default() };
        let findings = Findings { inlined: BTreeSet::from([site.class]), tree, ..Findings::default() };
        Pass {
            graph,
            context,
            site,
            program,
            samples,
            assumed,
            phis,
            findings,
            calls: Vec::new(),
            methods: Vec::new(),
            examples: HashMap::default(),
        }
    }

    /// The state at the back edge, if any path gets there.
    pub fn run_body(&mut self, method: &FoundMethod, mut header: State) -> Result<Option<State>, Rejection> {
        if let (true, &[slot]) = (self.site.is_method, &self.site.outputs[..]) {
            let counter = crate::operands::value_of(self.graph, header.local(slot), Ty::I32)?;
            let is_first = self.graph.compare_with(Condition::Less, counter, 1);
            self.require(is_first, GuardKind::Safety);
            header.set_local(slot, &[Slot::Value(self.graph.binary_with(BinaryOp::Add, counter, 1))])?;
        }
        let follows = |bci| !self.is_back_edge(bci) && !self.leaves_loop(bci);
        let flow = Flow::new(&code_of(method)?.bytes, self.site.header, follows)?;
        self.methods.push((method.clone(), Vec::new()));
        self.run(method, &flow, header)
    }

    /// The state after the callee has returned, if any path does.
    pub fn run_callee(&mut self, method: &FoundMethod, mut entry: State) -> Result<Option<State>, Rejection> {
        let code = code_of(method)?;
        entry.locals.resize(code.max_locals.into(), Slot::Unusable);
        self.run(method, &*self.context.flow(method, code)?, entry)
    }

    fn run(&mut self, method: &FoundMethod, flow: &Flow, start: State) -> Result<Option<State>, Rejection> {
        let (entry, waiting) = (start.path.clone(), BTreeMap::from([(0, vec![start])]));
        let finished = self.drain(&mut Frame {
            method,
            flow,
            entry: entry.clone(),
            position: 0,
            waiting,
            finished: Vec::new(),
            round: None,
        })?;
        Ok(finished.map(|state| State { path: entry, ..state }))
    }

    /// One pass through the inner loop at whose header `frame` stands. If it `is_kept`, each way out is a statement.
    pub fn run_round(&mut self, frame: &Frame<'_>, start: State, is_kept: bool) -> Result<RoundEnd, Rejection> {
        let &Frame { method, flow, position, .. } = frame;
        let round =
            flow.loop_at(position).map(|members| Round { header: position, members, is_kept, left: Vec::new() });
        let (entry, waiting) = (start.path.clone(), BTreeMap::from([(position, vec![start])]));
        let mut frame = Frame { method, flow, entry, position, waiting, finished: Vec::new(), round };
        let latch = self.drain(&mut frame)?;
        Ok(RoundEnd { latch, left: frame.round.map_or(Vec::new(), |round| round.left) })
    }

    /// Returns the merge of the finished states.
    fn drain(&mut self, frame: &mut Frame<'_>) -> Result<Option<State>, Rejection> {
        let flow = frame.flow;
        while let Some((position, states)) = frame.waiting.pop_first() {
            self.context.spend(State::merge_cost(&states))?;
            let Some(mut state) = State::merge(self.graph, states) else { continue };
            // Every path that is not here has become an exit, so it may as well count as coming here.
            if frame.round.is_none() && frame.waiting.is_empty() && frame.finished.is_empty() {
                state.path = frame.entry.clone();
            }
            if state.path.route_count() > Path::MAX_ROUTES {
                return Err(Rejection::TooLarge { what: "paths to one instruction", limit: Path::MAX_ROUTES });
            }
            frame.position = position;
            if flow.loop_at(position).is_some() && frame.round.as_ref().is_none_or(|round| round.header != position) {
                self.run_inner_loop(frame, state)?;
            } else {
                self.step(frame, &flow.steps[position], state);
            }
        }
        self.context.spend(State::merge_cost(&frame.finished))?;
        Ok(State::merge(self.graph, std::mem::take(&mut frame.finished)))
    }

    fn step(&mut self, frame: &mut Frame<'_>, step: &Step, mut state: State) {
        let outcome = match step.instruction {
            Instruction::Goto(target) => Ok(Some(target)),
            Instruction::Return(kind) if !self.calls.is_empty() => match self.prepare_return(frame, kind, &mut state) {
                Ok(()) => return frame.finished.push(state),
                Err(obstacle) => Err(obstacle),
            },
            Instruction::Return(_) if self.site.is_method => return frame.finished.push(state),
            Instruction::Return(_) | Instruction::Throw => Ok(None),
            // This spares the work of following an exception's constructor.
            Instruction::New(_) if frame.flow.only_throws(frame.position) => Ok(None),
            Instruction::Invoke { kind, index } => {
                let known = self.findings.obstacles.len();
                let returns = self.invoke(frame.method, step.bci, kind, index, &mut state);
                if self.findings.obstacles.len() > known && frame.flow.only_throws(frame.position) {
                    self.findings.obstacles[known..].iter_mut().for_each(|obstacle| obstacle.is_harmless = true);
                }
                returns.map(|returns| returns.then_some(step.next))
            }
            _ if step.instruction.targets().next().is_some() => match self.branch_conditions(step, &mut state) {
                Ok(cases) => return self.branch(frame, step, &cases, state),
                Err(obstacle) => Err(obstacle),
            },
            _ => self.execute(frame.method, &step.instruction, &mut state).map(|()| Some(step.next)),
        };
        match outcome {
            Ok(Some(next)) => self.go_to(frame, next, state),
            Ok(None) => self.end_path(&state),
            Err(obstacle) => self.give_up(frame, &state, obstacle),
        }
    }

    fn is_back_edge(&self, target: u32) -> bool {
        self.calls.is_empty() && (target == self.site.header || target == self.site.hook)
    }

    pub fn leaves_loop(&self, target: u32) -> bool {
        self.calls.is_empty() && !self.is_back_edge(target) && self.site.body.binary_search(&target).is_err()
    }

    pub fn go_to(&mut self, frame: &mut Frame<'_>, target: u32, state: State) {
        let (position, leaves_inner_loop) = (frame.flow.position(target), frame.leaves_inner_loop(target));
        match &mut frame.round {
            Some(round) if position == Some(round.header) => return frame.finished.push(state),
            Some(round) if leaves_inner_loop => {
                if round.is_kept {
                    let condition = state.path.predicate(self.graph);
                    self.findings.tree.statements.push(Statement::Leave(condition, Vec::new()));
                }
                return round.left.push((target, state));
            }
            None if self.is_back_edge(target) && self.keeps_its_objects(&state) => return frame.finished.push(state),
            None if self.is_back_edge(target) => {
                let what = "an object that the loop passes on to its next iteration".to_owned();
                return self.give_up(frame, &state, Rejection::NothingSampled { what });
            }
            _ => {}
        }
        match position {
            Some(position) if position > frame.position => frame.waiting.entry(position).or_default().push(state),
            Some(_) => self.give_up_at_loop(frame, &state),
            None => self.end_path(&state),
        }
    }

    /// A stub hands back only numbers.
    fn keeps_its_objects(&mut self, state: &State) -> bool {
        let mut objects = (0..).zip(&self.site.inputs).filter(|(_, input)| input.1 == Ty::Ref);
        objects
            .all(|(position, &(slot, ty))| state.local(slot) == Slot::Value(self.graph.make(ty, Op::Input(position))))
    }

    pub fn give_up_at_loop(&mut self, frame: &Frame<'_>, state: &State) {
        self.findings.ended_at_loop = true;
        let obstacle = if self.calls.is_empty() {
            Rejection::Operation { what: "runs another loop".to_owned() }
        } else {
            self.repeats(frame.method, "has a loop of its own")
        };
        self.give_up(frame, state, obstacle);
    }

    pub fn give_up(&mut self, frame: &Frame<'_>, state: &State, obstacle: Rejection) {
        let obstacle = match obstacle {
            Rejection::Operation { what } if !self.calls.is_empty() => {
                Rejection::Call { callee: frame.method.to_string(), why: what }
            }
            _ => obstacle,
        };
        let bci = self.calls.first().copied().unwrap_or(frame.flow.steps[frame.position].bci);
        let is_harmless = frame.flow.only_throws(frame.position);
        self.findings.obstacles.push(Obstacle { bci, is_harmless, reason: obstacle });
        self.end_path(state);
    }

    pub fn end_path(&mut self, state: &State) {
        let always = self.graph.boolean(true);
        self.exit_if(state, always);
    }

    /// Stops before any iteration that comes here with `condition` true.
    pub fn exit_if(&mut self, state: &State, condition: Node) {
        self.exit_as(state, condition, GuardKind::Safety);
    }

    /// Like [`Pass::exit_if`]. `kind` counts only if all iterations would exit alike.
    pub fn exit_as(&mut self, state: &State, condition: Node, kind: GuardKind) {
        let predicate = state.path.predicate(self.graph);
        let condition = self.graph.and(predicate, condition);
        self.add_exit(condition, if self.graph.varies(condition) { GuardKind::Safety } else { kind });
    }

    /// Makes no progress unless an invariant condition holds, whichever path the iterations take.
    pub fn require(&mut self, condition: Node, kind: GuardKind) {
        let fails = self.graph.not(condition);
        self.add_exit(fails, kind);
    }

    fn add_exit(&mut self, condition: Node, kind: GuardKind) {
        if self.graph.as_constant(condition) != Some(0) {
            self.findings.tree.add_exit(Exit { condition, kind });
        }
    }

    pub fn require_non_null(&mut self, object: Node) {
        let is_null = self.graph.compare_with(Condition::Equal, object, 0);
        self.add_exit(is_null, GuardKind::Safety);
    }

    /// An invariant's value in the first sample, or the example of an object that varies.
    pub fn sampled(&self, node: Node) -> Option<Bits> {
        self.graph
            .as_constant(node)
            .or(self.examples.get(&node).copied())
            .or_else(|| self.samples?.first(self.graph, node))
    }

    pub fn nothing_sampled(&self, node: Node) -> Rejection {
        Rejection::NothingSampled { what: self.graph.source_name(node) }
    }

    /// The value of a constant under `limit`, or of an invariant that a guard then holds to its first sample.
    pub fn pin(&mut self, node: Node, limit: usize) -> Result<Option<usize>, Rejection> {
        if self.graph.varies(node) {
            return Ok(None);
        }
        let guess = self.samples.is_none().then_some(limit as Bits - 1);
        let value = self.sampled(node).or(guess).ok_or_else(|| self.nothing_sampled(node))?;
        let small = usize::try_from(value).ok().filter(|&it| it < limit);
        if small.is_some() && self.graph.as_constant(node).is_none() {
            let constant = self.graph.int(value as i32);
            let is_same = self.graph.compare(Condition::Equal, node, constant);
            self.require(is_same, GuardKind::Shape);
            self.findings.pinned.extend(guess.is_none().then_some((node, constant)));
        }
        Ok(small)
    }

    pub fn pinned(&self, node: Node) -> Node {
        self.findings.pinned.iter().find(|it| it.0 == node).map_or(node, |it| it.1)
    }

    pub fn resolve_class(&self, from: ClassId, name: &str) -> Result<ClassId, Rejection> {
        self.program.resolve(from, name).ok_or_else(|| Rejection::ClassNotReady { class: dotted(name) })
    }

    pub fn require_initialized(&self, class: ClassId) -> Result<(), Rejection> {
        if self.program.is_initialized(class) {
            return Ok(());
        }
        Err(Rejection::ClassNotReady { class: dotted(&self.program.name(class)) })
    }
}
