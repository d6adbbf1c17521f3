//! PTX modules to one cubin, with nvJitLink.

use std::ffi::{CString, c_char, c_int, c_void};
use std::ptr;

use crate::error::Error;
use crate::toolkit::Toolkit;

const INPUT_PTX: c_int = 2;

type Handle = *mut c_void;
type Create = unsafe extern "C" fn(*mut Handle, u32, *const *const c_char) -> c_int;
type AddData = unsafe extern "C" fn(Handle, c_int, *const c_char, usize, *const c_char) -> c_int;
type Complete = unsafe extern "C" fn(Handle) -> c_int;
type GetSize = unsafe extern "C" fn(Handle, *mut usize) -> c_int;
type GetBytes = unsafe extern "C" fn(Handle, *mut u8) -> c_int;
type Destroy = unsafe extern "C" fn(*mut Handle) -> c_int;

struct Linker {
    toolkit: &'static Toolkit,
    handle: Handle,
}

/// Each module is a name for messages, and PTX.
pub fn link(modules: &[(String, String)], architecture: i32) -> Result<Vec<u8>, Error> {
    let linker = Linker::new(architecture)?;
    for (name, ptx) in modules {
        linker.add(name, ptx)?;
    }
    // SAFETY: the type is the function's, and the handle is live.
    linker.check(unsafe { linker.toolkit.linker_function::<Complete>("Complete")?(linker.handle) })?;
    linker.fetch("LinkedCubin")
}

impl Linker {
    fn new(architecture: i32) -> Result<Self, Error> {
        let toolkit = Toolkit::for_architecture(architecture)?;
        let option = CString::new(format!("-arch=sm_{architecture}"))?;
        let mut linker = Self { toolkit, handle: ptr::null_mut() };
        // SAFETY: the type is the function's, and one option is given.
        let status = unsafe { toolkit.linker_function::<Create>("Create")?(&mut linker.handle, 1, &option.as_ptr()) };
        linker.check(status)?;
        Ok(linker)
    }

    fn add(&self, name: &str, ptx: &str) -> Result<(), Error> {
        let (name, ptx) = (CString::new(name)?, CString::new(ptx)?);
        let size = ptx.as_bytes_with_nul().len();
        // SAFETY: the type is the function's, the handle is live, and `size` is that of `ptx`.
        self.check(unsafe {
            self.toolkit.linker_function::<AddData>("AddData")?(
                self.handle,
                INPUT_PTX,
                ptx.as_ptr(),
                size,
                name.as_ptr(),
            )
        })
    }

    /// Calls the pair of functions `Get…Size` and `Get…`.
    fn fetch(&self, what: &str) -> Result<Vec<u8>, Error> {
        let mut size = 0;
        // SAFETY: the types are the functions', the handle is live, and the buffer has the size that was asked for.
        unsafe {
            if self.toolkit.linker_function::<GetSize>(&format!("Get{what}Size"))?(self.handle, &mut size) == 0 {
                // Some releases leave a log's final NUL out of its size.
                let mut bytes = vec![0; size + 1];
                if self.toolkit.linker_function::<GetBytes>(&format!("Get{what}"))?(self.handle, bytes.as_mut_ptr())
                    == 0
                {
                    bytes.truncate(size);
                    return Ok(bytes);
                }
            }
        }
        Err(Error::Log(format!("nvJitLink gave no {what}")))
    }

    fn check(&self, status: c_int) -> Result<(), Error> {
        if status == 0 {
            return Ok(());
        }
        let log = if self.handle.is_null() { Vec::new() } else { self.fetch("ErrorLog")? };
        Err(if log.len() > 1 {
            Error::from_log(&log)
        } else {
            Error::Log(format!("nvJitLink failed with status {status}"))
        })
    }
}

impl Drop for Linker {
    fn drop(&mut self) {
        if !self.handle.is_null() {
            // SAFETY: the type is the function's, and the handle is live and not used again.
            let _ =
                unsafe { self.toolkit.linker_function::<Destroy>("Destroy").map(|destroy| destroy(&mut self.handle)) };
        }
    }
}
