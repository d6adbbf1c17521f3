//! The native method `hotstub.Kernel.call(long callee, arrays..., long...)`, in all of its signatures.
#![allow(unsafe_code)]

use std::arch::naked_asm;
use std::ffi::c_void;
use std::ptr::null_mut;

use hotstub_adapter::KernelShape;
use hotstub_ir::Entry;
use hotstub_jvm::sys;

/// With the one for results.
const MAX_ARRAYS: usize = Entry::MAX_ARRAYS + 1;
/// With the count.
const MAX_LONGS: usize = Entry::MAX_SCALARS + 1;
const REGISTER_ARGUMENTS: usize = 6;
const STACK_ARGUMENTS: usize = 1 + 2 * MAX_ARRAYS + MAX_LONGS - REGISTER_ARGUMENTS;

/// What the first Java argument points to.
#[repr(C)]
pub struct Callee {
    /// First, because the critical entry jumps through it.
    code: usize,
    arrays: usize,
    longs: usize,
}

impl Callee {
    pub fn fits(shape: &KernelShape) -> bool {
        shape.arrays.len() <= MAX_ARRAYS && shape.longs <= MAX_LONGS
    }

    pub fn new(code: usize, shape: &KernelShape) -> Self {
        assert!(Self::fits(shape), "the compiler keeps to the limits of an entry");
        Self { code, arrays: shape.arrays.len(), longs: shape.longs }
    }
}

/// JDK 17 calls this without leaving Java mode, with the arguments already as the kernel wants them.
#[unsafe(naked)]
#[unsafe(no_mangle)]
unsafe extern "sysv64" fn JavaCritical_hotstub_Kernel_call() {
    naked_asm!("jmp qword ptr [rdi]")
}

/// Rust cannot define a variadic function, so this shows `pin_and_call` where the arguments are. JNI passes the
/// environment, the class and the callee in the first three registers, and the rest in three more and on the stack.
#[unsafe(naked)]
#[unsafe(no_mangle)]
unsafe extern "sysv64" fn Java_hotstub_Kernel_call() {
    naked_asm!(
        "push r9",
        "push r8",
        "push rcx",
        "mov rsi, rsp",
        "lea rcx, [rsp + 32]",
        "call {}",
        "add rsp, 24",
        "ret",
        sym pin_and_call,
    )
}

/// The System V convention puts a large struct exactly where it would put that many more integer arguments.
#[repr(C)]
struct StackArguments([usize; STACK_ARGUMENTS]);

type KernelFunction = unsafe extern "sysv64" fn(usize, usize, usize, usize, usize, usize, StackArguments) -> i64;

/// Returns no progress if an array cannot be pinned.
unsafe extern "sysv64" fn pin_and_call(
    env: *mut sys::JNIEnv,
    in_registers: &[usize; 3],
    callee: &Callee,
    on_stack: *const usize,
) -> i64 {
    // SAFETY: an adapter calls with the shape that its callee records, and has checked that each array is of the
    // right type and long enough for the count. Nothing between pinning and release calls the JVM.
    unsafe {
        let passed = |index: usize| in_registers.get(index).copied().unwrap_or_else(|| *on_stack.add(index - 3));
        let mut arguments = [0; REGISTER_ARGUMENTS + STACK_ARGUMENTS];
        let mut pinned = [null_mut::<c_void>(); MAX_ARRAYS];
        let pinned = &mut pinned[..callee.arrays];
        // A critical native gets each array's length before its pointer, so every kernel skips that place.
        for (index, elements) in pinned.iter_mut().enumerate() {
            *elements = ((**env).GetPrimitiveArrayCritical)(env, passed(index) as sys::jarray, null_mut());
            arguments[2 + 2 * index] = *elements as usize;
        }
        for index in 0..callee.longs {
            arguments[1 + 2 * callee.arrays + index] = passed(callee.arrays + index);
        }
        let [a, b, c, d, e, f, rest @ ..] = arguments;
        let kernel = std::mem::transmute::<usize, KernelFunction>(callee.code);
        let result = if pinned.contains(&null_mut()) { 0 } else { kernel(a, b, c, d, e, f, StackArguments(rest)) };
        for (index, &elements) in pinned.iter().enumerate().rev().filter(|(_, elements)| !elements.is_null()) {
            ((**env).ReleasePrimitiveArrayCritical)(env, passed(index) as sys::jarray, elements, 0);
        }
        result
    }
}
