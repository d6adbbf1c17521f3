//! Gives each statement of a loop to a region of its blocks.
//!
//! An attempt puts all that it can in lanes. When it meets something that cannot be there, the [`Setting`] hands that to
//! the tail, together with all that needs it, and another attempt begins.

mod access;
mod independence;
mod objects;
mod reach;
mod schedule;
mod statements;
mod stores;
mod tail;

pub use self::objects::{following, pass};

use hotstub_ir::{Address, ClassId, Elem, Graph, GuardKind, Loop, Node, Op, Rejection, Samples, position_or_push};
use rustc_hash::{FxHashMap as HashMap, FxHashSet as HashSet};

use self::access::Site;
use self::statements::Scope;
use self::stores::StreamStore;
use crate::checks::Checks;
use crate::finals::Finals;
use crate::inner::sweep::Swept;
use crate::needs::{Analysis, Needs};
use crate::steps::{Frame, Head, Step};
use crate::{Caller, Load, Plan, Store};

/// In all attempts together. A large body of which much is in the tail gains nothing.
const MAX_PLANNED_ACCESSES: usize = 256;

/// Why an attempt ended. The rejections with a node or a store say why that cannot be in lanes.
pub enum Obstacle {
    Rejected(Rejection),
    Serial(Node, Rejection),
    SerialStore(Address, Rejection),
    NeedsHead,
    TailStops,
}

impl From<Rejection> for Obstacle {
    fn from(rejection: Rejection) -> Self {
        Obstacle::Rejected(rejection)
    }
}

type Planned<T = ()> = Result<T, Obstacle>;

/// What stays the same for all attempts.
pub struct Task<'a> {
    pub samples: Option<Samples<'a>>,
    pub caller: Caller,
    pub checks: Checks,
    pub finals: Finals,
    pub sweeps: Vec<Swept>,
    /// Whether an inner loop may run with the outermost one in the lanes.
    pub has_outer_lanes: bool,
    pub assumes_even_rows: bool,
    /// Whether one iteration stands for several, whose loads must not see each other's stores.
    pub is_jammed: bool,
}

/// What the attempts so far have learnt.
#[derive(Default)]
struct Setting {
    serial: Vec<Node>,
    serial_stores: Vec<Address>,
    has_head: bool,
    /// Whether the tail makes all stores and carries all variables, so that a block can end at any lane.
    commits_in_tail: bool,
    has_even_rows: bool,
    first_obstacle: Option<Rejection>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Prologue,
    Head,
    Lanes,
    Tail,
}

/// An invariant array or object that the kernel is given, and the variable for the address of its first element.
pub struct Passed {
    pub object: Node,
    /// `None` for an object, or an array of references.
    pub elem: Option<Elem>,
    pub elements: Node,
}

pub struct Planner<'a> {
    pub graph: &'a mut Graph,
    /// Its graph has been taken out.
    pub body: &'a Loop,
    pub task: &'a Task<'a>,
    setting: &'a Setting,
    analysis: Analysis,
    pub checks: Checks,
    pub frame: Frame,
    pub passed: Vec<Passed>,
    pub classes: Vec<ClassId>,
    pub loads: HashMap<Node, Load>,
    pub stores: Vec<Store>,
    stream_stores: Vec<StreamStore>,
    pub has_cursor: bool,
    /// Each access, in program order, and how many of them have been planned.
    sites: Vec<Site>,
    planned_sites: usize,
    /// What the loop computes. The others are checked only.
    used: Vec<Node>,
    /// The elements that the entry reads, once for the whole call.
    read_on_entry: Vec<Op>,
    /// The nodes that a step has given a value.
    read: HashSet<Node>,
    /// The steps of each [`Phase`] outside its loops.
    steps: [Vec<Step<Node>>; 4],
    /// The tail's steps that store, which come after all its others.
    commits: Vec<Step<Node>>,
    /// The inner loops that are being planned, outermost first.
    open: Vec<Scope>,
    head: Head<Node>,
    pub exits: Vec<Node>,
    /// Conditions on which to give up, once all that they need has been read.
    last_checks: Vec<(Node, GuardKind)>,
}

