//! Integer arithmetic, with stand-ins for the instructions that a width lacks.

use hotstub_ir::{BinaryOp, Rule, Stamp, UnaryOp};
use hotstub_kernel::*;
use hotstub_lanes::Order;
use iced_x86::Mnemonic::*;

use super::Simd;

impl Integers for Simd {
    fn narrow_product(&mut self, range: Stamp, bits: u32, x: Reg, y: Reg) -> (Reg, Option<Rule>) {
        let (mnemonic, rule) = match bits {
            64 if range.is_within(Stamp::signed(32)) => (Vpmuldq, Rule::SignedHalfMultiply),
            64 => (Vpmuludq, Rule::UnsignedHalfMultiply),
            // It also adds the product of the upper halves, which are zero.
            _ if range.is_within(Stamp::unsigned(15)) => (Vpmaddwd, Rule::ShortMultiply),
            _ => return (self.multiply(bits, x, y), None),
        };
        (self.op2(mnemonic, x, y), Some(rule))
    }

    fn saturating(&mut self, op: BinaryOp, order: Order, bits: u32, x: Reg, y: Reg) -> Reg {
        let forms = match (op, order) {
            (BinaryOp::Add, Order::Signed) => [Vpaddsb, Vpaddsw],
            (BinaryOp::Add, _) => [Vpaddusb, Vpaddusw],
            (_, Order::Signed) => [Vpsubsb, Vpsubsw],
            _ => [Vpsubusb, Vpsubusw],
        };
        self.op2(forms[usize::from(bits == 16)], x, y)
    }

    fn rotate(&mut self, bits: u32, x: Reg, count: u32) -> Reg {
        if self.is_wide() {
            self.op_immediate(if bits == 32 { Vprold } else { Vprolq }, x, count)
        } else if count.is_multiple_of(8) {
            self.rotate_bytes(bits, x, count)
        } else {
            let (high, low) =
                (self.shift(BinaryOp::Shl, bits, x, count), self.shift(BinaryOp::Ushr, bits, x, bits - count));
            self.or(high, low)
        }
    }

    fn shift(&mut self, op: BinaryOp, bits: u32, x: Reg, count: u32) -> Reg {
        let has_arithmetic_form = bits != 8 && (bits != 64 || self.is_wide());
        match op {
            BinaryOp::Shr if has_arithmetic_form => {
                self.op_immediate(by_width(bits, [INVALID, Vpsraw, Vpsrad, Vpsraq]), x, count)
            }
            BinaryOp::Shr => {
                let count = count.min(bits - 1);
                let (shifted, sign) =
                    (self.shift(BinaryOp::Ushr, bits, x, count), self.splat(bits, 1 << (bits - 1 - count), x.bytes));
                self.spread_sign(bits, shifted, sign)
            }
            _ if bits == 8 => {
                let kept = if op == BinaryOp::Shl { 0xff << count.min(8) } else { 0xff >> count.min(8) };
                let shifted = self.shift(op, 16, x, count);
                self.and_with(8, shifted, kept)
            }
            BinaryOp::Shl => self.op_immediate(by_width(bits, [INVALID, Vpsllw, Vpslld, Vpsllq]), x, count),
            _ => self.op_immediate(by_width(bits, [INVALID, Vpsrlw, Vpsrld, Vpsrlq]), x, count),
        }
    }
}

impl Simd {
    pub fn add(&mut self, bits: u32, x: Reg, y: Reg) -> Reg {
        self.op2(by_width(bits, [Vpaddb, Vpaddw, Vpaddd, Vpaddq]), x, y)
    }

    pub fn sub(&mut self, bits: u32, x: Reg, y: Reg) -> Reg {
        self.op2(by_width(bits, [Vpsubb, Vpsubw, Vpsubd, Vpsubq]), x, y)
    }

    pub fn and(&mut self, x: Reg, y: Reg) -> Reg {
        self.op2(self.by_isa(Vpand, Vpandd), x, y)
    }

