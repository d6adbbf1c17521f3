//! CUDA C++ to PTX, with NVRTC.

use std::ffi::{CString, c_char};

use cudarc::nvrtc::{result as nvrtc, sys};

use crate::error::Error;

struct Program(sys::nvrtcProgram);

impl Drop for Program {
    fn drop(&mut self) {
        // SAFETY: the program was created, and nothing else destroys it.
        let _ = unsafe { nvrtc::destroy_program(self.0) };
    }
}

/// Errors in `source` are reported under the name `file`.
pub fn compile(source: &str, file: &str, options: &[String]) -> Result<Vec<u8>, Error> {
    // SAFETY: this only tries to load NVRTC. Without the test, cudarc panics when it is missing.
    if !unsafe { sys::is_culib_present() } {
        return Err(Error::NoToolkit { library: "libnvrtc.so.12", package: "nvidia-cuda-nvrtc-cu12" });
    }
    let (source, file) = (CString::new(source)?, CString::new(file)?);
    let program = Program(nvrtc::create_program(&source, Some(&file))?);
    // SAFETY: the program is live, and so are the strings that it was made from.
    unsafe {
        match nvrtc::compile_program(program.0, options) {
            Ok(()) => Ok(without_nul(nvrtc::get_ptx(program.0)?)),
            Err(error) => {
                let log = without_nul(nvrtc::get_program_log(program.0)?);
                Err(if log.is_empty() { error.into() } else { Error::from_log(&log) })
            }
        }
    }
}

fn without_nul(text: Vec<c_char>) -> Vec<u8> {
    text.into_iter().map(|c| c as u8).take_while(|&byte| byte != 0).collect()
}
