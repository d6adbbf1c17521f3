//! Which accesses of one iteration must not overlap which of its stores.

use std::collections::HashMap;

use hotstub_ir::{Graph, Nest, Node, Statement, Touch};

use super::needs::{Analysis, Needs};

#[derive(Clone, Copy)]
pub struct StoreSite {
    pub touch: Touch,
    /// The loop that it is in.
    pub sweep: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Overlap {
    /// A load of a sweep may be of the very element that its pass goes on to store.
    OnlyInStep,
    Never,
}

#[derive(Default)]
pub struct Overlaps {
    pub stores: Vec<StoreSite>,
    /// By an element and a position in `stores`. A pair that is missing runs in Java's order.
    pub limits: HashMap<(Node, usize), Overlap>,
}

impl Overlaps {
    pub fn of(graph: &Graph, nest: &Nest, analysis: &Analysis) -> Self {
        let mut overlaps = Self::default();
        overlaps.add_block(graph, nest, analysis, None);
        overlaps
    }

    fn add_block(&mut self, graph: &Graph, nest: &Nest, analysis: &Analysis, within: Option<usize>) {
        let inner = within.map(|number| &nest.loops[number]);
        // A sweep's stores also come before the accesses of its next pass.
        let (earlier, mut reached) = (self.stores.len(), self.stores.len());
        self.stores
            .extend(inner.iter().flat_map(|inner| inner.stores()).map(|touch| StoreSite { touch, sweep: within }));
        let is_sweep = self.stores.len() > earlier;
        for statement in inner.map_or(&nest.body, |inner| &inner.body) {
            let touch = match *statement {
                Statement::Touch(touch) => touch,
                Statement::Loop(child) => {
                    self.add_block(graph, nest, analysis, Some(child));
                    continue;
                }
                _ => continue,
            };
            let is_swept =
                is_sweep && within.is_some_and(|it| analysis.of(graph, touch.element).has(Needs::inside(it)));
            for (position, store) in self.stores.iter().enumerate() {
                let limit = match (is_swept, store.sweep.is_some()) {
                    _ if store.touch.key == touch.key => continue,
                    (true, true) if position < earlier => continue,
                    (true, true) if position >= reached && touch.stored.is_none() => Overlap::OnlyInStep,
                    _ => Overlap::Never,
                };
                let known = self.limits.entry((touch.element, position)).or_insert(limit);
                *known = limit.max(*known);
            }
            match touch.stored {
                Some(_) if is_sweep => reached += 1,
                Some(_) => self.stores.push(StoreSite { touch, sweep: None }),
                None => {}
            }
        }
    }
}
