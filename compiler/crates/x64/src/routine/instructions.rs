//! What the instructions of HotSpot's routines do to words, as Intel's manual defines them. Vector instructions are known
//! only in their VEX forms, which HotSpot uses wherever the agent runs.

use hotstub_ir::BinaryOp;
use iced_x86::Mnemonic::*;
use iced_x86::{EncodingKind, Instruction, OpKind, Register};

use super::flags::{Flags, Outcome, Relation};
use super::follow::Follower;
use super::word::{LOW_HALF, Operator, Word};

/// The bits of 2^52. A number below that is the low bits of its sum with this.
const TWO_TO_THE_52: u64 = 0x433 << 52;
const INT_SIGN: u64 = 1 << 31;

fn bits_of(it: &Instruction, operand: u32) -> u32 {
    8 * if it.op_kind(operand) == OpKind::Memory { it.memory_size().size() } else { it.op_register(operand).size() }
        as u32
}

/// For an instruction that treats both halves alike.
fn packed(it: &Instruction) -> Option<Operator> {
    Some(match it.mnemonic() {
        Vaddpd => Operator::Float(BinaryOp::Add, 64),
        Vsubpd => Operator::Float(BinaryOp::Sub, 64),
        Vmulpd => Operator::Float(BinaryOp::Mul, 64),
        Vdivpd => Operator::Float(BinaryOp::Div, 64),
        Vpand | Vandpd => Operator::Integer(BinaryOp::And, 64),
        Vpor | Vorpd => Operator::Integer(BinaryOp::Or, 64),
        Vpxor | Vxorpd => Operator::Integer(BinaryOp::Xor, 64),
        Vpaddd => Operator::Integer(BinaryOp::Add, 32),
        Vpsubw => Operator::Integer(BinaryOp::Sub, 16),
        Vpsubd => Operator::Integer(BinaryOp::Sub, 32),
        Vpaddq => Operator::Integer(BinaryOp::Add, 64),
        Vpsllq => Operator::Integer(BinaryOp::Shl, 64),
        Vpsrlq => Operator::Integer(BinaryOp::Ushr, 64),
        Vpslld => Operator::Integer(BinaryOp::Shl, 32),
        Vpsrld => Operator::Integer(BinaryOp::Ushr, 32),
        Vpsrad => Operator::Integer(BinaryOp::Shr, 32),
        _ => return None,
    })
}

impl Follower<'_, '_> {
    /// `None` for an instruction that is not known.
    pub fn execute(&mut self, it: &Instruction) -> Option<()> {
        if it.rflags_modified() != 0 {
            self.flags = Flags::Unknown;
        }
        match it.encoding() {
            EncodingKind::Legacy => self.execute_general(it),
            EncodingKind::VEX if it.mnemonic() == Vucomisd => {
                self.flags = Flags::Doubles(self.read(it, 0)?[0], self.read(it, 1)?[0]);
                Some(())
            }
            EncodingKind::VEX => {
                let result = self.compute_vector(it)?;
                self.write(it, result)
            }
            _ => None,
        }
    }

    fn move_stack(&mut self, bytes: i64) -> Option<[Word; 2]> {
        let old = self.register(Register::RSP)?;
        let new = self.words.with(BinaryOp::Add, old, bytes as u64);
        self.set_register(Register::RSP, new).map(|()| [old, new])
    }

    fn pop(&mut self, register: Register) -> Option<()> {
        let [top, _] = self.move_stack(8).filter(|_| register.is_gpr64())?;
        let value = self.load(top, 8)?;
        self.set_register(register, value)
    }

