//! A plan's textual form, and its summary for the report.

use std::fmt::{self, Display, Formatter};

use hotstub_ir::{BinaryOp, Graph, Node, Op};

use crate::Transfer;
use crate::{Carried, Load, Plan, Regions, Step, Store, Stream};

/// Writes regions, for a plan and for the vector IR alike.
pub struct Names<'a, V> {
    pub graph: &'a Graph,
    pub value: &'a dyn Fn(V) -> String,
}

impl Stream {
    pub fn text(&self, graph: &Graph) -> String {
        let index = if graph.as_constant(self.index) == Some(0) {
            String::new()
        } else {
            format!(" + {} * {}", graph.name(self.index), self.scale)
        };
        let lanes = if self.stride == 0 { String::new() } else { format!(" {:+} a lane", self.stride) };
        format!("{} at {}{index} {:+}{lanes}", self.elem.name(), graph.name(self.base), self.displacement)
    }
}

impl<V: Copy> Names<'_, V> {
    fn values(&self, values: impl IntoIterator<Item = V>) -> String {
        Vec::from_iter(values.into_iter().map(self.value)).join(", ")
    }

    fn nodes(&self, nodes: impl IntoIterator<Item = Node>) -> String {
        Vec::from_iter(nodes.into_iter().map(|node| self.graph.name(node))).join(", ")
    }

    fn places(&self, transfer: &Transfer<V>) -> String {
        Vec::from_iter(transfer.places.iter().map(|place| place.text(self.graph))).join("; ")
    }

    fn steps(&self, out: &mut Formatter<'_>, steps: &[Step<V>], indent: usize) -> fmt::Result {
        let name = |node| self.graph.name(node);
        for step in steps {
            let text = match *step {
                Step::Stop(condition) => format!("stop if {}", self.values([condition])),
                Step::Widen(numbers, lanes) => format!("{} = each of {lanes} lanes", self.values([numbers])),
                Step::Fetch(ref it) => format!("{} = fetch {}", self.values(it.values.clone()), self.places(it)),
                Step::Put(ref it, when) => {
                    let when = when.map_or(String::new(), |when| format!(" if {}", self.values([when])));
                    format!("put {} = {}{when}", self.places(it), self.values(it.values.clone()))
                }
                Step::Arrange(variable, ref sources) => {
                    let lanes = sources.iter().map(|&(value, lane)| format!("{}[{lane}]", self.values([value])));
                    format!("{} = arrange {}", self.values([variable]), Vec::from_iter(lanes).join(", "))
                }
                Step::Compute(value) => format!("compute {}", self.values([value])),
                Step::Prefetch(from) => format!("prefetch {}", from.text(self.graph)),
                Step::Spend(work) => format!("spend {}", name(work)),
                Step::Read(node, from) => format!("{} = read {}", name(node), from.text(self.graph)),
                Step::Let(node, value) => format!("{} = {}", name(node), name(value)),
                Step::Leave(when, ref values) => {
                    format!("leave if {} ({})", self.values([when]), self.values(values.clone()))
                }
                Step::Write { to, value, when } => {
                    format!("write {} = {} if {}", to.text(self.graph), name(value), name(when))
                }
                Step::Sweep(ref it) => {
                    format!("({}) = sweep{}({})", self.nodes(it.results.clone()), it.plan, self.nodes(step.scalars()))
                }
                Step::Loop(ref it) => {
                    let [phis, firsts, nexts] = [0, 1, 2].map(|part| self.values(it.phis.iter().map(|phi| phi[part])));
                    let limit = self.nodes(it.limit);
                    writeln!(
                        out,
                        "{:indent$}for {} below ({limit}), with ({phis}) = ({firsts})",
                        "",
                        name(it.counter)
                    )?;
                    self.steps(out, &it.steps, indent + 2)?;
                    writeln!(out, "{:indent$}  next ({nexts})", "")?;
                    format!("({}) = end ({})", self.values(it.results.clone()), self.values(it.at_end.clone()))
                }
            };
            writeln!(out, "{:indent$}{text}", "")?;
        }
        Ok(())
    }

    /// The prologue, the head, and the steps of the lanes.
    pub fn write_before(&self, out: &mut Formatter<'_>, regions: &Regions<V>) -> fmt::Result {
        self.steps(out, &regions.prologue, 2)?;
        if let Some(head) = &regions.head {
            writeln!(out, "  head, for each lane")?;
            self.steps(out, &head.steps, 4)?;
            head.distinct.iter().try_for_each(|&(it, export)| {
                writeln!(out, "    stop if {} is an earlier export{export}", self.nodes([it]))
            })?;
            head.least.iter().try_for_each(|&(least, of)| {
                writeln!(out, "    {} = least {}", self.nodes([least]), self.nodes([of]))
            })?;
            writeln!(out, "    export {}", self.nodes(head.exports.clone()))?;
        }
        self.steps(out, &regions.lanes, 2)
    }

    pub fn write_tail(&self, out: &mut Formatter<'_>, regions: &Regions<V>) -> fmt::Result {
        let Some(tail) = &regions.tail else { return Ok(()) };
        writeln!(
            out,
            "  tail, for each lane{}",
            tail.when.map_or(String::new(), |when| format!(" with {}", self.values([when])))
        )?;
        tail.imports.iter().try_for_each(|&(node, from)| {
            writeln!(out, "    {} = import {}", self.nodes([node]), self.values([from]))
        })?;
        self.steps(out, &tail.steps, 4)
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
            Carried::Serial { .. } => "variable in order".to_owned(),
            Carried::Previous { .. } => "previous value".to_owned(),
            Carried::Pick(pick) => {
                pick.key.map_or("last match".to_owned(), |key| format!("best by {}", reduction_name(key.op)))
            }
        }
    }
}

