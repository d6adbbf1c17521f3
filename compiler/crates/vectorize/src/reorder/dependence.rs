//! Which accesses may touch one element, and in which directions their iterations then differ.

use std::rc::Rc;

use hotstub_ir::{Node, Rule, Ty};
use rustc_hash::FxHashMap as HashMap;

use super::nest::Nest;
use super::solver::{Columns, System, gcd};
use super::tree::{Access, Bits, Item, Level, Range};
use crate::polynomial::Polynomial;

/// Java makes one access before the other. At a level around both that is in neither set, their counters are equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Dependence {
    pub from: u32,
    pub to: u32,
    /// The levels at which `to` has the greater counter, and those at which it has the lesser.
    pub forward: Bits,
    pub backward: Bits,
}

#[derive(Default)]
pub struct Dependences {
    pub certain: Vec<Dependence>,
    /// Those that no sample has. They cannot happen while each of `guards` is negative.
    pub unseen: Vec<Dependence>,
    pub guards: Vec<Polynomial>,
}

struct Site<'a> {
    access: &'a Access,
    writes: bool,
    path: Rc<[&'a Level]>,
}

/// The forward and the backward levels, and a guard that rules them out.
type Direction = (Bits, Bits, Option<Polynomial>);

/// One way for subscripts to be equal.
#[derive(Clone, Default)]
struct Case {
    zeros: Vec<Polynomial>,
    naturals: Vec<Polynomial>,
}

/// The question for one pair of sites.
struct Pair<'a> {
    nest: &'a Nest<'a>,
    columns: Columns,
    /// For each common level, by how much the second counter is greater.
    distances: Vec<(Bits, Polynomial)>,
    found: Vec<Direction>,
    effort: &'a mut isize,
}

fn collect<'a>(level: &'a Level, around: &[&'a Level], sites: &mut Vec<Site<'a>>) {
    let path: Rc<[&Level]> = [around, &[level]].concat().into();
    for item in &level.body.items {
        if let Item::Loop(inner) = item {
            collect(inner, &path, sites);
        }
        sites.extend(item.access().map(|(access, writes)| Site { access, writes, path: path.clone() }));
    }
}

/// Within one iteration of the loops `around` the level. `None` if that takes more systems than `effort` has left.
pub fn analyze(nest: &mut Nest<'_>, level: &Level, around: &[Rc<Range>], effort: &mut isize) -> Option<Dependences> {
    let (mut sites, mut result) = (Vec::new(), Dependences::default());
    collect(level, &[], &mut sites);
    let mut twins = HashMap::default();
    for level in sites.iter().flat_map(|site| site.path.iter()) {
        twins.entry(level.range.counter).or_insert_with(|| Polynomial::factor(nest.graph.new_variable(Ty::I32)));
    }
    let twin = |value: &Polynomial| value.substitute(|factor| twins.get(&factor).cloned());
    let (mut known, mut domains) = (HashMap::default(), HashMap::default());
    for (position, y) in sites.iter().enumerate() {
        let theirs = Vec::from_iter(y.access.at.iter().map(twin));
        for x in sites[..=position].iter().filter(|x| x.access.memory == y.access.memory && (x.writes || y.writes)) {
            let equations = Vec::from_iter(x.access.at.iter().zip(&theirs).map(|(ours, theirs)| ours - theirs));
            let key = (x.path.as_ptr(), y.path.as_ptr(), equations);
            let directions = known.entry(key).or_insert_with_key(|(.., equations)| {
                let cases = equations.iter().fold(vec![Case::default()], |cases, it| split(nest, cases, it));
                let (columns, domain) = domains.entry((x.path.as_ptr(), y.path.as_ptr())).or_insert_with(|| {
                    let (mut columns, mut domain) = (Columns::default(), System::default());
                    let ours = around.iter().chain(x.path.iter().map(|it| &it.range)).flat_map(|it| it.constraints());
                    let theirs = y.path.iter().flat_map(|it| it.range.constraints()).map(|it| twin(&it));
                    ours.chain(theirs).chain(nest.facts.clone()).for_each(|it| domain.at_least_zero(&mut columns, &it));
                    (columns, domain)
                });
                let common = x.path.iter().zip(y.path.iter()).take_while(|(x, y)| std::ptr::eq(**x, **y));
                let distance = |it: &Level| &twins[&it.range.counter] - &Polynomial::factor(it.range.counter);
                let distances = common.map(|(it, _)| (it.bit, distance(it))).collect();
                let mut pair = Pair { nest, columns: columns.clone(), distances, found: Vec::new(), effort };
                cases.iter().for_each(|case| pair.solve(domain, case));
                pair.found
            });
            (*effort >= 0).then_some(())?;
            directions.iter().for_each(|direction| result.add(x, y, direction));
        }
    }
    for list in [&mut result.certain, &mut result.unseen] {
        list.sort_unstable();
        list.dedup();
    }
    Some(result)
}

