//! Allocates registers, lays the blocks out and writes the bytes: code first, then constants.

use hotstub_ir::Rejection;
use iced_x86::{Code, ConditionCode, Encoder, Instruction, Mnemonic, OpKind, Register};
use regalloc2::{self as ra, Allocation, Edit, InstOrEdit, RegClass};

use super::allocate::{CALLEE_SAVED, Problem, SLOT_BYTES, Step};
use super::{Arg, Base, Class, Fill, Function, Inst, Mem, Reg, Terminator, forms};
use crate::Isa;

/// HotSpot leaves at least 80 KB of stack for a native call.
const MAX_FRAME_BYTES: usize = 60 * 1024;

const LOOP_ALIGNMENT: usize = 64;
const LONGEST_NOP: [u8; 8] = [0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0];

pub struct Encoded {
    pub bytes: Vec<u8>,
    pub code_length: usize,
    pub recovery: Option<usize>,
    /// For each block, its instructions after allocation, with moves and spills.
    pub insts: Vec<Vec<Inst>>,
}

/// From here on a [`Reg`]'s `id` is a hardware number.
fn physical(allocation: Allocation, like: Reg) -> Reg {
    Reg { id: allocation.as_reg().map_or(u32::MAX, |reg| reg.hw_enc() as u32), ..like }
}

fn general(number: usize) -> Reg {
    Reg { id: number as u32, class: Class::General, bytes: 8 }
}

fn plain(mnemonic: Mnemonic, args: &[Arg]) -> Inst {
    Inst { mnemonic, args: args.to_vec(), mask: None }
}

pub fn encode(function: &Function, isa: Isa) -> Result<Encoded, Rejection> {
    let problem = Problem::new(function, isa);
    let output = problem.solve()?;
    let frame_bytes = function.scratch_bytes as usize + output.num_spillslots * SLOT_BYTES;
    if frame_bytes > MAX_FRAME_BYTES {
        return Err(Rejection::TooLarge { what: "bytes of stack", limit: MAX_FRAME_BYTES });
    }
    let mut insts = vec![Vec::new(); function.blocks.len()];
    for (position, &index) in function.order.iter().enumerate() {
        for item in output.block_insts_and_edits(&problem, ra::Block::new(position)) {
            match item {
                InstOrEdit::Edit(&Edit::Move { from, to }) => insts[index].push(copy(from, to, function, isa)),
                InstOrEdit::Inst(inst) => {
                    if let Step::Inst(step) = problem.steps[inst.index()] {
                        assign(step, output.inst_allocs(inst), &mut insts[index]);
                    }
                }
            }
        }
    }
    let is_written =
        |number: &usize| insts.iter().flatten().filter_map(Inst::defined).any(|def| def.view(8) == general(*number));
    let frame = Frame { saved: CALLEE_SAVED.into_iter().filter(is_written).collect(), bytes: frame_bytes };
    let (bytes, code_length, recovery) = Writer::new(function, &insts).write(&frame)?;
    Ok(Encoded { bytes, code_length, recovery, insts })
}

fn copy(from: Allocation, to: Allocation, function: &Function, isa: Isa) -> Inst {
    let (mnemonic, class, bytes) = match from.as_reg().or(to.as_reg()).map(|reg| reg.class()) {
        Some(RegClass::Vector) => (Mnemonic::Vmovups, Class::Vector, isa.vector_bytes()),
        Some(RegClass::Float) => (Mnemonic::Kmovq, Class::Mask, 8),
        _ => (Mnemonic::Mov, Class::General, 8),
    };
    let place = |allocation: Allocation, in_register: fn(Reg) -> Arg| match allocation.as_stack() {
        Some(slot) => {
            Mem::new(Base::Scratch, (function.scratch_bytes as usize + slot.index() * SLOT_BYTES) as i32).into()
        }
        None => in_register(physical(allocation, Reg { id: 0, class, bytes })),
    };
    plain(mnemonic, &[place(to, Arg::Def), place(from, Arg::Use)])
}

