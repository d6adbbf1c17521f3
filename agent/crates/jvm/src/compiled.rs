//! What the JVM says of each method that it has compiled. The layout of the records is that of `jvmticmlr.h`.

use std::ffi::c_void;
use std::iter::successors;
use std::slice;

use crate::sys;

/// Made only from an id that the JVM gave out. JVMTI refuses it once its class has been unloaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MethodId(usize);

impl MethodId {
    pub(crate) fn raw(self) -> sys::jmethodID {
        self.0 as sys::jmethodID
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
    /// The JVM may be patching them.
    pub bytes: &'event [u8],
    stacks: &'event [Stack],
}

impl CompiledCode<'_> {
    /// # Safety
    /// These are the arguments of a `CompiledMethodLoad` event, which the result does not outlive.
    pub(crate) unsafe fn new(address: *const c_void, size: i32, info: *const c_void) -> Self {
        // SAFETY: `info` is null or a list of records, each of which starts with a header that gives its kind.
        unsafe {
            let mut records = successors(info.cast::<Header>().as_ref().map(|_| info.cast::<Header>()), |&record| {
                Some((*record).next).filter(|next| !next.is_null())
            });
            let inlining =
                records.find(|&record| (*record).kind == INLINE_RECORD).map(|it| &*it.cast::<InlineRecord>());
            Self { bytes: list(address.cast(), size), stacks: inlining.map_or(&[], |it| list(it.stacks, it.count)) }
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
