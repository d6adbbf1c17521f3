//! The tail: what it takes from the lanes, and which lanes it runs for.

use hotstub_ir::{Node, Op, Rule, Ty};
use rustc_hash::{FxHashMap as HashMap, FxHashSet as HashSet};

use super::{Obstacle, Phase, Planned, Planner};
use crate::affine::Affine;
use crate::needs::Needs;
use crate::steps::{Step, Tail};

/// Stops a variable with many nested selects from taking exponential time.
const MAX_SELECTS: u32 = 32;

/// Of each phi that the tail carries.
type NextValues = HashMap<Node, Node>;

impl Planner<'_> {
    pub(super) fn finish_tail(&mut self) -> Planned<(Option<Tail<Node>>, NextValues)> {
        let phis = self.body.phis.iter().filter(|phi| self.needs(phi.node).has(Needs::ORDER));
        let mut serial = Vec::from_iter(phis.map(|phi| (phi.node, phi.next)));
        let mut steps = std::mem::take(&mut self.steps[Phase::Tail as usize]);
        let may_stop = steps.iter().any(|step| !matches!(step, Step::Read(..)));
        // A store may need a later sweep's result. The two have been checked not to overlap.
        self.commits.sort_by_key(|step| matches!(step, Step::Write { .. }));
        steps.append(&mut self.commits);
        if may_stop && !self.setting.commits_in_tail {
            return Err(Obstacle::TailStops);
        } else if steps.is_empty() && serial.is_empty() {
            return Ok((None, HashMap::default()));
        }
        let may_skip = !may_stop && self.body.loops.is_empty();
        let when = may_skip.then(|| self.choose_lanes(&mut steps, &mut serial)).flatten();
        let used = Step::flatten(&steps).into_iter().flat_map(|step| [step.scalars(), step.values()].concat());
        let imports = self.imports(used.chain(serial.iter().map(|it| it.1)).collect());
        Ok((Some(Tail { imports, when, steps }), serial.into_iter().collect()))
    }

    /// The lanes in which the tail has any effect, if the data decides that. Visiting only those takes no branch that
    /// could be mispredicted for each. Exact, as the others would store nothing and leave each variable as it is.
    fn choose_lanes(&mut self, steps: &mut [Step<Node>], serial: &mut [(Node, Node)]) -> Option<Node> {
        let changes = Vec::from_iter(serial.iter().map(|&(phi, next)| self.change(next, phi, &mut { MAX_SELECTS })));
        let writes =
            steps.iter().filter_map(|step| if let Step::Write { when, .. } = *step { Some(when) } else { None });
        let never = self.graph.boolean(false);
        let when = writes.chain(changes.iter().map(|it| it.0)).fold(never, |any, when| self.graph.or(any, when));
        (self.needs(when).has(Needs::ELEMENT)
            && self.needs(when).has(Needs::LANE)
            && !self.needs(when).has(Needs::ORDER))
        .then_some(())?;
        self.graph.record(Rule::SelectedLanes);
        serial.iter_mut().zip(changes).filter(|(_, change)| change.0 == when).for_each(|(it, change)| it.1 = change.1);
        for step in steps {
            if let Step::Write { when: own, .. } = step
                && *own == when
            {
                *own = self.graph.boolean(true);
            }
        }
        Some(when)
    }

    /// A condition in the lanes without which `node` is just `phi`, and what it is where that holds.
    fn change(&mut self, node: Node, phi: Node, fuel: &mut u32) -> (Node, Node) {
        match self.graph.op(node) {
            Op::Select(condition, x, y) if *fuel > 0 && !self.needs(condition).has(Needs::ORDER) => {
                *fuel -= 1;
                let ((when_x, x), (when_y, y)) = (self.change(x, phi, fuel), self.change(y, phi, fuel));
                let value = if x == phi {
                    y
                } else if y == phi {
                    x
                } else {
                    self.graph.select(condition, x, y)
                };
                (self.graph.select(condition, when_x, when_y), value)
            }
            _ => (self.graph.boolean(node != phi), node),
        }
    }

    /// The lanes compute all of the loop's own values that they can, except those that cost a scalar loop nothing.
    fn imports(&mut self, mut pending: Vec<Node>) -> Vec<(Node, Node)> {
        let (mut imports, mut seen) = (Vec::new(), HashSet::default());
        while let Some(node) = pending.pop() {
            let (needs, op, ty) = (self.needs(node), self.graph.op(node), self.graph.ty(node));
            let is_read = matches!(op, Op::Phi(_) | Op::Load(_) | Op::Checked(..) | Op::Length(..));
            if !needs.has(Needs::LANE) || !seen.insert(node) || is_read && needs.has(Needs::ORDER) {
                continue;
            }
            let is_index = match self.body.loops.is_empty() {
                true => Affine::of(self.graph, node).is_some(),
                false => !ty.is_float() && !needs.has(Needs::ELEMENT | Needs::ANY_RESULT),
            };
            if !is_read && (needs.has(Needs::ORDER) || is_index || self.used.binary_search(&node).is_err()) {
                pending.extend(op.operands());
            } else {
                let (one, zero) = (self.graph.int(1), self.graph.int(0));
                imports.push((node, if ty == Ty::Bool { self.graph.select(node, one, zero) } else { node }));
            }
        }
        imports
    }
}
