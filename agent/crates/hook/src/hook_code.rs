//! The bytecode of one hook.

use hotstub_classfile::write::{Assembler, PoolBuilder};
use hotstub_classfile::{Constant, Element, Instruction, Kind, Operator, Result, StackOp};

use crate::{Returns, Site, Variable};

pub const HOOK_CLASS: &str = "java/lang/HotstubHook";
pub const HOOK_METHOD: &str = "at";
pub const HOOK_DESCRIPTOR: &str = "(ILjava/lang/Object;)Ljava/lang/invoke/MethodHandle;";

/// The classes that a hook may resolve through its class's loader.
pub const REQUIRED_CLASSES: [&str; 5] = [HOOK_CLASS, "java/lang/invoke/MethodHandle", OBJECT, FLOAT, DOUBLE];

pub(crate) const OBJECT: &str = "java/lang/Object";
const FLOAT: &str = "java/lang/Float";
const DOUBLE: &str = "java/lang/Double";

/// Site numbers from here on take the most bytes to push.
pub(crate) const LONGEST_SITE_NUMBER: i32 = i16::MAX as i32;

/// Straight-line code whose branches all lead to its last instruction: a `pop` of the one reference that every path
/// leaves on the stack. That needs no new local, and a single new frame.
pub(crate) struct HookCode {
    pub bytes: Vec<u8>,
    pub max_stack: usize,
}

impl HookCode {
    pub fn new(site: &Site, number: i32, pool: &mut PoolBuilder) -> Result<Self> {
        let mut code = Assembler::new(pool);
        let done = code.label();
        code.int(number);
        match site.hint {
            Some(hint) => code.load(Kind::Reference, site.inputs[hint].slot),
            None => code.constant(Constant::Null),
        };
        code.invoke_static(HOOK_CLASS, HOOK_METHOD, HOOK_DESCRIPTOR);
        code.emit(Instruction::Stack(StackOp::Dup)).if_null(true, done);
        for input in &site.inputs {
            code.load(input.kind, input.slot);
        }
        code.invoke_exact(&site.handle_descriptor());
        match site.returns() {
            Returns::Nothing => {}
            Returns::Value(kind) => {
                code.store(kind, site.outputs[0].slot);
            }
            Returns::Pair => {
                store_bits(code.emit(Instruction::Stack(StackOp::Dup2)), &site.outputs[0]);
                code.int(32).emit(Instruction::Arithmetic { kind: Kind::Long, op: Operator::Ushr });
                store_bits(&mut code, &site.outputs[1]);
            }
            Returns::Array => {
                code.emit(Instruction::Stack(StackOp::Dup)).if_null(true, done);
                for (index, output) in (0..).zip(&site.outputs) {
                    code.emit(Instruction::Stack(StackOp::Dup)).int(index).emit(Instruction::ArrayLoad(Element::Long));
                    store_bits(&mut code, output);
                }
            }
        }
        if site.returns() != Returns::Array {
            code.constant(Constant::Null);
        }
        code.mark(done).emit(Instruction::Stack(StackOp::Pop));
        code.finish().map(|code| Self { bytes: code.bytes, max_stack: code.max_stack })
    }
}

/// Stores the value whose bits are in the `long` on the stack.
fn store_bits(code: &mut Assembler<'_>, output: &Variable) {
    from_bits(code, output.kind);
    code.store(output.kind, output.slot);
}

pub(crate) fn from_bits(code: &mut Assembler<'_>, kind: Kind) {
    if kind.slots() == 1 {
        code.emit(Instruction::Convert { from: Kind::Long, to: Element::Int });
    }
    match kind {
        Kind::Float => code.invoke_static(FLOAT, "intBitsToFloat", "(I)F"),
        Kind::Double => code.invoke_static(DOUBLE, "longBitsToDouble", "(J)D"),
        _ => code,
    };
}
