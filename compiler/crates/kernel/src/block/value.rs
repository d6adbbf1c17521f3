//! Lanes of numbers.

use hotstub_ir::{BinaryOp, Ty};
use hotstub_lanes::{Lane, LaneOp, Order};

use crate::Reg;
use crate::writer::Writer;
use crate::{Shape, lane_bytes};

impl Writer<'_> {
    pub fn value(&mut self, lane: Lane, part: u32) -> Reg {
        let (bytes, scope) = (self.shape_of(lane).register_bytes(), self.scope_of(lane));
        if self.program.op(lane).is_shared() {
            return self.splat(lane).view(bytes);
        }
        self.in_scope(scope, |it| {
            it.emitted.values.get(&(lane, part)).copied().unwrap_or_else(|| {
                it.findings.rules |= it.program.rules(lane);
                let reg = it.group_member(lane, part).unwrap_or_else(|| it.compute(lane, part)).view(bytes);
                it.emitted.values.insert((lane, part), reg);
                reg
            })
        })
    }

    /// In a whole register.
    pub fn splat(&mut self, splat: Lane) -> Reg {
        let (LaneOp::Splat(node), bits) = (self.program.op(splat), self.program.bits(splat)) else {
            unreachable!("it is a splat")
        };
        if let Some(value) = self.program.graph.as_constant(node) {
            return self.machine.splat(bits, value, self.machine.vector_bytes());
        }
        let scope = self.scope_of(splat);
        self.in_scope(scope, |it| {
            let reg = it.emitted.values.get(&(splat, 0)).copied().unwrap_or_else(|| {
                let value = it.scalar(node);
                let is_narrow = bits == 64 && it.program.graph.ty(node) == Ty::I32;
                let value = if is_narrow { it.machine.widen(value.view(4), true) } else { value };
                it.machine.broadcast(bits, value)
            });
            *it.emitted.values.entry((splat, 0)).or_insert(reg)
        })
    }

    /// The `position`th run of `count` lanes, which may be fewer than a part has.
    pub fn span(&mut self, lane: Lane, count: u32, position: u32) -> Reg {
        let (first, whole) = (position * count, self.shape_of(lane).count);
        let shape = Shape { count, ..self.shape_of(lane) };
        let (is_alone, scope) =
            (whole > count && !self.findings.shared_loads.contains(&(self.sweep, lane)), self.scope_of(lane));
        if let Some(loaded) =
            is_alone.then(|| self.in_scope(scope, |it| it.contiguous_span(lane, shape, first))).flatten()
        {
            return loaded;
        }
        // One operation on elements costs less at the narrower width than taking its result apart does.
        let op = self.program.op(lane);
        let is_leaf = |&it: &Lane| match self.program.op(it) {
            LaneOp::Stream(stream) => stream.is_contiguous(),
            op => op.is_shared(),
        };
        if is_alone && matches!(op, LaneOp::Binary(_, Order::Float, ..)) && op.operands().iter().all(is_leaf) {
            return self.in_scope(scope, |it| {
                let operands = Vec::from_iter(it.ordered_operands(op).into_iter().map(|x| it.span(x, count, position)));
                it.operate(op, shape.bits, &operands)
            });
        } else if op.is_shared() {
            return self.splat(lane).view(shape.register_bytes());
        }
        let reg = self.value(lane, first / whole);
        self.machine.extract(reg, shape, first % whole)
    }

    /// The one or two parts, at twice the width, that cover a part.
    pub fn halves<T>(&mut self, shape: Shape, part: u32, mut get: impl FnMut(&mut Self, u32) -> T) -> (T, Option<T>) {
        if self.shape(2 * shape.bits).count == shape.count {
            (get(self, part), None)
        } else {
            (get(self, 2 * part), Some(get(self, 2 * part + 1)))
        }
    }

    fn compute(&mut self, lane: Lane, part: u32) -> Reg {
        let (op, shape) = (self.program.op(lane), self.shape_of(lane));
        match op {
            LaneOp::Iteration => self.iteration_numbers(shape, part),
            LaneOp::Stream(_) | LaneOp::Entries(_) | LaneOp::Exported(_) => self.load(lane, part),
            LaneOp::Rows { export, stream } => self.read_rows(lane, export, stream, part),
            LaneOp::Gather { pointer, last, index, scale, elem } => {
                self.gather(pointer, [last, index], (scale, elem), part)
            }
            LaneOp::LookUp { table, contents, index } => self.look_up(lane, table, contents, index, part),
            LaneOp::Expand { stream, when } => self.expand(lane, stream, when, part),
            LaneOp::Tabulated(table, index) => {
                let index = self.value(index, part);
                self.machine.tabulated(&self.program.tabulations[table], index)
            }
            LaneOp::Math(function, ..) => self.call_routine(lane, function, part),
            LaneOp::Before(state) => self.before(state, part),
            LaneOp::After(state) => self.scan(state, part).0,
            LaneOp::Extend { from, is_signed } => {
                let narrow = self.span(from, shape.count, part);
                self.machine.extend(narrow, self.program.bits(from), shape, is_signed)
            }
            LaneOp::Truncate { from, range } => {
                let (low, high) = self.halves(shape, part, |it, part| it.value(from, part));
                self.machine.truncate(low, high, 2 * shape.bits, range)
            }
            LaneOp::Convert { from, types } => self.convert(from, types, shape, part),
            LaneOp::Select(mask, x, y) => {
                let (mask, x, y) = (self.mask(mask, part), self.value(x, part), self.value(y, part));
                self.machine.select(shape.bits, mask, x, y)
            }
            LaneOp::Keep(mask, x) => {
                let (mask, x) = (self.mask(mask, part), self.value(x, part));
                self.machine.keep(shape.bits, mask, x)
            }
            _ => {
                let operands = Vec::from_iter(self.ordered_operands(op).into_iter().map(|it| self.value(it, part)));
                self.operate(op, shape.bits, &operands)
            }
        }
    }

    /// A load can be folded only into the last operand, but `MulHigh` wants its invariant there.
    fn ordered_operands(&self, op: LaneOp) -> Vec<Lane> {
        let mut operands = op.operands();
        let is_shared = |&operand: &Lane| self.program.op(operand).is_shared();
        match op {
            // Which NaN comes of two is not specified.
            LaneOp::Binary(BinaryOp::Add | BinaryOp::Mul, Order::Float, ..) => {
                operands.sort_by_key(|&it| matches!(self.program.op(it), LaneOp::Stream(_)))
            }
            LaneOp::Binary(_, Order::Float, ..) => {}
            LaneOp::Binary(BinaryOp::MulHigh, ..) => operands.sort_by_key(is_shared),
            LaneOp::Binary(op, ..) if !op.is_commutative() => {}
            LaneOp::Binary(..) | LaneOp::NarrowProduct(..) => operands.sort_by_key(|operand| !is_shared(operand)),
            _ => {}
        }
        operands
    }

    fn operate(&mut self, op: LaneOp, bits: u32, operands: &[Reg]) -> Reg {
        let (machine, x) = (&mut *self.machine, operands[0]);
        match op {
            LaneOp::Unary(op, order, _) => machine.unary(op, order, bits, x),
            LaneOp::Binary(op @ (BinaryOp::Div | BinaryOp::Rem), Order::Signed | Order::Unsigned, ..) => {
                self.divide(op, [x, operands[1]])
            }
            LaneOp::Binary(op, order, ..) => machine.binary(op, order, bits, x, operands[1]),
            LaneOp::Fma(..) => machine.fma(bits, x, operands[1], operands[2]),
            LaneOp::Rotate(_, count) => machine.rotate(bits, x, count),
            LaneOp::Shift(op, _, count) => machine.shift(op, bits, x, count),
            LaneOp::NarrowProduct(range, ..) => {
                let (product, rule) = machine.narrow_product(range, bits, x, operands[1]);
                self.findings.rules.extend(rule);
                product
            }
            LaneOp::Saturating(op, order, ..) => machine.saturating(op, order, bits, x, operands[1]),
            LaneOp::Byte(_, byte) => machine.spread_bytes(bits, x, &[byte]),
            LaneOp::WeightedBytes(_, fields) => {
                let bytes = machine.spread_bytes(bits, x, &fields.map(|(byte, _)| byte));
                let [low, high] = fields.map(|(_, weight)| i64::from(weight));
                let weights = machine.splat(32, high << 16 | low & 0xffff, bytes.bytes);
                machine.sum_products(16, weights, bytes)
            }
            op => unreachable!("{op:?} is no operator on numbers"),
        }
    }

    fn iteration_numbers(&mut self, shape: Shape, part: u32) -> Reg {
        let first = self.emitted.iterations.get(&shape.bits).copied();
        let first = first.unwrap_or_else(|| self.machine.broadcast(shape.bits, self.block.iteration));
        self.emitted.iterations.insert(shape.bits, first);
        let lanes = part * shape.count..(part + 1) * shape.count;
        let steps = lane_bytes(shape.bits, lanes.map(|lane| self.step_of(lane)));
        let steps = self.machine.constant(steps, shape.register_bytes());
        self.machine.integers(BinaryOp::Add, shape.bits, first.view(shape.register_bytes()), steps)
    }

    fn convert(&mut self, operand: Lane, [from, to]: [Ty; 2], shape: Shape, part: u32) -> Reg {
        let convert = |it: &mut Self, position: u32, count: u32| {
            let x = it.span(operand, count, position);
            it.machine.convert([from, to], count, x)
        };
        if from.bits() <= to.bits() {
            return convert(self, part, shape.count);
        }
        let count = self.shape(from.bits()).count;
        match self.halves(shape, part, |it, part| convert(it, part, count)) {
            (low, Some(high)) => self.machine.concatenate(low, high, shape.used_bytes() / 2),
            (low, None) => low,
        }
    }
}
