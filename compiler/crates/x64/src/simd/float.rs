//! Floating-point arithmetic and conversions. Nothing is reordered, and only `Math.fma` is fused.

use hotstub_ir::{BinaryOp, Condition, Ty, UnaryOp};
use iced_x86::Mnemonic::{self, *};

use super::Simd;
use crate::machine::Reg;

fn by_precision(bits: u32, single: Mnemonic, double: Mnemonic) -> Mnemonic {
    if bits == 32 { single } else { double }
}

impl Simd {
    pub fn float_op(&mut self, op: BinaryOp, bits: u32, x: Reg, y: Reg) -> Reg {
        let (single, double) = match op {
            BinaryOp::Add => (Vaddps, Vaddpd),
            BinaryOp::Sub => (Vsubps, Vsubpd),
            BinaryOp::Mul => (Vmulps, Vmulpd),
            BinaryOp::Div => (Vdivps, Vdivpd),
            _ => return self.java_extreme(op, bits, x, y.view(x.bytes)),
        };
        self.op2(by_precision(bits, single, double), x, y)
    }

    pub fn fma(&mut self, bits: u32, x: Reg, y: Reg, z: Reg) -> Reg {
        self.code.update(
            by_precision(bits, Vfmadd231ps, Vfmadd231pd),
            z.view(x.bytes),
            &[x.into(), y.view(x.bytes).into()],
        )
    }

    /// Gives `y` where the operands are equal or unordered.
    pub fn plain_extreme(&mut self, op: BinaryOp, bits: u32, x: Reg, y: Reg) -> Reg {
        self.op2(
            if op == BinaryOp::Min { by_precision(bits, Vminps, Vminpd) } else { by_precision(bits, Vmaxps, Vmaxpd) },
            x,
            y,
        )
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

    /// Converts `count` lanes, truncating floats. `None` if the instruction set cannot.
    pub fn convert(&mut self, from: Ty, to: Ty, count: u32, x: Reg) -> Option<Reg> {
        let mnemonic = match (from, to) {
            (Ty::I32, Ty::F32) => Vcvtdq2ps,
            (Ty::I32, Ty::F64) => Vcvtdq2pd,
            (Ty::F32, Ty::F64) => Vcvtps2pd,
            (Ty::F64, Ty::F32) => Vcvtpd2ps,
            (Ty::F32, Ty::I32) => Vcvttps2dq,
            (Ty::F64, Ty::I32) => Vcvttpd2dq,
            _ if !self.is_wide() => return None,
            (Ty::I64, Ty::F32) => Vcvtqq2ps,
            (Ty::I64, Ty::F64) => Vcvtqq2pd,
            (Ty::F64, Ty::I64) => Vcvttpd2qq,
            _ => return None,
        };
        let bytes = |ty: Ty| (ty.bits() / 8 * count).max(16);
        Some(self.vector(mnemonic, bytes(to), &[x.view(bytes(from)).into()]))
    }
}
