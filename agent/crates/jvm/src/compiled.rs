//! What the JVM says of each method that it has compiled. The layout of the records is that of `jvmticmlr.h`.

use std::ffi::c_void;
use std::iter::successors;
use std::ops::Range;
use std::slice;

use crate::flags::static_field;
use crate::memory::Memory;
use crate::{Vm, sys};

/// Made only from an id that the JVM gave out. JVMTI refuses it once its class has been unloaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MethodId(usize);

impl MethodId {
    pub(crate) fn new(raw: sys::jmethodID) -> Self {
        Self(raw as usize)
    }

    pub(crate) fn raw(self) -> sys::jmethodID {
        self.0 as sys::jmethodID
    }
}

impl Vm {
    /// The addresses of the code cache, and within it those of the interpreter.
    pub fn code_ranges(&self) -> Option<[Range<usize>; 2]> {
        // SAFETY: vmStructs.cpp declares all three as pointers.
        let [low, high, stubs] = unsafe {
            [(c"CodeCache", c"_low_bound"), (c"CodeCache", c"_high_bound"), (c"AbstractInterpreter", c"_code")]
                .map(|(class, field)| static_field::<usize>(class, field))
        };
        let (memory, stubs) = (Memory::open()?, stubs? as u64);
        let start = memory.field(stubs, c"StubQueue", c"_stub_buffer")? as usize;
        let length = memory.field(stubs, c"StubQueue", c"_buffer_limit")? as u32 as usize;
        Some([low?..high?, start..start + length])
    }
}

const INLINE_RECORD: u32 = 2;

#[repr(C)]
struct Header {
    kind: u32,
    version: [i32; 2],
    next: *const Header,
}

#[repr(C)]
struct InlineRecord {
    header: Header,
    count: i32,
    stacks: *const Stack,
}

#[repr(C)]
struct Stack {
    pc: usize,
    depth: i32,
    methods: *const usize,
    bcis: *const i32,
}

pub struct CompiledCode<'event> {
    pub method: MethodId,
    /// The JVM may be patching them.
    pub bytes: &'event [u8],
    stacks: &'event [Stack],
}

impl CompiledCode<'_> {
    /// # Safety
    /// These are the arguments of a `CompiledMethodLoad` event, which the result does not outlive.
    pub(crate) unsafe fn new(method: sys::jmethodID, address: *const c_void, size: i32, info: *const c_void) -> Self {
        // SAFETY: `info` is null or a list of records, each of which starts with a header that gives its kind.
        unsafe {
            let mut records = successors(info.cast::<Header>().as_ref().map(|_| info.cast::<Header>()), |&record| {
                Some((*record).next).filter(|next| !next.is_null())
            });
            let inlining =
                records.find(|&record| (*record).kind == INLINE_RECORD).map(|it| &*it.cast::<InlineRecord>());
            Self {
                method: MethodId::new(method),
                bytes: list(address.cast(), size),
                stacks: inlining.map_or(&[], |it| list(it.stacks, it.count)),
            }
        }
    }

    /// The end of each run of instructions, with its methods and bytecode indices, outermost first.
    pub fn records(&self) -> impl Iterator<Item = (usize, impl Iterator<Item = (MethodId, u16)>)> {
        self.stacks.iter().map(|stack| {
            // SAFETY: both arrays have an element for each frame, and live as long as the event.
            let (methods, bcis) = unsafe { (list(stack.methods, stack.depth), list(stack.bcis, stack.depth)) };
            // A method's entry has a negative index.
            (
                stack.pc,
                methods.iter().zip(bcis).rev().map(|(&id, &bci)| (MethodId(id), bci.try_into().unwrap_or(u16::MAX))),
            )
        })
    }
}

/// # Safety
/// `first` points to `count` elements, if that is positive.
unsafe fn list<'a, T>(first: *const T, count: i32) -> &'a [T] {
    // SAFETY: the caller vouches for both.
    if count > 0 { unsafe { slice::from_raw_parts(first, count as usize) } } else { &[] }
}
