//! The class that gets every call which no stub fits:
//!
//! ```java
//! if (site.missed()) {
//!     MethodHandle fresh = site.sample(references, primitives);
//!     if (fresh != null) return fresh.invokeExact(inputs);
//! }
//! return unchanged;
//! ```

use hotstub_classfile::write::{Assembler, Frame, FrameType};
use hotstub_classfile::{Condition, Element, Instruction, Kind, StackOp};
use hotstub_hook::Site;

use crate::class::{DONT_INLINE, HiddenClass, OBJECT, SITE};
use crate::hook_call::HookCall;
use crate::operators::{Local, to_bits};
use crate::{Generated, Result};

/// Has the hook's type, as the class's idle method does.
pub const SAMPLE_METHOD: &str = "sample";

/// The JVM's code for `long` in `newarray`.
const LONG_ELEMENTS: u8 = 11;

/// The class finds its site by `number`.
pub fn sampler(site: &Site, number: i32) -> Result<Generated> {
    let call = HookCall::of(site);
    let mut class = HiddenClass::new("java/lang/HotstubSampler");
    class.method(SAMPLE_METHOD, &call.descriptor, &[DONT_INLINE], |code, _| {
        let [recording, recorded, out_of_memory, discard, unchanged] = [(); 5].map(|()| code.label());
        push_site(code, number).invoke_virtual(SITE, "missed", "()Z").if_zero(Condition::Eq, unchanged);

        push_site(code.mark(recording), number);
        push_arguments(code, &call.inputs);
        code.invoke_virtual(SITE, "sample", "([Ljava/lang/Object;[J)Ljava/lang/invoke/MethodHandle;").mark(recorded);
        code.emit(Instruction::Stack(StackOp::Dup)).if_null(true, discard);
        call.forward(code);

        // C1 refuses a handler that a branch also leads to.
        let one_object = Frame { stack: vec![FrameType::Object(OBJECT.into())], ..call.frame() };
        code.handler(recording, recorded, out_of_memory, Some("java/lang/OutOfMemoryError"));
        code.bind(out_of_memory, one_object.clone()).goto(discard).bind(discard, one_object);
        code.emit(Instruction::Stack(StackOp::Pop)).bind(unchanged, call.frame());
        call.return_outputs(code, None);
        Ok(())
    })?;
    class.finish(&call.descriptor)
}

fn push_site<'c, 'p>(code: &'c mut Assembler<'p>, number: i32) -> &'c mut Assembler<'p> {
    code.int(number).invoke_static("java/lang/HotstubAgent", "site", &format!("(I)L{SITE};"))
}

/// Pushes an `Object[]` and a `long[]`, which between them hold each argument at its position.
pub(crate) fn push_arguments(code: &mut Assembler, inputs: &[Local]) {
    let length = inputs.len() as i32;
    code.int(length).new_reference_array(OBJECT);
    for (position, input) in (0..).zip(inputs).filter(|(_, input)| input.kind == Kind::Reference) {
        input.load(code.emit(Instruction::Stack(StackOp::Dup)).int(position));
        code.emit(Instruction::ArrayStore(Element::Reference));
    }
    code.int(length).emit(Instruction::NewArray(LONG_ELEMENTS));
    for (position, input) in (0..).zip(inputs).filter(|(_, input)| input.kind != Kind::Reference) {
        input.load(code.emit(Instruction::Stack(StackOp::Dup)).int(position));
        to_bits(code, input.kind);
        code.emit(Instruction::ArrayStore(Element::Long));
    }
}
