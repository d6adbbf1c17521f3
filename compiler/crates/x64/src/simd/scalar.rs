//! Work in general registers.

use hotstub_ir::BinaryOp;
use hotstub_kernel::code::{Arg, Folded};
use hotstub_kernel::{Base, BitOp, Class, Mem, Reg, Scalars, Source, Test};
use iced_x86::Mnemonic::{self, *};

use super::Simd;

const RAX: usize = 0;
const RDX: usize = 2;

fn conditional_move(test: Test) -> Mnemonic {
    match test {
        Test::Equal => Cmove,
        Test::NotEqual => Cmovne,
        Test::Less => Cmovl,
        Test::NotLess => Cmovge,
        Test::Greater => Cmovg,
        Test::NotGreater => Cmovle,
        Test::Below => Cmovb,
        Test::NotBelow => Cmovae,
    }
}

impl Simd {
    fn last_operand(&mut self, source: Source, bytes: u32) -> Arg {
        match source {
            Source::Constant(value) if i32::try_from(value).is_ok() => Arg::Imm(value),
            _ => self.in_register(source, bytes).into(),
        }
    }

    fn divide(&mut self, op: BinaryOp, x: Reg, divisor: Reg) -> Reg {
        let sign = self.code.update(Sar, x, &[Arg::Imm((8 * x.bytes - 1).into())]);
        let [wanted, other] = [(); 2].map(|()| self.code.register(Class::General, x.bytes));
        let [first, second] = if op == BinaryOp::Div { [RAX, RDX] } else { [RDX, RAX] };
        let (dividend, results) = (
            [Arg::FixedUse(x, RAX), Arg::FixedUse(sign, RDX)],
            [Arg::FixedDef(wanted, first), Arg::FixedDef(other, second)],
        );
        self.code.effect(Idiv, &[&results[..], &dividend, &[divisor.into()]].concat());
        wanted
    }
}

impl Scalars for Simd {
    fn immediate(&mut self, value: i64) -> Reg {
        let reg = match u32::try_from(value) {
            Ok(small) => self.code.general32(Mov, &[Arg::Imm((small as i32).into())]),
            Err(_) => self.code.general(Mov, &[Arg::Imm(value)]),
        };
        self.code.constants.insert(reg.id, value);
        reg
    }

    fn scalar(&mut self, op: BinaryOp, x: Reg, y: Source) -> Reg {
        use BinaryOp as Op;
        let (x, y) = match self.code.fold(op, x, y) {
            Folded::Constant(value) => return self.immediate(value),
            Folded::Same(x) => return x,
            Folded::Operands(x, y) => (x, y),
        };
        let (bytes, operand) = (x.bytes, self.last_operand(y, x.bytes));
        let by_op = |forms: [Mnemonic; 3]| forms[usize::from(op != Op::Shl) + usize::from(op == Op::Ushr)];
        let result = match (op, operand) {
            (Op::Add, Arg::Imm(value)) => {
                self.code.define(Lea, Class::General, bytes, &[Mem::at(x.view(8)).plus(value).into()])
            }
            (Op::Add, Arg::Use(y)) => {
                self.code.define(Lea, Class::General, bytes, &[Mem::at(x.view(8)).indexed(y.view(8), 1).into()])
            }
            (Op::Mul, Arg::Imm(_)) => self.code.define(Imul, Class::General, bytes, &[x.into(), operand]),
            (Op::Shl | Op::Shr | Op::Ushr, Arg::Imm(_)) => self.code.update(by_op([Shl, Sar, Shr]), x, &[operand]),
            (Op::Shl | Op::Shr | Op::Ushr, _) => {
                self.code.define(by_op([Shlx, Sarx, Shrx]), Class::General, bytes, &[x.into(), operand])
            }
            (Op::Sub, _) => self.code.update(Sub, x, &[operand]),
            (Op::Mul, _) => self.code.update(Imul, x, &[operand]),
            (Op::And, _) => self.code.update(And, x, &[operand]),
            (Op::Or, _) => self.code.update(Or, x, &[operand]),
            (Op::Xor, _) => self.code.update(Xor, x, &[operand]),
            (Op::Min | Op::Max, _) => self.scalar_extreme(op, x, y),
            _ => {
                let divisor = self.in_register(y, bytes);
                self.divide(op, x, divisor)
            }
        };
        result.view(8)
    }

    fn bits(&mut self, op: BitOp, x: Reg) -> Reg {
        let mnemonic = match op {
            BitOp::Count => Popcnt,
            BitOp::LeadingZeros => Lzcnt,
            BitOp::TrailingZeros => Tzcnt,
            BitOp::ClearLowest => Blsr,
            BitOp::OnesBelow => {
                let ones = self.immediate(-1);
                return self.code.general(Bzhi, &[ones.into(), x.into()]);
            }
        };
        self.code.general(mnemonic, &[x.into()])
    }

    fn compare(&mut self, x: Reg, y: Source) {
        let y = self.last_operand(y, x.bytes);
        self.code.effect(Cmp, &[x.into(), y]);
    }

    fn compare_bit(&mut self, x: Reg, bit: u32) {
        self.code.effect(Mnemonic::Test, &[x.view(4).into(), Arg::Imm(1 << bit)]);
    }

    fn choose(&mut self, test: Test, if_true: Reg, if_false: Reg) -> Reg {
        self.code.update(conditional_move(test), if_false.view(8), &[if_true.view(8).into()])
    }

    fn widen(&mut self, x: Reg, is_signed: bool) -> Reg {
        if self.code.is_widened(x) { x.view(8) } else { self.widened(x.into(), x.bytes, is_signed) }
    }

    fn address_of(&mut self, mem: Mem) -> Reg {
        match mem {
            Mem { base: Base::Reg(base), index: None, displacement: 0, .. } => base,
            _ => self.code.general(Lea, &[mem.into()]),
        }
    }

    fn load_scalar(&mut self, from: Mem, bytes: u32, is_signed: bool) -> Reg {
        self.widened(from.sized(bytes).into(), bytes, is_signed)
    }

    fn store_scalar(&mut self, to: Mem, x: Reg) {
        self.code.effect(Mov, &[to.into(), x.into()]);
    }

    fn prefetch(&mut self, at: Mem) {
        self.code.effect(Prefetcht0, &[at.into()]);
    }

    fn in_first_lane(&mut self, x: Reg) -> Reg {
        self.vector(if x.bytes == 4 { Vmovd } else { Vmovq }, 16, &[x.into()])
    }

    fn first_lane(&mut self, x: Reg) -> Reg {
        self.code.general(Vmovq, &[x.view(16).into()])
    }
}

impl Simd {
    fn widened(&mut self, source: Arg, bytes: u32, is_signed: bool) -> Reg {
        match (bytes, is_signed) {
            (8, _) => self.code.general(Mov, &[source]),
            (4, true) => self.code.general(Movsxd, &[source]),
            (4, false) => self.code.general32(Mov, &[source]),
            (_, true) => self.code.general(Movsx, &[source]),
            (_, false) => self.code.general32(Movzx, &[source]),
        }
    }
}