pub fn plan(mut body: Loop, task: &Task<'_>) -> Result<Plan, Rejection> {
    let (mut setting, rules) = (Setting::default(), body.graph.rules());
    let mut graph = std::mem::take(&mut body.graph);
    loop {
        let mut trial = Loop { graph, ..body.clone() };
        let schedule = schedule::schedule(&mut trial, task, &mut setting);
        graph = std::mem::take(&mut trial.graph);
        let outcome = schedule.and_then(|it| Planner::new(&mut graph, &trial, task, &setting, it).run());
        let why = match outcome {
            Ok(plan) => {
                return Ok(Plan {
                    obstacle: setting.first_obstacle,
                    is_bold: task.is_jammed || setting.has_even_rows,
                    ..plan
                });
            }
            Err(Obstacle::Serial(node, why)) if !setting.serial.contains(&node) => {
                setting.serial.push(node);
                Some(why)
            }
            Err(Obstacle::SerialStore(address, why)) if !setting.serial_stores.contains(&address) => {
                setting.serial_stores.push(address);
                Some(why)
            }
            Err(Obstacle::NeedsHead) if !std::mem::replace(&mut setting.has_head, true) => None,
            Err(Obstacle::TailStops) if !std::mem::replace(&mut setting.commits_in_tail, true) => None,
            Err(Obstacle::Rejected(why) | Obstacle::Serial(_, why) | Obstacle::SerialStore(_, why)) => {
                let is_consequence = matches!(why, Rejection::Unprofitable | Rejection::SameInnerLoops);
                return Err(setting.first_obstacle.filter(|_| is_consequence).unwrap_or(why));
            }
            Err(_) => return Err(Rejection::Internal { detail: "the planner made no progress".into() }),
        };
        setting.first_obstacle = setting.first_obstacle.take().or(why);
        if (setting.serial.len() + setting.serial_stores.len()) * body.all_accesses().count() > MAX_PLANNED_ACCESSES {
            return Err(setting.first_obstacle.unwrap_or(Rejection::Unprofitable));
        }
        graph.restore_rules(rules);
    }
}

impl Planner<'_> {
    pub fn needs(&self, node: Node) -> Needs {
        self.analysis.of(self.graph, node)
    }

    fn needs_of(&self, nodes: impl IntoIterator<Item = Node>) -> Needs {
        self.analysis.of_all(self.graph, nodes)
    }

    /// The earliest in which such a value is known.
    fn phase(&self, needs: Needs) -> Phase {
        match needs.has(Needs::LANE) {
            _ if needs.has(Needs::ORDER) => Phase::Tail,
            false if needs.is_early() => Phase::Prologue,
            true if needs.is_early() && self.setting.has_head => Phase::Head,
            _ => Phase::Lanes,
        }
    }

    /// How many of the open loops it changes in.
    fn depth(&self, needs: Needs) -> usize {
        self.open.iter().rposition(|scope| needs.has(Needs::inside(scope.number))).map_or(0, |position| position + 1)
    }

    /// Adds a step as far out and as early as what it needs allows.
    fn push(&mut self, needs: Needs, step: Step<Node>) -> Planned {
        if self.task.sweeps.iter().any(|it| self.body.loops[it.number].stores() && needs.has(Needs::after(it.number))) {
            let what = "a test or an index needs the result of an inner loop that stores; split that loop";
            return Err(Rejection::InnerLoop { what }.into());
        }
        if needs.has(Needs::ELEMENT | Needs::OBJECT) {
            self.read_early([step.scalars(), step.values()].concat())?;
        }
        let steps = match self.depth(needs).checked_sub(1) {
            Some(position) => &mut self.open[position].steps,
            None => &mut self.steps[self.phase(needs) as usize],
        };
        if !matches!(step, Step::Stop(_)) || !steps.contains(&step) {
            steps.push(step);
        }
        Ok(())
    }

    /// Whether blocks do not come in all sizes down to one lane.
    fn is_heavy(&self) -> bool {
        self.setting.has_head || !self.body.loops.is_empty()
    }

    /// Gives up, as early as it can, wherever the condition holds.
    fn check(&mut self, condition: Node, kind: GuardKind) -> Planned {
        if !self.graph.varies(condition) {
            let passes = self.graph.not(condition);
            self.checks.guard(self.graph, passes, kind);
            return Ok(());
        }
        let needs = self.needs(condition);
        if self.phase(needs) != Phase::Lanes || !needs.has(Needs::LANE) || needs.has(Needs::ANY_LOOP) {
            self.push(needs, Step::Stop(condition))
        } else if self.is_heavy() && self.setting.commits_in_tail {
            self.push(needs | Needs::ORDER, Step::Stop(condition))
        } else {
            self.exits.push(condition);
            Ok(())
        }
    }

    fn export(&mut self, node: Node) -> Planned<usize> {
        self.setting.has_head.then(|| position_or_push(&mut self.head.exports, node)).ok_or(Obstacle::NeedsHead)
    }

    /// A variable for the least that a `long` is in any lane.
    fn least(&mut self, value: Node) -> Planned<Node> {
        if !self.needs(value).has(Needs::LANE) {
            return Ok(value);
        }
        self.setting.has_head.then_some(()).ok_or(Obstacle::NeedsHead)?;
        Ok(self.head.least.iter().find(|it| it.1 == value).map(|it| it.0).unwrap_or_else(|| {
            let variable = self.graph.new_variable(self.graph.ty(value));
            self.analysis.add(variable, Needs::BLOCK);
            self.head.least.push((variable, value));
            variable
        }))
    }
}
