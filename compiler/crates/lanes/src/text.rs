//! The textual form. `x8` is a lane of 8 bits, and `m8` a mask for such lanes.

use std::fmt::{self, Debug, Display, Formatter};

use hotstub_ir::{Node, Op};
use hotstub_vectorize::Names;

use crate::{Argument, Lane, LaneOp, LaneProgram, Operand, Placement, State, Summand};

fn lower(name: impl Debug) -> String {
    format!("{name:?}").to_lowercase()
}

impl LaneProgram {
    /// Scalars are named out where they are used.
    pub(crate) fn name(&self, lane: Lane) -> String {
        match self.op(lane) {
            LaneOp::Splat(node) | LaneOp::Uniform(node) => self.graph.name(node),
            _ => format!("l{}", lane.index()),
        }
    }

    fn names(&self, lanes: impl IntoIterator<Item = Lane>) -> String {
        Vec::from_iter(lanes.into_iter().map(|lane| self.name(lane))).join(", ")
    }

    fn definition(&self, op: LaneOp) -> Option<String> {
        use LaneOp::*;
        let (graph, operands) = (&self.graph, self.names(op.operands()));
        Some(match op {
            Splat(_) | Uniform(_) => return None,
            Iteration => "k".to_owned(),
            Stream(stream) => format!("stream {}", stream.text(graph)),
            Rows { export, stream } => format!("rows of {}, from export{export}", stream.text(graph)),
            Exported(export) => format!("export{export}"),
            Variable(node) | MaskVariable(node) => graph.name(node),
            Entries(table) => {
                format!("entries of {} {} at {}", table.entries, table.elem.name(), graph.name(table.pointer))
            }
            LookUp { .. } | TestTable { .. } => format!("look up {operands}"),
            Gather { pointer, scale, elem, .. } => {
                format!("gather {} at {}, {operands} * {scale}", elem.name(), graph.name(pointer))
            }
            Expand { stream, .. } => format!("expand {} if {operands}", stream.text(graph)),
            Tabulated(table, _) => format!("table{table} at {operands}"),
            Bit { pointer, first, .. } => format!("bit {} +k at {}", graph.name(first), graph.name(pointer)),
            Before(state) => format!("before state{state}"),
            After(state) => format!("after state{state}"),
            Extend { is_signed, .. } => format!("{} extend {operands}", if is_signed { "sign" } else { "zero" }),
            Truncate { .. } => format!("truncate {operands}"),
            Convert { types: [from, to], .. } => format!("{} to {} {operands}", lower(from), lower(to)),
            Unary(op, order, _) => format!("{} {} {operands}", lower(order), lower(op)),
            Binary(op, order, ..) => format!("{} {} {operands}", lower(order), lower(op)),
            Fma(..) => format!("fma {operands}"),
            Math(function, ..) => format!("{} {operands}", function.name()),
            Rotate(_, count) => format!("rotate {operands} by {count}"),
            Shift(op, _, count) => format!("{} {operands} by {count}", lower(op)),
            NarrowProduct(..) => format!("widening mul {operands}"),
            Saturating(op, order, ..) => format!("saturating {} {} {operands}", lower(order), lower(op)),
            Byte(_, byte) => format!("byte {byte} of {operands}"),
            WeightedBytes(_, [(a, x), (b, y)]) => format!("{x} * byte {a} + {y} * byte {b} of {operands}"),
            Select(..) => format!("select {operands}"),
            Keep(..) => format!("keep {operands}"),
            Compare(condition, order, ..) => format!("{} {} {operands}", lower(order), lower(condition)),
            Not(_) => format!("not {operands}"),
            Logic(op, ..) => format!("{} {operands}", lower(op)),
            Resize(_) => format!("resize {operands}"),
        })
    }

