//! Writes the bytes: code first, then constants.

use hotstub_ir::Rejection;
use hotstub_kernel::code::{Allocated, Arg, Encoded, Ending, Placed};
use hotstub_kernel::{Base, Class, Mem, Reg, Test};
use iced_x86::{Code, ConditionCode, Encoder, Instruction, Mnemonic, OpKind, Register};

use super::{Function, Inst, forms};

const LOOP_ALIGNMENT: usize = 64;
const LONGEST_NOP: [u8; 8] = [0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0];

fn general(number: usize) -> Reg {
    Reg { id: number as u32, class: Class::General, bytes: 8 }
}

fn condition_code(test: Test) -> ConditionCode {
    match test {
        Test::Equal => ConditionCode::e,
        Test::NotEqual => ConditionCode::ne,
        Test::Less => ConditionCode::l,
        Test::NotLess => ConditionCode::ge,
        Test::Greater => ConditionCode::g,
        Test::NotGreater => ConditionCode::le,
        Test::Below => ConditionCode::b,
        Test::NotBelow => ConditionCode::ae,
    }
}

pub fn encode(function: &Function, allocated: &Allocated<Mnemonic>) -> Result<Encoded, Rejection> {
    let frame = Frame { saved: allocated.saved[Class::General as usize].clone(), bytes: allocated.frame_bytes };
    let writer =
        Writer { encoder: Encoder::new(64), bytes: Vec::new(), jumps: Vec::new(), pool_references: Vec::new() };
    writer.write(function, allocated, &frame)
}

/// Always built on `rbp`, so that profilers can walk through a kernel.
struct Frame {
    saved: Vec<usize>,
    bytes: usize,
}

impl Frame {
    const RSP: usize = 4;
    const RBP: usize = 5;

    fn prologue(&self) -> Vec<Inst> {
        let (rsp, rbp) = (general(Frame::RSP).into(), general(Frame::RBP).into());
        let mut insts = vec![Inst::new(Mnemonic::Push, &[rbp]), Inst::new(Mnemonic::Mov, &[rbp, rsp])];
        insts.extend(self.saved.iter().map(|&number| Inst::new(Mnemonic::Push, &[general(number).into()])));
        if self.bytes > 0 {
            insts.extend([
                Inst::new(Mnemonic::Sub, &[rsp, Arg::Imm(self.bytes as i64)]),
                Inst::new(Mnemonic::And, &[rsp, Arg::Imm(-64)]),
            ]);
        }
        insts
    }

    fn epilogue(&self) -> Vec<Inst> {
        let mut insts = vec![Inst::new(Mnemonic::Vzeroupper, &[])];
        if self.bytes > 0 {
            let saved = Mem::at(general(Frame::RBP)).plus(-8 * self.saved.len() as i64);
            insts.push(Inst::new(Mnemonic::Lea, &[general(Frame::RSP).into(), saved.into()]));
        }
        insts.extend(
            self.saved
                .iter()
                .rev()
                .chain(&[Frame::RBP])
                .map(|&number| Inst::new(Mnemonic::Pop, &[general(number).into()])),
        );
        insts
    }
}

fn register(reg: Reg) -> Register {
    let first = match (reg.class, reg.bytes) {
        // The byte registers that need no prefix, `ah` to `bh`, stand between `bl` and `spl`.
        (Class::General, 1) if reg.id >= 4 => Register::AH,
        (Class::General, 1) => Register::AL,
        (Class::General, 2) => Register::AX,
        (Class::General, 4) => Register::EAX,
        (Class::General, _) => Register::RAX,
        (Class::Mask, _) => Register::K0,
        (Class::Vector, 16) => Register::XMM0,
        (Class::Vector, 32) => Register::YMM0,
        (Class::Vector, _) => Register::ZMM0,
    };
    first + reg.id
}

struct Writer {
    encoder: Encoder,
    bytes: Vec<u8>,
    /// Where a 32-bit distance ends, and the block that it leads to.
    jumps: Vec<(usize, usize)>,
    /// Where a 32-bit distance starts that still takes the pool to be at offset 0.
    pool_references: Vec<usize>,
}

