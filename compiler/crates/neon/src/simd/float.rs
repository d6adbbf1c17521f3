//! Floating-point arithmetic and conversions. Nothing is reordered, and only `Math.fma` is fused.
//!
//! `fmin` and `fmax` treat NaN and the zeros as Java does, and `fcvtzs` saturates and gives 0 for NaN, as Java's casts do.

use hotstub_ir::{BinaryOp, Condition, Ty, UnaryOp};
use hotstub_kernel::*;
use hotstub_lanes::Order;

use super::Simd;

const DIVISION_CYCLES: f64 = 5.0;

impl Floats for Simd {
    fn fma(&mut self, bits: u32, x: Reg, y: Reg, z: Reg) -> Reg {
        self.code.note_floats();
        self.code.update(of_width!(bits, fmla 2, S4 D2), z, &[x.into(), y.into()])
    }

    fn plain_extreme(&mut self, op: BinaryOp, bits: u32, x: Reg, y: Reg) -> Reg {
        let operands = if op == BinaryOp::Min { [x, y] } else { [y, x] };
        let is_better = self.compare_lanes((Condition::Less, Order::Float), bits, operands, false);
        self.select(bits, is_better, x, y)
    }

    fn convert(&mut self, [from, to]: [Ty; 2], count: u32, x: Reg) -> Reg {
        self.code.note_floats();
        match (from, to) {
            (Ty::F32, Ty::F64) => self.op1(arranged!(fcvtl D2 S2), x),
            (Ty::F64, Ty::F32) => self.op1(arranged!(fcvtn S2 D2), x),
            (Ty::I32, Ty::F64) => {
                let longs = self.extend(x, 32, Shape { bits: 64, count }, true);
                self.convert([Ty::I64, to], count, longs)
            }
            (Ty::F64, Ty::I32) => {
                let longs = self.convert([from, Ty::I64], count, x);
                self.op1(arranged!(sqxtn S2 D2), longs)
            }
            // By way of a `double` it would be rounded twice.
            (Ty::I64, Ty::F32) => {
                let lanes = Vec::from_iter((0..count).map(|lane| {
                    let long = self.extract(x, Shape { bits: 64, count: 1 }, lane);
                    let long = self.first_lane(long);
                    self.op1(opcode!([d, n] scvtf S(d), X(n)), long)
                }));
                (self as &mut dyn Machine).join(&lanes, 32)
            }
            _ if to.is_float() => self.op1(of_width!(to.bits(), scvtf 1, S4 D2), x),
            _ => self.op1(of_width!(to.bits(), fcvtzs 1, S4 D2), x),
        }
    }
}

impl Simd {
    pub(super) fn float_op(&mut self, op: BinaryOp, bits: u32, x: Reg, y: Reg) -> Reg {
        self.code.note_floats();
        let opcode = match op {
            BinaryOp::Add => of_width!(bits, fadd 2, S4 D2),
            BinaryOp::Sub => of_width!(bits, fsub 2, S4 D2),
            BinaryOp::Mul => of_width!(bits, fmul 2, S4 D2),
            BinaryOp::Div => of_width!(bits, fdiv 2, S4 D2).taking(DIVISION_CYCLES),
            BinaryOp::Min => of_width!(bits, fmin 2, S4 D2),
            BinaryOp::Max => of_width!(bits, fmax 2, S4 D2),
            _ => unreachable!("{op:?} is no operator on floats"),
        };
        self.op2(opcode, x, y)
    }

    pub(super) fn float_unary(&mut self, op: UnaryOp, bits: u32, x: Reg) -> Reg {
        self.code.note_floats();
        let opcode = match op {
            UnaryOp::Negate => of_width!(bits, fneg 1, S4 D2),
            UnaryOp::Abs => of_width!(bits, fabs 1, S4 D2),
            UnaryOp::Sqrt => of_width!(bits, fsqrt 1, S4 D2).taking(DIVISION_CYCLES),
            UnaryOp::Floor => of_width!(bits, frintm 1, S4 D2),
            UnaryOp::Ceil => of_width!(bits, frintp 1, S4 D2),
            UnaryOp::Rint => of_width!(bits, frintn 1, S4 D2),
            _ => unreachable!("{op:?} is no operator on floats"),
        };
        self.op1(opcode, x)
    }
}