    fn execute_general(&mut self, it: &Instruction) -> Option<()> {
        let result = match it.mnemonic() {
            Nop => return Some(()),
            Push if bits_of(it, 0) == 64 => {
                let ([value, _], [_, top]) = (self.read(it, 0)?, self.move_stack(-8)?);
                return self.store(top, 8, value);
            }
            Pop => return self.pop(it.op0_register()),
            Leave => {
                let frame = self.register(Register::RBP)?;
                return self.set_register(Register::RSP, frame).and_then(|()| self.pop(Register::RBP));
            }
            Mul if bits_of(it, 0) == 32 => {
                let (x, [y, _]) = (self.register(Register::EAX)?, self.read(it, 0)?);
                let product = self.words.apply(Operator::WideProduct, x, y);
                let high = self.words.field(product, 32, 32);
                return self.set_register(Register::EAX, product).and(self.set_register(Register::EDX, high));
            }
            Mov | Movzx => self.read(it, 1)?[0],
            Lea => self.address(it)?,
            Bsr if bits_of(it, 0) == 32 => {
                let ([x, _], zero) = (self.read(it, 1)?, self.words.constant(0));
                self.require(!Outcome::new(Relation::Equal, x, zero))?;
                let converted = self.unsigned_to_double(x, 0);
                let exponent = self.words.with(BinaryOp::Ushr, converted, 52);
                self.words.with(BinaryOp::Sub, exponent, 1023)
            }
            Cmp | Test => return self.arithmetic(it).map(drop),
            _ => self.arithmetic(it)?,
        };
        self.write(it, [result; 2])
    }

    fn arithmetic(&mut self, it: &Instruction) -> Option<Word> {
        let op = match it.mnemonic() {
            Add => BinaryOp::Add,
            Sub | Cmp | Neg => BinaryOp::Sub,
            And | Test => BinaryOp::And,
            Or => BinaryOp::Or,
            Xor => BinaryOp::Xor,
            Shl => BinaryOp::Shl,
            Shr => BinaryOp::Ushr,
            Sar => BinaryOp::Shr,
            _ => return None,
        };
        let (bits, zero) = (Some(bits_of(it, 0)).filter(|&bits| bits >= 32)?, self.words.constant(0));
        let (x, y) = match it.mnemonic() {
            Neg => (zero, self.read(it, 0)?[0]),
            Xor if it.op1_kind() == OpKind::Register && it.op0_register() == it.op1_register() => (zero, zero),
            _ => (self.read(it, 0)?[0], self.read(it, 1)?[0]),
        };
        let y = self.words.field(y, 0, if op.is_shift() { bits.ilog2() } else { bits });
        let result = self.words.integer(op, bits, x, y);
        self.flags = match op {
            BinaryOp::Sub => Flags::Integers { x, y, bits },
            BinaryOp::And | BinaryOp::Or | BinaryOp::Xor => Flags::Integers { x: result, y: zero, bits },
            _ => Flags::Unknown,
        };
        Some(result)
    }

    /// Exact for 32 bits, and 0 gives +0 since the mode is to round to nearest.
    fn unsigned_to_double(&mut self, x: Word, less: u64) -> Word {
        let (raised, base) =
            (self.words.with(BinaryOp::Or, x, TWO_TO_THE_52), self.words.constant(TWO_TO_THE_52 + less));
        self.words.apply(Operator::Float(BinaryOp::Sub, 64), raised, base)
    }

    fn int_to_double(&mut self, x: Word) -> Word {
        let biased = self.words.with(BinaryOp::Xor, x, INT_SIGN);
        self.unsigned_to_double(biased, INT_SIGN)
    }

    /// A path that wants a `long` is kept to the values that fit an `int`.
    fn double_to_integer(&mut self, operator: Operator, x: Word, bits: u32) -> Option<Word> {
        let int = self.words.apply(operator, x, x);
        if bits == 32 {
            return Some(int);
        }
        let too_large = self.words.constant(INT_SIGN);
        self.require(!Outcome::new(Relation::Equal, int, too_large))?;
        let biased = self.words.with(BinaryOp::Xor, int, INT_SIGN);
        Some(self.words.with(BinaryOp::Sub, biased, INT_SIGN))
    }

