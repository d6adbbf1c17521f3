//! How long the loops of a nest typically are, and how many outer iterations one call can afford.

use hotstub_ir::BinaryOp::{Add, Div, Max, Min, Mul, Rem, Sub};
use hotstub_ir::{Check, Condition, Evaluator, GuardKind, Node};
use rustc_hash::FxHashMap as HashMap;

use super::hull::Extent;
use super::memory::Owner;
use super::nest::Nest;
use super::tree::{Item, Level, long};
use crate::Frame;
use crate::polynomial::Polynomial;

/// Without samples, each loop is taken to be about so long.
const USUAL_END: f64 = 100.0;
const USUAL_END_OF_A_CUBE: f64 = 32.0;
/// A call runs one group of outer iterations even if that takes so many cycles.
pub const MOST_FOR_A_GROUP: f64 = 1.5 * Frame::WORK_TO_GIVE_UP as f64;
/// More work than this is too much for any call, and a product of two such numbers fits a `long`.
const TOO_MUCH: i64 = 1 << 30;
/// The cycles of scalar code that a call must replace to be worth its checks. A single loop over flat arrays has few.
const LEAST_CYCLES: f64 = 400.0;
const LEAST_CYCLES_WHEN_FLAT: f64 = 100.0;
/// The cycles for each unit of work are kept as a fraction of this.
const SCALE: f64 = 256.0;

fn each_level(level: &Level, visit: &mut dyn FnMut(&Level)) {
    visit(level);
    level.body.loops().for_each(|inner| each_level(inner, visit));
}

/// For each invariant in a range, its value in a sample with more iterations ahead than most, or else a guess.
pub fn typical_values(nest: &Nest<'_>, top: &Level, uses_samples: bool) -> HashMap<Node, f64> {
    let mut samples = Vec::from_iter((0..nest.sample_count()).filter(|_| uses_samples));
    samples.sort_by_cached_key(|&sample| nest.value_in(sample, &nest.trips).map_or(i64::MIN, |it| it as i64));
    let (sample, mut values) = (samples.get(samples.len() * 2 / 3).copied(), HashMap::default());
    let has_cube = nest.tables.iter().any(|it| it.field.is_none() && matches!(it.owner, Owner::Table(_)));
    let usual_end = if has_cube { USUAL_END_OF_A_CUBE } else { USUAL_END };
    let mut note = |end: &Polynomial| {
        for (factors, coefficient) in end.each_term() {
            for &factor in factors.iter().filter(|&&it| !nest.graph.varies(it)) {
                let guess = if coefficient > 0 { usual_end } else { 0.0 };
                let value = sample.and_then(|it| nest.sampled(factor)[it]).map_or(guess, |it| it as f64);
                values.entry(factor).or_insert(value);
            }
        }
    };
    note(&nest.trips);
    each_level(top, &mut |level| level.range.ends.iter().for_each(&mut note));
    values
}

/// The most that one outer iteration does, in accesses, as an invariant `long`.
pub struct Work {
    most: Node,
    /// The same with typical values.
    pub typical: f64,
    /// The iterations that a call could run.
    count: Node,
    /// Whether it has no rows, and no inner loop but with a constant trip.
    is_flat: bool,
}

impl Work {
    pub fn of(nest: &mut Nest<'_>, top: &Level, values: &HashMap<Node, f64>, max_iterations: u32) -> Option<Work> {
        let trips = long(&mut nest.graph, &nest.trips.clone());
        let count = nest.graph.binary_with(Max, trips, 0);
        let count = nest.graph.binary_with(Min, count, max_iterations.into());
        let typical_count = nest.trips.evaluate(|it| values.get(&it).copied())?.clamp(1.0, max_iterations.into());
        let value_of = |factor| if factor == count { Some(typical_count) } else { values.get(&factor).copied() };
        let (most, typical) =
            Work::of_a_pass(nest, top, &mut vec![(top.range.counter, Polynomial::factor(count))], &value_of)?;
        let is_flat = nest.tables.is_empty() && nest.graph.as_constant(most).is_some();
        Some(Work { most, typical, count, is_flat })
    }