impl Dependences {
    /// `x` does not stand after `y` in the text.
    fn add(&mut self, x: &Site<'_>, y: &Site<'_>, &(forward, backward, ref guard): &Direction) {
        let (from, to) = (x.access.id, y.access.id);
        let dependence = match x.path.iter().find(|level| level.bit & (forward | backward) != 0) {
            Some(level) if level.bit & backward != 0 => {
                Dependence { from: to, to: from, forward: backward, backward: forward }
            }
            None if from == to => return,
            _ => Dependence { from, to, forward, backward },
        };
        guard.iter().for_each(|guard| _ = hotstub_ir::position_or_push(&mut self.guards, guard.clone()));
        if guard.is_some() { &mut self.unseen } else { &mut self.certain }.push(dependence);
    }
}

/// Adds an equation to each case. One with an invariant stride is `rows * pitch + rest`, with `pitch` not negative.
/// Then either both `rows` and `rest` are 0, or `rest` is at least a whole pitch away from 0.
fn split(nest: &mut Nest<'_>, mut cases: Vec<Case>, equation: &Polynomial) -> Vec<Case> {
    let graph = &nest.graph;
    let moving = equation.each_term().filter(|(factors, _)| factors.iter().any(|&it| graph.varies(it)));
    let strides = Vec::from_iter(moving.flat_map(|it| it.0).copied().filter(|&it| !graph.varies(it)));
    let stride = strides.iter().copied().max_by_key(|stride| strides.iter().filter(|it| *it == stride).count());
    let sign = stride.and_then(|stride| nest.sign_of(&Polynomial::factor(stride)));
    let Some((stride, sign)) = stride.zip(sign) else {
        cases.iter_mut().for_each(|case| case.zeros.push(equation.clone()));
        return cases;
    };
    nest.graph.record(Rule::SplitByPitch);
    let (with, rest) = equation.partition(|factor| factor == stride);
    let divisor = with.each_term().fold(0, |divisor, (_, coefficient)| gcd(divisor, coefficient)) * sign;
    let rows = Polynomial::wide(with.terms().map(|(mut factors, coefficient)| {
        factors.remove(factors.partition_point(|&factor| factor < stride));
        (factors, coefficient / divisor)
    }));
    let pitch = Polynomial::factor(stride).scaled(divisor);
    let apart = [1, -1].into_iter().flat_map(|side| {
        let naturals = [rows.scaled(side).plus(-1), &rest.scaled(-side) - &pitch];
        cases.iter().map(move |case| Case { naturals: [&case.naturals[..], &naturals].concat(), ..case.clone() })
    });
    let apart = Vec::from_iter(apart);
    let in_one_row = split(nest, cases, &rows);
    [split(nest, in_one_row, &rest), apart].concat()
}

impl Pair<'_> {
    fn solve(&mut self, domain: &System, case: &Case) {
        let mut system = domain.clone();
        case.zeros.iter().for_each(|it| system.zero(&mut self.columns, it));
        case.naturals.iter().for_each(|it| system.at_least_zero(&mut self.columns, it));
        self.refine([system, domain.clone()], 0, (0, 0, None));
    }

    fn for_invariants(&mut self, system: &System) -> System {
        let mut rest = system.clone();
        rest.eliminate(self.columns.with(|factor: Node| self.nest.graph.varies(factor)));
        *self.effort -= 1;
        rest
    }

    /// The second system lacks the subscripts.
    fn refine(&mut self, systems: [System; 2], depth: usize, (forward, backward, guard): Direction) {
        if *self.effort < 0 || systems[0].is_refuted() {
            return;
        }
        let needed = self.for_invariants(&systems[0]);
        if !needed.may_have_solution() {
            return;
        }
        let guard = guard.or_else(|| self.guard(&needed, &systems[1]));
        let Some((bit, distance)) = self.distances.get(depth).cloned() else {
            return self.found.push((forward, backward, guard));
        };
        for (side, forward, backward) in
            [(0, forward, backward), (1, forward | bit, backward), (-1, forward, backward | bit)]
        {
            let mut narrower = systems.clone();
            narrower.iter_mut().for_each(|system| match side {
                0 => system.zero(&mut self.columns, &distance),
                _ => system.at_least_zero(&mut self.columns, &distance.scaled(side).plus(-1)),
            });
            self.refine(narrower, depth + 1, (forward, backward, guard.clone()));
        }
    }

    /// A constraint on invariants that the dependence needs, and that fails in every sample. One sample at least must
    /// have two such iterations, or it would only say that the loops are short. Without samples, it is one that is not about their lengths.
    fn guard(&mut self, needed: &System, domain: &System) -> Option<Polynomial> {
        let nest = self.nest;
        if nest.samples.is_none() {
            return needed.beyond(&self.for_invariants(domain), &self.columns);
        }
        let samples = Vec::from_iter((0..nest.sample_count()).map(|sample| {
            self.columns.values(|factor| {
                if nest.graph.varies(factor) { Some(0.0) } else { Some(nest.sampled(factor)[sample]? as f64) }
            })
        }));
        let failing = needed.failing_in_all(&self.columns, &samples)?;
        let lengths = self.for_invariants(domain);
        samples.iter().any(|values| lengths.holds_for(values)).then_some(failing)
    }
}
