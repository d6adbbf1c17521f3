//! The values that an index takes, and the checks that keep them within a limit.
//!
//! An index is split into what differs between lanes, what moves with inner loops, and the rest. The parts are added as
//! `long`s. That sum is congruent to Java's index, and so equal to it once it has been checked to be in bounds. Each part
//! is a line, so its ends bound it. A loop without a pass gives ends that mean nothing, but then it makes no access.

use hotstub_ir::BinaryOp::{Add, Max, Min, Mul, Sub};
use hotstub_ir::{Condition, GuardKind, Node, Op, Rewriter, Rule, Statement, Ty, UnaryOp};

use super::{Planned, Planner};
use crate::affine::Affine;
use crate::inner::counting::between;
use crate::needs::Needs;
use crate::polynomial::Polynomial;

/// In elements.
const LARGEST_OFFSET: i64 = 1 << 20;
/// What one loop adds to an index is cut to this. That is out of any bounds, and leaves room to add more.
const FAR: i64 = 1 << 40;

#[derive(Clone)]
pub struct Reach {
    /// The `int` index in the first pass of each of `moves`.
    pub rest: Node,
    pub affine: Option<Affine>,
    /// The position of an inner loop and what it adds in each pass, outermost first. These and the next two are `long`s.
    pub moves: Vec<(Node, Node)>,
    /// The least and the most that those loops add.
    pub below: Node,
    pub above: Node,
}

/// An index that has been checked: the lanes' part, plus `offset`, plus each of `terms` times its factor. All are `long`s.
pub struct Index {
    pub across: Across,
    pub terms: Vec<(Node, Node)>,
    pub offset: i64,
}

#[derive(Clone, Copy)]
pub enum Across {
    /// So much for each iteration.
    Stride(Node),
    /// The head computes it.
    Each(Node),
}

/// Who uses an index.
#[derive(Clone, Copy, PartialEq)]
pub enum Reader {
    Scalar,
    /// Lanes whose elements are neighbours at a stride of so much, or of its negative.
    Lanes(i64),
    /// Lanes that only test it.
    Test,
}

