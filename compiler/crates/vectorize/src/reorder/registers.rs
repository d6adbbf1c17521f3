//! Keeps elements in registers. Each rewrite passes on the value that memory is known to hold, so it is exact as long as
//! no write that may touch the element comes in between. A read of a narrow element is always narrowed again.

use std::rc::Rc;

use hotstub_ir::{BinaryOp, Graph, InnerPhi, Node, Rewriter, Rule, Ty};

use super::expand::Flat;
use super::nest::Nest;
use super::tree::{Access, Item};
use crate::polynomial::Polynomial;

type Items = Vec<Item<Box<Flat>>>;

/// An element, the value that it holds, and whether a write put that there.
type Known = (Rc<Access>, Node, bool);

pub fn keep_in_registers(nest: &mut Nest<'_>, items: &mut Items) {
    for item in items {
        if let Item::Loop(flat) = item {
            keep_in_registers(nest, &mut flat.items);
            let at_end = reuse_elements(&mut nest.graph, flat);
            drop_dead_stores(&mut nest.graph, flat);
            if !flat.is_branch && flat.typical_passes > 1 && flat.items.iter().all(|it| it.as_loop().is_none()) {
                carry_elements(nest, flat, &at_end);
            }
        }
    }
}

fn rewrite_item(graph: &mut Graph, item: &mut Item<Box<Flat>>, rewriter: &mut Rewriter) {
    match item {
        Item::Read(..) => {}
        Item::Write { value, when, .. } => {
            [value, when].into_iter().for_each(|it| *it = rewriter.substitute(graph, *it))
        }
        Item::Loop(flat) => {
            flat.passes = rewriter.substitute(graph, flat.passes);
            flat.phis.iter_mut().for_each(|phi| phi.first = rewriter.substitute(graph, phi.first));
            rewrite_body(graph, flat, rewriter);
        }
    }
}

fn rewrite_body(graph: &mut Graph, flat: &mut Flat, rewriter: &mut Rewriter) {
    flat.items.iter_mut().for_each(|item| rewrite_item(graph, item, rewriter));
    flat.phis.iter_mut().for_each(|phi| phi.next = rewriter.substitute(graph, phi.next));
}

/// Within a straight run. Gives what is known at the end of a pass.
fn reuse_elements(graph: &mut Graph, flat: &mut Flat) -> Vec<Known> {
    let (mut known, mut rewriter, mut items) = (Vec::<Known>::new(), Rewriter::default(), Vec::new());
    for mut item in std::mem::take(&mut flat.items) {
        rewrite_item(graph, &mut item, &mut rewriter);
        match &item {
            Item::Read(variable, from) => match known.iter().find(|it| it.0.is_same(from)) {
                Some(&(_, value, _)) => {
                    rewriter.replace(*variable, graph.by(Rule::ReusedElement, value));
                    continue;
                }
                None => known.push((from.clone(), *variable, false)),
            },
            Item::Write { to, value, when } => {
                known.retain(|it| !flat.may_meet_in_a_pass(&it.0, to));
                known.extend((graph.as_constant(*when) == Some(1)).then(|| (to.clone(), *value, true)));
            }
            Item::Loop(_) => known.clear(),
        }
        items.push(item);
    }
    flat.items = items;
    flat.phis.iter_mut().for_each(|phi| phi.next = rewriter.substitute(graph, phi.next));
    known
}

fn drop_dead_stores(graph: &mut Graph, flat: &mut Flat) {
    let (mut overwritten, mut items) = (Vec::<Rc<Access>>::new(), Vec::new());
    for item in std::mem::take(&mut flat.items).into_iter().rev() {
        match &item {
            Item::Write { to, .. } if overwritten.iter().any(|it| it.is_same(to)) => {
                graph.record(Rule::DeadStore);
                continue;
            }
            Item::Write { to, when, .. } => {
                overwritten.extend((graph.as_constant(*when) == Some(1)).then(|| to.clone()))
            }
            Item::Read(_, from) => overwritten.retain(|it| !flat.may_meet_in_a_pass(it, from)),
            Item::Loop(_) => overwritten.clear(),
        }
        items.push(item);
    }
    flat.items = items.into_iter().rev().collect();
}

/// What moving elements out of an innermost loop has added around it.
#[derive(Default)]
struct Around {
    before: Items,
    after: Items,
    rewriter: Rewriter,
}

impl Around {
    fn read(&mut self, nest: &mut Nest<'_>, from: Rc<Access>) -> Node {
        let variable = nest.graph.new_variable(nest.memories[from.memory].elem.ty());
        self.before.push(Item::Read(variable, from));
        variable
    }
}

/// Gives the phi and its result.
fn carry(graph: &mut Graph, flat: &mut Flat, first: Node, next: Node) -> (Node, Node) {
    let [node, result] = [(); 2].map(|()| graph.new_variable(graph.ty(first)));
    flat.phis.push(InnerPhi { node, first, next });
    flat.results.push(result);
    (node, result)
}

