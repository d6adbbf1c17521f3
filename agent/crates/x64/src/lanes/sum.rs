//! Adds up a block's terms in the narrowest lanes that cannot overflow, and widens as late as possible.

use hotstub_ir::{BinaryOp, Node, Op, Stamp, Ty, UnaryOp};
use iced_x86::Mnemonic::{Vpmaddubsw, Vpmaddwd, Vpmuldq, Vpsadbw};

use super::Lanes;
use crate::machine::Reg;
use crate::simd::Shape;

/// Registers whose lanes, all of them together, add up to the wanted sum.
struct Addends {
    regs: Vec<Reg>,
    bits: u32,
    /// Of each lane.
    range: Stamp,
}

fn scaled(range: Stamp, factor: i64) -> Stamp {
    Stamp::new(range.low.saturating_mul(factor), range.high.saturating_mul(factor))
}

impl Lanes<'_> {
    /// A register whose lanes, as wide as the term's type, add up to the term's sum over the block.
    pub(super) fn block_sum(&mut self, term: Node) -> (Reg, Shape) {
        let bits = self.graph.ty(term).bits();
        let Some(mut addends) = self.addends(term) else {
            let parts = self.active_parts(term, bits, 0);
            return (self.tree(&parts, &mut |simd, x, y| simd.add(bits, x, y)), self.shape(bits));
        };
        while addends.bits < bits {
            while addends.regs.len() > 1 && scaled(addends.range, 2).lane_bits() <= addends.bits {
                addends.regs =
                    addends.regs.chunks(2).map(|pair| self.simd.add(addends.bits, pair[0], pair[1])).collect();
                addends.range = scaled(addends.range, 2);
            }
            addends = self.widen(addends);
        }

        let sum = self.tree(&addends.regs, &mut |simd, x, y| simd.add(bits, x, y));
        (sum, Shape { bits, count: 8 * sum.bytes / bits })
    }

    /// `None` if they would not fill their registers.
    fn addends(&mut self, term: Node) -> Option<Addends> {
        let graph = self.graph;
        let node = match graph.op(term) {
            Op::Unary(UnaryOp::Convert, x) if graph.ty(x).is_integer() && graph.stamp(x) == graph.stamp(term) => x,
            _ => term,
        };
        let range = graph.stamp(node);
        let fits = |x: Node, lanes: Stamp| graph.stamp(x).is_within(lanes) && self.widths.floor(x) <= lanes.lane_bits();
        let paired = match graph.op(node) {
            Op::Unary(UnaryOp::Abs, difference) => match graph.op(difference) {
                Op::Binary(BinaryOp::Sub, x, y) if fits(x, Stamp::unsigned(8)) && fits(y, Stamp::unsigned(8)) => {
                    Some((Vpsadbw, x, y, 8, 64))
                }
                _ => None,
            },
            Op::Binary(BinaryOp::Mul, x, y) if fits(x, Stamp::signed(16)) && fits(y, Stamp::signed(16)) => {
                let cannot_overflow = graph.ty(term) == Ty::I32 || scaled(range, 2).is_within(Stamp::signed(32));
                cannot_overflow.then_some((Vpmaddwd, x, y, 16, 32))
            }
            _ => None,
        };
        if let Some((mnemonic, x, y, from, to)) = paired.filter(|paired| self.shape(paired.3).is_full()) {
            let regs = self.parts(from).map(|part| {
                let (x, y) = (self.value(x, from, part), self.value(y, from, part));
                let (x, y) = (self.only_active(x, from, part, 0), self.only_active(y, from, part, 0));
                self.simd.op2(mnemonic, x, y)
            });
            return Some(Addends { regs: regs.collect(), bits: to, range: scaled(range, (to / from).into()) });
        }
        let bits = graph.varies(node).then(|| self.widths.natural(node)).filter(|&bits| self.shape(bits).is_full())?;
        if let (Op::Unary(UnaryOp::BitCount, x), false) = (graph.op(node), self.simd.is_wide()) {
            let regs = self.all_parts(x, bits).into_iter().map(|x| self.simd.bit_count(8, x)).collect();
            return Some(Addends { regs, bits: 8, range: Stamp::new(0, 8) });
        }
        // Lanes of 64 bits under an `int` sum must have clear upper halves.
        (bits <= graph.ty(term).bits() || range.low >= 0).then(|| Addends {
            regs: self.active_parts(node, bits, 0),
            bits,
            range,
        })
    }

    /// Adds neighbouring lanes into wider ones.
    fn widen(&mut self, Addends { regs, bits, range }: Addends) -> Addends {
        let to = if bits == 8 && range.low >= 0 { 64 } else { 2 * bits };
        let regs = regs.into_iter().map(|x| {
            let simd = &mut self.simd;
            match (bits, range.is_within(Stamp::signed(bits))) {
                (8, _) => {
                    let (mnemonic, constant) = if range.low >= 0 { (Vpsadbw, 0) } else { (Vpmaddubsw, 1) };
                    let constant = simd.splat(8, constant, x.bytes);
                    simd.op2(mnemonic, constant, x)
                }
                (16, true) => {
                    let ones = simd.splat(16, 1, x.bytes);
                    simd.op2(Vpmaddwd, ones, x)
                }
                _ if range.low >= 0 => {
                    let (even, odd) =
                        (simd.and_with(to, x, Stamp::unsigned(bits).high), simd.shift(BinaryOp::Ushr, to, x, bits));
                    simd.add(to, even, odd)
                }
                _ => {
                    let one = simd.splat(64, 1, x.bytes);
                    let odd = simd.shift(if simd.is_wide() { BinaryOp::Shr } else { BinaryOp::Ushr }, 64, x, 32);
                    let (even, odd) =
                        (simd.op2(Vpmuldq, one, x), if simd.is_wide() { odd } else { simd.op2(Vpmuldq, one, odd) });
                    simd.add(64, even, odd)
                }
            }
        });
        Addends { regs: regs.collect(), bits: to, range: scaled(range, (to / bits).into()) }
    }
}