impl Plan {
    /// Such as "search + map, 64 iterations at a time". It goes into reports, so it names no value.
    pub fn summary(&self, lanes: u32) -> String {
        if let Some(order) = &self.order {
            return order.clone();
        }
        match self.entry.pauses {
            true if !self.regions.are_heavy() => "nest, with its inner loop in the lanes".to_owned(),
            true => format!(
                "nest, {}{lanes} iterations at a time",
                if self.has_rows() { "a row for each lane, " } else { "" }
            ),
            false => format!("{}, {lanes} iterations at a time", self.kinds()),
        }
    }

    fn kinds(&self) -> String {
        let stores =
            self.stores.iter().map(|store| if matches!(store, Store::Compress { .. }) { "compress" } else { "map" });
        let mut parts: Vec<String> = self.exit.map(|_| "search").into_iter().chain(stores).map(str::to_owned).collect();
        parts.extend(self.carried.iter().map(Carried::kind));
        let writes = self.regions.all_steps().into_iter().filter(|step| matches!(step, Step::Write { .. }));
        parts.extend(writes.map(|_| "store in order".to_owned()));
        parts.extend((parts.is_empty()).then(|| "search".to_owned()));
        parts.dedup();
        parts.join(" + ")
    }
}

impl Display for Plan {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let graph = self.graph();
        let names = |nodes: Vec<Node>| nodes.into_iter().map(|node| graph.name(node)).collect::<Vec<_>>().join(", ");
        let (printer, in_lanes) = (Names { graph, value: &|node| graph.name(node) }, self.lane_nodes());
        writeln!(
            out,
            "{}lanes from {}, {} at a time",
            self.entry,
            graph.name(self.frame.start),
            graph.name(self.frame.lanes)
        )?;
        let scalars =
            graph.reachable(self.scalars()).into_iter().filter(|it| !in_lanes.contains(it) || !self.differs(*it));
        for node in scalars.filter(|&it| graph.varies(it) && !matches!(graph.op(it), Op::Load(_) | Op::Checked(..))) {
            graph.write_node(out, node)?;
        }
        for node in in_lanes.iter().copied().filter(|&node| self.differs(node)) {
            let index = || names(graph.op(node).operands().take(1).collect());
            let load = match self.loads.get(&node) {
                Some(Load::Stream(stream)) => format!("stream {}", stream.text(graph)),
                Some(&Load::Table { pointer, entries }) => {
                    format!("table of {entries} at {}, by {}", graph.name(pointer), index())
                }
                Some(&Load::Gather { pointer, .. }) => format!("gather at {}, by {}", graph.name(pointer), index()),
                Some(&Load::Expand { stream, when }) => {
                    format!("expand {} if {}", stream.text(graph), graph.name(when))
                }
                Some(&Load::Bit { pointer, first, .. }) => {
                    format!("bit {} +k at {}", graph.name(first), graph.name(pointer))
                }
                Some(Load::Rows { export, stream }) => format!("rows of {}, from export{export}", stream.text(graph)),
                Some(Load::Exported(export)) => format!("export{export}"),
                Some(Load::Variable) | None => {
                    graph.write_node(out, node)?;
                    continue;
                }
            };
            writeln!(out, "  {} = {load}", graph.name(node))?;
        }
        printer.write_before(out, &self.regions)?;
        if let Some(exit) = self.exit {
            writeln!(out, "  exit {}", graph.name(exit))?;
        }
        for store in &self.stores {
            match store {
                Store::Stream { stream, values, when } => {
                    let when = when.map_or(String::new(), |when| format!(" if {}", graph.name(when)));
                    writeln!(out, "  store {} = {}{when}", stream.text(graph), names(values.clone()))?;
                }
                Store::Compress { stream, value, when, overwrites } => {
                    let rest = if *overwrites { ", or else overwrite" } else { "" };
                    writeln!(
                        out,
                        "  compress {} = {} if {}{rest}",
                        stream.text(graph),
                        graph.name(*value),
                        graph.name(*when)
                    )?;
                }
            }
        }
        printer.write_tail(out, &self.regions)?;
        for carried in &self.carried {
            let (factor, roots) = match *carried {
                Carried::Polynomial { factor, .. } => (format!(" in {factor}"), carried.roots()),
                Carried::Serial { next, .. } => (String::new(), vec![next]),
                _ => (String::new(), carried.roots()),
            };
            writeln!(out, "  {}{factor} of {}", carried.kind(), names(roots))?;
        }
        self.sweeps.iter().enumerate().try_for_each(|(number, sweep)| write!(out, "sweep{number}: {sweep}"))
    }
}
