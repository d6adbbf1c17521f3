//! Presents a function to `regalloc2`.

use hotstub_ir::Rejection;
use regalloc2::{
    self as ra, InstRange, MachineEnv, Operand, OperandConstraint, OperandKind, OperandPos, PReg, PRegSet, RegClass,
    VReg,
};

use super::{Arg, Backend, Function, Inst, RegisterFile, Terminator};
use crate::{Class, Reg};

/// Spill slots are counted in these.
pub const SLOT_BYTES: usize = 8;

/// One instruction as the allocator numbers them.
#[derive(Clone, Copy)]
pub enum Step<'a, O> {
    Arguments,
    Inst(&'a Inst<O>),
    End(&'a Terminator),
}

/// Its blocks are numbered by their positions in `Function::order`.
pub struct Problem<'a, B: Backend> {
    pub steps: Vec<Step<'a, B::Opcode>>,
    pub registers: RegisterFile,
    operands: Vec<Vec<Operand>>,
    blocks: Vec<BlockInfo>,
    register_count: usize,
    vector_bytes: usize,
}

struct BlockInfo {
    steps: InstRange,
    parameters: Vec<VReg>,
    passed: Vec<VReg>,
    successors: Vec<ra::Block>,
    predecessors: Vec<ra::Block>,
    is_cold: bool,
}

fn class_of(class: Class) -> RegClass {
    match class {
        Class::General => RegClass::Int,
        Class::Mask => RegClass::Float,
        Class::Vector => RegClass::Vector,
    }
}

fn registers(class: Class, numbers: &[Vec<usize>; 3]) -> PRegSet {
    numbers[class as usize].iter().fold(PRegSet::empty(), |set, &number| set.with(PReg::new(number, class_of(class))))
}

fn virtual_register(reg: Reg) -> VReg {
    VReg::new(reg.id as usize, class_of(reg.class))
}

/// For each argument its uses and then its definition, which is also how the encoder reads them back.
fn operands_of<B: Backend>(inst: &Inst<B::Opcode>) -> Vec<Operand> {
    let mut operands = Vec::new();
    for arg in inst.all_args() {
        let fixed = |reg, number| PReg::new(number, virtual_register(reg).class());
        operands.extend(arg.used().map(|reg| match arg {
            Arg::FixedUse(_, number) => Operand::reg_fixed_use(virtual_register(reg), fixed(reg, number)),
            _ => Operand::reg_use(virtual_register(reg)),
        }));
        operands.extend(match arg {
            Arg::Def(def) => Some(Operand::reg_def(virtual_register(def))),
            Arg::FixedDef(def, number) => Some(Operand::reg_fixed_def(virtual_register(def), fixed(def, number))),
            Arg::Update { def, .. } => Some(Operand::reg_reuse_def(virtual_register(def), operands.len() - 1)),
            Arg::Fresh(def, _) => {
                Some(Operand::new(virtual_register(def), OperandConstraint::Reg, OperandKind::Def, OperandPos::Early))
            }
            _ => None,
        });
    }
    if let Some(limit) = B::vector_limit(inst.mnemonic) {
        for it in operands.iter_mut().filter(|it| it.class() == RegClass::Vector) {
            *it = Operand::new(it.vreg(), OperandConstraint::Limit(limit), it.kind(), it.pos());
        }
    }
    operands
}

impl<'a, B: Backend> Problem<'a, B> {
    pub fn new(function: &'a Function<B::Opcode>) -> Self {
        let mut numbers = vec![ra::Block::invalid(); function.blocks.len()];
        function.order.iter().enumerate().for_each(|(position, &index)| numbers[index] = ra::Block::new(position));
        let fixed = |&(reg, number): &(Reg, usize)| {
            Operand::reg_fixed_def(virtual_register(reg), PReg::new(number, RegClass::Int))
        };
        let (mut steps, mut operands) = (vec![Step::Arguments], vec![function.arguments.iter().map(fixed).collect()]);
        let mut blocks: Vec<BlockInfo> = Vec::new();
        for block in function.order.iter().map(|&index| &function.blocks[index]) {
            let first = if blocks.is_empty() { 0 } else { steps.len() };
            steps.extend(block.insts.iter().map(Step::Inst).chain([Step::End(&block.terminator)]));
            operands.extend(block.insts.iter().map(operands_of::<B>));
            let mut passed: Vec<VReg> = block.terminator.used().iter().copied().map(virtual_register).collect();
            let returned = if matches!(block.terminator, Terminator::Return(_)) { passed.pop() } else { None };
            operands.push(
                returned.map(|value| Operand::reg_fixed_use(value, PReg::new(0, RegClass::Int))).into_iter().collect(),
            );
            blocks.push(BlockInfo {
                steps: InstRange::new(ra::Inst::new(first), ra::Inst::new(steps.len())),
                parameters: block.parameters.iter().copied().map(virtual_register).collect(),
                successors: block.terminator.targets().iter().map(|&target| numbers[target]).collect(),
                predecessors: Vec::new(),
                is_cold: block.is_cold,
                passed,
            });
        }
        for position in 0..blocks.len() {
            for successor in blocks[position].successors.clone() {
                blocks[successor.index()].predecessors.push(ra::Block::new(position));
            }
        }
        Problem {
            steps,
            operands,
            blocks,
            register_count: function.register_count as usize,
            vector_bytes: function.isa.vector_bytes() as usize,
            registers: B::registers(function.isa),
        }
    }

