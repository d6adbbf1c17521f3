//! Instructions that add neighbouring lanes into wider ones.

use hotstub_ir::{BinaryOp, Stamp};
use hotstub_kernel::*;
use iced_x86::Mnemonic::*;

use super::Simd;

impl Sums for Simd {
    fn byte_sum_bits(&self) -> u32 {
        64
    }

    fn sum_bytes(&mut self, x: Reg) -> Reg {
        let zero = self.splat(8, 0, x.bytes);
        self.sum_distances(zero, x)
    }

    fn sum_distances(&mut self, x: Reg, y: Reg) -> Reg {
        self.op2(Vpsadbw, x, y)
    }

    fn sum_products(&mut self, bits: u32, x: Reg, y: Reg) -> Reg {
        self.op2(if bits == 8 { Vpmaddubsw } else { Vpmaddwd }, x, y)
    }

    fn sum_pairs(&mut self, bits: u32, range: Stamp, x: Reg) -> Reg {
        let to = 2 * bits;
        if bits < 32 && range.is_within(Stamp::signed(bits)) {
            let ones = self.splat(bits, 1, x.bytes);
            return self.sum_products(bits, ones, x);
        }
        let (even, odd) = if range.low >= 0 {
            (self.and_with(to, x, Stamp::unsigned(bits).high), self.shift(BinaryOp::Ushr, to, x, bits))
        } else {
            let one = self.splat(64, 1, x.bytes);
            let odd = self.shift(self.by_isa(BinaryOp::Ushr, BinaryOp::Shr), 64, x, 32);
            (self.op2(Vpmuldq, one, x), if self.is_wide() { odd } else { self.op2(Vpmuldq, one, odd) })
        };
        self.add(to, even, odd)
    }
}
