//! Lanes of numbers.

use hotstub_ir::{BinaryOp, Graph, Node, Op, Rejection, Rule, Stamp, Ty, UnaryOp};
use iced_x86::Mnemonic;

use super::Lanes;
use super::width::is_signed;
use crate::machine::Reg;
use crate::simd::{Shape, lane_bytes};

/// `x op y` clamped to the range of its operands' lanes, which is one instruction.
///
/// Exact if both operands fit those lanes, so that Java's sum is the true one, and if the limits cut the sum's range
/// where the lanes' limits would. The order of the clamps does not matter while no lower limit exceeds an upper one.
pub struct Saturating {
    pub x: Node,
    pub y: Node,
    pub bits: u32,
    mnemonic: Mnemonic,
}

pub fn saturating(graph: &Graph, node: Node) -> Option<Saturating> {
    use Mnemonic::{Vpaddsb, Vpaddsw, Vpaddusb, Vpaddusw, Vpsubsb, Vpsubsw, Vpsubusb, Vpsubusw};
    let (mut inner, mut limits) = (node, Stamp::full(graph.ty(node)));
    while let Op::Binary(op @ (BinaryOp::Min | BinaryOp::Max), x, limit) = graph.op(inner) {
        let limit = graph.as_constant(limit).filter(|_| graph.ty(x).is_integer())?;
        limits = if op == BinaryOp::Min {
            Stamp::new(limits.low, limits.high.min(limit))
        } else {
            Stamp::new(limits.low.max(limit), limits.high)
        };
        inner = x;
    }
    let Op::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), x, y) = graph.op(inner) else { return None };
    let exact = Some(graph.stamp(inner)).filter(|_| inner != node)?;
    let forms = [
        (Stamp::signed(8), [Vpaddsb, Vpsubsb]),
        (Stamp::unsigned(8), [Vpaddusb, Vpsubusb]),
        (Stamp::signed(16), [Vpaddsw, Vpsubsw]),
        (Stamp::unsigned(16), [Vpaddusw, Vpsubusw]),
    ];
    let clamped = |range: Stamp| (exact.low.max(range.low), exact.high.min(range.high));
    let (range, mnemonics) = forms.into_iter().find(|&(range, _)| {
        limits.low <= limits.high
            && graph.stamp(x).union(graph.stamp(y)).is_within(range)
            && clamped(range) == clamped(limits)
    })?;
    Some(Saturating { x, y, bits: range.lane_bits(), mnemonic: mnemonics[usize::from(op == BinaryOp::Sub)] })
}

