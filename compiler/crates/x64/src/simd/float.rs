//! Floating-point arithmetic and conversions. Nothing is reordered, and only `Math.fma` is fused.

use hotstub_ir::{BinaryOp, Condition, Ty, UnaryOp, semantics};
use hotstub_kernel::*;
use iced_x86::Mnemonic::{self, *};

use super::Simd;

fn by_precision(bits: u32, single: Mnemonic, double: Mnemonic) -> Mnemonic {
    if bits == 32 { single } else { double }
}

impl Floats for Simd {
    fn fma(&mut self, bits: u32, x: Reg, y: Reg, z: Reg) -> Reg {
        self.code.note_floats();
        self.code.update(
            by_precision(bits, Vfmadd231ps, Vfmadd231pd),
            z.view(x.bytes),
            &[x.into(), y.view(x.bytes).into()],
        )
    }

    fn plain_extreme(&mut self, op: BinaryOp, bits: u32, x: Reg, y: Reg) -> Reg {
        self.code.note_floats();
        self.op2(
            if op == BinaryOp::Min { by_precision(bits, Vminps, Vminpd) } else { by_precision(bits, Vmaxps, Vmaxpd) },
            x,
            y,
        )
    }

    fn convert(&mut self, [from, to]: [Ty; 2], count: u32, x: Reg) -> Reg {
        let (bits, x) = (from.bits(), x.view(Shape { bits: from.bits(), count }.register_bytes()));
        if to.is_float() {
            return self.truncating([from, to], count, x);
        }
        // The instructions give `MIN_VALUE` for all that is out of range, which is right only below it.
        let is_number = self.compare_floats(Condition::Equal, bits, x, x, false);
        let (x, largest) = (self.keep(bits, is_number, x), !semantics::sign_bit(to));
        let limit = self.splat(bits, semantics::from_f64(from, largest as f64), x.bytes);
        if to.bits() < bits {
            let at_most = self.plain_extreme(BinaryOp::Min, bits, x, limit);
            return self.truncating([from, to], count, at_most);
        }
        // The limit has been rounded up, to the first value that is too large.
        let (fits, truncated) =
            (self.compare_floats(Condition::Less, bits, x, limit, false), self.truncating([from, to], count, x));
        let largest = self.splat(bits, largest, x.bytes);
        self.select(bits, fits, truncated, largest)
    }
}

impl Simd {
    pub fn float_op(&mut self, op: BinaryOp, bits: u32, x: Reg, y: Reg) -> Reg {
        self.code.note_floats();
        let (single, double) = match op {
            BinaryOp::Add => (Vaddps, Vaddpd),
            BinaryOp::Sub => (Vsubps, Vsubpd),
            BinaryOp::Mul => (Vmulps, Vmulpd),
            BinaryOp::Div => (Vdivps, Vdivpd),
            _ => return self.java_extreme(op, bits, x, y.view(x.bytes)),
        };
        self.op2(by_precision(bits, single, double), x, y)
    }

    /// Both orders together settle the sign of a zero. A NaN in `y` wins the first, and one in `x` the second.
    fn java_extreme(&mut self, op: BinaryOp, bits: u32, x: Reg, y: Reg) -> Reg {
        let (forwards, backwards) = (self.plain_extreme(op, bits, x, y), self.plain_extreme(op, bits, y, x));
        let ordered = if op == BinaryOp::Min { self.or(forwards, backwards) } else { self.and(forwards, backwards) };
        [y, x].into_iter().fold(ordered, |result, operand| {
            let is_number = self.compare_floats(Condition::Equal, bits, operand, operand, false);
            self.select(bits, is_number, result, operand)
        })
    }

    pub fn float_unary(&mut self, op: UnaryOp, bits: u32, x: Reg) -> Reg {
        self.code.note_floats();
        const NO_EXCEPTION: u32 = 8;
        let sign = 1i64 << (bits - 1);
        let rounding = match op {
            UnaryOp::Negate => return self.xor_with(bits, x, sign),
            UnaryOp::Abs => return self.and_with(bits, x, !sign),
            UnaryOp::Sqrt => return self.op1(by_precision(bits, Vsqrtps, Vsqrtpd), x),
            UnaryOp::Floor => 1,
            UnaryOp::Ceil => 2,
            _ => 0,
        };
        let mnemonic =
            self.by_isa(by_precision(bits, Vroundps, Vroundpd), by_precision(bits, Vrndscaleps, Vrndscalepd));
        self.op_immediate(mnemonic, x, rounding | NO_EXCEPTION)
    }

    fn truncating(&mut self, [from, to]: [Ty; 2], count: u32, x: Reg) -> Reg {
        self.code.note_floats();
        let mnemonic = match (from, to) {
            (Ty::I32, Ty::F32) => Vcvtdq2ps,
            (Ty::I32, Ty::F64) => Vcvtdq2pd,
            (Ty::F32, Ty::F64) => Vcvtps2pd,
            (Ty::F64, Ty::F32) => Vcvtpd2ps,
            (Ty::F32, Ty::I32) => Vcvttps2dq,
            (Ty::F64, Ty::I32) => Vcvttpd2dq,
            _ if !self.is_wide() => return self.convert_longs(to, count, x),
            (Ty::I64, Ty::F32) => Vcvtqq2ps,
            (Ty::I64, _) => Vcvtqq2pd,
            _ => Vcvttpd2qq,
        };
        self.vector(mnemonic, Shape { bits: to.bits(), count }.register_bytes(), &[x.into()])
    }

    /// AVX2 has these casts only for scalars.
    fn convert_longs(&mut self, to: Ty, count: u32, x: Reg) -> Reg {
        let (spilled, zero) = (self.code.scratch(x.bytes), self.splat(64, 0, 16));
        self.store(spilled, x, x.bytes);
        let lanes = Vec::from_iter((0..count).map(|lane| match (to, spilled.plus(8 * lane).sized(8).into()) {
            (Ty::I64, source) => {
                let truncated = self.code.general(Vcvttsd2si, &[source]);
                self.in_first_lane(truncated)
            }
            (_, source) => self.vector(by_precision(to.bits(), Vcvtsi2ss, Vcvtsi2sd), 16, &[zero.into(), source]),
        }));
        (self as &mut dyn Machine).join(&lanes, to.bits())
    }
}
