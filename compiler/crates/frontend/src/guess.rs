//! Without samples, the JIT's own counts say which way a branch on invariants goes. Such a translation is only looked at.

use hotstub_classfile::Instruction;
use hotstub_ir::{Bits, Node, Op, Rewriter};

use crate::flow::Step;
use crate::pass::{Frame, Pass};

/// Of a loop over the bands of a pixel or the axes of a point.
pub const SHORT_TRIP: Bits = 4;

/// A branch that goes the other way once in a trip, as for a buffer that is made on first use, is still usual.
const USUAL_ODDS: u64 = 32;

impl Pass<'_> {
    /// Each place that the branch has gone to, with how often.
    fn counts(&self, frame: &Frame<'_>, step: &Step) -> Option<Vec<(u32, u64)>> {
        let counts = self.samples.is_none().then(|| self.program.branch_counts(frame.method, step.bci))??;
        let targets = match &step.instruction {
            Instruction::Switch(switch) => {
                [switch.default].into_iter().chain(switch.cases.iter().map(|it| it.1)).collect()
            }
            branch => Vec::from_iter(branch.targets().chain([step.next])),
        };
        (counts.len() == targets.len()).then(|| targets.into_iter().zip(counts).filter(|it| it.1 > 0).collect())
    }

    /// The place that a callee's branch nearly always goes to.
    pub fn usual_target(&self, frame: &Frame<'_>, step: &Step) -> Option<u32> {
        let counts = (!self.calls.is_empty()).then(|| self.counts(frame, step))??;
        let usual = counts.iter().max_by_key(|it| it.1)?.0;
        let count = |is_usual| counts.iter().filter(|it| (it.0 == usual) == is_usual).map(|it| it.1).sum::<u64>();
        (count(true) >= USUAL_ODDS * count(false)).then_some(usual)
    }

    /// For the test of an inner loop whose bound is an invariant that is usually small: its outcome with that bound.
    pub fn short_loop_test(&mut self, frame: &Frame<'_>, step: &Step, test: Node) -> Option<Node> {
        let Op::Compare(_, x, y) = self.graph.op(self.graph.without_not(test).0) else { return None };
        let bound = [(x, y), (y, x)].into_iter().find(|it| self.graph.as_constant(it.0).is_some())?.1;
        let usual = self.sampled(bound).or_else(|| {
            let (leaving, staying): (Vec<_>, Vec<_>) =
                self.counts(frame, step)?.into_iter().partition(|it| frame.leaves_inner_loop(it.0));
            Some((staying.first()?.1 as f64 / leaving.first()?.1 as f64).round() as Bits)
        });
        let usual = usual.filter(|it| (1..=SHORT_TRIP).contains(it) && self.graph.ty(bound).is_integer())?;
        let usual = self.graph.constant(self.graph.ty(bound), usual);
        Some(Rewriter::replacing_everywhere([(bound, usual)]).substitute(self.graph, test))
    }
}
