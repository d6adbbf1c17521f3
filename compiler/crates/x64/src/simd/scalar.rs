//! Control flow, and work in general registers.

use hotstub_ir::{BinaryOp, Ty, semantics};
use hotstub_kernel::{BitOp, Control, Scalars, Source, Test};
use iced_x86::ConditionCode;
use iced_x86::Mnemonic::{self, *};

use super::{Hoisted, Simd};
use crate::machine::{ARGUMENT_REGISTERS, Arg, Base, Class, Label, Mem, Reg, Terminator};

const RAX: usize = 0;
const RDX: usize = 2;

fn instructions_for(test: Test) -> (ConditionCode, Mnemonic) {
    match test {
        Test::Equal => (ConditionCode::e, Cmove),
        Test::NotEqual => (ConditionCode::ne, Cmovne),
        Test::Less => (ConditionCode::l, Cmovl),
        Test::NotLess => (ConditionCode::ge, Cmovge),
        Test::Greater => (ConditionCode::g, Cmovg),
        Test::NotGreater => (ConditionCode::le, Cmovle),
        Test::Below => (ConditionCode::b, Cmovb),
        Test::NotBelow => (ConditionCode::ae, Cmovae),
    }
}

impl Control for Simd {
    fn label(&mut self, like: &[Reg]) -> Label {
        self.code.label(like)
    }

    fn bind(&mut self, label: Label) -> Vec<Reg> {
        self.code.bind(label)
    }

    fn jump(&mut self, label: Label, values: &[Reg]) {
        self.code.block().terminator = Terminator::Jump(label.0, values.to_vec());
    }

    fn side_path(&mut self, test: Test) -> Label {
        self.code.side_path(instructions_for(test).0)
    }

    fn current(&mut self) -> &mut Label {
        &mut self.code.current
    }

    fn frequency(&mut self) -> &mut f64 {
        &mut self.code.frequency
    }

    fn mark_cold(&mut self) {
        self.code.block().is_cold = true;
    }

    fn align(&mut self) {
        self.code.block().is_aligned = true;
    }

    fn begin_constants(&mut self) {
        self.hoisted.push(Hoisted::new(self.code.current));
    }

    fn end_constants(&mut self) {
        self.hoisted.pop();
    }

    fn argument(&mut self, position: usize) -> Reg {
        self.code.argument(position)
    }

    fn call(&mut self, address: usize, arguments: &[Reg], cycles: f64) {
        let arguments = arguments.iter().zip(ARGUMENT_REGISTERS).map(|(&reg, number)| Arg::FixedUse(reg, number));
        self.emit_call(address, arguments.collect(), cycles);
    }

    fn call_with_doubles(&mut self, address: usize, arguments: &[Reg], cycles: f64) -> Reg {
        let result = self.code.register(Class::Vector, 16);
        let arguments = (0..).zip(arguments).map(|(number, &reg)| Arg::FixedUse(reg, number));
        self.emit_call(address, [Arg::FixedDef(result, 0)].into_iter().chain(arguments).collect(), cycles);
        result
    }

    fn copy(&mut self, x: Reg) -> Reg {
        self.code.define(if x.class == Class::General { Mov } else { Vmovaps }, x.class, x.bytes, &[x.into()])
    }

    fn scratch(&mut self, bytes: u32) -> Mem {
        self.code.scratch(bytes)
    }

    fn pooled(&mut self, bytes: &[u8]) -> Mem {
        self.code.pooled(bytes)
    }
}

impl Simd {
    fn emit_call(&mut self, address: usize, mut args: Vec<Arg>, cycles: f64) {
        self.follows_float_mode = true;
        // Only a frame that has space of its own is aligned.
        if self.code.function.scratch_bytes == 0 {
            self.code.scratch(1);
        }
        args.push(self.immediate(address as i64).into());
        self.code.effect(Call, &args);
        self.code.block().extra_cycles += cycles as u32;
    }

    fn known(&self, source: Source, ty: Ty) -> Option<i64> {
        match source {
            Source::Reg(reg) => self.code.constants.get(&reg.id).map(|&value| ty.wrap(value)),
            Source::Constant(value) => Some(ty.wrap(value)),
        }
    }

    fn in_register(&mut self, source: Source, bytes: u32) -> Reg {
        match source {
            Source::Reg(reg) => reg.view(bytes),
            Source::Constant(value) => self.immediate(value).view(bytes),
        }
    }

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
        let ty = if x.bytes == 8 { Ty::I64 } else { Ty::I32 };
        let (x, y) = match (self.known(x.into(), ty), self.known(y, ty), y) {
            (Some(x), Some(y), _) => return self.immediate(semantics::binary(op, ty, x, y).unwrap_or_default()),
            (Some(value), _, Source::Reg(y)) if op.is_commutative() => {
                return self.scalar(op, y.view(x.bytes), Source::Constant(value));
            }
            (_, Some(0), _) if op.is_shift() || matches!(op, Op::Add | Op::Sub | Op::Or) => return x.view(8),
            (_, Some(value), _) if !op.is_shift() && i32::try_from(value).is_ok() => (x, Source::Constant(value)),
            _ => (x, y),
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
            (Op::Min | Op::Max, _) => {
                let y = self.in_register(y, bytes);
                self.compare(x, y.into());
                self.choose(if op == Op::Min { Test::NotLess } else { Test::Less }, y, x)
            }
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
        self.code.update(instructions_for(test).1, if_false.view(8), &[if_true.view(8).into()])
    }

    fn widen(&mut self, x: Reg, is_signed: bool) -> Reg {
        match self.code.constants.get(&x.id) {
            Some(&value) if (0..1 << (8 * x.bytes - 1).min(62)).contains(&value) => x.view(8),
            _ => self.widened(x.into(), x.bytes, is_signed),
        }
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
