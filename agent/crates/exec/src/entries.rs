//! The few instructions that come before a kernel.

use dynasmrt::x64::X64Relocation;
use dynasmrt::{DynasmApi, DynasmLabelApi, VecAssembler, dynasm};

use crate::FloatMode;

const REGISTER_ARGUMENTS: usize = 6;

/// Takes a call in HotSpot's convention for compiled Java, and jumps to a kernel, which has C's.
///
/// Java passes the kernel's address, an object and an offset for each array, and then `long`s. The kernel wants each
/// array's elements in the place of the offset. The two conventions use the same six registers, in orders that are
/// one apart (`assembler_x86.hpp`), and put further words in the same places on the stack. Java keeps only `rbp`,
/// `r12` and `r15` across a call, and C saves those.
pub fn entry_from_java(arrays: usize) -> Vec<u8> {
    let mut code = VecAssembler::<X64Relocation>::new(0);
    dynasm!(code; .arch x64; mov rax, rsi; mov rsi, rdx; mov rdx, rcx; mov rcx, r8; mov r8, r9; mov r9, rdi);
    // Above the return address.
    let on_stack = |position: usize| 8 * (1 + position - REGISTER_ARGUMENTS) as i32;
    for array in 0..arrays {
        match array {
            0 => dynasm!(code; .arch x64; add rdx, rsi),
            1 => dynasm!(code; .arch x64; add r8, rcx),
            2 => dynasm!(code; .arch x64; add [rsp + on_stack(6)], r9),
            _ => {
                dynasm!(code; .arch x64; mov r10, [rsp + on_stack(1 + 2 * array)]; add [rsp + on_stack(2 + 2 * array)], r10)
            }
        }
    }
    dynasm!(code; .arch x64; jmp rax);
    code.finalize().expect("there are no labels")
}

/// Keeps every argument of a C function.
pub fn jump_to(function: usize) -> Vec<u8> {
    let mut code = VecAssembler::<X64Relocation>::new(0);
    dynasm!(code; .arch x64; mov r11, QWORD function as i64; jmp r11);
    code.finalize().expect("there are no labels")
}

/// Has a kernel that computes with floating-point numbers make no progress unless its thread is in the standard mode.
///
/// In another mode, neither that mode nor the standard one would give Java's results: Java's own floating-point
/// operations follow the mode, but not its divisions of integers, which a kernel may do in floating point.
pub fn with_float_check(kernel: &[u8]) -> Vec<u8> {
    let mut code = VecAssembler::<X64Relocation>::new(0);
    dynasm!(code; .arch x64
        ; stmxcsr [rsp - 4]
        ; mov eax, [rsp - 4]
        ; and eax, FloatMode::CONTROL_BITS as i32
        ; cmp eax, FloatMode::STANDARD.0 as i32
        ; je >kernel
        ; xor eax, eax
        ; ret
        ; .align 64
        ; kernel:
    );
    code.extend(kernel);
    code.finalize().expect("the label is bound")
}