    fn compute_vector(&mut self, it: &Instruction) -> Option<[Word; 2]> {
        let (x, zero) = (self.read(it, 1)?, self.words.constant(0));
        let y = if it.op_count() > 2 { self.read(it, 2)? } else { x };
        let immediate = it.try_immediate(it.op_count() - 1).unwrap_or_default() as usize;
        match packed(it) {
            Some(Operator::Integer(BinaryOp::Xor, _)) if it.op1_register() == it.op2_register() => {
                return Some([zero; 2]);
            }
            Some(operator @ Operator::Integer(op, bits)) if op.is_shift() => {
                let count = match bits {
                    32 => self.words.constant(self.words.as_constant(y[0])?.min(32) * (1 << 32 | 1)),
                    _ => y[0],
                };
                return Some(x.map(|half| self.words.apply(operator, half, count)));
            }
            Some(operator) => return Some([0, 1].map(|half| self.words.apply(operator, x[half], y[half]))),
            None => {}
        }
        let words = &mut *self.words;
        let mut in_low_half = |op| [words.apply(Operator::Float(op, 64), x[0], y[0]), x[1]];
        Some(match it.mnemonic() {
            Vaddsd => in_low_half(BinaryOp::Add),
            Vsubsd => in_low_half(BinaryOp::Sub),
            Vmulsd => in_low_half(BinaryOp::Mul),
            Vdivsd => in_low_half(BinaryOp::Div),
            Vsqrtsd => [words.apply(Operator::Root, y[0], y[0]), x[1]],
            Vmulss => {
                let product = words.apply(Operator::Float(BinaryOp::Mul, 32), x[0], y[0]);
                [words.with_field(x[0], 0, 32, product), x[1]]
            }
            Vrcpps => x.map(|half| words.apply(Operator::Reciprocals, half, half)),
            Vandnpd | Vpandn => [0, 1].map(|half| {
                let inverted = words.with(BinaryOp::Xor, x[half], u64::MAX);
                words.integer(BinaryOp::And, 64, inverted, y[half])
            }),
            Vmovdqu | Vmovdqa | Vmovapd | Vmovaps | Vmovupd => x,
            Vmovsd if it.op_count() == 3 => [y[0], x[1]],
            Vmovsd | Vmovq => [x[0], zero],
            Vmovd => [words.with(BinaryOp::And, x[0], LOW_HALF), zero],
            Vmovddup => [x[0]; 2],
            Vunpcklpd | Vmovlhps => [x[0], y[0]],
            Vunpckhpd => [x[1], y[1]],
            Vshufpd => [x[immediate & 1], y[immediate >> 1 & 1]],
            Vpshufd => [0, 4].map(|shift| match [0, 2].map(|piece| immediate >> (shift + piece) & 3) {
                [low, high] if low % 2 == 0 && high == low + 1 => x[low / 2],
                pieces => {
                    let [low, high] = pieces.map(|piece| words.field(x[piece / 2], 32 * (piece as u32 % 2), 32));
                    words.with_field(low, 32, 32, high)
                }
            }),
            Vpextrw => [words.field(x[immediate / 4 % 2], 16 * (immediate as u32 % 4), 16), zero],
            Vpinsrw => {
                let (mut result, half) = (x, immediate / 4 % 2);
                result[half] = words.with_field(x[half], 16 * (immediate as u32 % 4), 16, y[0]);
                result
            }
            Vcvtsi2sd if bits_of(it, 2) == 32 => [self.int_to_double(y[0]), x[1]],
            Vcvttsd2si => [self.double_to_integer(Operator::Truncate, x[0], bits_of(it, 0))?, zero],
            Vcvtsd2si => [self.double_to_integer(Operator::Round, x[0], bits_of(it, 0))?, zero],
            Vcvttpd2dq if bits_of(it, 1) == 128 => {
                let [low, high] = x.map(|half| words.apply(Operator::Truncate, half, half));
                [words.with_field(low, 32, 32, high), zero]
            }
            Vcvtdq2pd => [0, 32].map(|start| words.field(x[0], start, 32)).map(|int| self.int_to_double(int)),
            _ => return None,
        })
    }
}
