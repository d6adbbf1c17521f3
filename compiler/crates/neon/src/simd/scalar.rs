//! Work in general registers.

use dynasmrt::aarch64::{encode_logical_immediate_32bit, encode_logical_immediate_64bit};
use hotstub_ir::BinaryOp;
use hotstub_kernel::code::{Arg, Folded};
use hotstub_kernel::{BitOp, Class, Mem, Reg, Scalars, Source, Test};

use super::Simd;
use crate::machine::{Opcode, access};

/// An addition or a comparison has so large an immediate.
const MAX_ADDEND: i64 = 4095;

macro_rules! with_pattern {
    ($bytes:expr, $name:ident) => {
        if $bytes == 8 { opcode!([d, n, i] $name XSP(d), X(n), i.0 as u64) } else { opcode!([d, n, i] $name WSP(d), W(n), i.small()) }
    };
}

/// The instruction that has the constant built in, and its immediate.
fn with_constant(op: BinaryOp, bytes: u32, value: i64) -> Option<(Opcode, i64)> {
    use BinaryOp::*;
    let is_pattern = match bytes {
        8 => encode_logical_immediate_64bit(value as u64).is_some(),
        _ => encode_logical_immediate_32bit(value as u32).is_some(),
    };
    let count = value & i64::from(8 * bytes - 1);
    Some(match op {
        // The low half of a sum is the sum of the low halves.
        Add | Sub if value.unsigned_abs() > MAX_ADDEND as u64 => return None,
        Add | Sub if (op == Add) == (value >= 0) => (opcode!([d, n, i] add XSP(d), XSP(n), i.small()), value.abs()),
        Add | Sub => (opcode!([d, n, i] sub XSP(d), XSP(n), i.small()), value.abs()),
        Mul if value > 0 && value.count_ones() == 1 => (of_size!(bytes, lsl #), value.ilog2().into()),
        Shl => (of_size!(bytes, lsl #), count),
        Shr => (of_size!(bytes, asr #), count),
        Ushr => (of_size!(bytes, lsr #), count),
        And if is_pattern => (with_pattern!(bytes, and), value),
        Or if is_pattern => (with_pattern!(bytes, orr), value),
        Xor if is_pattern => (with_pattern!(bytes, eor), value),
        _ => return None,
    })
}

fn with_register(op: BinaryOp, bytes: u32) -> Opcode {
    match op {
        BinaryOp::Add => of_size!(bytes, add),
        BinaryOp::Sub => of_size!(bytes, sub),
        BinaryOp::Mul => of_size!(bytes, mul),
        BinaryOp::Div => of_size!(bytes, sdiv).taking(8.0),
        BinaryOp::And => of_size!(bytes, and),
        BinaryOp::Or => of_size!(bytes, orr),
        BinaryOp::Xor => of_size!(bytes, eor),
        BinaryOp::Shl => of_size!(bytes, lslv),
        BinaryOp::Shr => of_size!(bytes, asrv),
        BinaryOp::Ushr => of_size!(bytes, lsrv),
        _ => unreachable!("{op:?} takes several instructions"),
    }
}

impl Scalars for Simd {
    fn immediate(&mut self, value: i64) -> Reg {
        let reg = self.code.general(access::IMMEDIATE, &[Arg::Imm(value)]);
        self.code.constants.insert(reg.id, value);
        reg
    }

    fn scalar(&mut self, op: BinaryOp, x: Reg, y: Source) -> Reg {
        let (x, y) = match self.code.fold(op, x, y) {
            Folded::Constant(value) => return self.immediate(value),
            Folded::Same(x) => return x,
            Folded::Operands(x, y) => (x, y),
        };
        if let Source::Constant(value) = y
            && let Some((opcode, immediate)) =
                with_constant(op, x.bytes, if x.bytes == 8 { value } else { (value as i32).into() })
        {
            return self.general(opcode, &[x.into(), Arg::Imm(immediate)]);
        } else if matches!(op, BinaryOp::Min | BinaryOp::Max) {
            return self.scalar_extreme(op, x, y);
        }
        let y = self.in_register(y, x.bytes);
        if op != BinaryOp::Rem {
            return self.general(with_register(op, x.bytes), &[x.into(), y.into()]);
        }
        let quotient = self.scalar(BinaryOp::Div, x, y.into());
        self.general(opcode!([d, n, m, a] msub X(d), X(n), X(m), X(a)), &[quotient.into(), y.into(), x.into()])
    }

    fn bits(&mut self, op: BitOp, x: Reg) -> Reg {
        let x = x.view(8);
        match op {
            BitOp::Count => {
                let bytes = self.in_first_lane(x);
                let counts = self.op1(arranged!(cnt B8 B8), bytes);
                let total = self.op1(opcode!([d, n] addv B(d), V(n).B8), counts);
                self.first_lane(total)
            }
            BitOp::LeadingZeros => self.general(opcode!([d, n] clz X(d), X(n)), &[x.into()]),
            BitOp::TrailingZeros => {
                let reversed = self.general(opcode!([d, n] rbit X(d), X(n)), &[x.into()]);
                self.bits(BitOp::LeadingZeros, reversed)
            }
            BitOp::ClearLowest => {
                let below = self.scalar(BinaryOp::Sub, x, Source::Constant(1));
                self.scalar(BinaryOp::And, x, below.into())
            }
            BitOp::OnesBelow => {
                let ones = self.immediate(-1);
                let above = self.scalar(BinaryOp::Shl, ones, x.into());
                let below = self.scalar(BinaryOp::Xor, above, ones.into());
                self.compare(x, Source::Constant(64));
                self.choose(Test::Below, below, ones)
            }
        }
    }

    /// Adding the negation sets all flags as subtracting does, for any constant but 0 and the least.
    fn compare(&mut self, x: Reg, y: Source) {
        let (opcode, y) = match (y, x.bytes) {
            (Source::Constant(value @ 0..=MAX_ADDEND), 8) => (opcode!([n, i] cmp XSP(n), i.small()), Arg::Imm(value)),
            (Source::Constant(value @ 0..=MAX_ADDEND), _) => (opcode!([n, i] cmp WSP(n), i.small()), Arg::Imm(value)),
            (Source::Constant(value @ -4095..0), 8) => (opcode!([n, i] cmn XSP(n), i.small()), Arg::Imm(-value)),
            (Source::Constant(value @ -4095..0), _) => (opcode!([n, i] cmn WSP(n), i.small()), Arg::Imm(-value)),
            (_, 8) => (opcode!([n, m] cmp X(n), X(m)), self.in_register(y, 8).into()),
            _ => (opcode!([n, m] cmp W(n), W(m)), self.in_register(y, 4).into()),
        };
        self.code.effect(opcode, &[x.into(), y]);
    }

    fn compare_bit(&mut self, x: Reg, bit: u32) {
        self.compare_bits(x, 1 << bit);
    }

    fn choose(&mut self, test: Test, if_true: Reg, if_false: Reg) -> Reg {
        let opcode = match test {
            Test::Equal => opcode!([d, n, m] csel X(d), X(n), X(m), eq),
            Test::Less => opcode!([d, n, m] csel X(d), X(n), X(m), lt),
            Test::Greater => opcode!([d, n, m] csel X(d), X(n), X(m), gt),
            Test::Below => opcode!([d, n, m] csel X(d), X(n), X(m), lo),
            _ => return self.choose(!test, if_false, if_true),
        };
        self.code.general(opcode, &[if_true.into(), if_false.into()])
    }

    fn widen(&mut self, x: Reg, is_signed: bool) -> Reg {
        let opcode = match (x.bytes, is_signed) {
            _ if x.bytes == 8 || self.code.is_widened(x) => return x.view(8),
            (1, true) => opcode!([d, n] sxtb X(d), W(n)),
            (1, false) => opcode!([d, n] uxtb W(d), W(n)),
            (2, true) => opcode!([d, n] sxth X(d), W(n)),
            (2, false) => opcode!([d, n] uxth W(d), W(n)),
            (_, true) => opcode!([d, n] sxtw X(d), W(n)),
            (_, false) => opcode!([d, n] mov W(d), W(n)),
        };
        self.general(opcode, &[x.into()])
    }

    fn address_of(&mut self, mem: Mem) -> Reg {
        self.address_in_register(mem)
    }

    fn load_scalar(&mut self, from: Mem, bytes: u32, is_signed: bool) -> Reg {
        let from = self.reachable(from, bytes);
        self.code.general(access::load_general(bytes, is_signed), &[from.into()])
    }

    fn store_scalar(&mut self, to: Mem, x: Reg) {
        let to = self.reachable(to, x.bytes);
        self.code.effect(access::store_general(x.bytes), &[x.into(), to.into()]);
    }

    /// The hint 0 is `pldl1keep`.
    fn prefetch(&mut self, at: Mem) {
        let at = self.address_of(at);
        self.code.effect(opcode!([n] prfum 0, [XSP(n), 0]), &[at.into()]);
    }

    fn in_first_lane(&mut self, x: Reg) -> Reg {
        self.op1(if x.bytes == 4 { opcode!([d, n] fmov S(d), W(n)) } else { opcode!([d, n] fmov D(d), X(n)) }, x)
    }

    fn first_lane(&mut self, x: Reg) -> Reg {
        self.compute(opcode!([d, n] fmov X(d), D(n)), Class::General, &[x.into()])
    }
}

impl Simd {
    /// Compares a run of fewer than 64 bits with zero.
    pub(super) fn compare_bits(&mut self, x: Reg, run: i64) {
        self.code.effect(opcode!([n, i] tst X(n), i.0 as u64), &[x.into(), Arg::Imm(run)]);
    }
}