    /// Builds with debug assertions, as tests are, also run the allocator's checker.
    pub fn solve(&self) -> Result<ra::Output, Rejection> {
        let machine = MachineEnv {
            preferred_regs_by_class: Class::ALL.map(|class| registers(class, &self.registers.free)),
            non_preferred_regs_by_class: Class::ALL.map(|class| registers(class, &self.registers.preserved)),
            scratch_by_class: [None; 3],
            fixed_stack_slots: Vec::new(),
        };
        let failed =
            |error: &dyn std::fmt::Debug| Rejection::Internal { detail: format!("register allocation: {error:?}") };
        let options = ra::RegallocOptions { validate_ssa: cfg!(debug_assertions), ..ra::RegallocOptions::default() };
        let output = ra::run(self, &machine, &options).map_err(|error| failed(&error))?;
        if cfg!(debug_assertions) {
            let mut checker = ra::checker::Checker::new(self, &machine);
            checker.prepare(&output);
            checker.run().map_err(|errors| failed(&errors))?;
        }
        Ok(output)
    }
}

impl<B: Backend> ra::Function for Problem<'_, B> {
    fn num_insts(&self) -> usize {
        self.steps.len()
    }

    fn num_blocks(&self) -> usize {
        self.blocks.len()
    }

    fn entry_block(&self) -> ra::Block {
        ra::Block::new(0)
    }

    fn block_insns(&self, block: ra::Block) -> InstRange {
        self.blocks[block.index()].steps
    }

    fn block_succs(&self, block: ra::Block) -> &[ra::Block] {
        &self.blocks[block.index()].successors
    }

    fn block_preds(&self, block: ra::Block) -> &[ra::Block] {
        &self.blocks[block.index()].predecessors
    }

    fn block_params(&self, block: ra::Block) -> &[VReg] {
        &self.blocks[block.index()].parameters
    }

    fn is_ret(&self, inst: ra::Inst) -> bool {
        matches!(self.steps[inst.index()], Step::End(Terminator::Return(_)))
    }

    fn is_branch(&self, inst: ra::Inst) -> bool {
        matches!(self.steps[inst.index()], Step::End(Terminator::Jump(..) | Terminator::Branch(..)))
    }

    fn branch_blockparams(&self, block: ra::Block, _: ra::Inst, _: usize) -> &[VReg] {
        &self.blocks[block.index()].passed
    }

    fn inst_operands(&self, inst: ra::Inst) -> &[Operand] {
        &self.operands[inst.index()]
    }

    fn inst_clobbers(&self, inst: ra::Inst) -> PRegSet {
        let call = match self.steps[inst.index()] {
            Step::Inst(call) if B::is_call(call.mnemonic) => call,
            _ => return PRegSet::empty(),
        };
        // Of a vector register that it preserves, a callee keeps only 64 bits.
        let mut lost = registers(Class::Vector, &self.registers.preserved);
        Class::ALL.into_iter().for_each(|class| lost.union_from(registers(class, &self.registers.free)));
        // The allocator wants a result's register left out.
        if call.defined().is_some() {
            lost.remove(PReg::new(0, RegClass::Vector));
        }
        lost
    }

    fn num_vregs(&self) -> usize {
        self.register_count
    }

    fn spillslot_size(&self, class: RegClass) -> usize {
        if class == RegClass::Vector { self.vector_bytes / SLOT_BYTES } else { 1 }
    }

    fn is_block_cold(&self, block: ra::Block) -> bool {
        self.blocks[block.index()].is_cold
    }
}
