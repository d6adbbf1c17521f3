//! Writes out the copies and the lanes of each group. A straight run is repeated whole for each copy, and an inner loop
//! is made once for all.

use std::rc::Rc;

use hotstub_ir::{BinaryOp, InnerPhi, Node, Rule, Ty};

use super::dependence::Dependence;
use super::nest::Nest;
use super::pack::Packing;
use super::renaming::Renaming;
use super::tree::{Access, Bits, Item, Level, extreme, long};
use crate::polynomial::Polynomial;

/// A loop as it runs.
#[derive(Clone)]
pub struct Flat {
    /// The number of passes that are complete.
    pub counter: Node,
    /// A `long`, which may be negative.
    pub passes: Node,
    pub typical_passes: u32,
    /// Whether it stands for a condition, so that nothing may be taken out of it.
    pub is_branch: bool,
    pub phis: Vec<InnerPhi>,
    pub results: Vec<Node>,
    pub items: Vec<Item<Box<Flat>>>,
    /// Of this loop or one around it.
    pub lanes: Option<Lanes>,
    pub live: Rc<[Dependence]>,
    pub bit: Bits,
    pub packing: Option<Rc<Packing>>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Lanes {
    /// The variable for the number of each.
    pub numbers: Node,
    pub count: u32,
    pub bit: Bits,
}

#[derive(Clone, Default)]
struct Copy {
    renaming: Renaming,
    numbers: [u8; Bits::BITS as usize],
}

pub struct Expander<'a, 'b> {
    nest: &'a mut Nest<'b>,
    pub guards: Vec<Polynomial>,
}

impl<'a, 'b> Expander<'a, 'b> {
    pub fn new(nest: &'a mut Nest<'b>) -> Self {
        Expander { nest, guards: Vec::new() }
    }

    /// Also gives the values that `results` have afterwards.
    pub fn expand(&mut self, levels: Vec<Level>, results: &[Node]) -> (Vec<Item<Box<Flat>>>, Vec<Node>) {
        let mut copies = [Copy::default()];
        let items = self.items(&Vec::from_iter(levels.into_iter().map(Level::into_item)), &mut copies, None);
        (items, results.iter().map(|&it| copies[0].renaming.value(&mut self.nest.graph, it)).collect())
    }

    fn items(&mut self, items: &[Item], copies: &mut [Copy], lanes: Option<Lanes>) -> Vec<Item<Box<Flat>>> {
        let mut flat = Vec::new();
        for run in items.chunk_by(|x, y| x.as_loop().is_none() && y.as_loop().is_none()) {
            if let Item::Loop(level) = &run[0] {
                flat.extend(self.level(level, copies, lanes));
                continue;
            }
            for Copy { renaming, numbers } in copies.iter_mut() {
                let copied = |_: &mut Nest<'_>, old: &Access, at| Rc::new(Access { at, copy: *numbers, ..*old });
                flat.extend(run.iter().map(|item| renaming.access(self.nest, item, copied)));
            }
        }
        flat
    }

    /// A loop for each of its stages. The copies agree on its range, or the search would not have made them.
    fn level(&mut self, level: &Level, copies: &mut [Copy], lanes: Option<Lanes>) -> Vec<Item<Box<Flat>>> {
        let (graph, first) = (&mut self.nest.graph, &mut copies[0].renaming);
        let mut start = extreme(graph, BinaryOp::Max, &first.polynomials(&level.range.starts));
        let end = extreme(graph, BinaryOp::Min, &first.polynomials(&level.range.ends));
        let (entered, none) = (first.value(graph, level.entered), graph.long(0));
        let firsts = copies
            .iter_mut()
            .flat_map(|it| Vec::from_iter(level.body.phis.iter().map(|phi| it.renaming.value(graph, phi.first))));
        let (mut values, mut loops) = (Vec::from_iter(firsts), Vec::new());
        for stage in std::iter::successors(Some(level), |it| it.order.rest.as_deref()) {
            // A stage that is left out has the guards for the later stages and levels too.
            self.guards.extend(stage.order.guards.iter().cloned());
            let (graph, size) = (&mut self.nest.graph, i64::from(stage.order.group.size()));
            let (step, span) = (stage.range.step * size, stage.range.span * size);
            let room = long(graph, &(&end - &start).plus(step - span));
            let room =
                if step > 1 || stage.order.rest.is_some() { graph.binary_with(BinaryOp::Max, room, 0) } else { room };
            let passes = graph.binary_with(BinaryOp::Div, room, step);
            let made = graph.as_constant(passes).map_or(Polynomial::factor(passes), Polynomial::constant);
            let passes = graph.select(entered, passes, none);
            if graph.as_constant(passes).is_none_or(|it| it > 0) {
                let flat = self.stage(stage, (&start, step, passes), copies, &values, lanes);
                values = flat.results.clone();
                loops.push(Item::Loop(Box::new(flat)));
            }
            start = &start + &made.scaled(step);
        }
        for (copy, values) in copies.iter_mut().zip(values.chunks(level.body.results.len().max(1))) {
            level.body.results.iter().zip(values).for_each(|(&result, &value)| copy.renaming.set(result, value));
        }
        loops
    }

