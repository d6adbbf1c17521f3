//! The bytecode of one hook.

use hotstub_classfile::stack_map::VerificationType;
use hotstub_classfile::write::{Assembler, PoolBuilder};
use hotstub_classfile::{Condition, Constant, Element, Instruction, Kind, Operator, Result, StackOp};

use crate::{Returns, Site, Variable};

pub const HOOK_CLASS: &str = "java/lang/HotstubHook";
const HOOK_DESCRIPTOR: &str = "(I)Ljava/lang/invoke/MethodHandle;";

/// The most bytes that [`resume_test`] and [`exit_notice`] take.
pub(crate) const RESUME_LENGTH: u32 = 9;
pub(crate) const EXIT_LENGTH: u32 = 6;

/// The classes that a hook may resolve through its class's loader.
pub const REQUIRED_CLASSES: [&str; 5] = [HOOK_CLASS, HANDLE, OBJECT, FLOAT, DOUBLE];

const HANDLE: &str = "java/lang/invoke/MethodHandle";
pub(crate) const OBJECT: &str = "java/lang/Object";
const FLOAT: &str = "java/lang/Float";
const DOUBLE: &str = "java/lang/Double";

/// Straight-line code whose branches all lead to its last instruction: a `pop` of the one reference that every path
/// leaves on the stack. That needs no new local, and a single new frame.
///
/// If the site [hides its stores](Site::hides_stores), the path with the call leaves by a jump backwards, to where
/// the other path has been already. HotSpot words a message in one pass over the code, and so never sees the stores.
pub(crate) struct HookCode {
    pub bytes: Vec<u8>,
    pub max_stack: usize,
    /// Each branch target's offset, and what is on the stack there.
    pub frames: Vec<(u32, Option<VerificationType>)>,
}

/// Each branch target's offset, and the class of what is on the stack there.
type Frames = Vec<(usize, Option<&'static str>)>;

impl HookCode {
    /// The length of the hook if its number takes three bytes to push, which is the most.
    pub fn length(site: &Site) -> u32 {
        let access = |variable: &Variable| match variable.slot {
            0..=3 => 1,
            4..=255 => 2,
            _ => 4,
        };
        if let (true, [parameters @ .., _]) = (site.is_method, &site.inputs[..]) {
            let returned = site.returned.map(|slot| Variable { slot, kind: Kind::Reference });
            return 19 + EXIT_LENGTH + parameters.iter().chain(&returned).map(access).sum::<u32>();
        }
        let store_bits = |output: &Variable| {
            let is_floating = matches!(output.kind, Kind::Float | Kind::Double);
            u32::from(output.kind.slots() == 1) + 3 * u32::from(is_floating) + access(output)
        };
        let results = match site.returns() {
            Returns::Nothing => 1,
            Returns::Value(_) => 1 + access(&site.outputs[0]),
            Returns::Pair => 5 + site.outputs.iter().map(store_bits).sum::<u32>(),
            Returns::Array => {
                4 + (0..).zip(&site.outputs).map(|(i, it)| 3 + u32::from(i > 5) + store_bits(it)).sum::<u32>()
            }
        };
        14 + site.inputs.iter().map(access).sum::<u32>() + results + 7 * u32::from(site.hides_stores)
    }

    pub fn new(site: &Site, number: i32, pool: &mut PoolBuilder) -> Result<Self> {
        let mut code = Assembler::new(pool);
        code.int(number).invoke_static(HOOK_CLASS, "at", HOOK_DESCRIPTOR).emit(Instruction::Stack(StackOp::Dup));
        let frames =
            if site.is_method { Self::for_method(site, number, &mut code) } else { Self::for_loop(site, &mut code) };
        let code = code.finish()?;
        let mut on_stack = |class| VerificationType::Object(pool.class(class));
        let frames = frames.into_iter().map(|(at, class)| (at as u32, class.map(&mut on_stack))).collect();
        debug_assert!((0..=4).contains(&(i64::from(Self::length(site)) - code.bytes.len() as i64)));
        Ok(Self { bytes: code.bytes, max_stack: code.max_stack, frames })
    }

    /// It returns from the method if the stub has run.
    fn for_method(site: &Site, number: i32, code: &mut Assembler<'_>) -> Frames {
        let [off, body] = [(); 2].map(|()| code.label());
        code.if_null(true, off);
        site.inputs[..site.inputs.len() - 1].iter().for_each(|input| _ = code.load(input.kind, input.slot));
        code.int(0).invoke_exact(&site.handle_descriptor()).if_zero(Condition::Eq, body);
        code.int(number).invoke_static(HOOK_CLASS, "left", "(I)V");
        site.returned.into_iter().for_each(|slot| _ = code.load(Kind::Reference, slot));
        code.emit(Instruction::Return(site.returned.map(|_| Kind::Reference)));
        let off_at = code.mark(off).assume_stack(1).position();
        let body_at = code.emit(Instruction::Stack(StackOp::Pop)).mark(body).position();
        vec![(off_at, Some(OBJECT)), (body_at, None)]
    }

    fn for_loop(site: &Site, code: &mut Assembler<'_>) -> Frames {
        let [call, done, exit, end] = [(); 4].map(|()| code.label());
        let mut frames = Vec::new();
        if site.hides_stores {
            code.if_null(false, call).emit(Instruction::Stack(StackOp::Pop));
            frames.push((code.position(), None));
            code.mark(exit).goto(end).assume_stack(1).mark(call);
            frames.push((code.position(), Some(HANDLE)));
        } else {
            code.if_null(true, done);
        }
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
                store_bits(code, &site.outputs[1]);
            }
            Returns::Array => {
                code.emit(Instruction::Stack(StackOp::Dup)).if_null(true, done);
                for (index, output) in (0..).zip(&site.outputs) {
                    code.emit(Instruction::Stack(StackOp::Dup)).int(index).emit(Instruction::ArrayLoad(Element::Long));
                    store_bits(code, output);
                }
            }
        }
        if site.returns() != Returns::Array {
            code.constant(Constant::Null);
        }
        frames.push((code.position(), Some(OBJECT)));
        code.mark(done).emit(Instruction::Stack(StackOp::Pop));
        if site.hides_stores {
            code.goto(exit).mark(end);
        }
        frames.push((code.position(), None));
        frames
    }
}

/// Leaves on the stack whether to go back to the hook. The splicer adds the branch.
pub(crate) fn resume_test(number: i32, pool: &mut PoolBuilder) -> Result<Vec<u8>> {
    call("resumes", "(I)Z", number, pool)
}

pub(crate) fn exit_notice(number: i32, pool: &mut PoolBuilder) -> Result<Vec<u8>> {
    call("left", "(I)V", number, pool)
}

fn call(name: &str, descriptor: &str, number: i32, pool: &mut PoolBuilder) -> Result<Vec<u8>> {
    let mut code = Assembler::new(pool);
    code.int(number).invoke_static(HOOK_CLASS, name, descriptor);
    Ok(code.finish()?.bytes)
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
