//! Instructions that add neighbouring lanes into wider ones.

use hotstub_ir::Stamp;
use hotstub_kernel::code::{Arg, Fill};
use hotstub_kernel::*;
use hotstub_lanes::Order;

use super::{Simd, VECTOR_BYTES};

impl Sums for Simd {
    fn byte_sum_bits(&self) -> u32 {
        32
    }

    fn sum_bytes(&mut self, x: Reg) -> Reg {
        if self.has_dot_products() {
            let ones = self.splat(8, 1, x.bytes);
            return self.dot_products(Order::Unsigned, x, ones);
        }
        let shorts = self.sum_pairs(8, Stamp::unsigned(8), x);
        self.sum_pairs(16, Stamp::unsigned(16), shorts)
    }

    fn sum_distances(&mut self, x: Reg, y: Reg) -> Reg {
        let distances = self.op2(arranged!(uabd B16 B16 B16), x, y);
        self.sum_bytes(distances)
    }

    fn sum_products(&mut self, bits: u32, x: Reg, y: Reg) -> Reg {
        let [low, high] = match bits {
            8 => [0, 8].map(|offset| {
                let (x, y) = (self.extend_from(x, offset, [8, 16], false), self.extend_from(y, offset, [8, 16], true));
                self.op2(arranged!(mul H8 H8 H8), x, y)
            }),
            _ => [arranged!(smull S4 H4 H4), arranged!(smull2 S4 H8 H8)].map(|opcode| self.op2(opcode, x, y)),
        };
        self.op2(of_width!(2 * bits, addp 2, H8 S4), low, high)
    }

    fn sum_pairs(&mut self, bits: u32, range: Stamp, x: Reg) -> Reg {
        let (opcode, twin) = match (bits, range.low < 0) {
            (8, false) => (arranged!(uaddlp H8 B16), arranged!(uadalp H8 B16)),
            (8, true) => (arranged!(saddlp H8 B16), arranged!(sadalp H8 B16)),
            (16, false) => (arranged!(uaddlp S4 H8), arranged!(uadalp S4 H8)),
            (16, true) => (arranged!(saddlp S4 H8), arranged!(sadalp S4 H8)),
            (_, false) => (arranged!(uaddlp D2 S4), arranged!(uadalp D2 S4)),
            (_, true) => (arranged!(saddlp D2 S4), arranged!(sadalp D2 S4)),
        };
        self.op1(opcode.with_twin(2 * bits, twin), x)
    }

    fn has_dot_products(&self) -> bool {
        self.isa() == Isa::NeonDot
    }

    /// The instruction always adds to its first operand, so it is its own twin.
    fn dot_products(&mut self, order: Order, x: Reg, y: Reg) -> Reg {
        let opcode = if order == Order::Signed { arranged!(sdot S4 B16 B16) } else { arranged!(udot S4 B16 B16) };
        let sums = self.code.register(Class::Vector, VECTOR_BYTES);
        self.code.effect(opcode.with_twin(32, opcode), &[Arg::Fresh(sums, Fill::Zeros), x.into(), y.into()]);
        sums
    }
}
