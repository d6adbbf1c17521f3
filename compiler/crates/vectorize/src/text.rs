//! A plan's textual form, and its summary for the report.

use std::fmt::{self, Display, Formatter};

use hotstub_ir::{BinaryOp, Node};

use crate::{Carried, Load, Store, Stream, VectorPlan};

impl Display for Stream {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "{} at p{} {:+} {:+}k", self.elem.name(), self.pointer, self.displacement, self.stride)
    }
}

fn reduction_name(op: BinaryOp) -> &'static str {
    match op {
        BinaryOp::Add => "sum",
        BinaryOp::Mul => "product",
        BinaryOp::Min => "minimum",
        BinaryOp::Max => "maximum",
        BinaryOp::And => "and",
        BinaryOp::Or => "or",
        _ => "xor",
    }
}

impl Carried {
    fn kind(&self) -> String {
        match self {
            Carried::Reduce { op, .. } => reduction_name(*op).to_owned(),
            Carried::Polynomial { .. } => "polynomial".to_owned(),
            Carried::Scan { op, .. } => format!("running {}", reduction_name(*op)),
            Carried::InOrder { .. } => "sum in order".to_owned(),
            Carried::Previous { .. } => "previous value".to_owned(),
            Carried::Pick(pick) => {
                pick.key.map_or("last match".to_owned(), |key| format!("best by {}", reduction_name(key.op)))
            }
        }
    }
}

impl VectorPlan {
    /// Such as "search + map". It goes into reports, so it names no value.
    pub fn summary(&self) -> String {
        let stores =
            self.stores.iter().map(|store| if matches!(store, Store::Compress { .. }) { "compress" } else { "map" });
        let mut parts: Vec<String> = self.exit.map(|_| "search").into_iter().chain(stores).map(str::to_owned).collect();
        parts.extend(self.carried.iter().map(Carried::kind));
        parts.dedup();
        parts.join(" + ")
    }
}

impl Display for VectorPlan {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let graph = self.graph();
        let names = |nodes: Vec<Node>| nodes.into_iter().map(|node| graph.name(node)).collect::<Vec<_>>().join(", ");
        writeln!(out, "{}lanes", self.entry)?;
        for (position, pointer) in self.pointers.iter().enumerate() {
            let array = pointer.array.map_or(String::new(), |array| graph.name(self.entry.arrays[array].0) + " + ");
            writeln!(out, "  p{position} = {array}{}", graph.name(pointer.offset))?;
        }
        for node in self.lane_nodes().into_iter().filter(|&node| graph.varies(node)) {
            match self.loads.get(&node) {
                Some(Load::Stream(stream)) => writeln!(out, "  {} = stream {stream}", graph.name(node))?,
                Some(Load::Table { pointer, entries }) => {
                    writeln!(
                        out,
                        "  {} = table of {entries} at p{pointer}, by {}",
                        graph.name(node),
                        names(graph.op(node).operands().collect())
                    )?;
                }
                Some(Load::Gather { pointer, .. }) => {
                    writeln!(
                        out,
                        "  {} = gather at p{pointer}, by {}",
                        graph.name(node),
                        names(graph.op(node).operands().collect())
                    )?;
                }
                Some(Load::Expand { stream, when }) => {
                    writeln!(out, "  {} = expand {stream} if {}", graph.name(node), graph.name(*when))?;
                }
                Some(Load::Bit { pointer, first, .. }) => {
                    writeln!(out, "  {} = bit {} +k at p{pointer}", graph.name(node), graph.name(*first))?;
                }
                None => graph.write_node(out, node)?,
            }
        }
        if let Some(exit) = self.exit {
            writeln!(out, "  exit {}", graph.name(exit))?;
        }
        for store in &self.stores {
            match store {
                Store::Stream { stream, values, when } => {
                    let when = when.map_or(String::new(), |when| format!(" if {}", graph.name(when)));
                    writeln!(out, "  store {stream} = {}{when}", names(values.clone()))?;
                }
                Store::Compress { stream, value, when, overwrites } => {
                    let rest = if *overwrites { ", or else overwrite" } else { "" };
                    writeln!(out, "  compress {stream} = {} if {}{rest}", graph.name(*value), graph.name(*when))?;
                }
            }
        }
        self.carried.iter().try_for_each(|carried| {
            let factor =
                if let Carried::Polynomial { factor, .. } = carried { format!(" in {factor}") } else { String::new() };
            writeln!(out, "  {}{factor} of {}", carried.kind(), names(carried.roots()))
        })
    }
}
