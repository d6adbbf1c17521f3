//! Runs a routine's code on words, along the way that some arguments take.

use hotstub_ir::BinaryOp::{Add, Shl};
use iced_x86::{Decoder, DecoderOptions, FlowControl, Instruction, OpKind, Register};
use rustc_hash::FxHashMap as HashMap;

use super::Path;
use super::flags::{Flags, Outcome, Relation};
use super::word::{Definition, Values, Word, Words};

const MAX_INSTRUCTIONS: usize = 500;
const USUAL_TABLE_BITS: u32 = 12;

/// Stands for the stack pointer. No real address is near it.
const STACK_TOP: u64 = 1 << 62;
const STACK_BYTES: u64 = 4096;

pub struct Follower<'a, 'b> {
    pub words: &'a mut Words<'b>,
    values: Values,
    general: [Word; 16],
    pub vectors: [[Word; 2]; 16],
    /// By aligned address.
    stack: HashMap<u64, Word>,
    pub flags: Flags,
    outcomes: Vec<Outcome>,
}

/// `None` if the way leaves the code, or has something that words cannot express.
pub fn follow(words: &mut Words<'_>, code: &[u8], start: u64, arity: usize, values: Values) -> Option<Path> {
    let unknown = words.define(Definition::Unknown);
    let (mut general, mut vectors) = ([unknown; 16], [[unknown; 2]; 16]);
    general[Register::RSP.number()] = words.constant(STACK_TOP);
    (0..arity).for_each(|position| vectors[position][0] = words.define(Definition::Argument(position)));
    let (stack, outcomes) = Default::default();
    let mut follower = Follower { words, values, general, vectors, stack, flags: Flags::Unknown, outcomes };
    let mut next = start;
    for instructions in 0..MAX_INSTRUCTIONS {
        let rest = code.get(usize::try_from(next.checked_sub(start)?).ok()?..)?;
        let it = Decoder::with_ip(64, rest, next, DecoderOptions::NONE).decode();
        next = match it.flow_control() {
            FlowControl::Next => follower.execute(&it).map(|()| it.next_ip())?,
            FlowControl::UnconditionalBranch => it.near_branch_target(),
            FlowControl::ConditionalBranch => {
                let jumps = follower.flags.outcome(follower.words, it.condition_code())?;
                if follower.decide(jumps)? { it.near_branch_target() } else { it.next_ip() }
            }
            FlowControl::Return => {
                let result = follower.vectors[0][0];
                follower.values.of(follower.words, result)?;
                return Some(Path { outcomes: follower.outcomes, result, instructions });
            }
            _ => return None,
        };
    }
    None
}

impl Follower<'_, '_> {
    /// Says whether it holds, and keeps the path to the lanes in which that is the same.
    fn decide(&mut self, outcome: Outcome) -> Option<bool> {
        let holds = outcome.holds(self.words, &mut self.values)?;
        if outcome.operands.iter().any(|&operand| self.words.as_constant(operand).is_none()) {
            hotstub_ir::position_or_push(&mut self.outcomes, if holds { outcome } else { !outcome });
        }
        Some(holds)
    }

    pub fn require(&mut self, outcome: Outcome) -> Option<()> {
        self.decide(outcome)?.then_some(())
    }

    /// Only general registers that are the low bits of theirs.
    fn number(register: Register) -> Option<usize> {
        let is_high_byte = matches!(register, Register::AH | Register::BH | Register::CH | Register::DH);
        (register.is_gpr() && !is_high_byte).then(|| register.full_register().number())
    }

    pub fn register(&mut self, register: Register) -> Option<Word> {
        Some(self.words.field(self.general[Self::number(register)?], 0, 8 * register.size() as u32))
    }

    pub fn set_register(&mut self, register: Register, value: Word) -> Option<()> {
        let (number, bits) = (Self::number(register)?, 8 * register.size() as u32);
        self.general[number] = match bits {
            32 | 64 => self.words.field(value, 0, bits),
            _ => self.words.with_field(self.general[number], 0, bits, value),
        };
        Some(())
    }

