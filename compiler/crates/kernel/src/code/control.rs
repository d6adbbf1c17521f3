//! Blocks, calls and constants, which are the same for every back end.

use super::builder::Hoisted;
use super::{Arg, Backend, Terminator};
use crate::{Base, Class, Constants, Control, Isa, Label, Mem, Memory, Reg, Scalars, Test, lane_bytes};

impl<B: Backend + Scalars> Control for B {
    fn label(&mut self, like: &[Reg]) -> Label {
        self.code_mut().label(like)
    }

    fn bind(&mut self, label: Label) -> Vec<Reg> {
        self.code_mut().bind(label)
    }

    fn jump(&mut self, label: Label, values: &[Reg]) {
        self.code_mut().block().terminator = Terminator::Jump(label.0, values.to_vec());
    }

    fn side_path(&mut self, test: Test) -> Label {
        let code = self.code_mut();
        let (side, rest) = (code.label(&[]), code.label(&[]));
        code.function.blocks[rest.0].is_cold = code.block().is_cold;
        code.block().terminator = Terminator::Branch(test, [side.0, rest.0]);
        code.bind(side);
        code.block().is_cold = true;
        rest
    }

    fn current(&mut self) -> &mut Label {
        &mut self.code_mut().current
    }

    fn frequency(&mut self) -> &mut f64 {
        &mut self.code_mut().frequency
    }

    fn mark_cold(&mut self) {
        self.code_mut().block().is_cold = true;
    }

    fn align(&mut self) {
        self.code_mut().block().is_aligned = true;
    }

    fn begin_constants(&mut self) {
        let code = self.code_mut();
        code.hoisted.push(Hoisted::new(code.current));
    }

    fn end_constants(&mut self) {
        self.code_mut().hoisted.pop();
    }

    fn argument(&mut self, position: usize) -> Reg {
        let numbers = B::registers(self.code().function.isa).arguments;
        if let Some(slot) = position.checked_sub(numbers.len()) {
            return self.load_scalar(Mem::new(Base::Incoming, 8 * slot as i32), 8, false);
        }
        let reg = self.code_mut().register(Class::General, 8);
        self.code_mut().function.arguments.push((reg, numbers[position]));
        reg
    }

    fn call(&mut self, address: usize, arguments: &[Reg], cycles: f64) {
        let numbers = B::registers(self.code().function.isa).arguments;
        let arguments = arguments.iter().zip(numbers).map(|(&reg, &number)| Arg::FixedUse(reg, number));
        call(self, address, arguments.collect(), cycles);
    }

    fn call_with_doubles(&mut self, address: usize, arguments: &[Reg], cycles: f64) -> Reg {
        let result = self.code_mut().register(Class::Vector, 16);
        let arguments = (0..).zip(arguments).map(|(number, &reg)| Arg::FixedUse(reg, number));
        call(self, address, [Arg::FixedDef(result, 0)].into_iter().chain(arguments).collect(), cycles);
        result
    }

    fn copy(&mut self, x: Reg) -> Reg {
        self.emit_copy(x)
    }

    fn scratch(&mut self, bytes: u32) -> Mem {
        self.code_mut().scratch(bytes)
    }

    fn pooled(&mut self, bytes: &[u8]) -> Mem {
        self.code_mut().pooled(bytes)
    }
}

fn call<B: Backend + Scalars>(backend: &mut B, address: usize, mut operands: Vec<Arg>, cycles: f64) {
    operands.push(backend.immediate(address as i64).into());
    backend.emit_call(operands);
    backend.code_mut().note_floats();
    backend.code_mut().block().extra_cycles += cycles as u32;
}

impl<B: Backend + Memory> Constants for B {
    fn isa(&self) -> Isa {
        self.code().function.isa
    }

    fn splat(&mut self, bits: u32, value: i64, bytes: u32) -> Reg {
        let pattern = lane_bytes(bits, std::iter::repeat_n(value, (8 * self.vector_bytes() / bits) as usize));
        hoist(self, pattern, 0).view(bytes)
    }

    fn constant(&mut self, mut pattern: Vec<u8>, bytes: u32) -> Reg {
        pattern.resize(bytes as usize, 0);
        hoist(self, pattern, self.code().hoisted.len() - 1)
    }
}

fn hoist<B: Backend + Memory>(backend: &mut B, pattern: Vec<u8>, depth: usize) -> Reg {
    let code = backend.code_mut();
    let (current, block) = (code.current, code.hoisted[depth].block);
    let comes_before = code.function.blocks[block.0].position < code.block().position;
    if let Some(&known) = code.hoisted[depth].constants.get(&pattern).filter(|_| comes_before) {
        return known;
    }
    let mem = code.pooled(&pattern);
    // Past about two thirds of the registers, a constant is better read from memory where it is used.
    let most = if code.function.isa.vector_registers() > 16 { 20 } else { 9 };
    if !comes_before || code.hoisted.iter().map(|it| it.constants.len()).sum::<usize>() >= most {
        return backend.load(mem, pattern.len() as u32);
    }
    code.current = block;
    let reg = backend.load(mem, pattern.len() as u32);
    backend.code_mut().current = current;
    backend.code_mut().hoisted[depth].constants.insert(pattern, reg);
    reg
}
