//! Instructions and blocks. An instruction is a mnemonic and operands; its encoding is chosen last.

use crate::{Base, Isa, Mem, Reg, Test};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fill {
    Zeros,
    Ones,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arg {
    Use(Reg),
    Def(Reg),
    /// An operand that is read and then written.
    Update {
        def: Reg,
        from: Reg,
    },
    /// A register apart from all the other operands, filled first and then written, as a gather needs.
    Fresh(Reg, Fill),
    /// Operands that an instruction has in the register of this number, without naming it.
    FixedUse(Reg, usize),
    FixedDef(Reg, usize),
    Mem(Mem),
    Imm(i64),
}

impl From<Reg> for Arg {
    fn from(reg: Reg) -> Arg {
        Arg::Use(reg)
    }
}

impl From<Mem> for Arg {
    fn from(mem: Mem) -> Arg {
        Arg::Mem(mem)
    }
}

impl Arg {
    pub fn defined(self) -> Option<Reg> {
        match self {
            Arg::Def(def) | Arg::Update { def, .. } | Arg::Fresh(def, _) | Arg::FixedDef(def, _) => Some(def),
            _ => None,
        }
    }

    pub fn used(self) -> impl Iterator<Item = Reg> {
        let regs = match self {
            Arg::Use(reg) | Arg::Update { from: reg, .. } | Arg::FixedUse(reg, _) => [Some(reg), None],
            Arg::Mem(mem) => {
                [if let Base::Reg(base) = mem.base { Some(base) } else { None }, mem.index.map(|index| index.0)]
            }
            _ => [None, None],
        };
        regs.into_iter().flatten()
    }

    /// The register that the encoding names.
    pub fn register(self) -> Option<Reg> {
        if let Arg::Use(reg) = self { Some(reg) } else { self.defined() }
    }
}

/// One that defines nothing stores or sets the flags.
#[derive(Clone, Debug)]
pub struct Inst<O> {
    pub mnemonic: O,
    pub args: Vec<Arg>,
    /// An AVX-512 write mask. It zeroes the other lanes of a `Def`, and keeps those of anything else.
    pub mask: Option<Arg>,
}

impl<O> Inst<O> {
    pub fn new(mnemonic: O, args: &[Arg]) -> Self {
        Inst { mnemonic, args: args.to_vec(), mask: None }
    }

    pub fn all_args(&self) -> impl Iterator<Item = Arg> {
        self.args.iter().copied().chain(self.mask)
    }

    pub fn used(&self) -> impl Iterator<Item = Reg> {
        self.all_args().flat_map(Arg::used)
    }

    pub fn defined(&self) -> Option<Reg> {
        self.args.first()?.defined()
    }
}

#[derive(Clone, Debug)]
pub enum Terminator {
    Jump(usize, Vec<Reg>),
    /// Each target has no other predecessor and no parameters.
    Branch(Test, [usize; 2]),
    Return(Option<Reg>),
}

impl Terminator {
    pub fn used(&self) -> &[Reg] {
        match self {
            Terminator::Jump(_, values) => values,
            Terminator::Branch(..) => &[],
            Terminator::Return(value) => value.as_slice(),
        }
    }

    pub fn targets(&self) -> &[usize] {
        match self {
            Terminator::Jump(target, _) => std::slice::from_ref(target),
            Terminator::Branch(_, targets) => targets,
            Terminator::Return(_) => &[],
        }
    }
}

#[derive(Clone, Debug)]
pub struct Block<O> {
    pub parameters: Vec<Reg>,
    pub insts: Vec<Inst<O>>,
    pub terminator: Terminator,
    /// Placed after the other blocks.
    pub is_cold: bool,
    pub is_aligned: bool,
    /// In [`Function::order`].
    pub position: usize,
    /// How often it runs in one turn of the main loop, and the cycles that counting its instructions would miss.
    pub frequency: f64,
    pub extra_cycles: u32,
}

#[derive(Clone, Debug)]
pub struct Function<O> {
    pub isa: Isa,
    pub blocks: Vec<Block<O>>,
    /// The blocks in the order in which they were written. The first is the entry.
    pub order: Vec<usize>,
    /// The arguments that come in registers, with the numbers of those.
    pub arguments: Vec<(Reg, usize)>,
    pub register_count: u32,
    pub pool: Vec<u8>,
    pub scratch_bytes: u32,
    /// Whether it ends with instructions that return 0 from wherever it has faulted.
    pub has_recovery: bool,
    /// Whether it has an instruction that obeys the thread's floating-point mode.
    pub follows_float_mode: bool,
}

impl<O> Function<O> {
    /// Removes the instructions whose results are not used, and gives the number of uses of each register.
    pub(super) fn remove_unused(&mut self) -> Vec<u32> {
        let mut uses = vec![0u32; self.register_count as usize];
        for block in &self.blocks {
            let used = block.insts.iter().flat_map(Inst::used).chain(block.terminator.used().iter().copied());
            used.for_each(|reg| uses[reg.id as usize] += 1);
        }
        for &index in self.order.iter().rev() {
            let insts = &mut self.blocks[index].insts;
            for position in (0..insts.len()).rev() {
                let (inst, is_unused) = (&insts[position], |def: Reg| uses[def.id as usize] == 0);
                if inst.defined().is_some() && inst.all_args().filter_map(Arg::defined).all(is_unused) {
                    insts.remove(position).used().for_each(|reg| uses[reg.id as usize] -= 1);
                }
            }
        }
        self.arguments.retain(|(reg, _)| uses[reg.id as usize] > 0);
        uses
    }
}
