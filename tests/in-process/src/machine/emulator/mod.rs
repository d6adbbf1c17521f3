//! Interprets an AVX-512 kernel's machine code, so that every machine can test both instruction sets.
//!
//! It knows only the instructions that kernels use, and panics on others. Memory is the process's own, so guard pages
//! stop an emulated kernel as they do a real one.

mod general;
mod lanes;
mod shuffles;
mod vector;

use iced_x86::{ConditionCode, Decoder, DecoderOptions, FlowControl, Instruction, Mnemonic, OpKind, Register};

use self::vector::Vector;

/// More than the largest frame of a kernel.
const STACK_WORDS: usize = 4096;
const ARGUMENT_REGISTERS: [Register; 6] =
    [Register::RDI, Register::RSI, Register::RDX, Register::RCX, Register::R8, Register::R9];

/// In every register at the start, since a kernel may assume nothing of them.
const JUNK: u64 = 0xd1ce_5eed_0bad_cafe;

pub struct Emulator {
    /// In order of address.
    instructions: Vec<Instruction>,
}

struct Flags {
    zero: bool,
    carry: bool,
    less: bool,
}

struct State {
    general: [u64; 16],
    masks: [u64; 8],
    vectors: [Vector; 32],
    /// `None` unless a comparison was the last to set them.
    flags: Option<Flags>,
}

impl Emulator {
    /// `address` is where `code` lies, with its constants behind it.
    pub fn new(code: &[u8], address: usize) -> Self {
        Self { instructions: Decoder::with_ip(64, code, address as u64, DecoderOptions::NONE).into_iter().collect() }
    }

    /// # Safety
    /// It must be safe to call the code with these System V arguments, on a processor that has its instructions.
    pub unsafe fn call(&self, arguments: &[i64]) -> i64 {
        let mut state =
            State { general: [JUNK; 16], masks: [JUNK; 8], vectors: [Vector::of(64, 8, |_| JUNK); 32], flags: None };
        let mut stack = Vec::<u64>::with_capacity(STACK_WORDS);
        state.set_register(Register::RSP, (stack.as_mut_ptr().expose_provenance() + 8 * STACK_WORDS) as u64);
        ARGUMENT_REGISTERS.iter().zip(arguments).for_each(|(&to, &value)| state.set_register(to, value as u64));
        arguments.iter().skip(ARGUMENT_REGISTERS.len()).rev().for_each(|&value| state.push(value as u64));
        state.push(JUNK);
        let mut next = 0;
        loop {
            let it = &self.instructions[next];
            next += 1;
            match it.flow_control() {
                FlowControl::Next => state.execute(it),
                // SAFETY: the caller vouches for what the kernel calls.
                FlowControl::IndirectCall => unsafe { state.call(state.register(it.op0_register())) },
                FlowControl::Return => return state.register(Register::RAX) as i64,
                _ if state.holds(it.condition_code()) => {
                    let found = self.instructions.binary_search_by_key(&it.near_branch_target(), Instruction::ip);
                    next = found.expect("a jump leads to an instruction");
                }
                _ => {}
            }
        }
    }
}

impl State {
    fn execute(&mut self, it: &Instruction) {
        if it.rflags_modified() != 0 {
            self.flags = None;
        }
        if matches!(it.mnemonic(), Mnemonic::Nop | Mnemonic::Vzeroupper) {
            return;
        }
        let has_vector = (0..it.op_count()).any(|operand| it.op_register(operand).is_vector_register());
        let known = if has_vector { self.execute_vector(it) } else { self.execute_general(it) };
        assert!(known.is_some(), "the emulator lacks {:?}", it.code());
    }

    /// Runs a routine on the processor. It leaves junk in each register that a callee may change.
    ///
    /// # Safety
    /// At the address is a C function that takes up to two integers and two `double`s.
    unsafe fn call(&mut self, address: u64) {
        assert_eq!(self.register(Register::RSP) % 16, 0, "the stack is aligned at a call");
        let start = std::ptr::with_exposed_provenance::<()>(address as usize);
        // SAFETY: the caller vouches for it, and the convention lets a callee ignore further arguments.
        let function = unsafe { std::mem::transmute::<*const (), extern "C" fn(u64, u64, f64, f64) -> f64>(start) };
        let [x, y] = [0, 1].map(|number| f64::from_bits(self.vectors[number].lane(64, 0)));
        let result = function(self.register(Register::RDI), self.register(Register::RSI), x, y).to_bits();
        [0, 1, 2, 6, 7, 8, 9, 10, 11].into_iter().for_each(|number| self.general[number] = JUNK);
        (self.masks, self.vectors, self.flags) = ([JUNK; 8], [Vector::of(64, 8, |_| JUNK); 32], None);
        self.vectors[0] = Vector::of(64, 8, |lane| if lane == 0 { result } else { JUNK });
    }

    fn holds(&self, condition: ConditionCode) -> bool {
        if condition == ConditionCode::None {
            return true;
        }
        let &Flags { zero, carry, less } = self.flags.as_ref().expect("a condition follows a comparison");
        match condition {
            ConditionCode::e => zero,
            ConditionCode::ne => !zero,
            ConditionCode::b => carry,
            ConditionCode::ae => !carry,
            ConditionCode::l => less,
            ConditionCode::ge => !less,
            ConditionCode::le => less || zero,
            ConditionCode::g => !less && !zero,
            _ => panic!("the emulator lacks the condition {condition:?}"),
        }
    }

    fn register(&self, register: Register) -> u64 {
        match register {
            Register::None => 0,
            _ if register.is_k() => self.masks[register.number()],
            _ => self.general[register.full_register().number()] & low_bits(8 * register.size()),
        }
    }

    fn set_register(&mut self, register: Register, value: u64) {
        if register.is_k() {
            return self.masks[register.number()] = value;
        }
        assert!(register.size() >= 4, "the emulator lacks writes to {register:?}");
        self.general[register.full_register().number()] = value & low_bits(8 * register.size());
    }

    /// Without the index if that is a vector.
    fn address(&self, it: &Instruction) -> u64 {
        if it.is_ip_rel_memory_operand() {
            return it.ip_rel_memory_address();
        }
        let index = if it.memory_index().is_vector_register() { 0 } else { self.register(it.memory_index()) };
        let base = self.register(it.memory_base()).wrapping_add(it.memory_displacement64());
        base.wrapping_add(index.wrapping_mul(it.memory_index_scale().into()))
    }
}

/// Of a register or of memory.
fn operand_bytes(it: &Instruction, operand: u32) -> usize {
    if it.op_kind(operand) == OpKind::Memory { it.memory_size().size() } else { it.op_register(operand).size() }
}

fn low_bits(count: usize) -> u64 {
    if count >= 64 { u64::MAX } else { (1 << count) - 1 }
}

fn signed(value: u64, bits: usize) -> i64 {
    (value << (64 - bits)) as i64 >> (64 - bits)
}

fn load(address: u64, into: &mut [u8]) {
    // SAFETY: the caller of `Emulator::call` vouches for what the kernel reads.
    unsafe { into.as_mut_ptr().copy_from(std::ptr::with_exposed_provenance(address as usize), into.len()) };
}

fn load_bits(address: u64, bits: usize) -> u64 {
    let mut bytes = [0; 8];
    load(address, &mut bytes[..bits / 8]);
    u64::from_le_bytes(bytes)
}

fn store(address: u64, bytes: &[u8]) {
    // SAFETY: the caller of `Emulator::call` vouches for what the kernel writes.
    unsafe { bytes.as_ptr().copy_to(std::ptr::with_exposed_provenance_mut(address as usize), bytes.len()) };
}
