//! Writes a function, block by block.

use rustc_hash::FxHashMap as HashMap;

use super::{Arg, Block, Function, Inst, Terminator};
use crate::{Base, Class, Isa, Label, Mem, Reg};

/// Constants that were loaded in a block which runs before their users.
pub(super) struct Hoisted {
    pub block: Label,
    pub constants: HashMap<Vec<u8>, Reg>,
}

impl Hoisted {
    pub fn new(block: Label) -> Hoisted {
        Hoisted { block, constants: HashMap::default() }
    }
}

pub struct Builder<O> {
    pub function: Function<O>,
    /// Instructions go to the end of this block, before its terminator, so it may be one that is finished.
    pub current: Label,
    /// Of the blocks that are bound from now on.
    pub frequency: f64,
    pooled: HashMap<Vec<u8>, Mem>,
    /// By register, the values that are known.
    pub constants: HashMap<u32, i64>,
    /// First the splats, which the whole kernel shares, and then the constants of each loop that is being written.
    pub(super) hoisted: Vec<Hoisted>,
}

impl<O> Builder<O> {
    pub fn new(isa: Isa) -> Self {
        let mut builder = Builder {
            function: Function {
                isa,
                blocks: Vec::new(),
                order: Vec::new(),
                arguments: Vec::new(),
                register_count: 0,
                pool: Vec::new(),
                scratch_bytes: 0,
                has_recovery: false,
                follows_float_mode: false,
            },
            hoisted: vec![Hoisted::new(Label(0))],
            current: Label(0),
            frequency: 0.0,
            pooled: HashMap::default(),
            constants: HashMap::default(),
        };
        let entry = builder.label(&[]);
        builder.bind(entry);
        builder
    }

    pub fn register(&mut self, class: Class, bytes: u32) -> Reg {
        self.function.register_count += 1;
        Reg { id: self.function.register_count - 1, class, bytes }
    }

    pub fn emit(&mut self, mut inst: Inst<O>) {
        for arg in &mut inst.args {
            if let Arg::Mem(mem) = arg {
                *mem = self.without_known_index(*mem);
            }
        }
        let keeps_flags = inst.defined().is_some_and(|def| def.class == Class::Vector || !self.function.isa.is_x86());
        let block = self.block();
        assert!(keeps_flags || !matches!(block.terminator, Terminator::Branch(..)), "it may change a branch's flags");
        block.insts.push(inst);
    }

    pub fn note_floats(&mut self) {
        self.function.follows_float_mode = true;
    }

    /// A store or a comparison.
    pub fn effect(&mut self, mnemonic: O, args: &[Arg]) {
        self.emit(Inst::new(mnemonic, args));
    }

    pub fn define(&mut self, mnemonic: O, class: Class, bytes: u32, sources: &[Arg]) -> Reg {
        let def = self.register(class, bytes);
        self.effect(mnemonic, &[&[Arg::Def(def)], sources].concat());
        def
    }

    /// For instructions whose first operand is also a source.
    pub fn update(&mut self, mnemonic: O, from: Reg, sources: &[Arg]) -> Reg {
        let def = self.register(from.class, from.bytes);
        self.effect(mnemonic, &[&[Arg::Update { def, from }], sources].concat());
        def
    }

    /// Puts a write mask on the last instruction.
    pub fn mask_last(&mut self, mask: Arg) {
        if let Some(inst) = self.function.blocks[self.current.0].insts.last_mut() {
            inst.mask = Some(mask);
        }
    }

    pub fn general(&mut self, mnemonic: O, sources: &[Arg]) -> Reg {
        self.define(mnemonic, Class::General, 8, sources)
    }

    /// A 32-bit result, which clears the upper half.
    pub fn general32(&mut self, mnemonic: O, sources: &[Arg]) -> Reg {
        self.define(mnemonic, Class::General, 4, sources).view(8)
    }

    pub fn pooled(&mut self, bytes: &[u8]) -> Mem {
        let pool = &mut self.function.pool;
        *self.pooled.entry(bytes.to_vec()).or_insert_with(|| {
            pool.resize(pool.len().next_multiple_of(bytes.len().next_power_of_two().min(64)), 0);
            pool.extend(bytes);
            Mem::new(Base::Pool, (pool.len() - bytes.len()) as i32)
        })
    }

    /// Stack space, aligned to 64 bytes.
    pub fn scratch(&mut self, bytes: u32) -> Mem {
        let start = self.function.scratch_bytes;
        self.function.scratch_bytes += bytes.next_multiple_of(64);
        Mem::new(Base::Scratch, start as i32)
    }

    /// A block whose parameters are of the same kinds as `like`.
    pub fn label(&mut self, like: &[Reg]) -> Label {
        let parameters = like.iter().map(|reg| self.register(reg.class, reg.bytes)).collect();
        let block = Block {
            parameters,
            insts: Vec::new(),
            terminator: Terminator::Return(None),
            is_cold: false,
            is_aligned: false,
            position: 0,
            frequency: 0.0,
            extra_cycles: 0,
        };
        self.function.blocks.push(block);
        Label(self.function.blocks.len() - 1)
    }

    /// Goes on at `label`, and gives its parameters.
    pub fn bind(&mut self, label: Label) -> Vec<Reg> {
        self.current = label;
        (self.block().position, self.block().frequency) = (self.function.order.len(), self.frequency);
        self.function.order.push(label.0);
        self.block().parameters.clone()
    }

    pub fn block(&mut self) -> &mut Block<O> {
        &mut self.function.blocks[self.current.0]
    }

    pub fn finish(mut self, result: Reg) -> Function<O> {
        self.block().terminator = Terminator::Return(Some(result));
        self.function
    }
}
