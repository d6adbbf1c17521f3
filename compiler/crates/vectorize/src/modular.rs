//! `sum = (sum + x) % m` becomes a plain `long` sum, whose remainder the entry takes once.
//!
//! Exact if nothing is negative, if none of Java's additions wraps around, and if the `long` does not either: the two
//! then differ by a multiple of `m`. The first two follow from stamps, and from a guard that each sum starts within
//! `0..m`. For the third, a call is limited to as many iterations as the largest terms allow. Sums that feed themselves
//! twice, or each other, grow exponentially; they would get only a few dozen, and are refused.

use hotstub_ir::{BinaryOp, Condition, Graph, Loop, Node, Op, Phi, Rule, Stamp, Ty};

use crate::checks::Checks;
use crate::finals::Finals;

const MAX_TERMS: u32 = 16;

/// Shorter calls would spend their time on entering and on the remainders.
const FEWEST_ITERATIONS: u32 = 1024;

/// An upper bound: a weight for each of the sums, and then a constant. It saturates, above any `long`.
type Growth = Vec<u64>;

struct Widened {
    /// A `long` with the same remainder.
    node: Node,
    /// Of the value that Java computes.
    largest: i64,
    /// Of `node`, from the widened sums.
    growth: Growth,
}

/// Replaces the sums that share a modulus, all together, since one may add up another as in Adler-32.
pub fn defer_remainders(body: &mut Loop, checks: &mut Checks, finals: &mut Finals) -> Option<()> {
    let graph = &mut body.graph;
    let reduced = |phi: &Phi| graph.as_binary_with(BinaryOp::Rem, phi.next).filter(|_| graph.ty(phi.node).is_integer());
    let (_, modulus) = body.phis.iter().find_map(reduced).filter(|&(_, modulus)| modulus > 0)?;
    let (sums, others): (Vec<Phi>, Vec<Phi>) =
        body.phis.iter().cloned().partition(|phi| reduced(phi).is_some_and(|(_, same)| same == modulus));
    let rest = Loop { phis: others, ..body.clone() };
    if sums.iter().any(|sum| rest.graph.reachable(rest.roots()).contains(&sum.node)) {
        return None;
    }
    let graph = &mut body.graph;
    let (mut widened, mut step) = (Vec::new(), Vec::new());
    for sum in &sums {
        let Widened { node: next, growth, .. } = widen(graph, sum.next, &sums, modulus, &mut { MAX_TERMS })?;
        widened.push(Phi { node: wide_phi(graph, sum), first: graph.convert(Ty::I64, sum.first), next, ..sum.clone() });
        step.push(growth);
    }
    let iterations = iterations_without_overflow(step, modulus - 1).filter(|&count| count >= FEWEST_ITERATIONS)?;
    let iterations = graph.long(iterations.into());
    checks.bound(graph, iterations);
    for (sum, wide) in sums.iter().zip(&widened) {
        let is_reduced = graph.compare_with(Condition::Below, sum.first, modulus);
        checks.require(graph, is_reduced);
        let remainder = graph.binary_with(BinaryOp::Rem, wide.node, modulus);
        let value = graph.convert(graph.ty(sum.node), remainder);
        finals.substitute(graph, [(sum.node, value)]);
    }
    graph.record(Rule::ModularSum);
    body.phis = [rest.phis, widened].concat();
    Some(())
}

fn wide_phi(graph: &mut Graph, sum: &Phi) -> Node {
    graph.make(Ty::I64, graph.op(sum.node))
}

fn widen(graph: &mut Graph, node: Node, sums: &[Phi], modulus: i64, fuel: &mut u32) -> Option<Widened> {
    *fuel = fuel.checked_sub(1)?;
    let only = |position: usize, weight: u64| (0..=sums.len()).map(|at| u64::from(at == position) * weight).collect();
    if let Some(position) = sums.iter().position(|sum| sum.node == node) {
        let node = wide_phi(graph, &sums[position]);
        return Some(Widened { node, largest: modulus - 1, growth: only(position, 1) });
    }
    if sums.iter().all(|sum| !graph.depends_on(node, sum.node)) {
        let largest = Some(graph.stamp(node)).filter(|range| range.low >= 0)?.high;
        return Some(Widened { node: graph.convert(Ty::I64, node), largest, growth: only(sums.len(), largest as u64) });
    }
    match graph.op(node) {
        Op::Binary(BinaryOp::Rem, x, y) if graph.as_constant(y) == Some(modulus) => {
            Some(Widened { largest: modulus - 1, ..widen(graph, x, sums, modulus, fuel)? })
        }
        Op::Binary(BinaryOp::Add, x, y) => {
            let (x, y) = (widen(graph, x, sums, modulus, fuel)?, widen(graph, y, sums, modulus, fuel)?);
            let largest = x.largest.checked_add(y.largest).filter(|&sum| Stamp::full(graph.ty(node)).contains(sum))?;
            let growth = x.growth.iter().zip(y.growth).map(|(x, y)| x.saturating_add(y)).collect();
            Some(Widened { node: graph.binary(BinaryOp::Add, x.node, y.node), largest, growth })
        }
        _ => None,
    }
}

/// The greatest power of two of iterations, up to a call's, within which sums that start at `first` or less fit a
/// `long`. `step` bounds each sum after one iteration, and applying it to itself doubles that number.
fn iterations_without_overflow(mut step: Vec<Growth>, first: i64) -> Option<u32> {
    let count = step.len();
    step.push(vec![0; count + 1]);
    // Bounds that never fall also hold for every shorter call. In the added row, this keeps the constant at 1.
    step.iter_mut().enumerate().for_each(|(position, row)| row[position] = row[position].max(1));
    let weigh = |row: &Growth, value: &dyn Fn(usize) -> u64| {
        row.iter().enumerate().fold(0u64, |sum, (at, weight)| sum.saturating_add(weight.saturating_mul(value(at))))
    };
    let doublings = std::iter::successors(Some(step), |step| {
        let twice = |row| (0..=count).map(|column| weigh(row, &|at| step[at][column])).collect();
        Some(step.iter().map(twice).collect())
    });
    let fits = |row: &Growth| i64::try_from(weigh(row, &|at| if at < count { first as u64 } else { 1 })).is_ok();
    let fitting = doublings.zip(0..=Graph::MAX_ITERATIONS.ilog2()).take_while(|(step, _)| step.iter().all(fits));
    fitting.last().map(|(_, exponent)| 1 << exponent)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bound_is_the_last_power_of_two_before_an_overflow() {
        let iterations =
            |step: &[&[u64]], first| iterations_without_overflow(step.iter().map(|row| row.to_vec()).collect(), first);
        assert_eq!(iterations(&[&[1, 0, 255], &[1, 1, 255]], 65_520), Some(Graph::MAX_ITERATIONS));
        assert_eq!(iterations(&[&[1, 1 << 50]], (1 << 62) - 1), Some(1 << 12));
        assert_eq!(iterations(&[&[1, 1 << 50]], 1 << 62), Some(1 << 11));
        assert_eq!(iterations(&[&[2, 1]], 1_000_002), Some(32));
        assert_eq!(iterations(&[&[1, 1, 1], &[1, 0, 0]], 6), Some(32));
        assert_eq!(iterations(&[&[2, 0]], 1 << 62), None);
    }
}