impl Planner<'_> {
    /// The least and the greatest of 0 and `last * step`.
    fn ends(&mut self, last: Node, step: Node) -> (Node, Node) {
        let (near, far) = (self.graph.long(0), self.graph.binary(Mul, last, step));
        match self.graph.as_constant(step) {
            Some(0..) => (near, far),
            Some(_) => (far, near),
            None => (self.graph.binary(Min, near, far), self.graph.binary(Max, near, far)),
        }
    }

    /// Over as many of `loops` as it can, from the innermost outwards.
    pub(super) fn reach(&mut self, index: Node, limit: Node, loops: &[usize]) -> Reach {
        let zero = self.graph.long(0);
        let mut reach = Reach { rest: index, affine: None, moves: Vec::new(), below: zero, above: zero };
        for &number in loops.iter().rev() {
            let (inner, inside) = (&self.body.loops[number], Needs::inside(number));
            if self.needs_of([limit, reach.below, reach.above]).has(inside) {
                break;
            } else if !self.needs(reach.rest).has(inside) {
                continue;
            }
            let line = Polynomial::of(self.graph, reach.rest).line(inner.counter, |it| self.needs(it).has(inside));
            let Some((trips, (start, step))) = inner.trips.zip(line) else { break };
            if self.needs_of(step.factors()).has(Needs::LANE) && !self.needs(inner.counter).has(Needs::ORDER) {
                break;
            }
            self.graph.record(Rule::CheckedAtCorners);
            let (step, count) = (step.long(self.graph), self.graph.convert(Ty::I64, trips));
            if !reach.moves.is_empty() {
                reach.below = self.graph.binary_with(Max, reach.below, -FAR);
                reach.above = self.graph.binary_with(Min, reach.above, FAR);
            }
            let last = self.graph.binary_with(Sub, count, 1);
            let (down, up) = self.ends(last, step);
            (reach.below, reach.above) =
                (self.graph.binary(Add, reach.below, down), self.graph.binary(Add, reach.above, up));
            reach.moves.insert(0, (self.graph.convert(Ty::I64, inner.counter), step));
            reach.rest = start.node(self.graph);
        }
        reach.affine = Affine::of(self.graph, reach.rest);
        reach
    }

    /// By how much a value grows from one outer iteration to the next, as a `long`.
    pub(super) fn stride(&mut self, value: &Polynomial) -> Option<Node> {
        let (_, stride) = value.line(self.frame.iteration, |factor| self.needs(factor).has(Needs::LANE))?;
        Some(stride.long(self.graph))
    }

    /// Keeps `0 <= index < limit` on all paths, by checks on entry where those will do. `None` if the index is no sum of a
    /// lane's part and a shared one.
    pub(super) fn keep_inside(&mut self, reach: &Reach, limit: Node, reader: Reader) -> Planned<Option<Index>> {
        let (zero, one, mut room) = (self.graph.long(0), self.graph.long(1), self.graph.convert(Ty::I64, limit));
        let index =
            |across, base, offset| Some(Index { across, terms: [&[(base, one)][..], &reach.moves].concat(), offset });
        let is_fixed = [limit, reach.below, reach.above].iter().all(|&it| !self.graph.varies(it));
        if let Some(affine) = reach.affine.as_ref().filter(|_| is_fixed) {
            let start = affine.start(self.graph, &mut self.checks);
            let [low, high] = [reach.below, reach.above].map(|it| self.graph.binary(Add, start, it));
            let distance = self.graph.binary(Sub, room, high);
            let room = self.graph.binary_with(Sub, distance, 1);
            self.checks.keep_room(self.graph, low, -affine.stride);
            self.checks.keep_room(self.graph, room, affine.stride);
            return Ok(index(Across::Stride(self.graph.long(affine.stride)), affine.base, affine.offset));
        }
        if reader == Reader::Scalar && reach.moves.is_empty() {
            let is_outside = self.is_outside(reach.rest, limit);
            self.check(is_outside, GuardKind::Safety)?;
            return Ok(index(Across::Stride(zero), self.graph.convert(Ty::I64, reach.rest), 0));
        }
        let is_own = |it: &Self, node| reader != Reader::Scalar && it.needs(node).has(Needs::LANE);
        let (own, shared) = Polynomial::of(self.graph, reach.rest).partition(|factor| is_own(self, factor));
        let stride = self.stride(&own).filter(|_| !is_own(self, limit)).filter(|&stride| match reader {
            Reader::Lanes(step) => self.graph.as_constant(stride).is_some_and(|it| it.abs() == step),
            // A head's spare lanes would count as well.
            _ => own.is_zero() || !self.setting.has_head,
        });
        let is_early =
            self.needs_of(own.factors()).is_early() && (self.needs(limit).is_early() || !is_own(self, limit));
        let (across, lowest, highest) = match stride {
            Some(stride) => {
                let (first, last) = (
                    self.graph.binary(Mul, self.frame.start, stride),
                    self.graph.binary_with(Sub, self.frame.lanes, 1),
                );
                let (down, up) = self.ends(last, stride);
                (Across::Stride(stride), self.graph.binary(Add, first, down), self.graph.binary(Add, first, up))
            }
            None if is_early && (self.setting.has_head || reader != Reader::Test) => {
                let start = own.long(self.graph);
                let own_room = if is_own(self, limit) { std::mem::replace(&mut room, zero) } else { zero };
                let own_room = self.graph.binary(Sub, own_room, start);
                let own_room = self.least(own_room)?;
                (Across::Each(start), self.least(start)?, self.graph.negate(own_room))
            }
            None => return Ok(None),
        };
        let offset = Some(shared.constant_term()).filter(|it| it.abs() < LARGEST_OFFSET).unwrap_or(0);
        let base = shared.plus(-offset).long(self.graph);
        let first = self.graph.binary_with(Add, base, offset);
        let [low, high] = [(lowest, reach.below), (highest, reach.above)].map(|(in_lanes, in_loops)| {
            let added = self.graph.binary(Add, in_lanes, in_loops);
            self.graph.binary(Add, first, added)
        });
        let (is_negative, is_inside) =
            (self.graph.compare(Condition::Less, low, zero), self.graph.compare(Condition::Less, high, room));
        for condition in [is_negative, self.graph.not(is_inside)] {
            self.check(condition, GuardKind::Safety)?;
        }
        Ok(index(across, base, offset))
    }

    pub(super) fn is_outside(&mut self, index: Node, limit: Node) -> Node {
        let is_inside = self.graph.compare(Condition::Below, index, limit);
        self.graph.not(is_inside)
    }

    /// For a range check of the program's own. Says whether it has been made.
    pub(super) fn keep_below(&mut self, value: Node, limit: Node) -> Planned<bool> {
        if self.graph.ty(value) == Ty::I64 {
            return self.keep_long_below(value, limit);
        }
        let (needs, loops) =
            (self.needs_of([value, limit]), Vec::from_iter(self.open.iter().map(|scope| scope.number)));
        let reach = self.reach(value, limit, &loops);
        let reader = if needs.has(Needs::LANE) && !needs.has(Needs::ORDER) { Reader::Test } else { Reader::Scalar };
        Ok(self.keep_inside(&reach, limit, reader)?.is_some())
    }

    /// Tests the first and the last pass of the innermost loop that moves it. Exact, as it is a line between them: no
    /// `int` in it wraps around, and neither can the `long` with a step that an `int` holds.
    fn keep_long_below(&mut self, value: Node, limit: Node) -> Planned<bool> {
        let Some(scope) = self.depth(self.needs(value)).checked_sub(1) else { return Ok(false) };
        let (inner, inside) = (&self.body.loops[self.open[scope].number], Needs::inside(self.open[scope].number));
        let is_fixed = !self.needs(limit).has(inside) && self.graph.stamp(limit).low >= 0;
        let Some(trips) = inner.trips.filter(|_| is_fixed) else { return Ok(false) };
        for (mut factors, _) in Polynomial::of(self.graph, value).terms() {
            factors.retain(|&factor| self.needs(factor).has(inside));
            let narrow = match Vec::from_iter(factors.into_iter().map(|it| self.graph.op(it)))[..] {
                [] => continue,
                [Op::Unary(UnaryOp::Convert, narrow)] if self.graph.ty(narrow) == Ty::I32 => narrow,
                _ => return Ok(false),
            };
            let line = Polynomial::of(self.graph, narrow).line(inner.counter, |it| self.needs(it).has(inside));
            let most = self.graph.int(i32::MAX);
            if line.is_none() || narrow != inner.counter && !self.keep_below(narrow, most)? {
                return Ok(false);
            }
        }
        self.graph.record(Rule::LongAtCorners);
        let passes = [self.graph.int(0), self.graph.int(1), self.graph.binary_with(Sub, trips, 1)];
        let [first, second, last] =
            passes.map(|pass| Rewriter::replacing([(inner.counter, pass)]).substitute(self.graph, value));
        let step = self.graph.binary(Sub, second, first);
        let step = Polynomial::of(self.graph, step).node(self.graph);
        let ends = [first, last].map(|end| Statement::exit_if(self.is_outside(end, limit)));
        let tests = Vec::from_iter(between(self.graph, step, i32::MIN.into(), i32::MAX.into()).into_iter().chain(ends));
        self.statements(&tests).map(|()| true)
    }
}