impl Lanes<'_> {
    /// The low `bits` of the node in one part of the block. An integer may be asked for wider than its type.
    pub(super) fn value(&mut self, node: Node, bits: u32, part: u32) -> Reg {
        let shape = self.shape(bits);
        if !self.graph.varies(node) {
            return self.broadcast(node, bits).view(shape.register_bytes());
        }
        if let Some(&known) = self.block.emitted.values.get(&(node, bits, part)) {
            return known;
        }
        let source = self.graph.low_bits_source(node, bits);
        if source != node {
            return self.value(source, bits, part);
        }
        let home = match (self.block.table, self.graph.op(node)) {
            (Some(_), Op::Load(address)) => address.elem.bits(),
            _ => self.widths.home(self.graph, node, bits),
        };
        let reg = match home.cmp(&bits) {
            std::cmp::Ordering::Equal => self.compute(node, shape, part),
            std::cmp::Ordering::Less => {
                let narrow = self.span(node, Shape { bits: home, ..shape }, part);
                self.simd.extend(narrow, home, shape, self.graph.stamp(node).low < 0)
            }
            std::cmp::Ordering::Greater => {
                let (low, high) = self.halves(shape, part, |lanes, part| lanes.value(node, 2 * bits, part));
                self.simd.truncate(low, high, 2 * bits, self.graph.stamp(node))
            }
        };
        let reg = reg.view(shape.register_bytes());
        self.block.emitted.values.insert((node, bits, part), reg);
        reg
    }

    /// The `position`th run of `shape.count` lanes, which may be fewer than a part has at that width.
    pub(super) fn span(&mut self, node: Node, shape: Shape, position: u32) -> Reg {
        let (first, whole) = (position * shape.count, self.shape(shape.bits).count);
        let source = self.graph.low_bits_source(node, shape.bits);
        let is_alone = whole > shape.count && !self.shared_loads.contains(&source);
        if let Some(loaded) = is_alone.then(|| self.contiguous_span(source, shape, first)).flatten() {
            return loaded;
        }
        let reg = self.value(node, shape.bits, first / whole);
        self.simd.extract(reg, shape, first % whole)
    }

    /// The one or two parts, at twice the width, that cover a part.
    pub(super) fn halves<T>(
        &mut self,
        shape: Shape,
        part: u32,
        mut get: impl FnMut(&mut Self, u32) -> T,
    ) -> (T, Option<T>) {
        if self.shape(2 * shape.bits).count == shape.count {
            (get(self, part), None)
        } else {
            (get(self, 2 * part), Some(get(self, 2 * part + 1)))
        }
    }

    fn compute(&mut self, node: Node, shape: Shape, part: u32) -> Reg {
        let (graph, bits) = (self.graph, shape.bits);
        if bits < graph.ty(node).bits() && !matches!(graph.op(node), Op::Load(_)) {
            self.rules.insert(Rule::NarrowLanes);
        }
        if let Some(running) = self.running_value(node, part) {
            return running;
        }
        if let Some(fields) = self.shuffled_fields(node, bits, part) {
            return fields;
        }
        if let Some(saturated) = saturating(graph, node).filter(|saturated| saturated.bits == bits) {
            let (x, y) = (self.value(saturated.x, bits, part), self.value(saturated.y, bits, part));
            self.rules.insert(Rule::SaturatingArithmetic);
            return self.simd.op2(saturated.mnemonic, x, y);
        }
        match graph.op(node) {
            Op::Iteration => self.iteration_numbers(shape, part),
            Op::Load(address) => self.load(node, address, shape, part),
            Op::Unary(op, x) => self.unary(op, x, graph.ty(node), shape, part),
            Op::Binary(op, x, y) => self.binary(op, x, y, bits, part),
            Op::Select(condition, x, y) => self.select(condition, x, y, bits, part),
            Op::Fma(x, y, z) => {
                let [x, y, z] = [x, y, z].map(|operand| self.value(operand, bits, part));
                self.simd.fma(bits, x, y, z)
            }
            op => unreachable!("{op:?} does not vary, or is a condition"),
        }
    }

    fn iteration_numbers(&mut self, shape: Shape, part: u32) -> Reg {
        let first = self.block.emitted.iterations.get(&shape.bits).copied();
        let first = first.unwrap_or_else(|| self.simd.broadcast(shape.bits, self.block.iteration));
        self.block.emitted.iterations.insert(shape.bits, first);
        let lanes = part * shape.count..(part + 1) * shape.count;
        let steps = lane_bytes(shape.bits, lanes.map(|lane| self.step_of(lane)));
        let steps = self.simd.constant(steps, shape.register_bytes());
        self.simd.add(shape.bits, first.view(shape.register_bytes()), steps)
    }

    fn unary(&mut self, op: UnaryOp, operand: Node, to: Ty, shape: Shape, part: u32) -> Reg {
        let (from, bits) = (self.graph.ty(operand), shape.bits);
        if matches!(op, UnaryOp::Convert | UnaryOp::Truncate) && (from.is_float() || to.is_float()) {
            return self.convert(operand, to, shape, part);
        }
        let x = self.value(operand, bits, part);
        match op {
            UnaryOp::Convert | UnaryOp::Reinterpret => x,
            _ if from.is_float() => self.simd.float_unary(op, bits, x),
            _ => self.simd.integer_unary(op, bits, x),
        }
    }

    /// A `long` whose stamp fits an `int` converts as that `int`: the value is the same, and so is its rounding.
    fn convert(&mut self, operand: Node, to: Ty, shape: Shape, part: u32) -> Reg {
        let from = match self.graph.ty(operand) {
            Ty::I64 if self.graph.stamp(operand).is_within(Stamp::signed(32)) => {
                self.rules.insert(Rule::LongConvertedAsInt);
                Ty::I32
            }
            ty => ty,
        };
        let convert = |lanes: &mut Self, position: u32, count: u32| {
            let x = lanes.span(operand, Shape { bits: from.bits(), count }, position);
            lanes.simd.convert(from, to, count, x).unwrap_or_else(|| {
                let what = "casts between `long` and floating point without AVX-512".to_owned();
                lanes.failure = Some(Rejection::NoVectorForm { what });
                x
            })
        };
        if from.bits() <= to.bits() {
            return convert(self, part, shape.count);
        }
        let count = self.shape(from.bits()).count;
        match self.halves(shape, part, |lanes, part| convert(lanes, part, count)) {
            (low, Some(high)) => self.simd.concatenate(low, high, shape.used_bytes() / 2),
            (low, None) => low,
        }
    }

    fn binary(&mut self, op: BinaryOp, x: Node, y: Node, bits: u32, part: u32) -> Reg {
        let graph = self.graph;
        if let Some(count) = graph.as_constant(y).filter(|_| op.is_shift()) {
            let x = self.value(x, bits, part);
            return self.simd.shift(op, bits, x, count as u32);
        }
        // A load can be folded only into the last operand, but `MulHigh` wants its invariant there.
        let invariant_first = op != BinaryOp::MulHigh;
        let swaps = op.is_commutative()
            && graph.ty(x).is_integer()
            && graph.varies(x) == invariant_first
            && graph.varies(x) != graph.varies(y);
        let (x, y) = if swaps { (y, x) } else { (x, y) };
        let (left, right) = (self.value(x, bits, part), self.value(y, bits, part));
        let range = graph.stamp(x).union(graph.stamp(y));
        // These read only the low half of each lane, so the stamps must show that it holds the whole operand.
        // `vpmaddwd` also adds the product of the upper halves, which is zero only if nothing is negative.
        match op {
            _ if graph.ty(x).is_float() => self.simd.float_op(op, bits, left, right),
            BinaryOp::Mul if bits == 64 && range.is_within(Stamp::signed(32)) => {
                self.rules.insert(Rule::SignedHalfMultiply);
                self.simd.op2(Mnemonic::Vpmuldq, left, right)
            }
            BinaryOp::Mul if bits == 64 && range.is_within(Stamp::unsigned(32)) => {
                self.rules.insert(Rule::UnsignedHalfMultiply);
                self.simd.op2(Mnemonic::Vpmuludq, left, right)
            }
            BinaryOp::Mul if bits == 32 && range.is_within(Stamp::unsigned(15)) => {
                self.rules.insert(Rule::ShortMultiply);
                self.simd.op2(Mnemonic::Vpmaddwd, left, right)
            }
            _ => self.simd.integer_op(op, bits, is_signed(range, bits), left, right),
        }
    }

    /// An arm whose bits are all zero needs only a mask. That leaves out `-0.0`.
    fn select(&mut self, condition: Node, x: Node, y: Node, bits: u32, part: u32) -> Reg {
        let mask = self.mask(condition, bits, part);
        for (mask, kept, other) in [(mask, x, y), (!mask, y, x)] {
            if self.graph.as_constant(other) == Some(0) {
                self.rules.insert(Rule::SelectAsMask);
                let kept = self.value(kept, bits, part);
                return self.simd.keep(bits, mask, kept);
            }
        }
        let (x, y) = (self.value(x, bits, part), self.value(y, bits, part));
        self.simd.select(bits, mask, x, y)
    }
}