    pub fn or(&mut self, x: Reg, y: Reg) -> Reg {
        self.op2(self.by_isa(Vpor, Vpord), x, y)
    }

    pub fn xor(&mut self, x: Reg, y: Reg) -> Reg {
        self.op2(self.by_isa(Vpxor, Vpxord), x, y)
    }

    pub fn and_with(&mut self, bits: u32, x: Reg, constant: i64) -> Reg {
        let constant = self.splat(bits, constant, x.bytes);
        self.and(constant, x)
    }

    pub fn xor_with(&mut self, bits: u32, x: Reg, constant: i64) -> Reg {
        let constant = self.splat(bits, constant, x.bytes);
        self.xor(constant, x)
    }

    /// Any operator that needs nothing but its operands. `is_signed` matters to `Min` and `Max`.
    pub fn integer_op(&mut self, op: BinaryOp, bits: u32, is_signed: bool, x: Reg, y: Reg) -> Reg {
        match op {
            BinaryOp::Add => self.add(bits, x, y),
            BinaryOp::Sub => self.sub(bits, x, y),
            BinaryOp::Mul => self.multiply(bits, x, y),
            BinaryOp::And => self.and(x, y),
            BinaryOp::Or => self.or(x, y),
            BinaryOp::Xor => self.xor(x, y),
            BinaryOp::Min | BinaryOp::Max => self.extreme(op, bits, is_signed, x, y),
            BinaryOp::Shl | BinaryOp::Shr | BinaryOp::Ushr => self.shift_by_lanes(op, bits, x, y),
            BinaryOp::MulHigh => self.multiply_high(x, y),
            BinaryOp::Div | BinaryOp::Rem => unreachable!("the plan has no integer division"),
        }
    }

    /// Any but a conversion.
    pub fn integer_unary(&mut self, op: UnaryOp, bits: u32, x: Reg) -> Reg {
        match op {
            UnaryOp::Abs => self.abs(bits, x),
            UnaryOp::BitCount => self.bit_count(bits, x),
            UnaryOp::LeadingZeros => self.leading_zeros(bits, x),
            UnaryOp::ReverseBytes => self.reverse_bytes(bits, x),
            _ => self.sign_extend(x, if op == UnaryOp::SignExtend8 { 8 } else { 16 }, bits),
        }
    }

    /// From 16 bits up.
    pub fn multiply(&mut self, bits: u32, x: Reg, y: Reg) -> Reg {
        if bits < 64 || self.is_wide() {
            return self.op2(by_width(bits, [INVALID, Vpmullw, Vpmulld, Vpmullq]), x, y);
        }
        let (x_high, y_high) = (self.op_immediate(Vpsrlq, x, 32), self.op_immediate(Vpsrlq, y.view(x.bytes), 32));
        let (low, first, second) =
            (self.op2(Vpmuludq, x, y), self.op2(Vpmuludq, x_high, y), self.op2(Vpmuludq, x, y_high));
        let middle = self.add(64, first, second);
        let middle = self.op_immediate(Vpsllq, middle, 32);
        self.add(64, low, middle)
    }

    /// One of the operands, `y`, has the same 32 bits in every lane.
    fn multiply_high(&mut self, x: Reg, y: Reg) -> Reg {
        let x_odd = self.op_immediate(Vpsrlq, x, 32);
        let (even, odd) = (self.op2(Vpmuludq, x, y), self.op2(Vpmuludq, x_odd, y));
        if self.is_wide() {
            let picks: Vec<_> = (0..x.bytes).map(|byte| Some(((byte / 4 % 2) as usize, byte | 4))).collect();
            return self.permute_bytes(&[even, odd], &picks);
        }
        let even = self.op_immediate(Vpsrlq, even, 32);
        self.op2_immediate(Vpblendd, even, odd, 0xaa)
    }

