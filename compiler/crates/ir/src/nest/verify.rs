//! Checks what the planner of nests relies on:
//!
//! - operands have the types that their operator takes, and an object that varies is used only once it is checked;
//! - a variable is used only where it has a value: a counter or phi inside its loop, and a result after that loop;
//! - a phi keeps its type, and each way out of a loop has a value of the right type for each result.

use super::{InnerLoop, Nest, Statement};
use crate::verify::require;
use crate::{Node, Op, Ty, Violation, is_well_typed};

pub fn verify_nest(nest: &Nest) -> Result<(), Violation> {
    let mut verifier = Verifier { nest, defined: nest.phis.iter().map(|phi| phi.node).collect() };
    verifier.block(&nest.body, &[])?;
    nest.phis.iter().try_for_each(|phi| verifier.values(&[phi.first, phi.next], &[phi.node; 2]))
}

struct Verifier<'a> {
    nest: &'a Nest,
    defined: Vec<Node>,
}

impl Verifier<'_> {
    fn nodes(&self, roots: &[Node]) -> Result<(), Violation> {
        let graph = &self.nest.graph;
        graph.reachable(roots.iter().copied()).into_iter().try_for_each(|node| {
            require(is_well_typed(graph, &self.nest.inputs, node), graph, node, "is ill-typed")?;
            let is_defined = match graph.op(node) {
                Op::Phi(_) => self.defined.contains(&node),
                op => !matches!(op, Op::Load(_) | Op::Result(_)),
            };
            require(is_defined, graph, node, "has no value where it is used")
        })
    }

    /// Each value is for the variable at its position.
    fn values(&self, values: &[Node], variables: &[Node]) -> Result<(), Violation> {
        let graph = &self.nest.graph;
        for (position, &variable) in variables.iter().enumerate() {
            let fits = values.get(position).is_some_and(|&value| graph.ty(value) == graph.ty(variable));
            require(fits, graph, variable, "gets no value of its type")?;
        }
        self.nodes(values)
    }

    fn block(&mut self, block: &[Statement], results: &[Node]) -> Result<(), Violation> {
        let graph = &self.nest.graph;
        let has_type = |node, ty| require(graph.ty(node) == ty, graph, node, "has the wrong type for its statement");
        for statement in block {
            match statement {
                Statement::Touch(touch) => self.nodes(&[touch.element])?,
                _ => self.nodes(&statement.nodes())?,
            }
            match *statement {
                Statement::Exit(exit) => has_type(exit.condition, Ty::Bool)?,
                Statement::Within(value, length) => has_type(value, Ty::I32).and(has_type(length, Ty::I32))?,
                Statement::Follow(object) => has_type(object, Ty::Ref)?,
                Statement::Touch(touch) => {
                    require(matches!(graph.op(touch.element), Op::Read(..)), graph, touch.element, "is no element")?;
                    touch.stored.map_or(Ok(()), |value| has_type(value, graph.ty(touch.element)))?;
                }
                Statement::Leave(condition, ref values) => {
                    has_type(condition, Ty::Bool).and(self.values(values, results))?
                }
                Statement::Loop(inner) => self.inner_loop(&self.nest.loops[inner])?,
            }
        }
        // A store's value is the one at the end of the block.
        let mut touches = block.iter().filter(|it| matches!(it, Statement::Touch(_)));
        touches.try_for_each(|touch| self.nodes(&touch.nodes()))
    }

    fn inner_loop(&mut self, inner: &InnerLoop) -> Result<(), Violation> {
        self.nodes(&[&[inner.entered], inner.trips.as_slice()].concat())?;
        inner.phis.iter().try_for_each(|phi| self.values(&[phi.first], &[phi.node]))?;
        let outside = self.defined.len();
        self.defined.extend(inner.phis.iter().map(|phi| phi.node));
        if inner.trips.is_some() {
            self.values(&inner.at_end, &inner.results)?;
        }
        self.defined.push(inner.counter);
        self.block(&inner.body, &inner.results)?;
        inner.phis.iter().try_for_each(|phi| self.values(&[phi.next], &[phi.node]))?;
        self.defined.truncate(outside);
        self.defined.extend(&inner.results);
        Ok(())
    }
}
