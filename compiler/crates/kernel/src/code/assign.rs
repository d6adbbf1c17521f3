//! Rewrites a function with the registers that the allocator chose. From here on a [`Reg`]'s `id` is a hardware number.

use hotstub_ir::Rejection;
use regalloc2::{self as ra, Allocation, Edit, InstOrEdit, RegClass};

use super::allocate::{Problem, SLOT_BYTES, Step};
use super::{Arg, Backend, Function, Inst};
use crate::{Base, Class, Mem, Reg};

/// HotSpot leaves at least 80 KB of stack for a native call.
const MAX_FRAME_BYTES: usize = 60 * 1024;

pub struct Allocated<O> {
    /// For each block, with moves and spills, and without the operands that are in fixed registers.
    pub insts: Vec<Vec<Inst<O>>>,
    /// The function's scratch space, and then its spills.
    pub frame_bytes: usize,
    /// For each [`Class`], the registers that it must restore.
    pub saved: [Vec<usize>; 3],
}

fn physical(allocation: Allocation, like: Reg) -> Reg {
    Reg { id: allocation.as_reg().map_or(u32::MAX, |reg| reg.hw_enc() as u32), ..like }
}

pub fn allocate<B: Backend>(function: &Function<B::Opcode>) -> Result<Allocated<B::Opcode>, Rejection> {
    let problem = Problem::<B>::new(function);
    let output = problem.solve()?;
    let frame_bytes = function.scratch_bytes as usize + output.num_spillslots * SLOT_BYTES;
    if frame_bytes > MAX_FRAME_BYTES {
        return Err(Rejection::TooLarge { what: "bytes of stack", limit: MAX_FRAME_BYTES });
    }
    let mut insts = vec![Vec::new(); function.blocks.len()];
    for (position, &index) in function.order.iter().enumerate() {
        for item in output.block_insts_and_edits(&problem, ra::Block::new(position)) {
            match item {
                InstOrEdit::Edit(&Edit::Move { from, to }) => insts[index].push(copy::<B>(from, to, function)),
                InstOrEdit::Inst(inst) => {
                    if let Step::Inst(step) = problem.steps[inst.index()] {
                        assign::<B>(step, output.inst_allocs(inst), &mut insts[index]);
                    }
                }
            }
        }
    }
    let written = || insts.iter().flatten().filter_map(Inst::defined);
    let saved = Class::ALL.map(|class| {
        let is_written = |&number: &usize| written().any(|def| (def.class, def.id as usize) == (class, number));
        problem.registers.preserved[class as usize].iter().copied().filter(is_written).collect()
    });
    Ok(Allocated { insts, frame_bytes, saved })
}

fn copy<B: Backend>(from: Allocation, to: Allocation, function: &Function<B::Opcode>) -> Inst<B::Opcode> {
    let (class, bytes) = match from.as_reg().or(to.as_reg()).map(|reg| reg.class()) {
        Some(RegClass::Vector) => (Class::Vector, function.isa.vector_bytes()),
        Some(RegClass::Float) => (Class::Mask, 8),
        _ => (Class::General, 8),
    };
    let place = |allocation: Allocation, in_register: fn(Reg) -> Arg| match allocation.as_stack() {
        Some(slot) => {
            Mem::new(Base::Scratch, (function.scratch_bytes as usize + slot.index() * SLOT_BYTES) as i32).into()
        }
        None => in_register(physical(allocation, Reg { id: 0, class, bytes })),
    };
    B::moving(place(to, Arg::Def), place(from, Arg::Use), class)
}

fn assign<B: Backend>(inst: &Inst<B::Opcode>, allocations: &[Allocation], out: &mut Vec<Inst<B::Opcode>>) {
    let mut allocations = allocations.iter();
    let mut next = |like: Reg| physical(allocations.next().copied().unwrap_or(Allocation::none()), like);
    let mut assign = |arg: Arg| match arg {
        Arg::Use(reg) => Arg::Use(next(reg)),
        Arg::Def(reg) => Arg::Def(next(reg)),
        Arg::Update { def, from } => Arg::Update { from: next(from), def: next(def) },
        Arg::Fresh(reg, fill) => {
            let reg = next(reg);
            out.push(B::filling(reg, fill));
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
