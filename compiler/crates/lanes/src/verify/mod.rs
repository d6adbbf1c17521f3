//! Checks what a back end relies on:
//!
//! - each operand is a mask or a number, and as wide, as its operator takes;
//! - an operator has a width that every target can do: no product of bytes, and no varying shift below 32 bits;
//! - a value is over iterations or over the entries of one table, and only a look-up leads from those to iterations;
//! - exports and states that are named exist, and a state that lanes read has running values;
//! - a store's values and mask are as wide as its elements, and fill its stride;
//! - a state starts from splats, and is as wide as what it takes in;
//! - the [`steps`] are in order.

mod steps;

use hotstub_ir::{BinaryOp, UnaryOp, Violation};

use crate::{Lane, LaneOp, LaneProgram, LaneStore, Order, Placement, State, Summand, Table};

type Verdict = Result<(), Violation>;

fn require(holds: bool, subject: impl FnOnce() -> String, problem: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(Violation { subject: subject(), problem }) }
}

/// What a value has a lane for.
#[derive(Clone, Copy, PartialEq)]
enum Domain {
    Any,
    Iterations,
    Entries(Table),
}

struct Verifier<'a> {
    program: &'a LaneProgram,
    domains: Vec<Domain>,
}

pub fn verify(program: &LaneProgram) -> Verdict {
    let mut verifier = Verifier { program, domains: Vec::new() };
    for lane in program.lanes() {
        let (name, domain) = (|| program.name(lane), verifier.domain(program.op(lane)));
        require(domain.is_some(), name, "mixes iterations and entries")?;
        verifier.domains.extend(domain);
        require(verifier.is_well_formed(lane), name, "is ill-formed")?;
    }
    let is_root = |lane: Lane| !matches!(verifier.domains[lane.index()], Domain::Entries(_));
    let exits = program.exit.is_none_or(|exit| is_root(exit) && program.op(exit).is_mask());
    require(exits, || "the exit".to_owned(), "is not a mask")?;
    for store in &program.stores {
        require(store.roots().all(is_root) && verifier.can_store(store), || "a store".to_owned(), "is ill-formed")?;
    }
    let mut states = program.states.iter().enumerate();
    states.try_for_each(|(number, state)| {
        require(verifier.can_carry(state), || format!("state{number}"), "is ill-formed")
    })?;
    steps::verify(program)?;
    program.sweeps.iter().try_for_each(verify)
}

