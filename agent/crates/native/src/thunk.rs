//! The machine code that moves 64-bit words to where a C function expects its arguments.

use dynasmrt::x64::{Rq, X64Relocation};
use dynasmrt::{DynasmApi, VecAssembler, dynasm};
use hotstub_classfile::{MethodType, Type};

use crate::outcome;

const INTEGER_REGISTERS: [Rq; 6] = [Rq::RDI, Rq::RSI, Rq::RDX, Rq::RCX, Rq::R8, Rq::R9];
const FLOAT_REGISTERS: u8 = 8;
const WORD: i32 = 8;

/// How a thunk gets its words. A scalar is its raw bits, with integers extended as Java extends them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arguments {
    /// Through one pointer, in the order of the C function's parameters.
    InMemory,
    /// As a kernel does: an ignored word; an ignored word and a pointer for each array; and then one word for each
    /// Java parameter, which for an array is its length.
    AsKernel,
}

/// One parameter of the C function.
struct Parameter {
    /// Its position among the thunk's words.
    word: usize,
    is_float: bool,
}

fn c_parameters(signature: &MethodType, arguments: Arguments) -> Vec<Parameter> {
    let arrays = signature.parameters.iter().filter(|parameter| !parameter.is_primitive()).count();
    let (mut parameters, mut next_pointer) = (Vec::new(), 2);
    for (position, parameter) in signature.parameters.iter().enumerate() {
        if !parameter.is_primitive() {
            parameters.push(Parameter { word: next_pointer, is_float: false });
            next_pointer += 2;
        }
        let is_float = matches!(parameter, Type::Float | Type::Double);
        parameters.push(Parameter { word: 1 + 2 * arrays + position, is_float });
    }
    if arguments == Arguments::InMemory {
        parameters.iter_mut().enumerate().for_each(|(word, parameter)| parameter.word = word);
    }
    parameters
}

/// Code that calls `function`, and returns its result as a word or else [`DECLINED`](crate::DECLINED).
#[allow(clippy::useless_conversion, reason = "dynasm! converts every register number")]
pub(crate) fn emit(function: usize, signature: &MethodType, arguments: Arguments) -> Vec<u8> {
    let parameters = c_parameters(signature, arguments);
    let mut code = VecAssembler::<X64Relocation>::new(0);
    let saved = INTEGER_REGISTERS.len();
    // With room to pass every parameter on the stack, which stays aligned to 16 bytes.
    let frame = (saved + parameters.len()).next_multiple_of(2) as i32 * WORD;
    dynasm!(code; .arch x64; push rbp; mov rbp, rsp; sub rsp, frame);
    let offset_of = |word: usize| match arguments {
        Arguments::InMemory => word as i32 * WORD,
        Arguments::AsKernel if word < saved => -(word as i32 + 1) * WORD,
        // Above the saved frame pointer and the return address.
        Arguments::AsKernel => (word - saved + 2) as i32 * WORD,
    };
    if arguments == Arguments::InMemory {
        dynasm!(code; .arch x64; mov r10, rdi);
    } else {
        // From memory the words can go to their registers in any order.
        for word in parameters.iter().map(|parameter| parameter.word).filter(|&word| word < saved) {
            dynasm!(code; .arch x64; mov [rbp + offset_of(word)], Rq(INTEGER_REGISTERS[word]));
        }
        dynasm!(code; .arch x64; mov r10, rbp);
    }

    let (mut integers, mut floats, mut on_stack) =
        (INTEGER_REGISTERS.into_iter().map(|it| it as u8), 0..FLOAT_REGISTERS, 0);
    for parameter in &parameters {
        let offset = offset_of(parameter.word);
        match if parameter.is_float { floats.next() } else { integers.next() } {
            Some(register) if parameter.is_float => dynasm!(code; .arch x64; movq Rx(register), QWORD [r10 + offset]),
            Some(register) => dynasm!(code; .arch x64; mov Rq(register), [r10 + offset]),
            None => {
                dynasm!(code; .arch x64; mov rax, [r10 + offset]; mov [rsp + on_stack], rax);
                on_stack += WORD;
            }
        }
    }
    dynasm!(code; .arch x64; mov rax, QWORD function as i64; call rax);

    // C leaves the bits above a narrow result undefined.
    match signature.result {
        None => dynasm!(code; .arch x64; xor edi, edi),
        Some(Type::Boolean) => dynasm!(code; .arch x64; test al, al; setne al; movzx edi, al),
        Some(Type::Byte) => dynasm!(code; .arch x64; movsx rdi, al),
        Some(Type::Char) => dynasm!(code; .arch x64; movzx edi, ax),
        Some(Type::Short) => dynasm!(code; .arch x64; movsx rdi, ax),
        Some(Type::Int) => dynasm!(code; .arch x64; movsxd rdi, eax),
        Some(Type::Float) => dynasm!(code; .arch x64; movd edi, xmm0),
        Some(Type::Double) => dynasm!(code; .arch x64; movq rdi, xmm0),
        Some(_) => dynasm!(code; .arch x64; mov rdi, rax),
    }
    dynasm!(code; .arch x64; leave; mov rax, QWORD outcome::finish as *const () as i64; jmp rax);
    code.finalize().expect("a thunk has no labels")
}

