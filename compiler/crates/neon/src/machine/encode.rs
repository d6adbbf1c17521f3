//! Writes the bytes: code first, then constants.
//!
//! A kernel has no landing pad, since only a page that is mapped with `PROT_BTI` checks for one. It does not sign its return
//! address either: only the function that has signed one authenticates it.

use dynasmrt::{DynasmApi, DynasmLabelApi};
use hotstub_ir::Rejection;
use hotstub_kernel::code::{Allocated, Arg, Encoded, Ending, Placed};
use hotstub_kernel::{Base, Class, Test};

use super::access::{self, ADDRESS, TEMPORARY};
use super::{Assembler, Function, Inst, Opcode, Operand};

const FRAME_POINTER: Operand = Operand(29);
const STACK_POINTER: Operand = Operand(31);
/// The frame pointer and the return address.
const RECORD_BYTES: i64 = 16;

const LOOP_ALIGNMENT: usize = 32;

pub fn encode(function: &Function, allocated: &Allocated<Opcode>) -> Result<Encoded, Rejection> {
    let (mut code, frame) = (Assembler::new(0), Frame::new(allocated));
    let labels = Vec::from_iter(function.blocks.iter().map(|_| code.new_dynamic_label()));
    frame.enter(&mut code);
    for Placed { block, branch, ending } in allocated.layout(function) {
        while function.blocks[block].is_aligned && !code.offset().0.is_multiple_of(LOOP_ALIGNMENT) {
            write_to!(code; nop);
        }
        code.dynamic_label(labels[block]);
        allocated.insts[block].iter().for_each(|inst| (inst.mnemonic.write)(&mut code, &operands(inst)));
        match branch.map(|(test, target)| (test, labels[target])) {
            Some((Test::Equal, target)) => write_to!(code; b.eq =>target),
            Some((Test::NotEqual, target)) => write_to!(code; b.ne =>target),
            Some((Test::Less, target)) => write_to!(code; b.lt =>target),
            Some((Test::NotLess, target)) => write_to!(code; b.ge =>target),
            Some((Test::Greater, target)) => write_to!(code; b.gt =>target),
            Some((Test::NotGreater, target)) => write_to!(code; b.le =>target),
            Some((Test::Below, target)) => write_to!(code; b.lo =>target),
            Some((Test::NotBelow, target)) => write_to!(code; b.hs =>target),
            None => {}
        }
        match ending {
            Ending::FallThrough => {}
            Ending::Jump(target) => write_to!(code; b =>labels[target]),
            Ending::Return => frame.leave(&mut code),
        }
    }
    let recovery = function.has_recovery.then(|| code.offset().0);
    if recovery.is_some() {
        write_to!(code; mov x0, xzr);
        frame.leave(&mut code);
    }
    let code_length = code.offset().0;
    write_to!(code; .align 64; ->pool:);
    code.extend(&function.pool);
    // A conditional branch reaches a megabyte.
    let bytes = code.finalize().map_err(|_| Rejection::TooLarge { what: "bytes of code", limit: 1 << 20 })?;
    Ok(Encoded { bytes, code_length, recovery })
}

fn operands(inst: &Inst) -> Vec<Operand> {
    let mut operands = Vec::new();
    for &arg in &inst.args {
        match arg {
            Arg::Imm(value) => operands.push(Operand(value)),
            Arg::Mem(mem) => {
                let (base, below) = match mem.base {
                    Base::Reg(base) => (Operand(base.id.into()), 0),
                    Base::Scratch => (STACK_POINTER, 0),
                    Base::Incoming => (FRAME_POINTER, RECORD_BYTES),
                    Base::Pool => unreachable!("the pool's address is in a register"),
                };
                match mem.index {
                    Some((index, scale)) => operands.extend([base, Operand(index.id.into()), Operand(scale.into())]),
                    None => operands.extend([base, Operand(below + i64::from(mem.displacement))]),
                }
            }
            _ => operands.extend(arg.register().map(|reg| Operand(reg.id.into()))),
        }
    }
    operands
}

/// It always has a frame record, so that profilers can walk through a kernel. The saved registers lie under that.
struct Frame {
    saved: Vec<(Class, Operand)>,
    bytes: usize,
}

impl Frame {
    fn new(allocated: &Allocated<Opcode>) -> Frame {
        let of_class =
            |class: Class| allocated.saved[class as usize].iter().map(move |&it| (class, Operand(it as i64)));
        let saved = Vec::from_iter(Class::ALL.into_iter().flat_map(of_class));
        Frame { bytes: allocated.frame_bytes + 8 * saved.len(), saved }
    }

    fn transfer(&self, code: &mut Assembler, [general, vector]: [Opcode; 2]) {
        for (slot, &(class, register)) in (1..).zip(&self.saved) {
            let opcode = if class == Class::General { general } else { vector };
            (opcode.write)(code, &[register, FRAME_POINTER, Operand(-8 * slot)]);
        }
    }

    /// Nothing is stored under the stack pointer, where a signal's frame would overwrite it.
    fn enter(&self, code: &mut Assembler) {
        write_to!(code; stp x29, x30, [sp, -16]!; mov x29, sp);
        if self.bytes > 0 {
            (ADDRESS.write)(code, &[TEMPORARY, FRAME_POINTER, Operand(-(self.bytes as i64))]);
            write_to!(code; and sp, X(TEMPORARY), !63);
        }
        self.transfer(code, [access::store_general(8), access::store_vector(8)]);
    }

    fn leave(&self, code: &mut Assembler) {
        self.transfer(code, [access::load_general(8, false), access::load_vector(8)]);
        if self.bytes > 0 {
            write_to!(code; mov sp, x29);
        }
        write_to!(code; ldp x29, x30, [sp], 16; ret);
    }
}
