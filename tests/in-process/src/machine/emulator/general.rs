//! Instructions on general registers and masks.

use iced_x86::Mnemonic::*;
use iced_x86::{Instruction, OpKind, Register};

use super::{Flags, State, load_bits, low_bits, operand_bytes, signed, store};

impl State {
    pub fn scalar(&self, it: &Instruction, operand: u32) -> u64 {
        match it.op_kind(operand) {
            OpKind::Register => self.register(it.op_register(operand)),
            OpKind::Memory => load_bits(self.address(it), 8 * it.memory_size().size()),
            _ => it.immediate(operand),
        }
    }

    /// Writes the first operand.
    pub fn set_scalar(&mut self, it: &Instruction, value: u64) {
        if it.op0_kind() == OpKind::Memory {
            store(self.address(it), &value.to_le_bytes()[..it.memory_size().size()]);
        } else {
            self.set_register(it.op0_register(), value);
        }
    }

    pub fn push(&mut self, value: u64) {
        let top = self.register(Register::RSP) - 8;
        self.set_register(Register::RSP, top);
        store(top, &value.to_le_bytes());
    }

    fn pop(&mut self) -> u64 {
        let top = self.register(Register::RSP);
        self.set_register(Register::RSP, top + 8);
        load_bits(top, 64)
    }

    pub fn execute_general(&mut self, it: &Instruction) -> Option<()> {
        if it.mnemonic() == Push {
            self.push(self.scalar(it, 0));
        } else if it.mnemonic() == Idiv {
            // Kernels fill the upper half of the dividend with its sign.
            let bits = 8 * operand_bytes(it, 0);
            let [x, y] = [self.register(Register::RAX), self.scalar(it, 0)].map(|value| signed(value, bits));
            assert_eq!(signed(self.register(Register::RDX), bits), x >> 63);
            self.set_register(Register::RAX, (x / y) as u64 & low_bits(bits));
            self.set_register(Register::RDX, (x % y) as u64 & low_bits(bits));
        } else if let Some(flags) = self.comparison(it) {
            self.flags = Some(flags);
        } else {
            let value = if it.mnemonic() == Pop { self.pop() } else { self.general_result(it)? };
            self.set_scalar(it, value);
        }
        Some(())
    }

    fn comparison(&self, it: &Instruction) -> Option<Flags> {
        let bits = match it.mnemonic() {
            Cmp | Test => 8 * operand_bytes(it, 0),
            Kortestb => 8,
            Kortestw => 16,
            Kortestd => 32,
            Kortestq => 64,
            _ => return None,
        };
        let [x, y] = [0, 1].map(|operand| self.scalar(it, operand) & low_bits(bits));
        Some(match it.mnemonic() {
            Cmp => Flags { zero: x == y, carry: x < y, less: signed(x, bits) < signed(y, bits) },
            Test => Flags { zero: x & y == 0, carry: false, less: signed(x & y, bits) < 0 },
            _ => Flags { zero: x | y == 0, carry: x | y == low_bits(bits), less: false },
        })
    }

    fn general_result(&self, it: &Instruction) -> Option<u64> {
        let (operand, bits) = (|number| self.scalar(it, number), 8 * operand_bytes(it, 0));
        let unpacked = |half| (operand(1) & low_bits(half)) << half | operand(2) & low_bits(half);
        Some(match it.mnemonic() {
            Mov | Movzx | Kmovq => operand(1),
            Movsx | Movsxd => signed(operand(1), 8 * operand_bytes(it, 1)) as u64,
            Cmovl | Cmovge | Cmovg | Cmovle | Cmove | Cmovne | Cmovb | Cmovae => {
                operand(self.holds(it.condition_code()).into())
            }
            Lea => self.address(it),
            Add => operand(0).wrapping_add(operand(1)),
            Sub => operand(0).wrapping_sub(operand(1)),
            Imul if it.op_count() == 3 => operand(1).wrapping_mul(operand(2)),
            Imul => operand(0).wrapping_mul(operand(1)),
            Sar => (signed(operand(0), bits) >> (operand(1) % bits as u64)) as u64,
            Sarx => (signed(operand(1), bits) >> (operand(2) % bits as u64)) as u64,
            Shlx => operand(1) << (operand(2) % bits as u64),
            Shrx => operand(1) >> (operand(2) % bits as u64),
            And => operand(0) & operand(1),
            Or => operand(0) | operand(1),
            Xor => operand(0) ^ operand(1),
            Not => !operand(0),
            Neg => operand(0).wrapping_neg(),
            Shl => operand(0) << (operand(1) % bits as u64),
            Shr => operand(0) >> (operand(1) % bits as u64),
            Popcnt => operand(1).count_ones().into(),
            Tzcnt => u64::from(operand(1).trailing_zeros()).min(bits as u64),
            Lzcnt => u64::from(operand(1).leading_zeros()) - (64 - bits as u64),
            Blsr => operand(1) & operand(1).wrapping_sub(1),
            Bzhi => operand(1) & low_bits(operand(2) as u8 as usize),
            Kmovb => operand(1) & low_bits(8),
            Kmovw => operand(1) & low_bits(16),
            Kmovd => operand(1) & low_bits(32),
            Knotq => !operand(1),
            Kandq => operand(1) & operand(2),
            Kandnq => !operand(1) & operand(2),
            Korq => operand(1) | operand(2),
            Kxorq => operand(1) ^ operand(2),
            Kxnorw => !(operand(1) ^ operand(2)) & low_bits(16),
            Kshiftrq => operand(1).checked_shr(operand(2) as u32).unwrap_or(0),
            Kunpckbw => unpacked(8),
            Kunpckwd => unpacked(16),
            Kunpckdq => unpacked(32),
            _ => return None,
        })
    }
}
