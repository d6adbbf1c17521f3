//! The class between a method marked `@hotstub.Intrinsic` and its C function.

use hotstub_classfile::write::{Assembler, Frame, FrameType};
use hotstub_classfile::{Instruction, Kind, MethodType};
use hotstub_hook::{INTRINSICS_CLASS, intrinsic_handle_type};
use hotstub_ir::Elem;

use crate::class::{FORCE_INLINE, HiddenClass};
use crate::kernel_call::array_elem;
use crate::operators::{Local, to_bits};
use crate::sampler::push_arguments;
use crate::{Constant, Generated, KernelShape, Result};

/// Has the type that the method's prologue calls.
pub const INTRINSIC_METHOD: &str = "call";

pub enum Route<'a> {
    /// Through [`Constant::Kernel`], on the arrays themselves.
    AsKernel { kernel: i64, array_offset: &'a dyn Fn(Elem) -> Option<i64> },
    /// Through the agent, which copies the arrays. It knows the method by this number.
    OnCopies(i32),
}

/// `declined` is returned for a null array, and when there is no memory for the call.
pub fn intrinsic(signature: &MethodType, route: &Route, declined: i64) -> Result<Generated> {
    let descriptor = intrinsic_handle_type(signature).descriptor();
    let mut free_slot = 0;
    let inputs: Vec<_> = signature.parameters.iter().map(|it| Local::take(&mut free_slot, it.kind())).collect();
    let arrays = || inputs.iter().zip(&signature.parameters).filter_map(|(&input, it)| Some((input, array_elem(it)?)));
    let mut rehearsed = descriptor.clone();
    let mut class = HiddenClass::new("java/lang/HotstubIntrinsic");
    class.method(INTRINSIC_METHOD, &descriptor, &[FORCE_INLINE], |code, constants| {
        let [start, end, out_of_memory, decline] = [(); 4].map(|()| code.label());
        for (array, _) in arrays() {
            array.load(code);
            code.if_null(true, decline);
        }
        code.mark(start);
        match *route {
            Route::AsKernel { kernel, array_offset } => {
                constants.push(code, Constant::Kernel);
                code.long(kernel);
                for (array, elem) in arrays() {
                    array.load(code);
                    array_offset(elem).into_iter().for_each(|offset| _ = code.long(offset));
                }
                inputs.iter().for_each(|&input| push_word(code, input));
                rehearsed = KernelShape::of_intrinsic(signature).descriptor(array_offset);
                code.invoke_exact(&rehearsed);
            }
            Route::OnCopies(number) => {
                push_arguments(code.int(number), &inputs);
                code.invoke_static(INTRINSICS_CLASS, "callOnCopies", "(I[Ljava/lang/Object;[J)J");
            }
        }
        code.mark(end).emit(Instruction::Return(Some(Kind::Long)));

        let thrown = Frame { locals: Vec::new(), stack: vec![FrameType::Object("java/lang/Throwable".into())] };
        code.handler(start, end, out_of_memory, Some("java/lang/OutOfMemoryError"));
        for (label, frame) in [(out_of_memory, thrown), (decline, Frame::default())] {
            code.bind(label, frame).long(declined).emit(Instruction::Return(Some(Kind::Long)));
        }
        Ok(())
    })?;
    class.finish(&rehearsed)
}

/// A scalar's bits, or an array's length.
fn push_word(code: &mut Assembler, input: Local) {
    input.load(code);
    if input.kind == Kind::Reference {
        to_bits(code.emit(Instruction::ArrayLength), Kind::Int);
    } else {
        to_bits(code, input.kind);
    }
}
