//! CUDA C++ to PTX, with NVRTC.

use std::ffi::{CString, c_char, c_int, c_void};
use std::path::Path;
use std::ptr;

use crate::error::Error;
use crate::standard_headers;
use crate::toolkit::Toolkit;

type Handle = *mut c_void;
type Text = *const c_char;
type Create = unsafe extern "C" fn(*mut Handle, Text, Text, c_int, *const Text, *const Text) -> c_int;
type Compile = unsafe extern "C" fn(Handle, c_int, *const Text) -> c_int;
type GetSize = unsafe extern "C" fn(Handle, *mut usize) -> c_int;
type GetBytes = unsafe extern "C" fn(Handle, *mut u8) -> c_int;
type Destroy = unsafe extern "C" fn(*mut Handle) -> c_int;

struct Program {
    toolkit: &'static Toolkit,
    handle: Handle,
}

/// An array of C strings.
struct Texts {
    _owned: Vec<CString>,
    pointers: Vec<Text>,
}

impl Texts {
    fn of(texts: impl IntoIterator<Item = impl Into<Vec<u8>>>) -> Result<Self, Error> {
        let owned = texts.into_iter().map(CString::new).collect::<Result<Vec<_>, _>>()?;
        Ok(Self { pointers: owned.iter().map(|text| text.as_ptr()).collect(), _owned: owned })
    }
}

/// Errors in `source` are reported under the name `file`, and headers are looked for beside that first.
pub fn compile(source: &str, file: &str, architecture: i32, options: &[String]) -> Result<Vec<u8>, Error> {
    let toolkit = Toolkit::for_architecture(architecture)?;
    let own_folder = Path::new(".").join(file).parent().map(Path::to_owned).unwrap_or_default();
    let (names, headers): (Vec<_>, Vec<_>) = standard_headers::beside(&own_folder).into_iter().unzip();
    let folders = [own_folder].into_iter().chain(toolkit.header_folders());
    let options = folders
        .map(|folder| format!("--include-path={}", folder.display()))
        .chain([format!("--gpu-architecture=compute_{architecture}")])
        .chain(options.iter().cloned());
    let (names, headers, options) = (Texts::of(names)?, Texts::of(headers)?, Texts::of(options)?);
    // NVRTC takes a byte order mark for code.
    let (source, file) = (CString::new(source.trim_start_matches('\u{feff}'))?, CString::new(file)?);
    let mut program = Program { toolkit, handle: ptr::null_mut() };
    // SAFETY: the types are the functions', and each count is that of its arrays, which outlive the calls.
    let status = unsafe {
        let (count, headers, names) =
            (names.pointers.len() as c_int, headers.pointers.as_ptr(), names.pointers.as_ptr());
        let create = toolkit.compiler_function::<Create>("CreateProgram")?;
        check(create(&mut program.handle, source.as_ptr(), file.as_ptr(), count, headers, names))?;
        let compile = toolkit.compiler_function::<Compile>("CompileProgram")?;
        compile(program.handle, options.pointers.len() as c_int, options.pointers.as_ptr())
    };
    let log = program.fetch("ProgramLog")?;
    check(status).map_err(|error| if log.is_empty() { error } else { Error::from_log(&log) })?;
    program.fetch("PTX")
}

fn check(status: c_int) -> Result<(), Error> {
    if status == 0 { Ok(()) } else { Err(Error::Log(format!("NVRTC failed with status {status}"))) }
}

impl Program {
    /// Calls the pair of functions `Get…Size` and `Get…`, and drops the text's final NUL.
    fn fetch(&self, what: &str) -> Result<Vec<u8>, Error> {
        let mut size = 0;
        // SAFETY: the types are the functions', the handle is live, and the buffer has the size that was asked for.
        unsafe {
            check(self.toolkit.compiler_function::<GetSize>(&format!("Get{what}Size"))?(self.handle, &mut size))?;
            let mut text = vec![0; size];
            check(self.toolkit.compiler_function::<GetBytes>(&format!("Get{what}"))?(self.handle, text.as_mut_ptr()))?;
            text.pop();
            Ok(text)
        }
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        if !self.handle.is_null() {
            // SAFETY: the type is the function's, and the handle is live and not used again.
            let _ =
                unsafe { self.toolkit.compiler_function::<Destroy>("DestroyProgram").map(|it| it(&mut self.handle)) };
        }
    }
}