impl Verifier<'_> {
    fn domain(&self, op: LaneOp) -> Option<Domain> {
        let common = |own: Domain, operands: Vec<Lane>| {
            operands.into_iter().try_fold(own, |known, operand| match (known, self.domains[operand.index()]) {
                (Domain::Any, domain) | (domain, Domain::Any) => Some(domain),
                (known, domain) => (known == domain).then_some(domain),
            })
        };
        match op {
            LaneOp::Entries(table) => Some(Domain::Entries(table)),
            LaneOp::LookUp { table, contents, index } | LaneOp::TestTable { table, outcomes: contents, index } => {
                common(Domain::Entries(table), vec![contents]).and(common(Domain::Iterations, vec![index]))
            }
            LaneOp::Expand { when, .. } => common(Domain::Iterations, vec![when]),
            _ if op.operands().is_empty() && !op.is_shared() => Some(Domain::Iterations),
            _ => common(Domain::Any, op.operands()),
        }
    }

    fn is_number(&self, lane: Lane, bits: u32) -> bool {
        !self.program.op(lane).is_mask() && self.program.bits(lane) == bits
    }

    fn is_mask(&self, lane: Lane, bits: u32) -> bool {
        self.program.op(lane).is_mask() && self.program.bits(lane) == bits
    }

    /// The width of an export, if there is one.
    fn export_bits(&self, export: usize) -> Option<u32> {
        Some(self.program.graph.ty(*self.program.regions.head.as_ref()?.exports.get(export)?).bits())
    }

    fn is_well_formed(&self, lane: Lane) -> bool {
        use LaneOp::*;
        let (program, op, bits) = (self.program, self.program.op(lane), self.program.bits(lane));
        let takes_numbers = op.operands().into_iter().all(|operand| self.is_number(operand, bits));
        let starts_at = |state: &State| state.firsts().first().map(|&first| program.bits(first));
        let holds = match op {
            Splat(_) | Uniform(_) | Iteration | MaskVariable(_) => true,
            Variable(node) => program.graph.ty(node).bits() == bits,
            Exported(export) => self.export_bits(export) == Some(bits),
            Rows { export, stream } => self.export_bits(export) == Some(64) && stream.elem.ty().bits() == bits,
            Stream(stream) => stream.elem.bits() == bits,
            Entries(table) => table.elem.bits() == bits,
            LookUp { contents, index, .. } => {
                self.is_number(contents, bits)
                    && (self.is_number(index, bits) || bits == 16 && self.is_number(index, 8))
            }
            TestTable { outcomes, index, .. } => bits == 8 && self.is_mask(outcomes, 8) && self.is_number(index, 8),
            Gather { last, index, elem, .. } => {
                let takes_ints = self.is_number(last, 32) && self.is_number(index, 32);
                takes_ints && elem.ty().bits() == bits
            }
            Expand { stream, when } => stream.elem.ty().bits() == bits && self.is_mask(when, bits),
            Tabulated(table, _) => table < program.tabulations.len() && takes_numbers && bits == 8,
            Bit { .. } => bits == 8,
            Before(state) => program.states.get(state).is_some_and(|state| {
                let is_keyed = matches!(state, State::Pick(pick) if pick.key.is_some());
                (is_keyed || matches!(state, State::Scan { .. } | State::Previous { .. }))
                    && starts_at(state) == Some(bits)
            }),
            After(state) => program
                .states
                .get(state)
                .is_some_and(|it| matches!(it, State::Scan { .. }) && starts_at(it) == Some(bits)),
            Extend { from, .. } => !program.op(from).is_mask() && program.bits(from) < bits,
            Truncate { from, .. } => self.is_number(from, 2 * bits),
            Convert { from, types: [source, target] } => self.is_number(from, source.bits()) && target.bits() == bits,
            Unary(_, Order::Float, _) | Binary(_, Order::Float, ..) | Compare(_, Order::Float, ..) | Fma(..) => {
                takes_numbers && bits >= 32
            }
            Math(function, ..) => takes_numbers && bits == 64 && op.operands().len() == function.arity(),
            Unary(UnaryOp::LeadingZeros | UnaryOp::ReverseBytes, ..) => takes_numbers && bits >= 32,
            Binary(BinaryOp::Div | BinaryOp::Rem, ..) => takes_numbers && bits == 64,
            Binary(BinaryOp::Mul, ..) => takes_numbers && bits >= 16,
            Binary(BinaryOp::MulHigh, ..) | WeightedBytes(..) => takes_numbers && bits == 32,
            Binary(op, ..) => takes_numbers && (bits >= 32 || !op.is_shift()),
            NarrowProduct(range, ..) => takes_numbers && bits >= 32 && range.lane_bits() <= bits / 2,
            Saturating(..) => takes_numbers && bits <= 16,
            Byte(_, byte) => takes_numbers && 8 * byte < bits,
            Unary(..) | Shift(..) | Rotate(..) | Compare(..) => takes_numbers,
            Select(mask, x, y) => self.is_mask(mask, bits) && self.is_number(x, bits) && self.is_number(y, bits),
            Keep(mask, x) => self.is_mask(mask, bits) && self.is_number(x, bits),
            Not(_) | Logic(..) => op.operands().into_iter().all(|operand| self.is_mask(operand, bits)),
            Resize(from) => self.is_mask(from, 2 * bits) || program.op(from).is_mask() && program.bits(from) < bits,
        };
        holds && matches!(bits, 8 | 16 | 32 | 64)
    }

    fn can_store(&self, LaneStore { stream, values, when, placement }: &LaneStore) -> bool {
        let filled = self.program.copies * values.len() as u32 * stream.elem.size();
        filled == stream.stride.unsigned_abs()
            && values.iter().all(|&value| self.is_number(value, stream.elem.bits()))
            && when.map_or(*placement == Placement::InStep, |when| self.is_mask(when, stream.elem.bits()))
    }

    fn can_carry(&self, state: &State) -> bool {
        let program = self.program;
        let takes = |first: Lane, values: Lane| {
            matches!(program.op(first), LaneOp::Splat(_)) && self.is_number(values, program.bits(first))
        };
        match state {
            State::Reduce { combiner, terms, shortcuts, .. } => {
                let can_add = |summand: Summand| {
                    let operands = summand.operands();
                    let bits = match summand {
                        Summand::Distance(..) | Summand::TimesIteration(_) => 8,
                        Summand::Product(..) => 16,
                        _ => program.bits(operands[0]),
                    };
                    combiner.op == BinaryOp::Add && operands.into_iter().all(|operand| self.is_number(operand, bits))
                };
                self.is_number(*terms, combiner.bits) && shortcuts.iter().all(|addends| can_add(addends.summand))
            }
            &State::Scan { first, combiner, terms } => takes(first, terms) && combiner.bits == program.bits(first),
            &State::Polynomial { first, terms: values, .. } | &State::Previous { first, values } => {
                takes(first, values)
            }
            &State::Serial { variable, first, next } => {
                [first, next].iter().all(|&it| program.graph.ty(it) == program.graph.ty(variable))
            }
            State::Pick(pick) => {
                let bits = pick.payloads.first().map_or(0, |&(first, _)| program.bits(first));
                pick.payloads.iter().all(|&(first, values)| takes(first, values))
                    && pick.when.is_none_or(|when| program.op(when).is_mask())
                    && pick.candidates.map_or(pick.key.is_some(), |candidates| self.is_mask(candidates, bits))
            }
        }
    }
}
