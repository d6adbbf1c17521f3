//! Instructions and blocks. An instruction is a mnemonic and operands; its encoding is chosen last.

use hotstub_kernel::{Base, Mem, Reg};
use iced_x86::{ConditionCode, Mnemonic};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fill {
    Zeros,
    Ones,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
pub struct Inst {
    pub mnemonic: Mnemonic,
    pub args: Vec<Arg>,
    /// An AVX-512 write mask. It zeroes the other lanes of a `Def`, and keeps those of anything else.
    pub mask: Option<Arg>,
}

impl Inst {
    pub fn all_args(&self) -> impl Iterator<Item = Arg> {
        self.args.iter().copied().chain(self.mask)
    }

    pub fn used(&self) -> impl Iterator<Item = Reg> {
        self.all_args().flat_map(Arg::used)
    }

    pub fn defined(&self) -> Option<Reg> {
        self.args.first()?.defined()
    }

    pub fn writes_memory(&self) -> bool {
        self.mnemonic == Mnemonic::Call || matches!(self.args.first(), Some(Arg::Mem(_)))
    }
}

#[derive(Clone, Debug)]
pub enum Terminator {
    Jump(usize, Vec<Reg>),
    /// Each target has no other predecessor and no parameters.
    Branch(ConditionCode, [usize; 2]),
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
pub struct Block {
    pub parameters: Vec<Reg>,
    pub insts: Vec<Inst>,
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

#[derive(Clone, Debug, Default)]
pub struct Function {
    pub blocks: Vec<Block>,
    /// The blocks in the order in which they were written. The first is the entry.
    pub order: Vec<usize>,
    /// The arguments that come in registers, with their positions.
    pub arguments: Vec<(Reg, usize)>,
    pub register_count: u32,
    pub pool: Vec<u8>,
    pub scratch_bytes: u32,
    /// Whether it ends with instructions that return 0 from wherever it has faulted.
    pub has_recovery: bool,
}
