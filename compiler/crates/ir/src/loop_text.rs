//! The textual form of a loop. A node gets its line in front of the first statement that needs it.

use std::collections::HashSet;
use std::fmt::{self, Display, Formatter};

use crate::text::{lower, parameters};
use crate::{ElementAccess, InnerLoop, Loop, Node, Statement};

struct Printer<'a, 'f> {
    body: &'a Loop,
    out: &'a mut Formatter<'f>,
    written: HashSet<Node>,
    indent: usize,
}

impl Printer<'_, '_> {
    fn names(&self, nodes: &[Node]) -> String {
        Vec::from_iter(nodes.iter().map(|&node| self.body.graph.name(node))).join(", ")
    }

    fn line(&mut self, needed: &[Node], text: String) -> fmt::Result {
        let (graph, indent) = (&self.body.graph, self.indent);
        for node in graph.reachable(needed.iter().copied()) {
            if let Some(line) = graph.node_line(node).filter(|_| self.written.insert(node)) {
                writeln!(self.out, "{:indent$}{line}", "")?;
            }
        }
        writeln!(self.out, "{:indent$}{text}", "")
    }

    fn block(&mut self, block: &[Statement]) -> fmt::Result {
        let body = self.body;
        let name = |node| body.graph.name(node);
        for statement in block {
            let text = match *statement {
                Statement::Exit(exit) => format!("exit {} ({})", name(exit.condition), lower(exit.kind)),
                Statement::Follow(object) => format!("follow {}", name(object)),
                Statement::Read(variable, from) => {
                    format!("{} = read {}", name(variable), body.graph.address_text(from))
                }
                Statement::Access(ElementAccess { address, when, stored })
                | Statement::Write(ElementAccess { address, when, stored }) => {
                    let (address, is_always) =
                        (body.graph.address_text(address), body.graph.as_constant(when) == Some(1));
                    let when = if is_always { String::new() } else { format!(" if {}", name(when)) };
                    stored
                        .map_or(format!("check {address}{when}"), |it| format!("store {address} = {}{when}", name(it)))
                }
                Statement::Leave(condition, ref values) => {
                    format!("leave if {} ({})", name(condition), self.names(values))
                }
                Statement::Loop(inner) => {
                    self.inner_loop(&body.loops[inner])?;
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
        self.block(&inner.statements)?;
        let nexts = Vec::from_iter(inner.phis.iter().map(|phi| phi.next));
        self.line(&nexts, format!("next ({})", self.names(&nexts)))?;
        self.indent -= 2;
        self.line(&inner.at_end, format!("({}) = end ({})", self.names(&inner.results), self.names(&inner.at_end)))
    }
}

impl Display for Loop {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        writeln!(out, "loop({})", parameters(&self.inputs))?;
        let mut printer = Printer { body: self, out, written: HashSet::new(), indent: 2 };
        printer.block(&self.statements)?;
        self.phis.iter().try_for_each(|phi| {
            let [node, first, next] = [phi.node, phi.first, phi.next].map(|node| self.graph.name(node));
            let ty = lower(self.graph.ty(phi.node));
            printer.line(&[phi.next], format!("{node}: {ty} = phi {first}, {next}  ; {}", phi.name))
        })
    }
}