fn assign(inst: &Inst, allocations: &[Allocation], out: &mut Vec<Inst>) {
    let mut allocations = allocations.iter();
    let mut next = |like: Reg| physical(allocations.next().copied().unwrap_or(Allocation::none()), like);
    let mut assign = |arg: Arg| match arg {
        Arg::Use(reg) => Arg::Use(next(reg)),
        Arg::Def(reg) => Arg::Def(next(reg)),
        Arg::Update { def, from } => Arg::Update { from: next(from), def: next(def) },
        Arg::Fresh(reg, fill) => {
            let reg = next(reg);
            let mnemonic = match (fill, reg.class) {
                (Fill::Zeros, _) => Mnemonic::Vxorps,
                (Fill::Ones, Class::Mask) => Mnemonic::Kxnorw,
                (Fill::Ones, _) => Mnemonic::Vpcmpeqd,
            };
            out.push(plain(mnemonic, &[Arg::Def(reg), reg.into(), reg.into()]));
            Arg::Fresh(reg, fill)
        }
        Arg::Mem(mem) => {
            let base = if let Base::Reg(base) = mem.base { Base::Reg(next(base)) } else { mem.base };
            Arg::Mem(Mem { base, index: mem.index.map(|(index, scale)| (next(index), scale)), ..mem })
        }
        Arg::FixedUse(reg, number) => Arg::FixedUse(next(reg), number),
        Arg::FixedDef(reg, number) => Arg::FixedDef(next(reg), number),
        Arg::Imm(_) => arg,
    };
    let assigned = Inst {
        mnemonic: inst.mnemonic,
        args: inst
            .args
            .iter()
            .map(|&arg| assign(arg))
            .filter(|it| !matches!(it, Arg::FixedUse(..) | Arg::FixedDef(..)))
            .collect(),
        mask: inst.mask.map(assign),
    };
    out.push(assigned);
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
        let mut insts = vec![plain(Mnemonic::Push, &[rbp]), plain(Mnemonic::Mov, &[rbp, rsp])];
        insts.extend(self.saved.iter().map(|&number| plain(Mnemonic::Push, &[general(number).into()])));
        if self.bytes > 0 {
            insts.extend([
                plain(Mnemonic::Sub, &[rsp, Arg::Imm(self.bytes as i64)]),
                plain(Mnemonic::And, &[rsp, Arg::Imm(-64)]),
            ]);
        }
        insts
    }

    fn epilogue(&self) -> Vec<Inst> {
        let mut insts = vec![plain(Mnemonic::Vzeroupper, &[])];
        if self.bytes > 0 {
            let saved = Mem::at(general(Frame::RBP)).plus(-8 * self.saved.len() as i64);
            insts.push(plain(Mnemonic::Lea, &[general(Frame::RSP).into(), saved.into()]));
        }
        insts.extend(
            self.saved.iter().rev().chain(&[Frame::RBP]).map(|&number| plain(Mnemonic::Pop, &[general(number).into()])),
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

struct Writer<'a> {
    function: &'a Function,
    insts: &'a [Vec<Inst>],
    encoder: Encoder,
    bytes: Vec<u8>,
    /// Where a 32-bit distance ends, and the block that it leads to.
    jumps: Vec<(usize, usize)>,
    /// Where a 32-bit distance starts that still takes the pool to be at offset 0.
    pool_references: Vec<usize>,
}

impl<'a> Writer<'a> {
    fn new(function: &'a Function, insts: &'a [Vec<Inst>]) -> Writer<'a> {
        Writer {
            function,
            insts,
            encoder: Encoder::new(64),
            bytes: Vec::new(),
            jumps: Vec::new(),
            pool_references: Vec::new(),
        }
    }

    /// The first block on the way that does something.
    fn destination(&self, block: usize) -> usize {
        match self.function.blocks[block].terminator {
            Terminator::Jump(target, _) if self.insts[block].is_empty() && block != 0 => self.destination(target),
            _ => block,
        }
    }

    fn write(mut self, frame: &Frame) -> Result<(Vec<u8>, usize, Option<usize>), Rejection> {
        let blocks = &self.function.blocks;
        let mut order: Vec<usize> =
            self.function.order.iter().copied().filter(|&block| self.destination(block) == block).collect();
        order.sort_by_key(|&block| blocks[block].is_cold);
        let mut starts = vec![0; blocks.len()];
        frame.prologue().iter().try_for_each(|inst| self.instruction(inst))?;
        for (position, &block) in order.iter().enumerate() {
            if blocks[block].is_aligned {
                self.align();
            }
            starts[block] = self.bytes.len();
            self.insts[block].iter().try_for_each(|inst| self.instruction(inst))?;
            let otherwise = match blocks[block].terminator {
                Terminator::Jump(target, _) => target,
                Terminator::Branch(condition, [target, otherwise]) => {
                    self.jump(&[0x0f, 0x80 + (condition as u8 - ConditionCode::o as u8)], target);
                    otherwise
                }
                Terminator::Return(_) => {
                    self.leave(frame)?;
                    continue;
                }
            };
            if order.get(position + 1) != Some(&self.destination(otherwise)) {
                self.jump(&[0xe9], otherwise);
            }
        }
        let recovery = self.function.has_recovery.then_some(self.bytes.len());
        if recovery.is_some() {
            self.instruction(&plain(Mnemonic::Mov, &[general(0).view(4).into(), Arg::Imm(0)]))?;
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
        self.bytes.extend(&self.function.pool);
        Ok((self.bytes, code_length, recovery))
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
        self.jumps.push((self.bytes.len(), self.destination(target)));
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