    pub fn extreme(&mut self, op: BinaryOp, bits: u32, is_signed: bool, x: Reg, y: Reg) -> Reg {
        let y = y.view(x.bytes);
        if bits == 64 && !self.is_wide() {
            return self.extreme_by_comparison(
                op,
                if is_signed { Order::Signed } else { Order::Unsigned },
                bits,
                [x, y],
            );
        }
        let forms = match (op, is_signed) {
            (BinaryOp::Min, true) => [Vpminsb, Vpminsw, Vpminsd, Vpminsq],
            (BinaryOp::Min, false) => [Vpminub, Vpminuw, Vpminud, Vpminuq],
            (_, true) => [Vpmaxsb, Vpmaxsw, Vpmaxsd, Vpmaxsq],
            (_, false) => [Vpmaxub, Vpmaxuw, Vpmaxud, Vpmaxuq],
        };
        self.op2(by_width(bits, forms), x, y)
    }

    pub fn abs(&mut self, bits: u32, x: Reg) -> Reg {
        if bits < 64 || self.is_wide() {
            return self.op1(by_width(bits, [Vpabsb, Vpabsw, Vpabsd, Vpabsq]), x);
        }
        let zero = self.splat(64, 0, x.bytes);
        let sign = self.op2(Vpcmpgtq, zero, x);
        let flipped = self.xor(x, sign);
        self.sub(64, flipped, sign)
    }

    /// Copies the bit that `sign` marks into those above it, which are clear.
    fn spread_sign(&mut self, bits: u32, x: Reg, sign: Reg) -> Reg {
        let flipped = self.xor(x, sign);
        self.sub(bits, flipped, sign)
    }

    /// From 32 bits up.
    fn shift_by_lanes(&mut self, op: BinaryOp, bits: u32, x: Reg, counts: Reg) -> Reg {
        let [narrow, wide] = match op {
            BinaryOp::Shl => [Vpsllvd, Vpsllvq],
            BinaryOp::Ushr => [Vpsrlvd, Vpsrlvq],
            _ if bits == 64 && !self.is_wide() => {
                let top = self.splat(64, i64::MIN, x.bytes);
                let (shifted, sign) = (self.op2(Vpsrlvq, x, counts), self.op2(Vpsrlvq, top, counts));
                return self.spread_sign(64, shifted, sign);
            }
            _ => [Vpsravd, Vpsravq],
        };
        self.op2(if bits == 32 { narrow } else { wide }, x, counts)
    }

    pub fn bit_count(&mut self, bits: u32, x: Reg) -> Reg {
        if self.is_wide() {
            return self.op1(by_width(bits, [Vpopcntb, Vpopcntw, Vpopcntd, Vpopcntq]), x);
        }
        if bits == 8 {
            let table = self.constant((0..x.bytes).map(|nibble| (nibble % 16).count_ones() as u8).collect(), x.bytes);
            let [low, high] = [self.and_with(8, x, 15), self.shift(BinaryOp::Ushr, 8, x, 4)]
                .map(|nibbles| self.op2(Vpshufb, table, nibbles));
            return self.add(8, low, high);
        }
        let (half, mnemonic, factor) =
            by_width(bits, [(0, INVALID, 0), (8, Vpmaddubsw, 1), (16, Vpmaddwd, 1), (8, Vpsadbw, 0)]);
        let (counts, factors) = (self.bit_count(half, x), self.splat(half, factor, x.bytes));
        self.op2(mnemonic, counts, factors)
    }

    /// From 32 bits up.
    pub fn leading_zeros(&mut self, bits: u32, x: Reg) -> Reg {
        if self.is_wide() {
            return self.op1(if bits == 32 { Vplzcntd } else { Vplzcntq }, x);
        }
        let smeared = (0..bits.ilog2()).fold(x, |x, step| {
            let shifted = self.shift(BinaryOp::Ushr, bits, x, 1 << step);
            self.or(x, shifted)
        });
        let zeros = self.xor_with(bits, smeared, -1);
        self.bit_count(bits, zeros)
    }
}