#[cfg(test)]
mod tests {
    use hotstub_exec::Executable;

    use super::*;
    use crate::{DECLINED, take_was_result};

    fn thunk(function: *const (), descriptor: &str, arguments: Arguments) -> Executable {
        Executable::new(&emit(function as usize, &MethodType::parse(descriptor).unwrap(), arguments)).unwrap()
    }

    fn call(function: *const (), descriptor: &str, words: &[i64]) -> i64 {
        let thunk = thunk(function, descriptor, Arguments::InMemory);
        // SAFETY: each test passes a function of this descriptor, and a word for each of its parameters.
        unsafe { std::mem::transmute::<usize, extern "sysv64" fn(*const i64) -> i64>(thunk.address())(words.as_ptr()) }
    }

    #[test]
    fn integers_and_floats_that_overflow_their_registers_keep_their_order() {
        #[rustfmt::skip]
        extern "C" fn digits(
            a: i8, b: f32, c: u16, d: f64, e: i32, f: f64, g: i64, h: f64, i: i32, j: f64, k: i32, l: f64, m: f64, n: f64,
            o: i16, p: f32, q: i32,
        ) -> i64 {
            let rest = [h, i.into(), j, k.into(), l, m, n, o.into(), p.into(), q.into()];
            let all = [a.into(), b.into(), c.into(), d, e.into(), f, g as f64].into_iter().chain(rest);
            all.fold(0, |number, digit: f64| 10 * number + digit as i64)
        }
        let kinds = "BFCDIDJDIDIDDDSFI";
        let words = Vec::from_iter(kinds.chars().zip((1..=9u8).cycle()).map(|(kind, digit)| match kind {
            'F' => f32::from(digit).to_bits().into(),
            'D' => f64::from(digit).to_bits() as i64,
            _ => digit.into(),
        }));
        assert_eq!(call(digits as *const (), &format!("({kinds})J"), &words), 12_345_678_912_345_678);
    }

    #[test]
    fn a_kernels_words_become_a_pointer_and_a_length_for_each_array() {
        extern "C" fn digits(first: usize, first_length: i32, x: i32, second: usize, second_length: i32) -> i32 {
            [first as i32, first_length, x, second as i32, second_length]
                .into_iter()
                .fold(0, |sum, digit| 10 * sum + digit)
        }
        type Kernel = extern "sysv64" fn(i64, i64, i64, i64, i64, i64, i64, i64) -> i64;
        let thunk = thunk(digits as *const (), "([BI[J)I", Arguments::AsKernel);
        // SAFETY: the thunk takes these eight words, and the function follows no pointer.
        let kernel = unsafe { std::mem::transmute::<usize, Kernel>(thunk.address()) };
        assert_eq!(kernel(9, 9, 1, 9, 4, 2, 3, 5), 12345);
    }

    #[test]
    fn narrow_results_are_extended_as_java_does() {
        extern "C" fn same(bits: i64) -> i64 {
            bits
        }
        let results =
            ["Z", "B", "C", "S", "I", "V"].map(|it| call(same as *const (), &format!("(J){it}"), &[0x7_ffff_fffe]));
        assert_eq!(results, [1, -2, 0xfffe, -2, -2, 0]);
    }

    #[test]
    fn a_declined_call_is_told_from_a_result_with_the_same_bits() {
        extern "C" fn decline_zero(bits: i64) -> i64 {
            if bits == 0 {
                outcome::decline();
            }
            bits
        }
        let outcome = |bits| (call(decline_zero as *const (), "(J)J", &[bits]), take_was_result());
        assert_eq!(
            [0, DECLINED, 0, 7].map(outcome),
            [(DECLINED, false), (DECLINED, true), (DECLINED, false), (7, false)]
        );
    }
}
