//! A loop that runs something for each flag that is set first lists those flags, without a branch.
//!
//! Exact, since the same passes run in the same order. The list takes the flags' place, and never overtakes them.

use std::rc::Rc;

use hotstub_ir::{BinaryOp, InnerPhi, Ty};

use super::expand::Flat;
use super::nest::Nest;
use super::stage::HIT_BIT;
use super::tree::{Access, Item};
use crate::polynomial::Polynomial;

pub fn list_hits(nest: &mut Nest<'_>, items: &mut Vec<Item<Box<Flat>>>) {
    for position in (0..items.len()).rev() {
        if let Item::Loop(flat) = &mut items[position] {
            list_hits(nest, &mut flat.items);
            let listing = list(nest, flat);
            items.splice(position..position, listing.map(|it| Item::Loop(Box::new(it))));
        }
    }
}

/// Gives the loop that makes the list. The old one then takes its counter from there.
fn list(nest: &mut Nest<'_>, flat: &mut Flat) -> Option<Flat> {
    let [Item::Read(flag, flags), Item::Loop(hit)] = &mut flat.items[..] else { return None };
    (hit.bit == HIT_BIT && *flags.element() == Polynomial::factor(flat.counter)).then_some(())?;
    let (graph, flag, flags) = (&mut nest.graph, *flag, flags.clone());
    let [count, total, counter] = [(); 3].map(|()| graph.new_variable(Ty::I32));
    let entry = |position| Rc::new(Access { at: vec![Polynomial::factor(position)], ..*flags });
    hit.passes = graph.long(1);
    // Their subscripts change without their counters, so nothing may be taken out of either loop.
    flat.is_branch = true;
    let write = Item::Write { to: entry(count), value: flat.counter, when: graph.boolean(true) };
    let listing = Flat {
        phis: vec![InnerPhi { node: count, first: graph.int(0), next: graph.binary(BinaryOp::Add, count, flag) }],
        results: vec![total],
        items: vec![Item::Read(flag, flags.clone()), write],
        ..flat.clone()
    };
    flat.items[0] = Item::Read(flat.counter, entry(counter));
    (flat.counter, flat.passes, flat.typical_passes) = (counter, graph.convert(Ty::I64, total), 4);
    Some(listing)
}