    fn state_text(&self, state: &State) -> String {
        let text = match state {
            State::Reduce { combiner, terms, shortcuts, .. } => {
                let shortcuts = shortcuts.iter().map(|addends| {
                    let kind = match addends.summand {
                        Summand::Plain(_) => "",
                        Summand::Distance(..) => "distance ",
                        Summand::Product(..) => "product ",
                        Summand::BitCount(_) => "bit count ",
                        Summand::TimesIteration(_) => "k times ",
                    };
                    format!("{kind}{}, or ", self.names(addends.summand.operands()))
                });
                return format!("reduce {} {}{}", lower(combiner.op), String::from_iter(shortcuts), self.name(*terms));
            }
            State::Polynomial { factor, terms, .. } => format!("polynomial in {factor} of {}", self.name(*terms)),
            State::Scan { combiner, terms, .. } => format!("scan {} {}", lower(combiner.op), self.name(*terms)),
            State::Previous { values, .. } => format!("previous {}", self.name(*values)),
            &State::Serial { variable, first, next } => {
                let [variable, first, next] = [variable, first, next].map(|node| self.graph.name(node));
                return format!("in order, {variable} = {next}, from {first}");
            }
            State::Pick(pick) => {
                let which = pick.key.map_or("last".to_owned(), |key| lower(key.op));
                format!("pick {which} {}{}", self.names(pick.payloads.iter().map(|it| it.1)), self.when_text(pick.when))
            }
        };
        format!("{text}, from {}", self.names(state.firsts()))
    }

    fn scalars(&self) -> impl Iterator<Item = Node> {
        let steps = self.regions.all_steps().into_iter();
        let steps = steps.flat_map(|step| step.values().into_iter().filter_map(Operand::shared).chain(step.scalars()));
        let stores = self.stores.iter().flat_map(|store| [store.stream.base, store.stream.index]);
        let serial =
            self.states.iter().filter_map(|it| if let State::Serial { next, .. } = *it { Some(next) } else { None });
        let exports = self.regions.head.iter().flat_map(|head| head.exports.iter().copied());
        self.lanes().flat_map(|lane| self.op(lane).scalars()).chain(steps).chain(stores).chain(serial).chain(exports)
    }

    fn when_text(&self, when: Option<Lane>) -> String {
        when.map_or(String::new(), |when| format!(" if {}", self.name(when)))
    }
}

impl Display for LaneProgram {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        writeln!(out, "block{}", if self.copies > 1 { format!(" of {} copies", self.copies) } else { String::new() })?;
        let value = |operand| match operand {
            Operand::Shared(node) => self.graph.name(node),
            Operand::Lanes(lane) => self.name(lane),
        };
        let (graph, printer) = (&self.graph, Names { graph: &self.graph, value: &value });
        for node in graph.reachable(self.scalars()) {
            match self.frame.arguments.get(&node) {
                Some(Argument::Scalar(position)) => writeln!(out, "  {} = scalar{position}", graph.name(node))?,
                Some(Argument::Address(position, offset)) => {
                    writeln!(out, "  {} = array{position} {offset:+}", graph.name(node))?
                }
                None if graph.varies(node) && !matches!(graph.op(node), Op::Load(_) | Op::Checked(..)) => {
                    graph.write_node(out, node)?
                }
                None => {}
            }
        }
        self.frame.closing_marks.iter().try_for_each(|mark| writeln!(out, "  stop if {} < 0", mark.text(graph)))?;
        for lane in self.lanes() {
            let kind = if self.op(lane).is_mask() { 'm' } else { 'x' };
            if let Some(definition) = self.definition(self.op(lane)) {
                writeln!(out, "  {}: {kind}{} = {definition}", self.name(lane), self.bits(lane))?;
            }
        }
        printer.write_before(out, &self.regions)?;
        self.exit.iter().try_for_each(|&exit| writeln!(out, "  exit {}", self.name(exit)))?;
        for store in &self.stores {
            let verb = match store.placement {
                Placement::InStep => "store",
                Placement::Packed => "pack",
                Placement::Overwriting => "pack over",
            };
            let (values, when) = (self.names(store.values.iter().copied()), self.when_text(store.when));
            writeln!(out, "  {verb} {} = {values}{when}", store.stream.text(graph))?;
        }
        printer.write_tail(out, &self.regions)?;
        let mut states = self.states.iter().enumerate();
        states.try_for_each(|(position, state)| writeln!(out, "  state{position} = {}", self.state_text(state)))?;
        self.sweeps.iter().enumerate().try_for_each(|(number, sweep)| write!(out, "sweep{number}: {sweep}"))
    }
}