    fn of_a_pass(
        nest: &mut Nest<'_>,
        level: &Level,
        extents: &mut Vec<Extent>,
        value_of: &dyn Fn(Node) -> Option<f64>,
    ) -> Option<(Node, f64)> {
        let own = 1 + level.body.items.iter().filter(|it| !matches!(it, Item::Loop(_))).count();
        let (mut most, mut typical) = (nest.graph.long(own as i64), own as f64);
        for inner in level.body.loops() {
            let trips = nest.hull(&inner.range.ends[0], extents, 1)?;
            extents.push((inner.range.counter, inner.range.ends[0].clone()));
            let (each, typical_each) = Work::of_a_pass(nest, inner, extents, value_of)?;
            extents.pop();
            typical += trips.evaluate(value_of)?.max(1.0) * typical_each;
            let (trips, graph) = (nest.exact(&trips)?, &mut nest.graph);
            // A loop without a pass may have been moved inside a long one.
            let trips = graph.binary_with(Max, trips, 1);
            let trips = graph.binary_with(Min, trips, TOO_MUCH);
            let all = graph.binary(Mul, trips, each);
            let sum = graph.binary(Add, most, all);
            most = graph.binary_with(Min, sum, TOO_MUCH);
        }
        Some((most, typical))
    }

    /// How many iterations fit a budget of cycles, if a typical one takes so many cycles.
    fn affordable(&self, nest: &mut Nest<'_>, cycles: f64, budget: f64) -> Node {
        let units = (budget * self.typical / cycles).clamp(1.0, (TOO_MUCH - 1) as f64);
        let units = nest.graph.long(units as i64);
        nest.graph.binary(Div, units, self.most)
    }

    /// The checks that go first. A call that is cut short keeps to whole groups. One that cannot afford a group runs
    /// at the speed of `plain`, the cycles of an iteration in scalar code.
    pub fn checks(&self, nest: &mut Nest<'_>, [plain, reordered]: [f64; 2], group: i64, is_eager: bool) -> Vec<Check> {
        let [slowly, quickly] = [plain, reordered].map(|it| self.affordable(nest, it, Frame::WORK_TO_GIVE_UP as f64));
        let (at_most, graph) = (self.affordable(nest, reordered, MOST_FOR_A_GROUP), &mut nest.graph);
        let one_group = graph.binary_with(Min, at_most, group);
        let quickly = graph.binary(Max, quickly, one_group);
        let over = graph.binary_with(Rem, quickly, group);
        let in_groups = graph.binary(Sub, quickly, over);
        let slowly = graph.binary_with(Min, slowly, group - 1);
        let (affordable, trips) = (graph.binary(Max, in_groups, slowly), long(graph, &nest.trips));
        let all = graph.binary(Mul, self.count, self.most);
        let least = (if self.is_flat { LEAST_CYCLES_WHEN_FLAT } else { LEAST_CYCLES } * self.typical / plain)
            .clamp(1.0, SCALE * LEAST_CYCLES);
        let is_little = graph.compare_with(Condition::Less, all, least as i64);
        let is_enough = (!is_eager).then(|| Check::Guard(graph.not(is_little), GuardKind::Safety));
        is_enough.into_iter().chain([Check::Bound(trips), Check::Bound(affordable)]).collect()
    }
}

/// Whether some sample gets through the checks, as far as those can be made without the rows.
pub fn could_progress(nest: &Nest<'_>, checks: &[Check]) -> bool {
    let Some(samples) = nest.samples else { return true };
    samples.inputs.iter().any(|inputs| {
        let mut evaluator = Evaluator::new(&nest.graph, samples.heap, inputs);
        evaluator.iteration = Some(1);
        // A call that the entry would make has no value here.
        checks.iter().all(|it| evaluator.value(it.node()).is_none_or(|it| it > 0))
            && nest.stops.iter().all(|&it| evaluator.value(it) != Some(1))
    })
}
