//! The textual form. `x8` is a lane of 8 bits, and `m8` a mask for such lanes.

use std::fmt::{self, Debug, Display, Formatter};

use crate::{Invariant, Lane, LaneOp, LaneProgram, Placement, State, Summand, Table};

fn lower(name: impl Debug) -> String {
    format!("{name:?}").to_lowercase()
}

impl Display for Invariant {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Invariant::Constant(value) => write!(out, "{value}"),
            Invariant::Scalar(position, _) => write!(out, "s{position}"),
        }
    }
}

impl Display for Table {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "{} {} at p{}", self.entries, self.elem.name(), self.pointer)
    }
}

impl LaneProgram {
    /// Invariants are spelled out where they are used.
    pub(crate) fn name(&self, lane: Lane) -> String {
        match self.op(lane) {
            LaneOp::Splat(invariant) | LaneOp::Uniform(invariant) => invariant.to_string(),
            _ => format!("l{}", lane.index()),
        }
    }

    fn names(&self, lanes: impl IntoIterator<Item = Lane>) -> String {
        Vec::from_iter(lanes.into_iter().map(|lane| self.name(lane))).join(", ")
    }

    fn definition(&self, op: LaneOp) -> Option<String> {
        use LaneOp::*;
        let operands = self.names(op.operands());
        Some(match op {
            Splat(_) | Uniform(_) => return None,
            Iteration => "k".to_owned(),
            Stream(stream) => format!("stream {stream}"),
            Entries(table) => format!("entries of {table}"),
            LookUp { .. } | TestTable { .. } => format!("look up {operands}"),
            Gather { pointer, scale, elem, .. } => {
                format!("gather {} at p{pointer}, {operands} * {scale}", elem.name())
            }
            Expand { stream, .. } => format!("expand {stream} if {operands}"),
            Tabulated(table, _) => format!("table{table} at {operands}"),
            Bit { pointer, first, .. } => format!("bit {first} +k at p{pointer}"),
            Before(state) => format!("before state{state}"),
            After(state) => format!("after state{state}"),
            Extend { is_signed, .. } => format!("{} extend {operands}", if is_signed { "sign" } else { "zero" }),
            Truncate { .. } => format!("truncate {operands}"),
            Convert { types: [from, to], .. } => format!("{} to {} {operands}", lower(from), lower(to)),
            Unary(op, order, _) => format!("{} {} {operands}", lower(order), lower(op)),
            Binary(op, order, ..) => format!("{} {} {operands}", lower(order), lower(op)),
            Fma(..) => format!("fma {operands}"),
            Shift(op, _, count) => format!("{} {operands} by {count}", lower(op)),
            HalfProduct(half, ..) => format!("mul {} {operands}", lower(half)),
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
            State::InOrder { terms, when, .. } => {
                format!("in order {}{}", self.name(*terms), self.when_text(Some(*when)))
            }
            State::Pick(pick) => {
                let which = pick.key.map_or("last".to_owned(), |key| lower(key.op));
                format!("pick {which} {}{}", self.names(pick.payloads.iter().map(|it| it.1)), self.when_text(pick.when))
            }
        };
        format!("{text}, from {}", self.names(state.firsts()))
    }

    fn when_text(&self, when: Option<Lane>) -> String {
        when.map_or(String::new(), |when| format!(" if {}", self.name(when)))
    }
}

impl Display for LaneProgram {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        writeln!(out, "block{}", if self.copies > 1 { format!(" of {} copies", self.copies) } else { String::new() })?;
        for (position, (array, offset)) in self.pointers.iter().enumerate() {
            writeln!(
                out,
                "  p{position} = {}{offset}",
                array.map_or(String::new(), |array| format!("array{array} + "))
            )?;
        }
        for (object, place) in self.closing_marks.iter().enumerate() {
            writeln!(out, "  stop if int at object{object} {place:+} < 0")?;
        }
        for lane in self.lanes() {
            let kind = if self.op(lane).is_mask() { 'm' } else { 'x' };
            if let Some(definition) = self.definition(self.op(lane)) {
                writeln!(out, "  {}: {kind}{} = {definition}", self.name(lane), self.bits(lane))?;
            }
        }
        self.exit.iter().try_for_each(|&exit| writeln!(out, "  exit {}", self.name(exit)))?;
        for store in &self.stores {
            let verb = match store.placement {
                Placement::InStep => "store",
                Placement::Packed => "pack",
                Placement::Overwriting => "pack over",
            };
            let (values, when) = (self.names(store.values.iter().copied()), self.when_text(store.when));
            writeln!(out, "  {verb} {} = {values}{when}", store.stream)?;
        }
        let mut states = self.states.iter().enumerate();
        states.try_for_each(|(position, state)| writeln!(out, "  state{position} = {}", self.state_text(state)))
    }
}