    fn stage(
        &mut self,
        level: &Level,
        (start, step, passes): (&Polynomial, i64, Node),
        around: &[Copy],
        firsts: &[Node],
        lanes: Option<Lanes>,
    ) -> Flat {
        let (graph, Level { body, order, bit, .. }) = (&mut self.nest.graph, level);
        let (group, counter) = (order.group, graph.new_variable(Ty::I32));
        let own =
            (group.lanes > 1).then(|| Lanes { numbers: graph.new_variable(Ty::I32), count: group.lanes, bit: *bit });
        let is_jammed = group.copies > 1 && group.lanes == 1 && !body.is_innermost();
        let rules = own.map(|_| Rule::LevelInLanes).into_iter().chain(is_jammed.then_some(Rule::UnrolledAndJammed));
        rules.chain(order.rules.iter()).for_each(|rule| graph.record(rule));

        let first = start + &Polynomial::factor(counter).scaled(step);
        let first = own.map_or(first.clone(), |own| &first + &Polynomial::factor(own.numbers));
        let nodes = Vec::from_iter(firsts.iter().map(|&it| graph.new_variable(graph.ty(it))));
        let (mut values, mut items) = (nodes.clone(), Vec::new());
        // The copies of an innermost body follow each other, and may pass values on. Any others go together.
        let (rounds, together) = if body.is_innermost() { (group.copies, 1) } else { (1, group.copies) };
        for round in 0..rounds {
            let (graph, mut copies, mut given) = (&mut self.nest.graph, Vec::new(), values.iter());
            for (outer, number) in
                around.iter().flat_map(|it| (round..round + together).map(move |number| (it, number)))
            {
                let mut copy = outer.clone();
                copy.numbers[bit.trailing_zeros() as usize] = number as u8;
                copy.renaming.set_counter(graph, level.range.counter, first.plus((number * group.lanes).into()));
                body.phis.iter().zip(&mut given).for_each(|(phi, &value)| copy.renaming.set(phi.node, value));
                copies.push(copy);
            }
            items.extend(self.items(&body.items, &mut copies, own.or(lanes)));
            let graph = &mut self.nest.graph;
            let nexts = copies
                .iter_mut()
                .map(|it| Vec::from_iter(body.phis.iter().map(|phi| it.renaming.value(graph, phi.next))));
            values = nexts.flatten().collect();
        }
        let graph = &mut self.nest.graph;
        Flat {
            results: nodes.iter().map(|&it| graph.new_variable(graph.ty(it))).collect(),
            phis: (0..nodes.len())
                .map(|it| InnerPhi { node: nodes[it], first: firsts[it], next: values[it] })
                .collect(),
            typical_passes: order.typical_passes.max(1),
            is_branch: level.range.constant_trips() == Some(1),
            lanes: own.or(lanes),
            live: order.live.clone(),
            bit: *bit,
            packing: None,
            counter,
            passes,
            items,
        }
    }
}

impl Flat {
    /// Whether two accesses of this loop's own, one of which writes, may touch one element within one pass.
    pub fn may_meet_in_a_pass(&self, x: &Access, y: &Access) -> bool {
        let are_apart = x.at.iter().zip(&y.at).any(|(x, y)| {
            let Some(distance) = x.distance_to(y) else { return false };
            match self.lanes.map(|lanes| (x.slope(lanes.numbers).as_constant(), i64::from(lanes.count))) {
                None | Some((Some(0), _)) => distance != 0,
                Some((Some(step), count)) => distance % step != 0 || (distance / step).abs() >= count,
                Some((None, _)) => false,
            }
        });
        x.memory == y.memory && !are_apart && (x.is_same(y) || self.may_meet(x, y))
    }

    /// The same for any two passes. It takes a dependence whose directions are those between their copies.
    pub fn may_meet(&self, x: &Access, y: &Access) -> bool {
        let known = !(self.bit | self.lanes.map_or(0, |it| it.bit));
        let leads = |from: &Access, to: &Access| {
            let levels = |order| (0..Bits::BITS as usize).filter(move |&it| from.copy[it].cmp(&to.copy[it]) == order);
            let [forward, backward] = [std::cmp::Ordering::Less, std::cmp::Ordering::Greater]
                .map(|order| levels(order).fold(0, |all: Bits, it| all | 1 << it) & known);
            let fits = |it: &Dependence| {
                (it.from, it.to, it.forward & known, it.backward & known) == (from.id, to.id, forward, backward)
            };
            self.live.iter().any(fits)
        };
        x.memory == y.memory && (leads(x, y) || leads(y, x))
    }
}
