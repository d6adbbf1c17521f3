//! The textual form of a nest. A node gets its line in front of the first statement that needs it.

use std::collections::HashSet;
use std::fmt::{self, Display, Formatter};

use super::{InnerLoop, Nest, Statement};
use crate::Node;
use crate::text::{lower, parameters};

struct Printer<'a, 'f> {
    nest: &'a Nest,
    out: &'a mut Formatter<'f>,
    written: HashSet<Node>,
    indent: usize,
}

impl Printer<'_, '_> {
    fn names(&self, nodes: &[Node]) -> String {
        Vec::from_iter(nodes.iter().map(|&node| self.nest.graph.name(node))).join(", ")
    }

    fn line(&mut self, needed: &[Node], text: String) -> fmt::Result {
        let (graph, indent) = (&self.nest.graph, self.indent);
        for node in graph.reachable(needed.iter().copied()) {
            if let Some(line) = graph.node_line(node).filter(|_| self.written.insert(node)) {
                writeln!(self.out, "{:indent$}{line}", "")?;
            }
        }
        writeln!(self.out, "{:indent$}{text}", "")
    }

    fn block(&mut self, block: &[Statement]) -> fmt::Result {
        let nest = self.nest;
        let name = |node| nest.graph.name(node);
        for statement in block {
            let text = match *statement {
                Statement::Exit(exit) => format!("exit {} ({})", name(exit.condition), lower(exit.kind)),
                Statement::Within(value, length) => format!("check {} below {}", name(value), name(length)),
                Statement::Follow(object) => format!("follow {}", name(object)),
                Statement::Touch(touch) => match touch.stored {
                    Some(value) => format!("store {} = {} if {}", name(touch.element), name(value), name(touch.when)),
                    None => format!("check {}", name(touch.element)),
                },
                Statement::Leave(condition, ref values) => {
                    format!("leave if {} ({})", name(condition), self.names(values))
                }
                Statement::Loop(inner) => {
                    self.inner_loop(&nest.loops[inner])?;
                    continue;
                }
            };
            self.line(&statement.nodes(), text)?;
        }
        Ok(())
    }

    fn inner_loop(&mut self, inner: &InnerLoop) -> fmt::Result {
        let firsts = Vec::from_iter(inner.phis.iter().map(|phi| phi.first));
        let nodes = self.names(&Vec::from_iter(inner.phis.iter().map(|phi| phi.node)));
        let trips = inner.trips.map_or(String::new(), |trips| format!(" below {}", self.names(&[trips])));
        let header = format!("for {}{trips}, with ({nodes}) = ({})", self.names(&[inner.counter]), self.names(&firsts));
        self.line(&[&firsts, inner.trips.as_slice()].concat(), header)?;
        self.indent += 2;
        self.block(&inner.body)?;
        let nexts = Vec::from_iter(inner.phis.iter().map(|phi| phi.next));
        self.line(&nexts, format!("next ({})", self.names(&nexts)))?;
        self.indent -= 2;
        self.line(&inner.at_end, format!("({}) = end ({})", self.names(&inner.results), self.names(&inner.at_end)))
    }
}

impl Display for Nest {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        writeln!(out, "nest({})", parameters(&self.inputs))?;
        let mut printer = Printer { nest: self, out, written: HashSet::new(), indent: 2 };
        printer.block(&self.body)?;
        self.phis.iter().try_for_each(|phi| {
            let [node, first, next] = [phi.node, phi.first, phi.next].map(|node| self.graph.name(node));
            printer.line(&[phi.next], format!("{node} = phi {first}, {next}  ; {}", phi.name))
        })
    }
}
