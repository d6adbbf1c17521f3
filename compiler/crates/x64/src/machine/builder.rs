//! Writes a function, block by block.

use iced_x86::{ConditionCode, Mnemonic};
use rustc_hash::FxHashMap as HashMap;

use super::{Arg, Base, Block, Class, Function, Inst, Label, Mem, Reg, Terminator};

const REGISTER_ARGUMENTS: usize = 6;

pub struct Builder {
    pub function: Function,
    /// Instructions go to the end of this block, before its terminator, so it may be one that is finished.
    pub current: Label,
    /// Of the blocks that are bound from now on.
    pub frequency: f64,
    pooled: HashMap<Vec<u8>, Mem>,
    /// By register, the values that are known.
    pub constants: HashMap<u32, i64>,
}

impl Builder {
    pub fn new() -> Builder {
        let mut builder = Builder {
            function: Function::default(),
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

    /// A System V integer argument.
    pub fn argument(&mut self, position: usize) -> Reg {
        match position.checked_sub(REGISTER_ARGUMENTS) {
            Some(slot) => self.general(Mnemonic::Mov, &[Mem::new(Base::Incoming, 8 * slot as i32).into()]),
            None => {
                let reg = self.register(Class::General, 8);
                self.function.arguments.push((reg, position));
                reg
            }
        }
    }

    pub fn emit(&mut self, mut inst: Inst) {
        for arg in &mut inst.args {
            let Arg::Mem(mem @ Mem { index: Some(_), .. }) = arg else { continue };
            let known = mem.index.and_then(|(index, scale)| self.constants.get(&index.id)?.checked_mul(scale.into()));
            if let Some(Ok(displacement)) = known.map(|it| i32::try_from(it.saturating_add(mem.displacement.into()))) {
                *mem = Mem { index: None, displacement, ..*mem };
            }
        }
        let block = self.block();
        let is_vector = inst.defined().is_some_and(|def| def.class == Class::Vector);
        assert!(
            is_vector || !matches!(block.terminator, Terminator::Branch(..)),
            "it may change the flags of a branch"
        );
        block.insts.push(inst);
    }

    /// A store or a comparison.
    pub fn effect(&mut self, mnemonic: Mnemonic, args: &[Arg]) {
        self.emit(Inst { mnemonic, args: args.to_vec(), mask: None });
    }

    pub fn define(&mut self, mnemonic: Mnemonic, class: Class, bytes: u32, sources: &[Arg]) -> Reg {
        let def = self.register(class, bytes);
        self.effect(mnemonic, &[&[Arg::Def(def)], sources].concat());
        def
    }

    /// For instructions whose first operand is also a source.
    pub fn update(&mut self, mnemonic: Mnemonic, from: Reg, sources: &[Arg]) -> Reg {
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

    pub fn general(&mut self, mnemonic: Mnemonic, sources: &[Arg]) -> Reg {
        self.define(mnemonic, Class::General, 8, sources)
    }

    /// A 32-bit result, which clears the upper half.
    pub fn general32(&mut self, mnemonic: Mnemonic, sources: &[Arg]) -> Reg {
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

    pub fn block(&mut self) -> &mut Block {
        &mut self.function.blocks[self.current.0]
    }

    /// Starts a cold block that runs if the flags say `condition`. Once that has jumped, bind the returned label.
    pub fn side_path(&mut self, condition: ConditionCode) -> Label {
        let (side, rest) = (self.label(&[]), self.label(&[]));
        self.function.blocks[rest.0].is_cold = self.block().is_cold;
        self.block().terminator = Terminator::Branch(condition, [side.0, rest.0]);
        self.bind(side);
        self.block().is_cold = true;
        rest
    }

    pub fn finish(mut self, result: Reg) -> Function {
        self.block().terminator = Terminator::Return(Some(result));
        self.function
    }
}