impl Writer {
    fn write(
        mut self,
        function: &Function,
        allocated: &Allocated<Mnemonic>,
        frame: &Frame,
    ) -> Result<Encoded, Rejection> {
        let mut starts = vec![0; function.blocks.len()];
        frame.prologue().iter().try_for_each(|inst| self.instruction(inst))?;
        for Placed { block, branch, ending } in allocated.layout(function) {
            if function.blocks[block].is_aligned {
                self.align();
            }
            starts[block] = self.bytes.len();
            allocated.insts[block].iter().try_for_each(|inst| self.instruction(inst))?;
            if let Some((test, target)) = branch {
                self.jump(&[0x0f, 0x80 + (condition_code(test) as u8 - ConditionCode::o as u8)], target);
            }
            match ending {
                Ending::FallThrough => {}
                Ending::Jump(target) => self.jump(&[0xe9], target),
                Ending::Return => self.leave(frame)?,
            }
        }
        let recovery = function.has_recovery.then_some(self.bytes.len());
        if recovery.is_some() {
            self.instruction(&Inst::new(Mnemonic::Mov, &[general(0).view(4).into(), Arg::Imm(0)]))?;
            self.leave(frame)?;
        }
        let code_length = self.bytes.len();
        let pool_start = code_length.next_multiple_of(64);
        let jumps = self.jumps.iter().map(|&(end, target)| (end - 4, starts[target] as i32 - end as i32));
        for (at, amount) in jumps.chain(self.pool_references.iter().map(|&at| (at, pool_start as i32))) {
            if let Some(distance) = self.bytes[at..].first_chunk_mut() {
                *distance = (i32::from_le_bytes(*distance) + amount).to_le_bytes();
            }
        }
        self.bytes.resize(pool_start, 0xcc);
        self.bytes.extend(&function.pool);
        Ok(Encoded { bytes: self.bytes, code_length, recovery })
    }

    fn leave(&mut self, frame: &Frame) -> Result<(), Rejection> {
        frame.epilogue().iter().try_for_each(|inst| self.instruction(inst))?;
        self.raw(&Instruction::with(Code::Retnq))
    }

    fn align(&mut self) {
        let padding = self.bytes.len().next_multiple_of(LOOP_ALIGNMENT) - self.bytes.len();
        self.bytes.extend(LONGEST_NOP.repeat(padding / LONGEST_NOP.len()));
        if let Some(prefixes) = (padding % LONGEST_NOP.len()).checked_sub(1) {
            self.bytes.extend(std::iter::repeat_n(0x66, prefixes).chain([0x90]));
        }
    }

    fn jump(&mut self, opcode: &[u8], target: usize) {
        self.bytes.extend(opcode.iter().chain(&[0; 4]));
        self.jumps.push((self.bytes.len(), target));
    }

    fn instruction(&mut self, inst: &Inst) -> Result<(), Rejection> {
        let needs_evex = inst.used().chain(inst.all_args().filter_map(Arg::defined)).any(|reg| reg.id >= 16);
        let code = forms::find(inst, needs_evex)
            .ok_or_else(|| Rejection::Internal { detail: format!("no encoding for {inst:?}") })?;
        let mut instruction = Instruction::default();
        instruction.set_code(code);
        for (operand, &arg) in (0..).zip(&inst.args) {
            match (arg, arg.register()) {
                (_, Some(reg)) => instruction.set_op_register(operand, register(reg)),
                (Arg::Mem(mem), _) => set_memory(&mut instruction, operand, mem),
                (Arg::Imm(value), _) => {
                    let kind = forms::immediate_kind(code.op_code().op_kind(operand))
                        .map_or(OpKind::Immediate8, |(kind, _)| kind);
                    instruction.set_op_kind(operand, kind);
                    instruction.set_immediate_i64(operand, value);
                }
                _ => {}
            }
        }
        if let Some(mask) = inst.mask.and_then(Arg::register) {
            instruction.set_op_mask(register(mask));
            instruction.set_zeroing_masking(
                matches!(inst.args[0], Arg::Def(_)) && code.op_code().can_use_zeroing_masking() && !is_blend(inst),
            );
        }
        self.raw(&instruction)
    }

    fn raw(&mut self, instruction: &Instruction) -> Result<(), Rejection> {
        let start = self.bytes.len();
        self.encoder
            .encode(instruction, start as u64)
            .map_err(|error| Rejection::Internal { detail: format!("{:?}: {error}", instruction.code()) })?;
        if instruction.is_ip_rel_memory_operand() {
            self.pool_references.push(start + self.encoder.get_constant_offsets().displacement_offset());
        }
        self.bytes.extend(self.encoder.take_buffer());
        Ok(())
    }
}

/// A blend's mask chooses between its sources.
fn is_blend(inst: &Inst) -> bool {
    matches!(inst.mnemonic, Mnemonic::Vpblendmb | Mnemonic::Vpblendmw | Mnemonic::Vpblendmd | Mnemonic::Vpblendmq)
}

fn set_memory(instruction: &mut Instruction, operand: u32, mem: Mem) {
    // The saved `rbp` and the return address lie under the incoming arguments.
    let (base, displacement) = match mem.base {
        Base::Reg(base) => (register(base), mem.displacement),
        Base::Pool => (Register::RIP, mem.displacement),
        Base::Scratch => (Register::RSP, mem.displacement),
        Base::Incoming => (Register::RBP, mem.displacement + 16),
    };
    instruction.set_op_kind(operand, OpKind::Memory);
    instruction.set_memory_base(base);
    instruction.set_memory_displacement64(i64::from(displacement) as u64);
    instruction.set_memory_displ_size(u32::from(displacement != 0));
    if let Some((index, scale)) = mem.index {
        instruction.set_memory_index(register(index));
        instruction.set_memory_index_scale(scale);
    }
}
