//! Copies of items, with other values for their counters and with variables of their own.

use std::rc::Rc;

use hotstub_ir::{Graph, InnerPhi, Node, Rewriter};

use super::nest::Nest;
use super::tree::{Access, Body, Item, Level, Range, int};
use crate::polynomial::Polynomial;

#[derive(Clone, Default)]
pub struct Renaming {
    values: Rewriter,
    counters: Vec<(Node, Polynomial)>,
}

impl Renaming {
    pub fn set_counter(&mut self, graph: &mut Graph, counter: Node, value: Polynomial) {
        self.values.replace(counter, int(graph, &value));
        self.counters.push((counter, value));
    }

    pub fn set(&mut self, variable: Node, value: Node) {
        self.values.replace(variable, value);
    }

    pub fn fresh(&mut self, graph: &mut Graph, variable: Node) -> Node {
        let fresh = graph.new_variable(graph.ty(variable));
        self.set(variable, fresh);
        fresh
    }

    pub fn value(&mut self, graph: &mut Graph, node: Node) -> Node {
        self.values.substitute(graph, node)
    }

    pub fn polynomials(&self, values: &[Polynomial]) -> Vec<Polynomial> {
        let value_of = |factor| self.counters.iter().find(|it| it.0 == factor).map(|it| it.1.clone());
        values.iter().map(|it| it.substitute(value_of)).collect()
    }

    /// A read or a write, with the access that `rename` makes of its own and the new subscripts.
    pub fn access<L>(
        &mut self,
        nest: &mut Nest<'_>,
        item: &Item,
        rename: impl FnOnce(&mut Nest<'_>, &Access, Vec<Polynomial>) -> Rc<Access>,
    ) -> Item<L> {
        let (old, _) = item.access().expect("it is no loop");
        let (new, graph) = (rename(nest, old, self.polynomials(&old.at)), &mut nest.graph);
        match *item {
            Item::Write { value, when, .. } => {
                Item::Write { to: new, value: self.value(graph, value), when: self.value(graph, when) }
            }
            _ => Item::Read(self.fresh(graph, item.defined()[0]), new),
        }
    }

    /// Each access gets a name of its own.
    pub fn items(&mut self, nest: &mut Nest<'_>, items: &[Item]) -> Vec<Item> {
        let copies = items.iter().map(|item| match item {
            Item::Loop(level) => {
                let firsts = Vec::from_iter(level.body.phis.iter().map(|phi| self.value(&mut nest.graph, phi.first)));
                let (starts, ends) = (self.polynomials(&level.range.starts), self.polynomials(&level.range.ends));
                let copy = self.clone().level(nest, level, Range { starts, ends, ..*level.range }, &firsts);
                level.body.results.iter().zip(&copy.body.results).for_each(|(&old, &new)| self.set(old, new));
                copy.into_item()
            }
            _ => self.access(nest, item, |nest, old, at| nest.access(old.memory, at)),
        });
        copies.collect()
    }

    /// A level over another range, and from other first values.
    pub fn level(mut self, nest: &mut Nest<'_>, level: &Level, range: Range, firsts: &[Node]) -> Level {
        let (old, entered) = (&level.body, self.value(&mut nest.graph, level.entered));
        let nodes = Vec::from_iter(old.phis.iter().map(|phi| self.fresh(&mut nest.graph, phi.node)));
        let (items, graph) = (self.items(nest, &old.items), &mut nest.graph);
        let phis = (0..nodes.len())
            .map(|it| InnerPhi { node: nodes[it], first: firsts[it], next: self.value(graph, old.phis[it].next) })
            .collect();
        let results = nodes.iter().map(|&it| graph.new_variable(graph.ty(it))).collect();
        Level::new(range, level.bit, entered, Body::new(phis, results, items))
    }
}