/// What is taken out of the loop is done only if that has a pass, and so touches only elements that Java touches.
fn carry_elements(nest: &mut Nest<'_>, flat: &mut Flat, at_end: &[Known]) {
    let (mut around, outside) = (Around::default(), flat.clone());
    promote(nest, flat, &mut around);
    forward(nest, flat, at_end, &mut around);
    if around.before.is_empty() && around.after.is_empty() {
        return;
    }
    let graph = &mut nest.graph;
    rewrite_body(graph, flat, &mut around.rewriter);
    let mut phis = outside.phis.clone();
    for (position, phi) in phis.iter_mut().enumerate() {
        [phi.node, phi.next] = [(); 2].map(|()| graph.new_variable(graph.ty(phi.first)));
        (flat.phis[position].first, flat.results[position]) = (phi.node, phi.next);
    }
    let mut items = around.before;
    items.push(Item::Loop(Box::new(flat.clone())));
    items.extend(around.after);
    let (counter, passes) = (graph.new_variable(Ty::I32), graph.binary_with(BinaryOp::Min, flat.passes, 1));
    // Lanes that are the loop's own are numbered inside it, and nothing that has them is taken out.
    let lanes = flat.lanes.filter(|it| it.bit != flat.bit);
    *flat = Flat { counter, passes, typical_passes: 1, is_branch: true, phis, items, lanes, ..outside };
}

/// An element that every pass has at the same place, and that nothing else touches.
fn promote(nest: &mut Nest<'_>, flat: &mut Flat, around: &mut Around) {
    let accesses = Vec::from_iter(flat.items.iter().filter_map(Item::access).map(|(it, writes)| (it.clone(), writes)));
    for (position, (cell, _)) in accesses.iter().enumerate() {
        if cell.has(flat.counter) || accesses[..position].iter().any(|it| it.0.is_same(cell)) {
            continue;
        }
        let is_cell = |item: &Item<Box<Flat>>| item.access().is_some_and(|it| it.0.is_same(cell));
        let (read, written) = match Vec::from_iter(flat.items.iter().filter(|it| is_cell(it)))[..] {
            [&Item::Read(variable, _)] => (Some(variable), None),
            [&Item::Write { value, when, .. }] => (None, Some((value, when))),
            [&Item::Read(variable, _), &Item::Write { value, when, .. }] => (Some(variable), Some((value, when))),
            _ => continue,
        };
        let (own, others): (Vec<_>, Vec<_>) = accesses.iter().partition(|it| it.0.is_same(cell));
        let meets = |(x, x_writes): &(Rc<Access>, bool), (y, y_writes): &(Rc<Access>, bool)| {
            (*x_writes || *y_writes)
                && if y.has(flat.counter) { flat.may_meet(x, y) } else { flat.may_meet_in_a_pass(x, y) }
        };
        let is_certain = written.is_none_or(|(_, when)| nest.graph.as_constant(when) == Some(1));
        if !is_certain || own.iter().any(|x| others.iter().any(|y| meets(x, y))) {
            continue;
        }
        nest.graph.record(Rule::PromotedElement);
        let zero = nest.graph.constant(nest.memories[cell.memory].elem.ty(), 0);
        let mut value = read.map_or(zero, |_| around.read(nest, cell.clone()));
        if let Some((next, when)) = written {
            let (phi, result) = carry(&mut nest.graph, flat, value, next);
            around.after.push(Item::Write { to: own[own.len() - 1].0.clone(), value: result, when });
            value = phi;
        }
        read.into_iter().for_each(|variable| around.rewriter.replace(variable, value));
        flat.items.retain(|it| !is_cell(it));
    }
}

/// A read of what the pass before has written.
fn forward(nest: &mut Nest<'_>, flat: &mut Flat, at_end: &[Known], around: &mut Around) {
    let (counter, mut items) = (flat.counter, Items::new());
    if flat.lanes.is_some_and(|it| it.bit == flat.bit) {
        return;
    }
    for item in std::mem::take(&mut flat.items) {
        if let Item::Read(variable, from) = &item
            && from.has(counter)
            && let later = from.with(counter, &Polynomial::factor(counter).plus(1))
            && let Some(&(_, next, _)) = at_end.iter().find(|it| it.2 && it.0.is_same(&later))
            && !items.iter().filter_map(Item::access).any(|(to, writes)| writes && flat.may_meet_in_a_pass(to, from))
        {
            let first = around.read(nest, Rc::new(from.with(counter, &Polynomial::constant(0))));
            let (phi, _) = carry(&mut nest.graph, flat, first, next);
            around.rewriter.replace(*variable, nest.graph.by(Rule::ForwardedToNextPass, phi));
        } else {
            items.push(item);
        }
    }
    flat.items = items;
}
