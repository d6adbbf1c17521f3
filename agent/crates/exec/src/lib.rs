//! Executable memory. Each kernel has a mapping of its own, which is never writable and executable at once.

mod batches;
#[cfg(target_arch = "x86_64")]
mod entries;
mod faults;
mod float_mode;
pub mod libraries;

use std::io;

pub use batches::BatchedCode;
use dynasmrt::AssemblyOffset;
use dynasmrt::cache_control::{prepare_for_execution, synchronize_icache};
use dynasmrt::mmap::{ExecutableBuffer, MutableBuffer};
#[cfg(target_arch = "x86_64")]
pub use entries::{entry_from_java, jump_to, with_float_check};
pub use faults::Recovery;
pub use float_mode::FloatMode;

/// Unmapped when dropped, so it must outlive every call into it.
pub struct Executable(ExecutableBuffer);

impl Executable {
    pub fn new(code: &[u8]) -> io::Result<Executable> {
        let mut buffer = MutableBuffer::new(code.len())?;
        buffer.set_len(code.len());
        buffer.copy_from_slice(code);
        let buffer = buffer.make_exec()?;
        synchronize_icache(&buffer);
        prepare_for_execution(&buffer);
        Ok(Executable(buffer))
    }

    /// The first byte, on a page boundary.
    pub fn address(&self) -> usize {
        self.0.ptr(AssemblyOffset(0)) as usize
    }

    /// Sends a thread that faults before `offset` there. The code must be a kernel, and that its place for recovery.
    pub fn recover_at(&self, offset: usize) -> Option<Recovery> {
        Recovery::new(self.address()..self.address() + offset)
    }

    /// Keeps it mapped for the life of the process, and returns its address.
    pub fn leak(self) -> usize {
        std::mem::ManuallyDrop::new(self).address()
    }

    pub fn code(&self) -> &[u8] {
        &self.0
    }
}
