//! The code that runs one of `Math`'s routines for a batch of arguments.
#![allow(unsafe_code)]

use std::io;

use hotstub_ir::Batch;

use crate::Executable;

pub struct BatchedCode(Executable);

impl BatchedCode {
    /// The code is what the compiler has derived for this processor.
    pub fn new(code: &[u8]) -> io::Result<BatchedCode> {
        Executable::new(code).map(BatchedCode)
    }

    /// For all lanes.
    pub fn run(&self, batch: &mut Batch) {
        let start = std::ptr::with_exposed_provenance::<()>(self.0.address());
        // SAFETY: that is its signature. It writes only the batch, and reads the routine's tables, which are never freed.
        let function = unsafe { std::mem::transmute::<*const (), extern "C" fn(&mut Batch, u64)>(start) };
        function(batch, Batch::LANES.into());
    }

    /// Keeps it mapped for the life of the process, and returns its address.
    pub fn leak(self) -> usize {
        self.0.leak()
    }
}
