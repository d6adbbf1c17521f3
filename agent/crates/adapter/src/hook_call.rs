//! The callee's side of a hook's call: where the arguments are, and how results go back.

use hotstub_classfile::write::{Assembler, Frame};
use hotstub_classfile::{Constant, Element, Instruction, Kind, Operator, StackOp};
use hotstub_hook::{Returns, Site};

use crate::operators::{Local, arithmetic, to_bits};

pub(crate) struct HookCall {
    pub descriptor: String,
    pub returns: Returns,
    pub inputs: Vec<Local>,
    /// Results are kept in the arguments' own slots, so a method may return at any point.
    pub outputs: Vec<Local>,
    /// The first slot after the arguments.
    pub free_slot: u16,
}

impl HookCall {
    pub fn of(site: &Site) -> Self {
        let mut free_slot = 0;
        let inputs: Vec<_> = site.inputs.iter().map(|input| Local::take(&mut free_slot, input.kind)).collect();
        let local_of = |slot| site.inputs.iter().position(|input| input.slot == slot).map(|position| inputs[position]);
        let outputs = site.outputs.iter().map(|output| local_of(output.slot).expect("an output is an input")).collect();
        Self { descriptor: site.handle_descriptor(), returns: site.returns(), inputs, outputs, free_slot }
    }

    /// A frame in which only the arguments are live.
    pub fn frame(&self) -> Frame {
        Frame { locals: self.inputs.iter().map(|input| input.kind.into()).collect(), stack: Vec::new() }
    }

    pub fn push_inputs(&self, code: &mut Assembler) {
        self.inputs.iter().for_each(|input| input.load(code));
    }

    /// Passes the call on to the handle on the stack.
    pub fn forward(&self, code: &mut Assembler) {
        self.push_inputs(code);
        code.invoke_exact(&self.descriptor);
        self.return_top(code);
    }

    pub fn return_top(&self, code: &mut Assembler) {
        code.emit(Instruction::Return(match self.returns {
            Returns::Nothing => None,
            Returns::Value(kind) => Some(kind),
            Returns::Pair => Some(Kind::Long),
            Returns::Array => Some(Kind::Reference),
        }));
    }

    /// Returns the outputs' slots. `scratch` is a `long[]`, and may be left out while no progress has been made.
    pub fn return_outputs(&self, code: &mut Assembler, scratch: Option<Local>) {
        let push_bits = |code: &mut Assembler, output: Local| {
            output.load(code);
            to_bits(code, output.kind);
        };
        match (self.returns, scratch) {
            (Returns::Nothing, _) => {}
            (Returns::Value(_), _) => self.outputs[0].load(code),
            (Returns::Pair, _) => {
                push_bits(code, self.outputs[0]);
                arithmetic(code.long(u32::MAX.into()), Kind::Long, Operator::And);
                push_bits(code, self.outputs[1]);
                arithmetic(code.int(32), Kind::Long, Operator::Shl);
                arithmetic(code, Kind::Long, Operator::Or);
            }
            (Returns::Array, None) => {
                code.constant(Constant::Null);
            }
            (Returns::Array, Some(scratch)) => {
                scratch.load(code);
                for (index, &output) in (0..).zip(&self.outputs) {
                    push_bits(code.emit(Instruction::Stack(StackOp::Dup)).int(index), output);
                    code.emit(Instruction::ArrayStore(Element::Long));
                }
            }
        }
        self.return_top(code);
    }
}
