//! What all back ends share: instructions over virtual registers in SSA form, and the way from there to their order in memory.

mod allocate;
mod assign;
mod builder;
mod control;
mod folding;
mod inst;
mod layout;

use hotstub_ir::Rejection;

pub use self::assign::Allocated;
pub use self::builder::Builder;
pub use self::folding::Folded;
pub use self::inst::{Arg, Block, Fill, Function, Inst, Terminator};
pub use self::layout::{Ending, Placed};
use crate::{Class, Isa, Reg};

/// By hardware number.
pub struct RegisterFile {
    /// Those of the C convention's first integer arguments. A result is in number 0.
    pub arguments: &'static [usize],
    /// For each [`Class`], those that a kernel may overwrite, and those that it must restore.
    pub free: [Vec<usize>; 3],
    pub preserved: [Vec<usize>; 3],
}

pub struct Encoded {
    /// Instructions, and then the constants that they read.
    pub bytes: Vec<u8>,
    pub code_length: usize,
    pub recovery: Option<usize>,
}

/// What a target adds to the shared code. It gets [`Control`](crate::Control) and [`Constants`](crate::Constants) for that.
pub trait Backend {
    type Opcode: Copy;

    fn code(&self) -> &Builder<Self::Opcode>;
    fn code_mut(&mut self) -> &mut Builder<Self::Opcode>;
    fn into_code(self) -> Builder<Self::Opcode>;
    /// The last operand is the function's address.
    fn emit_call(&mut self, operands: Vec<Arg>);
    fn emit_copy(&mut self, x: Reg) -> Reg;

    fn registers(isa: Isa) -> RegisterFile;
    fn is_call(opcode: Self::Opcode) -> bool;
    /// How many vector registers it can name, if not all.
    fn vector_limit(_: Self::Opcode) -> Option<usize> {
        None
    }
    /// Joins instructions. `uses` counts the readers of each register.
    fn combine(block: &mut Block<Self::Opcode>, uses: &[u32]);
    /// A copy of a whole register, or its spill or reload.
    fn moving(to: Arg, from: Arg, class: Class) -> Inst<Self::Opcode>;
    fn filling(reg: Reg, fill: Fill) -> Inst<Self::Opcode>;
    fn encode(function: &Function<Self::Opcode>, allocated: &Allocated<Self::Opcode>) -> Result<Encoded, Rejection>;
    /// Its share of a loop's time.
    fn cycles(inst: &Inst<Self::Opcode>) -> f64;
}

pub struct Assembled {
    pub encoded: Encoded,
    /// Estimated, for a turn of the main loop and for the rest of a call, in which each smaller stage runs once or so.
    pub cycles_per_turn: f64,
    pub cycles_per_call: f64,
}

pub fn assemble<B: Backend>(mut function: Function<B::Opcode>) -> Result<Assembled, Rejection> {
    let uses = function.remove_unused();
    function.blocks.iter_mut().for_each(|block| B::combine(block, &uses));
    let allocated = assign::allocate::<B>(&function)?;
    let blocks = function.blocks.iter().zip(&allocated.insts).filter(|(block, _)| !block.is_cold);
    let (cycles_per_turn, cycles_per_call) = blocks.fold((0.0, 0.0), |(turn, rest), (block, insts)| {
        let cycles = insts.iter().map(B::cycles).sum::<f64>() + f64::from(block.extra_cycles);
        if block.frequency > 0.0 { (turn + block.frequency * cycles, rest) } else { (turn, rest + cycles) }
    });
    Ok(Assembled { encoded: B::encode(&function, &allocated)?, cycles_per_turn, cycles_per_call })
}