    pub fn address(&mut self, it: &Instruction) -> Option<Word> {
        if it.is_ip_rel_memory_operand() {
            return Some(self.words.constant(it.ip_rel_memory_address()));
        }
        (it.segment_prefix() == Register::None).then_some(())?;
        let (mut constant, mut variable) = (it.memory_displacement64(), self.words.constant(0));
        for (register, scale) in [(it.memory_base(), 1), (it.memory_index(), it.memory_index_scale())] {
            if register != Register::None {
                let value = self.register(register).filter(|_| register.is_gpr64())?;
                let term = self.words.with(Shl, value, scale.ilog2().into());
                match self.words.as_constant(term) {
                    Some(known) => constant = constant.wrapping_add(known),
                    None => variable = self.words.integer(Add, 64, variable, term),
                }
            }
        }
        Some(self.words.with(Add, variable, constant))
    }

    /// The aligned word of the stack that has all of these bytes, and the first of their bits.
    fn slot(&self, address: Word, bytes: u64) -> Option<(u64, u32)> {
        let address = self.words.as_constant(address).filter(|it| it.abs_diff(STACK_TOP) < STACK_BYTES)?;
        (address % 8 + bytes <= 8).then_some((address / 8, 8 * (address % 8) as u32))
    }

    fn stacked(&mut self, slot: u64) -> Word {
        self.stack.get(&slot).copied().unwrap_or_else(|| self.words.define(Definition::Unknown))
    }

    /// Of at most 8 bytes.
    pub fn load(&mut self, address: Word, bytes: u64) -> Option<Word> {
        let Some((slot, start)) = self.slot(address, bytes) else { return self.load_constant(address, bytes) };
        let whole = self.stacked(slot);
        Some(self.words.field(whole, start, 8 * bytes as u32))
    }

    /// An offset whose bits do not bound it is cut to some that do, and the path is kept to the lanes that this leaves alone.
    fn load_constant(&mut self, address: Word, bytes: u64) -> Option<Word> {
        self.words.load(address, bytes).or_else(|| {
            let (offset, table) = self.words.as_with(Add, address)?;
            let cut = self.words.field(offset, 0, USUAL_TABLE_BITS);
            self.require(Outcome::new(Relation::Equal, offset, cut))?;
            let address = self.words.with(Add, cut, table);
            self.words.load(address, bytes)
        })
    }

    /// Only to the stack, so a path has no effect besides its result.
    pub fn store(&mut self, address: Word, bytes: u64, value: Word) -> Option<()> {
        let (slot, start) = self.slot(address, bytes)?;
        let old = self.stacked(slot);
        self.stack.insert(slot, self.words.with_field(old, start, 8 * bytes as u32, value));
        Some(())
    }

    /// Both halves of an operand. One of 8 bytes or fewer is extended by zeros.
    pub fn read(&mut self, it: &Instruction, operand: u32) -> Option<[Word; 2]> {
        let (register, bytes, zero) = (it.op_register(operand), it.memory_size().size() as u64, self.words.constant(0));
        Some(match it.op_kind(operand) {
            OpKind::Register if register.is_xmm() => *self.vectors.get(register.number())?,
            OpKind::Register => [self.register(register)?, zero],
            OpKind::Memory => {
                let low = self.address(it).filter(|_| (1..=16).contains(&bytes))?;
                let high = self.words.with(Add, low, 8);
                [self.load(low, bytes.min(8))?, if bytes == 16 { self.load(high, 8)? } else { zero }]
            }
            _ => [self.words.constant(it.try_immediate(operand).ok()?), zero],
        })
    }

    /// To the first operand.
    pub fn write(&mut self, it: &Instruction, value: [Word; 2]) -> Option<()> {
        let (register, bytes) = (it.op0_register(), it.memory_size().size() as u64);
        match it.op0_kind() {
            OpKind::Register if register.is_xmm() => *self.vectors.get_mut(register.number())? = value,
            OpKind::Register => self.set_register(register, value[0])?,
            _ => {
                let address = self.address(it).filter(|_| (1..=8).contains(&bytes))?;
                self.store(address, bytes, value[0])?;
            }
        }
        Some(())
    }
}
